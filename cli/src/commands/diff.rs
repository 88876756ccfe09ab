//! `bunraku diff`.

use bunraku_diff::{Diff, DiffOptions, Findings, Format, Ignore, Side};
use bunraku_model::{Dialect, Result};
use clap::{Args, ValueEnum};

use super::Context;
use crate::args::{FleetArgs, ProjectArgs};
use crate::{Status, output};

/// Shows what a change to the code does to the catalog of each node
#[derive(Args)]
#[command(after_help = "\
Examples:
  bunraku diff --facts facts/
  bunraku diff --facts facts/ --from origin/main --format markdown
  bunraku diff --facts facts/ --from . --from-dialect 7 --to-dialect 8

The exit status is 0 for no change, 2 for changes, and 1 if a compile fails or the call is wrong.")]
pub struct DiffArgs {
    /// The old side: a git revision, an environment, or a folder of catalogs [default: HEAD]
    #[arg(long, value_name = "SIDE")]
    from: Option<String>,
    /// The new side [default: the working tree]
    #[arg(long, value_name = "SIDE")]
    to: Option<String>,
    /// The form of the report
    #[arg(long, default_value = "text")]
    format: ReportFormat,
    /// Leave out resources, as in 'File[/tmp/*]', or attributes, as in 'File[*].owner'
    #[arg(long, value_name = "PATTERN")]
    ignore: Vec<Ignore>,
    /// Mask the values of a file or folder of secrets wherever they occur
    #[arg(long, value_name = "PATH")]
    mask: Vec<String>,
    /// The old side's installed modules, in place of those that git ignores
    #[arg(long, value_name = "DIRS", value_delimiter = ':')]
    from_modulepath: Option<Vec<String>>,
    /// The new side's installed modules, in place of those that git ignores
    #[arg(long, value_name = "DIRS", value_delimiter = ':')]
    to_modulepath: Option<Vec<String>>,
    /// The old side's version of the language
    #[arg(long, value_name = "DIALECT")]
    from_dialect: Option<Dialect>,
    /// The new side's version of the language; an upgrade to 8 drops the legacy facts
    #[arg(long, value_name = "DIALECT")]
    to_dialect: Option<Dialect>,
    #[command(flatten)]
    project: ProjectArgs,
    #[command(flatten)]
    fleet: FleetArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum ReportFormat {
    Text,
    Json,
    /// For a comment on a pull request
    Markdown,
    /// One self-contained page, with filters
    Html,
}

pub fn run(context: &Context, args: &DiffArgs) -> Result<Status> {
    let side = |place, dialect, modulepath| Side { place, dialect, modulepath };
    let options = DiffOptions {
        from: side(args.from.clone(), args.from_dialect, args.from_modulepath.clone()),
        to: side(args.to.clone(), args.to_dialect, args.to_modulepath.clone()),
        ignore: args.ignore.clone(),
        mask: args.mask.clone(),
    };
    let mut project = args.project.options(context.common);
    project.collect_exported = args.fleet.collect_exported;
    let diff = Diff::open(project, &options)?;
    let nodes = args.project.node.options(diff.project(), context.matches)?;
    let Findings { report, placeholders, warnings, .. } =
        diff.run(nodes, &args.fleet.selection()?, &context.workers)?;
    context.reporter.emit_tally(placeholders);
    context.reporter.emit_all(&warnings);

    output::print(report.render(match args.format {
        ReportFormat::Text => Format::Text {
            uses_color: context.reporter.uses_color(&std::io::stdout()),
            is_whole: context.common.verbose,
        },
        ReportFormat::Json => Format::Json,
        ReportFormat::Markdown => Format::Markdown,
        ReportFormat::Html => Format::Html,
    }))?;
    Ok(match (report.failures.is_empty(), report.changed_nodes.is_empty()) {
        (false, _) => Status::Failure,
        (true, false) => Status::Changes,
        (true, true) => Status::Success,
    })
}
