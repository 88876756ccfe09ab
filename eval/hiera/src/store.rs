//! What all compiles of an environment share: parsed files and decrypted values.

use std::sync::Arc;

use bunraku_model::semantics::DataLayers;
use bunraku_model::{Diagnostic, Result, Source, Value, bail, error, warning};
use bunraku_reads::Once;
use parking_lot::RwLock;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::config::{Config, Kind};
use crate::data::Data;
use crate::read::{Classes, Format, read_data};
use crate::{Asker, Layer, Settings, Strictness};

/// The files of one environment that Hiera has read so far.
///
/// Nothing in it depends on a node, so it cannot carry anything from one compile into the next.
#[derive(Default)]
pub struct Library {
    pub(crate) settings: Settings,
    configs: Cache<Result<LayerConfig>>,
    /// Data files by path, for each format.
    files: [Cache<Result<Arc<Data>>>; 3],
    /// Plain texts by key and ciphertext. Each costs about a millisecond.
    pub(crate) decrypted: Cache<Result<Arc<[u8]>>>,
}

/// The configuration of a layer if it has one, and the warnings of reading it.
pub(crate) type LayerConfig = (Option<Arc<Config>>, Vec<Diagnostic>);

impl Library {
    /// An empty store. It reads nothing before the first lookup.
    pub fn new(settings: Settings) -> Library {
        Library { settings, ..Library::default() }
    }

    /// The settings that the store was made with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub(crate) fn file(
        &self,
        host: &mut dyn Asker,
        path: &str,
        format: Format,
    ) -> Result<Arc<Data>> {
        self.files[format as usize].get_or_make(path, || {
            Data::parse(read_source(host, path)?, format, self.settings.strictness).map(Arc::new)
        })
    }

    pub(crate) fn config(&self, host: &mut dyn Asker, layer: &Layer) -> Result<LayerConfig> {
        // A colon keeps the fixed layers apart from modules.
        let key = match layer {
            Layer::Global => ":global",
            Layer::Environment => ":environment",
            Layer::Fallback => ":fallback",
            Layer::Module(name) => name,
        };
        self.configs.get_or_make(key, || {
            let mut warnings = Vec::new();
            let config = self.load_config(host, layer, &mut warnings)?;
            warnings.extend(config.iter().flat_map(|config| config.warnings.clone()));
            Ok((config.map(Arc::new), warnings))
        })
    }

    fn load_config(
        &self,
        host: &mut dyn Asker,
        layer: &Layer,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Option<Config>> {
        let settings = &self.settings;
        let global = settings.global_config.as_deref().and_then(|path| path.rsplit_once('/'));
        let root = match layer {
            Layer::Global => global.map(|(folder, _)| folder.to_owned()),
            Layer::Environment => settings.environment_root.clone(),
            Layer::Fallback => settings.fallback.clone(),
            Layer::Module(name) => host.module_root(name),
        };
        let Some(root) = root else { return Ok(None) };
        let file =
            global.filter(|_| *layer == Layer::Global).map_or("hiera.yaml", |(_, file)| file);
        let path = format!("{root}/{file}");
        let by_file = settings.layers == DataLayers::ByFile;
        let provider = |host: &mut dyn Asker| match layer {
            _ if settings.layers == DataLayers::Global => None,
            Layer::Module(_) => module_data_provider(host, &root),
            _ => settings.environment_data_provider.clone(),
        };
        let is_used = by_file
            || matches!(layer, Layer::Global | Layer::Fallback)
            || provider(host).is_some_and(|provider| provider == "hiera");
        let mut config = None;
        if is_used && host.exists(&path) {
            config = self.admit(Config::parse(read_source(host, &path)?)?, layer, warnings)?;
        }
        let namespace = match layer {
            Layer::Global => return Ok(config.or_else(|| by_file.then(|| Config::defaults(&root)))),
            Layer::Fallback => return Ok(config.or_else(|| Some(Config::of_folder(&root)))),
            _ if config.as_ref().is_some_and(|config| config.version == 5) => return Ok(config),
            Layer::Environment => "environment",
            Layer::Module(name) => name.as_str(),
        };
        Ok(match provider(host).as_deref() {
            None => config,
            Some("none") => None,
            Some("hiera") => config.or_else(|| Some(Config::defaults(&root))),
            Some("function") => Some(Config::of_function(&root, &format!("{namespace}::data"))),
            Some(other) => {
                bail!(BadHieraConfig, "the {layer} names the unknown data provider '{other}'")
            }
        })
    }

    /// Applies the rules on what may be used in which layer.
    fn admit(
        &self,
        config: Config,
        layer: &Layer,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Option<Config>> {
        let (version, strictness) = (config.version, self.settings.strictness);
        let refusal = |key: &str, what: &str| {
            config.fault_near(key, error!(BadHieraConfig, "{what} cannot be used in the {layer}"))
        };
        let is_global = matches!(layer, Layer::Global | Layer::Fallback);
        if self.settings.layers != DataLayers::ByFile && *layer != Layer::Fallback {
            let only = if is_global { 3 } else { 4 };
            if version == only {
                return Ok(Some(config));
            }
            let fault = refusal("version", &format!("version {version} of hiera.yaml"));
            return Err(fault.hint(format!("this dialect has only version {only} there")));
        } else if version == 3 && !is_global {
            let fault = refusal("version", "version 3 of hiera.yaml");
            warnings.push(strictness.soften(fault.hint("start the file with 'version: 5'"))?);
            return Ok(None);
        } else if version == 4 && is_global {
            return Err(refusal("version", "version 4 of hiera.yaml"));
        } else if config.default_hierarchy.is_some() && !matches!(layer, Layer::Module(_)) {
            return Err(refusal("default_hierarchy", "'default_hierarchy'"));
        } else if !is_global
            && config.hierarchy.iter().any(|level| level.kind == Kind::Hiera3Backend)
        {
            return Err(refusal("hiera3_backend", "'hiera3_backend'"));
        }
        if version < 5 && strictness != Strictness::Off {
            let warning = warning!(Deprecated, "version {version} of hiera.yaml is deprecated");
            warnings.push(config.fault_at(&["version"], warning.hint("convert it to version 5")));
        }
        Ok(Some(config))
    }
}

fn read_source(host: &mut dyn Asker, path: &str) -> Result<Arc<Source>> {
    Source::decode(path, host.read(path)?)
}

/// The `data_provider` of a module's metadata. Puppet's loader, not Hiera, reports a broken file.
fn module_data_provider(host: &mut dyn Asker, root: &str) -> Option<String> {
    let path = format!("{root}/metadata.json");
    let source = host.exists(&path).then(|| read_source(host, &path))?.ok()?;
    source.text().find("\"data_provider\"")?;
    let metadata: Value = read_data(&source, Format::Json, Classes::Any).ok()?.value;
    Some(metadata.as_hash()?.get("data_provider")?.as_str()?.to_owned())
}

/// Values by name, each made once, however many threads ask.
///
/// Many data files serve one node only. So that a fleet's memory does not grow with them, a full
/// cache keeps a new value only when it is asked for a second time.
pub(crate) struct Cache<T>(RwLock<Entries<T>>);

struct Entries<T> {
    kept: FxHashMap<Box<str>, Arc<Once<T>>>,
    seen_once: rustc_hash::FxHashSet<u64>,
}

impl<T> Default for Cache<T> {
    fn default() -> Cache<T> {
        Cache(RwLock::new(Entries { kept: Default::default(), seen_once: Default::default() }))
    }
}

impl<T: Clone> Cache<T> {
    const FULL: usize = 1024;

    pub fn get_or_make(&self, name: &str, make: impl FnOnce() -> T) -> T {
        let known = self.0.read().kept.get(name).cloned();
        let cell = known.or_else(|| {
            let mut entries = self.0.write();
            let is_kept = entries.kept.len() < Self::FULL
                || !entries.seen_once.insert(xxh3_64(name.as_bytes()));
            is_kept.then(|| Arc::clone(entries.kept.entry(name.into()).or_default()))
        });
        match cell {
            Some(cell) => cell.get_or_init(make).clone(),
            None => make(),
        }
    }
}
