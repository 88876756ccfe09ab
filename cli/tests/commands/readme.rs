//! The commands that the README shows.

use std::path::Path;

use crate::repo::{Repo, Run};

const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// The lines of the README's shell blocks, without their comments.
fn commands(readme: &str) -> impl Iterator<Item = &str> {
    let blocks = readme.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
    let lines = blocks.flat_map(str::lines).filter_map(|line| line.split(" #").next());
    lines.map(str::trim).filter(|line| !line.is_empty())
}

#[test]
fn every_command_succeeds() {
    let readme = std::fs::read_to_string(Path::new(CHECKOUT).join("README.md")).unwrap();
    let site = Repo::new(&[]);
    Run::of(&mut site.program("cp", &format!("-R `{CHECKOUT}/examples/site/.` .")), "").exits(0);
    site.commit();

    let mut ran = 0;
    for line in commands(&readme) {
        if line.starts_with("cargo install ") || line.starts_with("cargo test ") {
            continue;
        }
        if let Some(arguments) = line.strip_prefix("cargo run -q -p bunraku -- ") {
            let catalog = Run::of(site.command(arguments).current_dir(CHECKOUT), "").exits(0);
            assert!(catalog.json()["resources"].is_array(), "{line}");
        } else {
            let arguments = line.strip_prefix("bunraku ");
            site.run(arguments.unwrap_or_else(|| panic!("cannot run `{line}`"))).exits(0);
        }
        ran += 1;
    }
    assert!(ran >= 5, "only {ran} commands were found");
}
