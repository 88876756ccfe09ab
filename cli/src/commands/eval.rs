//! `bunraku eval`.

use super::prelude::*;

/// Prints the value of some code in a node's top scope
#[derive(Args)]
#[command(after_help = "\
Examples:
  bunraku eval 'versioncmp(\"1.10\", \"1.9\")'
  bunraku eval --facts facts/web1.json --format json '$facts[os]'")]
pub struct EvalArgs {
    /// Puppet code, or `-` for standard input
    #[arg(value_name = "CODE", allow_negative_numbers = true)]
    expression: String,
    /// The form of the value
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    project: ProjectArgs,
}

pub fn run(context: &Context, args: &EvalArgs) -> Result<Status> {
    let code = crate::args::text(&args.expression)?;
    let outcome = args
        .project
        .open(context)?
        .ask(&context.workers, |within, node| within.evaluate(node, &code));
    output::print_value(&context.reporter.conclude(outcome)?, args.format).map(|()| Status::Success)
}
