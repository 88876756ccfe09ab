//! From the lists in a folder to its modules.

use std::collections::{BTreeMap, HashSet};
use std::os::unix::fs::symlink;
use std::path::Path;
use std::sync::Arc;
use std::{fmt, fs};

use bunraku_eval::host::{Host, Sandbox, path};
use bunraku_eval::{Environment, Options};
use bunraku_model::{Diagnostic, Level, Result, bail, error};
use bunraku_project::config::{FILE_NAME, SecretPaths};
use bunraku_project::files::{self, unwritable};
use bunraku_project::fleet::for_each_index;
use bunraku_project::messages::count;
use parking_lot::Mutex;

use crate::folder::{ModuleFolder, STATE};
use crate::list::git_address;
use crate::sources::Sources;
use crate::tree::{self, Tree};
use crate::{
    FACTERDB_TAG, InstallOptions, Module, ModuleList, Origin, Part, Version, dependencies,
};

/// Fetches modules, and puts them in their places.
pub struct Installer {
    sources: Sources,
}

/// What became of a module's folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// It was not there.
    Added,
    /// It held another version.
    Updated,
    /// It was as the list has it.
    Unchanged,
    /// The list no longer names it.
    Removed,
    /// It is as it was, for a reason among the [problems](Installed::problems).
    Failed,
}

/// What an install did. Its text is a summary in one line.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Installed {
    /// The folder of each module, in the order of the list.
    pub changes: Vec<(String, Change)>,
    /// The errors of single modules, and warnings.
    pub problems: Vec<Diagnostic>,
}

impl Installed {
    /// Whether some module is not as the list has it.
    pub fn has_failed(&self) -> bool {
        self.changes.iter().any(|(_, change)| *change == Change::Failed)
    }
}

impl fmt::Display for Installed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use Change::*;
        f.write_str(&count(self.changes.len(), "module"))?;
        let mut separator = ':';
        for change in [Added, Updated, Unchanged, Removed, Failed] {
            if let number @ 1.. = self.changes.iter().filter(|it| it.1 == change).count() {
                write!(f, "{separator} {number} {}", format!("{change:?}").to_lowercase())?;
                separator = ',';
            }
        }
        Ok(())
    }
}

impl Installer {
    /// An installer that has fetched nothing yet.
    pub fn new(options: InstallOptions) -> Result<Installer> {
        Ok(Installer { sources: Sources::new(options)? })
    }

    /// Installs what a list names, or what those in a folder do. A module that fails does not stop
    /// the others.
    pub fn install(&self, given: &str) -> Result<Installed> {
        let missing = || error!(FileNotFound, "'{given}' does not exist");
        let full = files::absolute(given);
        let (root, file) = match path::split(&full) {
            Some((folder, name)) if Path::new(&full).is_file() => (folder, Some(name)),
            _ => (&*full, None),
        };
        let root = &files::real(root).ok_or_else(missing)?;
        let host = sandbox(root)?;
        let lists = Lists::find(&*host, root, file)?;
        let mut installed = Installed::default();
        if let Some(file) = &lists.puppetfile {
            let list = ModuleList::puppetfile(
                host.clone(),
                file,
                &self.sources.options.in_checkout(root),
            )?;
            self.apply(&list, root, &*host, &mut installed)?;
        }
        if let Some(file) = &lists.fixtures {
            let list =
                ModuleList::fixtures(host.clone(), root, file.as_deref(), &self.sources.options)?;
            self.apply(&list, root, &*host, &mut installed)?;
            touch(root, "spec/fixtures/manifests/site.pp")?;
        }
        match self.sources.options.with_facterdb {
            Some(true) => self.facterdb()?,
            // Only some suites need it, and they say so when they run.
            None if host.is_folder(&path::join(root, "spec")) => {
                installed.problems.extend(self.facterdb().err().map(as_warning));
            }
            _ => {}
        }

        let environment = Environment::open(host.clone(), Options::new(&**root)).ok();
        let on_path = environment.iter().flat_map(Environment::modules).map(|module| &*module.path);
        let listed = installed.changes.iter().filter(|it| it.1 != Change::Removed).map(|it| &*it.0);
        let unmet = dependencies::check(&*host, on_path.chain(listed));
        installed.problems.extend(unmet);
        Ok(installed)
    }

    /// Brings modules into the cache, and installs none. It gives the folder of each one's files,
    /// which must not be changed, or `None` if it is not there and the options are offline.
    pub fn cache(&self, modules: &[&Module]) -> Vec<Result<Option<String>>> {
        self.in_parallel(modules, |module| {
            let tree = self.sources.tree(&module.origin, &module.part);
            Ok(tree.map_err(|error| module.mark(about(module.name(), error)))?.map(|it| it.files))
        })
    }

    fn in_parallel<T: Sync, R: Send>(&self, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
        let (results, InstallOptions { threads, progress, .. }) =
            (Mutex::new(BTreeMap::new()), &self.sources.options);
        progress.begin("installing", items.len());
        for_each_index(items.len(), *threads, |_: &mut (), index| {
            let result = work(&items[index]);
            results.lock().insert(index, result);
            progress.step();
        });
        progress.end();
        results.into_inner().into_values().collect()
    }

    fn apply(
        &self,
        list: &ModuleList,
        root: &str,
        host: &dyn Host,
        installed: &mut Installed,
    ) -> Result<()> {
        installed.problems.extend(list.warnings.iter().cloned());
        let parents: HashSet<_> = list.modules.iter().map(Module::parent).collect();
        let is_in_use = |folder: &&String| {
            parents.contains(&***folder) || Path::new(folder).join(STATE).exists()
        };
        let mut folders = BTreeMap::new();
        let mut opened = HashSet::new();
        for folder in list.folders.iter().filter(is_in_use) {
            // A second lock on one folder would wait for ever.
            if files::real(folder).is_some_and(|real| opened.contains(&real)) {
                bail!(
                    BadModuleList,
                    "a symlink gives '{}' a second name in the list",
                    files::shorten(folder)
                );
            }
            folders.insert(&**folder, ModuleFolder::open(folder, root)?);
            opened.extend(files::real(folder));
        }
        let results = self
            .in_parallel(&list.modules, |module| self.put(module, &folders[module.parent()], host));
        host.refresh();
        for (module, result) in list.modules.iter().zip(results) {
            installed
                .changes
                .push((module.folder.clone(), *result.as_ref().unwrap_or(&Change::Failed)));
            installed.problems.extend(result.err().map(|error| module.mark(error)));
        }

        let listed: HashSet<_> = list.modules.iter().map(|module| &module.folder).collect();
        for (parent, folder) in &folders {
            for name in folder.installed() {
                let full = path::join(parent, &name);
                match (!listed.contains(&full)).then(|| folder.remove(&name)) {
                    Some(Ok(true)) => installed.changes.push((full, Change::Removed)),
                    Some(Err(error)) => installed.problems.push(as_warning(error)),
                    _ => {}
                }
            }
        }
        host.refresh();
        Ok(())
    }

    fn put(&self, module: &Module, folder: &ModuleFolder, host: &dyn Host) -> Result<Change> {
        match &module.origin {
            Origin::Local => folder.disown(module.name()).map(|()| Change::Unchanged),
            Origin::Link(destination) => folder.link(module.name(), destination),
            _ if is_good_enough(module, host) => Ok(Change::Unchanged),
            origin => {
                let tree = self.fetch(origin, &module.part);
                folder.put(module.name(), &tree.map_err(|error| about(module.name(), error))?)
            }
        }
    }

    fn fetch(&self, origin: &Origin, part: &Part) -> Result<Tree> {
        self.sources.tree(origin, part)?.ok_or_else(|| error!(Download, "it is not in the cache"))
    }

    /// Makes `facterdb` in the cache a symlink to the files of its release.
    fn facterdb(&self) -> Result<()> {
        let url = git_address(files::current_folder(), &self.sources.options.facterdb)?;
        let origin = Origin::Git { url, revisions: vec![FACTERDB_TAG.to_owned()] };
        let tree =
            self.fetch(&origin, &Part::default()).map_err(|error| about("FacterDB", error))?;
        let cache = &self.sources.cache;
        let link = Path::new(&cache.root).join("facterdb");
        let (_lock, draft) = (cache.lock(&link)?, link.with_extension("draft"));
        let renew = || {
            tree::remove(&draft)?;
            symlink(path::below(&tree.files, &cache.root).unwrap_or(&tree.files), &draft)?;
            fs::rename(&draft, &link)
        };
        renew().map_err(|cause| cache.failure(cause))
    }
}

/// The lists to follow.
struct Lists {
    puppetfile: Option<String>,
    /// A module without such a file still gets its own link among the fixtures.
    fixtures: Option<Option<String>>,
}

impl Lists {
    fn find(host: &dyn Host, root: &str, named: Option<&str>) -> Result<Lists> {
        let find = |name: &str| Some(path::join(root, name)).filter(|file| host.is_file(file));
        if let Some(name) = named {
            let (is_yaml, file) =
                (name.ends_with(".yml") || name.ends_with(".yaml"), path::join(root, name));
            return Ok(Lists {
                puppetfile: (!is_yaml).then(|| file.clone()),
                fixtures: is_yaml.then_some(Some(file)),
            });
        }
        let fixtures = find(".fixtures.yml").or_else(|| find(".fixtures.yaml"));
        Ok(match (find("Puppetfile"), fixtures, find("metadata.json").is_some()) {
            // A module's Puppetfile is for other tools, or for its examples.
            (_, fixtures @ Some(_), true) | (None, fixtures @ None, true) => {
                Lists { puppetfile: None, fixtures: Some(fixtures) }
            }
            (None, None, false) => bail!(
                FileNotFound,
                "'{}' has no Puppetfile, .fixtures.yml or metadata.json",
                files::shorten(root)
            ),
            (puppetfile, fixtures, _) => Lists { puppetfile, fixtures: fixtures.map(Some) },
        })
    }
}

/// What the Ruby of a list may see: the repository, without the secrets that `bunraku.toml` names.
fn sandbox(root: &str) -> Result<Arc<dyn Host>> {
    let mut sandbox = Sandbox::new(root);
    files::repository_of(root).into_iter().for_each(|top| _ = sandbox.allow(top));
    let config = path::join(root, FILE_NAME);
    if let Ok(bytes) = sandbox.read(&config) {
        let SecretPaths { masks, keys } = SecretPaths::read(&config, &bytes)?;
        masks.iter().chain(&keys).for_each(|secret| _ = sandbox.hide(secret));
    }
    Ok(Arc::new(sandbox))
}

/// Whether the list leaves the version open, and the folder has one that will do.
fn is_good_enough(module: &Module, host: &dyn Host) -> bool {
    let Origin::Forge { slug, version: wanted @ (Version::Any | Version::Within(_)), .. } =
        &module.origin
    else {
        return false;
    };
    let metadata = dependencies::metadata(host, &module.folder).unwrap_or_default();
    let version = metadata.text("version").and_then(|version| version.parse().ok());
    metadata.text("name").is_some_and(|name| name.replace('/', "-").eq_ignore_ascii_case(slug))
        && version
            .is_some_and(|it| !matches!(wanted, Version::Within(range) if !range.includes(&it)))
}

/// Makes an empty file, unless there is one.
fn touch(root: &str, name: &str) -> Result<()> {
    let file = path::join(root, name);
    if Path::new(&file).symlink_metadata().is_ok() {
        return Ok(());
    } else if !files::stays_inside(&file, root) {
        bail!(Outside, "a symlink leads '{name}' outside the repository's files");
    }
    let made = fs::create_dir_all(path::split(&file).map_or(root, |(folder, _)| folder));
    made.and_then(|()| fs::write(&file, "")).map_err(|cause| unwritable(name, cause))
}

fn about(module: &str, mut error: Diagnostic) -> Diagnostic {
    error.message = format!("cannot get '{module}': {}", error.message);
    error
}

fn as_warning(mut error: Diagnostic) -> Diagnostic {
    error.level = Level::Warning;
    error
}
