//! `bunraku install`.

use bunraku_install::{FACTERDB, InstallOptions, Installer};
use bunraku_model::{DiagnosticCode, Result};
use clap::Args;

use super::Context;
use crate::Status;

/// Downloads mostly wait, so more of them run at once than there are cores.
const LEAST_THREADS: usize = 8;

/// Installs the modules that a Puppetfile or .fixtures.yml names
#[derive(Args)]
pub struct InstallArgs {
    /// A control repository or a module, or such a file
    #[arg(default_value = ".")]
    path: String,
    /// The Forge to use in place of the file's. $FORGE_API_KEY is its key
    #[arg(long, value_name = "URL")]
    forge: Option<String>,
    /// What :control_branch stands for [default: the branch that is checked out]
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// Let the file read an environment variable
    #[arg(long = "env", value_name = "NAME")]
    variables: Vec<String>,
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
}

pub fn run(context: &Context, args: &InstallArgs) -> Result<Status> {
    let installer = Installer::new(InstallOptions {
        is_offline: args.offline,
        forge: args.forge.clone(),
        branch: args.branch.clone(),
        variables: args.variables.clone(),
        with_facterdb: (args.facterdb || args.no_facterdb).then_some(args.facterdb),
        facterdb: args.facterdb_from.clone(),
        dialect: context.common.dialect_at(&args.path)?,
        ..InstallOptions::default()
    })?;
    let mut workers = context.workers.clone();
    workers.threads = context.common.jobs.map_or(workers.threads.max(LEAST_THREADS), usize::from);
    let installed = installer.install(&args.path, &workers)?;
    context.reporter.emit_all(&installed.problems);
    context.reporter.status(DiagnosticCode::Summary, &installed.to_string());
    Ok(Status::failed_if(installed.has_failed()))
}
