//! The operators that Integer, Float and Rational share.

use std::cmp::Ordering;

use bunraku_primitives::float::Rounding;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, ToPrimitive, Zero};

use super::number::{Fraction, Number, check_bits};
use crate::prelude::*;

methods! {
    pub(super) static METHODS for Value;
    "+" (1) => |vm, this, args| apply(vm, Operator::Add, this, &args[0]),
    "-" (1) => |vm, this, args| apply(vm, Operator::Subtract, this, &args[0]),
    "*" (1) => |vm, this, args| apply(vm, Operator::Multiply, this, &args[0]),
    "/" (1) => |vm, this, args| apply(vm, Operator::Divide, this, &args[0]),
    "%" | "modulo" (1) => |vm, this, args| apply(vm, Operator::Modulo, this, &args[0]),
    "remainder" (1) => |vm, this, args| apply(vm, Operator::Remainder, this, &args[0]),
    "div" (1) => |vm, this, args| apply(vm, Operator::FloorDivide, this, &args[0]),
    "quo" (1) => |vm, this, args| apply(vm, Operator::Quotient, this, &args[0]),
    "**" (1) => |vm, this, args| power(vm, this, &args[0]),
    "divmod" (1) => |vm, this, args| divmod(vm, this, &args[0]),
    "fdiv" (1) => |vm, this, args| {
        match Number::of(&args[0]).map(|divisor| divisor.to_f64()) {
            Some(divisor) if divisor == 0.0 || matches!((this, &args[0]), (Value::Int(0), _)) => {
                Ok((vm.to_float(this)? / vm.to_float(&args[0])?).into())
            }
            _ => apply(vm, Operator::Quotient, this, &args[0])
                .and_then(|exact| vm.to_float(&exact))
                .map(Value::from),
        }
    },
    "-@" (0) => |vm, this, _| negate(vm, this),

    "==" | "===" (1) => |vm, this, args| {
        match (Number::of(&args[0]), &args[0]) {
            (Some(other), _) => {
                Ok((Number::receiver(vm, this)?.compare(other) == Some(Ordering::Equal)).into())
            }
            (None, other @ Value::Object(_)) => Ok(vm.equal(other, this)?.into()),
            _ => Ok(false.into()),
        }
    },
    "<=>" (1) => |vm, this, args| {
        match Number::of(&args[0]) {
            Some(other) => {
                Ok(Number::receiver(vm, this)?.compare(other).map(|order| order as i32).into())
            }
            None => Ok(coerced(vm, this, "<=>", &args[0])?.into()),
        }
    },
    "<" (1) => |vm, this, args| relate(vm, this, "<", &args[0], Ordering::is_lt),
    "<=" (1) => |vm, this, args| relate(vm, this, "<=", &args[0], Ordering::is_le),
    ">" (1) => |vm, this, args| relate(vm, this, ">", &args[0], Ordering::is_gt),
    ">=" (1) => |vm, this, args| relate(vm, this, ">=", &args[0], Ordering::is_ge),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operator {
    Add,
    Subtract,
    Multiply,
    /// `/`, which rounds down for two integers.
    Divide,
    Modulo,
    Remainder,
    /// `div`, which always gives an Integer.
    FloorDivide,
    /// `quo`, which never does.
    Quotient,
}

impl Operator {
    fn method(self) -> &'static str {
        ["+", "-", "*", "/", "%", "remainder", "div", "quo"][self as usize]
    }

    /// The result, if it is an integer that fits a word.
    #[inline]
    fn on_words(self, a: i64, b: i64) -> Option<i64> {
        match self {
            Operator::Add => a.checked_add(b),
            Operator::Subtract => a.checked_sub(b),
            Operator::Multiply => a.checked_mul(b),
            Operator::Divide | Operator::FloorDivide => {
                a.checked_div(b).map(|_| Integer::div_floor(&a, &b))
            }
            Operator::Modulo => a.checked_rem(b).map(|_| a.mod_floor(&b)),
            Operator::Remainder => a.checked_rem(b),
            Operator::Quotient => None,
        }
    }

    fn on_floats(self, vm: &Vm<'_>, a: f64, b: f64) -> Result {
        Ok(Value::from(match self {
            Operator::Add => a + b,
            Operator::Subtract => a - b,
            Operator::Multiply => a * b,
            Operator::Divide | Operator::Quotient => a / b,
            _ if b == 0.0 => return Err(divided_by_zero(vm)),
            Operator::Modulo if a % b * b < 0.0 => a % b + b,
            Operator::Modulo => a % b,
            // Ruby goes by way of the modulo, which rounds.
            Operator::Remainder if a % b * b < 0.0 && b.is_finite() => a % b + b - b,
            Operator::Remainder => a % b,
            Operator::FloorDivide => return Number::Float(a / b).to_integer(vm, Rounding::Floor),
        }))
    }

    fn on_integers(self, a: BigInt, b: BigInt) -> Value {
        match self {
            Operator::Add => a + b,
            Operator::Subtract => a - b,
            Operator::Multiply => a * b,
            Operator::Divide | Operator::FloorDivide => a.div_floor(&b),
            Operator::Modulo => a.mod_floor(&b),
            Operator::Remainder => a % b,
            Operator::Quotient => return Fraction::new(a, b).into(),
        }
        .into()
    }

    fn on_fractions(self, a: Fraction, b: Fraction) -> Value {
        match self {
            Operator::Add => a + b,
            Operator::Subtract => a - b,
            Operator::Multiply => a * b,
            Operator::Divide | Operator::Quotient => a / b,
            Operator::Modulo => &a - (&a / &b).floor() * b,
            Operator::Remainder => a % b,
            Operator::FloorDivide => return (a / b).floor().to_integer().into(),
        }
        .into()
    }
}

pub(super) fn divided_by_zero(vm: &Vm<'_>) -> Error {
    vm.error(&ZERO_DIVISION_ERROR, "divided by 0")
}

#[inline]
pub(super) fn apply(vm: &mut Vm<'_>, operator: Operator, a: &Value, b: &Value) -> Result {
    if let (Value::Int(a), Value::Int(b)) = (a, b)
        && let Some(result) = operator.on_words(*a, *b)
    {
        return Ok(result.into());
    }
    apply_widely(vm, operator, a, b)
}

fn apply_widely(vm: &mut Vm<'_>, operator: Operator, this: &Value, other: &Value) -> Result {
    let Some(b) = Number::of(other) else {
        return need_coerced(vm, this, operator.method(), other);
    };
    let a = Number::receiver(vm, this)?;
    let has_fraction = match (&a, &b) {
        (Number::Fraction(_), &Number::Float(b)) if operator == Operator::Modulo && b != 0.0 => {
            return Ok((a.to_f64() - b * (a.to_f64() / b).floor()).into());
        }
        (Number::Float(_), _) | (_, Number::Float(_)) => {
            return operator.on_floats(vm, a.to_f64(), b.to_f64());
        }
        (a, b) => matches!(a, Number::Fraction(_)) || matches!(b, Number::Fraction(_)),
    };
    let (a, b) = (a.need_exact(vm)?, b.need_exact(vm)?);
    if b.is_zero() && !matches!(operator, Operator::Add | Operator::Subtract | Operator::Multiply) {
        return Err(divided_by_zero(vm));
    }
    check_bits(vm, bits(&a) + bits(&b))?;
    Ok(match has_fraction {
        true => operator.on_fractions(a, b),
        false => operator.on_integers(a.into_raw().0, b.into_raw().0),
    })
}

fn divmod(vm: &mut Vm<'_>, this: &Value, divisor: &Value) -> Result {
    let rest = apply(vm, Operator::Modulo, this, divisor)?;
    let Value::Float(float_rest) = rest else {
        return Ok(Value::pair(apply(vm, Operator::FloorDivide, this, divisor)?, rest));
    };
    // The multiple is worked out from the rest, so that the two fit together.
    let float_rest = float_rest.get();
    let (dividend, divisor) = (vm.to_float(this)?, vm.to_float(divisor)?);
    let multiple = match (dividend.is_finite(), divisor.is_infinite()) {
        (false, _) => dividend,
        (true, true) => -f64::from(float_rest == divisor),
        (true, false) => (dividend - float_rest) / divisor,
    };
    Ok(Value::pair(Number::Float(multiple).to_integer(vm, Rounding::HalfUp)?, rest))
}

fn bits(fraction: &Fraction) -> u64 {
    fraction.numer().bits() + fraction.denom().bits() - 1
}

pub(super) fn negate(vm: &mut Vm<'_>, this: &Value) -> Result {
    match this {
        Value::Float(number) => Ok((-number.get()).into()),
        _ => apply(vm, Operator::Subtract, &Value::Int(0), this),
    }
}

pub(super) fn power(vm: &mut Vm<'_>, this: &Value, other: &Value) -> Result {
    if let (Value::Int(base), Value::Int(exponent)) = (this, other)
        && let Some(result) = u32::try_from(*exponent).ok().and_then(|n| base.checked_pow(n))
    {
        return Ok(result.into());
    }
    let Some(exponent) = Number::of(other) else { return need_coerced(vm, this, "**", other) };
    let base = Number::receiver(vm, this)?;
    let (float_base, float_exponent) = (base.to_f64(), exponent.to_f64());
    let has_fraction =
        matches!(base, Number::Fraction(_)) || matches!(exponent, Number::Fraction(_));
    let has_float = matches!(base, Number::Float(_)) || matches!(exponent, Number::Float(_));
    let whole = exponent.exact().filter(|exponent| !has_float && exponent.is_integer());
    let Some(exponent) = whole.map(|exponent| exponent.into_raw().0) else {
        if float_base < 0.0 && float_exponent.is_finite() && float_exponent.fract() != 0.0 {
            return Err(vm.unsupported("complex numbers"));
        }
        if has_fraction && !has_float && float_base == 0.0 && float_exponent < 0.0 {
            return Err(divided_by_zero(vm));
        }
        return Ok(float_base.powf(float_exponent).into());
    };
    let base = base.need_exact(vm)?;
    if base.is_zero() && exponent.is_negative() {
        return Err(divided_by_zero(vm));
    }
    let is_unit = base.abs().is_one();
    let times = match exponent.magnitude().to_u32() {
        Some(times) => times,
        None if is_unit || base.is_zero() => 2 - u32::from(exponent.is_odd()),
        None => u32::MAX,
    };
    check_bits(vm, bits(&base).saturating_sub(1).saturating_mul(times.into()))?;
    let raised = Fraction::new_raw(base.numer().pow(times), base.denom().pow(times));
    Ok(match exponent.is_negative() {
        true => raised.recip().into(),
        false if has_fraction => raised.into(),
        false => raised.into_raw().0.into(),
    })
}

#[inline]
fn relate(
    vm: &mut Vm<'_>,
    this: &Value,
    method: &str,
    other: &Value,
    holds: fn(Ordering) -> bool,
) -> Result {
    match Number::of(other) {
        Some(other) => Ok(Number::receiver(vm, this)?.compare(other).is_some_and(holds).into()),
        None => coerced(vm, this, method, other)?.ok_or_else(|| vm.comparison_error(this, other)),
    }
}

/// Lets `other` convert both operands, and calls `method` on those. `None` if it cannot.
fn coerced(vm: &mut Vm<'_>, this: &Value, method: &str, other: &Value) -> Result<Option<Value>> {
    let Some(pair) = vm.try_call(other, name!("coerce"), std::slice::from_ref(this))? else {
        return Ok(None);
    };
    match vm.try_ary(&pair)?.map(|pair| pair.to_vec()).as_deref() {
        Some([a, b]) => vm.nested(|vm| vm.call(a, method, std::slice::from_ref(b))).map(Some),
        _ => Err(vm.type_error("coerce must return [x, y]")),
    }
}

pub(super) fn need_coerced(vm: &mut Vm<'_>, this: &Value, method: &str, other: &Value) -> Result {
    coerced(vm, this, method, other)?.ok_or_else(|| {
        let shown =
            if matches!(other, Value::Symbol(_)) { vm.show(other) } else { vm.kind_name(other) };
        vm.type_error(format!("{shown} can't be coerced into {}", vm.class_name(this)))
    })
}
