//! Answers that outlast the code that they came from.

use std::time::SystemTime;

use bunraku_eval::node::Node;
use bunraku_eval::{Environment, Outcome};

use super::{FleetDb, settle};
use crate::NodeCompiler;
use crate::fleet::Selection;

/// What a fleet's PuppetDB held at one time. The default is one in which no catalog is stored yet.
///
/// A tool that compiles one node again and again asks this, and so spares the rest of the fleet.
pub struct Snapshot(FleetDb);

impl Default for Snapshot {
    fn default() -> Snapshot {
        Snapshot(FleetDb::new(SystemTime::now()))
    }
}

impl NodeCompiler<'_> {
    /// Compiles the whole fleet until its answers have settled.
    pub fn into_snapshot(self) -> Snapshot {
        self.puppetdb.iter().for_each(FleetDb::expect_queries);
        settle(&[&self], &Selection::default(), |_: &mut (), _| false);
        let snapshot = self.puppetdb.map(Snapshot).unwrap_or_default();
        // A record of reads holds on to much of its environment.
        snapshot.0.members.lock().values_mut().for_each(|member| member.reads = None);
        snapshot
    }

    /// Like [`NodeCompiler::ask`], but compiles no other node. It also tells whether an answer
    /// depended on the snapshot's catalogs.
    pub fn ask_with<T>(
        &self,
        Snapshot(store): &Snapshot,
        node: &Node,
        question: impl Fn(&Environment, &Node) -> Outcome<T>,
    ) -> (Outcome<T>, bool) {
        let own = self.puppetdb.is_some().then_some(store);
        let (mut outcome, has_asked) = self.visit(own, node, false, question);
        if let Some(error) = store.unsettled().filter(|_| has_asked) {
            outcome.result = Err(error);
        }
        (outcome, has_asked)
    }
}
