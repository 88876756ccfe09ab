//! From the paths that the user gives to the files to check.

use std::path::Path;

use bunraku_model::{Diagnostic, error, warning};
use bunraku_project::Bounds;
use bunraku_project::files::{self, stays_inside};
use ignore::WalkBuilder;

use crate::file::{FileKind, Target};
use crate::layout::{self, Layout};

/// The files to check, and messages about what could not be looked at.
pub fn targets(paths: &[String], stdin_name: Option<&str>) -> (Vec<Target>, Vec<Diagnostic>) {
    let (mut targets, mut remarks) = (Vec::with_capacity(paths.len()), Vec::new());
    for path in paths {
        let name = if path == "-" { stdin_name.unwrap_or(path) } else { path };
        // The ending spares a look at the disk for each of the many files that a hook passes.
        let kind = FileKind::of(name);
        if kind.is_none() && path != "-" && Path::new(path).is_dir() {
            match Bounds::around(files::current_folder()).check(path) {
                Ok(_) => walk(path, &mut targets, &mut remarks),
                Err(refusal) => remarks.push(refusal),
            }
        } else {
            let kind = kind.unwrap_or_else(|| FileKind::of_given(name));
            targets.push(Target { path: path.clone(), kind, namespace: None });
        }
    }
    (targets, remarks)
}

fn walk(top: &str, targets: &mut Vec<Target>, remarks: &mut Vec<Diagnostic>) {
    let full_top = files::absolute(top);
    let repository = files::repository_of(&full_top);
    let mut walk = WalkBuilder::new(top);
    walk.ignore(false).parents(repository.is_some()).require_git(repository.is_some());
    walk.sort_by_file_name(Ord::cmp).filter_entry(|entry| !layout::is_served(entry.path()));
    let bounds = repository.unwrap_or(&full_top);
    let mut layout = Layout::default();
    for entry in walk.build() {
        let entry = match entry {
            Ok(entry)
                if entry.depth() == 0 || entry.file_type().is_some_and(|kind| kind.is_dir()) =>
            {
                continue;
            }
            Ok(entry) => entry,
            Err(cause) => {
                remarks.push(error!(Unreadable, "cannot look into a folder: {cause}"));
                continue;
            }
        };
        let path = entry.path().to_string_lossy();
        let path = path.strip_prefix("./").unwrap_or(&path).to_owned();
        let full = files::absolute(&path);
        let target = layout.target(&path, &full);
        if !entry.path_is_symlink() {
            let is_file = entry.file_type().is_some_and(|kind| kind.is_file());
            targets.extend(target.filter(|_| is_file));
        } else if entry.path().is_dir() || target.is_some() {
            // A message shows lines of its file, which must not be a secret from elsewhere.
            if !stays_inside(&full, bounds) {
                let warning =
                    warning!(Outside, "the symlink '{path}' leads outside, and is skipped");
                remarks
                    .push(warning.hint("to check what it leads to, name that on the command line"));
            } else if entry.path().is_file() {
                targets.extend(target);
            }
        }
    }
}
