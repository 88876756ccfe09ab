//! Equality, order and hashing.

use std::cmp::Ordering;
use std::hash::BuildHasher;

use bunraku_primitives::allowance::spend_on_text;
use bunraku_primitives::name;
use rustc_hash::FxBuildHasher;

use crate::{Array, Error, Result, Value, Vm};

#[inline]
pub(crate) fn hash_bytes(bytes: &[u8]) -> u64 {
    spend_on_text(bytes.len());
    FxBuildHasher.hash_one(bytes)
}

/// The hash of a value that needs no Ruby code to be hashed or compared as a key.
#[inline]
pub(crate) fn plain_hash(value: &Value) -> Option<u64> {
    Some(match value {
        Value::Str(string) => hash_bytes(&string.bytes()),
        Value::Symbol(symbol) => symbol.text_hash(),
        Value::Int(number) => FxBuildHasher.hash_one(number),
        Value::Nil => 8,
        Value::False => 0,
        Value::True => 20,
        // Adding zero makes -0.0 hash as 0.0.
        Value::Float(number) => FxBuildHasher.hash_one((number.get() + 0.0).to_bits()),
        Value::BigInt(number) => FxBuildHasher.hash_one(number),
        Value::Class(class) => FxBuildHasher.hash_one(class),
        _ => return None,
    })
}

/// Ruby's `eql?`, where one of the values has a [`plain_hash`].
#[inline(always)]
pub(crate) fn plain_eql(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Str(a), Value::Str(b)) => a == b,
        (Value::BigInt(a), Value::BigInt(b)) => a == b,
        (Value::Float(x), Value::Float(y)) => x.get() == y.get() || a.is_same(b),
        _ => a.is_same(b),
    }
}

/// Ruby's `==`, if no method has to be called for it.
#[inline(always)]
pub(crate) fn plain_equal(a: &Value, b: &Value) -> Option<bool> {
    use Value::{False, Int, Nil, Str, Symbol, True};
    match (a, b) {
        (Str(a), Str(b)) => Some(a == b),
        (Int(a), Int(b)) => Some(a == b),
        (Nil | True | False | Symbol(_), _) => Some(a.is_same(b)),
        (Str(_), Nil | True | False | Symbol(_) | Int(_)) => Some(false),
        _ => None,
    }
}

pub(crate) fn identity_hash(value: &Value) -> u64 {
    value
        .address()
        .map(|address| FxBuildHasher.hash_one(address))
        .or_else(|| plain_hash(value))
        .unwrap_or(0)
}

/// The order of two arrays that start with different strings, as the pairs of most hashes do.
fn order_by_first_strings(a: &Array, b: &Array) -> Option<Ordering> {
    match (a.items().first()?, b.items().first()?) {
        (Value::Str(a), Value::Str(b)) => Some(a.order(b)).filter(|order| order.is_ne()),
        _ => None,
    }
}

impl Vm<'_> {
    /// Ruby's `==`, where an object always equals itself, as it does for `include?`.
    #[inline]
    pub fn equal(&mut self, a: &Value, b: &Value) -> Result<bool> {
        match plain_equal(a, b) {
            Some(answer) => Ok(answer),
            None => {
                Ok(a.is_same(b) || self.call(a, name!("=="), std::slice::from_ref(b))?.is_truthy())
            }
        }
    }

    /// Ruby's `eql?`.
    pub fn eql(&mut self, a: &Value, b: &Value) -> Result<bool> {
        if !a.holds_values() {
            return Ok(plain_eql(a, b));
        }
        Ok(a.is_same(b) || self.call(a, name!("eql?"), std::slice::from_ref(b))?.is_truthy())
    }

    /// Ruby's `pattern === value`.
    pub fn case_equal(&mut self, pattern: &Value, value: &Value) -> Result<bool> {
        match pattern {
            Value::Nil
            | Value::True
            | Value::False
            | Value::Symbol(_)
            | Value::Int(_)
            | Value::Str(_) => self.equal(pattern, value),
            Value::Class(class) if self.heap.has_native(pattern.class(), name!("===")) => {
                Ok(self.is_a(value, *class))
            }
            _ => Ok(self.call(pattern, name!("==="), std::slice::from_ref(value))?.is_truthy()),
        }
    }

    /// Ruby's `hash`, as a word.
    pub fn hash_of(&mut self, value: &Value) -> Result<u64> {
        if let Some(hash) = plain_hash(value) {
            return Ok(hash);
        }
        let hash = self.call(value, name!("hash"), &[])?;
        plain_hash(&hash).map_or_else(|| self.to_int(&hash).map(i64::cast_unsigned), Ok)
    }

    /// Ruby's `<=>`, with `None` for `nil`.
    #[inline]
    pub fn partial_compare(&mut self, a: &Value, b: &Value) -> Result<Option<Ordering>> {
        match (a, b) {
            (Value::Int(a), Value::Int(b)) => Ok(Some(a.cmp(b))),
            (Value::Str(a), Value::Str(b)) => Ok(Some(a.order(b))),
            (Value::Array(first), Value::Array(second))
                if let Some(order) = order_by_first_strings(first, second)
                    && self.heap.has_native(a.class(), name!("<=>")) =>
            {
                Ok(Some(order))
            }
            _ => match self.call(a, name!("<=>"), std::slice::from_ref(b))? {
                Value::Nil => Ok(None),
                answer => self.ordering(&answer, a, b).map(Some),
            },
        }
    }

    /// The answer of `a <=> b` where only `b` can know it.
    pub(crate) fn inverse_compare(&mut self, a: &Value, b: &Value) -> Result {
        let ask = |vm: &mut Self| vm.try_call(b, name!("<=>"), std::slice::from_ref(a));
        match self.visiting("<=>", a, ask)?.flatten() {
            None | Some(Value::Nil) => Ok(Value::Nil),
            Some(answer) => Ok((self.ordering(&answer, a, b)?.reverse() as i64).into()),
        }
    }

    /// Ruby's `<=>`, with an `ArgumentError` for values that have no order.
    #[inline]
    pub fn compare(&mut self, a: &Value, b: &Value) -> Result<Ordering> {
        self.partial_compare(a, b)?.ok_or_else(|| self.comparison_error(a, b))
    }

    /// Reads the `answer` that `<=>` or a sorting block gave about `a` and `b`.
    pub fn ordering(&mut self, answer: &Value, a: &Value, b: &Value) -> Result<Ordering> {
        let zero = [Value::Int(0)];
        match answer {
            Value::Int(number) => Ok(number.cmp(&0)),
            Value::Nil => Err(self.comparison_error(a, b)),
            _ if self.call(answer, name!(">"), &zero)?.is_truthy() => Ok(Ordering::Greater),
            _ if self.call(answer, name!("<"), &zero)?.is_truthy() => Ok(Ordering::Less),
            _ => Ok(Ordering::Equal),
        }
    }

    /// "comparison of Integer with String failed".
    pub fn comparison_error(&mut self, a: &Value, b: &Value) -> Error {
        let other = match b {
            Value::Nil
            | Value::True
            | Value::False
            | Value::Int(_)
            | Value::Float(_)
            | Value::Symbol(_) => self.show(b),
            _ => self.class_name(b),
        };
        self.argument_error(format!("comparison of {} with {other} failed", self.class_name(a)))
    }
}
