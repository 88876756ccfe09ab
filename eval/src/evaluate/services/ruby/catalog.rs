//! The catalog so far, as Ruby code sees it.

use bunraku_functions::Flow;
use bunraku_model::catalog::Kind;
use bunraku_model::program::{Definition, DefinitionKind};
use bunraku_model::{Name, Value};
use smol_str::SmolStr;

use crate::evaluate::Evaluator;
use crate::ids::ResourceId;
use crate::resources::{Param, Resource, as_attribute};
use crate::ruby_api::{Attribute, Catalog, ResourceHandle, ResourceView};

impl From<ResourceHandle> for ResourceId {
    fn from(handle: ResourceHandle) -> ResourceId {
        ResourceId(handle.0)
    }
}

impl From<ResourceId> for ResourceHandle {
    fn from(id: ResourceId) -> ResourceHandle {
        ResourceHandle(id.0)
    }
}

impl<'e> From<&Param<'e>> for Attribute<'e> {
    fn from(param: &Param<'e>) -> Attribute<'e> {
        Attribute { name: param.name, value: as_attribute(&param.value), owner: param.owner }
    }
}

impl<'e> From<Attribute<'e>> for Param<'e> {
    fn from(Attribute { name, value, owner }: Attribute<'e>) -> Param<'e> {
        Param::new(name, value, owner)
    }
}

impl<'e> Evaluator<'e> {
    fn behind(&self, resource: ResourceHandle) -> &Resource<'e> {
        &self.resources[ResourceId::from(resource)]
    }
}

impl<'e> Catalog<'e> for Evaluator<'e> {
    fn resources(&self) -> Vec<ResourceHandle> {
        self.resources.ids().filter(|&id| !self.resources[id].is_removed).map(Into::into).collect()
    }

    fn find_resource(&mut self, type_name: Name, title: &str) -> Flow<Option<ResourceHandle>> {
        Ok(Evaluator::find_resource(self, type_name, title)?.map(Into::into))
    }

    fn resource(&self, resource: ResourceHandle) -> ResourceView<'e> {
        let resource = self.behind(resource);
        ResourceView {
            type_name: resource.type_name,
            title: resource.title.clone(),
            definition: resource.definition,
            scope: resource.scope.into(),
            origin: resource.origin.map(|site| (&**site.source, site.span)),
            is_builtin: resource.kind == Kind::CompilableType,
            is_virtual: resource.is_virtual,
            is_exported: resource.exported,
            is_evaluated: resource.evaluated,
        }
    }

    fn remove_resource(&mut self, resource: ResourceHandle) {
        self.resources.remove(resource.into());
    }

    fn attribute(&self, resource: ResourceHandle, name: Name) -> Option<Value> {
        self.behind(resource).param(name).map(|param| as_attribute(&param.value))
    }

    fn attributes(&self, resource: ResourceHandle) -> Vec<Attribute<'e>> {
        self.behind(resource).params.iter().map(Into::into).collect()
    }

    fn title_attributes(&mut self, resource: ResourceHandle) -> Flow<Vec<(Name, Value)>> {
        Ok(self.attributes_from_title(resource.into())?.into_vec())
    }

    fn set_attribute(&mut self, resource: ResourceHandle, name: Name, value: Value) -> Flow<()> {
        self.resources.set_value(resource.into(), name, value)
    }

    fn takes_attribute(&self, resource: ResourceHandle, name: Name) -> Flow<bool> {
        self.resources.takes(self.env, resource.into(), name)
    }

    fn tags(&self, resource: ResourceHandle) -> Vec<SmolStr> {
        self.behind(resource).tags.iter().cloned().collect()
    }

    fn has_tag(&self, resource: ResourceHandle, tag: &str) -> bool {
        self.resources.has_tag(resource.into(), tag)
    }

    fn add_tag(&mut self, resource: ResourceHandle, tag: &str) -> Flow<()> {
        self.resources.add_tag(resource.into(), tag)
    }

    fn catalog_tags(&self) -> Vec<SmolStr> {
        self.resources.catalog_tags().iter().cloned().collect()
    }

    fn classes(&self) -> &[SmolStr] {
        self.resources.classes()
    }

    fn known_definition(&self, kind: DefinitionKind, name: Name) -> Option<&'e Definition> {
        self.definitions.known(kind, name)
    }

    fn find_definition(
        &mut self,
        kind: DefinitionKind,
        name: Name,
    ) -> Flow<Option<&'e Definition>> {
        Evaluator::find_definition(self, kind, name)
    }
}
