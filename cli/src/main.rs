//! The `bunraku` command: arguments, terminal output, git and watching.

mod allocator;
mod args;
mod commands;
mod files;
mod git;
mod nodes;
mod report;
mod site;
mod values;
mod watch;

use std::process::ExitCode;

use bunraku_eval::fleet::catch_panic;
use bunraku_eval::limits::Metered;
use clap::{CommandFactory, FromArgMatches};

use crate::allocator::BySize;
use crate::args::Cli;
use crate::report::Reporter;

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
    let parsed = Cli::command()
        .try_get_matches()
        .and_then(|matches| Ok((Cli::from_arg_matches(&matches)?, matches)));
    let status = match parsed {
        Ok((cli, matches)) => {
            let reporter = Reporter::new(&cli.common);
            catch_panic(|| commands::run(cli, &matches, &reporter)).unwrap_or_else(|error| {
                reporter.emit(&error);
                Status::Failure
            })
        }
        // Clap would exit with 2, which `diff` uses for "there are changes".
        Err(error) => {
            let _ = error.print();
            Status::failed_if(error.use_stderr())
        }
    };
    ExitCode::from(status as u8)
}
