//! `Integer()`, `Float()` and `Rational()`.

use bunraku_primitives::float::Rounding;
use bunraku_primitives::number;
use num_bigint::BigInt;

use super::arithmetic::{Operator, apply};
use super::number::{Fraction, Number, check_digits};
use super::rational;
use crate::prelude::*;

methods! {
    pub(super) static FUNCTIONS for Value;
    "Integer" (1..=3) => |vm, _, args| {
        let converted = to_integer(vm, &args[0], args.positional().given(1));
        unless_quiet(vm, args, converted)
    },
    "Float" (1..=2) => |vm, _, args| {
        let converted = to_float(vm, &args[0]);
        unless_quiet(vm, args, converted)
    },
    "Rational" (1..=3) => |vm, _, args| {
        let divided = to_fraction(vm, &args[0]).map(Value::from).and_then(|above| {
            let Some(below) = args.positional().values.get(1) else { return Ok(above) };
            let below = to_fraction(vm, below)?.into();
            apply(vm, Operator::Quotient, &above, &below)
        });
        unless_quiet(vm, args, divided)
    },
}

/// Turns an exception into `nil` if the call has `exception: false`.
fn unless_quiet(vm: &mut Vm<'_>, args: Args<'_>, result: Result) -> Result {
    if let Some(odd) =
        args.keyword("exception").filter(|raise| !matches!(raise, Value::True | Value::False))
    {
        let shown = vm.show(&odd);
        return Err(vm.argument_error(format!("expected true or false as exception: {shown}")));
    }
    let is_quiet = || args.keyword("exception").is_some_and(|raise| !raise.is_truthy());
    result.or_else(|error| {
        if error.exception().is_some() && is_quiet() { Ok(Value::Nil) } else { Err(error) }
    })
}

fn inconvertible(vm: &mut Vm<'_>, value: &Value, target: &str) -> Error {
    match value {
        Value::Str(_) => {
            let shown = vm.show(value);
            vm.argument_error(format!("invalid value for {target}(): {shown}"))
        }
        _ => vm.type_error(format!("can't convert {} into {target}", vm.kind_name(value))),
    }
}

/// Ruby's `Integer()`.
pub(crate) fn to_integer(vm: &mut Vm<'_>, value: &Value, base: Option<&Value>) -> Result {
    let radix = base.map_or(Ok(0), |base| vm.to_int(base))?;
    let converted = match value {
        Value::Str(_) if !matches!(radix, 0 | 2..=36) => {
            return Err(vm.argument_error(format!("invalid radix {radix}")));
        }
        Value::Str(text) => {
            check_digits(vm, &text.bytes())?;
            number::parse_integer(&*text.bytes(), radix as u32).map(Value::from)
        }
        _ if base.is_some() => return Err(vm.argument_error("base specified for non string value")),
        _ if let Some(number) = Number::of(value) => {
            return number.to_integer(vm, Rounding::Truncate);
        }
        Value::Nil => None,
        _ => match vm.try_call(value, name!("to_int"), &[])? {
            converted @ Some(Value::Int(_) | Value::BigInt(_)) => converted,
            _ if vm.has(Change::LooserNumbers)
                && let Some(text) = vm.try_str(value)? =>
            {
                return to_integer(vm, &text.into(), None);
            }
            _ => vm.try_call(value, name!("to_i"), &[])?,
        },
    };
    converted
        .filter(|number| vm.is_a(number, &INTEGER))
        .ok_or_else(|| inconvertible(vm, value, "Integer"))
}

/// Ruby's `Float()`.
pub(crate) fn to_float(vm: &mut Vm<'_>, value: &Value) -> Result {
    let converted = match value {
        Value::Str(text) => {
            read_float(vm, text, |text| number::parse_float(text))?.map(Value::from)
        }
        Value::Nil => None,
        _ => vm.try_call(value, name!("to_f"), &[])?,
    };
    converted
        .filter(|number| matches!(number, Value::Float(_)))
        .ok_or_else(|| inconvertible(vm, value, "Float"))
}

/// What `read` makes of `text`, by the rules of the Ruby that is running.
pub(crate) fn read_float<T>(vm: &Vm<'_>, text: &Str, read: fn(&[u8]) -> T) -> Result<T> {
    let (bytes, is_looser) = (text.bytes(), vm.has(Change::LooserNumbers));
    if let [b'+' | b'-', b'0', b'x' | b'X', rest @ ..] | [b'0', b'x' | b'X', rest @ ..] =
        bytes.trim_ascii()
        && is_looser
        && (rest.contains(&b'_') || rest.contains(&b'.') || !bytes.trim_ascii().starts_with(b"0"))
    {
        return Err(vm.unsupported("this form of a hexadecimal float"));
    }
    Ok(if is_looser { read(&number::without_bare_point(&bytes)) } else { read(&bytes) })
}

fn to_fraction(vm: &mut Vm<'_>, value: &Value) -> Result<Fraction> {
    let converted = match value {
        Value::Str(text) => {
            let text = text.text();
            let whole = rational::parse(vm, &text)?.filter(|(_, rest)| rest.trim().is_empty());
            return whole
                .map(|(fraction, _)| fraction)
                .ok_or_else(|| inconvertible(vm, value, "convert"));
        }
        Value::Nil => None,
        _ => vm.try_call(value, name!("to_r"), &[])?,
    };
    converted
        .and_then(|number| number.payload().cloned())
        .ok_or_else(|| inconvertible(vm, value, "Rational"))
}

/// An argument that must be an integer of any size. A float is cut off.
pub(crate) fn to_big(vm: &mut Vm<'_>, value: &Value) -> Result<BigInt> {
    match value {
        Value::Int(number) => Ok((*number).into()),
        Value::BigInt(number) => Ok(BigInt::clone(number)),
        _ => match vm.try_call(value, name!("to_int"), &[])? {
            Some(number @ (Value::Int(_) | Value::BigInt(_))) => to_big(vm, &number),
            _ => Err(vm.conversion_error(value, "Integer")),
        },
    }
}
