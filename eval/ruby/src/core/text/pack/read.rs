//! `String#unpack`.

use bunraku_primitives::text;
use num_bigint::{BigInt, Sign};

use super::{Count, Directive, Kind, Layout, armor};
use crate::core::text::ascii;
use crate::prelude::*;

pub(super) fn unpack(vm: &Vm<'_>, directives: &[Directive], bytes: &[u8]) -> Result<Vec<Value>> {
    let mut values = Vec::new();
    let mut at = 0;
    for directive in directives {
        let rest = &bytes[at..];
        let count = directive.count_or(rest.len());
        let outside = || vm.argument_error(format!("{} outside of string", directive.letter));
        if directive.number.is_some() || "Uw".contains(directive.letter) {
            vm.check_length(values.len() + count)?;
        }
        at = match directive.letter {
            _ if let Some(layout) = directive.number => {
                let count = directive.count_or(rest.len() / layout.size);
                let mut fields = rest.chunks_exact(layout.size).map(|field| number(field, layout));
                values.extend((0..count).map(|_| Value::from(fields.next())));
                at + count.min(rest.len() / layout.size) * layout.size
            }
            'U' => text::decode(rest).take(count).try_fold(at, |at, c| {
                let c = c.map_err(|_| vm.argument_error("malformed UTF-8 character"))?;
                values.push(u32::from(c).into());
                Ok::<_, Error>(at + c.len_utf8())
            })?,
            'w' => rest.split_inclusive(u8::is_ascii).take(count).fold(at, |at, field| {
                let digits: Vec<u8> = field.iter().map(|digit| digit & 127).collect();
                let is_complete = field.last().is_some_and(u8::is_ascii);
                values.extend(
                    BigInt::from_radix_be(Sign::Plus, &digits, 128)
                        .filter(|_| is_complete)
                        .map(Value::from),
                );
                at + field.len()
            }),
            'x' => Some(at + count).filter(|&end| end <= bytes.len()).ok_or_else(outside)?,
            'X' => at.checked_sub(count).ok_or_else(outside)?,
            '@' => Some(count).filter(|&end| end <= bytes.len()).ok_or_else(outside)?,
            letter if "aAZbBhHmMu".contains(letter) => {
                let (value, length) =
                    string(directive, rest).ok_or_else(|| vm.argument_error("invalid base64"))?;
                values.push(value);
                at + length
            }
            _ => at,
        };
    }
    Ok(values)
}

fn number(field: &[u8], layout: Layout) -> Value {
    let join = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
    let bits =
        if layout.big_endian { field.iter().fold(0, join) } else { field.iter().rfold(0, join) };
    let unused = 64 - 8 * layout.size;
    match layout.kind {
        Kind::Unsigned => bits.into(),
        Kind::Signed => ((bits << unused) as i64 >> unused).into(),
        Kind::Float if layout.size == 4 => f64::from(f32::from_bits(bits as u32)).into(),
        Kind::Float => f64::from_bits(bits).into(),
    }
}

/// The string that a directive reads, and how many bytes that takes. `None` for bad base64.
fn string(directive: &Directive, rest: &[u8]) -> Option<(Value, usize)> {
    let binary = |bytes: &[u8], length| Some((Str::copied(bytes, Encoding::Binary).into(), length));
    let count = directive.count_or(usize::MAX);
    let field = &rest[..count.min(rest.len())];
    match directive.letter {
        'a' => binary(field, field.len()),
        'A' => {
            let padding = field.iter().rev().take_while(|byte| b" \0".contains(byte)).count();
            binary(&field[..field.len() - padding], field.len())
        }
        'Z' => match memchr::memchr(0, field) {
            Some(end) if directive.count == Count::Rest => binary(&field[..end], end + 1),
            end => binary(&field[..end.unwrap_or(field.len())], field.len()),
        },
        'm' if count == 0 => binary(&armor::read_strict_base64(rest)?, rest.len()),
        'm' => binary(&bunraku_primitives::base64::decode_leniently(rest), rest.len()),
        'u' => binary(&armor::read_uuencoded(rest), rest.len()),
        'M' => binary(&armor::read_quoted_printable(rest), rest.len()),
        letter => {
            let bits = if letter.eq_ignore_ascii_case(&'b') { 1 } else { 4 };
            let shift = |place| {
                if letter.is_ascii_uppercase() { 8 - bits * (place + 1) } else { bits * place }
            };
            let values = rest
                .iter()
                .flat_map(|&byte| (0..8 / bits).map(move |place| u32::from(byte) >> shift(place)));
            let digits: String = values
                .take(count)
                .filter_map(|value| char::from_digit(value % (1 << bits), 16))
                .collect();
            Some((ascii(&digits), digits.len().div_ceil(8 / bits)))
        }
    }
}
