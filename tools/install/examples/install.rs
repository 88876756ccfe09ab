//! Installs the modules of a control repository: `cargo run --example install REPOSITORY`

use bunraku_install::{InstallOptions, Installer};

fn main() -> bunraku_model::Result<()> {
    let repository = std::env::args().nth(1).unwrap_or_else(|| ".".to_owned());
    let installer = Installer::new(InstallOptions::default())?;
    let installed = installer.install(&repository)?;
    for (folder, change) in &installed.changes {
        println!("{folder}: {change:?}");
    }
    for problem in &installed.problems {
        eprintln!("{}", problem.message);
    }
    println!("{installed}");
    Ok(())
}
