//! Each side's own `bunraku.toml`.

use std::sync::Arc;

use bunraku_eval::host::{Item, Sandbox, path};
use bunraku_model::{Result, error};
use bunraku_project::config::{Config, ConfigChoice, FILE_NAME};
use bunraku_project::{Project, ProjectOptions, files};

use super::origin::{Files, Git, Origin, in_repository};
use super::patched::{Loan, Patched};
use crate::Ignore;

/// A `bunraku.toml` as one side has it.
pub(super) struct Written {
    /// Where the side's store has it.
    pub(super) file: String,
    /// Where it would be in the working tree, from which its paths start.
    place: String,
    pub(super) bytes: Vec<u8>,
}

impl Written {
    /// The file that governs a side, if it has one.
    pub(super) fn find(
        side: &Files,
        project: &Project,
        chosen: &ProjectOptions,
    ) -> Option<Written> {
        let start = match &side.origin {
            Origin::Catalogs(_) | Origin::WorkingTree => {
                let (file, bytes) =
                    (project.config.file()?.to_owned(), project.config.text().into());
                return Some(Written { place: file.clone(), file, bytes });
            }
            Origin::Revision(_) => &files::absolute(chosen.environment.as_deref().unwrap_or(".")),
            Origin::Environment(folder) => folder,
        };
        let own_start = if side.tree.is_some() { start } else { &project.options.root };
        let start = files::real(start).unwrap_or_else(|| start.clone());
        let top = files::repository_of(&start).unwrap_or(&start);
        let folders =
            upwards(&start).take_while(|it| it.len() >= top.len()).zip(upwards(own_start));
        let candidates: Vec<_> = match &chosen.config {
            ConfigChoice::Nearest => {
                folders.map(|(real, own)| [real, own].map(|it| path::join(it, FILE_NAME))).collect()
            }
            ConfigChoice::File(given) => {
                Vec::from_iter(files::real(given).map(|real| [real, files::absolute(given)]))
            }
            ConfigChoice::None => Vec::new(),
        };
        // The file may be a symlink to another of the repository.
        candidates.into_iter().find_map(|[file, place]| {
            let is_link = side.store.item(&file) == Ok(Item::Link);
            let target = side.store.target(&file).ok().filter(|_| is_link);
            let real = path::join(path::split(&file)?.0, target.as_ref().unwrap_or(&file));
            let real = path::normalize(&real).into_owned();
            let is_sound = real == file || files::stays_inside(&real, top);
            let bytes = is_sound.then(|| side.store.read(&real).ok())??;
            Some(Written { file, place, bytes })
        })
    }

    pub(super) fn parse(&self) -> Result<Config> {
        Config::parse(&self.place, self.bytes.clone())
    }
}

/// A folder, and those above it.
fn upwards(start: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(start), |folder| Some(path::split(folder)?.0))
}

/// Opens the project of each side under that side's own file.
pub(super) struct Versions<'a> {
    pub(super) project: &'a Arc<Project>,
    pub(super) chosen: &'a ProjectOptions,
    pub(super) written: &'a [Option<Written>; 2],
    pub(super) labels: &'a [String; 2],
    pub(super) notes: Vec<String>,
}

impl Versions<'_> {
    /// The project of one side. If it has to borrow the other's file, it gets its fakes too.
    pub(super) fn open(&mut self, index: usize, sides: &mut [Files; 2]) -> Result<Arc<Project>> {
        let (label, other) = (&self.labels[index], &self.labels[1 - index]);
        let of_side = |error: bunraku_model::Diagnostic| error.hint(format!("the side is {label}"));
        match (&self.written[index], &self.written[1 - index]) {
            (None, None) => return Ok(self.project.clone()),
            (Some(_), _) if sides[index].origin == Origin::WorkingTree => {
                return Ok(self.project.clone());
            }
            (None, Some(_)) => {
                self.notes.push(format!("There is no {FILE_NAME} in {label}, so that of {other} serves both sides."));
            }
            (Some(own), lender) => match own.parse().and_then(|it| self.under(it, &sides[index])) {
                // The change may be what repairs the file.
                Err(error) if index == 0 && lender.is_some() => self.notes.push(format!(
                    "The {FILE_NAME} of {label} cannot be used ({}), so that of {other} serves both sides.",
                    error.message
                )),
                opened => return opened.map_err(of_side),
            },
        }
        let config = self.written[1 - index].as_ref().map(Written::parse).transpose()?;
        let (config, borrower, lender) =
            (config.unwrap_or_default(), &sides[index], &sides[1 - index]);
        let lacks =
            |fake: &String| borrower.store.item(&borrower.place_of(fake, self.project)).is_err();
        let lend = |fake: String| Loan {
            here: in_repository(&fake, self.project),
            lender: lender.store.clone(),
            there: lender.place_of(&fake, self.project),
        };
        let loans = config.fakes()?.into_iter().filter(lacks).map(lend);
        let loans = loans.filter(|loan| loan.lender.item(&loan.there).is_ok()).collect();
        sides[index].store =
            Arc::new(Patched { own: borrower.store.clone(), without: Vec::new(), loans });
        self.under(config, &sides[index]).map_err(of_side)
    }

    fn under(&self, config: Config, side: &Files) -> Result<Arc<Project>> {
        let mut view = Sandbox::new(&self.project.options.root);
        view.allow(&self.project.repository).switch_store(side.store.clone());
        if let Origin::Environment(folder) = &side.origin {
            view.relocate(folder, &[]);
        }
        self.project.version(self.chosen, config, Arc::new(view)).map(Arc::new)
    }

    /// The rules of the new side's file, but for those that the change under review adds.
    pub(super) fn ignores(
        &mut self,
        new: &Config,
        sides: &[Files; 2],
        git: &Git,
    ) -> Result<Vec<Ignore>> {
        let old = self.written[0].as_ref().and_then(|written| written.parse().ok());
        let mut rules = Vec::new();
        for text in new.diff_ignores() {
            let rule = text
                .parse()
                .map_err(|fault| error!(BadConfig, "cannot ignore '{text}': {fault}"))?;
            if old.as_ref().is_some_and(|old| old.diff_ignores().contains(text))
                || sides[1].origin == Origin::WorkingTree && is_uncommitted(text, new, git)
            {
                rules.push(rule);
            } else {
                self.notes.push(format!(
                    "The change adds the ignore rule {text}, which does not apply to it."
                ));
            }
        }
        Ok(rules)
    }
}

/// Whether a rule is in the working tree alone, and so the user's own.
fn is_uncommitted(rule: &String, config: &Config, git: &Git) -> bool {
    let (Ok(repository), Some(file)) = (git.repository(), config.file().and_then(files::real))
    else {
        return false;
    };
    let is_edited = repository.changed("HEAD", None).is_ok_and(|all| all.contains(&file));
    is_edited
        && repository.stored("HEAD", &file).is_none_or(|bytes| {
            Config::parse(&file, bytes).is_ok_and(|it| !it.diff_ignores().contains(rule))
        })
}
