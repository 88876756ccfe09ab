//! The check of many files, once or again and again.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, LazyLock};

use bunraku_eval::threads::catch_panic;
use bunraku_model::{Diagnostic, Dialect, Level, Result, Source, error};
use bunraku_project::fleet::{Workers, for_each_index};
use bunraku_project::messages::count;
use bunraku_project::watch::{Stamp, Watch};
use bunraku_project::{Bounds, files};
use parking_lot::Mutex;

use crate::{Selected, Selection, Target};

/// A file in one of its states.
type Version = (Option<Stamp>, Target);

/// Checks the files at and below some paths.
pub struct Checker {
    selection: Selection,
    dialect: Dialect,
    /// The files that [`Checker::recheck`] saw last, in order.
    versions: Vec<Version>,
    known: HashMap<Version, Vec<Diagnostic>>,
}

/// What a check found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Checked {
    /// How many files were checked.
    pub files: usize,
    /// The errors and warnings, in the order of the files.
    pub messages: Vec<Diagnostic>,
}

impl Checked {
    fn new(selected: Selected, messages: impl Iterator<Item = Diagnostic>) -> Checked {
        let no_files = selected.no_files();
        let messages = selected.remarks.into_iter().chain(messages).chain(no_files).collect();
        Checked { files: selected.targets.len(), messages }
    }

    /// How many of the messages are errors.
    pub fn errors(&self) -> usize {
        self.messages.iter().filter(|message| message.level == Level::Error).count()
    }
}

/// Writes the numbers of files, errors and warnings.
impl fmt::Display for Checked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (files, errors) = (count(self.files, "file"), self.errors());
        let warnings = count(self.messages.len() - errors, "warning");
        write!(f, "checked {files}: {}, {warnings}", count(errors, "error"))
    }
}

impl Selected {
    /// The error for finding nothing, unless that has a known cause.
    pub fn no_files(&self) -> Option<Diagnostic> {
        let has_failed = self.remarks.iter().any(|remark| remark.level == Level::Error);
        (self.targets.is_empty() && !self.has_skipped && !has_failed)
            .then(|| error!(NoFiles, "there is no manifest, template or Hiera data to check"))
    }
}

impl Checker {
    /// A checker of files and folders.
    pub fn new(selection: Selection, dialect: Dialect) -> Checker {
        Checker { selection, dialect, versions: Vec::new(), known: HashMap::new() }
    }

    /// Checks every file.
    pub fn check(&self, workers: &Workers) -> Checked {
        let selected = self.selection.find();
        let by_file = self.check_each(&selected.targets, workers);
        Checked::new(selected, by_file.into_iter().flatten())
    }

    /// Like [`Checker::check`], but reads only the files that changed since the last call.
    pub fn recheck(&mut self, workers: &Workers) -> Checked {
        let selected = self.selection.find();
        let versions = versions(&selected);
        let mut earlier = std::mem::take(&mut self.known);
        self.known.extend(versions.iter().filter_map(|version| earlier.remove_entry(version)));
        let new: Vec<_> = versions.iter().filter(|one| !self.known.contains_key(one)).collect();
        let targets: Vec<_> = new.iter().map(|(_, target)| target.clone()).collect();
        self.known.extend(new.into_iter().cloned().zip(self.check_each(&targets, workers)));
        self.versions = versions;
        let messages = self.versions.iter().flat_map(|version| &self.known[version]).cloned();
        Checked::new(selected, messages)
    }

    /// Whether a file has come, gone or changed since the last [`Checker::recheck`].
    pub fn has_changed(&self) -> bool {
        versions(&self.selection.find()) != self.versions
    }

    /// What can make [`Checker::has_changed`] true.
    pub fn watch(&self) -> Watch {
        let mut watch = Watch::of(self.versions.iter().map(|(_, it)| it.path.clone()).collect());
        watch.trees.clone_from(&self.selection.paths);
        watch
    }

    fn check_each(&self, targets: &[Target], workers: &Workers) -> Vec<Vec<Diagnostic>> {
        let results = self.selection.map_files(targets, workers, |target, source, admit| {
            let messages = target.check(source, self.dialect);
            if !messages.is_empty() {
                admit()?;
            }
            Ok(messages)
        });
        results.into_iter().map(|result| result.unwrap_or_else(|error| vec![error])).collect()
    }
}

fn versions(selected: &Selected) -> Vec<Version> {
    selected.targets.iter().map(|target| (Stamp::of(&target.path), target.clone())).collect()
}

impl Selection {
    /// Reads the files on all cores, and gives what `work` makes of each.
    ///
    /// A symlink can lead to a secret outside the repository. So before `work` shows or writes
    /// anything of a file, it calls its last argument, which refuses such a link.
    pub fn map_files<T: Send>(
        &self,
        targets: &[Target],
        workers: &Workers,
        work: impl Fn(&Target, &Arc<Source>, &dyn Fn() -> Result<()>) -> Result<T> + Sync,
    ) -> Vec<Result<T>> {
        let results: Vec<_> = targets.iter().map(|_| Mutex::new(None)).collect();
        let bounds = LazyLock::new(|| Bounds::around(files::current_folder()));
        for_each_index(targets.len(), workers.threads, |_: &mut (), index| {
            let target = &targets[index];
            let admit = || bounds.check(&target.path).map(drop);
            let result = catch_panic(|| {
                work(target, &files::read_source(&target.path, self.stdin_name.as_deref())?, &admit)
            });
            *results[index].lock() = Some(result.map_err(|error| admit().err().unwrap_or(error)));
        });
        results.into_iter().filter_map(Mutex::into_inner).collect()
    }
}
