//! Lists what the agents would refuse: `cargo run --example refusals ENVIRONMENT FACTS`

use bunraku_project::fleet::{Selection, Workers};
use bunraku_project::{NodeOptions, Project, ProjectOptions, Workspace};

fn main() -> bunraku_model::Result<()> {
    let [environment, facts] = [1, 2].map(|index| std::env::args().nth(index));
    let project = Project::open(&ProjectOptions { environment, ..Default::default() })?;
    let workspace = Workspace::open(project, NodeOptions { facts, ..Default::default() })?;
    let validated = workspace.validate(
        &Selection::default(),
        &Workers::default(),
        |node, _, verdict| (node.name.clone(), verdict.graph.order().len()),
        |(node, count)| println!("{node}: {count} resources to apply"),
    )?;
    for fault in validated.faults {
        eprintln!("{}: {}", fault.nodes.join(", "), fault.item);
    }
    Ok(())
}
