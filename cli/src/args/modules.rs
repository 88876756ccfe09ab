//! The flags that say where modules come from.

use bunraku_install::InstallOptions;
use clap::Args;

use crate::commands::Context;

#[derive(Args)]
#[command(next_help_heading = "Fetching modules")]
pub struct FetchArgs {
    /// The Forge to use in place of the file's. $FORGE_API_KEY is its key
    #[arg(long, value_name = "URL")]
    forge: Option<String>,
    /// What :control_branch stands for [default: the branch that is checked out]
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// Let the Puppetfile read an environment variable, or give it a value there
    #[arg(long = "env", value_name = "NAME[=VALUE]")]
    variables: Vec<String>,
}

impl FetchArgs {
    pub fn options(&self, context: &Context) -> InstallOptions {
        let default = InstallOptions::default();
        InstallOptions {
            threads: context.common.jobs.map_or(default.threads, usize::from),
            progress: context.workers.progress.clone(),
            forge: self.forge.clone(),
            branch: self.branch.clone(),
            variables: super::variables(&self.variables).collect(),
            ..default
        }
    }
}
