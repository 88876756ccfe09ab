//! The differences of many nodes, with each shown once.

use std::collections::BTreeSet;
use std::hash::Hash;
use std::sync::Arc;

use bunraku_model::mask::Mask;
use bunraku_model::{Diagnostic, DiagnosticCode};
use bunraku_project::fleet::{Group, Groups};
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::Xxh3Default;

use crate::{Change, Detail, Difference, Mark};

/// What a change to the code does to a fleet. Each list has its largest groups first.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// What the old and the new side are called.
    pub sides: [String; 2],
    /// The environment's folder, from which files are named.
    pub root: String,
    /// How many nodes were looked at.
    pub nodes: usize,
    /// The nodes whose catalog differs, sorted.
    pub changed_nodes: Vec<Arc<str>>,
    /// The errors, those of nodes that start to fail first.
    pub failures: Vec<Group<Failure>>,
    /// The new dependency cycles, each as the resources on it. They are among the failures too.
    pub cycles: Vec<Group<Vec<String>>>,
    /// The changes. Those of one resource stand together.
    pub changes: Vec<Group<Change>>,
    /// The `puppet://` sources whose content could not be compared, sorted.
    pub not_compared: Vec<String>,
}

/// An error of a compile or a fault that the agent would find, with its secrets masked and without its source lines.
#[derive(Clone, Debug)]
pub struct Failure {
    /// On which sides the node fails.
    pub verdict: Verdict,
    /// The diagnostic's code.
    pub code: DiagnosticCode,
    /// Its message.
    pub message: String,
    /// Its file and line.
    pub place: Option<(Arc<str>, u32)>,
    /// Its advice.
    pub hints: Vec<String>,
}

/// On which sides a node fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Verdict {
    /// On the second only.
    StartsFailing,
    /// On the first only.
    StopsFailing,
    /// On both.
    KeepsFailing,
}

impl Failure {
    /// What can be shown of an error.
    pub fn new(verdict: Verdict, error: &Diagnostic, mask: &Mask) -> Failure {
        let place = error.place.as_ref();
        let edges =
            error.labels.iter().filter(|_| error.code == DiagnosticCode::DependencyCycle).map(
                |label| {
                    let file = label
                        .place
                        .source
                        .path()
                        .map_or("", |path| bunraku_project::files::shorten(path));
                    format!("{} ({file}:{})", label.message, label.place.line())
                },
            );
        Failure {
            verdict,
            code: error.code,
            message: mask.apply_to_message(&error.message),
            place: place.and_then(|place| Some((place.source.path()?.clone(), place.line()))),
            hints: edges
                .chain(error.hints.iter().cloned())
                .map(|hint| mask.apply_to_message(&hint))
                .collect(),
        }
    }
}

/// Gathers a [`Report`]. The order in which nodes are added makes no difference.
#[derive(Debug, Default)]
pub struct ReportBuilder {
    nodes: usize,
    changed_nodes: Vec<Arc<str>>,
    failures: Groups<u128, Failure>,
    cycles: Groups<u128, Vec<String>>,
    changes: Groups<u128, Change>,
    not_compared: BTreeSet<String>,
    /// Changes that differ from node to node still share most of their lines.
    lines: FxHashSet<Arc<str>>,
}

impl ReportBuilder {
    /// Adds a node that compiles on both sides.
    pub fn add_difference(&mut self, node: &str, difference: Difference) {
        let node = Arc::<str>::from(node);
        self.nodes += 1;
        if !difference.changes.is_empty() {
            self.changed_nodes.push(node.clone());
        }
        self.not_compared.extend(difference.not_compared);
        for mut change in difference.changes {
            self.changes.add(&node, identity(&change), || {
                share_lines(&mut change, &mut self.lines);
                change
            });
        }
    }

    /// Adds a node that fails. Nodes are grouped by `gist`, the message without what is their own.
    pub fn add_failure(&mut self, node: &str, gist: &str, failure: Failure) {
        self.nodes += 1;
        self.add_fault(node, gist, failure);
    }

    /// Adds a fault of a node that has been added, and that may have others.
    pub fn add_fault(&mut self, node: &str, gist: &str, failure: Failure) {
        let key = digest(&(failure.verdict, failure.code, gist, &failure.place));
        self.failures.add(&node.into(), key, || failure);
    }

    /// Adds a new cycle of a node.
    pub fn add_cycle(&mut self, node: &str, cycle: Vec<String>) {
        self.cycles.add(&node.into(), digest(&cycle), || cycle);
    }

    /// The report.
    pub fn finish(mut self) -> Report {
        self.changed_nodes.sort_unstable();
        let mut failures = self.failures.finish();
        failures.sort_by_key(|group| group.item.verdict);
        let mut changes = self.changes.finish();
        let mut reach: FxHashMap<String, usize> = FxHashMap::default();
        for group in &changes {
            *reach.entry(group.item.reference()).or_default() += group.nodes.len();
        }
        changes.sort_by_cached_key(|group| {
            let reference = group.item.reference();
            (std::cmp::Reverse(reach[&reference]), reference)
        });
        Report {
            nodes: self.nodes,
            changed_nodes: self.changed_nodes,
            failures,
            cycles: self.cycles.finish(),
            changes,
            not_compared: self.not_compared.into_iter().collect(),
            ..Report::default()
        }
    }
}

fn digest(value: &impl Hash) -> u128 {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.digest128()
}

/// Two changes are the same if they differ only in the unchanged lines around them.
fn identity(change: &Change) -> u128 {
    let mut hasher = Xxh3Default::new();
    (change.action, &change.type_name, &change.title).hash(&mut hasher);
    for attribute in &change.attributes {
        let kind = std::mem::discriminant(&attribute.detail);
        (&attribute.name, &attribute.served, kind).hash(&mut hasher);
        match &attribute.detail {
            Detail::Values(before, after) => (before, after).hash(&mut hasher),
            Detail::Lines(hunks) => (hunks.iter().flat_map(|hunk| &hunk.lines))
                .filter(|(mark, _)| *mark != Mark::Same)
                .for_each(|line| line.hash(&mut hasher)),
            Detail::Sensitive | Detail::Binary => {}
        }
    }
    hasher.digest128()
}

fn share_lines(change: &mut Change, known: &mut FxHashSet<Arc<str>>) {
    for attribute in &mut change.attributes {
        let Detail::Lines(hunks) = &mut attribute.detail else { continue };
        for (_, line) in hunks.iter_mut().flat_map(|hunk| &mut hunk.lines) {
            match known.get(line) {
                Some(shared) => *line = shared.clone(),
                None => _ = known.insert(line.clone()),
            }
        }
    }
}
