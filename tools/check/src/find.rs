//! From the paths that the user gives to the files to check.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bunraku_model::{error, warning};
use bunraku_project::Bounds;
use bunraku_project::files::{self, stays_inside};
use ignore::WalkBuilder;

use crate::file::{FileKind, Target};
use crate::layout::{self, Layout};
use crate::{Selected, Selection};

impl Selection {
    /// Looks for the files.
    pub fn find(&self) -> Selected {
        let (mut found, mut layout) = (Selected::default(), Layout::default());
        for path in &self.paths {
            let name = self.name_of(path);
            // The ending spares a look at the disk for each of the many files that a hook passes.
            let kind = FileKind::of(name);
            let is_folder = kind.is_none() && path != "-" && Path::new(path).is_dir();
            let is_data = kind.is_some_and(FileKind::is_data);
            if self.exclude.holds(name, is_folder)
                || is_data && layout.has_custom_back_end(&files::absolute(name))
            {
                found.has_skipped = true;
            } else if is_folder {
                match Bounds::around(files::current_folder()).check(path) {
                    Ok(_) => self.walk(path, &mut layout, &mut found),
                    Err(refusal) => found.remarks.push(refusal),
                }
            } else {
                let kind = kind.unwrap_or_else(|| FileKind::of_given(name));
                found.targets.push(Target { path: path.clone(), kind, namespace: None });
            }
        }
        found
    }

    /// What a path is called: itself, unless it is standard input with a name.
    pub fn name_of<'a>(&'a self, path: &'a str) -> &'a str {
        self.stdin_name.as_deref().filter(|_| path == "-").unwrap_or(path)
    }

    fn walk(&self, top: &str, layout: &mut Layout, found: &mut Selected) {
        let full_top = files::absolute(top);
        let repository = files::repository_of(&full_top);
        let mut walk = WalkBuilder::new(top);
        walk.ignore(false).parents(repository.is_some()).require_git(repository.is_some());
        let has_excluded = Arc::new(AtomicBool::new(false));
        let (exclude, noted) = (self.exclude.clone(), Arc::clone(&has_excluded));
        walk.sort_by_file_name(Ord::cmp).filter_entry(move |entry| {
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            let is_excluded = exclude.holds(&entry.path().to_string_lossy(), is_folder);
            noted.fetch_or(is_excluded, Ordering::Relaxed);
            !is_excluded && !layout::is_served(entry.path())
        });
        let bounds = repository.unwrap_or(&full_top);
        for entry in walk.build() {
            let entry = match entry {
                Ok(entry)
                    if entry.depth() == 0 || entry.file_type().is_some_and(|it| it.is_dir()) =>
                {
                    continue;
                }
                Ok(entry) => entry,
                Err(cause) => {
                    found.remarks.push(error!(Unreadable, "cannot look into a folder: {cause}"));
                    continue;
                }
            };
            let path = entry.path().to_string_lossy();
            let path = path.strip_prefix("./").unwrap_or(&path).to_owned();
            let full = files::absolute(&path);
            let target = layout.target(&path, &full);
            if target.as_ref().is_some_and(|it| it.kind.is_data())
                && layout.has_custom_back_end(&full)
            {
                found.has_skipped = true;
            } else if !entry.path_is_symlink() {
                let is_file = entry.file_type().is_some_and(|kind| kind.is_file());
                found.targets.extend(target.filter(|_| is_file));
            } else if entry.path().is_dir() || target.is_some() {
                // A message shows lines of its file, which must not be a secret from elsewhere.
                if !stays_inside(&full, bounds) {
                    found.remarks.push(
                        warning!(Outside, "the symlink '{path}' leads outside, and is skipped")
                            .hint("to check what it leads to, name that on the command line"),
                    );
                } else if entry.path().is_file() {
                    found.targets.extend(target);
                }
            }
        }
        found.has_skipped |= has_excluded.load(Ordering::Relaxed);
    }
}
