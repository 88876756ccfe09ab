//! Autoloading: which classes, defined types, functions and type aliases a compile knows.
//!
//! Files are parsed once for all nodes, but each compile takes in their definitions anew. What a
//! name means therefore never depends on which nodes were compiled earlier. Nothing here evaluates
//! code.

mod aliases;
mod joining;
mod missing;
mod types;

use std::ptr;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use bunraku_functions::Flow;
use bunraku_model::merge::Program;
use bunraku_model::program::{Definition, DefinitionKind, Index, Mention, Unit};
use bunraku_model::{Name, Semantics, Source};
use bunraku_primitives::NameMap;
use bunraku_reads::{Read, note_name};
use rustc_hash::FxHashSet;

use self::types::DataTypes;
use crate::environment::{Environment, Function};
use crate::messages::Messages;

/// What one compile has taken in.
pub(crate) struct Definitions<'e> {
    /// The thread that reads ahead, if there is one.
    pub(crate) reader: Option<Sender<&'e [Mention]>>,
    pub(crate) types: DataTypes<'e>,
    env: &'e Environment,
    has_puppetdb: bool,
    /// The definitions of the main manifest.
    main: Option<&'e Index<Arc<Definition>>>,
    /// Those of the modules' manifests.
    loaded: Index<&'e Definition>,
    files: FxHashSet<*const Unit>,
    functions: NameMap<Function<'e>>,
    /// The later bodies of each class that is defined more than once.
    additions: NameMap<Vec<&'e Definition>>,
    /// The full name of the parent of each such class, once it has been looked for.
    parents: NameMap<Name>,
}

impl<'e> Definitions<'e> {
    pub(crate) fn new(env: &'e Environment, has_puppetdb: bool) -> Self {
        Definitions {
            reader: None,
            types: DataTypes::new(env),
            env,
            has_puppetdb,
            main: None,
            loaded: Index::default(),
            files: FxHashSet::default(),
            functions: NameMap::default(),
            additions: NameMap::default(),
            parents: NameMap::default(),
        }
    }

    /// Makes the definitions of the main manifest known.
    pub(crate) fn add_main(&mut self, program: &'e Program) {
        self.main = Some(&program.index);
    }

    /// A definition that needs no loading.
    #[inline]
    pub(crate) fn known(&self, kind: DefinitionKind, name: Name) -> Option<&'e Definition> {
        self.loaded.get(kind, name).copied().or_else(|| Some(&**self.main?.get(kind, name)?))
    }

    /// The manifest in which `name` belongs, if there is one that this compile has yet to load.
    pub(crate) fn new_manifest(
        &mut self,
        name: Name,
        messages: &mut Messages,
    ) -> Flow<Option<&'e Unit>> {
        let Some(file) = self.env.module_manifest(name)? else { return Ok(None) };
        if !self.files.insert(ptr::from_ref(&file.content)) {
            return Ok(None);
        }
        if let Some(module) = self.env.module(&name) {
            messages.add_all(self.env.metadata(module).warning.as_slice());
        }
        messages.add_all(&file.warnings);
        Ok(Some(&file.content))
    }

    /// Makes the definitions of a file known.
    pub(crate) fn add(&mut self, unit: &'e Unit, messages: &mut Messages) -> Flow<()> {
        if let Some(reader) = &self.reader {
            // The reader has gone only if it could not start.
            let _ = reader.send(&unit.mentions);
        }
        for definition in &unit.definitions {
            if Semantics::of(self.env.dialect()).joins_classes && self.join(definition, messages)? {
                continue;
            }
            self.main.map_or(Ok(()), |main| main.check_free(definition))?;
            self.loaded.add(definition)?;
        }
        Ok(self.types.add_aliases(unit)?)
    }

    /// The function that `name` means to code in `caller`.
    #[inline]
    pub(crate) fn function(&mut self, name: Name, caller: &Source) -> Flow<Option<Function<'e>>> {
        match self.functions.get(&name) {
            Some(known) => Ok(Some(*known)),
            None => self.load_function(name, caller),
        }
    }

    fn load_function(&mut self, name: Name, caller: &Source) -> Flow<Option<Function<'e>>> {
        note_name(Read::Function(&name));
        let defined = self.known(DefinitionKind::Function, name).map(Function::Puppet);
        // A server has this function only if it has a PuppetDB.
        let exists = self.has_puppetdb || *name != *"puppetdb_query";
        let builtin = || bunraku_functions::find(&name, self.env.dialect()).filter(|_| exists);
        let builtin = || builtin().map(Function::Builtin);
        let (function, depends_on_caller) =
            match self.env.replacement_function(name)?.or(defined).or_else(builtin) {
                Some(function) => (function, false),
                None => {
                    match self.env.function_in_files(name, caller.path().map(|path| &**path))? {
                        Some(found) => found,
                        None => return Ok(None),
                    }
                }
            };
        if !depends_on_caller {
            self.functions.insert(name, function);
        }
        Ok(Some(function))
    }
}
