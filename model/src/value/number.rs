//! Strings that stand for numbers.

use num_bigint::BigInt;

use super::{Fault, OnDoubt, Value};
use crate::{error, warning};

/// The number that arithmetic takes `text` for: decimal, `0` octal or `0x` hexadecimal, or a float.
pub fn parse_number(text: &str) -> Option<Value> {
    let blank = |c: char| {
        c == '\t' || (c.is_whitespace() && !c.is_control() && !matches!(c, '\u{2028}' | '\u{2029}'))
    };
    let text = text.strip_prefix("::").unwrap_or(text).trim_matches(blank);
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text).trim_start_matches(blank);
    let sign: i32 = if text.starts_with('-') { -1 } else { 1 };
    if let Some(hex) = digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        return Some((parse_digits(hex, 16)? * sign).into());
    }
    let (whole, rest) = digits.split_at(count_digits(digits));
    let integer = parse_digits(whole, if whole.starts_with('0') { 8 } else { 10 })?;
    if rest.is_empty() {
        return Some((integer * sign).into());
    }
    let is_zero = digits.split(['e', 'E']).next()?.trim_matches(['0', '.']).is_empty();
    if !is_fraction_and_exponent(rest) || (is_zero && rest.contains(['e', 'E'])) {
        return None;
    }
    let number = digits.parse().ok().filter(|number: &f64| number.is_finite())?;
    Some(Value::Float(number * f64::from(sign)))
}

/// A run of digits and nothing else.
pub(crate) fn parse_digits(digits: &str, radix: u32) -> Option<BigInt> {
    digits
        .chars()
        .all(|c| c.is_digit(radix))
        .then(|| BigInt::parse_bytes(digits.as_bytes(), radix))?
}

fn count_digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

fn is_fraction_and_exponent(text: &str) -> bool {
    let is_digits = |text: &str| !text.is_empty() && count_digits(text) == text.len();
    let (fraction, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    (fraction.is_empty() || fraction.strip_prefix('.').is_some_and(is_digits))
        && is_digits(exponent.strip_prefix('-').unwrap_or(exponent))
}

impl Value {
    /// This value as the operand with number `operand` of a numeric operation.
    pub(super) fn coerce(&self, operand: usize, on_doubt: OnDoubt) -> Result<Value, Fault> {
        use Value::*;
        if let Int(_) | BigInt(_) | Float(_) | Timespan(_) | Timestamp(_) = self {
            return Ok(self.clone());
        }
        let Some(number) = self.as_str().and_then(parse_number) else {
            let fault = error!(BadOperand, "expected a number, got {}", self.describe());
            return Err(Fault::at(
                operand,
                match self {
                    String(_) => fault.hint("to join strings, interpolate them: \"${a}${b}\""),
                    _ => fault,
                },
            ));
        };
        let doubt = warning!(NumericCoercion, "{} is used as the number {number}", self.describe())
            .hint("convert it with Numeric(), Integer() or Float()");
        on_doubt(doubt).map_err(|refusal| Fault::at(operand, refusal))?;
        Ok(number)
    }
}
