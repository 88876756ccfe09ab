//! Overrides, by reference or through a collector.

use std::iter::successors;
use std::ptr;

use bunraku_functions::Flow;
use bunraku_model::program::{Amendment, Definition};
use bunraku_model::{Diagnostic, Value, bail, error};

use super::{Owner, Param, ResourceId, leaves};
use crate::compiler::{Compiler, Site};

/// Attributes that are to replace or extend those of a resource.
#[derive(Clone)]
pub(super) struct Override<'e> {
    pub(super) params: Vec<Param<'e>>,
    pub(super) owner: Owner<'e>,
    pub(super) site: Site<'e>,
}

pub(super) fn address(owner: Owner) -> *const Definition {
    owner.map_or(ptr::null(), ptr::from_ref)
}

impl<'e> Compiler<'e> {
    /// `File['a'] { mode => '0644' }`.
    pub(crate) fn override_resources(&mut self, amendment: &'e Amendment) -> Flow {
        let targets = self.eval(&amendment.target)?;
        let params = self.attributes(&amendment.attributes)?;
        let change =
            Override { params, owner: self.scopes[self.scope].definition, site: self.site };
        for target in leaves(&targets)? {
            let Some((type_name, Some(title))) = target.as_type().and_then(|ty| ty.as_resource())
            else {
                bail!(
                    IllegalExpression,
                    "only a resource can be overridden, not {}",
                    target.excerpt()
                );
            };
            let type_id = self.require_type(type_name)?;
            match self.find_of_type(type_id, title)? {
                Some(id) => self.apply_override(id, &change)?,
                None => self
                    .resources
                    .early_overrides
                    .entry((type_id, title.clone()))
                    .or_default()
                    .push(change.clone()),
            }
        }
        Ok(targets)
    }

    pub(super) fn apply_override(&mut self, id: ResourceId, change: &Override<'e>) -> Flow<()> {
        let resource = &self.resources[id];
        let blame = |error: Diagnostic| match resource.origin {
            Some(origin) => {
                error.at(change.site.place()).label(origin.place(), "it is declared here")
            }
            None => error.at(change.site.place()),
        };
        if address(resource.owner) != address(change.owner)
            && !self.may_override(change.owner, resource.owner)
        {
            let error = error!(
                IllegalOverride,
                "only a subclass of the class that declares {resource} can override it"
            );
            return Err(blame(error)
                .hint("a collector, `Type <| title == … |> { }`, can override from anywhere")
                .into());
        }
        if resource.evaluated && resource.definition.is_some() {
            self.by_strictness(blame(error!(
                LateOverride,
                "{resource} is overridden after it has been evaluated"
            )))?;
        }
        self.resources[id].overridden = true;
        change.params.iter().try_for_each(|param| self.override_param(id, param))
    }

    fn override_param(&mut self, id: ResourceId, param: &Param<'e>) -> Flow<()> {
        let is_set = self.resources[id].param(param.name).is_some();
        let defaults = if is_set { self.defaults_of(id)? } else { Vec::new() };
        let resource = &self.resources[id];
        let Some(current) = resource.param(param.name) else {
            return self.resources.set_param(id, param.clone());
        };
        let is_default = |value: &Value| {
            defaults.iter().any(|default| default.name == param.name && default.value == *value)
        };
        if is_default(&param.value) {
            return Ok(());
        }
        let replaces_own_default =
            || address(param.owner) == address(current.owner) && is_default(&current.value);
        if !self.may_override(param.owner, current.owner) && !replaces_own_default() {
            let error = error!(
                IllegalOverride,
                "'{}' of {resource} is already set, and only a subclass can change it", param.name
            );
            return Err(param.blame(error, current, "it is set here").into());
        }
        let mut param = param.clone();
        if param.appends {
            param.value =
                Value::from(leaves(&Value::from(vec![current.value.clone(), param.value]))?);
            param.share = 0;
        }
        self.resources.set_param(id, param)
    }

    /// Whether the code of `owner` may change what that of `other` has set.
    fn may_override(&self, owner: Owner<'e>, other: Owner<'e>) -> bool {
        let parent = |heir: &&'e Definition| self.known_parent(heir);
        let is_privileged = |owner| self.resources.privileged.contains(&address(owner));
        is_privileged(owner)
            || successors(owner, parent).skip(1).any(|ancestor| {
                address(Some(ancestor)) == address(other) || is_privileged(Some(ancestor))
            })
    }
}
