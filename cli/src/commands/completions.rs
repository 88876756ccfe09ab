//! `bunraku completions`.

use bunraku_model::Result;
use clap::{Args, CommandFactory};

use crate::args::Cli;
use crate::{Status, output};

/// Prints a script that completes bunraku's arguments in a shell
#[derive(Args)]
#[command(after_help = "\
Example:
  bunraku completions bash > ~/.local/share/bash-completion/completions/bunraku")]
pub struct CompletionsArgs {
    /// The shell
    shell: clap_complete::Shell,
}

pub fn run(args: &CompletionsArgs) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "bunraku", &mut script);
    output::print(script).map(|()| Status::Success)
}
