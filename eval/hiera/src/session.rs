//! Hiera's state during one compile, and the ways in.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use bunraku_model::diagnostic::Raised;
use bunraku_model::semantics::DataLayers;
use bunraku_model::value::{Collection, Map};
use bunraku_model::{Diagnostic, Place, Result, Value, bail, error};
use bunraku_primitives::NameSet;
use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::{SmolStr, ToSmolStr};

use crate::data::{Data, is_undef_symbol};
use crate::hierarchy::{Hierarchy, Location, Provider};
use crate::interpolate::Mode;
use crate::key::{Key, module_of};
use crate::options::Options;
use crate::read::conceal;
use crate::roots::Roots;
use crate::search::{Call, Pending, Search};
use crate::{Asker, Explanation, Layer, Library};

/// The arguments of `lookup` or of a `hiera*` function that steer the search.
#[derive(Debug, Default)]
pub struct Request<'a> {
    /// The keys to try, in order.
    pub keys: &'a [&'a str],
    /// A merge strategy by name or as a hash, or `undef` to follow `lookup_options`.
    pub merge: Value,
    /// A hash of values that beat the data, or `undef`.
    pub overrides: Value,
    /// A hash of values for keys that the data lacks, or `undef`.
    pub defaults: Value,
    /// Set for the `hiera*` functions: the levels to search first, or `undef`.
    pub legacy: Option<Value>,
}

/// The lookups of one compile.
///
/// A back end may look up further keys while it runs, so all methods take a shared reference.
#[derive(Default)]
pub struct Session {
    pub(crate) store: Arc<Library>,
    global: OnceCell<Option<Rc<Provider>>>,
    environment: OnceCell<Option<Rc<Provider>>>,
    fallback: OnceCell<Option<Rc<Provider>>>,
    /// By module, with `::` for keys outside any. The second map serves global-only lookups.
    namespaces: [RefCell<FxHashMap<SmolStr, Rc<Namespace>>>; 2],
    /// The lookup whose back end is running.
    pub(crate) current: RefCell<Call>,
    pub(crate) pending: RefCell<Pending>,
    /// The explanations of the lookups under way, if any are wanted.
    pub(crate) explanations: RefCell<Vec<Explanation>>,
    pub(crate) roots: Roots,
    pub(crate) interpolations: Cell<usize>,
    pub(crate) contexts: Cell<usize>,
    /// The files that `yaml_data` and its like have returned to code.
    pub(crate) files_given_out: RefCell<Vec<Arc<Data>>>,
    /// What stands for those while code may change them, by the address of their data.
    pub(crate) file_copies: RefCell<FxHashMap<usize, Value>>,
    pub(crate) unknown_variables: RefCell<NameSet>,
    pub(crate) warned_files: RefCell<FxHashSet<String>>,
    pub(crate) placeholders: RefCell<FxHashSet<String>>,
    pub(crate) decrypted: RefCell<IndexSet<String>>,
}

/// What applies to the keys of one module.
#[derive(Clone, Default)]
pub(crate) struct Namespace {
    pub global: Option<Rc<Provider>>,
    pub environment: Option<Rc<Provider>>,
    pub module: Option<Rc<Provider>>,
    pub fallback: Option<Rc<Provider>>,
    pub options: Options,
    /// The options of the module's `default_hierarchy`.
    pub default_options: OnceCell<Options>,
}

impl Namespace {
    #[inline]
    pub fn providers(&self) -> impl Iterator<Item = &Provider> {
        let all = [&self.global, &self.environment, &self.module, &self.fallback];
        all.into_iter().filter_map(|provider| provider.as_deref())
    }
}

impl Session {
    /// A session in which nothing has been looked up.
    pub fn new(store: Arc<Library>) -> Session {
        Session { store, ..Session::default() }
    }

    /// The value of a key such as `ntp::servers`, as a class parameter gets it. It can be
    /// [the symbol `:undef`](is_undef_symbol).
    pub fn parameter(&self, host: &mut dyn Asker, key: &str) -> Result<Option<Value>> {
        self.search(host).lookup(key, &Value::Undef)
    }

    /// Whether [`Session::parameter`] would give nothing for any key of `class`, and do nothing but
    /// note the key. If that takes any work to find out, the answer is no.
    pub fn lacks_class(&self, host: &mut dyn Asker, class: &str) -> bool {
        self.search(host).lacks_class(class)
    }

    /// The search of `lookup` and the `hiera*` functions. Their default and type are the caller's.
    pub fn lookup(&self, host: &mut dyn Asker, request: Request) -> Result<Option<Value>> {
        let global_only = request.legacy.is_some() && !self.has_environment_data(host)?;
        let mut search = self.search(host);
        let call = &mut search.call;
        (call.overrides, call.defaults) = (request.overrides, request.defaults);
        call.global_only |= global_only;
        call.is_legacy |= request.legacy.is_some();
        if let Some(levels) = request.legacy.filter(|levels| !levels.is_undef()) {
            call.extra_levels = levels;
        }
        let found = search.first_of(request.keys, &request.merge)?;
        if found.as_ref().is_some_and(Value::is_undef) && search.call.is_legacy && search.is_early()
        {
            let keys = request.keys.join("', '");
            bail!(
                Unsupported,
                "'{keys}' is null, which each version of Hiera treats in its own way"
            );
        }
        Ok(found.map(|value| if is_undef_symbol(&value) { Value::Undef } else { value }))
    }

    /// Runs `yaml_data`, `json_data`, `hocon_data` or `eyaml_lookup_key` for code that calls it.
    pub fn call_built_in(
        &self,
        host: &mut dyn Asker,
        name: &str,
        arguments: &[Value],
    ) -> Result<Value> {
        Search::new(self, host, self.current.borrow().clone()).built_in(name, arguments)
    }

    /// Fills in the `%{...}` of a value for the back end that is running.
    pub fn interpolate(&self, host: &mut dyn Asker, value: &Value) -> Result<Value> {
        let call = self.current.borrow().clone();
        Search::new(self, host, call).placing(|it| it, |it| it.interpolate(value, Mode::Data))
    }

    /// The texts that eyaml values were decrypted to so far, which a report should hide.
    pub fn decrypted_texts(&self) -> Vec<String> {
        self.decrypted.borrow().iter().cloned().collect()
    }

    /// Where the data sets `key`, or the part of its value that `path` leads to.
    ///
    /// This reads the file again, so it is for messages. It knows only what lookups have touched.
    pub fn origin(&self, key: &str, path: &[Value]) -> Option<Place> {
        let mut key = Key::parse(key).ok()?;
        key.segments.extend_from_slice(path);
        let sources = self.loaded_data(key.root);
        let setters = || sources.iter().filter_map(|data| Some((data, data.get(key.root)?.0)));
        let has_part = |(_, value): &(_, &Value)| matches!(key.dig(value), Ok(Some(_)));
        let (data, _) = setters().find(has_part).or_else(|| setters().next())?;
        let steps: Vec<SmolStr> = key.segments.iter().map(ToSmolStr::to_smolstr).collect();
        let path: Vec<&str> =
            [key.root].into_iter().chain(steps.iter().map(SmolStr::as_str)).collect();
        let is_sensitive =
            self.last_namespace(key.root).options.entry(key.root).ok()?.is_sensitive();
        data.place(&path).map(|place| if is_sensitive { conceal(&place) } else { place })
    }

    /// The error for keys that a lookup did not find, with the near miss or the files searched.
    pub fn not_found(&self, keys: &[&str]) -> Diagnostic {
        /// More than this many files are better seen in an explanation.
        const MOST_FILES: usize = 6;
        let error = match keys {
            [key] => error!(LookupNotFound, "Hiera has no value for '{key}'").in_puppet(
                Raised::Bare,
                format!("Function lookup() did not find a value for the name '{key}'"),
            ),
            _ => {
                error!(LookupNotFound, "Hiera has no value for any of '{}'", keys.join("', '"))
            }
        };
        let Some(key) = keys.first().and_then(|key| Key::parse(key).ok()) else { return error };
        if let Some(place) = self.origin(key.root, &[]).filter(|_| !key.segments.is_empty()) {
            let hidden = self.origin(key.text, &[]);
            let hidden = hidden.filter(|hidden| hidden.source.path() != place.source.path());
            let error =
                error.label(place, format!("'{}' is set here, but without that part", key.root));
            return match hidden {
                Some(place) => error.label(place, "which hides this, unless the lookup merges"),
                None => error,
            };
        }
        let sources = self.loaded_data(key.root);
        let known = sources.iter().flat_map(|data| data.entries.keys()).filter_map(Value::as_str);
        let error = error.suggest(key.root, known.filter(|known| *known != key.root));
        let hierarchies = self.last_hierarchies(key.root);
        let levels = hierarchies.iter().flat_map(|hierarchy| &hierarchy.levels);
        let locations =
            levels.flat_map(|level| &level.locations).filter(|at| !at.address.is_empty());
        let root =
            format!("{}/", self.store.settings.environment_root.as_deref().unwrap_or_default());
        let shown = |location: &Location| {
            location.address.strip_prefix(&root).unwrap_or(&location.address).to_owned()
        };
        // A clone is seldom in a folder of the name that the server gives its environment.
        let name = &self.store.settings.environment_name;
        let has_name = |at: &&Location| {
            let path = shown(at);
            !path.starts_with('/') && path.split(['/', '.']).any(|part| part == name)
        };
        let found_by_name = locations.clone().filter(has_name).map(|at| at.exists).max();
        let error = match found_by_name == Some(false) && name != "production" {
            true => error.hint(format!(
                "no data is filed under the environment's name, '{name}': `--environment-name` \
                 sets another"
            )),
            false => error,
        };
        let describe = |location: &Location| {
            format!("{}{}", shown(location), if location.exists { "" } else { " (no such file)" })
        };
        match &locations.map(describe).collect::<Vec<_>>()[..] {
            [] if hierarchies.is_empty() => error.hint("there is no hiera.yaml for this key"),
            [] => error,
            tried if tried.len() <= MOST_FILES => {
                error.hint(format!("Hiera tried {}", tried.join(", ")))
            }
            tried => error
                .hint(format!("'bunraku lookup --explain' lists the {} places tried", tried.len())),
        }
    }

    /// What applied to `key` when it was looked up.
    fn last_namespace(&self, key: &str) -> Rc<Namespace> {
        let known = |global_only| self.known_namespace(module_of(key), global_only);
        known(false).or_else(|| known(true)).unwrap_or_default()
    }

    fn last_hierarchies(&self, key: &str) -> Vec<Rc<Hierarchy>> {
        let namespace = self.last_namespace(key);
        namespace.providers().filter_map(|provider| provider.resolved.borrow().clone()).collect()
    }

    /// The data that lookups of `key` have had at hand, in order of priority.
    fn loaded_data(&self, key: &str) -> Vec<Arc<Data>> {
        let hierarchies = self.last_hierarchies(key);
        let locations = hierarchies.iter().flat_map(|hierarchy| hierarchy.locations());
        locations.filter_map(|location| location.data.get().cloned()).collect()
    }

    /// Starts a lookup, which is part of another if a back end asks for it.
    #[inline]
    fn search<'a>(&'a self, host: &'a mut dyn Asker) -> Search<'a> {
        if self.pending.borrow().is_empty() {
            self.interpolations.set(0);
            return Search::new(self, host, Call::default());
        }
        let Call { is_legacy, extra_levels, global_only, .. } = self.current.borrow().clone();
        Search::new(self, host, Call { is_legacy, extra_levels, global_only, ..Call::default() })
    }

    /// The data for a hash that a function returned, which knows its file if it is one unchanged.
    pub(crate) fn data_of(&self, entries: Collection<Map>) -> Arc<Data> {
        let mut given_out = self.files_given_out.take().into_iter();
        let file = given_out
            .find(|data| Collection::address(&data.entries) == Collection::address(&entries));
        file.unwrap_or_else(|| Arc::new(Data::new(entries, None)))
    }

    #[inline]
    pub(crate) fn known_namespace(
        &self,
        module: Option<&str>,
        global_only: bool,
    ) -> Option<Rc<Namespace>> {
        self.namespaces[usize::from(global_only)].borrow().get(module.unwrap_or("::")).cloned()
    }

    pub(crate) fn keep_namespace(
        &self,
        module: Option<&str>,
        global_only: bool,
        namespace: &Rc<Namespace>,
    ) {
        let mut namespaces = self.namespaces[usize::from(global_only)].borrow_mut();
        namespaces.insert(module.unwrap_or("::").into(), Rc::clone(namespace));
    }

    /// The layers that serve every key, still without options.
    pub(crate) fn outer_layers(
        &self,
        host: &mut dyn Asker,
        global_only: bool,
    ) -> Result<Namespace> {
        let global = self.kept_layer(host, &self.global, Layer::Global)?;
        let environment = self.kept_layer(host, &self.environment, Layer::Environment)?;
        let fallback = self.kept_layer(host, &self.fallback, Layer::Fallback)?;
        let environment = environment.filter(|_| !global_only);
        Ok(Namespace { global, environment, fallback, ..Namespace::default() })
    }

    /// Whether the environment has data of version 5. If not, Hiera 3 keeps to the global layer.
    pub(crate) fn has_environment_data(&self, host: &mut dyn Asker) -> Result<bool> {
        let environment = self.kept_layer(host, &self.environment, Layer::Environment)?;
        Ok(self.store.settings.layers == DataLayers::ByFile
            && environment.is_some_and(|provider| provider.config.version == 5))
    }

    pub(crate) fn module_layer(
        &self,
        host: &mut dyn Asker,
        name: &str,
    ) -> Result<Option<Rc<Provider>>> {
        let is_name = !name.is_empty()
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        if is_name { self.layer(host, Layer::Module(name.into())) } else { Ok(None) }
    }

    fn kept_layer(
        &self,
        host: &mut dyn Asker,
        cell: &OnceCell<Option<Rc<Provider>>>,
        layer: Layer,
    ) -> Result<Option<Rc<Provider>>> {
        if let Some(known) = cell.get() {
            return Ok(known.clone());
        }
        let provider = self.layer(host, layer)?;
        Ok(cell.get_or_init(|| provider).clone())
    }

    fn layer(&self, host: &mut dyn Asker, layer: Layer) -> Result<Option<Rc<Provider>>> {
        let (config, warnings) = self.store.config(host, &layer)?;
        warnings.into_iter().for_each(|warning| host.warn(warning));
        Ok(config.map(|config| Rc::new(Provider { layer, config, resolved: RefCell::default() })))
    }
}
