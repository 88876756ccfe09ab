//! Regular expressions as values.

use bunraku_primitives::regex::{Captures, Regex, RegexError, Subject};

use super::Value;
use crate::{Diagnostic, Result, error};

/// A successful match, which gives the variables `$0`, `$1` and so on.
#[derive(Clone, Debug)]
pub struct Match {
    /// The string that was searched.
    pub subject: Value,
    /// Where the groups lie in it.
    pub captures: Captures,
}

impl Match {
    /// The text of a group, or `undef` if it does not exist or took no part.
    pub fn group(&self, number: usize) -> Value {
        match (&self.subject, self.captures.get(number)) {
            (Value::String(text), Some(range)) => text.get(range).into(),
            (Value::RawString(bytes), Some(range)) => Value::from_bytes(&bytes[range]),
            _ => Value::Undef,
        }
    }
}

impl From<RegexError> for Diagnostic {
    fn from(fault: RegexError) -> Diagnostic {
        error!(fault.code(), "{fault}")
    }
}

fn subject(value: &Value) -> Option<Subject<'_>> {
    match value {
        Value::String(text) => Some(text.as_str().into()),
        Value::RawString(bytes) => Some(bytes[..].into()),
        _ => None,
    }
}

/// Whether `value` is a string that one of the patterns matches.
pub(crate) fn matches_any(patterns: &[Regex], value: &Value) -> Result<bool> {
    let Some(subject) = subject(value) else { return Ok(false) };
    super::any(patterns, |regex| Ok(regex.is_match(subject)?))
}

/// Whether `value` is a string that `regex` matches. If so, the match goes to `found`.
pub(super) fn search(regex: &Regex, value: &Value, found: &mut Option<Match>) -> Result<bool> {
    let Some(subject) = subject(value) else { return Ok(false) };
    let Some(captures) = regex.find(subject)? else { return Ok(false) };
    *found = Some(Match { subject: value.clone(), captures });
    Ok(true)
}

/// The pattern without slashes, with any flags folded into it.
pub(crate) fn source(regex: &Regex) -> String {
    if regex.flags().bits() & 7 == 0 { regex.source().into() } else { regex.to_string() }
}

/// The pattern between slashes.
pub(crate) fn literal(regex: &Regex) -> String {
    if regex.flags().bits() & 7 == 0 { format!("{regex:?}") } else { format!("/{regex}/") }
}
