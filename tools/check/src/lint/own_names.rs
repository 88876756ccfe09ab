//! The variables and facts that a body of code sets itself, and that only look like Facter's.

use std::sync::{Arc, OnceLock};

use bunraku_eval::host::path;
use bunraku_model::Dialect;
use bunraku_project::files;
use bunraku_syntax::{SourceKind, parse_written};
use ignore::WalkBuilder;
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::run::root_of;
use crate::index::Outline;

/// What has been found below each folder that was asked about.
pub struct OwnNames {
    dialect: Dialect,
    by_folder: Mutex<FxHashMap<String, Arc<OnceLock<Own>>>>,
}

/// The names below one folder.
#[derive(Default)]
pub struct Own {
    /// Custom facts, and variables of the top scope.
    pub global: FxHashSet<SmolStr>,
    /// The variables and parameters of any other scope.
    pub local: FxHashSet<SmolStr>,
}

impl OwnNames {
    pub fn new(dialect: Dialect) -> OwnNames {
        OwnNames { dialect, by_folder: Mutex::default() }
    }

    /// Asks about the environment or lone module of a file. Outside both, nothing is known.
    pub fn around(&self, file: &str, ask: impl FnOnce(&Own) -> bool) -> bool {
        let root = path::split(file).and_then(|(folder, _)| root_of(folder));
        root.is_some_and(|root| self.below(root, ask))
    }

    pub fn below(&self, folder: &str, ask: impl FnOnce(&Own) -> bool) -> bool {
        let cell = Arc::clone(self.by_folder.lock().entry(folder.to_owned()).or_default());
        ask(cell.get_or_init(|| self.search(folder)))
    }

    fn search(&self, folder: &str) -> Own {
        let mut own = Own::default();
        // Installed modules count, and git ignores them.
        let walk = WalkBuilder::new(folder).standard_filters(false).hidden(true).build();
        for entry in walk.flatten().filter(|it| it.file_type().is_some_and(|it| it.is_file())) {
            let file = entry.path().to_string_lossy();
            let is_manifest = file.ends_with(".pp");
            let is_wanted = is_manifest || file.contains("/lib/facter/");
            let Some(Ok(source)) = is_wanted.then(|| files::read_source(&file, None)) else {
                continue;
            };
            if !is_manifest {
                own.global.extend(added_facts(source.text()).map(SmolStr::from));
                continue;
            }
            let written = parse_written(source.text(), SourceKind::Manifest, self.dialect);
            for (at, scope) in Outline::of_puppet(&source, &written).scopes.into_iter().enumerate()
            {
                let is_global = at == 0 && file.contains("/manifests/");
                let names = if is_global { &mut own.global } else { &mut own.local };
                names.extend(scope.variables.into_keys());
            }
        }
        own
    }
}

/// The names in `Facter.add(:name)` and `Facter.add 'name'`.
fn added_facts(ruby: &str) -> impl Iterator<Item = &str> {
    ruby.split("Facter.add").skip(1).filter_map(|rest| {
        let name = rest.trim_start_matches(['(', ' ', ':', '\'', '"']);
        name.split(|char: char| !char.is_alphanumeric() && char != '_').next()
    })
}
