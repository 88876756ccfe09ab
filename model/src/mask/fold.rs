//! Text in a form that escaping, quoting and a change of case leave the same.

use std::ops::Range;

/// The length of the longest escape, `&#x10FFFF;`.
pub(super) const LONGEST_ESCAPE: usize = 10;

/// A byte, and the range of the original text that it stands for.
type Traced = (u8, [u32; 2]);

/// A text in lower case, without quotes and backslashes, and with each run of blanks as one.
#[derive(Default)]
pub(super) struct Folded {
    pub(super) text: String,
    origins: Vec<[u32; 2]>,
}

impl Folded {
    /// The text as it is, and with its escapes read if it may have any. Both are needed, since
    /// what looks like an escape can be part of a secret, or run into one.
    pub(super) fn views(text: &str) -> impl Iterator<Item = Folded> {
        let traced = || text.bytes().zip(0..).map(|(byte, at)| (byte, [at, at + 1]));
        let has_escapes = memchr::memchr3(b'%', b'\\', b'&', text.as_bytes()).is_some();
        let unescaped = has_escapes.then(|| unescape(traced()));
        [traced().collect()].into_iter().chain(unescaped).map(Folded::of)
    }

    fn of(traced: Vec<Traced>) -> Folded {
        let (bytes, origins): (Vec<_>, Vec<_>) = traced.into_iter().unzip();
        let (mut folded, mut at) = (Folded::default(), 0);
        for chunk in bytes.utf8_chunks() {
            for char in chunk.valid().chars() {
                let origin = [origins[at][0], origins[at + char.len_utf8() - 1][1]];
                at += char.len_utf8();
                match char {
                    '"' | '\'' | '`' | '\\' => {}
                    // A form in a URL has `+` for a blank.
                    _ if char == '+' || char.is_whitespace() => folded.push(' ', origin),
                    _ if char.is_ascii() => folded.push(char.to_ascii_lowercase(), origin),
                    _ => (char.to_uppercase().flat_map(char::to_lowercase))
                        .for_each(|char| folded.push(char, origin)),
                }
            }
            at += chunk.invalid().len();
        }
        folded
    }

    fn push(&mut self, char: char, origin: [u32; 2]) {
        // Some formats escape `$` and `%` by doubling them.
        if !(matches!(char, ' ' | '$' | '%') && self.text.ends_with(char)) {
            self.text.push(char);
            self.origins.resize(self.text.len(), origin);
        }
    }

    /// The range of the original text that a range of this one, which is not empty, stands for.
    pub(super) fn origin(&self, range: Range<usize>) -> Range<usize> {
        self.origins[range.start][0] as usize..self.origins[range.end - 1][1] as usize
    }
}

/// Reads escapes, also those that only appear once another has been read.
fn unescape(text: impl Iterator<Item = Traced>) -> Vec<Traced> {
    let (mut bytes, mut origins) = (Vec::new(), Vec::new());
    for (byte, origin) in text {
        bytes.push(byte);
        origins.push(origin);
        while let Some((start, meaning)) = last_escape(&bytes) {
            let whole = [origins[start][0], origin[1]];
            bytes.splice(start.., meaning);
            origins.truncate(start);
            origins.resize(bytes.len(), whole);
        }
    }
    bytes.into_iter().zip(origins).collect()
}

/// The start and meaning of the escape that a text ends in: one of a URL, of XML, or of a string.
fn last_escape(text: &[u8]) -> Option<(usize, Vec<u8>)> {
    let (_, before) = text.split_last()?;
    let earliest = text.len().saturating_sub(LONGEST_ESCAPE);
    let start = earliest + memchr::memrchr3(b'%', b'\\', b'&', &before[earliest..])?;
    let number = |digits: &[u8], radix| {
        let add = |sum: u32, digit: &u8| Some(sum * radix + char::from(*digit).to_digit(radix)?);
        digits.iter().try_fold(0, add)
    };
    let code = match &text[start..] {
        [b'%', digits @ ..] | [b'\\', b'x', digits @ ..] if digits.len() == 2 => {
            return Some((start, vec![number(digits, 16)? as u8]));
        }
        [b'\\', b'u', b'{', digits @ .., b'}'] | [b'&', b'#', b'x' | b'X', digits @ .., b';'] => {
            number(digits, 16)?
        }
        [b'\\', b'u', digits @ ..] if digits.len() == 4 => number(digits, 16)?,
        [b'&', b'#', digits @ .., b';'] => number(digits, 10)?,
        br"\n" | br"\r" | br"\t" => ' '.into(),
        br"\\" => '\\'.into(),
        b"&amp;" => '&'.into(),
        b"&lt;" => '<'.into(),
        b"&gt;" => '>'.into(),
        b"&quot;" | b"&apos;" => '"'.into(),
        _ => return None,
    };
    Some((start, char::from_u32(code)?.to_string().into_bytes()))
}
