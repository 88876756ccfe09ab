//! `Base64`, by way of `pack` and `unpack`.

use crate::prelude::*;
use crate::stdlib::{binary, bytes_of};

pub(super) static BASE64: NativeClass = NativeClass::module("Base64").functions(&[&FUNCTIONS]);

methods! {
    static FUNCTIONS for Value;
    "encode64" (1) => |vm, _, args| encode(vm, &args[0], "m"),
    "strict_encode64" (1) => |vm, _, args| encode(vm, &args[0], "m0"),
    "decode64" (1) => |vm, _, args| decode(vm, &args[0], "m"),
    "strict_decode64" (1) => |vm, _, args| decode(vm, &args[0], "m0"),
    "urlsafe_encode64" (1..=2) => |vm, _, args| {
        let padded = args.keyword("padding").is_none_or(|padding| padding.is_truthy());
        let encoded = encode(vm, &args[0], "m0")?;
        let text = vm.to_text(&encoded)?.replace('+', "-").replace('/', "_");
        Ok(crate::stdlib::ascii(if padded { text } else { text.replace('=', "") }))
    },
    "urlsafe_decode64" (1) => |vm, _, args| {
        let standard = |byte| match byte {
            b'-' => b'+',
            b'_' => b'/',
            other => other,
        };
        let mut text: Vec<u8> = bytes_of(vm, &args[0])?.into_iter().map(standard).collect();
        if !text.ends_with(b"=") {
            text.resize(text.len().next_multiple_of(4), b'=');
        }
        decode(vm, &binary(text), "m0")
    },
}

fn encode(vm: &mut Vm<'_>, data: &Value, format: &str) -> Result {
    vm.call(&vec![data.clone()].into(), name!("pack"), &[format.into()])
}

fn decode(vm: &mut Vm<'_>, text: &Value, format: &str) -> Result {
    vm.call(text, name!("unpack1"), &[format.into()])
}
