//! Choosing some of a fleet's nodes.

use std::str::FromStr;

use bunraku_eval::node::Node;
use bunraku_model::Value;
use bunraku_primitives::regex::Regex;

use crate::facts::FactPath;

/// Which nodes to work on. The default is all of them.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// A pattern that is found in the node's name.
    pub names: Option<Regex>,
    /// Facts, each with the text of the value that it must have. An array must hold the value.
    /// A path that starts with `trusted` looks in the trusted data.
    pub facts: Vec<(FactPath, String)>,
    /// The part of the fleet that one of several jobs takes.
    pub shard: Option<Shard>,
}

impl Selection {
    /// Whether the node is selected.
    pub fn admits(&self, node: &Node) -> bool {
        self.shard.is_none_or(|shard| shard.holds(&node.name)) && self.chooses(node)
    }

    /// Whether the node is selected in any shard.
    pub(crate) fn chooses(&self, node: &Node) -> bool {
        self.names.as_ref().is_none_or(|names| names.is_match(&*node.name).unwrap_or(false))
            && self.facts.iter().all(|(path, wanted)| match path.below("trusted") {
                Some(path) => path.get(&node.trusted_data()).is_some_and(|fact| is(fact, wanted)),
                None => path.get(&node.facts).is_some_and(|fact| is(fact, wanted)),
            })
    }

    /// Whether every node is selected in one shard or another.
    pub(crate) fn chooses_all(&self) -> bool {
        self.names.is_none() && self.facts.is_empty()
    }
}

fn is(fact: &Value, wanted: &str) -> bool {
    match fact {
        Value::String(text) => text == wanted,
        Value::Bool(flag) => wanted.parse() == Ok(*flag),
        Value::Int(number) => wanted.parse() == Ok(*number),
        Value::Array(items) => items.iter().any(|item| is(item, wanted)),
        _ => fact.to_f64().is_some_and(|number| wanted.parse() == Ok(number)),
    }
}

/// One of several parts of a fleet, written `K/N` with K from 1 to N.
///
/// A node's part depends on its name alone, so jobs agree without talking to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    number: u64,
    count: u64,
}

impl Shard {
    fn holds(self, name: &str) -> bool {
        xxhash_rust::xxh3::xxh3_64(name.as_bytes()) % self.count + 1 == self.number
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Shard, Self::Err> {
        let parse = |(number, count): (&str, &str)| {
            Some(Shard { number: number.parse().ok()?, count: count.parse().ok()? })
        };
        let shard = text.split_once('/').and_then(parse);
        let shard = shard.filter(|shard| (1..=shard.count).contains(&shard.number));
        shard.ok_or("expected K/N, with K from 1 to N")
    }
}
