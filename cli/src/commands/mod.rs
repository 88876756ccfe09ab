//! One file for each command, with its arguments and its front end.
//!
//! The doc comments on the arguments are the text of `--help`.

use bunraku_model::Result;
use bunraku_project::fleet::Workers;
use clap::{ArgMatches, Subcommand};

use crate::Status;
use crate::args::Common;
use crate::reporter::Reporter;

mod check;
mod compile;
mod completions;
mod diff;
mod eval;
mod fmt;
mod install;
mod lint;
mod lookup;
mod lsp;
mod parse;
mod prelude;
mod query;
mod render;
mod test;
mod unused;
mod validate;

// The arguments of a command are set up only if it is called.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    Check(check::CheckArgs),
    Lint(lint::LintArgs),
    Fmt(fmt::FmtArgs),
    Parse(parse::ParseArgs),
    Compile(Box<compile::CompileArgs>),
    Validate(Box<validate::ValidateArgs>),
    Diff(Box<diff::DiffArgs>),
    Test(Box<test::TestArgs>),
    Eval(Box<eval::EvalArgs>),
    Render(Box<render::RenderArgs>),
    Lookup(Box<lookup::LookupArgs>),
    Query(Box<query::QueryArgs>),
    Install(install::InstallArgs),
    Lsp(Box<lsp::LspArgs>),
    Unused(Box<unused::UnusedArgs>),
    Completions(completions::CompletionsArgs),
}

/// What every command is given.
pub struct Context<'a> {
    pub common: &'a Common,
    pub reporter: &'a Reporter,
    pub workers: Workers,
    /// The command's arguments as clap read them, with the position of each.
    pub matches: &'a ArgMatches,
}

impl Command {
    pub fn run(&self, context: &Context) -> Result<Status> {
        match self {
            Command::Check(args) => check::run(context, args),
            Command::Lint(args) => lint::run(context, args),
            Command::Fmt(args) => fmt::run(context, args),
            Command::Parse(args) => parse::run(context, args),
            Command::Compile(args) => compile::run(context, args),
            Command::Validate(args) => validate::run(context, args),
            Command::Diff(args) => diff::run(context, args),
            Command::Test(args) => test::run(context, args),
            Command::Eval(args) => eval::run(context, args),
            Command::Render(args) => render::run(context, args),
            Command::Lookup(args) => lookup::run(context, args),
            Command::Query(args) => query::run(context, args),
            Command::Install(args) => install::run(context, args),
            Command::Lsp(args) => lsp::run(context, args),
            Command::Unused(args) => unused::run(context, args),
            Command::Completions(args) => completions::run(args),
        }
    }
}
