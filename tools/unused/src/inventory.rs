//! The files of a repository's own code, and what each is for.

use bunraku_eval::Environment;
use bunraku_eval::host::path;
use bunraku_hiera::{Format, data_folders};
use bunraku_model::{Diagnostic, Result, Source, error, warning};
use bunraku_project::files;
use ignore::{DirEntry, WalkBuilder};
use rustc_hash::FxHashMap;

/// What a file is for.
pub(crate) enum Role {
    /// A module's manifest.
    Manifest,
    /// Puppet code outside the modules, which counts only if it is part of the main manifest.
    LooseManifest,
    /// The file of the function of this name.
    Function(String),
    /// The template that code knows by this name.
    Template(String),
    /// The file that `puppet:///modules/` and this name lead to.
    Served(String),
    /// A file in a folder of Hiera data, and its path in the environment.
    Data(String, Format),
}

pub(crate) struct OwnFile {
    /// The path as code sees it.
    pub path: String,
    pub role: Role,
}

/// The files that git would track in an environment, without those of other repositories in it.
pub(crate) struct Inventory {
    /// By real path, since code may reach one file through several links.
    pub files: FxHashMap<String, OwnFile>,
    pub warnings: Vec<Diagnostic>,
}

impl Inventory {
    /// Lists the files at or below any of `paths`, or all if there is none.
    pub fn take(environment: &Environment, paths: &[String]) -> Result<Inventory> {
        let real = |given: &String| {
            files::real(given).ok_or_else(|| error!(FileNotFound, "there is no '{given}'"))
        };
        let (root, wanted) = (&environment.options().root, paths.iter().map(real));
        let (real_root, wanted) = (real(root)?, wanted.collect::<Result<Vec<_>>>()?);
        let layout = Layout::of(environment, &real_root);
        let mut inventory = Inventory { files: FxHashMap::default(), warnings: Vec::new() };

        let in_git = files::repository_of(&real_root).is_some();
        let is_own = |entry: &DirEntry| {
            entry.file_type().is_some_and(|kind| !kind.is_dir())
                || entry.file_name() != ".git" && !entry.path().join(".git").exists()
        };
        let mut walk = WalkBuilder::new(&real_root);
        walk.ignore(false).hidden(false).parents(in_git).require_git(in_git).filter_entry(is_own);
        for entry in walk.build() {
            match entry {
                Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                    let real = entry.path().to_string_lossy().into_owned();
                    let is_below = |top: &String| path::below(&real, top).is_some();
                    if let Some(relative) = path::below(&real, &real_root)
                        && (wanted.is_empty() || wanted.iter().any(is_below))
                        && let Some(role) = layout.role(&real, relative)
                    {
                        let path = path::join(root, relative);
                        inventory.files.insert(real, OwnFile { path, role });
                    }
                }
                Ok(_) => {}
                Err(cause) => {
                    let warning = warning!(Unreadable, "cannot look into a folder: {cause}");
                    inventory.warnings.push(warning);
                }
            }
        }
        Ok(inventory)
    }
}

/// Where the modules and the data are, by real paths.
struct Layout<'a> {
    modules: FxHashMap<String, &'a str>,
    data_folders: Vec<String>,
}

impl<'a> Layout<'a> {
    fn of(environment: &'a Environment, real_root: &str) -> Layout<'a> {
        let options = environment.options();
        let folders = environment.modules().map(|module| &module.path).chain([&options.root]);
        let configs = folders.map(|folder| path::join(folder, "hiera.yaml"));
        let named_by = |config: String| {
            let source = Source::decode(&config, environment.host().read(&config).ok()?).ok()?;
            data_folders(&source).ok()
        };
        let data = configs.chain(options.hiera_config.clone()).filter_map(named_by).flatten();
        let data = data.filter_map(|folder| files::real(&folder));
        let modules = environment.modules();
        Layout {
            modules: modules
                .filter_map(|module| Some((files::real(&module.path)?, module.name.as_str())))
                .collect(),
            // Were the environment itself taken, all its YAML would count as data.
            data_folders: data.filter(|folder| path::below(real_root, folder).is_none()).collect(),
        }
    }

    fn role(&self, real: &str, relative: &str) -> Option<Role> {
        let mut above = std::iter::successors(path::split(real), |(folder, _)| path::split(folder));
        let module = above
            .find_map(|(folder, _)| Some((*self.modules.get(folder)?, path::below(real, folder)?)));
        let (name, inside) = module.unwrap_or(("", relative));
        let qualified = |file: &str| file.replace('/', "::");
        let ruby_function = ["lib/puppet/functions/", "lib/puppet/parser/functions/"]
            .iter()
            .find_map(|folder| inside.strip_prefix(folder)?.strip_suffix(".rb"));
        Some(match (inside.split_once('/').unwrap_or(("", inside)), module) {
            _ if let Some(function) = ruby_function => Role::Function(qualified(function)),
            (("functions", file), None) => Role::Function(qualified(file.strip_suffix(".pp")?)),
            (("functions", file), _) => {
                Role::Function(format!("{name}::{}", qualified(file.strip_suffix(".pp")?)))
            }
            // These only keep an empty folder in git.
            ((_, file), _) if file.ends_with(".gitkeep") || file.ends_with(".keep") => return None,
            (("templates", file), Some(_)) => Role::Template(format!("{name}/{file}")),
            (("files", file), Some(_)) => Role::Served(format!("{name}/{file}")),
            (("manifests", file), Some(_)) if file.ends_with(".pp") => Role::Manifest,
            ((_, file), None) if file.ends_with(".pp") => Role::LooseManifest,
            _ => Role::Data(relative.to_owned(), self.data_format(real)?),
        })
    }

    fn data_format(&self, real: &str) -> Option<Format> {
        let format = match real.rsplit_once('.')?.1 {
            "yaml" | "yml" | "eyaml" if !real.ends_with("/hiera.yaml") => Format::Yaml,
            "json" if !real.ends_with("/metadata.json") => Format::Json,
            "conf" | "hocon" => Format::Hocon,
            _ => return None,
        };
        self.data_folders.iter().any(|folder| path::below(real, folder).is_some()).then_some(format)
    }
}
