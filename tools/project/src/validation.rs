//! What the agents would say to a fleet's catalogs.

use std::collections::BTreeMap;

use bunraku_eval::agent::{Reason, Verdict};
use bunraku_eval::node::Node;
use bunraku_model::catalog::Catalog;
use bunraku_model::mask::Mask;
use bunraku_model::{Diagnostic, DiagnosticCode, Result};
use parking_lot::Mutex;

use crate::Workspace;
use crate::fleet::{Group, Selection, Summary, Tally, Workers};

/// What became of validating a fleet.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Validated {
    /// How many nodes there were, and which of them did not compile.
    pub summary: Summary,
    /// Each fault once, with its nodes: refusals, then cycles, then the rest.
    pub faults: Vec<Group<Diagnostic>>,
    /// How many nodes compiled and have a fault.
    pub refused: usize,
    /// How many checks were skipped, for each reason.
    pub skipped: BTreeMap<Reason, usize>,
    /// The nodes' warnings and log messages.
    pub messages: Tally,
    /// The warnings that are no one node's.
    pub warnings: Vec<Diagnostic>,
}

impl Workspace {
    /// Compiles and validates the selected nodes. `each` sees every verdict, on the node's thread.
    pub fn validate(
        &self,
        selection: &Selection,
        workers: &Workers,
        each: impl Fn(&Node, &Catalog, &Verdict) + Sync,
    ) -> Result<Validated> {
        let compiler = self.compiler(workers);
        let gathered = Mutex::new((Validated::default(), Tally::default()));
        let summary = self.nodes.for_selected(selection, workers, |_: &mut (), node| {
            let outcome = compiler.compile(node.clone());
            // The verdict has these as errors.
            for message in outcome
                .messages
                .into_iter()
                .filter(|message| message.code != DiagnosticCode::NotSendable)
            {
                gathered.lock().0.messages.add(&node.name, message);
            }
            let catalog = outcome.result?;
            let mut verdict = self.environments.of(&node)?.validate(&node, &catalog);
            if !verdict.faults.is_empty() {
                let mut mask = Mask::default();
                outcome.secrets.iter().for_each(|secret| mask.add(secret));
                verdict.faults.iter_mut().for_each(|fault| mask.apply_to_diagnostic(fault));
            }
            each(&node, &catalog, &verdict);
            let (validated, faults) = &mut *gathered.lock();
            validated.refused += usize::from(!verdict.faults.is_empty());
            verdict.faults.into_iter().for_each(|fault| faults.add(&node.name, fault));
            verdict
                .skipped
                .iter()
                .for_each(|skipped| *validated.skipped.entry(skipped.reason).or_default() += 1);
            Ok(())
        })?;
        let (validated, faults) = gathered.into_inner();
        let mut faults = faults.into_groups();
        faults.sort_by_key(|group| match group.item.code {
            DiagnosticCode::AgentRefuses => 0,
            DiagnosticCode::DependencyCycle => 1,
            _ => 2,
        });
        let mut warnings = compiler.warnings();
        warnings.extend(self.environments.path_warnings(summary.failures.total() > 0));
        Ok(Validated { summary, faults, warnings, ..validated })
    }
}
