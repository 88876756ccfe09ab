//! Compiling nodes against one body of code.

use std::sync::Arc;

use bunraku_eval::fleet::{Exported, Selection};
use bunraku_eval::node::Node;
use bunraku_eval::{Exports, Outcome};
use bunraku_model::catalog::Catalog;
use bunraku_model::{Result, warning};

use super::Environments;
use crate::commands::Context;
use crate::nodes::{self, Nodes};
use crate::report::{count, some_of};

pub struct Compiler<'a> {
    environments: &'a Environments,
    nodes: &'a Nodes,
    /// Whether the agents of this side send no legacy facts.
    drops_legacy_facts: bool,
    pub exported: Option<Exported>,
    /// Whether a core is free to read files before they are needed.
    pub reads_ahead: bool,
}

impl<'a> Compiler<'a> {
    pub fn new(environments: &'a Environments, nodes: &'a Nodes, drops_legacy_facts: bool) -> Self {
        Compiler { environments, nodes, drops_legacy_facts, exported: None, reads_ahead: false }
    }

    /// Learns what all nodes export, selected or not, for the compiles that follow.
    pub fn gather_exports(&mut self, context: &Context) {
        let all = Selection::default();
        let exported = nodes::with_fleet(context, "finding exports", self.nodes, &all, |fleet| {
            fleet.gather_exports(|node, exports| self.compile_with(node, Some(exports)))
        });
        if !exported.failed.is_empty() {
            let failed: Vec<Arc<str>> =
                exported.failed.iter().map(|node| (**node).into()).collect();
            let (number, names) = (count(failed.len(), "node"), some_of(&failed));
            let warning =
                warning!(Exports, "nothing is collected from {number} that failed: {names}");
            context.reporter.emit(&warning);
        }
        self.exported = Some(exported);
    }

    pub fn compile(&self, node: Node) -> Outcome<Catalog> {
        let exports = self.exported.as_ref().map(|exported| &exported.exports);
        self.compile_with(node, exports).unwrap_or_else(|error| outcome_of(Err(error)))
    }

    fn compile_with(&self, mut node: Node, exports: Option<&Exports>) -> Result<Outcome<Catalog>> {
        let environment = self.environments.of(&node)?;
        self.nodes.require_manifest(&node, &environment)?;
        let warning = self.nodes.classify(&mut node, &environment)?;
        if self.drops_legacy_facts {
            node.drop_legacy_facts();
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
