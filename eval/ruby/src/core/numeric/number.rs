//! The built-in numbers as one Rust type.

use std::cmp::Ordering;

use bunraku_primitives::float::{self, Rounding};
use bunraku_primitives::number::Integer;
use bunraku_primitives::sprintf::Operand;
use num_bigint::BigInt;
use num_rational::Ratio;
use num_traits::ToPrimitive;

use super::RATIONAL;
use crate::prelude::*;

/// How many bits an integer can have.
const MAX_INTEGER_BITS: u64 = 1 << 20;

/// The payload of a Rational.
pub(crate) type Fraction = Ratio<BigInt>;

/// An Integer, Rational or Float.
#[derive(Clone)]
pub(crate) enum Number {
    Int(i64),
    Big(BigInt),
    Fraction(Fraction),
    Float(f64),
}

impl Number {
    #[inline]
    pub(crate) fn of(value: &Value) -> Option<Number> {
        match value {
            Value::Int(number) => Some(Number::Int(*number)),
            Value::Float(number) => Some(Number::Float(number.get())),
            Value::BigInt(number) => Some(Number::Big(BigInt::clone(number))),
            _ => value.payload().cloned().map(Number::Fraction),
        }
    }

    /// The receiver of a method of one of the three classes.
    #[inline]
    pub(super) fn receiver(vm: &Vm<'_>, value: &Value) -> Result<Number> {
        Number::of(value).ok_or_else(|| vm.wrong_receiver(value))
    }

    pub(crate) fn to_f64(&self) -> f64 {
        match self {
            Number::Int(number) => *number as f64,
            Number::Float(number) => *number,
            Number::Big(number) => number.to_f64().unwrap_or(f64::NAN),
            Number::Fraction(fraction) => {
                // A quotient of more bits than a float has, whose last says if it was inexact.
                let (above, below) = (fraction.numer().magnitude(), fraction.denom().magnitude());
                let shift = 66 + below.bits() as i64 - above.bits() as i64;
                let (above, below) = (above << shift.max(0), below << (-shift).max(0));
                let quotient = (&above / &below).to_u128().unwrap_or(0)
                    | u128::from((above % below).bits() > 0);
                let size = libm::scalbn(quotient as f64, -shift as i32);
                if *fraction.numer() < BigInt::ZERO { -size } else { size }
            }
        }
    }

    /// The exact value, which infinite floats and NaN lack.
    pub(crate) fn exact(self) -> Option<Fraction> {
        match self {
            Number::Int(number) => Some(BigInt::from(number).into()),
            Number::Big(number) => Some(number.into()),
            Number::Fraction(fraction) => Some(fraction),
            Number::Float(number) => number.is_finite().then(|| float::to_fraction(number).into()),
        }
    }

    /// The exact value, or a `FloatDomainError`.
    pub(crate) fn need_exact(self, vm: &Vm<'_>) -> Result<Fraction> {
        let shown = if let Number::Float(number) = self { number } else { 0.0 };
        self.exact().ok_or_else(|| vm.error(&FLOAT_DOMAIN_ERROR, float::to_s(shown)))
    }

    /// The Integer that `rounding` makes of this.
    pub(super) fn to_integer(&self, vm: &Vm<'_>, rounding: Rounding) -> Result {
        match self {
            Number::Int(number) => Ok((*number).into()),
            Number::Float(number)
                if let Some(whole) = Integer::from_f64(rounding.whole(*number)) =>
            {
                Ok(whole.into())
            }
            _ => self
                .clone()
                .need_exact(vm)
                .map(|exact| rounding.divide(exact.numer(), exact.denom()).into()),
        }
    }

    #[inline]
    pub(super) fn compare(self, other: Number) -> Option<Ordering> {
        use Number::{Big, Float, Int};
        match (&self, &other) {
            (Int(a), Int(b)) => Some(a.cmp(b)),
            // A float stands for an integer exactly only within 53 bits.
            (Float(a), Int(b)) if b.unsigned_abs() < 1 << 53 => a.partial_cmp(&(*b as f64)),
            (Float(a), Int(_) | Big(_)) if !a.is_finite() => a.partial_cmp(&0.0),
            (Int(_) | Big(_), Float(_)) => other.compare(self).map(Ordering::reverse),
            (Float(_), Int(_) | Big(_)) => self.exact().partial_cmp(&other.exact()),
            (Float(_), _) | (_, Float(_)) => self.to_f64().partial_cmp(&other.to_f64()),
            _ => {
                let (a, b) = (self.exact()?, other.exact()?);
                Some((a.numer() * b.denom()).cmp(&(b.numer() * a.denom())))
            }
        }
    }

    pub(crate) fn into_operand(self) -> Operand<'static> {
        match self {
            Number::Int(number) => Operand::Integer(Integer::Small(number)),
            Number::Big(number) => Operand::Integer(Integer::Big(number)),
            Number::Float(number) => Operand::Float(number),
            Number::Fraction(fraction) => {
                let (above, below) = fraction.into_raw();
                Operand::Fraction(above, below)
            }
        }
    }
}

impl From<Integer> for Value {
    fn from(integer: Integer) -> Value {
        match integer {
            Integer::Small(number) => number.into(),
            Integer::Big(number) => number.into(),
        }
    }
}

impl From<Fraction> for Value {
    fn from(fraction: Fraction) -> Value {
        Value::native(&RATIONAL, fraction).frozen()
    }
}

/// Fails if an integer of this many bits is too large, and counts the work of making it.
pub(super) fn check_bits(vm: &Vm<'_>, bits: u64) -> Result<()> {
    if bits > MAX_INTEGER_BITS {
        return Err(
            vm.limit(format!("a Ruby integer would have more than {MAX_INTEGER_BITS} bits"))
        );
    }
    vm.steps(bits as usize / 64)
}

/// Fails if the number that `text` starts with has too many digits.
pub(crate) fn check_digits(vm: &Vm<'_>, text: &[u8]) -> Result<()> {
    let digits = text
        .trim_ascii_start()
        .iter()
        .skip(1)
        .take_while(|&&byte| byte == b'_' || byte.is_ascii_alphanumeric());
    check_bits(vm, digits.count() as u64 * 3)
}
