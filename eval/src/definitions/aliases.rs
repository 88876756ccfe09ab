//! Type aliases that stand in the manifest of a class or a defined type.
//!
//! Such an alias is known once a compile has loaded that manifest, so what rests on it differs
//! from node to node, and stays out of the environment's caches.

use std::ptr;

use bunraku_model::program::{Alias, Unit};
use bunraku_model::types::{Define, Loader, Loading, TypeTable};
use bunraku_model::{Name, Result, Type, error, merge};
use bunraku_primitives::NameMap;

use crate::environment::Environment;

/// The aliases that one compile has come to know.
pub(super) struct Aliases<'e> {
    env: &'e Environment,
    known: NameMap<&'e Alias>,
    table: TypeTable,
}

impl<'e> Aliases<'e> {
    pub(super) fn new(env: &'e Environment) -> Self {
        Aliases { env, known: NameMap::default(), table: TypeTable::default() }
    }

    /// Takes in the aliases of a file.
    pub(super) fn add(&mut self, unit: &'e Unit) -> Result<()> {
        if unit.aliases.is_empty() {
            return Ok(());
        }
        merge::check_aliases(unit)?;
        for alias in &unit.aliases {
            self.check_free(alias)?;
            self.known.insert(alias.name, alias);
        }
        Ok(())
    }

    /// Puppet lets each module see its own of two types with one name.
    fn check_free(&self, alias: &Alias) -> Result<()> {
        let written = &alias.syntax().name.text;
        if let Some(first) = self.env.main()?.content.aliases.get(&alias.name) {
            return Err(error!(DuplicateDefinition, "the type '{written}' is already defined")
                .label(first.place.clone(), "first defined here")
                .label(alias.place.clone(), "and again here"));
        }
        let mut is_itself = false;
        let other = self.load(&alias.name, &mut |syntax, _| {
            is_itself = ptr::eq(syntax, alias.syntax());
            Ok(Type::ANY)
        })?;
        if other.is_some() && !is_itself {
            let error = error!(Unsupported, "another file also defines a type '{written}'");
            return Err(error.hint("give one of them another name").at(alias.place.clone()));
        }
        Ok(())
    }

    /// Whether any alias is known.
    pub(super) fn is_empty(&self) -> bool {
        self.known.is_empty()
    }

    /// Answers for the environment's types and for these.
    pub(super) fn resolver(&self) -> Loading<'_> {
        self.table.resolver(self, self.env.dialect())
    }
}

impl Loader for Aliases<'_> {
    fn load(&self, name: &str, define: &mut Define) -> Result<Option<Type>> {
        match self.known.get(&Name::new(name)) {
            Some(alias) => define(alias.syntax(), &alias.place.source).map(Some),
            None => self.env.find_type(name, define),
        }
    }
}
