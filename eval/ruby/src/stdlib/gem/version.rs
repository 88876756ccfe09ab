//! The version numbers and constraints of RubyGems.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_traits::Zero;

/// A run of letters or of digits. Letters mark a prerelease, so they sort first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Segment {
    Letters(String),
    Number(BigInt),
}

#[derive(Clone, Debug)]
pub(super) struct Version {
    pub text: String,
}

impl Version {
    pub fn parse(text: &str) -> Option<Self> {
        let text = match text.trim_ascii() {
            "" => "0",
            text => text,
        };
        let is_made_of = |part: &str, allowed: fn(&u8) -> bool| {
            !part.is_empty() && part.as_bytes().iter().all(allowed)
        };
        let (release, label) = text.split_once('-').unwrap_or((text, "none"));
        let mut parts = release.split('.');
        let well_formed = parts.next().is_some_and(|major| is_made_of(major, u8::is_ascii_digit))
            && parts.all(|part| is_made_of(part, u8::is_ascii_alphanumeric))
            && label
                .split('.')
                .all(|part| is_made_of(part, |byte| byte.is_ascii_alphanumeric() || *byte == b'-'));
        well_formed.then(|| Self { text: text.replace('-', ".pre.") })
    }

    fn from_numbers(numbers: &[BigInt]) -> Self {
        Self { text: numbers.iter().map(BigInt::to_string).collect::<Vec<_>>().join(".") }
    }

    pub fn segments(&self) -> Vec<Segment> {
        let runs = self.text.split('.').flat_map(|part| {
            part.as_bytes()
                .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
                .map(String::from_utf8_lossy)
        });
        runs.map(|run| {
            run.parse().map_or_else(|_| Segment::Letters(run.into_owned()), Segment::Number)
        })
        .collect()
    }

    /// The numbers before the first letter.
    fn numbers(&self) -> Vec<BigInt> {
        let number =
            |segment| if let Segment::Number(number) = segment { Some(number) } else { None };
        self.segments().into_iter().map_while(number).collect()
    }

    /// The segments without the zeros that end the release and the prerelease.
    pub fn canonical_segments(&self) -> Vec<Segment> {
        let mut release = self.segments();
        let mut prerelease = release.split_off(self.numbers().len());
        for half in [&mut release, &mut prerelease] {
            while half
                .pop_if(|last| matches!(last, Segment::Number(number) if number.is_zero()))
                .is_some()
            {}
        }
        [release, prerelease].concat()
    }

    pub fn is_prerelease(&self) -> bool {
        self.text.bytes().any(|byte| byte.is_ascii_alphabetic())
    }

    pub fn release(&self) -> Self {
        if self.is_prerelease() { Self::from_numbers(&self.numbers()) } else { self.clone() }
    }

    /// The first version that `~>` of this one excludes.
    pub fn bump(&self) -> Self {
        let mut numbers = self.numbers();
        numbers.truncate((numbers.len() - 1).max(1));
        if let Some(last) = numbers.last_mut() {
            *last += 1;
        }
        Self::from_numbers(&numbers)
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        let (mut ours, mut theirs) = (self.canonical_segments(), other.canonical_segments());
        let length = ours.len().max(theirs.len());
        ours.resize(length, Segment::Number(BigInt::zero()));
        theirs.resize(length, Segment::Number(BigInt::zero()));
        ours.cmp(&theirs)
    }
}

/// One comparison of a requirement, such as `>= 1.2`.
#[derive(Clone, Debug)]
pub(super) struct Constraint {
    pub operator: &'static str,
    pub version: Version,
}

impl Constraint {
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim_ascii();
        let (operator, version) = ["!=", ">=", "<=", "~>", "=", ">", "<"]
            .into_iter()
            .find_map(|operator| Some((operator, text.strip_prefix(operator)?)))
            .unwrap_or(("=", text));
        Some(Self { operator, version: Version::parse(version).filter(|_| !version.is_empty())? })
    }

    pub fn admits(&self, version: &Version) -> bool {
        let order = version.compare(&self.version);
        match self.operator {
            "=" => order.is_eq(),
            "!=" => order.is_ne(),
            ">" => order.is_gt(),
            "<" => order.is_lt(),
            ">=" => order.is_ge(),
            "<=" => order.is_le(),
            _ => order.is_ge() && version.release().compare(&self.version.bump()).is_lt(),
        }
    }
}
