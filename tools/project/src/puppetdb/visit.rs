//! The fleet's PuppetDB as one compile sees it.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bunraku_eval::puppetdb::{PuppetDb, Reply, Submission};
use bunraku_model::{Result, Value, error};
use bunraku_query::{Factsets, Shelf, StoredCatalog};
use parking_lot::Mutex;

use super::FleetDb;
use super::round::Round;

pub(crate) struct Visit {
    pub(super) node: String,
    round: Arc<Round>,
    facts: Option<Arc<Factsets>>,
    shelf: Shelf,
    /// Whether the catalog can be of use to others at all.
    is_recorded: bool,
    /// Whether others are known to ask for it.
    pub(super) is_kept: bool,
    has_asked: AtomicBool,
    lacked_facts: AtomicBool,
    catalog: Mutex<Option<Result<StoredCatalog>>>,
}

impl Visit {
    pub(crate) fn new(store: &FleetDb, node: &str, is_recorded: bool) -> Arc<Visit> {
        Arc::new(Visit {
            node: node.to_owned(),
            round: store.round.lock().clone(),
            facts: store.facts.get().cloned().and_then(Result::ok),
            shelf: store.shelf.clone(),
            is_recorded,
            is_kept: is_recorded && store.is_asked.load(Relaxed),
            has_asked: AtomicBool::new(false),
            lacked_facts: AtomicBool::new(false),
            catalog: Mutex::default(),
        })
    }

    /// Whether an answer depended on catalogs.
    pub(crate) fn has_asked(&self) -> bool {
        self.has_asked.load(Relaxed)
    }

    /// Whether a query needed the fleet's facts before they were loaded. Loading them within the
    /// compile would count against its limits, so it is done again instead.
    pub(crate) fn lacked_facts(&self) -> bool {
        self.lacked_facts.load(Relaxed)
    }

    pub(super) fn take_catalog(&self) -> Result<Option<StoredCatalog>> {
        self.catalog.lock().take().transpose()
    }
}

impl PuppetDb for Visit {
    fn query(&self, query: &str) -> Arc<Reply> {
        let facts = || self.facts.clone().ok_or_else(|| error!(Internal, "no facts are loaded"));
        match self.round.answer(query, &facts) {
            Ok(answered) => {
                self.has_asked.fetch_or(answered.depends_on_catalogs, Relaxed);
                answered.reply.clone()
            }
            Err(error) => {
                self.lacked_facts.store(true, Relaxed);
                let (secrets, digest) = (Value::Undef, Default::default());
                Arc::new(Reply { rows: Err(error), secrets, digest })
            }
        }
    }

    fn wants_catalog(&self) -> bool {
        self.is_kept || self.is_recorded && self.has_asked()
    }

    fn store(&self, submission: &Submission) {
        let Submission { environment, resources, uncollected, edges, .. } = submission;
        let stored = self.shelf.catalog(&self.node, environment, resources, uncollected, edges);
        *self.catalog.lock() = Some(stored);
    }
}

impl fmt::Debug for Visit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the fleet's PuppetDB")
    }
}
