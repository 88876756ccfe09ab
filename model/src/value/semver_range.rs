//! Ranges of semantic versions.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use winnow::Parser;
use winnow::ascii::{multispace0, multispace1};
use winnow::combinator::{alt, empty, opt, separated, separated_pair, terminated};
use winnow::error::EmptyError;
use winnow::token::take_while;

use super::semver::{SemVer, partial};
use crate::{Diagnostic, Result, error};

/// A set of versions, such as `>=1.2.0 <2.0.0 || 3.x`. It prints as it was written.
#[derive(Clone, Debug)]
pub struct SemVerRange {
    intervals: Vec<Interval>,
    text: String,
}

#[derive(Clone, Debug, PartialEq)]
struct End {
    version: SemVer,
    is_excluded: bool,
}

/// The versions between two ends. An open end is [`SemVer::MIN`] or [`SemVer::MAX`].
#[derive(Clone, Debug, PartialEq)]
struct Interval {
    low: End,
    high: End,
    /// Whether it was written `*`, which takes pre-releases too.
    is_star: bool,
}

const fn included(version: SemVer) -> End {
    End { version, is_excluded: false }
}

const fn excluded(version: SemVer) -> End {
    End { version, is_excluded: true }
}

impl Interval {
    const ALL: Interval =
        Interval { low: included(SemVer::MIN), high: included(SemVer::MAX), is_star: true };
    /// What `>*` means.
    const NONE: Interval = Interval::new(included(SemVer::MIN), excluded(SemVer::MIN));

    const fn new(low: End, high: End) -> Interval {
        Interval { low, high, is_star: false }
    }

    /// What a comparator such as `>=1.2`, `~1.2.3` or `1.x` means.
    fn compared((operator, (version, known)): (&str, (SemVer, usize))) -> Option<Interval> {
        let [major, minor, _] = version.numbers;
        let after = |known| {
            SemVer::stable(if known == 1 { [major + 1, 0, 0] } else { [major, minor + 1, 0] })
        };
        let first = match known {
            3 => version.clone(),
            _ => SemVer::stable([major, if known == 2 { minor } else { 0 }, 0]),
        };
        let Interval { low: bottom, high: top, .. } = Interval::ALL;
        let (low, high) = match (operator, known) {
            (">=", _) => (included(version), top),
            ("<", _) => (bottom, excluded(version)),
            (">", 0) => return Some(Interval::NONE),
            (">", 3) => (excluded(version), top),
            (">", _) => (included(after(known)), top),
            ("" | "=" | "~" | "~>" | "~=", 0) => return Some(Interval::ALL),
            ("<=", 3) => (bottom, included(version)),
            ("<=", 1..) => (bottom, excluded(after(known))),
            ("" | "=", 3) => (included(first), included(version)),
            ("^", 3) if major > 0 && version.is_stable() => {
                (included(SemVer::stable(version.numbers)), excluded(after(1)))
            }
            ("^", 1..) if major > 0 => (included(first), excluded(after(1))),
            ("" | "=" | "~" | "~>" | "~=" | "^", 1..) => (included(first), excluded(after(known))),
            _ => return None,
        };
        Some(Interval::new(low, high))
    }

    fn spans(&self, version: &SemVer) -> bool {
        let is_inside =
            |order: Ordering, end: &End| order.is_lt() || (order.is_eq() && !end.is_excluded);
        match self.low == self.high {
            true => self.low.version == *version,
            false => {
                is_inside(self.low.version.precedence(version), &self.low)
                    && is_inside(version.precedence(&self.high.version), &self.high)
            }
        }
    }

    /// A pre-release is in a range only if an end of it is a pre-release of the same version.
    fn includes(&self, version: &SemVer) -> bool {
        let invites =
            |end: &End| !end.version.is_stable() && end.version.numbers == version.numbers;
        self.spans(version)
            && (version.is_stable() || self.is_star || invites(&self.low) || invites(&self.high))
    }

    /// The order of the low ends and of the high ends, where less is further down.
    fn order(&self, other: &Interval) -> (Ordering, Ordering) {
        let (a, b) = (self, other);
        let low = a
            .low
            .version
            .precedence(&b.low.version)
            .then(a.low.is_excluded.cmp(&b.low.is_excluded));
        let high = a
            .high
            .version
            .precedence(&b.high.version)
            .then(b.high.is_excluded.cmp(&a.high.is_excluded));
        (low, high)
    }

    /// This interval, unless no version lies between its ends.
    fn unless_empty(self) -> Option<Interval> {
        match self.low.version.precedence(&self.high.version) {
            Ordering::Less => Some(self),
            Ordering::Equal if !self.low.is_excluded && !self.high.is_excluded => {
                Some(Interval::new(self.low.clone(), self.low))
            }
            _ => None,
        }
    }

    fn intersection(self, other: Interval) -> Option<Interval> {
        if self.is_star {
            return Some(other);
        }
        let (low, high) = self.order(&other);
        let low = if low.is_gt() { self.low } else { other.low };
        Interval::new(low, if high.is_lt() { self.high } else { other.high }).unless_empty()
    }

    fn hull(&self, other: &Interval) -> Interval {
        let (low, high) = self.order(other);
        let low = if low.is_gt() { &other.low } else { &self.low };
        let high = if high.is_lt() { &other.high } else { &self.high };
        Interval { low: low.clone(), high: high.clone(), is_star: self.is_star }
    }

    /// Whether `next` starts inside this interval or right after it.
    fn runs_into(&self, next: &Interval) -> bool {
        let [major, minor, patch] = self.high.version.numbers;
        let following = match self.high.is_excluded {
            true => self.high.version.clone(),
            false => SemVer::stable([major, minor, patch + 1]),
        };
        self.spans(&next.low.version) || next.low == included(following)
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let end = |sign, end: &End| {
            format!("{sign}{}{}", if end.is_excluded { "" } else { "=" }, end.version)
        };
        match (self.low == Interval::ALL.low, self.high == Interval::ALL.high) {
            _ if *self == Interval::NONE => f.write_str("<0.0.0"),
            _ if self.low == self.high => write!(f, "{}", self.low.version),
            _ if self.is_star => f.write_str("*"),
            (true, _) => f.write_str(&end('<', &self.high)),
            (false, true) => f.write_str(&end('>', &self.low)),
            (false, false) => write!(f, "{} {}", end('>', &self.low), end('<', &self.high)),
        }
    }
}

/// Joins the items that can be joined, working from the last to the first.
pub(crate) fn coalesce<T>(mut items: Vec<T>, join: impl Fn(&T, &T) -> Option<T>) -> Vec<T> {
    let mut joined = Vec::new();
    while let Some(mut last) = items.pop() {
        items.retain(|item| join(&last, item).map(|both| last = both).is_none());
        joined.push(last);
    }
    joined
}

impl SemVerRange {
    fn new(mut intervals: Vec<Interval>, text: String) -> SemVerRange {
        if intervals.is_empty() {
            intervals.push(Interval::NONE);
        }
        loop {
            let count = intervals.len();
            intervals =
                coalesce(intervals, |a, b| (a.runs_into(b) || b.runs_into(a)).then(|| a.hull(b)));
            intervals.reverse();
            if intervals.len() == count {
                return SemVerRange { intervals, text };
            }
        }
    }

    /// The versions from `min` to `max`.
    pub(crate) fn between(min: SemVer, max: SemVer, exclude_max: bool) -> SemVerRange {
        // Puppet does print the ends the wrong way round.
        let text = if exclude_max { format!(">={max} <{min}") } else { format!("{max} - {min}") };
        let interval = Interval::new(included(min), End { version: max, is_excluded: exclude_max });
        SemVerRange::new(Vec::from_iter(interval.unless_empty()), text)
    }

    /// Whether `version` is in the range.
    pub fn includes(&self, version: &SemVer) -> bool {
        self.intervals.iter().any(|interval| interval.includes(version))
    }

    /// The range in plain comparators, such as `>=1.0.0 <2.0.0` for `1.x`.
    pub(super) fn comparators(&self) -> String {
        self.intervals.iter().map(Interval::to_string).collect::<Vec<_>>().join(" || ")
    }

    /// Whether `other` lies within this range.
    pub(crate) fn covers(&self, other: &SemVerRange) -> bool {
        other.intervals.iter().all(|inner| {
            self.intervals.iter().any(|outer| {
                outer.low.version.precedence(&inner.low.version).is_le()
                    && outer.order(inner).1.is_ge()
            })
        })
    }

    /// One range for both, if each is a single interval and they overlap or touch.
    pub(crate) fn union(&self, other: &SemVerRange) -> Option<SemVerRange> {
        let ([a], [b]) = (&self.intervals[..], &other.intervals[..]) else { return None };
        let overlap = a.includes(&b.low.version) || b.includes(&a.low.version);
        let touches =
            |a: &Interval, b: &Interval| a.high.is_excluded && a.high.version == b.low.version;
        let Interval { low, high, .. } =
            (overlap || touches(a, b) || touches(b, a)).then(|| a.hull(b))?;
        // Puppet forgets that the end of the second is excluded if that of the first is too.
        let is_forgotten = overlap && a.high.is_excluded && a.high.version != high.version;
        Some(SemVerRange::between(low.version, high.version, high.is_excluded && !is_forgotten))
    }
}

/// What stands between two `||`. That is nothing if its comparators exclude one another.
fn alternative(input: &mut &str) -> Result<Option<Interval>, EmptyError> {
    let end = || partial.map(|(version, _)| included(version));
    let hyphen = separated_pair(end(), (multispace1, '-', multispace1), end());
    let operator =
        terminated(take_while(1..=2, ['<', '>', '=', '~', '^']), (multispace0, opt('v')));
    let comparator = (alt((operator, "")), partial).verify_map(Interval::compared);
    let comparators = separated(1.., comparator, multispace1);
    alt((
        hyphen.map(|(from, to)| Interval::new(from, to).unless_empty()),
        comparators
            .map(|all: Vec<_>| all.into_iter().try_fold(Interval::ALL, Interval::intersection)),
        empty.value(None),
    ))
    .parse_next(input)
}

impl FromStr for SemVerRange {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<SemVerRange> {
        if text.split("||").all(|part| part.trim_ascii().is_empty())
            && (text.is_empty() || text.contains("||"))
        {
            return Ok(SemVerRange::new(vec![Interval::ALL], "*".into()));
        }
        let alternatives = separated(1.., alternative, (multispace0, "||", multispace0));
        let intervals: Vec<_> =
            terminated(alternatives, multispace0).parse(text).map_err(|_| {
                error!(BadConversion, "'{text}' is not a version range such as >=1.2.0 <2.0.0")
            })?;
        Ok(SemVerRange::new(intervals.into_iter().flatten().collect(), text.into()))
    }
}

impl PartialEq for SemVerRange {
    fn eq(&self, other: &SemVerRange) -> bool {
        self.intervals == other.intervals
    }
}

impl Eq for SemVerRange {}

impl fmt::Display for SemVerRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
