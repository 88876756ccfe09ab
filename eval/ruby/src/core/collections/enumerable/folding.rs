//! The methods of `Enumerable` that fold all items into one value.

use super::super::mapped;
use super::super::range::is_number;
use super::super::walk::{MORE, each_item};
use crate::prelude::*;

methods! {
    pub(super) static METHODS for Value;
    "inject" | "reduce" (0..=2) => inject,
    "sum" (0..=1) => sum,
    "each_with_object" (1) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "each_with_object");
        each_item(vm, this, |vm, item| block.call(vm, &[item, args.at(0)]).map(drop))?;
        Ok(args.at(0))
    },
    "to_h" (0..) => to_h,
    "tally" (0..=1) => |vm, this, args| {
        let counts = args.first().map_or_else(|| Ok(Hash::new()), |counts| vm.to_hash(counts))?;
        each_item(vm, this, |vm, item| match counts.get(vm, &item)?.unwrap_or(Value::Int(0)) {
            Value::Int(count) => counts.insert(vm, item, count.saturating_add(1).into()),
            other => Err(vm.type_error(format!(
                "wrong argument type {} (expected Integer)",
                vm.kind_name(&other)
            ))),
        })?;
        Ok(counts.into())
    },
}

fn inject(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    let (mut total, operation) = match (args.values, args.block) {
        ([], None) if vm.has(Change::CheckedFolding) => return Err(vm.arity_error(0, 1, 2, "")),
        ([], None) => {
            (None, Proc::native(2, |vm, _| Err(vm.error(&LOCAL_JUMP_ERROR, "no block given"))))
        }
        ([start, operator], _) => (Some(start.clone()), Proc::symbol(vm.to_name(operator)?)),
        ([operator], None) => (None, Proc::symbol(vm.to_name(operator)?)),
        _ => (args.first().cloned(), args.need_block(vm)?.clone()),
    };
    each_item(vm, this, |vm, item| {
        total = Some(match total.take() {
            Some(total) => operation.call(vm, &[total, item])?,
            None => item,
        });
        Ok(())
    })?;
    Ok(total.into())
}

/// A sum that makes up for the rounding of floats by the method of Kahan and Babuška, as MRI does.
struct Sum {
    total: Value,
    /// What rounding has lost, while the total is a float.
    lost: f64,
}

impl Sum {
    fn add(&mut self, vm: &mut Vm<'_>, item: Value) -> Result<()> {
        self.total = match (&self.total, &item) {
            (Value::Int(total), Value::Int(item)) if let Some(total) = total.checked_add(*item) => {
                total.into()
            }
            (Value::Float(_), other) | (other, Value::Float(_)) if is_number(other) => {
                let (before, item) = (vm.to_float(&self.total)?, vm.to_float(&item)?);
                let after = before + item;
                if before.is_finite() && item.is_finite() {
                    self.lost += if before.abs() >= item.abs() {
                        before - after + item
                    } else {
                        item - after + before
                    };
                }
                after.into()
            }
            _ => vm.call(&self.take(), name!("+"), &[item])?,
        };
        Ok(())
    }

    fn take(&mut self) -> Value {
        match std::mem::take(&mut self.total) {
            Value::Float(total) if self.lost != 0.0 => {
                (total.get() + std::mem::take(&mut self.lost)).into()
            }
            total => total,
        }
    }
}

pub(in crate::core::collections) fn sum(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    let mut sum = Sum { total: args.first().cloned().unwrap_or(Value::Int(0)), lost: 0.0 };
    each_item(vm, this, |vm, item| {
        mapped(vm, args.block, item).and_then(|item| sum.add(vm, item))
    })?;
    Ok(sum.take())
}

/// The key and value that `to_h` makes of `row`. The messages of an array name its `position`.
pub(in crate::core::collections) fn pair_of(
    vm: &mut Vm<'_>,
    row: &Value,
    position: Option<usize>,
) -> Result<(Value, Value)> {
    let Some(pair) = vm.try_ary(row)? else {
        let place = position.map(|position| format!(" at {position}")).unwrap_or_default();
        return Err(vm.type_error(format!(
            "wrong element type {}{place} (expected array)",
            if position.is_some() { vm.class_name(row) } else { vm.kind_name(row) }
        )));
    };
    match (&*pair.items(), position) {
        ([key, value], _) => Ok((key.clone(), value.clone())),
        (other, Some(at)) => Err(vm.argument_error(format!(
            "wrong array length at {at} (expected 2, was {})",
            other.len()
        ))),
        (other, None) => Err(vm.argument_error(format!(
            "element has wrong array length (expected 2, was {})",
            other.len()
        ))),
    }
}

fn to_h(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    let hash = Hash::new();
    let mut position = matches!(this, Value::Array(_)).then_some(0);
    vm.check_arity(args.len(), 0, if position.is_some() { 0 } else { usize::MAX })?;
    super::super::walk::walk_with(vm, this, args, &mut |vm, yielded| {
        let row =
            args.block.map_or_else(|| Ok(yielded.packed()), |block| block.call(vm, &yielded))?;
        let (key, value) = pair_of(vm, &row, position)?;
        position = position.map(|position| position + 1);
        hash.store(vm, key, value).and(MORE)
    })?;
    Ok(hash.into())
}
