//! What an agent makes of a catalog before it touches the machine.
//!
//! [`Environment::validate`] builds each resource, resolves the references, adds the automatic
//! relationships and looks for cycles. It is a pass over a finished catalog, so that may also be
//! a stored one. Nothing is run or applied.
//!
//! ```
//! use std::sync::Arc;
//!
//! use bunraku_eval::host::Memory;
//! use bunraku_eval::node::Node;
//! use bunraku_eval::{Environment, Options};
//!
//! let code = "file { '/srv/app/run': mode => 755 }  file { '/srv': ensure => directory }";
//! let host = Memory::new().with("/site/manifests/site.pp", code).host();
//! let environment = Environment::open(Arc::new(host), Options::new("/site"))?;
//! let node = Node::new("web1");
//! let catalog = environment.compile(&node).result?;
//!
//! let verdict = environment.validate(&node, &catalog);
//! assert!(verdict.faults[0].message.contains("mode => 755"));
//! let [folder, file] = ["File[/srv]", "File[/srv/app/run]"].map(|name| verdict.graph.find(name));
//! assert!(verdict.graph.precedes(folder.unwrap(), file.unwrap()));
//! # Ok::<(), bunraku_model::Diagnostic>(())
//! ```

mod answers;
mod build;
mod cycles;
mod files;
mod graph;
mod index;
mod modules;
mod reach;
mod rehearsal;
mod relate;
mod report;
mod view;

use bunraku_model::catalog::Catalog;
use bunraku_model::{Diagnostic, Name, Semantics};
use bunraku_primitives::{allowance, with_stack};
pub use cycles::Cycle;
pub(crate) use files::unsendable;
pub use graph::{Cause, Edge, Graph, Rule};
pub use rehearsal::Rehearsal;

use self::modules::{Modules, Process};
use self::report::Report;
use self::view::View;
use crate::Environment;
use crate::limits::{self, Budget};
use crate::node::Node;
use crate::resource_types::core::Platform;

/// What an agent would say to a catalog.
#[derive(Debug)]
pub struct Verdict {
    /// The values and references that it refuses, then the cycles, then the files that it cannot get.
    pub faults: Vec<Diagnostic>,
    /// For each resource that it cannot build, its index and that of the fault.
    pub refused: Vec<(usize, usize)>,
    /// The checks that could not be made here.
    pub skipped: Vec<Skipped>,
    /// The relationships between the resources.
    pub graph: Graph,
}

impl Verdict {
    /// The faults that `old` lacks, wherever in the code they now stand.
    pub fn faults_since<'a>(&'a self, old: &'a Verdict) -> impl Iterator<Item = &'a Diagnostic> {
        let identity = |fault: &'a Diagnostic| (fault.code, fault.message.as_str());
        let known: rustc_hash::FxHashSet<_> = old.faults.iter().map(identity).collect();
        self.faults.iter().filter(move |fault| !known.contains(&identity(fault)))
    }
}

/// A check that could not be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Skipped {
    /// An index into the catalog's resources.
    pub resource: usize,
    /// The attribute, unless the check concerns the whole resource.
    pub attribute: Option<Name>,
    /// Why not.
    pub reason: Reason,
}

/// Why a check could not be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reason {
    /// It depends on the machine: its files, programs, accounts, or the provider that it picks.
    Machine,
    /// It depends on a `Deferred` value.
    Deferred,
    /// The agents of the dialect had other rules for values than today's.
    Dialect,
}

impl Reason {
    /// The reason in one word.
    pub fn as_str(self) -> &'static str {
        match self {
            Reason::Machine => "machine",
            Reason::Deferred => "deferred",
            Reason::Dialect => "dialect",
        }
    }
}

impl Environment {
    /// Does with the catalog of `node` what its agent does before it touches the machine.
    pub fn validate(&self, node: &Node, catalog: &Catalog) -> Verdict {
        let platform = Platform::of(&node.facts, self.dialect());
        self.judge(node, platform, catalog, &mut Process::default())
    }

    fn judge(
        &self,
        node: &Node,
        platform: Platform,
        catalog: &Catalog,
        process: &mut Process,
    ) -> Verdict {
        let mut report = Report::new(self, catalog);
        let mut view = View::new(self, platform, catalog);
        let Budget { memory, time } = self.options.budget;
        let edges = allowance::within(memory, time, || {
            Semantics::of(self.dialect()).during(|| {
                with_stack(|| {
                    let mut modules = Modules::new(node, &view, std::mem::take(process));
                    let sound = build::all(&mut view, &mut modules, &mut report);
                    let edges = relate::all(&view, &sound, &mut modules, &mut report);
                    *process = modules.process;
                    edges
                })
            })
        });
        let edges = edges.unwrap_or_else(|exceeded| {
            report.faults.push(limits::exceeded(exceeded.most, exceeded.what));
            Vec::new()
        });
        let graph = Graph::new(edges, view.containers(), view.index);
        graph.cycles().iter().for_each(|cycle| report.cycle(cycle, &graph));
        files::check(self, catalog, &graph, &mut report);
        report.hide_secrets();
        Verdict { faults: report.faults, refused: report.refused, skipped: report.skipped, graph }
    }
}

/// Whether the agent keeps an attribute of a core type out of its reports, as it does the
/// `password` of a `User`.
pub fn is_sensitive(type_name: &str, attribute: &str) -> bool {
    let of = crate::resource_types::core::CoreType::named(type_name);
    of.and_then(|of| of.attribute(attribute)).is_some_and(|attribute| attribute.is_sensitive)
}
