//! A map for what any node may have worked out, within a bound on memory.

use std::mem;
use std::sync::Arc;

use parking_lot::RwLock;
use rustc_hash::FxHashMap;

use crate::{Digest, Tap};

/// Values under the digest of all that went into them. It forgets those that go unused longest.
///
/// Unlike a [`Memo`](crate::Memo), it may hold what is peculiar to one node. A hit is a clone.
pub struct Recall<V> {
    generations: RwLock<Generations<V>>,
    most_bytes: usize,
}

/// When the young half is full, it replaces the old. A value that is used becomes young again.
struct Generations<V> {
    young: FxHashMap<Digest, (V, usize)>,
    old: FxHashMap<Digest, (V, usize)>,
    young_bytes: usize,
}

impl<V: Clone> Recall<V> {
    /// What an entry takes up in the table and on the heap, besides what its value owns.
    const OVERHEAD: usize = 64 + size_of::<V>();

    /// An empty map that will hold about so many bytes at most.
    pub fn new(most_bytes: usize) -> Recall<V> {
        let (young, old, young_bytes) = Default::default();
        Recall { generations: RwLock::new(Generations { young, old, young_bytes }), most_bytes }
    }

    /// The value of `key`, unless there is none or it has been forgotten.
    pub fn get(&self, key: Digest) -> Option<V> {
        let generations = self.generations.read();
        if let Some((value, _)) = generations.young.get(&key) {
            return Some(value.clone());
        }
        let (value, bytes) = generations.old.get(&key)?.clone();
        drop(generations);
        self.keep(key, value.clone(), bytes);
        Some(value)
    }

    /// Keeps a value that owns about so many bytes, unless that would push out too much else.
    pub fn insert(&self, key: Digest, value: V, bytes: usize) {
        if bytes <= self.most_bytes / 8 {
            self.keep(key, value, bytes + Self::OVERHEAD);
        }
    }

    fn keep(&self, key: Digest, value: V, bytes: usize) {
        let mut guard = self.generations.write();
        let Generations { young, old, young_bytes } = &mut *guard;
        let mut forgotten = None;
        if *young_bytes + bytes > self.most_bytes / 2 {
            (forgotten, *young_bytes) = (Some(mem::replace(old, mem::take(young))), 0);
        }
        *young_bytes += bytes;
        *young_bytes -= young.insert(key, (value, bytes)).map_or(0, |(_, replaced)| replaced);
        // Freeing takes a while, which no other thread should wait for.
        drop(guard);
        drop(forgotten);
    }
}

impl<V: Clone> Recall<Arc<(V, Tap)>> {
    /// The value of `key`, which `make` gives with its size if it is not kept. Either way, it counts
    /// as what `make` reads. All records that use one map must have one ledger.
    pub fn get_or_make(&self, key: Digest, make: impl FnOnce() -> (V, usize)) -> V {
        if Tap::ledger().is_none() {
            return make().0;
        } else if let Some(known) = self.get(key) {
            known.1.replay();
            return known.0.clone();
        }
        let outer = Tap::swap(Some(Tap::default()));
        let (value, bytes) = make();
        let reads = Tap::swap(outer).unwrap_or_default();
        reads.replay();
        let bytes = bytes + reads.bytes() + size_of::<(V, Tap)>();
        self.insert(key, Arc::new((value.clone(), reads)), bytes);
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_in_use_outlasts_any_number_of_values_that_are_not() {
        let (recall, key) = (Recall::new(100_000), |number: u32| Digest::of(&number.to_le_bytes()));
        for number in 0..5000 {
            recall.insert(key(number), number, 1000);
            assert_eq!(recall.get(key(0)), Some(0));
        }
        let generations = recall.generations.read();
        assert!(generations.young.len() + generations.old.len() <= 100);
        assert!(generations.young.contains_key(&key(4999)));
    }
}
