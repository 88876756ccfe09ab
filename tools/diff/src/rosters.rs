//! The nodes of a diff, as each side's `bunraku.toml` describes them.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use bunraku_eval::node::Node;
use bunraku_eval::threads::catch_panic;
use bunraku_model::{Result, error};
use bunraku_project::config::FILE_NAME;
use bunraku_project::fleet::{Roster, Selection, Workers, for_each_index};
use bunraku_project::messages::some_of;
use bunraku_project::sources::{Classification, NodeSource};
use bunraku_project::{NodeOptions, Nodes, Project};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::sides::{Content, Sides};

pub(crate) struct Rosters {
    /// The nodes that are compared.
    pub(crate) new: Nodes,
    /// Those of the old side, if its file says something else.
    old: Option<(Nodes, Index)>,
    /// Why they are missing, if they are.
    gap: Option<String>,
    wanted: Option<String>,
}

impl Rosters {
    pub(crate) fn open(
        sides: &Sides,
        mut chosen: NodeOptions,
        selection: &Selection,
        workers: &Workers,
    ) -> Result<Rosters> {
        let remember = |source| Remembered(Arc::new((source, Mutex::default())));
        let sources: Vec<_> = chosen.sources.drain(..).map(remember).collect();
        let options = || NodeOptions {
            name: chosen.name.clone(),
            facts: chosen.facts.clone(),
            fact: chosen.fact.clone(),
            trusted: chosen.trusted.clone(),
            server_facts: chosen.server_facts.clone(),
            sources: sources.iter().map(|it| Box::new(it.clone()) as _).collect(),
        };
        let code: Vec<_> = sides.code().into_iter().flatten().map(|it| &it.environments).collect();
        let nodes_of = |project: &Project| {
            let mut nodes = Nodes::new(project, options())?;
            nodes.add_defined(&code).map(|()| nodes)
        };
        let mut new = nodes_of(sides.latest_project())?;
        if let [Content::Catalogs(from), Content::Catalogs(to)] = &sides.contents {
            new.default_to(from.names().chain(to.names()).cloned().collect::<BTreeSet<_>>());
        }
        let projects = sides.both_code().map(|code| code.map(|side| &side.project));
        let own = projects.filter(|[old, new]| !old.config.compiles_like(&new.config));
        let is_pipe = |facts: &String| !Path::new(facts).is_file() && !Path::new(facts).is_dir();
        let old = own.map(|[old, _]| match chosen.facts.as_ref().is_some_and(is_pipe) {
            true => Err(error!(BadFacts, "facts from a pipe cannot be read twice")),
            false => nodes_of(old),
        });
        let gap = old.as_ref().and_then(|old| old.as_ref().err()).map(|error| {
            format!("What the old {FILE_NAME} says of nodes is not used: {}.", error.message)
        });
        let old = old.and_then(Result::ok).map(|nodes| {
            let index = Index::new(&nodes, selection, workers);
            (nodes, index)
        });
        Ok(Rosters { new, old, gap, wanted: chosen.name })
    }

    /// Whether the old side has nodes of its own.
    pub(crate) fn are_two(&self) -> bool {
        self.old.is_some()
    }

    pub(crate) fn of_side(&self, side: usize) -> &Nodes {
        self.old.as_ref().filter(|_| side == 0).map_or(&self.new, |(nodes, _)| nodes)
    }

    /// A node as the old side has it, if that has its own. One that is new serves both sides.
    pub(crate) fn old_node(&self, name: &str) -> Option<Node> {
        self.old.as_ref().and_then(|(nodes, index)| index.load(nodes, name))
    }

    /// What is not compared of the old side's nodes, given the sorted names of those that were.
    pub(crate) fn gap(&self, compared: &[Arc<str>]) -> Option<String> {
        let Some((_, index)) = &self.old else { return self.gap.clone() };
        let selected = index.0.iter().filter(|(_, (_, is_selected))| *is_selected);
        let names = selected.map(|(name, _)| Arc::<str>::from(&**name));
        let gone = names.filter(|it| self.wanted.is_none() && compared.binary_search(it).is_err());
        let gone = Vec::from_iter(gone.collect::<BTreeSet<_>>());
        (!gone.is_empty())
            .then(|| format!("Only the old {FILE_NAME} has the nodes {}.", some_of(&gone)))
    }
}

/// For each node of a roster, its entry and whether it is selected.
pub(crate) struct Index(FxHashMap<String, (usize, bool)>);

impl Index {
    pub(crate) fn new(nodes: &Nodes, selection: &Selection, workers: &Workers) -> Index {
        let entries = Mutex::new(FxHashMap::default());
        for_each_index(nodes.entries(), workers.threads, |_: &mut (), entry| {
            for node in catch_panic(|| nodes.load(entry)).unwrap_or_default() {
                let is_selected = selection.admits(&node);
                entries.lock().insert(node.name, (entry, is_selected));
            }
        });
        Index(entries.into_inner())
    }

    pub(crate) fn load(&self, nodes: &Nodes, name: &str) -> Option<Node> {
        let loaded = match self.0.get(name) {
            Some((entry, _)) => nodes.load(*entry).ok()?,
            // A lone file's facts serve for any name that is asked for.
            None => vec![nodes.one(None).ok()?],
        };
        loaded.into_iter().find(|node| node.name == name)
    }
}

type Answers = Mutex<FxHashMap<String, Option<Classification>>>;

/// A node source that is asked once for each node, so that both sides get the same answer.
#[derive(Clone)]
struct Remembered(Arc<(Box<dyn NodeSource>, Answers)>);

impl NodeSource for Remembered {
    fn find(&self, name: &str) -> Result<Option<Classification>> {
        let (source, answers) = &*self.0;
        let known = answers.lock().get(name).cloned();
        let answer = known.map_or_else(|| source.find(name), Ok)?;
        Ok(answers.lock().entry(name.to_owned()).or_insert(answer).clone())
    }
}
