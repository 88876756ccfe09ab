//! `bunraku validate`.

use std::mem::ManuallyDrop;

use bunraku_eval::agent::{Cause, Reason, Verdict};
use bunraku_model::catalog::{Catalog, write_value};
use bunraku_model::{DiagnosticCode, Result, Value};
use bunraku_project::Validated;
use bunraku_project::messages::count;
use clap::{Args, ValueEnum};
use parking_lot::Mutex;

use super::Context;
use crate::args::{FleetArgs, ProjectArgs};
use crate::{Status, output};

/// Compiles each node, and checks that its agent would accept the catalog
#[derive(Args)]
#[command(after_help = "\
Examples:
  bunraku validate --facts facts/
  bunraku validate --node web1.example.com -e \"file { '/etc/motd': mode => 644 }\"")]
pub struct ValidateArgs {
    /// What to print on standard output. The faults go to standard error
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    project: ProjectArgs,
    #[command(flatten)]
    fleet: FleetArgs,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Format {
    /// Nothing
    #[default]
    Text,
    /// For each node a line with its automatic relationships, cycles and skipped checks
    Json,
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
            (args.format == Format::Json).then(|| json(&node.name, catalog, verdict))
        },
        |line| lines.lock().extend(line),
    )?;
    let mut lines = lines.into_inner();
    lines.sort_unstable();
    lines.into_iter().try_for_each(output::print)?;
    Ok(report(context, validated))
}

fn json(node: &str, catalog: &Catalog, verdict: &Verdict) -> Vec<u8> {
    let object = |entries: Vec<(&str, Value)>| {
        entries.into_iter().map(|(key, value)| (Value::from(key), value)).collect::<Value>()
    };
    let graph = &verdict.graph;
    let name = |resource: usize| Value::from(graph.reference(catalog, resource));
    let automatic =
        graph.edges().iter().filter(|edge| matches!(edge.cause, Cause::Automatic { .. }));
    let cycles = graph
        .cycles()
        .into_iter()
        .map(|cycle| cycle.members.into_iter().map(name).collect::<Value>());
    let skipped = verdict.skipped.iter().map(|skipped| {
        object(vec![
            ("resource", name(skipped.resource)),
            ("attribute", skipped.attribute.into()),
            ("reason", skipped.reason.as_str().into()),
        ])
    });
    let whole = object(vec![
        ("node", node.into()),
        (
            "automatic",
            automatic.map(|edge| Value::from(vec![name(edge.from), name(edge.to)])).collect(),
        ),
        ("cycles", cycles.collect()),
        ("skipped", skipped.collect()),
    ]);
    let mut line = Vec::new();
    write_value(&mut line, &whole);
    line.push(b'\n');
    line
}

fn report(context: &Context, validated: Validated) -> Status {
    let (reporter, failed) = (context.reporter, validated.summary.failures.total());
    reporter.emit_tally(validated.messages);
    reporter.emit_all(&validated.warnings);
    reporter.emit_tally(validated.summary.failures);
    for group in &validated.faults {
        reporter.emit_for(&group.item, &group.nodes);
    }
    let (nodes, refused) = (validated.summary.nodes, validated.refused);
    let states = [
        (nodes - failed - refused, "accepted"),
        (refused, "with faults"),
        (failed, "not compiled"),
    ];
    let states = states
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, state)| format!("{number} {state}"));
    let mut summary = format!("{}: {}", count(nodes, "node"), Vec::from_iter(states).join(", "));
    for (reason, number) in validated.skipped {
        let reason = match reason {
            Reason::Machine => "that only the machine can make",
            Reason::Deferred => "of Deferred values",
            Reason::Dialect => "whose rules in this dialect are not known",
        };
        summary += &format!("; skipped {} {reason}", count(number, "check"));
    }
    reporter.status(DiagnosticCode::Summary, &summary);
    Status::failed_if(failed + refused > 0)
}
