//! `bunraku install`.

use bunraku_install::{FACTERDB, InstallOptions, Installer};

use super::prelude::*;

/// Installs the modules that a Puppetfile or .fixtures.yml names
#[derive(Args)]
pub struct InstallArgs {
    /// A control repository or a module, or such a file
    #[arg(default_value = ".")]
    path: String,
    /// Use only what is in the cache
    #[arg(long)]
    offline: bool,
    /// Put FacterDB into the cache [default: if there is a folder spec]
    #[arg(long)]
    with_facterdb: bool,
    /// Do without FacterDB
    #[arg(long, conflicts_with = "with_facterdb")]
    no_facterdb: bool,
    /// The git repository of FacterDB
    #[arg(long, value_name = "ADDRESS", default_value = FACTERDB)]
    facterdb_from: String,
    #[command(flatten)]
    fetch: FetchArgs,
}

pub fn run(context: &Context, args: &InstallArgs) -> Result<Status> {
    let installer = Installer::new(InstallOptions {
        is_offline: args.offline,
        with_facterdb: (args.with_facterdb || args.no_facterdb).then_some(args.with_facterdb),
        facterdb: args.facterdb_from.clone(),
        dialect: context.common.dialect_at(&args.path)?,
        ..args.fetch.options(context)
    })?;
    let installed = installer.install(&args.path)?;
    context.reporter.emit_all(&installed.problems);
    context.reporter.summary(&installed);
    Ok(Status::failed_if(installed.has_failed()))
}
