//! Hiera lookups as Puppet performs them.
//!
//! A [`Library`] belongs to an environment. It reads and parses each configuration and data file
//! once, on first use, for all nodes and threads. A [`Session`] belongs to one compile and holds
//! all that depends on the node: the resolved hierarchies, `lookup_options` and the state of custom
//! back ends. Both reach files, variables and functions only through an [`Asker`].
//!
//! `bunraku-eval` is such an asker, and its `Environment::lookup` answers a lookup for a node. Single
//! files can be read and checked without one:
//!
//! ```
//! use bunraku_hiera::{Classes, Format, check_config, read_data};
//! use bunraku_model::{Source, Value};
//!
//! let data = Source::file("common.yaml", "web::port: 8080");
//! let keys = read_data(&data, Format::Yaml, Classes::Data)?.value;
//! assert_eq!(keys.as_hash().unwrap().get("web::port"), Some(&Value::Int(8080)));
//!
//! let faults = check_config(&Source::file("hiera.yaml", "version: 5\nheirarchy: []"));
//! assert_eq!(faults[0].hints, ["did you mean 'hierarchy'?"]);
//! # Ok::<(), bunraku_model::Diagnostic>(())
//! ```
//!
//! The feature `eyaml` adds the decryption of eyaml values.

mod backend;
mod check;
mod config;
mod context;
mod data;
mod early;
mod explain;
mod eyaml;
mod hierarchy;
mod host;
mod interpolate;
mod key;
mod merge;
mod options;
mod read;
mod roots;
mod search;
mod session;
mod store;

pub use check::{
    DataPattern, check_config, check_data, data_folders, data_patterns, interpolated_variables,
};
pub use context::{LookupContext, no_such_key};
pub use data::is_undef_symbol;
pub use explain::{Attempt, Explanation, Presence};
pub use hierarchy::Layer;
pub use host::{Asker, Function, Settings, Strictness};
pub use interpolate::{MAX_INTERPOLATED_BYTES, MAX_INTERPOLATIONS};
pub use key::dotted_path;
pub use read::{Classes, Format, byte_order_mark_warning, read_data};
pub use search::MAX_NESTED_LOOKUPS;
pub use session::{Request, Session};
pub use store::Library;

use bunraku_model::Diagnostic;

/// The diagnostic for a regular expression that cannot be compiled or run.
fn regex_error(error: bunraku_primitives::regex::RegexError) -> Diagnostic {
    Diagnostic::error(&error, error.to_string())
}
