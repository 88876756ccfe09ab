//! The instance methods of Date and DateTime.

use bunraku_primitives::float::Rounding;
use bunraku_primitives::time::{self, DAY, Moment, SECOND, Zone, days_from_civil};

use super::calendar::{self, civil, fraction, moment, peer, show};
use super::{DATE, DATE_TIME, arguments};
use crate::core::numeric::Number;
use crate::core::text::ascii;
use crate::prelude::*;

/// The Julian day on which Ruby's dates change to the Gregorian calendar: 15 October 1582.
pub(super) const ITALY: i64 = 2_299_161;
/// The Julian day of 1 January 1970.
pub(super) const EPOCH: i64 = 2_440_588;

methods! {
    pub(super) static METHODS for Value;
    "jd" (0) => |vm, this, _| Ok(julian_day(&moment(vm, this)?).into()),
    "mjd" (0) => |vm, this, _| Ok((julian_day(&moment(vm, this)?) - 2_400_001).into()),
    "ld" (0) => |vm, this, _| Ok((julian_day(&moment(vm, this)?) - ITALY + 1).into()),
    "ajd" (0) => |vm, this, _| {
        Ok(fraction(moment(vm, this)?.nanos + i128::from(EPOCH) * DAY - DAY / 2, DAY).into())
    },
    "day_fraction" (0) => |vm, this, _| match moment(vm, this)?.local_nanos().rem_euclid(DAY) {
        0 if !vm.is_a(this, &DATE_TIME) => Ok(0.into()),
        nanos => Ok(fraction(nanos, DAY).into()),
    },
    "cwyear" (0) => |vm, this, _| number(vm, this, "%G"),
    "cweek" (0) => |vm, this, _| number(vm, this, "%V"),
    "cwday" (0) => |vm, this, _| number(vm, this, "%u"),
    "leap?" (0) => |vm, this, _| Ok((days_in_month(civil(vm, this)?.year as i32, 2) == 29).into()),
    "gregorian?" (0) => |_, _, _| Ok(true.into()),
    "julian?" | "infinite?" (0) => |_, _, _| Ok(false.into()),

    "+" (1) => |vm, this, args| add_days(vm, this, &args[0], 1),
    "-" (1) => |vm, this, args| match peer(vm, this, &args[0]) {
        Some(other) => Ok(fraction(moment(vm, this)?.nanos - other, DAY).into()),
        None => add_days(vm, this, &args[0], -1),
    },
    "succ" | "next" (0) => |vm, this, _| add_days(vm, this, &1.into(), 1),
    "next_day" (0..=1) => |vm, this, args| add_days(vm, this, &count(args), 1),
    "prev_day" (0..=1) => |vm, this, args| add_days(vm, this, &count(args), -1),
    ">>" | "next_month" (0..=1) => |vm, this, args| add_months(vm, this, &count(args), 1),
    "<<" | "prev_month" (0..=1) => |vm, this, args| add_months(vm, this, &count(args), -1),
    "next_year" (0..=1) => |vm, this, args| add_months(vm, this, &count(args), 12),
    "prev_year" (0..=1) => |vm, this, args| add_months(vm, this, &count(args), -12),
    "===" (1) => |vm, this, args| {
        if vm.is_a(&args[0], &NUMERIC) {
            let day = julian_day(&moment(vm, this)?).into();
            return vm.equal(&day, &args[0]).map(Value::from);
        }
        let other = peer(vm, this, &args[0]).and_then(|_| moment(vm, &args[0]).ok());
        Ok((other.as_ref().map(julian_day) == Some(julian_day(&moment(vm, this)?))).into())
    },
    "step" (1..=2) => |vm, this, args| step(vm, this, args, "step", count(args.skip(1))),
    "upto" (1) => |vm, this, args| step(vm, this, args, "upto", 1.into()),
    "downto" (1) => |vm, this, args| step(vm, this, args, "downto", (-1).into()),

    "strftime" (0..=1) => |vm, this, args| {
        let Some(format) = args.first() else { return vm.call(this, name!("to_s"), &[]) };
        let (format, moment) = (vm.to_text(format)?, moment(vm, this)?);
        // Dates have two directives that Time lacks.
        let milliseconds = moment.nanos.div_euclid(SECOND / 1000).to_string();
        let expand =
            |part: &str| part.replace("%Q", &milliseconds).replace("%+", "%a %b %e %T %Z %Y");
        let format = format.split("%%").map(expand).collect::<Vec<_>>().join("%%");
        Ok(calendar::format(vm, &moment, &format)?.into())
    },
    "to_s" | "iso8601" | "xmlschema" (0) => |vm, this, _| show(vm, this, "%F"),
    "rfc3339" (0) => |vm, this, _| show(vm, this, "%FT%T%:z"),
    "rfc2822" | "rfc822" (0) => |vm, this, _| show(vm, this, "%a, %-d %b %Y %T %z"),
    "inspect" (0) => |vm, this, _| {
        let (Moment { nanos, zone }, text) = (moment(vm, this)?, vm.to_s(this)?);
        let (day, rest) = (julian_day(&Moment::utc(nanos)), nanos.rem_euclid(DAY));
        let inner =
            format!("({day}j,{}s,{}n),{:+}s,{ITALY}j", rest / SECOND, rest % SECOND, zone.offset);
        Ok(ascii(&format!("#<{}: {text} ({inner})>", vm.class_name(this))))
    },

    "to_date" (0) => |vm, this, _| make(vm, &DATE, midnight(&moment(vm, this)?)),
    "to_datetime" (0) => |vm, this, _| make(vm, &DATE_TIME, moment(vm, this)?),
    "to_time" (0) => |vm, this, _| {
        let start = arguments::on_clocks_of(vm, midnight(&moment(vm, this)?).nanos, None)?;
        calendar::make(vm, &TIME, start)
    },
}

methods! {
    pub(super) static DATE_TIME_METHODS for Value;
    "minute" (0) => |vm, this, _| Ok(civil(vm, this)?.minute.into()),
    "second" (0) => |vm, this, _| Ok(civil(vm, this)?.second.into()),
    "sec_fraction" | "second_fraction" (0) => |vm, this, _| {
        Ok(fraction(civil(vm, this)?.nanosecond.into(), SECOND).into())
    },
    "offset" (0) => |vm, this, _| {
        Ok(fraction(moment(vm, this)?.zone.offset.into(), DAY / SECOND).into())
    },
    "zone" (0) => |vm, this, _| show(vm, this, "%:z"),
    "new_offset" (0..=1) => |vm, this, args| {
        let zone = Zone::fixed(args.first().map_or(Ok(0), |offset| to_offset(vm, offset))?);
        make(vm, vm.class_of(this), Moment { zone, ..moment(vm, this)? })
    },
    "to_s" (0) => |vm, this, _| show(vm, this, "%FT%T%:z"),
    "iso8601" | "xmlschema" | "rfc3339" (0..=1) => |vm, this, args| {
        calendar::iso_format(vm, args, "%:z").and_then(|format| show(vm, this, &format))
    },
    "to_time" (0) => |vm, this, _| {
        let Moment { nanos, zone } = moment(vm, this)?;
        calendar::make(vm, &TIME, Moment { nanos, zone: Zone::fixed(zone.offset) })
    },
}

/// A Date or DateTime. Its zone is named by its offset.
pub(super) fn make(vm: &Vm<'_>, class: impl Into<Class>, moment: Moment) -> Result {
    if julian_day(&moment) < ITALY {
        return Err(vm.unsupported("a date in the Julian calendar"));
    }
    let minutes = moment.zone.offset.abs() / 60;
    let sign = if moment.zone.offset < 0 { '-' } else { '+' };
    let name = smol_str::format_smolstr!("{sign}{:02}:{:02}", minutes / 60, minutes % 60);
    calendar::make(
        vm,
        class,
        Moment { zone: Zone { name, ..Zone::fixed(moment.zone.offset) }, ..moment },
    )
}

/// The start of the day that `moment` shows, as a Date keeps it.
pub(super) fn midnight(moment: &Moment) -> Moment {
    Moment::utc(moment.local_nanos().div_euclid(DAY) * DAY)
}

pub(super) fn days_in_month(year: i32, month: i32) -> i32 {
    (days_from_civil(year, month + 1, 1) - days_from_civil(year, month, 1)) as i32
}

/// An offset, given as a zone's name or as a part of a day, in seconds. A bad one counts as none.
pub(super) fn to_offset(vm: &Vm<'_>, value: &Value) -> Result<i32> {
    let seconds = match value {
        Value::Str(name) => time::zone_offset(&name.text()).unwrap_or(0).into(),
        _ => calendar::to_nanos(vm, value, DAY / SECOND, Rounding::HalfUp)?,
    };
    Ok(if seconds.abs() <= DAY / SECOND { seconds as i32 } else { 0 })
}

fn julian_day(moment: &Moment) -> i64 {
    (moment.local_nanos().div_euclid(DAY) as i64).saturating_add(EPOCH)
}

fn number(vm: &Vm<'_>, this: &Value, format: &str) -> Result {
    Ok(calendar::format(vm, &moment(vm, this)?, format)?.parse::<i64>().ok().into())
}

fn count(args: Args<'_>) -> Value {
    args.first().cloned().unwrap_or(1.into())
}

fn need_number(vm: &Vm<'_>, value: &Value) -> Result<()> {
    Number::of(value).map(drop).ok_or_else(|| vm.type_error("expected numeric"))
}

fn moved(vm: &Vm<'_>, this: &Value, by: i128) -> Result {
    let Moment { nanos, zone } = moment(vm, this)?;
    make(vm, vm.class_of(this), Moment { nanos: nanos + by, zone })
}

fn add_days(vm: &Vm<'_>, this: &Value, days: &Value, sign: i128) -> Result {
    need_number(vm, days)?;
    moved(vm, this, sign * calendar::to_nanos(vm, days, DAY, Rounding::HalfUp)?)
}

/// A day that the new month lacks becomes its last.
fn add_months(vm: &Vm<'_>, this: &Value, count: &Value, factor: i128) -> Result {
    need_number(vm, count)?;
    let months =
        calendar::to_nanos(vm, count, factor, Rounding::Floor)?.clamp(-1 << 30, 1 << 30) as i32;
    let civil = civil(vm, this)?;
    let (year, month, day) = (civil.year as i32, i32::from(civil.month), i32::from(civil.day));
    let target =
        days_from_civil(year, month + months, day.min(days_in_month(year, month + months)));
    moved(vm, this, i128::from(target - days_from_civil(year, month, day)) * DAY)
}

fn step(vm: &mut Vm<'_>, this: &Value, args: Args<'_>, method: &str, days: Value) -> Result {
    let Some(block) = args.block else { return vm.enumerator(this, method, args) };
    let direction = vm.compare(&days, &0.into())?;
    let mut current = this.clone();
    while direction.is_eq() || vm.compare(&current, &args[0])? != direction {
        block.call1(vm, &current)?;
        current = add_days(vm, &current, &days, 1)?;
    }
    Ok(this.clone())
}
