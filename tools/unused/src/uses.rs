//! What the nodes have used so far, and what that leaves.

use std::sync::Arc;

use bunraku_eval::Environment;
use bunraku_eval::host::path;
use bunraku_eval::reads::{Read, Reads};
use bunraku_model::catalog::Catalog;
use bunraku_model::lower::lower;
use bunraku_model::program::DefinitionKind;
use bunraku_model::validate::{self, SourceKind};
use bunraku_model::value::each_leaf;
use bunraku_model::{Diagnostic, Dialect, Level, Result, Value};
use bunraku_project::files;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::inventory::{Inventory, OwnFile, Role};
use crate::keys::{self, Key, Use};
use crate::{Item, Kind, Report};

/// It grows with the code, and not with the fleet.
pub(crate) struct Uses<'a> {
    inventory: &'a Inventory,
    /// The real path of the own file behind each path that was read, if there is one.
    resolved: FxHashMap<String, Option<&'a str>>,
    /// The files whose content was read, and those of which only the existence was.
    read: FxHashSet<&'a str>,
    found: FxHashSet<&'a str>,
    /// The real paths of the files and folders that catalogs name.
    served: FxHashSet<String>,
    references: FxHashSet<String>,
    names: FxHashMap<DefinitionKind, FxHashSet<String>>,
    /// The keys of each file that Hiera has searched.
    keys: FxHashMap<&'a str, Result<FxHashMap<String, Key>>>,
}

/// What follows `puppet:///modules/` in the attributes of a catalog.
pub(crate) fn served_by(catalog: &Catalog) -> Vec<String> {
    let mut references = Vec::new();
    for (_, value) in catalog.resources.iter().flat_map(|resource| &resource.parameters) {
        _ = each_leaf(value.items(), &mut |leaf| {
            let leaf = if let Value::Sensitive(secret) = leaf { secret } else { leaf };
            let url = leaf.as_str().and_then(|text| text.strip_prefix("puppet:"));
            let reference = url.and_then(|url| url.split_once("/modules/"));
            references.extend(reference.map(|(_, reference)| reference.to_owned()));
            Ok::<_, ()>(())
        });
    }
    references
}

impl<'a> Uses<'a> {
    pub fn new(inventory: &'a Inventory) -> Uses<'a> {
        let (resolved, read, found, served, references, names, keys) = Default::default();
        Uses { inventory, resolved, read, found, served, references, names, keys }
    }

    /// Adds what one node has read.
    pub fn add_reads(&mut self, reads: &Reads) {
        let (mut asked, mut searched) = (FxHashSet::default(), Vec::new());
        reads.for_each(|read, _| match read {
            Read::File(path) => {
                let file = self.resolve(path);
                self.read.extend(file);
            }
            // Each node asks in vain for data files of its own, which are not worth remembering.
            Read::Kind(path) if path.contains("/files/") || path.contains("/templates/") => {
                let file = self.resolve(path);
                self.found.extend(file);
            }
            Read::Class(name) => self.add_name(DefinitionKind::Class, name),
            Read::Define(name) => self.add_name(DefinitionKind::Define, name),
            Read::Function(name) => self.add_name(DefinitionKind::Function, name),
            Read::Key(key) => drop(asked.insert(key.to_owned())),
            Read::Data(path) => searched.push(path.to_owned()),
            Read::Entry { file, key } => {
                if let Some(key) = self.keys_of(file).and_then(|keys| keys.get_mut(key)) {
                    key.state = Use::Used;
                }
            }
            _ => {}
        });
        for path in searched {
            for (name, key) in self.keys_of(&path).into_iter().flatten() {
                if key.state == Use::Never && asked.contains(name) {
                    key.state = Use::Overridden;
                }
            }
        }
    }

    /// Adds the `module/file` that a catalog names. It may be a folder, or a whole module.
    pub fn add_served(&mut self, environment: &Environment, references: Vec<String>) {
        for reference in references {
            if self.references.contains(&reference) {
                continue;
            }
            let (module, rest) = reference.split_once('/').unwrap_or((&reference, ""));
            let local = environment.module(module).map(|it| format!("{}/files/{rest}", it.path));
            if let Some(real) = local.and_then(|local| files::real(&local)) {
                self.served.insert(real);
                self.references.insert(reference);
            }
        }
    }

    fn add_name(&mut self, kind: DefinitionKind, name: &str) {
        if !self.has_name(kind, name) {
            self.names.entry(kind).or_default().insert(name.to_owned());
        }
    }

    fn has_name(&self, kind: DefinitionKind, name: &str) -> bool {
        self.names.get(&kind).is_some_and(|names| names.contains(name))
    }

    fn resolve(&mut self, path: &str) -> Option<&'a str> {
        if let Some(known) = self.resolved.get(path) {
            return *known;
        }
        let own = self.inventory.files.get_key_value(&files::real(path)?);
        *self.resolved.entry(path.to_owned()).or_insert(own.map(|(real, _)| &**real))
    }

    fn keys_of(&mut self, path: &str) -> Option<&mut FxHashMap<String, Key>> {
        let real = self.resolve(path)?;
        let Role::Data(_, format) = self.inventory.files[real].role else { return None };
        self.keys.entry(real).or_insert_with(|| keys::read(real, format)).as_mut().ok()
    }

    /// What is left. A file that cannot be looked into gets a warning.
    pub fn report(self, dialect: Dialect, nodes: usize, warnings: &mut Vec<Diagnostic>) -> Report {
        let mut report = Report { nodes, ..Report::default() };
        let mut all = Vec::from_iter(&self.inventory.files);
        all.sort_unstable_by_key(|(real, _)| *real);
        for (real, file) in all {
            if let Err(mut fault) = self.judge(real, file, dialect, &mut report) {
                fault.level = Level::Warning;
                warnings.push(fault.hint("what this file defines is left out of the report"));
            }
        }
        report.unused.sort_unstable();
        report.overridden.sort_unstable();
        report
    }

    fn judge(&self, real: &str, file: &OwnFile, dialect: Dialect, out: &mut Report) -> Result<()> {
        let item = |kind, name: &str, line| Item {
            file: file.path.clone(),
            line,
            kind,
            name: name.into(),
        };
        let is_read = self.read.contains(real);
        let is_reached = is_read || self.found.contains(real) || self.is_served(real);
        match &file.role {
            Role::LooseManifest if !is_read => {}
            Role::Manifest | Role::LooseManifest => {
                let source = files::read_source(&file.path, None)?;
                let checked = validate::check(&source, SourceKind::Manifest, dialect);
                let mut diagnostics = checked.diagnostics.into_iter();
                diagnostics.find(|found| found.level == Level::Error).map_or(Ok(()), Err)?;
                for definition in lower(&source, &Arc::new(checked.tree), None, dialect).definitions
                {
                    let kind = match definition.kind {
                        DefinitionKind::Class => Kind::Class,
                        DefinitionKind::Define => Kind::Define,
                        DefinitionKind::Function => Kind::Function,
                        DefinitionKind::Node => continue,
                    };
                    if !is_read || !self.has_name(definition.kind, &definition.name) {
                        out.unused.push(item(kind, &definition.name, definition.place.line()));
                    }
                }
            }
            Role::Function(name) if !is_read && !self.has_name(DefinitionKind::Function, name) => {
                out.unused.push(item(Kind::Function, name, 1));
            }
            Role::Template(name) if !is_reached => out.unused.push(item(Kind::Template, name, 1)),
            Role::Served(name) if !is_reached => out.unused.push(item(Kind::File, name, 1)),
            Role::Data(name, _) if !is_read => out.unused.push(item(Kind::HieraFile, name, 1)),
            Role::Data(..) if let Some(keys) = self.keys.get(real) => {
                for (name, key) in keys.as_ref().map_err(Clone::clone)? {
                    match key.state {
                        Use::Never => out.unused.push(item(Kind::HieraKey, name, key.line)),
                        Use::Overridden => {
                            out.overridden.push(item(Kind::HieraKey, name, key.line))
                        }
                        Use::Used => {}
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn is_served(&self, real: &str) -> bool {
        let mut above = std::iter::successors(Some(real), |path| Some(path::split(path)?.0));
        above.any(|path| self.served.contains(path))
    }
}
