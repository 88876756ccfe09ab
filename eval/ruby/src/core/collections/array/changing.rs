//! The methods of `Array` that change it in place, with the copying twins that only arrays have.

use super::super::enumerable::{sorted, sorted_by, unique};
use super::super::{accepts, count, push, reserve};
use crate::prelude::*;

methods! {
    pub(super) static METHODS for Array;
    "<<" (1) => |vm, this, args| this.push(vm, args.at(0)).map(|()| this.into()),
    "push" | "append" (0..) => |vm, this, args| extend(vm, this, args.values),
    "concat" (0..) => |vm, this, args| {
        let mut added = Vec::new();
        for other in args.iter() {
            added.extend(vm.to_ary(other)?.iter());
            reserve(vm, added.len())?;
        }
        extend(vm, this, &added)
    },
    "unshift" | "prepend" (0..) => |vm, this, args| this.prepend(vm, &args).map(|()| this.into()),
    "pop" (0..=1) => |vm, this, args| {
        let Some(wanted) = args.first() else { return Ok(this.pop(vm)?.into()) };
        let wanted = count(vm, wanted, "negative array size")?;
        let start = this.len().saturating_sub(wanted);
        Ok(this.modify(vm)?.split_off(start).into())
    },
    "shift" (0..=1) => |vm, this, args| {
        let Some(wanted) = args.first() else { return Ok(this.shift(vm)?.into()) };
        vm.check_frozen(&this.into())?;
        let wanted = count(vm, wanted, "negative array size")?;
        (0..wanted.min(this.len())).map(|_| this.shift(vm)).collect()
    },
    "clear" (0) => |vm, this, _| assign(vm, this, Vec::new()),
    "replace" (1) => replace,
    "initialize_copy" (1) => replace,
    "delete" (1) => delete,
    "delete_if" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "delete_if");
        retain(vm, this, |vm, item| Ok(!accepts(vm, block, item)?)).map(|_| this.into())
    },
    "reject!" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "reject!");
        retain(vm, this, |vm, item| Ok(!accepts(vm, block, item)?))
    },
    "keep_if" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "keep_if");
        retain(vm, this, |vm, item| accepts(vm, block, item)).map(|_| this.into())
    },
    "select!" | "filter!" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "select!");
        retain(vm, this, |vm, item| accepts(vm, block, item))
    },
    "compact!" (0) => |vm, this, _| retain(vm, this, |_, item| Ok(!item.is_nil())),
    "uniq!" (0) => |vm, this, args| {
        vm.check_frozen(&this.into())?;
        let items = unique(vm, &this.into(), args.block)?;
        if items.len() == this.len() { Ok(Value::Nil) } else { assign(vm, this, items) }
    },
    "map!" | "collect!" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "map!");
        vm.check_frozen(&this.into())?;
        for (index, item) in this.iter().enumerate() {
            let result = block.call1(vm, &item)?;
            let mut items = this.modify(vm)?;
            let len = items.len().max(index + 1);
            items.resize(len, Value::Nil);
            items[index] = result;
        }
        Ok(this.into())
    },
    "sort!" (0) => |vm, this, args| {
        let items = sorted(vm, this.to_vec(), args.block)?;
        assign(vm, this, items)
    },
    "sort_by!" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "sort_by!");
        let items = sorted_by(vm, &this.into(), block)?;
        assign(vm, this, items)
    },
    "reverse" (0) => |vm, this, _| {
        reserve(vm, this.len()).map(|()| this.items().iter().rev().collect())
    },
    "reverse!" (0) => |vm, this, _| {
        reserve(vm, this.len())?;
        this.modify(vm)?.reverse();
        Ok(this.into())
    },
    "rotate" (0..=1) => |vm, this, args| rotated(vm, this, args).map(Value::from),
    "rotate!" (0..=1) => |vm, this, args| {
        let items = rotated(vm, this, args)?;
        assign(vm, this, items)
    },
    "flatten" (0..=1) => |vm, this, args| Ok(flattened(vm, this, args)?.items.into()),
    "flatten!" (0..=1) => |vm, this, args| {
        vm.check_frozen(&this.into())?;
        let flat = flattened(vm, this, args)?;
        if flat.met_array { assign(vm, this, flat.items) } else { Ok(Value::Nil) }
    },
}

/// Gives the array new items, and returns it.
pub(super) fn assign(vm: &mut Vm<'_>, array: &Array, items: Vec<Value>) -> Result {
    *array.modify(vm)? = items;
    Ok(array.into())
}

fn extend(vm: &mut Vm<'_>, array: &Array, added: &[Value]) -> Result {
    array.append(vm, added).map(|()| array.into())
}

fn replace(vm: &mut Vm<'_>, this: &Array, args: Args<'_>) -> Result {
    let items = vm.to_ary(&args[0])?.to_vec();
    reserve(vm, items.len())?;
    assign(vm, this, items)
}

/// Removes the items that `keep` refuses, also when it ends early. Returns the array if there were
/// any.
fn retain(
    vm: &mut Vm<'_>,
    array: &Array,
    mut keep: impl FnMut(&mut Vm<'_>, &Value) -> Result<bool>,
) -> Result {
    vm.check_frozen(&array.into())?;
    vm.steps(array.len() / 16)?;
    let (mut kept, mut seen) = (Vec::new(), 0);
    let outcome: Result<()> = array.iter().try_for_each(|item| {
        if keep(vm, &item)? {
            kept.push(item);
        }
        seen += 1;
        Ok(())
    });
    let changed = kept.len() < seen;
    if changed {
        kept.extend(array.iter().skip(seen));
        assign(vm, array, kept)?;
    }
    outcome.map(|()| changed.then_some(array).into())
}

fn delete(vm: &mut Vm<'_>, this: &Array, args: Args<'_>) -> Result {
    let (mut kept, mut deleted) = (Vec::new(), None);
    vm.steps(this.len() / 16)?;
    for item in this.iter() {
        if vm.equal(&item, &args[0])? { deleted = Some(item) } else { kept.push(item) }
    }
    match (deleted, args.block) {
        (Some(deleted), _) => assign(vm, this, kept).map(|_| deleted),
        (None, Some(block)) => block.call1(vm, &args[0]),
        (None, None) => Ok(Value::Nil),
    }
}

fn rotated(vm: &mut Vm<'_>, this: &Array, args: Args<'_>) -> Result<Vec<Value>> {
    let turns = args.first().map_or(Ok(1), |turns| vm.to_int(turns))?;
    reserve(vm, this.len())?;
    let mut items = this.to_vec();
    items.rotate_left(turns.checked_rem_euclid(this.len() as i64).unwrap_or(0) as usize);
    Ok(items)
}

#[derive(Default)]
struct Flat {
    items: Vec<Value>,
    met_array: bool,
}

impl Flat {
    /// A negative number of `levels` is no bound.
    fn add(&mut self, vm: &mut Vm<'_>, array: &Array, levels: i64) -> Result<()> {
        vm.steps(array.len() / 16)?;
        for item in array.iter() {
            let Some(inner) = (if levels == 0 { None } else { vm.try_ary(&item)? }) else {
                push(vm, &mut self.items, item)?;
                continue;
            };
            self.met_array = true;
            if levels > 0 {
                vm.nested(|vm| self.add(vm, &inner, levels - 1))?;
            } else if vm.visiting("flatten", &item, |vm| self.add(vm, &inner, levels))?.is_none() {
                return Err(vm.argument_error("tried to flatten recursive array"));
            }
        }
        Ok(())
    }
}

fn flattened(vm: &mut Vm<'_>, this: &Array, args: Args<'_>) -> Result<Flat> {
    let levels = args.given(0).map_or(Ok(-1), |levels| vm.to_int(levels))?;
    let mut flat = Flat::default();
    flat.add(vm, this, levels)?;
    Ok(flat)
}
