//! How the dialects differ in what code means.

use crate::Dialect;

/// The named switches that lowering and evaluation read where the dialects differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Semantics {
    /// What `$serverversion` says.
    pub version: &'static str,
    /// The settings `strict` and `strict_variables` default to `error` and `true`.
    pub strict_by_default: bool,
    /// The title of a node with a pattern spells out the punctuation of its `(?…)` groups.
    pub spells_lookarounds: bool,
}

impl Semantics {
    /// The switches of a dialect.
    pub const fn of(dialect: Dialect) -> Semantics {
        const V8: Semantics =
            Semantics { version: "8.10.0", strict_by_default: true, spells_lookarounds: true };
        const V7: Semantics =
            Semantics { version: "7.23.0", strict_by_default: false, spells_lookarounds: false };
        match dialect {
            Dialect::V8 => V8,
            Dialect::V7 => V7,
            Dialect::V4_5 => Semantics { version: "4.5.2", ..V7 },
            Dialect::V3_2 => Semantics { version: "3.2.4", ..V7 },
            Dialect::V0_16 => Semantics { version: "0.16.0", ..V7 },
        }
    }
}
