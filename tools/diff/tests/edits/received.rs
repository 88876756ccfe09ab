//! All that an agent receives, written down plainly and with no help from the diff.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use bunraku_eval::Environment;
use bunraku_eval::node::Node;
use bunraku_model::catalog::{Catalog, is_relationship};
use bunraku_project::fleet::{Roster, Workers};
use bunraku_project::{NodeOptions, Project, ProjectOptions, Workspace};

#[derive(Debug, PartialEq)]
pub struct Received {
    /// What decides the agent's work: resources in order, how they relate, files and faults.
    pub work: Vec<String>,
    /// The rest of the catalog.
    pub rest: Vec<String>,
}

/// What each node of the site in `root` receives, unless it does not compile.
pub fn all(
    root: &Path,
    project: &ProjectOptions,
    nodes: NodeOptions,
) -> BTreeMap<String, Option<Received>> {
    let workspace = Workspace::open(Project::open(project).unwrap(), nodes).unwrap();
    let compiler = workspace.compiler(&Workers { threads: 1, ..Workers::default() });
    let nodes =
        (0..workspace.nodes.entries()).flat_map(|entry| workspace.nodes.load(entry).unwrap());
    let receive = |node: Node| {
        let environment = workspace.environments.of(&node).unwrap();
        let catalog = compiler.compile(node.clone()).result.ok();
        (node.name.clone(), catalog.map(|it| describe(root, &environment, &node, &it)))
    };
    nodes.map(receive).collect()
}

fn describe(root: &Path, environment: &Environment, node: &Node, catalog: &Catalog) -> Received {
    let verdict = environment.validate(node, catalog);
    let (graph, order) = (&verdict.graph, verdict.graph.order());
    let mut work: Vec<_> = verdict.faults.iter().map(|fault| fault.code.to_string()).collect();
    for &one in &order {
        let resource = &catalog.resources[one];
        let own = resource.parameters.iter().filter(|(name, _)| !is_relationship(name));
        work.push(format!("{resource} {:?}", own.collect::<Vec<_>>()));
        for &other in &order {
            let relation = (graph.precedes(one, other), graph.notifies(one, other));
            work.push(format!("{} {relation:?}", catalog.resources[other]));
        }
        let urls = resource.parameter("source").map_or(&[][..], |source| source.items());
        let local = |url: String| root.join(url.replace("puppet:///modules/m", "modules/m/files"));
        let first = urls.iter().map(|url| local(url.to_string())).find(|path| path.exists());
        first.iter().for_each(|path| add_files(path, "", &mut work));
    }
    for folder in ["lib", "facts.d"] {
        add_files(&root.join("modules/m").join(folder), folder, &mut work);
    }
    let resources = catalog.resources.iter().map(|it| format!("{it} {:?}", it.parameters));
    Received { work, rest: resources.chain([format!("{:?}", catalog.edges)]).collect() }
}

fn add_files(path: &Path, name: &str, lines: &mut Vec<String>) {
    lines.extend(fs::read_to_string(path).map(|text| format!("{name}: {text}")));
    let mut inner: Vec<_> = fs::read_dir(path).into_iter().flatten().flatten().collect();
    inner.sort_by_key(fs::DirEntry::file_name);
    for entry in inner {
        add_files(&entry.path(), &format!("{name}/{}", entry.file_name().display()), lines);
    }
}
