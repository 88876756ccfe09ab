//! What every agent downloads from the modules' `lib` and `facts.d` before a run.

use bunraku_eval::host::path;
use bunraku_eval::node::Node;

use super::tree::{Served, Walk};
use crate::Plugin;
use crate::sides::{Code, Sides};

/// The default of the agent's `pluginsignore`.
const IGNORED: [&str; 4] = [".svn", "CVS", ".git", ".hg"];
/// The folders of `lib` that have no say in how an agent builds and relates resources.
const APART_FROM_TYPES: [&str; 3] = ["facter", "puppet/functions", "puppet/parser"];

/// How the plug-ins of two sides differ.
#[derive(Default)]
pub(crate) struct Plugins {
    /// What was compared of `lib`, and of `facts.d`.
    pub(crate) folders: [Served; 2],
    modules: [Vec<String>; 2],
}

impl Plugins {
    /// Stored catalogs have no plug-ins to compare.
    pub(crate) fn of(sides: &Sides) -> Plugins {
        let root = &sides.latest_project().options.root;
        let Some(sides) = sides.both_code() else { return Plugins::default() };
        let modules = sides.map(modules_of);
        // An external fact is run if it may be, and else read.
        let folders = [("lib", false), ("facts.d", true)].map(|(folder, sends_modes)| {
            let top = |module: &String| {
                let top = path::join(module, folder);
                let name = path::below(&top, root).unwrap_or(&top).to_owned();
                (top, name)
            };
            let walks = modules.each_ref().map(|modules| Walk {
                tops: modules.iter().map(top).collect(),
                depth: usize::MAX,
                follows_links: true,
                ignored: IGNORED.map(str::to_owned).into(),
                sends_modes,
            });
            Served::compare(sides, &walks, false)
        });
        Plugins { folders, modules }
    }

    /// The files that differ, sorted.
    pub(crate) fn list(&self) -> Vec<Plugin> {
        let files = self.folders.iter().flat_map(Served::files);
        let mut all: Vec<_> =
            files.map(|it| Plugin { file: it.name.clone(), action: it.action }).collect();
        all.sort_unstable();
        all
    }

    /// What could not be compared, in sentences.
    pub(crate) fn gaps(&self, sides: &Sides) -> impl Iterator<Item = String> {
        let unknown = self.folders.iter().flat_map(Served::unknown);
        let stored =
            sides.both_code().is_none().then_some("Stored catalogs have no plug-ins.".into());
        unknown.map(|file| format!("The plug-in {file} cannot be read.")).chain(stored)
    }

    /// Whether a file differs that types and providers can use.
    pub(crate) fn reach_types(&self) -> bool {
        self.folders[0].files().iter().any(|file| is_for_types(&file.place))
    }

    /// If they have to be compared again, whether types and providers can be among the reasons.
    pub(crate) fn staleness(&self, sides: [&Code; 2]) -> Option<bool> {
        if sides.map(modules_of) != self.modules {
            return Some(true);
        }
        let stale = self.folders.iter().flat_map(|folder| folder.stamps.stale());
        let reaches_types = |local: &String| match local.rsplit_once("/lib/") {
            Some((_, place)) => is_for_types(place),
            None => local.ends_with("/lib"),
        };
        stale.map(reaches_types).reduce(|one, other| one || other)
    }
}

fn is_for_types(place: &str) -> bool {
    !APART_FROM_TYPES.iter().any(|folder| path::below(place, folder).is_some())
}

/// The folders of the modules that Puppet uses, in the order of the module path.
fn modules_of(code: &Code) -> Vec<String> {
    let Ok(environment) = code.environments.of(&Node::default()) else { return Vec::new() };
    let modules = environment.modules().filter(|it| environment.module(&it.name).is_some());
    modules.map(|module| module.path.clone()).collect()
}
