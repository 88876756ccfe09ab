//! Paths that differ only by case.

use rustc_hash::FxHashMap;

use super::{Host, path};

/// The folders that have been looked into, each with its entries' paths by their lower-case names.
#[derive(Default)]
pub(super) struct Cases(FxHashMap<String, FxHashMap<String, String>>);

impl Cases {
    /// The existing path that differs from a missing one only by case.
    pub(super) fn other(&mut self, host: &(impl Host + ?Sized), missing: &str) -> Option<String> {
        let (folder, name) = path::split(missing)?;
        if !self.0.contains_key(folder) {
            let real =
                if host.is_folder(folder) { Some(folder.into()) } else { self.other(host, folder) };
            let entries = real.iter().flat_map(|real| {
                let entries = host.list(real).unwrap_or_default().into_iter().rev();
                entries.map(move |entry| (entry.name.to_lowercase(), path::join(real, &entry.name)))
            });
            self.0.insert(folder.to_owned(), entries.collect());
        }
        self.0[folder].get(&name.to_lowercase()).filter(|twin| *twin != missing).cloned()
    }
}
