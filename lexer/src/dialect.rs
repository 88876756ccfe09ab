//! The versions of the language.

/// A version of the Puppet language.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Dialect {
    /// Puppet 0.16.
    V0_16,
    /// Puppet 3.2 with the future parser.
    V3_2,
    /// Puppet 4.5 with application management.
    V4_5,
    /// Puppet 7.
    V7,
    /// Puppet 8 and OpenVox 8.
    #[default]
    V8,
}
