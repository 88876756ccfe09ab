//! `bunraku validate`.

use std::mem::ManuallyDrop;

use bunraku_project::verdict_as_json;
use parking_lot::Mutex;

use super::prelude::*;

/// Compiles each node, and checks that its agent would accept the catalog
#[derive(Args)]
#[command(after_help = "\
Examples:
  bunraku validate --facts facts/
  bunraku validate --node web1.example.com -e \"file { '/etc/motd': mode => 644 }\"")]
pub struct ValidateArgs {
    /// With `json`, print a line for each node with its automatic relationships, cycles and skipped checks
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    project: ProjectArgs,
    #[command(flatten)]
    fleet: FleetArgs,
}

pub fn run(context: &Context, args: &ValidateArgs) -> Result<Status> {
    let workspace = ManuallyDrop::new(args.project.open_with(context, |options| {
        args.fleet.adjust(options, true);
    })?);
    let lines = Mutex::new(Vec::new());
    let validated = workspace.validate(
        &args.fleet.selection()?,
        &context.workers,
        |node, catalog, verdict| {
            (args.format == Format::Json).then(|| verdict_as_json(node, catalog, verdict))
        },
        |line| lines.lock().extend(line),
    )?;
    let mut lines = lines.into_inner();
    lines.sort_unstable();
    lines.into_iter().try_for_each(output::print)?;
    let (reporter, summary) = (context.reporter, validated.to_string());
    let status = Status::failed_if(validated.has_failed());
    reporter.emit_tally(validated.messages);
    reporter.emit_all(&validated.warnings);
    reporter.emit_tally(validated.summary.failures);
    validated.faults.iter().for_each(|group| _ = reporter.emit_for(&group.item, &group.nodes));
    reporter.summary(summary);
    Ok(status)
}
