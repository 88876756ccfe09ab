//! What Time, Date and DateTime share: the payload, its fields, its order and its formats.

use std::cell::RefCell;

use bunraku_primitives::float::Rounding;
use bunraku_primitives::time::{Civil, DAY, Moment};
use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::DATE;
use crate::core::numeric::{Fraction, Number};
use crate::core::text::ascii;
use crate::prelude::*;

/// How far from 1970 a moment can be: about a thousand million years.
const MAX_NANOS: i128 = 365_000_000_000 * DAY;

/// The payload of all three classes. `Time#utc` and `localtime` change the zone in place.
pub(super) type Stored = RefCell<Moment>;

methods! {
    pub(super) static DAY_METHODS for Value;
    "year" (0) => |vm, this, _| Ok(civil(vm, this)?.year.into()),
    "month" | "mon" (0) => |vm, this, _| Ok(civil(vm, this)?.month.into()),
    "day" | "mday" (0) => |vm, this, _| Ok(civil(vm, this)?.day.into()),
    "wday" (0) => |vm, this, _| Ok(civil(vm, this)?.weekday.into()),
    "yday" (0) => |vm, this, _| Ok(u32::from(civil(vm, this)?.day_of_year).into()),
    "sunday?" (0) => |vm, this, _| Ok((civil(vm, this)?.weekday == 0).into()),
    "monday?" (0) => |vm, this, _| Ok((civil(vm, this)?.weekday == 1).into()),
    "tuesday?" (0) => |vm, this, _| Ok((civil(vm, this)?.weekday == 2).into()),
    "wednesday?" (0) => |vm, this, _| Ok((civil(vm, this)?.weekday == 3).into()),
    "thursday?" (0) => |vm, this, _| Ok((civil(vm, this)?.weekday == 4).into()),
    "friday?" (0) => |vm, this, _| Ok((civil(vm, this)?.weekday == 5).into()),
    "saturday?" (0) => |vm, this, _| Ok((civil(vm, this)?.weekday == 6).into()),
    "ctime" | "asctime" (0) => |vm, this, _| show(vm, this, "%c"),
    "httpdate" (0) => |vm, this, _| {
        let utc = Moment::utc(moment(vm, this)?.nanos);
        Ok(ascii(&format(vm, &utc, "%a, %d %b %Y %T GMT")?))
    },
    "initialize_copy" (1) => |vm, this, args| {
        this.set_payload(Stored::new(moment(vm, &args[0])?));
        Ok(this.clone())
    },
    "eql?" (1) => |vm, this, args| {
        Ok((peer(vm, this, &args[0]) == Some(moment(vm, this)?.nanos)).into())
    },
    "hash" (0) => |vm, this, _| Ok((moment(vm, this)?.nanos as i64).into()),
    "<=>" (1) => |vm, this, args| {
        let nanos = moment(vm, this)?.nanos;
        if vm.is_a(this, &DATE) && vm.is_a(&args[0], &NUMERIC) {
            return Err(vm.unsupported("comparing a date with a number"));
        }
        Ok(peer(vm, this, &args[0]).map(|other| nanos.cmp(&other) as i32).into())
    },
}

methods! {
    pub(super) static CLOCK_METHODS for Value;
    "hour" (0) => |vm, this, _| Ok(civil(vm, this)?.hour.into()),
    "min" (0) => |vm, this, _| Ok(civil(vm, this)?.minute.into()),
    "sec" (0) => |vm, this, _| Ok(civil(vm, this)?.second.into()),
}

/// An instance of `class` for `moment`.
pub(super) fn make(vm: &Vm<'_>, class: impl Into<Class>, moment: Moment) -> Result {
    if moment.nanos.unsigned_abs() > MAX_NANOS as u128 {
        return Err(too_distant(vm));
    }
    Ok(Value::native(class, Stored::new(moment)))
}

pub(super) fn too_distant(vm: &Vm<'_>) -> Error {
    vm.limit("a time is more than a thousand million years away")
}

pub(super) fn moment(vm: &Vm<'_>, this: &Value) -> Result<Moment> {
    Ok(this.payload::<Stored>().ok_or_else(|| vm.wrong_receiver(this))?.borrow().clone())
}

pub(super) fn civil(vm: &Vm<'_>, this: &Value) -> Result<Civil> {
    Ok(moment(vm, this)?.civil())
}

/// The moment of `other`, if both are times or both are dates.
pub(super) fn peer(vm: &Vm<'_>, this: &Value, other: &Value) -> Option<i128> {
    let stored =
        other.payload::<Stored>().filter(|_| vm.is_a(this, &DATE) == vm.is_a(other, &DATE))?;
    Some(stored.borrow().nanos)
}

pub(super) fn format(vm: &Vm<'_>, moment: &Moment, format: &str) -> Result<String> {
    moment.strftime(format).map_err(|error| vm.argument_error(error.to_string()))
}

pub(super) fn show(vm: &Vm<'_>, this: &Value, pattern: &str) -> Result {
    Ok(ascii(&format(vm, &moment(vm, this)?, pattern)?))
}

/// The format of ISO 8601, with as many places for the second as the argument asks for.
pub(super) fn iso_format(vm: &mut Vm<'_>, args: Args<'_>, zone: &str) -> Result<String> {
    Ok(match args.first().map_or(Ok(0), |places| vm.to_int(places))? {
        ..=0 => format!("%FT%T{zone}"),
        places => format!("%FT%T.%{places}N{zone}"),
    })
}

/// An argument that counts in a `unit` of so many nanoseconds.
pub(super) fn to_nanos(vm: &Vm<'_>, value: &Value, unit: i128, rounding: Rounding) -> Result<i128> {
    let number = Number::of(value).ok_or_else(|| {
        vm.type_error(format!("can't convert {} into an exact number", vm.kind_name(value)))
    })?;
    let (above, below) = number.need_exact(vm)?.into_raw();
    let nanos = rounding.divide(&(above * unit), &below).to_i128();
    nanos
        .filter(|nanos| nanos.unsigned_abs() <= 2 * MAX_NANOS as u128)
        .ok_or_else(|| too_distant(vm))
}

/// `nanos` counted in a `unit` of so many nanoseconds.
pub(super) fn fraction(nanos: i128, unit: i128) -> Fraction {
    Fraction::new(BigInt::from(nanos), BigInt::from(unit))
}
