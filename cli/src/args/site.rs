//! The flags that say where the code is, and what stands in for its server.

use clap::Args;

use super::pair;

#[derive(Args, Clone)]
#[command(next_help_heading = "The environment")]
pub struct SiteArgs {
    /// The environment's folder [default: the current one]
    #[arg(long, value_name = "DIR")]
    pub environment: Option<String>,
    /// The environment's name [default: its folder's]
    #[arg(long, value_name = "NAME")]
    pub environment_name: Option<String>,
    /// The main manifest: a file, a folder, or `-` for standard input
    #[arg(long, value_name = "PATH")]
    pub manifest: Option<String>,
    /// Code to use as the main manifest
    #[arg(short = 'e', long = "execute", value_name = "CODE", conflicts_with = "manifest")]
    #[arg(allow_hyphen_values = true)]
    pub code: Option<String>,
    /// The module path, in place of that in environment.conf, with `:` between folders
    #[arg(long, value_name = "DIRS", value_delimiter = ':')]
    pub modulepath: Option<Vec<String>>,
    /// What $basemodulepath stands for, with `:` between folders
    #[arg(long, value_name = "DIRS", value_delimiter = ':')]
    pub basemodulepath: Option<Vec<String>>,
    /// The global hiera.yaml
    #[arg(long, value_name = "FILE")]
    pub hiera_config: Option<String>,

    /// Read a path of the server from a local file or folder
    #[arg(long, value_name = "SERVER_PATH=PATH", value_parser = pair::<String>)]
    #[arg(help_heading = AWAY)]
    pub map: Vec<(String, String)>,
    /// Lay the files of a folder over the environment
    #[arg(long, value_name = "DIR", help_heading = AWAY)]
    pub overlay: Vec<String>,
    /// Set one of the server's settings, such as strict=warning
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair::<String>, help_heading = AWAY)]
    pub setting: Vec<(String, String)>,
    /// A last Hiera layer, for fakes: the folder's hiera.yaml, or else its YAML files
    #[arg(long, value_name = "DIR", help_heading = AWAY)]
    pub hiera_fallback: Option<String>,
    /// The private key for eyaml values, which the code itself cannot read
    #[arg(long, value_name = "FILE", help_heading = AWAY)]
    pub eyaml_key: Option<String>,
    /// Use stand-ins for encrypted and missing Hiera values, and list them
    #[arg(long, help_heading = AWAY)]
    pub placeholders: bool,
    /// A folder of Puppet-language functions that add to or replace any function
    #[arg(long, value_name = "DIR", help_heading = AWAY)]
    pub stubs: Vec<String>,
    /// A YAML file of fixed results for DNS names and commands
    #[arg(long, value_name = "FILE", help_heading = AWAY)]
    pub answers: Option<String>,
    /// Let generate() run programs
    #[arg(long, help_heading = AWAY)]
    pub allow_exec: bool,
}

const AWAY: &str = "Away from the server";
