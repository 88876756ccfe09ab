//! Two sides of a project, compiled and compared for a fleet.

use bunraku_model::{Diagnostic, Result};
use bunraku_project::fleet::{Selection, Tally, Workers};
use bunraku_project::{NodeOptions, Project, ProjectOptions};
use parking_lot::Mutex;

use crate::files::Stamps;
use crate::rosters::Rosters;
use crate::session::{Gathered, Session};
use crate::sides::Sides;
use crate::{DiffOptions, Report};

/// The two sides of a change, open and ready to be compared for any nodes.
pub struct Diff {
    pub(crate) sides: Sides,
    pub(crate) compiles_twice: bool,
}

/// A report, and what the run has to say besides.
#[derive(Debug)]
#[non_exhaustive]
pub struct Findings {
    /// What the change does.
    pub report: Report,
    /// The Hiera values that stand-ins took the place of.
    pub placeholders: Tally,
    /// The warnings that are no one node's.
    pub warnings: Vec<Diagnostic>,
    /// How many compiles of selected nodes it took.
    pub compiles: usize,
}

impl Diff {
    /// Opens the project, and both sides of it.
    pub fn open(project: ProjectOptions, options: &DiffOptions) -> Result<Diff> {
        Ok(Diff { sides: Sides::open(project, options)?, compiles_twice: options.compiles_twice })
    }

    /// The project that both sides are versions of, as the working tree has it.
    pub fn project(&self) -> &Project {
        &self.sides.project
    }

    /// Compiles the selected nodes, and compares what their agents get. A node is compiled for the
    /// old side only if something that it read is different there.
    pub fn run(
        &self,
        nodes: NodeOptions,
        selection: &Selection,
        workers: &Workers,
    ) -> Result<Findings> {
        let rosters = Rosters::open(&self.sides, nodes, selection, workers)?;
        let mask = self.sides.mask(&mut Stamps::default())?;
        let session = Session::new(self, &rosters, &mask, selection, workers);
        let gathered = Mutex::new(Gathered::default());
        session.visit_all(|name, visit| gathered.lock().add(name, visit))?;
        session.conclude(gathered.into_inner())
    }
}
