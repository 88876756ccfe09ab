//! The node sources that the flags name.

use std::path::Path;

use bunraku_eval::node::{Classification, Classifier, NodeSource};
use bunraku_model::{Dialect, Result};
use clap::ArgMatches;

use crate::args::SourceArgs;
use crate::files;

/// Sources in the order in which they are asked.
pub struct Sources(Vec<Box<dyn NodeSource>>);

impl Sources {
    /// `matches` tells where each flag stood on the command line.
    #[cfg_attr(not(feature = "ldap"), expect(unused_variables))]
    pub fn new(args: &SourceArgs, matches: &ArgMatches, dialect: Dialect) -> Result<Sources> {
        let positions = |flag| matches.indices_of(flag).into_iter().flatten();
        let mut sources: Vec<(usize, Box<dyn NodeSource>)> = Vec::new();
        for (position, command) in positions("enc").zip(&args.enc) {
            sources.push((position, Box::new(classifier(command, args))));
        }
        #[cfg(feature = "ldap")]
        if let Some(directory) = super::ldap::source(&args.ldap, args.source_timeout, dialect)? {
            sources.push((positions("ldap_url").next().unwrap_or(0), Box::new(directory)));
        }
        sources.sort_by_key(|(position, _)| *position);
        Ok(Sources(sources.into_iter().map(|(_, source)| source).collect()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What the first source that knows the node says of it.
    pub fn find(&self, name: &str) -> Result<Option<Classification>> {
        self.0.iter().find_map(|source| source.find(name).transpose()).transpose()
    }
}

/// Like Puppet's `external_nodes`, the flag may hold arguments after the program.
fn classifier(command: &str, args: &SourceArgs) -> Classifier {
    let timeout = args.source_timeout;
    if Path::new(command).is_file() {
        return Classifier { program: files::absolute(command), arguments: Vec::new(), timeout };
    }
    let mut words = command.split_whitespace().map(str::to_owned);
    Classifier { program: words.next().unwrap_or_default(), arguments: words.collect(), timeout }
}
