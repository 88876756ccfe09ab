//! What a change does to one node, given what it compiles to on each side.

use std::sync::{Arc, OnceLock};

use bunraku_eval::host::path;
use bunraku_eval::node::Node;
use bunraku_eval::{Environment, Outcome, agent};
use bunraku_model::catalog::Catalog;
use bunraku_model::mask::Mask;
use bunraku_model::{Diagnostic, DiagnosticCode, Level, Name, Value};
use bunraku_project::files;
use parking_lot::RwLock;
use rustc_hash::FxHashMap;

use crate::catalogs::{Agent, Comparison, Hidden, other_exports};
use crate::files::{Fetched, ServedFiles};
use crate::report::{Keyed, NodeFindings, OwnNames};
use crate::sides::Sides;
use crate::{Cycle, Failure, Verdict};

/// A node on one side.
#[derive(Clone, Copy)]
pub(crate) struct Compiled<'a> {
    pub(crate) node: &'a Node,
    pub(crate) outcome: &'a Outcome<Catalog>,
    /// What its agent makes of the catalog, once that is needed.
    pub(crate) verdict: &'a OnceLock<agent::Verdict>,
}

/// Compares nodes from any thread.
pub(crate) struct Comparer<'a> {
    sides: &'a Sides,
    mask: &'a Mask<'a>,
    pub(crate) files: Option<ServedFiles<'a>>,
    /// Whether the agents may make something else of the very same catalog.
    agents_differ: bool,
    /// The attributes that each type marks as sensitive, or `None` if it cannot be read.
    marked: RwLock<FxHashMap<Name, Option<Vec<Name>>>>,
}

impl<'a> Comparer<'a> {
    pub(crate) fn new(sides: &'a Sides, mask: &'a Mask<'a>, types_differ: bool) -> Comparer<'a> {
        let code = sides.both_code();
        Comparer {
            sides,
            mask,
            files: code.map(ServedFiles::new),
            agents_differ: types_differ || code.is_some() && !sides.compile_alike(),
            marked: RwLock::default(),
        }
    }

    /// What the change does to a node, and the served files that this rests on.
    pub(crate) fn compare(
        &self,
        sides @ [before, after]: [Compiled; 2],
    ) -> (NodeFindings, Fetched) {
        let is_marked = |type_name, attribute| self.is_marked(type_name, attribute);
        let comparison = Comparison {
            ignores: &self.sides.ignores,
            mask: Some(self.mask),
            secrets: [&before.outcome.secrets, &after.outcome.secrets],
            is_marked: Some(&is_marked),
            files: self.files.as_ref(),
            has_unknown_secrets: self.files.is_none(),
            agents_differ: self.agents_differ,
            root: self.root(),
        };
        let environments = self.environments(sides.map(|side| side.node));
        let agents = [0, 1].map(|side| {
            let Compiled { node, outcome, verdict } = sides[side];
            // A stored catalog has the types of the other side.
            let environment = environments[side].as_deref().or(environments[1 - side].as_deref());
            outcome.result.as_ref().map(|catalog| Agent { environment, node, catalog, verdict })
        });
        let mut found = NodeFindings { names: own_names(after.node), ..NodeFindings::default() };
        let mut fetched = Fetched::default();
        let mut errors = match agents {
            [Ok(old), Ok(new)] => {
                let difference = comparison.compare(&[old, new]);
                found.changes = difference.changes.into_iter().map(Keyed::new).collect();
                found.ordering = difference.ordering.into_iter().map(Keyed::new).collect();
                (found.ignored, found.not_compared) = (difference.ignored, difference.not_compared);
                fetched = difference.fetched;
                // A stored catalog has no exports.
                let exports =
                    self.files.iter().flat_map(|_| other_exports([old.catalog, new.catalog]));
                found.gaps.extend(exports.map(|type_name| {
                    format!("Exported {type_name} resources change, also for any collector beyond these nodes.")
                }));
                if difference.is_touched { self.new_faults(Some(old), new) } else { Vec::new() }
            }
            [Ok(_), Err(error)] => vec![(Verdict::StartsFailing, error)],
            [Err(error), Ok(new)] => {
                // A catalog that was never stored says nothing of what the agent refused before.
                let has_code = environments[0].is_some();
                let faults =
                    has_code.then(|| self.new_faults(None, new)).filter(|it| !it.is_empty());
                faults.unwrap_or_else(|| vec![(Verdict::StopsFailing, error)])
            }
            // A change can leave the message as it is, and move its line.
            [Err(old), Err(new)] if (old.code, &old.message) == (new.code, &new.message) => {
                vec![(Verdict::KeepsFailing, new)]
            }
            [Err(_), Err(error)] => vec![(Verdict::StartsFailing, error)],
        };
        // The compile of an upgrade goes on past these, to find them all.
        let passed = after.outcome.messages.iter().filter(|message| message.level == Level::Error);
        errors.extend(passed.map(|fault| (Verdict::NeedsWork, fault)));
        let faults = after.verdict.get().into_iter().flat_map(|verdict| &verdict.faults);
        let unchecked: Vec<_> = faults.filter(|fault| is_unchecked(fault)).collect();
        if !errors.is_empty() || !unchecked.is_empty() {
            let catalogs = agents.iter().flatten().map(|agent| agent.catalog).collect();
            let applied = before.outcome.result.as_ref().ok();
            let mask = Hidden::new(comparison, catalogs).mask_for_errors(applied);
            found.gaps.extend(
                unchecked.iter().map(|fault| {
                    format!("For the agent, {}.", mask.apply_to_message(&fault.message))
                }),
            );
            for &(verdict, error) in &errors {
                let mut failure = self.failure(verdict, error, &mask);
                if let (Verdict::StartsFailing, Err(old)) = (verdict, agents[0]) {
                    let message = mask.apply_to_message(&old.message);
                    failure.hints.push(format!("it failed in another way before: {message}"));
                }
                found.failures.push(Keyed::new(failure));
            }
            found.cycles = agents[1].map(|new| cycles(new, &errors, &mask)).unwrap_or_default();
        }
        (found, fetched)
    }

    /// The findings of a node that did not get as far as a comparison.
    pub(crate) fn lost(&self, error: &Diagnostic) -> NodeFindings {
        // Nothing says that a bug would have struck without the change.
        let is_bug = error.code == DiagnosticCode::Internal;
        let verdict = if is_bug { Verdict::StartsFailing } else { Verdict::KeepsFailing };
        let failures = vec![Keyed::new(self.failure(verdict, error, self.mask))];
        NodeFindings { failures, ..NodeFindings::default() }
    }

    fn root(&self) -> &'a str {
        &self.sides.latest_project().options.root
    }

    fn environments(&self, nodes: [&Node; 2]) -> [Option<Arc<Environment>>; 2] {
        [0, 1].map(|side| self.sides.code()[side]?.environments.of(nodes[side]).ok())
    }

    /// What only the new agent refuses. Of a stored catalog, only the cycles can be known.
    fn new_faults<'f>(
        &self,
        old: Option<Agent<'f>>,
        new: Agent<'f>,
    ) -> Vec<(Verdict, &'f Diagnostic)> {
        let after = new.verdict();
        let counts = |fault: &&Diagnostic| {
            !is_unchecked(fault) && (self.sides.code()[1].is_some() || is_cycle(fault))
        };
        let mut faults: Vec<_> = after.faults.iter().filter(counts).collect();
        if let Some(old) = old.filter(|_| !faults.is_empty()) {
            faults = after.faults_since(old.verdict()).filter(counts).collect();
        }
        faults.into_iter().map(|fault| (Verdict::StartsFailing, fault)).collect()
    }

    fn failure(&self, verdict: Verdict, error: &Diagnostic, mask: &Mask) -> Failure {
        let edges = error.labels.iter().filter(|_| is_cycle(error)).map(|label| {
            let file = label.place.source.path().map_or("", |path| files::shorten(path));
            format!("{} ({file}:{})", label.message, label.place.line())
        });
        let place = error.place.as_ref().and_then(|it| Some((&**it.source.path()?, it.line())));
        let (file, line) = place.unzip();
        Failure {
            verdict,
            code: error.code.as_str().to_owned(),
            message: mask.apply_to_message(&error.message),
            file: file.map(|file| path::below(file, self.root()).unwrap_or(file).to_owned()),
            line,
            hints: edges.chain(error.hints.clone()).map(|it| mask.apply_to_message(&it)).collect(),
        }
    }

    /// Whether the type marks the attribute on either side. One that cannot be read may mark any.
    fn is_marked(&self, type_name: Name, attribute: Name) -> bool {
        let marks =
            |all: &Option<Vec<Name>>| all.as_ref().is_none_or(|all| all.contains(&attribute));
        if let Some(known) = self.marked.read().get(&type_name) {
            return marks(known);
        }
        let environments = self.environments([&Node::default(); 2]);
        let sides = environments.iter().flatten();
        let readable: Vec<_> =
            sides.flat_map(|side| side.sensitive_attributes(&type_name)).collect();
        let is_known = !readable.is_empty() || environments.iter().all(Option::is_none);
        marks(self.marked.write().entry(type_name).or_insert(is_known.then(|| readable.concat())))
    }
}

/// Whether a fault says only that a type's Ruby cannot run here, and nothing of the node.
fn is_unchecked(fault: &Diagnostic) -> bool {
    fault.code == DiagnosticCode::Unsupported
}

fn is_cycle(fault: &Diagnostic) -> bool {
    fault.code == DiagnosticCode::DependencyCycle
}

/// The cycles whose faults are among the `errors`.
fn cycles(agent: Agent, errors: &[(Verdict, &Diagnostic)], mask: &Mask) -> Vec<Keyed<Cycle>> {
    if !errors.iter().any(|(_, error)| is_cycle(error)) {
        return Vec::new();
    }
    let agent::Verdict { graph, faults, .. } = agent.verdict();
    let all = graph.cycles().into_iter().zip(faults.iter().filter(|fault| is_cycle(fault)));
    let new = all.filter(|(_, fault)| errors.iter().any(|(_, new)| std::ptr::eq(*new, *fault)));
    let describe = |(cycle, _): (agent::Cycle, _)| {
        let steps = cycle.steps(graph, agent.catalog).into_iter();
        let names =
            steps.map(|(resource, _)| mask.apply(&graph.reference(agent.catalog, resource)));
        Keyed::new(Cycle { resources: names.collect() })
    };
    new.map(describe).collect()
}

fn own_names(node: &Node) -> OwnNames {
    let fact = |name: &str, legacy: &str| {
        let networking = node.facts.get("networking").and_then(Value::as_hash);
        let value = networking.and_then(|it| it.get(name)).or(node.facts.get(legacy))?;
        value.as_str().map(str::to_owned)
    };
    OwnNames { host: fact("hostname", "hostname"), address: fact("ip", "ipaddress") }
}
