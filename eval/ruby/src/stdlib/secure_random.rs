//! `SecureRandom`, with the chance that the embedder supplies.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE, URL_SAFE_NO_PAD};

use super::{ascii, binary, length_of};
use crate::prelude::*;

pub(super) static CLASSES: &[&NativeClass] = &[&SECURE_RANDOM];

static SECURE_RANDOM: NativeClass = NativeClass::module("SecureRandom").class_methods(&[&METHODS]);

methods! {
    static METHODS for Value;
    "random_bytes" | "bytes" | "gen_random" (0..=1) => |vm, _, args| bytes(vm, args).map(binary),
    "hex" (0..=1) => |vm, _, args| Ok(ascii(hex::encode(bytes(vm, args)?))),
    "base64" (0..=1) => |vm, _, args| Ok(ascii(STANDARD.encode(bytes(vm, args)?))),
    "urlsafe_base64" (0..=2) => |vm, _, args| {
        Ok(ascii(
            if args.at(1).is_truthy() { URL_SAFE } else { URL_SAFE_NO_PAD }
                .encode(bytes(vm, args)?),
        ))
    },
    "alphanumeric" (0..=1) => |vm, _, args| {
        let (length, mut text) = (wanted_length(vm, args)?, String::new());
        while text.len() < length {
            let drawn = STANDARD.encode(draw(vm, 48)?);
            text.extend(
                drawn.chars().filter(char::is_ascii_alphanumeric).take(length - text.len()),
            );
        }
        Ok(text.into())
    },
    "uuid" | "uuid_v4" (0) => |vm, _, _| {
        let mut bytes = draw(vm, 16)?;
        // The version is 4, and the variant that of RFC 4122.
        bytes[6] = bytes[6] & 0x0f | 0x40;
        bytes[8] = bytes[8] & 0x3f | 0x80;
        Ok([0..4, 4..6, 6..8, 8..10, 10..16]
            .map(|group| hex::encode(&bytes[group]))
            .join("-")
            .into())
    },
    "random_number" | "rand" (0..=1) => |vm, _, args| {
        let seed = num_bigint::BigInt::from_bytes_le(num_bigint::Sign::Plus, &draw(vm, 32)?);
        let random = vm.call(&OBJECT.value(), name!("const_get"), &["Random".into()])?;
        let generator = vm.call(&random, name!("new"), &[seed.into()])?;
        let bound = match args.given(0) {
            None | Some(Value::Int(..=0)) => None,
            Some(Value::Float(bound)) if bound.get() <= 0.0 => None,
            Some(bound) if vm.is_a(bound, &NUMERIC) || vm.is_a(bound, &RANGE) => Some(bound),
            Some(other) => {
                let shown = vm.show(other);
                return Err(vm.argument_error(format!("invalid argument - {shown}")));
            }
        };
        vm.call(&generator, name!("rand"), bound.cloned().as_slice())
    },
}

fn wanted_length(vm: &mut Vm<'_>, args: Args<'_>) -> Result<usize> {
    let length = args.given(0).map_or(Ok(16), |length| length_of(vm, length))?;
    vm.check_bytes(length.saturating_mul(2)).map(|()| length)
}

/// As many random bytes as the first argument says.
pub(super) fn bytes(vm: &mut Vm<'_>, args: Args<'_>) -> Result<Vec<u8>> {
    let length = wanted_length(vm, args)?;
    draw(vm, length)
}

fn draw(vm: &mut Vm<'_>, length: usize) -> Result<Vec<u8>> {
    vm.steps(length / 4)?;
    let mut bytes = vec![0; length];
    if vm.embedder().random_bytes(&mut bytes) {
        Ok(bytes)
    } else {
        Err(vm.unsupported("secure random numbers"))
    }
}
