//! The stack, time and memory that the work on a thread may use.
//!
//! Printing, hashing and comparing cannot fail, yet a value with shared parts can keep them busy
//! for days. So such work only calls [`spend`], and that unwinds to [`within`] when nothing is
//! left. No cache on the way keeps the failure, and no `rescue` sees it.

mod stack;
mod time;

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

pub use stack::with_stack;
pub use time::{Stopwatch, charge};

/// Outside [`within`], there is more than any program can use up.
const UNLIMITED: isize = isize::MAX / 2;

/// How many bytes are worked on between two looks at the clock.
const WORK_PER_LOOK: isize = 1 << 20;

/// Work on a shorter text costs less than counting it would gain.
const LONG_TEXT: usize = 1024;

// None of these has a destructor, so an allocator can use them.
thread_local! {
    static ROOM: Cell<isize> = const { Cell::new(UNLIMITED) };
    static WORK: Cell<isize> = const { Cell::new(UNLIMITED) };
    static LIMITS: Cell<Option<Limits>> = const { Cell::new(None) };
}

thread_local! {
    static CANCELLED: RefCell<Option<Arc<AtomicBool>>> = const { RefCell::new(None) };
}

#[derive(Clone, Copy)]
struct Limits {
    memory: usize,
    time: Duration,
    stopwatch: Stopwatch,
}

/// The limit that work has gone past.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exceeded {
    /// How much is allowed.
    pub most: f64,
    /// Of what, such as `seconds for one compile`.
    pub what: &'static str,
}

/// Does `work`, unless it holds more than `memory` bytes at once or uses more than `time` by a
/// [`Stopwatch`].
pub fn within<T>(memory: usize, time: Duration, work: impl FnOnce() -> T) -> Result<T, Exceeded> {
    let outer = (
        ROOM.replace(memory.min(UNLIMITED as usize) as isize),
        WORK.replace(WORK_PER_LOOK),
        LIMITS.replace(Some(Limits { memory, time, stopwatch: Stopwatch::start() })),
    );
    let result = catch_unwind(AssertUnwindSafe(work));
    ROOM.set(outer.0);
    WORK.set(outer.1);
    LIMITS.set(outer.2);
    result.map_err(|panic| *panic.downcast().unwrap_or_else(|other| resume_unwind(other)))
}

/// Lets another thread end this one's work: from now on, [`within`] fails soon after `flag` is set.
pub fn stop_when(flag: Arc<AtomicBool>) {
    CANCELLED.set(Some(flag));
}

/// Counts memory that this thread has freed and taken.
#[inline]
pub fn record(freed: usize, taken: usize) {
    ROOM.set(ROOM.get().wrapping_add_unsigned(freed).wrapping_sub_unsigned(taken));
}

/// Counts work on about so many bytes, and ends it if the time or the memory is used up.
#[inline]
pub fn spend(bytes: usize) {
    let work = WORK.get().wrapping_sub_unsigned(bytes);
    WORK.set(work);
    if work | ROOM.get() < 0 {
        check();
    }
}

/// [`spend`] for a text, where short ones are common and bounded by other means.
#[inline]
pub fn spend_on_text(bytes: usize) {
    if bytes > LONG_TEXT {
        spend(bytes);
    }
}

/// Ends the work if the time or the memory is used up.
#[cold]
pub fn check() {
    let Some(Limits { memory, time, stopwatch }) = LIMITS.get() else { return WORK.set(UNLIMITED) };
    WORK.set(WORK_PER_LOOK);
    if ROOM.get() < 0 {
        exceed(memory as f64, "bytes of memory for one compile");
    } else if stopwatch.has_reached(time) {
        exceed(time.as_secs_f64(), "seconds for one compile");
    } else if CANCELLED
        .with_borrow(|flag| flag.as_ref().is_some_and(|it| it.load(Ordering::Relaxed)))
    {
        exceed(0.0, "steps after a compile is cancelled");
    }
}

/// Ends the work for having gone past a limit. This returns only outside [`within`], and in a
/// program that cannot unwind.
#[cold]
pub fn exceed(most: f64, what: &'static str) {
    // Destructors run on the way out, and must not unwind again.
    if cfg!(panic = "unwind") && !std::thread::panicking() && LIMITS.get().is_some() {
        resume_unwind(Box::new(Exceeded { most, what }));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_off_the_processor_counts_only_if_it_is_charged() {
        let limit = Duration::from_millis(50);
        let pause = |charged| {
            within(usize::MAX, limit, || {
                std::thread::sleep(limit);
                charge(charged);
            })
        };
        assert_eq!(pause(Duration::ZERO), Ok(()));
        assert_eq!(pause(limit).unwrap_err().what, "seconds for one compile");
    }

    #[test]
    fn endless_work_ends_with_the_limit_that_it_passes() {
        fn deeper(level: usize) -> usize {
            if level == usize::MAX { 0 } else { 1 + with_stack(|| deeper(level + 1)) }
        }
        let memory = within(16 << 20, Duration::MAX, || deeper(0)).unwrap_err();
        assert_eq!(memory.what, "bytes of memory for one compile");
        let time = within(usize::MAX, Duration::ZERO, || (0..u64::MAX).for_each(|_| spend(1)));
        assert_eq!(time.unwrap_err().what, "seconds for one compile");
        assert_eq!(within(1, Duration::MAX, || 7), Ok(7));
        stop_when(Arc::new(AtomicBool::new(true)));
        assert!(
            within(usize::MAX, Duration::MAX, || (0..u64::MAX).for_each(|_| spend(1))).is_err()
        );
    }
}
