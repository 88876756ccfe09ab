//! Lists the classes that no node has: `cargo run --example dead_classes REPOSITORY FACTS`

use bunraku_project::fleet::{Selection, Workers};
use bunraku_project::{NodeOptions, Project, ProjectOptions, Workspace};
use bunraku_unused::{Kind, find};

fn main() -> bunraku_model::Result<()> {
    let [environment, facts] = [1, 2].map(|index| std::env::args().nth(index));
    let project = Project::open(&ProjectOptions { environment, ..Default::default() })?;
    let workspace = Workspace::open(project, NodeOptions { facts, ..Default::default() })?;
    let survey = find(&workspace, &[], &Selection::default(), &Workers::default())?;
    for item in survey.report()?.unused.iter().filter(|item| item.kind == Kind::Class) {
        println!("{} at {}:{}", item.name, item.file, item.line);
    }
    Ok(())
}
