//! The types of the parameters of built-in functions.
//!
//! A [`Kind`] is a constant, so dispatch parses and builds nothing.

use bunraku_model::{Result, Value, error};

/// A data type as a test, with its spelling in Puppet.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kind {
    pub name: &'static str,
    pub test: fn(&Value) -> bool,
}

pub(crate) const fn kind(name: &'static str, test: fn(&Value) -> bool) -> Kind {
    Kind { name, test }
}

pub(crate) const ANY: Kind = kind("Any", |_| true);
pub(crate) const ARRAY: Kind = kind("Array", |value| matches!(value, Value::Array(_)));
pub(crate) const BOOLEAN: Kind = kind("Boolean", |value| matches!(value, Value::Bool(_)));
pub(crate) const COLLECTION: Kind = kind("Collection", is_collection);
pub(crate) const HASH: Kind = kind("Hash", |value| matches!(value, Value::Hash(_)));
pub(crate) const ITERABLE: Kind = kind("Iterable", Value::is_iterable);
pub(crate) const NUMERIC: Kind = kind("Numeric", is_numeric);
pub(crate) const POSITIVE: Kind = kind("Integer[1]", |value| matches!(value, Value::Int(1..)));
pub(crate) const STRING: Kind = kind("String", is_string);
pub(crate) const STRING_ARRAY: Kind = kind("Array[String]", is_string_array);
pub(crate) const STRINGS: Kind = kind("Variant[String, Array[String]]", is_strings);
pub(crate) const TIMESPAN: Kind = kind("Timespan", |value| matches!(value, Value::Timespan(_)));
pub(crate) const TIMESTAMP: Kind = kind("Timestamp", |value| matches!(value, Value::Timestamp(_)));
pub(crate) const TYPE: Kind = kind("Type", |value| matches!(value, Value::Type(_)));

pub(crate) fn is_collection(value: &Value) -> bool {
    matches!(value, Value::Array(_) | Value::Hash(_))
}

pub(crate) fn is_numeric(value: &Value) -> bool {
    matches!(value, Value::Int(_) | Value::BigInt(_) | Value::Float(_))
}

pub(crate) fn is_string(value: &Value) -> bool {
    matches!(value, Value::String(_) | Value::RawString(_))
}

pub(crate) fn is_string_array(value: &Value) -> bool {
    value.as_array().is_some_and(|items| items.iter().all(is_string))
}

pub(crate) fn is_strings(value: &Value) -> bool {
    is_string(value) || is_string_array(value)
}

pub(crate) fn is_sensitive_string(value: &Value) -> bool {
    matches!(value, Value::Sensitive(inner) if is_string(inner))
}

pub(crate) fn is_hash_of(value: &Value, key: fn(&Value) -> bool, item: fn(&Value) -> bool) -> bool {
    value.as_hash().is_some_and(|entries| entries.iter().all(|(k, v)| key(k) && item(v)))
}

/// Whether `value` is a hash that has only the given keys, each `undef` or passing its test.
pub(crate) fn is_options(value: &Value, options: &[(&str, Kind)]) -> bool {
    value.as_hash().is_some_and(|entries| {
        entries.iter().all(|(key, item)| {
            let option = options.iter().find(|(name, _)| key.as_str() == Some(name));
            option.is_some_and(|(_, kind)| item.is_undef() || (kind.test)(item))
        })
    })
}

/// Reads arguments whose type dispatch has checked.
pub(crate) trait Argument {
    /// The text of a string. A string that is not UTF-8 is an error.
    fn text(&self) -> Result<&str>;
}

impl Argument for Value {
    fn text(&self) -> Result<&str> {
        self.as_str().ok_or_else(|| match self {
            Value::RawString(_) => error!(BadArgument, "the string is not valid UTF-8"),
            other => error!(TypeMismatch, "expected a String, not {}", other.type_name()),
        })
    }
}
