//! The order of evaluation in dialect 0.16, where nothing is lazy, hoisted or autoloaded.
//!
//! Each scope inherits from its caller's, so variables, definitions and defaults are all found
//! through the chain of callers.

use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::{mem, slice};

use bunraku_functions::Flow;
use bunraku_model::catalog::Catalog;
use bunraku_model::merge::Program;
use bunraku_model::program::{Definition, Expr, ExprKind, Historic, Import};
use bunraku_model::{Diagnostic, Name, Source, Value, bail, error};
use bunraku_primitives::text::is_word_byte;
use bunraku_primitives::{NameMap, NameSet};
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::{SmolStr, ToSmolStr};

use crate::evaluate::Evaluator;
use crate::ids::{ResourceId, ScopeId};

#[derive(Default)]
pub(super) struct State<'e> {
    /// The classes and definitions, by the scope in which they were bound.
    pub(super) bound: FxHashMap<(ScopeId, Name), Binding<'e>>,
    /// The node definitions, each with the scope in which it stands.
    nodes: NameMap<(&'e Definition, ScopeId)>,
    /// The attributes that each scope has given each resource.
    pub(super) given: FxHashSet<(ScopeId, ResourceId, Name)>,
    /// The scopes of subclasses that stand on their parent's. One that is included later does not.
    pub(super) heirs: FxHashSet<ScopeId>,
    /// The names in the list of classes.
    listed: FxHashSet<SmolStr>,
    /// How many instances have had each type and title.
    pub(super) titles: FxHashMap<(Name, SmolStr), usize>,
}

/// A class or a definition whose statement has run.
pub(super) struct Binding<'e> {
    pub(super) definition: &'e Definition,
    /// The value of each parameter's default.
    pub(super) defaults: Vec<Option<Value>>,
    /// The scope of a class that has been evaluated.
    pub(super) evaluated: Option<ScopeId>,
}

impl<'e> Evaluator<'e> {
    pub(crate) fn compile_in_order(&mut self, program: &'e Program) -> Flow<Catalog> {
        self.resources.unlist_classes();
        self.run_statements(program.statements().collect())?;
        self.run_node()?;
        for class in &self.node.classes {
            let name = Name::new(&class.name);
            if let Some(key) = self.find_binding(name) {
                self.run_instance(key, None, &[])?;
            }
        }
        for id in self.resources.declared() {
            self.resources.inherit_tags(id, self.resources[id].container);
            let resource = &self.resources[id];
            if resource.definition.is_none() && id != ResourceId::MAIN {
                if resource.params.is_empty() {
                    self.resources.leave_out(id);
                }
                self.resources.add_late_defaults(&self.scopes, id);
            }
        }
        self.catalog()
    }

    pub(super) fn run_block(&mut self, block: &'e Expr) -> Flow<()> {
        let statements = match &block.kind {
            ExprKind::Block(statements) => statements,
            _ => slice::from_ref(block),
        };
        self.run_statements(
            statements.iter().map(|statement| (self.frames.source, statement)).collect(),
        )
    }

    /// Runs the assignments and the defaults, and then the other statements.
    fn run_statements(&mut self, mut statements: Vec<(&'e Arc<Source>, &'e Expr)>) -> Flow<()> {
        statements.sort_by_key(|(_, statement)| match &statement.kind {
            ExprKind::Historic(historic) => !matches!(**historic, Historic::Defaults(..)),
            other => !matches!(other, ExprKind::Assign(..)),
        });
        let outer = self.frames.source;
        let result = statements.into_iter().try_for_each(|(source, statement)| {
            self.frames.source = source;
            self.execute(statement)
        });
        self.frames.source = outer;
        result
    }

    /// Each imported file is a block of its own. In dialect 3.2 there are none, as they have run.
    pub(super) fn run_import(&mut self, import: &'e Import) -> Flow<()> {
        import.files.get().into_iter().flatten().try_for_each(|unit| {
            self.run_statements(
                unit.statements.iter().map(|statement| (&unit.source, statement)).collect(),
            )
        })
    }

    pub(super) fn bind_definition(&mut self, definition: &'e Definition) -> Flow<()> {
        let defaults = definition
            .code
            .parameters
            .iter()
            .map(|it| it.default.as_ref().map(|it| self.eval(it)).transpose());
        let binding =
            Binding { definition, defaults: defaults.collect::<Flow<_>>()?, evaluated: None };
        match self.historic.in_order.bound.entry((self.scopes.current, definition.name)) {
            Entry::Occupied(first) => {
                return Err(defined_twice(definition, first.get().definition).into());
            }
            Entry::Vacant(free) => free.insert(binding),
        };
        Ok(())
    }

    /// The key of the nearest class or definition of this name.
    pub(super) fn find_binding(&self, name: Name) -> Option<(ScopeId, Name)> {
        let mut keys = self.scopes.with_parents(self.scopes.current).map(|id| (id, name));
        keys.find(|key| self.historic.in_order.bound.contains_key(key))
    }

    pub(super) fn bind_nodes(&mut self, nodes: &'e [Definition]) -> Flow<()> {
        for node in nodes {
            if let Some((first, _)) =
                self.historic.in_order.nodes.insert(node.name, (node, self.scopes.current))
            {
                return Err(defined_twice(node, first).into());
            }
        }
        Ok(())
    }

    /// Runs the node's definition, and moves to the scope in which the assigned classes run.
    fn run_node(&mut self) -> Flow<()> {
        let (client, nodes) = (self.node.name.as_str(), &self.historic.in_order.nodes);
        if let Some(parent) = &self.node.parent {
            let (parent, _) = self.parent_node(Name::new(parent))?;
            self.scopes.current = self.run_node_bodies(client, parent, true)?;
            return Ok(());
        } else if nodes.is_empty() {
            return Ok(());
        }
        let other = match client.split_once('.') {
            Some((short, _)) => short.to_owned(),
            None => {
                format!("{client}.{}", self.node.facts.get("domain").cloned().unwrap_or_default())
            }
        };
        let Some(&(node, home)) =
            [client, &other].iter().find_map(|name| nodes.get(&Name::find(name)?))
        else {
            let error = error!(UnknownNode, "no node definition is called '{client}' or '{other}'");
            return Err(error.hint("dialect 0.16 has no default node, and minds case").into());
        };
        self.scopes.current = home;
        self.run_node_bodies(&node.name, node, false).map(drop)
    }

    /// Runs the bodies of the parent, the grandparent and so on, and then that of `node`, all in
    /// one scope. If `is_parent` is set, `node` is itself the parent of a node that has no body.
    fn run_node_bodies(
        &mut self,
        name: &str,
        node: &'e Definition,
        is_parent: bool,
    ) -> Flow<ScopeId> {
        let (mut chain, mut seen) = (vec![node], NameSet::from_iter([node.name]));
        while let Some((heir, parent)) = chain.last().and_then(|heir| Some((heir, heir.parent?))) {
            if !seen.insert(parent) {
                return Err(error!(UnknownParent, "the node '{parent}' inherits itself")
                    .at(heir.place.clone())
                    .into());
            }
            chain.push(self.parent_node(parent).map_err(|unwind| unwind.at(heir.place.clone()))?.0);
        }
        chain.rotate_left(usize::from(!is_parent));
        let scope = self.open_scope(node, name.into(), Vec::new())?;
        for (fact, value) in self.node.facts.iter() {
            self.scopes[scope].set(Name::new(&fact.to_smolstr()), value.clone());
        }
        let outer = mem::replace(&mut self.scopes.current, scope);
        for body in chain {
            self.resources.add_first_tag(self.scopes[scope].resource, &body.name.into());
            self.frames.source = &body.place.source;
            self.run_block(&body.code.body)?;
        }
        self.scopes.current = outer;
        let short = name.split('.').next().unwrap_or(name);
        check_listed_name(short).map_err(|unwind| unwind.at(node.place.clone()))?;
        if self.historic.in_order.listed.insert(short.into()) {
            self.resources.list_class(short.into())?;
        }
        Ok(scope)
    }

    fn parent_node(&self, name: Name) -> Flow<(&'e Definition, ScopeId)> {
        let found = self.historic.in_order.nodes.get(&name).copied();
        found.ok_or_else(|| error!(UnknownParent, "the parent node '{name}' is not defined").into())
    }

    /// `tag a, b`, which lists only the last name.
    pub(super) fn list_names(&mut self, names: &'e [Expr]) -> Flow<()> {
        let names = names.iter().map(|name| self.eval(name)).collect::<Flow<Value>>()?;
        let names = super::values::titles(&names)?;
        names.iter().try_for_each(|name| check_listed_name(name))?;
        names.last().map_or(Ok(()), |last| self.list_name(last))
    }

    pub(super) fn list_name(&mut self, name: &str) -> Flow<()> {
        check_listed_name(name)?;
        if self.historic.in_order.listed.insert(name.into()) {
            self.resources.list_class(name.into())?;
        }
        Ok(())
    }
}

fn check_listed_name(name: &str) -> Flow<()> {
    let is_word = name.bytes().all(is_word_byte);
    if !is_word || !name.starts_with(|c: char| c.is_ascii_lowercase()) {
        bail!(
            BadName,
            "'{name}' cannot be listed as a class: it must be a small letter, then letters, \
             digits or `_`"
        );
    }
    Ok(())
}

fn defined_twice(later: &Definition, first: &Definition) -> Diagnostic {
    error!(DuplicateDefinition, "'{}' is already defined as a {}", later.name, first.kind.as_str())
        .at(later.place.clone())
        .label(first.place.clone(), "first defined here")
}
