//! Semantic versions.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use smol_str::SmolStr;

use crate::{Diagnostic, Result, error};

/// A version of the form `1.2.3-pre+build`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SemVer {
    /// The major, minor and patch numbers.
    pub numbers: [u64; 3],
    prerelease: Option<Vec<Identifier>>,
    build: Option<SmolStr>,
}

/// A part of a pre-release tag. The order of the variants is that of versions.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Identifier {
    /// The count of digits first, so that numbers of any size sort by value.
    Number(usize, SmolStr),
    Word(SmolStr),
}

impl SemVer {
    /// Less than every version.
    pub(crate) const MIN: SemVer =
        SemVer { numbers: [0; 3], prerelease: Some(Vec::new()), build: None };
    /// Greater than every version.
    pub(crate) const MAX: SemVer = SemVer::stable([u64::MAX, 0, 0]);

    pub(super) const fn stable(numbers: [u64; 3]) -> SemVer {
        SemVer { numbers, prerelease: None, build: None }
    }

    /// A version from its parts. As in Puppet, the pre-release tag is one word even if it has dots.
    pub(crate) fn from_parts(
        numbers: [u64; 3],
        prerelease: Option<&str>,
        build: Option<&str>,
    ) -> SemVer {
        let prerelease = prerelease.map(|tag| vec![Identifier::Word(tag.into())]);
        SemVer { numbers, prerelease, build: build.map(SmolStr::new) }
    }

    /// Whether there is no pre-release tag.
    pub fn is_stable(&self) -> bool {
        self.prerelease.as_ref().is_none_or(Vec::is_empty)
    }

    /// The order of versions, in which the build does not count.
    pub fn precedence(&self, other: &SemVer) -> Ordering {
        fn key(version: &SemVer) -> impl Ord {
            (version.numbers, version.prerelease.is_none(), &version.prerelease)
        }
        key(self).cmp(&key(other))
    }

    /// Reads one to three numbers, of which any may be `x`, and tags after the third. It gives the
    /// version with zeros for what is missing, and how many numbers come before the first gap.
    pub(super) fn parse_partial(text: &str) -> Option<(SemVer, usize)> {
        let (text, build) = split_tag(text, '+')?;
        let (text, prerelease) = split_tag(text, '-')?;
        let parts: Vec<_> = text.split('.').collect();
        if parts.len() > 3 || (parts.len() < 3 && build.or(prerelease).is_some()) {
            return None;
        }
        let is_wild = |part: &str| matches!(part, "x" | "X" | "*");
        let mut numbers = [0; 3];
        for (number, part) in numbers.iter_mut().zip(&parts).filter(|(_, part)| !is_wild(part)) {
            *number = part
                .parse()
                .ok()
                .filter(|&number: &u64| number < u64::MAX && number.to_string() == *part)?;
        }
        let identifier = |part: &str| match part.bytes().all(|byte| byte.is_ascii_digit()) {
            true if part.len() > 1 && part.starts_with('0') => None,
            true => Some(Identifier::Number(part.len(), part.into())),
            false => Some(Identifier::Word(part.into())),
        };
        let prerelease = match prerelease {
            Some(tag) => Some(tag.split('.').map(identifier).collect::<Option<_>>()?),
            None => None,
        };
        let known = parts.iter().take_while(|part| !is_wild(part)).count();
        Some((SemVer { numbers, prerelease, build: build.map(SmolStr::new) }, known))
    }
}

/// Splits off the dotted tag after `mark`, if there is one. It fails if the tag is malformed.
fn split_tag(text: &str, mark: char) -> Option<(&str, Option<&str>)> {
    let Some((rest, tag)) = text.split_once(mark) else { return Some((text, None)) };
    let is_word = |word: &str| {
        !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    };
    tag.split('.').all(is_word).then_some((rest, Some(tag)))
}

impl FromStr for SemVer {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<SemVer> {
        match SemVer::parse_partial(text.strip_suffix('\n').unwrap_or(text)) {
            Some((version, 3)) => Ok(version),
            _ => Err(error!(BadConversion, "'{text}' is not a semantic version such as 1.2.3")),
        }
    }
}

impl fmt::Display for SemVer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.numbers {
            [u64::MAX, minor, patch] => write!(f, "Infinity.{minor}.{patch}")?,
            [major, minor, patch] => write!(f, "{major}.{minor}.{patch}")?,
        }
        if let Some(identifiers) = &self.prerelease {
            f.write_str("-")?;
            for (index, Identifier::Number(_, text) | Identifier::Word(text)) in
                identifiers.iter().enumerate()
            {
                write!(f, "{}{text}", if index == 0 { "" } else { "." })?;
            }
        }
        self.build.iter().try_for_each(|build| write!(f, "+{build}"))
    }
}
