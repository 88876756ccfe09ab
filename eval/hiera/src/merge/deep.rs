//! The deep merge, which Puppet leaves to Ruby's `deep_merge` library.

use std::cmp::Ordering;

use bunraku_model::value::{Collection, Map};
use bunraku_model::{Result, Value, bail, error};
use bunraku_primitives::regex::Regex;
use bunraku_primitives::with_stack;
use rustc_hash::FxHashSet;

use super::unique;
use crate::regex_error;

/// The options of a deep merge. The last five are open only to version 3 configurations.
#[derive(Debug, Default)]
pub(crate) struct Deep {
    /// The prefix that marks what to remove, and the pattern that finds it.
    knockout: Option<(Value, Regex)>,
    merge_hash_arrays: bool,
    sort_merged_arrays: bool,
    lower_wins: bool,
    overwrite_arrays: bool,
    extend_existing_arrays: bool,
    preserve_unmergeables: bool,
    unpack_arrays: Option<String>,
}

impl Deep {
    pub fn new<'a>(
        strategy: &str,
        options: impl Iterator<Item = (&'a Value, &'a Value)>,
    ) -> Result<Deep> {
        const CHECKED: [&str; 4] =
            ["knockout_prefix", "merge_debug", "merge_hash_arrays", "sort_merged_arrays"];
        let mut deep = Deep { lower_wins: strategy == "reverse_deep", ..Deep::default() };
        for (key, value) in options {
            let name = key.as_str().unwrap_or_default();
            if strategy == "deep" {
                let expected = if name == "knockout_prefix" { "String" } else { "Boolean" };
                if !CHECKED.contains(&name) {
                    let error = error!(BadMerge, "the 'deep' merge has no option '{key}'");
                    return Err(error.suggest(name, CHECKED));
                } else if !value.is_undef() && value.type_name() != expected {
                    bail!(BadMerge, "'{name}' must be a {expected}, not {}", value.type_name());
                }
            }
            match (name, value.as_str()) {
                ("knockout_prefix", Some(prefix)) => {
                    let pattern = Regex::new(&format!("^{prefix}")).map_err(regex_error)?;
                    deep.knockout = Some((value.clone(), pattern));
                }
                ("unpack_arrays", Some(separator)) => deep.unpack_arrays = Some(separator.into()),
                ("merge_hash_arrays", _) => deep.merge_hash_arrays = value.is_truthy(),
                ("sort_merged_arrays", _) => deep.sort_merged_arrays = value.is_truthy(),
                ("overwrite_arrays", _) => deep.overwrite_arrays = value.is_truthy(),
                ("extend_existing_arrays", _) => deep.extend_existing_arrays = value.is_truthy(),
                ("preserve_unmergeables", _) => deep.preserve_unmergeables = value.is_truthy(),
                _ => {}
            }
        }
        Ok(deep)
    }

    pub fn pair(&self, higher: Value, lower: Value) -> Result<Value> {
        if self.knockout.as_ref().is_some_and(|(prefix, _)| prefix.as_str() == Some("")) {
            bail!(BadMerge, "'knockout_prefix' cannot be empty");
        }
        if self.lower_wins { self.onto(&lower, higher) } else { self.onto(&higher, lower) }
    }

    /// Lays `winner` over `base`, whose items and keys keep their places.
    fn onto(&self, winner: &Value, base: Value) -> Result<Value> {
        match (winner, base) {
            (Value::Undef, base) => Ok(base),
            (_, base) if !base.is_truthy() && !self.preserve_unmergeables => Ok(winner.clone()),
            (Value::Array(items), base) => with_stack(|| self.onto_array(items, base)),
            (Value::Hash(entries), Value::Hash(base)) => self.onto_hash(entries.iter(), base),
            (Value::Hash(entries), base) if entries.is_empty() => Ok(base),
            (_, Value::Array(base)) if self.extend_existing_arrays => {
                let copies = winner.as_hash().map_or(1, Map::len);
                Ok(base.iter().chain(std::iter::repeat_n(winner, copies)).cloned().collect())
            }
            (_, base) if self.preserve_unmergeables => Ok(base),
            // The library replaces the base at the first key, and merges the others as usual.
            (Value::Hash(entries), _) => {
                self.onto_hash(entries.iter().skip(1), Collection::clone(entries))
            }
            _ if self.knocked_out(winner)?.is_some() => Ok("".into()),
            _ => Ok(winner.clone()),
        }
    }

    fn onto_hash<'a>(
        &self,
        entries: impl Iterator<Item = (&'a Value, &'a Value)>,
        mut base: Collection<Map>,
    ) -> Result<Value> {
        let merged = Collection::make_mut(&mut base);
        for (key, winner) in entries {
            let slot = merged.entry(key.clone()).or_default();
            // A value with nothing below it is merged with itself, which sorts it, drops its
            // duplicates and applies its knockouts.
            let below = if slot.is_truthy() { std::mem::take(slot) } else { winner.clone() };
            *slot = with_stack(|| self.onto(winner, below))?;
        }
        Ok(Value::Hash(base))
    }

    fn onto_array(&self, winners: &[Value], mut base: Value) -> Result<Value> {
        if self.overwrite_arrays {
            return Ok(winners.to_vec().into());
        }
        let (mut kept, mut removed) = (Vec::new(), FxHashSet::default());
        for item in self.unpacked(winners) {
            if self.knockout.as_ref().is_some_and(|(prefix, _)| *prefix == item) {
                base = if base.as_array().is_some() { Vec::new().into() } else { Value::Undef };
            } else if let Some(target) = self.knocked_out(&item)? {
                removed.extend([target, item]);
            } else {
                kept.push(item);
            }
        }
        let Some(base_items) = base.as_array() else {
            return Ok(if self.preserve_unmergeables { base } else { kept.into() });
        };
        let mut items = self.unpacked(base_items);
        items.retain(|item| !removed.contains(item));
        if self.merge_hash_arrays && items.iter().chain(&kept).all(|item| item.as_hash().is_some())
        {
            let mut kept = kept.into_iter();
            for (slot, winner) in items.iter_mut().zip(&mut kept) {
                *slot = self.onto(&winner, std::mem::take(slot))?;
            }
            items.extend(kept);
        } else {
            items = unique(items.into_iter().chain(kept));
        }
        if self.sort_merged_arrays {
            sort(&mut items)?;
        }
        Ok(items.into())
    }

    fn unpacked(&self, items: &[Value]) -> Vec<Value> {
        let Some(separator) = &self.unpack_arrays else { return items.to_vec() };
        let texts: Vec<String> = super::flatten(items).iter().map(Value::to_string).collect();
        let joined = texts.join(separator);
        joined.trim_end_matches(separator).split_terminator(separator).map(Value::from).collect()
    }

    /// What `item` asks to remove, if it has the knockout prefix.
    fn knocked_out(&self, item: &Value) -> Result<Option<Value>> {
        let (Some((_, pattern)), Some(text)) = (&self.knockout, item.as_str()) else {
            return Ok(None);
        };
        let target = pattern.replace(text, "", true).map_err(regex_error)?;
        Ok((target != text).then(|| target.into()))
    }
}

fn sort(items: &mut [Value]) -> Result<()> {
    items.sort_by(order);
    match items.windows(2).find(|pair| !is_comparable(&pair[0], &pair[1])) {
        Some([a, b]) => {
            let (a, b) = (a.type_name(), b.type_name());
            bail!(BadMerge, "'sort_merged_arrays' cannot compare {a} with {b}")
        }
        _ => Ok(()),
    }
}

/// A total order that agrees with Ruby's `<=>` wherever that has an answer.
fn order(a: &Value, b: &Value) -> Ordering {
    if let (Value::Array(a), Value::Array(b)) = (a, b) {
        let first = with_stack(|| a.iter().zip(&**b).map(|(a, b)| order(a, b)).find(|o| o.is_ne()));
        return first.unwrap_or(a.len().cmp(&b.len()));
    }
    let rank = |value: &Value| (value.as_array().is_some(), value.to_f64().is_some());
    let number = |value: &Value| value.to_f64().unwrap_or(0.0);
    (rank(a).cmp(&rank(b)))
        .then(number(a).total_cmp(&number(b)))
        .then(a.as_int().cmp(&b.as_int()))
        .then(a.as_bytes().cmp(&b.as_bytes()))
}

fn is_comparable(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Array(a), Value::Array(b)) => (a.iter().zip(&**b).find(|(a, b)| a != b))
            .is_none_or(|(a, b)| with_stack(|| is_comparable(a, b))),
        _ => {
            a == b
                || a.to_f64().and(b.to_f64()).is_some()
                || a.as_bytes().and(b.as_bytes()).is_some()
        }
    }
}
