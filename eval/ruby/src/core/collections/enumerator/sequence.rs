//! `Enumerator::ArithmeticSequence`, which `step` gives for numbers.

use super::{ENUMERATOR, Enumerator, describe};
use crate::core::collections::range::{count_steps, step_numbers};
use crate::core::collections::walk::items;
use crate::prelude::*;

pub(in crate::core::collections) static ARITHMETIC_SEQUENCE: NativeClass =
    NativeClass::class("Enumerator::ArithmeticSequence", &ENUMERATOR)
        .allocator(crate::core::objects::no_instances)
        .methods(&[&METHODS]);

/// The numbers of `range` in strides, which may lead down. The call that asks for them is how the
/// sequence shows itself.
pub(crate) fn arithmetic_sequence(
    receiver: &Value,
    method: &str,
    args: Args<'_>,
    range: Range,
    stride: Value,
) -> Value {
    let sequence = Enumerator {
        steps: Some((range.clone(), stride.clone())),
        ..Enumerator::new(receiver, method, args)
    };
    let run = move |vm: &mut Vm<'_>, _: &Value, out: &Proc| {
        step_numbers(vm, &range, &stride, out).map(Value::from)
    };
    Value::native(&ARITHMETIC_SEQUENCE, sequence.generating(run))
}

methods! {
    static METHODS for Value;
    "begin" (0) => |vm, this, _| Ok(steps(vm, this)?.0.start().into()),
    "end" (0) => |vm, this, _| Ok(steps(vm, this)?.0.end().into()),
    "exclude_end?" (0) => |vm, this, _| Ok(steps(vm, this)?.0.is_exclusive().into()),
    "step" (0) => |vm, this, _| Ok(steps(vm, this)?.1),
    "size" (0) => |vm, this, _| {
        steps(vm, this).and_then(|(range, stride)| count_steps(vm, &range, &stride))
    },
    "each" (0) => |vm, this, args| {
        let (range, stride) = steps(vm, this)?;
        args.block.iter().try_for_each(|block| step_numbers(vm, &range, &stride, block))?;
        Ok(this.clone())
    },
    "last" (0..=1) => |vm, this, args| {
        if steps(vm, this)?.0.end().is_nil() {
            let message = "cannot get the last element of endless arithmetic sequence";
            return Err(vm.error(&RANGE_ERROR, message));
        }
        let all = items(vm, this)?;
        vm.call_with(&all.into(), name!("last"), args)
    },
    "==" | "===" | "eql?" (1) => |vm, this, args| {
        let Ok(other) = steps(vm, &args[0]) else { return Ok(false.into()) };
        let own = steps(vm, this)?;
        Ok(vm.equal(&Value::pair(own.0, own.1), &Value::pair(other.0, other.1))?.into())
    },
    "hash" (0) => |vm, this, _| {
        let (range, stride) = steps(vm, this)?;
        vm.call(&Value::pair(range, stride), name!("hash"), &[])
    },
    "inspect" | "to_s" (0) => |vm, this, _| {
        let (receiver, call) = describe(vm, this)?;
        Ok(match receiver.contains("..") {
            true => format!("(({receiver}).{call})").into(),
            false => format!("({receiver}.{call})").into(),
        })
    },
}

fn steps(vm: &Vm<'_>, this: &Value) -> Result<(Range, Value)> {
    let steps = this.payload::<Enumerator>().and_then(|enumerator| enumerator.steps.clone());
    steps.ok_or_else(|| vm.wrong_receiver(this))
}
