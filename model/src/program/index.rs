//! Definitions by name.

use std::ops::Deref;

use bunraku_primitives::NameMap;

use super::{Definition, DefinitionKind};
use crate::{Name, Result, error};

/// Definitions by kind and name. `D` is whatever holds a definition: a reference or an `Arc`.
#[derive(Debug)]
pub struct Index<D> {
    by_kind: [NameMap<D>; 4],
}

impl<D> Default for Index<D> {
    fn default() -> Index<D> {
        Index { by_kind: Default::default() }
    }
}

impl<D: Deref<Target = Definition>> Index<D> {
    /// Finds a definition by its full name in lower case.
    #[inline]
    pub fn get(&self, kind: DefinitionKind, name: Name) -> Option<&D> {
        self.by_kind[kind as usize].get(&name)
    }

    /// All definitions of a kind, in no order.
    pub fn all(&self, kind: DefinitionKind) -> impl ExactSizeIterator<Item = &D> {
        self.by_kind[kind as usize].values()
    }

    /// Adds a definition, unless its name is taken.
    pub fn add(&mut self, definition: D) -> Result<()> {
        self.check_free(&definition)?;
        self.by_kind[definition.kind as usize].insert(definition.name, definition);
        Ok(())
    }

    /// Fails if the index has a definition that `new` cannot stand beside.
    pub fn check_free(&self, new: &Definition) -> Result<()> {
        use DefinitionKind::*;
        let rivals: &[_] = match new.kind {
            Class => &[Class, Node, Define],
            Define => &[Class, Define],
            Node => &[Node, Class],
            Function => &[Function],
        };
        match rivals.iter().find_map(|&kind| self.get(kind, new.name)) {
            None => Ok(()),
            Some(old) if new.may_share_name && (old.kind == Node) != (new.kind == Node) => {
                let error = error!(Unsupported, "a node and a class are both named '{}'", new.name);
                let error = error.at(new.place.clone()).label(old.place.clone(), "the other one");
                Err(error.hint("this Puppet would skip the class on that node: rename one"))
            }
            Some(old) => Err(error!(
                DuplicateDefinition,
                "'{}' is already defined as a {}",
                new.name,
                old.kind.as_str()
            )
            .at(new.place.clone())
            .label(old.place.clone(), "first defined here")),
        }
    }
}
