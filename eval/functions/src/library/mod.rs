//! The functions themselves, by family.

use bunraku_model::Dialect;

use crate::Builtin;

/// The built-in function of this name in a dialect.
pub fn find(name: &str, dialect: Dialect) -> Option<&'static Builtin> {
    all(dialect).find(|builtin| builtin.name() == name)
}

/// Every built-in function of a dialect.
pub fn all(_dialect: Dialect) -> impl Iterator<Item = &'static Builtin> {
    [].iter()
}
