//! Reading and writing durations, with formats such as `%H:%M:%S`.

use std::fmt;

use bunraku_primitives::regex::{Regex, escape};
use bunraku_primitives::time::{DAY, SECOND};
use winnow::Parser;
use winnow::ascii::digit1;
use winnow::combinator::{alt, opt, preceded, repeat};
use winnow::error::EmptyError;
use winnow::token::{any, none_of};

use super::{Timespan, formats, parse_with, text};
use crate::value::{Map, Value};
use crate::{Result, bail, error};

const FORMATS: [&str; 8] = [
    "%D-%H:%M:%S.%-N",
    "%H:%M:%S.%-N",
    "%M:%S.%-N",
    "%S.%-N",
    "%D-%H:%M:%S",
    "%H:%M:%S",
    "%D-%H:%M",
    "%S",
];

/// The widest that a field may be made.
const MAX_WIDTH: usize = 1000;

/// A unit of a format.
#[derive(Clone, Copy, PartialEq)]
struct Unit {
    letter: char,
    nanos: i128,
    /// How many of it make the next unit that is written before it.
    cycle: i128,
    width: usize,
}

const UNITS: [Unit; 6] = [
    Unit { letter: 'D', nanos: DAY, cycle: i128::MAX, width: 1 },
    Unit { letter: 'H', nanos: 3600 * SECOND, cycle: 24, width: 2 },
    Unit { letter: 'M', nanos: 60 * SECOND, cycle: 60, width: 2 },
    Unit { letter: 'S', nanos: SECOND, cycle: 60, width: 2 },
    Unit { letter: 'L', nanos: 1_000_000, cycle: 1000, width: 3 },
    Unit { letter: 'N', nanos: 1, cycle: SECOND, width: 9 },
];

/// The names that `Timespan.new` has for its numbers, with the nanoseconds of each.
const FIELDS: [(&str, i128); 7] = [
    ("days", DAY),
    ("hours", 3600 * SECOND),
    ("minutes", 60 * SECOND),
    ("seconds", SECOND),
    ("milliseconds", 1_000_000),
    ("microseconds", 1000),
    ("nanoseconds", 1),
];

#[derive(Clone, Copy)]
struct Field {
    unit: Unit,
    padding: Option<char>,
    width: Option<usize>,
    /// Whether it has the largest unit of its format, and so counts all of the duration.
    is_total: bool,
}

enum Segment {
    Text(char),
    Field(Field),
}

/// `% [- | _ | 0] [width] letter`, or any other character.
fn segment(input: &mut &str) -> Result<Segment, EmptyError> {
    let padding = alt(('-'.value(None), '_'.value(Some(' ')), opt('0').value(Some('0'))));
    let width = opt(digit1.parse_to().verify(|width: &usize| *width <= MAX_WIDTH));
    let directive = (padding, width, any).verify_map(|(padding, width, letter)| {
        let unit = UNITS.into_iter().find(|unit| unit.letter == letter);
        let field = unit.map(|unit| Field { unit, padding, width, is_total: false });
        field.map(Segment::Field).or((letter == '%').then_some(Segment::Text('%')))
    });
    alt((preceded('%', directive), none_of('%').map(Segment::Text))).parse_next(input)
}

fn segments(format: &str) -> Result<Vec<Segment>> {
    let mut segments: Vec<_> = repeat(0.., segment).parse(format).map_err(|_| {
        error!(BadArgument, "'{format}' is not a format for a Timespan")
            .hint("it knows %D, %H, %M, %S, %L and %N")
    })?;
    let fields = segments
        .iter_mut()
        .filter_map(|it| if let Segment::Field(field) = it { Some(field) } else { None });
    if let Some(largest) = fields.min_by_key(|field| -field.unit.nanos) {
        largest.is_total = true;
    }
    Ok(segments)
}

impl Field {
    fn is_fraction(self) -> bool {
        self.unit.nanos < SECOND
    }

    fn write(self, nanos: i128) -> String {
        let width = self.width.unwrap_or(self.unit.width);
        let cut = if self.unit.letter == 'N' {
            10_i128.pow(9_u32.saturating_sub(width as u32))
        } else {
            1
        };
        let count = nanos / self.unit.nanos;
        let mut number = if self.is_total { count } else { count % self.unit.cycle } / cut;
        while self.is_fraction()
            && !self.is_total
            && self.padding != Some('0')
            && number != 0
            && number % 10 == 0
        {
            number /= 10;
        }
        // As in Puppet, a fraction loses its leading zeros and is padded with blanks.
        match self.padding {
            None => number.to_string(),
            Some(_) if self.is_fraction() => format!("{number:<width$}"),
            Some('0') => format!("{number:0width$}"),
            Some(_) => format!("{number:width$}"),
        }
    }

    fn pattern(self) -> String {
        let digit = if self.padding == Some(' ') { r"[0-9\s]" } else { "[0-9]" };
        match (self.width, self.padding) {
            (None, Some(' ')) if self.is_total => r"\s*([0-9]+)".into(),
            (None, _) if self.is_total => "([0-9]+)".into(),
            (None, _) => format!("({digit}{{1,{}}})", self.unit.width),
            (Some(width), None) => format!("({digit}{{1,{width}}})"),
            (Some(width), Some(_)) => format!("({digit}{{{width}}})"),
        }
    }

    fn read(self, digits: &str) -> Option<i128> {
        let number: i128 = digits.parse().ok()?;
        match self.is_fraction() {
            true => (!self.is_total)
                .then(|| number * 10_i128.pow(9_u32.saturating_sub(digits.len() as u32))),
            false => number.checked_mul(self.unit.nanos),
        }
    }
}

fn parse_as(text: &str, format: &str) -> Result<Option<i128>> {
    let mut pattern = String::from(r"\A-?");
    let mut fields = Vec::new();
    for segment in segments(format)? {
        match segment {
            Segment::Text(c) => pattern += &escape(c.encode_utf8(&mut [0; 4])),
            Segment::Field(field) => {
                pattern += &field.pattern();
                fields.push(field);
            }
        }
    }
    let Some(groups) = Regex::new(&(pattern + r"\z"))?.find(text)? else { return Ok(None) };
    let total = fields.iter().enumerate().try_fold(0_i128, |total, (index, field)| {
        total.checked_add(field.read(groups.text(text, index + 1)?.trim_start())?)
    });
    Ok(total.map(|total| if text.starts_with('-') { -total } else { total }))
}

impl Timespan {
    /// Reads a duration in one of the `formats`, or in the default ones if there are none.
    pub fn parse(text: &str, formats: &[String]) -> Result<Timespan> {
        Timespan::new(Some(parse_with("Timespan", text, formats, &FORMATS, |format| {
            parse_as(text, format)
        })?))
    }

    /// Adds up days, hours, minutes, seconds, milliseconds, microseconds and nanoseconds.
    pub(crate) fn from_fields(counts: impl IntoIterator<Item = i64>) -> Result<Timespan> {
        Timespan::new(Some(
            counts
                .into_iter()
                .zip(FIELDS)
                .map(|(count, (_, nanos))| i128::from(count) * nanos)
                .sum(),
        ))
    }

    /// Reads a hash with `string` and `format`, or with `days`, `hours` and so on.
    pub(crate) fn from_hash(hash: &Map) -> Result<Timespan> {
        if let Some(text) = text(hash, "string") {
            return Timespan::parse(text, &formats(hash.get("format")));
        }
        if let Some(count) =
            FIELDS.iter().filter_map(|(key, _)| hash.get(*key)).find(|it| it.as_int().is_none())
        {
            bail!(
                BadConversion,
                "a part of a Timespan must be an Integer, not {}",
                count.describe()
            );
        }
        let span = Timespan::from_fields(
            FIELDS.map(|(key, _)| hash.get(key).and_then(Value::as_int).unwrap_or(0)),
        )?;
        let sign = if hash.get("negative").is_some_and(Value::is_truthy) { -1 } else { 1 };
        Timespan::new(Some(sign * span.nanos()))
    }

    /// Writes the duration in a format of `%D`, `%H`, `%M`, `%S`, `%L` and `%N`.
    pub fn format(self, format: &str) -> Result<String> {
        let write = |segment| match segment {
            Segment::Text(c) => String::from(c),
            Segment::Field(field) => field.write(self.nanos().abs()),
        };
        let sign = String::from(if self.seconds < 0 { "-" } else { "" });
        Ok(std::iter::once(sign).chain(segments(format)?.into_iter().map(write)).collect())
    }
}

impl fmt::Display for Timespan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.format(FORMATS[0]).unwrap_or_default())
    }
}
