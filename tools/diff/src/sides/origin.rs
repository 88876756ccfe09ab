//! What `--from` and `--to` name, and where a side's files come from.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use bunraku_eval::host::{Disk, Store, path};
use bunraku_model::{Result, bail, error};
use bunraku_project::git::{GitTree, Repository, Submodule};
use bunraku_project::{Project, StoredCatalogs, files};

/// What `--from` or `--to` names.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Origin {
    WorkingTree,
    Revision(String),
    Environment(String),
    Catalogs(String),
}

impl Origin {
    pub(super) fn of(given: &str) -> Origin {
        let (full, is_folder) = (files::absolute(given), Path::new(given).is_dir());
        let signs = ["environment.conf", "manifests", "modules", "hiera.yaml"];
        let has_code = signs.iter().any(|sign| Path::new(&full).join(sign).exists());
        match !has_code && StoredCatalogs::are_at(&full) {
            true => Origin::Catalogs(full),
            false if is_folder => Origin::Environment(full),
            false => Origin::Revision(given.to_owned()),
        }
    }

    pub(super) fn label(&self) -> String {
        match self {
            Origin::WorkingTree => "the working tree".to_owned(),
            Origin::Revision(name) => match name.strip_suffix("...") {
                Some(branch) => format!("the merge base with {branch}"),
                None => name.clone(),
            },
            Origin::Environment(place) if place == files::current_folder() => ".".to_owned(),
            Origin::Environment(place) | Origin::Catalogs(place) => files::shorten(place).into(),
        }
    }

    /// The commit that it stands on.
    pub(super) fn revision(&self) -> &str {
        match self {
            Origin::Revision(name) if !name.contains("...") => name,
            _ => "HEAD",
        }
    }
}

/// A side's files, with no sandbox.
#[derive(Clone)]
pub(super) struct Files {
    pub(super) origin: Origin,
    pub(super) store: Arc<dyn Store>,
    /// The id of its tree, if it is a revision.
    pub(super) tree: Option<String>,
    /// The submodules whose files it lacks.
    pub(super) absent: Vec<Submodule>,
}

impl Files {
    /// Where the store has a path of the project.
    pub(super) fn place_of(&self, full: &str, project: &Project) -> String {
        let copy = match &self.origin {
            Origin::Environment(folder) => moved(full, &project.options.root, folder),
            _ => None,
        };
        copy.unwrap_or_else(|| in_repository(full, project))
    }
}

/// A path with the symlinks above the repository resolved, as git and the stores know it.
pub(super) fn in_repository(full: &str, project: &Project) -> String {
    moved(full, &project.repository, &project.repository).unwrap_or_else(|| full.to_owned())
}

fn moved(full: &str, from: &str, to: &str) -> Option<String> {
    let rest = path::below(full, from)?;
    Some(path::join(&files::real(to)?, rest))
}

/// The repository of a project, which is looked for when it is first needed.
pub(super) struct Git {
    folder: String,
    /// The paths that flags and `bunraku.toml` name.
    given: Vec<String>,
    repository: OnceLock<Result<Repository>>,
    shared: OnceLock<Result<Vec<String>>>,
}

impl Git {
    pub(super) fn new(project: &Project, given: Vec<String>) -> Git {
        let (repository, shared) = Default::default();
        Git { folder: project.options.root.clone(), given, repository, shared }
    }

    pub(super) fn repository(&self) -> Result<&Repository> {
        let hint = "outside a git repository, give `--from` a folder";
        let open = || Repository::of(&self.folder).map_err(|error| error.hint(hint));
        self.repository.get_or_init(open).as_ref().map_err(Clone::clone)
    }

    /// The paths of the working tree that serve every revision.
    pub(super) fn shared(&self) -> Result<&[String]> {
        let find = || {
            let repository = self.repository()?;
            let (mut shared, tracked) = (repository.ignored()?, repository.tracked()?);
            // Fakes and stubs that are not committed yet serve both sides, as ignored files do.
            let is_untracked = |given: &String| {
                path::below(given, &repository.root).is_some()
                    && !tracked.iter().any(|file| path::below(file, given).is_some())
            };
            shared.extend(self.given.iter().filter_map(|it| files::real(it)).filter(is_untracked));
            Ok(shared)
        };
        self.shared.get_or_init(find).as_deref().map_err(Clone::clone)
    }

    /// Refuses a name that is both a path and a revision.
    pub(super) fn refuse_ambiguous(&self, given: &str) -> Result<()> {
        let is_revision = || self.repository().is_ok_and(|it| it.resolve(given).is_some());
        let is_path = !matches!(Origin::of(given), Origin::Revision(_));
        if !given.starts_with(['.', '/']) && is_path && is_revision() {
            let error = error!(BadArgument, "'{given}' is both a folder and a git revision");
            return Err(error.hint(format!("write ./{given} or {given}^0")));
        }
        Ok(())
    }

    /// The id of the tree that a name means, where `other` is the side that it is compared with.
    pub(super) fn tree_of(&self, name: &str, other: &Origin) -> Result<String> {
        let repository = self.repository()?;
        let resolve = |name| match repository.resolve(name) {
            Some(id) => Ok(id),
            None => bail!(BadArgument, "'{name}' is neither a folder nor a git revision"),
        };
        let Some((left, right)) = name.split_once("...") else { return resolve(name) };
        let right = if right.is_empty() { other.revision() } else { right };
        resolve(left).and(resolve(right))?;
        let base = repository.merge_base(left, right).ok_or_else(|| {
            error!(Git, "'{left}' and '{right}' have no commit in common")
                .hint("a shallow clone may lack it: fetch the whole history")
        })?;
        resolve(&base)
    }

    /// The files of a side. `other` is the one that it is compared with.
    pub(super) fn files(&self, origin: &Origin, other: &Origin) -> Result<Files> {
        let mut files =
            Files { origin: origin.clone(), store: Arc::new(Disk), tree: None, absent: Vec::new() };
        match (origin, other) {
            (Origin::Revision(name), _) => {
                let id = self.tree_of(name, other)?;
                let tree = GitTree::open(self.repository()?, &id, self.shared()?)?;
                files.absent = tree.absent_submodules().to_vec();
                (files.store, files.tree) = (Arc::new(tree), Some(id));
            }
            (Origin::WorkingTree, Origin::Revision(_)) => {
                files.absent = self.repository()?.vacant_submodules()?;
            }
            _ => {}
        }
        Ok(files)
    }
}
