//! The operators `+ - * / % << >>` on numbers and times.

use bunraku_syntax::tree::BinaryOp;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{ToPrimitive, Zero};

use super::time::to_nanos;
use super::{Fault, OnDoubt, Timespan, Timestamp, Value, collections};
use crate::error;

impl Value {
    /// Evaluates `+`, `-`, `*`, `/`, `%`, `<<` or `>>`.
    ///
    /// An array or hash on the left that nothing else holds is changed in place.
    pub fn arithmetic(
        self,
        operator: BinaryOp,
        right: &Value,
        on_doubt: OnDoubt,
    ) -> Result<Value, Fault> {
        use BinaryOp::*;
        match (self, operator, right) {
            (Value::Int(left), _, Value::Int(right)) => small_integers(left, operator, *right),
            (Value::Array(items), Add, _) => Ok(collections::concatenate(items, right)?),
            (Value::Array(items), Subtract, _) => Ok(collections::remove_items(&items, right)),
            (Value::Array(items), ShiftLeft, _) => Ok(collections::append(items, right)?),
            (Value::Hash(entries), Add, _) => Ok(collections::merge(entries, right)?),
            (Value::Hash(entries), Subtract, _) => Ok(collections::remove_keys(entries, right)),
            (Value::Binary(left), Add, Value::Binary(right)) => {
                super::limits::check_bytes(left.len() + right.len())?;
                Ok(Value::Binary([&left[..], right].concat().into()))
            }
            (Value::Uri(base), Add, Value::Uri(other)) => Ok(base.join(other)?.into()),
            (Value::Uri(base), Add, Value::String(other)) => Ok(base.join(&other.parse()?)?.into()),
            (left @ (Value::Binary(_) | Value::Uri(_)), Add, _)
            | (left @ Value::Hash(_), ShiftLeft, _) => Err(inapplicable(&left, operator, right)),
            (left, ..) => {
                numbers(&left.coerce(0, on_doubt)?, operator, &right.coerce(1, on_doubt)?)
            }
        }
    }

    /// Evaluates a leading `-`.
    pub fn negate(&self, on_doubt: OnDoubt) -> Result<Value, Fault> {
        Ok(match self.coerce(0, on_doubt)? {
            Value::Int(number) => (-i128::from(number)).into(),
            Value::BigInt(number) => (-&*number).into(),
            Value::Float(number) => Value::Float(-number),
            Value::Timespan(span) => Timespan::new(Some(-span.nanos()))?.into(),
            other => return Err(error!(BadOperand, "cannot negate {}", other.describe()).into()),
        })
    }
}

#[inline]
fn small_integers(left: i64, operator: BinaryOp, right: i64) -> Result<Value, Fault> {
    let quick = match operator {
        BinaryOp::Add => left.checked_add(right),
        BinaryOp::Subtract => left.checked_sub(right),
        BinaryOp::Multiply => left.checked_mul(right),
        BinaryOp::Divide if right > 0 => Some(left.div_euclid(right)),
        BinaryOp::Modulo if right > 0 => Some(left.rem_euclid(right)),
        _ => None,
    };
    quick.map_or_else(|| integers(left.into(), operator, right.into()), |it| Ok(Value::Int(it)))
}

fn integers(left: BigInt, operator: BinaryOp, right: BigInt) -> Result<Value, Fault> {
    let result = match operator {
        BinaryOp::Divide | BinaryOp::Modulo if right.is_zero() => return Err(division_by_zero()),
        BinaryOp::Add => left + right,
        BinaryOp::Subtract => left - right,
        BinaryOp::Multiply => left * right,
        BinaryOp::Divide => left.div_floor(&right),
        BinaryOp::Modulo => left.mod_floor(&right),
        BinaryOp::ShiftLeft => shift(left, right),
        _ => shift(left, -right),
    };
    let overflow = || {
        let operator = operator.as_str();
        error!(Overflow, "the result of '{operator}' does not fit an Integer of 64 bits").into()
    };
    result.to_i64().map(Value::Int).ok_or_else(overflow)
}

fn shift(number: BigInt, places: BigInt) -> BigInt {
    // Any further gives an overflow to the left, and only the sign to the right.
    let far = number.bits() + 65;
    let distance = places.magnitude().to_u64().map_or(far, |distance| distance.min(far));
    if places < BigInt::ZERO { number >> distance } else { number << distance }
}

fn numbers(left: &Value, operator: BinaryOp, right: &Value) -> Result<Value, Fault> {
    use BinaryOp::*;
    let refuse = || inapplicable(left, operator, right);
    let (Some(a), Some(b)) = (left.to_f64(), right.to_f64()) else {
        return times(left, operator, right);
    };
    let result = match (left.to_big(), operator, right.to_big()) {
        (Some(left), _, Some(right)) => return integers(left, operator, right),
        (Some(left), ShiftLeft | ShiftRight, None) => {
            let places = num_traits::FromPrimitive::from_f64(b).ok_or_else(refuse)?;
            return integers(left, operator, places);
        }
        (_, Add, _) => a + b,
        (_, Subtract, _) => a - b,
        (_, Multiply, _) => a * b,
        (_, Divide, _) => a / b,
        _ => return Err(refuse()),
    };
    finite(result, operator)
}

fn finite(result: f64, operator: BinaryOp) -> Result<Value, Fault> {
    match result.is_infinite() {
        true => {
            Err(Fault::at(0, error!(Overflow, "the result of '{}' is infinite", operator.as_str())))
        }
        false => Ok(Value::Float(result)),
    }
}

/// Arithmetic with a `Timespan` or `Timestamp` on a side. A plain number counts seconds.
fn times(left: &Value, operator: BinaryOp, right: &Value) -> Result<Value, Fault> {
    use BinaryOp::*;
    use Value::{Float, Int, Timespan as Span, Timestamp as Stamp};
    let span = |nanos| Ok(Timespan::new(nanos)?.into());
    let stamp = |nanos| Ok(Timestamp::new(nanos)?.into());
    let both = |combine: fn(i128, i128) -> Option<i128>| combine(to_nanos(left)?, to_nanos(right)?);
    let cut = |nanos: f64| nanos.to_i128();
    match (left, operator, right) {
        (Stamp(_), Add, Stamp(_)) => Err(inapplicable(left, operator, right)),
        (Stamp(_), Add, _) | (_, Add, Stamp(_)) => stamp(both(i128::checked_add)),
        (_, Add, _) => span(both(i128::checked_add)),
        (Stamp(_), Subtract, Stamp(_)) => span(both(i128::checked_sub)),
        (Stamp(_), Subtract, _) => stamp(both(i128::checked_sub)),
        (_, Subtract, Span(_)) | (Span(_), Subtract, Int(_) | Float(_)) => {
            span(both(i128::checked_sub))
        }
        (Span(it), Multiply, Int(factor)) | (Int(factor), Multiply, Span(it)) => {
            span(it.nanos().checked_mul((*factor).into()))
        }
        (Span(it), Multiply, Float(factor)) | (Float(factor), Multiply, Span(it)) => {
            span(cut(it.nanos() as f64 * factor))
        }
        (Span(a), Divide, Span(b)) => finite(a.nanos() as f64 / b.nanos() as f64, operator),
        (Span(_), Divide, Int(0) | Float(0.0)) => Err(division_by_zero()),
        (Span(it), Divide, Int(by)) => {
            span(Some(Integer::div_floor(&it.nanos(), &i128::from(*by))))
        }
        (Span(it), Divide, Float(by)) => span(cut((it.nanos() as f64 / by).floor())),
        (Span(it), Modulo, Int(by)) => small_integers(it.whole_seconds(), operator, *by),
        _ => Err(inapplicable(left, operator, right)),
    }
}

#[cold]
fn division_by_zero() -> Fault {
    Fault::at(1, error!(DivisionByZero, "division by zero"))
}

#[cold]
fn inapplicable(left: &Value, operator: BinaryOp, right: &Value) -> Fault {
    let (left, operator, right) = (left.describe(), operator.as_str(), right.describe());
    Fault::at(0, error!(BadOperand, "'{operator}' does not apply to {left} and {right}"))
}
