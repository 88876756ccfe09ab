//! What all numbers can do besides arithmetic: signs, rounding, conversion and stepping.

use std::cmp::Ordering;

use bunraku_primitives::float::{self, Rounding};
use num_bigint::BigInt;

use super::arithmetic::negate;
use super::number::{Fraction, Number, check_bits};
use super::{conversion, rational};
use crate::core::collections::arithmetic_sequence;
use crate::prelude::*;

methods! {
    pub(super) static NUMERIC_METHODS for Value;
    "+@" | "real" | "conj" | "conjugate" | "dup" (0) => |_, this, _| Ok(this.clone()),
    "imaginary" | "imag" (0) => |_, _, _| Ok(0.into()),
    "real?" | "finite?" (0) => |_, _, _| Ok(true.into()),
    "infinite?" (0) => |_, _, _| Ok(Value::Nil),
    "integer?" (0) => |_, this, _| Ok(matches!(this, Value::Int(_) | Value::BigInt(_)).into()),
    "zero?" (0) => |vm, this, _| vm.equal(this, &0.into()).map(Value::from),
    "nonzero?" (0) => |vm, this, _| {
        Ok((!vm.call(this, name!("zero?"), &[])?.is_truthy()).then_some(this).into())
    },
    "positive?" (0) => |vm, this, _| Ok(vm.call(this, name!(">"), &[0.into()])?.is_truthy().into()),
    "negative?" (0) => |vm, this, _| Ok(vm.call(this, name!("<"), &[0.into()])?.is_truthy().into()),
    "abs2" (0) => |vm, this, _| vm.call(this, name!("*"), std::slice::from_ref(this)),
    "to_int" (0) => |vm, this, _| vm.call(this, name!("to_i"), &[]),
    "eql?" (1) => |vm, this, args| {
        let same_class = vm.class_of(this) == vm.class_of(&args[0]);
        Ok((same_class && vm.call(this, name!("=="), &args)?.is_truthy()).into())
    },
    "coerce" (1) => |vm, this, args| {
        match (this, &args[0]) {
            (Value::Int(_) | Value::BigInt(_), Value::Int(_) | Value::BigInt(_)) => {
                Ok(Value::pair(&args[0], this))
            }
            (Value::Object(_), Value::Int(_) | Value::BigInt(_))
                if this.payload::<Fraction>().is_some() =>
            {
                Ok(Value::pair(vm.call(&args[0], name!("to_r"), &[])?, this))
            }
            (_, other) if vm.class_of(this) == vm.class_of(other) => Ok(Value::pair(other, this)),
            (_, other) => {
                Ok(Value::pair(conversion::to_float(vm, other)?, conversion::to_float(vm, this)?))
            }
        }
    },
    "step" (0..=3) => step,
}

methods! {
    pub(super) static METHODS for Value;
    "abs" | "magnitude" (0) => |vm, this, _| match this {
        Value::Float(number) => Ok(number.get().abs().into()),
        _ if sign(vm, this)? == Some(Ordering::Less) => negate(vm, this),
        _ => Ok(this.clone()),
    },
    "to_i" | "to_int" (0) => |vm, this, _| {
        Number::receiver(vm, this)?.to_integer(vm, Rounding::Truncate)
    },
    "to_f" (0) => |vm, this, _| Ok(Number::receiver(vm, this)?.to_f64().into()),
    "to_r" (0) => |vm, this, _| exact(vm, this).map(Value::from),
    "numerator" (0) => |vm, this, _| {
        Ok(Number::receiver(vm, this)?.exact().map_or(this.clone(), |it| it.into_raw().0.into()))
    },
    "denominator" (0) => |vm, this, _| {
        Ok(Number::receiver(vm, this)?.exact().map_or(1.into(), |it| it.into_raw().1.into()))
    },
    "rationalize" (0..=1) => |vm, this, args| {
        rational::simplest_near(vm, this, args.first()).map(Value::from)
    },
    "floor" (0..=1) => |vm, this, args| round(vm, this, args, Rounding::Floor),
    "ceil" (0..=1) => |vm, this, args| round(vm, this, args, Rounding::Ceiling),
    "truncate" (0..=1) => |vm, this, args| round(vm, this, args, Rounding::Truncate),
    "round" (0..=2) => |vm, this, args| {
        let mode = args
            .keyword("half")
            .filter(|mode| !mode.is_nil())
            .map(|mode| vm.to_s(&mode))
            .transpose()?;
        let rounding = match mode.map(|mode| mode.to_string()).as_deref() {
            None | Some("up") => Rounding::HalfUp,
            Some("even") => Rounding::HalfEven,
            Some("down") => Rounding::HalfDown,
            Some(other) => return Err(vm.argument_error(format!("invalid rounding mode: {other}"))),
        };
        round(vm, this, args.positional(), rounding)
    },
}

pub(super) fn exact(vm: &Vm<'_>, this: &Value) -> Result<Fraction> {
    Number::receiver(vm, this)?.need_exact(vm)
}

fn sign(vm: &mut Vm<'_>, this: &Value) -> Result<Option<Ordering>> {
    vm.partial_compare(this, &Value::Int(0))
}

fn round(vm: &mut Vm<'_>, this: &Value, args: Args<'_>, rounding: Rounding) -> Result {
    let digits = args.first().map_or(Ok(0), |digits| vm.to_int(digits))?;
    if i32::try_from(digits).is_err() {
        return Err(vm.error(
            &RANGE_ERROR,
            format!("integer {digits} too big to convert to {}", vm.quote("int")),
        ));
    }
    let places = u32::try_from(digits.unsigned_abs()).unwrap_or(u32::MAX);
    let number = match (Number::receiver(vm, this)?, digits) {
        (number, 0) => return number.to_integer(vm, rounding),
        (Number::Int(_) | Number::Big(_), 1..) => return Ok(this.clone()),
        (Number::Float(number), 1..) => return Ok(float::round(number, places, rounding).into()),
        (Number::Float(number), _)
            if matches!(rounding, Rounding::HalfUp | Rounding::HalfEven | Rounding::HalfDown) =>
        {
            Number::Float(number.trunc())
        }
        (number, _) => number,
    };
    check_bits(vm, u64::from(places) * 4)?;
    let ((above, below), scale) = (number.need_exact(vm)?.into_raw(), BigInt::from(10).pow(places));
    Ok(match digits {
        1.. => Fraction::new(rounding.divide(&(above * &scale), &below), scale).into(),
        _ => (rounding.divide(&above, &(below * &scale)) * scale).into(),
    })
}

fn step(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    let given = |keyword, position, role| match (
        args.keyword(keyword),
        args.positional().values.get(position),
    ) {
        (Some(_), Some(_)) => Err(vm.argument_error(format!("{role} is given twice"))),
        (by_name, by_position) => Ok(by_name.or(Option::<&Value>::cloned(by_position))),
    };
    let (limit, stride) = (Value::from(given("to", 0, "to")?), given("by", 1, "step")?);
    let stride = stride.filter(|stride| !stride.is_nil()).unwrap_or(1.into());
    if vm.equal(&stride, &0.into())? {
        return Err(vm.argument_error("step can't be 0"));
    }
    let odd =
        [this, &stride, &limit].into_iter().find(|it| !it.is_nil() && Number::of(it).is_none());
    match (odd, args.block) {
        (Some(Value::Object(_)), _) => {
            return Err(vm.unsupported("`step` with other numbers than Ruby's own"));
        }
        (Some(_), None) => return vm.enumerator(this, "step", args),
        (Some(odd), Some(_)) => return Err(vm.comparison_error(odd, &0.into())),
        (None, _) => {}
    }
    // Unlike a range itself, its sequence can also count down.
    let sequence =
        arithmetic_sequence(this, "step", args, Range::new(this.clone(), limit, false), stride);
    let Some(block) = args.block else { return Ok(sequence) };
    vm.call_with(&sequence, name!("each"), Args::default().with_block(Some(block)))
        .map(|_| this.clone())
}
