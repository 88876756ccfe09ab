//! `Array#pack`.

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};

use super::{Count, Directive, Kind, Layout, armor};
use crate::core::numeric::conversion::to_big;
use crate::core::text::encode_code_point;
use crate::prelude::*;

pub(super) fn pack(vm: &mut Vm<'_>, directives: &[Directive], mut values: &[Value]) -> Result<Str> {
    let mut out = Vec::new();
    for directive in directives {
        let letter = directive.letter;
        let is_number = directive.number.is_some() || "Uw".contains(letter);
        let wanted = if is_number {
            directive.count_or(values.len())
        } else {
            "aAZbBhHmMu".contains(letter).into()
        };
        let taken =
            values.split_off(..wanted).ok_or_else(|| vm.argument_error("too few arguments"))?;
        let count = directive.count_or(0);
        vm.check_bytes(out.len() + count)?;
        match letter {
            _ if is_number => {
                taken.iter().try_for_each(|value| write_number(vm, directive, value, &mut out))?
            }
            'x' => out.resize(out.len() + count, 0),
            'X' => out.truncate(
                out.len()
                    .checked_sub(count)
                    .ok_or_else(|| vm.argument_error("X outside of string"))?,
            ),
            '@' => out.resize(if directive.count == Count::Absent { 1 } else { count }, 0),
            _ => taken.iter().try_for_each(|value| write_string(vm, directive, value, &mut out))?,
        }
    }
    let mut letters =
        directives.iter().map(|directive| directive.letter).filter(|c| !" \t\r\nmMu".contains(*c));
    let encoding = match letters.next() {
        None => Encoding::Ascii,
        Some('U') => Encoding::Utf8,
        Some(_) => Encoding::Binary,
    };
    Ok(Str::new(out, encoding))
}

fn write_number(
    vm: &mut Vm<'_>,
    directive: &Directive,
    value: &Value,
    out: &mut Vec<u8>,
) -> Result<()> {
    match directive.number {
        Some(Layout { size, kind, big_endian }) => {
            let bits = match (kind, value) {
                (Kind::Float, _) if size == 4 => (vm.to_float(value)? as f32).to_bits().into(),
                (Kind::Float, _) => vm.to_float(value)?.to_bits(),
                (_, Value::Int(number)) => *number as u64,
                _ => (to_big(vm, value)? & BigInt::from(u64::MAX)).to_u64().unwrap_or(0),
            };
            match big_endian {
                true => out.extend_from_slice(&bits.to_be_bytes()[8 - size..]),
                false => out.extend_from_slice(&bits.to_le_bytes()[..size]),
            }
        }
        None if directive.letter == 'U' => {
            let code = vm.to_int(value)?;
            if code < 0 {
                return Err(vm.error(&RANGE_ERROR, "pack(U): value out of range"));
            }
            let character = encode_code_point(vm, code, Encoding::Utf8);
            out.extend_from_slice(
                &character
                    .map_err(|_| vm.unsupported("packing a number that is no character"))?
                    .bytes(),
            );
        }
        None => {
            let number = to_big(vm, value)?;
            if number.is_negative() {
                return Err(vm.argument_error("can't compress negative numbers"));
            }
            let digits = number.magnitude().to_radix_be(128);
            out.extend(
                digits
                    .iter()
                    .enumerate()
                    .map(|(at, digit)| digit | u8::from(at + 1 < digits.len()) << 7),
            );
        }
    }
    Ok(())
}

fn write_string(
    vm: &mut Vm<'_>,
    directive: &Directive,
    value: &Value,
    out: &mut Vec<u8>,
) -> Result<()> {
    let letter = directive.letter;
    let string = if letter == 'M' || (value.is_nil() && !"mu".contains(letter)) {
        vm.to_s(value)?
    } else {
        vm.to_str(value)?
    };
    let bytes = string.bytes();
    let given = if let Count::Given(count) = directive.count { count } else { 1 };
    let line = if given <= 2 { 45 } else { given / 3 * 3 };
    match letter {
        'm' => armor::write_base64(&bytes, if given == 0 { 0 } else { line }, out),
        'u' => armor::write_uuencoded(&bytes, line.min(63), out),
        'M' => armor::write_quoted_printable(&bytes, if given <= 1 { 72 } else { given }, out),
        'a' | 'A' | 'Z' => {
            let length = directive.count_or(bytes.len() + usize::from(letter == 'Z'));
            let padding = std::iter::repeat(if letter == 'A' { b' ' } else { 0 });
            out.extend(bytes.iter().copied().chain(padding).take(length));
        }
        _ => write_digits(letter, &bytes, directive.count_or(bytes.len()), out),
    }
    Ok(())
}

/// Packs a string of bits or of hexadecimal digits.
fn write_digits(letter: char, digits: &[u8], count: usize, out: &mut Vec<u8>) {
    let bits = if letter.eq_ignore_ascii_case(&'b') { 1 } else { 4 };
    for group in digits[..count.min(digits.len())].chunks(8 / bits) {
        out.push(group.iter().enumerate().fold(0, |byte, (place, &digit)| {
            let value =
                if bits == 4 && digit.is_ascii_alphabetic() { (digit & 15) + 9 } else { digit };
            let shift =
                if letter.is_ascii_uppercase() { 8 - bits * (place + 1) } else { bits * place };
            byte | (value & ((1 << bits) - 1)) << shift
        }));
    }
    let beyond = match count.checked_sub(digits.len()) {
        Some(missing) if bits == 1 => missing.div_ceil(2),
        Some(_) => count.div_ceil(2) - digits.len().div_ceil(2),
        None => 0,
    };
    out.resize(out.len() + beyond, 0);
}
