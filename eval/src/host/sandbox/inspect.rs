//! What a file server knows of a path, and code does not: symlinks as such, and the run bit.

use std::collections::BTreeMap;

use super::Sandbox;
use crate::host::{Host, HostResult, Item, Kind, path};

impl Sandbox {
    /// The path in the store that a path of the code leads to, and what is there.
    pub fn source_of(&self, seen: &str) -> HostResult<(String, Kind)> {
        self.locate_in_layers(seen)
    }

    /// Whether a path leads to a file that may be run.
    pub fn is_executable(&self, seen: &str) -> bool {
        self.source_of(seen).is_ok_and(|(real, _)| self.store.is_executable(&real))
    }

    /// The target of the symlink at a path, wherever that is. The link's folder must be visible.
    pub fn link_target(&self, seen: &str) -> Option<String> {
        let (link, item) = self.translate(seen).find_map(|local| {
            let (folder, name) = path::split(&local)?;
            let link = path::join(&self.admit(folder).ok()?.0, name);
            self.store.item(&link).ok().map(|item| (link, item))
        })?;
        (item == Item::Link).then(|| self.store.target(&link).ok())?
    }

    /// What a folder holds, also the symlinks that lead nowhere or outside.
    pub fn items(&self, seen: &str) -> HostResult<BTreeMap<String, Item>> {
        let mut items = BTreeMap::new();
        for entry in self.list(seen)? {
            let item = if entry.kind == Kind::File { Item::File } else { Item::Folder };
            items.insert(entry.name, if entry.is_link { Item::Link } else { item });
        }
        for (real, _) in self.translate(seen).filter_map(|local| self.admit(&local).ok()) {
            let all = self.store.list(&real).unwrap_or_default();
            for (name, link) in all.into_iter().filter(|(_, item)| *item == Item::Link) {
                items.entry(name).or_insert(link);
            }
        }
        Ok(items)
    }
}
