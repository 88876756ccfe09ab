//! Spreading work over threads.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use bunraku_model::{Result, error};

use crate::threads::spawn_helper;

/// A worker's stack. It is as large as the main thread's, so that few compiles have to grow it.
const STACK_BYTES: usize = 8 << 20;

/// Calls `work` with each index below `count`, on up to `threads` threads with this one among them.
///
/// Each thread has a `State` of its own.
pub fn for_each_index<State: Default>(
    count: usize,
    threads: usize,
    work: impl Fn(&mut State, usize) + Sync,
) {
    let next = AtomicUsize::new(0);
    let worker = || {
        let mut state = State::default();
        let indexes = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indexes.take_while(|index| *index < count).for_each(|index| work(&mut state, index));
    };
    thread::scope(|scope| {
        for _ in 1..threads.min(count) {
            // If the system refuses a thread, the others do its share.
            spawn_helper(scope, STACK_BYTES, worker);
        }
        worker();
    });
}

/// Turns a panic in `work` into an `internal` error, so that a bug costs one node or file.
pub fn catch_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        Err(error!(Internal, "bunraku has a bug: {text}"))
    })
}
