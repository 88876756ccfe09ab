//! A project with its nodes and its open environments.

use bunraku_eval::node::Node;
use bunraku_eval::{Environment, Outcome};
use bunraku_model::Result;
use bunraku_model::catalog::Catalog;

use crate::fleet::Workers;
use crate::watch::Stamp;
use crate::{Environments, NodeCompiler, NodeOptions, Nodes, Project, outcome_of};

/// The name of a node that nothing names.
const DEFAULT_NODE: &str = "localhost";

/// All that a tool needs to compile a project's nodes, or to ask about one.
pub struct Workspace {
    /// Where the code is.
    pub project: Project,
    /// The nodes that are known.
    pub nodes: Nodes,
    /// The code, behind the project's sandbox.
    pub environments: Environments,
}

impl Workspace {
    /// Finds the nodes and sets up the sandbox. No code is read until it is needed.
    pub fn open(project: Project, nodes: NodeOptions) -> Result<Workspace> {
        let nodes = Nodes::new(&project, nodes)?;
        let options = project.options.clone();
        let environments =
            Environments::new(project.sandbox(&options)?, options, project.is_watched);
        Ok(Workspace { project, nodes, environments })
    }

    /// A compiler for any of the nodes. If they collect, the workers first gather what they export.
    pub fn compiler(&self, workers: &Workers) -> NodeCompiler<'_> {
        let mut compiler = NodeCompiler::new(&self.environments, &self.nodes);
        if self.project.collects_exported {
            compiler.gather_exports(workers);
        }
        compiler
    }

    /// The catalog of the [one node](Nodes::one) that the options mean.
    pub fn compile_one(&self, workers: &Workers) -> Outcome<Catalog> {
        let node = match self.nodes.one(None) {
            Ok(node) => node,
            Err(error) => return outcome_of(Err(error)),
        };
        let mut compiler = self.compiler(workers);
        compiler.reads_ahead = workers.threads > 1;
        let mut outcome = compiler.compile(node);
        outcome.messages.splice(..0, compiler.warnings);
        self.environments.conclude(outcome)
    }

    /// Classifies the one node, which is `localhost` if nothing names it, and puts a question to
    /// its environment, such as [`Environment::evaluate`].
    pub fn ask<T>(&self, question: impl FnOnce(&Environment, &Node) -> Outcome<T>) -> Outcome<T> {
        let ask = || {
            let mut node = self.nodes.one(Some(DEFAULT_NODE))?;
            let environment = self.environments.of(&node)?;
            let warning = self.nodes.classify(&mut node, &environment)?;
            let mut outcome = question(&environment, &node);
            outcome.messages.splice(..0, warning);
            Ok(self.environments.conclude(outcome))
        };
        ask().unwrap_or_else(|error| outcome_of(Err(error)))
    }

    /// The state of the files that the workspace was opened from. When it changes, open a new one.
    pub fn stamps(&self) -> Vec<Option<Stamp>> {
        self.inputs().map(Stamp::of).collect()
    }

    /// The local paths on which the work so far rests, to [watch](crate::watch).
    pub fn paths(&self) -> Vec<String> {
        self.inputs().map(str::to_owned).chain(self.environments.paths()).collect()
    }

    fn inputs(&self) -> impl Iterator<Item = &str> {
        self.project.inputs().chain(self.nodes.inputs())
    }
}
