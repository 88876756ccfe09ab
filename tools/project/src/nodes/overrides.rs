//! Facts and trusted data that flags and `bunraku.toml` set.

use bunraku_eval::node::{Node, read_value};
use bunraku_model::value::{Collection, Map};
use bunraku_model::{Source, Value};
use toml::Table;

use super::NodeOptions;
use crate::facts::FactPath;

/// Changes to a node, which are made in order.
#[derive(Default)]
pub struct Overrides(Vec<(Target, FactPath, Setting)>);

#[derive(Clone, Copy)]
pub enum Target {
    Facts,
    Trusted,
    ServerFacts,
}

enum Setting {
    Typed(Value),
    /// The text of a flag, whose type depends on what it replaces.
    Text(String),
}

impl Overrides {
    pub fn from_flags(chosen: &NodeOptions) -> Overrides {
        let flags = [
            (Target::Facts, &chosen.fact),
            (Target::Trusted, &chosen.trusted),
            (Target::ServerFacts, &chosen.server_facts),
        ];
        let each = flags.into_iter().flat_map(|(target, pairs)| {
            pairs
                .iter()
                .map(move |(path, text)| (target, path.clone(), Setting::Text(text.clone())))
        });
        Overrides(each.collect())
    }

    /// Sets each leaf of the tables, so that the rest of a structured fact stays.
    pub fn from_tables<const N: usize>(tables: [(Target, &Table); N]) -> Overrides {
        let mut overrides = Overrides::default();
        for (target, table) in tables {
            for (key, value) in table {
                overrides.add_leaves(target, key.split('.').map(str::to_owned).collect(), value);
            }
        }
        overrides
    }

    fn add_leaves(&mut self, target: Target, path: Vec<String>, value: &toml::Value) {
        match value.as_table().filter(|table| !table.is_empty()) {
            Some(table) => table.iter().for_each(|(key, value)| {
                self.add_leaves(target, [&path[..], std::slice::from_ref(key)].concat(), value);
            }),
            None => self.0.push((target, path.into(), Setting::Typed(from_toml(value)))),
        }
    }

    pub fn apply(&self, node: &mut Node) {
        for (target, path, setting) in &self.0 {
            let (map, path) = match (target, path.below("trusted")) {
                (Target::Facts, Some(path)) => (&mut node.trusted, path),
                (Target::Facts, None) => (Collection::make_mut(&mut node.facts), path.clone()),
                (Target::Trusted, _) => (&mut node.trusted, path.clone()),
                (Target::ServerFacts, _) => (&mut node.server_facts, path.clone()),
            };
            let value = match setting {
                Setting::Typed(value) => value.clone(),
                Setting::Text(text) => from_flag(text, path.get(map)),
            };
            path.set(map, value);
        }
    }
}

/// The value that a flag means: JSON if it is that, except that a version such as `22.10` stays a
/// string, and so does a plain word or number that replaces one.
pub fn from_flag(text: &str, replaced: Option<&Value>) -> Value {
    let is_json = serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
    let typed = match text.starts_with(['{', '[', '"']) {
        true => read_value(&Source::inline(text)).ok(),
        false => {
            is_json.then(|| read_value(&Source::inline(text)).ok()).flatten().filter(|value| {
                match replaced {
                    Some(Value::String(_)) => false,
                    Some(Value::Float(_)) => true,
                    _ => !matches!(value, Value::Float(_)),
                }
            })
        }
    };
    typed.unwrap_or_else(|| text.into())
}

pub fn from_toml(value: &toml::Value) -> Value {
    match value {
        toml::Value::String(text) => text.into(),
        toml::Value::Integer(number) => Value::Int(*number),
        toml::Value::Float(number) => Value::Float(*number),
        toml::Value::Boolean(flag) => Value::Bool(*flag),
        toml::Value::Datetime(time) => time.to_string().into(),
        toml::Value::Array(items) => items.iter().map(from_toml).collect(),
        toml::Value::Table(table) => from_table(table).into(),
    }
}

pub fn from_table(table: &Table) -> Map {
    table.iter().map(|(key, value)| (key.into(), from_toml(value))).collect()
}
