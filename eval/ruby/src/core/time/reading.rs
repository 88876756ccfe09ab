//! Making a Time from text, as the `time` library does.

use bunraku_primitives::regex::{Flags, Regex};
use bunraku_primitives::time::{self, DAY, Fields, Moment, Zone};

use super::arguments::{in_zone, on_clocks_of};
use super::calendar::{self, make};
use super::{date_making, now};
use crate::prelude::*;

/// The shapes of text that the strict readers take.
const XML_SCHEMA: &str = r"\A\s*-?\d+-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d(:?\d\d)?)?\s*\z";
pub(super) const RFC_2822: &str = concat!(
    r"\A\s*((mon|tue|wed|thu|fri|sat|sun)\s*,\s*)?\d{1,2}",
    r"\s+(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\s+\d{2,}\s+\d\d:\d\d(:\d\d)?",
    r"\s+([+-]\d{4}|ut|gmt|[ecmp][sd]t|[a-ik-z])"
);
pub(super) const HTTP: &str = concat!(
    r"\A\s*(mon|tue|wed|thu|fri|sat|sun)(?=.*\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\b)",
    r"([a-z]*, \d\d[ -][a-z]{3}[ -]\d+ \d\d:\d\d:\d\d GMT",
    r"| [a-z]{3} [ \d]\d \d\d:\d\d:\d\d \d{4})\s*\z"
);

methods! {
    pub(super) static CLASS_METHODS for Class;
    "parse" (1..=2) => |vm, this, args| {
        if args.block.is_some() {
            return Err(vm.unsupported("`Time.parse` with a block"));
        }
        let fields = Fields { iso_week: None, ..guess(vm, &args[0])? };
        complete(vm, fields, args, 1).and_then(|moment| make(vm, *this, moment))
    },
    "strptime" (2..=3) => |vm, this, args| {
        let (text, format) = (vm.to_text(&args[0])?, vm.to_text(&args[1])?);
        let fields = time::strptime(&text, &format);
        let Some(fields) = fields else {
            let message = format!("invalid date or strptime format - {} {}", vm.quote(text), vm.quote(format));
            return Err(vm.argument_error(message));
        };
        complete(vm, fields, args, 2).and_then(|moment| make(vm, *this, moment))
    },
    "iso8601" | "xmlschema" (1) => |vm, this, args| {
        strict(vm, args, XML_SCHEMA, "invalid xmlschema format")
            .and_then(|moment| make(vm, *this, moment))
    },
    "rfc2822" | "rfc822" (1) => |vm, this, args| {
        let text = vm.to_text(&args[0])?.split(':').map(str::trim).collect::<Vec<_>>().join(":");
        strict(vm, Args::new(&[text.into()]), RFC_2822, "not RFC 2822 compliant date")
            .and_then(|moment| make(vm, *this, moment))
    },
    "httpdate" (1) => |vm, this, args| {
        let nanos = strict(vm, args, HTTP, "not RFC 2616 compliant date")?.local_nanos();
        make(vm, *this, Moment::utc(nanos))
    },
    "zone_offset" (1..=2) => |vm, _, args| Ok(time::zone_offset(&vm.to_text(&args[0])?).into()),
}

/// Ruby's `Date._parse`.
pub(super) fn guess(vm: &mut Vm<'_>, text: &Value) -> Result<Fields> {
    time::parse(&vm.to_text(text)?).map_err(|error| vm.argument_error(error.to_string()))
}

/// The fields of `text`, if it has the `shape` of a standard.
pub(super) fn shaped(vm: &mut Vm<'_>, text: &Value, shape: &str) -> Result<Option<Fields>> {
    let string = vm.to_text(text)?;
    let found = Regex::with_flags(shape, Flags::IGNORE_CASE).and_then(|regex| regex.find(&*string));
    // What follows the shape is ignored.
    found.ok().flatten().map(|found| guess(vm, &string[found.range()].into())).transpose()
}

fn strict(vm: &mut Vm<'_>, args: Args<'_>, shape: &str, complaint: &str) -> Result<Moment> {
    match shaped(vm, &args[0], shape)? {
        Some(fields) => complete(vm, fields, args, 1),
        None => {
            let shown = vm.show(&args[0]);
            Err(vm.argument_error(format!("{complaint}: {shown}")))
        }
    }
}

/// The moment that `fields` describe. What they lack at the start comes from the argument at
/// `base`, or else from the present.
fn complete(vm: &mut Vm<'_>, mut fields: Fields, args: Args<'_>, base: usize) -> Result<Moment> {
    let zone = fields.zone.as_deref().and_then(|name| match &*name.to_ascii_uppercase() {
        "Z" | "UT" | "UTC" | "-00:00" | "-0000" | "-00" => Some(Zone::UTC),
        // Time knows only the names that mail headers use.
        name if name.len() == 1
            || name.starts_with(['+', '-'])
            || "GMT EST EDT CST CDT MST MDT PST PDT".split(' ').any(|known| known == name) =>
        {
            time::zone_offset(name).map(Zone::fixed)
        }
        _ => None,
    });
    if let Some(nanos) = fields.epoch_nanos {
        let nanos =
            nanos + i128::from(fields.nanosecond.unwrap_or(0)) * if nanos < 0 { -1 } else { 1 };
        return zone.map_or_else(|| in_zone(vm, nanos, None), |zone| Ok(Moment { nanos, zone }));
    }
    if fields.day_of_year.or(fields.iso_week).is_some() || fields.week.is_some() {
        let civil = Moment::utc(i128::from(date_making::day_of(vm, &fields)?) * DAY).civil();
        (fields.year, fields.month, fields.day) =
            (Some(civil.year as i32), Some(civil.month.into()), Some(civil.day.into()));
    }
    let slots = [
        &mut fields.year,
        &mut fields.month,
        &mut fields.day,
        &mut fields.hour,
        &mut fields.minute,
        &mut fields.second,
    ];
    let Some(first_given) = slots.iter().position(|slot| slot.is_some()) else {
        let shown = vm.show(&args[0]);
        return Err(vm.argument_error(format!("no time information in {shown}")));
    };
    if first_given > 0 {
        let nanos = args.given(base).map_or_else(
            || Ok(None),
            |time| calendar::moment(vm, time).map(|time| Some(time.nanos)),
        )?;
        let nanos = nanos.unwrap_or_else(|| now(vm));
        let civil = zone
            .clone()
            .map_or_else(|| in_zone(vm, nanos, None), |zone| Ok(Moment { nanos, zone }))?
            .civil();
        let present = [
            civil.year as i32,
            civil.month.into(),
            civil.day.into(),
            civil.hour.into(),
            civil.minute.into(),
        ];
        slots
            .into_iter()
            .zip(present)
            .take(first_given)
            .for_each(|(slot, value)| *slot = Some(value));
    }
    let wall_clock = fields.utc_nanos().map_err(|error| vm.argument_error(error.to_string()))?;
    on_clocks_of(vm, wall_clock, zone)
}
