//! Declaring classes and nodes.

use std::mem;
use std::rc::Rc;

use bunraku_functions::{Flow, Inclusion};
use bunraku_model::catalog::{Kind, Tags};
use bunraku_model::program::{Definition, DefinitionKind};
use bunraku_model::value::{Collection, Map, Match};
use bunraku_model::{Name, Value, bail, error, name};
use smallvec::SmallVec;

use super::{Param, Resource, ResourceId};
use crate::compiler::Compiler;
use crate::compiler::scope::ScopeId;

impl<'e> Compiler<'e> {
    /// Declares `Stage[main]`, `Class[Settings]` and `Class[main]`.
    pub(crate) fn declare_first_resources(&mut self) -> Flow<()> {
        let (stage, class) =
            (self.require_type(name!("stage"))?, self.require_type(name!("class"))?);
        for (type_id, kind) in
            [(stage, Kind::CompilableType), (class, Kind::Unknown), (class, Kind::Unknown)]
        {
            let is_settings = self.resources.all.len() == 1;
            let title = if is_settings { "Settings" } else { "main" };
            let mut resource = self.new_resource(type_id, title.into(), Vec::new(), kind, None)?;
            if !is_settings {
                resource.tags = Tags::clone(&self.resources[type_id].tags);
            }
            let id = self.add_resource(resource)?;
            if type_id == class {
                self.resources.edges.push((ResourceId::MAIN_STAGE, id));
            }
        }
        for class in &self.node.classes {
            self.resources.list_class(class.name.as_str().into())?;
        }
        Ok(self.resources.list_class("settings".into())?)
    }

    /// The class of this canonical name, or an error.
    pub(crate) fn require_class(&mut self, name: Name) -> Flow<&'e Definition> {
        self.find_definition(DefinitionKind::Class, name)?.ok_or_else(|| {
            self.explain_missing(
                error!(UnknownClass, "unknown class '{name}'"),
                DefinitionKind::Class,
                &name,
            )
            .into()
        })
    }

    /// `include`, `contain` and `require`. All the classes are declared before any is evaluated.
    pub(crate) fn include(
        &mut self,
        names: impl Iterator<Item = Name>,
        how: Inclusion,
    ) -> Flow<()> {
        let find = |name| match first_class(name) {
            Some(id) => Ok(Err(id)),
            None => self.require_class(name).map(Ok),
        };
        let classes = names.map(find).collect::<Flow<SmallVec<[_; 2]>>>()?;
        let ids = classes
            .iter()
            .map(|class| class.map_or_else(Ok, |class| self.ensure_declared(class)))
            .collect::<Flow<SmallVec<[_; 2]>>>()?;
        ids.iter().try_for_each(|&id| self.evaluate_resource(id, None))?;

        let container = self.scopes[self.scope].resource;
        match how {
            Inclusion::Include => {}
            Inclusion::Contain => {
                let edges = ids.into_iter().map(|id| (container, id));
                self.resources
                    .edges
                    .extend(edges.filter(|&edge| self.resources.contained.insert(edge)));
            }
            Inclusion::Require if ids.contains(&ResourceId::MAIN) => {
                bail!(UnknownResource, "the main class cannot be required")
            }
            Inclusion::Require => {
                let params = &mut self.resources[container].params;
                let earlier = params.iter_mut().find(|param| param.name == name!("require"));
                // Nested lists and `undef` are tidied away when the catalog is made.
                let mut required = match earlier.map(|param| mem::take(&mut param.value)) {
                    Some(Value::Array(references)) => Collection::unwrap_or_clone(references),
                    Some(Value::Undef) | None => Vec::new(),
                    Some(single) => vec![single],
                };
                required.extend(ids.into_iter().map(|id| self.resources[id].reference()));
                self.resources.set_value(container, name!("require"), Value::from(required))?;
            }
        }
        Ok(())
    }

    /// `class { 'name': }`.
    pub(super) fn declare_class_like_resource(
        &mut self,
        name: Name,
        params: Vec<Param<'e>>,
    ) -> Flow<ResourceId> {
        if let Some(id) = first_class(name) {
            let class = &self.resources[id];
            bail!(DuplicateDeclaration, "{class} is already declared in every catalog");
        }
        let class = self.require_class(name)?;
        let id = self.add_container(class, params, Kind::Class)?;
        self.evaluate_resource(id, None).map(|()| id)
    }

    /// Declares a class that a node source assigns.
    pub(crate) fn declare_assigned_class(
        &mut self,
        class: &'e Definition,
        parameters: &Map,
    ) -> Flow<()> {
        if parameters.is_empty() {
            return self.ensure_declared(class).map(drop);
        }
        let param = |(name, value): (&Value, &Value)| {
            Param::new(Name::new(&name.to_string()), value.clone().apart(), Some(class))
        };
        self.add_container(class, parameters.iter().map(param).collect(), Kind::Unknown).map(drop)
    }

    /// Evaluates a node definition, and gives its scope.
    pub(crate) fn evaluate_node(
        &mut self,
        node: &'e Definition,
        captures: Option<Rc<Match>>,
    ) -> Flow<ScopeId> {
        let id = self.ensure_declared(node)?;
        self.evaluate_resource(id, captures)?;
        Ok(self.resources.class_scopes.get(&node.name).copied().unwrap_or(ScopeId::TOP))
    }

    /// The resource of a class or node, which is declared if it has not been.
    pub(super) fn ensure_declared(&mut self, definition: &'e Definition) -> Flow<ResourceId> {
        let type_id = self.require_type(container_type(definition))?;
        match self.resources[type_id].by_title.get(definition.title.as_str()) {
            Some(&id) => Ok(id),
            None => self.add_container(definition, Vec::new(), Kind::Unknown),
        }
    }

    fn add_container(
        &mut self,
        definition: &'e Definition,
        params: Vec<Param<'e>>,
        kind: Kind,
    ) -> Flow<ResourceId> {
        let type_id = self.require_type(container_type(definition))?;
        let resource =
            self.new_resource(type_id, definition.title.into(), params, kind, Some(definition))?;
        if let Some(parent) = self.parent_of(definition)? {
            self.nested(|this| this.ensure_declared(parent))?;
        }
        self.resources.catalog_tags.extend(resource.tags.iter().cloned());
        let owner = if kind == Kind::Class { resource.owner } else { Some(definition) };
        self.add_resource(Resource { owner, ..resource })
    }

    /// The class or node that `definition` inherits.
    pub(super) fn parent_of(&mut self, definition: &'e Definition) -> Flow<Option<&'e Definition>> {
        let parent = match self.semantics.joins_classes && definition.kind == DefinitionKind::Class
        {
            true => self.joined_parent(definition)?,
            false => definition.parent,
        };
        let Some(name) = parent else { return Ok(None) };
        match self.find_definition(definition.kind, name)? {
            Some(parent) => Ok(Some(parent)),
            None => {
                let error = error!(
                    UnknownParent,
                    "'{}' inherits '{name}', which is not defined", definition.name
                );
                Err(self
                    .explain_missing(error.at(definition.place.clone()), definition.kind, &name)
                    .into())
            }
        }
    }
}

/// The resource of a class that every catalog has, and no code defines.
fn first_class(name: Name) -> Option<ResourceId> {
    match name.as_str() {
        "" => Some(ResourceId::MAIN),
        "settings" => Some(ResourceId::SETTINGS),
        _ => None,
    }
}

fn container_type(definition: &Definition) -> Name {
    if definition.kind == DefinitionKind::Node { name!("node") } else { name!("class") }
}
