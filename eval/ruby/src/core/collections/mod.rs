//! Array, Hash, Range, Enumerable, Enumerator and Comparable.
//!
//! A block may change the collection that it is called for, so no borrow of one is held while Ruby
//! code runs.

/// The block of an iterating method. Without one, the method returns an enumerator.
macro_rules! block_or_enumerator {
    ($vm:ident, $this:ident, $args:ident, $method:literal) => {
        match $args.block {
            Some(block) => block,
            None => return $vm.enumerator(&$this.into(), $method, $args),
        }
    };
}
pub(crate) use block_or_enumerator;

mod array;
mod comparable;
mod enumerable;
mod enumerator;
mod hash;
mod ordering;
mod quicksort;
mod range;
mod walk;

use std::cmp::Ordering;

pub use array::ARRAY;
pub use comparable::COMPARABLE;
pub use enumerable::ENUMERABLE;
pub use enumerator::ENUMERATOR;
pub(crate) use enumerator::arithmetic_sequence;
pub use hash::HASH;
pub use range::RANGE;
pub(crate) use range::new_range;
pub(crate) use walk::items;

use crate::prelude::*;

pub(super) static CLASSES: &[&NativeClass] = &[
    &COMPARABLE,
    &ENUMERABLE,
    &ARRAY,
    &HASH,
    &RANGE,
    &ENUMERATOR,
    &enumerator::ARITHMETIC_SEQUENCE,
    &enumerator::CHAIN,
    &enumerator::KERNEL_ADDITIONS,
    &enumerator::LAZY,
    &enumerator::YIELDER,
];

/// The rest of a `dig`, which has come as far as `value`.
pub(crate) fn dig(vm: &mut Vm<'_>, value: Value, keys: &[Value]) -> Result {
    if value.is_nil() || keys.is_empty() {
        return Ok(value);
    }
    let found = vm.nested(|vm| vm.try_call(&value, name!("dig"), keys))?;
    found.ok_or_else(|| {
        vm.type_error(format!("{} does not have #dig method", vm.class_name(&value)))
    })
}

/// Ruby's `deconstruct_keys` for an object with `all` these entries: those of the `wanted` keys up to
/// the first that it lacks.
pub(crate) fn deconstruct_keys(vm: &mut Vm<'_>, all: &Hash, wanted: &Value) -> Result {
    let wrong = |vm: &Vm<'_>, value, expected| {
        vm.type_error(format!("wrong argument type {} (expected {expected})", vm.class_name(value)))
    };
    let keys = match wanted {
        Value::Nil => return Ok(all.into()),
        Value::Array(keys) => keys.to_vec(),
        other => return Err(wrong(vm, other, "Array or nil")),
    };
    if let Some(other) = keys.iter().find(|key| !matches!(key, Value::Symbol(_))) {
        return Err(wrong(vm, other, "Symbol"));
    }
    let found = Hash::new();
    for key in keys.iter().filter(|_| keys.len() <= all.len()) {
        let Some(value) = all.get(vm, key)? else { break };
        found.store(vm, key.clone(), value)?;
    }
    Ok(found.into())
}

/// What `<=>` returns.
pub(crate) fn ordering_value(ordering: Option<Ordering>) -> Value {
    ordering.map(|ordering| ordering as i64).into()
}

/// What `hash` returns.
pub(crate) fn hash_value(word: u64) -> Value {
    Value::Int(word as i64 >> 2)
}

/// An argument that counts items, with the `complaint` for a negative one.
fn count(vm: &mut Vm<'_>, value: &Value, complaint: &str) -> Result<usize> {
    usize::try_from(vm.to_int(value)?).map_err(|_| vm.argument_error(complaint))
}

/// Checks and accounts for making or copying `length` items at once.
fn reserve(vm: &Vm<'_>, length: usize) -> Result<()> {
    vm.check_length(length)?;
    vm.steps(length / 16)
}

/// Adds to a result that is being built.
fn push(vm: &Vm<'_>, items: &mut Vec<Value>, item: Value) -> Result<()> {
    items.push(item);
    vm.check_length(items.len())
}

/// Whether the block gives a true value for `item`.
fn accepts(vm: &mut Vm<'_>, block: &Proc, item: &Value) -> Result<bool> {
    Ok(block.call1(vm, item)?.into_truth())
}

/// What the block gives for `item`, or without a block the item.
fn mapped(vm: &mut Vm<'_>, block: Option<&Proc>, item: Value) -> Result {
    match block {
        Some(block) => block.give(vm, [item]),
        None => Ok(item),
    }
}

/// Adds `item` to a hash that serves as a set, and says whether it was new.
fn first_sight(vm: &mut Vm<'_>, seen: &Hash, item: Value) -> Result<bool> {
    let before = seen.len();
    seen.store(vm, item, Value::Nil)?;
    Ok(seen.len() > before)
}
