//! Base64 as Ruby reads it.

use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};
use base64::{Engine, alphabet};

/// Decodes as `unpack('m')` does: other characters are skipped, and padding ends the text.
pub fn decode_leniently(text: &[u8]) -> Vec<u8> {
    const LENIENT: GeneralPurpose =
        GeneralPurpose::new(&alphabet::STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));
    let mut digits = Vec::with_capacity(text.len());
    for &byte in text {
        match byte {
            b'=' if digits.len() % 4 >= 2 => break,
            b'+' | b'/' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => digits.push(byte),
            _ => {}
        }
    }
    // A last digit on its own holds no whole byte.
    digits.truncate(digits.len() - usize::from(digits.len() % 4 == 1));
    LENIENT.decode(digits).unwrap_or_default()
}

#[test]
fn an_equals_sign_is_padding_only_where_padding_can_stand() {
    assert_eq!(decode_leniently(b"=YW J\nj=ZA==ZQ"), b"abcd");
}
