//! Printing and rounding floats as Ruby does.

use std::fmt::{self, Write};

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Float, Signed};
use smol_str::format_smolstr;

/// A float that displays as Ruby's `Float#to_s` writes it.
#[derive(Clone, Copy, Debug)]
pub struct Display(pub f64);

/// Ruby's `Float#to_s`: the shortest digits that read back as `value`.
pub fn to_s(value: f64) -> String {
    Display(value).to_string()
}

impl fmt::Display for Display {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = self.0;
        if value.is_nan() {
            return f.write_str("NaN");
        }
        if value.is_infinite() {
            return f.write_str(if value < 0.0 { "-Infinity" } else { "Infinity" });
        }
        let whole = value.fract() == 0.0;
        // Sixteen digits before the point are written out only if more follow it.
        if value == 0.0 || (1e-4..if whole { 1e15 } else { 1e16 }).contains(&value.abs()) {
            return write!(f, "{value}{}", if whole { ".0" } else { "" });
        }
        let text = format_smolstr!("{value:e}");
        let (digits, exponent) = text.split_once('e').ok_or(fmt::Error)?;
        f.write_str(digits)?;
        if !digits.contains('.') {
            f.write_str(".0")?;
        }
        f.write_char('e')?;
        write!(f, "{:+03}", exponent.parse::<i32>().map_err(|_| fmt::Error)?)
    }
}

/// Which way to round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    /// To the nearest, and halves away from zero: Ruby's `round`.
    HalfUp,
    /// To the nearest, and halves to the even neighbour.
    HalfEven,
    /// To the nearest, and halves toward zero.
    HalfDown,
    /// Toward negative infinity.
    Floor,
    /// Toward positive infinity.
    Ceiling,
    /// Toward zero.
    Truncate,
}

impl Rounding {
    /// `numerator / denominator` as an integer. The denominator must be positive.
    pub fn divide(self, numerator: &BigInt, denominator: &BigInt) -> BigInt {
        let (floor, rest) = numerator.div_mod_floor(denominator);
        let half = (&rest * 2u8).cmp(denominator);
        let up = match self {
            _ if !rest.is_positive() => false,
            Rounding::Floor => false,
            Rounding::Ceiling => true,
            Rounding::Truncate => numerator.is_negative(),
            _ if half.is_ne() => half.is_gt(),
            Rounding::HalfUp => numerator.is_positive(),
            Rounding::HalfDown => numerator.is_negative(),
            Rounding::HalfEven => floor.is_odd(),
        };
        floor + u8::from(up)
    }

    /// `value` as a whole number.
    pub fn whole(self, value: f64) -> f64 {
        match self {
            Rounding::HalfUp => value.round(),
            Rounding::HalfEven => value.round_ties_even(),
            Rounding::HalfDown if value.fract().abs() > 0.5 => value.round(),
            Rounding::HalfDown | Rounding::Truncate => value.trunc(),
            Rounding::Floor => value.floor(),
            Rounding::Ceiling => value.ceil(),
        }
    }
}

/// A finite float as an exact fraction in its lowest terms.
pub fn to_fraction(value: f64) -> (BigInt, BigInt) {
    if value == 0.0 {
        return (BigInt::ZERO, 1.into());
    }
    let (mantissa, exponent, sign) = value.integer_decode();
    let zeros = mantissa.trailing_zeros() as i16;
    let (numerator, exponent) = (BigInt::from(mantissa >> zeros) * sign, exponent + zeros);
    (numerator << exponent.max(0), BigInt::from(1) << (-exponent).max(0))
}

/// Ruby's `round`, `floor`, `ceil` or `truncate` to `digits` places after the point.
pub fn round(value: f64, digits: u32, rounding: Rounding) -> f64 {
    if digits == 0 || !value.is_finite() || value == 0.0 {
        return rounding.whole(value);
    }
    let exponent = i64::from(value.integer_decode().1) + 53;
    if i64::from(digits) >= 17 - if exponent > 0 { exponent / 4 } else { exponent / 3 - 1 } {
        return value;
    }
    let nearest = matches!(rounding, Rounding::HalfUp | Rounding::HalfEven | Rounding::HalfDown);
    if digits > if nearest { 14 } else { 308 } {
        let (numerator, denominator) = to_fraction(value);
        let scaled = rounding.divide(&(numerator * BigInt::from(10).pow(digits)), &denominator);
        return format!("{scaled}e-{digits}").parse().unwrap_or(value);
    }
    // Scaling rounds too, so a candidate is checked by scaling it back.
    let scale = 10f64.powf(f64::from(digits));
    let size = value.abs();
    let scaled = size * scale;
    let whole = match rounding {
        Rounding::HalfUp => {
            let near = scaled.round();
            near + f64::from((near + 0.5) / scale <= size)
        }
        Rounding::HalfDown => {
            let near = scaled.round();
            near - f64::from((near - 0.5) / scale >= size)
        }
        Rounding::HalfEven => scaled.round_ties_even(),
        Rounding::Ceiling => (value * scale).ceil(),
        Rounding::Truncate if value < 0.0 => (value * scale).ceil(),
        Rounding::Floor | Rounding::Truncate => {
            let below = (value * scale).floor();
            below + f64::from((below + 1.0) / scale <= value)
        }
    };
    (whole / scale).copysign(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prints_the_shortest_digits_in_rubys_layout() {
        let values = [1.0, -0.0, 0.0001, 0.00001, 1e14, 1e15, 1.5e300, 1234567890123456.5];
        assert_eq!(
            values.map(to_s).join(" "),
            "1.0 -0.0 0.0001 1.0e-05 100000000000000.0 1.0e+15 1.5e+300 1234567890123456.5"
        );
    }

    #[test]
    fn rounds_the_number_that_was_written() {
        assert_eq!(round(5.015, 2, Rounding::HalfUp), 5.02);
        assert_eq!(round(291.39, 2, Rounding::Floor), 291.39);
        assert_eq!(round(-2.5, 0, Rounding::HalfEven), -2.0);
    }
}
