//! From flags, facts files and `bunraku.toml` to nodes.

pub(crate) mod archive;
mod defined;
mod entries;
mod overrides;
mod samples;
pub(crate) mod stored;

use bunraku_eval::Environment;
use bunraku_eval::node::Node;
use bunraku_model::value::Map;
use bunraku_model::{Diagnostic, Dialect, Result, Semantics, Value, bail, error, warning};
pub use defined::DefinedNodes;
use indexmap::IndexMap;
pub use overrides::from_flag;
use overrides::{Overrides, Target, from_table, from_toml};
use stored::Stored;

use crate::config::{Config, FILE_NAME, NodeKeys};
use crate::facts::{FactPath, Facts};
use crate::fleet::{Fleet, Roster, Selection, Summary, Workers};
use crate::sources::{Classification, NodeSource};
use crate::{Bounds, Project, files};

/// Which nodes there are and what is known of them, over and above `bunraku.toml`.
#[derive(Default)]
pub struct NodeOptions {
    /// The one node to work on.
    pub name: Option<String>,
    /// A file of facts, a folder of such files, a PuppetDB export, or `-` for standard input.
    pub facts: Option<String>,
    /// Facts to set, each to the text that a flag would give.
    pub fact: Vec<(FactPath, String)>,
    /// Entries of `$trusted` to set.
    pub trusted: Vec<(FactPath, String)>,
    /// Entries of `$server_facts` to set.
    pub server_facts: Vec<(FactPath, String)>,
    /// The node sources, in the order in which they are asked.
    pub sources: Vec<Box<dyn NodeSource>>,
}

/// Every node that is known, as a roster: those with stored facts, then those listed by name.
pub struct Nodes {
    /// The file or folder of stored facts.
    pub facts_path: Option<String>,
    /// Whether the nodes are their own PuppetDB.
    pub(crate) stores_configs: bool,
    /// What `storeconfigs` is set to, if it is.
    stored_configs_setting: Option<bool>,
    defined: DefinedNodes,
    /// What there is to say about where the nodes come from.
    pub(crate) warnings: Vec<Diagnostic>,
    bounds: Bounds,
    /// The name from `--node`.
    wanted: Option<String>,
    stored: Vec<Stored>,
    listed: IndexMap<String, Listed>,
    /// Whether the listed nodes are in the roster. `--facts` puts its own nodes in their place.
    includes_listed: bool,
    has_facts_flag: bool,
    /// The changes of `bunraku.toml` for all nodes, and then those of the flags.
    overrides: [Overrides; 2],
    sources: Vec<Box<dyn NodeSource>>,
    dialect: Dialect,
}

/// A node that `bunraku.toml` describes.
#[derive(Default)]
struct Listed {
    base_facts: Option<String>,
    overrides: Overrides,
    classification: Classification,
}

impl Listed {
    fn new(config: &Config, keys: &NodeKeys, keeps_environment: bool) -> Result<Listed> {
        let environment = keys.environment_name.as_ref().filter(|_| keeps_environment);
        let classes = match keys.classes.as_ref().map(from_toml).unwrap_or_default() {
            name @ Value::String(_) => vec![name].into(),
            classes => classes,
        };
        let answer = Map::from_iter([
            ("classes".into(), classes),
            ("parameters".into(), from_table(&keys.parameters).into()),
            ("environment".into(), Value::from(environment)),
        ]);
        let tables = [(Target::Facts, &keys.fact), (Target::Trusted, &keys.trusted)];
        Ok(Listed {
            base_facts: config.either(&None, &keys.facts)?,
            overrides: Overrides::from_tables(tables),
            classification: Classification::from_value(&answer.into())?,
        })
    }
}

impl Nodes {
    /// Finds the nodes. Their facts are read only when they are loaded.
    pub fn new(project: &Project, chosen: NodeOptions) -> Result<Nodes> {
        let (config, keys) = (&project.config, &project.config.keys);
        let facts_path = match chosen.facts.as_deref() {
            Some("-") => chosen.facts.clone(),
            _ => config.either(&chosen.facts, &keys.facts)?,
        };
        let stored = facts_path.as_deref().map(|path| Stored::index(path, &project.bounds));
        let keeps_environment = !project.has_given_name;
        let listed = keys.nodes.iter().map(|(name, keys)| {
            let listed = Listed::new(config, keys, keeps_environment);
            let place = || format!("see the node '{name}' in {FILE_NAME}");
            Ok((name.clone(), listed.map_err(|error| error.hint(place()))?))
        });
        let tables = [
            (Target::Facts, &keys.fact),
            (Target::Trusted, &keys.trusted),
            (Target::ServerFacts, &keys.server_facts),
        ];
        let mut nodes = Nodes {
            stores_configs: false,
            stored_configs_setting: None,
            defined: project.defined_nodes,
            warnings: Vec::new(),
            bounds: project.bounds.clone(),
            wanted: chosen.name.clone(),
            stored: stored.transpose()?.unwrap_or_default(),
            listed: listed.collect::<Result<_>>()?,
            includes_listed: chosen.facts.is_none() && !keys.nodes.is_empty(),
            has_facts_flag: chosen.facts.is_some(),
            overrides: [Overrides::from_tables(tables), Overrides::from_flags(&chosen)],
            sources: chosen.sources,
            dialect: project.options.dialect,
            facts_path,
        };
        nodes.decide_on_stored_configs(project);
        Ok(nodes)
    }

    /// The one node that the options mean. It is called `default_name` if nothing names it.
    pub fn one(&self, default_name: Option<&str>) -> Result<Node> {
        if let Some(name) = &self.wanted {
            return self.named(name);
        }
        let mut nodes = match (self.entries(), default_name) {
            (0, Some(name)) => vec![self.build(Facts::default(), name.to_owned())],
            (1, _) if !self.includes_listed => self.load_stored(&self.stored[0], default_name)?,
            (1, _) => self.load(0)?,
            (0, None) if self.facts_path.is_none() => return Err(no_name()),
            _ => Vec::new(),
        };
        nodes.pop().filter(|_| nodes.is_empty()).ok_or_else(|| {
            let name = self.listed.keys().find(|_| self.includes_listed).map_or("NAME", |it| it);
            error!(NoNode, "the facts and {FILE_NAME} do not describe exactly one node")
                .hint(format!("choose one, as with `--node {name}`"))
                .hint("`compile --out DIR` compiles them all")
        })
    }

    fn named(&self, name: &str) -> Result<Node> {
        let listed = self.listed.get(name).filter(|_| self.includes_listed);
        let facts = match listed.and_then(|listed| listed.base_facts.as_deref()) {
            Some(file) => find(&[Stored::Given(files::read_source(file, None)?)], name)?,
            None => find(&self.stored, name)?,
        };
        let mut facts = match facts {
            Some(facts) if listed.is_some() || !self.includes_listed => facts,
            Some(facts) if facts.name.as_deref() == Some(name) => facts,
            None if listed.is_some() || self.facts_path.is_none() && self.listed.is_empty() => {
                Facts::default()
            }
            _ => {
                let stems = self.stored.iter().filter_map(Stored::stem);
                let known = stems.chain(self.listed.keys().map(String::as_str));
                let error = error!(NoNode, "there are no facts for the node '{name}'");
                let is_in_full =
                    |it: &&str| it.strip_prefix(name).is_some_and(|it| it.starts_with('.'));
                let error = match known.clone().find(is_in_full) {
                    Some(full) => error.hint(format!("did you mean '{full}'?")),
                    None => error.suggest(name, known),
                };
                return Err(error.hint("give them with `--facts FILE`"));
            }
        };
        // Facts from the flag are taken as they are, and those from the file only as a base.
        let is_base = listed.is_some() || !self.has_facts_flag && self.facts_path.is_some();
        if is_base && facts.name.as_deref() != Some(name) {
            facts.rename(name);
        }
        Ok(self.build(facts, name.to_owned()))
    }

    fn load_stored(&self, stored: &Stored, default_name: Option<&str>) -> Result<Vec<Node>> {
        let node = |facts: Facts| {
            let name = facts.name.as_deref().or(default_name).ok_or_else(no_name)?.to_owned();
            Ok(self.build(facts, name))
        };
        stored.read()?.into_iter().map(node).collect()
    }

    fn build(&self, facts: Facts, name: String) -> Node {
        let mut node = facts.into_node(name, self.dialect);
        let [for_all, flags] = &self.overrides;
        for_all.apply(&mut node);
        if let Some(listed) = self.listed.get(&node.name) {
            listed.overrides.apply(&mut node);
            listed.classification.clone().apply_to(&mut node);
        }
        flags.apply(&mut node);
        node
    }

    /// Makes these the nodes, with no facts, unless there are others.
    pub fn default_to(&mut self, names: impl IntoIterator<Item = String>) {
        if self.entries() == 0 {
            self.listed = names.into_iter().map(|name| (name, Listed::default())).collect();
            self.includes_listed = true;
        }
    }

    /// Refuses a compile in which nothing could give the node a class or resource.
    pub(crate) fn require_manifest(&self, node: &Node, within: &Environment) -> Result<()> {
        if !self.sources.is_empty() || !node.classes.is_empty() || within.has_manifest() {
            return Ok(());
        }
        let root = &within.options().root;
        Err(error!(NoManifest, "the environment '{root}' has no main manifest")
            .hint(
                "name another folder with `--environment`, or a manifest with `--manifest` or `-e`",
            )
            .hint("if a classifier assigns all classes, name it with `--enc`"))
    }

    /// Asks the node sources, and gives a warning if they put the node in another environment.
    pub fn classify(&self, node: &mut Node, within: &Environment) -> Result<Option<Diagnostic>> {
        if self.sources.is_empty() {
            return Ok(None);
        }
        let found = self.sources.iter().find_map(|source| source.find(&node.name).transpose());
        let Some(mut found) = found.transpose()? else {
            // In 0.16, the manifest's node definitions are the last source.
            if Semantics::of(self.dialect).manifest_parents {
                return Ok(None);
            }
            bail!(UnknownNode, "no node source knows the node '{}'", node.name);
        };
        let assigned = found.environment.take().filter(|name| name != within.name());
        found.apply_to(node);
        Ok(assigned.map(|name| {
            let used = within.name();
            warning!(Environment, "the node source assigns '{name}', but '{used}' is compiled")
                .hint(format!(
                    "if this code is that environment's, pass `--environment-name {name}`"
                ))
        }))
    }

    /// Does `work` for the node that the options name, or else for each that is selected.
    pub fn for_selected<State: Default>(
        &self,
        selection: &Selection,
        workers: &Workers,
        work: impl Fn(&mut State, Node) -> Result<()> + Sync,
    ) -> Result<Summary> {
        let wanted = self.wanted.as_deref().map(|name| self.named(name)).transpose()?;
        let wanted = wanted.map(|node| vec![node]);
        let roster = wanted.as_ref().map_or(self as &dyn Roster, |wanted| wanted);
        if wanted.is_none() {
            self.require_any()?;
        }
        let summary = Fleet { roster, selection, workers, stage: "compiling" }.run(work);
        if summary.nodes == 0 {
            bail!(NoNode, "no node is selected");
        }
        Ok(summary)
    }

    pub(crate) fn require_any(&self) -> Result<()> {
        if self.entries() > 0 {
            return Ok(());
        }
        Err(error!(NoNode, "there are no nodes")
            .hint(format!("give `--facts` a folder of facts files, or list nodes in {FILE_NAME}")))
    }

    /// How many of the stored entries are nodes. One file under listed nodes is only their base.
    fn stored_entries(&self) -> usize {
        let is_base = self.includes_listed && matches!(self.stored[..], [Stored::Given(_)]);
        if is_base { 0 } else { self.stored.len() }
    }

    /// The files that nodes are read from.
    pub fn inputs(&self) -> impl Iterator<Item = &str> {
        let stored = self.stored.iter().filter_map(|stored| match stored {
            Stored::InFolder(file) => Some(file),
            _ => None,
        });
        let bases = self.listed.values().filter_map(|listed| listed.base_facts.as_ref());
        self.facts_path.iter().chain(stored).chain(bases).map(String::as_str)
    }
}

impl Roster for Nodes {
    fn entries(&self) -> usize {
        self.stored_entries() + if self.includes_listed { self.listed.len() } else { 0 }
    }

    fn load(&self, entry: usize) -> Result<Vec<Node>> {
        if entry >= self.stored_entries() {
            return Ok(vec![self.named(&self.origin(entry))?]);
        }
        let mut nodes = self.load_stored(&self.stored[entry], None)?;
        nodes.retain(|node| !(self.includes_listed && self.listed.contains_key(&node.name)));
        Ok(nodes)
    }

    fn origin(&self, entry: usize) -> String {
        match entry.checked_sub(self.stored_entries()) {
            Some(listed) => self.listed.keys()[listed].clone(),
            None => self.stored[entry].origin(),
        }
    }
}

/// The facts of a node. A lone file's facts serve for any name.
fn find(stored: &[Stored], name: &str) -> Result<Option<Facts>> {
    let is_named = |facts: &Facts| facts.name.as_deref() == Some(name);
    if let Some(own) = stored.iter().find(|file| file.stem() == Some(name)).or(match stored {
        [only @ (Stored::Given(_) | Stored::Part(..))] => Some(only),
        _ => None,
    }) {
        let mut all = own.read()?;
        return Ok(if all.len() == 1 { all.pop() } else { all.into_iter().find(is_named) });
    }
    let mut fault = None;
    for file in stored {
        match file.read().map(|all| all.into_iter().find(is_named)) {
            Ok(None) => {}
            Ok(found) => return Ok(found),
            Err(error) => _ = fault.get_or_insert(error),
        }
    }
    let doubt = || format!("the facts of '{name}' are in no other file, and may be in this one");
    fault.map_or(Ok(None), |error| Err(error.hint(doubt())))
}

fn no_name() -> Diagnostic {
    error!(NoNode, "the node has no name")
        .hint("pass `--node NAME`, or facts that hold the name with `--facts FILE`")
}
