//! The `bunraku` command: arguments in, results out.
#![allow(rustdoc::broken_intra_doc_links, reason = "brackets in the help are no links")]

mod allocator;
mod args;
mod commands;
mod output;
mod reporter;
mod watch;

use std::process::ExitCode;
use std::sync::Arc;

use bunraku_eval::limits::Metered;
use bunraku_eval::threads::catch_panic;
use bunraku_project::fleet::Workers;
use clap::FromArgMatches;

use crate::allocator::BySize;
use crate::args::Cli;
use crate::commands::Context;
use crate::reporter::Reporter;

#[global_allocator]
static ALLOCATOR: Metered<BySize> = Metered(BySize);

/// How a command ended. The number is the exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Success = 0,
    /// The code or data has a fault, or the call is wrong.
    Failure = 1,
    /// `diff` found changes.
    Changes = 2,
}

impl Status {
    fn failed_if(has_failed: bool) -> Status {
        if has_failed { Status::Failure } else { Status::Success }
    }
}

fn main() -> ExitCode {
    allocator::keep_freed_memory();
    let parsed =
        args::matches().and_then(|matches| Ok((Cli::from_arg_matches(&matches)?, matches)));
    let status = match parsed {
        Ok((Cli { command, common }, matches)) => {
            let reporter = Arc::new(Reporter::new(&common));
            let workers = Workers { threads: common.threads(), progress: reporter.clone() };
            let matches = matches.subcommand().map_or(&matches, |(_, matches)| matches);
            let context = Context { common: &common, reporter: &reporter, workers, matches };
            let status = reporter.status_of(catch_panic(|| command.run(&context)));
            reporter.finish();
            status
        }
        // Clap would exit with 2, which `diff` uses for "there are changes".
        Err(error) => {
            let _ = error.print();
            Status::failed_if(error.use_stderr())
        }
    };
    ExitCode::from(status as u8)
}
