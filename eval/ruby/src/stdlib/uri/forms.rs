//! The functions of `URI` for `application/x-www-form-urlencoded`.

use bunraku_primitives::percent;

use crate::core::collections::items;
use crate::prelude::*;
use crate::stdlib::{ascii, bytes_of};

methods! {
    pub(super) static FUNCTIONS for Value;
    "encode_www_form_component" (1..=2) => |vm, _, args| {
        component(vm, &args[0], args.given(1)).map(ascii)
    },
    "encode_uri_component" (1..=2) => |vm, _, args| {
        component(vm, &args[0], args.given(1)).map(|text| ascii(text.replace('+', "%20")))
    },
    "decode_www_form_component" (1..=2) => |vm, _, args| decode_component(vm, args, b' '),
    "decode_uri_component" (1..=2) => |vm, _, args| decode_component(vm, args, b'+'),
    "encode_www_form" (1..=2) => |vm, _, args| encode(vm, &args[0], args.given(1)),
    "decode_www_form" (1..=3) => |vm, _, args| decode(vm, args),
}

fn component(vm: &mut Vm<'_>, value: &Value, encoding: Option<&Value>) -> Result<String> {
    let mut text = vm.to_s(value)?;
    if let Some(encoding) = encoding.filter(|_| text.encoding() != Encoding::Binary) {
        text = match vm.call(&text.into(), name!("encode"), std::slice::from_ref(encoding)) {
            Err(error) if error.exception().is_some() => {
                return Err(vm.unsupported("a form with text that its encoding cannot hold"));
            }
            converted => vm.to_str(&converted?)?,
        };
    }
    let encoded = percent::encode_form(&text.bytes(), b"*-._");
    vm.check_bytes(encoded.len()).map(|()| encoded)
}

fn encode(vm: &mut Vm<'_>, form: &Value, encoding: Option<&Value>) -> Result {
    let mut fields = Vec::new();
    for entry in items(vm, form)? {
        let entry = vm.try_ary(&entry)?.unwrap_or_else(|| vec![entry].into());
        let key = component(vm, &entry.get(0).into(), encoding)?;
        let assign = |vm: &mut Vm<'_>, value: Value| {
            component(vm, &value, encoding).map(|value| format!("{key}={value}"))
        };
        let value = Value::from(entry.get(1));
        fields.push(match vm.try_ary(&value)? {
            Some(values) => {
                let field = |value: Value| {
                    if value.is_nil() { Ok(String::new()) } else { assign(vm, value) }
                };
                values.iter().map(field).collect::<Result<Vec<_>>>()?.join("&")
            }
            None if value.is_nil() => key,
            None => assign(vm, value)?,
        });
    }
    Ok(ascii(fields.join("&")))
}

fn decode_component(vm: &mut Vm<'_>, args: Args<'_>, plus: u8) -> Result {
    let text = bytes_of(vm, &args[0])?;
    if (0..text.len()).any(|at| text[at] == b'%' && percent::escaped_byte(&text[at..]).is_none()) {
        let text = String::from_utf8_lossy(&text);
        return Err(vm.argument_error(format!("invalid %-encoding ({text})")));
    }
    decoded(vm, &text, plus, args.given(1))
}

/// `plus` is what a plus sign stands for.
fn decoded(vm: &mut Vm<'_>, text: &[u8], plus: u8, encoding: Option<&Value>) -> Result {
    let text = Str::from(percent::decode(text, plus)).into();
    match encoding {
        Some(encoding) => vm.call(&text, name!("force_encoding"), std::slice::from_ref(encoding)),
        None => Ok(text),
    }
}

fn decode(vm: &mut Vm<'_>, args: Args<'_>) -> Result {
    let text = vm.to_text(&args[0])?;
    if !text.is_ascii() {
        return Err(vm.argument_error("the input of URI.decode_www_form must be ASCII only string"));
    }
    let given = args.keyword("separator");
    let separator = given.as_ref().map_or(Ok("&".to_owned()), |text| vm.to_text(text))?;
    let has_others = args.keywords().is_some_and(|all| all.len() > usize::from(given.is_some()));
    if has_others || separator.is_empty() {
        return Err(vm.unsupported("these options of `URI.decode_www_form`"));
    }
    let mut half = |half: &str| {
        let half = decoded(vm, half.as_bytes(), b' ', args.positional().given(1))?;
        vm.call(&half, name!("scrub"), &[])
    };
    let pairs = text.split_terminator(&separator).map(|it| it.split_once('=').unwrap_or((it, "")));
    pairs.map(|(key, value)| Ok(Value::pair(half(key)?, half(value)?))).collect()
}
