//! Messages of many nodes, with each shown once.

use std::sync::Arc;

use bunraku_model::{Diagnostic, DiagnosticCode, Level};

use super::{Group, Groups};

/// How many different messages below the level of a warning are kept.
const MAX_LESSER_GROUPS: usize = 1000;

/// Groups nodes by message. Messages that differ only in the node's name count as one.
#[derive(Debug, Default)]
pub struct Tally {
    groups: Groups<Key, Diagnostic>,
    /// The last name added, which the groups share.
    name: Arc<str>,
    total: usize,
    dropped: usize,
}

#[derive(Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Key {
    place: Option<(Option<Arc<str>>, u32)>,
    code: DiagnosticCode,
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
        if diagnostic.level < Level::Warning && !self.groups.has_room_for(&key, MAX_LESSER_GROUPS) {
            self.dropped += 1;
        } else {
            self.groups.add(&self.name, key, || diagnostic);
        }
    }

    /// A message with a stand-in wherever the node's name is a whole word of it.
    pub fn without_name(message: &str, node: &str) -> String {
        Tally::replace_word(message, node, "<node>")
    }

    /// A message with `stand_in` wherever `word` is a whole word of it.
    pub fn replace_word(message: &str, word: &str, stand_in: &str) -> String {
        let is_word = |char: char| char.is_alphanumeric() || char == '_';
        let (mut result, mut done) = (String::new(), 0);
        for (at, _) in message.match_indices(word).filter(|_| !word.is_empty()) {
            if !message[..at].ends_with(is_word) && !message[at + word.len()..].starts_with(is_word)
            {
                result.extend([&message[done..at], stand_in]);
                done = at + word.len();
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
    pub fn into_groups(self) -> Vec<Group<Diagnostic>> {
        self.groups.finish()
    }
}
