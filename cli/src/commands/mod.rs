//! One module for each command.

mod check;
mod compile;
mod diff;
mod explain;
mod parse;
mod questions;

use bunraku_model::Result;
use clap::{ArgMatches, CommandFactory};

use crate::args::{Cli, Command, Common};
use crate::report::Reporter;
use crate::{Status, files};

/// What every command is given.
pub struct Context<'a> {
    pub common: Common,
    pub reporter: &'a Reporter,
    /// The command's arguments as clap read them, with the position of each.
    pub matches: &'a ArgMatches,
}

pub fn run(cli: Cli, matches: &ArgMatches, reporter: &Reporter) -> Result<Status> {
    let matches = matches.subcommand().map_or(matches, |(_, matches)| matches);
    let context = Context { common: cli.common, reporter, matches };
    match cli.command {
        Command::Check(args) => check::run(&context, &args),
        Command::Parse(args) => parse::run(&context, &args),
        Command::Compile(args) => compile::run(&context, &args),
        Command::Diff(args) => diff::run(&context, &args),
        Command::Eval(args) => questions::eval(&context, &args),
        Command::Render(args) => questions::render(&context, &args),
        Command::Lookup(args) => questions::lookup(&context, &args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "bunraku", &mut script);
            files::print(script).map(|()| Status::Success)
        }
    }
}
