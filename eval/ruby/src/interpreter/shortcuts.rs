//! The commonest operators on the commonest values, without a search for the method.

use crate::program::tree::Shortcut;
use crate::{Result, Value, Vm};

impl Vm<'_> {
    /// The result of a call, or `None` if the real method has to give it.
    #[inline]
    pub(super) fn shortcut(
        &mut self,
        shortcut: Shortcut,
        receiver: &Value,
        argument: Option<&Value>,
    ) -> Option<Result> {
        if self.heap.0.core_is_patched.get() || !is_plain(receiver) {
            return None;
        }
        let Some(argument) = argument else { return unary(shortcut, receiver).map(Ok) };
        match (shortcut, receiver, argument) {
            (_, Value::Int(a), Value::Int(b)) => arithmetic(shortcut, *a, *b).map(Ok),
            (Shortcut::Index, Value::Hash(hash), _) => Some(hash.index(self, argument)),
            (Shortcut::Index, Value::Array(array), Value::Int(index)) => {
                Some(Ok(array.get(usize::try_from(*index).ok()?).unwrap_or_default()))
            }
            (Shortcut::Equal, ..) => equality(receiver, argument).map(|equal| Ok(equal.into())),
            (Shortcut::NotEqual, ..) => {
                equality(receiver, argument).map(|equal| Ok((!equal).into()))
            }
            _ => None,
        }
    }
}

/// Whether the methods of `value` are those of a core class.
#[inline]
pub(super) fn is_plain(value: &Value) -> bool {
    match value {
        Value::Object(_) | Value::Class(_) => false,
        _ => value.header().is_none_or(|header| header.class().is_none()),
    }
}

#[inline]
fn unary(shortcut: Shortcut, receiver: &Value) -> Option<Value> {
    Some(match (shortcut, receiver) {
        (Shortcut::Not, _) => (!receiver.is_truthy()).into(),
        (Shortcut::IsNil, _) => receiver.is_nil().into(),
        (Shortcut::IsEmpty, Value::Str(string)) => string.is_empty().into(),
        (Shortcut::IsEmpty, Value::Array(array)) => array.is_empty().into(),
        (Shortcut::IsEmpty, Value::Hash(hash)) => hash.is_empty().into(),
        (Shortcut::ToString, Value::Str(_)) => receiver.clone(),
        _ => return None,
    })
}

#[inline]
fn arithmetic(shortcut: Shortcut, a: i64, b: i64) -> Option<Value> {
    Some(match shortcut {
        Shortcut::Add => a.checked_add(b)?.into(),
        Shortcut::Subtract => a.checked_sub(b)?.into(),
        Shortcut::Multiply => a.checked_mul(b)?.into(),
        Shortcut::Less => (a < b).into(),
        Shortcut::LessOrEqual => (a <= b).into(),
        Shortcut::Greater => (a > b).into(),
        Shortcut::GreaterOrEqual => (a >= b).into(),
        Shortcut::Equal => (a == b).into(),
        Shortcut::NotEqual => (a != b).into(),
        _ => return None,
    })
}

#[inline]
fn equality(a: &Value, b: &Value) -> Option<bool> {
    match (a, b) {
        (Value::Str(a), Value::Str(b)) => Some(a == b),
        (Value::Nil | Value::Bool(_) | Value::Symbol(_), _) => Some(a.is_same(b)),
        (_, Value::Nil | Value::Bool(_) | Value::Symbol(_)) => Some(false),
        _ => None,
    }
}
