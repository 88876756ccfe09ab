//! The modules that a side's `Puppetfile` names, which git does not hold.
//!
//! If the sides name the same, those that are installed serve both. Otherwise each side's store gets
//! its own from the cache, at the paths where they would be installed.

use std::sync::Arc;

use bunraku_eval::host::{Disk, Sandbox, path};
use bunraku_install::{InstallOptions, Installer, Module, ModuleList, Origin as Source};
use bunraku_model::{Diagnostic, Result, error};
use bunraku_project::messages::some_of;
use bunraku_project::{Project, files};

use super::origin::{Files, Git, Origin};
use super::patched::{Loan, Patched};
use crate::DiffOptions;

const OWN_FOLDERS: &str =
    "`--from-modulepath DIR --to-modulepath DIR` names modules that you have installed yourself";

/// The places where a side's `Puppetfile` can be.
pub(super) fn puppetfiles(project: &Project, git: &Git) -> Vec<String> {
    let top = git.repository().ok().map(|repository| repository.root.clone());
    let folders = files::real(&project.options.root).into_iter().chain(top);
    let mut found: Vec<_> = folders.map(|folder| path::join(&folder, "Puppetfile")).collect();
    found.dedup();
    found
}

pub(super) struct Mounter<'a> {
    pub(super) project: &'a Project,
    pub(super) git: &'a Git,
    pub(super) options: &'a DiffOptions,
    /// What no `Puppetfile` may read.
    pub(super) secrets: Vec<&'a str>,
    pub(super) notes: &'a mut Vec<String>,
}

impl Mounter<'_> {
    /// Gives each side the modules of its own `Puppetfile`, where that makes a difference.
    pub(super) fn mount(&mut self, sides: &mut [Files; 2]) -> Result<()> {
        let is_checkout = sides
            .each_ref()
            .map(|it| matches!(it.origin, Origin::WorkingTree | Origin::Revision(_)));
        let given = [&self.options.from, &self.options.to].map(|side| side.modulepath.is_some());
        let needy: Vec<_> = (0..2).filter(|at| is_checkout[*at] && !given[*at]).collect();
        if needy.is_empty() || is_checkout.contains(&false) && !self.options.installs {
            return Ok(());
        }
        for file in puppetfiles(self.project, self.git) {
            let texts =
                [0, 1].map(|at| sides[at].store.read(&file).ok().filter(|_| is_checkout[at]));
            if texts == [None, None] {
                continue;
            }
            let mut fetching = self.options.modules.in_checkout(&self.project.options.root);
            fetching.is_offline |= !self.options.installs;
            let read = |at: usize| match texts[at] {
                Some(_) => self.list(&sides[at], &file, &fetching),
                None => Ok(ModuleList::default()),
            };
            let [old, new] = texts.each_ref().map(|text| text.as_deref().map(statements));
            let lists = match super::both(read) {
                // One that only other tools can run is no obstacle until it changes.
                Err(_) if old == new && !self.options.installs => continue,
                lists => lists?,
            };
            let is_within = |[one, other]: [usize; 2]| {
                lists[one].modules.iter().all(|it| has(&lists[other], it))
            };
            if self.options.installs || !is_within([0, 1]) || !is_within([1, 0]) {
                self.notes.extend(
                    lists[1]
                        .warnings
                        .iter()
                        .map(|it| format!("In the Puppetfile, {}.", it.message)),
                );
                self.lend(sides, &needy, &lists, Installer::new(fetching)?)?;
            }
        }
        Ok(())
    }

    fn list(&self, side: &Files, file: &str, options: &InstallOptions) -> Result<ModuleList> {
        let mut sandbox =
            Sandbox::over(side.store.clone(), path::split(file).map_or("/", |it| it.0));
        self.git.repository().into_iter().for_each(|it| _ = sandbox.allow(&it.root));
        self.secrets.iter().for_each(|secret| _ = sandbox.hide(secret));
        ModuleList::puppetfile(Arc::new(sandbox), file, options)
            .map_err(|error| of_side(error, side))
    }

    fn lend(
        &mut self,
        sides: &mut [Files; 2],
        needy: &[usize],
        lists: &[ModuleList; 2],
        installer: Installer,
    ) -> Result<()> {
        let all = lists.iter().flat_map(|list| &list.modules);
        let folders: Vec<_> = all.map(|module| &*module.folder).collect();
        let is_installed =
            |module: &Module| sides.iter().all(|it| it.store.item(&module.folder).is_ok());
        let (mut missing, mut uncached, mut stores) = (Vec::new(), Vec::new(), Vec::new());
        for &at in needy {
            let (side, list) = (&sides[at], &lists[at]);
            let committed = self.git.repository()?.committed(side.tree.as_deref(), &folders)?;
            let is_shared = |module: &Module| has(&lists[1 - at], module);
            let is_own = |it: &Module| {
                it.origin == Source::Local || is_shared(it) && committed.contains(&&*it.folder)
            };
            let wanted: Vec<_> = list.modules.iter().filter(|module| !is_own(module)).collect();
            let mut loans = Vec::new();
            for (module, cached) in wanted.iter().zip(installer.cache(&wanted)) {
                let may_stay = is_shared(module) && is_installed(module);
                match cached {
                    Ok(Some(there)) => loans.push(Loan {
                        here: module.folder.clone(),
                        lender: Arc::new(Disk),
                        there,
                    }),
                    Err(error) if self.options.installs || !may_stay => {
                        return Err(of_side(error, side));
                    }
                    _ if may_stay => uncached.push(Arc::from(module.name())),
                    _ => {
                        missing.push(format!("{} of {}", module.name(), side.origin.label()).into())
                    }
                }
            }
            // What is installed for the other side is not this one's.
            let is_kept = |folder: &&&str| {
                committed.contains(folder) || list.modules.iter().any(|it| it.folder == **folder)
            };
            let without =
                folders.iter().filter(|it| !is_kept(it)).map(|it| (*it).to_owned()).collect();
            stores.push((at, Patched { own: side.store.clone(), without, loans }));
        }
        if !missing.is_empty() {
            let error = error!(
                Puppetfile,
                "the sides name different modules, and the cache lacks {}",
                some_of(&missing)
            );
            return Err(error.hint("`--install` fetches them").hint(OWN_FOLDERS));
        }
        uncached.sort_unstable();
        uncached.dedup();
        if !uncached.is_empty() {
            self.notes.push(format!(
                "The cache lacks {}, so both sides have what is installed.",
                some_of(&uncached)
            ));
        }
        stores.into_iter().for_each(|(at, store)| sides[at].store = Arc::new(store));
        Ok(())
    }
}

fn has(list: &ModuleList, module: &Module) -> bool {
    list.modules.iter().any(|other| other.is_like(module))
}

fn of_side(error: Diagnostic, side: &Files) -> Diagnostic {
    error.hint(format!("the side is {}", side.origin.label())).hint(OWN_FOLDERS)
}

/// The lines of a Puppetfile, without comments and spare blanks.
fn statements(bytes: &[u8]) -> Vec<String> {
    let code = |line: &str| {
        let (mut code, mut quote, mut is_escaped) = (String::new(), None, false);
        for char in line.chars() {
            match (char, quote) {
                ('#', None) => break,
                ('\'' | '"', None) => quote = Some(char),
                _ if quote == Some(char) && !is_escaped => quote = None,
                _ => {}
            }
            is_escaped = char == '\\' && !is_escaped;
            code.extend((quote.is_some() || !char.is_whitespace()).then_some(char));
        }
        code
    };
    let text = String::from_utf8_lossy(bytes);
    text.trim_start_matches('\u{feff}').lines().map(code).filter(|it| !it.is_empty()).collect()
}
