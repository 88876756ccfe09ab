//! A module's `metadata.json`.

use std::sync::Arc;

use bunraku_hiera::{Classes, Format, byte_order_mark_warning, read_data};
use bunraku_model::value::Map;
use bunraku_model::{Diagnostic, Level, Result, Semantics, Source, Value};

use super::{Environment, Strict};
use crate::host::path;

/// Puppet ignores a module whose metadata lacks one of these.
const REQUIRED: [&str; 5] = ["source", "author", "version", "license", "dependencies"];

/// What a module's `metadata.json` says.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Metadata {
    /// All of its fields. A file that is empty or holds no hash has none.
    pub fields: Map,
}

impl Metadata {
    /// Reads the text of a `metadata.json`.
    pub fn parse(source: &Arc<Source>) -> Result<Metadata> {
        if source.text().is_empty() {
            return Ok(Metadata::default());
        }
        let value = read_data(source, Format::Json, Classes::Any)?.value;
        Ok(Metadata { fields: value.as_hash().cloned().unwrap_or_default() })
    }

    /// A field that holds a string.
    pub fn text(&self, field: &str) -> Option<&str> {
        self.fields.get(field)?.as_str()
    }

    /// The name of the module without its author: the `stdlib` of `puppetlabs-stdlib`.
    pub fn module_name(&self) -> Option<&str> {
        self.text("name").and_then(without_author)
    }

    /// The modules that it depends on, without their authors.
    pub fn dependencies(&self) -> impl Iterator<Item = &str> {
        let listed = self.fields.get("dependencies").and_then(Value::as_array).unwrap_or_default();
        listed.iter().filter_map(|module| without_author(module.as_hash()?.get("name")?.as_str()?))
    }
}

fn without_author(name: &str) -> Option<&str> {
    name.rsplit(['/', '-']).next()
}

/// A module's metadata, and what Puppet makes of it.
#[derive(Debug, Default)]
pub(crate) struct Checked {
    pub(crate) content: Metadata,
    /// Why Puppet acts as if the module were not there, if it does.
    pub(crate) fault: Option<String>,
    pub(crate) warning: Option<Diagnostic>,
}

impl Checked {
    /// Reads the metadata of the module in `folder`, which need not have any.
    pub(super) fn read(env: &Environment, folder: &str) -> Checked {
        let file = path::join(folder, "metadata.json");
        let mut checked = Checked::default();
        let source = match env.host.read(&file) {
            Ok(bytes) => Source::file(&*file, String::from_utf8_lossy(&bytes)),
            Err(error) => {
                checked.warning = (!error.is_absent()).then(|| as_warning(error.to_error(&file)));
                return checked;
            }
        };
        if source.text().starts_with('\u{feff}') {
            checked.warning = Some(byte_order_mark_warning(&source));
        }
        match Metadata::parse(&source) {
            Ok(content) => {
                let lacks = |key: &&&str| content.fields.get(**key).is_none_or(Value::is_undef);
                let is_checked =
                    !content.fields.is_empty() && Semantics::of(env.dialect()).checks_metadata;
                let missing = REQUIRED.iter().find(lacks).filter(|_| is_checked);
                checked.fault = missing.map(|key| format!("{file} has no '{key}'"));
                checked.content = content;
            }
            Err(error) if env.settings.strict == Strict::Error => {
                let line = error.place.as_ref().map_or(1, |place| place.line());
                checked.fault = Some(format!("{file}:{line} is not JSON in UTF-8"));
            }
            Err(error) => checked.warning = Some(as_warning(error)),
        }
        checked
    }
}

fn as_warning(mut error: Diagnostic) -> Diagnostic {
    error.level = Level::Warning;
    error
}
