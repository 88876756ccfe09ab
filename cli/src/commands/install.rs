//! `bunraku install`.

use bunraku_install::{FACTERDB, InstallOptions, Installer};
use bunraku_model::{DiagnosticCode, Result};
use clap::Args;

use super::Context;
use crate::Status;
use crate::args::FetchArgs;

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
    facterdb: bool,
    /// Do without FacterDB
    #[arg(long, conflicts_with = "facterdb")]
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
        with_facterdb: (args.facterdb || args.no_facterdb).then_some(args.facterdb),
        facterdb: args.facterdb_from.clone(),
        dialect: context.common.dialect_at(&args.path)?,
        ..args.fetch.options(context)
    })?;
    let installed = installer.install(&args.path)?;
    context.reporter.emit_all(&installed.problems);
    context.reporter.status(DiagnosticCode::Summary, &installed.to_string());
    Ok(Status::failed_if(installed.has_failed()))
}
