//! The arguments that commands share. The doc comments here are the text of `--help`.

mod environment;
mod files;
mod help;
#[cfg(feature = "ldap")]
mod ldap;
mod modules;
mod nodes;

use std::num::NonZeroUsize;

use bunraku_model::{Diagnostic, Dialect};
use bunraku_project::config::{Config, ConfigChoice};
use bunraku_project::files::{absolute, read_source};
use clap::{Args, ColorChoice, Parser, ValueEnum};
pub use environment::ProjectArgs;
pub use files::FileArgs;
pub use help::matches;
pub use modules::FetchArgs;
pub use nodes::FleetArgs;

use crate::commands::Command;

/// Checks, tests and compiles Puppet code, with no Ruby or server installed
#[derive(Parser)]
#[command(
    name = "bunraku",
    version,
    after_help = "\
Examples:
  bunraku install && bunraku test
  bunraku lint --fix .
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
    /// The version of the language: 9, openvox8, 8 (the default), 7, 4.5, 3.2 or 0.16
    #[arg(long, global = true)]
    pub dialect: Option<Dialect>,
    /// The form of the messages on standard error
    #[arg(long, global = true, value_name = "FORMAT", default_value = "human")]
    pub message_format: MessageFormat,
    /// When to use colour; `auto` respects NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
    /// Also show what `info()` and `debug()` log, and all of a diff in text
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

    pub fn config_choice(&self) -> ConfigChoice {
        let default = if self.no_config { ConfigChoice::None } else { ConfigChoice::Nearest };
        self.config.clone().map_or(default, ConfigChoice::File)
    }

    /// The dialect of the flag, or else of the `bunraku.toml` that governs a path.
    pub fn dialect_at(&self, path: &str) -> Result<Dialect, Diagnostic> {
        Config::load(&self.config_choice(), &absolute(path))?.dialect(self.dialect)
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
    /// One SARIF document at the end, for code scanning
    Sarif,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

/// An argument's own text, or for `-` that of standard input.
pub fn text(given: &str) -> Result<String, Diagnostic> {
    Ok(if given == "-" { read_source("-", None)?.text().to_owned() } else { given.to_owned() })
}

/// The values of `--env`, where a name alone stands for the variable of this process.
pub fn variables(given: &[String]) -> impl Iterator<Item = (String, String)> {
    given
        .iter()
        .filter_map(|it| pair(it).ok().or_else(|| Some((it.clone(), std::env::var(it).ok()?))))
}

/// Splits `NAME=VALUE`.
pub fn pair<K: std::str::FromStr<Err: ToString>>(text: &str) -> Result<(K, String), String> {
    let pair = text.split_once('=').filter(|(name, _)| !name.is_empty());
    let (name, value) = pair.ok_or("expected two parts with `=` between them")?;
    Ok((name.parse().map_err(|error: K::Err| error.to_string())?, value.to_owned()))
}
