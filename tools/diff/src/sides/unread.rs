//! The files that differ and that no node read, of which the rest of a report says nothing.

use std::collections::BTreeSet;
use std::sync::Arc;

use bunraku_eval::host::{Item, path};
use bunraku_eval::reads::{Changes, Read, Reads};
use bunraku_model::Result;
use bunraku_project::{Nodes, files};
use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use super::origin::Origin;
use super::{Code, Sides};
use crate::files::Served;

/// The files whose content any node has used, as its code sees them.
pub(crate) struct ReadFiles {
    seen: Arc<Mutex<BTreeSet<String>>>,
    /// Is asked about each read once, however many nodes have it.
    collector: Changes<'static>,
}

impl Default for ReadFiles {
    fn default() -> ReadFiles {
        let seen = Arc::<Mutex<BTreeSet<String>>>::default();
        let shared = seen.clone();
        let collector = Changes::new(move |read| {
            if let Read::File(file) = read {
                shared.lock().insert(file.to_owned());
            }
            None
        });
        ReadFiles { seen, collector }
    }
}

impl ReadFiles {
    pub(crate) fn add(&self, reads: &Reads) {
        self.collector.reach(reads);
    }

    pub(crate) fn add_served(&self, served: &Served) {
        self.seen.lock().extend(served.compared.iter().cloned());
    }
}

impl Sides {
    /// The files and folders that may differ, each as both sides' stores have it.
    pub(crate) fn candidates(&self) -> Result<Vec<[String; 2]>> {
        let Some(code) = self.both_code() else { return Ok(Vec::new()) };
        let root = &self.project.options.root;
        let tops = code.map(|side| side.files.place_of(root, &self.project));
        let is_copy = |side: &&Code| matches!(side.files.origin, Origin::Environment(_));
        let changed = match code.map(|side| side.files.tree.as_deref()) {
            _ if code.iter().any(is_copy) => return Ok(vec![tops]),
            [Some(tree), other] | [other @ None, Some(tree)] => {
                self.git.repository()?.changed(tree, other)?
            }
            [None, None] => Vec::new(),
        };
        Ok(changed.into_iter().filter(|it| self.is_seen(it)).map(|it| [it.clone(), it]).collect())
    }

    /// The files that differ and that nothing has read, from the environment's folder.
    pub(crate) fn unread(&self, read: &ReadFiles, nodes: &Nodes) -> Result<BTreeSet<String>> {
        let Some(code) = self.both_code() else { return Ok(BTreeSet::new()) };
        let (root, seen) = (&self.project.options.root, read.seen.lock());
        let tops = code.map(|side| side.files.place_of(root, &self.project));
        let name_of = |real: &str| path::below(real, &tops[1]).unwrap_or(real).to_owned();
        // What is read through a symlink to a folder counts for that link.
        let is_read = |real: &str| {
            let own = path::join(root, &name_of(real));
            let inner = seen.range(format!("{own}/")..).next();
            seen.contains(&own) || inner.is_some_and(|it| path::below(it, &own).is_some())
        };
        let mut differing = differing(code, self.candidates()?, &tops, is_read);
        if differing.is_empty() {
            return Ok(BTreeSet::new());
        }
        let mut used = FxHashSet::from_iter(self.puppetfiles());
        for side in code {
            let sandbox = side.environments.sandbox();
            used.extend(seen.iter().filter_map(|it| Some(sandbox.source_of(it).ok()?.0)));
            used.extend(side.project.inputs().map(|it| side.files.place_of(it, &self.project)));
        }
        // The same facts serve both sides, so it is only an edit to them that is not compared.
        let facts = nodes.facts_path.as_deref().and_then(files::real);
        let is_facts =
            |real: &String| facts.as_ref().is_some_and(|it| path::below(real, it).is_some());
        let is_on_both =
            |reals: &[String; 2]| (0..2).all(|at| code[at].files.store.item(&reals[at]).is_ok());
        differing.retain(|reals| {
            !reals.iter().any(|real| used.contains(real))
                && (!reals.iter().any(is_facts) || is_on_both(reals))
        });
        Ok(differing.iter().map(|reals| name_of(&reals[1])).collect())
    }
}

/// The files at and below some paths that differ, and that are not read.
fn differing(
    code: [&Code; 2],
    mut waiting: Vec<[String; 2]>,
    tops: &[String; 2],
    is_read: impl Fn(&str) -> bool,
) -> Vec<[String; 2]> {
    let (stores, mut found) = (code.map(|side| &*side.files.store), Vec::new());
    while let Some(reals) = waiting.pop() {
        let items = [0, 1].map(|side| stores[side].item(&reals[side]).ok());
        if items.contains(&Some(Item::Folder)) {
            let folders = (0..2).filter(|side| items[*side] == Some(Item::Folder));
            let lists =
                folders.flat_map(|side| stores[side].list(&reals[side]).unwrap_or_default());
            let names: BTreeSet<_> =
                lists.map(|(name, _)| name).filter(|it| it != ".git").collect();
            let inner = names.iter().map(|name| reals.each_ref().map(|it| path::join(it, name)));
            // One side's folder can lie within the other's.
            waiting.extend(inner.filter(|reals| !reals.iter().any(|real| tops.contains(real))));
            continue;
        }
        let content = |side: usize| match items[side]? {
            Item::Link => stores[side].target(&reals[side]).ok().map(String::into_bytes),
            Item::File => stores[side].read(&reals[side]).ok(),
            Item::Folder | Item::Special => None,
        };
        if !is_read(&reals[1]) && (items[0] != items[1] || content(0) != content(1)) {
            found.push(reals);
        }
    }
    found
}
