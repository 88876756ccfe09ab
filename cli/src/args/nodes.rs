//! The flags that say which nodes there are, and what is known about them.

use std::collections::BTreeMap;

use bunraku_model::{Result, error};
use bunraku_primitives::regex::Regex;
use bunraku_project::facts::FactPath;
use bunraku_project::fleet::{Selection, Shard};
use bunraku_project::sources::{Classifier, NodeSource};
use bunraku_project::{DefinedNodes, NodeOptions, Project, ProjectOptions};
use clap::{ArgMatches, Args};

use super::pair;

#[derive(Args, Clone)]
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

#[derive(Args, Clone)]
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
    pub ldap: super::ldap::LdapArgs,
}

impl NodeArgs {
    /// `matches` tells where each node source stood on the command line.
    #[cfg_attr(not(feature = "ldap"), expect(unused_variables))]
    pub fn options(&self, project: &Project, matches: &ArgMatches) -> Result<NodeOptions> {
        let positions = |flag| matches.indices_of(flag).into_iter().flatten();
        let timeout = self.sources.source_timeout;
        let mut sources: BTreeMap<usize, Box<dyn NodeSource>> = BTreeMap::new();
        for (position, command) in positions("enc").zip(&self.sources.enc) {
            sources.insert(position, Box::new(Classifier::new(command, timeout)));
        }
        #[cfg(feature = "ldap")]
        if let Some(directory) = self.sources.ldap.source(timeout, project.options.dialect)? {
            sources.insert(positions("ldap_url").next().unwrap_or(0), Box::new(directory));
        }
        Ok(NodeOptions {
            name: self.node.clone(),
            facts: self.facts.clone(),
            fact: self.fact.clone(),
            trusted: self.trusted.clone(),
            server_facts: self.server_fact.clone(),
            sources: sources.into_values().collect(),
        })
    }

    /// The file of credentials, which code must not read.
    pub fn password_file(&self) -> Option<String> {
        cfg_select! {
            feature = "ldap" => self.sources.ldap.ldap_password_file.clone(),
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
    /// Add a node for each node definition [default: if there are no others]
    #[arg(long)]
    pub defined_nodes: bool,
    /// Turn stored configs on even for a single file of facts
    #[arg(long, hide = true)]
    pub collect_exported: bool,
}

impl FleetArgs {
    /// Sets the options that these flags stand for, in a run that may be one for many nodes.
    pub fn adjust(&self, options: &mut ProjectOptions, is_for_many: bool) {
        options.collect_exported = self.collect_exported;
        options.defined_nodes = match (self.defined_nodes, is_for_many) {
            (true, _) => DefinedNodes::Always,
            (false, true) => DefinedNodes::IfNoOthers,
            (false, false) => DefinedNodes::Never,
        };
    }

    /// Whether any flag selects nodes.
    pub fn selects(&self) -> bool {
        self.nodes.is_some() || self.shard.is_some() || !self.conditions.is_empty()
    }

    pub fn selection(&self) -> Result<Selection> {
        let names = self.nodes.as_deref().map(Regex::new).transpose();
        let names = names.map_err(|fault| error!(BadArgument, "bad `--nodes`: {fault}"))?;
        Ok(Selection { names, facts: self.conditions.clone(), shard: self.shard })
    }
}

fn seconds(text: &str) -> Result<std::time::Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds.map(std::time::Duration::from_secs_f64).ok_or("expected a number from 0.001 to 86400")
}
