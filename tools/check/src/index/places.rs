//! Where an environment keeps its files, and in which of them Puppet looks for a name.

use std::sync::Arc;

use bunraku_eval::host::{self, Host, path};
use bunraku_eval::{Environment, Manifest};
use bunraku_model::Source;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::outline::Kind;
use super::ruby::PLUGINS;
use crate::{FileKind, layout};

/// The modules' Ruby files whose names have no module's before them.
pub(super) type Plugins = FxHashMap<(Kind, SmolStr), String>;

pub(super) struct Places {
    pub host: Arc<dyn Host>,
    pub root: String,
    /// The folder of each module, in the order of the module path.
    pub modules: IndexMap<SmolStr, String>,
    /// The main manifest's file or folder.
    pub main: Option<String>,
    global_hiera: Option<String>,
    stubs: Vec<String>,
}

impl Places {
    pub fn of(environment: &Environment) -> Places {
        let options = environment.options();
        let modules = environment.modules().map(|it| (it.name.into(), it.path.clone()));
        let mut places = Places {
            host: Arc::clone(environment.host()),
            root: options.root.clone(),
            modules: modules.collect(),
            main: match environment.manifest() {
                Manifest::Path(main) => Some(main.clone()),
                Manifest::Code(_) => None,
            },
            global_hiera: options.hiera_config.clone(),
            stubs: options.stubs.clone(),
        };
        // In a module's own checkout, `manifests` is no main manifest.
        if let Some(name) = layout::module_name(&places.root) {
            places.main = None;
            places.modules.shift_insert(0, name.into(), places.root.clone());
            let fixtures = path::join(&places.root, "spec/fixtures/modules");
            for entry in places.host.list(&fixtures).unwrap_or_default() {
                let folder = path::join(&fixtures, &entry.name);
                places.modules.entry(entry.name.into()).or_insert(folder);
            }
        }
        places
    }

    pub fn read(&self, file: &str) -> Option<Arc<Source>> {
        Source::decode(file, self.host.read(file).ok()?).ok()
    }

    /// The files whose definitions count whatever they are called: stubs and the main manifest.
    pub fn main_files(&self) -> Vec<String> {
        let mut files = Vec::new();
        for top in self.stubs.iter().chain(&self.main) {
            match self.host.is_file(top) {
                true => files.push(top.clone()),
                false => self.walk(top, &|name| name.ends_with(".pp"), &mut files),
            }
        }
        files
    }

    pub fn is_main(&self, file: &str) -> bool {
        self.stubs.iter().chain(&self.main).any(|top| path::below(file, top).is_some())
    }

    pub fn plugins(&self) -> Plugins {
        let mut plugins = Plugins::default();
        for module in std::iter::once(&self.root).chain(self.modules.values()) {
            if !self.host.is_folder(&path::join(module, "lib/puppet")) {
                continue;
            }
            for (folder, kind) in PLUGINS {
                let folder = path::join(module, folder);
                for entry in self.host.list(&folder).unwrap_or_default() {
                    if let Some(name) = entry.name.strip_suffix(".rb") {
                        plugins
                            .entry((kind, name.into()))
                            .or_insert(path::join(&folder, &entry.name));
                    }
                }
            }
        }
        plugins
    }

    /// The files that may define a name in its canonical form, apart from [`Places::plugins`].
    pub fn candidates(&self, kind: Kind, name: &str) -> Vec<String> {
        if !name.split("::").all(|part| !part.is_empty() && !part.contains(['/', '.'])) {
            return Vec::new();
        }
        let whole = name.replace("::", "/");
        let (module, rest) = whole.split_once('/').unwrap_or((&whole, ""));
        let mut files = Vec::new();
        if rest.is_empty() || module == "environment" {
            let root = &self.root;
            match kind {
                Kind::Function => files.extend([
                    format!("{root}/lib/puppet/functions/{whole}.rb"),
                    format!("{root}/functions/{whole}.pp"),
                ]),
                Kind::DataType => files.push(format!("{root}/types/{whole}.pp")),
                _ => {}
            }
        }
        let Some(home) = self.modules.get(module) else { return files };
        let or = |default| if rest.is_empty() { default } else { rest };
        match kind {
            Kind::Function => files.extend([
                format!("{home}/lib/puppet/functions/{whole}.rb"),
                format!("{home}/functions/{rest}.pp"),
            ]),
            Kind::Plan => files.push(format!("{home}/plans/{}.pp", or("init"))),
            Kind::DataType => files.extend([
                format!("{home}/types/{}.pp", or("init_typeset")),
                format!("{home}/lib/puppet/datatypes/{whole}.rb"),
            ]),
            _ => {}
        }
        if matches!(kind, Kind::Class | Kind::ResourceType | Kind::DataType) {
            let outward = std::iter::successors(Some(rest), |it| Some(it.rsplit_once('/')?.0));
            let names = outward.filter(|it| !it.is_empty()).chain(["init"]);
            files.extend(names.map(|it| format!("{home}/manifests/{it}.pp")));
        }
        files
    }

    /// Every file of code or data.
    pub fn all_files(&self) -> Vec<String> {
        let mut files = self.main_files();
        for home in std::iter::once(&self.root).chain(self.modules.values()) {
            let mut walk = |folder: &str, ending: &str| {
                self.walk(&path::join(home, folder), &|name| name.ends_with(ending), &mut files);
            };
            for entry in self.host.list(home).unwrap_or_default() {
                match &*entry.name {
                    "manifests" | "functions" | "types" | "plans" => walk(&entry.name, ".pp"),
                    "templates" => walk("templates", ".epp"),
                    "lib" => PLUGINS.iter().for_each(|(folder, _)| walk(folder, ".rb")),
                    _ => {}
                }
            }
        }
        let is_data =
            |name: &str| matches!(FileKind::of(name), Some(FileKind::Yaml | FileKind::Json));
        self.data_folders().iter().for_each(|folder| self.walk(folder, &is_data, &mut files));
        files
    }

    /// The folders in which some layer of Hiera looks for data.
    pub fn data_folders(&self) -> Vec<String> {
        let homes = std::iter::once(&self.root).chain(self.modules.values());
        let configs =
            homes.map(|home| path::join(home, "hiera.yaml")).chain(self.global_hiera.clone());
        let named = configs.filter_map(|file| bunraku_hiera::data_folders(&self.read(&file)?).ok());
        let mut folders: Vec<_> =
            named.flatten().map(|it| path::normalize(&it).into_owned()).collect();
        // A folder elsewhere is the server's name for one in here, or nothing that can be edited.
        let homes = || std::iter::once(&self.root).chain(self.modules.values());
        folders.retain(|it| {
            homes().any(|home| path::below(it, home).is_some_and(|it| !it.is_empty()))
        });
        folders.push(path::join(&self.root, "hieradata"));
        folders.sort();
        folders.dedup();
        folders
    }

    /// Adds the wanted files below a folder. Links to folders could loop, and are not followed.
    pub fn walk(&self, top: &str, is_wanted: &dyn Fn(&str) -> bool, files: &mut Vec<String>) {
        for entry in self.host.list(top).unwrap_or_default() {
            let below = path::join(top, &entry.name);
            match entry.kind {
                host::Kind::Folder if !entry.is_link => self.walk(&below, is_wanted, files),
                host::Kind::File if is_wanted(&entry.name) => files.push(below),
                _ => {}
            }
        }
    }
}
