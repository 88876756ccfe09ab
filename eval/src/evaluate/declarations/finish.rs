//! What has to wait until all resources are known.

use bunraku_functions::Flow;
use bunraku_model::catalog;
use bunraku_model::catalog::Catalog;

use crate::evaluate::Evaluator;
use crate::ids::ResourceId;
use crate::resources::{CatalogBuilder, TitleParts};

impl<'e> Evaluator<'e> {
    /// Applies what had to wait until all resources were known, and checks them.
    pub(crate) fn check_resources(&mut self) -> Flow<()> {
        for id in self.resources.declared() {
            self.finish_resource(id)
                .map_err(|unwind| self.resources.trace_containers(unwind, id))?;
        }
        self.resources.pass_on_metaparameters()?;
        self.resources.check_all_overridden()?;
        self.collectors.check_all_realized()?;
        for id in self.resources.declared() {
            if !self.resources[id].is_virtual {
                self.check_relationships(id)?;
            }
        }
        Ok(())
    }

    /// Makes the catalog of the checked resources.
    pub(crate) fn finish(&mut self) -> Flow<Catalog> {
        let catalog = self.catalog()?;
        self.env.check_plain_data(&catalog)?;
        Ok(catalog)
    }

    fn finish_resource(&mut self, id: ResourceId) -> Flow<()> {
        if self.resources[id].is_removed {
            return Ok(());
        }
        for change in self.resources.take_early_overrides(id) {
            self.apply_override(id, &change)?;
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
            if !self.resources.takes(self.env, id, param.name)? {
                return Err(self.resources.unknown_parameter(id, param.name).into());
            }
        }
        let is_checked = self.semantics.checks_unrealized || !self.resources[id].is_virtual;
        let Some(definition) = definition.filter(|_| is_checked) else { return Ok(()) };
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

    /// Makes the catalog, which takes the attributes and tags out of the resources.
    pub(in crate::evaluate) fn catalog(&mut self) -> Flow<Catalog> {
        let mut builder = CatalogBuilder::new(&mut self.resources, &self.node.name, self.env.name)?;
        for id in self.resources.ids() {
            if !self.resources[id].is_virtual || self.resources[id].exported {
                self.add_to_catalog(id, &mut builder)
                    .map_err(|unwind| self.resources.trace_containers(unwind, id))?;
            }
        }
        builder.finish(&self.resources)
    }

    #[inline]
    fn add_to_catalog(&mut self, id: ResourceId, builder: &mut CatalogBuilder) -> Flow<()> {
        let from_title = match self.resources.title_gives_attributes(id) {
            true => self.attributes_from_title(id)?,
            false => TitleParts::new(),
        };
        builder.add(&mut self.resources, id, from_title, |parameters| {
            self.ruby.binary_strings().to_binary(parameters.iter_mut().map(|(_, value)| value));
        })?;
        if self.semantics.sends_only_json
            && let Some(resource) = builder.with_raw_text(id)
        {
            self.warn_unsendable(resource, id);
        }
        Ok(())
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
}
