//! What only integers can do.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, Zero};

use super::arithmetic::{self, Operator, apply};
use super::conversion::to_big;
use super::math::DOMAIN_ERROR;
use super::number::{Number, check_bits};
use crate::core::text::{ascii, encode_code_point, to_encoding};
use crate::prelude::*;

methods! {
    pub(super) static CLASS_METHODS for Value;
    "sqrt" (1) => |vm, _, args| {
        match to_big(vm, &args[0])? {
            number if number.is_negative() => {
                Err(vm.error(&DOMAIN_ERROR, "Numerical argument is out of domain - \"isqrt\""))
            }
            number => Ok(number.sqrt().into()),
        }
    },
    "try_convert" (1) => |vm, _, args| match vm.try_call(&args[0], name!("to_int"), &[])?.into() {
        number @ (Value::Nil | Value::Int(_) | Value::BigInt(_)) => Ok(number),
        other => {
            let (from, got) = (vm.class_name(&args[0]), vm.class_name(&other));
            Err(vm.type_error(format!(
                "can't convert {from} to Integer ({from}#to_int gives {got})"
            )))
        }
    },
}

methods! {
    pub(super) static METHODS for Value;
    "to_s" | "inspect" (0..=1) => |vm, this, args| {
        match (this, args.first().map_or(Ok(10), |base| vm.to_int(base))?) {
            (Value::Int(number), 10) => Ok(ascii(itoa::Buffer::new().format(*number))),
            (_, base @ 2..=36) => Ok(ascii(&to_big(vm, this)?.to_str_radix(base as u32))),
            (_, base) => Err(vm.argument_error(format!("invalid radix {base}"))),
        }
    },
    "chr" (0..=1) => |vm, this, args| {
        let &Value::Int(code) = this else {
            return Err(vm.error(&RANGE_ERROR, "bignum out of char range"));
        };
        let plain = if code < 128 { Encoding::Ascii } else { Encoding::Binary };
        let encoding = args.first().map_or(Ok(plain), |name| to_encoding(vm, name))?;
        encode_code_point(vm, code, encoding).map(Value::Str)
    },
    "ord" (0) => |_, this, _| Ok(this.clone()),
    "succ" | "next" (0) => |vm, this, _| apply(vm, Operator::Add, this, &1.into()),
    "pred" (0) => |vm, this, _| apply(vm, Operator::Subtract, this, &1.into()),
    "odd?" (0) => |_, this, _| Ok(is_odd(this).into()),
    "even?" (0) => |_, this, _| Ok((!is_odd(this)).into()),
    "size" (0) => |vm, this, _| Ok(to_big(vm, this)?.bits().div_ceil(8).max(8).into()),
    "bit_length" (0) => |vm, this, _| {
        to_big(vm, this).map(|n| if n.is_negative() { !n } else { n }.bits().into())
    },

    "&" (1) => |vm, this, args| bitwise(vm, this, "&", &args[0], |a, b| a & b, |a, b| a & b),
    "|" (1) => |vm, this, args| bitwise(vm, this, "|", &args[0], |a, b| a | b, |a, b| a | b),
    "^" (1) => |vm, this, args| bitwise(vm, this, "^", &args[0], |a, b| a ^ b, |a, b| a ^ b),
    "~" (0) => |vm, this, _| apply(vm, Operator::Subtract, &(-1).into(), this),
    "<<" (1) => |vm, this, args| places(vm, &args[0]).and_then(|places| shift(vm, this, places)),
    ">>" (1) => |vm, this, args| {
        places(vm, &args[0]).and_then(|places| shift(vm, this, places.saturating_neg()))
    },
    "[]" (1..=2) => bits,
    "allbits?" (1) => |vm, this, args| {
        Ok((!to_big(vm, this)? & to_big(vm, &args[0])?).is_zero().into())
    },
    "anybits?" (1) => |vm, this, args| {
        Ok((!(to_big(vm, this)? & to_big(vm, &args[0])?).is_zero()).into())
    },
    "nobits?" (1) => |vm, this, args| {
        Ok((to_big(vm, this)? & to_big(vm, &args[0])?).is_zero().into())
    },

    "ceildiv" (1) => |vm, this, args| {
        let opposite = vm.call(&0.into(), name!("-"), &args)?;
        let floor = vm.call(this, name!("div"), &[opposite])?;
        arithmetic::negate(vm, &floor)
    },
    "gcd" (1) => |vm, this, args| Ok(to_big(vm, this)?.gcd(&integer(vm, &args[0])?).into()),
    "lcm" (1) => |vm, this, args| Ok(to_big(vm, this)?.lcm(&integer(vm, &args[0])?).into()),
    "gcdlcm" (1) => |vm, this, args| {
        let (gcd, lcm) = to_big(vm, this)?.gcd_lcm(&integer(vm, &args[0])?);
        Ok(Value::pair(gcd, lcm))
    },
    "pow" (1..=2) => |vm, this, args| match args.values {
        [exponent, modulus] => modular_power(vm, this, exponent, modulus),
        _ => arithmetic::power(vm, this, &args[0]),
    },
    "digits" (0..=1) => digits,

    "times" (0) => |vm, this, args| {
        let Some(block) = args.block else { return vm.enumerator(this, "times", args) };
        for index in 0..vm.to_int(this)? {
            block.give(vm, [index.into()])?.discard();
        }
        Ok(this.clone())
    },
    "upto" (1) => |vm, this, args| count(vm, this, args, "upto", Ordering::Greater),
    "downto" (1) => |vm, this, args| count(vm, this, args, "downto", Ordering::Less),
}

fn is_odd(this: &Value) -> bool {
    matches!(this, Value::Int(number) if number.is_odd())
        || matches!(this, Value::BigInt(number) if number.is_odd())
}

/// An argument that must be an Integer, with no conversion.
fn integer(vm: &mut Vm<'_>, value: &Value) -> Result<BigInt> {
    if vm.is_a(value, &INTEGER) { to_big(vm, value) } else { Err(vm.type_error("not an integer")) }
}

#[inline]
fn bitwise(
    vm: &mut Vm<'_>,
    this: &Value,
    method: &str,
    other: &Value,
    on_words: fn(i64, i64) -> i64,
    on_big: fn(BigInt, BigInt) -> BigInt,
) -> Result {
    match (this, other) {
        (Value::Int(a), Value::Int(b)) => Ok(on_words(*a, *b).into()),
        (_, Value::Int(_) | Value::BigInt(_)) => {
            Ok(on_big(to_big(vm, this)?, to_big(vm, other)?).into())
        }
        _ if Number::of(other).is_some() => {
            let shown = vm.show(other);
            Err(vm.type_error(format!("{shown} can't be coerced into Integer")))
        }
        _ => arithmetic::need_coerced(vm, this, method, other),
    }
}

/// An argument that counts bits. Beyond a word, more makes no difference.
fn places(vm: &mut Vm<'_>, value: &Value) -> Result<i64> {
    if let Value::Int(places) = value {
        return Ok(*places);
    }
    let places = to_big(vm, value)?;
    Ok(i64::try_from(&places).unwrap_or(if places.is_negative() { -i64::MAX } else { i64::MAX }))
}

fn shift(vm: &mut Vm<'_>, this: &Value, left: i64) -> Result {
    match (this, left) {
        (Value::Int(0), _) => Ok(0.into()),
        (Value::Int(number), ..=0) => Ok((number >> left.unsigned_abs().min(63)).into()),
        (Value::Int(number), 1..64) if number << left >> left == *number => {
            Ok((number << left).into())
        }
        (_, ..=0) => Ok((to_big(vm, this)? >> left.unsigned_abs().min(u32::MAX.into())).into()),
        _ => {
            let number = to_big(vm, this)?;
            check_bits(vm, number.bits() + left.unsigned_abs())?;
            Ok((number << left).into())
        }
    }
}

fn bits(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    let (start, length) = match args.values {
        [Value::Range(range)] if range.start().is_nil() => {
            return Err(vm.unsupported("the bits of an integer up to a place"));
        }
        [Value::Range(range)] if range.end().is_nil() => (vm.to_int(range.start())?, -1),
        [Value::Range(range)] => {
            let (start, end) = (vm.to_int(range.start())?, vm.to_int(range.end())?);
            let length = end.saturating_sub(start).saturating_add((!range.is_exclusive()).into());
            (start, if end < start { -1 } else { length })
        }
        [start, length] => (vm.to_int(start)?, vm.to_int(length)?),
        _ => match places(vm, &args[0])? {
            ..0 => return Ok(0.into()),
            start => (start, 1),
        },
    };
    let shifted = shift(vm, this, start.saturating_neg())?;
    if length < 0 {
        return Ok(shifted);
    }
    let modulus = shift(vm, &1.into(), length)?;
    apply(vm, Operator::Modulo, &shifted, &modulus)
}

fn modular_power(vm: &mut Vm<'_>, this: &Value, exponent: &Value, modulus: &Value) -> Result {
    let (exponent, modulus) = (integer(vm, exponent)?, integer(vm, modulus)?);
    if exponent.is_negative() {
        let message = "Integer#pow() 1st argument cannot be negative when 2nd argument specified";
        return Err(vm.error(&RANGE_ERROR, message));
    }
    if modulus.is_zero() {
        return Err(arithmetic::divided_by_zero(vm));
    }
    vm.steps((exponent.bits() * (modulus.bits() / 512 + 1).pow(2)) as usize)?;
    Ok(to_big(vm, this)?.modpow(&exponent, &modulus).into())
}

fn digits(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    let base = args.first().map_or(Ok(10.into()), |base| to_big(vm, base))?;
    let mut rest = to_big(vm, this)?;
    if base < 2.into() {
        let message = if base.is_negative() {
            "negative radix".into()
        } else {
            format!("invalid radix {base}")
        };
        return Err(vm.argument_error(message));
    }
    if rest.is_negative() {
        return Err(vm.error(&DOMAIN_ERROR, "out of domain"));
    }
    let mut digits = Vec::new();
    while digits.is_empty() || !rest.is_zero() {
        check_bits(vm, rest.bits())?;
        let digit;
        (rest, digit) = rest.div_rem(&base);
        digits.push(Value::from(digit));
    }
    Ok(digits.into())
}

fn count(
    vm: &mut Vm<'_>,
    this: &Value,
    args: Args<'_>,
    method: &str,
    direction: Ordering,
) -> Result {
    let Some(block) = args.block else { return vm.enumerator(this, method, args) };
    let mut current = this.clone();
    while vm.compare(&current, &args[0])? != direction {
        block.call1(vm, &current)?;
        current = apply(vm, Operator::Add, &current, &(direction as i32).into())?;
    }
    Ok(this.clone())
}
