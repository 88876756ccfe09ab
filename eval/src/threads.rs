//! Threads that help the one that starts them, and work that may panic.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread::{self, Scope};

use bunraku_model::{Result, error};

/// Starts `work` on another core, if a thread can be had. The caller must be able to do without.
///
/// Linux often queues a new thread on the core of its parent, and parts the two only at its next
/// tick. That is a fifth of a short run, so the thread moves itself.
pub fn spawn_helper<'scope>(
    scope: &'scope Scope<'scope, '_>,
    stack_bytes: usize,
    work: impl FnOnce() + Send + 'scope,
) {
    #[cfg(target_os = "linux")]
    let work = {
        let parent = rustix::thread::sched_getcpu();
        move || {
            let _ = leave_core(parent);
            work();
        }
    };
    let _ = thread::Builder::new().stack_size(stack_bytes).spawn_scoped(scope, work);
    // If it waits behind this thread, it can move now.
    thread::yield_now();
}

/// Moves this thread if it is on `core`, and leaves it as free to move as it was.
#[cfg(target_os = "linux")]
fn leave_core(core: usize) -> rustix::io::Result<()> {
    use rustix::thread::{sched_getaffinity, sched_getcpu, sched_setaffinity};

    if sched_getcpu() != core {
        return Ok(());
    }
    // This fails on a machine with more cores than a set can hold.
    let allowed = sched_getaffinity(None)?;
    let mut others = allowed;
    others.unset(core);
    sched_setaffinity(None, &others)?;
    sched_setaffinity(None, &allowed)
}

/// Turns a panic in `work` into an `internal` error, so that a bug costs one node or file.
pub fn catch_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        Err(error!(Internal, "bunraku has a bug: {text}"))
    })
}
