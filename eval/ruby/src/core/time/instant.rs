//! The instance methods of Time.

use bunraku_primitives::float::Rounding;
use bunraku_primitives::time::{Moment, SECOND, Zone};
use num_bigint::BigInt;

use super::calendar::{self, Stored, civil, moment, peer, show};
use super::exact::{self, Nanos};
use super::{DATE, DATE_TIME, arguments, date};
use crate::core::numeric::Number;
use crate::core::text::ascii;
use crate::prelude::*;

methods! {
    pub(super) static METHODS for Value;
    "initialize" (0..=8) => |vm, this, args| {
        let (moment, nanos) = arguments::new(vm, args)?;
        this.set_payload(Stored::new(moment));
        exact::with_rest(vm, this.clone(), &nanos)
    },
    "<=>" (1) => |vm, this, args| match peer(vm, this, &args[0]) {
        Some(other) => {
            let own = (moment(vm, this)?.nanos, exact::rest(this));
            Ok((own.cmp(&(other, exact::rest(&args[0]))) as i32).into())
        }
        None => vm.inverse_compare(this, &args[0]),
    },
    "eql?" (1) => |vm, this, args| {
        let is_same_nanosecond = peer(vm, this, &args[0]) == Some(moment(vm, this)?.nanos);
        Ok((is_same_nanosecond && exact::rest(this) == exact::rest(&args[0])).into())
    },
    "to_i" | "tv_sec" (0) => |vm, this, _| {
        Ok((moment(vm, this)?.nanos.div_euclid(SECOND) as i64).into())
    },
    "to_f" (0) => |vm, this, _| exact::nanos(vm, this).map(float_seconds),
    "to_r" (0) => |vm, this, _| Ok(exact::seconds(exact::nanos(vm, this)?).into()),
    "usec" | "tv_usec" (0) => |vm, this, _| Ok((civil(vm, this)?.nanosecond / 1000).into()),
    "nsec" | "tv_nsec" (0) => |vm, this, _| Ok(civil(vm, this)?.nanosecond.into()),
    "subsec" (0) => |vm, this, _| {
        let part = exact::seconds(within_second(vm, this)?);
        Ok(if part.is_integer() { 0.into() } else { part.into() })
    },
    "to_a" (0) => |vm, this, _| {
        let fields =
            ["sec", "min", "hour", "day", "month", "year", "wday", "yday", "isdst", "zone"];
        fields.into_iter().map(|field| vm.call(this, field, &[])).collect()
    },

    "deconstruct_keys" (1) => |vm, this, args| {
        let all = Hash::new();
        for key in "year month day yday wday hour min sec subsec dst zone".split(' ') {
            let value = vm.call(this, if key == "dst" { "dst?" } else { key }, &[])?;
            all.store(vm, Value::symbol(key), value)?;
        }
        match &args[0] {
            Value::Array(keys) => vm.call(&all.into(), name!("slice"), &keys.to_vec()),
            other => crate::core::collections::deconstruct_keys(vm, &all, other),
        }
    },

    "zone" (0) => |vm, this, _| {
        let name = moment(vm, this)?.zone.name;
        Ok((!name.is_empty()).then(|| ascii(&name)).into())
    },
    "utc_offset" | "gmt_offset" | "gmtoff" (0) => |vm, this, _| {
        Ok(moment(vm, this)?.zone.offset.into())
    },
    "utc?" | "gmt?" (0) => |vm, this, _| Ok(moment(vm, this)?.zone.is_utc.into()),
    "dst?" | "isdst" (0) => |vm, this, _| Ok(moment(vm, this)?.zone.is_dst.into()),
    "getutc" | "getgm" (0) => |vm, this, _| {
        let moved = Moment::utc(moment(vm, this)?.nanos);
        exact::time(vm, vm.class_of(this), moved, &exact::rest(this))
    },
    "getlocal" (0..=1) => |vm, this, args| {
        let moved = arguments::in_zone(vm, moment(vm, this)?.nanos, args.given(0))?;
        exact::time(vm, vm.class_of(this), moved, &exact::rest(this))
    },
    "utc" | "gmtime" (0) => |vm, this, _| set_zone(vm, this, Zone::UTC),
    "localtime" (0..=1) => |vm, this, args| {
        let zone = moment(vm, this)?.zone;
        if args.given(0).is_none() && !zone.is_utc && !zone.name.is_empty() {
            return Ok(this.clone());
        }
        let moved = arguments::in_zone(vm, moment(vm, this)?.nanos, args.given(0))?;
        set_zone(vm, this, moved.zone)
    },

    "+" (1) => |vm, this, args| match peer(vm, this, &args[0]) {
        Some(_) => Err(vm.type_error("time + time?")),
        None => exact::argument(vm, &args[0], SECOND).and_then(|by| shifted(vm, this, by)),
    },
    "-" (1) => |vm, this, args| match peer(vm, this, &args[0]) {
        Some(_) => Ok(float_seconds(exact::nanos(vm, this)? - exact::nanos(vm, &args[0])?)),
        None => exact::argument(vm, &args[0], SECOND).and_then(|by| shifted(vm, this, -by)),
    },
    "round" (0..=1) => |vm, this, args| round(vm, this, args, Rounding::HalfUp),
    "floor" (0..=1) => |vm, this, args| round(vm, this, args, Rounding::Floor),
    "ceil" (0..=1) => |vm, this, args| round(vm, this, args, Rounding::Ceiling),

    "strftime" (1) => |vm, this, args| {
        let format = vm.to_text(&args[0])?;
        need_no_rest(vm, this, &format)?;
        Ok(calendar::format(vm, &moment(vm, this)?, &format)?.into())
    },
    "to_s" (0) => |vm, this, _| show(vm, this, by_zone(vm, this, "%F %T UTC", "%F %T %z")?),
    "inspect" (0) => |vm, this, _| {
        let part = format!(".{:09}", civil(vm, this)?.nanosecond);
        let part = match exact::rest(this).is_integer() {
            true => part.trim_end_matches('0').trim_end_matches('.').to_owned(),
            false => format!(" {}", exact::seconds(within_second(vm, this)?)),
        };
        show(vm, this, &format!("%F %T{part} {}", by_zone(vm, this, "UTC", "%z")?))
    },
    "iso8601" | "xmlschema" (0..=1) => |vm, this, args| {
        let format = calendar::iso_format(vm, args, by_zone(vm, this, "Z", "%:z")?)?;
        need_no_rest(vm, this, &format).and_then(|()| show(vm, this, &format))
    },
    "rfc2822" | "rfc822" (0) => |vm, this, _| {
        show(vm, this, &format!("%a, %d %b %Y %T {}", by_zone(vm, this, "-0000", "%z")?))
    },

    "to_time" (0) => |_, this, _| Ok(this.clone()),
    "to_date" (0) => |vm, this, _| date::make(vm, &DATE, date::midnight(&moment(vm, this)?)),
    "to_datetime" (0) => |vm, this, _| date::make(vm, &DATE_TIME, moment(vm, this)?),
}

fn float_seconds(nanos: Nanos) -> Value {
    Number::Fraction(exact::seconds(nanos)).to_f64().into()
}

fn within_second(vm: &Vm<'_>, this: &Value) -> Result<Nanos> {
    Ok(exact::rest(this) + BigInt::from(civil(vm, this)?.nanosecond))
}

/// Refuses a format that would show more of a second than the payload has.
fn need_no_rest(vm: &Vm<'_>, this: &Value, format: &str) -> Result<()> {
    let is_too_fine = |directive: &str| {
        let width = directive.trim_start_matches(['-', '_', '^', '#', '0']);
        let rest = width.trim_start_matches(|c: char| c.is_ascii_digit());
        width.len() - rest.len() > 1 && rest.starts_with(['N', 'L'])
    };
    if !exact::rest(this).is_integer() && format.split('%').skip(1).any(is_too_fine) {
        return Err(vm.unsupported("showing a time to less than a nanosecond"));
    }
    Ok(())
}

fn by_zone(
    vm: &Vm<'_>,
    this: &Value,
    utc: &'static str,
    other: &'static str,
) -> Result<&'static str> {
    Ok(if moment(vm, this)?.zone.is_utc { utc } else { other })
}

fn set_zone(vm: &mut Vm<'_>, this: &Value, zone: Zone) -> Result {
    if moment(vm, this)?.zone != zone {
        vm.check_frozen(this)?;
        vm.payload::<Stored>(this)?.borrow_mut().zone = zone;
    }
    Ok(this.clone())
}

fn shifted(vm: &mut Vm<'_>, this: &Value, by: Nanos) -> Result {
    let (zone, precise) = (moment(vm, this)?.zone, exact::nanos(vm, this)? + by);
    let (nanos, is_local) = (exact::whole(vm, &precise)?, !zone.is_utc && !zone.name.is_empty());
    let zone = if is_local { super::local_zone(vm, nanos)? } else { zone };
    exact::time(vm, &TIME, Moment { nanos, zone }, &precise)
}

fn round(vm: &mut Vm<'_>, this: &Value, args: Args<'_>, rounding: Rounding) -> Result {
    let places = args.given(0).map_or(Ok(0), |places| vm.to_int(places))?;
    if places < 0 {
        return Err(vm.argument_error("negative ndigits given"));
    }
    // No float has more places than this.
    let unit = Nanos::new(SECOND.into(), BigInt::from(10).pow(places.min(1100) as u32));
    let part = within_second(vm, this)?;
    let units = &part / &unit;
    shifted(vm, this, unit * rounding.divide(units.numer(), units.denom()) - part)
}
