//! A catalog compiler for the Puppet language.

pub mod host;
pub mod node;
