//! The checks of puppet-lint and of Vox Pupuli's plugins, and checks of names against the
//! [index](crate::index).
//!
//! A [`Linter`] [runs](Linter::run) on files and folders, or [takes one text](Linter::lint), such
//! as an editor's. Each [`Rule`] has a file of its own under `rules/`, from which its tests and its
//! entry in `docs/checks.md` come.
//!
//! ```no_run
#![doc = include_str!("../../examples/lint_text.rs")]
//! ```

mod control;
mod file;
mod finding;
mod fix;
mod flags;
mod gems;
mod linter;
mod names;
mod own_names;
mod report;
mod roots;
mod rule;
mod rules;
mod run;
mod settings;
#[cfg(test)]
mod tests;
mod tokens;

pub use finding::{Edit, Finding, Fix};
pub use fix::Fixed;
pub use flags::{FLAGS, Flag};
pub use linter::Linter;
pub use report::explain;
pub use rule::Rule;
pub use rules::RULES;
pub use run::{Linted, LintedFile};
pub use settings::Settings;
