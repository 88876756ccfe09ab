//! The two sides of a diff.

use std::cell::OnceCell;
use std::path::Path;
use std::sync::Arc;

use bunraku_eval::Options;
use bunraku_eval::host::{Disk, HostError, HostResult, Item, Store, path};
use bunraku_eval::node::Node;
use bunraku_model::{Dialect, Result, bail, error};
use bunraku_project::catalogs::catalog_names;
use bunraku_project::git::{GitTree, Repository};
use bunraku_project::{Environments, Project, files};

/// What `--from` or `--to` names.
#[derive(Clone, PartialEq, Eq)]
pub enum Origin {
    WorkingTree,
    Revision(String),
    Environment(String),
    Catalogs(String),
}

impl Origin {
    pub fn of(given: &str) -> Origin {
        if !Path::new(given).is_dir() {
            return Origin::Revision(given.to_owned());
        }
        let folder = files::absolute(given);
        let signs = ["environment.conf", "manifests", "modules", "hiera.yaml"];
        let has_code = signs.iter().any(|sign| Path::new(&folder).join(sign).exists());
        match has_code || catalog_names(&folder).is_empty() {
            true => Origin::Environment(folder),
            false => Origin::Catalogs(folder),
        }
    }

    pub fn label(&self) -> &str {
        match self {
            Origin::WorkingTree => "the working tree",
            Origin::Revision(name) => name,
            Origin::Environment(folder) | Origin::Catalogs(folder) => files::shorten(folder),
        }
    }
}

/// Opens sides that all look like one site from within.
pub struct Opener<'a> {
    pub project: &'a Project,
    /// The paths that the diff itself names, besides those of the project.
    pub own_paths: Vec<String>,
    /// The files that neither side's code may read, besides those that the project hides.
    pub hidden: Vec<String>,
    /// The clock and the seed that both sides get.
    pub moment: (std::time::SystemTime, u64),
    pub git: OnceCell<Result<Git>>,
}

pub struct Git {
    repository: Repository,
    /// The paths of the working tree that serve every revision.
    shared: Vec<String>,
}

/// A side that has code.
pub struct Code {
    pub environments: Environments,
    /// Its files, with no sandbox.
    pub store: Arc<dyn Store>,
}

impl Opener<'_> {
    /// Refuses a name that is both a folder and a revision.
    pub fn refuse_ambiguous(&self, given: &str) -> Result<()> {
        let is_revision = || self.git().is_ok_and(|git| git.repository.resolve(given).is_some());
        if !given.starts_with(['.', '/']) && Path::new(given).is_dir() && is_revision() {
            let error = error!(BadArgument, "'{given}' is both a folder and a git revision");
            return Err(error.hint(format!("write ./{given} or {given}^0")));
        }
        Ok(())
    }

    /// A side's files, with no sandbox.
    pub fn store(&self, origin: &Origin) -> Result<Arc<dyn Store>> {
        let Origin::Revision(name) = origin else { return Ok(Arc::new(Disk)) };
        let Git { repository, shared } = self.git()?;
        let Some(id) = repository.resolve(name) else {
            bail!(BadArgument, "'{name}' is neither a folder nor a git revision");
        };
        Ok(Arc::new(GitTree::open(repository, &id, shared)?))
    }

    pub fn open(
        &self,
        origin: &Origin,
        store: Arc<dyn Store>,
        dialect: Dialect,
        modules: Option<&[String]>,
    ) -> Result<Code> {
        let mut options = Options { dialect, ..self.project.options.clone() };
        options.placeholders |= options.eyaml_key.is_none();
        let environments = self.environments(origin, &store, &options, &[])?;
        let Some(given) = modules else { return Ok(Code { environments, store }) };

        // The given folders come first, and the installed modules make way for them.
        let given: Vec<_> = given.iter().map(|folder| files::absolute(folder)).collect();
        let environment = environments.of(&Node::default())?;
        let (mut modulepath, mut installed) = (given.clone(), Vec::new());
        for module in environment.modules() {
            let Some((folder, name)) = path::split(&module.path) else { continue };
            if !modulepath.iter().any(|known| known == folder) {
                modulepath.push(folder.to_owned());
            }
            let real = files::real(folder).map(|folder| path::join(&folder, name));
            let is_given = given.iter().any(|given| given == folder);
            installed.extend(real.filter(|real| !is_given && self.is_installed(origin, real)));
        }
        let store: Arc<dyn Store> = Arc::new(Without { store, paths: installed });
        let mut sandbox_options = options.clone();
        sandbox_options.basemodulepath.extend(given);
        let environments = self.environments(origin, &store, &sandbox_options, &modulepath)?;
        Ok(Code { environments, store })
    }

    fn environments(
        &self,
        origin: &Origin,
        store: &Arc<dyn Store>,
        options: &Options,
        modulepath: &[String],
    ) -> Result<Environments> {
        let mut sandbox = self.project.sandbox(options)?;
        for file in &self.hidden {
            sandbox.hide(file);
        }
        let (now, seed) = self.moment;
        sandbox.freeze(now, seed).switch_store(store.clone());
        if let Origin::Environment(folder) = origin {
            // What the flags name and the other folder lacks is no part of either side.
            let lacks = |given: &&str| {
                let rest = path::below(given, &options.root);
                rest.is_some_and(|rest| !Path::new(folder).join(rest).exists())
            };
            sandbox.relocate(folder, &self.given_paths().filter(lacks).collect::<Vec<_>>());
        }
        let mut options = options.clone();
        if !modulepath.is_empty() {
            options.modulepath = Some(modulepath.to_vec());
        }
        Ok(Environments::new(sandbox, options, false))
    }

    fn given_paths(&self) -> impl Iterator<Item = &str> {
        let options = &self.project.options;
        let modules = options.modulepath.iter().flatten().chain(&options.basemodulepath);
        let rest = modules.chain(&options.hiera_config).chain(&self.own_paths);
        self.project.extra_paths().into_iter().chain(rest.map(String::as_str))
    }

    fn is_installed(&self, origin: &Origin, module: &str) -> bool {
        let is_shared =
            |git: &Git| git.shared.iter().any(|shared| path::below(module, shared).is_some());
        !matches!(origin, Origin::Environment(_)) && self.git().is_ok_and(is_shared)
    }

    fn git(&self) -> Result<&Git> {
        let open = || {
            let repository = Repository::of(&self.project.options.root)
                .map_err(|error| error.hint("outside a git repository, give `--from` a folder"))?;
            let (mut shared, tracked) = (repository.ignored()?, repository.tracked()?);
            // Fakes and stubs that are not committed yet serve both sides, as ignored files do.
            let is_untracked = |given: &String| {
                path::below(given, &repository.root).is_some()
                    && !tracked.iter().any(|file| path::below(file, given).is_some())
            };
            shared.extend(self.given_paths().filter_map(files::real).filter(is_untracked));
            Ok(Git { repository, shared })
        };
        self.git.get_or_init(open).as_ref().map_err(Clone::clone)
    }

    /// The places where a side's `Puppetfile` can be.
    pub fn puppetfiles(&self) -> Vec<String> {
        let root = files::real(&self.project.options.root);
        let top = self.git().ok().map(|git| git.repository.root.clone());
        root.into_iter().chain(top).map(|folder| path::join(&folder, "Puppetfile")).collect()
    }
}

/// A store that lacks some files or folders of another.
struct Without {
    store: Arc<dyn Store>,
    paths: Vec<String>,
}

impl Store for Without {
    fn item(&self, path: &str) -> HostResult<Item> {
        // A sandbox reaches nothing in a folder without asking for the folder first.
        match self.paths.iter().any(|gone| gone == path) {
            true => Err(HostError::Absent),
            false => self.store.item(path),
        }
    }

    fn read(&self, path: &str) -> HostResult<Vec<u8>> {
        self.store.read(path)
    }

    fn target(&self, path: &str) -> HostResult<String> {
        self.store.target(path)
    }

    fn list(&self, folder: &str) -> HostResult<Vec<(String, Item)>> {
        let mut names = self.store.list(folder)?;
        names.retain(|(name, _)| !self.paths.contains(&path::join(folder, name)));
        Ok(names)
    }
}
