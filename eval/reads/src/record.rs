//! All that one piece of work read.

use std::fmt;

use rustc_hash::FxHashSet;

use crate::trace::{Answered, Step};
use crate::{Digest, Ledger, Read};

/// All that one compile read. It takes a kilobyte or two, so a whole fleet's can be kept.
#[derive(Clone, Default)]
pub struct Reads {
    pub(crate) ledger: Ledger,
    /// The words of the set of numbers that are not empty, each with its position.
    pub(crate) words: Box<[(u32, u32)]>,
    pub(crate) unnumbered: Box<[Step]>,
}

impl Reads {
    pub(crate) fn new(
        ledger: Ledger,
        numbers: &Bits,
        unnumbered: impl IntoIterator<Item = Step>,
    ) -> Reads {
        let words = (0..).zip(numbers.0.iter().copied()).filter(|(_, word)| *word != 0).collect();
        Reads { ledger, words, unnumbered: unnumbered.into_iter().collect() }
    }

    /// Each read once, sorted.
    pub fn list(&self) -> Vec<Read<String>> {
        Reads::union([self])
    }

    /// Each read that any of the records has, once and sorted. What they share is gone through once.
    pub fn union<'a>(records: impl IntoIterator<Item = &'a Reads>) -> Vec<Read<String>> {
        let mut all = Vec::new();
        walk(records, |Answered(read, _)| all.push(read.map(|&text| text.to_owned())));
        all.sort_unstable();
        all.dedup();
        all
    }

    /// Calls `visit` with each read and its answer, in no order. A read can come more than once.
    pub fn for_each(&self, mut visit: impl FnMut(Read<&str>, Digest)) {
        walk([self], |Answered(read, answer)| visit(read, answer));
    }

    /// Adds all of it to the work that runs on this thread.
    pub fn replay(&self) {
        self.steps().for_each(|step| crate::recording::replay(&step));
    }

    pub(crate) fn steps(&self) -> impl Iterator<Item = Step> {
        let numbers = self.words.iter().flat_map(|&(position, word)| numbers_in(position, word));
        numbers.map(|number| self.ledger.step(number)).chain(self.unnumbered.iter().cloned())
    }
}

fn walk<'a>(records: impl IntoIterator<Item = &'a Reads>, mut visit: impl FnMut(Answered)) {
    let mut seen = FxHashSet::default();
    for record in records {
        let mut waiting: Vec<Step> = record.steps().collect();
        while let Some(step) = waiting.pop() {
            if seen.insert(step.address()) {
                step.answered().into_iter().for_each(&mut visit);
                waiting.extend(step.parts().iter().cloned().chain(record.ledger.alias(&step)));
            }
        }
    }
}

impl fmt::Debug for Reads {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.list().fmt(f)
    }
}

/// A set of small numbers.
#[derive(Default)]
pub(crate) struct Bits(Vec<u32>);

impl Bits {
    #[inline]
    pub fn insert(&mut self, number: u32) {
        let position = (number / u32::BITS) as usize;
        if position >= self.0.len() {
            self.0.resize(position + 1, 0);
        }
        self.0[position] |= 1 << (number % u32::BITS);
    }

    pub fn word(&self, position: u32) -> u32 {
        self.0.get(position as usize).copied().unwrap_or(0)
    }
}

pub(crate) fn numbers_in(position: u32, word: u32) -> impl Iterator<Item = u32> {
    let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
    rests
        .take_while(|rest| *rest != 0)
        .map(move |rest| position * u32::BITS + rest.trailing_zeros())
}
