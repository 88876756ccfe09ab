//! The pause between two runs under `--watch`.

use bunraku_model::DiagnosticCode;
use bunraku_project::watch::Watch;

use crate::output;
use crate::reporter::Reporter;

/// Waits until `has_changed` says so. Gives `false` at once if nobody reads the output any more.
pub fn wait(reporter: &Reporter, watch: &Watch, has_changed: impl FnMut() -> bool) -> bool {
    let is_read = announce(reporter);
    if is_read {
        reporter.finish();
        watch.wait(has_changed);
    }
    is_read
}

/// Says that a run has ended, and tells whether anybody still reads the output.
pub fn announce(reporter: &Reporter) -> bool {
    !output::is_pipe_closed() && reporter.status(DiagnosticCode::Watching, "waiting for a change")
}
