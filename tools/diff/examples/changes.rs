//! Lists what the working tree changes: `cargo run --example changes REPOSITORY FACTS`

use bunraku_diff::{Diff, DiffOptions, Format};
use bunraku_project::fleet::{Selection, Workers};
use bunraku_project::{NodeOptions, ProjectOptions};

fn main() -> bunraku_model::Result<()> {
    let [environment, facts] = [1, 2].map(|index| std::env::args().nth(index));
    let project = ProjectOptions { environment, ..Default::default() };
    let nodes = NodeOptions { facts, ..Default::default() };
    let diff = Diff::open(project, &DiffOptions::default())?;
    let report = diff.run(nodes, &Selection::default(), &Workers::default())?.report;
    for group in &report.changes {
        let (change, nodes) = (&group.item, group.nodes.len());
        eprintln!("{} is {} on {nodes} nodes", change.resource, change.action.as_str());
    }
    print!("{}", report.render(Format::Markdown));
    Ok(())
}
