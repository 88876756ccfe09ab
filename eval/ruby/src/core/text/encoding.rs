//! The Encoding class, and the rules for mixing encodings.

use bunraku_primitives::text;

use super::{ascii, characters};
use crate::prelude::*;

pub(super) static ENCODING: NativeClass = NativeClass::class("Encoding", &OBJECT)
    .methods(&[&METHODS])
    .class_methods(&[&CLASS_METHODS])
    .incomplete()
    .constants(&[
        ("UTF_8", |vm| Ok(object(vm, Encoding::Utf8))),
        ("ASCII_8BIT", |vm| Ok(object(vm, Encoding::Binary))),
        ("BINARY", |vm| Ok(object(vm, Encoding::Binary))),
        ("US_ASCII", |vm| Ok(object(vm, Encoding::Ascii))),
        ("ASCII", |vm| Ok(object(vm, Encoding::Ascii))),
        ("ISO_8859_1", |vm| Ok(object(vm, Encoding::Latin1))),
        ("ISO8859_1", |vm| Ok(object(vm, Encoding::Latin1))),
        ("Windows_1252", |vm| Ok(object(vm, Encoding::Windows1252))),
        ("WINDOWS_1252", |vm| Ok(object(vm, Encoding::Windows1252))),
        ("CP1252", |vm| Ok(object(vm, Encoding::Windows1252))),
        ("UTF_16LE", |vm| Ok(object(vm, Encoding::Utf16Le))),
        ("UTF_16BE", |vm| Ok(object(vm, Encoding::Utf16Be))),
    ]);
pub(super) static COMPATIBILITY_ERROR: NativeClass =
    NativeClass::class("Encoding::CompatibilityError", &ENCODING_ERROR);
pub(super) static CONVERTER_NOT_FOUND_ERROR: NativeClass =
    NativeClass::class("Encoding::ConverterNotFoundError", &ENCODING_ERROR);
pub(super) static INVALID_BYTE_SEQUENCE_ERROR: NativeClass =
    NativeClass::class("Encoding::InvalidByteSequenceError", &ENCODING_ERROR).incomplete();
pub(super) static UNDEFINED_CONVERSION_ERROR: NativeClass =
    NativeClass::class("Encoding::UndefinedConversionError", &ENCODING_ERROR).incomplete();

const ALL: [Encoding; 7] = [
    Encoding::Utf8,
    Encoding::Binary,
    Encoding::Ascii,
    Encoding::Latin1,
    Encoding::Windows1252,
    Encoding::Utf16Le,
    Encoding::Utf16Be,
];

methods! {
    static METHODS for Value;
    "name" | "to_s" (0) => |vm, this, _| Ok(ascii(name(*vm.payload(this)?))),
    "names" (0) => |vm, this, _| Ok(names(*vm.payload(this)?).iter().copied().map(ascii).collect()),
    "inspect" (0) => |vm, this, _| {
        let encoding = *vm.payload(this)?;
        Ok(ascii(&format!("#<Encoding:{}>", shown_name(vm, encoding))))
    },
    "ascii_compatible?" (0) => |vm, this, _| Ok(extends_ascii(*vm.payload(this)?).into()),
    "dummy?" (0) => |_, _, _| Ok(false.into()),
}

methods! {
    static CLASS_METHODS for Value;
    "default_external" (0) => |vm, _, _| Ok(object(vm, Encoding::Utf8)),
    "default_internal" (0) => |_, _, _| Ok(Value::Nil),
    "default_external=" (1) => |vm, _, args| match to_encoding(vm, &args[0])? {
        Encoding::Utf8 => Ok(args.at(0)),
        _ => Err(vm.unsupported("another default encoding than UTF-8")),
    },
    "locale_charmap" (0) => |_, _, _| Ok(ascii("UTF-8")),
    "find" (1) => |vm, _, args| to_encoding(vm, &args[0]).map(|encoding| object(vm, encoding)),
    "compatible?" (2) => |vm, _, args| match (&args[0], &args[1]) {
        (Value::Str(a), Value::Str(b)) => Ok(common(a, b).map(|found| object(vm, found)).into()),
        _ => Err(vm.unsupported("`Encoding.compatible?` with other arguments than strings")),
    },
}

fn names(encoding: Encoding) -> &'static [&'static str] {
    match encoding {
        Encoding::Utf8 => &["UTF-8", "CP65001", "locale", "external", "filesystem"],
        Encoding::Binary => &["ASCII-8BIT", "BINARY"],
        Encoding::Ascii => &["US-ASCII", "ASCII", "ANSI_X3.4-1968", "646"],
        Encoding::Latin1 => &["ISO-8859-1", "ISO8859-1"],
        Encoding::Windows1252 => &["Windows-1252", "CP1252"],
        Encoding::Utf16Le => &["UTF-16LE"],
        Encoding::Utf16Be => &["UTF-16BE", "UCS-2BE"],
    }
}

pub(super) fn name(encoding: Encoding) -> &'static str {
    names(encoding)[0]
}

/// The name that `inspect` and messages use.
pub(super) fn shown_name(vm: &Vm<'_>, encoding: Encoding) -> &'static str {
    match encoding {
        Encoding::Binary if vm.has(Change::BinaryByName) => "BINARY (ASCII-8BIT)",
        _ => name(encoding),
    }
}

/// The one object that stands for `encoding` in this heap.
pub(super) fn object(vm: &mut Vm<'_>, encoding: Encoding) -> Value {
    if vm.global(name(encoding)).is_nil() {
        crate::Visit::aside(|| {
            vm.set_global(name(encoding), Value::native(&ENCODING, encoding).frozen());
        });
    }
    vm.global(name(encoding))
}

/// An argument that must be an Encoding or the name of one.
pub(crate) fn to_encoding(vm: &mut Vm<'_>, value: &Value) -> Result<Encoding> {
    if let Some(&encoding) = value.payload() {
        return Ok(encoding);
    }
    let wanted = vm.to_text(value)?;
    encoding_named(&wanted).ok_or_else(|| vm.unsupported(format!("the encoding `{wanted}`")))
}

pub(crate) fn encoding_named(wanted: &str) -> Option<Encoding> {
    let is_wanted = |name: &&str| name.eq_ignore_ascii_case(wanted);
    ALL.into_iter().find(|&encoding| names(encoding).iter().any(is_wanted))
}

pub(super) fn extends_ascii(encoding: Encoding) -> bool {
    !matches!(encoding, Encoding::Utf16Le | Encoding::Utf16Be)
}

/// The encoding of `a` and `b` joined, if they can be.
#[inline]
fn common(a: &Str, b: &Str) -> Option<Encoding> {
    let (first, second) = (a.encoding(), b.encoding());
    if first == second || b.is_empty() {
        return Some(first);
    }
    let both_extend_ascii = extends_ascii(first) && extends_ascii(second);
    if both_extend_ascii && b.is_ascii() {
        return Some(first);
    }
    (a.is_empty() || (both_extend_ascii && a.is_ascii())).then_some(second)
}

/// The encoding of `a` and `b` joined, or the error for mixing them.
#[inline]
pub(super) fn joined(vm: &mut Vm<'_>, a: &Str, b: &Str) -> Result<Encoding> {
    common(a, b).ok_or_else(|| {
        let (a, b) = (shown_name(vm, a.encoding()), shown_name(vm, b.encoding()));
        vm.error(&COMPATIBILITY_ERROR, format!("incompatible character encodings: {a} and {b}"))
    })
}

/// An argument that must be a string that can be mixed with `this`.
#[inline]
pub(super) fn compatible_str(vm: &mut Vm<'_>, this: &Str, value: &Value) -> Result<Str> {
    let other = vm.to_str(value)?;
    joined(vm, this, &other)?;
    Ok(other)
}

pub(super) fn invalid_bytes(vm: &Vm<'_>, string: &Str) -> Error {
    vm.argument_error(format!("invalid byte sequence in {}", name(string.encoding())))
}

/// The code of each character of `string`, all of which must be valid.
pub(super) fn code_points(vm: &Vm<'_>, string: &Str) -> Result<Vec<u32>> {
    characters::code_points(string).ok_or_else(|| invalid_bytes(vm, string))
}

/// Refuses UTF-16 for an operation that looks for ASCII bytes.
pub(super) fn need_ascii_superset(vm: &Vm<'_>, string: &Str) -> Result<()> {
    if extends_ascii(string.encoding()) {
        return Ok(());
    }
    Err(vm.unsupported(format!("this operation on a string in {}", name(string.encoding()))))
}

/// Appends the character that has `code` in `encoding`. False if there is none.
pub(super) fn push_code_point(out: &mut Vec<u8>, code: u32, encoding: Encoding) -> bool {
    let mut units = |c: char, bytes: fn(u16) -> [u8; 2]| {
        out.extend(c.encode_utf16(&mut [0; 2]).iter().copied().flat_map(bytes));
    };
    match (encoding, char::from_u32(code)) {
        (Encoding::Utf16Le, Some(c)) => units(c, u16::to_le_bytes),
        (Encoding::Utf16Be, Some(c)) => units(c, u16::to_be_bytes),
        (Encoding::Utf8, Some(c)) => text::push_char(out, c),
        (Encoding::Ascii, Some('\0'..='\x7F')) => out.push(code as u8),
        (Encoding::Ascii, _) => return false,
        (_, Some('\0'..='\u{FF}')) => out.push(code as u8),
        _ => return false,
    }
    true
}

/// The string of the one character that has `code` in `encoding`.
pub(crate) fn encode_code_point(vm: &Vm<'_>, code: i64, encoding: Encoding) -> Result<Str> {
    let mut bytes = Vec::new();
    let is_unicode = encoding == Encoding::Utf8 || !extends_ascii(encoding);
    let message = match u32::try_from(code) {
        Ok(code) if push_code_point(&mut bytes, code, encoding) => {
            return Ok(Str::new(bytes, encoding));
        }
        Ok(code) if is_unicode && code < 1 << 31 || code < 256 => {
            format!("invalid codepoint 0x{code:X} in {}", name(encoding))
        }
        _ => format!("{code} out of char range"),
    };
    Err(vm.error(&RANGE_ERROR, message))
}
