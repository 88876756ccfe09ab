//! The operations on strings that Puppet's built-in functions share with Ruby.

mod case;
mod inspect;
mod succ;

use std::ops::Range;

pub use case::{Case, capitalize, downcase, fold, has_newer_case, swapcase, upcase};
pub use inspect::{Quoting, inspect, is_printable, write_quoted};
pub use succ::{succ, succ_bytes};

/// Whether Ruby counts `byte` as white space. Unlike Rust, it includes the vertical tab.
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b'\t'..=b'\r' | b' ')
}

/// Whether `\w` matches `byte`: an ASCII letter, a digit or `_`.
#[inline]
pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The part of `bytes` that is left without white space and NULs at its start, its end or both.
pub fn strip_range(bytes: &[u8], left: bool, right: bool) -> Range<usize> {
    let blank = |byte: &&u8| **byte == 0 || is_space(**byte);
    let start = if left { bytes.iter().take_while(blank).count() } else { 0 };
    let trailing = if right { bytes[start..].iter().rev().take_while(blank).count() } else { 0 };
    start..bytes.len() - trailing
}

/// Ruby's `strip`.
pub fn strip(text: &str) -> &str {
    &text[strip_range(text.as_bytes(), true, true)]
}

/// Ruby's `lstrip`.
pub fn lstrip(text: &str) -> &str {
    &text[strip_range(text.as_bytes(), true, false)]
}

/// Ruby's `rstrip`.
pub fn rstrip(text: &str) -> &str {
    &text[strip_range(text.as_bytes(), false, true)]
}

/// How many of `bytes` are left without one line ending.
pub fn chomp_length(bytes: &[u8]) -> usize {
    match bytes {
        [rest @ .., b'\r', b'\n'] | [rest @ .., b'\n' | b'\r'] => rest.len(),
        _ => bytes.len(),
    }
}

/// Ruby's `chomp`: `text` without one line ending.
pub fn chomp(text: &str) -> &str {
    &text[..chomp_length(text.as_bytes())]
}

/// Ruby's `chop`: `text` without its last character, or its last `\r\n`.
pub fn chop(text: &str) -> &str {
    text.strip_suffix("\r\n").or_else(|| text.strip_suffix(|_| true)).unwrap_or(text)
}

/// The characters of `bytes`. A byte that is part of no character is an
/// `Err` of its own.
pub fn decode(bytes: &[u8]) -> impl Iterator<Item = Result<char, u8>> + '_ {
    bytes.utf8_chunks().flat_map(|chunk| {
        chunk.valid().chars().map(Ok).chain(chunk.invalid().iter().copied().map(Err))
    })
}

/// Appends `c` as UTF-8.
pub fn push_char(out: &mut Vec<u8>, c: char) {
    out.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trims_as_ruby_does() {
        assert_eq!(strip("\0\x0B a\u{a0}\0 "), "a\u{a0}");
        assert_eq!(["a\r\n", "a\n\r", "a"].map(chomp), ["a", "a\n", "a"]);
        assert_eq!(["a\r\n", "aé", ""].map(chop), ["a", "a", ""]);
    }

    #[test]
    fn maps_case_without_regard_to_context() {
        assert_eq!(["ßǆΣ ΑΣ", "ǆa", "ﬁa"].map(capitalize), ["Ssǆσ ασ", "ǅa", "Fia"]);
        assert_eq!(swapcase("ǅaB"), "dŽAb");
    }

    #[test]
    fn quotes_what_could_not_be_read_back() {
        assert_eq!(
            inspect("é\x7F\x1B#{#a\u{2028}\u{10FFFF}"),
            r#""é\u007F\e\#{#a\u2028\u{10FFFF}""#
        );
    }

    #[test]
    fn successors_carry_across_letters_and_digits() {
        let texts = ["az", "Zz", "a9", "1.9.9", "a-9", "1.z", "-", "", "zz99", "***"];
        let next = ["ba", "AAa", "b0", "2.0.0", "a-10", "1.aa", ".", "", "aaa00", "**+"];
        assert_eq!(texts.map(succ), next);
    }
}
