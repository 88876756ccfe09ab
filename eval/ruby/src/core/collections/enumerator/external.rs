//! `next` and `peek`, by reading ahead.
//!
//! MRI suspends the walk on a fiber, which this evaluator does not have. A walk through built-in
//! values has no effects, so it is simply run again, twice as far, when the items read are used up.
//! Ruby code could notice being run early or twice, so it is only asked for its first item.

use std::ops::ControlFlow;

use super::Enumerator;
use crate::Unwind;
use crate::prelude::*;

#[derive(Clone, Default)]
pub(super) struct Cursor {
    /// The values of each yield so far.
    read: Vec<Vec<Value>>,
    position: usize,
    /// The result of the walk or the exception that ended it, once it has ended.
    end: Option<std::result::Result<Value, Value>>,
}

methods! {
    pub(super) static METHODS for Value;
    "next" (0) => |vm, this, _| Ok(Args::new(&advance(vm, this, 1)?).packed()),
    "peek" (0) => |vm, this, _| Ok(Args::new(&advance(vm, this, 0)?).packed()),
    "next_values" (0) => |vm, this, _| advance(vm, this, 1).map(Value::from),
    "peek_values" (0) => |vm, this, _| advance(vm, this, 0).map(Value::from),
    "rewind" (0) => |vm, this, _| {
        let enumerator = vm.payload::<Enumerator>(this)?;
        vm.try_call(&enumerator.receiver, name!("rewind"), &[])?;
        enumerator.cursor.take();
        Ok(this.clone())
    },
}

/// Whether the walk can be run again without anyone noticing.
fn is_repeatable(vm: &Vm<'_>, mut this: &Value) -> bool {
    while let Some(enumerator) = this.payload::<Enumerator>() {
        if enumerator.generator.is_some() && !vm.is_a(this, &super::ARITHMETIC_SEQUENCE) {
            return false;
        }
        this = &enumerator.receiver;
    }
    !matches!(this, Value::Object(_) | Value::Class(_)) || vm.class_of(this).is(&crate::stdlib::SET)
}

/// The values of the next yield, after which the cursor moves on by `distance`.
pub(super) fn advance(vm: &mut Vm<'_>, this: &Value, distance: usize) -> Result<Vec<Value>> {
    let Enumerator { receiver, method, generator, cursor, .. } = vm.payload(this)?;
    // An array may change between two calls, so its items are not read ahead.
    if let (Value::Array(array), "each", None) = (receiver, method.as_str(), generator) {
        let mut held = cursor.borrow_mut();
        match array.get(held.position).filter(|_| held.end.is_none()) {
            Some(item) => {
                held.position += distance;
                return Ok(vec![item]);
            }
            None => held.end = Some(Ok(receiver.clone())),
        }
    }
    loop {
        let mut held = cursor.borrow_mut();
        let position = held.position;
        match (held.read.get(position).cloned(), held.end.clone()) {
            (Some(values), _) => {
                held.position += distance;
                return Ok(values);
            }
            (None, Some(Ok(result))) => {
                return Err(vm.error_with(
                    &STOP_ITERATION,
                    "iteration reached an end",
                    &[("result", result)],
                ));
            }
            (None, Some(Err(exception))) => {
                *held = Cursor::default();
                return Err(vm.raise(exception));
            }
            (None, None) => drop(held),
        }
        if position > 0 && !is_repeatable(vm, this) {
            return Err(vm.unsupported("`next` past the first item of an enumerator of Ruby code"));
        }
        let wanted = 2 * position + 1;
        let fresh = read(vm, this, wanted)?;
        cursor.replace(Cursor { position, ..fresh });
    }
}

fn read(vm: &mut Vm<'_>, this: &Value, wanted: usize) -> Result<Cursor> {
    vm.check_length(wanted)?;
    let mut read = Vec::new();
    let outcome = vm.call_with_closure(this, name!("each"), Args::default(), |_, yielded| {
        read.push(yielded.to_vec());
        Ok(if read.len() < wanted {
            ControlFlow::Continue(Value::Nil)
        } else {
            ControlFlow::Break(Value::Nil)
        })
    });
    let end = match outcome.map_err(Error::into_unwind) {
        Ok(result) => (read.len() < wanted).then_some(Ok(result)),
        Err(Unwind::Exception(exception)) => Some(Err(exception)),
        Err(other) => return Err(other.into()),
    };
    Ok(Cursor { read, position: 0, end })
}
