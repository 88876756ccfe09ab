//! Classes that are defined more than once, which dialects 3.2 and 4.5 join.

use bunraku_functions::Flow;
use bunraku_model::program::{Definition, DefinitionKind};
use bunraku_model::{Diagnostic, Name, error, warning};

use super::Definitions;
use crate::messages::Messages;

/// Whether two definitions are one text, as when a file is both imported and autoloaded.
fn is_same(one: &Definition, other: &Definition) -> bool {
    one.place.span == other.place.span && one.place.source.path() == other.place.source.path()
}

impl<'e> Definitions<'e> {
    /// Makes `later` part of a known definition, and tells whether there is one that it belongs to.
    pub(crate) fn join(&mut self, later: &'e Definition, messages: &mut Messages) -> Flow<bool> {
        let Some(first) = self.known(later.kind, later.name) else { return Ok(false) };
        if later.kind != DefinitionKind::Class {
            return Ok(is_same(first, later));
        }
        let additions = self.additions.entry(later.name).or_default();
        let mut earlier = std::iter::once(&first).chain(&*additions);
        if earlier.clone().any(|it| is_same(it, later)) {
            return Ok(true);
        }
        let blame = |it: Diagnostic, earlier: &Definition| {
            it.at(later.place.clone()).label(earlier.place.clone(), "first defined here")
        };
        let name = later.name;
        if let Some(rival) =
            earlier.find(|it| it.parent.zip(later.parent).is_some_and(|(one, other)| one != other))
        {
            let error =
                error!(DuplicateDefinition, "the class '{name}' is defined with two parents");
            return Err(blame(error, rival).into());
        }
        additions.push(later);
        let warning = warning!(
            DuplicateDefinition,
            "the class '{name}' is defined twice, so its bodies are joined"
        );
        messages.add(blame(warning, first), None);
        Ok(true)
    }

    /// The parent of a class or node that has been declared.
    pub(crate) fn known_parent(&self, heir: &Definition) -> Option<&'e Definition> {
        let joined = self.parents.get(&heir.name).filter(|_| heir.kind == DefinitionKind::Class);
        self.known(heir.kind, joined.copied().or(heir.parent)?)
    }

    /// The later bodies of a class.
    pub(crate) fn additions(&self, class: Name) -> &[&'e Definition] {
        self.additions.get(&class).map_or(&[], Vec::as_slice)
    }

    /// The full name of the parent of a class, once it has been found.
    pub(crate) fn found_parent(&self, class: Name) -> Option<Name> {
        self.parents.get(&class).copied()
    }

    pub(crate) fn set_parent(&mut self, class: Name, parent: Name) {
        self.parents.insert(class, parent);
    }
}
