//! Going round until no answer changes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use bunraku_eval::node::Node;
use bunraku_eval::reads::{Digest, Read};
use bunraku_eval::threads::catch_panic;
use bunraku_model::mask::Mask;
use bunraku_model::{Diagnostic, DiagnosticCode, Level, error, warning};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::round::Round;
use super::{FleetDb, Member, Standing};
use crate::NodeCompiler;
use crate::fleet::{Roster, Selection};
use crate::messages::{count, some_of};

/// A fleet has not settled if the very same nodes get new answers in this many rounds.
pub const MAX_REPEATS: usize = 20;

/// Settles the answers of each compiler whose nodes have asked about catalogs, and gives the
/// warnings of each. All have one roster.
///
/// A node whose answers have changed is offered to `again`, which tells whether it has compiled it
/// with all the compilers.
pub(crate) fn settle<State: Default>(
    compilers: &[&NodeCompiler],
    selection: &Selection,
    again: impl Fn(&mut State, &Node) -> bool + Sync,
) -> Vec<Vec<Diagnostic>> {
    let mut sides: Vec<_> = compilers.iter().filter_map(|compiler| Side::new(compiler)).collect();
    if let Some(&Side { compiler: NodeCompiler { nodes, workers, .. }, .. }) = sides.first() {
        let entries = gather(&sides, selection);
        loop {
            let stale = next_round(&mut sides);
            if stale.iter().all(BTreeSet::is_empty) {
                break;
            }
            let wanted = stale.iter().flatten().filter_map(|name| entries.get(name).copied());
            let wanted = Vec::from_iter(wanted.collect::<BTreeSet<_>>());
            let visit = |state: &mut State, _, node: Node| {
                let sides = sides.iter().zip(&stale).filter(|(_, it)| it.contains(&node.name));
                let sides: Vec<_> = sides.map(|(side, _)| side).collect();
                if !sides.is_empty() && !again(state, &node) {
                    sides.iter().for_each(|side| side.compile(&node));
                }
            };
            nodes.for_entries(&wanted, workers, "settling", visit);
            // A lone file's facts serve for any name, even one that the roster lacks.
            let unlisted = stale.iter().flatten().find(|name| !entries.contains_key(*name));
            if let Some(node) = unlisted.and_then(|_| nodes.one(None).ok()) {
                visit(&mut State::default(), 0, node);
            }
        }
    }
    let store = |compiler: &&NodeCompiler| compiler.puppetdb.as_ref().map(FleetDb::warnings);
    compilers.iter().map(|compiler| store(compiler).unwrap_or_default()).collect()
}

/// Completes the first round: each node that has left no catalog yet is compiled, or has that of an
/// export stand in for it. Gives the roster's entry for each name.
fn gather(sides: &[Side], selection: &Selection) -> FxHashMap<String, usize> {
    let NodeCompiler { nodes, workers, .. } = sides[0].compiler;
    let exported = nodes.exported_catalogs(selection, sides[0].store.shelf(), workers);
    let (all, entries) = (Vec::from_iter(0..nodes.entries()), Mutex::new(FxHashMap::default()));
    nodes.for_entries(&all, workers, "storing catalogs", |_: &mut (), entry, node| {
        entries.lock().insert(node.name.clone(), entry);
        let stand_in = exported.get(&node.name).filter(|_| !nodes.is_chosen(&node, selection));
        for side in sides {
            if stand_in.is_some() {
                let (catalog, standing) = (stand_in.cloned(), Standing::Exported);
                let member = Member { catalog, standing, ..Member::default() };
                side.store.members.lock().insert(node.name.clone(), member);
            } else if !side.store.members.lock().contains_key(&node.name) {
                side.compile(&node);
            }
        }
    });
    entries.into_inner()
}

/// Starts a round, and gives the nodes that each side has to compile in it.
///
/// Nodes that have failed go first and alone. What they offer is only half a catalog, so the others
/// would be compiled once for that, and once more for the whole.
fn next_round(sides: &mut [Side]) -> Vec<BTreeSet<String>> {
    let mut stale: Vec<_> = sides.iter_mut().map(Side::renew_answers).collect();
    let mut failed = BTreeSet::new();
    for (side, stale) in sides.iter().zip(&stale) {
        let members = side.store.members.lock();
        failed.extend(stale.iter().filter(|name| members[*name].failure.is_some()).cloned());
    }
    if !failed.is_empty() {
        stale.iter_mut().for_each(|stale| stale.retain(|name| failed.contains(name)));
    }
    sides.iter_mut().zip(stale).map(|(side, due)| side.unless_restless(due)).collect()
}

struct Side<'a> {
    compiler: &'a NodeCompiler<'a>,
    store: &'a FleetDb,
    /// The nodes that got new answers, for each round so far.
    history: Vec<BTreeSet<String>>,
    is_done: bool,
}

impl<'a> Side<'a> {
    fn new(compiler: &'a NodeCompiler) -> Option<Side<'a>> {
        let store = compiler.puppetdb.as_ref().filter(|store| store.is_asked.load(Relaxed))?;
        Some(Side { compiler, store, history: Vec::new(), is_done: false })
    }

    fn compile(&self, node: &Node) {
        if let Err(error) = catch_panic(|| Ok(self.compiler.compile_in_round(node, true))) {
            let member = Member { failure: Some(error), ..Member::default() };
            self.store.members.lock().insert(node.name.clone(), member);
        }
    }

    /// Lets queries see the catalogs as they now are, and gives the nodes whose answers that changes.
    fn renew_answers(&mut self) -> BTreeSet<String> {
        let facts = || self.compiler.factsets(self.store);
        let mut members = self.store.members.lock();
        while !self.is_done {
            let round = Arc::new(Round::new(&members, self.store.now));
            *self.store.round.lock() = round.clone();
            let changes = round.changes(&facts);
            let is_stale = |member: &Member| {
                member.standing != Standing::Failed
                    && member.reads.as_ref().is_some_and(|it| changes.reach(it))
            };
            let stale = members.iter().filter(|(_, member)| is_stale(member));
            let stale: BTreeSet<_> = stale.map(|(name, _)| name.clone()).collect();
            if !stale.is_empty() {
                return stale;
            }
            self.is_done = !withdraw_failures(&mut members);
        }
        BTreeSet::new()
    }

    /// The nodes that are due, or else those that will never settle, which now have that error.
    fn unless_restless(&mut self, due: BTreeSet<String>) -> BTreeSet<String> {
        let mut repeats = self.history.iter().enumerate().filter(|(_, it)| **it == due);
        let Some((last, _)) = repeats.nth(MAX_REPEATS - 2) else {
            self.history.extend((!due.is_empty()).then(|| due.clone()));
            return due;
        };
        let restless: BTreeSet<_> = self.history.drain(..).skip(last).flatten().collect();
        let (facts, round) =
            (|| self.compiler.factsets(self.store), self.store.round.lock().clone());
        let mut members = self.store.members.lock();
        let witness = due.first().map(|name| &members[name]);
        let error = unsettled(&restless, witness, |query| round.digest(query, &facts));
        for (_, member) in members.iter_mut().filter(|(name, _)| restless.contains(*name)) {
            (member.failure, member.standing) = (Some(error.clone()), Standing::Failed);
        }
        restless
    }
}

/// PuppetDB gets no catalog from a node that fails even with settled answers, so what it had
/// declared is taken back. Tells whether there was any such node.
fn withdraw_failures(members: &mut BTreeMap<String, Member>) -> bool {
    let mut has_withdrawn = false;
    for member in members.values_mut().filter(|it| it.failure.is_some() && it.catalog.is_some()) {
        member.standing = match member.standing {
            Standing::Open => Standing::Withdrawn,
            Standing::Restored => Standing::Failed,
            _ => continue,
        };
        (member.catalog, has_withdrawn) = (None, true);
    }
    has_withdrawn
}

fn unsettled(
    nodes: &BTreeSet<String>,
    witness: Option<&Member>,
    digest: impl Fn(&str) -> Digest,
) -> Diagnostic {
    let (mut queries, mut mask) = (BTreeSet::new(), Mask::default());
    if let Some(Member { reads: Some(reads), secrets, .. }) = witness {
        secrets.iter().for_each(|secret| mask.add(secret));
        reads.for_each(|read, before| match read {
            Read::Query(query) if digest(query) != before => _ = queries.insert(query.to_owned()),
            _ => {}
        });
    }
    let query = mask.apply_to_message(queries.first().map_or("", |query| query.trim()));
    let names = some_of(&nodes.iter().map(|name| name.as_str().into()).collect::<Vec<_>>());
    error!(
        Unsettled,
        "the catalogs of {names} never settle: the answer to `{query}` keeps changing"
    )
    .hint("what a node declares depends on an answer that those declarations change")
}

impl FleetDb {
    /// Makes the catalogs that are compiled from now on available to queries.
    pub(crate) fn expect_queries(&self) {
        self.is_asked.store(true, Relaxed);
    }

    pub(crate) fn any_waits(compilers: &[&NodeCompiler], node: &str) -> bool {
        compilers.iter().filter_map(|it| it.puppetdb.as_ref()).any(|store| store.waits(node))
    }

    fn warnings(&self) -> Vec<Diagnostic> {
        let names = |test: fn(&Member) -> bool| {
            let members = self.members.lock();
            let found = members.iter().filter(|(_, member)| test(member));
            let found: Vec<Arc<str>> = found.map(|(name, _)| name.as_str().into()).collect();
            (!found.is_empty()).then(|| (count(found.len(), "node"), some_of(&found)))
        };
        let stored =
            names(|member| member.standing == Standing::Exported).map(|(number, names)| {
                warning!(StoredCatalogs, "the export's catalogs stand in for {number}: {names}")
                    .hint("what this code would give them is not seen: select them to compile them")
            });
        let has_failed = |member: &Member| {
            member.failure.as_ref().is_some_and(|error| error.code != DiagnosticCode::Unsettled)
        };
        let missing = names(has_failed).map(|(number, names)| {
            warning!(Exports, "nothing is collected from {number} that failed: {names}")
                .hint("queries about resources do not find them either")
        });
        let unsettled = self.unsettled().map(|mut error| {
            error.level = Level::Warning;
            error
        });
        [stored, missing, unsettled].into_iter().flatten().collect()
    }
}
