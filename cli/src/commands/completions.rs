//! `bunraku completions`.

use clap::CommandFactory;

use super::prelude::*;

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
    clap_complete::generate(args.shell, &mut crate::args::Cli::command(), "bunraku", &mut script);
    output::print(script).map(|()| Status::Success)
}
