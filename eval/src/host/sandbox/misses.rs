//! The paths that code asked for in vain, kept to explain a surprising result.

use std::iter::successors;

use bunraku_model::{Diagnostic, warning};
use indexmap::IndexMap;
use parking_lot::RwLock;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Sandbox;
use crate::host::cases::Cases;
use crate::host::{HostError, path};

/// How many paths of each sort are kept, so that memory does not grow with a fleet.
const MAX_KEPT: usize = 4096;

type Paths = RwLock<IndexMap<String, HostError, FxBuildHasher>>;

#[derive(Default)]
pub(super) struct Misses {
    absent: Paths,
    refused: Paths,
}

impl Misses {
    pub(super) fn clear(&self) {
        for paths in [&self.absent, &self.refused] {
            paths.write().clear();
        }
    }

    pub(super) fn note(&self, path: &str, error: &HostError) {
        let paths = if *error == HostError::Absent { &self.absent } else { &self.refused };
        let is_new = {
            let all = paths.read();
            all.len() < MAX_KEPT && !all.contains_key(path)
        };
        if is_new {
            paths.write().insert(path.to_owned(), error.clone());
        }
    }
}

fn sorted(paths: &Paths, is_wanted: impl Fn(&str) -> bool) -> Vec<(String, HostError)> {
    let paths = paths.read();
    let wanted = paths.iter().filter(|(path, _)| is_wanted(path));
    let mut wanted: Vec<_> = wanted.map(|(path, error)| (path.clone(), error.clone())).collect();
    wanted.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    wanted
}

/// The folder of a path that lies outside, unless a symlink led there or it is as wide as `/etc`.
fn folder_to_map((path, error): &(String, HostError)) -> Option<&str> {
    let (folder, _) = path::split(path)?;
    let is_direct = matches!(error, HostError::Outside(target) if target == path);
    (is_direct && folder.matches('/').count() > 1).then_some(folder)
}

impl Sandbox {
    /// Warnings about the paths that code asked for and may not see, with the way to map them.
    ///
    /// The paths in and below one folder, or behind one symlink, share a warning, since one map
    /// would supply them all.
    pub fn refusals(&self) -> Vec<Diagnostic> {
        let refused = sorted(&self.misses.refused, |_| true);
        let folders: FxHashSet<&str> = refused.iter().filter_map(folder_to_map).collect();
        let mut groups = IndexMap::<&str, Vec<_>>::new();
        for miss @ (path, error) in &refused {
            let above = successors(folder_to_map(miss), |folder| Some(folder.rsplit_once('/')?.0));
            let top = above.filter(|folder| folders.contains(folder)).last();
            let target = if let HostError::Outside(target) = error { target } else { path };
            groups.entry(top.unwrap_or(target)).or_default().push(miss);
        }
        let warn = |(folder, misses): (&str, Vec<&(String, HostError)>)| match misses[..] {
            [(path, error)] => error.to_warning(path),
            [(path, error), ..] if !folders.contains(folder) => {
                let all = format!("the same goes for all {} paths that lead there", misses.len());
                Some(error.to_warning(path)?.hint(all))
            }
            _ => HostError::Outside(folder.to_owned()).to_warning(folder),
        };
        groups.into_iter().filter_map(warn).collect()
    }

    /// A warning for each missing path that differs from an existing one only by case.
    ///
    /// This lists the folder of each path that was missed and that `is_of_interest` accepts.
    pub fn near_misses(&self, is_of_interest: impl Fn(&str) -> bool) -> Vec<Diagnostic> {
        let mut cases = Cases::default();
        let explain = |(path, _): (String, HostError)| {
            let twin = cases.other(self, &path)?;
            let warning = warning!(PathCase, "'{path}' is absent, but '{twin}' exists");
            Some(warning.hint(format!(
                "if the server's file system ignores case, pass `--map '{path}={twin}'`"
            )))
        };
        sorted(&self.misses.absent, is_of_interest).into_iter().filter_map(explain).collect()
    }
}
