//! From the resources of a compile to its catalog.

use std::collections::VecDeque;
use std::mem;

use bunraku_functions::Flow;
use bunraku_model::catalog::{self, Catalog, Edge, Kind};
use bunraku_model::{Value, error, name};

use super::wire::Converter;
use super::{Implementation, ResourceId, is_inherited, is_relationship, leaves};
use crate::compiler::Compiler;

impl<'e> Compiler<'e> {
    /// Applies what had to wait until all resources were known, checks them, and makes the catalog.
    pub(crate) fn finish(&mut self) -> Flow<Catalog> {
        self.apply_relationships()?;
        for id in self.resources.declared() {
            self.finish_resource(id).map_err(|unwind| self.trace_containers(unwind, id))?;
        }
        self.pass_on_metaparameters()?;
        if let Some(((type_id, title), overrides)) = self.resources.early_overrides.first() {
            let error = error!(
                UnknownResource,
                "{}[{title}] is overridden, but never declared", self.resources[*type_id].name
            );
            return Err(overrides
                .iter()
                .fold(error, |error, change| error.at(change.site.place()))
                .into());
        }
        self.check_all_realized()?;
        for id in self.resources.declared() {
            if self.resources[id].is_virtual {
                continue;
            }
            match self.check_relationships(id) {
                Err(unwind) if self.semantics.loose_relationships => {
                    self.by_strictness(unwind.into())?
                }
                result => result?,
            }
        }
        let catalog = self.catalog()?;
        self.env.check_plain_data(&catalog)?;
        Ok(catalog)
    }

    fn finish_resource(&mut self, id: ResourceId) -> Flow<()> {
        if self.resources[id].is_removed {
            return Ok(());
        }
        if !self.resources.early_overrides.is_empty() {
            let key = (self.resources[id].type_id, self.resources[id].title.clone());
            for change in self.resources.early_overrides.swap_remove(&key).unwrap_or_default() {
                self.apply_override(id, &change)?;
            }
        }
        let resource = &self.resources[id];
        let (definition, container, overridden) =
            (resource.definition, resource.container, resource.overridden);
        // Evaluation has done all this for a class or a defined type.
        let was_evaluated = resource.evaluated && definition.is_some();
        if !was_evaluated {
            self.resources.inherit_tags(id, container);
        } else if !overridden {
            return Ok(());
        }
        for param in &self.resources[id].params {
            if !self.takes(id, param.name)? {
                return Err(self.unknown_parameter(id, param.name).into());
            }
        }
        let Some(definition) = definition else { return Ok(()) };
        for parameter in &definition.code.parameters {
            let value = self.resources[id].param(parameter.name).map(|param| param.value.clone());
            if value.is_some() || parameter.default.is_none() {
                let expected = parameter
                    .data_type
                    .as_ref()
                    .map(|ty| self.parameter_type(definition, ty))
                    .transpose()?;
                let callee = self.resources[id].to_string();
                self.check_named_argument(
                    &callee,
                    &definition.place.source,
                    parameter,
                    expected.as_deref(),
                    value.as_ref(),
                )?;
            }
        }
        Ok(())
    }

    /// Passes tags and metaparameters down from `Class[main]`. Other classes hang from their
    /// stage, so this reaches them only if they are contained.
    fn pass_on_metaparameters(&mut self) -> Flow<()> {
        let mut edges = self.resources.edges.clone();
        edges.sort_by_key(|(container, _)| *container);
        let mut visited = vec![false; self.resources.all.len()];
        let mut queue = VecDeque::from([ResourceId::MAIN]);
        while let Some(source) = queue.pop_front() {
            if mem::replace(&mut visited[source.0 as usize], true) {
                continue;
            }
            let params = self.resources[source]
                .params
                .iter()
                .filter(|p| is_inherited(p.name) && !p.value.is_undef());
            let passed: Vec<_> = params.map(|param| (param.name, param.value.clone())).collect();
            let first = edges.partition_point(|(container, _)| *container < source);
            for &(_, target) in
                edges[first..].iter().take_while(|(container, _)| *container == source)
            {
                for (name, value) in &passed {
                    if self.resources[target].get(*name).is_none() {
                        self.resources.set_value(target, *name, value.clone())?;
                        self.resources[target].overridden |= *name == name!("alias");
                    }
                }
                self.resources.inherit_tags(target, source);
                if self.resources[target].definition.is_some() {
                    queue.push_back(target);
                }
            }
        }
        Ok(())
    }

    pub(crate) fn catalog(&mut self) -> Flow<Catalog> {
        // An override or a container may have given two resources one alias.
        for id in self.resources.declared() {
            if self.resources[id].overridden && !self.resources[id].is_virtual {
                self.resources.register_aliases(id)?;
            }
        }
        let mut catalog = Catalog {
            name: self.node.name.as_str().into(),
            environment: self.env.name.into(),
            tags: mem::take(&mut self.resources.catalog_tags).into_iter().collect(),
            classes: mem::take(&mut self.resources.classes),
            resources: Vec::with_capacity(self.resources.all.len()),
            ..Catalog::default()
        };
        let mut converter = Converter::default();
        let mut positions = vec![None; self.resources.all.len()];
        for (index, position) in positions.iter_mut().enumerate() {
            let id = ResourceId(index as u32);
            let (is_virtual, exported) =
                (self.resources[id].is_virtual, self.resources[id].exported);
            if is_virtual && !exported {
                continue;
            }
            if !is_virtual {
                self.resources[id].add_places(catalog.resources.len(), &mut catalog.places);
            }
            let resource = self
                .catalog_resource(id, &mut converter)
                .map_err(|unwind| self.trace_containers(unwind, id))?;
            if self.semantics.sends_only_json
                && mem::take(&mut converter.has_raw_text)
                && !is_virtual
            {
                self.warn_unsendable(&resource, id);
            }
            if exported {
                catalog.exports.push(resource.clone());
            }
            if !is_virtual {
                *position = Some(catalog.resources.len());
                catalog.resources.push(resource);
            }
        }
        for &(from, attribute, to, site) in &self.resources.arrows {
            if let Some((from, to)) = positions[from.0 as usize].zip(positions[to.0 as usize]) {
                catalog.places.add_arrow(from, attribute, to, site.source, site.span);
            }
        }
        let edge = |&(source, target): &(ResourceId, ResourceId)| {
            Some(Edge {
                source: positions[source.0 as usize]?,
                target: positions[target.0 as usize]?,
            })
        };
        for (container, _) in &self.resources.edges {
            converter.count_text(self.resources[*container].title.as_bytes())?;
        }
        catalog.edges = self.resources.edges.iter().filter_map(edge).collect();
        Ok(catalog)
    }

    #[cold]
    fn warn_unsendable(&mut self, resource: &catalog::Resource, id: ResourceId) {
        for (name, value) in &resource.parameters {
            if let Some(mut warning) = crate::agent::unsendable(resource, *name, value) {
                warning.level = bunraku_model::Level::Warning;
                warning.place = self.resources[id].origin.map(|site| site.place());
                self.log(warning);
            }
        }
    }

    fn catalog_resource(
        &mut self,
        id: ResourceId,
        converter: &mut Converter,
    ) -> Flow<catalog::Resource> {
        let resource = &mut self.resources[id];
        let (type_id, title) = (resource.type_id, resource.title.clone());
        let (mut params, has_plain_title) =
            (mem::take(&mut resource.params), resource.given_title.is_none());
        let mut parameters = Vec::with_capacity(params.len());
        let plain_name = name!("name");
        let mut namevar = plain_name;
        let is_title = |value: &Value| has_plain_title && value.as_str() == Some(&title);
        match self.resources[type_id].implementation {
            Implementation::Native(native) if has_plain_title && native.titles.is_whole(&title) => {
                namevar = native.namevar()
            }
            Implementation::Native(native) => {
                namevar = native.namevar();
                parameters.extend(self.title_parts(type_id, native, &title)?);
            }
            _ if has_plain_title => {}
            _ => parameters.push((namevar, Value::String(title.clone()))),
        }
        let from_title = parameters.len();
        let has_other_namevar = namevar != plain_name;

        let mut sensitive_parameters = Vec::new();
        if has_other_namevar
            && let Some(at) = params.iter().position(|param| param.name == plain_name)
        {
            // `name` is another word for the namevar, and wins if both are given.
            params[at..].rotate_left(1);
        }
        for param in params {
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
        self.ruby.binary_strings().to_binary(parameters.iter_mut().map(|(_, value)| value));
        if id == ResourceId::MAIN || id == ResourceId::MAIN_STAGE {
            parameters.insert(0, (plain_name, Value::String(title.clone())));
        }

        let resource = &mut self.resources[id];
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
