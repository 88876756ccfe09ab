//! Reading a time by a format.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use super::{Fields, MONTHS, SECOND, WEEKDAYS, nanoseconds, widen_year};
use crate::regex::{Flags, Regex};

/// A zone as both of Ruby's parsers find it. It needs the option `i`.
pub const ZONE: &str = concat!(
    r"(?:gmt|utc?)?[-+]\d+(?:[,.:]\d+(?::\d+)?)?",
    r"|(?-i:[[:alpha:].\s]+)(?:standard|daylight)\s+time\b",
    r"|(?-i:[[:alpha:]]+)(?:\sdst)?\b"
);

/// Ruby's `Date._strptime`. `None` if `text` does not fit `format`.
pub fn strptime(text: &str, format: &str) -> Option<Fields> {
    let mut reader = Reader { rest: text, ..Reader::default() };
    reader.read(format)?;
    let Reader { rest, mut fields, century, short_year, afternoon } = reader;
    fields.leftover = (!rest.is_empty()).then(|| rest.into());
    for year in [&mut fields.year, &mut fields.iso_year].into_iter().flatten() {
        match century {
            Some(century) => *year = year.checked_add(century.checked_mul(100)?)?,
            None if short_year && (0..100).contains(year) => *year = widen_year(*year),
            None => {}
        }
    }
    if let (Some(hour), Some(afternoon)) = (&mut fields.hour, afternoon) {
        *hour = *hour % 12 + 12 * i32::from(afternoon);
    }
    Some(fields)
}

#[derive(Default)]
struct Reader<'a> {
    rest: &'a str,
    fields: Fields,
    century: Option<i32>,
    short_year: bool,
    afternoon: Option<bool>,
}

fn is_space(c: char) -> bool {
    u8::try_from(c).is_ok_and(crate::text::is_space)
}

/// Whether `format` goes on with digits, so that the number before must be of its usual length.
fn starts_with_number(format: &str) -> bool {
    match format.as_bytes() {
        [b'%', b'E' | b'O', letter, ..] | [b'%', letter, ..] => {
            b"CDdeFGgHIjkLlMmNQRrSsTUuVvWwXxYy".contains(letter)
        }
        rest => rest.first().is_some_and(u8::is_ascii_digit),
    }
}

impl<'a> Reader<'a> {
    fn read(&mut self, format: &str) -> Option<()> {
        let mut chars = format.chars();
        while let Some(c) = chars.next() {
            if is_space(c) {
                self.rest = self.rest.trim_start_matches(is_space);
            } else if c == '%' && !chars.as_str().is_empty() {
                chars = self.directive(chars.as_str())?.chars();
            } else {
                self.rest = self.rest.strip_prefix(c)?;
            }
        }
        Some(())
    }

    /// Reads the directive that `format` starts with, after its `%`, and returns what follows.
    fn directive<'f>(&mut self, format: &'f str) -> Option<&'f str> {
        let modified = |modifier: &str, letters: &str| {
            format.strip_prefix(modifier).filter(|rest| rest.starts_with(|c| letters.contains(c)))
        };
        let forms =
            [("E", "cCxXyY"), ("O", "deHImMSuUVwWy"), (":", "z"), ("::", "z"), (":::", "z")];
        let bare = forms
            .iter()
            .find_map(|(modifier, letters)| modified(modifier, letters))
            .unwrap_or(format);
        let mut chars = bare.chars();
        let letter = chars.next()?;
        let crowded = starts_with_number(chars.as_str());
        let width = |usual| if crowded { usual } else { usize::MAX };
        match letter {
            'A' | 'a' => self.fields.weekday = Some(self.name(&WEEKDAYS)?),
            'B' | 'b' | 'h' => self.fields.month = Some(self.name(&MONTHS)? + 1),
            'C' => self.century = Some(self.signed(width(2))?.try_into().ok()?),
            'Y' => {
                self.fields.year = Some(self.signed(width(4))?.try_into().ok()?);
                (self.century, self.short_year) = (None, false);
            }
            'G' => {
                self.fields.iso_year = Some(self.signed(width(4))?.try_into().ok()?);
                (self.century, self.short_year) = (None, false);
            }
            'y' => (self.fields.year, self.short_year) = (Some(self.number(2, 0..=99)?), true),
            'g' => (self.fields.iso_year, self.short_year) = (Some(self.number(2, 0..=99)?), true),
            'm' => self.fields.month = Some(self.number(2, 1..=12)?),
            'd' | 'e' => self.fields.day = Some(self.padded(1..=31)?),
            'j' => self.fields.day_of_year = Some(self.number(3, 1..=366)?),
            'H' | 'k' => self.fields.hour = Some(self.padded(0..=24)?),
            'I' | 'l' => self.fields.hour = Some(self.padded(1..=12)?),
            'M' => self.fields.minute = Some(self.number(2, 0..=59)?),
            'S' => self.fields.second = Some(self.number(2, 0..=60)?),
            'L' => self.fields.nanosecond = nanoseconds(self.digits(width(3))?),
            'N' => self.fields.nanosecond = nanoseconds(self.digits(width(9))?),
            'P' | 'p' => {
                let words = ["am", "pm", "a.m.", "p.m."];
                self.afternoon = Some(words.iter().position(|word| self.eat(word))? % 2 == 1);
            }
            's' | 'Q' => {
                let unit = if letter == 's' { SECOND } else { SECOND / 1000 };
                self.fields.epoch_nanos = Some(self.signed(usize::MAX)?.checked_mul(unit)?);
            }
            'U' | 'W' => self.fields.week = Some((self.padded(0..=53)?, i32::from(letter == 'W'))),
            'V' => self.fields.iso_week = Some(self.number(2, 1..=53)?),
            'u' => self.fields.weekday = Some(self.number(1, 1..=7)? % 7),
            'w' => self.fields.weekday = Some(self.number(1, 0..=6)?),
            'Z' | 'z' => self.zone()?,
            'c' => self.read("%a %b %e %H:%M:%S %Y")?,
            'D' | 'x' => self.read("%m/%d/%y")?,
            'F' => self.read("%Y-%m-%d")?,
            'R' => self.read("%H:%M")?,
            'r' => self.read("%I:%M:%S %p")?,
            'T' | 'X' => self.read("%H:%M:%S")?,
            'v' => self.read("%e-%b-%Y")?,
            '+' => self.read("%a %b %e %H:%M:%S %Z %Y")?,
            'n' | 't' => self.read(" ")?,
            '%' => self.rest = self.rest.strip_prefix('%')?,
            _ => self.rest = self.rest.strip_prefix('%')?.strip_prefix(letter)?,
        }
        Some(chars.as_str())
    }

    fn eat(&mut self, word: &str) -> bool {
        let split = self.rest.split_at_checked(word.len());
        let found = split.filter(|(start, _)| start.eq_ignore_ascii_case(word));
        found.map(|(_, rest)| self.rest = rest).is_some()
    }

    fn name(&mut self, names: &[&str]) -> Option<i32> {
        names.iter().position(|name| self.eat(name) || self.eat(&name[..3])).map(|i| i as i32)
    }

    fn digits(&mut self, most: usize) -> Option<&'a str> {
        let length = self.rest.bytes().take(most).take_while(u8::is_ascii_digit).count();
        let digits;
        (digits, self.rest) = self.rest.split_at(length);
        (length > 0).then_some(digits)
    }

    fn number(&mut self, most: usize, range: RangeInclusive<i32>) -> Option<i32> {
        self.digits(most)?.parse().ok().filter(|number| range.contains(number))
    }

    /// Two digits, or a space and one.
    fn padded(&mut self, range: RangeInclusive<i32>) -> Option<i32> {
        let most = if self.eat(" ") { 1 } else { 2 };
        self.number(most, range)
    }

    fn signed(&mut self, most: usize) -> Option<i128> {
        let negative = !self.eat("+") && self.eat("-");
        self.digits(most)?.parse::<i128>().ok().map(|size| if negative { -size } else { size })
    }

    fn zone(&mut self) -> Option<()> {
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::lazy(ZONE, Flags::IGNORE_CASE));
        // The usual cases need not wait for a pattern to be compiled.
        let length = match self.rest {
            "UTC" | "Z" => self.rest.len(),
            rest => PATTERN.match_at(rest, 0).ok()??.range().end,
        };
        self.fields.zone = Some(self.rest[..length].into());
        self.rest = &self.rest[length..];
        Some(())
    }
}
