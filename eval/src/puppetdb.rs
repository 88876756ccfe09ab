//! What a compile asks of PuppetDB, and what it gives it. A [`Node`](crate::node::Node) has one.

use std::fmt::Debug;
use std::sync::Arc;

use bunraku_model::catalog::{Edge, Resource};
use bunraku_model::{Result, Value};

use crate::reads::Digest;

/// The store behind `puppetdb_query` and `<<| |>>`.
pub trait PuppetDb: Debug + Send + Sync {
    /// Answers PQL, or an AST in JSON.
    fn query(&self, query: &str) -> Arc<Reply>;

    /// Whether [`PuppetDb::store`] should be called when the compile ends.
    fn wants_catalog(&self) -> bool;

    /// Takes the node's catalog, or what it had declared if it failed.
    fn store(&self, submission: &Submission);
}

/// The answer to a query.
#[derive(Debug)]
pub struct Reply {
    /// An array with a hash for each row. An error has its place in the query.
    pub rows: Result<Value>,
    /// The secrets of other nodes that may be in the rows, as an array of strings.
    pub secrets: Value,
    /// What stands for the rows or the error in the compile's [reads](crate::reads).
    pub digest: Digest,
}

/// A catalog as a server sends it to PuppetDB, with all that the node exports.
#[derive(Debug)]
#[non_exhaustive]
pub struct Submission<'a> {
    /// The name of the environment.
    pub environment: &'a str,
    /// Each resource, and the `alias` that it gets in place of its own.
    pub resources: Vec<(&'a Resource, Option<Value>)>,
    /// The positions of those that it exports and does not collect. They have no relationships.
    pub uncollected: Vec<usize>,
    /// Which of them contains which.
    pub edges: Vec<Edge>,
}
