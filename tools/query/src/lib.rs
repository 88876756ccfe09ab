//! PuppetDB's two query languages, PQL and the AST, answered from facts and catalogs.
//!
//! Put each node's facts and catalog on a [`Shelf`], and ask a [`Database`] of what comes back.
//! The shelf is a temporary file, and only the rows that a query looks at return to memory.
//!
//! ```
//! use std::sync::Arc;
//! use std::time::SystemTime;
//!
//! use bunraku_model::Value;
//! use bunraku_query::{Database, Factsets, Shelf};
//!
//! let shelf = Shelf::default();
//! let node = |name, zone: &str| shelf.facts(name, "production", [("zone", &Value::from(zone))]);
//! let facts = Arc::new(Factsets::new([node("web1", "ams")?, node("web2", "nyc")?]));
//!
//! let database = Database::new([], SystemTime::now());
//! let query = "inventory[certname] { facts.zone = 'nyc' }";
//! let answer = database.answer(query, &|| Ok(facts.clone()))?;
//! assert_eq!(answer.rows.to_string(), "[{certname => web2}]");
//! # Ok::<(), bunraku_model::Diagnostic>(())
//! ```

mod cache;
mod database;
mod entity;
mod filter;
mod functions;
mod hash_order;
mod index;
mod jsonb;
mod parse;
mod plan;
mod render;
mod select;
mod store;
mod to_char;

pub use cache::Cache;
pub use database::{Answer, Database};
pub use parse::MAX_NESTING;
pub use render::table;
pub use store::{Factset, Factsets, Shelf, StoredCatalog};
