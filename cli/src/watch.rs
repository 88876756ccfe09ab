//! Waiting for files to change.
//!
//! This polls, since the files that matter are exactly those that the last run read or looked
//! for, wherever maps and symlinks put them.

use std::thread::sleep;
use std::time::{Duration, Instant};

use bunraku_model::DiagnosticCode;

use crate::output;
use crate::reporter::Reporter;

const SHORTEST_PAUSE: Duration = Duration::from_millis(50);
/// A pause is at least this many times as long as a look, which bounds the idle load.
const PAUSE_FACTOR: u32 = 15;

/// Waits until `has_changed` says so. Gives `false` at once if nobody reads the output any more.
pub fn wait(reporter: &Reporter, mut has_changed: impl FnMut() -> bool) -> bool {
    if output::is_pipe_closed()
        || !reporter.status(DiagnosticCode::Watching, "waiting for a change")
    {
        return false;
    }
    loop {
        let started = Instant::now();
        if has_changed() {
            return true;
        }
        sleep(SHORTEST_PAUSE.max(started.elapsed() * PAUSE_FACTOR));
    }
}
