//! Semantic versions.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use smol_str::SmolStr;
use winnow::Parser;
use winnow::ascii::digit1;
use winnow::combinator::{alt, cond, opt, preceded, separated, terminated};
use winnow::error::EmptyError;
use winnow::stream::AsChar;
use winnow::token::{one_of, take_while};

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
}

/// One to three numbers, of which any may be `x`, and tags after the third. It gives the version
/// with zeros for what is missing, and how many numbers come before the first gap.
pub(super) fn partial(input: &mut &str) -> Result<(SemVer, usize), EmptyError> {
    let number = digit1.verify(has_no_leading_zero).parse_to().verify(|&it: &u64| it < u64::MAX);
    let part = alt((number.map(Some), one_of(['x', 'X', '*']).value(None)));
    let parts: Vec<_> = separated(1..=3, part, '.').parse_next(input)?;
    let prerelease = opt(preceded('-', separated(1.., word.verify_map(Identifier::new), '.')));
    let build = opt(preceded('+', separated::<_, _, (), _, _, _, _>(1.., word, '.').take()));
    let tags = cond(parts.len() == 3, (prerelease, build)).parse_next(input)?;
    let (prerelease, build) = tags.unwrap_or_default();
    let numbers = [0, 1, 2].map(|at| parts.get(at).copied().flatten().unwrap_or(0));
    let known = parts.iter().take_while(|part| part.is_some()).count();
    Ok((SemVer { numbers, prerelease, build: build.map(SmolStr::new) }, known))
}

fn word<'t>(input: &mut &'t str) -> Result<&'t str, EmptyError> {
    take_while(1.., (AsChar::is_alphanum, '-')).parse_next(input)
}

fn has_no_leading_zero(digits: &str) -> bool {
    digits.len() == 1 || !digits.starts_with('0')
}

impl Identifier {
    fn new(word: &str) -> Option<Identifier> {
        match word.bytes().all(|byte| byte.is_ascii_digit()) {
            true => has_no_leading_zero(word).then(|| Identifier::Number(word.len(), word.into())),
            false => Some(Identifier::Word(word.into())),
        }
    }
}

impl FromStr for SemVer {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<SemVer> {
        match terminated(partial, opt('\n')).parse(text) {
            Ok((version, 3)) => Ok(version),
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
