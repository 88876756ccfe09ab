//! `%f`, `%e`, `%g` and `%a`.

use std::iter::repeat_n;

use num_bigint::BigInt;
use num_traits::{Float, Signed, ToPrimitive};

use super::{Directive, FormatError, Operand, unreadable};
use crate::float::Rounding;
use crate::number;

/// No float has more digits than this that are not zero.
const EXACT_DIGITS: usize = 1100;
/// The most places that an exact fraction is worked out to.
const MAX_FRACTION_PLACES: usize = 100_000;

pub fn write(
    directive: &Directive,
    operand: Operand,
    out: &mut Vec<u8>,
) -> Result<(), FormatError> {
    let letter = directive.letter.to_ascii_lowercase();
    let precision = directive.precision.unwrap_or(6);
    let value = match operand {
        Operand::Integer(value) if letter == b'f' => {
            return write_fraction(directive, &value.into(), &1.into(), out);
        }
        Operand::Fraction(above, below) if letter == b'f' => {
            return write_fraction(directive, &above, &below, out);
        }
        Operand::Integer(value) => value.to_f64(),
        Operand::Fraction(above, below) => {
            above.to_f64().zip(below.to_f64()).map_or(f64::NAN, |(above, below)| above / below)
        }
        Operand::Float(value) => value,
        Operand::Text(text) => {
            number::parse_float(&text).ok_or_else(|| unreadable("Float", &text))?
        }
        Operand::Other(name) => {
            return Err(FormatError::Type(format!("can't convert {name} into Float")));
        }
    };
    if !value.is_finite() {
        out.extend_from_slice(directive.sign(value < 0.0).as_bytes());
        out.extend_from_slice(if value.is_nan() { b"NaN" } else { b"Inf" });
        return Ok(());
    }
    let (size, point) = (value.abs(), directive.alternate);
    let body = match letter {
        b'f' => fixed(size, precision, point),
        b'e' => Digits::significant(size, precision + 1).scientific(precision, point),
        b'g' => general(size, precision.max(1), point),
        _ => hexadecimal(size, directive.precision, point),
    };
    let prefix = if letter == b'a' { "0x" } else { "" };
    write_number(directive, value.is_sign_negative(), prefix, &body, out);
    Ok(())
}

fn write_number(
    directive: &Directive,
    negative: bool,
    prefix: &str,
    body: &str,
    out: &mut Vec<u8>,
) {
    let start = out.len();
    out.extend(directive.sign(negative).bytes().chain(prefix.bytes()));
    let length = out.len() - start + body.len();
    out.extend(repeat_n(b'0', directive.zero_width().saturating_sub(length)).chain(body.bytes()));
    if directive.letter.is_ascii_uppercase() {
        out[start..].make_ascii_uppercase();
    }
}

/// Integers and fractions print exactly, without passing through a float.
fn write_fraction(
    directive: &Directive,
    numerator: &BigInt,
    denominator: &BigInt,
    out: &mut Vec<u8>,
) -> Result<(), FormatError> {
    let places = directive.precision.unwrap_or(6);
    if places > MAX_FRACTION_PLACES {
        return Err(FormatError::Limit);
    }
    let scaled = numerator.abs() * BigInt::from(10).pow(places as u32);
    let text = Rounding::HalfUp.divide(&scaled, denominator).to_string();
    let digits = Digits { exponent: text.len() as i64 - 1 - places as i64, text };
    write_number(directive, numerator.is_negative(), "", &digits.positional(places, false), out);
    Ok(())
}

/// Decimal digits, with the power of ten that the first stands for.
struct Digits {
    text: String,
    exponent: i64,
}

impl Digits {
    /// The first `count` digits of `size`, correctly rounded.
    fn exact(size: f64, count: usize) -> Digits {
        let text = format!("{size:.*e}", count.min(EXACT_DIGITS) - 1);
        let (digits, exponent) = text.split_once('e').unwrap_or_default();
        Digits { text: digits.replace('.', ""), exponent: exponent.parse().unwrap_or(0) }
    }

    /// The first `count` digits of `size`, as Ruby rounds them.
    fn significant(size: f64, count: usize) -> Digits {
        Digits::tie(size, |_| count as i64).unwrap_or_else(|| Digits::exact(size, count))
    }

    /// Ruby takes a number within a few units of its last bit from a half for that half, and
    /// rounds it to even: 5.015 is a little less, yet gives 5.02. This finds such a case. `count`
    /// gives the number of digits wanted from the number's exponent.
    fn tie(size: f64, count: impl Fn(i64) -> i64) -> Option<Digits> {
        let exponent = Digits::exact(size, 17).exponent;
        let count = u32::try_from(count(exponent)).ok().filter(|n| (1..=14).contains(n))?;
        let (low, high) = (exponent.unsigned_abs() % 16, exponent.unsigned_abs() / 16);
        let large = [1e16, 1e32, 1e64, 1e128, 1e256].into_iter().enumerate();
        let factors = large.filter(|(bit, _)| high >> bit & 1 == 1).map(|(_, factor)| factor);
        let small = 10u64.pow(low as u32) as f64;
        let mut rest = match exponent {
            0.. => size / factors.fold(small, |product, factor| product * factor),
            _ => factors.fold(size * small, |product, factor| product * factor),
        };
        let error = f64::from(2 + high.count_ones()) * rest + 7.0;
        let error = error * f64::EPSILON * 10u64.pow(count - 1) as f64;
        let mut whole = 0;
        for _ in 0..count {
            whole = whole * 10 + rest as u64;
            rest = rest.fract() * 10.0;
        }
        ((rest / 10.0 - 0.5).abs() <= error).then(|| {
            let text = (whole + whole % 2).to_string();
            Digits { exponent: exponent + text.len() as i64 - i64::from(count), text }
        })
    }

    fn digit(&self, index: i64) -> char {
        let digit = usize::try_from(index).ok().and_then(|i| self.text.as_bytes().get(i));
        digit.map_or('0', |&digit| char::from(digit))
    }

    fn positional(&self, places: usize, point: bool) -> String {
        let mut out: String =
            (self.exponent.min(0)..=self.exponent).map(|i| self.digit(i)).collect();
        out.extend((point || places > 0).then_some('.'));
        out.extend((1..=places as i64).map(|place| self.digit(self.exponent + place)));
        out
    }

    fn scientific(self, places: usize, point: bool) -> String {
        let mantissa = Digits { text: self.text, exponent: 0 }.positional(places, point);
        format!("{mantissa}e{:+03}", self.exponent)
    }
}

fn fixed(size: f64, places: usize, point: bool) -> String {
    if let Some(digits) = Digits::tie(size, |exponent| exponent + 1 + places as i64) {
        return digits.positional(places, point);
    }
    let mut text = format!("{size:.*}", places.min(EXACT_DIGITS));
    text.extend(repeat_n('0', places.saturating_sub(EXACT_DIGITS)));
    text.extend((point && places == 0).then_some('.'));
    text
}

fn general(size: f64, precision: usize, point: bool) -> String {
    let digits = Digits::significant(size, precision);
    let shown = if point { precision } else { digits.text.trim_end_matches('0').len().max(1) };
    if (-4..precision as i64).contains(&digits.exponent) {
        digits.positional((shown as i64 - 1 - digits.exponent).max(0) as usize, point)
    } else {
        digits.scientific(shown - 1, point)
    }
}

fn hexadecimal(size: f64, places: Option<usize>, point: bool) -> String {
    let (mantissa, exponent, _) = size.integer_decode();
    // The leading 1 goes to bit 52, which leaves thirteen digits after the point.
    let shift = mantissa.leading_zeros().saturating_sub(11);
    let mut mantissa = mantissa << shift;
    let mut exponent = if size == 0.0 { 0 } else { i32::from(exponent) + 52 - shift as i32 };
    if let Some(places @ 0..13) = places {
        let unit = 1u64 << (4 * (13 - places));
        mantissa = (mantissa + unit / 2 - 1 + (mantissa / unit) % 2) / unit * unit;
        if mantissa == 1 << 53 {
            (mantissa, exponent) = (1 << 52, exponent + 1);
        }
    }
    let mut fraction = format!("{:013x}", mantissa & ((1 << 52) - 1));
    fraction.truncate(fraction.trim_end_matches('0').len());
    fraction.extend(repeat_n('0', places.unwrap_or(0).saturating_sub(fraction.len())));
    let point = if point || !fraction.is_empty() { "." } else { "" };
    format!("{}{point}{fraction}p{exponent:+}", mantissa >> 52)
}
