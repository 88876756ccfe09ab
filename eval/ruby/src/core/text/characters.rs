//! Where the characters of a string start and end.

use std::cell::Ref;
use std::ops::Range;

use crate::value::Place;
use crate::{Encoding, Str};

/// The bytes of a string, seen as characters. An invalid byte counts as one.
pub(super) struct Characters<'a> {
    pub(super) bytes: Ref<'a, [u8]>,
    /// `None` if every byte is a character.
    wide: Option<Encoding>,
    /// The string, if it is valid UTF-8 and so long that places in it are worth remembering.
    long: Option<&'a Str>,
}

const LONG: usize = 64;

impl<'a> Characters<'a> {
    pub(super) fn of(string: &'a Str) -> Characters<'a> {
        let wide = match string.encoding() {
            Encoding::Utf8 if string.is_ascii() => None,
            wide @ (Encoding::Utf8 | Encoding::Utf16Le | Encoding::Utf16Be) => Some(wide),
            _ => None,
        };
        let is_long = wide == Some(Encoding::Utf8) && string.len() > LONG;
        let long = (is_long && string.as_str().is_some()).then_some(string);
        Characters { bytes: string.bytes(), wide, long }
    }

    /// Where the character at `offset` ends.
    pub(super) fn step(&self, offset: usize) -> usize {
        offset + self.wide.map_or(1, |encoding| decode(&self.bytes[offset..], encoding).1)
    }

    /// Where each character lies.
    pub(super) fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        let at = |start| (start < self.bytes.len()).then(|| start..self.step(start));
        std::iter::successors(at(0), move |last| at(last.end))
    }

    pub(super) fn count(&self) -> usize {
        let Some(string) = self.long else { return self.index_of(self.bytes.len()) };
        let count = || self.bytes.iter().filter(|&&byte| !is_continuation(byte)).count();
        string.with_notes(|notes| *notes.count.get_or_insert_with(count))
    }

    /// Walks from the place last looked for to the first at which `measure` is `wanted` or more.
    fn seek(&self, string: &Str, wanted: usize, measure: fn(&Place) -> usize) -> Place {
        string.with_notes(|notes| {
            let place = &mut notes.place;
            if wanted < measure(place) / 2 {
                *place = Place::default();
            }
            while measure(place) > wanted {
                place.offset -= 1;
                place.index -= usize::from(!is_continuation(self.bytes[place.offset]));
            }
            while let Some(&byte) = self.bytes.get(place.offset)
                && (measure(place) < wanted || is_continuation(byte))
            {
                place.index += usize::from(!is_continuation(byte));
                place.offset += 1;
            }
            *place
        })
    }

    /// How many characters come before `offset`.
    pub(super) fn index_of(&self, offset: usize) -> usize {
        match self.wide {
            None => offset,
            _ if let Some(string) = self.long => {
                self.seek(string, offset, |place| place.offset).index
            }
            Some(Encoding::Utf8) => {
                let chunks = self.bytes[..offset].utf8_chunks();
                chunks.map(|chunk| chunk.valid().chars().count() + chunk.invalid().len()).sum()
            }
            Some(_) => self.ranges().take_while(|range| range.start < offset).count(),
        }
    }

    /// The offset `count` characters after `offset`, or the end if there are fewer.
    pub(super) fn advance(&self, mut offset: usize, mut count: usize) -> usize {
        if self.wide.is_none() {
            return offset.saturating_add(count).min(self.bytes.len());
        }
        if let (Some(string), 0) = (self.long, offset) {
            return self.seek(string, count, |place| place.index).offset;
        }
        while count > 0 && offset < self.bytes.len() {
            (offset, count) = (self.step(offset), count - 1);
        }
        offset
    }

    /// The offset of the character at `index`, which counts from the end if it is negative.
    /// Just past the last character is a place too.
    pub(super) fn offset_of(&self, index: i64) -> Option<usize> {
        let count = self.count() as i64;
        let index = if index < 0 { index + count } else { index };
        (0..=count).contains(&index).then(|| self.advance(0, index as usize))
    }
}

/// The code of the first character of `bytes`, unless it is invalid, and its length.
pub(super) fn decode(bytes: &[u8], encoding: Encoding) -> (Option<u32>, usize) {
    let Some(&first) = bytes.first() else { return (None, 1) };
    let wide = |unit: fn([u8; 2]) -> u16| {
        let units = bytes.as_chunks().0.iter().map(|&pair| unit(pair));
        match char::decode_utf16(units).next() {
            Some(Ok(c)) => (Some(c.into()), 2 * c.len_utf16()),
            _ => (None, bytes.len().min(2)),
        }
    };
    match encoding {
        Encoding::Utf8 if !first.is_ascii() => {
            let chunk = bytes[..bytes.len().min(4)].utf8_chunks().next();
            let c = chunk.and_then(|chunk| chunk.valid().chars().next());
            (c.map(u32::from), c.map_or(1, char::len_utf8))
        }
        Encoding::Ascii if !first.is_ascii() => (None, 1),
        Encoding::Utf16Le => wide(u16::from_le_bytes),
        Encoding::Utf16Be => wide(u16::from_be_bytes),
        _ => (Some(first.into()), 1),
    }
}

/// The code of each character of `string`, or `None` if it has an invalid one.
pub(super) fn code_points(string: &Str) -> Option<Vec<u32>> {
    let characters = Characters::of(string);
    characters.ranges().map(|range| decode(&characters.bytes[range], string.encoding()).0).collect()
}

/// Ruby's `valid_encoding?`.
pub(super) fn is_valid(string: &Str) -> bool {
    match string.encoding() {
        Encoding::Utf8 => string.is_ascii() || string.as_str().is_some(),
        Encoding::Ascii => string.is_ascii(),
        Encoding::Utf16Le | Encoding::Utf16Be => code_points(string).is_some(),
        Encoding::Binary | Encoding::Latin1 | Encoding::Windows1252 => true,
    }
}

fn is_continuation(byte: u8) -> bool {
    byte & 0xC0 == 0x80
}

/// Whether `offset` lies within a character of `string`.
pub(super) fn splits_character(string: &Str, offset: usize) -> bool {
    let bytes = string.bytes();
    let reaches_past = |start: usize| start + decode(&bytes[start..], Encoding::Utf8).1 > offset;
    string.encoding() == Encoding::Utf8
        && bytes.get(offset).copied().is_some_and(is_continuation)
        && (offset.saturating_sub(3)..offset).any(reaches_past)
}
