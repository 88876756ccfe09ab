//! What a change to the code does to a fleet.

use std::sync::Arc;

use bunraku_eval::node::Node;
use bunraku_eval::{Environment, Outcome};
use bunraku_model::Name;
use bunraku_model::catalog::Catalog;
use bunraku_model::mask::Mask;
use bunraku_project::fleet::{Summary, Tally};
use parking_lot::{Mutex, MutexGuard, RwLock};
use rustc_hash::FxHashMap;

use crate::agents::newly_refused;
use crate::catalogs::Hidden;
use crate::report::ReportBuilder;
use crate::served::ServedFiles;
use crate::{Comparison, Difference, Failure, FileServer, Ignore, Report, Verdict};

/// What the change does to one node, with its secrets masked.
#[derive(Default)]
pub struct Finding {
    difference: Option<Difference>,
    failure: Option<Failure>,
    faults: Vec<Failure>,
    cycles: Vec<Vec<String>>,
}

/// Takes in both catalogs of each node, from any thread, and makes the report.
pub struct Comparer<'a> {
    ignores: &'a [Ignore],
    mask: &'a Mask<'a>,
    files: Option<ServedFiles>,
    environments: Vec<Arc<Environment>>,
    /// The attributes that each type marks as sensitive, or `None` if it cannot be read.
    marked: RwLock<FxHashMap<Name, Option<Vec<Name>>>>,
    tally: Mutex<ReportBuilder>,
}

impl<'a> Comparer<'a> {
    /// `environments` are those of the sides that are not stored catalogs.
    pub fn new(
        ignores: &'a [Ignore],
        mask: &'a Mask<'a>,
        environments: Vec<Arc<Environment>>,
    ) -> Comparer<'a> {
        let files = environments.clone().try_into().ok().map(ServedFiles::new);
        Comparer {
            ignores,
            mask,
            files,
            environments,
            marked: RwLock::default(),
            tally: Mutex::default(),
        }
    }

    /// Compares what a node gets before and after the change. With the environment of each side
    /// that is not a stored catalog, it also finds what the node's agent would newly refuse.
    pub fn compare(
        &self,
        node: &Node,
        [before, after]: [&Outcome<Catalog>; 2],
        environments: &[Option<Arc<Environment>>; 2],
    ) -> Finding {
        let is_marked = |type_name, attribute| self.is_marked(type_name, attribute);
        let comparison = Comparison {
            ignores: self.ignores,
            mask: Some(self.mask),
            secrets: [&before.secrets, &after.secrets],
            is_marked: Some(&is_marked),
            files: self.files.as_ref().map(|files| files as &dyn FileServer),
            has_unknown_secrets: self.files.is_none(),
        };
        let (verdict, error) = match (&before.result, &after.result) {
            (Ok(before), Ok(after)) => {
                let difference = comparison.compare(before, after);
                let mut finding = Finding::default();
                if difference.is_touched
                    && let Some(refused) = newly_refused(node, [before, after], environments)
                {
                    let mask = Hidden::new(comparison, vec![before, after]).mask(&[]);
                    let failure = |fault| Failure::new(Verdict::StartsFailing, fault, &mask);
                    let steps =
                        |cycle: &Vec<String>| cycle.iter().map(|it| mask.apply(it)).collect();
                    finding.faults = refused.faults.iter().map(failure).collect();
                    finding.cycles = refused.cycles.iter().map(steps).collect();
                }
                return Finding { difference: Some(difference), ..finding };
            }
            (Ok(_), Err(error)) => (Verdict::StartsFailing, error),
            (Err(error), Ok(_)) => (Verdict::StopsFailing, error),
            (Err(_), Err(error)) => (Verdict::KeepsFailing, error),
        };
        let catalogs = before.result.iter().chain(&after.result).collect();
        let mask = Hidden::new(comparison, catalogs).mask(&[]);
        Finding { failure: Some(Failure::new(verdict, error, &mask)), ..Finding::default() }
    }

    /// Adds to the report what [`Comparer::compare`] found for a node.
    pub fn add(&self, node: &str, finding: Finding) {
        let mut tally = self.tally();
        if let Some(failure) = finding.failure {
            tally.add_failure(node, &Tally::without_name(&failure.message, node), failure);
        }
        for fault in finding.faults {
            tally.add_fault(node, &Tally::without_name(&fault.message, node), fault);
        }
        for cycle in finding.cycles {
            tally.add_cycle(node, cycle);
        }
        if let Some(difference) = finding.difference {
            tally.add_difference(node, difference);
        }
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

    /// Whether the type marks the attribute on either side. One that cannot be read may mark any.
    fn is_marked(&self, type_name: Name, attribute: Name) -> bool {
        let marks =
            |all: &Option<Vec<Name>>| all.as_ref().is_none_or(|all| all.contains(&attribute));
        if let Some(known) = self.marked.read().get(&type_name) {
            return marks(known);
        }
        let sides = self.environments.iter().map(|side| side.sensitive_attributes(&type_name).ok());
        let readable: Vec<_> = sides.flatten().collect();
        let is_known = !readable.is_empty() || self.environments.is_empty();
        marks(self.marked.write().entry(type_name).or_insert(is_known.then(|| readable.concat())))
    }

    fn tally(&self) -> MutexGuard<'_, ReportBuilder> {
        self.tally.lock()
    }
}
