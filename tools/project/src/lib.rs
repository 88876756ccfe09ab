//! A Puppet control repository or module, as a tool sees it.
//!
//! A [`Project`] is `bunraku.toml` with the caller's [`ProjectOptions`] laid over it: where the code
//! is, and what it may see. A [`Workspace`] adds the [`Nodes`], from stored [`facts`] and node
//! [`sources`], and compiles one of them or a whole [`fleet`].
//!
//! ```no_run
#![doc = include_str!("../examples/count_resources.rs")]
//! ```
//!
//! The feature `eyaml` adds the decryption of Hiera values, and `ldap` a node source.

mod bounds;
pub mod catalogs;
mod compiler;
pub mod config;
mod drafts;
mod environments;
pub mod facts;
pub mod files;
pub mod fleet;
pub mod git;
pub mod messages;
mod nodes;
mod options;
mod project;
mod puppetdb;
pub mod sources;
mod stored_catalogs;
mod validation;
pub mod values;
pub mod watch;
mod workspace;

pub use bounds::Bounds;
pub use compiler::NodeCompiler;
pub use environments::Environments;
pub use nodes::{DefinedNodes, NodeOptions, Nodes};
pub use options::ProjectOptions;
pub use project::Project;
pub use puppetdb::{MAX_REPEATS, Snapshot};
pub use stored_catalogs::StoredCatalogs;
pub use validation::{Validated, verdict_as_json};
pub use workspace::Workspace;
