//! Strings as Ruby literals.

use std::fmt::Write;
use std::sync::LazyLock;

use crate::regex::{Flags, Regex};

/// How a literal writes what is not printable ASCII.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quoting {
    /// `inspect` of UTF-8: printable characters stay, and others become `\u` escapes.
    Text,
    /// `inspect` and `dump` of bytes: `\x` escapes.
    Bytes,
    /// `dump` of UTF-8: `\x` escapes for control characters and `\u` for all beyond ASCII.
    Dump,
    /// `inspect` of another Unicode encoding: `\u` escapes for all but printable ASCII.
    Escaped,
}

/// Ruby's `String#inspect`.
pub fn inspect(text: &str) -> String {
    let mut out = String::with_capacity(text.len() + 2);
    write_quoted(&mut out, text.as_bytes(), Quoting::Text);
    out
}

/// Whether `inspect` shows `c` as it is.
pub fn is_printable(c: char) -> bool {
    static PRINTABLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::lazy(r"[[:graph:]\p{Zs}]", Flags::NONE));
    match c {
        '\0'..='\u{377}' => !c.is_control() || c == '\u{85}',
        _ => PRINTABLE.is_match(&*c.encode_utf8(&mut [0; 4])).unwrap_or(false),
    }
}

/// Appends `bytes` as a literal in double quotes.
pub fn write_quoted(out: &mut String, bytes: &[u8], quoting: Quoting) {
    out.push('"');
    for chunk in bytes.utf8_chunks() {
        let text = chunk.valid();
        for (offset, c) in text.char_indices() {
            match c {
                '"' | '\\' => out.extend(['\\', c]),
                '#' if text[offset + 1..].starts_with(['{', '$', '@']) => out.push_str("\\#"),
                ' '..='~' => out.push(c),
                '\x07'..='\r' => out.extend(['\\', char::from(b"abtnvfr"[c as usize - 7])]),
                '\x1B' => out.push_str("\\e"),
                _ if quoting == Quoting::Text && is_printable(c) => out.push(c),
                _ if quoting == Quoting::Bytes || (quoting == Quoting::Dump && c.is_ascii()) => {
                    write_bytes(out, c.encode_utf8(&mut [0; 4]).as_bytes());
                }
                '\0'..='\u{FFFF}' => _ = write!(out, "\\u{:04X}", u32::from(c)),
                _ => _ = write!(out, "\\u{{{:X}}}", u32::from(c)),
            }
        }
        write_bytes(out, chunk.invalid());
    }
    out.push('"');
}

fn write_bytes(out: &mut String, bytes: &[u8]) {
    for byte in bytes {
        let _ = write!(out, "\\x{byte:02X}");
    }
}
