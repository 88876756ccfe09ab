//! Versions 3 and 4 of `hiera.yaml`.

use bunraku_model::value::{Collection, Map};
use bunraku_model::{Result, Value};
use smol_str::{SmolStr, format_smolstr};

use super::node::{Node, texts};
use super::{Config, Kind, LevelConfig, Locations, refuse_duplicates};
use crate::merge::Merge;
use crate::read::Symbol;

const DEFAULT_DATADIR: &str = "/etc/puppetlabs/code/environments/%{::environment}/hieradata";

/// The `lookup_key` function that does the work of a Hiera 3 back end.
pub(super) fn stand_in_for(backend: &str) -> String {
    if backend == "eyaml" { "eyaml_lookup_key".into() } else { format!("{backend}_backend") }
}

fn level(name: &str, backend: &str, datadir: &str, paths: Vec<SmolStr>) -> LevelConfig {
    let (kind, function) = match backend {
        "yaml" | "json" | "hocon" => (Kind::DataHash, format!("{backend}_data")),
        _ => (Kind::Hiera3Backend, stand_in_for(backend)),
    };
    let extension = format_smolstr!(".{}", if backend == "hocon" { "conf" } else { backend });
    let level = LevelConfig::new(name, kind, &function, datadir, Locations::Paths(paths));
    LevelConfig { extension, ..level }
}

pub(super) fn version_3(top: &Node, config: &mut Config) -> Result<()> {
    const KEYS: &[&str] =
        &["version", "backends", "logger", "merge_behavior", "deep_merge_options", "hierarchy"];
    let given = top.get_set("backends").map(|backends| backends.one_or_many());
    let backends = match &given {
        Some(given) => given.iter().map(Node::text).collect::<Result<_>>()?,
        None => vec!["yaml"],
    };
    top.allow_keys(&[KEYS, &backends])
        .map_err(|fault| fault.hint("a file without 'version: 5' is read as version 3"))?;
    top.text_or("logger", "")?;
    let paths = match top.get_set("hierarchy") {
        Some(paths) => texts(&paths.one_or_many())?,
        None => vec!["nodes/%{::trusted.certname}".into(), "common".into()],
    };
    refuse_duplicates(&given.unwrap_or_default())?;
    for backend in backends {
        let mut level = level(backend, backend, DEFAULT_DATADIR, paths.clone());
        if let Some(options) = top.get(backend) {
            let entries = options.hash()?;
            if level.kind != Kind::DataHash {
                level.options = Collection::clone(entries);
            }
            if let Some(datadir) = options.get_set("datadir") {
                level.datadir = datadir.text()?.into();
            }
            if let Some(extension) = options.get_set("extension") {
                let name = extension.value.as_runtime::<Symbol>().map(|symbol| &*symbol.0);
                level.extension =
                    format_smolstr!(".{}", name.map_or_else(|| extension.text(), Ok)?);
            }
        }
        config.hierarchy.push(level.into());
    }
    config.hash_merge = merge_behavior(top)?;
    Ok(())
}

fn merge_behavior(top: &Node) -> Result<Option<Merge>> {
    let options = top.get_set("deep_merge_options").map(|options| options.hash()).transpose()?;
    let Some(behavior) = top.get_set("merge_behavior") else { return Ok(None) };
    let strategy = match behavior.text()? {
        "native" => return Ok(None),
        "deep" => "reverse_deep",
        "deeper" => "unconstrained_deep",
        _ => return Err(behavior.misshapen("must be 'native', 'deep' or 'deeper'")),
    };
    let mut merge: Map = options.map(|options| (**options).clone()).unwrap_or_default();
    merge.entry("strategy".into()).or_insert(strategy.into());
    Merge::parse(&Value::from(merge)).map(Some)
}

pub(super) fn version_4(top: &Node, config: &mut Config) -> Result<()> {
    top.allow_keys(&[&["version", "datadir", "hierarchy"]])?;
    let datadir = top.get_set("datadir").map_or(Ok("data"), |datadir| datadir.text())?;
    let Some(levels) = top.get_set("hierarchy") else {
        config.hierarchy.push(level("common", "yaml", datadir, vec!["common".into()]).into());
        return Ok(());
    };
    let mut names = Vec::new();
    for entry in levels.items()? {
        entry.allow_keys(&[&["name", "backend", "datadir", "path", "paths"]])?;
        let (name, backend) = (entry.require("name")?, entry.require("backend")?);
        let paths = match entry.get("paths") {
            Some(paths) => texts(&paths.items()?)?,
            None => vec![entry.text_or("path", name.text()?)?.into()],
        };
        let level = level(name.text()?, backend.text()?, entry.text_or("datadir", datadir)?, paths);
        if level.kind != Kind::DataHash {
            let message = format!("version 4 has no back end '{}'", backend.value);
            return Err(backend.fault(message).hint("it has 'yaml', 'json' and 'hocon'"));
        }
        config.hierarchy.push(level.into());
        names.push(name);
    }
    refuse_duplicates(&names)
}
