//! A folder of modules, and which of them are bunraku's to replace.
//!
//! Its hidden folder `.bunraku` has a receipt for each: the digest of the files as they were
//! installed. A module is put together in there too, and then moves to its place in one step.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use bunraku_eval::host::path;
use bunraku_model::{Diagnostic, Result, bail, error};
use bunraku_project::files::{self, unwritable};

use crate::Change;
use crate::tree::{self, Tree};

pub(crate) const STATE: &str = ".bunraku";
const RECEIPT: &str = ".sha256";

pub(crate) struct ModuleFolder {
    path: String,
    state: PathBuf,
    _lock: File,
}

impl ModuleFolder {
    /// Makes the folder if need be, and waits until no other run works in it.
    pub(crate) fn open(folder: &str, root: &str) -> Result<ModuleFolder> {
        let state = path::join(folder, STATE);
        if !files::stays_inside(&state, root) || Path::new(&state).is_symlink() {
            bail!(
                Outside,
                "a symlink leads '{}' outside the repository's files",
                files::shorten(folder)
            );
        }
        let state = PathBuf::from(state);
        let open = || {
            fs::create_dir_all(&state)?;
            let lock = File::open(&state)?;
            lock.lock()?;
            if !state.join(".gitignore").exists() {
                tree::write_note(&state.join(".gitignore"), "*\n")?;
            }
            // What is there was left by a run that was killed.
            tree::remove(&state.join("work"))?;
            fs::create_dir(state.join("work")).map(|()| lock)
        };
        let lock = open().map_err(|cause| unwritable(folder, cause))?;
        Ok(ModuleFolder { path: folder.to_owned(), state, _lock: lock })
    }

    /// The modules that have a receipt, sorted.
    pub(crate) fn installed(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.state).into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| {
            Some(entry.file_name().to_str()?.strip_suffix(RECEIPT)?.to_owned())
        });
        let mut names: Vec<_> =
            names.filter(|name| !name.is_empty() && !name.starts_with('.')).collect();
        names.sort_unstable();
        names
    }

    /// Gives the module `name` these files.
    pub(crate) fn put(&self, name: &str, tree: &Tree) -> Result<Change> {
        let Slot { target, receipt, new, old } = self.slot(name);
        let noted = tree::read_note(&receipt).unwrap_or_default();
        let exists = target.symlink_metadata().is_ok();
        if noted == tree.digest && target.is_dir() {
            return Ok(Change::Unchanged);
        }
        let found = exists.then(|| digest_of(&target)).flatten().unwrap_or_default();
        if found == tree.digest {
            return Ok(Change::Unchanged);
        } else if exists {
            self.require_own(name, &found, &noted)?;
        }
        let swap = || {
            tree::copy(Path::new(&tree.files), &new)?;
            // In this order, a run that is cut off leaves no module, or one that fits its receipt.
            if exists {
                fs::rename(&target, &old)?;
            }
            tree::write_note(&receipt, &tree.digest)?;
            fs::rename(&new, &target)?;
            tree::remove(&old)
        };
        swap().map_err(|cause| self.failure(name, cause))?;
        Ok(if exists { Change::Updated } else { Change::Added })
    }

    /// Makes the module `name` a symlink, unless it is one.
    pub(crate) fn link(&self, name: &str, destination: &str) -> Result<Change> {
        let target = self.slot(name).target;
        if target.is_symlink() {
            return Ok(Change::Unchanged);
        }
        let was_there = self.remove(name)?;
        symlink(destination, target).map_err(|cause| self.failure(name, cause))?;
        Ok(if was_there { Change::Updated } else { Change::Added })
    }

    /// Removes the module `name`, and tells whether it was there.
    pub(crate) fn remove(&self, name: &str) -> Result<bool> {
        let Slot { target, receipt, old, .. } = self.slot(name);
        let exists = target.symlink_metadata().is_ok();
        if exists {
            let noted = tree::read_note(&receipt).unwrap_or_default();
            self.require_own(name, &digest_of(&target).unwrap_or_default(), &noted)?;
            fs::rename(&target, &old).map_err(|cause| self.failure(name, cause))?;
        }
        let removed = [old, receipt].iter().try_for_each(|path| tree::remove(path));
        removed.map(|()| exists).map_err(|cause| self.failure(name, cause))
    }

    /// Makes the module `name` the repository's own, so that it is never removed.
    pub(crate) fn disown(&self, name: &str) -> Result<()> {
        tree::remove(&self.slot(name).receipt).map_err(|cause| self.failure(name, cause))
    }

    fn require_own(&self, name: &str, found: &str, noted: &str) -> Result<()> {
        let has_history = self.slot(name).target.join(".git").symlink_metadata().is_ok();
        if !found.is_empty() && !has_history && found == noted {
            return Ok(());
        }
        let why =
            if noted.is_empty() { "bunraku did not install it" } else { "it has local changes" };
        let folder = path::join(&self.path, name);
        Err(error!(FolderKept, "'{}' is left as it is: {why}", files::shorten(&folder))
            .hint("if you do not need it, delete it and install again"))
    }

    fn slot(&self, name: &str) -> Slot {
        let [new, old] = ["new", "old"].map(|age| self.state.join(format!("work/{name}.{age}")));
        let receipt = self.state.join(format!("{name}{RECEIPT}"));
        Slot { target: Path::new(&self.path).join(name), receipt, new, old }
    }

    fn failure(&self, name: &str, cause: io::Error) -> Diagnostic {
        unwritable(files::shorten(&path::join(&self.path, name)), cause)
    }
}

/// The paths that belong to one module.
struct Slot {
    target: PathBuf,
    receipt: PathBuf,
    new: PathBuf,
    old: PathBuf,
}

/// `None` for anything but a real folder that can be read.
fn digest_of(folder: &Path) -> Option<String> {
    folder.symlink_metadata().ok().filter(fs::Metadata::is_dir)?;
    tree::digest(folder).ok()
}
