//! Compiling nodes against one body of code, with the fleet as their PuppetDB.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use bunraku_eval::node::Node;
use bunraku_eval::puppetdb::PuppetDb;
use bunraku_eval::threads::catch_panic;
use bunraku_eval::{Environment, Outcome};
use bunraku_model::catalog::Catalog;
use bunraku_model::{Diagnostic, Result, Value, bail};
use bunraku_query::Factsets;
use parking_lot::Mutex;

use crate::facts::drop_legacy_facts;
use crate::fleet::{Roster, Selection, Summary, Workers};
use crate::puppetdb::{FleetDb, Visit, settle};
use crate::{Environments, Nodes};

/// Classifies nodes and compiles them, from any thread.
///
/// If the nodes are a fleet, it is their PuppetDB. Other nodes are compiled only when an answer
/// depends on their catalogs.
pub struct NodeCompiler<'a> {
    environments: &'a Environments,
    pub(crate) nodes: &'a Nodes,
    pub(crate) workers: Workers,
    pub(crate) puppetdb: Option<FleetDb>,
    /// Whether nodes lose their legacy facts, but for those whose use gets a `legacy-fact` message.
    pub drops_legacy_facts: bool,
    /// The nodes that [`NodeCompiler::compile`] is for. An export's catalogs stand in for the rest.
    pub selection: Selection,
    /// Whether a core is free to read files before they are needed.
    pub reads_ahead: bool,
    /// Whether each node gets other random numbers, although the sandbox's seed is fixed.
    pub(crate) varies_chance: bool,
}

impl<'a> NodeCompiler<'a> {
    /// A compiler that asks the node sources of `nodes`. The workers compile what queries need.
    pub fn new(environments: &'a Environments, nodes: &'a Nodes, workers: &Workers) -> Self {
        let puppetdb = nodes.stores_configs.then(|| FleetDb::new(environments.now()));
        let (workers, (drops_legacy_facts, reads_ahead, varies_chance)) =
            (workers.clone(), Default::default());
        NodeCompiler {
            environments,
            nodes,
            workers,
            puppetdb,
            drops_legacy_facts,
            selection: Selection::default(),
            reads_ahead,
            varies_chance,
        }
    }

    /// The catalog of a node. For many nodes, [`NodeCompiler::for_selected`] saves compiles.
    pub fn compile(&self, node: Node) -> Outcome<Catalog> {
        let is_driven = self.puppetdb.as_ref().is_some_and(|store| store.is_driven.load(Relaxed));
        match is_driven {
            true => self.compile_in_round(&node, true).0,
            false => self.when_settled(&self.selection, || self.compile_in_round(&node, false)),
        }
    }

    /// Classifies a node, and puts a question to its environment.
    pub fn ask<T>(
        &self,
        node: &Node,
        question: impl Fn(&Environment, &Node) -> Outcome<T>,
    ) -> Outcome<T> {
        let mut outcome = self.when_settled(&Selection::default(), || {
            self.visit(self.puppetdb.as_ref(), node, false, &question)
        });
        if let Some(error) = self.puppetdb.as_ref().and_then(FleetDb::unsettled) {
            outcome.result = Err(error);
        }
        outcome
    }

    /// The rows that PuppetDB would give for PQL, or for an AST in JSON.
    ///
    /// All nodes count. Those outside the selection have the catalogs of an export, if there is one.
    pub fn query(&self, query: &str, selection: &Selection) -> Result<Value> {
        let Some(store) = &self.puppetdb else {
            bail!(BadArgument, "a query needs a fleet, and storeconfigs must not be false");
        };
        let rows = self.when_settled(selection, || {
            let (reply, visit) = self.with_facts(store, "", false, |visit| visit.query(query));
            (reply.and_then(|reply| reply.rows.clone()), visit.has_asked())
        });
        store.unsettled().map_or(rows, Err)
    }

    /// Does `work` for the selected nodes, and gives `keep` each node's last result.
    ///
    /// `work` calls [`NodeCompiler::compile`] of the `compilers`, which must be new and have these
    /// `nodes`. It runs again for a node whenever that gets other answers from PuppetDB, so whatever
    /// must happen once belongs in `keep`. Only results that may yet be replaced wait in memory.
    pub fn for_selected<State: Default, T: Send>(
        compilers: &[&NodeCompiler],
        nodes: &Nodes,
        selection: &Selection,
        workers: &Workers,
        work: impl Fn(&mut State, Node) -> Result<T> + Sync,
        keep: impl Fn(&str, T) -> Result<()> + Sync,
    ) -> Result<Summary> {
        let stores = || compilers.iter().map(|compiler| compiler.puppetdb.as_ref());
        stores().flatten().for_each(|store| store.is_driven.store(true, Relaxed));
        let waiting = Mutex::new(BTreeMap::new());
        let summary = nodes.for_selected(selection, workers, |state, node| {
            let name = node.name.clone();
            let result = work(state, node);
            if !FleetDb::any_waits(compilers, &name) {
                return keep(&name, result?);
            }
            waiting.lock().insert(name, result);
            Ok(())
        });
        let warnings = settle(compilers, selection, |state, node| {
            let waits = waiting.lock().contains_key(&node.name);
            if waits {
                let result = catch_panic(|| work(state, node.clone()));
                waiting.lock().insert(node.name.clone(), result);
            }
            waits
        });
        for (store, warnings) in stores().zip(warnings) {
            let Some(store) = store else { continue };
            store.is_driven.store(false, Relaxed);
            if store.is_asked() {
                store.settled.get_or_init(|| warnings);
            }
        }
        let mut summary = summary?;
        for (name, result) in waiting.into_inner() {
            if let Err(error) = result.and_then(|result| catch_panic(|| keep(&name, result))) {
                summary.failures.add(&name, error);
            }
        }
        Ok(summary)
    }

    /// Within [`NodeCompiler::for_selected`], lets the compile of `node` that `other` has just done
    /// stand for one of this compiler. It refuses if a query has another answer here. That the
    /// files are the same is for the caller to know.
    pub fn take_over(&self, other: &NodeCompiler, node: &str, outcome: &Outcome<Catalog>) -> bool {
        match (&self.puppetdb, &other.puppetdb) {
            (Some(own), Some(other)) => {
                own.take_over(other, node, &outcome.reads, &|| self.factsets(own))
            }
            (own, other) => own.is_none() && other.is_none(),
        }
    }

    /// What there is to say about the nodes and PuppetDB's answers, such as that some are missing.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let settled = self.puppetdb.as_ref().and_then(|store| store.settled.get());
        self.nodes.warnings.iter().chain(settled.into_iter().flatten()).cloned().collect()
    }

    /// Does `work`, and if that says it asked about catalogs, once more with the fleet settled.
    fn when_settled<T>(&self, selection: &Selection, work: impl Fn() -> (T, bool)) -> T {
        let unsettled = self.puppetdb.as_ref().filter(|store| store.settled.get().is_none());
        let (result, has_asked) = work();
        let Some(store) = unsettled.filter(|_| has_asked) else { return result };
        drop(result);
        store.settled.get_or_init(|| {
            store.expect_queries();
            settle(&[self], selection, |_: &mut (), _| false).concat()
        });
        work().0
    }

    /// Compiles with the answers as they stand, and tells whether any depended on catalogs.
    pub(crate) fn compile_in_round(
        &self,
        node: &Node,
        is_recorded: bool,
    ) -> (Outcome<Catalog>, bool) {
        if let Some(outcome) = self.puppetdb.as_ref().and_then(|it| it.final_failure(&node.name)) {
            return (outcome, true);
        }
        self.visit(self.puppetdb.as_ref(), node, is_recorded, |environment, node| {
            match self.nodes.require_manifest(node, environment) {
                Err(error) => Outcome::from(Err(error)),
                Ok(()) if self.reads_ahead && !is_recorded => {
                    environment.compile_reading_ahead(node)
                }
                Ok(()) => environment.compile(node),
            }
        })
    }

    pub(crate) fn visit<T>(
        &self,
        puppetdb: Option<&FleetDb>,
        node: &Node,
        is_recorded: bool,
        question: impl Fn(&Environment, &Node) -> Outcome<T>,
    ) -> (Outcome<T>, bool) {
        let mut node = node.clone();
        let prepared = self.environments.of(&node).and_then(|environment| {
            Ok((self.nodes.classify(&mut node, &environment)?, environment))
        });
        if self.varies_chance {
            node.salt = xxhash_rust::xxh3::xxh3_64(node.name.as_bytes());
        }
        let name = node.name.clone();
        let mut ask = |puppetdb| match &prepared {
            Ok((warning, environment)) => {
                node.puppetdb = puppetdb;
                let mut outcome = question(environment, &node);
                if self.drops_legacy_facts {
                    // Only now is it known which of them the code asks for.
                    let mut newer = node.clone();
                    drop_legacy_facts(&mut newer, &outcome.legacy_facts);
                    if newer.facts.len() < node.facts.len() {
                        let first = std::mem::replace(&mut outcome, question(environment, &newer));
                        // A use that went unseen can stop it before it gets to the others.
                        if outcome.result.is_err() {
                            outcome.messages = first.messages;
                            outcome.secrets.extend(first.secrets);
                        }
                    }
                }
                outcome.messages.splice(..0, warning.clone());
                outcome
            }
            Err(error) => Outcome::from(Err(error.clone())),
        };
        let Some(store) = puppetdb else { return (ask(None), false) };
        let (outcome, visit) = self.with_facts(store, &name, is_recorded, |visit| ask(Some(visit)));
        let mut outcome = outcome.unwrap_or_else(|error| Outcome::from(Err(error)));
        if is_recorded {
            store.record(&visit, &mut outcome);
        }
        (outcome, visit.has_asked())
    }

    /// Does `work` with a visit, and if that lacked the fleet's facts, again with them loaded.
    fn with_facts<T>(
        &self,
        store: &FleetDb,
        node: &str,
        is_recorded: bool,
        mut work: impl FnMut(Arc<Visit>) -> T,
    ) -> (Result<T>, Arc<Visit>) {
        loop {
            let visit = Visit::new(store, node, is_recorded);
            let result = work(visit.clone());
            if !visit.lacked_facts() {
                return (Ok(result), visit);
            } else if let Err(error) = self.factsets(store) {
                return (Err(error), visit);
            }
        }
    }

    /// The facts of all nodes, as PuppetDB holds them.
    pub(crate) fn factsets(&self, store: &FleetDb) -> Result<Arc<Factsets>> {
        let load = || {
            let (all, factsets) = (Vec::from_iter(0..self.nodes.entries()), Mutex::new(Vec::new()));
            let workers = Workers { progress: Arc::new(()), ..self.workers.clone() };
            self.nodes.for_entries(&all, &workers, "", |_: &mut (), _, mut node| {
                if self.drops_legacy_facts {
                    drop_legacy_facts(&mut node, &[]);
                }
                let trusted = Value::from(node.trusted_data());
                let facts = node.facts.iter().filter_map(|(name, it)| Some((name.as_str()?, it)));
                let facts =
                    facts.filter(|(name, _)| !matches!(*name, "trusted" | "_puppet_inventory_1"));
                let factset = self.environments.of(&node).and_then(|environment| {
                    let facts = facts.chain([("trusted", &trusted)]);
                    store.shelf().facts(&node.name, environment.name(), facts)
                });
                factsets.lock().push(factset);
            });
            let factsets = factsets.into_inner().into_iter().collect::<Result<Vec<_>>>()?;
            Ok(Arc::new(Factsets::new(factsets)))
        };
        store.facts.get_or_init(load).clone()
    }
}
