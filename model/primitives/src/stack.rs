//! Room on the stack for recursion.

/// Runs one level of a recursion, on a new stack segment if little is left of this one.
///
/// The margin is what the largest frames of an evaluator need between two calls, in a debug build.
#[inline]
pub fn with_stack<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, step)
}
