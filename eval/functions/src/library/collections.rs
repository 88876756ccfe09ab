//! Functions on whole arrays and hashes.

use bunraku_model::Dialect::V7;
use bunraku_model::value::Collection;
use bunraku_model::{Result, Value, value};
use bunraku_primitives::with_stack;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::iteration::elements;
use crate::Flow;
use crate::builtin::{Builtin, Call, Signature, function, many, one, optional, takes};
use crate::kind::{
    ANY, ARRAY, HASH, ITERABLE, Kind, NUMERIC, STRING, is_collection, is_sensitive_string,
    is_string, kind,
};

/// Values under the keys that a lambda gave for them.
pub(super) type Groups<T = Value> = IndexMap<Value, Vec<T>, FxBuildHasher>;

const SIZED: Kind = kind("Variant[Collection, String, Binary]", is_sized);
const MAYBE_EMPTY: Kind =
    kind("Optional[Variant[Collection, String, Sensitive[String], Binary]]", |value| {
        is_sized(value) || value.is_undef() || is_sensitive_string(value)
    });
const LENGTH: &[Signature] =
    &[takes(&[one(SIZED, "value")], |call| Ok(length(&call.args[0]).into()))];
const ITEM: &[&[&str]] = &[&["item"]];

pub(super) const FUNCTIONS: &[Builtin] = &[
    function(
        "empty",
        "Whether a value has no elements, characters or bytes. `undef` is empty, and no number is.",
        &[
            takes(&[one(MAYBE_EMPTY, "value")], |call| Ok(is_empty(&call.args[0]).into())),
            takes(&[one(NUMERIC, "number")], |call| {
                call.deprecated(" of a number", "a number is never empty");
                Ok(false.into())
            }),
        ],
    )
    .since(V7),
    function(
        "flatten",
        "An array of the arguments, with the elements of nested arrays in their place.",
        &[takes(&[many(ANY, "values")], flatten)],
    )
    .since(V7),
    function(
        "join",
        "The elements of an array, and of the arrays in it, as one string.",
        &[takes(&[one(ARRAY, "items"), optional(STRING, "separator")], |call| {
            let separator = call.args.get(1).and_then(Value::as_bytes).unwrap_or_default();
            Ok(join(call.args[0].items(), separator)?)
        })],
    )
    .since(V7),
    function(
        "keys",
        "The keys of a hash.",
        &[takes(&[one(HASH, "hash")], |call| {
            Ok(call.args[0].as_hash().map(|hash| hash.keys().cloned().collect::<Value>()).into())
        })],
    )
    .since(V7),
    function("length", "The number of elements, characters or bytes.", LENGTH).since(V7),
    function("size", "The same as `length`.", LENGTH).since(V7),
    function(
        "unique",
        "Drops repeated elements, as told by the lambda. A hash maps groups of keys to their \
         values.",
        &[
            takes(&[one(HASH, "hash")], unique_entries).optional_lambda(ITEM),
            takes(&[one(ITERABLE, "items")], unique).optional_lambda(ITEM),
        ],
    )
    .since(V7),
    function(
        "values",
        "The values of a hash.",
        &[takes(&[one(HASH, "hash")], |call| {
            Ok(call.args[0].as_hash().map(|hash| hash.values().cloned().collect::<Value>()).into())
        })],
    )
    .since(V7),
];

fn is_sized(value: &Value) -> bool {
    is_collection(value) || is_string(value) || matches!(value, Value::Binary(_))
}

fn length(value: &Value) -> usize {
    match value {
        Value::Array(items) => items.len(),
        Value::Hash(entries) => entries.len(),
        Value::String(text) => text.chars().count(),
        Value::RawString(bytes) => bytes
            .utf8_chunks()
            .map(|chunk| chunk.valid().chars().count() + chunk.invalid().len())
            .sum(),
        Value::Binary(bytes) => bytes.len(),
        _ => 0,
    }
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::String(text) => text.is_empty(),
        Value::Sensitive(inner) => is_empty(inner),
        other => length(other) == 0,
    }
}

fn flatten(call: &mut Call<'_>) -> Flow {
    if let [Value::Array(items)] = &call.args[..]
        && !value::Tracking::is_on()
        && !items.iter().any(|item| item.as_array().is_some())
    {
        return Ok(Value::Array(Collection::clone(items)));
    }
    Ok(value::flatten(call.args).into_owned().into())
}

/// Ruby's `Array#join`, in which a nested empty array still takes a separator.
pub(super) fn join(items: &[Value], separator: &[u8]) -> Result<Value> {
    fn write(items: &[Value], separator: &[u8], out: &mut Vec<u8>) -> Result<()> {
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                out.extend_from_slice(separator);
            }
            match (item.as_bytes(), item.as_array()) {
                (Some(bytes), _) => out.extend_from_slice(bytes),
                (_, Some(inner)) => with_stack(|| write(inner, separator, out))?,
                _ => out.extend_from_slice(item.to_ruby_string().as_bytes()),
            }
            value::check_bytes(out.len())?;
        }
        Ok(())
    }
    let mut out = Vec::with_capacity(64);
    write(items, separator, &mut out)?;
    Ok(Value::from_bytes(&out))
}

fn unique(call: &mut Call<'_>) -> Flow {
    let items = call.take(0);
    let accepted = if is_string(&items) { "Callable[String]" } else { "Callable[Any]" };
    call.check_block(accepted)?;
    let (mut seen, mut kept) = (FxHashSet::default(), Vec::new());
    for item in elements(&items)?.to_vec()? {
        if seen.insert(call.run(&mut [item.clone()])?) {
            kept.push(item);
        }
    }
    Ok(if is_string(&items) { join(&kept, b"")? } else { kept.into() })
}

#[allow(clippy::mutable_key_type, reason = "what a value caches is no part of its hash")]
fn unique_entries(call: &mut Call<'_>) -> Flow {
    call.check_block("Callable[Any]")?;
    let hash = call.take(0);
    let mut groups = Groups::default();
    for (key, value) in hash.as_hash().into_iter().flatten() {
        groups.entry(call.run(&mut [value.clone()])?).or_default().push((key, value));
    }
    let entries = groups.into_values().map(|group| {
        let mut seen = FxHashSet::default();
        let keys: Value = group.iter().map(|&(key, _)| key.clone()).collect();
        let values = group.iter().map(|&(_, value)| value).filter(|&value| seen.insert(value));
        (keys, values.cloned().collect::<Value>())
    });
    super::iteration::nested(entries.collect())
}
