//! Which files a `hiera.yaml` reads, on any node.

use std::sync::Arc;

use bunraku_model::{Result, Source};
use bunraku_primitives::{glob, wildcard};

use crate::backend::Backend;
use crate::config::{Config, LevelConfig, Locations};
use crate::hierarchy::join;
use crate::interpolate::next_expression;

/// Files that a level of a hierarchy may read.
#[derive(Clone, Debug)]
pub struct DataPattern {
    /// A shell pattern for their paths, in which `*` also matches a slash.
    pub wildcard: String,
    /// Whether one of Puppet's own back ends reads them, so that their format is known.
    pub is_built_in: bool,
}

/// The folders in which a `hiera.yaml` looks for data, each up to its first interpolation.
pub fn data_folders(source: &Arc<Source>) -> Result<Vec<String>> {
    let config = Config::parse(Arc::clone(source))?;
    let fixed = levels(&config).filter_map(|level| level.datadir.split("%{").next());
    Ok(fixed.map(|datadir| join(&config.root, datadir)).collect())
}

/// What the levels of a `hiera.yaml` may read: each of their locations, and all of their folders.
pub fn data_patterns(source: &Arc<Source>) -> Result<Vec<DataPattern>> {
    let config = Config::parse(Arc::clone(source))?;
    let root = glob::escape(&config.root);
    let mut patterns = Vec::new();
    for level in levels(&config) {
        let is_built_in = Backend::built_in(&level.function).is_some();
        let folder = join(&root, &with_stars(&level.datadir, glob::escape));
        let mut locations = match &level.locations {
            Locations::Paths(paths) => {
                paths.iter().map(|it| with_stars(it, glob::escape)).collect()
            }
            Locations::Mapped { template, .. } => vec![with_stars(template, glob::escape)],
            Locations::Globs(globs) => (globs.iter())
                .filter_map(|it| wildcard::expand_braces(&with_stars(it, str::to_owned)))
                .flat_map(|expanded| expanded.into_iter().map(|it| it.replace("**/", "*")))
                .collect(),
            Locations::None | Locations::Uris(_) => Vec::new(),
        };
        locations.push(String::new());
        // An extension may follow, and a back end in Ruby may take its path for a folder.
        let wildcards = locations.iter().map(|location| join(&folder, &format!("{location}*")));
        patterns.extend(wildcards.map(|wildcard| DataPattern { wildcard, is_built_in }));
    }
    Ok(patterns)
}

fn levels(config: &Config) -> impl Iterator<Item = &Arc<LevelConfig>> {
    config.hierarchy.iter().chain(config.default_hierarchy.iter().flatten())
}

/// `text` with a star for each interpolation, and what `literal` makes of the rest.
fn with_stars(mut text: &str, literal: fn(&str) -> String) -> String {
    let mut pattern = String::new();
    while let Some((before, _, after)) = next_expression(text) {
        pattern = pattern + &literal(before) + "*";
        text = after;
    }
    pattern + &literal(text)
}
