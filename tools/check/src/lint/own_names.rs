//! The variables and facts that a body of code sets itself, and that only look like Facter's.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use bunraku_eval::node::Node;
use bunraku_model::{Dialect, Value, legacy_facts};
use bunraku_project::fleet::{Selection, Workers};
use bunraku_project::{NodeOptions, Nodes, Project, ProjectOptions, config, files};
use bunraku_syntax::{SourceKind, parse_written};
use ignore::WalkBuilder;
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::roots::Roots;
use crate::index::Outline;

/// What has been found below each folder that was asked about.
pub struct OwnNames {
    dialect: Dialect,
    roots: Mutex<Roots>,
    by_folder: Mutex<FxHashMap<String, Arc<OnceLock<Own>>>>,
}

/// The names below one folder.
#[derive(Default)]
pub struct Own {
    /// Custom facts, variables of the top scope, and legacy facts that some known node has with
    /// another value than their replacement.
    pub global: FxHashSet<SmolStr>,
    /// The variables and parameters of any other scope.
    pub local: FxHashSet<SmolStr>,
}

impl OwnNames {
    pub fn new(dialect: Dialect) -> OwnNames {
        OwnNames { dialect, roots: Mutex::default(), by_folder: Mutex::default() }
    }

    /// Asks about the environment or lone module of a file. Outside both, nothing is known.
    pub fn around(&self, file: &str, ask: impl FnOnce(&Own) -> bool) -> bool {
        let root = self.roots.lock().of_file(file);
        root.is_some_and(|root| self.below(root, ask))
    }

    pub fn below(&self, folder: &str, ask: impl FnOnce(&Own) -> bool) -> bool {
        let cell = Arc::clone(self.by_folder.lock().entry(folder.to_owned()).or_default());
        ask(cell.get_or_init(|| self.search(folder)))
    }

    fn search(&self, folder: &str) -> Own {
        let mut own = Own { global: names_of_nodes(folder), ..Own::default() };
        // Installed modules count, and git ignores them.
        let walk = WalkBuilder::new(folder).standard_filters(false).hidden(true).build();
        for entry in walk.flatten().filter(|it| it.file_type().is_some_and(|it| it.is_file())) {
            let file = entry.path().to_string_lossy();
            let is_manifest = file.ends_with(".pp");
            let is_wanted = is_manifest || file.contains("/lib/facter/");
            let Some(Ok(source)) = is_wanted.then(|| files::read_source(&file, None)) else {
                continue;
            };
            if !is_manifest {
                own.global.extend(added_facts(source.text()).map(SmolStr::from));
                continue;
            }
            let written = parse_written(source.text(), SourceKind::Manifest, self.dialect);
            for (at, scope) in Outline::of_puppet(&source, &written).scopes.into_iter().enumerate()
            {
                let is_global = at == 0 && file.contains("/manifests/");
                let names = if is_global { &mut own.global } else { &mut own.local };
                names.extend(scope.variables.into_keys());
            }
        }
        own
    }
}

/// What the nodes of a folder's `bunraku.toml` show not to be Facter's, if it has such a file.
fn names_of_nodes(folder: &str) -> FxHashSet<SmolStr> {
    let names = Mutex::new(FxHashSet::default());
    let look_at = |_: &mut (), node: Node| {
        let differs = |name: &str, value: &Value| {
            let Some(path) = legacy_facts::find(name).and_then(|fact| fact.path) else {
                return false;
            };
            let top = node.facts.get(path[0].as_str());
            path[1..].iter().fold(top, |it, key| it?.as_hash()?.get(key.as_str())) != Some(value)
        };
        let facts = node.facts.iter().filter_map(|(name, value)| Some((name.as_str()?, value)));
        let odd = facts.filter(|(name, value)| differs(name, value)).map(|(name, _)| name);
        names
            .lock()
            .extend(odd.chain(node.parameters.keys().filter_map(Value::as_str)).map(SmolStr::from));
        Ok(())
    };
    if Path::new(folder).join(config::FILE_NAME).exists() {
        let options = ProjectOptions { environment: Some(folder.to_owned()), ..Default::default() };
        // Facts that cannot be read are no evidence, and `compile` says what is wrong with them.
        let _ = Project::open(&options).and_then(|project| {
            let nodes = Nodes::new(&project, NodeOptions::default())?;
            nodes.for_selected(&Selection::default(), &Workers::default(), look_at)
        });
    }
    names.into_inner()
}

/// The names in `Facter.add(:name)` and `Facter.add 'name'`.
fn added_facts(ruby: &str) -> impl Iterator<Item = &str> {
    ruby.split("Facter.add").skip(1).filter_map(|rest| {
        let name = rest.trim_start_matches(['(', ' ', ':', '\'', '"']);
        name.split(|char: char| !char.is_alphanumeric() && char != '_').next()
    })
}
