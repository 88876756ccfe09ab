//! The searches through a whole catalog that automatic relationships need, each indexed once.

use std::cell::OnceCell;

use bunraku_model::Value;
use bunraku_model::catalog::Resource;
use rustc_hash::FxHashMap;

use super::Surroundings;
use super::accounts::numeric_id;

/// Each index is made when the first resource asks.
#[derive(Default)]
pub(crate) struct Relatives {
    groups: OnceCell<FxHashMap<i64, usize>>,
    /// The clean path of each file, sorted.
    files: OnceCell<Vec<(String, usize)>>,
}

impl dyn Surroundings + '_ {
    /// The first group that has the number.
    pub(super) fn group_with(&self, gid: i64) -> Option<&Resource> {
        let groups = self.resources("Group");
        let gid_of = |at: usize| numeric_id(groups[at].parameter("gid")?.items().first()?);
        let index = self.relatives().groups.get_or_init(|| {
            (0..groups.len()).rev().filter_map(|at| Some((gid_of(at)?, at))).collect()
        });
        index.get(&gid).map(|at| groups[*at])
    }

    /// The files at any depth below a folder.
    pub(super) fn files_below(&self, folder: &str) -> impl Iterator<Item = &Resource> {
        let files = self.resources("File");
        let index = self.relatives().files.get_or_init(|| {
            let clean = |file: &&Resource| {
                let path = file.parameter("path").and_then(Value::as_str).unwrap_or(&file.title);
                self.platform().clean(path).unwrap_or_else(|| path.to_owned())
            };
            let mut paths: Vec<_> = files.iter().map(clean).zip(0..).collect();
            paths.sort_unstable();
            paths
        });
        let start = format!("{folder}/");
        let first = index.partition_point(|(path, _)| *path <= start);
        let below = index[first..].iter().take_while(move |(path, _)| path.starts_with(&start));
        below.map(|(_, at)| files[*at])
    }
}
