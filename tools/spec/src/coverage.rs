//! Which of a module's resources some example has looked at.

use std::collections::BTreeSet;

use bunraku_primitives::regex::Regex;
use rustc_hash::FxHashSet;

/// The resources that every catalog has.
const ALWAYS_THERE: [&str; 4] = ["Stage[main]", "Class[Settings]", "Class[main]", "Node[default]"];

/// What `RSpec::Puppet::Coverage.report!` found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Coverage {
    /// How many resources of the module the catalogs had.
    pub total: usize,
    /// The references of those that no example asked for.
    pub untouched: BTreeSet<String>,
    /// The percentage that the suite demands.
    pub least: f64,
}

impl Coverage {
    /// The share of the resources that were touched, to two decimals.
    pub fn percentage(&self) -> f64 {
        match self.total {
            0 => 100.0,
            total => {
                (10_000.0 * (total - self.untouched.len()) as f64 / total as f64).round() / 100.0
            }
        }
    }

    /// Whether it is below what the suite demands.
    pub fn is_too_low(&self) -> bool {
        self.percentage() < self.least
    }
}

/// The references that a run has met so far.
#[derive(Default)]
pub(crate) struct Tally {
    pub(crate) declared: FxHashSet<String>,
    pub(crate) touched: FxHashSet<String>,
    pub(crate) ignored: FxHashSet<String>,
    /// Types, each with a pattern for titles.
    pub(crate) ignored_patterns: Vec<(String, Regex)>,
    pub(crate) report: Option<Coverage>,
}

impl Tally {
    pub(crate) fn conclude(&mut self, least: f64) {
        let is_ignored = |reference: &str| {
            let parts = bunraku_model::catalog::split_reference(reference).unwrap_or_default();
            let fits = |(type_name, pattern): &(String, Regex)| {
                type_name == parts.0 && pattern.is_match(parts.1).unwrap_or(false)
            };
            ALWAYS_THERE.contains(&reference)
                || self.ignored.contains(reference)
                || self.ignored_patterns.iter().any(fits)
        };
        let counted = || self.declared.iter().filter(|reference| !is_ignored(reference));
        let untouched =
            counted().filter(|reference| !self.touched.contains(*reference)).cloned().collect();
        self.report = Some(Coverage { total: counted().count(), untouched, least });
    }
}
