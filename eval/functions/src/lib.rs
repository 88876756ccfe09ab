//! The built-in functions of the Puppet language.
//!
//! Each function is declared once, as a constant [`Builtin`]: its name, its dialects, a line of
//! documentation and its signatures. Dispatch, argument errors and the reference page all read
//! that declaration. A function reaches the compile only through [`Context`].
//!
//! ```
//! use bunraku_functions::{all, find};
//! use bunraku_model::Dialect;
//!
//! let keys = find("keys", Dialect::V8).unwrap();
//! assert_eq!(keys.usages(Dialect::V8).collect::<Vec<_>>(), ["keys(Hash $hash)"]);
//! assert!(all(Dialect::V3_2).all(|function| function.name() != "keys"));
//! ```
//!
//! To call a function, use `bunraku-eval`, whose compiler is a [`Context`].

mod builtin;
mod context;
mod kind;
mod legacy;
mod library;
mod mismatch;
mod reference;
mod unwind;

pub use builtin::Builtin;
pub use context::{
    Block, Context, Declaration, Defined, Folder, FunctionState, HieraCall, Inclusion, Lookup,
    Template,
};
pub use legacy::{hashes_as_text, legacy_argument};
pub use library::files::without_byte_order_mark;
pub use library::{all, find, version_order};
pub use mismatch::amount;
pub use reference::reference;
pub use unwind::{Flow, Jump, Unwind};
