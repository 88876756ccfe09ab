//! The files behind `puppet:///modules/` sources, on two sides.

use std::collections::BTreeSet;
use std::sync::Arc;

use bunraku_eval::Environment;
use bunraku_eval::host::{Host, Kind, path};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::{FileServer, Served, ServedFile};

/// Compares each served file once for all nodes, and keeps only those that differ.
pub(super) struct ServedFiles {
    sides: [Arc<Environment>; 2],
    known: Mutex<FxHashMap<[Option<String>; 2], Served>>,
}

impl ServedFiles {
    pub(super) fn new(sides: [Arc<Environment>; 2]) -> ServedFiles {
        ServedFiles { sides, known: Mutex::default() }
    }

    /// Compares the first of the sources that exists on each side.
    fn compare_first(&self, sources: &[&str]) -> Served {
        let first = |side: &Arc<Environment>| {
            sources.iter().find(|source| side.module_file(source).is_some()).map(|s| s.to_string())
        };
        let chosen = self.sides.each_ref().map(first);
        let mut known = self.known.lock();
        known.entry(chosen).or_insert_with_key(|chosen| self.read_differences(chosen)).clone()
    }

    fn read_differences(&self, chosen: &[Option<String>; 2]) -> Served {
        let tops = [0, 1].map(|index| {
            let side = &self.sides[index];
            Some((&**side.host(), side.module_file(chosen[index].as_ref()?)?))
        });
        let names: BTreeSet<_> =
            tops.iter().flatten().flat_map(|(host, top)| files_below(*host, top)).collect();
        let reference = chosen.iter().flatten().last().map_or("", String::as_str);
        let differing = names.iter().filter_map(|name| {
            let read = |(host, top): (&dyn Host, &str)| host.read(&path::join(top, name)).ok();
            let contents = tops.map(|top| top.and_then(read));
            let reference = path::join(reference, name);
            (contents[0] != contents[1]).then_some(ServedFile { reference, contents })
        });
        differing.collect()
    }
}

impl FileServer for ServedFiles {
    fn compare(&self, sources: &[&str], takes_all: bool) -> Served {
        match takes_all {
            true => sources.chunks(1).flat_map(|one| self.compare_first(one).to_vec()).collect(),
            false => self.compare_first(sources),
        }
    }
}

/// The files at or below a path, relative to it.
fn files_below(host: &dyn Host, top: &str) -> Vec<String> {
    if host.is_file(top) {
        return vec![String::new()];
    }
    let (mut files, mut folders) = (Vec::new(), vec![String::new()]);
    while let Some(folder) = folders.pop() {
        for entry in host.list(&path::join(top, &folder)).unwrap_or_default() {
            match entry.kind {
                Kind::File => files.push(format!("{folder}{}", entry.name)),
                Kind::Folder if entry.is_link => {}
                Kind::Folder => folders.push(format!("{folder}{}/", entry.name)),
            }
        }
    }
    files
}
