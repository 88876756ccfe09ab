//! Where files are kept, with no rules about who may read them.

use std::fs;
use std::io::Read;

use super::{HostError, HostResult};

/// The size of the largest file that a compile reads.
const MAX_FILE_BYTES: u64 = 256 << 20;

/// What a store has at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item {
    /// A regular file.
    File,
    /// A folder.
    Folder,
    /// A symlink.
    Link,
    /// A device, pipe or socket, which a read could hang on.
    Special,
}

/// A tree of files. A store follows no symlink: the [`Sandbox`](super::Sandbox) does, and asks
/// only about absolute paths whose folders are real.
pub trait Store: Send + Sync {
    /// What is at a path.
    fn item(&self, path: &str) -> HostResult<Item>;
    /// The bytes of a file.
    fn read(&self, path: &str) -> HostResult<Vec<u8>>;
    /// The target of a symlink.
    fn target(&self, path: &str) -> HostResult<String>;
    /// The names in a folder, in any order.
    fn list(&self, path: &str) -> HostResult<Vec<(String, Item)>>;
    /// Whether the owner of a file may run it.
    fn is_executable(&self, _path: &str) -> bool {
        false
    }
    /// Whether the file at a path is the very one that the disk has there, and so need not be read
    /// to be compared with it.
    fn is_from_disk(&self, _path: &str) -> bool {
        false
    }
}

/// The file system.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

impl From<fs::FileType> for Item {
    fn from(kind: fs::FileType) -> Item {
        match kind {
            _ if kind.is_file() => Item::File,
            _ if kind.is_dir() => Item::Folder,
            _ if kind.is_symlink() => Item::Link,
            _ => Item::Special,
        }
    }
}

impl Store for Disk {
    fn item(&self, path: &str) -> HostResult<Item> {
        Ok(fs::symlink_metadata(path)?.file_type().into())
    }

    fn read(&self, path: &str) -> HostResult<Vec<u8>> {
        let file = fs::File::open(path)?;
        let size = file.metadata()?.len();
        if size > MAX_FILE_BYTES {
            let limit = MAX_FILE_BYTES >> 20;
            return Err(HostError::Unreadable(format!("it is past the limit of {limit} MiB")));
        }
        let mut bytes = Vec::with_capacity(size as usize);
        file.take(size).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn target(&self, path: &str) -> HostResult<String> {
        Ok(fs::read_link(path)?.to_string_lossy().into_owned())
    }

    fn list(&self, path: &str) -> HostResult<Vec<(String, Item)>> {
        let mut names = Vec::new();
        for entry in fs::read_dir(path)? {
            let entry = entry?;
            // Code cannot spell a name that is not UTF-8.
            if let Ok(name) = entry.file_name().into_string() {
                names.push((name, entry.file_type()?.into()));
            }
        }
        Ok(names)
    }

    fn is_from_disk(&self, _: &str) -> bool {
        true
    }

    #[cfg(unix)]
    fn is_executable(&self, path: &str) -> bool {
        use std::os::unix::fs::MetadataExt;
        fs::symlink_metadata(path).is_ok_and(|about| about.mode() & 0o100 != 0)
    }
}
