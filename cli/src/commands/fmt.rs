//! `bunraku fmt`.

use bunraku_project::messages::count;

use super::prelude::*;

/// Rewrites manifests in the style guide's layout
#[derive(Args)]
#[command(after_help = "\
Examples:
  bunraku fmt
  bunraku fmt --check site/profile
  bunraku fmt - < manifests/site.pp")]
pub struct FmtArgs {
    #[command(flatten)]
    files: FileArgs,
    /// Write nothing, and fail with an error for each file that would change
    #[arg(long)]
    check: bool,
    /// Write nothing, print the changes as a diff, and fail if there are any
    #[arg(long)]
    diff: bool,
}

pub fn run(context: &Context, args: &FmtArgs) -> Result<Status> {
    let (common, writes) = (context.common, !args.check && !args.diff);
    let (selection, dialect) = args.files.open(&common.config_choice(), common.dialect)?;
    let result = selection.reformat(dialect, writes, &context.workers);
    context.reporter.emit_all(&result.messages);
    for change in &result.changes {
        match args.diff {
            true => output::print(change.diff())?,
            false if args.check => context.reporter.emit(&change.diagnostic()),
            false => {}
        }
    }
    match &result.output {
        Some(text) if writes => output::print(text)?,
        _ if context.reporter.wants_summary(args.check && !result.changes.is_empty()) => {
            let (changed, all) = (result.changes.len(), count(result.files, "file"));
            let verb = if writes { "formatted" } else { "would format" };
            context.reporter.summary(format!("{verb} {changed} of {all}"));
        }
        _ => {}
    }
    Ok(Status::failed_if(result.has_failed() || !writes && !result.changes.is_empty()))
}
