//! Validation, lowering, values, data types and catalogs of the Puppet language.
//!
//! A file goes through these stages, and none of them reads a file or evaluates code:
//!
//! 1. [`validate::check`] parses a [`Source`] and makes the checks that Puppet makes.
//! 2. [`lower::lower`] turns the tree into a [`program`], with its definitions and parameters.
//! 3. [`merge::merge`] joins the files of a manifest folder.
//!
//! The evaluator, `bunraku-eval`, then computes with [`Value`] and [`Type`] and makes a
//! [`catalog`]. Every fault on the way is a [`Diagnostic`].
//!
//! ```
//! use std::sync::Arc;
//!
//! use bunraku_model::types::Builtins;
//! use bunraku_model::validate::{SourceKind, check};
//! use bunraku_model::{Dialect, Source, Type, Value, lower::lower};
//!
//! let source = Source::file("init.pp", "class web (Integer[1, 65535] $port = 80) { }");
//! let checked = check(&source, SourceKind::Manifest, Dialect::V8);
//! assert!(checked.error().is_none());
//! let unit = lower(&source, &Arc::new(checked.tree), None, Dialect::V8);
//! assert_eq!(unit.definitions[0].code.parameters[0].name.as_str(), "port");
//!
//! let port = Type::parse("Integer[1, 65535]", &Builtins)?;
//! assert!(port.is_instance(&Value::Int(443)));
//! assert_eq!(port.check(&Value::from("443"), "the port").unwrap_err().code, "type-mismatch");
//! # Ok::<(), bunraku_model::Diagnostic>(())
//! ```
//!
//! With the feature `serde`, values, types and catalogs can be written and read, and diagnostics
//! can be written.

pub mod catalog;
pub mod diagnostic;
pub mod legacy_facts;
pub mod lower;
pub mod mask;
pub mod merge;
pub mod program;
pub mod semantics;
#[cfg(feature = "serde")]
mod serialization;
mod source;
pub mod types;
pub mod validate;
pub mod value;

pub use bunraku_lexer::{Dialect, Span};
pub use bunraku_primitives::{Name, name};
pub use diagnostic::{Diagnostic, DiagnosticCode, Level, Result};
pub use semantics::Semantics;
pub use source::{Place, Source};
pub use types::Type;
pub use value::Value;
