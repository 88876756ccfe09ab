//! Compiling nodes against one body of code.

use std::sync::Arc;

use bunraku_eval::node::Node;
use bunraku_eval::{Exports, Outcome};
use bunraku_model::catalog::Catalog;
use bunraku_model::{Diagnostic, Result, warning};

use crate::facts::drop_legacy_facts;
use crate::fleet::{Exported, Fleet, Selection, Workers};
use crate::messages::{count, some_of};
use crate::{Environments, Nodes};

/// Classifies nodes and compiles them, from any thread.
pub struct NodeCompiler<'a> {
    environments: &'a Environments,
    nodes: &'a Nodes,
    /// Whether the agents send no legacy facts.
    pub drops_legacy_facts: bool,
    /// What the fleet exports, once that is gathered.
    pub exported: Option<Exported>,
    /// The warnings from gathering it.
    pub warnings: Vec<Diagnostic>,
    /// Whether a core is free to read files before they are needed.
    pub reads_ahead: bool,
}

impl<'a> NodeCompiler<'a> {
    /// A compiler that asks the node sources of `nodes`.
    pub fn new(environments: &'a Environments, nodes: &'a Nodes) -> Self {
        let (drops_legacy_facts, exported, warnings, reads_ahead) = Default::default();
        NodeCompiler { environments, nodes, drops_legacy_facts, exported, warnings, reads_ahead }
    }

    /// Learns what all nodes export, selected or not, for the compiles that follow.
    pub fn gather_exports(&mut self, workers: &Workers) {
        let selection = &Selection::default();
        let fleet = Fleet { roster: self.nodes, selection, workers, stage: "finding exports" };
        let exported = fleet.gather_exports(|node, exports| self.compile_with(node, Some(exports)));
        if !exported.failed.is_empty() {
            let failed: Vec<Arc<str>> =
                exported.failed.iter().map(|node| (**node).into()).collect();
            let (number, names) = (count(failed.len(), "node"), some_of(&failed));
            let warning =
                warning!(Exports, "nothing is collected from {number} that failed: {names}");
            self.warnings.push(warning);
        }
        self.exported = Some(exported);
    }

    /// The catalog of a node.
    pub fn compile(&self, node: Node) -> Outcome<Catalog> {
        let exports = self.exported.as_ref().map(|exported| &exported.exports);
        self.compile_with(node, exports).unwrap_or_else(|error| outcome_of(Err(error)))
    }

    fn compile_with(&self, mut node: Node, exports: Option<&Exports>) -> Result<Outcome<Catalog>> {
        let environment = self.environments.of(&node)?;
        self.nodes.require_manifest(&node, &environment)?;
        let warning = self.nodes.classify(&mut node, &environment)?;
        if self.drops_legacy_facts {
            drop_legacy_facts(&mut node);
        }
        let mut outcome = match exports {
            Some(exports) => environment.compile_with(&node, exports),
            None if self.reads_ahead => environment.compile_reading_ahead(&node),
            None => environment.compile(&node),
        };
        outcome.messages.splice(..0, warning);
        Ok(outcome)
    }
}

/// The outcome of work that had nothing to report on its way.
pub fn outcome_of<T>(result: Result<T>) -> Outcome<T> {
    Outcome { result, messages: Vec::new(), secrets: Vec::new(), reads: Default::default() }
}
