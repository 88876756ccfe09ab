//! The site and its applications in dialect 4.5, and which of their components a node gets.

use std::mem;

use bunraku_functions::Flow;
use bunraku_model::program::{Definition, Mapping};
use bunraku_model::{Name, Result, Value, bail, error, name};
use indexmap::IndexMap;
use smol_str::SmolStr;

use crate::evaluate::Evaluator;
use crate::ids::{ResourceId, ScopeId};
use crate::resources::{Resource, leaves, reference_parts, reference_text};

/// What a compile is for.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Purpose {
    #[default]
    NodeCatalog,
    /// The environment catalog: only the site and the applications are evaluated.
    Site,
    /// The capabilities of a node: also the parameters of the components that export one.
    Capabilities,
}

/// The node of each component, by its reference.
pub(super) type Placement = IndexMap<SmolStr, SmolStr>;

#[derive(Default)]
pub(super) struct State<'e> {
    pub(super) purpose: Purpose,
    definition: Option<&'e Definition>,
    pub(super) mappings: Vec<&'e Mapping>,
    /// The site's scope, once it is evaluated.
    pub(super) scope: Option<ScopeId>,
    /// The placement for the application whose body runs.
    placement: Option<Placement>,
    /// The nodes that are waiting, through one another, for a capability of this one.
    pub(super) waiting: Vec<SmolStr>,
    /// The node that exports each capability, once that has been needed.
    pub(super) producers: Option<Placement>,
}

impl<'e> State<'e> {
    pub(super) fn define(&mut self, site: &'e Definition) -> Result<()> {
        match self.definition.replace(site) {
            Some(first) => Err(error!(DuplicateDefinition, "there is already a site")
                .at(site.place.clone())
                .label(first.place.clone(), "first defined here")),
            None => Ok(()),
        }
    }
}

/// Whether `name` connects components, and is no parameter of `definition`.
pub(super) fn is_wiring(name: Name, definition: &Definition) -> bool {
    (matches!(name.as_str(), "export" | "consume")
        || (definition.is_application && name == name!("nodes")))
        && definition.code.parameter_slot(name).is_none()
}

pub(super) fn is_application(resource: &Resource) -> bool {
    resource.definition.is_some_and(|definition| definition.is_application)
}

impl<'e> Evaluator<'e> {
    pub(crate) fn evaluate_site(&mut self) -> Flow<()> {
        let Some(site) = self.historic.site.definition else { return Ok(()) };
        let scope = self.scopes.open(site, ResourceId::MAIN, ScopeId::TOP, None);
        self.historic.site.scope = Some(scope);
        (self.scopes.current, self.frames.source) = (scope, &site.place.source);
        self.execute(&site.code.body)?;
        self.scopes.current = ScopeId::TOP;
        Ok(())
    }

    /// Whether a new resource is left out: it stands in the site, or belongs to another node.
    pub(in crate::evaluate) fn is_elsewhere(&self, resource: &Resource) -> Flow<bool> {
        let site = &self.historic.site;
        let in_site = site.scope == Some(resource.scope);
        if is_application(resource) && !in_site {
            bail!(
                MisplacedApplication,
                "{resource} is an application, which can only be declared in the site"
            );
        }
        Ok(match &site.placement {
            _ if site.purpose == Purpose::Site => false,
            Some(placement) => placement
                .get(resource.to_string().as_str())
                .is_none_or(|node| *node != self.node.name),
            None => in_site && !is_application(resource) && resource.type_name != name!("Class"),
        })
    }

    /// Evaluates the applications that have a component on this node, or all for the site's
    /// catalog.
    pub(crate) fn evaluate_applications(&mut self) -> Flow<()> {
        for id in self.resources.declared() {
            if !is_application(&self.resources[id]) {
                continue;
            }
            let placement =
                self.placement(id).map_err(|unwind| self.resources.trace_containers(unwind, id))?;
            if self.historic.site.purpose == Purpose::Site
                || placement.values().any(|node| *node == self.node.name)
            {
                self.historic.site.placement = Some(placement);
                self.evaluate_pending(id)?;
                self.historic.site.placement = None;
                // A catalog has no form for a hash whose keys are references.
                if self.historic.site.purpose == Purpose::NodeCatalog {
                    self.resources
                        .edit_params(id, |all| all.retain(|it| it.name != name!("nodes")));
                }
            } else {
                self.resources.leave_out(id);
            }
        }
        Ok(())
    }

    /// Reads `nodes => { Node[name] => components }`.
    pub(super) fn placement(&self, id: ResourceId) -> Flow<Placement> {
        let application = &self.resources[id];
        let mut placement = Placement::new();
        let Some(nodes) = application.get(name!("nodes")) else { return Ok(placement) };
        let Some(nodes) = nodes.as_hash() else {
            bail!(
                BadPlacement,
                "'nodes' of {application} must be a hash, not {}",
                nodes.type_name()
            );
        };
        fn reference(value: &Value) -> Option<(Name, &str)> {
            value.as_type().and_then(reference_parts).filter(|(_, title)| !title.is_empty())
        }
        for (key, components) in nodes {
            let Some((_, node)) =
                reference(key).filter(|(type_name, _)| *type_name == name!("Node"))
            else {
                bail!(
                    BadPlacement,
                    "a key in 'nodes' of {application} must be `Node[name]`, not {}",
                    key.excerpt()
                );
            };
            for component in leaves(components)? {
                let Some((type_name, title)) = reference(&component) else {
                    bail!(
                        BadPlacement,
                        "a component of {application} must be a reference, not {}",
                        component.excerpt()
                    );
                };
                let component = reference_text(type_name, title);
                if let Some(first) = placement.insert(component.clone(), node.into()) {
                    bail!(
                        BadPlacement,
                        "{application} puts {component} on both '{first}' and '{node}'"
                    );
                }
            }
        }
        Ok(placement)
    }

    /// Whether this compile needs the parameters of a class or an instance.
    pub(super) fn has_parameters_bound(&self, id: ResourceId, definition: &Definition) -> bool {
        match self.historic.site.purpose {
            Purpose::NodeCatalog => true,
            Purpose::Site => definition.is_application,
            Purpose::Capabilities => {
                definition.is_application || self.resources[id].get(name!("export")).is_some()
            }
        }
    }

    pub(super) fn has_body_run(&self, definition: &Definition) -> bool {
        self.historic.site.purpose == Purpose::NodeCatalog || definition.is_application
    }

    /// Runs a body. What a component declares is on the component's node, and needs no placement.
    pub(super) fn as_body_of(
        &mut self,
        definition: &Definition,
        run: impl FnOnce(&mut Self) -> Flow<()>,
    ) -> Flow<()> {
        if definition.is_application {
            return run(self);
        }
        self.without_placement(run)
    }

    pub(super) fn without_placement<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Flow<T>,
    ) -> Flow<T> {
        let placement = mem::take(&mut self.historic.site.placement);
        let result = work(self);
        self.historic.site.placement = placement;
        result
    }
}
