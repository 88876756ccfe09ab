//! The Hiera configuration and data that all compiles of an environment share.

use std::sync::Arc;

use bunraku_hiera::{Library, Settings, Strictness};
use bunraku_model::Name;

use super::Options;

pub(super) fn open(
    options: &Options,
    name: Name,
    strictness: Strictness,
    data_provider: Option<String>,
) -> Arc<Library> {
    Arc::new(Library::new(Settings {
        environment_name: name.to_string(),
        environment_root: Some(options.root.clone()),
        environment_data_provider: data_provider,
        global_config: options.hiera_config.clone(),
        fallback: options.hiera_fallback.clone(),
        working_folder: options.working_folder.clone(),
        strictness,
        eyaml_key: options.eyaml_key.as_deref().map(|pem| String::from_utf8_lossy(pem).into()),
        placeholders: options.placeholders,
    }))
}
