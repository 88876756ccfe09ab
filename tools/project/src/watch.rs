//! Waiting for files to change.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use notify::event::ModifyKind;
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

/// How long a save that takes several steps gets to finish.
const SETTLING: Duration = Duration::from_millis(20);
/// A look without a notification waits at least this many times as long as one takes.
const PAUSE_FACTOR: u32 = 50;

/// A mark of one state of a file on disk, or of a folder's list. Only equality has a meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp(u64, u64, i64, i64);

impl Stamp {
    /// The state of what a path leads to, if anything is there.
    pub fn of(path: &str) -> Option<Stamp> {
        let file = std::fs::metadata(path).ok()?;
        // The change time moves even when a tool restores the modification time.
        Some(Stamp(file.ino(), file.len(), file.ctime(), file.ctime_nsec()))
    }
}

/// What to be told about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Watch {
    /// Files, folders whose list matters, and paths at which nothing is yet.
    pub paths: Vec<String>,
    /// Folders in which everything matters, at any depth.
    pub trees: Vec<String>,
    /// How long to go without a look. The kernel tells nothing of a network's file system, and
    /// limits how many folders it watches.
    pub patience: Duration,
}

impl Watch {
    /// A watch on some [paths](Watch::paths).
    pub fn of(paths: Vec<String>) -> Watch {
        Watch { paths, trees: Vec::new(), patience: Duration::from_secs(2) }
    }

    /// Waits until `has_changed` says so, which is asked whenever the kernel reports a change.
    pub fn wait(&self, mut has_changed: impl FnMut() -> bool) {
        loop {
            // Folders come and go, so each notification starts a new watcher. It starts before the
            // look, so that nothing falls between the two.
            let (sender, notifications) = mpsc::channel();
            let _watcher = self.start(sender.clone());
            loop {
                let started = Instant::now();
                if has_changed() {
                    return;
                }
                let pause = self.patience.max(started.elapsed() * PAUSE_FACTOR);
                if notifications.recv_timeout(pause).is_ok() {
                    break std::thread::sleep(SETTLING);
                }
            }
        }
    }

    fn start(&self, sender: mpsc::Sender<()>) -> Option<RecommendedWatcher> {
        let given = || self.paths.iter().chain(&self.trees).map(Path::new);
        // A save changes what a symlink leads to, and not the link.
        let paths: BTreeSet<PathBuf> = given()
            .filter_map(|path| std::path::absolute(path).ok())
            .chain(given().filter_map(|path| path.canonicalize().ok()))
            .collect();
        let names: HashSet<OsString> =
            paths.iter().flat_map(|path| path.iter().map(OsString::from)).collect();
        let (trees, lists) = (self.trees.clone(), paths.iter().filter(|path| path.is_dir()));
        let lists: HashSet<PathBuf> = lists.cloned().collect();
        let parents: BTreeSet<&Path> = paths.iter().filter_map(|path| path.parent()).collect();
        let nearest = |parent: &Path| parent.ancestors().find(|it| it.is_dir()).map(Path::to_owned);
        let mut folders: BTreeSet<PathBuf> = parents.into_iter().filter_map(nearest).collect();
        folders.extend(lists.iter().cloned());

        let matters = move |event: Event| {
            let is_named = |path: &PathBuf| path.file_name().is_none_or(|it| names.contains(it));
            let is_listed = |path: &PathBuf| path.parent().is_some_and(|it| lists.contains(it));
            match event.kind {
                EventKind::Access(_) => false,
                _ if !trees.is_empty() || event.paths.is_empty() => true,
                EventKind::Modify(ModifyKind::Data(_)) => event.paths.iter().any(is_named),
                _ => event.paths.iter().any(|path| is_named(path) || is_listed(path)),
            }
        };
        let report = move |event: notify::Result<Event>| {
            if event.map_or(true, &matters) {
                let _ = sender.send(());
            }
        };
        let mut watcher = notify::recommended_watcher(report).ok()?;
        // What cannot be watched is left to the looks that come unasked.
        for folder in folders {
            let _ = watcher.watch(&folder, RecursiveMode::NonRecursive);
        }
        for tree in &self.trees {
            let _ = watcher.watch(Path::new(tree), RecursiveMode::Recursive);
        }
        Some(watcher)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// Only a notification can end the wait soon, since the first look is what makes the change.
    fn is_told(mut watch: Watch, change: impl FnOnce()) -> bool {
        watch.patience = Duration::from_secs(60);
        let (mut change, started) = (Some(change), Instant::now());
        watch.wait(|| change.take().map(|change| change()).is_none());
        started.elapsed() < watch.patience
    }

    #[test]
    fn the_kernel_tells_of_saves_new_folders_and_the_targets_of_links() {
        let top = tempfile::tempdir().unwrap();
        let at = |name: &str| top.path().join(name).to_str().unwrap().to_owned();
        let of = |name| Watch::of(vec![at(name)]);
        assert!(is_told(of("a/b/absent"), || fs::create_dir_all(at("a/b")).unwrap()));
        assert!(is_told(of("a/b"), || fs::write(at("a/b/file"), "").unwrap()));
        std::os::unix::fs::symlink("a/b/file", at("link")).unwrap();
        assert!(is_told(of("link"), || fs::write(at("a/b/file"), "saved").unwrap()));
        let tree = Watch { trees: vec![at("a")], ..Watch::of(Vec::new()) };
        assert!(is_told(tree, || fs::remove_file(at("a/b/file")).unwrap()));
    }
}
