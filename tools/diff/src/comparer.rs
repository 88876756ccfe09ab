//! What a change to the code does to a fleet.

use std::sync::Arc;

use bunraku_eval::{Environment, Outcome};
use bunraku_model::catalog::Catalog;
use bunraku_model::mask::Mask;
use bunraku_project::fleet::{Summary, Tally};
use parking_lot::{Mutex, MutexGuard};

use crate::report::ReportBuilder;
use crate::served::ServedFiles;
use crate::{Comparison, Failure, FileServer, Ignore, Report, Verdict};

/// Takes in both catalogs of each node, from any thread, and makes the report.
pub struct Comparer<'a> {
    ignores: &'a [Ignore],
    mask: &'a Mask<'a>,
    files: Option<ServedFiles>,
    tally: Mutex<ReportBuilder>,
}

impl<'a> Comparer<'a> {
    /// `environments` are those of the two sides, unless one side is stored catalogs.
    pub fn new(
        ignores: &'a [Ignore],
        mask: &'a Mask<'a>,
        environments: Option<[Arc<Environment>; 2]>,
    ) -> Comparer<'a> {
        let files = environments.map(ServedFiles::new);
        Comparer { ignores, mask, files, tally: Mutex::default() }
    }

    /// Adds what a node gets before and after the change.
    pub fn add(&self, node: &str, before: &Outcome<Catalog>, after: &Outcome<Catalog>) {
        let mut mask = Mask::within(Some(self.mask));
        before.secrets.iter().chain(&after.secrets).for_each(|secret| mask.add(secret));
        let (verdict, error) = match (&before.result, &after.result) {
            (Ok(before), Ok(after)) => {
                let comparison = Comparison {
                    ignores: self.ignores,
                    mask: Some(&mask),
                    files: self.files.as_ref().map(|files| files as &dyn FileServer),
                    has_unknown_secrets: self.files.is_none(),
                };
                let difference = comparison.compare(before, after);
                return self.tally().add_difference(node, difference);
            }
            (Ok(_), Err(error)) => (Verdict::StartsFailing, error),
            (Err(error), Ok(_)) => (Verdict::StopsFailing, error),
            (Err(_), Err(error)) => (Verdict::KeepsFailing, error),
        };
        for catalog in before.result.iter().chain(&after.result) {
            mask.add_sensitive_values(catalog);
        }
        self.add_failure(node, Failure::new(verdict, error, &mask));
    }

    /// The report. The failures of the run are the nodes that did not get as far as a compile.
    pub fn finish(self, run: Summary) -> Report {
        for group in run.failures.into_groups() {
            let failure = Failure::new(Verdict::KeepsFailing, &group.item, self.mask);
            let gist = Tally::without_name(&failure.message, &group.nodes[0]);
            for node in &group.nodes {
                self.tally().add_failure(node, &gist, failure.clone());
            }
        }
        self.tally.into_inner().finish()
    }

    fn add_failure(&self, node: &str, failure: Failure) {
        let gist = Tally::without_name(&failure.message, node);
        self.tally().add_failure(node, &gist, failure);
    }

    fn tally(&self) -> MutexGuard<'_, ReportBuilder> {
        self.tally.lock()
    }
}
