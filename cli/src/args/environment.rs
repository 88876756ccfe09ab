//! The flags that say where the code is, and what stands in for its server.

use bunraku_model::Result;
use bunraku_project::{Project, ProjectOptions, Workspace};
use clap::Args;

use super::nodes::NodeArgs;
use super::{Common, pair};
use crate::commands::Context;

#[derive(Args)]
pub struct ProjectArgs {
    #[command(flatten)]
    pub node: NodeArgs,
    #[command(flatten)]
    environment: EnvironmentArgs,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "The environment")]
struct EnvironmentArgs {
    /// The environment's folder [default: the current one]
    #[arg(long, value_name = "DIR")]
    environment: Option<String>,
    /// The environment's name [default: its folder's]
    #[arg(long, value_name = "NAME")]
    environment_name: Option<String>,
    /// The main manifest: a file, a folder, or `-` for standard input
    #[arg(long, value_name = "PATH")]
    manifest: Option<String>,
    /// Code to use as the main manifest
    #[arg(short = 'e', long = "execute", value_name = "CODE", conflicts_with = "manifest")]
    #[arg(allow_hyphen_values = true)]
    code: Option<String>,
    /// The module path, in place of that in environment.conf, with `:` between folders
    #[arg(long, value_name = "DIRS", value_delimiter = ':')]
    modulepath: Option<Vec<String>>,
    /// What $basemodulepath stands for, with `:` between folders
    #[arg(long, value_name = "DIRS", value_delimiter = ':')]
    basemodulepath: Option<Vec<String>>,
    /// The global hiera.yaml
    #[arg(long, value_name = "FILE")]
    hiera_config: Option<String>,

    /// Read a path of the server from a local file or folder
    #[arg(long, value_name = "SERVER_PATH=PATH", value_parser = pair::<String>)]
    #[arg(help_heading = AWAY)]
    map: Vec<(String, String)>,
    /// Lay the files of a folder over the environment
    #[arg(long, value_name = "DIR", help_heading = AWAY)]
    overlay: Vec<String>,
    /// Set one of the server's settings, such as strict=warning
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair::<String>, help_heading = AWAY)]
    setting: Vec<(String, String)>,
    /// A last Hiera layer, for fakes: the folder's hiera.yaml, or else its YAML files
    #[arg(long, value_name = "DIR", help_heading = AWAY)]
    hiera_fallback: Option<String>,
    /// A private key for eyaml values, which the code itself cannot read; repeat it for several
    #[arg(long, value_name = "FILE", help_heading = AWAY)]
    eyaml_key: Vec<String>,
    /// Use stand-ins for encrypted and missing Hiera values, and list them
    #[arg(long, help_heading = AWAY)]
    placeholders: bool,
    /// A folder of Puppet-language functions that add to or replace any function
    #[arg(long, value_name = "DIR", help_heading = AWAY)]
    stubs: Vec<String>,
    /// A YAML file of fixed results for DNS names, commands and URLs
    #[arg(long, value_name = "FILE", help_heading = AWAY)]
    answers: Option<String>,
    /// Let generate() run programs
    #[arg(long, help_heading = AWAY)]
    allow_exec: bool,
}

const AWAY: &str = "Away from the server";

impl ProjectArgs {
    pub fn open(&self, context: &Context) -> Result<Workspace> {
        self.open_with(context, |_| {})
    }

    /// `adjust` sets the options that the command's own flags stand for.
    pub fn open_with(
        &self,
        context: &Context,
        adjust: impl FnOnce(&mut ProjectOptions),
    ) -> Result<Workspace> {
        let mut options = self.options(context.common);
        adjust(&mut options);
        let project = Project::open(&options)?;
        let nodes = self.node.options(&project, context.matches)?;
        Workspace::open(project, nodes)
    }

    pub fn options(&self, common: &Common) -> ProjectOptions {
        let flags = self.environment.clone();
        ProjectOptions {
            config: common.config_choice(),
            dialect: common.dialect,
            quiet: !common.verbose,
            environment: flags.environment,
            environment_name: flags.environment_name,
            manifest: flags.manifest,
            code: flags.code,
            modulepath: flags.modulepath,
            basemodulepath: flags.basemodulepath,
            hiera_config: flags.hiera_config,
            map: flags.map,
            overlay: flags.overlay,
            settings: flags.setting,
            hiera_fallback: flags.hiera_fallback,
            eyaml_keys: flags.eyaml_key,
            placeholders: flags.placeholders,
            stubs: flags.stubs,
            answers: flags.answers,
            allow_exec: flags.allow_exec,
            hidden: self.node.password_file().into_iter().collect(),
            ..ProjectOptions::default()
        }
    }
}
