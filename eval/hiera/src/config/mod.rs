//! `hiera.yaml`, read and checked but not yet applied to a node.

mod legacy;
mod node;
mod v5;

use std::sync::Arc;

use bunraku_model::value::{Collection, Map};
use bunraku_model::{Diagnostic, Result, Source, Value, error};
use bunraku_primitives::Name;
use smol_str::SmolStr;

use crate::merge::Merge;
use crate::read::{self, Classes, Format, byte_order_mark_warning, read_data};
use node::Node;

/// The configuration of one layer, in the same form for every version.
#[derive(Default)]
pub(crate) struct Config {
    /// The file, unless these are the defaults.
    pub source: Option<Arc<Source>>,
    /// The folder that relative paths start from.
    pub root: String,
    pub version: i64,
    pub hierarchy: Vec<Arc<LevelConfig>>,
    pub default_hierarchy: Option<Vec<Arc<LevelConfig>>>,
    /// What `hiera_hash` does under version 3, unless it is the usual hash merge.
    pub hash_merge: Option<Merge>,
    /// What each compile that uses the layer is told.
    pub warnings: Vec<Diagnostic>,
}

/// One entry of a hierarchy. Its directory, locations and options may hold interpolations.
pub(crate) struct LevelConfig {
    pub name: SmolStr,
    pub kind: Kind,
    pub function: Name,
    pub datadir: SmolStr,
    pub locations: Locations,
    /// What older versions add to a path that does not end in it, with its dot.
    pub extension: SmolStr,
    pub options: Collection<Map>,
}

/// How a level's function is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Once, for all its keys.
    DataHash,
    /// For each root key.
    LookupKey,
    /// For each key, with its segments.
    DataDig,
    /// Once and without arguments, as Puppet 4 did.
    V4DataHash,
    /// A back end class of Hiera 3, for which a `lookup_key` function must stand in.
    Hiera3Backend,
}

/// Where a level's function looks.
pub(crate) enum Locations {
    None,
    Paths(Vec<SmolStr>),
    Globs(Vec<SmolStr>),
    Uris(Vec<SmolStr>),
    /// One path for each element of a variable, which has the given name in the template.
    Mapped {
        variable: SmolStr,
        element: Name,
        template: SmolStr,
    },
}

impl LevelConfig {
    fn new(name: &str, kind: Kind, function: &str, datadir: &str, locations: Locations) -> Self {
        let (name, datadir, function) =
            (name.into(), datadir.into(), function.trim_start_matches(':'));
        let function = Name::new(&function.to_ascii_lowercase());
        let (extension, options) = Default::default();
        LevelConfig { name, kind, function, datadir, locations, extension, options }
    }

    /// The level that version 5 has if it is given none.
    fn common(kind: Kind, function: &str, datadir: &str) -> LevelConfig {
        let paths = Locations::Paths(vec!["common.yaml".into()]);
        LevelConfig::new("Common", kind, function, datadir, paths)
    }
}

impl Config {
    pub fn parse(source: Arc<Source>) -> Result<Config> {
        let document = read_data(&source, Format::Yaml, Classes::Data)?;
        let nothing = Value::from(Map::default());
        // Puppet takes a file that holds no hash for an empty one of version 3.
        let value = if document.value.as_hash().is_some() { &document.value } else { &nothing };
        let top = Node::root(&source, value);
        let version = match top.get("version").map(|version| version.value) {
            None | Some(Value::Undef) => 3,
            Some(Value::Int(version @ 3..=5)) => *version,
            Some(other) => {
                let error = error!(
                    BadHieraConfig,
                    "the version must be 3, 4 or 5, not {}",
                    other.describe()
                );
                return Err(error.label(read::locate(&source, &["version"]), "given here"));
            }
        };
        let folder = source.path().and_then(|path| path.rsplit_once('/'));
        let root = folder.map_or("", |(folder, _)| folder).to_owned();
        let mut config = Config { root, version, ..Config::default() };
        match version {
            3 => legacy::version_3(&top, &mut config)?,
            4 => legacy::version_4(&top, &mut config)?,
            _ => v5::version_5(&top, &mut config)?,
        }
        if document.had_byte_order_mark {
            config.warnings.push(byte_order_mark_warning(&source));
        }
        Ok(Config { source: Some(source), ..config })
    }

    fn of_one_level(root: &str, level: LevelConfig) -> Config {
        Config { root: root.into(), version: 5, hierarchy: vec![level.into()], ..Config::default() }
    }

    /// What Puppet uses where it expects a file and finds none.
    pub fn defaults(root: &str) -> Config {
        Config::of_one_level(root, LevelConfig::common(Kind::DataHash, "yaml_data", "data"))
    }

    /// The data of a function such as `ntp::data`, which Puppet 4 introduced.
    pub fn of_function(root: &str, function: &str) -> Config {
        let level = LevelConfig::new(function, Kind::V4DataHash, function, "", Locations::None);
        Config::of_one_level(root, level)
    }

    /// Every YAML file in a folder and below it.
    pub fn of_folder(root: &str) -> Config {
        let globs = Locations::Globs(vec!["**/*.{yaml,yml}".into()]);
        let level = LevelConfig::new("YAML files", Kind::DataHash, "yaml_data", ".", globs);
        Config::of_one_level(root, level)
    }

    /// Places a fault at the value that `path` leads to in the file.
    pub fn fault_at(&self, path: &[&str], fault: Diagnostic) -> Diagnostic {
        match &self.source {
            Some(source) => fault.at(read::locate(source, path)),
            None => fault,
        }
    }

    /// Places a fault at the first line of the file that holds `text` outside a comment.
    pub fn fault_near(&self, text: &str, fault: Diagnostic) -> Diagnostic {
        let Some(source) = &self.source else { return fault };
        let holds = |line: &str| line.split('#').next().is_some_and(|code| code.contains(text));
        let line = source.text().lines().position(holds).unwrap_or(0) + 1;
        fault.at(source.place(source.line_span(line as u32)))
    }
}

/// Refuses the second of two levels with one name. Each comes with the place of its name.
fn refuse_duplicates(names: &[Node]) -> Result<()> {
    let mut seen = rustc_hash::FxHashMap::default();
    for name in names {
        if let Some(first) = seen.insert(name.value.as_str(), name) {
            let error = name.fault(format!("the hierarchy has '{}' twice", name.value));
            return Err(error.label(first.place(), "first here"));
        }
    }
    Ok(())
}
