//! The order in which a compile does its work.

use bunraku_functions::{Context, Flow};
use bunraku_model::catalog::Catalog;

use crate::evaluate::{Evaluator, make_plain};

/// Compiles the catalog of the evaluator's node.
pub(super) fn compile(evaluator: &mut Evaluator) -> Flow<Catalog> {
    let catalog = run_phases(evaluator);
    evaluator.submit(catalog.as_ref().ok());
    catalog
}

fn run_phases(evaluator: &mut Evaluator) -> Flow<Catalog> {
    let (program, semantics) = (evaluator.start()?, evaluator.semantics());
    if semantics.runs_in_order {
        return evaluator.compile_in_order(program);
    }
    evaluator.evaluate_main(program)?;
    if semantics.applications {
        evaluator.evaluate_site()?;
    }
    let scope = evaluator.evaluate_node_definition(program)?;
    evaluator.declare_node_classes(scope)?;
    if semantics.applications {
        evaluator.evaluate_applications()?;
    }
    evaluator.settle()?;
    evaluator.apply_relationships()?;
    if semantics.late_defaults {
        evaluator.apply_late_defaults()?;
    }
    if semantics.applications {
        evaluator.finish_capabilities()?;
    }
    let mut catalog = evaluator.finish()?;
    if !semantics.rich_catalog {
        make_plain(&mut catalog, semantics.unwraps_single_arrays);
    }
    Ok(catalog)
}
