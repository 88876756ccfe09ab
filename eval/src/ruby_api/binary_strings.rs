//! Strings that Ruby has marked as binary, though they are valid text.
//!
//! The language treats one as any other string, and a catalog holds it as a `Binary`. So it is an
//! ordinary string here too, and is known by its address.

use std::convert::Infallible;

use bunraku_model::value::map_leaves;
use bunraku_model::{Name, Value};
use bunraku_ruby::{Encoding, Str};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::Session;
use super::bridge::Bridge;

/// The built-in functions whose result has the encoding of their first argument.
const KEEP_ENCODING: [&str; 11] = [
    "camelcase",
    "capitalize",
    "chomp",
    "chop",
    "downcase",
    "lstrip",
    "regsubst",
    "rstrip",
    "split",
    "strip",
    "upcase",
];

/// The strings by their addresses, which they keep in use.
#[derive(Default)]
pub(crate) struct BinaryStrings(FxHashMap<usize, Value>);

impl BinaryStrings {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub(super) fn has(&self, value: &Value) -> bool {
        !self.is_empty() && value.address().is_some_and(|address| self.0.contains_key(&address))
    }

    fn make(&mut self, bytes: &[u8]) -> Value {
        let value = match Value::from_bytes(bytes) {
            // A short string gets an address, which that of the same text as a name is not.
            Value::String(text) if !text.is_heap_allocated() => {
                SmolStr::new_static(&Name::new(&format!("\0{text}")).as_str()[1..]).into()
            }
            other => other,
        };
        self.0.extend(value.address().map(|address| (address, value.clone())));
        value
    }

    fn replace_in(value: Value, change: &mut dyn FnMut(&Value, &str) -> Option<Value>) -> Value {
        let Ok(changed) = map_leaves(&value, &mut |leaf| {
            Ok::<_, Infallible>(match leaf {
                Value::Sensitive(secret) => {
                    Some(Self::replace_in(Value::clone(secret), change).into_sensitive())
                }
                _ => leaf.as_str().and_then(|text| change(leaf, text)),
            })
        });
        changed.unwrap_or(value)
    }

    /// Makes the values what a catalog holds.
    #[inline]
    pub(crate) fn to_binary<'a>(&self, values: impl Iterator<Item = &'a mut Value>) {
        for value in values.take_while(|_| !self.is_empty()) {
            *value = Self::replace_in(std::mem::take(value), &mut |leaf, text| {
                self.has(leaf).then(|| Value::RawString(text.as_bytes().into()))
            });
        }
    }

    /// Whether a built-in function would give binary strings for these arguments.
    #[inline]
    pub(crate) fn pass_through(&self, function: &str, arguments: &[Value]) -> bool {
        arguments.first().is_some_and(|first| self.has(first)) && KEEP_ENCODING.contains(&function)
    }

    /// Makes all the strings of a value binary.
    pub(crate) fn mark(&mut self, value: Value) -> Value {
        Self::replace_in(value, &mut |_, text| Some(self.make(text.as_bytes())))
    }
}

impl Session {
    #[inline]
    pub(crate) fn binary_strings(&mut self) -> &mut BinaryStrings {
        &mut self.binary_strings
    }
}

impl Bridge<'_, '_> {
    /// A new Puppet string with the bytes and the encoding of a Ruby one.
    #[inline]
    pub(super) fn adopt_text(&mut self, text: &Str) -> Value {
        match text.encoding() {
            Encoding::Binary => self.session().binary_strings.make(&text.bytes()),
            _ => Value::from_bytes(&text.bytes()),
        }
    }
}
