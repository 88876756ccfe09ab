//! Rules for values that several types have.
//!
//! No objection quotes the value, since it may be a secret.

use std::borrow::Cow;

use bunraku_model::Value;
use bunraku_primitives::number::parse_integer;
use bunraku_primitives::regex::Regex;

use super::Instance;

/// Why a value does not pass.
#[derive(Debug)]
pub(crate) enum Objection {
    Refused(Cow<'static, str>),
    /// Only the machine can tell.
    Machine,
}

pub(crate) type Check = Result<(), Objection>;

/// The result of a rule of a whole type. An objection comes with the attribute to blame.
pub(crate) type WholeCheck = Result<(), (&'static str, Objection)>;

/// A regular expression of Ruby's, compiled on first use.
macro_rules! pattern {
    ($source:expr) => {{
        use bunraku_primitives::regex::{Flags, Regex};
        static REGEX: std::sync::LazyLock<Regex> =
            std::sync::LazyLock::new(|| Regex::lazy($source, Flags::NONE));
        &*REGEX
    }};
}

pub(super) fn refuse<T>(reason: impl Into<Cow<'static, str>>) -> Result<T, Objection> {
    Err(Objection::Refused(reason.into()))
}

pub(super) fn demand(holds: bool, reason: &'static str) -> Check {
    if holds { Ok(()) } else { refuse(reason) }
}

/// A rule of a whole type, and the attribute to blame if it does not hold.
pub(super) fn blame(attribute: &'static str, holds: bool, reason: &'static str) -> WholeCheck {
    demand(holds, reason).map_err(|objection| (attribute, objection))
}

/// Ruby's `to_s`.
pub(super) fn word(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => Cow::Borrowed(text),
        Value::Bool(flag) => Cow::Borrowed(if *flag { "true" } else { "false" }),
        _ => Cow::Owned(value.to_ruby_string()),
    }
}

pub(super) fn matches(regex: &Regex, text: &str) -> bool {
    regex.is_match(text).unwrap_or(false)
}

/// Whether the value is a string that matches.
pub(super) fn is_like(value: &Value, regex: &Regex) -> bool {
    value.as_str().is_some_and(|text| matches(regex, text))
}

pub(super) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub(super) fn string(value: &Value) -> Result<&str, Objection> {
    value.as_str().map_or_else(|| refuse("it must be a string"), Ok)
}

/// Ruby's `Integer()`, to which a leading zero means octal.
pub(super) fn integer(text: &str) -> Result<f64, Objection> {
    match parse_integer(text, 0) {
        Some(number) => Ok(number.to_f64()),
        None if is_digits(text) => refuse("its leading zero makes it octal, which has no 8 or 9"),
        None => refuse("it must be a whole number"),
    }
}

/// Digits, as a string or as a number.
pub(super) fn count(value: &Value, _: &Instance) -> Check {
    demand(matches(pattern!("^[0-9]+$"), &word(value)), "it must be a whole number, 0 or more")
}

/// A Boolean, or a word for one in any case.
pub(super) fn boolean(value: &Value) -> Result<bool, Objection> {
    match &*word(value).to_ascii_lowercase() {
        "true" | "yes" => Ok(true),
        "false" | "no" => Ok(false),
        _ => refuse("it must be true or false"),
    }
}

pub(super) fn absolute(value: &Value, resource: &Instance) -> Check {
    let is_absolute = resource.platform().is_absolute(string(value)?);
    match resource.platform().is_windows() {
        true => demand(is_absolute, "it must be an absolute path, with a drive or a share"),
        false => demand(is_absolute, "it must be an absolute path"),
    }
}

/// A list of folders, or a text of them.
pub(super) fn search_path(value: &Value, _: &Instance) -> Check {
    bunraku_model::value::flatten(value.items()).iter().try_for_each(|part| string(part).map(drop))
}

pub(super) fn read_only(_: &Value, _: &Instance) -> Check {
    refuse("it can only be read")
}

pub(super) fn no_colon(value: &Value, _: &Instance) -> Check {
    demand(!value.as_str().is_some_and(|text| text.contains(':')), "it cannot hold a ':'")
}

pub(super) fn no_space(value: &Value, _: &Instance) -> Check {
    demand(!is_like(value, pattern!(r"\s")), "it cannot hold white space")
}

/// Ruby's `include?`, which lists and hashes have too.
pub(super) fn includes(value: &Value, part: &str) -> Result<bool, Objection> {
    match value {
        Value::Array(items) => Ok(items.iter().any(|item| item.as_str() == Some(part))),
        Value::Hash(entries) => Ok(entries.contains_key(&Value::from(part))),
        _ => Ok(string(value)?.contains(part)),
    }
}

pub(super) fn no_comma(value: &Value, _: &Instance) -> Check {
    demand(!includes(value, ",")?, "it cannot hold a comma: give an array for several")
}

pub(super) fn not_empty(value: &Value, _: &Instance) -> Check {
    let is_empty = match value {
        Value::Array(items) => items.is_empty(),
        Value::Hash(entries) => entries.is_empty(),
        _ => string(value)?.is_empty(),
    };
    demand(!is_empty, "it cannot be empty")
}

/// The scheme of a URL, in lower case, and what follows its colon.
pub(super) fn split_scheme(url: &str) -> Option<(String, &str)> {
    let (scheme, rest) = url.split_once(':')?;
    (!scheme.is_empty() && !scheme.contains(['/', '?', '#']))
        .then(|| (scheme.to_ascii_lowercase(), rest))
}

/// Checks the part of a URL between `//` and the path, if `rest` has one.
pub(super) fn authority(rest: &str) -> Check {
    let authority = rest.strip_prefix("//").and_then(|rest| rest.split(['/', '?', '#']).next());
    let valid = pattern!(
        r"\A(?:(?:%\h\h|[!$&-.\w:;=~])*@)?(?:\[[\h:.]+\]|(?:%\h\h|[!$&-.\w;=~])*)(?::\d*)?\z"
    );
    let is_valid = authority.is_none_or(|text| text.is_empty() || matches(valid, text));
    demand(is_valid, "the host or the port of the URL is not valid")
}
