//! Reading a time in whatever form it is written.
//!
//! Each step looks for one part, and blanks it so that later steps see only what is left.

use super::strptime::ZONE;
use super::{Fields, MONTHS, TimeError, WEEKDAYS, nanoseconds, widen_year};
use crate::regex::{Flags, Regex};

/// The longest text that Ruby tries to read as a time.
const MAX_LENGTH: usize = 128;

const MONTH: &str = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)";
const ORDINAL: &str = "(?:st|nd|rd|th)";
const ERA: &str = r"(?:\b(c(?:e|\.e\.)|b(?:ce|\.c\.e\.)|a(?:d|\.d\.)|b(?:c|\.c\.))(?![a-z]))";

/// Ruby's `Date._parse`, which `Time.parse` and `Date.parse` build on.
pub fn parse(text: &str) -> Result<Fields, TimeError> {
    if text.len() > MAX_LENGTH {
        return Err(TimeError("string length too long"));
    }
    let words = text.split(|c: char| !c.is_alphanumeric() && !"-+',./:@[]".contains(c));
    let rest = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    let mut guess = Guess { rest, ..Guess::default() };
    if let Some([name]) = guess.take(r"\b(sun|mon|tue|wed|thu|fri|sat)[^-/\d\s]*") {
        guess.fields.weekday = position(&WEEKDAYS, &name);
    }
    guess.clock();
    let _ = guess.spelt_date().or_else(|| guess.punctuated_date()).or_else(|| guess.digits());
    guess.before_christ |= guess.take::<0>(r"\b(?:bce?\b|b\.c\.)").is_some();
    guess.lone_number();
    for year in [&mut guess.fields.year, &mut guess.fields.iso_year].into_iter().flatten() {
        if guess.before_christ {
            *year = 1 - *year;
        } else if !guess.full_year && (0..100).contains(year) {
            *year = widen_year(*year);
        }
    }
    Ok(guess.fields)
}

#[derive(Default)]
struct Guess {
    rest: String,
    fields: Fields,
    /// Whether the year was written so that no century is to be added.
    full_year: bool,
    before_christ: bool,
}

fn position(names: &[&str], short: &str) -> Option<i32> {
    names.iter().position(|name| name[..3].eq_ignore_ascii_case(short)).map(|i| i as i32)
}

/// The first number in `text`.
fn number(text: &str) -> Option<i32> {
    let text = text.trim_start_matches(|c: char| !c.is_ascii_digit() && c != '-');
    text.trim_end_matches(|c: char| !c.is_ascii_digit()).parse().ok()
}

impl Guess {
    /// Blanks the first match of `pattern`, and returns its groups, empty if they took no part.
    fn take<const N: usize>(&mut self, pattern: &str) -> Option<[String; N]> {
        let regex = Regex::with_flags(pattern, Flags::IGNORE_CASE).ok()?;
        let found = regex.find(self.rest.as_str()).ok()??;
        let groups = std::array::from_fn(|i| found.text(&self.rest, i + 1).unwrap_or("").into());
        self.rest.replace_range(found.range(), " ");
        Some(groups)
    }

    fn clock(&mut self) -> Option<()> {
        let half = r"[ap](?:m\b|\.m\.)";
        let colons = r":\s*(\d+)(?:\s*:\s*(\d+)(?:[,.](\d*))?(?:\s*s\b)?)?";
        let units = r"h\b(?:\s*(\d+)m\b)?(?:\s*(\d+)s\b)?";
        let pattern =
            format!(r"(\d+)\s*(?:{colons}|{units}|(?={half}))(?:\s*({half}))?(?:\s*({ZONE}))?");
        let [hour, minute, second, fraction, minutes, seconds, half, zone] = self.take(&pattern)?;
        self.fields.hour = number(&hour).map(|hour| match half.as_bytes().first() {
            Some(b'p' | b'P') => hour % 12 + 12,
            Some(_) => hour % 12,
            None => hour,
        });
        self.fields.minute = number(&minute).or(number(&minutes));
        self.fields.second = number(&second).or(number(&seconds));
        self.fraction_and_zone(&fraction, &zone);
        Some(())
    }

    fn fraction_and_zone(&mut self, fraction: &str, zone: &str) {
        if !fraction.is_empty() {
            self.fields.nanosecond = nanoseconds(fraction);
        }
        if !zone.is_empty() {
            self.fields.zone = Some(zone.into());
        }
    }

    /// `3rd Feb 2001` or `February 3, 2001`.
    fn spelt_date(&mut self) -> Option<()> {
        let european = format!(
            r"('?\d+)[^-\d\s]*\s*{MONTH}[^-\d\s']*(?:\s*{ERA}?\s*('?-?\d+(?:{ORDINAL}\b)?))?"
        );
        let american =
            format!(r"\b{MONTH}[^-\d\s']*\s*('?\d+)[^-\d\s']*(?:\s*,?\s*{ERA}?\s*('?-?\d+))?");
        let [day, month, era, year] = self.take(&european).or_else(|| {
            self.take(&american).map(|[month, day, era, year]| [day, month, era, year])
        })?;
        self.before_christ = era.starts_with(['b', 'B']);
        self.date([&year, &month, &day])
    }

    /// `2001-02-03`, `3-Feb-2001`, `2001/2/3`, `2001-W05-6` and the parts of a date alone.
    fn punctuated_date(&mut self) -> Option<()> {
        if let Some([era, year, month, day]) = self.take(r"\b([mtshr])(\d+)\.(\d+)\.(\d+)") {
            // The Japanese eras, each with the year before its first.
            let before = [1867, 1911, 1925, 1988, 2018]["mtshr".find(&era.to_lowercase())?];
            return self.date([&number(&year)?.saturating_add(before).to_string(), &month, &day]);
        }
        if let Some([year, month, day]) = self.take(r"('?[-+]?\d+)-(\d+)-('?-?\d+)") {
            return self.date([&year, &month, &day]);
        }
        if let Some([day, month, year]) = self.take(&format!(r"('?-?\d+)-{MONTH}[^-.]*-('?-?\d+)"))
        {
            return self.date([&year, &month, &day]);
        }
        let month_first = format!(r"\b{MONTH}[^-.]*-('?-?\d+)(?:-('?-?\d+))?");
        if let Some([month, day, year]) = self.take(&month_first) {
            return self.date([&year, &month, &day]);
        }
        let slashes = self.take(r"('?-?\d+)/\s*('?\d+)(?:\D\s*('?-?\d+))?");
        let dots = r"('?-?\d+)\.\s*('?\d+)\.\s*('?-?\d+)";
        if let Some([year, month, day]) = slashes.or_else(|| self.take(dots)) {
            return self.date([&year, &month, &day]);
        }
        if let Some([year, week, day]) = self.take(r"\b(\d{2}|\d{4})?-?w(\d{2})(?:-?(\d))?\b") {
            (self.fields.iso_year, self.fields.iso_week) = (number(&year), number(&week));
            self.fields.weekday = number(&day).map(|day| day % 7).or(self.fields.weekday);
        } else if let Some([month, day]) = self.take(r"--(\d{2})?-?(\d{2})\b") {
            (self.fields.month, self.fields.day) = (number(&month), number(&day));
        } else if let Some([year, day]) = self.take(r"(?<![,.])\b(\d{2}|\d{4})-(\d{3})\b") {
            (self.fields.year, self.fields.day_of_year) = (number(&year), number(&day));
        } else if let Some([year]) = self.take(r"'(\d+)\b") {
            self.fields.year = number(&year);
        } else if let Some([month]) = self.take(&format!(r"\b{MONTH}\S*")) {
            self.fields.month = position(&MONTHS, &month).map(|month| month + 1);
        } else {
            let [day] = self.take(&format!(r"(\d+){ORDINAL}\b"))?;
            self.fields.day = number(&day);
        }
        Some(())
    }

    /// Takes three parts as year, month and day, unless their look says that they are not.
    fn date(&mut self, parts: [&str; 3]) -> Option<()> {
        let digits = |part: &str| part.bytes().filter(u8::is_ascii_digit).count();
        let is_year = |part: &str| part.starts_with('\'') || digits(part) > 2;
        let [mut year, mut month, mut day] = parts;
        let named = position(&MONTHS, month);
        if day.is_empty() && !year.is_empty() {
            (year, month, day) = ("", year, month);
        }
        if year.is_empty() && is_year(day) {
            (year, day) = (day, "");
        }
        if year.ends_with(|c: char| c.is_ascii_alphabetic()) {
            (year, day) = (day, year);
        }
        if is_year(month) {
            (year, month, day) = (month, day, year);
        }
        if is_year(day) {
            (year, day) = (day, year);
        }
        self.full_year = digits(year) > 2 || year.trim_start_matches('\'').starts_with(['-', '+']);
        self.fields.year = number(year);
        self.fields.month = named.map(|month| month + 1).or(number(month));
        self.fields.day = number(day.trim_start_matches('-'));
        Some(())
    }

    /// `20010203T040506Z` and its shorter forms.
    fn digits(&mut self) -> Option<()> {
        let pattern =
            r"('?-?)(\d{2,14})(?:\s*t?\s*(\d{2,6})?(?:[,.](\d*))?)?(?:\s*(z\b|[-+]\d{1,4}\b))?";
        let [sign, mut date, mut time, fraction, zone] = self.take(pattern)?;
        if date.len() % 2 == 0 && date.len() >= 10 {
            time = date.split_off(8);
        }
        let part = |text: &str, start: usize, length| number(text.get(start..start + length)?);
        let fields = &mut self.fields;
        let year_length = match date.len() {
            2 => {
                fields.day = number(&date);
                0
            }
            length @ (3 | 5 | 7) => {
                fields.day_of_year = part(&date, length - 3, 3);
                length - 3
            }
            length @ (4 | 6 | 8) => {
                (fields.month, fields.day) =
                    (part(&date, length - 4, 2), part(&date, length - 2, 2));
                length - 4
            }
            _ => 0,
        };
        fields.year = part(&date, 0, year_length).map(|y| if sign.ends_with('-') { -y } else { y });
        self.full_year = year_length == 4;
        if !time.is_empty() && time.len() % 2 == 0 {
            [fields.hour, fields.minute, fields.second] = [0, 2, 4].map(|at| part(&time, at, 2));
        }
        self.fraction_and_zone(&fraction, &zone);
        Some(())
    }

    /// A number that is left over is the day or the hour, whichever is missing.
    fn lone_number(&mut self) {
        let rest = self.rest.trim();
        let Some(number) = rest.parse::<u8>().ok().filter(|_| rest.len() <= 2) else { return };
        match (self.fields.hour, self.fields.day, number) {
            (Some(_), None, 1..=31) => self.fields.day = Some(number.into()),
            (None, Some(_), 0..=24) => self.fields.hour = Some(number.into()),
            _ => {}
        }
    }
}
