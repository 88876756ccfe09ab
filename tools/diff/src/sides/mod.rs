//! The two sides of a diff, from their names to code or catalogs that are ready for any node.

mod code;
mod config;
mod modules;
mod origin;
mod patched;
mod secrets;
mod submodules;
mod unread;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::SystemTime;

use bunraku_eval::Manifest;
use bunraku_eval::host::path;
use bunraku_model::mask::Mask;
use bunraku_model::{Result, Semantics};
use bunraku_project::config::FILE_NAME;
use bunraku_project::{Project, ProjectOptions, StoredCatalogs, files};
pub(crate) use code::Code;
use code::{Opener, given_paths};
use config::{Versions, Written};
use modules::Mounter;
use origin::{Git, Origin, in_repository};
use secrets::Secrets;
pub(crate) use secrets::add as add_secrets;
pub(crate) use unread::ReadFiles;

use crate::files::Stamps;
use crate::{DiffOptions, Ignore};

/// What one side has for a node.
pub(crate) enum Content {
    Code(Box<Code>),
    Catalogs(StoredCatalogs),
}

impl Content {
    pub(crate) fn code(&self) -> Option<&Code> {
        match self {
            Content::Code(code) => Some(code),
            Content::Catalogs(_) => None,
        }
    }
}

/// The old side and the new one.
pub(crate) struct Sides {
    /// The project as the working tree has it.
    pub(crate) project: Arc<Project>,
    pub(crate) labels: [String; 2],
    pub(crate) contents: [Content; 2],
    pub(crate) ignores: Vec<Ignore>,
    /// What a reader should know about them, and what of them cannot be compared.
    pub(crate) notes: BTreeSet<String>,
    pub(crate) gaps: BTreeSet<String>,
    origins: [Origin; 2],
    /// The real paths that the code of either can see.
    visible: Vec<String>,
    secrets: Secrets,
    git: Git,
}

impl Sides {
    pub(crate) fn open(mut chosen: ProjectOptions, options: &DiffOptions) -> Result<Sides> {
        let wanted = [&options.from, &options.to];
        let mut origins = [
            wanted[0].place.as_deref().map_or(Origin::Revision("HEAD".to_owned()), Origin::of),
            wanted[1].place.as_deref().map_or(Origin::WorkingTree, Origin::of),
        ];
        let labels = origins.each_ref().map(Origin::label);
        let project = Arc::new(open_project(&mut chosen, &mut origins)?);
        let own_paths = wanted.iter().flat_map(|side| side.modulepath.iter().flatten());
        let own_paths: Vec<_> =
            own_paths.map(|it| project.bounds.check(it)).collect::<Result<_>>()?;
        let given = given_paths(&project).map(str::to_owned).chain(own_paths.clone());
        let git = Git::new(&project, given.collect());
        wanted.iter().flat_map(|side| &side.place).try_for_each(|it| git.refuse_ambiguous(it))?;

        let mut sides = both(|at| git.files(&origins[at], &origins[1 - at]))?;
        let written = sides.each_ref().map(|side| Written::find(side, &project, &chosen));
        let secrets = Secrets::find(&project, &sides, &written, &options.mask)?;
        let mut notes = Vec::from_iter(divergence(&origins, &git));
        let hidden = secrets.paths().collect();
        Mounter { project: &project, git: &git, options, secrets: hidden, notes: &mut notes }
            .mount(&mut sides)?;
        let mut versions = Versions {
            project: &project,
            chosen: &chosen,
            written: &written,
            labels: &labels,
            notes,
        };
        let projects = both(|at| match origins[at] {
            Origin::Catalogs(_) => Ok(project.clone()),
            _ => versions.open(at, &mut sides),
        })?;
        let mut ignores = versions.ignores(&projects[1].config, &sides, &git)?;
        ignores.extend(options.ignore.iter().cloned());
        let mut notes = BTreeSet::from_iter(versions.notes);
        if !projects[0].config.compiles_like(&projects[1].config) {
            notes.insert(format!("The sides differ in {FILE_NAME}, and each has its own."));
        }

        let places = projects.iter().flat_map(|it| given_paths(it).chain([&*it.options.root]));
        let visible: Vec<_> = places.map(|it| in_repository(it, &project)).collect();
        let gaps = submodules::absent_submodules(&sides, |real| touches(&visible, real))?;
        let opener = Opener {
            git: &git,
            own_paths: &own_paths,
            hidden: secrets.keys.clone(),
            now: SystemTime::now(),
            is_watched: chosen.is_watched,
        };
        let is_strict = |at: usize| {
            let dialect = wanted[at].dialect.unwrap_or(projects[at].options.dialect);
            Semantics::of(dialect).strict_by_default
        };
        let is_upgrade = is_strict(1) && !is_strict(0);
        let contents = both(|at| match &origins[at] {
            Origin::Catalogs(place) => {
                StoredCatalogs::open(place, &project.bounds).map(Content::Catalogs)
            }
            _ => Ok(Content::Code(
                opener
                    .open(
                        projects[at].clone(),
                        sides[at].clone(),
                        wanted[at],
                        is_upgrade && at == 1,
                    )?
                    .into(),
            )),
        })?;
        let gaps = gaps.into_iter().collect();
        Ok(Sides {
            project,
            labels,
            contents,
            ignores,
            notes,
            gaps,
            origins,
            visible,
            secrets,
            git,
        })
    }

    pub(crate) fn code(&self) -> [Option<&Code>; 2] {
        self.contents.each_ref().map(Content::code)
    }

    pub(crate) fn both_code(&self) -> Option<[&Code; 2]> {
        let [old, new] = self.code();
        Some([old?, new?])
    }

    /// The project of the new side, or else of the one that has code.
    pub(crate) fn latest_project(&self) -> &Project {
        self.code().into_iter().flatten().next_back().map_or(&self.project, |code| &code.project)
    }

    /// Whether a node that reads the same on both sides gets the same catalog.
    pub(crate) fn compile_alike(&self) -> bool {
        self.both_code().is_some_and(|[old, new]| {
            let given = |it: &Code| {
                (it.options.dialect, it.options.modulepath.clone(), it.options.eyaml_key.clone())
            };
            old.project.config.compiles_like(&new.project.config) && given(old) == given(new)
        })
    }

    /// The secrets to mask on every node. The local files that they come from go to `stamps`.
    pub(crate) fn mask(&self, stamps: &mut Stamps) -> Result<Mask<'static>> {
        self.secrets.mask(&self.project, self.code().into_iter().flatten(), stamps)
    }

    /// The files that say which modules the sides have.
    pub(crate) fn puppetfiles(&self) -> Vec<String> {
        modules::puppetfiles(&self.project, &self.git)
    }

    /// Whether a side's name means another revision by now.
    pub(crate) fn has_moved(&self) -> bool {
        (0..2).any(|at| match (&self.origins[at], self.contents[at].code()) {
            (Origin::Revision(name), Some(code)) => {
                self.git.tree_of(name, &self.origins[1 - at]).ok() != code.files.tree
            }
            _ => false,
        })
    }

    fn is_seen(&self, real: &str) -> bool {
        touches(&self.visible, real)
    }
}

fn both<T>(mut make: impl FnMut(usize) -> Result<T>) -> Result<[T; 2]> {
    Ok([make(0)?, make(1)?])
}

/// Whether a path is in one of the places, or holds one.
fn touches(places: &[String], real: &str) -> bool {
    places.iter().any(|it| path::below(real, it).is_some() || path::below(it, real).is_some())
}

/// Opens the working tree's project, and leaves `chosen` so that it can open others.
fn open_project(chosen: &mut ProjectOptions, origins: &mut [Origin; 2]) -> Result<Project> {
    // With no working tree or revision among the sides, a side's folder is the environment.
    if let [Origin::Environment(_) | Origin::Catalogs(_), Origin::Environment(folder)]
    | [Origin::Environment(folder), Origin::Catalogs(_)] = &origins
    {
        chosen.environment.get_or_insert_with(|| folder.clone());
    }
    let mut project = Project::open(chosen)?;
    // Standard input can be read only once.
    if let Some(Manifest::Code(code)) = &project.options.manifest {
        chosen.code = Some(code.clone());
    }
    for origin in origins {
        if let Origin::Environment(place) | Origin::Catalogs(place) = &*origin {
            project.bounds.check(place)?;
            project.bounds.add(place);
        }
        if *origin == Origin::Environment(files::absolute(&project.options.root)) {
            *origin = Origin::WorkingTree;
        }
    }
    Ok(project)
}

/// A note if the old side has commits that the new one lacks, which then show as undone.
fn divergence([old, new]: &[Origin; 2], git: &Git) -> Option<String> {
    let (Origin::Revision(name), Origin::Revision(_) | Origin::WorkingTree) = (old, new) else {
        return None;
    };
    let is_apart = !name.contains("...") && name != new.revision();
    (is_apart && git.repository().ok()?.is_ahead(name, new.revision())).then(|| {
        format!(
            "{name} has commits that {} lacks, which show here as undone. \
             `--from {name}...` compares with the merge base.",
            new.label()
        )
    })
}
