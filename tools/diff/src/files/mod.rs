//! The files that agents get from the server, besides their catalog.

mod plugins;
mod served;
mod tree;

pub(crate) use plugins::Plugins;
pub(crate) use served::{Fetched, Request, ServedFiles};
pub(crate) use tree::{Served, Stamps};
