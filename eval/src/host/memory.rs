//! Files in memory, for tests and for library users.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::{RwLock, RwLockReadGuard};

use super::{HostError, HostResult, Item, Sandbox, Store, path};

type Files = BTreeMap<String, Vec<u8>>;

/// Files in memory. Clones share them, so a test can change a file under a running host.
///
/// ```
/// use bunraku_eval::host::{Host, Memory};
///
/// let host = Memory::new().with("/site/manifests/site.pp", "notify { 'hello': }").host();
/// assert!(host.is_folder("/site/manifests"));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Memory(Arc<RwLock<Files>>);

impl Memory {
    /// No files.
    pub fn new() -> Memory {
        Memory::default()
    }

    /// Adds a file at an absolute path.
    pub fn with(self, path: &str, content: impl Into<Vec<u8>>) -> Memory {
        self.write(path, content);
        self
    }

    /// Adds or replaces a file at an absolute path.
    pub fn write(&self, path: &str, content: impl Into<Vec<u8>>) {
        let mut files = self.0.write();
        files.insert(path::normalize(path).into_owned(), content.into());
    }

    /// Deletes a file.
    pub fn remove(&self, path: &str) {
        self.0.write().remove(&*path::normalize(path));
    }

    /// A host that sees all of these files and no others.
    pub fn host(&self) -> Sandbox {
        Sandbox::over(Arc::new(self.clone()), "/")
    }

    fn files(&self) -> RwLockReadGuard<'_, Files> {
        self.0.read()
    }
}

/// The paths of the files in a folder at any depth, relative to it.
fn descendants<'a>(files: &'a Files, folder: &'a str) -> impl Iterator<Item = &'a str> {
    let start = format!("{}/", folder.trim_end_matches('/'));
    files.range(start..).map_while(move |(file, _)| path::below(file, folder))
}

impl Store for Memory {
    fn item(&self, path: &str) -> HostResult<Item> {
        let files = self.files();
        if files.contains_key(path) {
            return Ok(Item::File);
        }
        descendants(&files, path).next().map(|_| Item::Folder).ok_or(HostError::Absent)
    }

    fn read(&self, path: &str) -> HostResult<Vec<u8>> {
        self.files().get(path).cloned().ok_or(HostError::Absent)
    }

    fn target(&self, _: &str) -> HostResult<String> {
        Err(HostError::Absent)
    }

    fn list(&self, path: &str) -> HostResult<Vec<(String, Item)>> {
        let child = |rest: &str| match rest.split_once('/') {
            Some((folder, _)) => (folder.to_owned(), Item::Folder),
            None => (rest.to_owned(), Item::File),
        };
        let mut names: Vec<_> = descendants(&self.files(), path).map(child).collect();
        names.dedup();
        Ok(names)
    }
}
