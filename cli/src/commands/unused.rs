//! `bunraku unused`.

use std::mem::ManuallyDrop;

use super::prelude::*;

/// Lists the code, files and Hiera keys of the repository that no node uses
#[derive(Args)]
#[command(after_help = "Example:\n  bunraku unused --facts facts/ site-modules/ data/")]
pub struct UnusedArgs {
    /// Report only on these files and folders
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// The form of the list
    #[arg(long, default_value = "text")]
    format: Format,
    /// Answer even if nodes fail, although they may use what is listed
    #[arg(long)]
    keep_going: bool,
    #[command(flatten)]
    project: ProjectArgs,
    #[command(flatten)]
    fleet: FleetArgs,
}

pub fn run(context: &Context, args: &UnusedArgs) -> Result<Status> {
    let (reporter, selection) = (context.reporter, args.fleet.selection()?);
    let workspace = ManuallyDrop::new(
        args.project.open_with(context, |options| args.fleet.adjust(options, true))?,
    );
    let survey = bunraku_unused::find(&workspace, &args.paths, &selection, &context.workers)?;
    let report = match args.keep_going {
        true => Ok(survey.report_despite_failures().clone()),
        false => survey.report().cloned(),
    };
    reporter.emit_all(&survey.warnings);
    reporter.emit_tally(survey.summary.failures);
    let report = report.map_err(|error| error.hint("fix them, or pass `--keep-going`"))?;
    output::print(match args.format {
        Format::Text => report.to_string(),
        Format::Json => report.to_json(),
    })?;
    reporter.summary(report.summary());
    Ok(Status::Success)
}
