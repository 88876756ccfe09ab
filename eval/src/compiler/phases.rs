//! The order in which a compile does its work.

use bunraku_functions::{Context, Flow};
use bunraku_model::catalog::Catalog;
use bunraku_model::merge::Program;

use crate::evaluate::{Evaluator, beyond_our_numbers, make_plain};

/// Compiles the catalog of the evaluator's node.
pub(super) fn compile(evaluator: &mut Evaluator) -> Flow<Catalog> {
    let catalog = run_phases(evaluator);
    evaluator.submit(catalog.as_ref().ok());
    match evaluator.semantics().unbounded_numbers {
        true => catalog.map_err(|unwind| unwind.map_error(beyond_our_numbers)),
        false => catalog,
    }
}

/// Compiles the catalog, and calls its `Deferred` values.
pub(crate) fn compile_resolved(evaluator: &mut Evaluator) -> Flow<Catalog> {
    let mut catalog = compile(evaluator)?;
    evaluator.resolve_deferred(&mut catalog).map(|()| catalog)
}

/// Does all of a compile but make its catalog, which would empty the resources.
pub(crate) fn check(evaluator: &mut Evaluator) -> Flow<()> {
    let program = evaluator.start()?;
    run_code(evaluator, program)
}

fn run_phases(evaluator: &mut Evaluator) -> Flow<Catalog> {
    let (program, semantics) = (evaluator.start()?, evaluator.semantics());
    if semantics.runs_in_order {
        return evaluator.compile_in_order(program);
    }
    run_code(evaluator, program)?;
    let mut catalog = evaluator.finish()?;
    if !semantics.rich_catalog {
        make_plain(&mut catalog, semantics.unwraps_single_arrays);
    }
    Ok(catalog)
}

fn run_code<'e>(evaluator: &mut Evaluator<'e>, program: &'e Program) -> Flow<()> {
    let semantics = evaluator.semantics();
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
        evaluator.apply_late_defaults();
    }
    if semantics.applications {
        evaluator.finish_capabilities()?;
    }
    if semantics.older_constructs {
        evaluator.check_corners()?;
    }
    evaluator.check_resources()
}
