//! The program around the evaluator, and Ruby's only way to the outside.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use bunraku_primitives::Name;
use bunraku_primitives::glob::Child;

use crate::vm::Lent;
use crate::{Args, Heap, Program, Result, SyntaxError, Value, Vm};

/// The Ruby side of a call to the embedder.
#[derive(Clone, Copy)]
pub struct Caller<'a> {
    pub(crate) heap: &'a Heap,
    pub(crate) lent: Option<&'a Lent<'a>>,
}

impl<'a> Caller<'a> {
    /// Enters Ruby again, for as long as the result is kept. This costs nothing.
    pub fn vm<'b>(self, embedder: &'b mut dyn Embedder) -> Vm<'b>
    where
        'a: 'b,
    {
        Vm { lent: self.lent, ..self.heap.vm(embedder) }
    }

    /// The heap that is running.
    pub fn heap(self) -> &'a Heap {
        self.heap
    }
}

/// What a path leads to, with symbolic links followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// A file.
    File,
    /// A folder.
    Directory,
}

/// Where printed text is meant to go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    /// Standard output.
    Out,
    /// Standard error.
    Error,
}

/// The fixed answer to a command.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CommandOutput {
    /// What the command prints.
    pub output: Vec<u8>,
    /// What it prints to its standard error.
    pub errors: Vec<u8>,
    /// Its exit status.
    pub status: i32,
}

/// The fixed answer to an HTTP request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Response {
    /// The status code.
    pub status: u16,
    /// The header fields, as names and values.
    pub headers: Vec<(String, String)>,
    /// The body.
    pub body: Vec<u8>,
}

/// Whom the code runs as.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Account {
    /// The name of the user.
    pub user: String,
    /// The name of the user's main group.
    pub group: String,
}

/// What `require` finds.
#[derive(Clone, Debug)]
pub enum Required {
    /// A file. `require` runs it unless the heap has run one of that [name](Program::file).
    Program(Arc<Program>),
    /// A file that does not parse.
    Invalid(SyntaxError),
    /// A library that the embedder's native classes stand for.
    Provided,
    /// A library that a real installation may have, and that cannot run here.
    Unsupported,
    /// Nothing, which is a `LoadError` unless the library is one of Ruby's own.
    Missing,
}

/// What the evaluator asks of the program that it is part of. By default nothing is outside.
#[allow(unused_variables)]
pub trait Embedder {
    /// Runs the method with this `id` from a table declared `for embedder`.
    fn call(&mut self, caller: Caller<'_>, id: u32, this: &Value, args: Args<'_>) -> Result {
        Err(caller.heap.unsupported("a method of the embedding program"))
    }

    /// Whether that method would now do nothing with a string but give `nil`, as for a message that
    /// nobody reads. Code may then skip both the call and the making of its string.
    fn ignores_text(&self, id: u32) -> bool {
        false
    }

    /// Runs the block that [`Proc::embedded`](crate::Proc::embedded) made with this `id`.
    fn call_block(&mut self, caller: Caller<'_>, id: u32, args: Args<'_>) -> Result {
        Err(caller.heap.unsupported("a block of the embedding program"))
    }

    /// Supplies an instance variable, whose `name` starts with `@`, of an object made by
    /// [`Value::with_lazy_variables`]. The object keeps what it gets.
    fn instance_variable(
        &mut self,
        caller: Caller<'_>,
        this: &Value,
        name: Name,
    ) -> Result<Option<Value>> {
        Ok(None)
    }

    /// What `this.to_hash` gives, without the entries other than that of `key`. It saves building a
    /// large hash of which code reads one entry. With `None`, `to_hash` is called.
    fn partial_hash(
        &mut self,
        caller: Caller<'_>,
        this: &Value,
        key: &Value,
    ) -> Result<Option<Value>> {
        Ok(None)
    }

    /// The names of all that [`instance_variable`](Embedder::instance_variable) would supply.
    fn instance_variable_names(&mut self, this: &Value) -> Vec<Name> {
        Vec::new()
    }

    /// Learns that code reads `key` of an [observed](crate::Hash::observe) hash.
    fn note_key(&mut self, key: &Value) {}

    /// Finds a library by its name or absolute path, without `.rb`.
    fn find_program(&mut self, path: &str) -> Required {
        Required::Missing
    }

    /// May do `work`, which runs the file of a library for `require`, as a [`Visit`](crate::Visit)
    /// of its own. With `None`, it has not been done.
    fn run_library(
        &mut self,
        caller: Caller<'_>,
        file: Name,
        work: &mut dyn FnMut(&mut Vm<'_>) -> Result<()>,
    ) -> Option<Result<()>> {
        None
    }

    /// Reads a whole file.
    fn read_file(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::NotFound.into())
    }

    /// What is at `path`, if anything that the code may see.
    fn file_kind(&mut self, path: &Path) -> Option<FileKind> {
        None
    }

    /// What a folder holds, without `.` and `..`.
    fn list_directory(&mut self, path: &Path) -> io::Result<Vec<Child>> {
        Err(io::ErrorKind::NotFound.into())
    }

    /// The path with all symbolic links resolved.
    fn real_path(&mut self, path: &Path) -> io::Result<PathBuf> {
        Err(io::ErrorKind::NotFound.into())
    }

    /// The folder below which code may write. What it writes stays in the heap.
    fn scratch_folder(&mut self) -> Option<PathBuf> {
        None
    }

    /// The folder that relative paths start from.
    fn current_directory(&mut self) -> PathBuf {
        PathBuf::from("/")
    }

    /// The present time.
    fn now(&mut self) -> SystemTime {
        SystemTime::UNIX_EPOCH
    }

    /// Fills `bytes` by chance, or returns false if there is no source of it.
    fn random_bytes(&mut self, bytes: &mut [u8]) -> bool {
        false
    }

    /// The fixed answer to a command, if there is one.
    fn command(&mut self, command: &str) -> Option<CommandOutput> {
        None
    }

    /// The fixed answers to a DNS query for a `record` such as `A` or `PTR`, if there are any.
    fn resolve(&mut self, name: &str, record: &str) -> Option<Vec<String>> {
        None
    }

    /// The fixed answer to an HTTP request with a `method` such as `GET`, if there is one.
    fn request(&mut self, method: &str, url: &str) -> Option<Response> {
        None
    }

    /// Whom the code runs as, if that is known.
    fn account(&mut self) -> Option<Account> {
        None
    }

    /// Takes what `puts`, `warn` and their like print.
    fn print(&mut self, stream: Stream, bytes: &[u8]) {}
}

/// An embedder that offers nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Isolated;

impl Embedder for Isolated {}
