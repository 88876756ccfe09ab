//! Percent-encoding.

use std::fmt::Write;

/// Escapes each byte for which `keep` is false. Bytes outside ASCII are always escaped.
pub fn encode(text: &[u8], keep: impl Fn(u8) -> bool) -> String {
    let mut encoded = String::with_capacity(text.len());
    for &byte in text {
        if byte.is_ascii() && keep(byte) {
            encoded.push(byte.into());
        } else {
            let _ = write!(encoded, "%{byte:02X}");
        }
    }
    encoded
}

/// Escapes as an HTML form does: letters, digits and `marks` stay, and a space becomes `+`.
pub fn encode_form(text: &[u8], marks: &[u8]) -> String {
    encode(text, |byte| byte.is_ascii_alphanumeric() || byte == b' ' || marks.contains(&byte))
        .replace(' ', "+")
}

/// The byte that `text` starts by escaping.
pub fn escaped_byte(text: &[u8]) -> Option<u8> {
    let [b'%', high, low, ..] = *text else { return None };
    Some((char::from(high).to_digit(16)? * 16 + char::from(low).to_digit(16)?) as u8)
}

/// Resolves the escapes, and reads `+` as `plus`. A `%` that starts no escape stays.
pub fn decode(mut text: &[u8], plus: u8) -> Vec<u8> {
    let mut decoded = Vec::with_capacity(text.len());
    while let Some(&first) = text.first() {
        let (byte, width) = escaped_byte(text)
            .map_or((if first == b'+' { plus } else { first }, 1), |byte| (byte, 3));
        decoded.push(byte);
        text = &text[width..];
    }
    decoded
}
