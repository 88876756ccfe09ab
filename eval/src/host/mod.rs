//! The outside world, as a compile sees it.
//!
//! The code under test may come from a stranger, so Puppet code and Ruby reach files, programs,
//! names, the clock and chance only through a [`Host`]. [`Sandbox`] is the host that enforces the
//! rules, over any [`Store`] of files: the [`Disk`], [`Memory`], or a git tree.

mod answers;
mod cases;
mod error;
mod glob;
mod memory;
pub mod path;
mod program;
pub(crate) mod recorded;
mod sandbox;
mod store;
#[cfg(test)]
mod tests;

use std::time::SystemTime;

pub use answers::Answers;
pub use error::{HostError, HostResult};
pub use memory::Memory;
pub use program::run_program;
pub use sandbox::Sandbox;
pub use store::{Disk, Item, Store};

/// Everything that a compile can ask of the outside.
///
/// Paths are absolute, with `/` between their parts, and are the ones that the code sees.
pub trait Host: Send + Sync {
    /// The bytes of a file.
    fn read(&self, path: &str) -> HostResult<Vec<u8>>;

    /// What a path is, once symlinks are followed.
    fn kind(&self, path: &str) -> HostResult<Kind>;

    /// What a folder holds, sorted by name. Links that lead nowhere or outside are left out.
    fn list(&self, path: &str) -> HostResult<Vec<Entry>>;

    /// Forgets what the host remembers about folders, so that it sees the files as they are now.
    fn refresh(&self) {}

    /// The time.
    fn now(&self) -> SystemTime;

    /// A seed for the chance that one compile uses.
    fn seed(&self) -> u64;

    /// What a command prints. The error shows the answer that would settle it.
    fn run(&self, command: Command<'_>) -> bunraku_model::Result<Output>;

    /// The DNS records of a type (`A`, `AAAA`, `PTR`, `TXT`, ...) that a name has, as a zone file
    /// would write their data. The error shows the answer that would settle it.
    fn resolve(&self, name: &str, record_type: &str) -> bunraku_model::Result<Vec<String>>;

    /// The answer to an HTTP request with a `method` such as `GET`. The error shows the answer that
    /// would settle it.
    fn request(&self, method: &str, url: &str) -> bunraku_model::Result<Response>;

    /// Whether a path is a file that can be seen.
    fn is_file(&self, path: &str) -> bool {
        self.kind(path).is_ok_and(|kind| kind == Kind::File)
    }

    /// Whether a path is a folder that can be seen.
    fn is_folder(&self, path: &str) -> bool {
        self.kind(path).is_ok_and(|kind| kind == Kind::Folder)
    }

    /// The paths that match an absolute pattern, as Ruby's `Dir.glob` finds and orders them.
    fn glob(&self, pattern: &str) -> bunraku_model::Result<Vec<String>> {
        glob::find(self, pattern)
    }

    /// The existing path that differs from a missing one only by case.
    fn other_case(&self, path: &str) -> Option<String> {
        cases::Cases::default().other(self, path)
    }
}

/// What a path is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A regular file.
    File,
    /// A folder.
    Folder,
}

/// One name in a folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The name, without its folder.
    pub name: String,
    /// What it is, once symlinks are followed.
    pub kind: Kind,
    /// Whether it is a symlink. A walk that follows none cannot loop.
    pub is_link: bool,
}

/// A command that code wants to run.
#[derive(Clone, Copy, Debug)]
pub enum Command<'a> {
    /// The program and arguments given to `generate`, which the user can allow to run.
    Generate(&'a [String]),
    /// A command line from Ruby, with arguments joined by spaces. It can be answered, never run.
    Ruby(&'a str),
}

/// What a web server gave.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Response {
    /// Its status code.
    pub status: u16,
    /// Its header fields, as names and values.
    pub headers: Vec<(String, String)>,
    /// Its body.
    pub body: Vec<u8>,
}

/// What a command gave.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    /// Its standard output.
    pub stdout: Vec<u8>,
    /// Its standard error.
    pub stderr: Vec<u8>,
    /// Its exit status.
    pub status: i32,
}
