//! Work on many nodes at once.
//!
//! A [`Fleet`] loads each node of a [`Roster`] on the thread that works on it, and keeps nothing
//! of it but its name, so memory stays flat however many nodes there are.

mod groups;
mod parallel;
mod selection;
mod tally;

use bunraku_eval::node::Node;
use bunraku_eval::threads::catch_panic;
use bunraku_model::{Diagnostic, Result, error};
pub use groups::{Group, Groups};
pub use parallel::{Progress, Workers, for_each_index};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
pub use selection::{Selection, Shard};
pub use tally::Tally;

/// A list of nodes that are loaded one at a time.
pub trait Roster: Sync {
    /// How many entries there are.
    fn entries(&self) -> usize;

    /// The nodes of one entry, which mostly has one.
    fn load(&self, entry: usize) -> Result<Vec<Node>>;

    /// Where an entry comes from, for messages.
    fn origin(&self, entry: usize) -> String;
}

/// A roster of nodes that are already in memory.
impl Roster for Vec<Node> {
    fn entries(&self) -> usize {
        self.len()
    }

    fn load(&self, entry: usize) -> Result<Vec<Node>> {
        Ok(vec![self[entry].clone()])
    }

    fn origin(&self, entry: usize) -> String {
        format!("entry {entry}")
    }
}

/// The selected nodes of a roster.
#[derive(Clone, Copy)]
pub struct Fleet<'a> {
    /// All the nodes.
    pub roster: &'a dyn Roster,
    /// Which of them to work on.
    pub selection: &'a Selection,
    /// The threads to use.
    pub workers: &'a Workers,
    /// What the work is called where its progress is shown.
    pub stage: &'static str,
}

/// What became of a run.
#[derive(Debug, Default)]
pub struct Summary {
    /// How many nodes were selected, counting each entry that could not be loaded as one.
    pub nodes: usize,
    /// The nodes that failed, by error.
    pub failures: Tally,
}

impl Fleet<'_> {
    /// Does `work` for each selected node. A node that fails does not stop the others.
    ///
    /// Each thread has a `State` of its own, such as a buffer to use again.
    pub fn run<State: Default>(
        &self,
        work: impl Fn(&mut State, Node) -> Result<()> + Sync,
    ) -> Summary {
        let shared = Mutex::new((Summary::default(), FxHashMap::default()));
        let lock = || shared.lock();
        let finish = |name: &str, failure: Option<Diagnostic>| {
            let summary = &mut lock().0;
            summary.nodes += 1;
            if let Some(failure) = failure {
                summary.failures.add(name, failure);
            }
        };
        let Workers { threads, progress } = self.workers;
        progress.begin(self.stage, self.roster.entries());
        for_each_index(self.roster.entries(), *threads, |state, entry| {
            let selected = catch_panic(|| {
                let mut nodes = self.roster.load(entry)?;
                nodes.retain(|node| self.selection.admits(node));
                Ok(nodes)
            });
            let nodes = selected.unwrap_or_else(|error| {
                finish(&self.roster.origin(entry), Some(error));
                Vec::new()
            });
            for node in nodes {
                let name = node.name.clone();
                let earlier = lock().1.insert(name.clone(), entry);
                let result = match earlier {
                    Some(earlier) => Err(self.duplicate(&name, earlier, entry)),
                    None => catch_panic(|| work(state, node)),
                };
                finish(&name, result.err());
            }
            progress.step();
        });
        progress.end();
        std::mem::take(&mut lock().0)
    }

    fn duplicate(&self, name: &str, one: usize, other: usize) -> Diagnostic {
        let [one, other] = [one.min(other), one.max(other)].map(|entry| self.roster.origin(entry));
        error!(DuplicateNode, "there are two sets of facts for the node '{name}'")
            .hint(format!("one is in {one}, and one in {other}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn failures_are_grouped_and_stop_nothing() {
        let roster = Vec::from(["a1", "b1", "b2", "c1", "a1"].map(Node::new));
        let selection = Selection::default();
        let workers = &Workers { threads: 3, ..Workers::default() };
        let fleet = Fleet { roster: &roster, selection: &selection, workers, stage: "" };
        let summary = fleet.run(|_: &mut (), node| match &node.name[..1] {
            "b" => Err(error!(Fail, "no role for {}", node.name)),
            "c" => panic!("a bug"),
            _ => Ok(()),
        });
        assert_eq!(summary.nodes, 5);
        let groups = summary.failures.into_groups();
        let groups: Vec<_> =
            groups.iter().map(|g| (g.item.code.as_str(), g.nodes.join(" "))).collect();
        let expected = [("fail", "b1 b2"), ("duplicate-node", "a1"), ("internal", "c1")];
        assert_eq!(groups, expected.map(|(code, nodes)| (code, nodes.to_owned())));
    }

    #[test]
    fn shards_split_a_fleet_without_overlap() {
        for node in (0..50).map(|number| Node::new(format!("web{number}"))) {
            let admits = |shard: &str| {
                Selection { shard: shard.parse().ok(), ..Selection::default() }.admits(&node)
            };
            assert_eq!(["1/3", "2/3", "3/3"].into_iter().filter(|shard| admits(shard)).count(), 1);
        }
        assert!("0/3".parse::<Shard>().is_err() && "4/3".parse::<Shard>().is_err());
    }
}
