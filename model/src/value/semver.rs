//! Semantic versions.

/// A version of the form `1.2.3-pre+build`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SemVer(String);
