//! `new` for arrays and hashes.

use bunraku_primitives::with_stack;

use super::{Call, Constructor, constructor};
use crate::value::{Collection, MAX_DEPTH, Map, from_flat, from_pairs};
use crate::{Result, Value, bail};

pub(super) static ARRAY: [Constructor; 2] = [
    constructor("Variant[Array, Hash, Binary, Iterable], Boolean[false], 1, 2", |call| match call
        .get(0)
    {
        Value::Binary(bytes) => Ok(bytes.iter().map(|&byte| Value::Int(byte.into())).collect()),
        iterable => Ok(elements(iterable, "an Array")?.into()),
    }),
    constructor("Any, Boolean[true]", |call| match call.get(0) {
        array @ Value::Array(_) => Ok(array.clone()),
        other => other.check_nesting().map(|()| vec![other.clone()].into()),
    }),
];

pub(super) static HASH: [Constructor; 3] = [
    constructor("Array[Tuple[Array, Any], 1], Enum[tree, hash_tree], 1, 2", |call| {
        match call.get(1) {
            Value::Undef => pairs(call),
            option => tree(
                call.get(0).as_array().unwrap_or_default(),
                option.as_str() == Some("hash_tree"),
            ),
        }
    }),
    constructor("Array[Tuple[Any, Any], 1]", pairs),
    constructor("Any", |call| match call.get(0) {
        hash @ Value::Hash(_) => Ok(hash.clone()),
        iterable => match &elements(iterable, "a Hash")?[..] {
            [Value::Array(pairs)] if iterable.as_array().is_none() => Ok(from_pairs(pairs)?.into()),
            [_] if iterable.as_array().is_some() => {
                bail!(BadConversion, "an array of keys and values needs an even length, not 1")
            }
            flat => Ok(from_flat(flat)?.into()),
        },
    }),
];

fn elements(value: &Value, wanted: &str) -> Result<Vec<Value>> {
    match value.iterate() {
        Some(iter) => iter.to_vec(),
        None => bail!(BadConversion, "cannot convert {} to {wanted}", value.describe()),
    }
}

fn pairs(call: Call) -> Result<Value> {
    Ok(from_pairs(call.get(0).as_array().unwrap_or_default())?.into())
}

/// Builds the tree that `tree_each` took apart into `[path, value]`.
fn tree(entries: &[Value], only_hashes: bool) -> Result<Value> {
    let mut root = Value::from(Map::default());
    for entry in entries {
        let Some([Value::Array(path), value]) = entry.as_array() else { continue };
        if path.len() > MAX_DEPTH {
            bail!(Limit, "a path is longer than the limit of {MAX_DEPTH} steps");
        }
        match (value, path.is_empty()) {
            (Value::Array(items), true) => {
                for (index, item) in items.iter().enumerate() {
                    *slot(&mut root, &index.into())? = item.clone();
                }
            }
            (_, true) => {
                root = root.arithmetic(bunraku_syntax::tree::BinaryOp::Add, value, &mut Err)?
            }
            (_, false) => {
                *path.iter().try_fold(&mut root, slot)? =
                    if only_hashes { as_hash(value) } else { value.clone() }
            }
        }
    }
    Ok(root)
}

/// The place for `key` in a node of a tree. A new one in a hash holds an empty hash.
fn slot<'a>(node: &'a mut Value, key: &Value) -> Result<&'a mut Value> {
    match (node, key) {
        (Value::Hash(entries), _) => Ok(Collection::make_mut(entries)
            .entry(key.clone())
            .or_insert_with(|| Map::default().into())),
        (Value::Array(items), Value::Int(index)) => {
            let Ok(index) =
                usize::try_from(if *index < 0 { index + items.len() as i64 } else { *index })
            else {
                bail!(
                    BadConversion,
                    "the index {index} in a path lies before the start of its array"
                );
            };
            crate::value::check_elements(index)?;
            let items = Collection::make_mut(items);
            items.resize(items.len().max(index + 1), Value::Undef);
            Ok(&mut items[index])
        }
        (node, _) => bail!(BadConversion, "a path leads to [{key:?}] of {}", node.describe()),
    }
}

/// Turns arrays into hashes with the indexes as keys.
fn as_hash(value: &Value) -> Value {
    match value {
        Value::Array(items) => with_stack(|| {
            items.iter().enumerate().map(|(index, item)| (index.into(), as_hash(item))).collect()
        }),
        _ => value.clone(),
    }
}
