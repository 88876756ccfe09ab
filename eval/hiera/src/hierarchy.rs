//! A layer's configuration applied to a node: the places that its levels stand for.

use std::cell::{Cell, OnceCell, RefCell};
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use bunraku_model::value::{Collection, Map};
use bunraku_model::{Result, Value, bail};
use bunraku_primitives::Name;
use smol_str::SmolStr;

use crate::backend::{Backend, Calls};
use crate::config::{Config, Kind, LevelConfig, Locations};
use crate::data::Data;
use crate::early;
use crate::interpolate::Mode;
use crate::search::Search;

/// One of the hierarchies that a lookup goes through, in this order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Layer {
    /// The server's own `hiera.yaml`.
    Global,
    /// The environment's.
    Environment,
    /// That of the module that the key belongs to.
    Module(SmolStr),
    /// The folder of stand-ins for data that only the server has.
    Fallback,
}

impl fmt::Display for Layer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Layer::Global => f.write_str("global layer"),
            Layer::Environment => f.write_str("environment layer"),
            Layer::Module(name) => write!(f, "layer of module '{name}'"),
            Layer::Fallback => f.write_str("fallback layer"),
        }
    }
}

/// A layer during one compile.
pub(crate) struct Provider {
    pub layer: Layer,
    pub config: Arc<Config>,
    /// The hierarchy as the last lookup saw it.
    pub resolved: RefCell<Option<Rc<Hierarchy>>>,
}

pub(crate) struct Hierarchy {
    pub levels: Vec<Level>,
    pub default_levels: Vec<Level>,
    /// The variables that went into it and could still change, with the values that they had.
    watched: Vec<(Name, Option<Value>)>,
    /// The [view](crate::Asker::fixed_view) in which those were last found unchanged, and the
    /// count of effects then.
    checked: Cell<Option<(u32, u32)>>,
}

pub(crate) struct Level {
    pub config: Arc<LevelConfig>,
    pub datadir: String,
    pub options: Collection<Map>,
    pub locations: Vec<Location>,
    pub backend: OnceCell<Backend>,
}

#[derive(Default)]
pub(crate) struct Location {
    /// As `hiera.yaml` has it.
    pub declared: SmolStr,
    /// The path or URI. It is empty for a level that has neither.
    pub address: String,
    pub exists: bool,
    /// All the keys, once a file was read or a `data_hash` function was called.
    pub data: OnceCell<Arc<Data>>,
    pub calls: OnceCell<Box<Calls>>,
}

impl Provider {
    pub fn module(&self) -> Option<&SmolStr> {
        if let Layer::Module(name) = &self.layer { Some(name) } else { None }
    }
}

impl Hierarchy {
    /// Every location that exists, in order.
    pub fn locations(&self) -> impl Iterator<Item = &Location> {
        let levels = self.levels.iter().chain(&self.default_levels);
        levels.flat_map(|level| &level.locations).filter(|location| location.exists)
    }
}

impl Search<'_> {
    /// Whether the variables in the hierarchy's paths still have the values that they had.
    #[inline]
    pub fn is_current(&mut self, provider: &Provider, hierarchy: &Hierarchy) -> bool {
        let is_version_3 = provider.config.version == 3;
        if hierarchy.watched.is_empty() {
            return true;
        }
        let roots = &self.session.roots;
        let moment = self.host.fixed_view().map(|view| (view, roots.effects()));
        if moment.is_some() && moment == hierarchy.checked.get() && !roots.is_reading() {
            return true;
        }
        let mut watched = hierarchy.watched.iter();
        let is_current =
            watched.all(|(name, old)| self.scope_variable(*name, is_version_3) == *old);
        hierarchy.checked.set(moment.filter(|_| is_current));
        is_current
    }

    /// The provider's hierarchy for the variables as they are now.
    pub fn hierarchy(&mut self, provider: &Provider) -> Result<Rc<Hierarchy>> {
        let known = provider.resolved.borrow().clone();
        if let Some(known) = known.filter(|known| self.is_current(provider, known)) {
            return Ok(known);
        }
        let config = &provider.config;
        let mut resolver = self.for_configuration(config.version == 3);
        let mut resolve = |levels: &[Arc<LevelConfig>]| -> Result<Vec<Level>> {
            levels.iter().map(|level| resolver.level(config, level)).collect()
        };
        let levels = resolve(&config.hierarchy)?;
        let default_levels = resolve(config.default_hierarchy.as_deref().unwrap_or_default())?;
        // A data provider keeps the paths that its first lookup found.
        let is_fixed = resolver.is_in_provider();
        let watched = resolver.watched.take().filter(|_| !is_fixed).unwrap_or_default();
        let hierarchy =
            Rc::new(Hierarchy { levels, default_levels, watched, checked: Cell::new(None) });
        provider.resolved.replace(Some(Rc::clone(&hierarchy)));
        Ok(hierarchy)
    }

    fn level(&mut self, config: &Config, level: &Arc<LevelConfig>) -> Result<Level> {
        let datadir = match config.version {
            3 => {
                // Puppet takes this one from the folder that it runs in.
                let start =
                    self.session.store.settings.working_folder.as_ref().unwrap_or(&config.root);
                join(start, &self.setting(config, &level.datadir, Mode::Setting)?)
            }
            4 => join(&config.root, &level.datadir),
            _ => self.setting(config, &join(&config.root, &level.datadir), Mode::Setting)?,
        };
        let mut locations = Vec::new();
        match &level.locations {
            Locations::None => locations.push(Location { exists: true, ..Location::default() }),
            Locations::Paths(paths) => {
                for path in paths {
                    locations.push(self.path(config, level, &datadir, path)?);
                }
            }
            Locations::Globs(globs) => {
                for glob in globs {
                    let pattern = join(&datadir, &self.setting(config, glob, Mode::Path)?);
                    let files = self.host.glob(&pattern)?.into_iter();
                    locations.extend(files.map(|path| Location::new(glob, path, true)));
                }
            }
            Locations::Uris(uris) => {
                for uri in uris {
                    let address = self.setting(config, uri, Mode::Path)?;
                    if let Some(odd) = address.chars().find(|&char| !suits_uri(char)) {
                        bail!(BadHieraConfig, "the URI '{address}' in hiera.yaml holds {odd:?}");
                    }
                    locations.push(Location::new(uri, address, true));
                }
            }
            Locations::Mapped { variable, element, template } => {
                let place = |fault| config.fault_near(variable, fault);
                for value in self.placing(place, |search| search.mapped_elements(variable))? {
                    self.element = Some((*element, value));
                    locations.push(self.path(config, level, &datadir, template)?);
                }
                self.element = None;
            }
        }
        // A back end of Hiera 3 finds its own data, unless it is eyaml.
        if config.version == 3
            && level.kind == Kind::Hiera3Backend
            && level.function.ends_with("_backend")
        {
            locations = vec![Location { exists: true, ..Location::default() }];
        }
        let mut options = Collection::default();
        if !level.options.is_empty() {
            let written = Value::Hash(Collection::clone(&level.options));
            let filled = self.placing(
                |it| config.fault_near("%{", it),
                |it| it.interpolate(&written, Mode::Setting),
            );
            if let Value::Hash(filled) = filled? {
                options = filled;
            }
        }
        Ok(Level {
            config: Arc::clone(level),
            datadir,
            options,
            locations,
            backend: OnceCell::new(),
        })
    }

    pub fn path(
        &mut self,
        config: &Config,
        level: &LevelConfig,
        datadir: &str,
        declared: &SmolStr,
    ) -> Result<Location> {
        let mode = if config.version == 5 { Mode::Path } else { Mode::Setting };
        let mut relative = self.setting(config, declared, mode)?;
        let is_skipped = self.is_early() && config.version == 3 && early::is_skipped(&relative);
        if !relative.ends_with(level.extension.as_str()) {
            relative += &level.extension;
        }
        let path = join(datadir, &relative);
        // A host may drop `a/..` unseen, but a file system needs `a` to be there.
        let exists = !is_skipped
            && path.match_indices("/../").all(|(end, _)| self.host.exists(&path[..end]))
            && self.host.exists(&path);
        Ok(Location::new(declared, path, exists))
    }

    /// Interpolates one string of `hiera.yaml`.
    fn setting(&mut self, config: &Config, text: &str, mode: Mode) -> Result<String> {
        let written = || text.find("%{").map_or(text, |start| &text[start..]);
        self.placing(|it| config.fault_near(written(), it), |it| it.interpolate_text(text, mode))
    }

    fn mapped_elements(&mut self, variable: &str) -> Result<Vec<Value>> {
        Ok(match self.variable_path(variable, Mode::Path)? {
            Value::Undef => Vec::new(),
            Value::String(text) if text.is_empty() => Vec::new(),
            text @ Value::String(_) => vec![text],
            Value::Array(items) => Collection::unwrap_or_clone(items),
            Value::Hash(entries) => {
                entries.iter().map(|(key, value)| vec![key.clone(), value.clone()].into()).collect()
            }
            other => bail!(
                TypeMismatch,
                "'mapped_paths' needs '{variable}' to be an Array or a String, not {}",
                other.type_name()
            ),
        })
    }
}

impl Location {
    fn new(declared: &SmolStr, address: String, exists: bool) -> Location {
        Location { declared: declared.clone(), address, exists, ..Location::default() }
    }
}

fn suits_uri(char: char) -> bool {
    char.is_ascii_graphic() && !"\"<>\\^`{|}".contains(char)
}

/// Adds a path to a folder as Ruby's `Pathname` does: only leading `.` and `..` are resolved.
pub(crate) fn join(folder: &str, mut path: &str) -> String {
    if path.starts_with('/') {
        return path.to_owned();
    }
    let mut folder = folder.trim_end_matches('/');
    loop {
        let (first, rest) = path.split_once('/').unwrap_or((path, ""));
        match (first, folder.rsplit_once('/')) {
            _ if path.is_empty() => return folder.to_owned(),
            ("." | "", _) => {}
            ("..", Some((parent, last))) if last != ".." => folder = parent,
            _ => return [folder, path].join("/"),
        }
        path = rest;
    }
}
