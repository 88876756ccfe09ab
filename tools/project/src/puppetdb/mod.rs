//! A fleet as its own PuppetDB.
//!
//! Answers depend on catalogs, which depend on answers. So the fleet is compiled in rounds. The
//! first starts with no catalogs, and each later one has those that the round before left. What a
//! node is told thus depends on neither the order of the nodes nor the threads.
//!
//! Catalogs are kept only from the moment that a node asks about any, and then on a [`Shelf`].

mod inherit;
mod round;
mod settle;
mod snapshot;
mod visit;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use bunraku_eval::Outcome;
use bunraku_eval::reads::{Changes, Digest, Read, Reads};
use bunraku_model::Diagnostic;
use bunraku_query::{Factsets, Shelf, StoredCatalog};
use parking_lot::Mutex;
use round::Round;
pub use settle::MAX_REPEATS;
pub(crate) use settle::settle;
pub use snapshot::Snapshot;
pub(crate) use visit::Visit;

/// What is known of one body of code's fleet.
pub(crate) struct FleetDb {
    shelf: Shelf,
    now: SystemTime,
    /// Loaded when a query first needs them.
    pub(crate) facts: OnceLock<bunraku_model::Result<Arc<Factsets>>>,
    round: Mutex<Arc<Round>>,
    /// Whether any compile has asked about catalogs.
    is_asked: AtomicBool,
    members: Mutex<BTreeMap<String, Member>>,
    /// Reaches each record that has a query, and goes through what records share only once.
    queries: Changes<'static>,
    /// Whether [`settle`] is in charge, and will do again what it does with an early answer.
    pub(crate) is_driven: AtomicBool,
    /// Set, to the warnings, once no answer will change.
    pub(crate) settled: OnceLock<Vec<Diagnostic>>,
}

/// What the last compile of a node left.
#[derive(Clone, Default)]
struct Member {
    catalog: Option<StoredCatalog>,
    secrets: Arc<[String]>,
    /// What it read, if it asked about catalogs.
    reads: Option<Arc<Reads>>,
    failure: Option<Diagnostic>,
    standing: Standing,
}

/// How a member's failures count. It only moves down this list, so that the rounds end.
#[derive(Clone, Copy, Default, PartialEq)]
enum Standing {
    /// A failure may be due to early answers, so what the node had declared is offered to others.
    #[default]
    Open,
    /// It failed with settled answers, and offers nothing. It may yet succeed without what other
    /// failed nodes had offered. A new error might only say that the node itself is missing, so
    /// the old one is kept.
    Withdrawn,
    /// It did succeed then.
    Restored,
    /// Its failure stands, whatever the answers come to.
    Failed,
    /// It is not compiled: its catalog is that of an export.
    Exported,
}

impl FleetDb {
    pub(crate) fn new(now: SystemTime) -> FleetDb {
        let round = Mutex::new(Arc::new(Round::new(&BTreeMap::new(), now)));
        let (shelf, facts, is_asked, members, is_driven, settled) = Default::default();
        let never = Digest::default().then(b"no answer");
        let queries = Changes::new(move |read| matches!(read, Read::Query(_)).then_some(never));
        FleetDb { queries, shelf, now, facts, round, is_asked, members, is_driven, settled }
    }

    pub(crate) fn shelf(&self) -> &Shelf {
        &self.shelf
    }

    /// Notes what became of a node's compile.
    pub(crate) fn record<T>(&self, visit: &Visit, outcome: &mut Outcome<T>) {
        if visit.has_asked() {
            self.is_asked.store(true, Relaxed);
        } else if !visit.is_kept {
            return;
        }
        let catalog = visit.take_catalog().unwrap_or_else(|error| {
            outcome.result = Err(error);
            None
        });
        let mut member = Member {
            // A node may fail only because its answers are early, and others may wait for it.
            catalog: catalog.filter(|_| outcome.result.is_ok() || visit.has_asked()),
            secrets: outcome.secrets.as_slice().into(),
            reads: visit.has_asked().then(|| Arc::new(outcome.reads.clone())),
            failure: outcome.result.as_ref().err().cloned(),
            standing: Standing::Open,
        };
        let mut members = self.members.lock();
        match members.get(&visit.node) {
            Some(Member { standing: Standing::Withdrawn, failure: Some(failure), .. })
                if outcome.result.is_err() =>
            {
                outcome.result = Err(failure.clone());
                (member.catalog, member.failure) = (None, Some(failure.clone()));
                member.standing = Standing::Withdrawn;
            }
            Some(Member { standing: Standing::Withdrawn | Standing::Restored, .. }) => {
                member.standing = Standing::Restored;
            }
            _ => {}
        }
        members.insert(visit.node.clone(), member);
    }

    /// Takes a node's last compile from `other`, if its queries have the same answers here.
    pub(crate) fn take_over(
        &self,
        other: &FleetDb,
        node: &str,
        reads: &Reads,
        facts: round::LoadFacts,
    ) -> bool {
        let is_open = |store: &FleetDb| {
            store.members.lock().get(node).is_none_or(|it| it.standing == Standing::Open)
        };
        let round = self.round.lock().clone();
        let differs = || self.queries.reach(reads) && round.changes(facts).reach(reads);
        if !is_open(self) || !is_open(other) || differs() {
            return false;
        }
        let member = other.members.lock().get(node).cloned();
        if let Some(member) = member {
            self.is_asked.fetch_or(member.reads.is_some(), Relaxed);
            self.members.lock().insert(node.to_owned(), member);
        }
        true
    }

    pub(crate) fn is_asked(&self) -> bool {
        self.is_asked.load(Relaxed)
    }

    /// The failure that a node is left with, and what its last compile read and unwrapped.
    pub(crate) fn final_failure<T>(&self, node: &str) -> Option<Outcome<T>> {
        let members = self.members.lock();
        let member = members.get(node).filter(|member| member.standing == Standing::Failed)?;
        let mut outcome = Outcome::from(Err(member.failure.clone()?));
        outcome.secrets = member.secrets.to_vec();
        outcome.reads = member.reads.as_deref().cloned().unwrap_or_default();
        Some(outcome)
    }

    /// The error of the nodes whose answers never settled, if there are any.
    pub(crate) fn unsettled(&self) -> Option<Diagnostic> {
        let members = self.members.lock();
        let mut failures = members.values().filter_map(|member| member.failure.as_ref());
        failures.find(|error| error.code == bunraku_model::DiagnosticCode::Unsettled).cloned()
    }

    /// Whether a node's last compile may have to be done again.
    fn waits(&self, node: &str) -> bool {
        self.members.lock().get(node).is_some_and(|member| member.reads.is_some())
    }
}
