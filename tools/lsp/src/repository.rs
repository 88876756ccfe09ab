//! The project that the editor has open: its names, its rules, and the watch on its files.

use std::path::Path;
use std::sync::Arc;

use bunraku_check::index::Index;
use bunraku_eval::host::{Memory, Sandbox, path};
use bunraku_eval::{Environment, Options};
use bunraku_model::{Diagnostic, Dialect, Result};
use bunraku_project::config::Config;
use bunraku_project::{Project, ProjectOptions};
use crossbeam_channel::Sender;
use notify::event::{CreateKind, RemoveKind};
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use crate::diagnostics::Rules;
use crate::server::Event;

/// The files that decide where the others are, and how they are judged.
const SETTINGS: [&str; 6] = [
    "bunraku.toml",
    "environment.conf",
    "hiera.yaml",
    "metadata.json",
    ".puppet-lint.rc",
    "Gemfile",
];

/// What only a repository of Puppet code has. Any other folder may be a user's whole home.
const SIGNS: [&str; 5] =
    ["bunraku.toml", "environment.conf", "metadata.json", "manifests", "modules"];

pub struct Repository {
    pub root: String,
    pub index: Arc<Index>,
    pub rules: Rules,
    /// Why the project could not be opened. Its files are then checked one by one.
    pub fault: Option<Diagnostic>,
    /// Tells which local file stands for a path that the code sees.
    sandbox: Option<Sandbox>,
}

impl Repository {
    pub fn open(folder: &str, chosen: &ProjectOptions) -> Repository {
        let opened = options_at(folder, chosen).and_then(|options| {
            let project = Project::open(&options)?;
            let (root, index) = (project.options.root.clone(), Arc::new(Index::open(&project)?));
            let sandbox = Some(project.sandbox(&project.options)?);
            Ok(Repository { root, index, rules: Rules::of(&project)?, fault: None, sandbox })
        });
        opened.unwrap_or_else(|fault| {
            Repository::empty(folder, chosen.dialect.unwrap_or_default(), fault)
        })
    }

    fn empty(folder: &str, dialect: Dialect, fault: Diagnostic) -> Repository {
        let options = Options { dialect, ..Options::new("/") };
        let nothing = Environment::open(Arc::new(Memory::new().host()), options);
        let index = Arc::new(Index::of(&nothing.expect("an environment with no files opens")));
        Repository {
            root: folder.to_owned(),
            index,
            rules: Rules::default(),
            fault: Some(fault),
            sandbox: None,
        }
    }

    /// The file on this machine that a path of the code stands for.
    pub fn local_path(&self, seen: &str) -> String {
        let locals = self.sandbox.iter().flat_map(|sandbox| sandbox.local_paths(seen));
        locals
            .into_iter()
            .find(|local| Path::new(local).exists())
            .unwrap_or_else(|| seen.to_owned())
    }
}

/// The user's options, with the environment that governs the editor's folder unless they name one.
pub fn options_at(folder: &str, chosen: &ProjectOptions) -> Result<ProjectOptions> {
    if chosen.environment.is_some() {
        return Ok(chosen.clone());
    }
    let config = Config::load(&chosen.config, folder)?;
    let governed = config.folder().filter(|top| path::below(folder, top).is_some());
    let environment =
        config.environment()?.unwrap_or_else(|| governed.unwrap_or(folder).to_owned());
    Ok(ProjectOptions { environment: Some(environment), ..chosen.clone() })
}

/// Whether a change to a file or folder can change more than what that one file says.
pub fn changes_layout(file: &str) -> bool {
    path::split(file).is_some_and(|(_, name)| SETTINGS.contains(&name)) || Path::new(file).is_dir()
}

/// Whether a path in the repository is git's or an editor's own, whose change must cancel no compile.
fn is_noise(below: &str) -> bool {
    let is_read = |name| SETTINGS.contains(&name) || name == ".resource_types";
    let is_hidden = |name: &str| name.starts_with(['.', '#']) || name.ends_with('~');
    below.ends_with(".log") || below.split('/').any(|name| is_hidden(name) && !is_read(name))
}

/// Reports the changes that other programs make below a folder. Not all editors do.
pub fn watch(folder: &str, events: Sender<Event>) -> Option<RecommendedWatcher> {
    SIGNS.iter().find(|sign| Path::new(folder).join(sign).exists())?;
    let top = folder.to_owned();
    let report = move |event: notify::Result<notify::Event>| {
        let Ok(event) = event else { return };
        let paths = event.paths.iter().filter_map(|path| path.to_str());
        let mut paths =
            paths.filter(|path| path::below(path, &top).is_some_and(|it| !is_noise(it))).peekable();
        let is_folder = matches!(
            event.kind,
            EventKind::Create(CreateKind::Folder) | EventKind::Remove(RemoveKind::Folder)
        );
        if event.need_rescan() || is_folder && paths.peek().is_some() {
            let _ = events.send(Event::LayoutChanged);
        } else if !event.kind.is_access() {
            paths.for_each(|path| drop(events.send(Event::FileChanged(path.to_owned()))));
        }
    };
    let config = notify::Config::default().with_follow_symlinks(false);
    let mut watcher = RecommendedWatcher::new(report, config).ok()?;
    // Past the kernel's limit some folders go unwatched, and the others still count.
    let _ = watcher.watch(Path::new(folder), RecursiveMode::Recursive);
    Some(watcher)
}
