//! Exported resources with no PuppetDB.

use std::collections::BTreeSet;

use bunraku_eval::node::Node;
use bunraku_eval::{Exports, Outcome};
use bunraku_model::Result;
use bunraku_model::catalog::Catalog;
use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use super::Fleet;

/// What the nodes of a fleet export.
#[derive(Debug, Default)]
pub struct Exported {
    /// The resources.
    pub exports: Exports,
    /// The secrets that went into the catalogs which export something.
    pub secrets: BTreeSet<String>,
    /// The nodes that failed, and whose exports are therefore missing, sorted.
    pub failed: Vec<String>,
}

impl Fleet<'_> {
    /// Compiles each node to learn what it exports.
    ///
    /// A node can fail for lack of what another exports, so those that fail are tried again for as
    /// long as a round brings new exports, as agents would run again.
    pub fn gather_exports(
        &self,
        compile: impl Fn(Node, &Exports) -> Result<Outcome<Catalog>> + Sync,
    ) -> Exported {
        let mut exported = Exported::default();
        let mut done = FxHashSet::default();
        loop {
            let round = Mutex::new((Vec::new(), &mut exported.secrets));
            let summary = self.run(|_: &mut (), node| {
                if done.contains(&node.name) {
                    return Ok(());
                }
                let outcome = compile(node, &exported.exports)?;
                let Catalog { name, exports, .. } = outcome.result?;
                let mut round = round.lock();
                round.1.extend(outcome.secrets.into_iter().filter(|_| !exports.is_empty()));
                round.0.push(Catalog { name, exports, ..Catalog::default() });
                Ok(())
            });
            let (mut catalogs, _) = round.into_inner();
            catalogs.sort_unstable_by(|a, b| a.name.cmp(&b.name));
            let has_news = catalogs.iter().any(|catalog| !catalog.exports.is_empty());
            for catalog in catalogs {
                exported.exports.add(&catalog);
                done.insert(catalog.name.to_string());
            }
            if summary.failures.total() == 0 || !has_news {
                let groups = summary.failures.into_groups();
                let failed = groups.iter().flat_map(|group| &group.nodes);
                exported.failed = failed.map(|node| node.to_string()).collect();
                exported.failed.sort_unstable();
                return exported;
            }
        }
    }
}
