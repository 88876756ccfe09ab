//! The compiles of a run: each distinct one is made once, for all threads.

mod compiled;
mod parameters;
mod relationships;
mod request;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use bunraku_eval::host::Memory;
use bunraku_eval::node::Node;
use bunraku_eval::reads::Reads;
use bunraku_eval::{Environment, Options, Reloading};
use bunraku_model::value::Tracking;
use bunraku_model::{Diagnostic, Result};
pub(crate) use compiled::Compiled;
use indexmap::IndexMap;
pub(crate) use parameters::{Expectation, text_diff};
use parking_lot::Mutex;
pub(crate) use relationships::Relation;
pub(crate) use request::{Request, Setup};
use rustc_hash::FxHashMap;

/// The folder below which specs may write. What they write stays in memory.
pub(crate) const TEMPORARY_FOLDER: &str = "/tmp/bunraku-spec";

/// How many catalogs are kept. Examples that share one stand close together.
const MOST_KEPT: usize = 128;

/// Each state of the temporary folder has an environment. With this many, those are dropped.
const MOST_ENVIRONMENTS: usize = 32;

/// How one compile ended.
pub(crate) struct Ended {
    /// The catalog, or the error and the name of the node.
    pub(crate) result: Result<Arc<Compiled>, (Diagnostic, String)>,
    pub(crate) reads: Reads,
    pub(crate) secrets: Vec<String>,
}

impl Ended {
    /// A catalog that was made of other resources, and not by a compile.
    pub(crate) fn of(compiled: Compiled) -> Arc<Ended> {
        let (reads, secrets) = Default::default();
        Arc::new(Ended { result: Ok(Arc::new(compiled)), reads, secrets })
    }
}

pub(crate) struct Catalogs {
    files: Arc<Reloading>,
    options: Options,
    environments: Mutex<FxHashMap<Setup, Result<Arc<Environment>>>>,
    kept: Mutex<IndexMap<u128, Arc<OnceLock<Arc<Ended>>>>>,
    compiles: AtomicUsize,
}

impl Catalogs {
    /// Each environment will have `options`, apart from what a spec sets.
    pub(crate) fn new(files: Arc<Reloading>, options: Options) -> Catalogs {
        let (environments, kept, compiles) = Default::default();
        Catalogs { files, options, environments, kept, compiles }
    }

    /// How many compiles there have been.
    pub(crate) fn count(&self) -> usize {
        self.compiles.load(Ordering::Relaxed)
    }

    pub(crate) fn environment(&self, setup: Setup) -> Result<Arc<Environment>> {
        let open = |setup: &Setup| {
            let options = setup.laid_over(self.options.clone());
            let written = setup.written.iter();
            let written = written.fold(Memory::new(), |all, (path, text)| all.with(path, &**text));
            let written = Some(&written).filter(|_| !setup.written.is_empty());
            Tracking::Off.during(|| self.files.open_beside(options, written)).map(Arc::new)
        };
        let mut environments = self.environments.lock();
        if environments.len() >= MOST_ENVIRONMENTS {
            environments.retain(|setup, _| setup.written.is_empty());
        }
        environments.entry(setup).or_insert_with_key(open).clone()
    }

    /// The compile for the request with this digest, if it is known.
    pub(crate) fn known(&self, digest: u128) -> Option<Arc<Ended>> {
        self.kept.lock().get(&digest)?.get().cloned()
    }

    pub(crate) fn compile(
        &self,
        digest: u128,
        environment: Arc<Environment>,
        node: Node,
    ) -> Arc<Ended> {
        let mut kept = self.kept.lock();
        let evicted: Vec<_> =
            if kept.len() < MOST_KEPT { Vec::new() } else { kept.drain(..MOST_KEPT / 4).collect() };
        let cell = Arc::clone(kept.entry(digest).or_default());
        drop((kept, evicted));
        let compile = || {
            let outcome = environment.compile_resolved(&node);
            let ended = self.ended(outcome.result, environment, node);
            Arc::new(Ended { reads: outcome.reads, secrets: outcome.secrets, ..ended })
        };
        Arc::clone(cell.get_or_init(compile))
    }

    /// Counts a compile, and keeps its result for the examples.
    pub(crate) fn ended(
        &self,
        result: Result<bunraku_model::catalog::Catalog>,
        environment: Arc<Environment>,
        node: Node,
    ) -> Ended {
        self.compiles.fetch_add(1, Ordering::Relaxed);
        let result = match result {
            Ok(catalog) => Ok(Arc::new(Compiled::new(catalog, environment, node))),
            Err(error) => Err((error, node.name)),
        };
        Ended { result, reads: Reads::default(), secrets: Vec::new() }
    }
}
