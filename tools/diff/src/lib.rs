//! What a change to Puppet code does to the catalogs of a fleet.
//!
//! A [`Diff`] compiles each node on two [`Side`]s, and gives a [`Report`] in which the nodes with the
//! same change stand together. Every secret is masked before it reaches the report.
//!
//! ```no_run
#![doc = include_str!("../examples/changes.rs")]
//! ```
//!
//! With catalogs from elsewhere, a [`Comparer`] makes the report, and a [`Comparison`] compares two:
//!
//! ```
//! let catalog = bunraku_model::catalog::Catalog::default();
//! assert!(bunraku_diff::Comparison::default().compare(&catalog, &catalog).changes.is_empty());
//! ```

mod agents;
mod catalogs;
mod comparer;
mod render;
mod report;
mod run;
mod secrets;
mod served;
mod side;

use bunraku_model::Dialect;
pub use catalogs::{
    Action, Attribute, Change, Comparison, Detail, Difference, FileServer, Hunk, Ignore, Mark,
    Served, ServedFile, diff_lines, read_catalog,
};
pub use comparer::Comparer;
pub use render::Format;
pub use report::{Failure, Report, Verdict};
pub use run::{Diff, Findings};

/// What to compare. The default is `HEAD` with the working tree.
#[derive(Clone, Debug, Default)]
pub struct DiffOptions {
    /// The old side.
    pub from: Side,
    /// The new side.
    pub to: Side,
    /// What to leave out, besides what `bunraku.toml` does.
    pub ignore: Vec<Ignore>,
    /// Files and folders of secrets to mask, besides those in `bunraku.toml`.
    pub mask: Vec<String>,
}

/// One side of a diff.
#[derive(Clone, Debug, Default)]
pub struct Side {
    /// A git revision, an environment's folder, or a folder of catalogs.
    pub place: Option<String>,
    /// Its version of the language, if that is not the project's.
    pub dialect: Option<Dialect>,
    /// Its installed modules, in place of those that git ignores.
    pub modulepath: Option<Vec<String>>,
}
