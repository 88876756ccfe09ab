//! A project with its nodes and its open environments.

use std::hash::{BuildHasher, RandomState};
use std::time::SystemTime;

use bunraku_eval::node::{Node, read_value};
use bunraku_eval::{Environment, Outcome};
use bunraku_model::catalog::Catalog;
use bunraku_model::value::Map;
use bunraku_model::{Result, Source, Value, error};

use crate::fleet::{Selection, Workers};
use crate::watch::Stamp;
use crate::{Environments, NodeCompiler, NodeOptions, Nodes, Project, files};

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
    /// Finds the nodes and sets up the sandbox. No code is read until it is needed, unless the
    /// nodes come from its definitions.
    pub fn open(project: Project, nodes: NodeOptions) -> Result<Workspace> {
        let mut nodes = Nodes::new(&project, nodes)?;
        let options = project.options.clone();
        let mut sandbox = project.sandbox(&options)?;
        if nodes.stores_configs || nodes.wants_defined() {
            // A node may be compiled several times, and must come out the same.
            sandbox.freeze(SystemTime::now(), RandomState::new().hash_one(()));
        }
        let environments = Environments::new(sandbox, options, project.is_watched);
        nodes.add_defined(&[&environments])?;
        Ok(Workspace { project, nodes, environments })
    }

    /// A compiler for any of the nodes. The workers compile the others that its queries need.
    pub fn compiler(&self, workers: &Workers) -> NodeCompiler<'_> {
        let mut compiler = NodeCompiler::new(&self.environments, &self.nodes, workers);
        compiler.varies_chance = true;
        compiler
    }

    /// The catalog of the [one node](Nodes::one) that the options mean.
    pub fn compile_one(&self, workers: &Workers) -> Outcome<Catalog> {
        let mut compiler = self.compiler(workers);
        compiler.reads_ahead = workers.threads > 1;
        self.conclude(&compiler, self.nodes.one(None).map(|node| compiler.compile(node)))
    }

    /// Classifies the one node, which is `localhost` if nothing names it, and puts a question to
    /// its environment, such as [`Environment::evaluate`].
    pub fn ask<T>(
        &self,
        workers: &Workers,
        question: impl Fn(&Environment, &Node) -> Outcome<T>,
    ) -> Outcome<T> {
        let (compiler, node) = (self.compiler(workers), self.nodes.one(Some(DEFAULT_NODE)));
        self.conclude(&compiler, node.map(|node| compiler.ask(&node, question)))
    }

    /// The rows that the fleet's PuppetDB gives for PQL, or for an AST in JSON. See
    /// [`NodeCompiler::query`].
    pub fn query(&self, query: &str, selection: &Selection, workers: &Workers) -> Outcome<Value> {
        let compiler = self.compiler(workers);
        let rows = self.nodes.require_any().and_then(|()| compiler.query(query, selection));
        self.conclude(&compiler, Ok(Outcome::from(rows)))
    }

    /// The values for a template: a hash in Puppet's notation or in JSON, or else a file with one.
    pub fn values(&self, given: &str, workers: &Workers) -> Outcome<Map> {
        let from_file = || {
            self.project.bounds.check(given)?;
            read_value(&files::read_source(given, None)?)
        };
        let Outcome { result, messages, .. } = match given.starts_with('{') {
            true if given.contains("=>") => {
                self.ask(workers, |within, node| within.evaluate(node, &format!("({given})")))
            }
            true => read_value(&Source::inline(given)).into(),
            false => from_file().into(),
        };
        let mut outcome = Outcome::from(result.and_then(|value| {
            let kind = value.type_name();
            let wrong = || error!(BadArgument, "expected a hash for `--values`, got {kind}");
            value.as_hash().cloned().ok_or_else(wrong)
        }));
        outcome.messages = messages;
        outcome
    }

    fn conclude<T>(&self, compiler: &NodeCompiler, outcome: Result<Outcome<T>>) -> Outcome<T> {
        let mut outcome = outcome.unwrap_or_else(|error| Outcome::from(Err(error)));
        let mut warnings = compiler.warnings();
        warnings
            .retain(|it| outcome.result.as_ref().err().is_none_or(|error| error.code != it.code));
        outcome.messages.splice(..0, warnings);
        self.environments.conclude(outcome)
    }

    /// The state of the files that the workspace was opened from. When it changes, open a new one.
    pub fn stamps(&self) -> Vec<Option<Stamp>> {
        self.inputs().map(Stamp::of).collect()
    }

    /// Takes in the files that have changed since `stamps`, and tells whether any has. If the
    /// workspace was opened from one of them, `open` makes it anew.
    pub fn follow(
        &mut self,
        stamps: &mut Vec<Option<Stamp>>,
        open: impl FnOnce() -> Result<Workspace>,
    ) -> Result<bool> {
        if *stamps == self.stamps() {
            return Ok(self.environments.refresh());
        }
        let renewed = open().map(|renewed| *self = renewed);
        *stamps = self.stamps();
        renewed.map(|()| true)
    }

    /// The local paths on which the work so far rests, to [watch](crate::watch).
    pub fn paths(&self) -> Vec<String> {
        self.inputs().map(str::to_owned).chain(self.environments.paths()).collect()
    }

    fn inputs(&self) -> impl Iterator<Item = &str> {
        self.project.inputs().chain(self.nodes.inputs())
    }
}
