//! The attributes that every resource takes.

/// The metaparameters, in the order in which Puppet declares them.
pub const METAPARAMETERS: [&str; 11] = [
    "noop",
    "schedule",
    "audit",
    "loglevel",
    "alias",
    "tag",
    "require",
    "subscribe",
    "before",
    "notify",
    "stage",
];

/// Whether every resource takes the attribute `name`.
#[inline]
pub fn is_metaparameter(name: &str) -> bool {
    METAPARAMETERS.contains(&name)
}

/// Whether the attribute `name` orders resources. A container passes on the other metaparameters.
#[inline]
pub fn is_relationship(name: &str) -> bool {
    matches!(name, "require" | "subscribe" | "before" | "notify")
}
