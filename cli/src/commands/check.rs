//! `bunraku check`.

use bunraku_check::{Checked, Checker};

use super::prelude::*;

/// Parses and validates manifests, templates and Hiera data
#[derive(Args)]
#[command(after_help = "\
Examples:
  bunraku check .
  bunraku check --watch site/profile
  git show HEAD:manifests/site.pp | bunraku check -")]
pub struct CheckArgs {
    #[command(flatten)]
    files: FileArgs,
    /// Check again whenever a file is saved
    #[arg(long)]
    watch: bool,
}

pub fn run(context: &Context, args: &CheckArgs) -> Result<Status> {
    let common = context.common;
    let (selection, dialect) = args.files.open(&common.config_choice(), common.dialect)?;
    let mut checker = Checker::new(selection, dialect);
    if !args.watch {
        return Ok(report(context, &checker.check(&context.workers), false));
    }
    loop {
        let status = report(context, &checker.recheck(&context.workers), true);
        if !watch::wait(context.reporter, &checker.watch(), || checker.has_changed()) {
            return Ok(status);
        }
    }
}

fn report(context: &Context, checked: &Checked, is_watched: bool) -> Status {
    context.reporter.emit_all(&checked.messages);
    let is_notable = is_watched || !checked.messages.is_empty();
    if checked.files > 0 && context.reporter.wants_summary(is_notable) {
        context.reporter.summary(checked);
    }
    Status::failed_if(checked.errors() > 0)
}
