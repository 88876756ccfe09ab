//! The methods of `Enumerable` that put items into groups.

use std::collections::VecDeque;

use super::super::enumerator::generated;
use super::super::walk::each_item;
use super::super::{accepts, push};
use crate::prelude::*;

methods! {
    pub(super) static METHODS for Value;
    "partition" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "partition");
        let (mut accepted, mut refused) = (Vec::new(), Vec::new());
        each_item(vm, this, |vm, item| {
            let side = if accepts(vm, block, &item)? { &mut accepted } else { &mut refused };
            push(vm, side, item)
        })?;
        Ok(Value::pair(accepted, refused))
    },
    "group_by" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "group_by");
        let groups = Hash::new();
        each_item(vm, this, |vm, item| {
            let key = block.call1(vm, &item)?;
            match groups.get(vm, &key)? {
                Some(Value::Array(group)) => group.push(vm, item),
                _ => groups.store(vm, key, vec![item].into()),
            }
        })?;
        Ok(groups.into())
    },
    "each_slice" (1) => each_slice,
    "each_cons" (1) => each_cons,
    "chunk" (0) => chunk,
    "chunk_while" (0) => |vm, this, args| slice_between(vm, this, args, false),
    "slice_when" (0) => |vm, this, args| slice_between(vm, this, args, true),
    "slice_before" (0..=1) => |vm, this, args| slice_at(vm, this, args, false),
    "slice_after" (0..=1) => |vm, this, args| slice_at(vm, this, args, true),
}

fn group_size(vm: &mut Vm<'_>, args: Args<'_>, complaint: &str) -> Result<usize> {
    usize::try_from(vm.to_int(&args[0])?)
        .ok()
        .filter(|&size| size > 0)
        .ok_or_else(|| vm.argument_error(complaint))
}

/// Yields the items so far, if there are any, and starts a new group.
fn flush(vm: &mut Vm<'_>, group: &mut Vec<Value>, out: &Proc) -> Result<()> {
    if group.is_empty() { Ok(()) } else { out.call1(vm, &std::mem::take(group).into()).map(drop) }
}

fn each_slice(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    let size = group_size(vm, args, "invalid slice size")?;
    let block = block_or_enumerator!(vm, this, args, "each_slice");
    let mut group = Vec::new();
    each_item(vm, this, |vm, item| {
        push(vm, &mut group, item)?;
        if group.len() == size { flush(vm, &mut group, block) } else { Ok(()) }
    })?;
    flush(vm, &mut group, block).map(|()| this.clone())
}

fn each_cons(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    let size = group_size(vm, args, "invalid size")?;
    let block = block_or_enumerator!(vm, this, args, "each_cons");
    let mut window = VecDeque::new();
    each_item(vm, this, |vm, item| {
        window.push_back(item);
        if window.len() == size {
            vm.steps(size / 16)?;
            block.call1(vm, &window.iter().collect())?;
            window.pop_front();
        }
        vm.check_length(window.len())
    })?;
    Ok(this.clone())
}

fn chunk(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    let block = block_or_enumerator!(vm, this, args, "chunk").clone();
    Ok(generated(vm, this, "chunk", move |vm, source, out| {
        let mut open: Option<(Value, Array)> = None;
        let close = |vm: &mut Vm<'_>, open: Option<(Value, Array)>| {
            open.map_or(Ok(()), |(key, group)| out.call1(vm, &Value::pair(key, group)).map(drop))
        };
        each_item(vm, source, |vm, item| {
            let key = block.call1(vm, &item)?;
            let mark = if let Value::Symbol(name) = &key { name.as_str() } else { "" };
            if let Some((open_key, group)) = &open
                && mark != "_alone"
                && vm.equal(open_key, &key)?
            {
                return group.push(vm, item);
            }
            if mark.starts_with('_') && !matches!(mark, "_alone" | "_separator") {
                return Err(vm.runtime_error("symbols beginning with an underscore are reserved"));
            }
            let next =
                (!key.is_nil() && mark != "_separator").then(|| (key.clone(), vec![item].into()));
            close(vm, std::mem::replace(&mut open, next))
        })?;
        close(vm, open)
    }))
}

/// Cuts between the neighbours for which the block gives `cut`.
fn slice_between(vm: &mut Vm<'_>, this: &Value, args: Args<'_>, cut: bool) -> Result {
    let block = args
        .block
        .cloned()
        .ok_or_else(|| vm.argument_error("tried to create Proc object without a block"))?;
    Ok(generated(
        vm,
        this,
        if cut { "slice_when" } else { "chunk_while" },
        move |vm, source, out| {
            let mut group: Vec<Value> = Vec::new();
            each_item(vm, source, |vm, item| {
                if let Some(previous) = group.last()
                    && block.call(vm, &[previous.clone(), item.clone()])?.is_truthy() == cut
                {
                    flush(vm, &mut group, out)?;
                }
                push(vm, &mut group, item)
            })?;
            flush(vm, &mut group, out)
        },
    ))
}

/// Cuts before or `after` the items that match the pattern or the block.
fn slice_at(vm: &mut Vm<'_>, this: &Value, args: Args<'_>, after: bool) -> Result {
    let patterns = usize::from(args.block.is_none());
    vm.check_arity(args.len(), patterns, patterns)?;
    let pattern = args.block.map_or_else(|| args.at(0), Value::from);
    Ok(generated(
        vm,
        this,
        if after { "slice_after" } else { "slice_before" },
        move |vm, source, out| {
            let mut group = Vec::new();
            each_item(vm, source, |vm, item| {
                let matches = vm.case_equal(&pattern, &item)?;
                if matches && !after {
                    flush(vm, &mut group, out)?;
                }
                push(vm, &mut group, item)?;
                if matches && after { flush(vm, &mut group, out) } else { Ok(()) }
            })?;
            flush(vm, &mut group, out)
        },
    ))
}
