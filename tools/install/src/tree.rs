//! Folders of files as a whole: their digest, their copies, and their removal.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use sha2::{Digest, Sha256};
use walkdir::{DirEntry, WalkDir};

/// The files of one version of a module, in the cache. They never change.
#[derive(Clone, Debug)]
pub(crate) struct Tree {
    pub(crate) files: String,
    pub(crate) digest: String,
}

/// What stands for all names, contents, links and run bits in a folder, but for its `.git`.
pub(crate) fn digest(folder: &Path) -> io::Result<String> {
    let (mut digest, mut buffer) = (Sha256::new(), vec![0; 64 << 10]);
    let is_own = |entry: &DirEntry| entry.depth() > 1 || entry.file_name() != ".git";
    for entry in
        WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter().filter_entry(is_own)
    {
        let entry = entry?;
        let about = entry.metadata()?;
        // The bits for the kind of file, and its owner's run bit.
        let kind = about.permissions().mode() & 0o170100;
        let length = if about.is_file() { about.len() } else { 0 };
        digest.update(format!("\0{} {kind} {length} ", entry.depth()));
        digest.update([entry.file_name().as_bytes(), b"\0"].concat());
        if about.is_symlink() {
            digest.update(fs::read_link(entry.path())?.as_os_str().as_bytes());
        } else if about.is_file() {
            let mut file = File::open(entry.path())?;
            while let count @ 1.. = file.read(&mut buffer)? {
                digest.update(&buffer[..count]);
            }
        }
    }
    Ok(hex::encode(digest.finalize()))
}

/// Copies a folder to a new one. Hard links would be quicker, but an edit would reach the cache.
pub(crate) fn copy(from: &Path, to: &Path) -> io::Result<()> {
    for entry in WalkDir::new(from) {
        let entry = entry?;
        let target = to.join(entry.path().strip_prefix(from).map_err(io::Error::other)?);
        match entry.file_type() {
            kind if kind.is_dir() => fs::create_dir(target)?,
            kind if kind.is_symlink() => symlink(fs::read_link(entry.path())?, target)?,
            _ => _ = fs::copy(entry.path(), target)?,
        }
    }
    Ok(())
}

/// Removes whatever is at a path, and follows no symlink.
pub(crate) fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(about) if about.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

/// Writes a small file whole or not at all. A symlink in its place is replaced, not followed.
pub(crate) fn write_note(path: &Path, text: &str) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(text.as_bytes())?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}

/// The text of such a file, if it is there.
pub(crate) fn read_note(path: &Path) -> Option<String> {
    path.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
    fs::read_to_string(path).ok()
}
