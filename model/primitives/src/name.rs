//! Interned names.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;

use once_cell::race::OnceRef;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smol_str::SmolStr;

/// A map keyed by names.
pub type NameMap<T> = FxHashMap<Name, T>;
/// A set of names.
pub type NameSet = FxHashSet<Name>;

/// The name of a variable, class, attribute, function or method.
///
/// A name is one word that copies, compares and hashes without reading its text. The text is kept
/// until the process ends, so data that differs from node to node does not belong here.
#[derive(Clone, Copy)]
pub struct Name(&'static &'static str);

/// A name in the table, and the places of those whose hashes start like its own.
struct Entry {
    text: &'static str,
    next: [Slot; 4],
}

type Slot = OnceRef<'static, Entry>;

/// All names. Nothing in it ever moves, so threads that parse side by side wait for no lock.
static ALL: [Slot; 1 << 14] = [const { OnceRef::new() }; _];

/// The entry for `text`. `enter` gives what is in each place on the way to it.
#[inline]
fn search(text: &str, enter: impl Fn(&Slot) -> Option<&'static Entry>) -> Option<Name> {
    let mut hash = FxBuildHasher.hash_one(text) as usize;
    let mut slot = &ALL[hash % ALL.len()];
    loop {
        let entry = enter(slot)?;
        if entry.text == text {
            return Some(Name(&entry.text));
        }
        hash = hash.rotate_left(2);
        slot = &entry.next[hash % entry.next.len()];
    }
}

impl Name {
    /// Interns `text`.
    pub fn new(text: &str) -> Name {
        let make =
            || &*Box::leak(Box::new(Entry { text: Box::leak(text.into()), next: <_>::default() }));
        search(text, |slot| Some(slot.get_or_init(make))).expect("each place is filled")
    }

    /// The name with this text, if anything has it. This keeps nothing, so it suits a node's data.
    pub fn find(text: &str) -> Option<Name> {
        search(text, OnceRef::get)
    }

    /// The text of the name.
    #[inline]
    pub fn as_str(self) -> &'static str {
        self.0
    }
}

/// What stands before and after the first `::`. On a short text it is much quicker than a search.
#[inline]
pub fn split_first_segment(name: &str) -> Option<(&str, &str)> {
    let at = name.as_bytes().windows(2).position(|pair| pair == b"::")?;
    Some((&name[..at], &name[at + 2..]))
}

/// Like [`split_first_segment`], at the last `::`.
#[inline]
pub fn split_last_segment(name: &str) -> Option<(&str, &str)> {
    let at = name.as_bytes().windows(2).rposition(|pair| pair == b"::")?;
    Some((&name[..at], &name[at + 2..]))
}

/// The [`Name`] of a string literal, interned once.
#[macro_export]
macro_rules! name {
    ($text:literal) => {{
        static NAME: std::sync::OnceLock<$crate::Name> = std::sync::OnceLock::new();
        *NAME.get_or_init(|| $crate::Name::new($text))
    }};
}

impl PartialEq for Name {
    #[inline]
    fn eq(&self, other: &Name) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Name {}

impl Hash for Name {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Name) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Name {
    fn cmp(&self, other: &Name) -> std::cmp::Ordering {
        self.as_str().cmp(other.as_str())
    }
}

impl Deref for Name {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.0
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Name {
        Name::new(text)
    }
}

impl From<Name> for SmolStr {
    #[inline]
    fn from(name: Name) -> SmolStr {
        SmolStr::new_static(name.as_str())
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Name {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Name {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Name, D::Error> {
        String::deserialize(deserializer).map(|text| Name::new(&text))
    }
}
