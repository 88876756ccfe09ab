//! From the resources of a compile to its catalog.

use std::mem;

use bunraku_functions::Flow;
use bunraku_model::catalog::{Catalog, Edge, Kind};
use bunraku_model::{Name, Value, catalog, name};

use super::wire::Converter;
use super::{Implementation, Resources, TitleParts, is_relationship, leaves};
use crate::ids::ResourceId;

impl super::Resource<'_> {
    fn add_places(&self, position: usize, places: &mut catalog::Places) {
        let own = self.origin.map(|site| (None, site));
        let attributes =
            self.params.iter().filter_map(|param| Some((Some(param.name), param.site?)));
        own.into_iter()
            .chain(attributes)
            .for_each(|(name, site)| places.add(position, name, site.source, site.span));
    }
}

/// A catalog that resources are added to, one by one.
pub(crate) struct CatalogBuilder {
    catalog: Catalog,
    converter: Converter,
    /// Where the catalog has each resource.
    positions: Vec<Option<usize>>,
}

impl CatalogBuilder {
    pub(crate) fn new(resources: &mut Resources, node: &str, environment: Name) -> Flow<Self> {
        // An override or a container may have given two resources one alias.
        for id in resources.declared() {
            if resources[id].overridden && !resources[id].is_virtual {
                resources.register_aliases(id)?;
            }
        }
        let catalog = Catalog {
            name: node.into(),
            environment: environment.into(),
            tags: mem::take(&mut resources.catalog_tags).into_iter().collect(),
            classes: mem::take(&mut resources.classes),
            resources: Vec::with_capacity(resources.all.len()),
            ..Catalog::default()
        };
        let positions = vec![None; resources.all.len()];
        Ok(CatalogBuilder { catalog, converter: Converter::default(), positions })
    }

    /// Adds a resource that is real or exported, with the attributes that its title gives.
    /// `amend` has the last word on its attributes.
    #[inline]
    pub(crate) fn add(
        &mut self,
        resources: &mut Resources,
        id: ResourceId,
        from_title: TitleParts,
        amend: impl FnOnce(&mut [(Name, Value)]),
    ) -> Flow<()> {
        if !resources[id].is_virtual {
            resources[id].add_places(self.catalog.resources.len(), &mut self.catalog.places);
        }
        let mut resource = resources.catalog_resource(id, from_title, &mut self.converter)?;
        amend(&mut resource.parameters);
        if resource.exported {
            self.catalog.exports.push(resource.clone());
        }
        if !resources[id].is_virtual {
            self.positions[id.0 as usize] = Some(self.catalog.resources.len());
            self.catalog.resources.push(resource);
        }
        Ok(())
    }

    /// The resource that was just added, if it is real and has a string that is not UTF-8.
    pub(crate) fn with_raw_text(&mut self, id: ResourceId) -> Option<&catalog::Resource> {
        let has_any = mem::take(&mut self.converter.has_raw_text);
        self.positions[id.0 as usize].filter(|_| has_any).map(|at| &self.catalog.resources[at])
    }

    /// Adds the edges between the resources that were added.
    pub(crate) fn finish(mut self, resources: &Resources) -> Flow<Catalog> {
        for &(from, attribute, to, site) in &resources.arrows {
            if let [Some(from), Some(to)] = [from, to].map(|id| self.positions[id.0 as usize]) {
                self.catalog.places.add_arrow(from, attribute, to, site.source, site.span);
            }
        }
        self.catalog.edges.reserve(resources.edges.len());
        for &(container, member) in &resources.edges {
            if let [Some(source), Some(target)] =
                [container, member].map(|id| self.positions[id.0 as usize])
            {
                self.converter.count_text(resources[container].title.as_bytes())?;
                self.catalog.edges.push(Edge { source, target });
            }
        }
        Ok(self.catalog)
    }
}

impl Resources<'_> {
    /// Whether the catalog shows attributes that come from the title of a resource.
    #[inline]
    pub(crate) fn title_gives_attributes(&self, id: ResourceId) -> bool {
        let resource = &self[id];
        resource.given_title.is_some()
            || matches!(self[resource.type_id].implementation, Implementation::Native(native) if !native.titles.is_whole(&resource.title))
    }

    fn catalog_resource(
        &mut self,
        id: ResourceId,
        from_title: TitleParts,
        converter: &mut Converter,
    ) -> Flow<catalog::Resource> {
        let resource = &mut self.all[id];
        let (type_id, title) = (resource.type_id, resource.title.clone());
        let (mut params, has_plain_title) =
            (mem::take(&mut resource.params), resource.given_title.is_none());
        let mut parameters = Vec::with_capacity(params.len());
        let plain_name = name!("name");
        let namevar = match self[type_id].implementation {
            Implementation::Native(native) => native.namevar(),
            _ => plain_name,
        };
        let is_title = |value: &Value| has_plain_title && value.as_str() == Some(&title);
        parameters.extend(from_title);
        let from_title = parameters.len();
        let has_other_namevar = namevar != plain_name;

        let mut sensitive_parameters = Vec::new();
        if has_other_namevar
            && let Some(at) = params.iter().position(|param| param.name == plain_name)
        {
            // `name` is another word for the namevar, and wins if both are given.
            params[at..].rotate_left(1);
        }
        for param in params.into_iter().filter(|param| !param.value.is_undef()) {
            let name = if param.name == plain_name { namevar } else { param.name };
            let searched =
                if has_other_namevar && name == namevar { parameters.len() } else { from_title };
            // Most attributes need none of what follows.
            if searched == 0
                && matches!(param.value, Value::String(_) | Value::Bool(_) | Value::Int(_))
            {
                converter.count(&param.value)?;
                parameters.push((name, param.value));
                continue;
            }
            let value = match param.value {
                Value::Array(ref entries)
                    if is_relationship(param.name)
                        && entries.iter().any(|e| e.is_undef() || e.as_array().is_some()) =>
                {
                    Value::from(
                        leaves(&param.value)?
                            .into_iter()
                            .filter(|entry| !entry.is_undef())
                            .collect::<Vec<_>>(),
                    )
                }
                value => value,
            };
            let value = match converter.convert(value, param.site)? {
                Value::Sensitive(secret) => {
                    sensitive_parameters.push(param.name);
                    std::sync::Arc::unwrap_or_clone(secret)
                }
                value => value,
            };
            if value.is_undef() {
                continue;
            }
            match parameters.iter_mut().take(searched).find(|(known, _)| *known == name) {
                Some((_, earlier)) => *earlier = value,
                None => parameters.push((name, value)),
            }
        }
        parameters.retain(|(name, value)| *name != namevar || !is_title(value));

        if id == ResourceId::MAIN || id == ResourceId::MAIN_STAGE {
            parameters.insert(0, (plain_name, Value::String(title.clone())));
        }

        let resource = &mut self.all[id];
        converter.count_tags(&resource.tags)?;
        converter.count_text(title.as_bytes())?;
        let origin = resource.origin.filter(|_| resource.kind != Kind::Unknown);
        Ok(catalog::Resource {
            type_name: resource.type_name,
            title,
            tags: mem::take(&mut resource.tags),
            file: origin.and_then(|site| converter.file(site)),
            line: origin.map(|site| site.source.line(site.span.start)),
            exported: resource.exported,
            kind: resource.kind,
            parameters,
            sensitive_parameters,
        })
    }
}
