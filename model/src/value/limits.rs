//! How large and deep a value may grow.

use std::cell::Cell;
use std::sync::Arc;

use bunraku_primitives::{MAX_TEXT_BYTES, allowance, with_stack};
use rustc_hash::FxHashMap;

use super::{Collection, Value};
use crate::{Result, bail};

/// How deep arrays, hashes and objects may nest. Freeing a value recurses this deep.
pub const MAX_DEPTH: usize = 1000;

/// How many elements an array or hash may have.
pub const MAX_ELEMENTS: usize = 10_000_000;

/// How many elements a value may have at all depths, where a shared part counts each time.
/// Printing or checking a value takes this many steps.
pub const MAX_UNFOLDED: usize = 100_000_000;

/// How many elements a type that is made of others counts as, since work on types costs more.
const TYPE_WEIGHT: usize = 100;

/// Roughly how many elements [`Value::check_nesting`] looks at for each call, on average.
const STEPS_PER_CALL: usize = 16;

/// Refuses a collection of more than [`MAX_ELEMENTS`].
pub fn check_elements(count: usize) -> Result<()> {
    allowance::spend(0);
    if count > MAX_ELEMENTS {
        bail!(Limit, "a value has more than the limit of {MAX_ELEMENTS} elements");
    }
    Ok(())
}

/// Refuses a string of more than [`MAX_TEXT_BYTES`].
pub fn check_bytes(count: usize) -> Result<()> {
    allowance::spend(0);
    if count > MAX_TEXT_BYTES {
        bail!(Limit, "a string is longer than the limit of {MAX_TEXT_BYTES} bytes");
    }
    Ok(())
}

impl Value {
    /// Counts one pass over the value, short of what its elements hold.
    #[inline]
    pub(super) fn spend(&self) {
        allowance::spend_on_text(match self {
            Value::String(text) => text.len(),
            Value::RawString(bytes) | Value::Binary(bytes) => bytes.len(),
            Value::Array(items) => items.len() * size_of::<Value>(),
            Value::Hash(entries) => entries.len() * size_of::<[Value; 2]>(),
            _ => 0,
        });
    }

    /// Refuses a value past [`MAX_DEPTH`] or [`MAX_UNFOLDED`]. Call it on whatever is put into a
    /// new array, hash or object.
    ///
    /// After measuring a large value it lets a number of calls pass, so that a loop does not take
    /// quadratic time. Only a value that is wrapped again and again can do harm, and that is
    /// caught.
    #[inline]
    pub fn check_nesting(&self) -> Result<()> {
        match self {
            Value::Array(_) | Value::Hash(_) | Value::Object(_) | Value::Sensitive(_) => {
                sample(self)
            }
            _ => Ok(()),
        }
    }
}

#[derive(Clone, Copy)]
struct Sampling {
    /// How many calls are still let through.
    pause: usize,
    /// Varies the pauses, so that they cannot fall in step with a loop.
    chance: u32,
}

const START: Sampling = Sampling { pause: 0, chance: 1 };

thread_local!(static SAMPLING: Cell<Sampling> = const { Cell::new(START) });

/// Makes [`Value::check_nesting`] independent of what this thread did before. A compile starts with
/// it.
#[doc(hidden)]
pub fn restart_nesting_checks() {
    SAMPLING.set(START);
}

pub(super) fn sample(value: &Value) -> Result<()> {
    let Sampling { pause, chance } = SAMPLING.get();
    if let Some(pause) = pause.checked_sub(1) {
        SAMPLING.set(Sampling { pause, chance });
        return Ok(());
    }
    let mut survey = Survey::default();
    survey.measure(value, 1)?;
    let chance = chance.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
    let longest = (survey.steps / STEPS_PER_CALL).min(MAX_DEPTH);
    SAMPLING.set(Sampling { pause: (chance >> 16) as usize % (longest + 1), chance });
    Ok(())
}

#[derive(Clone, Copy, Default)]
struct Extent {
    depth: usize,
    elements: usize,
}

#[derive(Default)]
struct Survey {
    steps: usize,
    /// The collections that have been measured, by address, since one may appear many times.
    known: FxHashMap<usize, Extent>,
}

impl Survey {
    fn measure(&mut self, value: &Value, level: usize) -> Result<Extent> {
        self.steps += 1;
        let value = value.contents();
        let (address, is_shared) = match value {
            Value::Array(items) => (Collection::address(items), Collection::is_shared(items)),
            Value::Hash(entries) => (Collection::address(entries), Collection::is_shared(entries)),
            Value::Object(object) => (Arc::as_ptr(object).addr(), Arc::strong_count(object) > 1),
            Value::Sensitive(secret) => (Arc::as_ptr(secret).addr(), Arc::strong_count(secret) > 1),
            Value::Type(ty) if ty.parts().next().is_some() => {
                (std::ptr::from_ref(ty.kind()).addr(), true)
            }
            _ => return Ok(Extent { depth: 0, elements: 1 }),
        };
        let extent = match self.known.get(&address) {
            Some(extent) => *extent,
            None if level > MAX_DEPTH => Extent { depth: 1, elements: 1 },
            None => with_stack(|| self.measure_parts(value, level))?,
        };
        if level - 1 + extent.depth > MAX_DEPTH {
            bail!(Limit, "a value is nested deeper than the limit of {MAX_DEPTH} levels");
        }
        if extent.elements > MAX_UNFOLDED {
            bail!(
                Limit,
                "a value holds more than the limit of {MAX_UNFOLDED} elements at all depths"
            );
        }
        if is_shared && level > 1 && extent.elements > STEPS_PER_CALL {
            self.known.insert(address, extent);
        }
        Ok(extent)
    }

    fn measure_parts(&mut self, value: &Value, level: usize) -> Result<Extent> {
        let add = |sum: Extent, part: &Value| {
            let part = self.measure(part, level + 1)?;
            Ok(Extent {
                depth: sum.depth.max(part.depth + 1),
                elements: sum.elements + part.elements,
            })
        };
        let empty = Extent { depth: 1, elements: 1 };
        match value {
            Value::Array(items) => items.iter().try_fold(empty, add),
            Value::Hash(entries) => {
                entries.iter().flat_map(|(key, value)| [key, value]).try_fold(empty, add)
            }
            Value::Object(object) => object.values().iter().try_fold(empty, add),
            Value::Sensitive(secret) => [&**secret].into_iter().try_fold(empty, add),
            Value::Type(ty) => {
                let parts: Vec<_> = ty.parts().cloned().map(Value::Type).collect();
                parts.iter().try_fold(Extent { elements: TYPE_WEIGHT, ..empty }, add)
            }
            _ => Ok(empty),
        }
    }
}
