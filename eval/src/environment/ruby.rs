//! The environment as Ruby code sees it.

use bunraku_model::lower::lower;
use bunraku_model::types::Define;
use bunraku_model::validate::SourceKind;
use bunraku_model::{Diagnostic, Dialect, Name, Result, Source, Type, Value, bail};

use super::{Environment, Module, Plugin, Strict};
use crate::host::{Host, Kind};
use crate::resource_types::ResourceType;
use crate::ruby_api::{Codebase, ModuleFolder, Parsed, Shared};

fn folder(module: &Module) -> ModuleFolder<'_> {
    ModuleFolder { name: module.name, path: &module.path }
}

impl Environment {
    /// The way to the environment's Ruby files and to what they declare.
    pub(crate) fn ruby_code(&self) -> &dyn Codebase {
        self
    }

    fn plugin_file(&self, plugin: Plugin, name: &str) -> Option<String> {
        let module = self.modules_with(plugin, name).next()?;
        Some(format!("{}/{}/{name}.rb", module.path, plugin.folder()))
    }
}

impl Codebase for Environment {
    fn name(&self) -> Name {
        self.name
    }

    fn dialect(&self) -> Dialect {
        self.options.dialect
    }

    fn root(&self) -> &str {
        &self.options.root
    }

    fn modulepath(&self) -> &[String] {
        &self.modulepath
    }

    fn working_folder(&self) -> &str {
        self.options.working_folder.as_deref().unwrap_or("/")
    }

    fn host(&self) -> &dyn Host {
        &*self.host
    }

    fn kind_at(&self, path: &str) -> Option<Kind> {
        Environment::kind_at(self, path)
    }

    fn setting(&self, name: &str) -> Option<Value> {
        self.settings.all().get(name).cloned()
    }

    fn strictness(&self) -> Strict {
        self.settings.strict
    }

    fn shared(&self) -> &Shared {
        &self.ruby
    }

    fn modules(&self) -> Box<dyn Iterator<Item = ModuleFolder<'_>> + '_> {
        Box::new(Environment::modules(self).map(folder))
    }

    fn module(&self, name: &str) -> Option<ModuleFolder<'_>> {
        Environment::module(self, name).map(folder)
    }

    fn legacy_function_file(&self, name: &str) -> Option<String> {
        self.plugin_file(Plugin::LegacyFunction, name)
    }

    fn resource_type_file(&self, name: &str) -> Option<String> {
        self.plugin_file(Plugin::ResourceType, name)
    }

    fn replaces_function(&self, name: Name) -> Result<bool> {
        Ok(self.replacement_function(name)?.is_some())
    }

    fn find_file(&self, folder: &str, reference: &str) -> Option<&str> {
        Environment::find_file(self, folder, reference)
    }

    fn missing_file(&self, folder: &str, reference: &str) -> Diagnostic {
        Environment::missing_file(self, folder, reference)
    }

    fn parse_ruby(
        &self,
        file: &str,
        language: &str,
        text: &[u8],
        parse: &dyn Fn() -> Parsed,
    ) -> Parsed {
        self.parse_once(Some(file), (language, text), parse)
    }

    fn named_type(&self, name: &str) -> Result<Option<Type>> {
        Environment::named_type(self, name)
    }

    fn parse_type(&self, text: &str) -> Result<Type> {
        Environment::parse_type(self, text)
    }

    fn define_alias(&self, definition: &str, define: &mut Define) -> Result<Type> {
        let source = Source::inline(format!("type {definition}"));
        let tree = self.parse(&source, SourceKind::Manifest)?.content;
        match &lower(&source, &tree, None, self.dialect()).aliases[..] {
            [only] => define(only.syntax(), &source),
            _ => bail!(BadType, "'{definition}' is not of the form 'Name = Type'"),
        }
    }

    fn resource_type(&self, name: Name) -> Result<Option<&ResourceType>> {
        Environment::resource_type(self, name)
    }
}
