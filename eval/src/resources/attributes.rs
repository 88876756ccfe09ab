//! Setting the attributes of resources, and reading them back.

use bunraku_functions::Flow;
use bunraku_model::diagnostic::Raised;
use bunraku_model::{Diagnostic, Name, Value, bail, error, name};
use bunraku_primitives::NameSet;

use super::wire::{for_attribute, iterator_refused};
use super::{Implementation, Owner, Param, Resources, check_attribute, is_metaparameter};
use crate::environment::Environment;
use crate::frames::CodeSpan;
use crate::ids::ResourceId;

/// Up to this many attributes, comparing each with each is quicker than hashing.
const MOST_SCANNED: usize = 32;

/// Fails if an attribute is given twice.
#[inline]
pub(crate) fn check_unique(params: &[Param]) -> Flow<()> {
    let mut seen = NameSet::default();
    let mut is_repeated = |index: usize, name: Name| match params.len() {
        0..=MOST_SCANNED => params[..index].iter().any(|earlier| earlier.name == name),
        _ => !seen.insert(name),
    };
    match params.iter().enumerate().find(|(index, param)| is_repeated(*index, param.name)) {
        Some((_, param)) => {
            bail!(DuplicateAttribute, "the attribute '{}' is given twice", param.name)
        }
        None => Ok(()),
    }
}

impl<'e> Resources<'e> {
    /// Sets an attribute, whether or not it was set.
    pub(crate) fn set_param(&mut self, id: ResourceId, param: Param<'e>) -> Flow<()> {
        if param.name == name!("tag") {
            self.add_tags(id, &param.value)?;
        }
        let params = &mut self.all[id].params;
        match params.iter_mut().find(|known| known.name == param.name) {
            Some(known) => *known = param,
            None => params.push(param),
        }
        self.touch(id);
        Ok(())
    }

    /// Sets an attribute on the resource's own behalf.
    pub(crate) fn set_value(&mut self, id: ResourceId, name: Name, value: Value) -> Flow<()> {
        self.set_param(id, Param::new(name, value, self[id].owner))
    }

    /// An attribute that code sets, unless it has a value that no attribute can hold.
    #[inline]
    pub(crate) fn new_param(
        &mut self,
        name: Name,
        value: Value,
        owner: Owner<'e>,
        site: Option<CodeSpan<'e>>,
    ) -> Flow<Param<'e>> {
        check_attribute(&value).map_err(|mut error| {
            error.place = site.map(CodeSpan::place);
            error
        })?;
        let share = match &value {
            Value::Array(_) if name == name!("before") || name == name!("notify") => {
                self.shares += 1;
                self.shares
            }
            Value::Iterator(_) => return Err(iterator_refused(site).into()),
            _ => 0,
        };
        Ok(Param { name, value: for_attribute(value), owner, site, appends: false, share })
    }

    /// Visits the value of every default and attribute, with whether a variable has been made of it.
    pub(crate) fn each_value(&mut self, visit: &mut dyn FnMut(&mut Value, bool)) {
        let defaults = self.types.iter_mut().flat_map(|state| state.defaults.values_mut());
        defaults.flatten().for_each(|default| visit(&mut default.value, false));
        for resource in &mut self.all {
            let is_bound = resource.evaluated && resource.definition.is_some();
            resource.params.iter_mut().for_each(|param| visit(&mut param.value, is_bound));
        }
    }

    /// Gives the attributes of a resource to `change`, past the rules for tags and overrides.
    #[inline]
    pub(crate) fn edit_params<T>(
        &mut self,
        id: ResourceId,
        change: impl FnOnce(&mut Vec<Param<'e>>) -> T,
    ) -> T {
        change(&mut self.all[id].params)
    }

    /// Whether `name` is an attribute of the resource's type.
    pub(crate) fn takes(&self, env: &Environment, id: ResourceId, name: Name) -> Flow<bool> {
        let resource = &self[id];
        let is_own = match (self[resource.type_id].implementation, resource.definition) {
            (Implementation::Native(native), _) => native.parameters.contains(&name),
            (_, Some(definition)) => definition.code.parameter_slot(name).is_some(),
            _ => false,
        };
        let added = &self[resource.type_id].added;
        if is_own
            || name == name!("name")
            || is_metaparameter(name)
            || added.borrow().contains(&name)
        {
            return Ok(true);
        }
        let in_use = self.types.iter().map(|known| known.name);
        let is_added = env.ruby_code().adds_attribute(resource.type_name, name, in_use)?;
        added.borrow_mut().extend(is_added.then_some(name));
        Ok(is_added)
    }

    #[cold]
    pub(crate) fn unknown_parameter(&self, id: ResourceId, name: Name) -> Diagnostic {
        let resource = &self[id];
        let mut known = vec!["require", "before", "notify", "subscribe"];
        match (self[resource.type_id].implementation, resource.definition) {
            (Implementation::Native(native), _) => {
                known.extend(native.parameters.iter().map(|name| name.as_str()))
            }
            (_, definition) => known.extend(
                definition.iter().flat_map(|d| &d.code.parameters).map(|p| p.name.as_str()),
            ),
        }
        let error = error!(UnknownParameter, "{resource} has no parameter '{name}'")
            .in_puppet(Raised::Bare, format!("no parameter named '{name}' on {resource}"))
            .suggest(&name, known);
        match resource.param(name).and_then(|param| param.site) {
            Some(site) => error.label(site.place(), "it is given here"),
            None => error,
        }
    }
}

impl Param<'_> {
    /// Places `error` at this attribute, and points at the one that it clashes with.
    #[cold]
    pub(super) fn blame(
        &self,
        mut error: bunraku_model::Diagnostic,
        other: &Param,
        label: &str,
    ) -> bunraku_model::Diagnostic {
        error.place = self.site.map(CodeSpan::place);
        match other.site {
            Some(site) => error.label(site.place(), label),
            None => error,
        }
    }
}
