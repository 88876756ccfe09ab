//! What the agents would say to a fleet's catalogs.

use std::collections::BTreeMap;
use std::fmt;

use bunraku_eval::Outcome;
use bunraku_eval::agent::{Cause, Reason, Verdict};
use bunraku_eval::node::Node;
use bunraku_model::catalog::{Catalog, write_value};
use bunraku_model::mask::Mask;
use bunraku_model::{Diagnostic, DiagnosticCode, Result, Value};
use parking_lot::Mutex;

use crate::fleet::{Group, Selection, Summary, Tally, Workers};
use crate::messages::count;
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

impl Validated {
    /// Whether any node has a fault, or does not compile.
    pub fn has_failed(&self) -> bool {
        self.summary.failures.total() + self.refused > 0
    }
}

/// Writes how many nodes are in each state, and how many checks were skipped.
impl fmt::Display for Validated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (nodes, failed) = (self.summary.nodes, self.summary.failures.total());
        let states = [
            (nodes - failed - self.refused, "accepted"),
            (self.refused, "with faults"),
            (failed, "not compiled"),
        ];
        let states = states.iter().filter(|(number, _)| *number > 0);
        let states = Vec::from_iter(states.map(|(number, state)| format!("{number} {state}")));
        write!(f, "{}: {}", count(nodes, "node"), states.join(", "))?;
        self.skipped.iter().try_for_each(|(reason, number)| {
            let reason = match reason {
                Reason::Machine => "that only the machine can make",
                Reason::Deferred => "of Deferred values",
                Reason::Dialect => "whose rules in this dialect are not known",
            };
            write!(f, "; skipped {} {reason}", count(*number, "check"))
        })
    }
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

/// A line of JSON with a node's automatic relationships, cycles and skipped checks.
pub fn verdict_as_json(node: &Node, catalog: &Catalog, verdict: &Verdict) -> Vec<u8> {
    let object = |entries: Vec<(&str, Value)>| {
        entries.into_iter().map(|(key, value)| (Value::from(key), value)).collect::<Value>()
    };
    let graph = &verdict.graph;
    let name = |resource: usize| Value::from(graph.reference(catalog, resource));
    let automatic =
        graph.edges().iter().filter(|edge| matches!(edge.cause, Cause::Automatic { .. }));
    let cycles = graph
        .cycles()
        .into_iter()
        .map(|cycle| cycle.members.into_iter().map(name).collect::<Value>());
    let skipped = verdict.skipped.iter().map(|skipped| {
        object(vec![
            ("resource", name(skipped.resource)),
            ("attribute", skipped.attribute.into()),
            ("reason", skipped.reason.as_str().into()),
        ])
    });
    let whole = object(vec![
        ("node", node.name.as_str().into()),
        (
            "automatic",
            automatic.map(|edge| Value::from(vec![name(edge.from), name(edge.to)])).collect(),
        ),
        ("cycles", cycles.collect()),
        ("skipped", skipped.collect()),
    ]);
    let mut line = Vec::new();
    write_value(&mut line, &whole);
    line.push(b'\n');
    line
}
