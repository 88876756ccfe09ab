//! The commonest operators on the commonest values, without a search for the method.

use std::rc::Rc;

use bunraku_primitives::Name;

use super::{Evaluator, Frame, Outcome};
use crate::program::tree::{Call, Expr, Item, Shortcut, Slot, Style, Text};
use crate::{Args, Result, Value, Vm};

/// The evaluator for a call of `shortcut` with a receiver. Each is compiled for its own method.
pub(super) fn evaluator(shortcut: Shortcut, call: &Call) -> Evaluator {
    let has_small_operands = variable_and_integer(call).is_some();
    macro_rules! compiled {
        (arithmetic: $($arithmetic:ident)*, binary: $($binary:ident)*, unary: $($unary:ident)*) => {
            match shortcut {
                $(Shortcut::$arithmetic => {
                    #[inline(never)]
                    fn general(vm: &mut Vm<'_>, call: &Call, frame: &Rc<Frame>) -> Outcome {
                        vm.eval_binary(Shortcut::$arithmetic, call, frame)
                    }
                    let quick: Evaluator = |vm, call, frame| {
                        match vm.plain_arithmetic(Shortcut::$arithmetic, call, frame) {
                            Some(result) => Ok(result),
                            None => general(vm, call, frame),
                        }
                    };
                    if has_small_operands { quick } else { general }
                })*
                $(Shortcut::$binary => |vm, call, frame| vm.eval_binary(Shortcut::$binary, call, frame),)*
                $(Shortcut::$unary => |vm, call, frame| vm.eval_unary(Shortcut::$unary, call, frame),)*
            }
        };
    }
    compiled!(
        arithmetic: Add Subtract Multiply Divide Modulo Less LessOrEqual Greater GreaterOrEqual Equal NotEqual,
        binary: Index Append HasKey IsA,
        unary: Not IsNil IsEmpty ToString Length
    )
}

#[inline(always)]
fn operands(call: &Call) -> Option<[&Expr; 2]> {
    let (Item::One(right) | Item::Splat(right)) = call.arguments.items.first()?;
    Some([call.receiver.as_ref()?, right])
}

#[inline(always)]
fn variable_and_integer(call: &Call) -> Option<(Slot, i64)> {
    let [&Expr::Local(slot), &Expr::Int(number)] = operands(call)? else { return None };
    Some((slot, number))
}

impl Vm<'_> {
    /// The result of an operator such as `n - 1`, if the variable holds a small integer.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn plain_arithmetic(&self, shortcut: Shortcut, call: &Call, frame: &Frame) -> Option<Value> {
        let (slot, number) =
            variable_and_integer(call).filter(|_| !self.heap.0.core_is_patched.get())?;
        arithmetic(shortcut, frame.integer(slot)?, number)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn eval_unary(&mut self, shortcut: Shortcut, call: &Call, frame: &Rc<Frame>) -> Outcome {
        let receiver = self.eval_receiver(call, frame)?;
        if self.has_shortcuts(&receiver)
            && let Some(result) = unary(shortcut, &receiver)
        {
            receiver.discard();
            return Ok(result);
        }
        frame.line.set(call.arguments.line);
        Ok(self.dispatch(&receiver, call.name, Args::default(), call.style)?)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn eval_binary(&mut self, shortcut: Shortcut, call: &Call, frame: &Rc<Frame>) -> Outcome {
        let [left, right] = operands(call).expect("lowering has counted the operands");
        let receiver = self.evaluate(left, frame)?;
        if let Expr::Str(text) = right
            && self.has_shortcuts(&receiver)
            && let Some(result) = with_literal(shortcut, &receiver, text)
        {
            return Ok(result);
        }
        let operand = self.evaluate(right, frame)?;
        frame.line.set(call.arguments.line);
        self.operate(call.name, Some(shortcut), receiver, operand, call.style)
    }

    /// Calls a method with one argument.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn operate(
        &mut self,
        name: Name,
        shortcut: Option<Shortcut>,
        receiver: Value,
        operand: Value,
        style: Style,
    ) -> Outcome {
        if let Some(shortcut) = shortcut {
            if let (&Value::Int(a), &Value::Int(b)) = (&receiver, &operand)
                && !self.heap.0.core_is_patched.get()
                && let Some(result) = arithmetic(shortcut, a, b)
            {
                std::mem::forget((receiver, operand));
                return Ok(result);
            }
            if self.has_shortcuts(&receiver)
                && let Some(result) = self.binary(shortcut, &receiver, &operand)
            {
                operand.discard();
                return Ok(result?);
            }
        }
        self.send_one(receiver, operand, name, style)
    }

    #[inline(never)]
    fn send_one(&mut self, receiver: Value, operand: Value, name: Name, style: Style) -> Outcome {
        Ok(self.dispatch(&receiver, name, Args::new(&[operand]), style)?)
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
    #[cfg_attr(not(debug_assertions), inline(always))]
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
            (Shortcut::Append, Value::Str(string), Value::Str(piece)) => {
                crate::core::text::append(self, string, piece).and_then(|()| {
                    receiver.reweigh();
                    self.check_memory().map(|()| receiver.clone())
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
#[inline]
fn with_literal(shortcut: Shortcut, receiver: &Value, text: &Text) -> Option<Value> {
    match (shortcut, receiver) {
        _ if !text.is_ascii => None,
        (_, Value::Hash(hash)) if hash.compares_by_identity() || hash.is_observed() => None,
        (Shortcut::Index, Value::Hash(hash)) => {
            let default = || hash.default_proc().is_none().then(|| hash.default_value());
            hash.get_hashed(&text.bytes, text.hash).or_else(default)
        }
        (Shortcut::HasKey, Value::Hash(hash)) => {
            Some(hash.get_hashed(&text.bytes, text.hash).is_some().into())
        }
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
