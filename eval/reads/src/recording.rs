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
    Record {
        ledger: Ledger,
        numbers: Bits,
        unnumbered: IndexSet<Step, FxBuildHasher>,
    },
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
        Recording::Record { ledger, numbers, unnumbered } => {
            match ledger.number_of_read(answered) {
                Some(number) => numbers.insert(number),
                None => drop(unnumbered.insert(answered.into())),
            }
        }
    });
}

pub(crate) fn replay(step: &Step) {
    CURRENT.with_borrow_mut(|current| match current {
        Recording::Nothing => {}
        Recording::Trace(steps) => steps.push(step.clone()),
        Recording::Record { ledger, numbers, .. } => numbers.insert(ledger.number(step)),
    });
}

pub(crate) fn replay_number(owner: &Ledger, number: u32) {
    let is_done = CURRENT.with_borrow_mut(|current| match current {
        Recording::Record { ledger, numbers, .. } if ledger.id() == owner.id() => {
            numbers.insert(number);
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
    let (numbers, unnumbered) = Default::default();
    let empty = Recording::Record { ledger: ledger.clone(), numbers, unnumbered };
    let (result, Recording::Record { ledger, numbers, unnumbered }) = during(empty, work) else {
        unreachable!("a recording ends as the kind that it began as")
    };
    let reads = Reads::new(ledger, &numbers, unnumbered);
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
                Recording::Record { ledger, numbers, unnumbered } => {
                    Reads::new(ledger, &numbers, unnumbered).steps().for_each(|step| replay(&step));
                }
            }
        }
    }

    let _outer = Outer(CURRENT.replace(inner));
    (work(), CURRENT.take())
}
