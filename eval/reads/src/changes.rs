//! Whether reads still have their answers.

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::record::{Bits, numbers_in};
use crate::trace::{Answered, Step};
use crate::{Digest, Ledger, Read, Reads};

type Ask<'a> = dyn Fn(Read<&str>) -> Option<Digest> + Send + Sync + 'a;

/// Another state of the outside, to hold records against.
///
/// It asks each question once, however many records have it, so make a new one for each state.
pub struct Changes<'a> {
    ask: Box<Ask<'a>>,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    /// Whether each read has another answer.
    verdicts: FxHashMap<Step, bool>,
    /// By ledger, the numbers and steps under which nothing has changed.
    unchanged: FxHashMap<u32, (Bits, FxHashSet<Step>)>,
}

impl<'a> Changes<'a> {
    /// `ask` gives the answer that a read has now, or `None` to take it as unchanged. It is not
    /// asked about [names](Read::is_name).
    pub fn new(ask: impl Fn(Read<&str>) -> Option<Digest> + Send + Sync + 'a) -> Changes<'a> {
        Changes { ask: Box::new(ask), known: Mutex::default() }
    }

    /// Whether any of the reads has another answer now.
    pub fn reach(&self, reads: &Reads) -> bool {
        let Known { verdicts, unchanged } = &mut *self.known.lock();
        let (numbers, steps) = unchanged.entry(reads.ledger.id()).or_default();
        let mut reach = |step| self.reach_step(step, &reads.ledger, verdicts, steps);
        for &(position, word) in &reads.words {
            for number in numbers_in(position, word & !numbers.word(position)) {
                if reach(reads.ledger.step(number)) {
                    return true;
                }
                numbers.insert(number);
            }
        }
        reads.unnumbered.iter().cloned().any(reach)
    }

    #[expect(clippy::mutable_key_type, reason = "the number of a step is no part of its hash")]
    fn reach_step(
        &self,
        top: Step,
        ledger: &Ledger,
        verdicts: &mut FxHashMap<Step, bool>,
        unchanged: &mut FxHashSet<Step>,
    ) -> bool {
        // Aliases can form a cycle, so no step is known to be unchanged before all are.
        let (mut seen, mut waiting) = (FxHashSet::default(), vec![top]);
        while let Some(step) = waiting.pop() {
            if unchanged.contains(&step) || !seen.insert(step.clone()) {
                continue;
            }
            if let Some(Answered(read, before)) = step.answered().filter(|it| !it.0.is_name()) {
                let differs = || (self.ask)(read).is_some_and(|now| now != before);
                if *verdicts.entry(step.clone()).or_insert_with(differs) {
                    return true;
                }
            }
            waiting.extend(step.parts().iter().cloned().chain(ledger.alias(&step)));
        }
        unchanged.extend(seen);
        false
    }
}
