//! How large and deep a value may grow.

use std::cell::Cell;

use bunraku_primitives::MAX_TEXT_BYTES;

use super::{Value, deeper};
use crate::{Result, bail};

/// How deep arrays, hashes and objects may nest. Freeing a value recurses this deep.
pub const MAX_DEPTH: usize = 1000;

/// How many elements an array or hash may have, counting those of the collections in it.
pub const MAX_ELEMENTS: usize = 10_000_000;

/// Refuses a collection of more than [`MAX_ELEMENTS`].
pub fn check_elements(count: usize) -> Result<()> {
    if count > MAX_ELEMENTS {
        bail!("limit", "a value has more than the limit of {MAX_ELEMENTS} elements");
    }
    Ok(())
}

pub(crate) fn check_bytes(count: usize) -> Result<()> {
    if count > MAX_TEXT_BYTES {
        bail!("limit", "a string is longer than the limit of {MAX_TEXT_BYTES} bytes");
    }
    Ok(())
}

impl Value {
    /// Refuses a value past [`MAX_DEPTH`] or [`MAX_ELEMENTS`]. Call it on whatever is put into a
    /// new array, hash or object.
    ///
    /// Only a value that is wrapped again and again can pass the limits, so it is enough to look at
    /// a small part of it on most calls.
    #[inline]
    pub fn check_nesting(&self) -> Result<()> {
        match self {
            Value::Array(_) | Value::Hash(_) | Value::Object(_) | Value::Sensitive(_) => {
                probe(self)
            }
            _ => Ok(()),
        }
    }
}

/// How many elements an ordinary call looks at.
const GLANCE: usize = 24;

fn probe(value: &Value) -> Result<()> {
    thread_local!(static CHANCE: Cell<u32> = const { Cell::new(1) });
    // A fixed rhythm could fall in step with a loop, and always look at the harmless value in it.
    let draw = CHANCE.get().wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
    CHANCE.set(draw);
    let mut budget = if draw >> 26 == 0 { MAX_ELEMENTS } else { GLANCE };
    match walk(value, 1, &mut budget) {
        // What is both deep and full of shared parts doubles with each wrapping, so look now.
        Err(depth) if depth > GLANCE / 2 || draw >> 26 == 0 => {
            match walk(value, 1, &mut { MAX_ELEMENTS }) {
                Err(depth) if depth > MAX_DEPTH => {
                    bail!("limit", "a value is nested deeper than the limit of {MAX_DEPTH} levels")
                }
                Err(_) => check_elements(usize::MAX),
                Ok(()) => Ok(()),
            }
        }
        _ => Ok(()),
    }
}

/// Fails with the depth at which the budget or the allowed depth ran out.
fn walk(value: &Value, depth: usize, budget: &mut usize) -> Result<(), usize> {
    *budget = budget.checked_sub(1).filter(|_| depth <= MAX_DEPTH).ok_or(depth)?;
    let mut visit = |part: &Value| walk(part, depth + 1, budget);
    match value {
        Value::Array(items) => deeper(|| items.iter().try_for_each(visit)),
        Value::Hash(entries) => {
            deeper(|| entries.iter().try_for_each(|(key, value)| visit(value).and(visit(key))))
        }
        Value::Object(object) => deeper(|| object.values().iter().try_for_each(visit)),
        Value::Sensitive(secret) => visit(secret),
        _ => Ok(()),
    }
}
