//! One lookup: through the layers, their levels and their locations.

use std::rc::Rc;

use bunraku_model::semantics::DataLayers;
use bunraku_model::value::flatten;
use bunraku_model::{Diagnostic, Result, Value, bail};
use bunraku_primitives::{Name, with_stack};
use bunraku_reads::{Read, note_name};

use crate::backend::Candidate;
use crate::config::Kind;
use crate::data::{Data, validate};
use crate::hierarchy::{Level, Location, Provider};
use crate::key::{Key, LOOKUP_OPTIONS, module_of};
use crate::merge::Merge;
use crate::options::{Options, Table};
use crate::read::conceal;
use crate::session::Namespace;
use crate::{Asker, Session, early};

/// How many lookups may be under way at once, each started by the one before.
pub const MAX_NESTED_LOOKUPS: usize = 500;

/// What a lookup passes on to those that its interpolations and back ends start.
#[derive(Clone, Default)]
pub(crate) struct Call {
    /// A hash of values that beat both keys and variables, or `undef`.
    pub overrides: Value,
    /// A hash of values for the keys and variables that have none, or `undef`.
    pub defaults: Value,
    /// Whether one of the `hiera*` functions started it.
    pub is_legacy: bool,
    /// The levels that such a function puts before those of version 3.
    pub extra_levels: Value,
    pub global_only: bool,
    /// Whether the data at hand belongs to a version 3 configuration.
    pub in_version_3: bool,
}

/// A lookup under way.
pub(crate) struct Search<'a> {
    pub session: &'a Session,
    pub host: &'a mut dyn Asker,
    pub call: Call,
    /// While a hierarchy is resolved, the variables that it reads.
    pub watched: Option<Vec<(Name, Option<Value>)>>,
    /// While a mapped path is resolved, its variable.
    pub element: Option<(Name, Value)>,
    /// What there is to say about interpolations, until a caller knows their place.
    pub remarks: Vec<Diagnostic>,
}

/// Something that must not be needed to find its own value.
#[derive(Clone, Copy)]
pub(crate) enum Guard<'a> {
    Key(&'a str),
    Variable(&'a str),
}

/// The keys and variables whose values are being found. One buffer holds them all.
#[derive(Default)]
pub(crate) struct Pending {
    names: String,
    starts: Vec<usize>,
}

impl Pending {
    pub fn is_empty(&self) -> bool {
        self.starts.is_empty()
    }

    fn iter(&self) -> impl Iterator<Item = &str> {
        let ends = self.starts.iter().copied().skip(1).chain([self.names.len()]);
        self.starts.iter().zip(ends).map(|(&start, end)| &self.names[start..end])
    }

    fn push(&mut self, guard: Guard) -> Result<()> {
        let (start, depth) = (self.names.len(), self.starts.len());
        if depth >= MAX_NESTED_LOOKUPS {
            bail!(Limit, "lookups are nested more than {MAX_NESTED_LOOKUPS} deep");
        }
        self.starts.push(start);
        match guard {
            Guard::Key(key) => self.names += key,
            Guard::Variable(name) => self.names.extend(["$", name]),
        }
        if self.iter().take(depth).any(|earlier| *earlier == self.names[start..]) {
            let chain = self.iter().collect::<Vec<_>>().join(" -> ");
            self.pop();
            bail!(RecursiveLookup, "a value needs itself: {chain}");
        }
        Ok(())
    }

    fn pop(&mut self) {
        self.names.truncate(self.starts.pop().unwrap_or(0));
    }
}

impl<'a> Search<'a> {
    pub fn new(session: &'a Session, host: &'a mut dyn Asker, call: Call) -> Search<'a> {
        Search { session, host, call, watched: None, element: None, remarks: Vec::new() }
    }

    /// Does `work`, and has `place` locate its error and the remarks on its interpolations.
    pub fn placing<T>(
        &mut self,
        place: impl Fn(Diagnostic) -> Diagnostic,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let earlier = self.remarks.len();
        let result = work(self);
        for mut remark in self.remarks.drain(earlier..).map(&place) {
            self.session.roots.note_effect();
            // It concerns the data, and not the lookup that led there.
            remark.place = remark.place.take().or_else(|| Some(remark.labels.pop()?.place));
            self.host.warn(remark);
        }
        result.map_err(place)
    }

    /// A search that resolves a hierarchy, where the caller's overrides do not count.
    pub fn for_configuration(&mut self, in_version_3: bool) -> Search<'_> {
        let call = Call { in_version_3, ..Call::default() };
        Search { watched: Some(Vec::new()), ..Search::new(self.session, self.host, call) }
    }

    pub fn guarded<T>(
        &mut self,
        guard: Guard,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.session.pending.borrow_mut().push(guard)?;
        let result = with_stack(|| work(self));
        self.session.pending.borrow_mut().pop();
        result
    }

    /// The value of the first of `keys` that has one, minding overrides and default values.
    pub fn first_of(&mut self, keys: &[&str], merge: &Value) -> Result<Option<Value>> {
        let entry = |hash: &Value, key: &str| hash.as_hash()?.get(key).cloned();
        for key in keys {
            if let Some(value) = entry(&self.call.overrides, key) {
                return Ok(Some(value));
            } else if let Some(value) = self.lookup(key, merge)? {
                return Ok(Some(value));
            }
        }
        Ok(keys.iter().find_map(|key| entry(&self.call.defaults, key)))
    }

    pub fn lookup(&mut self, text: &str, merge: &Value) -> Result<Option<Value>> {
        if text
            .strip_prefix(LOOKUP_OPTIONS)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        {
            return Ok(None);
        }
        let key = Key::parse(text)?;
        note_name(Read::Key(key.root));
        let namespace = self.namespace(module_of(key.root))?;
        if merge.is_undef() && self.is_plain_miss(&namespace, |data| data.get(key.root).is_none()) {
            return Ok(None);
        }
        self.explained(text, |search| {
            let options = match search.is_early() {
                true => search.early_options(&namespace, &key)?,
                false => namespace.options.entry(key.root)?,
            };
            let written = if merge.is_undef() { &options.merge } else { merge };
            let strategy = Merge::parse(written)?;
            search.session.explain(|explanation| {
                explanation.merge = strategy.name();
                explanation.merge_from_options = merge.is_undef() && !options.merge.is_undef();
            });
            let found = search.find(&namespace, &key, &strategy, written).map_err(|mut fault| {
                for label in fault.labels.iter_mut().filter(|_| options.is_sensitive()) {
                    label.place = conceal(&label.place);
                }
                fault
            });
            match found? {
                Some(value) if !options.convert_to.is_undef() => {
                    validate(key.root, &value)?;
                    search.session.note(format_args!("converted to {}", options.convert_to));
                    search.convert(text, value, &options.convert_to).map(Some)
                }
                // The merge puts even a lone `:undef` into a list.
                Some(value) if matches!(strategy, Merge::Unique) => {
                    validate(key.root, &value).map(|()| Some(value))
                }
                found => Ok(found),
            }
        })
    }

    /// Whether it is plain that no parameter of `class` has a value. That holds for most classes.
    pub fn lacks_class(&mut self, class: &str) -> bool {
        let module = Some(module_of(class).unwrap_or(class));
        let known = self.session.known_namespace(module, self.call.global_only);
        known
            .is_some_and(|namespace| self.is_plain_miss(&namespace, |data| data.lacks_class(class)))
    }

    /// Whether every source is a hash that is already at hand and `lacks` what is sought.
    #[inline]
    fn is_plain_miss(&mut self, namespace: &Namespace, lacks: impl Fn(&Data) -> bool) -> bool {
        let lacks = |location: &Location| location.data.get().is_some_and(|data| lacks(data));
        namespace.options.is_sound()
            && self.call.extra_levels.is_undef()
            && !self.session.is_explaining()
            && namespace.providers().all(|provider| {
                provider.resolved.borrow().as_deref().is_some_and(|hierarchy| {
                    hierarchy.locations().all(lacks) && self.is_current(provider, hierarchy)
                })
            })
    }

    /// The layers and options for the keys of a module, or for those outside any.
    #[inline]
    fn namespace(&mut self, module: Option<&str>) -> Result<Rc<Namespace>> {
        if let Some(known) = self.session.known_namespace(module, self.call.global_only) {
            return Ok(known);
        }
        let outer = match module {
            Some(_) => self.namespace(None)?,
            None => {
                let mut outer = self.session.outer_layers(self.host, self.call.global_only)?;
                let options = self.options_of(outer.providers(), false)?;
                outer.options.outer = Table::new(options.unwrap_or_default(), None)?;
                Rc::new(outer)
            }
        };
        let namespace = match module.filter(|_| !self.call.global_only) {
            Some(name) => self.with_module(outer, name)?,
            None => outer,
        };
        self.session.keep_namespace(module, self.call.global_only, &namespace);
        Ok(namespace)
    }

    fn with_module(&mut self, outer: Rc<Namespace>, name: &str) -> Result<Rc<Namespace>> {
        let Some(module) = self.session.module_layer(self.host, name)? else { return Ok(outer) };
        let own = self.options_of([&*module].into_iter(), false)?;
        let owner = (!self.is_early()).then_some(name);
        let options = Options::for_module(outer.options.outer.clone(), own, owner)?;
        Ok(Rc::new(Namespace { module: Some(module), options, ..(*outer).clone() }))
    }

    /// The merged `lookup_options` of some layers.
    fn options_of<'p>(
        &mut self,
        providers: impl Iterator<Item = &'p Provider>,
        in_defaults: bool,
    ) -> Result<Option<Value>> {
        if self.session.store.settings.layers == DataLayers::Global {
            return Ok(None);
        }
        let call = Call { global_only: self.call.global_only, ..Call::default() };
        let mut search = Search::new(self.session, self.host, call);
        let (key, providers) = (Key::plain(LOOKUP_OPTIONS), providers.collect::<Vec<_>>());
        self.session.unexplained(|| {
            Merge::Hash.over(key.text, providers.into_iter(), |provider| {
                let found = search.in_layer(provider, &key, &Merge::Hash, in_defaults)?;
                Ok(found.filter(|options| !options.is_undef() || provider.module().is_some()))
            })
        })
    }

    /// The whole value that the layers have for the root of `key`.
    fn in_layers(
        &mut self,
        namespace: &Namespace,
        key: &Key,
        merge: &Merge,
    ) -> Result<Option<Value>> {
        let layers = [&namespace.global, &namespace.environment, &namespace.module];
        let layers = &layers[..if self.call.global_only { 1 } else { layers.len() }];
        let mut ask = |provider: &Option<Rc<Provider>>| match provider {
            Some(provider) => self.in_layer(provider, key, merge, false),
            None => Ok(None),
        };
        let mut found = merge.over(key.text, layers.iter().copied(), &mut ask)?;
        if let (Some(higher), false) = (&mut found, matches!(merge, Merge::First))
            && let Some(lower) = ask(&namespace.fallback)?
        {
            *higher = merge.pair(key.text, std::mem::take(higher), lower)?;
        }
        Ok(found)
    }

    /// `written` is the strategy as the lookup or its options give it.
    fn find(
        &mut self,
        namespace: &Namespace,
        key: &Key,
        merge: &Merge,
        written: &Value,
    ) -> Result<Option<Value>> {
        let in_layers = |search: &mut Self| search.in_layers(namespace, key, merge);
        let (found, is_kept) = match key.segments.is_empty() {
            true => (in_layers(self)?, false),
            false => self.kept_root(key.root, written, in_layers)?,
        };
        if let Some(whole) = found.as_ref().filter(|_| !key.segments.is_empty() && self.is_early())
        {
            early::check_part(namespace, key, merge, whole)?;
        }
        let dig = |root: Option<Value>| match root {
            Some(root) if !key.segments.is_empty() => Ok(key.dig(&root)?.cloned()),
            root => Result::Ok(root),
        };
        if let Some(value) = dig(found)? {
            return Ok(Some(if is_kept { value.apart() } else { value }));
        }
        if let Some(module) = &namespace.module
            && let Some(value) = dig(self.in_default_hierarchy(namespace, module, key)?)?
        {
            return Ok(Some(value));
        }
        // The fallback also fills in a part that the real value of a dotted key lacks.
        dig(merge.over(
            key.text,
            [&namespace.fallback, &None].into_iter(),
            |layer| match layer {
                Some(fallback) => self.in_layer(fallback, key, merge, false),
                None => Ok(None),
            },
        )?)
    }

    /// Searches a module's last resort, which has options of its own and ignores the caller's
    /// merge.
    fn in_default_hierarchy(
        &mut self,
        namespace: &Namespace,
        module: &Provider,
        key: &Key,
    ) -> Result<Option<Value>> {
        if module.config.default_hierarchy.is_none() {
            return Ok(None);
        }
        if namespace.default_options.get().is_none() {
            let value = self.options_of([module].into_iter(), true)?.unwrap_or_default();
            let table = Table::new(value, module.module().map(|name| name.as_str()))?;
            namespace.default_options.get_or_init(|| Options { outer: None, module: table });
        }
        let options = namespace.default_options.get().map(|options| options.entry(key.root));
        let merge = Merge::parse(&options.transpose()?.unwrap_or_default().merge)?;
        self.in_layer(module, key, &merge, true)
    }

    fn in_layer(
        &mut self,
        provider: &Provider,
        key: &Key,
        merge: &Merge,
        in_defaults: bool,
    ) -> Result<Option<Value>> {
        self.guarded(Guard::Key(key.text), |search| match provider.config.version {
            3 => search.in_version_3(provider, key, merge),
            _ => search.in_levels(provider, key, merge, in_defaults),
        })
    }

    fn in_version_3(
        &mut self,
        provider: &Provider,
        key: &Key,
        merge: &Merge,
    ) -> Result<Option<Value>> {
        let is_legacy = self.call.is_legacy && key.text != LOOKUP_OPTIONS;
        let merge = match (merge, &provider.config.hash_merge) {
            (Merge::Hash, Some(configured)) if is_legacy => configured,
            _ => merge,
        };
        let outer = self.call.clone();
        self.call.in_version_3 = true;
        self.call.global_only |= !self.session.has_environment_data(self.host)?;
        let found = self.in_levels(provider, key, merge, false);
        self.call = outer;
        match (found?, merge) {
            (Some(value), Merge::Hash | Merge::Deep(_))
                if is_legacy && value.as_hash().is_none() =>
            {
                bail!(
                    BadMerge,
                    "the value of '{}' must be a Hash, not {}",
                    key.text,
                    value.type_name()
                )
            }
            (Some(_), Merge::Hash | Merge::Unique) if is_legacy && !key.segments.is_empty() => {
                bail!(BadMerge, "Hiera 3 cannot merge the dotted key '{}'", key.text)
            }
            (found, _) => Ok(found),
        }
    }

    fn in_levels(
        &mut self,
        provider: &Provider,
        key: &Key,
        merge: &Merge,
        in_defaults: bool,
    ) -> Result<Option<Value>> {
        let hierarchy = self.hierarchy(provider)?;
        let levels = if in_defaults { &hierarchy.default_levels } else { &hierarchy.levels };
        merge.over(key.text, levels.iter(), |level| {
            let extra = self.extra_locations(provider, level)?;
            let count = extra.len() + level.locations.len();
            merge.over(key.text, 0..count, |index| {
                let location =
                    extra.get(index).unwrap_or_else(|| &level.locations[index - extra.len()]);
                let site = Candidate { provider, level, location };
                let found = if location.exists { self.ask(site, key)? } else { None };
                if found.is_some() && !location.address.is_empty() {
                    note_name(Read::Entry { file: &location.address, key: key.root });
                }
                self.session.explain(|explanation| explanation.record(site, in_defaults, &found));
                Ok(found)
            })
        })
    }

    /// The files that the last argument of a `hiera*` function puts first.
    #[inline]
    fn extra_locations(&mut self, provider: &Provider, level: &Level) -> Result<Vec<Location>> {
        let reads_files =
            level.config.kind == Kind::DataHash || &*level.config.function == "eyaml_lookup_key";
        if self.call.extra_levels.is_undef() || provider.config.version != 3 || !reads_files {
            return Ok(Vec::new());
        }
        let paths = flatten(std::slice::from_ref(&self.call.extra_levels)).into_owned();
        let resolve = |path: &Value| match path {
            Value::String(path) => self.path(&provider.config, &level.config, &level.datadir, path),
            other => bail!(
                BadArgument,
                "a level to search first must be a String, not {}",
                other.type_name()
            ),
        };
        paths.iter().map(resolve).collect()
    }
}
