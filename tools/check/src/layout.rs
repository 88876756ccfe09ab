//! What a file's place in an environment or module says about it.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use bunraku_eval::Metadata;
use bunraku_eval::host::path;
use bunraku_hiera::DataPattern;
use bunraku_model::Source;
use bunraku_model::validate::namespace_of_file;
use bunraku_primitives::wildcard;
use bunraku_project::files;

use crate::file::{FileKind, Target};

/// Whether this is a module's `files` folder, whose content is served and never parsed.
pub fn is_served(folder: &Path) -> bool {
    folder.ends_with("files")
        && ["manifests", "metadata.json"].iter().any(|sign| folder.with_file_name(sign).exists())
}

/// What has been learnt about the folders of a walk.
#[derive(Default)]
pub struct Layout {
    module_names: HashMap<String, Option<String>>,
    data_folders: HashMap<String, Vec<String>>,
    data_patterns: HashMap<String, Vec<DataPattern>>,
}

impl Layout {
    /// The file at `path`, or `full` in its absolute form, if it is anything to check.
    pub fn target(&mut self, path: &str, full: &str) -> Option<Target> {
        let kind = FileKind::of(full)?;
        let is_other_data = kind.is_data() && !self.is_hiera_file(full);
        (!is_other_data).then(|| Target {
            path: path.to_owned(),
            kind,
            namespace: self.namespace(full),
        })
    }

    /// The name under which the autoloader finds a manifest of a module.
    fn namespace(&mut self, file: &str) -> Option<String> {
        let above = std::iter::successors(path::split(file), |(folder, _)| path::split(folder));
        let is_code = |name: &str| matches!(name, "manifests" | "functions" | "types" | "plans");
        above.filter(|(_, name)| is_code(name)).find_map(|(module, _)| {
            let name = self.module_names.entry(module.to_owned());
            let name = name.or_insert_with(|| module_name(module)).as_deref()?;
            namespace_of_file(name, path::below(file, module)?)
        })
    }

    /// Whether the level that names a data file most closely has a back end in Ruby, which may
    /// read it in any way.
    pub fn has_custom_back_end(&mut self, file: &str) -> bool {
        let above = std::iter::successors(path::split(file), |(folder, _)| path::split(folder));
        let closest = above.filter_map(|(folder, _)| {
            let patterns = self.data_patterns.entry(folder.to_owned());
            let patterns = patterns.or_insert_with(|| data_patterns(folder)).iter();
            let matching =
                patterns.filter(|it| wildcard::matches(&it.wildcard, file, wildcard::DOT_MATCH));
            let closeness = |wildcard: &str| (wildcard.find('*'), wildcard.replace('*', "").len());
            matching.map(|it| (closeness(&it.wildcard), it.is_built_in)).max()
        });
        closest.max().is_some_and(|(_, is_built_in)| !is_built_in)
    }

    fn is_hiera_file(&mut self, file: &str) -> bool {
        let mut above = std::iter::successors(path::split(file), |(folder, _)| path::split(folder));
        above.any(|(folder, name)| {
            let data = self.data_folders.entry(folder.to_owned());
            let data = data.or_insert_with(|| data_folders(folder));
            name == "hieradata" || data.iter().any(|data| path::below(file, data).is_some())
        })
    }
}

impl Target {
    /// What a walk through its folder would make of the file at an absolute path, which need not
    /// exist.
    pub fn in_place(full: &str) -> Option<Target> {
        let is_served = Path::new(full).ancestors().any(is_served);
        Layout::default().target(full, full).filter(|_| !is_served)
    }
}

/// The name of the module in a folder, unless that is an environment or nothing tells.
pub(crate) fn module_name(folder: &str) -> Option<String> {
    let has = |name: &str| Path::new(folder).join(name).exists();
    let (above, name) = path::split(folder)?;
    if has("environment.conf") || has("manifests/site.pp") && !has("manifests/init.pp") {
        return None;
    }
    if above.ends_with("modules") || above.ends_with("/site") {
        return Some(name.to_owned());
    }
    // A module's own checkout can have any name.
    let metadata = Metadata::parse(&read(folder, "metadata.json")?).ok()?;
    metadata.module_name().map(str::to_owned)
}

/// The folders in which the `hiera.yaml` of a folder looks for data.
fn data_folders(folder: &str) -> Vec<String> {
    let Some(config) = read(folder, "hiera.yaml") else { return Vec::new() };
    // A faulty file gets its own error, and its data is most likely in the usual place.
    let named = bunraku_hiera::data_folders(&config);
    let named = named.unwrap_or_else(|_| vec![path::join(folder, "data")]);
    let all = named.iter().map(|data| path::normalize(data).into_owned());
    // Were the folder itself taken, every YAML file of the repository would count as data.
    all.filter(|data| path::below(folder, data).is_none()).collect()
}

/// What the `hiera.yaml` of a folder reads, if any of it is for a back end in Ruby.
fn data_patterns(folder: &str) -> Vec<DataPattern> {
    let patterns = read(folder, "hiera.yaml").and_then(|it| bunraku_hiera::data_patterns(&it).ok());
    let mut patterns = patterns.filter(|all| all.iter().any(|it| !it.is_built_in));
    for pattern in patterns.iter_mut().flatten() {
        pattern.wildcard = path::normalize(&pattern.wildcard).into_owned();
    }
    patterns.unwrap_or_default()
}

pub(crate) fn read(folder: &str, name: &str) -> Option<Arc<Source>> {
    let file = path::join(folder, name);
    files::read_source(Path::new(&file).is_file().then_some(&file)?, None).ok()
}
