//! `bunraku eval`.

use bunraku_model::Result;
use bunraku_project::files;
use clap::Args;

use super::Context;
use crate::Status;
use crate::args::ProjectArgs;
use crate::output::{ValueFormat, print_value};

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
    format: ValueFormat,
    #[command(flatten)]
    project: ProjectArgs,
}

pub fn run(context: &Context, args: &EvalArgs) -> Result<Status> {
    let code = match &*args.expression {
        "-" => files::read_source("-", None)?.text().to_owned(),
        code => code.to_owned(),
    };
    let outcome = args
        .project
        .open(context)?
        .ask(&context.workers, |within, node| within.evaluate(node, &code));
    print_value(&context.reporter.conclude(outcome)?, args.format).map(|()| Status::Success)
}
