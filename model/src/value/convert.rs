//! Making values from Rust's own types.

use std::borrow::Cow;
use std::sync::Arc;

use bunraku_primitives::allowance;
use bunraku_primitives::regex::Regex;
use num_bigint::BigInt;
use smol_str::SmolStr;

use super::{Collection, Iter, Map, Object, SemVer, SemVerRange, Timespan, Timestamp, Uri, Value};
use crate::{Name, Type};

macro_rules! wrap {
    ($($source:ty => $variant:ident,)+) => {$(
        impl From<$source> for Value {
            #[inline]
            fn from(source: $source) -> Value {
                Value::$variant(source.into())
            }
        }
    )+};
}

wrap! {
    bool => Bool,
    i32 => Int,
    u32 => Int,
    i64 => Int,
    f64 => Float,
    SmolStr => String,
    Name => String,
    Vec<Value> => Array,
    Map => Hash,
    Type => Type,
    Regex => Regexp,
    Timestamp => Timestamp,
    Timespan => Timespan,
    SemVer => SemVer,
    SemVerRange => SemVerRange,
    Uri => Uri,
    Object => Object,
    Iter => Iterator,
}

macro_rules! copy {
    ($($source:ty),+) => {$(
        impl From<$source> for Value {
            #[inline]
            fn from(text: $source) -> Value {
                allowance::spend_on_text(text.len());
                Value::String(text.into())
            }
        }
    )+};
}

copy!(&str, &String, String, Cow<'_, str>);

macro_rules! narrow {
    ($($source:ty),+) => {$(
        impl From<$source> for Value {
            #[inline]
            fn from(number: $source) -> Value {
                i64::try_from(number).map_or_else(|_| BigInt::from(number).into(), Value::Int)
            }
        }
    )+};
}

narrow!(u64, usize, i128);

impl From<BigInt> for Value {
    fn from(number: BigInt) -> Value {
        i64::try_from(&number).map_or_else(|_| Value::BigInt(Arc::new(number)), Value::Int)
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    #[inline]
    fn from(option: Option<T>) -> Value {
        option.map_or(Value::Undef, Into::into)
    }
}

/// Collects an array.
impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Value {
        Value::Array(Collection::new(items.into_iter().collect()))
    }
}

/// Collects a hash.
impl FromIterator<(Value, Value)> for Value {
    fn from_iter<I: IntoIterator<Item = (Value, Value)>>(entries: I) -> Value {
        Value::Hash(Collection::new(entries.into_iter().collect()))
    }
}
