//! The modules that code says it needs.

use std::sync::Arc;

use bunraku_eval::host::path;
use serde_json::Value as Json;

use super::Names;

/// What a `Puppetfile` and a module's `metadata.json` declare.
pub struct Dependencies {
    /// The declared modules that are not installed.
    pub missing: Vec<Arc<str>>,
    /// Whether the code is in an environment, or says what it needs.
    pub is_known: bool,
    /// Whether a `Puppetfile` lists all that a server will have.
    pub is_exhaustive: bool,
    /// Whether the code is a module for others, which may use modules that it does not declare on
    /// some systems or with some parameters.
    pub may_be_optional: bool,
}

impl Names<'_> {
    pub(super) fn dependencies(&self) -> Arc<Dependencies> {
        let root = self.index.root();
        let mut known = self.knowledge.dependencies.lock();
        let known = known.entry(self.module.unwrap_or(root).to_owned()).or_insert_with(|| {
            let read = |folder, name| self.index.read(&path::join(folder, name));
            let puppetfile = read(root, "Puppetfile");
            let metadata = self.module.and_then(|module| read(module, "metadata.json"));
            let metadata = metadata.and_then(|it| serde_json::from_str::<Json>(it.text()).ok());
            let listed =
                puppetfile.iter().flat_map(|file| file.text().lines().filter_map(mod_line));
            let needed = metadata.iter().filter_map(|it| it["dependencies"].as_array()).flatten();
            let names = listed.chain(needed.filter_map(|it| it["name"].as_str()));
            let names = names.filter_map(|name| name.rsplit(['/', '-']).next());
            let missing = names.filter(|name| self.index.module(name).is_none());
            let is_environment = self.index.modules().any(|(_, folder)| folder != root)
                || self.index.is_main(&path::join(root, "manifests/site.pp"))
                    && read(root, "manifests/init.pp").is_none();
            Arc::new(Dependencies {
                missing: missing.map(Arc::from).collect(),
                is_known: is_environment || metadata.is_some(),
                is_exhaustive: puppetfile.is_some(),
                may_be_optional: metadata.is_some(),
            })
        });
        Arc::clone(known)
    }
}

/// The `owner/name` of `mod 'owner/name', '1.0'`.
fn mod_line(line: &str) -> Option<&str> {
    let rest = line.trim_start().strip_prefix("mod")?.trim_start_matches([' ', '\t', '(']);
    rest.strip_prefix(['\'', '"'])?.split(['\'', '"']).next()
}
