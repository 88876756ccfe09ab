//! When two values are the same hash key.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use bunraku_primitives::allowance::spend_on_text;
use bunraku_primitives::with_stack;
use indexmap::Equivalent;
use rustc_hash::FxBuildHasher;

use super::Value;

impl PartialEq for Value {
    #[inline]
    fn eq(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::String(a), Value::String(b)) => {
                spend_on_text(a.len());
                a == b
            }
            (Value::Int(a), Value::Int(b)) => a == b,
            _ => same(self.contents(), other.contents()),
        }
    }
}

fn same(left: &Value, right: &Value) -> bool {
    use Value::*;
    left.spend();
    match (left, right) {
        (Undef, Undef) | (Default, Default) => true,
        (Bool(a), Bool(b)) => a == b,
        (BigInt(a), BigInt(b)) => a == b,
        (Float(a), Float(b)) => a == b || a.to_bits() == b.to_bits(),
        (RawString(a), RawString(b)) | (Binary(a), Binary(b)) => a == b,
        (Array(a), Array(b)) => with_stack(|| a == b),
        (Hash(a), Hash(b)) => with_stack(|| a == b),
        (Type(a), Type(b)) => a == b,
        (Sensitive(a), Sensitive(b)) => with_stack(|| a == b),
        (Regexp(a), Regexp(b)) => a == b,
        (Timestamp(a), Timestamp(b)) => a == b,
        (Timespan(a), Timespan(b)) => a == b,
        (SemVer(a), SemVer(b)) => a == b,
        (SemVerRange(a), SemVerRange(b)) => a == b,
        (Uri(a), Uri(b)) => a == b,
        (Object(a), Object(b)) => with_stack(|| a == b),
        (Iterator(a), Iterator(b)) => Arc::ptr_eq(a, b),
        (Runtime(a), Runtime(b)) if a.is_symbol() && b.is_symbol() => a.text == b.text,
        (Runtime(a), Runtime(b)) => Arc::ptr_eq(&a.object, &b.object),
        _ => false,
    }
}

impl Eq for Value {}

impl Hash for Value {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            // A string hashes as its text alone, so that a `&str` finds it in a map.
            Value::String(text) => {
                spend_on_text(text.len());
                text.as_str().hash(state)
            }
            Value::Int(number) => number.hash(state),
            _ => state.write_u64(digest(self)),
        }
    }
}

fn digest(value: &Value) -> u64 {
    fn of(part: impl Hash) -> u64 {
        std::hash::BuildHasher::hash_one(&FxBuildHasher, part)
    }
    value.spend();
    match value {
        Value::Bool(flag) => of(flag),
        Value::BigInt(number) => of(number),
        Value::Float(number) => of((number + 0.0).to_bits()),
        Value::RawString(bytes) | Value::Binary(bytes) => of(bytes),
        Value::Array(items) => with_stack(|| of(items)),
        // The order of the entries does not count.
        Value::Hash(entries) => with_stack(|| entries.iter().map(of).fold(0, u64::wrapping_add)),
        Value::Type(ty) => of(ty),
        Value::Sensitive(inner) => with_stack(|| of(inner)),
        Value::Regexp(regex) => of(regex),
        Value::Timestamp(time) => of(time),
        Value::Timespan(span) => of(span),
        Value::SemVer(version) => of(version),
        Value::Uri(uri) => of(uri),
        Value::Runtime(runtime) => of(&runtime.text),
        other => of(std::mem::discriminant(other)),
    }
}

impl Equivalent<Value> for str {
    #[inline]
    fn equivalent(&self, key: &Value) -> bool {
        key.as_str() == Some(self)
    }
}
