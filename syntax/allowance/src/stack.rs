//! Room on the stack for recursion.

use crate::{record, spend};

/// What the largest frames of an evaluator need between two calls, in a debug build.
const MARGIN: usize = 256 << 10;
const SEGMENT: usize = 4 << 20;

/// How many bytes of work one level of a recursion counts as.
const WORK_PER_LEVEL: usize = 64;

/// Runs one level of a recursion, on a new stack segment if little is left of this one.
///
/// The level and the segment count against the thread's allowance.
#[inline]
pub fn with_stack<T>(step: impl FnOnce() -> T) -> T {
    spend(WORK_PER_LEVEL);
    if stacker::remaining_stack().is_some_and(|left| left >= MARGIN) {
        return step();
    }
    record(0, SEGMENT);
    let result = stacker::grow(SEGMENT, step);
    record(SEGMENT, 0);
    result
}
