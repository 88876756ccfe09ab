//! A catalog with what the agent knows of each resource.

use bunraku_model::catalog::{Catalog, Kind, Resource};
use bunraku_model::lower::canonical_name;
use bunraku_model::semantics::ResourceTypes;
use bunraku_model::{Diagnostic, Name, Semantics, name};
use bunraku_primitives::NameMap;

use super::index::Index;
use crate::Environment;
use crate::resource_types::core::{
    CoreType, Instance, Platform, Provider, Relatives, Surroundings,
};

/// What implements a type on the agent.
#[derive(Clone)]
pub(super) enum Implementation {
    /// A class, a defined type or a node definition.
    Container,
    /// With the provider of the resources that name none.
    Core(&'static CoreType, Option<Provider>),
    Module,
    /// A type of which only the name is known.
    Opaque,
    /// A type that the agent does not have, or cannot load.
    Missing(Option<Diagnostic>),
}

struct Group<'a> {
    implementation: Implementation,
    resources: Vec<&'a Resource>,
}

pub(super) struct View<'a> {
    pub(super) env: &'a Environment,
    pub(super) catalog: &'a Catalog,
    /// Whether the agents of the dialect check values as today's do.
    pub(super) knows_rules: bool,
    pub(super) index: Index,
    /// The provider of each resource of a core type, once it is built.
    pub(super) providers: Vec<Option<Provider>>,
    platform: Platform,
    relatives: Relatives,
    groups: NameMap<Group<'a>>,
}

impl<'a> View<'a> {
    pub(super) fn new(env: &'a Environment, platform: Platform, catalog: &'a Catalog) -> View<'a> {
        let mut view = View {
            env,
            catalog,
            knows_rules: Semantics::of(env.dialect()).resource_types == ResourceTypes::Core,
            index: Index::default(),
            providers: vec![None; catalog.resources.len()],
            platform,
            relatives: Relatives::default(),
            groups: NameMap::default(),
        };
        for resource in &catalog.resources {
            match view.groups.get_mut(&resource.type_name) {
                Some(group) => group.resources.push(resource),
                None => {
                    let group = Group {
                        implementation: view.identify(resource),
                        resources: vec![resource],
                    };
                    view.groups.insert(resource.type_name, group);
                }
            }
        }
        view
    }

    fn identify(&mut self, resource: &Resource) -> Implementation {
        if resource.kind == Kind::DefinedType || matches!(&*resource.type_name, "Class" | "Node") {
            return Implementation::Container;
        }
        let name = canonical_name(&resource.type_name);
        match self.env.resource_type(name) {
            Ok(Some(described)) => self.index.describe(resource.type_name, described),
            // Older catalogs do not say what kind a resource is of.
            Ok(None) if resource.kind == Kind::Unknown => return Implementation::Container,
            missing => return Implementation::Missing(missing.err()),
        }
        match CoreType::named(&name) {
            Some(core) if core.is_own() => {
                Implementation::Core(core, core.provider_on(&self.platform))
            }
            _ if self.env.ruby_code().resource_type_file(&name).is_some() => Implementation::Module,
            Some(core) => Implementation::Core(core, core.provider_on(&self.platform)),
            None => Implementation::Opaque,
        }
    }

    pub(super) fn implementation(&self, resource: usize) -> &Implementation {
        &self.groups[&self.catalog.resources[resource].type_name].implementation
    }

    /// A resource that has been built, if it is of a core type.
    pub(super) fn instance(&self, index: usize) -> Option<Instance<'_>> {
        let of = match self.implementation(index) {
            Implementation::Core(core, _) => core,
            _ => return None,
        };
        Some(self.instance_of(of, index))
    }

    pub(super) fn instance_of(&self, of: &'static CoreType, index: usize) -> Instance<'_> {
        let resource = &self.catalog.resources[index];
        Instance { of, resource, provider: self.providers[index], around: self }
    }

    /// For each resource, whether the agent applies what it contains in place of itself.
    pub(super) fn containers(&self) -> Vec<bool> {
        let is_container = |(index, resource): (usize, &Resource)| {
            resource.type_name == name!("Stage")
                || matches!(self.implementation(index), Implementation::Container)
        };
        self.catalog.resources.iter().enumerate().map(is_container).collect()
    }
}

impl Surroundings for View<'_> {
    fn platform(&self) -> &Platform {
        &self.platform
    }

    fn resources(&self, type_name: &str) -> &[&Resource] {
        let group = self.index.type_named(type_name).and_then(|name| self.groups.get(&name));
        group.map_or(&[], |group| &group.resources)
    }

    fn relatives(&self) -> &Relatives {
        &self.relatives
    }

    fn has(&self, type_name: &str, title: &str) -> bool {
        self.index.type_named(type_name).and_then(|name| self.index.find(name, title)).is_some()
    }

    fn type_takes(&self, type_name: &str, attribute: &str) -> Option<bool> {
        let described = self.env.resource_type(canonical_name(type_name)).ok()??;
        Some(described.parameters.contains(&Name::new(attribute)))
    }
}
