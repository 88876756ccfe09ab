//! `Shellwords`: the quoting of the Bourne shell.

use crate::prelude::*;

pub(super) static SHELLWORDS: NativeClass =
    NativeClass::module("Shellwords").functions(&[&FUNCTIONS]).class_methods(&[&SHORT_NAMES]);
pub(super) static STRING_ADDITIONS: NativeClass =
    NativeClass::reopen(&STRING).methods(&[&STRING_METHODS]);
pub(super) static ARRAY_ADDITIONS: NativeClass =
    NativeClass::reopen(&ARRAY).methods(&[&ARRAY_METHODS]);

methods! {
    static FUNCTIONS for Value;
    "shellescape" (1) => |vm, _, args| escape(vm, &args[0]),
    "shelljoin" (1) => |vm, _, args| join(vm, &args[0]),
    "shellsplit" | "shellwords" (1) => |vm, _, args| split(vm, &args[0]),
}

methods! {
    static SHORT_NAMES for Value;
    "escape" (1) => |vm, _, args| escape(vm, &args[0]),
    "join" (1) => |vm, _, args| join(vm, &args[0]),
    "split" (1) => |vm, _, args| split(vm, &args[0]),
}

methods! {
    static STRING_METHODS for Value;
    "shellescape" (0) => |vm, this, _| escape(vm, this),
    "shellsplit" (0) => |vm, this, _| split(vm, this),
}

methods! {
    static ARRAY_METHODS for Value;
    "shelljoin" (0) => |vm, this, _| join(vm, this),
}

fn escape(vm: &mut Vm<'_>, word: &Value) -> Result {
    let word = vm.to_s(word)?;
    if vm.has(Change::NoNullInShellWords) && word.bytes().contains(&0) {
        return Err(vm.argument_error("NUL character"));
    }
    let is_bytes = word.encoding() == Encoding::Binary;
    let mut escaped = if word.is_empty() { b"''".to_vec() } else { Vec::with_capacity(word.len()) };
    for &byte in word.bytes().iter() {
        let continues_character = !is_bytes && byte & 0xc0 == 0x80;
        match byte {
            b'\n' => escaped.extend_from_slice(b"'\n'"),
            _ if byte.is_ascii_alphanumeric()
                || b"_-.,:/@".contains(&byte)
                || byte == b'+' && vm.has(Change::NewerEscapes)
                || continues_character =>
            {
                escaped.push(byte)
            }
            _ => escaped.extend_from_slice(&[b'\\', byte]),
        }
    }
    vm.check_bytes(escaped.len()).map(|()| Str::new(escaped, word.encoding()).into())
}

fn join(vm: &mut Vm<'_>, words: &Value) -> Result {
    let escaper = Proc::native(1, |vm, word| escape(vm, &word.at(0)));
    let escaped = vm.call_with(words, name!("map"), Args::default().with_block(Some(&escaper)))?;
    vm.call(&escaped, name!("join"), &[" ".into()])
}

fn split(vm: &mut Vm<'_>, line: &Value) -> Result {
    let text = vm.to_str(line)?;
    let words = words(&text.bytes());
    let Some(words) = words else {
        let shown = vm.show(line);
        return Err(vm.argument_error(format!("Unmatched quote: {shown}")));
    };
    Ok(words.into_iter().map(|word| Str::new(word, text.encoding())).collect())
}

/// `None` if a quote is left open.
fn words(line: &[u8]) -> Option<Vec<Vec<u8>>> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<Vec<u8>>, None);
    let mut bytes = line.iter().copied().peekable();
    while let Some(byte) = bytes.next() {
        let literal = match (byte, quote) {
            (b' ' | b'\t'..=b'\r', None) => {
                words.extend(word.take());
                continue;
            }
            (b'"' | b'\'', _) if quote.is_none_or(|open| open == byte) => {
                quote = quote.xor(Some(byte));
                None
            }
            (b'\\', None) => bytes.next_if(|&next| next != b'\n').or(Some(byte)),
            (b'\\', Some(b'"')) => bytes.next_if(|next| b"$`\"\\\n".contains(next)).or(Some(byte)),
            _ => Some(byte),
        };
        word.get_or_insert_default().extend(literal);
    }
    words.extend(word);
    quote.is_none().then_some(words)
}
