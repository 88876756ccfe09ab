//! Finding the commits of submodules, which need not be where the working tree has them now.

use std::path::Path;

use bunraku_eval::host::path;
use bunraku_model::Result;

use super::{Repository, records};

/// The mode of a submodule's entry in a tree or the index.
pub(super) const GITLINK: &str = "160000";

/// A commit of another repository, at a path of this one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Submodule {
    /// Its absolute path.
    pub path: String,
    /// The id of its commit.
    pub commit: String,
}

impl Submodule {
    fn checkout(&self) -> Option<Repository> {
        Path::new(&self.path).join(".git").exists().then(|| Repository::at(&self.path))
    }
}

impl Repository {
    /// The submodules of the working tree, at any depth, that are only an empty folder.
    pub fn vacant_submodules(&self) -> Result<Vec<Submodule>> {
        let mut all = self.submodules()?;
        all.retain(|it| it.checkout().is_none() && Path::new(&it.path).is_dir());
        Ok(all)
    }

    fn submodules(&self) -> Result<Vec<Submodule>> {
        let (listing, mut all) = (self.run(&["ls-files", "--stage", "-z"], b"")?, Vec::new());
        for entry in records(&listing).filter_map(|entry| entry.strip_prefix(GITLINK)) {
            let Some((about, name)) = entry.split_once('\t') else { continue };
            let commit = about.split_whitespace().next().unwrap_or_default().to_owned();
            let submodule = Submodule { path: path::join(&self.root, name), commit };
            if let Some(checkout) = submodule.checkout() {
                all.extend(checkout.submodules()?);
            }
            all.push(submodule);
        }
        Ok(all)
    }

    /// The repository that has the commit of a submodule of `tree`: the checkout at its path, what
    /// git has kept of one that was removed, or a checkout that has moved.
    pub(super) fn holder_of(&self, wanted: &Submodule, tree: &str) -> Option<Repository> {
        let has_commit = |it: &Repository| it.resolve(&wanted.commit).is_some();
        let from = |git_folder| Repository {
            git_folder: Some(git_folder),
            ..Repository::at(&wanted.path)
        };
        let moved = || {
            let checkouts = self.submodules().ok()?.into_iter().filter_map(|it| it.checkout());
            let holder = checkouts.into_iter().find(has_commit)?;
            holder.line(&["rev-parse", "--absolute-git-dir"]).ok().map(from)
        };
        (wanted.checkout().filter(has_commit))
            .or_else(|| self.kept_folder(wanted, tree).map(from).filter(has_commit))
            .or_else(moved)
    }

    /// Where git keeps the objects of a submodule, which goes by its name in `.gitmodules`.
    fn kept_folder(&self, wanted: &Submodule, tree: &str) -> Option<String> {
        let file = format!("{tree}:.gitmodules");
        let query = ["config", "-z", "--blob", &file, "--get-regexp", r"^submodule\..*\.path$"];
        let listing = self.run(&query, b"").ok()?;
        let mut entries = records(&listing).filter_map(|entry| entry.split_once('\n'));
        let (key, _) = entries.find(|(_, place)| path::join(&self.root, place) == wanted.path)?;
        let name = key.strip_prefix("submodule.")?.strip_suffix(".path")?;
        // The name is a stranger's, and must not lead to another repository.
        if name.split('/').any(|part| part == "..") {
            return None;
        }
        let folder = self.line(&["rev-parse", "--git-path", &format!("modules/{name}")]).ok()?;
        Some(path::join(self.git_folder.as_ref().unwrap_or(&self.root), &folder))
    }
}
