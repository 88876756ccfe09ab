//! The code merger, which joins the files of a manifest directory.

use std::sync::Arc;

use bunraku_primitives::NameMap;

use crate::program::{Alias, Definition, Directive, Expr, Index, Unit};
use crate::{Result, Source, error};

/// The main manifest: all of its files as one flat list of statements, and all of their definitions.
#[derive(Debug, Default)]
pub struct Program {
    /// The files that have statements. The list is flat, so that its length never deepens a stack.
    code: Vec<Arc<Unit>>,
    /// The definitions by name.
    pub index: Index<Arc<Definition>>,
    /// The definitions in the order in which they were written.
    pub definitions: Vec<Arc<Definition>>,
    /// The type aliases, by their names in lower case.
    pub aliases: NameMap<Arc<Alias>>,
}

impl Program {
    /// What takes effect on loading, in a historic dialect.
    pub fn directives(&self) -> impl Iterator<Item = &Directive> {
        self.code.iter().flat_map(|unit| &unit.directives)
    }

    /// The statements in order, each with the file that it came from.
    pub fn statements(&self) -> impl Iterator<Item = (&Arc<Source>, &Expr)> {
        self.code
            .iter()
            .flat_map(|unit| unit.statements.iter().map(|statement| (&unit.source, statement)))
    }
}

/// Joins files in the given order. It is an error that two of them define the same name.
pub fn merge(units: impl IntoIterator<Item = Arc<Unit>>) -> Result<Program> {
    let mut program = Program::default();
    for unit in units {
        for definition in &unit.definitions {
            program.index.add(Arc::clone(definition))?;
            program.definitions.push(Arc::clone(definition));
        }
        for alias in &unit.aliases {
            if let Some(old) = program.aliases.insert(alias.name, Arc::clone(alias)) {
                return Err(error!(
                    "duplicate-definition",
                    "the type '{}' is already defined",
                    alias.syntax().name.text
                )
                .at(alias.place.clone())
                .label(old.place.clone(), "first defined here"));
            }
        }
        if !unit.statements.is_empty() || !unit.directives.is_empty() {
            program.code.push(unit);
        }
    }
    Ok(program)
}
