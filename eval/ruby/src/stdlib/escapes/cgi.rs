//! The escapes of `CGI`.

use bunraku_primitives::percent;

use crate::core::text::to_encoding;
use crate::prelude::*;
use crate::stdlib::bytes_of;

pub(super) static CGI: NativeClass = NativeClass::class("CGI", &OBJECT)
    .class_methods(&[&METHODS])
    .lacking(".new .allocate")
    .incomplete();

const ENTITIES: [(u8, &str); 6] = [
    (b'&', "&amp;"),
    (b'<', "&lt;"),
    (b'>', "&gt;"),
    (b'"', "&quot;"),
    (b'\'', "&#39;"),
    (b'\'', "&apos;"),
];

methods! {
    static METHODS for Value;
    "escape" (1) => |vm, _, args| {
        let text = bytes_of(vm, &args[0])?;
        let kept: &[u8] = if vm.has(Change::NewerEscapes) { b"-._~" } else { b"-._" };
        Ok(percent::encode_form(&text, kept).into())
    },
    "unescape" (1..=2) => |vm, _, args| unescape_as(vm, args, b' '),
    "escapeURIComponent" | "escape_uri_component" (1) => |vm, _, args| {
        let is_kept = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~".contains(&byte);
        Ok(percent::encode(&bytes_of(vm, &args[0])?, is_kept).into())
    },
    "unescapeURIComponent" | "unescape_uri_component" (1..=2) => |vm, _, args| unescape_as(vm, args, b'+'),
    "escapeHTML" | "escape_html" | "h" (1) => |vm, _, args| {
        let text = vm.to_str(&args[0])?;
        let escaped = escape_html(&text.bytes());
        vm.check_bytes(escaped.len()).map(|()| Str::new(escaped, text.encoding()).into())
    },
    "unescapeHTML" | "unescape_html" (1) => |vm, _, args| {
        Ok(Str::from(unescape_html(&bytes_of(vm, &args[0])?)).into())
    },
    "parse" (1) => parse_query,
}

fn unescape(text: &[u8]) -> Value {
    Str::from(percent::decode(text, b' ')).into()
}

/// `plus` is what a plus sign stands for. A second argument names the encoding of the result.
fn unescape_as(vm: &mut Vm<'_>, args: Args<'_>, plus: u8) -> Result {
    let encoding = args.get(1).map_or(Ok(Encoding::Utf8), |name| to_encoding(vm, name))?;
    Ok(Str::new(percent::decode(&bytes_of(vm, &args[0])?, plus), encoding).into())
}

pub(crate) fn escape_html(text: &[u8]) -> Vec<u8> {
    let mut escaped = Vec::with_capacity(text.len());
    for &byte in text {
        match ENTITIES.iter().find(|(special, _)| *special == byte) {
            Some((_, entity)) => escaped.extend_from_slice(entity.as_bytes()),
            None => escaped.push(byte),
        }
    }
    escaped
}

/// The character that `text` starts by naming, and the length of the reference.
fn reference(text: &[u8]) -> Option<(char, usize)> {
    if let Some((byte, entity)) =
        ENTITIES.iter().find(|(_, entity)| text.starts_with(entity.as_bytes()))
    {
        return Some((char::from(*byte), entity.len()));
    }
    let (radix, digits) = match text.strip_prefix(b"&#")? {
        [b'x' | b'X', digits @ ..] => (16, digits),
        digits => (10, digits),
    };
    let length = digits
        .iter()
        .position(|digit| !digit.is_ascii_hexdigit())
        .filter(|&end| digits[end] == b';')?;
    let code = u32::from_str_radix(str::from_utf8(&digits[..length]).ok()?, radix).ok()?;
    Some((char::from_u32(code)?, text.len() - digits.len() + length + 1))
}

fn unescape_html(mut text: &[u8]) -> Vec<u8> {
    let mut plain = Vec::with_capacity(text.len());
    while let Some((&first, rest)) = text.split_first() {
        if let Some((character, length)) = reference(text) {
            plain.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
            text = &text[length..];
        } else {
            plain.push(first);
            text = rest;
        }
    }
    plain
}

fn parse_query(vm: &mut Vm<'_>, _: &Value, args: Args<'_>) -> Result {
    let parameters = Hash::new();
    for pair in bytes_of(vm, &args[0])?
        .split(|&byte| matches!(byte, b'&' | b';'))
        .filter(|pair| !pair.is_empty())
    {
        let mut halves = pair.splitn(2, |&byte| byte == b'=').map(unescape);
        let key = Value::from(halves.next());
        let values = parameters.get(vm, &key)?.unwrap_or_else(|| Array::new().into());
        vm.to_ary(&values)?.modify(vm)?.extend(halves);
        parameters.insert(vm, key, values)?;
    }
    parameters.set_default(vm, Value::from(Array::new()).frozen(), None)?;
    Ok(parameters.into())
}
