//! The command line. The doc comments here are the text of `--help`.
#![allow(rustdoc::broken_intra_doc_links, reason = "brackets in the help are no links")]

mod diff;
#[cfg(feature = "ldap")]
mod ldap;
mod nodes;
mod questions;
mod site;

use std::num::NonZeroUsize;

use bunraku_model::Dialect;
use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum};
pub use diff::{DiffArgs, ReportFormat};
#[cfg(feature = "ldap")]
pub use ldap::LdapArgs;
pub use nodes::{FleetArgs, NodeArgs, SourceArgs};
pub use questions::{EvalArgs, LookupArgs, RenderArgs, ValueFormat};
pub use site::SiteArgs;

/// Checks Puppet code and compiles catalogs, with no Ruby or server installed
#[derive(Parser)]
#[command(
    name = "bunraku",
    version,
    after_help = "\
Examples:
  bunraku check .
  bunraku compile --facts facts/web1.json
  bunraku lookup ntp::servers --facts facts/web1.json --explain
  bunraku diff --facts facts/ --from origin/main

A bunraku.toml at the repository's root can hold the flags that a team always passes."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Common {
    /// The version of the language: 8 (the default), 7, 4.5, 3.2 or 0.16
    #[arg(long, global = true)]
    pub dialect: Option<Dialect>,
    /// The form of the messages on standard error
    #[arg(long, global = true, value_name = "FORMAT", default_value = "human")]
    pub message_format: MessageFormat,
    /// When to use colour; `auto` respects NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
    /// Also show what `info()` and `debug()` log
    #[arg(long, short, global = true)]
    pub verbose: bool,
    /// How many threads to use [default: one for each core]
    #[arg(long, short, global = true, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Read this file in place of the repository's bunraku.toml
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<String>,
    /// Read no bunraku.toml
    #[arg(long, global = true, conflicts_with = "config")]
    pub no_config: bool,
}

impl Common {
    pub fn threads(&self) -> usize {
        self.jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum MessageFormat {
    /// With source lines and hints
    Human,
    /// One JSON object a line
    Json,
    /// Annotations for GitHub Actions
    Github,
}

#[derive(Subcommand)]
pub enum Command {
    /// Parses and validates manifests, templates and Hiera data
    #[command(after_help = "\
Examples:
  bunraku check .
  bunraku check --watch site/profile
  git show HEAD:manifests/site.pp | bunraku check -")]
    Check(CheckArgs),
    /// Prints the syntax tree of a manifest or EPP template, or another stage of reading it
    #[command(after_help = "\
Examples:
  bunraku parse manifests/site.pp
  echo 'notice(1 + 2)' | bunraku parse --format json -")]
    Parse(ParseArgs),
    /// Compiles the catalog of one node, or of each node of a fleet
    #[command(after_help = "\
Examples:
  bunraku compile --facts facts/web1.json > catalog.json
  bunraku compile --node web1.example.com -e 'include ntp'
  bunraku compile --facts facts/ --out catalogs/ --where os.family=Debian")]
    Compile(Box<CompileArgs>),
    /// Shows what a change to the code does to the catalog of each node
    #[command(after_help = "\
Examples:
  bunraku diff --facts facts/
  bunraku diff --facts facts/ --from origin/main --format markdown
  bunraku diff --facts facts/ --from . --from-dialect 7 --to-dialect 8

The exit status is 0 for no change, 2 for changes, and 1 if a compile fails or the call is wrong.")]
    Diff(Box<DiffArgs>),
    /// Prints the value of some code in a node's top scope
    #[command(after_help = "\
Examples:
  bunraku eval 'versioncmp(\"1.10\", \"1.9\")'
  bunraku eval --facts facts/web1.json --format json '$facts[os]'")]
    Eval(Box<EvalArgs>),
    /// Renders an EPP or ERB template
    #[command(after_help = "\
Examples:
  bunraku render motd.epp --value owner=ops
  bunraku render ntp/ntp.conf.erb --values values.yaml --facts facts/web1.json")]
    Render(Box<RenderArgs>),
    /// Looks up a key in Hiera
    #[command(after_help = "\
Examples:
  bunraku lookup ntp::servers --facts facts/web1.json --explain
  bunraku lookup users --merge deep --format json --node web1.example.com")]
    Lookup(Box<LookupArgs>),
    /// Prints a script that completes bunraku's arguments in a shell
    #[command(after_help = "\
Example:
  bunraku completions bash > ~/.local/share/bash-completion/completions/bunraku")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct CheckArgs {
    /// Files and folders, or `-` for standard input
    #[arg(value_name = "PATH", default_value = ".")]
    pub paths: Vec<String>,
    /// The name of standard input in messages; its ending tells the kind of file
    #[arg(long, value_name = "NAME")]
    pub stdin_name: Option<String>,
    /// Check again whenever a file is saved
    #[arg(long)]
    pub watch: bool,
}

#[derive(Args)]
pub struct ParseArgs {
    /// A manifest, a template whose name ends in .epp, or `-` for standard input
    pub file: String,
    /// The name of standard input in messages; its ending tells the kind of file
    #[arg(long, value_name = "NAME")]
    pub stdin_name: Option<String>,
    /// The form of the tree, as in `puppet parser dump`
    #[arg(long, default_value = "pn", conflicts_with = "stage")]
    pub format: TreeFormat,
    /// Show what one stage of the compiler makes of the file
    #[arg(long)]
    pub stage: Option<Stage>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum TreeFormat {
    Pn,
    Json,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Stage {
    Tokens,
    Tree,
    Model,
}

#[derive(Args)]
pub struct CompileArgs {
    /// Compile every selected node, and write NODE.json for each into this folder
    #[arg(long, value_name = "DIR")]
    pub out: Option<String>,
    /// Print the environment catalog of dialect 4.5: which component runs on which node
    #[arg(long = "site", conflicts_with_all = ["out", "node", "facts"])]
    pub is_site: bool,
    /// Compile again whenever a file is saved
    #[arg(long)]
    pub watch: bool,
    #[command(flatten)]
    pub node: NodeArgs,
    #[command(flatten)]
    pub fleet: FleetArgs,
    #[command(flatten)]
    pub site: SiteArgs,
}

/// Splits `NAME=VALUE`.
fn pair<K: std::str::FromStr<Err: ToString>>(text: &str) -> Result<(K, String), String> {
    let pair = text.split_once('=').filter(|(name, _)| !name.is_empty());
    let (name, value) = pair.ok_or("expected two parts with `=` between them")?;
    Ok((name.parse().map_err(|error: K::Err| error.to_string())?, value.to_owned()))
}

#[test]
fn the_arguments_are_consistent() {
    <Cli as clap::CommandFactory>::command().debug_assert();
}
