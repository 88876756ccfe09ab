//! The binary at work on small repositories.

mod away;
mod check;
mod compile;
mod diff;
mod fleet;
#[cfg(feature = "ldap")]
mod ldap;
mod questions;
mod repo;
mod report;
mod watch;
