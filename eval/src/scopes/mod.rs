//! Scopes, local frames and matches, with the rules for reading and setting variables.
//!
//! Nothing here evaluates code.

mod locals;
mod scope;
mod unset;
mod variables;

use std::iter::successors;
use std::ops::{Index, IndexMut};

use bunraku_model::program::{Definition, DefinitionKind, is_reserved_variable};
use bunraku_model::value::{Map, Tracking};
use bunraku_model::{Name, Semantics, Value, name};
use bunraku_primitives::NameMap;

use crate::environment::{Environment, Settings};
use crate::ids::{ResourceId, ScopeId};
use crate::node::Node;

pub(crate) use scope::Scope;
pub(crate) use variables::reassignment;

/// All variables of a compile.
pub(crate) struct Scopes<'e> {
    /// The scope of the code that runs.
    pub(crate) current: ScopeId,
    all: Vec<Scope<'e>>,
    /// The scopes of the classes and the node whose evaluation has begun.
    class_scopes: NameMap<ScopeId>,
    /// The slots of all active lambdas, functions and templates.
    locals: Vec<Option<Value>>,
    /// Where the slots of the innermost one start.
    base: usize,
    node: &'e Node,
    settings: &'e Settings,
    semantics: &'static Semantics,
    has_stored_configs: bool,
}

impl<'e> Scopes<'e> {
    pub(crate) fn new(env: &'e Environment, node: &'e Node, has_stored_configs: bool) -> Self {
        Scopes {
            current: ScopeId::TOP,
            all: vec![Scope::top()],
            class_scopes: NameMap::default(),
            locals: Vec::new(),
            base: 0,
            node,
            settings: &env.settings,
            semantics: Semantics::of(env.dialect()),
            has_stored_configs,
        }
    }

    /// The scope of the code that runs.
    #[inline]
    pub(crate) fn here(&self) -> &Scope<'e> {
        &self[self.current]
    }

    #[inline]
    pub(crate) fn here_mut(&mut self) -> &mut Scope<'e> {
        &mut self.all[self.current.0 as usize]
    }

    /// Makes the scope in which `definition` is evaluated for `resource`. Its parent is the scope
    /// that it inherits, or else the one that declares it.
    pub(crate) fn open(
        &mut self,
        definition: &'e Definition,
        resource: ResourceId,
        declaring: ScopeId,
        inherited: Option<ScopeId>,
    ) -> ScopeId {
        let scope = Scope::below(&self.all, inherited.unwrap_or(declaring), definition, resource);
        self.all.push(Scope { inherited, ..scope });
        ScopeId(self.all.len() as u32 - 1)
    }

    /// All scopes, in the order of opening.
    pub(crate) fn all(&self) -> &[Scope<'e>] {
        &self.all
    }

    /// `scope` and its parents, innermost first.
    pub(crate) fn with_parents(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        successors(Some(scope), |&id| self[id].parent)
    }

    /// The scope of a class or node whose evaluation has begun.
    #[inline]
    pub(crate) fn of_class(&self, class: Name) -> Option<ScopeId> {
        self.class_scopes.get(&class).copied()
    }

    /// Makes the current scope that of a class or node.
    pub(crate) fn name_current(&mut self, class: Name) {
        self.class_scopes.insert(class, self.current);
    }

    /// The innermost class among the current scope and its parents.
    pub(crate) fn calling_class(&self) -> Option<Name> {
        let mut definitions = self.with_parents(self.current).filter_map(|id| self[id].definition);
        definitions.find(|it| it.kind == DefinitionKind::Class).map(|class| class.name)
    }

    /// The scope of the node that the current one belongs to, or else the top scope.
    pub(crate) fn global(&self) -> ScopeId {
        let mut outward = successors(Some(self.current), |&id| self[id].outer());
        outward.find(|&id| self[id].is_global()).unwrap_or(ScopeId::TOP)
    }

    /// A setting of the server.
    pub(crate) fn setting(&self, name: &str) -> Option<Value> {
        match name {
            "storeconfigs" => Some(Value::Bool(self.has_stored_configs())),
            _ => self.settings.all().get(name).cloned(),
        }
    }

    pub(crate) fn has_stored_configs(&self) -> bool {
        self.has_stored_configs
    }

    /// Sets the variables that a compile starts with, as far as the dialect has them.
    pub(crate) fn set_top_variables(&mut self, environment: Name) {
        let (node, environment) = (self.node, Value::String(environment.into()));
        if Tracking::is_on() {
            // Ruby code may change these, and the node is not this compile's own.
            let named = node.parameters.iter().filter_map(|(name, it)| Some((name.as_str()?, it)));
            let own = named.map(|(name, value)| (Name::new(name), value.clone().apart()));
            self[ScopeId::TOP].named.extend(own);
        }
        let implementation = self.semantics.implementation.map(|it| ("serverimplementation", it));
        let own = implementation.into_iter().chain([("serverversion", self.semantics.version)]);
        let mut server_facts: Map = own.map(|(name, text)| (name.into(), text.into())).collect();
        server_facts.extend(node.server_facts.clone());
        for (name, value) in &server_facts {
            if let Some(name) =
                name.as_str().map(Name::new).filter(|&name| self.top_variable(name).is_none())
            {
                self[ScopeId::TOP].set(name, value.clone());
            }
        }
        server_facts.insert(Value::from("environment"), environment.clone());
        let mut trusted = node.trusted_data();
        if !self.semantics.has_external_data {
            trusted.shift_remove("external");
        }
        self[ScopeId::TOP].named.extend([
            (name!("environment"), environment),
            (name!("trusted"), Value::from(trusted)),
            (name!("server_facts"), Value::from(server_facts)),
            (name!("facts"), Value::Hash(node.facts.clone())),
            (name!("module_name"), Value::from("")),
            (name!("title"), Value::from("main")),
            (name!("name"), Value::from("main")),
        ]);
        if self.semantics.runs_in_order {
            self.forget_top_variables(|_| true);
        } else if !self.semantics.reserved_variables {
            self.forget_top_variables(is_reserved_variable);
        } else if !self.semantics.has_server_facts {
            self.forget_top_variables(|name| name == "server_facts");
        }
    }

    /// Unsets the variables of the top scope whose names are `unwanted`.
    pub(crate) fn forget_top_variables(&mut self, unwanted: impl Fn(&str) -> bool) {
        self[ScopeId::TOP].named.retain(|name, _| !unwanted(name));
    }
}

impl<'e> Index<ScopeId> for Scopes<'e> {
    type Output = Scope<'e>;

    #[inline]
    fn index(&self, id: ScopeId) -> &Scope<'e> {
        &self.all[id.0 as usize]
    }
}

impl<'e> IndexMut<ScopeId> for Scopes<'e> {
    #[inline]
    fn index_mut(&mut self, id: ScopeId) -> &mut Scope<'e> {
        &mut self.all[id.0 as usize]
    }
}
