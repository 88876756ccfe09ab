//! The Hiera configuration and data that all compiles of an environment share.

use std::sync::Arc;

use bunraku_hiera::{Library, Settings, Strictness};
use bunraku_model::{Name, Result, Semantics};
use bunraku_reads::{Digest, Recall, Tap};

use super::{Environment, Options};
use crate::host::Kind;

pub(super) fn open(
    options: &Options,
    name: Name,
    strictness: Strictness,
    data_provider: Option<String>,
) -> Arc<Library> {
    Arc::new(Library::new(Settings {
        environment_name: name.to_string(),
        environment_root: Some(options.root.clone()),
        layers: Semantics::of(options.dialect).data_layers,
        environment_data_provider: data_provider,
        global_config: options.hiera_config.clone(),
        fallback: options.hiera_fallback.clone(),
        working_folder: options.working_folder.clone(),
        strictness,
        eyaml_key: options.eyaml_key.as_deref().map(|pem| String::from_utf8_lossy(pem).into()),
        placeholders: options.placeholders,
    }))
}

/// What the paths and globs of hierarchies have led to. Many are one node's alone.
pub(super) struct DataPaths {
    kinds: Recall<Arc<(Option<Kind>, Tap)>>,
    globs: Recall<Arc<(Result<Vec<String>>, Tap)>>,
}

impl Default for DataPaths {
    fn default() -> DataPaths {
        const MOST_BYTES: usize = 2 << 20;
        DataPaths { kinds: Recall::new(MOST_BYTES), globs: Recall::new(MOST_BYTES) }
    }
}

impl Environment {
    /// What there is at a path of a hierarchy, or one that Ruby code asks about.
    pub(crate) fn kind_at(&self, path: &str) -> Option<Kind> {
        let look = || (self.host.kind(path).ok(), 0);
        self.data_paths.kinds.get_or_make(Digest::of(path.as_bytes()), look)
    }

    /// The files that a glob of a hierarchy matches.
    pub(crate) fn data_files(&self, pattern: &str) -> Result<Vec<String>> {
        self.data_paths.globs.get_or_make(Digest::of(pattern.as_bytes()), || {
            let mut found = self.host.glob(pattern);
            found.iter_mut().for_each(|paths| paths.retain(|path| !self.host.is_folder(path)));
            let bytes = found.iter().flatten().map(|path| size_of::<String>() + path.len()).sum();
            (found, bytes)
        })
    }
}
