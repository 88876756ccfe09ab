//! Uniform resource identifiers.

/// A URI, split into its parts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Uri(String);
