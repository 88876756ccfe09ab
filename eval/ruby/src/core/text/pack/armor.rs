//! Bytes as lines of text: base64, uuencode and quoted-printable.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

/// Base64 in lines of `width` bytes each, or without line ends if that is 0.
pub(super) fn write_base64(bytes: &[u8], width: usize, out: &mut Vec<u8>) {
    for line in bytes.chunks(if width == 0 { usize::MAX } else { width }) {
        out.extend(STANDARD.encode(line).bytes().chain((width > 0).then_some(b'\n')));
    }
}

pub(super) fn read_strict_base64(text: &[u8]) -> Option<Vec<u8>> {
    STANDARD.decode(text).ok()
}

pub(super) fn write_uuencoded(bytes: &[u8], width: usize, out: &mut Vec<u8>) {
    let digit = |bits: u32| if bits & 63 == 0 { b'`' } else { b' ' + (bits & 63) as u8 };
    for line in bytes.chunks(width) {
        out.push(b' ' + line.len() as u8);
        for group in line.chunks(3) {
            let word =
                (0..3).fold(0, |word, at| word << 8 | u32::from(*group.get(at).unwrap_or(&0)));
            out.extend([18, 12, 6, 0].map(|shift| digit(word >> shift)));
        }
        out.push(b'\n');
    }
}

pub(super) fn read_uuencoded(text: &[u8]) -> Vec<u8> {
    let value = |digit: u8| u32::from(digit.wrapping_sub(b' ') & 63);
    let mut out = Vec::new();
    for line in text.split(|&byte| byte == b'\n') {
        let [length @ b'!'..b'a', digits @ ..] = line else { break };
        let end = out.len() + value(*length) as usize;
        for group in digits.chunks(4) {
            let word =
                (0..4).fold(0, |word, at| word << 6 | value(*group.get(at).unwrap_or(&b' ')));
            out.extend_from_slice(&word.to_be_bytes()[1..]);
        }
        out.resize(end, 0);
    }
    out
}

pub(super) fn write_quoted_printable(bytes: &[u8], width: usize, out: &mut Vec<u8>) {
    let mut line_start = out.len();
    for &byte in bytes {
        match byte {
            b'\n' if out.len() > line_start && matches!(out.last(), Some(b' ' | b'\t')) => {
                out.extend_from_slice(b"=\n\n");
            }
            b'\n' | b'\t' | b' '..=b'<' | b'>'..=b'~' => out.push(byte),
            _ => out.extend(format!("={byte:02X}").bytes()),
        }
        if byte != b'\n' && out.len() - line_start > width {
            out.extend_from_slice(b"=\n");
        }
        if out.ends_with(b"\n") {
            line_start = out.len();
        }
    }
    if out.len() > line_start {
        out.extend_from_slice(b"=\n");
    }
}

/// Reads quoted-printable text. From a broken escape on, the text stays as it is.
pub(super) fn read_quoted_printable(mut text: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len());
    loop {
        text = match text {
            [b'=', b'\n', rest @ ..] | [b'=', b'\r', b'\n', rest @ ..] => rest,
            [b'=', high, low, rest @ ..] if let Ok(byte) = hex::decode([*high, *low]) => {
                out.extend(byte);
                rest
            }
            [b'=', ..] | [] => return [&out, text].concat(),
            [byte, rest @ ..] => {
                out.push(*byte);
                rest
            }
        };
    }
}
