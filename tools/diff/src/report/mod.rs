//! The differences of many nodes, with each shown once.
//!
//! A report is plain data, and its JSON is that data, so the reports of shards can be read back and
//! merged.

mod builder;
mod change;
mod groups;
mod lines;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub(crate) use builder::{NodeFindings, ReportBuilder};
pub use change::{Action, Attribute, Change, Detail};
pub use groups::Group;
pub(crate) use groups::{Keyed, OwnNames};
pub(crate) use lines::Edit;
pub use lines::{Hunk, Lines, Mark};
use serde::{Deserialize, Serialize};

/// What a change to the code does to a fleet. Each list has its largest groups first, and names
/// files from the environment's folder.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// What the old side is called.
    pub from: String,
    /// What the new side is called.
    pub to: String,
    /// The part of the fleet, as `K/N`, if the report has only one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<String>,
    /// How many nodes were looked at.
    pub node_count: usize,
    /// Their names, sorted.
    pub nodes: Vec<Arc<str>>,
    /// The nodes that have changes or another ordering, sorted.
    pub changed_nodes: Vec<Arc<str>>,
    /// What a reader should know about the sides.
    pub notes: BTreeSet<String>,
    /// How many changes each ignore rule dropped, counted on each node.
    pub ignored: BTreeMap<String, usize>,
    /// The `puppet://` sources whose content could not be compared.
    pub not_compared: BTreeSet<String>,
    /// The files that differ and that no node read.
    pub unread: BTreeSet<String>,
    /// What else could not be compared, in sentences.
    pub gaps: BTreeSet<String>,
    /// The errors, those of nodes that start to fail first.
    pub failures: Vec<Group<Failure>>,
    /// The new dependency cycles. They are among the failures too.
    pub cycles: Vec<Group<Cycle>>,
    /// The changes. Those of one resource stand together.
    pub changes: Vec<Group<Change>>,
    /// The changes of order and refreshes that no attribute shows.
    pub ordering: Vec<Group<Ordering>>,
    /// The files of `lib` and `facts.d` that differ. Every agent downloads them.
    pub plugins: Vec<Plugin>,
}

/// An error of a compile or a fault that the agent would find, with its secrets masked and without
/// its source lines.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Failure {
    /// On which sides the node fails.
    #[serde(rename = "state")]
    pub verdict: Verdict,
    /// The diagnostic's code.
    pub code: String,
    /// Its message.
    pub message: String,
    /// Its file.
    pub file: Option<String>,
    /// Its line.
    pub line: Option<u32>,
    /// Its advice.
    pub hints: Vec<String>,
}

/// On which sides a node fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// On the second only, or there in another way.
    StartsFailing,
    /// The second is an upgrade, and this use of the old version's ways must be changed first.
    NeedsWork,
    /// On the first only.
    StopsFailing,
    /// On both, in the same way.
    KeepsFailing,
}

/// A dependency cycle.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Cycle {
    /// The resources on its shortest way round.
    pub resources: Vec<String>,
}

/// A reason why the agent orders or refreshes resources in another way, and what comes of it.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct Ordering {
    /// The reason, such as a move from one class to another.
    pub cause: String,
    /// The resources that it applies to.
    pub resources: Vec<String>,
    /// What it does to refreshes, in sentences.
    pub refreshes: Vec<String>,
    /// What it does to the order, in sentences.
    pub order: Vec<String>,
}

/// A file that agents download before each run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Plugin {
    /// The file.
    pub file: String,
    /// Whether it came, went or changed.
    pub action: Action,
}

/// What becomes of one node. The first that applies counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NodeState {
    /// It has a failure.
    Failed(Verdict),
    /// Its catalog, its ordering or a file that it is served differs.
    Changed,
    /// It downloads other plug-ins, as all nodes do.
    OtherPlugins,
    /// Its agent does the same on both sides.
    Unchanged,
}

/// What a report comes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conclusion {
    /// No agent does anything differently.
    Unchanged,
    /// Some do.
    Changed,
    /// A node fails, or none was compared.
    Failed,
}

impl Report {
    /// What becomes of each node.
    pub fn node_states(&self) -> BTreeMap<&str, NodeState> {
        let least =
            if self.plugins.is_empty() { NodeState::Unchanged } else { NodeState::OtherPlugins };
        let mut states: BTreeMap<_, _> = self.nodes.iter().map(|node| (&**node, least)).collect();
        let failed = self.failures.iter().map(|it| (&it.nodes, NodeState::Failed(it.item.verdict)));
        for (nodes, state) in failed.chain([(&self.changed_nodes, NodeState::Changed)]) {
            for node in nodes {
                states.entry(node).and_modify(|known| *known = state.min(*known));
            }
        }
        states
    }

    /// What the report comes to. An old failure is one that the old side has too, or alone.
    pub fn conclusion(&self, allows_old_failures: bool) -> Conclusion {
        let states = BTreeSet::from_iter(self.node_states().into_values());
        let has = |verdict| states.contains(&NodeState::Failed(verdict));
        let has_old_failures = has(Verdict::KeepsFailing) || has(Verdict::StopsFailing);
        if has(Verdict::StartsFailing)
            || has(Verdict::NeedsWork)
            || has_old_failures && !allows_old_failures
            || states.iter().all(|state| matches!(state, NodeState::Failed(_)))
        {
            return Conclusion::Failed;
        }
        let differs = !self.changed_nodes.is_empty() || !self.plugins.is_empty();
        match differs || has(Verdict::StopsFailing) {
            true => Conclusion::Changed,
            false => Conclusion::Unchanged,
        }
    }
}
