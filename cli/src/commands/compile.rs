//! `bunraku compile`.

use std::mem::ManuallyDrop;

use bunraku_eval::node::Node;
use bunraku_eval::{Outcome, SiteCatalog};
use bunraku_model::catalog::Catalog;
use bunraku_project::Workspace;
use bunraku_project::watch::Watch;

use super::prelude::*;

/// Room for a typical catalog, so that the buffer seldom moves.
const CATALOG_BYTES: usize = 1 << 20;

/// Compiles the catalog of one node, or of each node of a fleet
#[derive(Args)]
#[command(after_help = "\
Examples:
  bunraku compile --facts facts/web1.json > catalog.json
  bunraku compile --node web1.example.com -e 'include ntp'
  bunraku compile --facts facts/ --out catalogs/ --where os.family=Debian")]
pub struct CompileArgs {
    /// Compile every selected node, and write NODE.json for each into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<String>,
    /// Print the environment catalog of dialect 4.5: which component runs on which node
    #[arg(long = "site", conflicts_with_all = ["out", "node", "facts"])]
    is_site: bool,
    /// Compile again whenever a file is saved
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    project: ProjectArgs,
    #[command(flatten)]
    fleet: FleetArgs,
}

pub fn run(context: &Context, args: &CompileArgs) -> Result<Status> {
    let open = || {
        args.project.open_with(context, |options| {
            args.fleet.adjust(options, args.out.is_some());
            options.is_watched = args.watch;
        })
    };
    let mut workspace = open()?;
    if !args.watch {
        // The process is about to end, and freeing what was parsed would only delay that.
        return compile(context, args, &ManuallyDrop::new(workspace));
    }
    let mut stamps = workspace.stamps();
    loop {
        let status = context.reporter.status_of(compile(context, args, &workspace));
        let paths = Watch::of(workspace.paths());
        let has_changed = || {
            let followed = workspace.follow(&mut stamps, open);
            followed.inspect_err(|error| context.reporter.emit(error)).unwrap_or(false)
        };
        if !watch::wait(context.reporter, &paths, has_changed) {
            return Ok(status);
        }
    }
}

fn compile(context: &Context, args: &CompileArgs, workspace: &Workspace) -> Result<Status> {
    let Context { workers, reporter, .. } = context;
    match &args.out {
        Some(folder) => {
            let written = workspace.write_catalogs(folder, &args.fleet.selection()?, workers)?;
            let (summary, has_failed) = (written.to_string(), written.summary.failures.total() > 0);
            reporter.emit_tally(written.messages);
            reporter.emit_all(&written.warnings);
            reporter.emit_tally(written.summary.failures);
            reporter.summary(summary);
            Ok(Status::failed_if(has_failed))
        }
        None if args.fleet.selects() => {
            bail!(BadArgument, "`--nodes`, `--where` and `--shard` need `--out DIR`")
        }
        None if args.is_site => {
            let outcome = workspace.environments.of(&Node::default())?.compile_site();
            print(context, args, workspace.environments.conclude(outcome), SiteCatalog::write_json)
        }
        None => print(context, args, workspace.compile_one(workers), Catalog::write_json),
    }
}

fn print<T>(
    context: &Context,
    args: &CompileArgs,
    outcome: Outcome<T>,
    write: fn(&T, &mut Vec<u8>),
) -> Result<Status> {
    let catalog = context.reporter.conclude(outcome)?;
    let mut json = Vec::with_capacity(CATALOG_BYTES);
    write(&catalog, &mut json);
    json.push(b'\n');
    if !args.watch {
        std::mem::forget(catalog);
    }
    output::print(json).map(|()| Status::Success)
}
