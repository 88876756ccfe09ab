//! `bunraku lookup`.

use bunraku_eval::lookup::{Answer, Query};
use bunraku_model::Value;
use bunraku_model::value::Map;
use bunraku_project::messages::explain;

use super::prelude::*;

/// Looks up a key in Hiera
#[derive(Args)]
#[command(after_help = "\
Examples:
  bunraku lookup ntp::servers --facts facts/web1.json --explain
  bunraku lookup users --merge deep --format json --node web1.example.com")]
pub struct LookupArgs {
    /// The key. Of several, the first that has a value is used
    #[arg(value_name = "KEY", required = true)]
    keys: Vec<String>,
    /// How to merge the levels' values [default: as lookup_options says, or else first]
    #[arg(long, value_name = "STRATEGY", value_parser = ["first", "unique", "hash", "deep"])]
    merge: Option<String>,
    /// In a deep merge, the prefix that removes an item or key
    #[arg(long, value_name = "PREFIX", allow_hyphen_values = true, requires = "merge")]
    knock_out_prefix: Option<String>,
    /// In a deep merge, sort the merged arrays
    #[arg(long, requires = "merge")]
    sort_merged_arrays: bool,
    /// In a deep merge, merge the hashes in arrays by position
    #[arg(long, requires = "merge")]
    merge_hash_arrays: bool,
    /// The value to print if there is none
    #[arg(long, value_name = "VALUE")]
    default: Option<String>,
    /// Show each level that was tried, and which one won
    #[arg(long)]
    explain: bool,
    /// Compile the node first, for a hierarchy that uses variables which the code sets
    #[arg(long)]
    compile: bool,
    /// The form of the value
    #[arg(long, default_value = "text", conflicts_with = "explain")]
    format: Format,
    #[command(flatten)]
    project: ProjectArgs,
}

pub fn run(context: &Context, args: &LookupArgs) -> Result<Status> {
    let query = Query { keys: args.keys.clone(), merge: merge(args)?, compile: args.compile };
    let outcome = args
        .project
        .open(context)?
        .ask(&context.workers, |within, node| within.lookup(node, &query));
    let Answer { value, explanations } = context.reporter.conclude(outcome)?;
    if args.explain {
        output::print(explain(&explanations))?;
    }
    let value = value.or_else(|missing| args.default.as_ref().map(Value::from).ok_or(missing))?;
    if !args.explain {
        output::print_value(&value, args.format)?;
    }
    Ok(Status::Success)
}

fn merge(args: &LookupArgs) -> Result<Value> {
    let options = [
        ("knockout_prefix", Value::from(args.knock_out_prefix.as_ref())),
        ("sort_merged_arrays", args.sort_merged_arrays.into()),
        ("merge_hash_arrays", args.merge_hash_arrays.into()),
    ];
    let options = options.into_iter().filter(|(_, value)| value.is_truthy());
    let mut options: Map = options.map(|(name, value)| (name.into(), value)).collect();
    match args.merge.as_deref() {
        strategy if options.is_empty() => Ok(strategy.into()),
        Some("deep") => {
            options.insert("strategy".into(), "deep".into());
            Ok(options.into())
        }
        _ => bail!(BadArgument, "the options of a deep merge need `--merge deep`"),
    }
}
