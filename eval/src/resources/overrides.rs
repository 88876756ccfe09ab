//! Overrides, by reference or through a collector.

use std::iter::successors;
use std::ptr;

use bunraku_functions::Flow;
use bunraku_model::program::Definition;
use bunraku_model::{Diagnostic, Semantics, Value, error};
use smol_str::SmolStr;

use super::{Owner, Param, Resources, TypeId, leaves};
use crate::definitions::Definitions;
use crate::frames::CodeSpan;
use crate::ids::ResourceId;

/// Attributes that are to replace or extend those of a resource.
#[derive(Clone)]
pub(crate) struct Override<'e> {
    pub(crate) params: Vec<Param<'e>>,
    pub(crate) owner: Owner<'e>,
    pub(crate) site: CodeSpan<'e>,
}

pub(super) fn address(owner: Owner) -> *const Definition {
    owner.map_or(ptr::null(), ptr::from_ref)
}

impl<'e> Resources<'e> {
    /// Keeps an override for a resource that has not been declared yet.
    pub(crate) fn override_later(&mut self, type_id: TypeId, title: SmolStr, change: Override<'e>) {
        self.early_overrides.entry((type_id, title)).or_default().push(change);
    }

    /// Takes the overrides that came before a resource.
    #[inline]
    pub(crate) fn take_early_overrides(&mut self, id: ResourceId) -> Vec<Override<'e>> {
        if self.early_overrides.is_empty() {
            return Vec::new();
        }
        let key = (self[id].type_id, self[id].title.clone());
        self.early_overrides.swap_remove(&key).unwrap_or_default()
    }

    /// Lets `owner` override anything, as Puppet does once it has overridden through a collector.
    pub(crate) fn privilege(&mut self, owner: Owner<'e>) {
        self.privileged.insert(address(owner));
    }

    /// Fails if an override still waits for its resource.
    pub(crate) fn check_all_overridden(&self) -> Flow<()> {
        let Some(((type_id, title), changes)) = self.early_overrides.first() else { return Ok(()) };
        let error = error!(
            UnknownResource,
            "{}[{title}] is overridden, but never declared", self[*type_id].name
        );
        Err(changes.iter().fold(error, |error, change| error.at(change.site.place())).into())
    }

    /// Fails if the override is not allowed. If it is only doubtful, this gives the reason.
    pub(crate) fn check_override(
        &self,
        id: ResourceId,
        change: &Override<'e>,
        definitions: &Definitions<'e>,
    ) -> Flow<Option<Diagnostic>> {
        let resource = &self[id];
        let blame = |error: Diagnostic| match resource.origin {
            Some(origin) => {
                error.at(change.site.place()).label(origin.place(), "it is declared here")
            }
            None => error.at(change.site.place()),
        };
        if address(resource.owner) != address(change.owner)
            && !self.may_override(definitions, change.owner, resource.owner)
        {
            let error = error!(
                IllegalOverride,
                "only a subclass of the class that declares {resource} can override it"
            );
            return Err(blame(error)
                .hint("a collector, `Type <| title == … |> { }`, can override from anywhere")
                .into());
        }
        let is_late = resource.evaluated && resource.definition.is_some();
        Ok(is_late.then(|| {
            blame(error!(LateOverride, "{resource} is overridden after it has been evaluated"))
        }))
    }

    /// Changes the attributes of a resource, which sees these `defaults`.
    pub(crate) fn apply_override(
        &mut self,
        id: ResourceId,
        change: &Override<'e>,
        defaults: &[Param<'e>],
        definitions: &Definitions<'e>,
    ) -> Flow<()> {
        self.all[id].overridden = true;
        change
            .params
            .iter()
            .try_for_each(|param| self.override_param(id, param, defaults, definitions))
    }

    fn override_param(
        &mut self,
        id: ResourceId,
        param: &Param<'e>,
        defaults: &[Param<'e>],
        definitions: &Definitions<'e>,
    ) -> Flow<()> {
        let resource = &self[id];
        let Some(current) = resource.param(param.name) else {
            return self.set_param(id, param.clone());
        };
        let is_default = |value: &Value| {
            defaults.iter().any(|default| default.name == param.name && default.value == *value)
        };
        if is_default(&param.value) {
            return Ok(());
        }
        let replaces_own_default =
            || address(param.owner) == address(current.owner) && is_default(&current.value);
        if !self.may_override(definitions, param.owner, current.owner) && !replaces_own_default() {
            let error = error!(
                IllegalOverride,
                "'{}' of {resource} is already set, and only a subclass can change it", param.name
            );
            return Err(param.blame(error, current, "it is set here").into());
        }
        let mut param = param.clone();
        if param.appends {
            let semantics = Semantics::current();
            if semantics.passes_undef_as_symbol
                && (param.value.is_undef() || current.value.is_undef())
            {
                let error = error!(Unsupported, "`+>` with undef gives a null in this dialect");
                return Err(param.blame(error, current, "it is set here").into());
            }
            let both = leaves(&Value::from(vec![current.value.clone(), param.value]))?;
            param.value = match semantics.text_values {
                true => both.into_iter().map(Value::undef_to_symbol).collect(),
                false => both.into(),
            };
            param.share = 0;
        }
        self.set_param(id, param)
    }

    /// Whether the code of `owner` may change what that of `other` has set.
    fn may_override(
        &self,
        definitions: &Definitions<'e>,
        owner: Owner<'e>,
        other: Owner<'e>,
    ) -> bool {
        let parent = |heir: &&'e Definition| definitions.known_parent(heir);
        let is_privileged = |owner| self.privileged.contains(&address(owner));
        is_privileged(owner)
            || successors(owner, parent).skip(1).any(|ancestor| {
                address(Some(ancestor)) == address(other) || is_privileged(Some(ancestor))
            })
    }
}
