//! A fleet in which each node exports, collects and queries the same small amount, at two sizes.

use std::fs;

use bunraku_project::fleet::{Selection, Workers};
use bunraku_project::{NodeCompiler, NodeOptions, Project, ProjectOptions, Workspace};

const SITE: &str = r#"
class member($cell) {}
class { 'member': cell => $facts[cell] }
Integer[1, 5].each |$n| { @@notify { "${trusted[certname]} ${n}": tag => "cell${facts[cell]}" } }
Notify <<| tag == "cell${facts[cell]}" |>>
$members = "resources[certname] { type = 'Class' and title = 'Member' and parameters.cell = ${facts[cell]} }"
$peers = puppetdb_query("inventory[certname, facts.cell] { certname in ${members} }")
$neighbours = puppetdb_query("inventory[certname] { facts.cell = ${$facts[cell] + 1} }")
file { '/etc/peers': content => String([$peers, $neighbours]) }
"#;

fn main() {
    divan::main();
}

#[divan::bench(args = [1_000, 10_000], sample_count = 3)]
fn cells_of_ten(bencher: divan::Bencher, size: usize) {
    let folder = tempfile::tempdir().unwrap();
    let node = |n| format!(r#"{{"name": "n{n}", "values": {{"cell": {}}}}}"#, n / 10);
    let facts = folder.path().join("facts.json");
    fs::write(&facts, format!("[{}]", Vec::from_iter((0..size).map(node)).join(","))).unwrap();
    let environment = Some(folder.path().display().to_string());
    let options = ProjectOptions { environment, code: Some(SITE.into()), ..Default::default() };
    bencher.bench(|| {
        let nodes = NodeOptions { facts: Some(facts.display().to_string()), ..Default::default() };
        let workspace = Workspace::open(Project::open(&options).unwrap(), nodes).unwrap();
        let (workers, all) = (Workers::default(), Selection::default());
        let compiler = workspace.compiler(&workers);
        let compile = |_: &mut (), node| compiler.compile(node).result.map(drop);
        let keep = |_: &str, ()| Ok(());
        let run = NodeCompiler::for_selected(
            &[&compiler],
            &workspace.nodes,
            &all,
            &workers,
            compile,
            keep,
        );
        assert_eq!(run.unwrap().failures.total(), 0);
    });
}
