//! The choice of a node for each file.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::SystemTime;

use bunraku_eval::host::{Disk, Memory, Store};
use bunraku_eval::node::Node;
use bunraku_model::mask::Mask;
use bunraku_model::{Result, Source, Value};
use bunraku_project::fleet::Roster;
use bunraku_project::watch::Stamp;
use bunraku_project::{Environments, NodeOptions, Project, ProjectOptions, Workspace};
use crossbeam_channel::Sender;
use rustc_hash::FxHashMap;

use super::compiled::{self, Compiled};
use super::others::Others;
use super::unsaved::{self, Unsaved};
use super::{Job, Report};
use crate::server::Event;
use crate::{Settings, repository};

/// The open project, and what is known about who reads which file.
pub(super) struct Fleet {
    workspace: Workspace,
    stamps: Vec<Option<Stamp>>,
    others: Others,
    /// Whether any compile has asked about their catalogs.
    has_asked: bool,
    unsaved: Memory,
    unsaved_paths: Vec<String>,
    /// The secrets that `bunraku.toml` names.
    secrets: Mask<'static>,
    /// For each node that is shown, its last compile that came to an end.
    last_whole: FxHashMap<String, Arc<Compiled>>,
    /// The name that the user has set.
    wanted: Option<String>,
    /// For each file, the first node that has read it.
    first_readers: FxHashMap<String, Arc<Node>>,
    /// How many entries of the roster that has been learnt from.
    searched: usize,
    /// The compiles of the files as they are now, by node.
    compiled: FxHashMap<String, Arc<Compiled>>,
    /// The facts of the first node that was compiled.
    pub facts: Option<Value>,
}

impl Fleet {
    pub fn open(
        folder: &str,
        settings: &Settings,
        job: &Job,
        events: &Sender<Event>,
    ) -> Result<Fleet> {
        let (folder, settings, name) = (folder.to_owned(), settings.clone(), job.node.clone());
        let now = SystemTime::now();
        let open = move |store: Arc<dyn Store>| -> Result<Workspace> {
            let options = repository::options_at(&folder, &settings.project)?;
            let project = Project::open(&ProjectOptions { is_watched: true, ..options })?;
            let nodes = NodeOptions { name: name.clone(), ..(settings.nodes)(&project)? };
            let mut workspace = Workspace::open(project, nodes)?;
            let options = workspace.project.options.clone();
            let mut sandbox = workspace.project.sandbox(&options)?;
            // Values that change by themselves would hide those that follow an edit.
            sandbox.switch_store(store).freeze(now, 0);
            workspace.environments = Environments::new(sandbox, options, true);
            Ok(workspace)
        };
        let unsaved = Memory::new();
        let workspace = open(Arc::new(Unsaved(unsaved.clone())))?;
        Ok(Fleet {
            stamps: workspace.stamps(),
            secrets: bunraku_diff::masks::of_project(&workspace.project)?,
            workspace,
            others: Others::start(move || open(Arc::new(Disk)), events.clone()),
            unsaved,
            unsaved_paths: Vec::new(),
            wanted: job.node.clone(),
            first_readers: FxHashMap::default(),
            searched: 0,
            has_asked: false,
            last_whole: FxHashMap::default(),
            compiled: FxHashMap::default(),
            facts: None,
        })
    }

    /// Whether it has the job's node, and the files that it was opened from are as they were.
    pub fn serves(&self, job: &Job) -> bool {
        self.wanted == job.node && self.stamps == self.workspace.stamps()
    }

    /// Forgets the compiles that no document shows.
    pub fn keep_only(&mut self, report: &Report) {
        let is_shown =
            |name: &String, _: &mut _| report.by_file.values().any(|it| it.node == *name);
        self.compiled.retain(is_shown);
        self.last_whole.retain(is_shown);
        let whole = self.compiled.iter().filter(|(_, compiled)| compiled.is_whole);
        self.last_whole.extend(whole.map(|(name, it)| (name.clone(), Arc::clone(it))));
    }

    /// Lays the job's texts over the disk, and takes the newest catalogs of the other nodes.
    pub fn take_in(&mut self, job: &Job) -> Result<()> {
        self.unsaved_paths.drain(..).for_each(|path| self.unsaved.remove(&path));
        for (path, text) in
            job.texts.iter().filter_map(|it| Some((unsaved::real_path(it.path()?), it.text())))
        {
            self.unsaved.write(&path, text);
            self.unsaved_paths.push(path);
        }
        let has_new_answers = self.others.take_in()?;
        if self.workspace.environments.refresh() || has_new_answers {
            self.compiled.clear();
        }
        if job.has_saved || has_new_answers {
            self.searched = 0;
        }
        self.others.is_stale |= job.has_saved;
        Ok(())
    }

    /// Asks for the catalogs of the other nodes, if a compile has lacked them or shows them.
    pub fn ask_others(&mut self, report: &Report) {
        let is_lacking = self.has_asked && !self.others.is_known;
        if is_lacking || report.by_file.values().any(|compiled| compiled.has_asked) {
            self.others.request();
        }
    }

    /// The compile whose values a file shows. A cancelled job gets none.
    pub fn compile_for(
        &mut self,
        file: &str,
        may_search: bool,
        job: &Job,
    ) -> Result<Option<Arc<Compiled>>> {
        if self.wanted.is_some() {
            let known = self.compiled.values().next().cloned();
            return Ok(if known.is_some() {
                known
            } else {
                self.compile(&Arc::new(self.workspace.nodes.one(None)?), job)
            });
        }
        while !job.is_cancelled.load(Ordering::Relaxed) {
            if let Some(node) = self.first_readers.get(file).cloned() {
                match self.compile(&node, job) {
                    // A compile that fails may only have stopped short of the file.
                    Some(it) if it.is_whole && !it.files.contains(file) => {
                        self.first_readers.remove(file)
                    }
                    compiled => return Ok(compiled),
                };
            } else if may_search
                && self.searched < self.workspace.nodes.entries()
                && compiled::may_be_read(file)
            {
                self.search_next_entry(job);
            } else {
                break;
            }
        }
        Ok(None)
    }

    /// Learns which files the nodes of one more entry read.
    fn search_next_entry(&mut self, job: &Job) {
        for node in self.workspace.nodes.load(self.searched).unwrap_or_default() {
            let node = Arc::new(node);
            let Some(compiled) = self.compile(&node, job) else { return };
            let is_wanted = |text: &Arc<Source>| {
                text.path().is_some_and(|it| {
                    compiled.files.contains(&**it)
                        && self.first_readers.get(&**it).is_none_or(|first| first.name == node.name)
                })
            };
            if !job.texts.iter().any(is_wanted) {
                self.compiled.remove(&node.name);
            }
            for file in &compiled.files {
                self.first_readers.entry(file.clone()).or_insert_with(|| Arc::clone(&node));
            }
        }
        self.searched += 1;
    }

    fn compile(&mut self, node: &Arc<Node>, job: &Job) -> Option<Arc<Compiled>> {
        if let Some(known) = self.compiled.get(&node.name) {
            return Some(Arc::clone(known));
        }
        self.facts.get_or_insert_with(|| Value::Hash(node.facts.clone()));
        let earlier = self.last_whole.get(&node.name).map_or(&self.secrets, |it| &it.mask);
        let compiled =
            Arc::new(Compiled::of(&self.workspace, &self.others, node, &self.secrets, earlier));
        self.has_asked |= compiled.has_asked;
        if job.is_cancelled.load(Ordering::Relaxed) {
            // An environment keeps the failure to open it, which may be this cancellation.
            if self.workspace.environments.of(node).is_err() {
                self.stamps.push(None);
            }
            return None;
        }
        self.compiled.insert(node.name.clone(), Arc::clone(&compiled));
        Some(compiled)
    }
}
