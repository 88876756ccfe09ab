//! The faults that the agents would find in a new catalog, and not in the old one.

use std::sync::Arc;

use bunraku_eval::host::Memory;
use bunraku_eval::node::Node;
use bunraku_eval::{Environment, Options};
use bunraku_model::catalog::Catalog;
use bunraku_model::{Diagnostic, DiagnosticCode};

/// What a node's agent would newly refuse.
pub struct Refused {
    pub faults: Vec<Diagnostic>,
    /// For each cycle among them, the resources on its shortest way round.
    pub cycles: Vec<Vec<String>>,
}

/// A side without an environment is a stored catalog, of which only the cycles can be known.
pub fn newly_refused(
    node: &Node,
    catalogs: [&Catalog; 2],
    environments: &[Option<Arc<Environment>>; 2],
) -> Option<Refused> {
    let empty =
        || Environment::open(Arc::new(Memory::new().host()), Options::new("/")).ok().map(Arc::new);
    let validate = |side: usize| {
        let environment =
            environments[side].clone().or_else(|| environments[1 - side].clone()).or_else(empty)?;
        Some(environment.validate(node, catalogs[side]))
    };
    let after = validate(1).filter(|after| !after.faults.is_empty())?;
    let before = validate(0)?;
    let is_cycle = |fault: &&Diagnostic| fault.code == DiagnosticCode::DependencyCycle;
    let faults =
        after.faults_since(&before).filter(|fault| environments[1].is_some() || is_cycle(fault));
    let faults: Vec<_> = faults.collect();
    let cycles = after.graph.cycles().into_iter().zip(after.faults.iter().filter(is_cycle));
    let cycles = cycles
        .filter(|(_, fault)| faults.iter().any(|new| std::ptr::eq(*new, *fault)))
        .map(|(cycle, _)| {
            let steps = cycle.steps(&after.graph, catalogs[1]).into_iter();
            steps.map(|(resource, _)| after.graph.reference(catalogs[1], resource)).collect()
        });
    let cycles = cycles.collect();
    (!faults.is_empty()).then(|| Refused { cycles, faults: faults.into_iter().cloned().collect() })
}
