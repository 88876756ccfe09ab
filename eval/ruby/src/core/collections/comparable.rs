//! `Comparable`.

use crate::prelude::*;

/// `Comparable`.
pub static COMPARABLE: NativeClass = NativeClass::module("Comparable").methods(&[&METHODS]);

methods! {
    static METHODS for Value;
    "<" (1) => |vm, this, args| Ok(vm.compare(this, &args[0])?.is_lt().into()),
    "<=" (1) => |vm, this, args| Ok(vm.compare(this, &args[0])?.is_le().into()),
    ">" (1) => |vm, this, args| Ok(vm.compare(this, &args[0])?.is_gt().into()),
    ">=" (1) => |vm, this, args| Ok(vm.compare(this, &args[0])?.is_ge().into()),
    "==" (1) => |vm, this, args| {
        if this.is_same(&args[0]) {
            return Ok(true.into());
        }
        // `Object#<=>` asks `==` in turn.
        let order = vm.visiting_pair("Comparable#==", this, &args[0], |vm| {
            vm.partial_compare(this, &args[0])
        })?;
        Ok(order.flatten().is_some_and(|order| order.is_eq()).into())
    },
    "between?" (2) => |vm, this, args| {
        Ok((vm.compare(this, &args[0])?.is_ge() && vm.compare(this, &args[1])?.is_le()).into())
    },
    "clamp" (1..=2) => clamp,
}

fn clamp(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    let (least, most) = match args.values {
        [least, most] => (least, most),
        [Value::Range(range)] if range.is_exclusive() && !range.end().is_nil() => {
            return Err(vm.argument_error("cannot clamp with an exclusive range"));
        }
        [Value::Range(range)] => (range.start(), range.end()),
        _ => {
            return Err(vm.type_error(format!(
                "wrong argument type {} (expected Range)",
                vm.class_name(&args[0])
            )));
        }
    };
    if !least.is_nil() && !most.is_nil() && vm.compare(least, most)?.is_gt() {
        let order = if vm.has(Change::Reworded) { "less than or equal to" } else { "smaller than" };
        return Err(vm.argument_error(format!("min argument must be {order} max argument")));
    }
    if !least.is_nil() && vm.compare(this, least)?.is_lt() {
        return Ok(least.clone());
    }
    Ok(if !most.is_nil() && vm.compare(this, most)?.is_gt() { most } else { this }.clone())
}
