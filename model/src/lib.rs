//! Validation, lowering, values, data types and catalogs of the Puppet language.

pub mod catalog;
pub mod diagnostic;
pub mod diff;
pub mod lower;
pub mod merge;
pub mod program;
mod semantics;
mod source;
pub mod types;
pub mod validate;
pub mod value;

pub use bunraku_lexer::{Dialect, Span};
pub use bunraku_primitives::{Name, name};
pub use diagnostic::{Diagnostic, Level, Result};
pub use semantics::Semantics;
pub use source::{Place, Source};
pub use types::Type;
pub use value::Value;
