//! The flags that say which nodes there are, and what is known about them.

use bunraku_eval::fleet::Shard;
use bunraku_eval::node::FactPath;
use clap::Args;

use super::pair;

#[derive(Args)]
#[command(next_help_heading = "The node")]
pub struct NodeArgs {
    /// The node's name [default: the one in the facts]
    #[arg(long, value_name = "NAME")]
    pub node: Option<String>,
    /// A file of facts, a folder of such files, a PuppetDB export, or `-` for standard input
    #[arg(long, value_name = "PATH")]
    pub facts: Option<String>,
    /// Set a fact, such as os.release.major=12
    #[arg(long, value_name = "FACT=VALUE", value_parser = pair::<FactPath>)]
    pub fact: Vec<(FactPath, String)>,
    /// Set an entry of $trusted, such as extensions.pp_role=web
    #[arg(long, value_name = "KEY=VALUE", value_parser = pair::<FactPath>)]
    pub trusted: Vec<(FactPath, String)>,
    /// Set an entry of $server_facts, such as servername=puppet.example.com
    #[arg(long, value_name = "KEY=VALUE", value_parser = pair::<FactPath>)]
    pub server_fact: Vec<(FactPath, String)>,
    #[command(flatten)]
    pub sources: SourceArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Node sources, asked in the order given")]
pub struct SourceArgs {
    /// An external node classifier
    #[arg(long, value_name = "PROGRAM")]
    pub enc: Vec<String>,
    /// How long a source may take for one node
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    pub source_timeout: std::time::Duration,
    #[cfg(feature = "ldap")]
    #[command(flatten)]
    pub ldap: super::LdapArgs,
}

impl SourceArgs {
    /// The file of credentials, which code must not read.
    pub fn password_file(&self) -> Option<&str> {
        cfg_select! {
            feature = "ldap" => self.ldap.ldap_password_file.as_deref(),
            _ => None,
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Fleets")]
pub struct FleetArgs {
    /// Select the nodes whose name matches
    #[arg(long, value_name = "REGEX")]
    pub nodes: Option<String>,
    /// Select the nodes that have a fact, such as os.family=Debian
    #[arg(long = "where", value_name = "FACT=VALUE", value_parser = pair::<FactPath>)]
    pub conditions: Vec<(FactPath, String)>,
    /// Select part K of N, to split a fleet between jobs
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
    /// Resolve <<| |>> from what all nodes of the fleet export, selected or not
    #[arg(long)]
    pub collect_exported: bool,
}

fn seconds(text: &str) -> Result<std::time::Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds.map(std::time::Duration::from_secs_f64).ok_or("expected a number from 0.001 to 86400")
}
