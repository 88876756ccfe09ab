//! Strings: mutable bytes with an encoding.

use std::borrow::Cow;
use std::cell::{Cell, Ref, RefCell, RefMut};
use std::cmp::Ordering;
use std::fmt;
use std::ops::Deref;
use std::rc::Rc;

use bunraku_primitives::allowance::spend_on_text;

use super::{Header, in_place};
use crate::{Result, Vm};

/// How the bytes of a string are read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Encoding {
    /// UTF-8.
    #[default]
    Utf8,
    /// ASCII-8BIT: plain bytes.
    Binary,
    /// US-ASCII.
    Ascii,
    /// ISO-8859-1.
    Latin1,
    /// Windows-1252.
    Windows1252,
    /// UTF-16LE.
    Utf16Le,
    /// UTF-16BE.
    Utf16Be,
}

/// A Ruby String.
#[derive(Clone)]
pub struct Str(Rc<Data>);

#[repr(C)]
struct Data {
    header: Header,
    encoding: Cell<Encoding>,
    /// Whether all bytes are ASCII, if that has been found out since they last changed.
    is_ascii: Cell<Option<bool>>,
    bytes: RefCell<Bytes>,
    notes: Cell<Option<Box<Notes>>>,
}

/// What has been found out about a long string since it last changed.
#[derive(Default)]
pub(crate) struct Notes {
    /// A frozen copy, which all matches in the string share.
    snapshot: Option<Str>,
    /// The number of characters.
    pub(crate) count: Option<usize>,
    /// The character that was last looked for, since the next is mostly near it.
    pub(crate) place: Place,
}

/// Where a character starts.
#[derive(Clone, Copy, Default)]
pub(crate) struct Place {
    pub(crate) index: usize,
    pub(crate) offset: usize,
}

const INLINE: usize = 30;

/// Most strings are short and never change, and so need no second allocation.
enum Bytes {
    Inline(u8, [u8; INLINE]),
    Owned(Vec<u8>),
    /// Known to be valid UTF-8.
    Valid(String),
}

impl Bytes {
    #[inline]
    fn as_slice(&self) -> &[u8] {
        match self {
            Bytes::Inline(length, bytes) => &bytes[..usize::from(*length)],
            Bytes::Owned(bytes) => bytes,
            Bytes::Valid(text) => text.as_bytes(),
        }
    }

    #[inline]
    fn as_vec(&mut self) -> &mut Vec<u8> {
        match self {
            Bytes::Owned(bytes) => bytes,
            Bytes::Valid(text) => {
                *self = Bytes::Owned(std::mem::take(text).into_bytes());
                self.as_vec()
            }
            Bytes::Inline(..) => {
                let mut bytes = Vec::with_capacity(4 * INLINE);
                bytes.extend_from_slice(self.as_slice());
                *self = Bytes::Owned(bytes);
                self.as_vec()
            }
        }
    }
}

/// The text of a string, with invalid bytes replaced.
pub enum Text<'a> {
    Valid(Ref<'a, str>),
    Repaired(String),
}

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        match self {
            Text::Valid(text) => text,
            Text::Repaired(text) => text,
        }
    }
}

impl Str {
    /// Up to so many bytes, a copy needs no second allocation.
    pub(crate) const INLINE: usize = INLINE;

    /// A string that takes over `bytes`.
    #[inline]
    pub fn new(bytes: Vec<u8>, encoding: Encoding) -> Str {
        Str::of(bytes.len(), || Bytes::Owned(bytes), encoding)
    }

    /// A string with a copy of `bytes`.
    #[inline]
    pub fn copied(bytes: &[u8], encoding: Encoding) -> Str {
        if bytes.len() > INLINE {
            return Str::new(bytes.to_vec(), encoding);
        }
        let string =
            Str::of(bytes.len(), || Bytes::Inline(bytes.len() as u8, [0; INLINE]), encoding);
        if let Bytes::Inline(_, inline) = &mut *string.0.bytes.borrow_mut() {
            inline[..bytes.len()].copy_from_slice(bytes);
        }
        string
    }

    /// Spares [`Str::is_ascii`] from finding out.
    #[inline]
    pub(crate) fn known_as_ascii(self, is_ascii: bool) -> Str {
        self.0.is_ascii.set(Some(is_ascii));
        self
    }

    #[inline(always)]
    fn of(length: usize, bytes: impl FnOnce() -> Bytes, encoding: Encoding) -> Str {
        Str(in_place(|| Data {
            header: Header::weighing(length),
            encoding: Cell::new(encoding),
            is_ascii: Cell::new(None),
            bytes: RefCell::new(bytes()),
            notes: Cell::new(None),
        }))
    }

    /// A new, unfrozen string with the same bytes and encoding.
    pub fn copy(&self) -> Str {
        Str::copied(&self.bytes(), self.encoding())
    }

    /// This string if nothing else refers to it, and otherwise a copy.
    pub(crate) fn unshared(self) -> Str {
        if Rc::strong_count(&self.0) == 1 { self } else { self.copy() }
    }

    /// The bytes. While they are held, Ruby code that changes the string gets an exception.
    #[inline]
    pub fn bytes(&self) -> Ref<'_, [u8]> {
        Ref::map(self.0.bytes.borrow(), Bytes::as_slice)
    }

    /// The bytes as text, if they are valid UTF-8.
    #[inline]
    pub fn as_str(&self) -> Option<Ref<'_, str>> {
        if let Ok(mut held) = self.0.bytes.try_borrow_mut()
            && let Bytes::Owned(bytes) = &mut *held
        {
            let checked = String::from_utf8(std::mem::take(bytes));
            *held = checked.map_or_else(|invalid| Bytes::Owned(invalid.into_bytes()), Bytes::Valid);
        }
        Ref::filter_map(self.0.bytes.borrow(), |bytes| match bytes {
            Bytes::Valid(text) => Some(text.as_str()),
            unchecked => str::from_utf8(unchecked.as_slice()).ok(),
        })
        .ok()
    }

    /// The string as it is now, in a form that Ruby code cannot change.
    pub(crate) fn snapshot(&self) -> Str {
        let frozen_copy = || {
            let copy = self.copy();
            copy.header().freeze();
            copy
        };
        match self.len() {
            _ if self.is_frozen() => self.clone(),
            ..=INLINE => frozen_copy(),
            _ => self.with_notes(|notes| notes.snapshot.get_or_insert_with(frozen_copy).clone()),
        }
    }

    pub(crate) fn with_notes<T>(&self, work: impl FnOnce(&mut Notes) -> T) -> T {
        let mut notes = self.0.notes.take().unwrap_or_default();
        let result = work(&mut notes);
        self.0.notes.set(Some(notes));
        result
    }

    /// Ruby's `<=>`. The same bytes can differ by their encodings.
    pub(crate) fn order(&self, other: &Str) -> Ordering {
        spend_on_text(self.len());
        let rank = |string: &Str| (string.encoding() != Encoding::Binary, string.encoding() as u8);
        let by_encoding =
            || if self.is_ascii() { Ordering::Equal } else { rank(self).cmp(&rank(other)) };
        self.bytes().cmp(&other.bytes()).then_with(by_encoding)
    }

    /// The bytes as text, with a replacement character for any that are not valid UTF-8.
    pub fn text(&self) -> Text<'_> {
        let repaired = || Text::Repaired(Cow::into_owned(String::from_utf8_lossy(&self.bytes())));
        self.as_str().map_or_else(repaired, Text::Valid)
    }

    /// The bytes, to change them. Drop them before reading any string that may be this one, and
    /// before running Ruby code.
    #[inline]
    pub fn modify(&self, vm: &mut Vm<'_>) -> Result<RefMut<'_, Vec<u8>>> {
        if !self.0.header.begin_change(vm.heap) {
            return Err(vm.frozen_error(&self.into()));
        }
        self.0.is_ascii.set(None);
        self.0.notes.take();
        match self.0.bytes.try_borrow_mut() {
            Ok(bytes) => Ok(RefMut::map(bytes, Bytes::as_vec)),
            Err(_) => Err(vm.runtime_error("string modified")),
        }
    }

    /// Adds the bytes of `piece`, which may be this string, without regard to encodings.
    #[inline]
    pub(crate) fn append(&self, vm: &mut Vm<'_>, piece: &Str) -> Result<()> {
        let is_ascii = self.0.is_ascii.get().map(|so_far| so_far && piece.is_ascii());
        if Rc::ptr_eq(&self.0, &piece.0) {
            self.modify(vm)?.extend_from_within(..);
        } else {
            self.modify(vm)?.extend_from_slice(&piece.bytes());
        }
        self.0.is_ascii.set(is_ascii);
        Ok(())
    }

    /// Whether no byte is above 127. Only the first call after a change reads the bytes.
    #[inline]
    pub fn is_ascii(&self) -> bool {
        let is_ascii = self.0.is_ascii.get().unwrap_or_else(|| self.bytes().is_ascii());
        self.0.is_ascii.set(Some(is_ascii));
        is_ascii
    }

    /// The number of bytes.
    #[inline]
    pub fn len(&self) -> usize {
        self.bytes().len()
    }

    /// Whether there are no bytes.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How the bytes are read.
    #[inline]
    pub fn encoding(&self) -> Encoding {
        self.0.encoding.get()
    }

    /// Changes how the bytes are read, without asking whether the string is frozen.
    pub fn set_encoding(&self, encoding: Encoding) {
        if self.0.encoding.replace(encoding) != encoding {
            self.0.notes.take();
        }
    }

    /// Whether the string cannot be changed.
    pub fn is_frozen(&self) -> bool {
        self.0.header.is_frozen()
    }

    #[inline(always)]
    pub(super) fn holders(&self) -> usize {
        Rc::strong_count(&self.0)
    }

    #[inline]
    pub(crate) fn header(&self) -> &Header {
        &self.0.header
    }
}

/// Ruby's `==`: the same bytes, which mean the same.
impl PartialEq for Str {
    #[inline(always)]
    fn eq(&self, other: &Str) -> bool {
        Rc::ptr_eq(&self.0, &other.0) || self.has_text_of(other)
    }
}

impl Str {
    #[inline]
    fn has_text_of(&self, other: &Str) -> bool {
        let bytes = self.bytes();
        spend_on_text(bytes.len());
        *bytes == *other.bytes() && (self.encoding() == other.encoding() || bytes.is_ascii())
    }
}

impl From<&str> for Str {
    #[inline]
    fn from(text: &str) -> Str {
        Str::copied(text.as_bytes(), Encoding::Utf8)
    }
}

impl From<String> for Str {
    #[inline]
    fn from(text: String) -> Str {
        Str::of(text.len(), || Bytes::Valid(text), Encoding::Utf8)
    }
}

/// A string that is marked as UTF-8.
impl From<Vec<u8>> for Str {
    #[inline]
    fn from(bytes: Vec<u8>) -> Str {
        Str::new(bytes, Encoding::Utf8)
    }
}

impl fmt::Display for Str {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text())
    }
}
