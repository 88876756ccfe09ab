//! Reading numbers from text as Ruby does.

use std::borrow::Cow;
use std::fmt;

use num_bigint::{BigInt, Sign};
use num_traits::{FromPrimitive, ToPrimitive};
use smallvec::SmallVec;

use crate::text;

/// An integer of any size.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Integer {
    /// One that fits a word.
    Small(i64),
    /// One that does not.
    Big(BigInt),
}

impl Integer {
    /// The value, if it fits a word.
    pub fn to_i64(&self) -> Option<i64> {
        match self {
            Integer::Small(value) => Some(*value),
            Integer::Big(_) => None,
        }
    }

    /// The nearest float.
    pub fn to_f64(&self) -> f64 {
        match self {
            Integer::Small(value) => *value as f64,
            Integer::Big(value) => value.to_f64().unwrap_or(f64::NAN),
        }
    }

    /// The whole part of a finite float.
    pub fn from_f64(value: f64) -> Option<Integer> {
        value.to_i64().map(Integer::Small).or_else(|| BigInt::from_f64(value).map(Integer::Big))
    }
}

impl From<BigInt> for Integer {
    fn from(value: BigInt) -> Integer {
        value.to_i64().map_or(Integer::Big(value), Integer::Small)
    }
}

impl From<Integer> for BigInt {
    fn from(value: Integer) -> BigInt {
        match value {
            Integer::Small(value) => value.into(),
            Integer::Big(value) => value,
        }
    }
}

impl fmt::Display for Integer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Integer::Small(value) => value.fmt(f),
            Integer::Big(value) => value.fmt(f),
        }
    }
}

/// Ruby's `Integer(text, base)`. With a `base` of 0, a prefix such as `0x` or `0` chooses it.
pub fn parse_integer(text: impl AsRef<[u8]>, base: u32) -> Option<Integer> {
    let (value, rest) = leading_integer(text.as_ref(), base)?;
    skip_space(rest).is_empty().then_some(value)
}

/// Ruby's `String#to_i`: the integer that `text` starts with, or 0.
pub fn to_i(text: impl AsRef<[u8]>, base: u32) -> Integer {
    leading_integer(text.as_ref(), base).map_or(Integer::Small(0), |(value, _)| value)
}

/// Ruby's `Float(text)`.
pub fn parse_float(text: impl AsRef<[u8]>) -> Option<f64> {
    let (value, rest) = leading_float(text.as_ref(), true)?;
    skip_space(rest).is_empty().then_some(value)
}

/// Ruby's `String#to_f`: the number that `text` starts with, or 0.
pub fn to_f(text: impl AsRef<[u8]>) -> f64 {
    let text = skip_space(text.as_ref());
    // Ruby's refusal of hexadecimal here overlooks a sign.
    let signed = matches!(text.first(), Some(b'+' | b'-'));
    leading_float(text, signed).map_or(0.0, |(value, _)| value)
}

/// `text` without a point that ends its whole part, as in `1.` and `1.e3`. Ruby 4.0 reads past that.
pub fn without_bare_point(text: &[u8]) -> Cow<'_, [u8]> {
    let Some(point) = memchr::memchr(b'.', text) else { return text.into() };
    let (whole, rest) = (&text[..point], &text[point + 1..]);
    let is_bare = whole.last().is_some_and(u8::is_ascii_digit)
        && (skip_space(rest).is_empty() || exponent(rest, b'e').is_some());
    if is_bare { [whole, rest].concat().into() } else { text.into() }
}

type Digits = SmallVec<[u8; 32]>;

fn skip_space(text: &[u8]) -> &[u8] {
    &text[text.iter().take_while(|&&byte| text::is_space(byte)).count()..]
}

fn sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] => (false, rest),
        _ => (false, text),
    }
}

/// Appends the digits that `text` starts with, which single underscores may join, and returns
/// what follows them. `None` if there is no digit.
fn digits<'a>(mut text: &'a [u8], base: u32, out: &mut Digits) -> Option<&'a [u8]> {
    let is_digit = |byte: &u8| char::from(*byte).is_digit(base);
    text.first().filter(|byte| is_digit(byte))?;
    while let [b'_', digit, rest @ ..] | [digit, rest @ ..] = text
        && is_digit(digit)
    {
        out.push(*digit);
        text = rest;
    }
    Some(text)
}

fn leading_integer(text: &[u8], base: u32) -> Option<(Integer, &[u8])> {
    let (negative, text) = sign(skip_space(text));
    let prefixed = match text {
        [b'0', b'x' | b'X', ..] => Some(16),
        [b'0', b'b' | b'B', ..] => Some(2),
        [b'0', b'o' | b'O', ..] => Some(8),
        [b'0', b'd' | b'D', ..] => Some(10),
        _ => None,
    };
    let (base, text) = match (prefixed, base) {
        (Some(named), _) if base == 0 || base == named => (named, &text[2..]),
        (_, 0) => (if text.starts_with(b"0") { 8 } else { 10 }, text),
        (_, 2..=36) => (base, text),
        _ => return None,
    };
    let mut found = Digits::new();
    let rest = digits(text, base, &mut found)?;
    for digit in &mut found {
        *digit = char::from(*digit).to_digit(base)? as u8;
    }
    let small = found
        .iter()
        .try_fold(0i64, |sum, &digit| sum.checked_mul(base.into())?.checked_add(digit.into()));
    let value = match small {
        Some(value) => Integer::Small(if negative { -value } else { value }),
        None => {
            let sign = if negative { Sign::Minus } else { Sign::Plus };
            BigInt::from_radix_be(sign, &found, base)?.into()
        }
    };
    Some((value, rest))
}

fn leading_float(text: &[u8], hexadecimal: bool) -> Option<(f64, &[u8])> {
    let (negative, text) = sign(skip_space(text));
    let (size, rest) = match text {
        [b'0', b'x' | b'X', rest @ ..] if hexadecimal => hexadecimal_float(rest)?,
        _ => decimal_float(text)?,
    };
    Some((if negative { -size } else { size }, rest))
}

/// The exponent that `text` starts with, after `letter`.
fn exponent(text: &[u8], letter: u8) -> Option<(i32, &[u8])> {
    let (_, text) = text.split_first().filter(|(first, _)| first.eq_ignore_ascii_case(&letter))?;
    let (negative, text) = sign(text);
    let mut found = Digits::new();
    let rest = digits(text, 10, &mut found)?;
    let size = found.iter().fold(0, |sum, digit| (sum * 10 + i32::from(digit - b'0')).min(99_999));
    Some((if negative { -size } else { size }, rest))
}

fn decimal_float(text: &[u8]) -> Option<(f64, &[u8])> {
    let mut plain = Digits::new();
    let whole = digits(text, 10, &mut plain);
    plain.push(b'.');
    let fraction = whole.unwrap_or(text).strip_prefix(b".");
    let mut rest = fraction.and_then(|text| digits(text, 10, &mut plain)).or(whole)?;
    if let Some((power, after)) = exponent(rest, b'e') {
        plain.push(b'e');
        plain.extend_from_slice(itoa::Buffer::new().format(power).as_bytes());
        rest = after;
    }
    Some((str::from_utf8(&plain).ok()?.parse().ok()?, rest))
}

fn hexadecimal_float(text: &[u8]) -> Option<(f64, &[u8])> {
    let run = |text: &[u8]| text.iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
    let (whole, rest) = text.split_at(Some(run(text)).filter(|&length| length > 0)?);
    let (fraction, rest) = match rest {
        [b'.', rest @ ..] if run(rest) > 0 => rest.split_at(run(rest)),
        _ => (&[][..], rest),
    };
    let (power, rest) = exponent(rest, b'p').or(fraction.is_empty().then_some((0, rest)))?;
    let values = whole.iter().chain(fraction).filter_map(|&digit| char::from(digit).to_digit(16));
    let mantissa = values.fold(0.0, |sum, digit| sum * 16.0 + f64::from(digit));
    let power = f64::from(power) - 4.0 * fraction.len() as f64;
    // In two steps, since the whole factor may be too small for a float.
    let half = (power / 2.0).floor();
    Some((if mantissa == 0.0 { 0.0 } else { mantissa * half.exp2() * (power - half).exp2() }, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strict_integers_take_prefixes_and_single_underscores() {
        let read = |text| parse_integer(text, 0).and_then(|value| value.to_i64());
        assert_eq!(["1_0", " -0x1f ", "0o7", "010"].map(read), [10, -31, 7, 8].map(Some));
        assert_eq!(["1__0", "0x", "08", "1_", "", "1.0"].map(read), [None; 6]);
        assert_eq!(read("-9223372036854775808"), Some(i64::MIN));
    }

    #[test]
    fn lenient_readers_stop_at_the_first_fault() {
        assert_eq!(to_i("12abc", 10), Integer::Small(12));
        assert_eq!(["1e", ".5x", "1._5", "0x1p3"].map(to_f), [1.0, 0.5, 1.0, 0.0]);
        assert_eq!(["1.", "1e1_0", "0x1p3"].map(parse_float), [None, Some(1e10), Some(8.0)]);
    }
}
