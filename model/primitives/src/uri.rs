//! The characters of the parts of a URI, by RFC 3986.

use crate::percent;

/// Whether `text` has only unreserved characters, sub-delimiters, escapes and those in `also`.
pub fn is_made_of(text: &str, also: &str) -> bool {
    let bytes = text.as_bytes();
    bytes.iter().enumerate().all(|(at, &byte)| match byte {
        b'%' => percent::escaped_byte(&bytes[at..]).is_some(),
        _ => {
            byte.is_ascii_alphanumeric()
                || b"-._~!$&'()*+,;=".contains(&byte)
                || also.as_bytes().contains(&byte)
        }
    })
}

/// Whether `text` can stand before the first colon.
pub fn is_scheme(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.bytes().all(|b| b.is_ascii_alphanumeric() || b"+-.".contains(&b))
}
