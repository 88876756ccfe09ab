//! Ruby's standard library. Files, chance and DNS come only from the embedder.

mod commands;
mod csv;
mod digests;
mod escapes;
mod files;
mod gem;
mod ipaddr;
mod mixins;
mod network;
mod open_struct;
mod pretty;
mod resolv;
mod secure_random;
mod set;
mod streams;
mod string_scanner;
#[cfg(test)]
mod tests;
mod uri;
mod written;

pub(crate) use escapes::escape_html;
pub(crate) use files::is_real_folder;
pub(crate) use set::SET;
pub(crate) use streams::IO;
pub(crate) use written::require;

use crate::prelude::*;

/// The classes of each library.
pub(crate) static CLASSES: &[&NativeClass] = &concatenated::<{ total(LIBRARIES) }>(LIBRARIES);

static LIBRARIES: &[&[&NativeClass]] = &[
    commands::CLASSES,
    csv::CLASSES,
    digests::CLASSES,
    escapes::CLASSES,
    files::CLASSES,
    gem::CLASSES,
    ipaddr::CLASSES,
    mixins::CLASSES,
    network::CLASSES,
    open_struct::CLASSES,
    pretty::CLASSES,
    resolv::CLASSES,
    secure_random::CLASSES,
    set::CLASSES,
    streams::CLASSES,
    string_scanner::CLASSES,
    uri::CLASSES,
    written::CLASSES,
];

const fn total(lists: &[&[&NativeClass]]) -> usize {
    match lists {
        [] => 0,
        [first, rest @ ..] => first.len() + total(rest),
    }
}

const fn concatenated<const N: usize>(
    lists: &[&[&'static NativeClass]],
) -> [&'static NativeClass; N] {
    let mut all = [&OBJECT; N];
    let (mut list, mut done) = (0, 0);
    while list < lists.len() {
        all.split_at_mut(done).1.split_at_mut(lists[list].len()).0.copy_from_slice(lists[list]);
        done += lists[list].len();
        list += 1;
    }
    all
}

/// A string of plain bytes.
fn binary(bytes: impl Into<Vec<u8>>) -> Value {
    Str::new(bytes.into(), Encoding::Binary).into()
}

/// A string that is marked as US-ASCII.
fn ascii(text: String) -> Value {
    Str::new(text.into_bytes(), Encoding::Ascii).into()
}

/// The bytes of an argument that must be a string.
fn bytes_of(vm: &mut Vm<'_>, value: &Value) -> Result<Vec<u8>> {
    let bytes = vm.to_str(value)?.bytes().to_vec();
    vm.steps(bytes.len() / 64).map(|()| bytes)
}

/// An argument that gives a number of bytes.
fn length_of(vm: &mut Vm<'_>, value: &Value) -> Result<usize> {
    let length = vm.to_int(value)?;
    usize::try_from(length)
        .map_err(|_| vm.argument_error(format!("negative length {length} given")))
}

/// An instance variable, or `nil`.
fn field(vm: &mut Vm<'_>, object: &Value, name: &str) -> Result {
    Ok(vm.instance_variable(object, name)?.into())
}

/// Whether the keyword argument `name` is given and true.
fn flag(args: Args<'_>, name: &str) -> bool {
    args.keyword(name).is_some_and(|value| value.is_truthy())
}

fn regexp(vm: &mut Vm<'_>, source: &str) -> Result {
    vm.call(&REGEXP.value(), name!("new"), &[source.into()])
}

/// The error for a call that would change or ask the outside. It names the `action` and what it was
/// aimed at.
fn refuse(vm: &mut Vm<'_>, action: &str, args: Args<'_>) -> Result {
    let target =
        args.first().and_then(|target| vm.to_s(target).ok()).map(|target| format!(" `{target}`"));
    Err(vm.unsupported(format!("{action}{}", target.unwrap_or_default())))
}

/// How many bytes the first character of `text` has.
fn character_width(text: &[u8], encoding: Encoding) -> usize {
    let start =
        text[..text.len().min(4)].utf8_chunks().next().filter(|_| encoding == Encoding::Utf8);
    start.and_then(|start| start.valid().chars().next()).map_or(text.len().min(1), char::len_utf8)
}
