//! The files that the user names, which no sandbox stands before.

use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use bunraku_eval::host::{HostError, path};
use bunraku_model::{Diagnostic, Result, Source, error};

/// The size of the most that is read from a pipe or device.
const MAX_STREAM_BYTES: u64 = 1 << 30;

/// The current folder.
pub fn current_folder() -> &'static str {
    static FOLDER: OnceLock<String> = OnceLock::new();
    FOLDER.get_or_init(|| std::env::current_dir().unwrap_or_default().to_string_lossy().into())
}

/// Where bunraku keeps what it has downloaded, if the user has a folder for caches.
pub fn cache_folder() -> Option<String> {
    let folder = |name| std::env::var(name).ok().filter(|folder| folder.starts_with('/'));
    let caches = folder("XDG_CACHE_HOME").or_else(|| Some(path::join(&folder("HOME")?, ".cache")));
    Some(path::join(&caches?, "bunraku"))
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

/// The error for a file that cannot be read.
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

/// The error for a file that cannot be written.
pub fn unwritable(target: &str, cause: io::Error) -> Diagnostic {
    error!(Unwritable, "cannot write {target}: {cause}")
}

/// Gives a file new content, whole or not at all. It keeps its mode and owner, and a symlink to it
/// stays one. A file that is read-only is refused.
pub fn replace(file: &str, bytes: &[u8]) -> Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};
    let write = || {
        let real = fs::canonicalize(file)?;
        let old = fs::metadata(&real)?;
        if old.permissions().readonly() || !old.is_file() {
            return Err(io::Error::other("it is read-only, or no regular file"));
        }
        let folder = real.parent().unwrap_or(&real);
        let mut new = tempfile::Builder::new().prefix(".bunraku-").tempfile_in(folder)?;
        new.write_all(bytes)?;
        // Only root may give a file away, and only root needs to.
        let _ = fchown(new.as_file(), Some(old.uid()), Some(old.gid()));
        new.as_file().set_permissions(old.permissions())?;
        new.persist(&real).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|cause| unwritable(file, cause))
}

/// Whether a path is in a folder and not in its `.git`, both as written and as it resolves.
pub fn stays_inside(full: &str, folder: &str) -> bool {
    let is_inside = |full: &str, folder: &str| {
        let is_git = |part: &str| part.eq_ignore_ascii_case(".git");
        path::below(full, folder).is_some_and(|rest| !rest.split('/').any(is_git))
    };
    let existing = Path::new(full).ancestors().find_map(|part| real(part.to_str()?));
    let real = existing.zip(real(folder));
    is_inside(full, folder) && real.is_some_and(|(full, folder)| is_inside(&full, &folder))
}
