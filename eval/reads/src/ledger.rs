//! The numbers by which records name their reads.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use indexmap::IndexSet;
use parking_lot::RwLock;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::trace::{Answered, Step};
use crate::{Read, Reads, Trace, recording};

/// How many steps a ledger takes before single reads stay with the record that made them. Some
/// are peculiar to one node, and memory must not grow with a fleet.
const ROOM: usize = 1 << 15;

/// Numbers the reads and traces that many records have in common, so that each is one bit in them.
///
/// Clones share the numbers.
#[derive(Clone)]
pub struct Ledger {
    id: u32,
    pub(crate) entries: Arc<RwLock<Entries>>,
}

#[derive(Default)]
pub(crate) struct Entries {
    pub steps: IndexSet<Step, FxBuildHasher>,
    /// What each type alias was made from. Aliases can name each other, so traces cannot hold this.
    aliases: FxHashMap<Box<str>, Step>,
}

impl Default for Ledger {
    fn default() -> Ledger {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        Ledger { id: NEXT.fetch_add(1, Relaxed), entries: Arc::default() }
    }
}

impl Ledger {
    /// Does `work`, and gives what it read on this thread. Work around it has read that too.
    pub fn record<T>(&self, work: impl FnOnce() -> T) -> (T, Reads) {
        recording::record(self, work)
    }

    /// A number for a trace, for a place that cannot hold one. That of an empty trace is zero.
    pub fn keep(&self, trace: &Trace) -> u32 {
        trace.0.as_ref().map_or(0, |step| self.number(step) + 1)
    }

    /// Replays the trace to which [`Ledger::keep`] gave this number.
    #[inline]
    pub fn replay(&self, kept: u32) {
        if let Some(number) = kept.checked_sub(1) {
            recording::replay_number(self, number);
        }
    }

    /// Makes every [`Read::Type`] of this name count as the reads of `trace` too.
    pub fn define_alias(&self, name: &str, trace: Trace) {
        if let Some(step) = trace.0 {
            self.entries.write().aliases.entry(name.into()).or_insert(step);
        }
    }

    #[inline]
    pub(crate) fn id(&self) -> u32 {
        self.id
    }

    #[inline]
    pub(crate) fn number(&self, step: &Step) -> u32 {
        let numbered = step.0.numbered.load(Relaxed);
        if (numbered >> 32) as u32 == self.id { numbered as u32 } else { self.enter(step) }
    }

    #[cold]
    fn enter(&self, step: &Step) -> u32 {
        let number = self.entries.write().steps.insert_full(step.clone()).0 as u32;
        step.0.numbered.store(u64::from(self.id) << 32 | u64::from(number), Relaxed);
        number
    }

    /// The number of a single read, unless it is new and there is no room.
    pub(crate) fn number_of_read(&self, answered: Answered) -> Option<u32> {
        let entries = self.entries.read();
        match entries.steps.get_index_of(&answered) {
            Some(number) => Some(number as u32),
            None if entries.steps.len() >= ROOM => None,
            None => {
                drop(entries);
                Some(self.enter(&answered.into()))
            }
        }
    }

    pub(crate) fn step(&self, number: u32) -> Step {
        self.entries.read().steps[number as usize].clone()
    }

    /// What the alias that `step` names was made from, if it names one.
    pub(crate) fn alias(&self, step: &Step) -> Option<Step> {
        let Answered(Read::Type(name), _) = step.answered()? else { return None };
        self.entries.read().aliases.get(name).cloned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Changes, Digest, note};

    #[test]
    fn reads_past_its_room_stay_with_their_record() {
        let ledger = Ledger::default();
        let probe = |number: usize| note(Read::Kind(&number.to_string()), Digest::default);
        let (_, early) = ledger.record(|| (0..ROOM).for_each(probe));
        let (_, late) = ledger.record(|| [0, ROOM, ROOM].map(probe));
        assert_eq!((ledger.entries.read().steps.len(), late.list().len()), (ROOM, 2));
        let last = ROOM.to_string();
        let changes = Changes::new(|read| (read == Read::Kind(&*last)).then(|| Digest::of(b"")));
        assert!(changes.reach(&late) && !changes.reach(&early));
    }
}
