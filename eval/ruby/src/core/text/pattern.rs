//! Looking for a string or a regular expression in a string.

use std::cell::Ref;

use bunraku_primitives::regex::{Captures, Found, Regex, RegexError, Subject};
use memchr::memmem;

use super::encoding::{self, COMPATIBILITY_ERROR};
use super::match_data;
use crate::prelude::*;

const SHORT: usize = 64;

/// Whether `regexp` plainly matches nowhere in `subject`, as most that are tried do. If so, `$~` is
/// now `nil`.
#[inline]
pub(super) fn misses(vm: &Vm<'_>, regexp: &Value, subject: &Value) -> bool {
    let (Some(regex), Value::Str(string)) = (regexp.payload::<Regex>(), subject) else {
        return false;
    };
    let misses = string.encoding() == Encoding::Utf8
        && string.is_ascii()
        && regex.rules_out(&string.bytes());
    if misses {
        vm.set_last_match(Value::Nil);
    }
    misses
}

/// What to look for.
#[derive(Clone)]
pub(super) enum Pattern {
    Text(Str),
    /// A Regexp object, which always has its payload.
    Regexp(Value),
}

/// A string that has been found fit for a pattern to search.
pub(super) enum Haystack<'a> {
    Text(Ref<'a, str>),
    /// So short that checking it for each search costs nothing.
    ShortAscii(Ref<'a, [u8]>),
    Bytes(Ref<'a, [u8]>),
}

impl Haystack<'_> {
    pub(super) fn subject(&self) -> Subject<'_> {
        match self {
            Haystack::Text(text) => (&**text).into(),
            Haystack::ShortAscii(bytes) => Subject::ascii(bytes),
            Haystack::Bytes(bytes) => (&**bytes).into(),
        }
    }
}

pub(crate) fn regex_error(vm: &Vm<'_>, error: RegexError) -> Error {
    match error {
        RegexError::Invalid(message) => vm.error(&REGEXP_ERROR, message),
        RegexError::Limit(message) => vm.limit(message),
        RegexError::Unsupported(what) => vm.unsupported(what),
    }
}

impl Pattern {
    /// An argument that must be a Regexp or a string.
    pub(super) fn of(vm: &mut Vm<'_>, value: &Value) -> Result<Pattern> {
        if value.payload::<Regex>().is_some() {
            return Ok(Pattern::Regexp(value.clone()));
        }
        vm.try_str(value)?.map(Pattern::Text).ok_or_else(|| {
            vm.type_error(format!("wrong argument type {} (expected Regexp)", vm.kind_name(value)))
        })
    }

    /// Like [`Pattern::of`], for the methods whose error asks for a string.
    pub(super) fn or_string(vm: &mut Vm<'_>, value: &Value) -> Result<Pattern> {
        match value.payload::<Regex>() {
            Some(_) => Ok(Pattern::Regexp(value.clone())),
            None => vm.to_str(value).map(Pattern::Text),
        }
    }

    pub(super) fn regex(&self) -> Option<&Regex> {
        if let Pattern::Regexp(object) = self { object.payload() } else { None }
    }

    pub(super) fn haystack<'a>(&self, vm: &mut Vm<'_>, string: &'a Str) -> Result<Haystack<'a>> {
        encoding::need_ascii_superset(vm, string)?;
        if let Pattern::Text(text) = self {
            encoding::joined(vm, string, text)?;
            // Characters matter only for stepping on after an empty match.
            if !text.is_empty() || string.as_str().is_none() {
                return Ok(Haystack::Bytes(string.bytes()));
            }
        }
        if string.len() <= SHORT && string.is_ascii() {
            return Ok(Haystack::ShortAscii(string.bytes()));
        }
        if !string.is_ascii()
            && let Some(regex) = self.regex()
        {
            let (wanted, given) = (super::regexp::encoding_of(regex), string.encoding());
            if wanted != Encoding::Ascii && wanted != given {
                let (wanted, given) =
                    (encoding::shown_name(vm, wanted), encoding::shown_name(vm, given));
                let message = format!(
                    "incompatible encoding regexp match ({wanted} regexp with {given} string)"
                );
                return Err(vm.error(&COMPATIBILITY_ERROR, message));
            }
        }
        if matches!(string.encoding(), Encoding::Utf8 | Encoding::Ascii) || string.is_ascii() {
            let text = string.as_str().ok_or_else(|| encoding::invalid_bytes(vm, string))?;
            return Ok(Haystack::Text(text));
        }
        Ok(Haystack::Bytes(string.bytes()))
    }

    /// The first match from `offset` on, or `backward` the last up to it.
    pub(super) fn search(&self, subject: Subject<'_>, offset: usize, backward: bool) -> Found {
        let Pattern::Text(text) = self else {
            let Some(regex) = self.regex() else { return Ok(None) };
            let search = if backward { Regex::rfind_from } else { Regex::find_from };
            return search(regex, subject, offset);
        };
        let (bytes, text) = (subject.bytes(), text.bytes());
        let start = if backward {
            memmem::rfind(&bytes[..bytes.len().min(offset + text.len())], &text)
        } else {
            bytes.get(offset..).and_then(|rest| memmem::find(rest, &text)).map(|at| offset + at)
        };
        Ok(start.map(|start| Captures::whole(start..start + text.len())))
    }

    /// Searches `string`, and sets `$~` if the pattern is a Regexp.
    pub(super) fn locate(
        &self,
        vm: &mut Vm<'_>,
        string: &Str,
        offset: usize,
        backward: bool,
    ) -> Result<Option<Captures>> {
        if backward
            && offset > 0
            && self.regex().is_some_and(|regex| regex.source().contains("\\G"))
        {
            return Err(vm.unsupported("`\\G` in a backward search"));
        }
        let found = self.search(self.haystack(vm, string)?.subject(), offset, backward);
        let found = found.map_err(|error| regex_error(vm, error))?;
        if self.regex().is_some() {
            self.remember(vm, string, found.clone());
        }
        Ok(found)
    }

    /// Ends a search that has no place to start at, with `nil`.
    pub(super) fn miss(&self, vm: &Vm<'_>) -> Value {
        if self.regex().is_some() {
            vm.set_last_match(Value::Nil);
        }
        Value::Nil
    }

    /// Sets `$~` to a match in `string`, or to `nil`.
    pub(super) fn remember(&self, vm: &mut Vm<'_>, string: &Str, found: Option<Captures>) {
        vm.set_last_match(found.map(|captures| match_data::new(self, string, captures)).into());
    }

    /// Runs `visit` on the first match or on `all`, and leaves `$~` at the last. If `visit` runs
    /// Ruby code, `string` must be frozen. Returns whether there was a match.
    pub(super) fn each_match(
        &self,
        vm: &mut Vm<'_>,
        string: &Str,
        all: bool,
        mut visit: impl FnMut(&mut Vm<'_>, &Captures) -> Result<()>,
    ) -> Result<bool> {
        let haystack = self.haystack(vm, string)?;
        let (subject, mut offset, mut last) = (haystack.subject(), 0, None);
        while let Some(captures) =
            self.search(subject, offset, false).map_err(|e| regex_error(vm, e))?
        {
            vm.step()?;
            visit(vm, &captures)?;
            offset = subject.resume(offset, last.insert(captures).range());
            if !all {
                break;
            }
        }
        let matched = last.is_some();
        self.remember(vm, string, last);
        Ok(matched)
    }
}
