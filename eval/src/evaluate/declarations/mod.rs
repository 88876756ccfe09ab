//! The expressions that declare, change and order resources.
//!
//! These evaluate and load, and leave the rules to [`crate::resources`].

mod arrows;
mod attributes;
mod classes;
mod collectors;
mod finish;
mod identity;
mod imports;
mod instances;
mod parameters;
mod resources;
