//! Plain data, which most walks through a value would leave as it is.
//!
//! A fleet's nodes pass the same large data around, so such data keeps what a walk has found.

use std::sync::OnceLock;

use bunraku_primitives::with_stack;

use super::tracking::Owner;
use super::{Collection, Value};
use crate::Type;

/// How much there is of plain data, at all depths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PlainSize {
    /// The arrays, hashes, keys and elements, with the value itself.
    pub values: usize,
    /// The bytes of all strings.
    pub bytes: usize,
}

/// What is known of an array or hash of plain data that cannot change.
pub struct Notes {
    size: PlainSize,
    /// The digest that the evaluator has for it.
    pub digest: OnceLock<[u8; 8]>,
    /// Whether Hiera has anything to interpolate or decrypt in it.
    pub needs_work: OnceLock<bool>,
    /// The first types that it was found to be of.
    pub(crate) types: [OnceLock<Type>; 2],
}

/// Fewer values are quicker to go through again than to keep notes on.
const LEAST_NOTED: usize = 16;

impl Value {
    /// The size of the value, if it holds only `undef`, Booleans, numbers of 64 bits and strings
    /// in UTF-8. Its large parts have [notes](Value::notes) afterwards, unless they could change.
    #[inline]
    pub fn plain_size(&self) -> Option<PlainSize> {
        let bytes = match self.contents() {
            Value::String(text) => text.len(),
            Value::Undef | Value::Bool(_) | Value::Int(_) | Value::Float(_) => 0,
            Value::Array(items) => return size_of_parts(items, items.iter()),
            Value::Hash(entries) => {
                return size_of_parts(entries, entries.iter().flat_map(|(key, item)| [key, item]));
            }
            _ => return None,
        };
        Some(PlainSize { values: 1, bytes })
    }

    /// The notes that the value has, if any.
    #[inline]
    pub fn notes(&self) -> Option<&Notes> {
        match self {
            Value::Array(items) => Collection::notes(items).get(),
            Value::Hash(entries) => Collection::notes(entries).get(),
            _ => None,
        }
    }
}

#[inline(never)]
fn size_of_parts<'v, T>(
    whole: &Collection<T>,
    mut parts: impl Iterator<Item = &'v Value>,
) -> Option<PlainSize> {
    if let Some(notes) = Collection::notes(whole).get() {
        return Some(notes.size);
    }
    let add = |sum: PlainSize, part: &Value| {
        let PlainSize { values, bytes } = part.plain_size()?;
        let (values, bytes) = sum.values.checked_add(values).zip(sum.bytes.checked_add(bytes))?;
        Some(PlainSize { values, bytes })
    };
    let size = with_stack(|| parts.try_fold(PlainSize { values: 1, bytes: 0 }, add))?;
    if size.values >= LEAST_NOTED && !Collection::is_open_to(whole, Owner::current()) {
        let (digest, needs_work, types) = Default::default();
        Collection::notes(whole)
            .get_or_init(|| Box::new(Notes { size, digest, needs_work, types }));
    }
    Some(size)
}
