//! Ruby's `String#split`.

use std::ops::Range;

use super::{Regex, RegexError, Subject};
use crate::text::is_space;

/// How many fields a text can be split into.
const MAX_FIELDS: usize = 10_000_000;

/// What a text is split at.
#[derive(Clone, Copy, Debug)]
pub enum Separator<'a> {
    /// Exactly these bytes. None split between characters, and a single space at any run of white
    /// space, with that at the start ignored.
    Text(&'a [u8]),
    /// The matches of a pattern, whose groups become fields too.
    Regex(&'a Regex),
}

/// The fields of `text`, as [`split_ranges`] finds them.
pub fn split<'a>(
    text: &'a str,
    separator: Separator,
    limit: i64,
) -> Result<Vec<&'a str>, RegexError> {
    let ranges = split_ranges(text.into(), separator, limit)?;
    Ok(ranges.into_iter().map(|range| text.get(range).unwrap_or_default()).collect())
}

/// Where the fields of `subject` lie.
///
/// A positive `limit` is the most fields to make. Zero drops empty fields from the end.
pub fn split_ranges(
    subject: Subject,
    separator: Separator,
    limit: i64,
) -> Result<Vec<Range<usize>>, RegexError> {
    let bytes = subject.bytes;
    let mut fields = Vec::new();
    if bytes.is_empty() {
        return Ok(fields);
    }
    let cuts = usize::try_from(limit.saturating_sub(1)).unwrap_or(MAX_FIELDS).min(MAX_FIELDS);
    let skip = |from: usize, space: bool| {
        from + bytes[from..].iter().take_while(|&&byte| is_space(byte) == space).count()
    };
    let mut start = 0;
    match separator {
        _ if cuts == 0 => {}
        Separator::Text(b" ") => {
            start = skip(0, true);
            while fields.len() < cuts
                && let end = skip(start, false)
                && end < bytes.len()
            {
                fields.push(start..end);
                start = skip(end, true);
            }
        }
        Separator::Text(b"") => {
            while fields.len() < cuts && start < bytes.len() {
                fields.push(start..subject.step(start));
                start = subject.step(start);
            }
        }
        Separator::Text(text) => {
            for at in memchr::memmem::find_iter(bytes, text).take(cuts) {
                fields.push(start..at);
                start = at + text.len();
            }
        }
        Separator::Regex(regex) => {
            for _ in 0..cuts {
                check_count(&fields)?;
                let mut found = regex.find_from(subject, start)?;
                if found.as_ref().is_some_and(|captures| captures.range().end == start) {
                    found = regex.find_from(subject, subject.step(start))?;
                }
                let Some(captures) = found else { break };
                fields.push(start..captures.range().start.max(start));
                fields.extend(captures.iter().skip(1).flatten());
                start = captures.range().end;
            }
        }
    }
    check_count(&fields)?;
    fields.push(start..bytes.len());
    while limit == 0 && fields.pop_if(|field| field.start == field.end).is_some() {}
    Ok(fields)
}

fn check_count(fields: &[Range<usize>]) -> Result<(), RegexError> {
    if fields.len() >= MAX_FIELDS {
        return Err(RegexError::Limit("a text is split into too many fields"));
    }
    Ok(())
}
