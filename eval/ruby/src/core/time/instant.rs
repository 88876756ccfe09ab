//! The instance methods of Time.

use bunraku_primitives::float::Rounding;
use bunraku_primitives::time::{Moment, SECOND, Zone};
use num_traits::ToPrimitive;

use super::calendar::{self, Stored, civil, fraction, make, moment, peer, show, to_nanos};
use super::{DATE, DATE_TIME, arguments, date};
use crate::core::numeric::Number;
use crate::core::text::ascii;
use crate::prelude::*;

methods! {
    pub(super) static METHODS for Value;
    "initialize" (0..=8) => |vm, this, args| {
        this.set_payload(Stored::new(arguments::new(vm, args)?));
        Ok(this.clone())
    },
    "to_i" | "tv_sec" (0) => |vm, this, _| {
        Ok((moment(vm, this)?.nanos.div_euclid(SECOND) as i64).into())
    },
    "to_f" (0) => |vm, this, _| Ok(seconds(moment(vm, this)?.nanos)),
    "to_r" (0) => |vm, this, _| Ok(fraction(moment(vm, this)?.nanos, SECOND).into()),
    "usec" | "tv_usec" (0) => |vm, this, _| Ok((civil(vm, this)?.nanosecond / 1000).into()),
    "nsec" | "tv_nsec" (0) => |vm, this, _| Ok(civil(vm, this)?.nanosecond.into()),
    "subsec" (0) => |vm, this, _| Ok(match civil(vm, this)?.nanosecond {
        0 => 0.into(),
        nanos => fraction(nanos.into(), SECOND).into(),
    }),
    "to_a" (0) => |vm, this, _| {
        let fields =
            ["sec", "min", "hour", "day", "month", "year", "wday", "yday", "isdst", "zone"];
        fields.into_iter().map(|field| vm.call(this, field, &[])).collect()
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
        make(vm, vm.class_of(this), Moment::utc(moment(vm, this)?.nanos))
    },
    "getlocal" (0..=1) => |vm, this, args| {
        let moved = arguments::in_zone(vm, moment(vm, this)?.nanos, args.given(0))?;
        make(vm, vm.class_of(this), moved)
    },
    "utc" | "gmtime" (0) => |vm, this, _| set_zone(vm, this, Zone::UTC),
    "localtime" (0..=1) => |vm, this, args| {
        let moved = arguments::in_zone(vm, moment(vm, this)?.nanos, args.given(0))?;
        set_zone(vm, this, moved.zone)
    },

    "+" (1) => |vm, this, args| match peer(vm, this, &args[0]) {
        Some(_) => Err(vm.type_error("time + time?")),
        None => shifted(vm, this, to_nanos(vm, &args[0], SECOND, Rounding::Floor)?),
    },
    "-" (1) => |vm, this, args| match peer(vm, this, &args[0]) {
        Some(other) => Ok(seconds(moment(vm, this)?.nanos - other)),
        None => shifted(vm, this, -to_nanos(vm, &args[0], SECOND, Rounding::Ceiling)?),
    },
    "round" (0..=1) => |vm, this, args| round(vm, this, args, Rounding::HalfUp),
    "floor" (0..=1) => |vm, this, args| round(vm, this, args, Rounding::Floor),
    "ceil" (0..=1) => |vm, this, args| round(vm, this, args, Rounding::Ceiling),

    "strftime" (1) => |vm, this, args| {
        let format = vm.to_text(&args[0])?;
        Ok(calendar::format(vm, &moment(vm, this)?, &format)?.into())
    },
    "to_s" (0) => |vm, this, _| show(vm, this, by_zone(vm, this, "%F %T UTC", "%F %T %z")?),
    "inspect" (0) => |vm, this, _| {
        let part = format!(".{:09}", civil(vm, this)?.nanosecond);
        let part = part.trim_end_matches('0').trim_end_matches('.');
        show(vm, this, &format!("%F %T{part} {}", by_zone(vm, this, "UTC", "%z")?))
    },
    "iso8601" | "xmlschema" (0..=1) => |vm, this, args| {
        let format = calendar::iso_format(vm, args, by_zone(vm, this, "Z", "%:z")?)?;
        show(vm, this, &format)
    },
    "rfc2822" | "rfc822" (0) => |vm, this, _| {
        show(vm, this, &format!("%a, %d %b %Y %T {}", by_zone(vm, this, "-0000", "%z")?))
    },

    "to_time" (0) => |_, this, _| Ok(this.clone()),
    "to_date" (0) => |vm, this, _| date::make(vm, &DATE, date::midnight(&moment(vm, this)?)),
    "to_datetime" (0) => |vm, this, _| date::make(vm, &DATE_TIME, moment(vm, this)?),
}

fn seconds(nanos: i128) -> Value {
    Number::Fraction(fraction(nanos, SECOND)).to_f64().into()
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

fn shifted(vm: &mut Vm<'_>, this: &Value, by: i128) -> Result {
    let Moment { nanos, zone } = moment(vm, this)?;
    let is_local = !zone.is_utc && !zone.name.is_empty();
    let nanos = nanos + by;
    let zone = if is_local { super::local_zone(vm, nanos)? } else { zone };
    make(vm, vm.class_of(this), Moment { nanos, zone })
}

fn round(vm: &mut Vm<'_>, this: &Value, args: Args<'_>, rounding: Rounding) -> Result {
    let places = args.given(0).map_or(Ok(0), |places| vm.to_int(places))?;
    if places < 0 {
        return Err(vm.argument_error("negative ndigits given"));
    }
    let (nanos, unit) = (civil(vm, this)?.nanosecond, 10i128.pow(9 - places.min(9) as u32));
    let units = rounding.divide(&nanos.into(), &unit.into()).to_i128().unwrap_or(0);
    shifted(vm, this, units * unit - i128::from(nanos))
}
