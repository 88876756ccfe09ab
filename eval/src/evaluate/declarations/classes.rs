//! Declaring classes and nodes.

use bunraku_functions::{Flow, Inclusion};
use bunraku_model::catalog::{Kind, Tags};
use bunraku_model::diagnostic::Raised;
use bunraku_model::program::{Definition, DefinitionKind};
use bunraku_model::value::{Map, Match};
use bunraku_model::{DiagnosticCode, Name, Value, bail, error, name};
use bunraku_reads::{Read, note_name};
use smallvec::SmallVec;

use crate::evaluate::Evaluator;
use crate::ids::{ResourceId, ScopeId};
use crate::resources::Param;

impl<'e> Evaluator<'e> {
    /// Declares `Stage[main]`, `Class[Settings]` and `Class[main]`.
    pub(in crate::evaluate) fn declare_first_resources(&mut self) -> Flow<()> {
        let (stage, class) =
            (self.require_type(name!("stage"))?, self.require_type(name!("class"))?);
        for (type_id, title) in [(stage, "main"), (class, "Settings"), (class, "main")] {
            let kind = if type_id == stage { Kind::CompilableType } else { Kind::Unknown };
            let mut resource = self.new_resource(type_id, title.into(), Vec::new(), kind, None)?;
            if title == "main" {
                resource.tags = Tags::clone(&self.resources[type_id].tags);
            }
            let id = self.add_resource(resource)?;
            if type_id == class {
                self.resources.add_edge(ResourceId::MAIN_STAGE, id);
            }
        }
        for class in &self.node.classes {
            self.resources.list_class(class.name.as_str().into())?;
        }
        Ok(self.resources.list_class("settings".into())?)
    }

    /// The class of this canonical name, or an error.
    pub(in crate::evaluate) fn require_class(&mut self, name: Name) -> Flow<&'e Definition> {
        self.find_definition(DefinitionKind::Class, name)?.ok_or_else(|| {
            self.definitions
                .explain_missing(
                    error!(UnknownClass, "unknown class '{name}'").in_puppet(
                        Raised::Parse,
                        format!("Could not find class ::{name} for {}", self.node.name),
                    ),
                    DefinitionKind::Class,
                    &name,
                )
                .into()
        })
    }

    /// `include`, `contain` and `require`. All the classes are declared before any is evaluated.
    pub(in crate::evaluate) fn include(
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

        let container = self.scopes.here().resource;
        match how {
            Inclusion::Include => {}
            Inclusion::Contain => ids.iter().for_each(|&id| self.resources.contain(container, id)),
            Inclusion::Require => self.resources.require(container, &ids)?,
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
        let class = self.require_class(name).map_err(|unwind| {
            unwind.map_error(|error| match error.code {
                DiagnosticCode::UnknownClass if error.place.is_none() => {
                    error.in_puppet(Raised::Parse, format!("Could not find declared class {name}"))
                }
                _ => error,
            })
        })?;
        let id = self.add_container(class, params, Kind::Class)?;
        self.evaluate_resource(id, None).map(|()| id)
    }

    /// Declares a class that a node source assigns.
    pub(in crate::evaluate) fn declare_assigned_class(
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
    pub(in crate::evaluate) fn evaluate_node(
        &mut self,
        node: &'e Definition,
        captures: Option<Match>,
    ) -> Flow<ScopeId> {
        let id = self.ensure_declared(node)?;
        self.evaluate_resource(id, captures)?;
        Ok(self.scopes.of_class(node.name).unwrap_or(ScopeId::TOP))
    }

    /// The resource of a class or node, which is declared if it has not been.
    pub(super) fn ensure_declared(&mut self, definition: &'e Definition) -> Flow<ResourceId> {
        let type_id = self.require_type(container_type(definition))?;
        match self.resources[type_id].titled(&definition.title) {
            Some(id) => Ok(id),
            None => self.add_container(definition, Vec::new(), Kind::Unknown),
        }
    }

    pub(super) fn add_container(
        &mut self,
        definition: &'e Definition,
        params: Vec<Param<'e>>,
        kind: Kind,
    ) -> Flow<ResourceId> {
        let type_id = self.require_type(container_type(definition))?;
        if definition.kind == DefinitionKind::Class {
            note_name(Read::Class(&definition.name));
        }
        let mut resource =
            self.new_resource(type_id, definition.title.into(), params, kind, Some(definition))?;
        if let Some(parent) = self.parent_of(definition)? {
            self.nested(|this| this.ensure_declared(parent))?;
        }
        self.resources.tag_catalog(&resource.tags);
        if kind != Kind::Class {
            resource.owner = Some(definition);
        }
        self.add_resource(resource)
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
                    .definitions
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
