//! Time, and the `time` and `date` libraries.

mod arguments;
mod calendar;
mod date;
mod date_making;
mod exact;
mod instant;
mod reading;

use std::time::UNIX_EPOCH;

use bunraku_primitives::time::{MONTHS, SECOND, WEEKDAYS, Zone};

use crate::core::text::ascii;
use crate::prelude::*;

/// `Time`.
pub static TIME: NativeClass = NativeClass::class("Time", &OBJECT)
    .including(&[&COMPARABLE])
    .methods(&[&calendar::DAY_METHODS, &calendar::CLOCK_METHODS, &instant::METHODS])
    .lacking("._load")
    .class_methods(&[&arguments::CLASS_METHODS, &reading::CLASS_METHODS]);
static DATE: NativeClass = NativeClass::class("Date", &OBJECT)
    .including(&[&COMPARABLE])
    .methods(&[&calendar::DAY_METHODS, &date::METHODS])
    .class_methods(&[&date_making::CLASS_METHODS])
    .constants(&[
        ("MONTHNAMES", |_| Ok(names(&MONTHS, usize::MAX))),
        ("ABBR_MONTHNAMES", |_| Ok(names(&MONTHS, 3))),
        ("DAYNAMES", |_| Ok(names(&WEEKDAYS, usize::MAX))),
        ("ABBR_DAYNAMES", |_| Ok(names(&WEEKDAYS, 3))),
        ("ITALY", |_| Ok(date::ITALY.into())),
        ("GREGORIAN", |_| Ok(f64::NEG_INFINITY.into())),
    ]);
static DATE_TIME: NativeClass = NativeClass::class("DateTime", &DATE)
    .methods(&[&calendar::CLOCK_METHODS, &date::DATE_TIME_METHODS])
    .class_methods(&[&date_making::DATE_TIME_CLASS_METHODS]);
static DATE_ERROR: NativeClass = NativeClass::class("Date::Error", &ARGUMENT_ERROR);

pub(super) static CLASSES: &[&NativeClass] = &[&TIME, &DATE, &DATE_TIME, &DATE_ERROR];

/// The first `letters` of each name. Months count from 1, so `nil` comes before them.
fn names(names: &[&str], letters: usize) -> Value {
    let texts = names.iter().map(|name| ascii(name.get(..letters).unwrap_or(name)).frozen());
    (names.len() == 12).then_some(Value::Nil).into_iter().chain(texts).collect::<Value>().frozen()
}

/// The present, in nanoseconds since 1970.
fn now(vm: &mut Vm<'_>) -> i128 {
    vm.embedder().now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as i128)
        + (vm.heap.0.slept.get() * 1e9) as i128
}

/// The local zone at a moment: UTC, unless the code itself has set `ENV['TZ']`.
fn local_zone(vm: &mut Vm<'_>, nanos: i128) -> Result<Zone> {
    let environment = vm.call(&OBJECT.value(), name!("const_get"), &[Value::symbol("ENV")])?;
    let Value::Str(name) = vm.call(&environment, name!("[]"), &["TZ".into()])? else {
        return Ok(Zone::LOCAL);
    };
    let zone = Zone::named(&name.text(), nanos.div_euclid(SECOND) as i64);
    zone.ok_or_else(|| vm.unsupported(format!("the time zone `{name}`")))
}
