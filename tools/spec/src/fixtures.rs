//! What a suite may see: its repository, and the modules in `spec/fixtures/modules`.

use std::sync::Arc;

use bunraku_eval::host::{Disk, HostResult, Item, Sandbox, Store, path};
use bunraku_model::{Result, error};
use bunraku_project::git::Repository;
use bunraku_project::{Project, files};

pub(crate) const MODULES: &str = "spec/fixtures/modules";

/// The sandbox of the project, with the fixtures that lie elsewhere.
pub(crate) fn sandbox(project: &Project) -> Result<Sandbox> {
    let root = &project.options.root;
    let mut sandbox = project.sandbox(&project.options)?;
    sandbox.allow(&project.repository);
    for module in linked_modules(project) {
        sandbox.allow(&module);
    }
    if let Some(link) = OwnLink::if_missing(&files::real(root).unwrap_or_else(|| root.clone()))? {
        sandbox.switch_store(Arc::new(link));
    }
    Ok(sandbox)
}

/// The modules outside the repository that the user has linked in. A link that git tracks is part
/// of the code under test, and so allows nothing.
fn linked_modules(project: &Project) -> Vec<String> {
    let Some(folder) = files::real(&path::join(&project.options.root, MODULES)) else {
        return Vec::new();
    };
    let is_module = |target: &String| {
        ["metadata.json", "manifests", "lib/puppet"]
            .iter()
            .any(|sign| Disk.item(&path::join(target, sign)).is_ok())
    };
    let entries =
        Disk.list(&folder).unwrap_or_default().into_iter().filter(|(_, item)| *item == Item::Link);
    let mut links: Vec<_> = entries
        .map(|(name, _)| path::join(&folder, &name))
        .filter_map(|link| Some((files::real(&link).filter(is_module)?, link)))
        .filter(|(target, _)| !project.bounds.holds(target))
        .collect();
    if !links.is_empty() && files::repository_of(&folder).is_some() {
        let tracked = Repository::of(&folder).and_then(|repository| repository.tracked());
        links.retain(|(_, link)| tracked.as_ref().is_ok_and(|tracked| !tracked.contains(link)));
    }
    // The folder itself could be a stranger's link to the modules of the machine.
    links.retain(|_| project.bounds.holds(&folder));
    links.into_iter().map(|(target, _)| target).collect()
}

/// The disk, with the link from a module's fixtures to itself that rspec-puppet would make.
struct OwnLink {
    link: String,
    root: String,
}

impl OwnLink {
    fn if_missing(root: &str) -> Result<Option<OwnLink>> {
        let file = path::join(root, "metadata.json");
        if Disk.item(&file).is_err() {
            return Ok(None);
        }
        let source = files::read_source(&file, None)?;
        let metadata: serde_json::Value =
            serde_json::from_str(source.text().trim_start_matches('\u{feff}'))
                .map_err(|fault| error!(BadData, "'{file}' is not JSON: {fault}"))?;
        let name = metadata["name"].as_str().and_then(|name| name.rsplit(['-', '/']).next());
        let link = name.map(|name| format!("{root}/{MODULES}/{name}"));
        let link = link.filter(|link| Disk.item(link).is_err());
        Ok(link.map(|link| OwnLink { link, root: root.to_owned() }))
    }

    /// What `folder` holds on the way to the link.
    fn step_from(&self, folder: &str) -> Option<(String, Item)> {
        let rest = path::below(&self.link, folder).filter(|rest| !rest.is_empty())?;
        Some(
            rest.split_once('/')
                .map_or((rest.into(), Item::Link), |(name, _)| (name.into(), Item::Folder)),
        )
    }
}

impl Store for OwnLink {
    fn item(&self, path: &str) -> HostResult<Item> {
        Disk.item(path).or_else(|error| match self.step_from(path) {
            _ if path == self.link => Ok(Item::Link),
            step => step.map(|_| Item::Folder).ok_or(error),
        })
    }

    fn read(&self, path: &str) -> HostResult<Vec<u8>> {
        Disk.read(path)
    }

    fn target(&self, path: &str) -> HostResult<String> {
        if path == self.link { Ok(self.root.clone()) } else { Disk.target(path) }
    }

    fn list(&self, path: &str) -> HostResult<Vec<(String, Item)>> {
        let Some(step) = self.step_from(path) else { return Disk.list(path) };
        let mut entries = Disk.list(path).unwrap_or_default();
        if entries.iter().all(|(name, _)| *name != step.0) {
            entries.push(step);
        }
        Ok(entries)
    }
}
