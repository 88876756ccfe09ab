//! What the Ruby of modules' types has answered, for all nodes to share.
//!
//! The nodes of a fleet have most of their resources in common. An answer is kept with all that
//! the code asked on its way, and serves a node that would have given it the same.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use bunraku_model::catalog::write_value;
use bunraku_model::{Result, Value};
use parking_lot::RwLock;
use rustc_hash::{FxBuildHasher, FxHashMap};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128_with_seed};

use super::view::View;
use crate::node::Node;
use crate::resource_types::core::{Surroundings, fact};
use crate::ruby_api::{Answer, Step};

/// With this many questions kept, all are forgotten, so that memory stays flat in a large fleet.
const MOST_QUESTIONS: usize = 50_000;

/// How many answers to one question are kept, for nodes that differ in what it needs.
const MOST_ANSWERS: usize = 8;

/// A digest of a resource, or of a question.
pub(super) type Print = u128;

#[derive(Default)]
pub(super) struct Answers(RwLock<FxHashMap<Print, Vec<Arc<Entry>>>>);

pub(super) struct Entry {
    /// `None` if only the machine can tell.
    pub(super) answer: Result<Option<Answer>>,
    pub(super) needs: Needs,
}

impl Entry {
    pub(super) fn answer(&self) -> Option<&Answer> {
        self.answer.as_ref().ok()?.as_ref()
    }
}

/// What an answer rests on, besides its own resource and the platform.
#[derive(Default)]
pub(super) struct Needs {
    pub(super) facts: Facts,
    /// The references that were looked up, and what was found.
    pub(super) lookups: Vec<(String, Option<Print>)>,
    /// Whether the code went through all resources, and so saw the type of each.
    pub(super) has_listed: bool,
    /// The resources of which it saw more.
    pub(super) seen: Vec<(usize, Print)>,
}

impl Needs {
    pub(super) fn has_found(&self, print: Print) -> bool {
        self.lookups.iter().any(|(_, found)| *found == Some(print))
    }

    fn are_met(&self, view: &View, node: &Node, prints: &mut Prints) -> bool {
        let count = view.catalog.resources.len();
        self.facts.are_those_of(node)
            && self
                .seen
                .iter()
                .all(|&(index, print)| index < count && prints.of(view, index) == print)
            && self.lookups.iter().all(|(reference, print)| {
                view.index.resolve(reference).map(|index| prints.of(view, index)) == *print
            })
    }
}

#[derive(Clone, Default)]
pub(super) struct Facts(Arc<Vec<(String, Option<Value>)>>);

impl Facts {
    fn read<'a>(name: &str, node: &'a Node) -> Option<&'a Value> {
        fact(&node.facts, name)
    }

    pub(super) fn are_those_of(&self, node: &Node) -> bool {
        self.0.iter().all(|(name, value)| Facts::read(name, node) == value.as_ref())
    }

    pub(super) fn note(&mut self, name: &str, node: &Node) {
        if !self.0.iter().any(|(known, _)| known == name) {
            Arc::make_mut(&mut self.0).push((name.to_owned(), Facts::read(name, node).cloned()));
        }
    }
}

impl Answers {
    /// Those that all nodes of the environment share.
    pub(super) fn of(env: &crate::Environment) -> &Answers {
        let kept = env.agent_answers.get_or_init(|| Box::<Answers>::default());
        kept.downcast_ref().expect("only this function fills the place")
    }

    pub(super) fn find(
        &self,
        question: Print,
        view: &View,
        node: &Node,
        prints: &mut Prints,
    ) -> Option<Arc<Entry>> {
        let all = self.0.read();
        let entries =
            [question, question ^ prints.shape(view)].into_iter().filter_map(|key| all.get(&key));
        entries.flatten().find(|entry| entry.needs.are_met(view, node, prints)).cloned()
    }

    pub(super) fn keep(
        &self,
        question: Print,
        entry: &Arc<Entry>,
        view: &View,
        prints: &mut Prints,
    ) {
        let key = if entry.needs.has_listed { question ^ prints.shape(view) } else { question };
        let mut all = self.0.write();
        if all.len() >= MOST_QUESTIONS {
            all.clear();
        }
        let entries = all.entry(key).or_default();
        entries.truncate(MOST_ANSWERS - 1);
        entries.insert(0, Arc::clone(entry));
    }
}

/// The digests of one catalog, each made when first needed.
pub(super) struct Prints {
    /// Stands for the platform, which every answer may depend on.
    seed: u64,
    resources: Vec<Option<Print>>,
    shape: Option<Print>,
    buffer: Vec<u8>,
}

impl Prints {
    pub(super) fn new(view: &View) -> Prints {
        let resources = vec![None; view.catalog.resources.len()];
        Prints {
            seed: FxBuildHasher.hash_one(view.platform()),
            resources,
            shape: None,
            buffer: Vec::new(),
        }
    }

    /// Stands for all of a resource but its tags and its place.
    pub(super) fn of(&mut self, view: &View, index: usize) -> Print {
        let Prints { seed, resources, buffer, .. } = self;
        *resources[index].get_or_insert_with(|| {
            let resource = &view.catalog.resources[index];
            buffer.clear();
            buffer.extend_from_slice(resource.type_name.as_bytes());
            write_value(buffer, &Value::String(resource.title.clone()));
            for (name, value) in &resource.parameters {
                buffer.extend_from_slice(name.as_bytes());
                buffer.push(if resource.sensitive_parameters.contains(name) { b'!' } else { b'=' });
                write_value(buffer, value);
            }
            xxh3_128_with_seed(buffer, *seed)
        })
    }

    /// Stands for the types of all resources, in their order.
    fn shape(&mut self, view: &View) -> Print {
        *self.shape.get_or_insert_with(|| {
            let mut hasher = Xxh3Default::new();
            view.catalog
                .resources
                .iter()
                .for_each(|resource| resource.type_name.as_str().hash(&mut hasher));
            hasher.digest128()
        })
    }

    pub(super) fn question(&mut self, view: &View, step: Step) -> Print {
        match step {
            Step::Build(index) => self.of(view, index),
            Step::Relate(index) => !self.of(view, index),
            Step::Changes { type_name } => xxh3_128_with_seed(type_name.as_bytes(), self.seed),
            Step::Features { type_name, provider } => {
                xxh3_128_with_seed(format!("{type_name} {provider}").as_bytes(), self.seed)
            }
        }
    }
}
