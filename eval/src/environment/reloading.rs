//! An environment that follows its files as they change.

use std::any::Any;
use std::hash::Hash;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bunraku_model::Result;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3Default;

use super::{Environment, Options};
use crate::host::recorded::{FileReads, Recorded, answer};
use crate::host::{Host, Memory};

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
    /// All that it has read, since whatever its caches hold can go into a later compile.
    files: Arc<FileReads>,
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

    /// Opens another environment on the same files, with any `transient` ones laid over them. It
    /// shares their parses, and what it reads of the former counts for [`Reloading::refresh`].
    pub fn open_beside(&self, options: Options, transient: Option<&Memory>) -> Result<Environment> {
        let files = Some(Arc::clone(&self.generation.lock().files));
        let transient = transient.map(Memory::host);
        let host = Recorded { inner: Arc::clone(&self.host), files, transient };
        let environment = Environment::open_on(host, options)?;
        Ok(Environment { parsed: Some(Arc::clone(&self.parsed)), ..environment })
    }

    /// Checks the files now, and tells whether any that has been used has changed.
    pub fn refresh(&self) -> bool {
        let mut generation = self.generation.lock();
        self.host.refresh();
        let files = generation.files.lock();
        let changed =
            files.iter().any(|(read, old)| answer(&*self.host, read.map(|it| &**it)) != *old);
        drop(files);
        if changed {
            self.parsed.files.lock().retain(|path, _| self.host.is_file(path));
            *generation = Generation::open(&self.host, &self.options, &self.parsed);
        }
        generation.checked = Instant::now();
        changed
    }

    /// The paths that have been read or looked for, as code sees them.
    pub fn paths(&self) -> Vec<String> {
        let files = Arc::clone(&self.generation.lock().files);
        files.lock().iter().filter_map(|(read, _)| Some(read.path()?.to_string())).collect()
    }

    /// How many times a manifest, template or Ruby file has been parsed, over all generations.
    pub fn parse_count(&self) -> usize {
        *self.parsed.count.lock()
    }
}

impl Generation {
    fn open(host: &Arc<dyn Host>, options: &Options, parsed: &Arc<Parsed>) -> Generation {
        let files = Arc::<FileReads>::default();
        let host = Recorded::new(Arc::clone(host), Some(Arc::clone(&files)));
        let environment = Environment::open_on(host, options.clone()).map(|environment| {
            Arc::new(Environment { parsed: Some(Arc::clone(parsed)), ..environment })
        });
        Generation { environment, files, checked: Instant::now() }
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
