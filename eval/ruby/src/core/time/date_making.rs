//! The class methods of Date and DateTime.

use bunraku_primitives::float::Rounding;
use bunraku_primitives::time::{self, DAY, Fields, Moment, SECOND, Zone, days_from_civil};

use super::calendar::{fraction, to_nanos};
use super::date::{self, EPOCH, days_in_month};
use super::reading::{self, HTTP, RFC_2822};
use super::{DATE_ERROR, DATE_TIME, arguments, now};
use crate::core::numeric::Number;
use crate::prelude::*;

const ISO_8601: &str = concat!(
    r"\A\s*[-+]?\d{2,}-?(\d\d-?\d\d|\d{3}|w\d\d-?\d)",
    r"(t\d\d:?\d\d(:?\d\d([,.]\d+)?)?(z|[-+]\d+(:?\d\d)?)?)?\s*\z"
);
const RFC_3339: &str = r"\A\s*-?\d{4}-\d\d-\d\d[t\s]\d\d:\d\d:\d\d(\.\d+)?(z|[-+]\d\d:\d\d)\s*\z";

methods! {
    pub(super) static CLASS_METHODS for Class;
    "new" | "civil" (0..=8) => |vm, this, args| construct(vm, *this, args, &CIVIL),
    "ordinal" (0..=7) => |vm, this, args| construct(vm, *this, args, &ORDINAL),
    "commercial" (0..=8) => |vm, this, args| construct(vm, *this, args, &COMMERCIAL),
    "jd" (0..=6) => |vm, this, args| construct(vm, *this, args, &JULIAN_DAY),
    "valid_civil?" | "valid_date?" (3..=4) => |vm, _, args| is_valid(vm, args, &CIVIL),
    "valid_ordinal?" (2..=3) => |vm, _, args| is_valid(vm, args, &ORDINAL),
    "valid_commercial?" (3..=4) => |vm, _, args| is_valid(vm, args, &COMMERCIAL),
    "valid_jd?" (1..=2) => |vm, _, args| is_valid(vm, args, &JULIAN_DAY),
    "leap?" | "gregorian_leap?" (1) => |vm, _, args| {
        Ok((days_in_month((vm.to_int(&args[0])? % 400) as i32, 2) == 29).into())
    },
    "today" (0..=1) => |vm, this, _| {
        present(vm).and_then(|now| date::make(vm, *this, date::midnight(&now)))
    },

    "parse" (1..=3) => |vm, this, args| {
        check_reform(vm, args.get(2))?;
        guess(vm, args).and_then(|fields| from_fields(vm, *this, Some(fields)))
    },
    "_parse" (1..=2) => |vm, _, args| guess(vm, args).and_then(|fields| to_hash(vm, &fields)),
    "strptime" (0..=3) => |vm, this, args| {
        if args.is_empty() {
            return construct(vm, *this, args, &CIVIL);
        }
        check_reform(vm, args.get(2))?;
        let fields = strptime(vm, *this, args)?;
        from_fields(vm, *this, fields)
    },
    "_strptime" (1..=2) => |vm, this, args| {
        strptime(vm, *this, args)?.map_or(Ok(Value::Nil), |fields| to_hash(vm, &fields))
    },
    "iso8601" | "xmlschema" (1) => |vm, this, args| strict(vm, *this, &args[0], ISO_8601),
    "rfc3339" (1) => |vm, this, args| strict(vm, *this, &args[0], RFC_3339),
    "rfc2822" | "rfc822" (1) => |vm, this, args| {
        strict(vm, *this, &args[0], &format!(r"{RFC_2822}\s*\z"))
    },
    "httpdate" (1) => |vm, this, args| strict(vm, *this, &args[0], HTTP),
}

methods! {
    pub(super) static DATE_TIME_CLASS_METHODS for Class;
    "now" (0..=1) => |vm, this, _| present(vm).and_then(|now| date::make(vm, *this, now)),
}

/// A way to name a day by numbers, of which negative ones count from the end.
struct Notation {
    defaults: &'static [i32],
    /// Days since 1970, if there is such a day.
    day: fn(&[i32]) -> Option<i64>,
}

const CIVIL: Notation = Notation {
    defaults: &[-4712, 1, 1],
    day: |parts| {
        let month = place(parts[1], 12)?;
        Some(days_from_civil(parts[0], month, place(parts[2], days_in_month(parts[0], month))?))
    },
};
const ORDINAL: Notation = Notation {
    defaults: &[-4712, 1],
    day: |parts| {
        Some(days_from_civil(parts[0], 1, place(parts[1], 337 + days_in_month(parts[0], 2))?))
    },
};
const COMMERCIAL: Notation = Notation {
    defaults: &[-4712, 1, 1],
    day: |parts| {
        // The first week is the one with 4 January in it.
        let start = |year| week_start(days_from_civil(year, 1, 4), 1);
        let weeks = (start(parts[0].checked_add(1)?) - start(parts[0])) / 7;
        Some(
            start(parts[0])
                + i64::from(7 * (place(parts[1], weeks as i32)? - 1) + place(parts[2], 7)? - 1),
        )
    },
};
const JULIAN_DAY: Notation =
    Notation { defaults: &[0], day: |parts| Some(i64::from(parts[0]) - EPOCH) };

/// `number` as one of 1 to `count`.
fn place(number: i32, count: i32) -> Option<i32> {
    Some(if number < 0 { number + count + 1 } else { number }).filter(|n| (1..=count).contains(n))
}

/// The last day up to `day` that is the given `weekday`, where 0 is Sunday.
fn week_start(day: i64, weekday: i32) -> i64 {
    day - (day + 4 - i64::from(weekday)).rem_euclid(7)
}

impl Notation {
    fn read(&self, vm: &mut Vm<'_>, args: Args<'_>) -> Result<Option<i64>> {
        let mut parts = self.defaults.to_vec();
        for (part, value) in parts.iter_mut().zip(args.iter()) {
            Number::of(value).ok_or_else(|| vm.type_error("invalid date (not numeric)"))?;
            *part = vm.to_int(value)?.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
        }
        Ok((self.day)(&parts))
    }
}

fn invalid_date(vm: &Vm<'_>) -> Error {
    vm.error(&DATE_ERROR, "invalid date")
}

fn present(vm: &mut Vm<'_>) -> Result<Moment> {
    let nanos = now(vm);
    arguments::in_zone(vm, nanos, None)
}

fn is_valid(vm: &mut Vm<'_>, args: Args<'_>, notation: &Notation) -> Result {
    if !args.iter().all(|part| Number::of(part).is_some()) {
        return Ok(false.into());
    }
    check_reform(vm, args.get(notation.defaults.len()))?;
    // Each notation but the day's number starts with the year.
    if notation.defaults.len() == 1 {
        return Ok(true.into());
    } else if vm.to_int(&args[0])? <= 1582 {
        return Err(vm.unsupported("a date in the Julian calendar"));
    }
    Ok(notation.read(vm, args)?.is_some().into())
}

/// Refuses an argument that moves the day on which the Gregorian calendar starts.
fn check_reform(vm: &Vm<'_>, start: Option<&Value>) -> Result<()> {
    match start {
        None | Some(Value::Int(date::ITALY)) => Ok(()),
        Some(_) => Err(vm.unsupported("another start of the Gregorian calendar")),
    }
}

fn construct(vm: &mut Vm<'_>, class: Class, args: Args<'_>, notation: &Notation) -> Result {
    let day = notation.read(vm, args)?.ok_or_else(|| invalid_date(vm))?;
    let has_clock = vm.heap().inherits(class, &DATE_TIME);
    let clock = if has_clock { args.skip(notation.defaults.len()) } else { Args::default() };
    check_reform(vm, args.get(notation.defaults.len() + if has_clock { 4 } else { 0 }))?;
    let mut nanos = 0;
    for (value, (unit, count)) in
        clock.iter().zip([(3600 * SECOND, 24), (60 * SECOND, 60), (SECOND, 60)])
    {
        let part = to_nanos(vm, value, unit, Rounding::HalfUp)?;
        let part = if part < 0 { part + unit * count } else { part };
        nanos += part;
        if part < 0 || nanos > DAY || (part >= unit * count && part != DAY) {
            return Err(invalid_date(vm));
        }
    }
    let offset = clock.get(3).map_or(Ok(0), |offset| date::to_offset(vm, offset))?;
    let moment =
        arguments::on_clocks_of(vm, i128::from(day) * DAY + nanos, Some(Zone::fixed(offset)))?;
    date::make(vm, class, moment)
}

fn guess(vm: &mut Vm<'_>, args: Args<'_>) -> Result<Fields> {
    if args.get(1).is_some_and(|completes| !completes.is_truthy()) {
        return Err(vm.unsupported("reading a date without completing its year"));
    }
    reading::guess(vm, &args[0])
}

fn strict(vm: &mut Vm<'_>, class: Class, text: &Value, shape: &str) -> Result {
    let fields = if text.is_nil() { None } else { reading::shaped(vm, text, shape)? };
    from_fields(vm, class, fields)
}

fn strptime(vm: &mut Vm<'_>, class: Class, args: Args<'_>) -> Result<Option<Fields>> {
    let usual = if vm.heap().inherits(class, &DATE_TIME) { "%FT%T%z" } else { "%F" };
    let format = args.get(1).map_or(Ok(usual.into()), |format| vm.to_text(format))?;
    Ok(time::strptime(&vm.to_text(&args[0])?, &format))
}

/// The day that `fields` name, in days since 1970. What they lack at the start is today's.
pub(super) fn day_of(vm: &mut Vm<'_>, fields: &Fields) -> Result<i64> {
    let now = present(vm)?;
    let (today, civil) = ((now.local_nanos() / DAY) as i64, now.civil());
    let year = fields.year.unwrap_or(civil.year as i32);
    let day = match *fields {
        Fields { month: None, day: None, day_of_year: Some(day), .. } => {
            (ORDINAL.day)(&[year, day])
        }
        Fields { day: None, iso_week, iso_year, weekday, .. }
            if iso_week.or(iso_year).is_some() =>
        {
            // A week belongs to the year that its Thursday is in.
            let thursday = Moment::utc(i128::from(week_start(today, 1) + 3) * DAY).civil();
            let year = iso_year.or(fields.year).unwrap_or(thursday.year as i32);
            let weekday = weekday.map_or(1, |day| if day == 0 { 7 } else { day });
            (COMMERCIAL.day)(&[year, iso_week.unwrap_or(1), weekday])
        }
        Fields { day: None, week: Some((week, first)), weekday, .. } => {
            day_in_week(year, week, first, weekday.unwrap_or(first))
        }
        Fields { year: Some(_), month: None, day: None, weekday: Some(weekday), .. } => {
            day_in_week(year, 0, 0, weekday)
        }
        Fields { year: None, month: None, day: None, weekday, .. } => {
            Some(weekday.map_or(today, |day| week_start(today, 0) + i64::from(day)))
        }
        Fields { year: given, month, day, .. } => {
            let month = month.unwrap_or(if given.is_some() { 1 } else { civil.month.into() });
            (CIVIL.day)(&[year, month, day.unwrap_or(1)])
        }
    };
    day.ok_or_else(|| invalid_date(vm))
}

/// A day of a `week`, if it is in the `year`. Week 1 starts on the year's first weekday `first`.
fn day_in_week(year: i32, week: i32, first: i32, weekday: i32) -> Option<i64> {
    let start = week_start(days_from_civil(year, 1, 7), first) + 7 * i64::from(week - 1);
    Some(start + i64::from((weekday - first).rem_euclid(7)))
        .filter(|day| (days_from_civil(year, 1, 1)..=days_from_civil(year, 12, 31)).contains(day))
}

fn from_fields(vm: &mut Vm<'_>, class: Class, fields: Option<Fields>) -> Result {
    let fields = fields.ok_or_else(|| invalid_date(vm))?;
    let has_clock = vm.heap().inherits(class, &DATE_TIME);
    let zone = Zone::fixed(fields.zone.as_deref().and_then(time::zone_offset).unwrap_or(0));
    let days = [
        fields.year,
        fields.month,
        fields.day,
        fields.day_of_year,
        fields.weekday,
        fields.iso_week.or(fields.iso_year),
    ];
    let clock = [fields.hour, fields.minute, fields.second];
    let moment = match fields.epoch_nanos {
        Some(nanos) => Moment { nanos, zone },
        None if days == [None; 6]
            && fields.week.is_none()
            && (!has_clock || clock == [None; 3]) =>
        {
            return Err(invalid_date(vm));
        }
        None if !has_clock => Moment::utc(i128::from(day_of(vm, &fields)?) * DAY),
        None => {
            let second = fields.second.map(|second| if second == 60 { 59 } else { second });
            let clock =
                Fields { year: Some(1970), month: None, day: None, second, ..fields.clone() };
            let nanos = clock.utc_nanos().map_err(|_| invalid_date(vm))?;
            let wall_clock = i128::from(day_of(vm, &fields)?) * DAY + nanos;
            arguments::on_clocks_of(vm, wall_clock, Some(zone))?
        }
    };
    date::make(vm, class, if has_clock { moment } else { date::midnight(&moment) })
}

fn to_hash(vm: &mut Vm<'_>, fields: &Fields) -> Result {
    let week = |first| fields.week.filter(|week| week.1 == first).map(|week| week.0);
    let seconds = fields.epoch_nanos.map(|nanos| match fraction(nanos, SECOND) {
        whole if whole.is_integer() => Value::from(whole.to_integer()),
        other => other.into(),
    });
    let entries: [(&str, Value); 17] = [
        ("year", fields.year.into()),
        ("mon", fields.month.into()),
        ("mday", fields.day.into()),
        ("yday", fields.day_of_year.into()),
        ("cwyear", fields.iso_year.into()),
        ("cweek", fields.iso_week.into()),
        ("wnum0", week(0).into()),
        ("wnum1", week(1).into()),
        match fields.iso_week {
            Some(_) => ("cwday", fields.weekday.map(|day| (day + 6) % 7 + 1).into()),
            None => ("wday", fields.weekday.into()),
        },
        ("hour", fields.hour.into()),
        ("min", fields.minute.into()),
        ("sec", fields.second.into()),
        ("sec_fraction", fields.nanosecond.map(|nanos| fraction(nanos.into(), SECOND)).into()),
        ("seconds", seconds.into()),
        ("zone", fields.zone.as_deref().into()),
        ("offset", fields.zone.as_deref().and_then(time::zone_offset).into()),
        ("leftover", fields.leftover.as_deref().into()),
    ];
    let known = entries.into_iter().filter(|(_, value)| !value.is_nil());
    Hash::from_pairs(vm, known.map(|(key, value)| (Value::symbol(key), value))).map(Value::Hash)
}
