//! Time as work uses it, which a busy machine does not stretch.

use std::cell::Cell;
use std::time::{Duration, Instant};

thread_local! {
    static WAITED: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// Measures the CPU time of the thread that starts it, and the waits that [`charge`] is told of.
#[derive(Clone, Copy, Debug)]
pub struct Stopwatch {
    started: Instant,
    used_before: Option<Duration>,
}

impl Stopwatch {
    /// Starts at zero.
    pub fn start() -> Stopwatch {
        Stopwatch { started: Instant::now(), used_before: used() }
    }

    /// Whether it has come to `limit`.
    pub fn has_reached(&self, limit: Duration) -> bool {
        // The wall clock is never behind, and reading it takes no system call.
        self.started.elapsed() >= limit
            && self.used_before.zip(used()).is_none_or(|(before, now)| now - before >= limit)
    }
}

/// Counts a wait, such as for a program, as work. That ends the work if its time is used up.
pub fn charge(wait: Duration) {
    WAITED.set(WAITED.get() + wait);
    crate::check();
}

/// All that this thread has used, if the system tells.
fn used() -> Option<Duration> {
    cfg_select! {
        unix => {
            let cpu = rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime);
            Some(Duration::try_from(cpu).ok()? + WAITED.get())
        }
        _ => None,
    }
}
