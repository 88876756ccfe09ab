//! The arguments of `eval`, `render` and `lookup`.

use clap::{Args, ValueEnum};

use super::{NodeArgs, SiteArgs, pair};

#[derive(Args)]
pub struct EvalArgs {
    /// Puppet code, or `-` for standard input
    #[arg(value_name = "CODE", allow_negative_numbers = true)]
    pub expression: String,
    /// The form of the value
    #[arg(long, default_value = "text")]
    pub format: ValueFormat,
    #[command(flatten)]
    pub node: NodeArgs,
    #[command(flatten)]
    pub site: SiteArgs,
}

#[derive(Args)]
pub struct RenderArgs {
    /// An .epp or .erb file, or MODULE/FILE as epp() and template() take it
    pub template: String,
    /// Set a parameter of an EPP template, or a variable of an ERB one
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair::<String>)]
    pub value: Vec<(String, String)>,
    /// Several values: a YAML or JSON file, or a hash such as "{ port => 80 }"
    #[arg(long, value_name = "FILE|HASH")]
    pub values: Option<String>,
    #[command(flatten)]
    pub node: NodeArgs,
    #[command(flatten)]
    pub site: SiteArgs,
}

#[derive(Args)]
pub struct LookupArgs {
    /// The key. Of several, the first that has a value is used
    #[arg(value_name = "KEY", required = true)]
    pub keys: Vec<String>,
    /// How to merge the levels' values [default: as lookup_options says, or else first]
    #[arg(long, value_name = "STRATEGY", value_parser = ["first", "unique", "hash", "deep"])]
    pub merge: Option<String>,
    /// In a deep merge, the prefix that removes an item or key
    #[arg(long, value_name = "PREFIX", allow_hyphen_values = true, requires = "merge")]
    pub knock_out_prefix: Option<String>,
    /// In a deep merge, sort the merged arrays
    #[arg(long, requires = "merge")]
    pub sort_merged_arrays: bool,
    /// In a deep merge, merge the hashes in arrays by position
    #[arg(long, requires = "merge")]
    pub merge_hash_arrays: bool,
    /// The value to print if there is none
    #[arg(long, value_name = "VALUE")]
    pub default: Option<String>,
    /// Show each level that was tried, and which one won
    #[arg(long)]
    pub explain: bool,
    /// Compile the node first, for a hierarchy that uses variables which the code sets
    #[arg(long)]
    pub compile: bool,
    /// The form of the value
    #[arg(long, default_value = "text", conflicts_with = "explain")]
    pub format: ValueFormat,
    #[command(flatten)]
    pub node: NodeArgs,
    #[command(flatten)]
    pub site: SiteArgs,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ValueFormat {
    /// A string as it is, and other values in Puppet's notation
    Text,
    Json,
}
