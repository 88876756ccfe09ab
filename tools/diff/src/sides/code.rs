//! A side's code, opened so that both sides look like one site from within.

use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use bunraku_eval::Options;
use bunraku_eval::host::{Store, path};
use bunraku_eval::node::Node;
use bunraku_model::Result;
use bunraku_project::{Environments, Project, files};

use super::origin::{Files, Git, Origin};
use super::patched::Patched;
use crate::Side;

/// The seed of both sides. A fixed one makes a report the same from run to run.
const SEED: u64 = 1;

/// A side that has code.
pub(crate) struct Code {
    /// The project, under the side's own `bunraku.toml`.
    pub(crate) project: Arc<Project>,
    pub(crate) environments: Environments,
    /// What its environments are opened with.
    pub(crate) options: Options,
    pub(crate) is_watched: bool,
    pub(super) files: Files,
}

impl Code {
    /// Whether a file of its store is the very one that the disk has there.
    pub(crate) fn takes_from_disk(&self, real: &str) -> bool {
        self.files.store.is_from_disk(real)
    }

    /// Whether it is the new side of an upgrade in which agents stop sending legacy facts.
    pub(crate) fn loses_legacy_facts(&self) -> bool {
        let environment = || self.environments.of(&Node::default());
        self.options.surveys && environment().is_ok_and(|it| !it.gets_legacy_facts())
    }

    pub(crate) fn is_revision(&self) -> bool {
        self.files.tree.is_some()
    }
}

/// What both sides are opened with.
pub(super) struct Opener<'a> {
    pub(super) git: &'a Git,
    /// The paths that the diff itself names, besides those of a project.
    pub(super) own_paths: &'a [String],
    /// The files that neither side's code may read, besides those that its project hides.
    pub(super) hidden: Vec<String>,
    pub(super) now: SystemTime,
    pub(super) is_watched: bool,
}

/// The paths that a project's flags and file name.
pub(super) fn given_paths(project: &Project) -> impl Iterator<Item = &str> {
    let options = &project.options;
    let modules = options.modulepath.iter().flatten().chain(&options.basemodulepath);
    let rest = modules.chain(&options.hiera_config).map(String::as_str);
    project.extra_paths().into_iter().chain(rest)
}

impl Opener<'_> {
    pub(super) fn open(
        &self,
        project: Arc<Project>,
        mut files: Files,
        side: &Side,
        surveys: bool,
    ) -> Result<Code> {
        let mut options = project.options.clone();
        options.dialect = side.dialect.unwrap_or(options.dialect);
        options.surveys = surveys;
        options.placeholders |= options.eyaml_key.is_none();
        let mut environments = self.environments(&project, &files, &options, &options)?;
        if let Some(given) = &side.modulepath {
            // The given folders come first, and the installed modules make way for them.
            let given: Vec<_> = given.iter().map(|folder| files::absolute(folder)).collect();
            let (mut modulepath, mut without) = (given.clone(), Vec::new());
            for module in environments.of(&Node::default())?.modules() {
                let Some((folder, name)) = path::split(&module.path) else { continue };
                if !modulepath.iter().any(|known| known == folder) {
                    modulepath.push(folder.to_owned());
                }
                let real = files::real(folder).map(|folder| path::join(&folder, name));
                let is_given = given.iter().any(|given| given == folder);
                without.extend(real.filter(|real| !is_given && self.is_installed(&files, real)));
            }
            let own: Arc<dyn Store> = files.store.clone();
            files.store = Arc::new(Patched { own, without, loans: Vec::new() });
            let mut visible = options.clone();
            visible.basemodulepath.extend(given);
            options.modulepath = Some(modulepath);
            environments = self.environments(&project, &files, &visible, &options)?;
        }
        Ok(Code { project, environments, options, is_watched: self.is_watched, files })
    }

    /// The code sees the module folders of `visible`.
    fn environments(
        &self,
        project: &Project,
        files: &Files,
        visible: &Options,
        options: &Options,
    ) -> Result<Environments> {
        let mut sandbox = project.sandbox(visible)?;
        // A key can be on the disk alone, or in a revision alone.
        self.hidden.iter().for_each(|file| _ = sandbox.hide(file));
        sandbox.freeze(self.now, SEED).switch_store(files.store.clone());
        self.hidden.iter().for_each(|file| _ = sandbox.hide(file));
        if let Origin::Environment(folder) = &files.origin {
            // What the flags name and the other folder lacks is no part of either side.
            let lacks = |given: &&str| {
                let rest = path::below(given, &options.root);
                rest.is_some_and(|rest| !Path::new(folder).join(rest).exists())
            };
            let given = given_paths(project).chain(self.own_paths.iter().map(String::as_str));
            let git_folder = path::join(&options.root, ".git");
            let kept: Vec<_> = given.filter(lacks).chain([&*git_folder]).collect();
            sandbox.relocate(folder, &kept);
        }
        Ok(Environments::new(sandbox, options.clone(), self.is_watched))
    }

    fn is_installed(&self, side: &Files, module: &str) -> bool {
        let holds = |all: &[String]| all.iter().any(|shared| path::below(module, shared).is_some());
        !matches!(side.origin, Origin::Environment(_)) && self.git.shared().is_ok_and(holds)
    }
}
