//! An environment that follows its files as they change.

use std::any::Any;
use std::hash::Hash;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use bunraku_model::Result;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3Default;

use super::{Environment, Options};
use crate::host::{Command, Entry, Host, HostResult, Kind, Output, Stamp};

/// A long-lived environment that notices changed, new and deleted files.
///
/// An [`Environment`] never changes, so a change makes a new one, which takes over the parse of
/// every file whose text is the same. Compiles under way keep the one that they started with.
pub struct Reloading {
    host: Arc<dyn Host>,
    options: Options,
    interval: Duration,
    parsed: Arc<Parsed>,
    generation: Mutex<Generation>,
}

struct Generation {
    environment: Result<Arc<Environment>>,
    host: Arc<Watching>,
    checked: Instant,
}

impl Reloading {
    /// How long an environment goes unchecked, unless [`Reloading::with_interval`] says otherwise.
    pub const DEFAULT_INTERVAL: Duration = Duration::from_secs(15);

    /// Opens an environment as [`Environment::open`] does. A fault shows in [`Reloading::current`].
    pub fn new(host: Arc<dyn Host>, options: Options) -> Reloading {
        let parsed = Arc::default();
        let generation = Mutex::new(Generation::open(&host, &options, &parsed));
        Reloading { host, options, interval: Reloading::DEFAULT_INTERVAL, parsed, generation }
    }

    /// Sets the least time between two checks of the files.
    pub fn with_interval(self, interval: Duration) -> Reloading {
        Reloading { interval, ..self }
    }

    /// The environment, as its files were no longer ago than the interval.
    pub fn current(&self) -> Result<Arc<Environment>> {
        if self.generation.lock().checked.elapsed() >= self.interval {
            self.refresh();
        }
        self.generation.lock().environment.clone()
    }

    /// Checks the files now, and tells whether any that has been used has changed.
    pub fn refresh(&self) -> bool {
        let mut generation = self.generation.lock();
        self.host.refresh();
        let changed =
            generation.host.seen.lock().iter().any(|(path, stamp)| self.host.stamp(path) != *stamp);
        if changed {
            self.parsed.files.lock().retain(|path, _| self.host.stamp(path).is_some());
            *generation = Generation::open(&self.host, &self.options, &self.parsed);
        }
        generation.checked = Instant::now();
        changed
    }

    /// How many times a manifest, template or Ruby file has been parsed, over all generations.
    pub fn parse_count(&self) -> usize {
        *self.parsed.count.lock()
    }
}

impl Generation {
    fn open(host: &Arc<dyn Host>, options: &Options, parsed: &Arc<Parsed>) -> Generation {
        let host = Arc::new(Watching { inner: Arc::clone(host), seen: Mutex::default() });
        let environment =
            Environment::open(Arc::clone(&host) as _, options.clone()).map(|environment| {
                Arc::new(Environment { parsed: Some(Arc::clone(parsed)), ..environment })
            });
        Generation { environment, host, checked: Instant::now() }
    }
}

/// A digest of what was parsed, and the result.
type Parse = (u128, Box<dyn Any + Send + Sync>);

/// The last parse of each file.
#[derive(Default)]
pub(super) struct Parsed {
    files: Mutex<FxHashMap<String, Parse>>,
    count: Mutex<usize>,
}

impl Environment {
    /// Runs `parse`, unless an earlier generation ran it on the same file with the same `input`:
    /// its text, and how that is read.
    pub(crate) fn parse_once<T: Any + Clone + Send + Sync>(
        &self,
        file: Option<&str>,
        input: impl Hash,
        parse: impl FnOnce() -> T,
    ) -> T {
        let (Some(parsed), Some(file)) = (&self.parsed, file) else { return parse() };
        let mut hasher = Xxh3Default::new();
        input.hash(&mut hasher);
        let digest = hasher.digest128();
        if let Some((known, result)) = parsed.files.lock().get(file)
            && let Some(result) = result.downcast_ref::<T>().filter(|_| *known == digest)
        {
            return result.clone();
        }
        let result = parse();
        *parsed.count.lock() += 1;
        parsed.files.lock().insert(file.to_owned(), (digest, Box::new(result.clone())));
        result
    }
}

/// A host that notes the state of each path before it is first used, whether or not it exists.
struct Watching {
    inner: Arc<dyn Host>,
    seen: Mutex<FxHashMap<String, Option<Stamp>>>,
}

impl Watching {
    fn note(&self, path: &str) -> &dyn Host {
        self.seen.lock().entry(path.to_owned()).or_insert_with(|| self.inner.stamp(path));
        &*self.inner
    }
}

impl Host for Watching {
    fn read(&self, path: &str) -> HostResult<Vec<u8>> {
        self.note(path).read(path)
    }

    fn kind(&self, path: &str) -> HostResult<Kind> {
        self.note(path).kind(path)
    }

    fn list(&self, path: &str) -> HostResult<Vec<Entry>> {
        self.note(path).list(path)
    }

    fn stamp(&self, path: &str) -> Option<Stamp> {
        self.inner.stamp(path)
    }

    fn now(&self) -> SystemTime {
        self.inner.now()
    }

    fn seed(&self) -> u64 {
        self.inner.seed()
    }

    fn run(&self, command: Command<'_>) -> Result<Output> {
        self.inner.run(command)
    }

    fn resolve(&self, name: &str, record_type: &str) -> Result<Vec<String>> {
        self.inner.resolve(name, record_type)
    }

    fn request(&self, method: &str, url: &str) -> Result<crate::host::Response> {
        self.inner.request(method, url)
    }
}
