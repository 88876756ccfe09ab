//! The arguments of `diff`.

use bunraku_model::Dialect;
use bunraku_model::diff::Ignore;
use clap::{Args, ValueEnum};

use super::{FleetArgs, NodeArgs, SiteArgs};

#[derive(Args)]
pub struct DiffArgs {
    /// The old side: a git revision, an environment, or a folder of catalogs [default: HEAD]
    #[arg(long, value_name = "SIDE")]
    pub from: Option<String>,
    /// The new side [default: the working tree]
    #[arg(long, value_name = "SIDE")]
    pub to: Option<String>,
    /// The form of the report
    #[arg(long, default_value = "text")]
    pub format: ReportFormat,
    /// Leave out resources, as in 'File[/tmp/*]', or attributes, as in 'File[*].owner'
    #[arg(long, value_name = "PATTERN")]
    pub ignore: Vec<Ignore>,
    /// Mask the values of a file or folder of secrets wherever they occur
    #[arg(long, value_name = "PATH")]
    pub mask: Vec<String>,
    /// The old side's installed modules, in place of those that git ignores
    #[arg(long, value_name = "DIRS", value_delimiter = ':')]
    pub from_modulepath: Option<Vec<String>>,
    /// The new side's installed modules, in place of those that git ignores
    #[arg(long, value_name = "DIRS", value_delimiter = ':')]
    pub to_modulepath: Option<Vec<String>>,
    /// The old side's version of the language
    #[arg(long, value_name = "DIALECT")]
    pub from_dialect: Option<Dialect>,
    /// The new side's version of the language; an upgrade to 8 drops the legacy facts
    #[arg(long, value_name = "DIALECT")]
    pub to_dialect: Option<Dialect>,
    #[command(flatten)]
    pub node: NodeArgs,
    #[command(flatten)]
    pub fleet: FleetArgs,
    #[command(flatten)]
    pub site: SiteArgs,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ReportFormat {
    Text,
    Json,
    /// For a comment on a pull request
    Markdown,
    /// One self-contained page, with filters
    Html,
}
