//! Grouping nodes by what changed, and not by what else is theirs.

use std::collections::hash_map::Entry;
use std::hash::Hash;
use std::sync::Arc;

use bunraku_project::fleet::Tally;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use xxhash_rust::xxh3::Xxh3Default;

use super::{Change, Cycle, Detail, Failure, Ordering};

/// Something that happens to several nodes. Where their own names are all that tells them apart,
/// it has `<node>`, `<host>` or `<ip>` in their place.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Group<T> {
    /// What happens.
    #[serde(flatten)]
    pub item: T,
    /// Their names, sorted.
    pub nodes: Vec<Arc<str>>,
    /// If they differ in what surrounds the change, the node whose surroundings the item has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sample: Option<Arc<str>>,
}

/// What nodes are grouped by.
pub(crate) trait Finding: Clone + Hash {
    /// Stands for the part that all nodes of a group have in common.
    fn identity(&self) -> u128;
    fn reword(&mut self, reword: &dyn Fn(&str) -> String);
}

pub(super) fn digest(value: &impl Hash) -> u128 {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.digest128()
}

/// A finding with its digests, which the node's own thread makes.
#[derive(Clone)]
pub(crate) struct Keyed<T> {
    identity: u128,
    whole: u128,
    item: T,
}

impl<T: Finding> Keyed<T> {
    pub(crate) fn new(item: T) -> Keyed<T> {
        Keyed { identity: item.identity(), whole: digest(&item), item }
    }
}

/// What a node is known by in its own catalog, besides its name.
#[derive(Clone, Default)]
pub(crate) struct OwnNames {
    pub(crate) host: Option<String>,
    pub(crate) address: Option<String>,
}

impl OwnNames {
    fn replace(&self, text: &str, node: &str) -> String {
        let host = self.host.as_deref().or(node.split('.').next()).unwrap_or_default();
        let names = [(host, "<host>"), (self.address.as_deref().unwrap_or_default(), "<ip>")];
        let replace = |text: String, (name, stand_in)| Tally::replace_word(&text, name, stand_in);
        names.into_iter().fold(Tally::without_name(text, node), replace)
    }
}

/// Groups in the making. The order in which nodes are added makes no difference.
pub(super) struct Groups<T>(FxHashMap<u128, Gathered<T>>);

struct Gathered<T> {
    /// As the node of the least name has it, which is the first of `nodes`.
    keyed: Keyed<T>,
    nodes: Vec<Arc<str>>,
    varies: bool,
}

impl<T> Default for Groups<T> {
    fn default() -> Groups<T> {
        Groups(FxHashMap::default())
    }
}

impl<T: Finding> Groups<T> {
    /// `prepare` sees the item if it starts a group.
    pub(super) fn add(
        &mut self,
        node: &Arc<str>,
        mut keyed: Keyed<T>,
        prepare: impl FnOnce(&mut T),
    ) {
        if !self.0.contains_key(&keyed.identity) {
            prepare(&mut keyed.item);
        }
        self.join(Gathered { keyed, nodes: vec![node.clone()], varies: false });
    }

    /// Adds the groups of another report.
    pub(super) fn extend(&mut self, groups: Vec<Group<T>>) {
        for Group { item, nodes, sample } in groups.into_iter().filter(|it| !it.nodes.is_empty()) {
            self.join(Gathered { keyed: Keyed::new(item), nodes, varies: sample.is_some() });
        }
    }

    fn join(&mut self, mut other: Gathered<T>) {
        let group = match self.0.entry(other.keyed.identity) {
            Entry::Vacant(place) => {
                place.insert(other);
                return;
            }
            Entry::Occupied(group) => group.into_mut(),
        };
        group.varies |= other.varies || other.keyed.whole != group.keyed.whole;
        let (first, is_less) = (group.nodes.len(), other.nodes[0] < group.nodes[0]);
        group.nodes.append(&mut other.nodes);
        if is_less {
            group.nodes.swap(0, first);
            group.keyed = other.keyed;
        }
    }

    /// The groups, largest first.
    pub(super) fn finish(mut self, names: &FxHashMap<Arc<str>, OwnNames>) -> Vec<Group<T>> {
        self.join_lone_nodes(names);
        let finish = |(identity, Gathered { keyed, mut nodes, varies }): (u128, Gathered<T>)| {
            nodes.sort_unstable();
            nodes.dedup();
            let sample = (varies && nodes.len() > 1).then(|| nodes[0].clone());
            (identity, Group { item: keyed.item, nodes, sample })
        };
        let mut groups: Vec<_> = self.0.into_iter().map(finish).collect();
        groups.sort_by(|(a_key, a), (b_key, b)| {
            (b.nodes.len(), &a.nodes[0], a_key).cmp(&(a.nodes.len(), &b.nodes[0], b_key))
        });
        groups.into_iter().map(|(_, group)| group).collect()
    }

    /// Joins the nodes that stand alone only for their own names. One that has company keeps it:
    /// a line that names `web1` on every node is not about `web1` being `web1`.
    fn join_lone_nodes(&mut self, names: &FxHashMap<Arc<str>, OwnNames>) {
        let (mut alike, unknown) = (FxHashMap::<u128, Vec<_>>::default(), OwnNames::default());
        for (identity, Gathered { keyed, nodes, .. }) in &self.0 {
            let [node] = &nodes[..] else { continue };
            let mut item = keyed.item.clone();
            item.reword(&|text| names.get(node).unwrap_or(&unknown).replace(text, node));
            let general = Keyed::new(item);
            if general.identity != *identity {
                alike.entry(general.identity).or_default().push((*identity, general));
            }
        }
        alike.retain(|general, members| members.len() > 1 || self.0.contains_key(general));
        for (identity, keyed) in alike.into_values().flatten() {
            if let Some(lone) = self.0.remove(&identity) {
                self.join(Gathered { keyed, ..lone });
            }
        }
    }
}

impl Finding for Change {
    /// Unchanged lines and elements are no part of it.
    fn identity(&self) -> u128 {
        let edit = |detail: &Detail| match (detail, detail.elements()) {
            (Detail::Lines(lines), _) => lines.changed,
            (_, Some(elements)) => !elements.changed,
            (whole, None) => digest(whole),
        };
        let edits = self.attributes.iter().map(|it| (&it.name, &it.served, edit(&it.detail)));
        digest(&(self.action, &self.resource, self.inert, edits.collect::<Vec<_>>()))
    }

    fn reword(&mut self, reword: &dyn Fn(&str) -> String) {
        self.title = reword(&self.title);
        self.resource = format!("{}[{}]", self.type_name, self.title);
        reword_all(&mut self.with, reword);
        for attribute in &mut self.attributes {
            reword_all(&mut attribute.served, reword);
            match &mut attribute.detail {
                Detail::Values(before, after) => {
                    [before, after].into_iter().for_each(|side| reword_json(side, reword));
                }
                Detail::Lines(lines) => lines.reword(reword),
                Detail::Sensitive | Detail::Binary => {}
            }
        }
    }
}

impl Finding for Failure {
    fn identity(&self) -> u128 {
        digest(&(self.verdict, &self.code, &self.message, &self.file, self.line))
    }

    fn reword(&mut self, reword: &dyn Fn(&str) -> String) {
        reword_all(self.hints.iter_mut().chain([&mut self.message]), reword);
    }
}

impl Finding for Cycle {
    fn identity(&self) -> u128 {
        digest(self)
    }

    fn reword(&mut self, reword: &dyn Fn(&str) -> String) {
        reword_all(&mut self.resources, reword);
    }
}

impl Finding for Ordering {
    /// What comes before and after a resource is much of a catalog, and so differs by node.
    fn identity(&self) -> u128 {
        digest(&(&self.cause, &self.refreshes))
    }

    fn reword(&mut self, reword: &dyn Fn(&str) -> String) {
        let lists = [&mut self.resources, &mut self.refreshes, &mut self.order];
        reword_all(lists.into_iter().flatten().chain([&mut self.cause]), reword);
    }
}

fn reword_all<'a>(texts: impl IntoIterator<Item = &'a mut String>, with: &dyn Fn(&str) -> String) {
    texts.into_iter().for_each(|text| *text = with(text));
}

fn reword_json(value: &mut Json, reword: &dyn Fn(&str) -> String) {
    bunraku_primitives::with_stack(|| match value {
        Json::String(text) => *text = reword(text),
        Json::Array(items) => items.iter_mut().for_each(|item| reword_json(item, reword)),
        Json::Object(entries) => {
            entries.values_mut().for_each(|item| reword_json(item, reword));
            let all = std::mem::take(entries).into_iter();
            entries.extend(all.map(|(key, item)| (reword(&key), item)));
        }
        _ => {}
    });
}
