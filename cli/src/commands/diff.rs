//! `bunraku diff`.

use bunraku_diff::{Conclusion, Diff, DiffOptions, Findings, Format, Ignore, Report, Side};
use bunraku_model::Dialect;

use super::prelude::*;

/// Shows what a change to the code does to the catalog of each node
#[derive(Args)]
#[command(after_help = "\
Examples:
  bunraku diff --facts facts/
  bunraku diff --facts facts/ --from origin/main... --format markdown
  bunraku diff --facts facts/ --from . --from-dialect 7 --to-dialect 9

The exit status is 0 for no change, 2 for changes, and 1 if a node fails or the call is wrong.")]
pub struct DiffArgs {
    /// The old side: a git revision, REV... for the merge base, an environment, or stored catalogs [default: HEAD]
    #[arg(long, value_name = "SIDE")]
    from: Option<String>,
    /// The new side [default: the working tree]
    #[arg(long, value_name = "SIDE")]
    to: Option<String>,
    /// The form of the report
    #[arg(long, default_value = "text")]
    format: ReportFormat,
    /// Let a node that fails on the old side too, or only there, pass
    #[arg(long)]
    allow_old_failures: bool,
    /// Report again whenever a file is saved
    #[arg(long)]
    watch: bool,
    /// Compile nothing, and make one report of the JSON reports of shards
    #[arg(long, value_name = "FILE", num_args = 1..)]
    #[arg(conflicts_with_all = ["from", "to", "watch", "ignore", "mask", "facts", "nodes", "shard"])]
    merge: Vec<String>,
    /// Leave out resources, as in 'File[/tmp/*]', or attributes, as in 'File[*].owner'
    #[arg(long, value_name = "PATTERN")]
    ignore: Vec<Ignore>,
    /// Mask the values of a file or folder of secrets wherever they occur
    #[arg(long, value_name = "PATH")]
    mask: Vec<String>,
    /// Fetch the modules of each side's Puppetfile that the cache lacks
    #[arg(long)]
    install: bool,
    /// The old side's installed modules, in place of those that git ignores
    #[arg(long, value_name = "DIRS", value_delimiter = ':')]
    from_modulepath: Option<Vec<String>>,
    /// The new side's installed modules, in place of those that git ignores
    #[arg(long, value_name = "DIRS", value_delimiter = ':')]
    to_modulepath: Option<Vec<String>>,
    /// The old side's version of the language
    #[arg(long, value_name = "DIALECT")]
    from_dialect: Option<Dialect>,
    /// The new side's version of the language; an upgrade from 7 lists all that must change
    #[arg(long, value_name = "DIALECT")]
    to_dialect: Option<Dialect>,
    #[command(flatten)]
    project: ProjectArgs,
    #[command(flatten)]
    fleet: FleetArgs,
    #[command(flatten)]
    fetch: FetchArgs,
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
    if !args.merge.is_empty() {
        let parts = args.merge.iter().map(|file| Report::read(file));
        return print(context, args, &Report::merge(parts.collect::<Result<_>>()?)?);
    }
    let side = |place, dialect, modulepath| Side { place, dialect, modulepath };
    let options = DiffOptions {
        from: side(args.from.clone(), args.from_dialect, args.from_modulepath.clone()),
        to: side(args.to.clone(), args.to_dialect, args.to_modulepath.clone()),
        ignore: args.ignore.clone(),
        mask: args.mask.clone(),
        installs: args.install,
        modules: args.fetch.options(context),
        ..DiffOptions::default()
    };
    let mut project = args.project.options(context.common);
    args.fleet.adjust(&mut project, true);
    let nodes = |project: &_| args.project.node.options(project, context.matches);
    let (selection, workers) = (&args.fleet.selection()?, &context.workers);
    let tell = |Findings { report, placeholders, warnings, .. }| {
        context.reporter.emit_tally(placeholders);
        context.reporter.emit_all(&warnings);
        print(context, args, &report)
    };
    if !args.watch {
        let diff = Diff::open(project, &options)?;
        return tell(diff.run(nodes(diff.project())?, selection, workers)?);
    }
    let mut status = Status::Success;
    Diff::watch(project, &options, nodes, selection, workers, |findings| {
        status = context.reporter.status_of(findings.and_then(tell));
        watch::announce(context.reporter)
    })?;
    Ok(status)
}

fn print(context: &Context, args: &DiffArgs, report: &Report) -> Result<Status> {
    output::print(report.render(match args.format {
        ReportFormat::Text => Format::Text {
            uses_color: context.reporter.uses_color(&std::io::stdout()),
            is_whole: context.common.verbose,
        },
        ReportFormat::Json => Format::Json,
        ReportFormat::Markdown => Format::Markdown,
        ReportFormat::Html => Format::Html,
    }))?;
    Ok(match report.conclusion(args.allow_old_failures) {
        Conclusion::Failed => Status::Failure,
        Conclusion::Changed => Status::Changes,
        Conclusion::Unchanged => Status::Success,
    })
}
