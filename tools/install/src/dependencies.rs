//! What modules say they need, held against what is there. Nothing is installed for it.

use std::collections::BTreeMap;
use std::sync::Arc;

use bunraku_eval::Metadata;
use bunraku_eval::host::{Host, path};
use bunraku_model::value::{SemVer, SemVerRange};
use bunraku_model::{Diagnostic, Source, Value, warning};
use bunraku_project::messages::some_of;

/// The `metadata.json` of the module in a folder, if it has one that can be read.
pub(crate) fn metadata(host: &dyn Host, folder: &str) -> Option<Metadata> {
    let file = path::join(folder, "metadata.json");
    Metadata::parse(&Source::decode(&file, host.read(&file).ok()?).ok()?).ok()
}

/// One warning for each module that others need and do not get. Of two folders with one name, the
/// first counts, as on a module path.
pub(crate) fn check<'a>(
    host: &dyn Host,
    folders: impl Iterator<Item = &'a str>,
) -> Vec<Diagnostic> {
    let mut modules = BTreeMap::new();
    for (folder, (_, name)) in folders.filter_map(|folder| Some((folder, path::split(folder)?))) {
        modules.entry(name).or_insert_with(|| metadata(host, folder).unwrap_or_default());
    }
    let mut unmet = BTreeMap::<_, Vec<Arc<str>>>::new();
    for (name, metadata) in &modules {
        let listed = metadata.fields.get("dependencies").and_then(Value::as_array);
        for dependency in listed.unwrap_or_default().iter().filter_map(Value::as_hash) {
            let text = |key| dependency.get(key).and_then(Value::as_str);
            let Some(needed) = text("name").and_then(|it| it.rsplit(['/', '-']).next()) else {
                continue;
            };
            let range = text("version_requirement").or_else(|| text("versionRequirement"));
            let version =
                modules.get(needed).map(|found| found.text("version").unwrap_or_default());
            let misses = |version: &str| {
                let range = range?.parse::<SemVerRange>().ok()?;
                Some(!range.includes(&version.parse::<SemVer>().ok()?))
            };
            if version.is_none_or(|version| misses(version) == Some(true)) {
                let user = range.map_or((*name).to_owned(), |range| format!("{name} ({range})"));
                unmet.entry((needed, version)).or_default().push(user.into());
            }
        }
    }
    let warn = |((needed, version), users): ((&str, Option<&str>), Vec<_>)| match version {
        Some(version) => {
            warning!(Dependency, "'{needed}' {version} is out of the range of {}", some_of(&users))
        }
        None => warning!(Dependency, "'{needed}' is missing, and is needed by {}", some_of(&users)),
    };
    unmet.into_iter().map(warn).collect()
}
