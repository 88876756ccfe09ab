//! The functions themselves, by family.

mod catalog;
mod collections;
mod control;
mod digests;
mod external;
pub(crate) mod files;
mod hiera;
mod iteration;
mod messages;
mod navigation;
mod numbers;
mod ordering;
mod patterns;
mod scanf;
mod text;
mod tree;
mod types;

use bunraku_model::Dialect;

pub use ordering::version_order;

use crate::Builtin;

/// The last dialect with none of the functions that came from modules.
pub(crate) const BEFORE_MODULE_FUNCTIONS: Dialect = Dialect::V4_5;

/// The families, with their headings on the reference page.
pub(crate) static FAMILIES: &[(&str, &[Builtin])] = &[
    ("The catalog", catalog::FUNCTIONS),
    ("Messages", messages::FUNCTIONS),
    ("Hiera", hiera::FUNCTIONS),
    ("External data", external::FUNCTIONS),
    ("Files and templates", files::FUNCTIONS),
    ("Iteration", iteration::FUNCTIONS),
    ("Arrays and hashes", collections::FUNCTIONS),
    ("Nested data", navigation::FUNCTIONS),
    ("Control", control::FUNCTIONS),
    ("Text", text::FUNCTIONS),
    ("Regular expressions", patterns::FUNCTIONS),
    ("Ordering", ordering::FUNCTIONS),
    ("Numbers", numbers::FUNCTIONS),
    ("Digests", digests::FUNCTIONS),
    ("Data types", types::FUNCTIONS),
];

/// The built-in function of this name in a dialect. This is a scan, so keep the result.
pub fn find(name: &str, dialect: Dialect) -> Option<&'static Builtin> {
    everything().find(|builtin| builtin.name() == name && builtin.dialects.contains(dialect))
}

/// Every built-in function of a dialect.
pub fn all(dialect: Dialect) -> impl Iterator<Item = &'static Builtin> {
    everything().filter(move |builtin| builtin.dialects.contains(dialect))
}

fn everything() -> impl Iterator<Item = &'static Builtin> {
    FAMILIES.iter().flat_map(|(_, family)| *family)
}
