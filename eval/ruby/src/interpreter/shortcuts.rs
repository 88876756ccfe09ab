//! The commonest operators on the commonest values, without a search for the method.

use std::rc::Rc;

use bunraku_primitives::Name;

use super::{Evaluator, Frame, Outcome};
use crate::program::tree::{Call, Expr, Item, Shortcut, Slot, Style, Text};
use crate::{Result, Value, Vm};

/// The evaluator for a call of `shortcut` with a receiver. Each is compiled for its own method.
pub(super) fn evaluator(shortcut: Shortcut, call: &Call) -> Evaluator {
    macro_rules! compiled {
        ($general:ident: $($shortcut:ident [$($form:ident)*])*) => {
            match shortcut {
                $(Shortcut::$shortcut => {
                    #[inline(never)]
                    fn general(vm: &mut Vm<'_>, call: &Call, frame: &Rc<Frame>) -> Outcome {
                        vm.$general(Shortcut::$shortcut, call, frame)
                    }
                    $(if $form(call).is_some() {
                        return |vm, call, frame| {
                            let glance = |(slot, operand)| vm.glance(Shortcut::$shortcut, slot, operand, frame);
                            match $form(call).and_then(glance) {
                                Some(result) => Ok(result),
                                None => general(vm, call, frame),
                            }
                        };
                    })*
                    return general;
                })*
                _ => {}
            }
        };
    }
    compiled!(eval_unary: Not[alone] IsNil[alone] IsEmpty[alone] Length[alone] ToString[]);
    compiled!(eval_binary:
        Add[with_integer] Subtract[with_integer] Multiply[with_integer] Divide[with_integer] Modulo[with_integer]
        Less[with_integer] LessOrEqual[with_integer] Greater[with_integer] GreaterOrEqual[with_integer]
        Equal[with_integer with_text] NotEqual[with_integer with_text]
        Index[with_text] HasKey[with_text] IsA[with_constant] Append[]
    );
    unreachable!("each shortcut is listed above")
}

#[inline(always)]
fn operands(call: &Call) -> Option<[&Expr; 2]> {
    let (Item::One(right) | Item::Splat(right)) = call.arguments.items.first()?;
    Some([call.receiver.as_ref()?, right])
}

/// An argument that needs no evaluation.
#[derive(Clone, Copy)]
enum Operand<'a> {
    Absent,
    Integer(i64),
    Text(&'a Text),
    Constant(u32),
}

/// The variable and the argument of a call such as `n - 1`, `name.empty?` or `hash['key']`.
type Form<'a> = Option<(Slot, Operand<'a>)>;

#[inline(always)]
fn alone(call: &Call) -> Form<'_> {
    let Some(Expr::Local(slot)) = call.receiver else { return None };
    Some((slot, Operand::Absent))
}

#[inline(always)]
fn with_integer(call: &Call) -> Form<'_> {
    call.small_operands.map(|(slot, number)| (slot, Operand::Integer(number)))
}

#[inline(always)]
fn with_text(call: &Call) -> Form<'_> {
    let [&Expr::Local(slot), Expr::Str(text)] = operands(call)? else { return None };
    Some((slot, Operand::Text(text)))
}

#[inline(always)]
fn with_constant(call: &Call) -> Form<'_> {
    let [&Expr::Local(slot), Expr::Constant(constant)] = operands(call)? else { return None };
    Some((slot, Operand::Constant(constant.site?)))
}

impl Vm<'_> {
    /// The result of a call that only looks at a variable, whose value can so stay in its place.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn glance(
        &self,
        shortcut: Shortcut,
        slot: Slot,
        operand: Operand<'_>,
        frame: &Frame,
    ) -> Option<Value> {
        if let Operand::Integer(number) = operand {
            let is_plain = !self.state.core_is_patched.get();
            return arithmetic(shortcut, frame.integer(slot).filter(|_| is_plain)?, number);
        }
        frame.read(
            slot,
            #[inline(always)]
            |receiver| match operand {
                _ if !self.has_shortcuts(receiver) => None,
                Operand::Text(text) => with_literal(shortcut, receiver, text),
                Operand::Constant(site) => {
                    Some(self.is_a(receiver, frame.scope.known_class(self.heap, site)?).into())
                }
                _ => unary(shortcut, receiver),
            },
        )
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
        self.send_owned::<0>(receiver, call.name, call.style, Value::Nil)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn eval_binary(&mut self, shortcut: Shortcut, call: &Call, frame: &Rc<Frame>) -> Outcome {
        let [left, right] = operands(call).expect("lowering has counted the operands");
        let receiver = self.evaluate(left, frame)?;
        if let Expr::Str(text) = right
            && self.has_shortcuts(&receiver)
            && let Some(result) = with_literal(shortcut, &receiver, text)
        {
            receiver.discard();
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
                && !self.state.core_is_patched.get()
                && let Some(result) = arithmetic(shortcut, a, b)
            {
                std::mem::forget((receiver, operand));
                return Ok(result);
            }
            if self.has_shortcuts(&receiver)
                && let Some(result) = self.binary(shortcut, &receiver, &operand)
            {
                operand.discard();
                receiver.discard();
                return Ok(result?);
            }
        }
        self.send_owned::<1>(receiver, name, style, operand)
    }

    /// Calls a method with `operand`, or if `N` is zero without.
    #[inline(never)]
    fn send_owned<const N: usize>(
        &mut self,
        receiver: Value,
        name: Name,
        style: Style,
        mut operand: Value,
    ) -> Outcome {
        let values = std::slice::from_mut(&mut operand).first_chunk_mut::<N>();
        let outcome = self.send_values(&receiver, name, style, values.expect("one at most"), None);
        std::mem::forget(operand);
        receiver.discard();
        outcome
    }

    /// Whether the methods of `value` are those of a core class, as Ruby has them.
    #[inline(always)]
    pub(crate) fn has_shortcuts(&self, value: &Value) -> bool {
        !self.state.core_is_patched.get()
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
#[inline(always)]
fn with_literal(shortcut: Shortcut, receiver: &Value, text: &Text) -> Option<Value> {
    match (shortcut, receiver) {
        _ if !text.is_ascii => None,
        (_, Value::Hash(hash)) if hash.compares_by_identity() || hash.is_observed() => None,
        (Shortcut::Index, Value::Hash(hash)) => match hash.get_hashed(&text.bytes, text.hash) {
            None => (!hash.has_default()).then_some(Value::Nil),
            found => found,
        },
        (Shortcut::HasKey, Value::Hash(hash)) => {
            Some(hash.get_hashed(&text.bytes, text.hash).is_some().into())
        }
        (Shortcut::Equal, Value::Str(string)) => Some((*string.bytes() == *text.bytes).into()),
        (Shortcut::NotEqual, Value::Str(string)) => Some((*string.bytes() != *text.bytes).into()),
        _ => None,
    }
}

#[inline(always)]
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
