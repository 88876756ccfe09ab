//! `%d`, `%x`, `%o` and `%b`.

use std::iter::repeat_n;

use num_bigint::BigInt;
use num_traits::Signed;
use smol_str::{SmolStr, ToSmolStr};

use super::Directive;
use crate::number::Integer;

pub fn write(directive: &Directive, value: Integer, out: &mut Vec<u8>) {
    let (radix, mut prefix) = match directive.letter {
        b'x' | b'X' => (16, "0x"),
        b'b' | b'B' => (2, "0b"),
        b'o' => (8, "0"),
        _ => (10, ""),
    };
    let (negative, mut digits) = match &value {
        Integer::Small(small) if radix == 10 => (*small < 0, small.unsigned_abs().to_smolstr()),
        _ => {
            let big = BigInt::from(value.clone());
            (big.is_negative(), big.magnitude().to_str_radix(radix).into())
        }
    };
    // Without a sign, a negative number shows as its two's complement, as in `..f01`.
    let complement = negative && radix != 10 && !directive.plus && !directive.space;
    let top = char::from_digit(radix - 1, radix).unwrap_or('f');
    let is_zero = digits == "0";
    if complement {
        let wrapped = BigInt::from(radix).pow(digits.len() as u32 + 1) + BigInt::from(value);
        digits = format!("{top}{}", wrapped.to_str_radix(radix).trim_start_matches(top)).into();
    }
    let octal_zero = directive.alternate && radix == 8;
    let has_leading_zero = directive.precision.is_some_and(|precision| precision > digits.len());
    if !directive.alternate || is_zero || (octal_zero && (complement || has_leading_zero)) {
        prefix = "";
    }
    if is_zero && directive.precision == Some(0) && !octal_zero {
        digits = SmolStr::default();
    }
    let (sign, dots) = if complement { ("", "..") } else { (directive.sign(negative), "") };
    let wanted = directive
        .precision
        .unwrap_or(directive.zero_width().saturating_sub(sign.len() + prefix.len()));
    let start = out.len();
    out.extend([sign, prefix, dots].into_iter().flat_map(str::bytes));
    let fill = if complement { top as u8 } else { b'0' };
    out.extend(repeat_n(fill, wanted.saturating_sub(dots.len() + digits.len())));
    out.extend_from_slice(digits.as_bytes());
    if directive.letter.is_ascii_uppercase() {
        out[start..].make_ascii_uppercase();
    }
}
