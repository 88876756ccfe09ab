//! What the agents would say to a fleet's catalogs.

use std::collections::BTreeMap;

use bunraku_eval::Outcome;
use bunraku_eval::agent::{Reason, Verdict};
use bunraku_eval::node::Node;
use bunraku_model::catalog::Catalog;
use bunraku_model::mask::Mask;
use bunraku_model::{Diagnostic, DiagnosticCode, Result};
use parking_lot::Mutex;

use crate::fleet::{Group, Selection, Summary, Tally, Workers};
use crate::{NodeCompiler, Workspace};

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

/// What is kept of one node's verdict until its answers from PuppetDB have settled.
struct Judged<T> {
    description: T,
    faults: Vec<Diagnostic>,
    skipped: Vec<Reason>,
}

impl Workspace {
    /// Compiles and validates the selected nodes.
    ///
    /// `describe` runs on the node's thread for each compile, of which a node that queries PuppetDB
    /// can have several. `keep` gets the description of the last.
    pub fn validate<T: Send>(
        &self,
        selection: &Selection,
        workers: &Workers,
        describe: impl Fn(&Node, &Catalog, &Verdict) -> T + Sync,
        keep: impl Fn(T) + Sync,
    ) -> Result<Validated> {
        let compiler = self.compiler(workers);
        let judge = |_: &mut (), node: Node| {
            let Outcome { result, mut messages, secrets, .. } = compiler.compile(node.clone());
            // The verdict has these as errors.
            messages.retain(|message| message.code != DiagnosticCode::NotSendable);
            let judged = result.and_then(|catalog| {
                let mut verdict = self.environments.of(&node)?.validate(&node, &catalog);
                if !verdict.faults.is_empty() && !secrets.is_empty() {
                    let mut mask = Mask::default();
                    secrets.iter().for_each(|secret| mask.add(secret));
                    mask.apply_to_diagnostics(&mut verdict.faults);
                }
                Ok(Judged {
                    description: describe(&node, &catalog, &verdict),
                    skipped: verdict.skipped.iter().map(|skipped| skipped.reason).collect(),
                    faults: verdict.faults,
                })
            });
            Ok((judged, messages))
        };
        let gathered = Mutex::new((Validated::default(), Tally::default()));
        let gather = |node: &str, (judged, messages): (Result<Judged<T>>, Vec<Diagnostic>)| {
            let (validated, all_faults) = &mut *gathered.lock();
            messages.into_iter().for_each(|message| validated.messages.add(node, message));
            let Judged { description, faults, skipped } = judged?;
            keep(description);
            validated.refused += usize::from(!faults.is_empty());
            faults.into_iter().for_each(|fault| all_faults.add(node, fault));
            skipped.into_iter().for_each(|why| *validated.skipped.entry(why).or_default() += 1);
            Ok(())
        };
        let summary = NodeCompiler::for_selected(
            &[&compiler],
            &self.nodes,
            selection,
            workers,
            judge,
            gather,
        )?;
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
