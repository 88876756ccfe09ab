//! What a change to Puppet code does to the catalogs of a fleet.
//!
//! A [`Diff`] compiles each node on two [`Side`]s, and gives a [`Report`] in which the nodes with the
//! same change stand together. Whatever an agent would do differently is in it, and whatever was not
//! compared is named. Every secret is masked before it reaches the report.
//!
//! ```no_run
#![doc = include_str!("../examples/changes.rs")]
//! ```
//!
//! [`compare_catalogs`] takes two catalogs from anywhere:
//!
//! ```
//! let catalog = bunraku_model::catalog::Catalog::default();
//! assert!(bunraku_diff::compare_catalogs(&catalog, &catalog, &[]).is_empty());
//! ```

mod catalogs;
mod comparer;
mod files;
pub mod masks;
mod render;
mod report;
mod rosters;
mod run;
mod session;
mod sides;
mod watch;

use bunraku_model::Dialect;
pub use catalogs::{Difference, Ignore, compare_catalogs, read_catalog};
pub use render::Format;
pub use report::{
    Action, Attribute, Change, Conclusion, Cycle, Detail, Failure, Group, Hunk, Lines, Mark,
    NodeState, Ordering, Plugin, Report, Verdict,
};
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
    /// Whether to fetch the modules of each side's `Puppetfile`. If not, and the sides name different
    /// ones, the cache must have them.
    pub installs: bool,
    /// Where those modules come from.
    pub modules: bunraku_install::InstallOptions,
    /// Whether a node is compiled twice even if all that it reads is the same on both sides. That
    /// changes nothing in the report, which is what this serves to check.
    pub compiles_twice: bool,
}

/// One side of a diff.
#[derive(Clone, Debug, Default)]
pub struct Side {
    /// A git revision, an environment's folder, or stored catalogs. For the old side, `REV...` is
    /// the merge base of that revision and the new side.
    pub place: Option<String>,
    /// Its version of the language, if that is not the project's.
    pub dialect: Option<Dialect>,
    /// Its installed modules, in place of those that git ignores.
    pub modulepath: Option<Vec<String>>,
}
