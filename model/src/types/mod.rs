//! The data types of the Puppet language.

/// A data type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Type;
