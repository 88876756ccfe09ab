//! Spreading work over threads.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use bunraku_eval::threads::spawn_helper;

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

/// Hears how far the work on a fleet has come, as a progress bar does.
pub trait Progress: Send + Sync {
    /// A stage of so many steps starts.
    fn begin(&self, _stage: &'static str, _steps: usize) {}
    /// One step is done, on any thread.
    fn step(&self) {}
    /// The stage is over.
    fn end(&self) {}
}

/// Nobody listens.
impl Progress for () {}

/// The threads that work on a fleet. The default is one for each core, and no listener.
#[derive(Clone)]
pub struct Workers {
    /// How many threads to use.
    pub threads: usize,
    /// Who hears of their progress.
    pub progress: Arc<dyn Progress>,
}

impl Default for Workers {
    fn default() -> Workers {
        let threads = thread::available_parallelism().map_or(1, usize::from);
        Workers { threads, progress: Arc::new(()) }
    }
}
