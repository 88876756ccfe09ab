//! The versions of Ruby that the evaluator follows, and what tells them apart.
//!
//! Every method is in the ordinary tables. A version hides those that it does not have, and a method
//! that differs asks for a [`Change`] by name.

mod change;

use std::fmt::Display;

pub(crate) use change::Change;

use crate::Vm;
use crate::heap::RealNames;

/// A version of Ruby, with the libraries that come with it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Version {
    /// Ruby 2.3. It also takes the syntax of Ruby 3.1, and its further arguments to methods.
    V2_3,
    /// Ruby 3.1, with json 2.6 and psych 4.0.
    #[default]
    V3_1,
    /// Ruby 4.0, with json 2.18 and psych 5.3.
    V4_0,
}

/// What a version says of itself, and what it has.
pub(crate) struct Release {
    pub(crate) number: &'static str,
    pub(crate) patch_level: i32,
    pub(crate) platform: &'static str,
    pub(crate) json: &'static str,
    pub(crate) psych: &'static str,
    pub(crate) syntax: ruby_prism::Version,
    /// All that the real classes have, as `names.rb` lists it.
    pub(crate) names: RealNames,
    /// What the tables have for the sake of another version.
    pub(crate) absent: RealNames,
}

static RELEASE_2_3: Release = Release {
    number: "2.3.3",
    patch_level: 222,
    platform: "x86_64-linux",
    json: "1.8.3",
    psych: "2.1.0",
    syntax: ruby_prism::Version::CRuby3_3,
    names: RealNames::new(include_str!("names_2_3.txt")),
    absent: RealNames::new(include_str!("absent_2_3.txt")),
};

static RELEASE_3_1: Release = Release {
    number: "3.1.2",
    patch_level: 20,
    platform: "x86_64-linux-gnu",
    json: "2.6.1",
    psych: "4.0.3",
    // This is the oldest that Prism reads.
    syntax: ruby_prism::Version::CRuby3_3,
    names: RealNames::new(include_str!("names_3_1.txt")),
    absent: RealNames::new(include_str!("absent_3_1.txt")),
};

static RELEASE_4_0: Release = Release {
    number: "4.0.6",
    patch_level: 0,
    platform: "x86_64-linux",
    json: "2.18.0",
    psych: "5.3.1",
    syntax: ruby_prism::Version::CRuby4_0,
    names: RealNames::new(include_str!("names_4_0.txt")),
    absent: RealNames::new(include_str!("absent_4_0.txt")),
};

impl Version {
    /// Ruby's `RUBY_VERSION`.
    pub fn number(self) -> &'static str {
        self.release().number
    }

    pub(crate) fn release(self) -> &'static Release {
        match self {
            Version::V2_3 => &RELEASE_2_3,
            Version::V3_1 => &RELEASE_3_1,
            Version::V4_0 => &RELEASE_4_0,
        }
    }

    /// Whether this version has `change`.
    #[inline]
    pub(crate) fn has(self, change: Change) -> bool {
        self >= change.since()
    }

    /// `name` in the quotes that Ruby's messages put around it.
    pub fn quote(self, name: impl Display) -> String {
        let opening = if self.has(Change::StraightQuotes) { '\'' } else { '`' };
        format!("{opening}{name}'")
    }
}

impl Vm<'_> {
    /// Whether the Ruby that is running has `change`.
    #[inline]
    pub(crate) fn has(&self, change: Change) -> bool {
        self.heap.version().has(change)
    }

    /// `name` in the quotes that Ruby's messages put around it.
    pub fn quote(&self, name: impl Display) -> String {
        self.heap.version().quote(name)
    }
}
