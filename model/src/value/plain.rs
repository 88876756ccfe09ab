//! Plain data, which most walks through a value would leave as it is.

use std::sync::atomic::Ordering::Relaxed;

use bunraku_primitives::with_stack;

use super::tracking::Owner;
use super::{Collection, Value};

/// How much there is of plain data, at all depths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PlainSize {
    /// The arrays, hashes, keys and elements, with the value itself.
    pub values: u32,
    /// The bytes of all strings.
    pub bytes: u32,
}

/// What a collection keeps if it is not plain. No size looks like this, as each has a value.
const NOT_PLAIN: u64 = 1;

impl Value {
    /// The size of the value, if it holds only `undef`, Booleans, numbers of 64 bits and strings
    /// in UTF-8. Arrays and hashes keep the answer, so that data is gone through once for a fleet.
    #[inline]
    pub fn plain_size(&self) -> Option<PlainSize> {
        let bytes = match self.contents() {
            Value::String(text) => text.len().try_into().ok()?,
            Value::Undef | Value::Bool(_) | Value::Int(_) | Value::Float(_) => 0,
            Value::Array(items) => return size_of_parts(items, items.iter()),
            Value::Hash(entries) => {
                return size_of_parts(entries, entries.iter().flat_map(|(key, item)| [key, item]));
            }
            _ => return None,
        };
        Some(PlainSize { values: 1, bytes })
    }
}

#[inline(never)]
fn size_of_parts<'v, T>(
    whole: &Collection<T>,
    mut parts: impl Iterator<Item = &'v Value>,
) -> Option<PlainSize> {
    match Collection::size(whole).load(Relaxed) {
        0 => {}
        NOT_PLAIN => return None,
        kept => return Some(PlainSize { values: (kept >> 32) as u32, bytes: kept as u32 }),
    }
    let add = |sum: PlainSize, part: &Value| {
        let PlainSize { values, bytes } = part.plain_size()?;
        let (values, bytes) = sum.values.checked_add(values).zip(sum.bytes.checked_add(bytes))?;
        Some(PlainSize { values, bytes })
    };
    let size = with_stack(|| parts.try_fold(PlainSize { values: 1, bytes: 0 }, add));
    if !Collection::is_open_to(whole, Owner::current()) {
        let kept = size.map_or(NOT_PLAIN, |it| u64::from(it.values) << 32 | u64::from(it.bytes));
        Collection::size(whole).store(kept, Relaxed);
    }
    size
}
