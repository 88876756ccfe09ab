//! Walks through nested arrays and hashes.

use std::borrow::Cow;
use std::convert::Infallible;

use bunraku_primitives::{allowance, with_stack};

use super::{Collection, Value};

/// Calls `visit` on each value, and on the elements of arrays in their place, to any depth.
pub fn each_leaf<'v, E>(
    values: &'v [Value],
    visit: &mut impl FnMut(&'v Value) -> Result<(), E>,
) -> Result<(), E> {
    allowance::spend_on_text(size_of_val(values));
    values.iter().try_for_each(|value| match value {
        Value::Array(items) => with_stack(|| each_leaf(items, visit)),
        leaf => visit(leaf),
    })
}

/// [`each_leaf`] for a visit that cannot fail.
pub fn for_each_leaf<'v>(values: &'v [Value], mut visit: impl FnMut(&'v Value)) {
    let Ok(()) = each_leaf(values, &mut |leaf| {
        visit(leaf);
        Ok::<_, Infallible>(())
    });
}

/// The values, with the elements of nested arrays in their place.
pub fn flatten(values: &[Value]) -> Cow<'_, [Value]> {
    if values.iter().all(|value| value.as_array().is_none()) {
        return Cow::Borrowed(values);
    }
    let mut flat = Vec::with_capacity(values.len());
    for_each_leaf(values, |leaf| flat.push(leaf.clone()));
    Cow::Owned(flat)
}

/// Replaces the elements, keys and values for which `change` gives another, at any depth.
///
/// `change` also sees each array and hash, and should leave those alone. The result shares all
/// that stays the same, and is `None` if everything does.
pub fn map_leaves<E>(
    value: &Value,
    change: &mut impl FnMut(&Value) -> Result<Option<Value>, E>,
) -> Result<Option<Value>, E> {
    let mut changed = change(value)?;
    match value {
        Value::Array(items) if !items.is_empty() => with_stack(|| {
            for (index, item) in items.iter().enumerate() {
                if let Some(new) = map_leaves(item, change)?
                    && let Value::Array(copy) = changed.get_or_insert_with(|| value.clone())
                {
                    Collection::make_mut(copy)[index] = new;
                }
            }
            Ok(changed)
        }),
        Value::Hash(entries) if !entries.is_empty() => with_stack(|| {
            let mut copy = None;
            for (index, (key, item)) in entries.iter().enumerate() {
                let (new_key, new_item) = (map_leaves(key, change)?, map_leaves(item, change)?);
                if new_key.is_some() || new_item.is_some() {
                    let copy: &mut Vec<_> = copy
                        .get_or_insert_with(|| super::Map::clone(entries).into_iter().collect());
                    copy[index] = (
                        new_key.unwrap_or_else(|| key.clone()),
                        new_item.unwrap_or_else(|| item.clone()),
                    );
                }
            }
            Ok(copy.map(|entries| Value::Hash(Collection::new(entries.into_iter().collect()))))
        }),
        _ => Ok(changed),
    }
}
