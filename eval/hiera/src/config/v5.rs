//! Version 5 of `hiera.yaml`.

use std::sync::Arc;

use bunraku_model::value::{Collection, Map};
use bunraku_model::{Result, Value};
use bunraku_primitives::Name;

use super::node::{Node, texts};
use super::{Config, Kind, LevelConfig, Locations, legacy, refuse_duplicates};
use crate::data::is_data;

const FUNCTIONS: &[&str] =
    &["data_hash", "lookup_key", "data_dig", "hiera3_backend", "v4_data_hash"];
const LOCATIONS: &[&str] = &["path", "paths", "glob", "globs", "uri", "uris", "mapped_paths"];

/// What a level has unless it says otherwise.
struct Defaults<'a> {
    function: Option<(Kind, &'a str)>,
    datadir: &'a str,
    options: Collection<Map>,
}

pub(super) fn version_5(top: &Node, config: &mut Config) -> Result<()> {
    top.allow_keys(&[&[
        "version",
        "defaults",
        "hierarchy",
        "plan_hierarchy",
        "default_hierarchy",
    ]])?;
    let mut defaults = Defaults { function: None, datadir: "data", options: Collection::default() };
    match top.get_set("defaults") {
        Some(given) => {
            given.allow_keys(&[&FUNCTIONS[..3], &["datadir", "options"]])?;
            defaults = defaults.with(&given)?;
        }
        None => defaults.function = Some((Kind::DataHash, "yaml_data")),
    }
    config.hierarchy = match top.get_set("hierarchy") {
        Some(levels) => hierarchy(&levels, &defaults)?,
        None => {
            let (kind, function) = defaults.function_for(top, "Common")?;
            let common = LevelConfig::common(kind, function, defaults.datadir);
            vec![Arc::new(LevelConfig { options: Collection::clone(&defaults.options), ..common })]
        }
    };
    let optional = |key| top.get(key).map(|levels| hierarchy(&levels, &defaults)).transpose();
    // Only Bolt searches the hierarchy for plans, but Puppet checks it.
    optional("plan_hierarchy")?;
    config.default_hierarchy = optional("default_hierarchy")?;
    Ok(())
}

impl<'a> Defaults<'a> {
    fn with(&self, given: &Node<'a>) -> Result<Defaults<'a>> {
        let datadir = given.text_or("datadir", self.datadir)?;
        let options =
            given.get("options").map_or(Ok(&self.options), |node| options(&node))?.clone();
        let Some((key, name)) = given.at_most_one(FUNCTIONS)? else {
            return Ok(Defaults { function: self.function, datadir, options });
        };
        let kind = match (key, name.text()?) {
            ("data_hash", _) => Kind::DataHash,
            ("lookup_key", _) => Kind::LookupKey,
            ("data_dig", _) => Kind::DataDig,
            ("v4_data_hash", _) => Kind::V4DataHash,
            (_, format @ ("yaml" | "json" | "hocon")) => {
                return Err(name.fault(format!("use 'data_hash: {format}_data' in place of this")));
            }
            _ => Kind::Hiera3Backend,
        };
        Ok(Defaults { function: Some((kind, name.text()?)), datadir, options })
    }

    fn function_for(&self, level: &Node, name: &str) -> Result<(Kind, &'a str)> {
        self.function.ok_or_else(|| {
            level
                .fault(format!("the level '{name}' has no 'data_hash', 'lookup_key' or 'data_dig'"))
                .hint("for YAML files, add 'data_hash: yaml_data' to it or to 'defaults'")
        })
    }
}

fn hierarchy(levels: &Node, defaults: &Defaults) -> Result<Vec<Arc<LevelConfig>>> {
    let (mut configs, mut names) = (Vec::new(), Vec::new());
    for level in levels.items()? {
        level.allow_keys(&[FUNCTIONS, LOCATIONS, &["name", "datadir", "options"]])?;
        let name_node = level.require("name")?;
        let name = name_node.text()?;
        let (locations, own) = (locations(&level)?, defaults.with(&level)?);
        let (kind, function) = own.function_for(&level, name)?;
        let function = match kind {
            Kind::Hiera3Backend => &legacy::stand_in_for(function),
            _ => function,
        };
        let config = LevelConfig::new(name, kind, function, own.datadir, locations);
        configs.push(Arc::new(LevelConfig { options: own.options, ..config }));
        names.push(name_node);
    }
    refuse_duplicates(&names)?;
    Ok(configs)
}

fn locations(level: &Node) -> Result<Locations> {
    let Some((key, node)) = level.at_most_one(LOCATIONS)? else { return Ok(Locations::None) };
    let texts = if key.ends_with('s') { texts(&node.items()?)? } else { vec![node.text()?.into()] };
    Ok(match (key, &texts[..]) {
        ("mapped_paths", [variable, element, template]) => Locations::Mapped {
            variable: variable.clone(),
            element: Name::new(element),
            template: template.clone(),
        },
        ("mapped_paths", _) => {
            return Err(node.misshapen("needs three items: a variable, a name and a path"));
        }
        (_, []) => return Err(node.misshapen("cannot be empty")),
        ("path" | "paths", _) => Locations::Paths(texts),
        ("glob" | "globs", _) => Locations::Globs(texts),
        _ => Locations::Uris(texts),
    })
}

fn options<'a>(node: &Node<'a>) -> Result<&'a Collection<Map>> {
    let options = node.hash()?;
    for (key, value) in options.iter() {
        if !key.as_str().is_some_and(is_option_name) {
            return Err(node.misshapen(&format!("has the key '{key}', which is no valid name")));
        } else if !is_data(value) {
            return Err(node.misshapen(&format!("has a value for '{key}' that is not plain data")));
        } else if matches!(key, Value::String(name) if name == "path" || name == "uri") {
            return Err(node.fault(format!("the option '{key}' is reserved for Puppet")));
        }
    }
    Ok(options)
}

fn is_option_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.ends_with(|last: char| last.is_ascii_alphanumeric())
        && (name.bytes().enumerate()).all(|(index, byte)| {
            byte.is_ascii_alphanumeric() || b"_-".contains(&byte) || (index, byte) == (1, b':')
        })
}
