//! Nodes, grouped by what they have in common.

use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxHashMap;

/// Something that several nodes have in common.
#[derive(Clone, Debug)]
pub struct Group<T> {
    /// What they have, as the first of them has it.
    pub item: T,
    /// Their names, sorted.
    pub nodes: Vec<Arc<str>>,
}

/// Groups by key. The result is the same in whatever order the nodes are added.
#[derive(Debug)]
pub struct Groups<K, T>(FxHashMap<K, Group<T>>);

impl<K, T> Default for Groups<K, T> {
    fn default() -> Groups<K, T> {
        Groups(FxHashMap::default())
    }
}

impl<K: Hash + Ord, T> Groups<K, T> {
    /// Adds a node to the group of `key`. The item is kept as the node of the least name has it.
    pub fn add(&mut self, node: &Arc<str>, key: K, item: impl FnOnce() -> T) {
        let Some(group) = self.0.get_mut(&key) else {
            self.0.insert(key, Group { item: item(), nodes: vec![node.clone()] });
            return;
        };
        group.nodes.push(node.clone());
        if *node < group.nodes[0] {
            let last = group.nodes.len() - 1;
            group.nodes.swap(0, last);
            group.item = item();
        }
    }

    /// Whether `key` has a group already, or there are fewer than `most` groups.
    pub fn has_room_for(&self, key: &K, most: usize) -> bool {
        self.0.len() < most || self.0.contains_key(key)
    }

    /// The groups, largest first.
    pub fn finish(self) -> Vec<Group<T>> {
        let mut groups: Vec<_> = self.0.into_iter().collect();
        for (_, group) in &mut groups {
            group.nodes.sort_unstable();
            group.nodes.dedup();
        }
        groups.sort_by(|(a_key, a), (b_key, b)| {
            (b.nodes.len(), &a.nodes[0], a_key).cmp(&(a.nodes.len(), &b.nodes[0], b_key))
        });
        groups.into_iter().map(|(_, group)| group).collect()
    }
}
