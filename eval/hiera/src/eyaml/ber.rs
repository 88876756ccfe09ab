//! ASN.1 in the basic encoding rules. OpenSSL writes their strict subset, but eyaml on JRuby leaves
//! lengths open and cuts strings into pieces.

use winnow::Parser;
use winnow::binary::u8 as byte;
use winnow::combinator::{eof, fail, repeat_till};
use winnow::error::EmptyError;
use winnow::token::take;

/// Far more levels than an envelope has.
const MAX_DEPTH: usize = 64;
const CONSTRUCTED: u8 = 0x20;
const LONG_LENGTH: u8 = 0x80;

/// One value, which has either bytes or parts.
pub(super) struct Element<'a> {
    pub tag: u8,
    bytes: &'a [u8],
    pub parts: Vec<Element<'a>>,
}

impl<'a> Element<'a> {
    /// The value that `bytes` start with.
    pub fn parse(mut bytes: &'a [u8]) -> Option<Element<'a>> {
        element(&mut bytes, 0).ok()
    }

    /// The bytes of the value, with the pieces of a string joined.
    pub fn content(&self) -> Vec<u8> {
        self.bytes.iter().copied().chain(self.parts.iter().flat_map(Element::content)).collect()
    }
}

fn element<'a>(input: &mut &'a [u8], depth: usize) -> Result<Element<'a>, EmptyError> {
    let part = |input: &mut &'a [u8]| element(input, depth + 1);
    let (tag, length) = (byte, length).parse_next(input)?;
    let (parts, _) = match length {
        Some(length) if tag & CONSTRUCTED == 0 => {
            return take(length)
                .map(|bytes| Element { tag, bytes, parts: Vec::new() })
                .parse_next(input);
        }
        _ if tag & CONSTRUCTED == 0 || depth == MAX_DEPTH => return fail(input),
        Some(length) => take(length).and_then(repeat_till(0.., part, eof)).parse_next(input)?,
        None => repeat_till(0.., part, &[0, 0][..]).parse_next(input)?,
    };
    Ok(Element { tag, bytes: &[], parts })
}

/// The length of a value, or `None` if two zeros end it.
fn length(input: &mut &[u8]) -> Result<Option<usize>, EmptyError> {
    let number = |digits: &[u8]| {
        digits.iter().try_fold(0_usize, |sum, &digit| Some(sum.checked_mul(256)? + digit as usize))
    };
    match byte(input)? {
        LONG_LENGTH => Ok(None),
        short @ ..LONG_LENGTH => Ok(Some(short.into())),
        long => take(long - LONG_LENGTH).verify_map(number).map(Some).parse_next(input),
    }
}
