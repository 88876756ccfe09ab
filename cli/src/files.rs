//! The files that the user names, and the output that the user asks for.

use std::collections::VecDeque;
use std::fs;
use std::io::{self, Read, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use bunraku_eval::host::{Disk, HostError, Store, path};
use bunraku_model::{Diagnostic, Result, Source, error};
use parking_lot::Mutex;

/// The size of the most that is read from a pipe or device.
const MAX_STREAM_BYTES: u64 = 1 << 30;

static IS_PIPE_CLOSED: AtomicBool = AtomicBool::new(false);

/// The current folder.
pub fn current_folder() -> &'static str {
    static FOLDER: OnceLock<String> = OnceLock::new();
    FOLDER.get_or_init(|| std::env::current_dir().unwrap_or_default().to_string_lossy().into())
}

/// A path from the command line, made absolute without resolving its symlinks.
pub fn absolute(given: &str) -> String {
    path::normalize(&path::join(current_folder(), given)).into_owned()
}

/// A path as short as the current folder allows.
pub fn shorten(full: &str) -> &str {
    let below = path::below(full, current_folder());
    below.filter(|rest| !rest.is_empty() && current_folder().len() > 1).unwrap_or(full)
}

/// A path with its symlinks resolved, if it exists.
pub fn real(given: &str) -> Option<String> {
    fs::canonicalize(given).ok()?.into_os_string().into_string().ok()
}

/// The top of the git working tree that holds an absolute path.
pub fn repository_of(full: &str) -> Option<&str> {
    Path::new(full).ancestors().find(|folder| folder.join(".git").exists())?.to_str()
}

pub fn unreadable(file: &str, cause: io::Error) -> Diagnostic {
    HostError::from(cause).to_error(file)
}

/// The bytes of a file, which may be a pipe, or of standard input for `-`.
pub fn read(file: &str) -> Result<Vec<u8>> {
    let read_stream = |stream: &mut dyn Read| {
        let mut bytes = Vec::new();
        match stream.take(MAX_STREAM_BYTES).read_to_end(&mut bytes)? as u64 {
            MAX_STREAM_BYTES => Err(io::Error::other("it is past the limit of 1 GiB")),
            _ => Ok(bytes),
        }
    };
    if file == "-" {
        return read_stream(&mut io::stdin()).map_err(|cause| unreadable(file, cause));
    }
    let bytes = fs::File::open(file).and_then(|mut opened| match opened.metadata()? {
        about if about.is_file() && about.len() > 0 && about.len() < MAX_STREAM_BYTES => {
            let mut bytes = vec![0; about.len() as usize];
            opened.read_exact(&mut bytes).map(|()| bytes)
        }
        _ => read_stream(&mut opened),
    });
    bytes.map_err(|cause| unreadable(file, cause))
}

/// The text of a file, or of standard input for `-`, which messages then call `stdin_name`.
pub fn read_source(file: &str, stdin_name: Option<&str>) -> Result<Arc<Source>> {
    let name = if file == "-" { stdin_name.unwrap_or("<stdin>") } else { file };
    Source::decode(name, read(file)?)
}

/// A mark that changes when the file does.
pub fn stamp(file: &str) -> Option<bunraku_eval::host::Stamp> {
    Disk.stamp(file)
}

/// Writes to standard output. A reader that has gone, such as `head`, is no error.
pub fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(bytes.as_ref()).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => {
            IS_PIPE_CLOSED.store(true, Ordering::Relaxed);
            Ok(())
        }
        written => written.map_err(|cause| unwritable("standard output", cause)),
    }
}

/// Whether the reader of standard output has gone.
pub fn is_pipe_closed() -> bool {
    IS_PIPE_CLOSED.load(Ordering::Relaxed)
}

/// Makes a folder that only its owner can enter, unless it exists.
pub fn make_private_folder(folder: &str) -> Result<()> {
    let made = fs::DirBuilder::new().recursive(true).mode(0o700).create(folder);
    made.map_err(|cause| unwritable(folder, cause))
}

/// Writes a file that only its owner can read, whole or not at all.
pub fn write_private(folder: &str, name: &str, bytes: &[u8]) -> Result<fs::File> {
    let target = path::join(folder, name);
    let write = || {
        let mut file = tempfile::Builder::new().prefix(".bunraku-").tempfile_in(folder)?;
        file.as_file_mut().write_all(bytes)?;
        file.persist(&target).map_err(|failure| failure.error)
    };
    write().map_err(|cause| unwritable(&target, cause))
}

/// The files that were written last, on their way out of the page cache.
///
/// A fleet's catalogs come to gigabytes. Left in the cache they push out everything else, and
/// fresh pages for them cost a fifth of the run. All threads share one, so that the number of open
/// files does not multiply with them.
#[derive(Default)]
pub struct WriteBehind(Mutex<VecDeque<fs::File>>);

impl WriteBehind {
    /// Enough that a disk has usually taken a file by the time that it leaves.
    const WINDOW: usize = 16;

    /// Starts to send `file` to the disk, and frees the pages of the oldest. It waits for neither.
    pub fn push(&self, file: fs::File) {
        release_pages(&file);
        let oldest = {
            let mut files = self.0.lock();
            files.push_back(file);
            if files.len() > Self::WINDOW { files.pop_front() } else { None }
        };
        oldest.iter().for_each(release_pages);
    }
}

/// Only advice: the kernel starts to write the pages that are dirty, and frees the others.
fn release_pages(_file: &fs::File) {
    #[cfg(target_os = "linux")]
    let _ = rustix::fs::fadvise(_file, 0, None, rustix::fs::Advice::DontNeed);
}

fn unwritable(target: &str, cause: io::Error) -> Diagnostic {
    error!(Unwritable, "cannot write {target}: {cause}")
}
