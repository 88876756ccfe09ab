//! The binary at work on small repositories.

mod away;
mod check;
mod compile;
mod diff;
mod diff_agents;
mod diff_sides;
mod fleet;
mod fmt;
mod forge;
mod forms;
mod install;
#[cfg(feature = "ldap")]
mod ldap;
mod leaks;
mod lint;
mod lsp;
mod mistakes;
mod puppetdb;
mod questions;
mod readme;
mod recipe;
mod repo;
mod report;
mod safety;
mod stand_ins;
mod unused;
mod validate;
mod watch;
