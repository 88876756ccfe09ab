//! Classes that are defined more than once, which dialects 3.2 and 4.5 join.

use std::sync::Arc;

use bunraku_functions::Flow;
use bunraku_model::lower::canonical_name;
use bunraku_model::program::{Definition, DefinitionKind, Directive, Unit};
use bunraku_model::{Diagnostic, Name, error, warning};
use bunraku_primitives::NameSet;

use super::namespaces::candidates;
use crate::compiler::Compiler;

/// Among files that are loaded together, turns each later definition of a class into an addition
/// to the first.
pub(super) fn join_classes(units: &mut [Unit]) {
    let mut seen = NameSet::default();
    for unit in units {
        let is_repeated =
            |it: &mut Arc<Definition>| it.kind == DefinitionKind::Class && !seen.insert(it.name);
        unit.directives
            .extend(unit.definitions.extract_if(.., is_repeated).map(Directive::Addition));
    }
}

/// Whether two definitions are one text, as when a file is both imported and autoloaded.
fn is_same(one: &Definition, other: &Definition) -> bool {
    one.place.span == other.place.span && one.place.source.path() == other.place.source.path()
}

impl<'e> Compiler<'e> {
    /// Makes `later` part of a known definition, and tells whether there is one that it belongs to.
    pub(crate) fn join(&mut self, later: &'e Definition) -> Flow<bool> {
        let Some(first) = self.known_definition(later.kind, later.name) else { return Ok(false) };
        if later.kind != DefinitionKind::Class {
            return Ok(is_same(first, later));
        }
        let additions = self.historic.additions.entry(later.name).or_default();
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
        self.messages.push(blame(warning, first));
        Ok(true)
    }

    /// The parent of a class or node that has been declared.
    pub(crate) fn known_parent(&self, heir: &Definition) -> Option<&'e Definition> {
        let joined =
            self.historic.parents.get(&heir.name).filter(|_| heir.kind == DefinitionKind::Class);
        self.known_definition(heir.kind, joined.copied().or(heir.parent)?)
    }

    /// The full name of the parent that any definition of `class` names.
    pub(crate) fn joined_parent(&mut self, class: &'e Definition) -> Flow<Option<Name>> {
        if let Some(&known) = self.historic.parents.get(&class.name) {
            return Ok(Some(known));
        }
        let added = || self.historic.additions.get(&class.name)?.iter().find_map(|it| it.parent);
        let Some(written) = class.parent.or_else(added) else { return Ok(None) };
        let mut parent = canonical_name(&written);
        if self.semantics.relative_names && !written.starts_with("::") {
            for candidate in candidates(class, written).filter(|&name| name != class.name) {
                if self.find_definition(DefinitionKind::Class, candidate)?.is_some() {
                    parent = candidate;
                    break;
                }
            }
        }
        self.historic.parents.insert(class.name, parent);
        Ok(Some(parent))
    }
}
