//! Runs the rspec-puppet suite of a module or control repository as it is.
//!
//! A [`Suite`] loads the spec files into bunraku's own Ruby, runs the examples of a [`Selection`]
//! on all cores, and gives a [`Report`]. RSpec and the gems around it are supplied by the Ruby in
//! this crate's `ruby/` folder. The runner, FacterDB, compiles and the checks of catalogs are Rust.
//!
//! ```no_run
#![doc = include_str!("../examples/failures.rs")]
//! ```

mod catalogs;
mod coverage;
mod dsl;
mod facterdb;
mod fixtures;
mod options;
mod outline;
mod report;
mod selection;
mod suite;
mod worker;

pub use coverage::Coverage;
pub use options::Options;
pub use report::{Example, Format, Report, Status};
pub use selection::Selection;
pub use suite::Suite;

/// A Ruby value. `Value` is a Puppet one.
type Ruby = bunraku_ruby::Value;

/// The result of work that can end in a Ruby exception.
type Raising<T = Ruby> = bunraku_ruby::Result<T>;
