//! The commonest operators on the commonest values, without a search for the method.

use std::rc::Rc;

use bunraku_primitives::Name;

use super::Frame;
use crate::program::tree::{Call, Expr, Form, Item, Shortcut, Style, Text};
use crate::{Args, Result, Value, Vm};

impl Vm<'_> {
    /// The result of an operator whose operands are literals or variables with small integers.
    #[inline(always)]
    pub(super) fn plain_arithmetic(&self, call: &Call, frame: &Frame) -> Option<Value> {
        let integer = |expr: &Expr| match expr {
            Expr::Int(number) => Some(*number),
            Expr::Local(slot) => frame.integer(*slot),
            _ => None,
        };
        match (call.form, &call.receiver, &call.arguments.items[..]) {
            (Form::Shortcut(shortcut), Some(left), [Item::One(right)])
                if !self.heap.0.core_is_patched.get() =>
            {
                arithmetic(shortcut, integer(left)?, integer(right)?)
            }
            _ => None,
        }
    }

    #[inline(never)]
    pub(super) fn eval_shortcut(
        &mut self,
        call: &Call,
        shortcut: Shortcut,
        frame: &Rc<Frame>,
    ) -> Result {
        match self.plain_arithmetic(call, frame) {
            Some(result) => Ok(result),
            None => self.eval_operands(call, shortcut, frame),
        }
    }

    #[inline(never)]
    fn eval_operands(&mut self, call: &Call, shortcut: Shortcut, frame: &Rc<Frame>) -> Result {
        let receiver = match &call.receiver {
            Some(receiver) => self.eval(receiver, frame)?,
            None => frame.this.clone(),
        };
        let [Item::One(operand)] = &call.arguments.items[..] else {
            frame.line.set(call.arguments.line);
            return match self.has_shortcuts(&receiver).then(|| unary(shortcut, &receiver)) {
                Some(Some(result)) => Ok(result),
                _ => self.dispatch(&receiver, call.name, Args::default(), call.style),
            };
        };
        if let Expr::Str(text) = operand
            && self.has_shortcuts(&receiver)
            && let Some(result) = with_literal(shortcut, &receiver, text)
        {
            return Ok(result);
        }
        let operand = self.eval(operand, frame)?;
        frame.line.set(call.arguments.line);
        self.operate(call.name, Some(shortcut), receiver, operand, call.style)
    }

    /// Calls a method with one argument.
    #[inline(always)]
    pub(super) fn operate(
        &mut self,
        name: Name,
        shortcut: Option<Shortcut>,
        receiver: Value,
        operand: Value,
        style: Style,
    ) -> Result {
        if let (Some(shortcut), &Value::Int(a), &Value::Int(b)) = (shortcut, &receiver, &operand)
            && !self.heap.0.core_is_patched.get()
            && let Some(result) = arithmetic(shortcut, a, b)
        {
            std::mem::forget((receiver, operand));
            return Ok(result);
        }
        let shortcut = shortcut.filter(|_| self.has_shortcuts(&receiver));
        match shortcut.and_then(|shortcut| self.binary(shortcut, &receiver, &operand)) {
            Some(result) => result,
            None => self.dispatch(&receiver, name, Args::new(&[operand]), style),
        }
    }

    /// Whether the methods of `value` are those of a core class, as Ruby has them.
    #[inline]
    pub(super) fn has_shortcuts(&self, value: &Value) -> bool {
        !self.heap.0.core_is_patched.get()
            && match value {
                Value::Object(_) | Value::Class(_) => false,
                _ => value.header().is_none_or(|header| header.class().is_none()),
            }
    }

    /// The result of a call, or `None` if the real method has to give it.
    #[inline(never)]
    fn binary(&mut self, shortcut: Shortcut, receiver: &Value, operand: &Value) -> Option<Result> {
        Some(match (shortcut, receiver, operand) {
            (Shortcut::Index, Value::Hash(hash), _) => hash.index(self, operand),
            (Shortcut::Index, Value::Array(array), Value::Int(index)) => {
                Ok(array.get(usize::try_from(*index).ok()?).unwrap_or_default())
            }
            (Shortcut::HasKey, Value::Hash(hash), _) => {
                hash.contains(self, operand).map(Value::from)
            }
            (Shortcut::Append, Value::Array(array), _) => {
                array.push(self, operand.clone()).map(|()| {
                    receiver.reweigh();
                    receiver.clone()
                })
            }
            (Shortcut::IsA, _, Value::Class(class)) => Ok(self.is_a(receiver, *class).into()),
            (Shortcut::Equal, ..) => Ok(equality(receiver, operand)?.into()),
            (Shortcut::NotEqual, ..) => Ok((!equality(receiver, operand)?).into()),
            _ => return None,
        })
    }
}

/// The result of a call that only reads a literal string, which so need not be made.
fn with_literal(shortcut: Shortcut, receiver: &Value, text: &Text) -> Option<Value> {
    match (shortcut, receiver) {
        _ if !text.bytes.is_ascii() => None,
        (_, Value::Hash(hash)) if hash.compares_by_identity() || hash.is_observed() => None,
        (Shortcut::Index, Value::Hash(hash)) => {
            let default = || hash.default_proc().is_none().then(|| hash.default_value());
            hash.get_ascii(&text.bytes).or_else(default)
        }
        (Shortcut::HasKey, Value::Hash(hash)) => Some(hash.get_ascii(&text.bytes).is_some().into()),
        (Shortcut::Equal, Value::Str(string)) => Some((*string.bytes() == *text.bytes).into()),
        (Shortcut::NotEqual, Value::Str(string)) => Some((*string.bytes() != *text.bytes).into()),
        _ => None,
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
        (Shortcut::Length, Value::Array(array)) => array.len().into(),
        (Shortcut::Length, Value::Hash(hash)) => hash.len().into(),
        (Shortcut::ToString, Value::Str(_)) => receiver.clone(),
        _ => return None,
    })
}

#[inline(always)]
fn arithmetic(shortcut: Shortcut, a: i64, b: i64) -> Option<Value> {
    Some(match shortcut {
        Shortcut::Add => a.checked_add(b)?.into(),
        Shortcut::Subtract => a.checked_sub(b)?.into(),
        Shortcut::Multiply => a.checked_mul(b)?.into(),
        Shortcut::Divide if b > 0 => a.div_euclid(b).into(),
        Shortcut::Modulo if b > 0 => a.rem_euclid(b).into(),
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
        (Value::Nil | Value::True | Value::False | Value::Symbol(_), _) => Some(a.is_same(b)),
        (_, Value::Nil | Value::True | Value::False | Value::Symbol(_)) => Some(false),
        _ => None,
    }
}
