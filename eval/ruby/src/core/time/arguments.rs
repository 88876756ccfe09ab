//! Making a Time from numbers.

use bunraku_primitives::float::Rounding;
use bunraku_primitives::time::{self, Fields, MONTHS, Moment, SECOND, Zone};

use super::calendar::{Stored, make, seconds_to_nanos, to_nanos};
use super::{local_zone, now};
use crate::core::numeric::conversion::to_integer;
use crate::prelude::*;

methods! {
    pub(super) static CLASS_METHODS for Class;
    "now" (0..=1) => |vm, this, args| {
        let nanos = now(vm);
        in_zone(vm, nanos, zone_keyword(args).as_ref()).and_then(|moment| make(vm, *this, moment))
    },
    "at" (1..=4) => |vm, this, args| at(vm, args).and_then(|moment| make(vm, *this, moment)),
    "utc" | "gm" (1..=10) => |vm, this, args| {
        let nanos = wall_clock(vm, &args)?;
        make(vm, *this, Moment::utc(nanos))
    },
    "local" | "mktime" (1..=10) => |vm, this, args| {
        let nanos = wall_clock(vm, &args)?;
        on_clocks_of(vm, nanos, None).and_then(|moment| make(vm, *this, moment))
    },
}

fn zone_keyword(args: Args<'_>) -> Option<Value> {
    args.keyword("in").filter(|zone| !zone.is_nil())
}

/// What the arguments of `Time.new` stand for.
pub(super) fn new(vm: &mut Vm<'_>, args: Args<'_>) -> Result<Moment> {
    let parts = args.positional();
    let zone = parts.given(6).cloned().or_else(|| zone_keyword(args));
    if parts.is_empty() {
        let nanos = now(vm);
        return in_zone(vm, nanos, zone.as_ref());
    }
    let nanos = wall_clock(vm, &parts[..parts.len().min(6)])?;
    let zone = zone.map(|zone| to_zone(vm, &zone)).transpose()?;
    on_clocks_of(vm, nanos, zone)
}

fn at(vm: &mut Vm<'_>, args: Args<'_>) -> Result<Moment> {
    let (parts, zone) = (args.positional(), zone_keyword(args));
    vm.check_arity(parts.len(), 1, 3)?;
    let mut nanos = match parts[0].payload::<Stored>().filter(|_| vm.is_a(&parts[0], &TIME)) {
        Some(time) if zone.is_none() => return Ok(time.borrow().clone()),
        Some(time) => time.borrow().nanos,
        None => seconds_to_nanos(vm, &parts[0])?,
    };
    if let Some(part) = parts.get(1) {
        let unit = match parts.get(2).map_or(Ok(name!("usec")), |unit| vm.to_name(unit))?.as_str() {
            "millisecond" => 1_000_000,
            "usec" | "microsecond" => 1000,
            "nsec" | "nanosecond" => 1,
            other => return Err(vm.argument_error(format!("unexpected unit: {other}"))),
        };
        nanos += to_nanos(vm, part, unit, Rounding::Floor)?;
    }
    in_zone(vm, nanos, zone.as_ref())
}

/// A moment shown in the zone that an argument names, or else in the local one.
pub(super) fn in_zone(vm: &mut Vm<'_>, nanos: i128, zone: Option<&Value>) -> Result<Moment> {
    let zone = match zone {
        Some(zone) => to_zone(vm, zone)?,
        None => local_zone(vm, nanos)?,
    };
    Ok(Moment { nanos, zone })
}

/// The moment at which the clocks of `zone`, or else the local ones, show `wall_clock`.
pub(super) fn on_clocks_of(
    vm: &mut Vm<'_>,
    wall_clock: i128,
    zone: Option<Zone>,
) -> Result<Moment> {
    let under = |zone: &Zone| wall_clock - i128::from(zone.offset) * SECOND;
    if let Some(zone) = zone {
        return Ok(Moment { nanos: under(&zone), zone });
    }
    // The offset of the day after holds, unless the clocks have yet to change. An hour that comes
    // twice is thus the later one, and one that is skipped runs on into the next.
    let after = local_zone(vm, wall_clock + time::DAY)?;
    let nanos = under(&local_zone(vm, under(&after))?);
    Ok(Moment { nanos, zone: local_zone(vm, nanos)? })
}

fn to_zone(vm: &mut Vm<'_>, value: &Value) -> Result<Zone> {
    let offset = match value {
        Value::Str(text) => match &*text.bytes() {
            b"UTC" | b"Z" | b"-00:00" => return Ok(Zone::UTC),
            [b'A'..=b'Y']
            | [b'+' | b'-', _, _]
            | [b'+' | b'-', _, _, b'0'..=b'5', _]
            | [b'+' | b'-', _, _, b':', b'0'..=b'5', _]
            | [b'+' | b'-', _, _, b':', b'0'..=b'5', _, b':', b'0'..=b'5', _] => {
                time::zone_offset(&text.text()).map(i128::from)
            }
            _ => None,
        },
        _ => Some(seconds_to_nanos(vm, value)? / SECOND),
    };
    match offset {
        Some(offset @ -86_399..86_400) => Ok(Zone::fixed(offset as i32)),
        Some(_) => Err(vm.argument_error("utc_offset out of range")),
        None => {
            let forms = r#""+HH:MM", "-HH:MM", "UTC" or "A".."I","K".."Z""#;
            let given = vm.to_s(value)?;
            Err(vm.argument_error(format!("{forms} expected for utc_offset: {given}")))
        }
    }
}

/// The year, month, day, hour, minute, second and microsecond in `parts`, as if they were in UTC.
fn wall_clock(vm: &mut Vm<'_>, parts: &[Value]) -> Result<i128> {
    // Ten parts are those of `Time#to_a`, which starts with the second.
    if parts.len() == 10 {
        return wall_clock(vm, &parts[..6].iter().rev().cloned().collect::<Vec<_>>());
    }
    let parts = Args::new(parts);
    let mut numbers = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        numbers.push(match part {
            Value::Str(name)
                if index == 1
                    && let Some(month) = month_named(&name.text()) =>
            {
                month.into()
            }
            Value::Str(_) => to_integer(vm, part, Some(&10.into()))?,
            _ => part.clone(),
        });
    }
    let numbers = Args::new(&numbers);
    vm.to_int(&numbers.at(0))?;
    let mut field = |index| {
        let number = numbers.given(index).map(|number| vm.to_int(number)).transpose()?;
        Ok::<_, Error>(number.map(|number| number.clamp(i32::MIN.into(), i32::MAX.into()) as i32))
    };
    let (year, month, day) = (field(0)?, field(1)?, field(2)?);
    let (hour, minute, second) = (field(3)?, field(4)?, field(5)?);
    let part = match (numbers.given(5), numbers.given(6)) {
        (_, Some(microseconds)) => to_nanos(vm, microseconds, 1000, Rounding::Floor)?,
        (Some(seconds), _) => seconds_to_nanos(vm, seconds)? % SECOND,
        _ => 0,
    };
    if !(0..SECOND).contains(&part) {
        return Err(vm.argument_error("subsecx out of range"));
    }
    let fields = Fields { year, month, day, hour, minute, second, ..Fields::default() };
    Ok(fields.utc_nanos().map_err(|error| vm.argument_error(error.to_string()))? + part)
}

fn month_named(name: &str) -> Option<usize> {
    MONTHS.iter().position(|month| month[..3].eq_ignore_ascii_case(name)).map(|index| index + 1)
}
