//! `new` for numbers and booleans.

use bunraku_primitives::number::{parse_float, parse_integer};
use num_bigint::BigInt;
use num_traits::FromPrimitive;

use super::{Call, Constructor, constructor};
use crate::value::parse_number;
use crate::{Result, Value, error};

/// Spells the signatures of a number, by position and by name, around the pattern for its strings.
macro_rules! signatures {
    ($digits:literal, $options:literal, $named_options:literal, $make:expr) => {
        [
            constructor(concat!(signatures!($digits), $options), $make),
            constructor(
                concat!("Struct[{from => ", signatures!($digits), $named_options, "}]"),
                $make,
            ),
        ]
    };
    ($digits:literal) => {
        concat!(
            r"Variant[Numeric, Boolean, Timespan, Timestamp, Pattern[/\A[+-]?\s*(?:",
            $digits,
            r"|0[xX]\h+|0[bB][01]+)\z/]], "
        )
    };
}

/// The same for the types that take fractions.
macro_rules! fractional {
    ($make:expr) => {
        signatures!(
            r"(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE]-?\d+)?|0[0-7]+",
            "Boolean, 1, 2",
            "Optional[abs] => Boolean",
            $make
        )
    };
}

pub(super) static INTEGER: [Constructor; 2] = signatures!(
    r"\d+",
    "Variant[Default, Integer[2, 2], Integer[8, 8], Integer[10, 10], Integer[16, 16]], Boolean, \
     1, 3",
    "Optional[radix] => Variant[Default, Integer[2, 2], Integer[8, 8], Integer[10, 10], \
     Integer[16, 16]], Optional[abs] => Boolean",
    integer
);
pub(super) static FLOAT: [Constructor; 2] = fractional!(float);
pub(super) static NUMERIC: [Constructor; 2] = fractional!(numeric);
pub(super) static BOOLEAN: [Constructor; 1] = [constructor(
    "Variant[Integer, Float, Boolean, Enum['false', 'true', yes, no, y, n, true]]",
    boolean,
)];

fn integer(call: Call) -> Result<Value> {
    let radix = call.named(1, "radix").as_int().unwrap_or(0) as u32;
    let number = match call.named(0, "from") {
        Value::String(text) => parse_integer(close_gap(text), radix).map(BigInt::from),
        Value::Float(number) => BigInt::from_f64(*number),
        Value::Bool(flag) => Some(u8::from(*flag).into()),
        other => other.to_big().or(other.seconds().map(|(seconds, _)| seconds.into())),
    };
    finish(call, number.map(Value::from), 2, "an Integer")
}

fn float(call: Call) -> Result<Value> {
    let number = match call.named(0, "from") {
        Value::String(text) if text.starts_with("0b") || text.starts_with("0B") => {
            parse_integer(text, 0).map(|integer| integer.to_f64())
        }
        Value::String(text) => parse_float(close_gap(text)),
        Value::Bool(flag) => Some(u8::from(*flag).into()),
        other => other.to_f64().or(other.seconds().map(|(_, seconds)| seconds)),
    };
    finish(call, number.map(Value::from), 1, "a Float")
}

fn numeric(call: Call) -> Result<Value> {
    let number = match call.named(0, "from") {
        Value::String(text) if text.starts_with("0b") || text.starts_with("0B") => {
            parse_integer(text, 0).map(|integer| BigInt::from(integer).into())
        }
        Value::String(text) => parse_number(text),
        Value::Bool(flag) => Some(Value::Int((*flag).into())),
        other => Some(other.seconds().map_or(other.clone(), |(_, seconds)| seconds.into())),
    };
    finish(call, number, 1, "a number")
}

fn boolean(call: Call) -> Result<Value> {
    Ok(Value::Bool(match call.get(0) {
        Value::String(word) => word.starts_with(['t', 'T', 'y', 'Y']),
        other => other.is_truthy() && other.to_f64() != Some(0.0),
    }))
}

/// Drops the blanks between a sign and its digits.
fn close_gap(text: &str) -> String {
    text.replace([' ', '\t'], "")
}

/// Reports a failed conversion, or applies the argument `abs`, which stands at `position`.
fn finish(call: Call, number: Option<Value>, position: usize, wanted: &str) -> Result<Value> {
    let from = call.named(0, "from");
    let number = number
        .ok_or_else(|| error!(BadConversion, "cannot convert {} to {wanted}", from.describe()))?;
    match number.to_f64().is_some_and(f64::is_sign_negative)
        && call.named(position, "abs").is_truthy()
    {
        true => Ok(number.negate(&mut Err)?),
        false => Ok(number),
    }
}
