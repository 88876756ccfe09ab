//! Finding the function that a name means.

use std::sync::Arc;

use bunraku_functions::Builtin;
use bunraku_model::program::{Definition, DefinitionKind, Unit};
use bunraku_model::{Name, Result, bail};
use bunraku_primitives::text::is_word_byte;
use bunraku_primitives::{NameMap, glob};
use bunraku_reads::Once;

use super::files::{Loaded, lend, wrong_content};
use super::modules::{Module, Plugin};
use super::{CustomFunction, Environment};
use crate::host::path;
use crate::ruby_api::RubyFunction;

/// Something that code can call.
#[derive(Clone, Copy)]
pub(crate) enum Function<'e> {
    Builtin(&'static Builtin),
    Custom(&'e CustomFunction),
    Puppet(&'e Definition),
    Ruby(&'e RubyFunction),
}

/// A file that defines a function of its name.
pub(super) struct FunctionFile {
    module: Option<Name>,
    path: String,
    kind: Option<Plugin>,
    loaded: Once<Result<Implementation>>,
}

enum Implementation {
    Puppet(Arc<Definition>),
    Ruby(RubyFunction),
}

impl Environment {
    /// The embedder's function or the stub of this name.
    pub(crate) fn replacement_function(&self, name: Name) -> Result<Option<Function<'_>>> {
        if let Some(custom) = self.options.functions.iter().find(|custom| *custom.name == *name) {
            return Ok(Some(Function::Custom(custom)));
        }
        let stubs = lend(self.stubs.get_or_init(|| self.load_stubs()))?;
        Ok(stubs.get(&name).map(|stub| Function::Puppet(stub)))
    }

    fn load_stubs(&self) -> Result<NameMap<Arc<Definition>>> {
        let mut units = Vec::new();
        for folder in &self.options.stubs {
            self.host.list(folder).map_err(|error| error.to_error(folder))?;
            let files = self.manifests_below(folder)?;
            for source in files.iter().filter_map(|file| self.read_source(file).transpose()) {
                units.push(Arc::new(self.lower_stubs(&source?)?));
            }
        }
        let stubs = bunraku_model::merge::merge(units)?;
        if let Some((source, statement)) = stubs.statements().next() {
            return Err(bunraku_model::error!(
                BadStub,
                "a file of stubs may only define functions"
            )
            .at(source.place(statement.span)));
        }
        Ok(stubs
            .index
            .all(DefinitionKind::Function)
            .map(|stub| (stub.name, Arc::clone(stub)))
            .collect())
    }

    /// The function that a file defines, and whether a caller in another module might get another.
    pub(crate) fn function_in_files(
        &self,
        name: Name,
        caller: Option<&str>,
    ) -> Result<Option<(Function<'_>, bool)>> {
        let files = self.function_files.get_or_init(&name, || self.find_function_files(name));
        let (file, is_ambiguous) = match &files[..] {
            [] => return Ok(None),
            [first, ..] if files.len() == 1 || first.module.is_none() => (first, false),
            [first, ..] => {
                // The caller's own module comes first, then the ones that it depends on.
                let module = caller.and_then(|file| self.module_of(file));
                let dependencies = module
                    .into_iter()
                    .flat_map(|module| self.metadata(module).content.dependencies());
                let mut preferred =
                    module.map(|module| module.name.as_str()).into_iter().chain(dependencies);
                let in_module = |wanted| {
                    files.iter().find(|file| file.module.map(Name::as_str) == Some(wanted))
                };
                (preferred.find_map(in_module).unwrap_or(first), true)
            }
        };
        let function = match lend(file.loaded.get_or_init(|| self.load_function(name, file)))? {
            Implementation::Puppet(definition) => Function::Puppet(definition),
            Implementation::Ruby(function) => Function::Ruby(function),
        };
        Ok(Some((function, is_ambiguous)))
    }

    /// For the environment and each module, the file that it would load for `name`.
    fn find_function_files(&self, name: Name) -> Vec<FunctionFile> {
        if !name.split("::").all(|part| !part.is_empty() && part.bytes().all(is_word_byte)) {
            return Vec::new();
        }
        let file = |module: Option<&Module>, kind: Option<Plugin>| {
            let root = module.map_or(&self.options.root, |module| &module.path);
            let relative = match (kind, name.split_once("::")) {
                (Some(plugin), _) => format!("{}/{}.rb", plugin.folder(), name.replace("::", "/")),
                (None, Some((_, rest))) if module.is_some() => {
                    format!("functions/{}.pp", rest.replace("::", "/"))
                }
                (None, _) => format!("functions/{}.pp", name.replace("::", "/")),
            };
            let module = module.map(|module| module.name);
            FunctionFile {
                module,
                path: path::join(root, &relative),
                kind,
                loaded: Default::default(),
            }
        };
        let is_old = bunraku_model::Semantics::of(self.dialect()).only_legacy_functions;
        let first_in = |module| {
            let kinds = [Some(Plugin::ModernFunction), None].into_iter().filter(|_| !is_old);
            let files = kinds.map(|kind| file(module, kind));
            files.into_iter().find(|file| self.host.is_file(&file.path))
        };
        match name.split_once("::") {
            Some(("environment", _)) => Vec::from_iter(first_in(None)),
            Some((module, _)) => {
                Vec::from_iter(self.module(module).and_then(|module| first_in(Some(module))))
            }
            None => {
                let in_modules = [Plugin::ModernFunction, Plugin::LegacyFunction]
                    .into_iter()
                    .skip(is_old.into())
                    .flat_map(|kind| {
                        self.modules_with(kind, &name).map(move |module| (module, kind))
                    });
                let mut found: Vec<_> = in_modules.collect();
                if found.len() > 1 {
                    found.sort_by_key(|(wanted, _)| {
                        self.modules().position(|module| module.name == wanted.name)
                    });
                    found.dedup_by_key(|(module, _)| module.name);
                }
                let in_modules =
                    found.into_iter().map(|(module, kind)| file(Some(module), Some(kind)));
                first_in(None).into_iter().chain(in_modules).collect()
            }
        }
    }

    fn load_function(&self, name: Name, file: &FunctionFile) -> Result<Implementation> {
        if let Some(kind) = file.kind {
            let is_legacy = matches!(kind, Plugin::LegacyFunction);
            return RubyFunction::load(self, name, &file.path, is_legacy).map(Implementation::Ruby);
        }
        let Some(Loaded { content: unit, .. }) = self.load_named(&file.path, &name, file.module)?
        else {
            bail!(FileNotFound, "'{}' has vanished", file.path);
        };
        match &unit {
            Unit { definitions, statements, aliases, .. }
                if statements.is_empty() && aliases.is_empty() =>
            {
                match &definitions[..] {
                    [only] if only.kind == DefinitionKind::Function && only.name == name => {
                        Ok(Implementation::Puppet(Arc::clone(only)))
                    }
                    _ => Err(wrong_content(&unit, "function", &name)),
                }
            }
            _ => Err(wrong_content(&unit, "function", &name)),
        }
    }

    /// Names that a misspelt function might have meant.
    pub(crate) fn function_names_near(&self, name: &str) -> Vec<String> {
        let Some((prefix, _)) = name.split_once("::") else {
            let plugins = [Plugin::ModernFunction, Plugin::LegacyFunction]
                .map(|kind| self.plugin_names(kind));
            let builtins = bunraku_functions::all(self.dialect()).map(|builtin| builtin.name());
            return plugins
                .into_iter()
                .flatten()
                .map(str::to_owned)
                .chain(builtins.map(str::to_owned))
                .collect();
        };
        let mut names = self.names_in(prefix, "functions", ".pp");
        names.extend(self.names_in(prefix, &format!("lib/puppet/functions/{prefix}"), ".rb"));
        names
    }

    /// The qualified names that the files in a module's `folder` stand for.
    pub(crate) fn names_in(&self, module: &str, folder: &str, extension: &str) -> Vec<String> {
        let Some(folder) = self.module(module).map(|module| path::join(&module.path, folder))
        else {
            return Vec::new();
        };
        let name = |file: &String| match path::below(file, &folder)?.strip_suffix(extension)? {
            "init" => Some(module.to_owned()),
            rest => Some(format!("{module}::{}", rest.replace('/', "::"))),
        };
        let files = self
            .host
            .glob(&format!("{}/**/*{extension}", glob::escape(&folder)))
            .unwrap_or_default();
        files.iter().filter_map(name).collect()
    }
}
