//! A lexer for the Puppet language.

mod dialect;
mod span;

pub use dialect::Dialect;
pub use span::Span;
