//! New resources, and those that wait to be evaluated.

use std::mem;

use bunraku_functions::Flow;
use bunraku_model::catalog::{Kind, Tags};
use bunraku_model::program::Definition;
use bunraku_model::{Diagnostic, Type, Value, name};
use bunraku_primitives::allowance;
use smol_str::SmolStr;

use super::tags::each_tag;
use super::{Param, Resource, Resources, TypeId};
use crate::frames::CodeSpan;
use crate::ids::ResourceId;
use crate::limits;
use crate::limits::{MAX_RESOURCES, MAX_ROUNDS};
use crate::scopes::Scopes;

impl<'e> Resources<'e> {
    /// A resource of the current scope, with its first tags, that is not yet in the catalog.
    #[inline]
    pub(crate) fn draft(
        &self,
        scopes: &Scopes<'e>,
        type_id: TypeId,
        title: SmolStr,
        params: Vec<Param<'e>>,
        kind: Kind,
    ) -> Flow<Resource<'e>> {
        let (state, scope) = (&self[type_id], scopes.here());
        let mut tags = state.tags.clone();
        if Tags::is_valid(&title) {
            tags.add(&title);
        }
        if let Some(param) = params.iter().find(|param| param.name == name!("tag")) {
            each_tag(&param.value, |tag| tags.add(tag))?;
        }
        Ok(Resource {
            type_id,
            type_name: state.name,
            title,
            given_title: None,
            title_is_name: false,
            params,
            tags,
            definition: None,
            kind,
            scope: scopes.current,
            container: scope.resource,
            owner: scope.definition,
            origin: None,
            is_virtual: false,
            exported: false,
            evaluated: true,
            is_removed: false,
            overridden: false,
            last_member: None,
            previous_member: None,
            shared_tags: None,
        })
    }

    /// Gives a resource its position. It cannot be found before it has been registered.
    #[inline]
    pub(crate) fn push(&mut self, resource: Resource<'e>) -> Flow<ResourceId> {
        if self.all.len() >= MAX_RESOURCES {
            return Err(limits::exceeded(MAX_RESOURCES, "resources in one catalog").into());
        }
        allowance::spend(size_of::<Resource>());
        let id = ResourceId(self.all.len() as u32);
        if !resource.evaluated && !resource.is_virtual {
            self.pending.push(id);
        }
        self.all.push(resource);
        Ok(id)
    }

    /// Notes the title as `create_resources` got it. With `is_name`, queries see it as `name`.
    pub(crate) fn set_given_title(
        &mut self,
        id: ResourceId,
        title: &Value,
        is_name: bool,
    ) -> Flow<()> {
        let resource = &mut self.all[id];
        resource.title_is_name = is_name;
        if title.as_str().is_none() {
            // Such a title stays what it is in `$title`, and is no tag.
            let mut tags = self.types[resource.type_id].tags.clone();
            each_tag(resource.get(name!("tag")).unwrap_or(&Value::Undef), |tag| tags.add(tag))?;
            (resource.tags, resource.given_title) = (tags, Some(Box::new(title.clone())));
        }
        Ok(())
    }

    pub(crate) fn make_real(&mut self, id: ResourceId) {
        if mem::take(&mut self.all[id].is_virtual) && !self[id].evaluated {
            self.pending.push(id);
        }
    }

    /// Makes a resource virtual, with nothing to evaluate and no attributes.
    pub(crate) fn leave_out(&mut self, id: ResourceId) {
        let resource = &mut self.all[id];
        (resource.is_virtual, resource.evaluated) = (true, true);
        resource.params.clear();
    }

    /// Takes the classes and instances that wait, in the order of declaration.
    pub(crate) fn take_pending(&mut self) -> Vec<ResourceId> {
        let mut pending = mem::take(&mut self.pending);
        pending.retain(|&id| !self[id].evaluated);
        pending.sort_unstable();
        pending
    }

    /// The code of a resource, unless it has none or has begun to run. It then has.
    pub(crate) fn begin_evaluation(&mut self, id: ResourceId) -> Option<&'e Definition> {
        let resource = &mut self.all[id];
        let was_evaluated = mem::replace(&mut resource.evaluated, true);
        let (definition, container) =
            (resource.definition.filter(|_| !was_evaluated)?, resource.container);
        self.inherit_tags(id, container);
        Some(definition)
    }

    /// The error for defined types and collectors that never come to an end.
    #[cold]
    pub(crate) fn never_settle(&self) -> Diagnostic {
        let mut error = limits::exceeded(MAX_ROUNDS, "rounds of defined types and collectors");
        if let Some(last) = self.pending.last().map(|&id| &self[id]) {
            error =
                error.hint(format!("does {} declare its own type without end?", last.type_name));
            error.place = last.origin.map(CodeSpan::place);
        }
        error
    }

    /// The node that a collected export comes from.
    pub(crate) fn exporter(&self, id: ResourceId) -> Option<&SmolStr> {
        self.exporters.get(&id)
    }

    pub(crate) fn set_exporter(&mut self, id: ResourceId, node: SmolStr) {
        self.exporters.insert(id, node);
    }
}

impl Resource<'_> {
    /// The reference to the resource, as a value.
    pub(crate) fn reference(&self) -> Value {
        match self.definition {
            Some(class) if self.type_name == name!("Class") => Value::Type(Type::class(class.name)),
            None if self.type_name == name!("Class") && self.title == "Settings" => {
                Value::Type(Type::class(name!("settings")))
            }
            _ => Value::Type(Type::resource(self.type_name, Some(self.title.clone()))),
        }
    }
}
