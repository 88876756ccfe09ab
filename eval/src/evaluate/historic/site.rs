//! The environment catalog of dialect 4.5: which component runs where, and what it waits for.

use bunraku_functions::Flow;
use bunraku_model::catalog::write_value;
use bunraku_model::value::Map;
use bunraku_model::{Name, Value, bail, error, name, warning};
use bunraku_syntax::Feature;
use rustc_hash::FxHashMap;
use smol_str::{SmolStr, ToSmolStr};

use super::applications::{Placement, Purpose, is_application};
use crate::evaluate::Evaluator;
use crate::ids::ResourceId;
use crate::node::Node;

/// The applications of an environment's `site`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SiteCatalog {
    /// The name of the environment.
    pub environment: SmolStr,
    /// The instances, in the order of declaration.
    pub applications: Vec<Application>,
}

/// An instance of an application.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Application {
    /// Its type and title, as in `Shop[main]`.
    pub reference: SmolStr,
    /// What it declares, in that order.
    pub components: Vec<Component>,
}

/// A part of an application, which runs on one node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Component {
    /// Its type and title, as in `Db[main]`.
    pub reference: SmolStr,
    /// The capabilities that it exports.
    pub produces: Vec<SmolStr>,
    /// The capabilities that it consumes or requires.
    pub consumes: Vec<SmolStr>,
    /// The name of its node.
    pub node: SmolStr,
}

impl SiteCatalog {
    /// Appends the catalog as JSON, in the form of Puppet's environment endpoint.
    pub fn write_json(&self, out: &mut Vec<u8>) {
        fn object<'a>(entries: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
            Value::from(
                entries.into_iter().map(|(key, value)| (Value::from(key), value)).collect::<Map>(),
            )
        }
        let list = |texts: &[SmolStr]| texts.iter().cloned().map(Value::String).collect();
        let component = |it: &Component| {
            object([
                ("produces", list(&it.produces)),
                ("consumes", list(&it.consumes)),
                ("node", Value::String(it.node.clone())),
            ])
        };
        let application = |it: &Application| {
            object(it.components.iter().map(|it| (&*it.reference, component(it))))
        };
        let applications =
            object(self.applications.iter().map(|it| (&*it.reference, application(it))));
        let environment = Value::String(self.environment.clone());
        write_value(
            out,
            &object([
                ("environment", environment),
                ("code_id", Value::Undef),
                ("applications", applications),
            ]),
        );
    }
}

impl<'e> Evaluator<'e> {
    pub(super) fn evaluate_up_to_site(&mut self) -> Flow<()> {
        let program = self.start()?;
        self.evaluate_main(program)?;
        self.evaluate_site()
    }

    pub(crate) fn site_catalog(&mut self) -> Flow<SiteCatalog> {
        if !self.semantics.applications {
            let error =
                error!(Dialect, "dialect {} has no environment catalog", self.env.dialect());
            return Err(error.hint(Feature::Applications.explanation()).into());
        }
        self.historic.site.purpose = Purpose::Site;
        self.evaluate_up_to_site()?;
        let mut catalog =
            SiteCatalog { environment: self.env.name.into(), applications: Vec::new() };
        let Some(site) = self.historic.site.scope else {
            self.log(warning!(NoSite, "the main manifest has no `site`"));
            return Ok(catalog);
        };
        self.evaluate_applications()?;
        self.check_mappings()?;
        let (applications, parts): (Vec<_>, Vec<_>) = (self.resources.declared())
            .filter(|&id| {
                self.resources[id].scope == site
                    || is_application(&self.resources[self.resources[id].container])
            })
            .partition(|&id| is_application(&self.resources[id]));
        self.check_wiring(&parts)?;
        for id in applications {
            let placement = self.placement(id)?;
            let own = parts.iter().filter(|&&part| self.resources[part].container == id);
            let components = own.map(|&part| {
                self.component(part, &placement)
                    .map_err(|it| self.resources.trace_containers(it, part))
            });
            let reference = self.resources[id].to_smolstr();
            catalog
                .applications
                .push(Application { reference, components: components.collect::<Flow<_>>()? });
        }
        Ok(catalog)
    }

    fn references_in(&self, id: ResourceId, attributes: &[Name]) -> Flow<Vec<SmolStr>> {
        let mut references = Vec::new();
        for &attribute in attributes {
            references.extend(self.capabilities(id, attribute)?.iter().map(|it| it.reference()));
        }
        Ok(references)
    }

    /// What a resource exports, and what it consumes or requires.
    fn wiring(&self, id: ResourceId) -> Flow<(Vec<SmolStr>, Vec<SmolStr>)> {
        Ok((
            self.references_in(id, &[name!("export")])?,
            self.references_in(id, &[name!("require"), name!("consume")])?,
        ))
    }

    fn component(&self, id: ResourceId, placement: &Placement) -> Flow<Component> {
        let (reference, (produces, consumes)) = (self.resources[id].to_smolstr(), self.wiring(id)?);
        let Some(node) = placement.get(&reference).cloned() else {
            bail!(BadPlacement, "'nodes' does not say on which node {reference} runs");
        };
        Ok(Component { reference, produces, consumes, node })
    }

    /// Each part must have to do with a capability, and each that is used must be exported once.
    fn check_wiring(&self, parts: &[ResourceId]) -> Flow<()> {
        let (mut exporters, mut used) = (FxHashMap::default(), Vec::new());
        for &id in parts {
            let (resource, (produces, consumes)) = (
                &self.resources[id],
                self.wiring(id).map_err(|it| self.resources.trace_containers(it, id))?,
            );
            if produces.is_empty() && consumes.is_empty() {
                let error = error!(
                    BadCapability,
                    "{resource} is in the site, but exports, consumes and requires no capability"
                );
                return Err(self.resources.trace_containers(error.into(), id));
            }
            for capability in produces {
                if let Some(first) = exporters.insert(capability.clone(), resource) {
                    let error =
                        error!(BadCapability, "both {first} and {resource} export {capability}");
                    return Err(self.resources.trace_containers(error.into(), id));
                }
            }
            used.extend(consumes.into_iter().map(|capability| (id, capability)));
        }
        match used.into_iter().find(|(_, capability)| !exporters.contains_key(capability)) {
            Some((id, capability)) => {
                let error = error!(
                    BadCapability,
                    "{} needs {capability}, which nothing exports", self.resources[id]
                );
                Err(self.resources.trace_containers(error.into(), id))
            }
            None => Ok(()),
        }
    }

    /// The node on which the site puts the component that exports a capability.
    pub(super) fn producing_node(&mut self, capability: &str) -> Flow<Option<SmolStr>> {
        if self.historic.site.producers.is_none() && self.historic.site.scope.is_some() {
            let producers = Evaluator::run_for(self.env, &Node::new(self.env.name()), |other| {
                other.producers()
            })
            .result?;
            self.historic.site.producers = Some(producers);
        }
        Ok(self
            .historic
            .site
            .producers
            .as_ref()
            .and_then(|producers| producers.get(capability).cloned()))
    }

    /// Unlike the site's catalog, this asks nothing of the components that export nothing.
    fn producers(&mut self) -> Flow<Placement> {
        self.historic.site.purpose = Purpose::Site;
        self.evaluate_up_to_site()?;
        self.evaluate_applications()?;
        let mut producers = Placement::new();
        for id in self.resources.declared() {
            let (exports, container) =
                (self.references_in(id, &[name!("export")])?, self.resources[id].container);
            if !exports.is_empty()
                && is_application(&self.resources[container])
                && let Some(node) = self.placement(container)?.get(&self.resources[id].to_smolstr())
            {
                producers.extend(exports.into_iter().map(|capability| (capability, node.clone())));
            }
        }
        Ok(producers)
    }
}
