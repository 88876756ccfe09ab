//! The operators `+`, `-` and `<<` on arrays and hashes.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};

use bunraku_primitives::with_stack;
use rustc_hash::FxHashSet;

use super::limits::check_elements;
use super::{Collection, Map, Tracking, Value};
use crate::{Result, bail};

/// What a right operand adds to an array or takes from it.
fn spread(value: &Value) -> Cow<'_, [Value]> {
    match value {
        Value::Array(items) => Cow::Borrowed(items),
        Value::Hash(entries) => entries.iter().map(|(key, value)| pair(key, value)).collect(),
        single => Cow::Borrowed(std::slice::from_ref(single)),
    }
}

/// An entry of a hash as `[key, value]`.
pub(crate) fn pair(key: &Value, value: &Value) -> Value {
    vec![key.clone(), value.clone()].into()
}

fn extend(mut items: Collection<Vec<Value>>, more: &[Value]) -> Result<Value> {
    check_elements(items.len() + more.len())?;
    match Collection::get_mut(&mut items) {
        Some(owned) => owned.extend_from_slice(more),
        None if more.is_empty() && !Tracking::is_on() => {}
        None => items = Collection::new([&items[..], more].concat()),
    }
    Ok(Value::Array(items))
}

pub(super) fn concatenate(items: Collection<Vec<Value>>, right: &Value) -> Result<Value> {
    extend(items, &spread(right))
}

pub(super) fn append(items: Collection<Vec<Value>>, item: &Value) -> Result<Value> {
    item.check_nesting()?;
    extend(items, std::slice::from_ref(item))
}

pub(super) fn remove_items(items: &[Value], right: &Value) -> Value {
    let unwanted = spread(right);
    let unwanted: FxHashSet<_> = unwanted.iter().map(Exact).collect();
    items.iter().filter(|item| !unwanted.contains(&Exact(item))).cloned().collect()
}

pub(super) fn merge(mut entries: Collection<Map>, right: &Value) -> Result<Value> {
    let more = match right {
        Value::Hash(more) if entries.is_empty() && !Tracking::is_on() => {
            return Ok(Value::Hash(more.clone()));
        }
        Value::Hash(more) => Cow::Borrowed(&**more),
        Value::Array(items) if items.iter().all(|item| item.as_array().is_some()) => {
            Cow::Owned(from_pairs(items)?)
        }
        Value::Array(items) => Cow::Owned(from_flat(items)?),
        _ => bail!(
            BadOperand,
            "only a Hash or an Array can be added to a Hash, not {}",
            right.describe()
        ),
    };
    if !more.is_empty() || Tracking::is_on() {
        check_elements(entries.len() + more.len())?;
        let more = more.iter().map(|(key, value)| (key.clone(), value.clone()));
        Collection::make_mut(&mut entries).extend(more);
    }
    Ok(Value::Hash(entries))
}

/// The hash of `[[key, value], …]`.
pub(crate) fn from_pairs(pairs: &[Value]) -> Result<Map> {
    let entry = |pair: &Value| match pair.as_array() {
        Some([key, value]) => Ok((key.clone(), value.clone())),
        _ => bail!(BadOperand, "expected [key, value], got {}", pair.describe()),
    };
    pairs.iter().map(entry).collect()
}

/// The hash of `[key, value, …]`. As in Ruby's `Hash[]`, a lone element is the hash or its pairs.
pub(crate) fn from_flat(items: &[Value]) -> Result<Map> {
    match items {
        [Value::Hash(entries)] => Ok(Map::clone(entries)),
        _ if items.len() % 2 == 1 => {
            bail!(
                BadOperand,
                "an array of keys and values needs an even length, not {}",
                items.len()
            )
        }
        _ => Ok(items.chunks(2).map(|entry| (entry[0].clone(), entry[1].clone())).collect()),
    }
}

pub(super) fn remove_keys(mut entries: Collection<Map>, right: &Value) -> Value {
    let unwanted: FxHashSet<&Value> = match right {
        Value::Array(keys) => keys.iter().collect(),
        Value::Hash(other) => other.keys().collect(),
        key => [key].into_iter().collect(),
    };
    if Tracking::is_on() || unwanted.iter().any(|key| entries.contains_key(*key)) {
        Collection::make_mut(&mut entries).retain(|key, _| !unwanted.contains(key));
    }
    Value::Hash(entries)
}

/// A value as a key under [`Value::equals_exactly`].
struct Exact<'a>(&'a Value);

impl PartialEq for Exact<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0.equals_exactly(other.0)
    }
}

impl Eq for Exact<'_> {}

impl Hash for Exact<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let hash_of =
            |part| std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, Exact(part));
        match (self.0, self.0.to_f64().or(self.0.seconds().map(|(_, seconds)| seconds))) {
            (_, Some(number)) => (number.floor() + 0.0).to_bits().hash(state),
            (Value::Array(items), _) => {
                with_stack(|| items.iter().for_each(|item| Exact(item).hash(state)))
            }
            (Value::Hash(entries), _) => {
                with_stack(|| entries.values().map(hash_of).fold(0, u64::wrapping_add)).hash(state);
            }
            (other, _) => other.hash(state),
        }
    }
}
