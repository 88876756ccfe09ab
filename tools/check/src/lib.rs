//! Checks of manifests, templates and Hiera data that need no node and run no code.
//!
//! A [`Checker`] finds the files below some paths and checks them on all cores. [`Target::check`]
//! takes one text, such as an editor's.
//!
//! ```no_run
#![doc = include_str!("../examples/first_errors.rs")]
//! ```

mod checker;
mod file;
mod find;
pub mod index;
mod layout;
pub mod lint;
mod reformat;
mod selection;
mod stages;

pub use checker::{Checked, Checker};
pub use file::{FileKind, Target};
pub use reformat::{Reformat, Reformatted};
pub use selection::{Exclude, Selected, Selection};
pub use stages::Stage;
