//! The built-in functions of the Puppet language.
//!
//! Each function is declared once, as a constant [`Builtin`]: its name, its dialects, a line of
//! documentation and its signatures. Dispatch, argument errors and the reference page all read
//! that declaration. A function reaches the compile only through [`Context`].

mod builtin;
mod context;
mod library;
mod unwind;

pub use builtin::Builtin;
pub use context::{
    Block, Context, Declaration, Defined, Folder, HieraCall, Inclusion, Lookup, Memory, Template,
};
pub use library::{all, find};
pub use unwind::{Flow, Jump, Unwind};
