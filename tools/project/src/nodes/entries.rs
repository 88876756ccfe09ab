//! The nodes as a whole, whichever of them are selected.

use bunraku_eval::node::{Node, read_value};
use bunraku_eval::threads::catch_panic;
use bunraku_query::{Shelf, StoredCatalog};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{Nodes, Stored};
use crate::Project;
use crate::fleet::{Roster, Selection, Workers, for_each_index};

impl Nodes {
    /// Whether the nodes have a PuppetDB: as the settings say, or else if they are a fleet.
    pub(super) fn decide_on_stored_configs(&mut self, project: &Project) {
        let setting = project.options.settings.iter().rfind(|(name, _)| name == "storeconfigs");
        let is_fleet = match &self.stored[..] {
            _ if self.includes_listed => true,
            [Stored::Given(source)] => {
                source.text().trim_start_matches('\u{feff}').trim_start().starts_with('[')
            }
            stored => !stored.is_empty(),
        };
        self.stored_configs_setting = setting.map(|(_, value)| value == "true");
        self.stores_configs =
            self.stored_configs_setting.unwrap_or(is_fleet || project.collects_exported);
    }

    /// Whether a node is among those asked for. A shard only splits their work between jobs.
    pub(crate) fn is_chosen(&self, node: &Node, selection: &Selection) -> bool {
        self.wanted.as_ref().is_none_or(|name| *name == node.name) && selection.chooses(node)
    }

    /// The catalogs that an export of PuppetDB has, by node, if some nodes may not be chosen.
    ///
    /// One that cannot be read is left out, so its node is compiled.
    pub(crate) fn exported_catalogs(
        &self,
        selection: &Selection,
        shelf: &Shelf,
        workers: &Workers,
    ) -> FxHashMap<String, StoredCatalog> {
        let is_narrowed = self.wanted.is_some() || !selection.chooses_all();
        let export = self.facts_path.as_deref().filter(|_| is_narrowed);
        let files = export.and_then(|path| Stored::catalogs(path, &self.bounds).ok());
        let (files, catalogs) = (files.unwrap_or_default(), Mutex::new(FxHashMap::default()));
        for_each_index(files.len(), workers.threads, |_: &mut (), index| {
            let read = || shelf.exported_catalog(&read_value(&files[index].source()?)?);
            if let Ok(catalog) = read() {
                catalogs.lock().insert(catalog.node().to_owned(), catalog);
            }
        });
        catalogs.into_inner()
    }

    /// Does `work` for the nodes of some entries of the roster. One that cannot be loaded is passed
    /// over here, and is a failure where it is selected.
    pub(crate) fn for_entries<State: Default>(
        &self,
        entries: &[usize],
        workers: &Workers,
        stage: &'static str,
        work: impl Fn(&mut State, usize, Node) + Sync,
    ) {
        workers.progress.begin(stage, entries.len());
        for_each_index(entries.len(), workers.threads, |state, index| {
            let nodes = catch_panic(|| self.load(entries[index])).unwrap_or_default();
            nodes.into_iter().for_each(|node| work(state, entries[index], node));
            workers.progress.step();
        });
        workers.progress.end();
    }
}
