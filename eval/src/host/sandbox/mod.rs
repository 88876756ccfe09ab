//! The host that decides what code may see.

mod inspect;
mod misses;
mod resolve;

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::SystemTime;

use bunraku_model::{Result, error};
use bunraku_primitives::{MAX_TEXT_BYTES, allowance};
use parking_lot::RwLock;
use rustc_hash::FxHashMap;

use super::{
    Answers, Command, Disk, Entry, Host, HostError, HostResult, Item, Kind, Output, Store, path,
};

const NULL_DEVICE: &str = "/dev/null";

/// A host that shows code the environment, the paths that it is told to allow, and `/dev/null`.
///
/// A path is first translated by the maps and overlays, then its symlinks are resolved, and the
/// result must lie in an allowed folder. All paths given to a sandbox are absolute.
pub struct Sandbox {
    store: Arc<dyn Store>,
    /// The environment's folder, as code sees it.
    root: String,
    /// The folders that stand for the root, topmost first.
    layers: Vec<String>,
    /// The paths inside the root that the layers do not apply to.
    kept: Vec<String>,
    /// Pairs of what code asks for and what it gets, longest first.
    maps: Vec<(String, String)>,
    /// The allowed paths, both as given and with symlinks resolved.
    allowed: Vec<String>,
    hidden: Vec<String>,
    answers: Answers,
    allows_exec: bool,
    stopped_at: Option<SystemTime>,
    seed: Option<u64>,
    /// The real path of each folder met so far, so that most reads cost one `lstat`.
    folders: RwLock<FxHashMap<String, HostResult<Arc<str>>>>,
    misses: misses::Misses,
}

impl Sandbox {
    /// A sandbox on the disk that allows the environment at `root`.
    pub fn new(root: &str) -> Sandbox {
        Sandbox::over(Arc::new(Disk), root)
    }

    /// A sandbox on any store that allows the environment at `root`.
    pub fn over(store: Arc<dyn Store>, root: &str) -> Sandbox {
        let root = path::normalize(root).into_owned();
        let mut sandbox = Sandbox {
            store,
            root: root.clone(),
            layers: Vec::new(),
            kept: Vec::new(),
            maps: Vec::new(),
            allowed: Vec::new(),
            hidden: Vec::new(),
            answers: Answers::default(),
            allows_exec: false,
            stopped_at: None,
            seed: None,
            folders: RwLock::default(),
            misses: misses::Misses::default(),
        };
        sandbox.overlay(&root);
        sandbox
    }

    /// Lets code see a file, or a folder and all in it.
    pub fn allow(&mut self, path: &str) -> &mut Sandbox {
        let path = path::normalize(path).into_owned();
        self.allowed.extend(self.real_path(&path).filter(|real| *real != path));
        self.allowed.push(path);
        self.refresh();
        self
    }

    /// Lets code see a folder of modules, and the modules that are symlinked into it.
    ///
    /// Links inside the environment are part of the code under test, and allow nothing.
    pub fn allow_modules(&mut self, folder: &str) -> &mut Sandbox {
        self.allow(folder);
        let Some(folder) = self.real_path(&path::normalize(folder)) else { return self };
        let is_under_test = |layer: &String| {
            self.real_path(layer).is_some_and(|layer| path::below(&folder, &layer).is_some())
        };
        if self.layers.iter().any(is_under_test) {
            return self;
        }
        for (name, item) in self.store.list(&folder).unwrap_or_default() {
            if item == Item::Link
                && let Some(module) = self.real_path(&path::join(&folder, &name))
                && self.looks_like_module(&module)
            {
                self.allowed.push(module);
            }
        }
        self.refresh();
        self
    }

    /// Gives code `local` when it asks for `seen`, a file or a folder. This allows nothing:
    /// `local` must be inside the environment, or be [allowed](Sandbox::allow).
    pub fn map(&mut self, seen: &str, local: &str) -> &mut Sandbox {
        let (seen, local) = (path::normalize(seen), path::normalize(local));
        self.maps.retain(|(other, _)| *other != seen);
        self.maps.push((seen.into_owned(), local.into_owned()));
        self.maps.sort_by_key(|(seen, _)| std::cmp::Reverse(seen.len()));
        self.refresh();
        self
    }

    /// Lays the files of a folder over the environment and over earlier overlays.
    pub fn overlay(&mut self, folder: &str) -> &mut Sandbox {
        self.layers.insert(0, path::normalize(folder).into_owned());
        self.allow(folder)
    }

    /// Takes the environment's files from another folder, while code sees the same paths. The
    /// `kept` paths inside the environment stay where they are.
    pub fn relocate(&mut self, folder: &str, kept: &[&str]) -> &mut Sandbox {
        self.kept = kept.iter().map(|path| path::normalize(path).into_owned()).collect();
        // The other folder has its own copy of each hidden file.
        let root = self.real_path(&self.root).unwrap_or_else(|| self.root.clone());
        let copy =
            |hidden: &String| self.real_path(&path::join(folder, path::below(hidden, &root)?));
        let copies: Vec<_> = self.hidden.iter().filter_map(copy).collect();
        self.hidden.extend(copies);
        self.layers.pop();
        self.layers.push(path::normalize(folder).into_owned());
        self.allow(folder)
    }

    /// Reads from another store from now on.
    ///
    /// What is allowed stays as it resolved in the first, so a symlink that only the other has,
    /// such as one in a stranger's commit, allows nothing.
    pub fn switch_store(&mut self, store: Arc<dyn Store>) -> &mut Sandbox {
        self.store = store;
        self.refresh();
        self
    }

    /// Keeps a file or folder from code, even inside an allowed folder.
    pub fn hide(&mut self, path: &str) -> &mut Sandbox {
        self.hidden.extend(self.real_path(&path::normalize(path)));
        self
    }

    /// Sets the results of DNS names and commands.
    pub fn answers(&mut self, answers: Answers) -> &mut Sandbox {
        self.answers = answers;
        self
    }

    /// Lets `generate` run the programs that have no answer.
    pub fn allow_exec(&mut self) -> &mut Sandbox {
        self.allows_exec = true;
        self
    }

    /// Stops the clock, and gives every compile the same seed.
    pub fn freeze(&mut self, now: SystemTime, seed: u64) -> &mut Sandbox {
        self.seed = Some(seed);
        self.stop_clock(now)
    }

    /// Stops the clock, unless it has been stopped.
    pub fn stop_clock(&mut self, now: SystemTime) -> &mut Sandbox {
        self.stopped_at.get_or_insert(now);
        self
    }

    fn looks_like_module(&self, folder: &str) -> bool {
        let signs = ["metadata.json", "manifests", "functions", "types", "templates", "files"];
        let mut signs = signs.into_iter().chain(["lib/puppet", "lib/facter"]);
        signs.any(|sign| self.real_path(&path::join(folder, sign)).is_some())
    }

    fn generate(&self, program: &str, arguments: &[String]) -> Result<Output> {
        // A program outside runs all the same, so it is no miss.
        let local =
            self.locate_in_layers(program).map_or_else(|_| program.to_owned(), |(real, _)| real);
        let mut command = std::process::Command::new(&local);
        command.args(arguments).current_dir(path::split(&local).map_or("/", |(folder, _)| folder));
        let after_wait = |wait| {
            allowance::charge(wait);
            Ok(())
        };
        let output = super::run_program(&mut command, MAX_TEXT_BYTES as u64, after_wait)
            .map_err(|cause| error!(CommandFailed, "cannot run '{program}': {cause}"))?;
        let status = output.status.code().unwrap_or(-1);
        Ok(Output { stdout: output.stdout, stderr: output.stderr, status })
    }

    /// Adds the entries of one layer of the folder that code knows as `seen`.
    fn list_layer(&self, seen: &str, real: &str, entries: &mut Vec<Entry>) -> HostResult<()> {
        for (name, item) in self.store.list(real)? {
            let kind = match item {
                Item::File => Some(Kind::File),
                Item::Folder => {
                    self.note_plain_folder(&path::join(real, &name));
                    Some(Kind::Folder)
                }
                Item::Link => self.kind(&path::join(seen, &name)).ok(),
                Item::Special => None,
            };
            entries.extend(kind.map(|kind| Entry { name, kind, is_link: item == Item::Link }));
        }
        Ok(())
    }
}

impl Host for Sandbox {
    fn read(&self, path: &str) -> HostResult<Vec<u8>> {
        match self.locate(path)? {
            (real, _) if real == NULL_DEVICE => Ok(Vec::new()),
            (real, Kind::File) => self.store.read(&real),
            (_, Kind::Folder) => Err(HostError::Unreadable("it is a folder".to_owned())),
        }
    }

    fn kind(&self, path: &str) -> HostResult<Kind> {
        self.locate(path).map(|(_, kind)| kind)
    }

    fn list(&self, path: &str) -> HostResult<Vec<Entry>> {
        if self.kind(path)? != Kind::Folder {
            return Err(HostError::Absent);
        }
        let path = self.without_dots(path)?;
        let mut entries = Vec::new();
        for (seen, _) in &self.maps {
            if let Some((_, name)) = path::split(seen).filter(|(folder, _)| *folder == path)
                && let Ok(kind) = self.kind(seen)
            {
                entries.push(Entry { name: name.to_owned(), kind, is_link: false });
            }
        }
        for local in self.translate(&path) {
            if let Ok((real, Kind::Folder)) = self.admit(&local) {
                self.list_layer(&path, &real, &mut entries)?;
            }
        }
        // The sort is stable, so the topmost layer's entry is the one that stays.
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        entries.dedup_by(|a, b| a.name == b.name);
        Ok(entries)
    }

    fn refresh(&self) {
        self.folders.write().clear();
        self.misses.clear();
    }

    fn now(&self) -> SystemTime {
        self.stopped_at.unwrap_or_else(SystemTime::now)
    }

    fn seed(&self) -> u64 {
        self.seed.unwrap_or_else(|| RandomState::new().hash_one(()))
    }

    fn run(&self, command: Command<'_>) -> Result<Output> {
        let words = match command {
            Command::Ruby(line) => return self.answers.command(line),
            Command::Generate(words) => words,
        };
        self.answers.command(&words.join(" ")).or_else(|refusal| match words {
            [program, arguments @ ..] if self.allows_exec => self.generate(program, arguments),
            _ => Err(refusal.hint("or pass `--allow-exec`, if you trust the code")),
        })
    }

    fn resolve(&self, name: &str, record_type: &str) -> Result<Vec<String>> {
        self.answers.records(name, record_type)
    }

    fn request(&self, method: &str, url: &str) -> Result<super::Response> {
        self.answers.response(method, url)
    }
}
