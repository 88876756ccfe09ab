//! Counts each node's resources: `cargo run --example count_resources ENVIRONMENT FACTS`

use bunraku_project::fleet::{Selection, Workers};
use bunraku_project::{NodeOptions, Project, ProjectOptions, Workspace};

fn main() -> bunraku_model::Result<()> {
    let [environment, facts] = [1, 2].map(|index| std::env::args().nth(index));
    let project = Project::open(&ProjectOptions { environment, ..Default::default() })?;
    let workspace = Workspace::open(project, NodeOptions { facts, ..Default::default() })?;
    let (all, workers) = (Selection::default(), Workers::default());
    let compiler = workspace.compiler(&workers);
    let summary = workspace.nodes.for_selected(&all, &workers, |_: &mut (), node| {
        let catalog = compiler.compile(node).result?;
        println!("{}: {} resources", catalog.name, catalog.resources.len());
        Ok(())
    })?;
    for failure in summary.failures.into_groups() {
        eprintln!("{}: {}", failure.nodes.join(", "), failure.item);
    }
    Ok(())
}
