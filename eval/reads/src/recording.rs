//! What the work on this thread has read so far.
//!
//! A compile runs on one thread, and its reads happen in many layers that know nothing of each
//! other. So the record in the making belongs to the thread, and no caller can forget to pass it.

use std::cell::RefCell;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::record::Bits;
use crate::trace::{Answered, Step};
use crate::{Digest, Ledger, Read, Reads, Trace};

#[derive(Default)]
enum Recording {
    #[default]
    Nothing,
    Trace(Vec<Step>),
    Record(Record),
}

struct Record {
    ledger: Ledger,
    numbers: Bits,
    unnumbered: IndexSet<Step, FxBuildHasher>,
    tap: Option<Tap>,
}

impl Record {
    #[inline]
    fn add_number(&mut self, number: u32) {
        self.numbers.insert(number);
        if let Some(tap) = self.tap.as_mut().filter(|tap| tap.numbers.last() != Some(&number)) {
            tap.numbers.push(number);
        }
    }

    fn add_unnumbered(&mut self, step: Step) {
        self.tap.iter_mut().for_each(|tap| tap.unnumbered.push(step.clone()));
        self.unnumbered.insert(step);
    }

    fn into_reads(self) -> Reads {
        Reads::new(self.ledger, &self.numbers, self.unnumbered)
    }
}

/// A copy of the reads that a record gets while this is [put in](Tap::swap).
///
/// Unlike a [`Trace`], it takes no room in the ledger, so there can be any number of them.
#[derive(Debug, Default)]
pub struct Tap {
    numbers: Vec<u32>,
    unnumbered: Vec<Step>,
}

impl Tap {
    /// The ledger of the record in the making. A tap means nothing without one, or under another.
    pub fn ledger() -> Option<u32> {
        with_record(|record| record.ledger.id())
    }

    /// Puts in another tap or none, and gives the one that was in.
    pub fn swap(tap: Option<Tap>) -> Option<Tap> {
        with_record(|record| std::mem::replace(&mut record.tap, tap))?
    }

    /// Counts these reads as made by the work that runs on this thread.
    pub fn replay(&self) {
        with_record(|record| {
            self.numbers.iter().for_each(|&number| record.add_number(number));
            self.unnumbered.iter().for_each(|step| record.add_unnumbered(step.clone()));
        });
    }

    /// About how much memory it holds.
    pub fn bytes(&self) -> usize {
        const READ: usize = 256;
        size_of_val(&*self.numbers) + self.unnumbered.len() * READ
    }
}

#[inline]
fn with_record<T>(work: impl FnOnce(&mut Record) -> T) -> Option<T> {
    CURRENT.with_borrow_mut(|current| match current {
        Recording::Record(record) => Some(work(record)),
        _ => None,
    })
}

thread_local!(static CURRENT: RefCell<Recording> = const { RefCell::new(Recording::Nothing) });

/// Adds a read to the work that runs on this thread. `answer` is called only if any is recorded.
pub fn note(read: Read<&str>, answer: impl FnOnce() -> Digest) {
    if CURRENT.with_borrow(|current| !matches!(current, Recording::Nothing)) {
        add(Answered(read, answer()));
    }
}

/// Adds a read that [only names](Read::is_name) what was used.
pub fn note_name(read: Read<&str>) {
    add(Answered(read, Digest::default()));
}

fn add(answered: Answered) {
    CURRENT.with_borrow_mut(|current| match current {
        Recording::Nothing => {}
        Recording::Trace(steps) => {
            if !steps.last().is_some_and(|last| last.answered() == Some(answered)) {
                steps.push(answered.into());
            }
        }
        Recording::Record(record) => match record.ledger.number_of_read(answered) {
            Some(number) => record.add_number(number),
            None => record.add_unnumbered(answered.into()),
        },
    });
}

pub(crate) fn replay(step: &Step) {
    CURRENT.with_borrow_mut(|current| match current {
        Recording::Nothing => {}
        Recording::Trace(steps) => steps.push(step.clone()),
        Recording::Record(record) => record.add_number(record.ledger.number(step)),
    });
}

pub(crate) fn replay_number(owner: &Ledger, number: u32) {
    let is_done = CURRENT.with_borrow_mut(|current| match current {
        Recording::Record(record) if record.ledger.id() == owner.id() => {
            record.add_number(number);
            true
        }
        _ => false,
    });
    if !is_done {
        replay(&owner.step(number));
    }
}

/// Does `work`, and gives what it read on this thread. Work around it has read that too.
pub fn traced<T>(work: impl FnOnce() -> T) -> (T, Trace) {
    let (result, Recording::Trace(steps)) = during(Recording::Trace(Vec::new()), work) else {
        unreachable!("a recording ends as the kind that it began as")
    };
    let trace = Trace::of(steps);
    trace.replay();
    (result, trace)
}

pub(crate) fn record<T>(ledger: &Ledger, work: impl FnOnce() -> T) -> (T, Reads) {
    let (numbers, unnumbered, tap) = Default::default();
    let empty = Recording::Record(Record { ledger: ledger.clone(), numbers, unnumbered, tap });
    let (result, Recording::Record(record)) = during(empty, work) else {
        unreachable!("a recording ends as the kind that it began as")
    };
    let reads = record.into_reads();
    if CURRENT.with_borrow(|current| !matches!(current, Recording::Nothing)) {
        reads.replay();
    }
    (result, reads)
}

fn during<T>(inner: Recording, work: impl FnOnce() -> T) -> (T, Recording) {
    /// Puts the outer recording back. Work that a limit cut short leaves its reads to that one.
    struct Outer(Recording);

    impl Drop for Outer {
        fn drop(&mut self) {
            match CURRENT.replace(std::mem::take(&mut self.0)) {
                Recording::Nothing => {}
                Recording::Trace(steps) => steps.iter().for_each(replay),
                Recording::Record(record) => {
                    record.into_reads().steps().for_each(|step| replay(&step));
                }
            }
        }
    }

    let _outer = Outer(CURRENT.replace(inner));
    (work(), CURRENT.take())
}
