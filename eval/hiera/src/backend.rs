//! Asking one location for one key.

use std::cell::RefCell;
use std::sync::Arc;

use bunraku_model::value::{Collection, Map, Tracking};
use bunraku_model::{Diagnostic, DiagnosticCode, Result, Value, bail, error, warning};
use bunraku_reads::{Read, note_name};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::config::{Kind, Locations};
use crate::data::{Data, is_undef_symbol, validate};
use crate::hierarchy::{Level, Location, Provider};
use crate::interpolate::Mode;
use crate::key::Key;
use crate::search::Search;
use crate::{Format, Function, LookupContext, no_such_key};

/// Who answers for a level.
#[derive(Clone, Copy)]
pub(crate) enum Backend {
    File(Format),
    Eyaml,
    Function,
}

impl Backend {
    pub fn built_in(function: &str) -> Option<Backend> {
        Some(match function {
            "yaml_data" => Backend::File(Format::Yaml),
            "json_data" => Backend::File(Format::Json),
            "hocon_data" => Backend::File(Format::Hocon),
            "eyaml_lookup_key" => Backend::Eyaml,
            _ => return None,
        })
    }
}

/// The dealings with a function about one location.
pub(crate) struct Calls {
    options: Value,
    context: Value,
    /// What it has found. Puppet asks again for a key that it did not find.
    answers: RefCell<FxHashMap<SmolStr, Value>>,
}

impl Calls {
    /// The options of one call. Puppet makes the hash anew only to add a location.
    fn options(&self, site: Candidate) -> Value {
        match Tracking::is_on() {
            true if site.location.address.is_empty() => Value::Hash(site.level.options.clone()),
            true => self.options.as_hash().cloned().unwrap_or_default().into(),
            false => self.options.clone(),
        }
    }
}

/// A location with all that surrounds it.
#[derive(Clone, Copy)]
pub(crate) struct Candidate<'a> {
    pub provider: &'a Provider,
    pub level: &'a Level,
    pub location: &'a Location,
}

impl Candidate<'_> {
    /// The level's options with the location added.
    fn options(self) -> Map {
        let mut options = (*self.level.options).clone();
        if !self.location.address.is_empty() {
            let is_uri = matches!(self.level.config.locations, Locations::Uris(_));
            options.insert(
                if is_uri { "uri" } else { "path" }.into(),
                (&self.location.address).into(),
            );
        }
        options
    }
}

impl Search<'_> {
    /// The value that an existing location has for the root of `key`.
    #[inline]
    pub fn ask(&mut self, site: Candidate, key: &Key) -> Result<Option<Value>> {
        let found = self.ask_backend(site, key)?;
        if let Some(value) = found.as_ref().filter(|_| Tracking::is_on()) {
            self.host.check_found(value)?;
        }
        Ok(found)
    }

    fn ask_backend(&mut self, site: Candidate, key: &Key) -> Result<Option<Value>> {
        let backend = match site.level.backend.get() {
            Some(backend) => *backend,
            None => self.find_backend(site)?,
        };
        // These give the same object again, which Ruby code may have changed since.
        if Tracking::is_on() && !matches!(backend, Backend::File(_)) {
            self.session.roots.note_effect();
        }
        if matches!(
            (backend, site.level.config.kind),
            (Backend::Function, Kind::LookupKey | Kind::DataDig | Kind::Hiera3Backend)
        ) {
            return self.ask_function(site, key);
        }
        let data = match site.location.data.get() {
            Some(data) => data,
            None => {
                let Some(data) = self.load(site, backend)? else { return Ok(None) };
                site.location.data.get_or_init(|| data)
            }
        };
        let (value, is_ready) = match data.get(key.root) {
            Some((value, is_ready)) => (value, is_ready),
            None => return Ok(None),
        };
        if self.is_early() {
            let checked = crate::early::check_keys(&site.provider.layer, key, value);
            checked.map_err(|fault| data.blame(key.root, fault))?;
        }
        // Puppet copies the value, as interpolation does.
        let is_copied =
            Tracking::current() == Tracking::Collections && matches!(backend, Backend::File(_));
        if is_ready && (is_copied || !Tracking::is_on()) || is_undef_symbol(value) {
            return Ok(Some(value.clone().apart()));
        }
        let blame = |fault| data.blame(key.root, fault);
        validate(key.root, value).map_err(blame)?;
        self.placing(blame, |search| match backend {
            Backend::Eyaml => search.remembered(site, key.root, |search, _| {
                search.decrypt_value(value, &site.level.options, data, key.root).map(Some)
            }),
            _ => search.interpolate(value, Mode::Data).map(Some),
        })
    }

    fn find_backend(&mut self, site: Candidate) -> Result<Backend> {
        let level = &site.level.config;
        let function = level.function;
        let gives_all = matches!(level.kind, Kind::DataHash | Kind::V4DataHash);
        let result_type = if gives_all { "Hash[RichDataKey, RichData]" } else { "RichData" };
        let backend = match (self.host.function(function, result_type)?, level.kind) {
            (Function::Missing, Kind::Hiera3Backend) => {
                let name = function.trim_end_matches("_backend");
                let error = error!(
                    Unsupported,
                    "the Hiera 3 back end '{name}' is a class for Hiera 3 itself, which bunraku lacks"
                )
                .hint(format!(
                    "add a stub: function {function}($key, $options, $context) {{ \
                     $context.not_found }}"
                ));
                return Err(site.provider.config.fault_near(name, error));
            }
            (Function::Missing, _) => {
                let error = error!(
                    UnknownBackend,
                    "the level '{}' names the unknown function '{function}'", level.name
                )
                .suggest(&function, ["yaml_data", "json_data", "hocon_data", "eyaml_lookup_key"]);
                return Err(site.provider.config.fault_near(&function, error));
            }
            (Function::Custom, _) => Backend::Function,
            // A built-in under the wrong kind is called as any function, and refuses its arguments.
            (Function::BuiltIn, kind) => match (Backend::built_in(&function), kind) {
                (Some(file @ Backend::File(_)), Kind::DataHash) => file,
                (Some(Backend::Eyaml), Kind::LookupKey | Kind::Hiera3Backend) => Backend::Eyaml,
                _ => Backend::Function,
            },
        };
        Ok(*site.level.backend.get_or_init(|| backend))
    }

    /// All the keys of a location, unless its function says that it has none.
    fn load(&mut self, site: Candidate, backend: Backend) -> Result<Option<Arc<Data>>> {
        let level = &site.level.config;
        let data = match backend {
            Backend::Function => {
                let calls = self.calls(site);
                let mut arguments = [calls.options(site), calls.context.clone()];
                let count = if level.kind == Kind::V4DataHash { 0 } else { arguments.len() };
                match self.call_backend(level.function, &mut arguments[..count])? {
                    Some(Value::Hash(entries)) => self.session.data_of(entries),
                    Some(other) => bail!(
                        BadData,
                        "the function '{}' must return a Hash, not {}",
                        level.function,
                        other.type_name()
                    ),
                    None => return Ok(None),
                }
            }
            _ if site.level.options.is_empty()
                && !matches!(level.locations, Locations::None | Locations::Uris(_)) =>
            {
                self.file(backend, &site.location.address)?
            }
            _ => self.file(backend, path_option(&level.function, backend, &site.options())?)?,
        };
        if !matches!(backend, Backend::Function) {
            note_name(Read::Data(&site.location.address));
        }
        if let (Some(module), false) = (site.provider.module(), matches!(backend, Backend::Eyaml)) {
            for key in data.foreign_keys(module) {
                let Some(key) = key.as_str() else {
                    bail!(
                        BadData,
                        "the data of module '{module}' has the key {key}, which is no string"
                    );
                };
                let mut warning = warning!(
                    ForeignKey,
                    "module '{module}' cannot set '{key}', which is outside it"
                );
                warning.place = data.place(&[key]);
                self.host.warn(warning);
            }
        }
        Ok(Some(data))
    }

    fn file(&mut self, backend: Backend, path: &str) -> Result<Arc<Data>> {
        let format = if let Backend::File(format) = backend { format } else { Format::Yaml };
        let data = self.session.store.file(self.host, path, format)?;
        if !data.warnings.is_empty() && self.session.warned_files.borrow_mut().insert(path.into()) {
            data.warnings.iter().for_each(|warning| self.host.warn(warning.clone()));
        }
        Ok(data)
    }

    fn calls<'a>(&self, site: Candidate<'a>) -> &'a Calls {
        site.location.calls.get_or_init(|| {
            let context = LookupContext {
                id: self.session.contexts.replace(self.session.contexts.get() + 1),
                environment_name: self.session.store.settings.environment_name.as_str().into(),
                module_name: site.provider.module().cloned(),
                cache: Default::default(),
            };
            let context = Value::runtime(LookupContext::TYPE_NAME, Arc::new(context));
            Box::new(Calls { options: site.options().into(), context, answers: RefCell::default() })
        })
    }

    /// The location's earlier answer for `key`, or else the one that `find` gives.
    fn remembered(
        &mut self,
        site: Candidate,
        key: &str,
        find: impl FnOnce(&mut Self, &Calls) -> Result<Option<Value>>,
    ) -> Result<Option<Value>> {
        let calls = self.calls(site);
        if let Some(answer) = calls.answers.borrow().get(key) {
            return Ok(Some(answer.clone()));
        }
        let answer = find(self, calls)?;
        if let Some(answer) = &answer {
            calls.answers.borrow_mut().insert(key.into(), answer.clone());
        }
        Ok(answer)
    }

    fn ask_function(&mut self, site: Candidate, key: &Key) -> Result<Option<Value>> {
        let digs = site.level.config.kind == Kind::DataDig;
        if digs {
            // The answer is for this one part of the root.
            self.session.roots.note_effect();
        }
        let asked = if digs { key.text } else { key.root };
        let answer = self.remembered(site, asked, |search, calls| {
            let first = match digs {
                true => std::iter::once(key.root.into()).chain(key.segments.clone()).collect(),
                false => key.root.into(),
            };
            let mut arguments = [first, calls.options(site), calls.context.clone()];
            let answer = search.call_backend(site.level.config.function, &mut arguments)?;
            answer.map(|value| validate(asked, &value).map(|()| value)).transpose()
        })?;
        answer.map(|value| if digs { key.bury(value) } else { Ok(value) }).transpose()
    }

    fn call_backend(
        &mut self,
        function: bunraku_primitives::Name,
        arguments: &mut [Value],
    ) -> Result<Option<Value>> {
        let outer = self.session.current.replace(self.call.clone());
        let result = self.host.call(function, arguments);
        self.session.roots.note_effect();
        self.session.current.replace(outer);
        match result {
            Err(fault) if fault.code == DiagnosticCode::NoSuchKey => Ok(None),
            other => other.map(Some),
        }
    }

    /// Runs a built-in back end that code calls as a function, usually from a custom back end.
    pub fn built_in(&mut self, function: &str, arguments: &[Value]) -> Result<Value> {
        let (key, options) = match arguments {
            [rest @ .., Value::Hash(options), context]
                if context.as_runtime::<LookupContext>().is_some() =>
            {
                (rest.first().and_then(Value::as_str), options)
            }
            _ => bail!(
                BadArgument,
                "'{function}' needs a hash of options and a {}",
                LookupContext::TYPE_NAME
            ),
        };
        let Some(backend) = Backend::built_in(function) else {
            bail!(UnknownFunction, "Hiera has no back end '{function}'");
        };
        let data = self.file(backend, path_option(function, backend, options)?)?;
        let (Backend::Eyaml, Some(key)) = (backend, key) else {
            if Tracking::is_on() {
                let mut copies = self.session.file_copies.borrow_mut();
                let copy = || Value::Hash(data.entries.clone()).apart();
                return Ok(copies.entry(Arc::as_ptr(&data).addr()).or_insert_with(copy).clone());
            }
            self.session.files_given_out.borrow_mut().push(Arc::clone(&data));
            return Ok(Value::Hash(Collection::clone(&data.entries)));
        };
        let (value, _) = data.get(key).ok_or_else(no_such_key)?;
        self.decrypt_value(value, options, &data, key).map_err(|fault| data.blame(key, fault))
    }
}

/// The file that the options of a built-in back end name.
fn path_option<'a>(function: &str, backend: Backend, options: &'a Map) -> Result<&'a str> {
    let refusal =
        |message: &str| -> Diagnostic { error!(BadHieraConfig, "'{function}' {message}") };
    let Some(path) = options.get("path").and_then(Value::as_str) else {
        return Err(refusal(
            "needs a 'path', 'paths', 'glob', 'globs' or 'mapped_paths' in hiera.yaml",
        ));
    };
    if options.len() > 1 && !matches!(backend, Backend::Eyaml) {
        return Err(refusal("takes no 'options' in hiera.yaml")
            .hint("the 'options' under 'defaults' apply to every level that has none of its own"));
    }
    Ok(path)
}
