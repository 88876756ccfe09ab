//! Paths into structured facts.

use std::str::FromStr;

use bunraku_model::Value;
use bunraku_model::value::{Collection, Map};

pub(super) fn dig<'a, 'k>(
    map: &'a Map,
    mut keys: impl Iterator<Item = &'k str>,
) -> Option<&'a Value> {
    let first = map.get(keys.next()?)?;
    keys.try_fold(first, |value, key| match value {
        Value::Array(items) => items.get(key.parse::<usize>().ok()?),
        _ => value.as_hash()?.get(key),
    })
}

/// The way to a value in a structured fact, written as in `os.release.major`.
///
/// A key with a dot in it goes in double quotes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FactPath(Vec<String>);

impl FactPath {
    /// The value at this path.
    pub fn get<'a>(&self, facts: &'a Map) -> Option<&'a Value> {
        dig(facts, self.0.iter().map(String::as_str))
    }

    /// Puts a value at this path, making the hashes on the way.
    pub fn set(&self, facts: &mut Map, value: Value) {
        let Some((first, rest)) = self.0.split_first() else { return };
        let mut slot = facts.entry(first.into()).or_default();
        for key in rest {
            let length = slot.as_array().map_or(0, <[Value]>::len);
            let index = key.parse::<usize>().ok().filter(|index| *index < length);
            if index.is_none() && slot.as_hash().is_none() {
                *slot = Map::default().into();
            }
            slot = match (slot, index) {
                (Value::Array(items), Some(index)) => &mut Collection::make_mut(items)[index],
                (Value::Hash(entries), _) => {
                    Collection::make_mut(entries).entry(key.into()).or_default()
                }
                (other, _) => other,
            };
        }
        *slot = value;
    }

    /// The rest of the path, if it starts with `key` and goes on.
    pub fn below(&self, key: &str) -> Option<FactPath> {
        (self.0.len() > 1 && self.0[0] == key).then(|| FactPath(self.0[1..].to_vec()))
    }
}

impl From<Vec<String>> for FactPath {
    fn from(keys: Vec<String>) -> FactPath {
        FactPath(keys)
    }
}

impl FromStr for FactPath {
    type Err = String;

    fn from_str(text: &str) -> Result<FactPath, String> {
        let mut is_quoted = false;
        let keys = text.split(|char| {
            is_quoted ^= char == '"';
            char == '.' && !is_quoted
        });
        let keys: Vec<_> = keys.map(|key| key.replace('"', "")).collect();
        if is_quoted || keys.iter().any(String::is_empty) || keys.len() > bunraku_formats::MAX_DEPTH
        {
            return Err(format!("'{text}' is not a path such as os.release.major"));
        }
        Ok(FactPath(keys))
    }
}
