//! The nodes as a whole, whichever of them are selected.

use bunraku_eval::node::Node;
use bunraku_eval::threads::catch_panic;

use super::{Nodes, Stored};
use crate::Project;
use crate::fleet::{Roster, Workers, for_each_index};

impl Nodes {
    /// Whether the nodes have a PuppetDB: as the settings say, or else if they are a fleet.
    pub(super) fn decide_on_stored_configs(&mut self, project: &Project) {
        let setting = project.options.settings.iter().rfind(|(name, _)| name == "storeconfigs");
        let is_fleet = match &self.stored[..] {
            _ if self.includes_listed => true,
            [Stored::Given(source)] => source.text().trim_start().starts_with('['),
            stored => !stored.is_empty(),
        };
        self.stores_configs = match setting {
            Some((_, value)) => value == "true",
            None => is_fleet || project.collects_exported,
        };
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
