//! The positions by which scopes and resources refer to each other.

/// The position of a scope in the order of opening.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ScopeId(pub(crate) u32);

impl ScopeId {
    pub(crate) const TOP: ScopeId = ScopeId(0);
}

/// The position of a resource in the order of declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ResourceId(pub(crate) u32);

impl ResourceId {
    pub(crate) const MAIN_STAGE: ResourceId = ResourceId(0);
    pub(crate) const SETTINGS: ResourceId = ResourceId(1);
    /// `Class[main]`, which follows `Stage[main]` and `Class[Settings]`.
    pub(crate) const MAIN: ResourceId = ResourceId(2);
}
