//! Successive matches, and Ruby's `sub` and `gsub`.

use std::borrow::Cow;

use super::{Captures, Regex, RegexError, Subject};
use crate::MAX_TEXT_BYTES;

/// The matches of a pattern that do not overlap, as `scan` and `gsub` see them.
pub struct Matches<'a> {
    regex: &'a Regex,
    subject: Subject<'a>,
    next: Option<usize>,
}

impl Iterator for Matches<'_> {
    type Item = Result<Captures, RegexError>;

    fn next(&mut self) -> Option<Self::Item> {
        let offset = self.next.take()?;
        let found = self.regex.find_from(self.subject, offset).transpose()?;
        self.next = found.as_ref().ok().map(|found| self.subject.resume(offset, found.range()));
        Some(found)
    }
}

impl Regex {
    /// All matches in `subject`.
    pub fn matches<'a>(&'a self, subject: impl Into<Subject<'a>>) -> Matches<'a> {
        Matches { regex: self, subject: subject.into(), next: Some(0) }
    }

    /// Replaces the first match, or `all`, by what `write` appends for it. `None` if none is found.
    pub fn replace_with<'a, E: From<RegexError>>(
        &'a self,
        subject: impl Into<Subject<'a>>,
        all: bool,
        mut write: impl FnMut(&Captures, &mut Vec<u8>) -> Result<(), E>,
    ) -> Result<Option<Vec<u8>>, E> {
        let subject = subject.into();
        let bytes = subject.bytes;
        let mut replaced = None;
        let mut copied = 0;
        for captures in self.matches(subject).take(if all { usize::MAX } else { 1 }) {
            let captures = captures?;
            let out = replaced.get_or_insert_with(|| Vec::with_capacity(bytes.len() + 16));
            out.extend_from_slice(&bytes[copied..captures.range().start.max(copied)]);
            write(&captures, out)?;
            check_size(out)?;
            copied = captures.range().end;
        }
        if let Some(out) = &mut replaced {
            out.extend_from_slice(&bytes[copied..]);
        }
        Ok(replaced)
    }

    /// Ruby's `sub`, or with `all` its `gsub`, with a template as [`expand`] reads it.
    pub fn replace<'a>(
        &self,
        text: &'a str,
        template: &str,
        all: bool,
    ) -> Result<Cow<'a, str>, RegexError> {
        let replaced = self.replace_with(text, all, |captures, out| {
            expand(template.as_bytes(), Some(self), text.as_bytes(), captures, out)
        })?;
        Ok(replaced.map_or(Cow::Borrowed(text), |bytes| crate::into_text(bytes).into()))
    }
}

fn check_size(out: &[u8]) -> Result<(), RegexError> {
    if out.len() > MAX_TEXT_BYTES {
        return Err(RegexError::Limit("a substitution makes too long a text"));
    }
    Ok(())
}

/// Appends `template` to `out`, with `\0` to `\9`, `\&`, `` \` ``, `\'`, `\+` and `\k<name>`
/// standing for parts of `subject`.
pub fn expand(
    mut template: &[u8],
    regex: Option<&Regex>,
    subject: &[u8],
    captures: &Captures,
    out: &mut Vec<u8>,
) -> Result<(), RegexError> {
    while let Some(at) = memchr::memchr(b'\\', template).filter(|at| at + 1 < template.len()) {
        out.extend_from_slice(&template[..at]);
        let code = template[at + 1];
        template = &template[at + 2..];
        let part = match code {
            b'0' | b'&' => captures.get(0),
            b'1'..=b'9' if regex.is_some_and(|regex| !regex.names().is_empty()) => None,
            b'1'..=b'9' => captures.get(usize::from(code - b'0')),
            b'`' => Some(0..captures.range().start),
            b'\'' => Some(captures.range().end..subject.len()),
            b'+' => (1..captures.count()).rev().find_map(|group| captures.get(group)),
            b'k' if template.first() == Some(&b'<') => {
                let end = memchr::memchr(b'>', template).ok_or_else(|| {
                    RegexError::Invalid("invalid group name reference format".into())
                })?;
                let name = String::from_utf8_lossy(&template[1..end]);
                let group = regex.and_then(|regex| regex.group_number(&name, captures));
                template = &template[end + 1..];
                captures.get(group.ok_or_else(|| {
                    RegexError::Invalid(format!("undefined group name reference: {name}"))
                })?)
            }
            _ => {
                out.push(b'\\');
                out.extend((code != b'\\').then_some(code));
                None
            }
        };
        out.extend_from_slice(part.map_or(&[], |range| &subject[range]));
        check_size(out)?;
    }
    out.extend_from_slice(template);
    Ok(())
}
