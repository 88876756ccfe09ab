//! The code merger, which joins the files of a manifest directory.

use std::sync::Arc;

use bunraku_primitives::NameMap;

use crate::lower::canonical_name;
use crate::program::{Alias, Definition, DefinitionKind, Directive, Expr, ExprKind, Index, Unit};
use crate::{Dialect, Place, Result, Source, Type, error};

/// The main manifest: all of its files as one flat list of statements, and all of their
/// definitions.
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
    // The types that parameters have named so far. Puppet looks them up as it goes.
    let mut first_uses = NameMap::default();
    for unit in units {
        add_definitions(&mut program, &unit, &mut first_uses)?;
        if !unit.statements.is_empty() || !unit.directives.is_empty() {
            program.code.push(unit);
        }
    }
    Ok(program)
}

/// Fails if a file that is loaded alone defines a type twice, or uses one before its definition.
pub fn check_aliases(unit: &Unit) -> Result<()> {
    add_definitions(&mut Program::default(), unit, &mut NameMap::default())
}

fn add_definitions(
    program: &mut Program,
    unit: &Unit,
    first_uses: &mut NameMap<Place>,
) -> Result<()> {
    for definition in &unit.definitions {
        if definition.kind != DefinitionKind::Function {
            let types = definition.code.parameters.iter().flat_map(|p| &p.data_type);
            types.for_each(|declared| note_type_names(declared, &unit.source, first_uses));
        }
        program.index.add(Arc::clone(definition))?;
        program.definitions.push(Arc::clone(definition));
    }
    for alias in &unit.aliases {
        check_alias(program, alias, first_uses.get(&alias.name))?;
        program.aliases.insert(alias.name, Arc::clone(alias));
    }
    Ok(())
}

/// Fails if the name of `alias` is taken, or was needed before it.
fn check_alias(program: &Program, alias: &Alias, first_use: Option<&Place>) -> Result<()> {
    let (written, place) = (&alias.syntax().name.text, &alias.place);
    let define = program.index.get(DefinitionKind::Define, alias.name).map(|define| &define.place);
    let old = program.aliases.get(&alias.name).map(|old| &old.place).or(define);
    if old.is_some() || Type::builtin(written, Dialect::NEWEST).is_some() {
        let error = error!(DuplicateDefinition, "the type '{written}' is already defined")
            .at(place.clone());
        return Err(old
            .into_iter()
            .fold(error, |error, old| error.label(old.clone(), "first defined here")));
    }
    match first_use {
        Some(used)
            if used.span.start < place.span.start || !Arc::ptr_eq(&used.source, &place.source) =>
        {
            Err(error!(UnknownResourceType, "the type '{written}' is used before it is defined")
                .at(used.clone())
                .label(place.clone(), "move this up, or into a module's types/"))
        }
        _ => Ok(()),
    }
}

fn note_type_names(expr: &Expr, source: &Arc<Source>, first_uses: &mut NameMap<Place>) {
    let mut pending = vec![expr];
    while let Some(expr) = pending.pop() {
        match &expr.kind {
            ExprKind::TypeName(name) => {
                first_uses.entry(canonical_name(name)).or_insert_with(|| source.place(expr.span));
            }
            ExprKind::ConstantType(constant) => pending.push(&constant.expr),
            ExprKind::Access(target, keys) => pending.extend(keys.iter().chain([&**target])),
            ExprKind::Hash(entries) => pending.extend(entries.as_flattened()),
            _ => {}
        }
    }
}
