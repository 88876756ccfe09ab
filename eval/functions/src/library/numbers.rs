//! Rounding and absolute values.

use bunraku_model::Dialect::V7;
use bunraku_model::{Result, Value, error};
use bunraku_primitives::number::{self, Integer};
use num_bigint::BigInt;

use crate::Flow;
use crate::builtin::{Body, Builtin, Call, Signature, function, one, takes};
use crate::kind::{Argument, NUMERIC, STRING};

const fn on_number(body: Body) -> [Signature; 2] {
    [
        takes(const { &[one(NUMERIC, "number")] }, body),
        takes(const { &[one(STRING, "numeral")] }, body),
    ]
}

pub(super) const FUNCTIONS: &[Builtin] = &[
    function("abs", "A number without its sign.", &on_number(abs)).since(V7),
    function(
        "ceiling",
        "The least integer that is not below a number.",
        &on_number(|call| whole(call, f64::ceil)),
    )
    .since(V7),
    function(
        "floor",
        "The greatest integer that is not above a number.",
        &on_number(|call| whole(call, f64::floor)),
    )
    .since(V7),
    function(
        "round",
        "The nearest integer. A half goes away from zero.",
        &[takes(&[one(NUMERIC, "number")], |call| {
            // Puppet goes through a float even for an integer, and so loses digits past 2^53.
            let number = call.args[0].to_f64().unwrap_or_default();
            Ok(truncate(if number > 0.0 { number + 0.5 } else { number - 0.5 })?)
        })],
    )
    .since(V7),
];

pub(super) fn integer(number: Integer) -> Value {
    match number {
        Integer::Small(number) => number.into(),
        Integer::Big(number) => number.into(),
    }
}

fn truncate(number: f64) -> Result<Value> {
    Integer::from_f64(number)
        .map(integer)
        .ok_or_else(|| error!(BadArgument, "{number} has no integer"))
}

/// The argument, with a string converted by `read`.
fn operand(call: &mut Call<'_>, read: fn(&str) -> Option<Value>) -> Result<Value> {
    let value = call.take(0);
    if value.as_bytes().is_none() {
        return Ok(value);
    }
    call.deprecated(" of a string", "convert it with Numeric() first");
    read(value.text()?)
        .ok_or_else(|| error!(BadArgument, "{}() needs a number, not '{value}'", call.name))
}

fn whole(call: &mut Call<'_>, rounding: fn(f64) -> f64) -> Flow {
    match operand(call, |text| number::parse_float(text).map(Value::from))? {
        Value::Float(number) => Ok(truncate(rounding(number))?),
        integer => Ok(integer),
    }
}

/// Whether `text` is an optional `-` and digits, with more digits after at most one of `marks`.
pub(super) fn is_numeral(text: &str, marks: &[char]) -> bool {
    let mut parts = text.strip_prefix('-').unwrap_or(text).splitn(2, marks);
    parts.all(|part| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit()))
}

fn abs(call: &mut Call<'_>) -> Flow {
    let read = |text: &str| match text.lines().find(|line| is_numeral(line, &['.']))?.contains('.')
    {
        true => Some(number::to_f(text).into()),
        false => Some(integer(number::to_i(text, 10))),
    };
    Ok(match operand(call, read)? {
        Value::Int(number) => number.unsigned_abs().into(),
        Value::BigInt(number) => BigInt::from(number.magnitude().clone()).into(),
        other => other.to_f64().map(f64::abs).into(),
    })
}
