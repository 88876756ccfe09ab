//! A parser and syntax tree for the Puppet language.

pub mod tree;

pub use bunraku_lexer::{Dialect, Span};

/// How deep brackets, blocks, strings and prefix operators may nest.
pub const MAX_NESTING: usize = 500;

/// Runs one step of a recursion over a tree, on a new stack segment if little is left of this one.
#[inline]
pub fn with_stack<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 * 1024, 1024 * 1024, step)
}
