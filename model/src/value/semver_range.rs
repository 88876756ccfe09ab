//! Ranges of semantic versions.

/// A set of versions, such as `>=1.2.0 <2.0.0 || 3.x`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SemVerRange(String);
