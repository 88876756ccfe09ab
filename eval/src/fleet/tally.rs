//! Messages of many nodes, with each shown once.

use std::sync::Arc;

use bunraku_model::{Diagnostic, Level};
use rustc_hash::FxHashMap;

/// How many different messages below the level of an error are kept.
const MAX_LESSER_GROUPS: usize = 1000;

/// The nodes that got one message.
#[derive(Clone, Debug)]
pub struct Group {
    /// The message, as the first of the nodes got it.
    pub diagnostic: Diagnostic,
    /// The nodes' names, sorted.
    pub nodes: Vec<Arc<str>>,
}

/// Groups nodes by message. Messages that differ only in the node's name count as one.
#[derive(Debug, Default)]
pub struct Tally {
    groups: FxHashMap<Key, Group>,
    /// The last name added, which the groups share.
    name: Arc<str>,
    total: usize,
    dropped: usize,
}

#[derive(Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Key {
    place: Option<(Option<Arc<str>>, u32)>,
    code: &'static str,
    message: String,
}

impl Tally {
    /// Notes that a node got a message.
    pub fn add(&mut self, node: &str, diagnostic: Diagnostic) {
        self.total += 1;
        if *self.name != *node {
            self.name = node.into();
        }
        let place = diagnostic.place.as_ref();
        let key = Key {
            place: place.map(|place| (place.source.path().cloned(), place.span.start)),
            code: diagnostic.code,
            message: Tally::without_name(&diagnostic.message, node),
        };
        let is_full = diagnostic.level < Level::Error && self.groups.len() >= MAX_LESSER_GROUPS;
        match self.groups.get_mut(&key) {
            // Keeping the least name's message makes the result the same on any number of threads.
            Some(group) if self.name < group.nodes[0] => {
                let displaced = std::mem::replace(&mut group.nodes[0], self.name.clone());
                group.nodes.push(displaced);
                group.diagnostic = diagnostic;
            }
            Some(group) => group.nodes.push(self.name.clone()),
            None if is_full => self.dropped += 1,
            None => {
                _ = self.groups.insert(key, Group { diagnostic, nodes: vec![self.name.clone()] })
            }
        }
    }

    /// A message with a stand-in wherever the node's name is a whole word of it.
    pub(super) fn without_name(message: &str, node: &str) -> String {
        let is_word = |char: char| char.is_alphanumeric() || char == '_';
        let (mut result, mut done) = (String::new(), 0);
        for (at, _) in message.match_indices(node).filter(|_| !node.is_empty()) {
            if !message[..at].ends_with(is_word) && !message[at + node.len()..].starts_with(is_word)
            {
                result.extend([&message[done..at], "<node>"]);
                done = at + node.len();
            }
        }
        result + &message[done..]
    }

    /// How many messages were added.
    pub fn total(&self) -> usize {
        self.total
    }

    /// How many messages were not kept, because there were too many different ones.
    pub fn dropped(&self) -> usize {
        self.dropped
    }

    /// The groups, largest first.
    pub fn into_groups(self) -> Vec<Group> {
        let mut groups: Vec<_> = self.groups.into_iter().collect();
        for (_, group) in &mut groups {
            group.nodes.sort_unstable();
            group.nodes.dedup();
        }
        groups.sort_by(|(a_key, a), (b_key, b)| {
            (b.nodes.len(), &a.nodes[0], a_key).cmp(&(a.nodes.len(), &b.nodes[0], b_key))
        });
        groups.into_iter().map(|(_, group)| group).collect()
    }
}
