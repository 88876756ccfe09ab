//! Floats as the json library of Ruby 4.0 writes them.
//!
//! It takes its digits from Loitsch's Grisu2. They always read back as the same float, but are not
//! always the shortest that do: `1e23` becomes `9.999999999999999e+22`.

use num_bigint::BigUint;
use num_traits::{Float, ToPrimitive};

/// The text of a finite `value`.
pub(super) fn text(value: f64) -> String {
    let sign = if value.is_sign_negative() { "-" } else { "" };
    let (digits, scale) = if value == 0.0 { (0, 0) } else { grisu(value.abs()) };
    let digits = digits.to_string();
    let before_point = digits.len() as i32 + scale;
    let exponent = before_point - 1;
    let zeros = |count: i32| "0".repeat(count.unsigned_abs() as usize);
    let (whole, fraction) = match usize::try_from(before_point) {
        _ if scale >= 0 && exponent < 15 => (digits + &zeros(scale), "0".to_owned()),
        _ if scale >= 0 || scale <= -7 && exponent.abs() >= 10 => {
            let (first, rest) = digits.split_at(1);
            let point = if rest.is_empty() { "" } else { "." };
            return format!("{sign}{first}{point}{rest}e{exponent:+}");
        }
        Ok(point @ 1..) => (digits[..point].to_owned(), digits[point..].to_owned()),
        _ => ("0".to_owned(), zeros(before_point) + &digits),
    };
    format!("{sign}{whole}.{fraction}")
}

/// The digits of a positive `value`, and the power of ten that they are to be multiplied by.
fn grisu(value: f64) -> (u128, i32) {
    // The value and the halfway points to its neighbours, in quarters of the last place.
    let (mantissa, exponent, _) = value.integer_decode();
    let (mantissa, exponent) = match value.is_normal() {
        true => (mantissa, i32::from(exponent)),
        false => (mantissa / 2, i32::from(exponent) + 1),
    };
    let below = if mantissa == 1 << 52 { 1 } else { 2 };
    let points = [4 * mantissa - below, 4 * mantissa, 4 * mantissa + 2];
    let shift = points[2].leading_zeros();
    let (power, factor, fraction_bits) = scaling(exponent - 2 - shift as i32);
    let [low, exact, high] =
        points.map(|point| (u128::from(point << shift) * factor + (1 << 63)) >> 64);

    // Digits of `high` are taken until what is left of it no longer matters.
    let (mut room, mut excess, mut rest) = (high - low - 2, high - 1 - exact, high - 1);
    let (mut digits, mut place, mut unit) = (0, 9, 1_000_000_000 << fraction_bits);
    loop {
        (digits, rest) = (10 * digits + rest / unit, rest % unit);
        if rest < room || rest == room && place >= 0 {
            break;
        } else if place > 0 {
            unit /= 10;
        } else {
            (rest, room, excess) = (10 * rest, 10 * room, 10 * excess);
        }
        place -= 1;
    }
    while room - rest >= unit && 2 * excess > 2 * rest + unit {
        (digits, rest) = (digits - 1, rest + unit);
    }
    (digits, place - power)
}

/// The power of ten, among every eighth, that leaves a 64-bit number with the binary `exponent`
/// between 32 and 60 bits behind the point. With it come its own first 64 bits, and that count.
fn scaling(exponent: i32) -> (i32, u128, u32) {
    let estimate = (-f64::from(exponent + 87) * std::f64::consts::LOG10_2) as i32;
    let mut power = (estimate + 348) / 8 * 8 - 348;
    loop {
        let (factor, its_exponent) = power_of_ten(power);
        match -(exponent + its_exponent + 64) {
            61.. => power += 8,
            ..32 => power -= 8,
            bits => return (power, factor, bits.unsigned_abs()),
        }
    }
}

/// Ten to the `power`, rounded to 64 bits, and the binary exponent that goes with those.
fn power_of_ten(power: i32) -> (u128, i32) {
    const SPARE_BITS: u32 = 1300;
    let (one, tens) =
        (BigUint::from(1_u8) << SPARE_BITS, BigUint::from(10_u8).pow(power.unsigned_abs()));
    let scaled = if power < 0 { one / tens } else { one * tens };
    let dropped = scaled.bits() - 64;
    let doubled = (scaled >> (dropped - 1)).to_u128().unwrap_or_default();
    (doubled.div_ceil(2), dropped as i32 - SPARE_BITS as i32)
}
