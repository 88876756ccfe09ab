//! A catalog compiler for the Puppet language.
//!
//! An [`Environment`] holds the code and data that all nodes share, and reaches the outside only
//! through a [`host::Host`]. Each compile takes a [`node::Node`] and gives an [`Outcome`].
//!
//! ```
//! use std::sync::Arc;
//!
//! use bunraku_eval::host::Memory;
//! use bunraku_eval::node::Node;
//! use bunraku_eval::{Environment, Options};
//!
//! let host = Memory::new()
//!     .with("/site/manifests/site.pp", "include motd")
//!     .with(
//!         "/site/modules/motd/manifests/init.pp",
//!         r#"class motd { file { '/etc/motd': content => "This is ${trusted['certname']}" } }"#,
//!     )
//!     .host();
//! let environment = Environment::open(Arc::new(host), Options::new("/site"))?;
//! let catalog = environment.compile(&Node::new("web1")).result?;
//! let motd = catalog.resource("File", "/etc/motd").unwrap();
//! assert_eq!(motd.parameter("content").unwrap().as_str(), Some("This is web1"));
//! # Ok::<(), bunraku_model::Diagnostic>(())
//! ```
//!
//! Catalogs, values and diagnostics are types of [`model`]. The feature `serde` turns on that
//! crate's, and `eyaml` adds the decryption of Hiera values.

pub mod agent;
mod compiler;
mod definitions;
mod environment;
mod evaluate;
mod frames;
pub mod harness;
pub mod host;
mod ids;
pub mod inspection;
pub mod limits;
pub mod lookup;
mod memo;
mod messages;
pub mod node;
pub mod puppetdb;
pub mod reads;
mod resource_types;
mod resources;
mod ruby_api;
mod scopes;
pub mod threads;

pub use bunraku_model as model;
pub use environment::{
    CustomFunction, Environment, Manifest, Metadata, Module, Options, Reloading,
};
pub use evaluate::{Application, Component, Outcome, SiteCatalog};
pub use resource_types::described::{BuiltInAttribute, BuiltInType, built_in_types};
