//! `bunraku check`.

use std::io::IsTerminal;

use bunraku_check::{Checked, Checker};
use bunraku_model::{DiagnosticCode, Result};
use bunraku_project::messages::count;
use clap::Args;

use super::Context;
use crate::args::{FileArgs, MessageFormat};
use crate::{Status, watch};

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
    let (errors, all) = (checked.errors(), checked.messages.len());
    // A quiet success suits hooks and scripts.
    if context.common.message_format == MessageFormat::Human
        && checked.files > 0
        && (all > 0 || is_watched || std::io::stderr().is_terminal())
    {
        let (files, warnings) = (count(checked.files, "file"), count(all - errors, "warning"));
        let summary = format!("checked {files}: {}, {warnings}", count(errors, "error"));
        context.reporter.status(DiagnosticCode::Summary, &summary);
    }
    Status::failed_if(errors > 0)
}
