//! Finding the data type that a name means.

use bunraku_model::lower::canonical_name;
use bunraku_model::program::{Alias, DefinitionKind, Unit};
use bunraku_model::types::{Define, Loader, Loading, Resolver, capitalize_type_name};
use bunraku_model::{Name, Result, Type};
use bunraku_reads::{Read, note_name, traced};

use super::Environment;
use super::files::{lend, namespaces, wrong_content};

impl Environment {
    /// Answers for the types that are the same for all nodes.
    pub(crate) fn type_resolver(&self) -> Loading<'_> {
        self.types.resolver(self, self.dialect())
    }

    /// The type that a name means: a built-in one, an alias, or a resource type.
    pub(crate) fn named_type(&self, name: &str) -> Result<Option<Type>> {
        self.type_resolver().find(name)
    }

    /// The type that `text` spells.
    pub fn parse_type(&self, text: &str) -> Result<Type> {
        Type::parse(text, &self.type_resolver())
    }

    /// The alias that has a file of its own under `types/`.
    fn alias_file(&self, name: Name) -> Result<Option<&Alias>> {
        let loaded = self.type_files.get_or_init(&name, || {
            let (module, rest) = name.split_once("::").unwrap_or((&name, "init_typeset"));
            let (root, rest, module) = match self.module(module) {
                Some(module) => (&module.path, rest, Some(module.name)),
                None if module == "environment" || module == name.as_str() => {
                    (&self.options.root, name.as_str(), None)
                }
                None => return Ok(None),
            };
            self.load_named(&format!("{root}/types/{}.pp", rest.replace("::", "/")), &name, module)
        });
        let Some(unit) = lend(loaded)?.as_ref().map(|loaded| &loaded.content) else {
            return Ok(None);
        };
        match &unit.aliases[..] {
            [only]
                if only.name == name
                    && unit.definitions.is_empty()
                    && unit.statements.is_empty() =>
            {
                Ok(Some(only))
            }
            _ => Err(wrong_content(unit, "type", &name)),
        }
    }

    /// The first thing that `find` finds in the manifests that may define `name`.
    fn search_manifests<'a, T>(
        &'a self,
        name: Name,
        find: impl Fn(&'a Unit) -> Option<T>,
    ) -> Result<Option<T>> {
        for file in namespaces(name) {
            if let Some(found) =
                self.module_manifest(file)?.and_then(|loaded| find(&loaded.content))
            {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }
}

impl Loader for Environment {
    fn load(&self, name: &str, define: &mut Define) -> Result<Option<Type>> {
        let mut is_alias = false;
        let (found, trace) = traced(|| {
            self.find_type(name, &mut |alias, source| {
                is_alias = true;
                define(alias, source)
            })
        });
        if is_alias {
            self.ledger.define_alias(name, trace);
            self.reuse(name);
        }
        found
    }

    fn reuse(&self, name: &str) {
        note_name(Read::Type(name));
    }
}

impl Environment {
    /// Looks for the definition of a type, and keeps nothing of what `define` makes.
    pub(crate) fn find_type(&self, name: &str, define: &mut Define) -> Result<Option<Type>> {
        let (name, main) = (canonical_name(name), &self.main()?.content);
        let resource_type = || Ok(Some(Type::resource(capitalize_type_name(&name), None)));
        let mut alias = |alias: &Alias| define(alias.syntax(), &alias.place.source).map(Some);
        if let Some(found) = main.aliases.get(&name) {
            return alias(found);
        }
        if main.index.get(DefinitionKind::Define, name).is_some()
            || self.resource_type(name)?.is_some()
        {
            return resource_type();
        }
        if let Some(found) = self.alias_file(name)? {
            return alias(found);
        }
        let is_wanted = |kind, other| kind == DefinitionKind::Define && other == name;
        if self
            .search_manifests(name, |unit| {
                unit.definitions.iter().find(|d| is_wanted(d.kind, d.name))
            })?
            .is_some()
        {
            return resource_type();
        }
        match self
            .search_manifests(name, |unit| unit.aliases.iter().find(|alias| alias.name == name))?
        {
            Some(found) => alias(found),
            None => crate::ruby_api::load_data_type(self, name, define),
        }
    }
}
