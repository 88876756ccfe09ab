//! A module's `metadata.json`.

use bunraku_hiera::{Classes, Format, byte_order_mark_warning, read_data};
use bunraku_model::{Diagnostic, Semantics, Source, Value};

use super::{Environment, Strict};
use crate::host::path;

/// Puppet ignores a module whose metadata lacks one of these.
const REQUIRED: [&str; 5] = ["source", "author", "version", "license", "dependencies"];

/// What a compile needs of a module's metadata.
#[derive(Debug, Default)]
pub(crate) struct Metadata {
    /// The names of the modules that it depends on.
    pub(crate) dependencies: Vec<String>,
    /// Why Puppet acts as if the module were not there, if it does.
    pub(crate) fault: Option<String>,
    pub(crate) warning: Option<Diagnostic>,
}

impl Metadata {
    /// Reads the metadata of the module in `folder`, which need not have any.
    pub(super) fn read(env: &Environment, folder: &str) -> Metadata {
        let file = path::join(folder, "metadata.json");
        let mut metadata = Metadata::default();
        let Some(bytes) = env.host.read(&file).ok().filter(|bytes| !bytes.is_empty()) else {
            return metadata;
        };
        let source = Source::file(&*file, String::from_utf8_lossy(&bytes));
        if source.text().starts_with('\u{feff}') {
            metadata.warning = Some(byte_order_mark_warning(&source));
        }
        match read_data(&source, Format::Json, Classes::Any) {
            Ok(document) => {
                let Some(all) = document.value.as_hash() else { return metadata };
                let listed = all.get("dependencies").and_then(Value::as_array).unwrap_or_default();
                metadata.dependencies = listed.iter().filter_map(module_name).collect();
                let missing =
                    REQUIRED.iter().find(|key| all.get(**key).is_none_or(Value::is_undef));
                metadata.fault = missing
                    .filter(|_| !all.is_empty() && Semantics::of(env.dialect()).checks_metadata)
                    .map(|key| format!("{file} has no '{key}'"));
            }
            Err(error) if matches!(env.settings.strict, Strict::Error) => {
                let line = error.place.as_ref().map_or(1, |place| place.line());
                metadata.fault = Some(format!("{file}:{line} is not JSON in UTF-8"));
            }
            Err(mut error) => {
                error.level = bunraku_model::Level::Warning;
                metadata.warning = Some(error);
            }
        }
        metadata
    }
}

/// The `stdlib` of `{"name": "puppetlabs/stdlib"}`.
fn module_name(dependency: &Value) -> Option<String> {
    Some(dependency.as_hash()?.get("name")?.as_str()?.rsplit(['/', '-']).next()?.into())
}
