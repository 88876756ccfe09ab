//! Capabilities in dialect 4.5: what one component exports, and another consumes or requires.

use std::mem;

use bunraku_functions::Flow;
use bunraku_model::catalog::Kind;
use bunraku_model::lower::canonical_name;
use bunraku_model::program::{Definition, DefinitionKind, Mapping};
use bunraku_model::value::{Collection, Map};
use bunraku_model::{DiagnosticCode, Name, Value, bail, error, name};
use smol_str::{SmolStr, format_smolstr};

use super::applications::Purpose;
use crate::evaluate::Evaluator;
use crate::ids::{ResourceId, ScopeId};
use crate::node::Node;
use crate::resource_types::ResourceType;
use crate::resources::{Param, leaves, reference_parts, reference_text};

/// A reference to a capability.
#[derive(Clone)]
pub(super) struct Capability<'e> {
    type_name: Name,
    title: SmolStr,
    native: &'e ResourceType,
}

impl Capability<'_> {
    pub(super) fn reference(&self) -> SmolStr {
        reference_text(self.type_name, &self.title)
    }
}

impl<'e> Evaluator<'e> {
    /// The capabilities that an attribute names. Only `export` and `consume` may name nothing else.
    pub(super) fn capabilities(
        &self,
        id: ResourceId,
        attribute: Name,
    ) -> Flow<Vec<Capability<'e>>> {
        let (resource, mut found) = (&self.resources[id], Vec::new());
        for value in resource.get(attribute).map(leaves).transpose()?.unwrap_or_default() {
            if let Some((type_name, title)) = value.as_type().and_then(reference_parts)
                && let Some(native) = self
                    .env
                    .resource_type(canonical_name(&type_name))?
                    .filter(|it| it.is_capability)
            {
                found.push(Capability { type_name, title: title.into(), native });
            } else if matches!(attribute.as_str(), "export" | "consume") {
                let error = error!(
                    BadCapability,
                    "'{attribute}' of {resource} holds {}, which is no capability",
                    value.excerpt()
                );
                return Err(error
                    .hint("a capability's type is declared with `:is_capability => true`")
                    .into());
            }
        }
        Ok(found)
    }

    fn mapping(
        &self,
        component: &Definition,
        produces: bool,
        capability: &Capability,
    ) -> Flow<&'e Mapping> {
        let (is_class, type_name) = (component.kind == DefinitionKind::Class, capability.type_name);
        let wanted = (component.name, is_class, produces, canonical_name(&type_name));
        let mut mappings = self.historic.site.mappings.iter();
        mappings
            .rfind(|it| (it.component, it.is_class, it.produces, it.capability) == wanted)
            .copied()
            .ok_or_else(|| {
                let verb = if produces { "produces" } else { "consumes" };
                let written = if is_class {
                    format!("Class['{}']", component.name)
                } else {
                    component.title.to_string()
                };
                error!(BadCapability, "nothing says how '{}' {verb} {type_name}", component.name)
                    .hint(format!("add `{written} {verb} {type_name} {{ }}`"))
                    .into()
            })
    }

    /// The value that a mapping gives `name` in the current scope, if it names it.
    fn mapped(&mut self, mapping: &'e Mapping, name: Name) -> Flow<Option<Value>> {
        let Some(attribute) = mapping.attributes.iter().rfind(|it| it.name == name) else {
            return Ok(None);
        };
        let outer = mem::replace(&mut self.frames.source, &mapping.place.source);
        let value = self.eval(&attribute.value);
        self.frames.source = outer;
        value.map(Some)
    }

    /// Declares what a component exports. Its scope is the current one, with its parameters bound.
    pub(super) fn produce(&mut self, id: ResourceId, component: &'e Definition) -> Flow<()> {
        if !self.semantics.applications || component.is_application {
            return Ok(());
        }
        for capability in self.capabilities(id, name!("export"))? {
            let mapping = self.mapping(component, true, &capability)?;
            let mut names: Vec<_> = capability
                .native
                .parameters
                .iter()
                .copied()
                .filter(|&it| it != name!("name"))
                .collect();
            names.sort_unstable();
            let mut values = Vec::new();
            for name in names {
                let value = self.mapped(mapping, name)?.or_else(|| {
                    self.scopes.unqualified_variable(self.scopes.current, name).cloned()
                });
                values.push((name, value.unwrap_or_default()));
            }
            values.push((name!("require"), self.resources[id].reference()));
            self.declare_capability(&capability, values)?;
        }
        Ok(())
    }

    /// A capability belongs to no container, since it requires the one that produces it.
    fn declare_capability(
        &mut self,
        capability: &Capability,
        values: Vec<(Name, Value)>,
    ) -> Flow<ResourceId> {
        let type_id = self.require_type(capability.type_name)?;
        let params =
            values.into_iter().map(|(name, value)| Param::new(name, value, None)).collect();
        let outer = mem::replace(&mut self.scopes.current, ScopeId::TOP);
        let resource = self.new_resource(
            type_id,
            capability.title.clone(),
            params,
            Kind::CompilableType,
            None,
        );
        self.scopes.current = outer;
        let id = self.without_placement(|this| this.add_resource(resource?))?;
        self.resources.add_first_tag(id, &format_smolstr!("producer:{}", self.env.name));
        Ok(id)
    }

    /// Fills the unset parameters of a component from what it consumes.
    pub(super) fn consume(&mut self, id: ResourceId, component: &'e Definition) -> Flow<()> {
        if !self.semantics.applications || component.is_application {
            return Ok(());
        }
        let mut values = indexmap::IndexMap::new();
        for capability in self.capabilities(id, name!("consume"))? {
            let (mapping, source) =
                (self.mapping(component, false, &capability)?, self.obtain(&capability)?);
            let opened = self.scopes.open(component, id, ScopeId::TOP, None);
            let scope = &mut self.scopes[opened];
            scope.set(name!("name"), Value::String(capability.title.clone()));
            self.resources[source]
                .params
                .iter()
                .for_each(|param| scope.set(param.name, param.value.clone()));

            let outer = mem::replace(&mut self.scopes.current, opened);
            for name in component.code.parameters.iter().map(|parameter| parameter.name) {
                let value = self
                    .mapped(mapping, name)?
                    .or_else(|| self.resources[source].get(name).cloned());
                if value
                    .filter(|value| !value.is_undef())
                    .is_some_and(|value| values.insert(name, value).is_some())
                {
                    bail!(
                        BadCapability,
                        "two capabilities both give '{name}' of {} a value",
                        self.resources[id]
                    );
                }
            }
            self.scopes.current = outer;
        }
        values.retain(|name, _| self.resources[id].get(*name).is_none());
        values.into_iter().try_for_each(|(name, value)| self.resources.set_value(id, name, value))
    }

    /// The resource of a capability, from its producer on this node or on another.
    fn obtain(&mut self, capability: &Capability<'e>) -> Flow<ResourceId> {
        if let Some(id) = self.produce_here(capability)? {
            return Ok(id);
        }
        let reference = capability.reference();
        let Some(node) = self.producing_node(&reference)?.filter(|node| *node != self.node.name)
        else {
            bail!(UnknownResource, "{reference} is needed here, but nothing has exported it");
        };
        let values = self.produce_on(&node, capability)?;
        self.declare_capability(capability, values)
    }

    /// Finds a capability of this node. For another node, it first evaluates a producer that waits.
    fn produce_here(&mut self, capability: &Capability) -> Flow<Option<ResourceId>> {
        let (type_name, title, reference) =
            (capability.type_name, &capability.title, capability.reference());
        if let Some(id) = self.find_resource(type_name, title)? {
            return Ok(Some(id));
        }
        // A node's own compile goes in order, and does not look ahead.
        let looks_ahead = matches!(self.historic.site.purpose, Purpose::Capabilities);
        for id in self.resources.declared().filter(|_| looks_ahead) {
            let waits = !self.resources[id].evaluated && !self.resources[id].is_virtual;
            if waits
                && self
                    .capabilities(id, name!("export"))?
                    .iter()
                    .any(|it| it.reference() == reference)
            {
                self.nested(|this| this.evaluate_pending(id))?;
                return self.find_resource(type_name, title);
            }
        }
        Ok(None)
    }

    /// The facts that the fleet has for another node.
    fn facts_of(&mut self, name: &SmolStr) -> Flow<Option<Collection<Map>>> {
        if self.node.puppetdb.is_none() {
            return Ok(None);
        }
        let list = |items: [Value; 3]| Value::from(items.to_vec());
        let is_named = list(["=".into(), "certname".into(), Value::String(name.clone())]);
        let rows = self.ask_puppetdb(&list(["from".into(), "inventory".into(), is_named]))?;
        Ok(match rows.items().first().and_then(|row| row.as_hash()?.get("facts")) {
            Some(Value::Hash(facts)) => Some(facts.clone()),
            _ => None,
        })
    }

    /// Evaluates the producer's parameters as its own node would. If the fleet lacks that node's
    /// facts, they must not be read.
    fn produce_on(&mut self, name: &SmolStr, capability: &Capability) -> Flow<Vec<(Name, Value)>> {
        let reference = capability.reference();
        let mut waiting = self.historic.site.waiting.clone();
        if waiting.contains(&reference) {
            bail!(
                BadCapability,
                "{reference} depends on itself, through {}",
                waiting.join(" and ")
            );
        }
        waiting.push(reference.clone());
        let mut node = Node::new(name.as_str());
        node.parameters.insert(Value::from("clientcert"), Value::String(name.clone()));
        let facts = self.facts_of(name)?;
        let has_facts = facts.is_some();
        (node.facts, node.puppetdb) = (facts.unwrap_or_default(), self.node.puppetdb.clone());
        let producers = self.historic.site.producers.clone();
        let outcome = Evaluator::run_for(self.env, &node, |other| {
            let site = &mut other.historic.site;
            (site.purpose, site.waiting, site.producers) =
                (Purpose::Capabilities, waiting.clone(), producers.clone());
            other.evaluate_up_to_site()?;
            other.scopes.forget_top_variables(|name| name == "facts" && !has_facts);
            other.messages.take();
            other.evaluate_applications()?;
            let id = other.produce_here(capability)?;
            let params = id.into_iter().flat_map(|id| &other.resources[id].params);
            Ok(params
                .filter(|it| it.name != name!("require"))
                .map(|it| (it.name, it.value.clone()))
                .collect())
        });
        if let Some(mut unset) = outcome
            .messages
            .into_iter()
            .find(|message| message.code == DiagnosticCode::UnknownVariable && !has_facts)
        {
            let error = error!(
                Unsupported,
                "{reference} may depend on facts of '{name}', which are not known here: {}",
                unset.message
            );
            let mut error = error.hint("give `--facts` a folder that has them");
            error.place = unset.place.take();
            return Err(error.into());
        }
        Ok(outcome.result?)
    }

    /// Checks the mappings and the relationships to capabilities, and fetches those that are
    /// required.
    pub(crate) fn finish_capabilities(&mut self) -> Flow<()> {
        self.check_mappings()?;
        for id in self.resources.declared() {
            if !self.resources[id].is_virtual {
                self.check_capabilities_of(id)
                    .map_err(|unwind| self.resources.trace_containers(unwind, id))?;
            }
        }
        Ok(())
    }

    fn check_capabilities_of(&mut self, id: ResourceId) -> Flow<()> {
        for attribute in [name!("before"), name!("notify"), name!("subscribe")] {
            if let Some(capability) = self.capabilities(id, attribute)?.first() {
                bail!(
                    BadCapability,
                    "{} can be required or consumed, but cannot stand in '{attribute}'",
                    capability.reference()
                );
            }
        }
        for capability in self.capabilities(id, name!("require"))? {
            if self.producing_node(&capability.reference())?.is_some() {
                self.obtain(&capability)?;
            }
        }
        Ok(())
    }

    pub(super) fn check_mappings(&mut self) -> Flow<()> {
        for mapping in self.historic.site.mappings.clone() {
            let kind =
                if mapping.is_class { DefinitionKind::Class } else { DefinitionKind::Define };
            if self.find_definition(kind, mapping.component)?.is_none() {
                let error = error!(
                    BadCapability,
                    "this maps the {} '{}', which is not defined",
                    kind.as_str(),
                    mapping.component
                );
                return Err(error.at(mapping.place.clone()).into());
            }
        }
        Ok(())
    }
}
