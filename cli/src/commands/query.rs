//! `bunraku query`.

use bunraku_model::catalog::write_value;

use super::prelude::*;

/// Asks the fleet what its PuppetDB would answer once every node has run this code
#[derive(Args)]
#[command(after_help = "\
Examples:
  bunraku query --facts facts/ 'resources[certname] { type = \"Class\" and title = \"Ntp\" }'
  bunraku query --format json 'inventory[facts.os.family, count()] { group by facts.os.family }'")]
pub struct QueryArgs {
    /// PQL, an AST in JSON, or `-` for standard input
    #[arg(value_name = "QUERY")]
    query: String,
    /// The form of the rows: a table, or an array of objects as PuppetDB gives it
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    project: ProjectArgs,
    #[command(flatten)]
    fleet: FleetArgs,
}

pub fn run(context: &Context, args: &QueryArgs) -> Result<Status> {
    let query = crate::args::text(&args.query)?;
    let workspace = args.project.open_with(context, |options| {
        args.fleet.adjust(options, true);
        options.collect_exported = true;
    })?;
    let rows = workspace.query(
        query.trim_start_matches('\u{feff}'),
        &args.fleet.selection()?,
        &context.workers,
    );
    let rows = context.reporter.conclude(rows)?;
    let mut text = Vec::new();
    match args.format {
        Format::Text => text.extend(bunraku_query::table(&rows).bytes()),
        Format::Json => {
            write_value(&mut text, &rows);
            text.push(b'\n');
        }
    }
    output::print(text).map(|()| Status::Success)
}
