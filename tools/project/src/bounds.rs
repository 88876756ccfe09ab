//! The folders whose symlinks are a stranger's.

use std::fs;
use std::path::{Component, Path, PathBuf};

use bunraku_model::{Result, error};

use crate::files;

/// How many symlinks one path may pass through. Linux has the same limit.
const MAX_LINKS: usize = 40;

/// The folders of the code under test.
///
/// A job names paths such as `modules` and `facts`, and a commit can turn any of them into a
/// symlink. So a path that the user gives may not leave these folders through a link inside them.
#[derive(Clone, Debug, Default)]
pub struct Bounds(Vec<PathBuf>);

impl Bounds {
    /// The git working trees that hold an absolute path and the current folder.
    pub fn around(full: &str) -> Bounds {
        let mut bounds = Bounds::default();
        let repositories = [full, files::current_folder()].map(files::repository_of);
        repositories.into_iter().flatten().for_each(|folder| bounds.add(folder));
        bounds
    }

    /// Counts a further folder as code under test.
    pub fn add(&mut self, folder: &str) {
        self.0.extend(fs::canonicalize(folder));
    }

    /// Whether a path leads to the code under test.
    pub fn holds(&self, full: &str) -> bool {
        fs::canonicalize(full).is_ok_and(|real| self.0.iter().any(|top| real.starts_with(top)))
    }

    /// The absolute form of a path that the user gives, unless a stranger's symlink leads it out.
    pub fn check(&self, given: &str) -> Result<String> {
        let full = files::absolute(given);
        let Some(link) = self.first_to_leave(Path::new(&full), &mut 0) else { return Ok(full) };
        let link = link.to_string_lossy();
        let link = files::shorten(&link);
        Err(error!(Outside, "the symlink '{link}' leads outside the repository's files")
            .hint("if you trust it, pass the path that it leads to"))
    }

    fn first_to_leave(&self, path: &Path, links: &mut usize) -> Option<PathBuf> {
        let mut real = PathBuf::new();
        for part in path.components() {
            if part == Component::ParentDir {
                real.pop();
                continue;
            }
            let here = real.join(part);
            let Ok(target) = fs::read_link(&here) else {
                real = here;
                continue;
            };
            *links += 1;
            // Nothing can be read through a link that dangles or loops.
            let end = fs::canonicalize(&here).ok().filter(|_| *links <= MAX_LINKS)?;
            let top = self.0.iter().filter(|top| real.starts_with(top)).min();
            let is_git = |rest: &Path| rest.iter().any(|part| part.eq_ignore_ascii_case(".git"));
            if top.is_some_and(|top| end.strip_prefix(top).ok().is_none_or(is_git)) {
                return Some(here);
            }
            if let Some(further) = self.first_to_leave(&real.join(target), links) {
                return Some(further);
            }
            real = end;
        }
        None
    }
}
