//! The choice of a node for each file.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::SystemTime;

use bunraku_eval::host::Memory;
use bunraku_eval::node::Node;
use bunraku_model::mask::Mask;
use bunraku_model::{Result, Source, Value};
use bunraku_project::fleet::Roster;
use bunraku_project::watch::Stamp;
use bunraku_project::{Environments, NodeOptions, Project, ProjectOptions, Workspace};
use rustc_hash::FxHashMap;

use super::compiled::{self, Compiled};
use super::unsaved::{self, Unsaved};
use super::{Job, Report};
use crate::{Settings, repository};

/// The open project, and what is known about who reads which file.
pub(super) struct Fleet {
    workspace: Workspace,
    stamps: Vec<Option<Stamp>>,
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
    pub fn open(folder: &str, settings: &Settings, job: &Job) -> Result<Fleet> {
        let options = repository::options_at(folder, &settings.project)?;
        let project = Project::open(&ProjectOptions { is_watched: true, ..options })?;
        let nodes = NodeOptions { name: job.node.clone(), ..(settings.nodes)(&project)? };
        let mut workspace = Workspace::open(project, nodes)?;
        let (options, unsaved) = (workspace.project.options.clone(), Memory::new());
        let mut sandbox = workspace.project.sandbox(&options)?;
        // Values that change by themselves would hide those that follow an edit.
        sandbox.switch_store(Arc::new(Unsaved(unsaved.clone()))).freeze(SystemTime::now(), 0);
        workspace.environments = Environments::new(sandbox, options, true);
        Ok(Fleet {
            stamps: workspace.stamps(),
            secrets: bunraku_diff::masks::of_project(&workspace.project)?,
            workspace,
            unsaved,
            unsaved_paths: Vec::new(),
            wanted: job.node.clone(),
            first_readers: FxHashMap::default(),
            searched: 0,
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

    /// Lays the job's texts over the disk.
    pub fn take_in(&mut self, job: &Job) {
        self.unsaved_paths.drain(..).for_each(|path| self.unsaved.remove(&path));
        for (path, text) in
            job.texts.iter().filter_map(|it| Some((unsaved::real_path(it.path()?), it.text())))
        {
            self.unsaved.write(&path, text);
            self.unsaved_paths.push(path);
        }
        if self.workspace.environments.refresh() {
            self.compiled.clear();
        }
        if job.search_anew {
            self.searched = 0;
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
        let compiled = Arc::new(Compiled::of(&self.workspace, node, &self.secrets, earlier));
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
