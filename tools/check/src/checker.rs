//! The check of many files, once or again and again.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use bunraku_eval::threads::catch_panic;
use bunraku_model::{Diagnostic, Dialect, Level, error};
use bunraku_project::fleet::{Workers, for_each_index};
use bunraku_project::watch::{Stamp, Watch};
use bunraku_project::{Bounds, files};

use crate::{Target, targets};

/// A file in one of its states.
type Version = (Option<Stamp>, Target);

/// Checks the files at and below some paths.
pub struct Checker {
    paths: Vec<String>,
    dialect: Dialect,
    /// What standard input, the path `-`, is called. Its ending tells the kind of file.
    pub stdin_name: Option<String>,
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
    fn new(files: usize, messages: impl Iterator<Item = Diagnostic>) -> Checked {
        let mut checked = Checked { files, messages: messages.collect() };
        if files == 0 && checked.errors() == 0 {
            let error = error!(NoFiles, "there is no manifest, template or Hiera data to check");
            checked.messages.push(error);
        }
        checked
    }

    /// How many of the messages are errors.
    pub fn errors(&self) -> usize {
        self.messages.iter().filter(|message| message.level == Level::Error).count()
    }
}

impl Checker {
    /// A checker of files and folders.
    pub fn new(paths: Vec<String>, dialect: Dialect) -> Checker {
        Checker { paths, dialect, stdin_name: None, versions: Vec::new(), known: HashMap::new() }
    }

    /// Checks every file.
    pub fn check(&self, workers: &Workers) -> Checked {
        let (targets, remarks) = targets(&self.paths, self.stdin_name.as_deref());
        let by_file = self.check_each(&targets, workers);
        Checked::new(targets.len(), remarks.into_iter().chain(by_file.into_iter().flatten()))
    }

    /// Like [`Checker::check`], but reads only the files that changed since the last call.
    pub fn recheck(&mut self, workers: &Workers) -> Checked {
        let (versions, remarks) = self.look();
        let mut earlier = std::mem::take(&mut self.known);
        self.known.extend(versions.iter().filter_map(|version| earlier.remove_entry(version)));
        let new: Vec<_> = versions.iter().filter(|one| !self.known.contains_key(one)).collect();
        let targets: Vec<_> = new.iter().map(|(_, target)| target.clone()).collect();
        self.known.extend(new.into_iter().cloned().zip(self.check_each(&targets, workers)));
        self.versions = versions;
        let messages = self.versions.iter().flat_map(|version| &self.known[version]).cloned();
        Checked::new(self.versions.len(), remarks.into_iter().chain(messages))
    }

    /// Whether a file has come, gone or changed since the last [`Checker::recheck`].
    pub fn has_changed(&self) -> bool {
        self.look().0 != self.versions
    }

    /// What can make [`Checker::has_changed`] true.
    pub fn watch(&self) -> Watch {
        let mut watch = Watch::of(self.versions.iter().map(|(_, it)| it.path.clone()).collect());
        watch.trees.clone_from(&self.paths);
        watch
    }

    fn look(&self) -> (Vec<Version>, Vec<Diagnostic>) {
        let (targets, remarks) = targets(&self.paths, self.stdin_name.as_deref());
        (targets.into_iter().map(|target| (Stamp::of(&target.path), target)).collect(), remarks)
    }

    fn check_each(&self, targets: &[Target], workers: &Workers) -> Vec<Vec<Diagnostic>> {
        let results: Vec<_> = targets.iter().map(|_| OnceLock::new()).collect();
        let bounds = LazyLock::new(|| Bounds::around(files::current_folder()));
        for_each_index(targets.len(), workers.threads, |_: &mut (), index| {
            let check = || {
                let source = files::read_source(&targets[index].path, self.stdin_name.as_deref())?;
                Ok(targets[index].check(&source, self.dialect))
            };
            let mut messages = catch_panic(check).unwrap_or_else(|error| vec![error]);
            // A message shows lines of its file, which must not be a secret from elsewhere.
            if !messages.is_empty()
                && let Err(refusal) = bounds.check(&targets[index].path)
            {
                messages = vec![refusal];
            }
            results[index].get_or_init(|| messages);
        });
        results.into_iter().filter_map(OnceLock::into_inner).collect()
    }
}
