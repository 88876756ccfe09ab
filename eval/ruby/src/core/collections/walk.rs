//! Going through anything that has `each`, without the call where it is a plain array, hash or
//! range.

use std::ops::ControlFlow;

use super::{push, range, reserve};
use crate::prelude::*;

/// Whether a walk goes on.
pub(super) type Flow = Result<ControlFlow<()>>;

pub(super) const MORE: Flow = Ok(ControlFlow::Continue(()));
pub(super) const DONE: Flow = Ok(ControlFlow::Break(()));

pub(super) fn more_if(condition: bool) -> Flow {
    if condition { MORE } else { DONE }
}

/// Whether `each` can only be the built-in one.
fn is_plain(vm: &Vm<'_>, source: &Value) -> bool {
    source.header().is_some_and(|header| header.class().is_none())
        && !vm.heap.0.core_is_patched.get()
}

/// Runs `visit` on the values of each yield of `source`.
pub(super) fn walk(
    vm: &mut Vm<'_>,
    source: &Value,
    mut visit: impl FnMut(&mut Vm<'_>, Args<'_>) -> Flow,
) -> Result<()> {
    walk_with(vm, source, Args::default(), &mut visit)
}

/// Like [`walk`], with arguments for `each`.
pub(super) fn walk_with(
    vm: &mut Vm<'_>,
    source: &Value,
    args: Args<'_>,
    visit: &mut dyn FnMut(&mut Vm<'_>, Args<'_>) -> Flow,
) -> Result<()> {
    if args.is_empty() && is_plain(vm, source) {
        match source {
            Value::Array(array) => return drive(vm, array.iter(), visit),
            Value::Hash(hash) => {
                return drive(vm, hash.iter().map(|(key, value)| Value::pair(key, value)), visit);
            }
            Value::Range(range) if let Some(numbers) = range::integers(range) => {
                return drive(vm, numbers.map(Value::Int), visit);
            }
            _ => {}
        }
    }
    let block = |vm: &mut Vm<'_>, yielded: Args<'_>| {
        Ok(visit(vm, yielded)?.map_break(Value::from).map_continue(Value::from))
    };
    vm.call_with_closure(source, name!("each"), args, block).map(drop)
}

fn drive(
    vm: &mut Vm<'_>,
    items: impl Iterator<Item = Value>,
    visit: &mut dyn FnMut(&mut Vm<'_>, Args<'_>) -> Flow,
) -> Result<()> {
    for item in items {
        vm.step()?;
        let flow = visit(vm, Args::new(std::slice::from_ref(&item)))?;
        item.discard();
        if flow.is_break() {
            break;
        }
    }
    Ok(())
}

/// Runs `visit` on every item of `source`. Several values that are yielded together are one array.
pub(super) fn each_item(
    vm: &mut Vm<'_>,
    source: &Value,
    mut visit: impl FnMut(&mut Vm<'_>, Value) -> Result<()>,
) -> Result<()> {
    walk(vm, source, |vm, yielded| visit(vm, yielded.packed()).map(ControlFlow::Continue))
}

/// All that `source` yields.
pub(crate) fn items(vm: &mut Vm<'_>, source: &Value) -> Result<Vec<Value>> {
    match source {
        Value::Array(array) if is_plain(vm, source) => {
            reserve(vm, array.len())?;
            return Ok(array.to_vec());
        }
        Value::Range(range) if let Some(numbers) = range::integers(range) => {
            vm.check_length(numbers.size_hint().0)?
        }
        _ => {}
    }
    gather(vm, source, |_, yielded| Ok(Some(yielded.packed())))
}

/// The values that `pick` gives for the yields of `source`.
pub(super) fn gather(
    vm: &mut Vm<'_>,
    source: &Value,
    mut pick: impl FnMut(&mut Vm<'_>, Args<'_>) -> Result<Option<Value>>,
) -> Result<Vec<Value>> {
    let mut picked = Vec::new();
    walk(vm, source, |vm, yielded| match pick(vm, yielded)? {
        Some(item) => push(vm, &mut picked, item).map(ControlFlow::Continue),
        None => MORE,
    })?;
    Ok(picked)
}

/// The first value that `pick` gives for a yield of `source`.
pub(super) fn search(
    vm: &mut Vm<'_>,
    source: &Value,
    mut pick: impl FnMut(&mut Vm<'_>, Args<'_>) -> Result<Option<Value>>,
) -> Result<Option<Value>> {
    let mut found = None;
    walk(vm, source, |vm, yielded| {
        found = pick(vm, yielded)?;
        more_if(found.is_none())
    })?;
    Ok(found)
}

/// The first `count` items of `source`, which is not asked for one more.
pub(super) fn take(vm: &mut Vm<'_>, source: &Value, count: usize) -> Result<Vec<Value>> {
    let mut taken = Vec::new();
    if count > 0 {
        walk(vm, source, |vm, yielded| {
            push(vm, &mut taken, yielded.packed())?;
            more_if(taken.len() < count)
        })?;
    }
    Ok(taken)
}
