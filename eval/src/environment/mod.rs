//! An environment: the code and data that all nodes share.

mod conf;
mod files;
mod functions;
mod hiera;
mod imports;
mod json;
mod metadata;
mod modules;
mod options;
mod plain_data;
mod read_ahead;
mod reloading;
mod resource_types;
mod ruby;
mod settings;
mod types;

use std::any::Any;
use std::sync::{Arc, OnceLock};

use bunraku_model::merge::Program;
use bunraku_model::program::{Definition, Template, Unit};
use bunraku_model::types::TypeTable;
use bunraku_model::{Diagnostic, Dialect, Name, Result, Value};
use bunraku_primitives::{NameMap, allowance};
use bunraku_reads::{Ledger, Once, Trace, traced};
pub(crate) use files::{Loaded, lend, namespaces};
pub(crate) use functions::Function;
pub use metadata::Metadata;
pub use modules::Module;
pub(crate) use modules::Plugin;
pub use options::{CustomFunction, Manifest, Options};
pub use reloading::Reloading;
pub(crate) use settings::{Settings, Strict};

use crate::host::recorded::Recorded;
use crate::host::{Host, path};
use crate::limits::{self, Budget};
use crate::memo::{InlineTemplates, Memo};
use crate::reads::Reads;
use crate::resource_types::ResourceType;
use crate::ruby_api;

/// The code and data from which catalogs are compiled.
///
/// Opening one reads only `environment.conf` and the list of modules. Every other file is read,
/// parsed and lowered once, when the first node needs it. Any number of threads may compile at
/// once, and no catalog depends on which were compiled before it.
pub struct Environment {
    pub(crate) host: Arc<dyn Host>,
    pub(crate) options: Options,
    pub(crate) name: Name,
    pub(crate) settings: Settings,
    pub(crate) modulepath: Vec<String>,
    pub(crate) manifest: Manifest,
    pub(crate) hiera: Arc<bunraku_hiera::Library>,
    pub(crate) ruby: ruby_api::Shared,
    pub(crate) resource_types: Memo<Name, Result<Option<ResourceType>>>,
    pub(crate) ledger: Ledger,
    /// What opening read, which every compile rests on.
    opening: Trace,
    /// What the agent's checks remember. Its type is theirs, since they stand on this module.
    pub(crate) agent_answers: OnceLock<Box<dyn Any + Send + Sync>>,
    warnings: Vec<Diagnostic>,
    modules: modules::Modules,
    data_paths: hiera::DataPaths,
    main: Once<Result<Loaded<Program>>>,
    manifests: Memo<Name, Result<Option<Loaded<Unit>>>>,
    type_files: Memo<Name, Result<Option<Loaded<Unit>>>>,
    templates: Memo<String, Result<Loaded<Template>>>,
    inline_templates: InlineTemplates<Result<Arc<Loaded<Template>>>>,
    found_files: Memo<String, String>,
    function_files: Memo<Name, Vec<functions::FunctionFile>>,
    stubs: Once<Result<NameMap<Arc<Definition>>>>,
    types: TypeTable,
    /// The faults of files that a survey has gone on past, each with its file.
    passed_faults: parking_lot::Mutex<Vec<(String, Diagnostic)>>,
    /// What earlier generations of a [`Reloading`] environment have parsed.
    parsed: Option<Arc<reloading::Parsed>>,
}

impl Environment {
    /// Opens the environment that `options` describes, which reaches the outside through `host`.
    pub fn open(host: Arc<dyn Host>, options: Options) -> Result<Environment> {
        Environment::open_on(Recorded::new(host, None), options)
    }

    /// Whether its agents send legacy facts, by the dialect or the setting `include_legacy_facts`.
    pub fn gets_legacy_facts(&self) -> bool {
        self.settings.include_legacy_facts
    }

    fn open_on(host: Recorded, options: Options) -> Result<Environment> {
        let (opened, opening) = traced(|| Environment::find(Arc::new(host), options));
        Ok(Environment { opening, ..opened? })
    }

    fn find(host: Arc<dyn Host>, mut options: Options) -> Result<Environment> {
        options.root = path::normalize(&options.root).into_owned();
        let folder_name = path::split(&options.root).map_or("production", |(_, name)| name);
        let name = Name::new(options.name.as_deref().unwrap_or(folder_name));
        let mut settings = Settings::new(&options, &name)?;
        // The module path can hold a glob, which looping symlinks make endless.
        let Budget { memory, time } = options.budget;
        let conf =
            allowance::within(memory, time, || conf::Conf::read(&*host, &options, &settings))
                .map_err(|exceeded| limits::exceeded(exceeded.most, exceeded.what))??;
        settings.own = conf.own_settings;
        let provider = settings.of_environment("environment_data_provider");
        let provider = provider.and_then(Value::as_str).map(str::to_owned);
        Ok(Environment {
            name,
            hiera: hiera::open(&options, name, settings.strict, provider),
            settings,
            modules: modules::Modules::find(&*host, &conf.modulepath)?,
            modulepath: conf.modulepath,
            manifest: options.manifest.clone().unwrap_or(Manifest::Path(conf.manifest)),
            warnings: conf.warnings,
            host,
            options,
            ledger: Ledger::default(),
            opening: Trace::default(),
            ruby: Default::default(),
            resource_types: Memo::default(),
            agent_answers: Default::default(),
            passed_faults: Default::default(),
            data_paths: Default::default(),
            main: Once::default(),
            manifests: Memo::default(),
            type_files: Memo::default(),
            templates: Memo::default(),
            inline_templates: InlineTemplates::default(),
            found_files: Memo::default(),
            function_files: Memo::default(),
            stubs: Once::default(),
            types: TypeTable::default(),
            parsed: None,
        })
    }

    /// The environment's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The version of the language.
    pub fn dialect(&self) -> Dialect {
        self.options.dialect
    }

    /// What the environment was opened with.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Where the main manifest comes from.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The host through which it reads.
    pub fn host(&self) -> &Arc<dyn Host> {
        &self.host
    }

    /// Does `work`, and gives what it read of this environment and [its host](Environment::host) on
    /// this thread.
    pub fn record<T>(&self, work: impl FnOnce() -> T) -> (T, Reads) {
        self.ledger.record(|| {
            self.opening.replay();
            work()
        })
    }

    /// Whether code finds a file or folder at an absolute path.
    pub fn has_path(&self, path: &str) -> bool {
        self.find_file("", path).is_some()
    }

    /// The path of the file that `puppet:///modules/REFERENCE` serves, if it exists.
    pub fn module_file(&self, reference: &str) -> Option<&str> {
        self.find_file("files", reference.trim_start_matches('/'))
    }
}
