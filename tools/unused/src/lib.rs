//! What no node of a fleet uses, among a repository's own code and data.
//!
//! [`find`] compiles the fleet, and holds what the compiles read against the files of the
//! environment.
//!
//! ```no_run
#![doc = include_str!("../examples/dead_classes.rs")]
//! ```

mod inventory;
mod keys;
mod report;
mod uses;

use bunraku_eval::node::Node;
use bunraku_model::{Diagnostic, Result, error};
use bunraku_project::fleet::{Selection, Summary, Workers};
use bunraku_project::messages::count;
use bunraku_project::{NodeCompiler, Workspace};
use parking_lot::Mutex;
pub use report::{Item, Kind, Report};

use crate::inventory::Inventory;
use crate::uses::{Uses, served_by};

/// What became of compiling a fleet to see what it uses.
#[derive(Debug)]
pub struct Survey {
    /// How many nodes there were, and which of them failed.
    pub summary: Summary,
    /// The files that could not be looked into, and what is doubtful about the fleet.
    pub warnings: Vec<Diagnostic>,
    report: Report,
}

impl Survey {
    /// What is unused. It is refused if nodes failed, since they might use any of it.
    pub fn report(&self) -> Result<&Report> {
        match self.summary.failures.total() {
            0 => Ok(&self.report),
            failed => Err(error!(
                NodesFailed,
                "what is unused cannot be told, since {} failed",
                count(failed, "node")
            )),
        }
    }

    /// What is unused, where a node that failed has used only what it read until then.
    pub fn report_despite_failures(&self) -> &Report {
        &self.report
    }
}

/// Compiles the selected nodes, and finds what none of them uses at or below `paths`, or else in
/// the whole environment.
pub fn find(
    workspace: &Workspace,
    paths: &[String],
    selection: &Selection,
    workers: &Workers,
) -> Result<Survey> {
    let environment = workspace.environments.of(&Node::default())?;
    let mut inventory = Inventory::take(&environment, paths)?;
    let (compiler, uses) = (workspace.compiler(workers), Mutex::new(Uses::new(&inventory)));
    let compile = |_: &mut (), node| {
        let outcome = compiler.compile(node);
        Ok((outcome.reads, outcome.result.map(|catalog| served_by(&catalog))))
    };
    let keep = |_: &str, (reads, served): (_, Result<Vec<String>>)| {
        let mut uses = uses.lock();
        uses.add_reads(&reads);
        served.map(|served| uses.add_served(&environment, served))
    };
    let nodes = &workspace.nodes;
    let summary =
        NodeCompiler::for_selected(&[&compiler], nodes, selection, workers, compile, keep)?;

    let mut warnings = compiler.warnings();
    let report = uses.into_inner().report(environment.dialect(), summary.nodes, &mut warnings);
    warnings.append(&mut inventory.warnings);
    warnings.extend(workspace.environments.path_warnings(summary.failures.total() > 0));
    Ok(Survey { summary, warnings, report })
}
