//! `next` and `peek`, by reading ahead.
//!
//! MRI suspends the walk on a fiber, which this evaluator does not have. A walk through built-in
//! values has no effects, so it is simply run again, twice as far, when the items read are used up.
//! One that runs Ruby code is run only once, ahead of its time.

use std::ops::ControlFlow;

use super::Enumerator;
use crate::Unwind;
use crate::prelude::*;

/// How many items are read from Ruby code.
const READ_AHEAD: usize = 1_000;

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
    !matches!(this, Value::Object(_) | Value::Class(_))
}

/// The values of the next yield, after which the cursor moves on by `distance`.
pub(super) fn advance(vm: &mut Vm<'_>, this: &Value, distance: usize) -> Result<Vec<Value>> {
    let cursor = &vm.payload::<Enumerator>(this)?.cursor;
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
        let wanted = match position {
            _ if is_repeatable(vm, this) => 2 * position + 1,
            0 => READ_AHEAD,
            _ => {
                return Err(vm.unsupported(format!(
                    "`next` for more than {READ_AHEAD} items that Ruby code yields"
                )));
            }
        };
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
