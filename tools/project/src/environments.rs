//! The environments of a project.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use bunraku_eval::host::{Host, Sandbox};
use bunraku_eval::node::Node;
use bunraku_eval::{Environment, Options, Outcome, Reloading};
use bunraku_model::{Diagnostic, Result};
use parking_lot::Mutex;

/// One body of code, opened under each environment name that its nodes ask for.
pub struct Environments {
    sandbox: Arc<Sandbox>,
    options: Options,
    is_watched: bool,
    by_name: Mutex<HashMap<Option<String>, Opened>>,
}

enum Opened {
    Fixed(Result<Arc<Environment>>),
    Watched(Box<Reloading>),
}

impl Environments {
    /// Opens nothing yet. Only environments that are watched can be refreshed.
    pub fn new(sandbox: Sandbox, options: Options, is_watched: bool) -> Environments {
        Environments { sandbox: Arc::new(sandbox), options, is_watched, by_name: Mutex::default() }
    }

    /// The environment under the name that the node asks for, or else under its own.
    pub fn of(&self, node: &Node) -> Result<Arc<Environment>> {
        let name = node.environment.clone().or_else(|| self.options.name.clone());
        let mut by_name = self.by_name.lock();
        let opened = by_name.entry(name).or_insert_with_key(|name| {
            let host: Arc<dyn Host> = self.sandbox.clone();
            let options = Options { name: name.clone(), ..self.options.clone() };
            match self.is_watched {
                // Only `refresh` looks at the files, so one run sees one state of them.
                true => Opened::Watched(
                    Reloading::new(host, options).with_interval(Duration::MAX).into(),
                ),
                false => Opened::Fixed(Environment::open(host, options).map(Arc::new)),
            }
        });
        match opened {
            Opened::Fixed(environment) => environment.clone(),
            Opened::Watched(reloading) => reloading.current(),
        }
    }

    /// What the code may see.
    pub fn sandbox(&self) -> &Sandbox {
        &self.sandbox
    }

    /// The time that code sees.
    pub(crate) fn now(&self) -> std::time::SystemTime {
        self.sandbox.now()
    }

    /// Takes in the files that have changed, and tells whether any has.
    pub fn refresh(&self) -> bool {
        let by_name = self.by_name.lock();
        let changed = by_name.values().filter(|opened| match opened {
            Opened::Fixed(_) => false,
            Opened::Watched(reloading) => reloading.refresh(),
        });
        changed.count() > 0
    }

    /// The local paths that watched environments have read or looked for.
    pub fn paths(&self) -> Vec<String> {
        let by_name = self.by_name.lock();
        let seen = by_name.values().flat_map(|opened| match opened {
            Opened::Fixed(_) => Vec::new(),
            Opened::Watched(reloading) => reloading.paths(),
        });
        seen.flat_map(|path| self.sandbox.local_paths(&path)).collect()
    }

    /// Adds the [path warnings](Self::path_warnings) to the outcome of a run's only piece of work.
    pub fn conclude<T>(&self, mut outcome: Outcome<T>) -> Outcome<T> {
        outcome.messages.extend(self.path_warnings(outcome.result.is_err()));
        outcome
    }

    /// Warnings about the paths that code asked for in vain.
    pub fn path_warnings(&self, has_failed: bool) -> Vec<Diagnostic> {
        // Hiera passes over a missing file in silence, so the site's own data is always worth the
        // search for another case. All the rest would slow down every run.
        let is_own_data = |path: &str| {
            let is_data = [".yaml", ".eyaml", ".json"].iter().any(|ending| path.ends_with(ending));
            is_data && !path.contains("/modules/")
        };
        let near_misses = self.sandbox.near_misses(|path| has_failed || is_own_data(path));
        [self.sandbox.refusals(), near_misses].concat()
    }
}
