//! The versions of the language.

use std::fmt;
use std::str::FromStr;

/// A version of the Puppet language. Older versions compare as less.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Dialect {
    /// Puppet 0.16.
    V0_16,
    /// Puppet 3.2 with the future parser.
    V3_2,
    /// Puppet 4.5 with application management.
    V4_5,
    /// Puppet 7.
    V7,
    /// Puppet 8.
    #[default]
    V8,
    /// OpenVox 8, which has moved on from Puppet 8.
    OpenVox8,
    /// OpenVox 9.
    V9,
}

impl Dialect {
    /// Every dialect, oldest first.
    pub const ALL: [Dialect; 7] = [
        Dialect::V0_16,
        Dialect::V3_2,
        Dialect::V4_5,
        Dialect::V7,
        Dialect::V8,
        Dialect::OpenVox8,
        Dialect::V9,
    ];

    /// The last of [`Dialect::ALL`], where a run of dialects has no end.
    pub const NEWEST: Dialect = Dialect::ALL[Dialect::ALL.len() - 1];

    /// What `--dialect` calls it, such as `8` or `4.5`.
    pub fn as_str(self) -> &'static str {
        match self {
            Dialect::V0_16 => "0.16",
            Dialect::V3_2 => "3.2",
            Dialect::V4_5 => "4.5",
            Dialect::V7 => "7",
            Dialect::V8 => "8",
            Dialect::OpenVox8 => "openvox8",
            Dialect::V9 => "9",
        }
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl FromStr for Dialect {
    type Err = UnknownDialect;

    fn from_str(text: &str) -> Result<Dialect, UnknownDialect> {
        Dialect::ALL.into_iter().find(|dialect| dialect.as_str() == text).ok_or(UnknownDialect)
    }
}

/// The error for a text that names no [`Dialect`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnknownDialect;

impl fmt::Display for UnknownDialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the dialects are 9, openvox8, 8, 7, 4.5, 3.2 and 0.16")
    }
}

impl std::error::Error for UnknownDialect {}
