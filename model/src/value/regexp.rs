//! Regular expressions as values.

use bunraku_primitives::regex::{Captures, Flags, Regex, RegexError, Subject};

use super::Value;
use crate::{Diagnostic, Result};

/// A successful match, which gives the variables `$0`, `$1` and so on.
#[derive(Clone, Debug)]
pub struct Match {
    /// The string that was searched.
    pub subject: Value,
    /// Where the groups lie in it.
    pub captures: Captures,
}

impl Match {
    /// The match of `regex` in `text`, if there is one.
    pub fn find(regex: &Regex, text: &str) -> Result<Option<Match>> {
        Ok(regex.find(text)?.map(|captures| Match { subject: Value::from(text), captures }))
    }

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
        Diagnostic::error(&fault, fault.to_string())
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

/// Whether Ruby gives the pattern any option. A character beyond ASCII fixes its encoding, which
/// counts as one.
fn has_options(regex: &Regex) -> bool {
    let source = regex.source().replace(r"\\", "");
    let is_wide_escape = |after: &str| {
        let digits =
            after.strip_prefix('{').map_or(after.get(..4), |rest| rest.split(['}', ' ']).next());
        digits
            .and_then(|digits| u32::from_str_radix(digits, 16).ok())
            .is_some_and(|code| code > 0x7F)
    };
    let is_wide_byte = |after: &str| {
        after.get(..2).is_some_and(|hex| u8::from_str_radix(hex, 16).is_ok_and(|byte| byte > 0x7F))
    };
    regex.flags() != Flags::NONE
        || !source.is_ascii()
        || [r"\p{", r"\P{"].iter().any(|property| source.contains(property))
        || source.split(r"\x").skip(1).any(is_wide_byte)
        || source.split(r"\u").skip(1).any(is_wide_escape)
}

/// The pattern without slashes, with any options folded into it.
pub(crate) fn source(regex: &Regex) -> String {
    if !has_options(regex) {
        return regex.source().into();
    }
    let all = [('i', Flags::IGNORE_CASE), ('m', Flags::MULTILINE), ('x', Flags::EXTENDED)];
    let letters = |set| -> String {
        all.iter()
            .filter(|(_, flag)| regex.flags().contains(*flag) == set)
            .map(|(letter, _)| letter)
            .collect()
    };
    let options = format!("{}-{}", letters(true), letters(false));
    format!("(?{}:{})", options.trim_end_matches('-'), regex.source())
}

/// The pattern between slashes.
pub(crate) fn literal(regex: &Regex) -> String {
    if has_options(regex) { format!("/{regex}/") } else { format!("{regex:?}") }
}
