//! Making a Time from numbers.

use bunraku_primitives::regex::Regex;
use bunraku_primitives::time::{self, Fields, MONTHS, Moment, SECOND, Zone};
use num_bigint::BigInt;

use super::calendar::make;
use super::exact::{self, Nanos};
use super::{local_zone, now};
use crate::core::numeric::conversion::to_integer;
use crate::prelude::*;

methods! {
    pub(super) static CLASS_METHODS for Class;
    "now" (0..=1) => |vm, this, args| {
        let nanos = now(vm);
        in_zone(vm, nanos, zone_keyword(args).as_ref()).and_then(|moment| make(vm, *this, moment))
    },
    "at" (1..=4) => at,
    "utc" | "gm" (1..=10) => |vm, this, args| {
        let nanos = wall_clock(vm, &args)?;
        let moment = Moment::utc(exact::whole(vm, &nanos)?);
        exact::time(vm, *this, moment, &nanos)
    },
    "local" | "mktime" (1..=10) => |vm, this, args| {
        let nanos = wall_clock(vm, &args)?;
        let moment = on_clocks_of(vm, exact::whole(vm, &nanos)?, None)?;
        exact::time(vm, *this, moment, &nanos)
    },
}

fn zone_keyword(args: Args<'_>) -> Option<Value> {
    args.keyword("in").filter(|zone| !zone.is_nil())
}

/// What the arguments of `Time.new` stand for.
pub(super) fn new(vm: &mut Vm<'_>, args: Args<'_>) -> Result<(Moment, Nanos)> {
    let parts = args.positional();
    if parts.given(6).is_some() && zone_keyword(args).is_some() {
        return Err(
            vm.argument_error("timezone argument given as positional and keyword arguments")
        );
    }
    let zone = parts.given(6).cloned().or_else(|| zone_keyword(args));
    if parts.is_empty() {
        let nanos = now(vm);
        return Ok((in_zone(vm, nanos, zone.as_ref())?, Nanos::default()));
    }
    let (nanos, zone) = match parts.values {
        [Value::Str(text)] if vm.has(Change::TimesFromText) => {
            let (nanos, written_zone) = read(vm, text, args)?;
            (nanos, written_zone.or(zone))
        }
        _ => (wall_clock(vm, &parts[..parts.len().min(6)])?, zone),
    };
    let zone = zone.map(|zone| to_zone(vm, &zone)).transpose()?;
    Ok((on_clocks_of(vm, exact::whole(vm, &nanos)?, zone)?, nanos))
}

/// The time on the clocks, and any zone, in the text of `Time.new("2024-12-25 08:00:00 +01:00")`.
fn read(vm: &mut Vm<'_>, text: &Str, args: Args<'_>) -> Result<(Nanos, Option<Value>)> {
    const SHAPE: &str =
        r"\A(\d{4,})(?:-(\d\d)-(\d\d)[ T](\d\d):(\d\d):(\d\d)(?:\.(\d+))?(?: ?([-+A-Z]\S*))?)?\z";
    let text = text.to_string();
    let found = Regex::new(SHAPE).and_then(|shape| shape.find(&*text)).ok().flatten();
    let Some(found) = found.filter(|_| args.keyword("precision").is_none()) else {
        return Err(vm.unsupported("`Time.new` with text of this form"));
    };
    let parts: Vec<Value> = (1..=6).map(|group| found.text(&text, group).into()).collect();
    let part = format!("{:0<9.9}", found.text(&text, 7).unwrap_or_default());
    let nanos = wall_clock(vm, &parts)? + part.parse::<BigInt>().unwrap_or_default();
    Ok((nanos, found.text(&text, 8).map(Value::from)))
}

fn at(vm: &mut Vm<'_>, class: &Class, args: Args<'_>) -> Result {
    let (parts, zone) = (args.positional(), zone_keyword(args));
    vm.check_arity(parts.len(), 1, 3)?;
    let is_copy = parts.len() == 1 && vm.is_a(&parts[0], &TIME);
    let mut nanos = if is_copy {
        exact::nanos(vm, &parts[0])?
    } else {
        exact::argument(vm, &parts[0], SECOND)?
    };
    if let Some(part) = parts.get(1) {
        let unit = parts.get(2).map_or(Ok(":usec".into()), |unit| vm.inspect(unit))?;
        let unit = match &*unit.text() {
            ":millisecond" => 1_000_000,
            ":usec" | ":microsecond" => 1000,
            ":nsec" | ":nanosecond" => 1,
            _ => {
                let unit = vm.to_s(&parts[2])?;
                return Err(vm.argument_error(format!("unexpected unit: {unit}")));
            }
        };
        nanos += exact::argument(vm, part, unit)?;
    }
    let moment = match zone {
        None if is_copy => super::calendar::moment(vm, &parts[0])?,
        zone => in_zone(vm, exact::whole(vm, &nanos)?, zone.as_ref())?,
    };
    exact::time(vm, *class, moment, &nanos)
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
    let offset = match vm.try_str(value)? {
        Some(text) => match &*text.bytes() {
            b"UTC" | b"Z" | b"-00:00" => return Ok(Zone::UTC),
            [b'A'..=b'Y']
            | [b'+' | b'-', _, _]
            | [b'+' | b'-', _, _, b'0'..=b'5', _]
            | [b'+' | b'-', _, _, b'0'..=b'5', _, b'0'..=b'5', _]
            | [b'+' | b'-', _, _, b':', b'0'..=b'5', _]
            | [b'+' | b'-', _, _, b':', b'0'..=b'5', _, b':', b'0'..=b'5', _] => {
                time::zone_offset(&text.text()).map(i128::from)
            }
            _ => None,
        },
        None if vm.responds_to(value, "utc_to_local")?
            || vm.responds_to(value, "local_to_utc")? =>
        {
            return Err(vm.unsupported("an object as a time zone"));
        }
        None => match exact::argument(vm, value, 1)? {
            seconds if seconds.is_integer() => Some(exact::whole(vm, &seconds)?),
            _ => return Err(vm.unsupported("a time zone with a part of a second")),
        },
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
fn wall_clock(vm: &mut Vm<'_>, parts: &[Value]) -> Result<Nanos> {
    // Ten parts are those of `Time#to_a`, which starts with the second.
    if parts.len() == 10 {
        return wall_clock(vm, &parts[..6].iter().rev().cloned().collect::<Vec<_>>());
    }
    let parts = Args::new(parts);
    let mut numbers = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        let text = if index == 1 { vm.try_str(part)?.map(Value::Str) } else { None };
        let part = text.as_ref().unwrap_or(part);
        numbers.push(match part {
            Value::Str(name)
                if index == 1
                    && let Some(month) = month_named(&name.text()) =>
            {
                month.into()
            }
            Value::Str(_) => to_integer(vm, part, Some(&10.into()))?,
            Value::Object(_) if index < 5 => vm.to_int(part)?.into(),
            Value::Object(_) => exact::argument(vm, part, 1)?.into(),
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
        (_, Some(microseconds)) => exact::argument(vm, microseconds, 1000)?,
        (Some(seconds), _) => exact::argument(vm, seconds, SECOND)? % BigInt::from(SECOND),
        _ => Nanos::default(),
    };
    if !(0..SECOND).contains(&exact::whole(vm, &part)?) {
        return Err(vm.argument_error("subsecx out of range"));
    }
    let fields = Fields { year, month, day, hour, minute, second, ..Fields::default() };
    Ok(part
        + BigInt::from(fields.utc_nanos().map_err(|error| vm.argument_error(error.to_string()))?))
}

fn month_named(name: &str) -> Option<usize> {
    MONTHS.iter().position(|month| month[..3].eq_ignore_ascii_case(name)).map(|index| index + 1)
}
