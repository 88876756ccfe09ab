//! The part of a Time that is finer than a nanosecond.
//!
//! Ruby keeps the exact value of any float that goes into a time, so that `Time.at(1.2).to_f` is
//! `1.2` again. Few times have such a part, so it is a hidden instance variable beside the payload.

use bunraku_primitives::time::{Moment, SECOND};
use num_bigint::BigInt;
use num_traits::{ToPrimitive, Zero};

use super::calendar::{make, moment, too_distant};
use crate::core::numeric::{Fraction, Number};
use crate::prelude::*;

/// A number of nanoseconds.
pub(super) type Nanos = Fraction;

/// An argument that counts in a `unit` of so many nanoseconds.
pub(super) fn argument(vm: &mut Vm<'_>, value: &Value, unit: i128) -> Result<Nanos> {
    let converted = match value {
        Value::Object(_)
            if Number::of(value).is_none() && vm.responds_to(value, name!("to_int"))? =>
        {
            vm.try_call(value, name!("to_r"), &[])?
                .map_or_else(|| vm.call(value, name!("to_int"), &[]), Ok)?
        }
        _ => value.clone(),
    };
    let number = Number::of(&converted).ok_or_else(|| {
        vm.type_error(format!("can't convert {} into an exact number", vm.kind_name(value)))
    })?;
    Ok(number.need_exact(vm)? * BigInt::from(unit))
}

/// The whole nanoseconds in `nanos`.
pub(super) fn whole(vm: &Vm<'_>, nanos: &Nanos) -> Result<i128> {
    let whole = nanos.floor().to_integer().to_i128();
    whole.filter(|whole| whole.unsigned_abs() < 1 << 100).ok_or_else(|| too_distant(vm))
}

/// The part of `time` that its payload lacks.
pub(super) fn rest(time: &Value) -> Nanos {
    let rest = time.header().and_then(|header| header.variable(name!("rest")));
    rest.as_ref().and_then(Value::payload).cloned().unwrap_or_else(Nanos::zero)
}

/// Gives a new `time` the part of `nanos` that is not whole.
pub(super) fn with_rest(vm: &mut Vm<'_>, time: Value, nanos: &Nanos) -> Result {
    if !nanos.is_integer() {
        vm.set_instance_variable(&time, name!("rest"), (nanos - nanos.floor()).into())?;
    }
    Ok(time)
}

/// A time at `moment`, and the part of `nanos` that is not whole after it.
pub(super) fn time(
    vm: &mut Vm<'_>,
    class: impl Into<Class>,
    moment: Moment,
    nanos: &Nanos,
) -> Result {
    make(vm, class, moment).and_then(|time| with_rest(vm, time, nanos))
}

/// The nanoseconds from 1970 to `time`.
pub(super) fn nanos(vm: &Vm<'_>, time: &Value) -> Result<Nanos> {
    Ok(rest(time) + BigInt::from(moment(vm, time)?.nanos))
}

pub(super) fn seconds(nanos: Nanos) -> Fraction {
    nanos / BigInt::from(SECOND)
}
