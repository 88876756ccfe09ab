//! String, Symbol, Regexp, MatchData and Encoding.

mod basics;
mod builder;
mod characters;
mod charset;
mod crypt;
mod encoding;
mod format;
mod iteration;
mod match_data;
mod pack;
mod pattern;
pub(crate) mod regexp;
mod reshaping;
mod searching;
mod slicing;
mod substitution;
pub(crate) mod symbol;
mod transcoding;

pub(crate) use basics::append;
pub(crate) use builder::Builder;
pub(crate) use encoding::{encode_code_point, encoding_named, to_encoding};

pub(crate) use pattern::regex_error;

use crate::prelude::*;

/// `String`.
pub static STRING: NativeClass = NativeClass::class("String", &OBJECT)
    .including(&[&COMPARABLE])
    .allocator(|_, _| Ok(Str::new(Vec::new(), Encoding::Binary).into()))
    .class_methods(&[&basics::CLASS_METHODS])
    .methods(&[
        &basics::METHODS,
        &charset::METHODS,
        &crypt::METHODS,
        &format::METHODS,
        &iteration::METHODS,
        &pack::UNPACKING,
        &reshaping::METHODS,
        &searching::METHODS,
        &slicing::METHODS,
        &substitution::METHODS,
        &transcoding::METHODS,
    ]);
/// `Symbol`.
pub static SYMBOL: NativeClass =
    NativeClass::class("Symbol", &OBJECT).including(&[&COMPARABLE]).methods(&[&symbol::METHODS]);
/// `Regexp`. Its payload is a [`Regex`](bunraku_primitives::regex::Regex).
pub static REGEXP: NativeClass = NativeClass::class("Regexp", &OBJECT)
    .methods(&[&regexp::METHODS])
    .class_methods(&[&regexp::CLASS_METHODS])
    .constants(regexp::CONSTANTS);
/// `MatchData`.
pub static MATCH_DATA: NativeClass = NativeClass::class("MatchData", &OBJECT)
    .allocator(super::objects::no_instances)
    .methods(&[&match_data::METHODS]);

static FORMATTING_KERNEL: NativeClass =
    NativeClass::reopen(&KERNEL).functions(&[&format::FUNCTIONS]);
static PACKING_ARRAY: NativeClass = NativeClass::reopen(&ARRAY).methods(&[&pack::PACKING]);

pub(super) static CLASSES: &[&NativeClass] = &[
    &STRING,
    &SYMBOL,
    &REGEXP,
    &MATCH_DATA,
    &FORMATTING_KERNEL,
    &PACKING_ARRAY,
    &encoding::ENCODING,
    &encoding::COMPATIBILITY_ERROR,
    &encoding::CONVERTER_NOT_FOUND_ERROR,
    &encoding::INVALID_BYTE_SEQUENCE_ERROR,
    &encoding::UNDEFINED_CONVERSION_ERROR,
];

/// A string of digits or other plain text, which Ruby marks as US-ASCII.
pub(crate) fn ascii(text: &str) -> Value {
    Str::copied(text.as_bytes(), Encoding::Ascii).into()
}

/// A new string with some of the bytes of `string`.
fn part(string: &Str, range: std::ops::Range<usize>) -> Str {
    Str::copied(&string.bytes()[range], string.encoding())
}

/// Gives `this` the bytes and encoding of `other`.
fn assign(vm: &mut Vm<'_>, this: &Str, other: &Str) -> Result {
    let bytes = other.bytes().to_vec();
    *this.modify(vm)? = bytes;
    this.set_encoding(other.encoding());
    Ok(this.into())
}

/// Ends a method such as `strip!`, which gives `nil` if it changes nothing.
fn update(vm: &mut Vm<'_>, this: &Str, changed: Str) -> Result {
    if *this.bytes() == *changed.bytes() {
        return vm.check_frozen(&this.into()).map(Value::from);
    }
    assign(vm, this, &changed)
}

/// A method that makes a changed copy of its receiver.
type Edit = fn(&mut Vm<'_>, &Str, Args<'_>) -> Result<Str>;

/// Runs the `!` form of an edit.
fn in_place(vm: &mut Vm<'_>, this: &Str, args: Args<'_>, edit: Edit) -> Result {
    let changed = edit(vm, this, args)?;
    update(vm, this, changed)
}
