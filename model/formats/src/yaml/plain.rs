//! The type of a scalar without quotes. Psych follows YAML 1.1, with habits of its own.

use jiff::civil::Date;
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

use crate::Scalar;

/// The value that Psych makes of `text`. It gives `None` where Psych takes the text for a number
/// and then fails to convert it, as with `0x_`.
pub(super) fn resolve(text: &str) -> Option<Scalar<'_>> {
    let Some(first) = text.bytes().next() else { return Some(Scalar::Null) };
    let is = |word: &str| text.eq_ignore_ascii_case(word);
    Some(match first {
        _ if text.contains('\n') => Scalar::String(text),
        b':' if text.len() > 1 => Scalar::Symbol(symbol_name(&text[1..])),
        b'.' | b'+' if is(".inf") || is("+.inf") => Scalar::Float(f64::INFINITY),
        b'-' if is("-.inf") => Scalar::Float(f64::NEG_INFINITY),
        b'.' if is(".nan") => Scalar::Float(f64::NAN),
        b'0'..=b'9' | b'.' | b'+' | b'-' => {
            let moment = Moment::parse(text).and_then(Moment::value);
            return moment.or_else(|| base_sixty(text)).or_else(|| number(text));
        }
        _ if text.len() > 5 => Scalar::String(text),
        _ if is("~") || is("null") => Scalar::Null,
        _ if is("yes") || is("true") || is("on") => Scalar::Boolean(true),
        _ if is("no") || is("false") || is("off") => Scalar::Boolean(false),
        _ => Scalar::String(text),
    })
}

fn symbol_name(after_colon: &str) -> &str {
    let quoted = ['"', '\''].into_iter().find_map(|quote| {
        let (name, _) = after_colon.strip_prefix(quote)?.rsplit_once(quote)?;
        Some(name.strip_prefix(':').unwrap_or(name))
    });
    quoted.unwrap_or(after_colon)
}

fn split_sign(text: &str) -> (&str, &str) {
    text.split_at(usize::from(text.starts_with(['+', '-'])))
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether `text` holds only digits of `radix` and the separators `_` and `,`.
fn is_grouped(text: &str, radix: u32) -> bool {
    text.chars().all(|char| char.is_digit(radix) || matches!(char, '_' | ','))
}

/// An integer or a float, and otherwise the text as a string.
fn number(text: &str) -> Option<Scalar<'_>> {
    let (sign, unsigned) = split_sign(text);
    let starts_with_digit = unsigned.starts_with(|char: char| char.is_ascii_digit());
    if let Some((whole, rest)) = unsigned.split_once('.') {
        let (fraction, exponent) = rest.split_once(['e', 'E']).unwrap_or((rest, "+0"));
        let (exponent_sign, exponent) = split_sign(exponent);
        let is_float = (whole.is_empty() || starts_with_digit && is_grouped(whole, 10))
            && is_digits(fraction)
            && !exponent_sign.is_empty()
            && !exponent.is_empty()
            && is_digits(exponent)
            && unsigned != ".";
        return match is_float {
            true => text.replace(['_', ','], "").parse().ok().map(Scalar::Float),
            false => Some(Scalar::String(text)),
        };
    }
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'b', _, ..] => (2, &unsigned[2..]),
        [b'0', b'x', _, ..] => (16, &unsigned[2..]),
        [b'0', _, ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    let has_empty_group = || digits.split(['_', ',']).any(str::is_empty);
    if !is_grouped(digits, radix) || radix == 10 && has_empty_group() {
        return Some(Scalar::String(text));
    }
    match radix == 10 && is_digits(digits) {
        true => Scalar::integer(text, 10),
        false => Scalar::integer(&format!("{sign}{}", digits.replace(['_', ','], "")), radix),
    }
}

/// A number like `1:30:00`. Psych takes the first part as hours even when there are only two, and
/// applies a sign to that part alone.
fn base_sixty(text: &str) -> Option<Scalar<'static>> {
    let (hours, rest) = text.split_once(':')?;
    let (rest, fraction) = rest.split_once('.').map_or((rest, None), |(a, b)| (a, Some(b)));
    let parts: Vec<&str> = rest.split(':').collect();
    let is_part =
        |part: &&str| matches!(part.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']);
    let is_run = |run: &str| run.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_');
    let unsigned = split_sign(hours).1;
    let fits = unsigned.starts_with(|char: char| char.is_ascii_digit())
        && is_run(unsigned)
        && parts.len() <= 2
        && parts.iter().all(is_part)
        && fraction.is_none_or(is_run);
    if !fits {
        return None;
    }
    // Ruby's conversions stop at a doubled underscore.
    let digits = |run: &str| run.split("__").next().unwrap_or(run).replace('_', "");
    let (hours, units) = (digits(hours), [60, 1]);
    let Some(fraction) = fraction else {
        let mut total = hours.parse::<num_bigint::BigInt>().ok()? * 3600u32;
        for (part, unit) in parts.iter().zip(units) {
            total += part.parse::<u32>().ok()? * unit;
        }
        return Scalar::integer(&total.to_string(), 10);
    };
    let fraction = if fraction.starts_with('_') { String::new() } else { digits(fraction) };
    let mut total = hours.parse::<f64>().ok()? * 3600.0;
    for (index, (part, unit)) in parts.iter().zip(units).enumerate() {
        let fraction = if index + 1 == parts.len() { &*fraction } else { "" };
        total += format!("{part}.{fraction}").parse::<f64>().ok()? * f64::from(unit);
    }
    Some(Scalar::Float(total))
}

/// The unread end of a date or time.
struct Fields<'a>(&'a str);

impl Fields<'_> {
    fn eat(&mut self, chars: &[char]) -> bool {
        self.0.strip_prefix(chars).inspect(|rest| self.0 = rest).is_some()
    }

    fn number(&mut self, fewest: usize, most: usize) -> Option<i32> {
        let count = self.0.bytes().take(most).take_while(u8::is_ascii_digit).count();
        let (digits, rest) = self.0.split_at(count);
        self.0 = rest;
        digits.parse().ok().filter(|_| count >= fewest)
    }

    fn after(&mut self, separator: char, fewest: usize) -> Option<i32> {
        self.eat(&[separator]).then(|| self.number(fewest, 2))?
    }

    fn nanoseconds(&mut self) -> i32 {
        let before = self.0.len();
        let leading = self.number(0, 9).unwrap_or(0);
        let missing = 9 - (before - self.0.len()) as u32;
        self.0 = self.0.trim_start_matches(|char: char| char.is_ascii_digit());
        leading * 10i32.pow(missing)
    }

    /// The offset in seconds, which is absent for `Z`. A time with no zone is taken as UTC.
    fn zone(&mut self) -> Option<Option<i32>> {
        self.0 = self.0.trim_start();
        let is_west = self.0.starts_with('-');
        if self.eat(&['Z']) {
            return Some(None);
        } else if !self.eat(&['+', '-']) {
            return Some(Some(0));
        }
        let hours = self.number(1, 2)? * if is_west { -1 } else { 1 };
        self.eat(&[':']);
        let minutes = if self.0.is_empty() { 0 } else { self.number(1, 2)? };
        Some(Some(hours * 3600 + minutes * if hours < 0 { -60 } else { 60 }))
    }
}

/// The numbers of something that has the shape of a date or a time, whether or not it is one.
struct Moment {
    year: i16,
    month: i8,
    day: i8,
    clock: Option<Clock>,
}

struct Clock {
    hour: i32,
    minute: i32,
    second: i32,
    nanoseconds: i32,
    offset: Option<i32>,
}

impl Moment {
    fn parse(text: &str) -> Option<Moment> {
        let mut fields = Fields(text);
        let sign = if fields.eat(&['-']) { -1 } else { 1 };
        let year = (sign * fields.number(4, 4)?) as i16;
        let (month, day) = (fields.after('-', 1)? as i8, fields.after('-', 1)? as i8);
        if fields.0.is_empty() {
            return (sign > 0 && month <= 12 && day <= 31).then_some(Moment {
                year,
                month,
                day,
                clock: None,
            });
        }
        if !fields.eat(&['T', 't']) {
            fields.0 = fields.0.strip_prefix([' ', '\t'])?.trim_start();
        }
        let (hour, minute, second) =
            (fields.number(1, 2)?, fields.after(':', 2)?, fields.after(':', 2)?);
        let nanoseconds = if fields.eat(&['.']) { fields.nanoseconds() } else { 0 };
        let clock = Some(Clock { hour, minute, second, nanoseconds, offset: fields.zone()? });
        fields.0.is_empty().then_some(Moment { year, month, day, clock })
    }

    fn value(self) -> Option<Scalar<'static>> {
        let Moment { year, month, day, clock } = self;
        let Some(Clock { hour, minute, second, nanoseconds, offset }) = clock else {
            return Date::new(year, month, day).ok().map(Scalar::Date);
        };
        if !(1..=31).contains(&day) || hour > 24 || minute > 59 || second > 60 {
            return None;
        }
        // Days past the end of the month roll over, as they do in `Time.utc`.
        let month_start = Offset::UTC.to_timestamp(Date::new(year, month, 1).ok()?.into()).ok()?;
        let seconds = ((i32::from(day) - 1) * 24 + hour) * 3600 + minute * 60 + second;
        let elapsed = SignedDuration::new((seconds - offset.unwrap_or(0)).into(), nanoseconds);
        Some(Scalar::Time(month_start.checked_add(elapsed).ok()?, offset))
    }
}

/// Any date or time, if `text` has the shape of one. Psych asks for the class before it looks at
/// the calendar, so where dates are refused, 30 February is too.
pub(super) fn sample_of_shape(text: &str) -> Option<Scalar<'static>> {
    Some(match Moment::parse(text)?.clock {
        Some(_) => Scalar::Time(Timestamp::UNIX_EPOCH, None),
        None => Scalar::Date(Date::constant(2000, 1, 1)),
    })
}
