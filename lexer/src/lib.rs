//! A lexer for the Puppet language.

mod dialect;
mod span;

pub use dialect::{Dialect, UnknownDialect};
pub use span::Span;
