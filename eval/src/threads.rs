//! Threads that help the one that starts them.

use std::thread::{self, Scope};

/// Starts `work` on another core, if a thread can be had. The caller must be able to do without.
///
/// Linux often queues a new thread on the core of its parent, and parts the two only at its next
/// tick. That is a fifth of a short run, so the thread moves itself.
pub(crate) fn spawn_helper<'scope>(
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
