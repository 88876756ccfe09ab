//! Runs the specs of the module in the current folder, and prints the id of each that fails.

use bunraku_model::Result;
use bunraku_project::fleet::Workers;
use bunraku_project::{Project, ProjectOptions};
use bunraku_spec::{Options, Selection, Suite};

fn main() -> Result<()> {
    let project = Project::open(&ProjectOptions::default())?;
    let mut suite = Suite::open(&project, Options::default())?;
    let report = suite.run(&Selection::default(), &Workers::default())?;
    for example in report.examples.iter().filter(|example| example.status.is_failure()) {
        println!("{}: {}", example.id, example.full_description);
    }
    println!("{}", report.summary());
    Ok(())
}
