//! What has been fetched, in a folder that several runs can share.
//!
//! | Folder | Holds |
//! |---|---|
//! | `trees` | The files of each version of a module, with their digest |
//! | `git` | A bare copy of each repository |
//! | `pins` | What a tag, a branch or `:latest` last came to |
//!
//! Each entry is named by the hash of what identifies it, and appears whole or not at all.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use bunraku_eval::host::path;
use bunraku_model::{Result, bail};
use bunraku_project::files::{self, unwritable};
use sha2::{Digest, Sha256};

use crate::Part;
use crate::tree::{self, Tree};

pub(crate) struct Cache {
    pub(crate) root: String,
}

impl Cache {
    pub(crate) fn new(root: &str) -> Cache {
        Cache { root: files::absolute(root) }
    }

    pub(crate) fn entry(&self, kind: &str, identity: &[&str]) -> PathBuf {
        let hash = Sha256::digest(format!("{identity:?}"));
        Path::new(&self.root).join(kind).join(hex::encode(&hash[..16]))
    }

    /// Waits until no other thread or run works on an entry. The lock goes with the file.
    pub(crate) fn lock(&self, entry: &Path) -> Result<File> {
        let lock = || {
            make_parent(entry)?;
            let file = File::create(entry.with_extension("lock"))?;
            file.lock().map(|()| file)
        };
        lock().map_err(|cause| self.failure(cause))
    }

    pub(crate) fn failure(&self, cause: io::Error) -> bunraku_model::Diagnostic {
        unwritable(&self.root, cause).hint("XDG_CACHE_HOME names another folder for the cache")
    }

    pub(crate) fn pin(&self, identity: &[&str]) -> Option<String> {
        tree::read_note(&self.entry("pins", identity))
    }

    pub(crate) fn set_pin(&self, identity: &[&str], text: &str) -> Result<()> {
        let entry = self.entry("pins", identity);
        make_parent(&entry)
            .and_then(|()| tree::write_note(&entry, text))
            .map_err(|it| self.failure(it))
    }

    fn tree_entry(&self, identity: &[&str], part: &Part) -> PathBuf {
        let spec = if part.lacks_spec { "no spec" } else { "" };
        self.entry(
            "trees",
            &[identity, &[part.subfolder.as_deref().unwrap_or_default(), spec]].concat(),
        )
    }

    pub(crate) fn tree(&self, identity: &[&str], part: &Part) -> Option<Tree> {
        let entry = self.tree_entry(identity, part);
        let digest = tree::read_note(&entry.join("digest"))?;
        Some(Tree { files: path::join(entry.to_str()?, "files"), digest })
    }

    /// The tree, which `unpack` supplies if it is missing: that fills the empty folder which it
    /// gets, and says where in there the origin's top is.
    pub(crate) fn tree_or(
        &self,
        identity: &[&str],
        part: &Part,
        unpack: impl FnOnce(&Path) -> Result<PathBuf>,
    ) -> Result<Tree> {
        if let Some(tree) = self.tree(identity, part) {
            return Ok(tree);
        }
        let entry = self.tree_entry(identity, part);
        let _lock = self.lock(&entry)?;
        if self.tree(identity, part).is_none() {
            // Only the holder of the lock has a draft, so one that is there was left by a killed run.
            let draft = entry.with_extension("draft");
            let built = self.build(&entry, &draft, part, unpack);
            tree::remove(&draft).map_err(|cause| self.failure(cause))?;
            built?;
        }
        self.tree(identity, part).ok_or_else(|| self.failure(io::ErrorKind::NotFound.into()))
    }

    fn build(
        &self,
        entry: &Path,
        draft: &Path,
        part: &Part,
        unpack: impl FnOnce(&Path) -> Result<PathBuf>,
    ) -> Result<()> {
        let [unpacked, finished] = ["unpacked", "finished"].map(|name| draft.join(name));
        let prepare = || {
            [draft, entry].into_iter().try_for_each(tree::remove)?;
            [&unpacked, &finished].into_iter().try_for_each(fs::create_dir_all)
        };
        prepare().map_err(|cause| self.failure(cause))?;
        let mut top = unpack(&unpacked)?;
        let subfolder = part.subfolder.as_deref().unwrap_or_default();
        for name in subfolder.split('/').filter(|name| !matches!(*name, "" | ".")) {
            top.push(name);
            if name == ".." || !top.symlink_metadata().is_ok_and(|about| about.is_dir()) {
                bail!(Download, "it has no folder '{subfolder}'");
            }
        }
        let finish = || {
            if part.lacks_spec {
                tree::remove(&top.join("spec"))?;
            }
            fs::write(finished.join("digest"), tree::digest(&top)?)?;
            fs::rename(&top, finished.join("files"))?;
            fs::rename(&finished, entry)
        };
        finish().map_err(|cause| self.failure(cause))
    }
}

/// Modules can be private, so only the owner may look into the cache.
fn make_parent(entry: &Path) -> io::Result<()> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(entry.parent().unwrap_or(entry))
}
