//! Moments in time, their calendar form, and Ruby's ways of writing and reading them.

mod guess;
mod strptime;
mod zone;

use std::fmt;

use jiff::civil::Date;
use jiff::{SignedDuration, Span};
use smol_str::SmolStr;

pub use guess::parse;
pub use strptime::strptime;
pub use zone::{Zone, zone_offset};

/// Nanoseconds in a second.
pub const SECOND: i128 = 1_000_000_000;
/// Nanoseconds in a day.
pub const DAY: i128 = 86_400 * SECOND;
/// The English names of the months.
pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
/// The English names of the days, from Sunday.
pub const WEEKDAYS: [&str; 7] =
    ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

const EPOCH: Date = Date::constant(1970, 1, 1);
/// The calendar repeats after 400 years, which carries it past the years that jiff knows.
const DAYS_IN_CYCLE: i64 = 146_097;

/// Why a time cannot be made or written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimeError(pub &'static str);

impl fmt::Display for TimeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl std::error::Error for TimeError {}

/// Days since 1970. A month or day beyond the usual range runs on into the next year or month.
pub fn days_from_civil(year: i32, month: i32, day: i32) -> i64 {
    let months = (i64::from(year) - 1970) * 12 + i64::from(month) - 1;
    let first = EPOCH.saturating_add(Span::new().months(months.rem_euclid(4800)));
    let days = first.duration_since(EPOCH).as_hours() / 24;
    months.div_euclid(4800) * DAYS_IN_CYCLE + days + i64::from(day) - 1
}

/// A moment as a calendar and a clock show it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Civil {
    /// The year.
    pub year: i64,
    /// From 1.
    pub month: u8,
    /// From 1.
    pub day: u8,
    /// From 0.
    pub hour: u8,
    /// From 0.
    pub minute: u8,
    /// From 0.
    pub second: u8,
    /// The part of a second.
    pub nanosecond: u32,
    /// From 0, which is Sunday.
    pub weekday: u8,
    /// From 1.
    pub day_of_year: u16,
}

/// A moment, and the zone in which it is shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Moment {
    /// Nanoseconds since the start of 1970 in UTC.
    pub nanos: i128,
    /// The zone.
    pub zone: Zone,
}

impl Moment {
    /// A moment shown in UTC.
    pub fn utc(nanos: i128) -> Moment {
        Moment { nanos, zone: Zone::UTC }
    }

    /// Nanoseconds since the clocks of its zone showed the start of 1970.
    pub fn local_nanos(&self) -> i128 {
        self.nanos.saturating_add(i128::from(self.zone.offset) * SECOND)
    }

    /// The date and time of day in its zone.
    pub fn civil(&self) -> Civil {
        let (days, nanos) =
            (self.local_nanos().div_euclid(DAY), self.local_nanos().rem_euclid(DAY));
        let in_cycle = days.rem_euclid(DAYS_IN_CYCLE.into()) as i64;
        let date = EPOCH.saturating_add(SignedDuration::from_hours(in_cycle * 24));
        let year = i128::from(date.year()) + days.div_euclid(DAYS_IN_CYCLE.into()) * 400;
        let seconds = (nanos / SECOND) as u32;
        Civil {
            year: year.clamp(i64::MIN.into(), i64::MAX.into()) as i64,
            month: date.month() as u8,
            day: date.day() as u8,
            hour: (seconds / 3600) as u8,
            minute: (seconds / 60 % 60) as u8,
            second: (seconds % 60) as u8,
            nanosecond: (nanos % SECOND) as u32,
            weekday: date.weekday().to_sunday_zero_offset() as u8,
            day_of_year: date.day_of_year() as u16,
        }
    }

    /// Ruby's `Time#strftime`.
    pub fn strftime(&self, format: &str) -> Result<String, TimeError> {
        let civil = self.civil();
        if i32::try_from(civil.year).is_err() {
            return Err(TimeError("year out of range"));
        }
        let write = |format: &str, offset| {
            strftime::string::strftime(&Shown { moment: self, civil, offset }, format)
        };
        let offset = self.zone.offset;
        // The library pads an offset of ten hours or more to the west with a digit too many.
        let text = match offset {
            ..=-36_000 => pieces(format)
                .map(|(piece, is_offset)| match is_offset {
                    true => write(piece, -offset).map(|east| east.replace('+', "-")),
                    false => write(piece, offset),
                })
                .collect(),
            _ => write(format, offset),
        };
        text.map_err(|error| match error {
            strftime::Error::InvalidFormatString => TimeError("invalid format"),
            strftime::Error::InvalidTime => TimeError("time out of range"),
            _ => TimeError("the formatted time is too long"),
        })
    }
}

/// The directives of `format` and the text between them, each with whether it is a `%z`.
fn pieces(mut format: &str) -> impl Iterator<Item = (&str, bool)> {
    std::iter::from_fn(move || {
        let Some(directive) = format.strip_prefix('%') else {
            let text;
            (text, format) = format.split_at(format.find('%').unwrap_or(format.len()));
            return (!text.is_empty()).then_some((text, false));
        };
        let mut rest = directive
            .trim_start_matches(|c: char| c.is_ascii_digit() || "-_^#:".contains(c))
            .chars();
        let piece;
        let letter = rest.next();
        (piece, format) = format.split_at(format.len() - rest.as_str().len());
        Some((piece, letter == Some('z')))
    })
}

struct Shown<'a> {
    moment: &'a Moment,
    civil: Civil,
    offset: i32,
}

impl strftime::Time for Shown<'_> {
    fn year(&self) -> i32 {
        self.civil.year as i32
    }
    fn month(&self) -> u8 {
        self.civil.month
    }
    fn day(&self) -> u8 {
        self.civil.day
    }
    fn hour(&self) -> u8 {
        self.civil.hour
    }
    fn minute(&self) -> u8 {
        self.civil.minute
    }
    fn second(&self) -> u8 {
        self.civil.second
    }
    fn nanoseconds(&self) -> u32 {
        self.civil.nanosecond
    }
    fn day_of_week(&self) -> u8 {
        self.civil.weekday
    }
    fn day_of_year(&self) -> u16 {
        self.civil.day_of_year
    }
    fn to_int(&self) -> i64 {
        self.moment.nanos.div_euclid(SECOND) as i64
    }
    fn is_utc(&self) -> bool {
        self.moment.zone.is_utc
    }
    fn utc_offset(&self) -> i32 {
        self.offset
    }
    fn time_zone(&self) -> &str {
        &self.moment.zone.name
    }
}

/// What a text says of a time, as in the hash of Ruby's `Date._strptime` and `Date._parse`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fields {
    /// The year.
    pub year: Option<i32>,
    /// The month, from 1.
    pub month: Option<i32>,
    /// The day of the month.
    pub day: Option<i32>,
    /// The hour.
    pub hour: Option<i32>,
    /// The minute.
    pub minute: Option<i32>,
    /// The second.
    pub second: Option<i32>,
    /// The part of a second.
    pub nanosecond: Option<u32>,
    /// The day of the year, from 1.
    pub day_of_year: Option<i32>,
    /// The day of the week, from 0 for Sunday.
    pub weekday: Option<i32>,
    /// The year that an ISO week belongs to.
    pub iso_year: Option<i32>,
    /// The ISO week.
    pub iso_week: Option<i32>,
    /// The week of the year, and the day that weeks start on: 0 for Sunday, 1 for Monday.
    pub week: Option<(i32, i32)>,
    /// Nanoseconds since 1970, from `%s` or `%Q`.
    pub epoch_nanos: Option<i128>,
    /// The zone as it is written. [`zone_offset`] reads it.
    pub zone: Option<SmolStr>,
    /// Text that the format did not reach.
    pub leftover: Option<SmolStr>,
}

impl Fields {
    /// The nanoseconds since 1970 that `Time.utc` makes of the date and the time of day, without
    /// regard to the zone. 30 February is in March.
    pub fn utc_nanos(&self) -> Result<i128, TimeError> {
        let check = |value: Option<i32>, least, most, fault| {
            Some(value.unwrap_or(least))
                .filter(|v| (least..=most).contains(v))
                .ok_or(TimeError(fault))
        };
        let year = self.year.ok_or(TimeError("the year is missing"))?;
        let month = check(self.month, 1, 12, "mon out of range")?;
        let day = check(self.day, 1, 31, "mday out of range")?;
        let hour = check(self.hour, 0, 24, "hour out of range")?;
        let minute = check(self.minute, 0, if hour == 24 { 0 } else { 59 }, "min out of range")?;
        let second = check(self.second, 0, if hour == 24 { 0 } else { 60 }, "sec out of range")?;
        let seconds = i128::from(hour * 3600 + minute * 60 + second);
        let days = i128::from(days_from_civil(year, month, day));
        Ok(days * DAY + seconds * SECOND + i128::from(self.nanosecond.unwrap_or(0)))
    }
}

/// The digits after a decimal point, as nanoseconds.
fn nanoseconds(digits: &str) -> Option<u32> {
    format!("{digits:0<9.9}").parse().ok()
}

/// The year that two digits stand for.
fn widen_year(year: i32) -> i32 {
    year + if year >= 69 { 1900 } else { 2000 }
}
