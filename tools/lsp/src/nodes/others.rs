//! The catalogs of the whole fleet, for a node that collects from the others or asks about them.
//!
//! They take far longer than a keystroke. So they are those of the saved files, and come from a
//! thread that no edit cancels.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use bunraku_eval::threads::catch_panic;
use bunraku_model::Result;
use bunraku_primitives::allowance;
use bunraku_project::{Snapshot, Workspace};
use crossbeam_channel::{Receiver, Sender, bounded, unbounded};

use super::{STACK_BYTES, one_thread};
use crate::server::Event;

pub(super) struct Others {
    /// The latest catalogs, which are none at first.
    pub snapshot: Snapshot,
    pub is_known: bool,
    /// Whether a file may have been saved since they were last asked for.
    pub is_stale: bool,
    requests: Sender<()>,
    snapshots: Receiver<Result<Snapshot>>,
    is_dropped: Arc<AtomicBool>,
}

impl Others {
    /// The thread calls `open` when it is first asked, and tells `events` of each new snapshot.
    pub fn start(
        open: impl FnOnce() -> Result<Workspace> + Send + 'static,
        events: Sender<Event>,
    ) -> Others {
        let ((requests, asked), (results, snapshots)) = (bounded(1), unbounded());
        let is_dropped = Arc::<AtomicBool>::default();
        let flag = Arc::clone(&is_dropped);
        let work = move || {
            let Ok(()) = asked.recv() else { return };
            allowance::stop_when(flag);
            let send = |result| results.send(result).is_ok() && events.send(Event::Settled).is_ok();
            let workspace = match open() {
                Ok(workspace) => workspace,
                Err(fault) => {
                    send(Err(fault));
                    return;
                }
            };
            while send(catch_panic(|| Ok(workspace.compiler(&one_thread()).into_snapshot())))
                && asked.iter().any(|()| workspace.environments.refresh())
            {}
        };
        let _ = thread::Builder::new().stack_size(STACK_BYTES).spawn(work);
        let snapshot = Snapshot::default();
        Others { snapshot, is_known: false, is_stale: true, requests, snapshots, is_dropped }
    }

    /// Has the catalogs brought up to date with the saved files.
    pub fn request(&mut self) {
        if std::mem::take(&mut self.is_stale) {
            // If one request waits already, it serves.
            let _ = self.requests.try_send(());
        }
    }

    /// Takes in the newest snapshot, and tells whether there was one.
    pub fn take_in(&mut self) -> Result<bool> {
        let Some(newest) = self.snapshots.try_iter().last() else { return Ok(false) };
        (self.snapshot, self.is_known) = (newest?, true);
        Ok(true)
    }
}

impl Drop for Others {
    fn drop(&mut self) {
        self.is_dropped.store(true, Ordering::Relaxed);
    }
}
