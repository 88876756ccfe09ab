//! Autoloading: which definitions a compile knows, and how it learns more.
//!
//! Files are parsed once for all nodes, but each compile takes in their definitions anew. What a
//! name means therefore never depends on which nodes were compiled earlier.

use std::borrow::Cow;
use std::{mem, ptr};

use bunraku_functions::Flow;
use bunraku_model::program::{
    ConstantType, Definition, DefinitionKind, Expr, ExprKind, Index, Unit,
};
use bunraku_model::{Diagnostic, Name, Type, Value, error};
use bunraku_primitives::NameMap;
use bunraku_reads::{Read, note_name, traced};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Compiler;
use super::aliases::Aliases;
use super::scope::ScopeId;
use crate::environment::{Environment, Function, namespaces};

/// What one compile has taken in.
pub(crate) struct Loaded<'e> {
    pub(crate) aliases: Aliases<'e>,
    /// The constant types that are not the same for all nodes.
    pub(crate) own_types: FxHashMap<*const ConstantType, &'e Value>,
    /// How often such a type has been used.
    pub(crate) own_type_uses: usize,
    definitions: Index<&'e Definition>,
    files: FxHashSet<*const Unit>,
    functions: NameMap<Function<'e>>,
}

impl<'e> Loaded<'e> {
    pub(super) fn new(env: &'e Environment) -> Self {
        Loaded {
            aliases: Aliases::new(env),
            own_types: Default::default(),
            own_type_uses: 0,
            definitions: Default::default(),
            files: Default::default(),
            functions: Default::default(),
        }
    }
}

impl<'e> Compiler<'e> {
    /// A definition that needs no loading.
    #[inline]
    pub(crate) fn known_definition(
        &self,
        kind: DefinitionKind,
        name: Name,
    ) -> Option<&'e Definition> {
        self.loaded
            .definitions
            .get(kind, name)
            .copied()
            .or_else(|| Some(&**self.main?.get(kind, name)?))
    }

    /// A class or defined type by its canonical name, loaded from its module if need be.
    pub(crate) fn find_definition(
        &mut self,
        kind: DefinitionKind,
        name: Name,
    ) -> Flow<Option<&'e Definition>> {
        if let Some(known) = self.known_definition(kind, name) {
            return Ok(Some(known));
        }
        // A module's `init.pp` is loaded with each of its files. The definition may stand in
        // its own file, or in that of any namespace around it.
        self.load_manifest(name.split_once("::").map_or(name, |(module, _)| Name::new(module)))?;
        for file in namespaces(name) {
            self.load_manifest(file)?;
            if let Some(found) = self.known_definition(kind, name) {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    fn load_manifest(&mut self, name: Name) -> Flow<()> {
        let Some(file) = self.env.module_manifest(name)? else { return Ok(()) };
        let unit = &file.content;
        if !self.loaded.files.insert(ptr::from_ref(unit)) {
            return Ok(());
        }
        if let Some(module) = self.env.module(&name) {
            self.messages.extend(self.env.metadata(module).warning.clone());
        }
        self.messages.extend_from_slice(&file.warnings);
        self.take_in(unit)
    }

    /// Makes the definitions of a file known.
    pub(crate) fn take_in(&mut self, unit: &'e Unit) -> Flow<()> {
        if let Some(reader) = &self.reader {
            // The reader has gone only if it could not start.
            let _ = reader.send(&unit.mentions);
        }
        for definition in &unit.definitions {
            if self.semantics.joins_classes && self.join(definition)? {
                continue;
            }
            self.main.map_or(Ok(()), |main| main.check_free(definition))?;
            self.loaded.definitions.add(definition)?;
        }
        self.loaded.aliases.add(unit)?;
        self.take_in_directives(&unit.directives)?;
        unit.definitions.iter().try_for_each(|definition| self.check_signature(definition))
    }

    /// Evaluates the types of a definition's parameters. Puppet does so when it loads a file, so
    /// a fault shows even if the definition is never used.
    pub(super) fn check_signature(&mut self, definition: &'e Definition) -> Flow<()> {
        if let Some(reads) = definition.types_resolved.get() {
            self.env.ledger.replay(*reads);
        } else if definition.kind != DefinitionKind::Function {
            let (is_same_for_all, trace) = traced(|| self.evaluate_signature(definition));
            if is_same_for_all? {
                definition.types_resolved.get_or_init(|| self.env.ledger.keep(&trace));
            }
        }
        Ok(())
    }

    /// Gives whether the types are the same for all nodes.
    fn evaluate_signature(&mut self, definition: &'e Definition) -> Flow<bool> {
        let mut is_same_for_all = true;
        for parameter in &definition.code.parameters {
            if parameter.default.is_none() && crate::resources::is_metaparameter(parameter.name) {
                let place = definition.place.source.place(parameter.span);
                return Err(error!(BadParameter, "'{}' is a metaparameter", parameter.name)
                    .hint("give the parameter another name")
                    .at(place)
                    .into());
            }
            if let Some(data_type) = &parameter.data_type {
                self.parameter_type(definition, data_type)?;
                is_same_for_all &= matches!(&data_type.kind, ExprKind::ConstantType(it) if it.value.get().is_some());
            }
        }
        Ok(is_same_for_all)
    }

    /// The type of a parameter of a class or defined type, which is evaluated in the top scope.
    pub(crate) fn parameter_type(
        &mut self,
        definition: &'e Definition,
        data_type: &'e Expr,
    ) -> Flow<Cow<'e, Type>> {
        let outer = (
            mem::replace(&mut self.scope, ScopeId::TOP),
            mem::replace(&mut self.source, &definition.place.source),
        );
        let result = self.declared_type(data_type);
        (self.scope, self.source) = outer;
        result
    }

    /// The function that `name` means to the code that runs.
    #[inline]
    pub(crate) fn find_function(&mut self, name: Name) -> Flow<Option<Function<'e>>> {
        match self.loaded.functions.get(&name) {
            Some(known) => Ok(Some(*known)),
            None => self.load_function(name),
        }
    }

    fn load_function(&mut self, name: Name) -> Flow<Option<Function<'e>>> {
        note_name(Read::Function(&name));
        let defined = self.known_definition(DefinitionKind::Function, name).map(Function::Puppet);
        // A server has this function only if it has a PuppetDB.
        let exists = self.node.puppetdb.is_some() || *name != *"puppetdb_query";
        let builtin = || bunraku_functions::find(&name, self.env.dialect()).filter(|_| exists);
        let builtin = || builtin().map(Function::Builtin);
        let (function, depends_on_caller) =
            match self.env.replacement_function(name)?.or(defined).or_else(builtin) {
                Some(function) => (function, false),
                None => {
                    match self
                        .env
                        .function_in_files(name, self.source.path().map(|path| &**path))?
                    {
                        Some(found) => found,
                        None => return Ok(None),
                    }
                }
            };
        if !depends_on_caller {
            self.loaded.functions.insert(name, function);
        }
        Ok(Some(function))
    }

    /// Adds to `error` what a missing class, defined type or type alias `name` might have meant.
    #[cold]
    pub(crate) fn explain_missing(
        &self,
        error: Diagnostic,
        kind: DefinitionKind,
        name: &str,
    ) -> Diagnostic {
        let module = name.split("::").next().unwrap_or(name);
        let mut names = self.env.names_in(module, "manifests", ".pp");
        names.extend(
            self.main.iter().flat_map(|main| main.all(kind)).map(|known| known.name.to_string()),
        );
        if kind == DefinitionKind::Define {
            names.extend(self.env.resource_type_names().map(str::to_owned));
            names.extend(self.env.names_in(module, "types", ".pp"));
        }
        let error = error.suggest(name, &names);
        let other = if kind == DefinitionKind::Class {
            DefinitionKind::Define
        } else {
            DefinitionKind::Class
        };
        match self.env.module(module) {
            _ if self.known_definition(other, Name::new(name)).is_some() => {
                error.hint(format!("'{name}' is a {}, not a {}", other.as_str(), kind.as_str()))
            }
            _ if !error.hints.is_empty() => error,
            None => self.env.without_module(error, module),
            Some(module) => {
                let file = name
                    .split_once("::")
                    .map_or("init".to_owned(), |(_, rest)| rest.replace("::", "/"));
                error.hint(format!("its definition belongs in {}/manifests/{file}.pp", module.path))
            }
        }
    }
}
