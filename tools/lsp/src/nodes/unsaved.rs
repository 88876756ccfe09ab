//! The editor's texts, laid over the disk.

use bunraku_eval::host::{Disk, HostResult, Item, Memory, Store, path};
use bunraku_project::files;

/// The disk, with the files in memory in place of its own. The sandbox stands before both.
pub struct Unsaved(pub Memory);

impl Store for Unsaved {
    fn item(&self, path: &str) -> HostResult<Item> {
        Disk.item(path).or_else(|_| self.0.item(path))
    }

    fn read(&self, path: &str) -> HostResult<Vec<u8>> {
        self.0.read(path).or_else(|_| Disk.read(path))
    }

    fn target(&self, path: &str) -> HostResult<String> {
        Disk.target(path)
    }

    fn list(&self, path: &str) -> HostResult<Vec<(String, Item)>> {
        let mut new = self.0.list(path)?;
        let mut names = Disk
            .list(path)
            .or_else(|fault| if new.is_empty() { Err(fault) } else { Ok(Vec::new()) })?;
        new.retain(|(name, _)| names.iter().all(|(saved, _)| saved != name));
        names.append(&mut new);
        Ok(names)
    }
}

/// The path under which a store is asked for a file, which need not exist yet.
pub fn real_path(file: &str) -> String {
    let below_real =
        || path::split(file).map(|(folder, name)| path::join(&real_path(folder), name));
    files::real(file).or_else(below_real).unwrap_or_else(|| file.to_owned())
}
