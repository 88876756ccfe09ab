//! The modules on the module path, and the plug-ins that they hold.

use bunraku_model::{Name, Result};
use bunraku_reads::Once;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::Environment;
use super::metadata::Checked;
use crate::host::{Entry, Host, Kind, path};

/// A module.
#[derive(Debug)]
pub struct Module {
    /// The name of its folder.
    pub name: Name,
    /// Its folder.
    pub path: String,
    metadata: Once<Checked>,
}

/// A folder of modules' Ruby files whose names are not qualified by the module's.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Plugin {
    ModernFunction,
    LegacyFunction,
    ResourceType,
}

impl Plugin {
    pub(crate) fn folder(self) -> &'static str {
        ["lib/puppet/functions", "lib/puppet/parser/functions", "lib/puppet/type"][self as usize]
    }
}

/// The positions of the modules that have a file, by its name without `.rb`.
type PluginIndex = FxHashMap<String, SmallVec<[usize; 1]>>;

pub(super) struct Modules {
    by_name: IndexMap<&'static str, Module, FxBuildHasher>,
    plugins: [Once<PluginIndex>; 3],
}

impl Modules {
    /// Lists the modules. One that comes earlier on the path hides all of a later one.
    pub(super) fn find(host: &dyn Host, modulepath: &[String]) -> Result<Modules> {
        let mut by_name = IndexMap::default();
        for folder in modulepath {
            for entry in list(host, folder)? {
                if entry.kind == Kind::Folder && is_module_name(&entry.name) {
                    let (name, path) = (Name::new(&entry.name), path::join(folder, &entry.name));
                    by_name.entry(name.as_str()).or_insert(Module {
                        name,
                        path,
                        metadata: Once::default(),
                    });
                }
            }
        }
        Ok(Modules { by_name, plugins: Default::default() })
    }
}

/// What a folder holds, which is nothing if it is absent.
fn list(host: &dyn Host, folder: &str) -> Result<Vec<Entry>> {
    match host.list(folder) {
        Err(error) if !error.is_absent() => Err(error.to_error(folder)),
        listed => Ok(listed.unwrap_or_default()),
    }
}

fn is_module_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'))
}

impl Environment {
    /// The module of this name, unless Puppet ignores it for a fault in its `metadata.json`.
    pub fn module(&self, name: &str) -> Option<&Module> {
        self.modules.by_name.get(name).filter(|module| self.metadata(module).fault.is_none())
    }

    /// All modules, in the order of the module path.
    pub fn modules(&self) -> impl Iterator<Item = &Module> {
        self.modules.by_name.values()
    }

    /// The module that holds a file.
    pub(crate) fn module_of(&self, file: &str) -> Option<&Module> {
        let names = self
            .modulepath
            .iter()
            .filter_map(|folder| path::below(file, folder)?.split('/').next());
        names
            .filter_map(|name| self.module(name))
            .find(|module| path::below(file, &module.path).is_some())
    }

    /// The modules that have the plug-in `name`, in the order of the module path.
    pub(crate) fn modules_with(
        &self,
        plugin: Plugin,
        name: &str,
    ) -> impl Iterator<Item = &Module> + use<'_> {
        let positions = self.plugin_index(plugin).get(name).into_iter().flatten();
        let modules = positions.map(|&position| &self.modules.by_name[position]);
        modules.filter(|module| self.metadata(module).fault.is_none())
    }

    /// The names of all plug-ins of a kind.
    pub(crate) fn plugin_names(&self, plugin: Plugin) -> impl Iterator<Item = &str> {
        self.plugin_index(plugin).keys().map(String::as_str)
    }

    fn plugin_index(&self, plugin: Plugin) -> &PluginIndex {
        self.modules.plugins[plugin as usize].get_or_init(|| {
            let mut index = PluginIndex::default();
            for (position, module) in self.modules().enumerate() {
                for mut entry in
                    self.host.list(&path::join(&module.path, plugin.folder())).unwrap_or_default()
                {
                    if entry.kind == Kind::File && entry.name.ends_with(".rb") {
                        entry.name.truncate(entry.name.len() - ".rb".len());
                        index.entry(entry.name).or_default().push(position);
                    }
                }
            }
            index
        })
    }

    /// What the `metadata.json` of a module says.
    pub(crate) fn metadata<'a>(&self, module: &'a Module) -> &'a Checked {
        module.metadata.get_or_init(|| Checked::read(self, &module.path))
    }

    /// Why there is no module `name`.
    pub(super) fn why_no_module(&self, name: &str) -> String {
        let ignored = self.modules.by_name.get(name);
        if let Some(fault) = ignored.and_then(|module| self.metadata(module).fault.as_ref()) {
            return format!("Puppet ignores the module '{name}': {fault}");
        }
        // Archives and clones are named `author-module`.
        let mut entries =
            self.modulepath.iter().flat_map(|folder| self.host.list(folder)).flatten();
        match entries.find(|entry| entry.name.split('-').nth(1) == Some(name)) {
            Some(entry) => format!("rename the module's folder '{}' to '{name}'", entry.name),
            None => {
                format!("the module path has no module '{name}': {}", self.modulepath.join(":"))
            }
        }
    }
}
