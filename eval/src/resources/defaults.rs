//! Resource defaults, which a scope sets for itself and for the scopes that it declares.

use bunraku_functions::Flow;
use bunraku_model::error;

use super::{Param, Resources, TypeId};
use crate::ids::{ResourceId, ScopeId};
use crate::scopes::Scopes;

impl<'e> Resources<'e> {
    /// Sets defaults for a type in a scope.
    pub(crate) fn add_defaults(
        &mut self,
        scope: ScopeId,
        type_id: TypeId,
        params: Vec<Param<'e>>,
    ) -> Flow<()> {
        let state = &mut self.types[type_id];
        let (type_name, table) = (state.name, state.defaults.entry(scope).or_default());
        for param in params {
            if let Some(earlier) = table.iter().find(|earlier| earlier.name == param.name) {
                let error = error!(
                    DuplicateAttribute,
                    "this scope already has a default for '{}' of {type_name}", param.name
                );
                return Err(param.blame(error, earlier, "it is set here").into());
            }
            table.push(param);
        }
        Ok(())
    }

    /// The defaults that `scope` sees for a type, innermost first. A name may come more than once.
    pub(crate) fn defaults(
        &self,
        scopes: &Scopes,
        scope: ScopeId,
        type_id: TypeId,
    ) -> impl Iterator<Item = &Param<'e>> {
        let set = &self.types[type_id].defaults;
        let seen = scopes.with_parents(scope).take_while(|_| !set.is_empty());
        seen.filter_map(|id| set.get(&id)).flatten()
    }

    /// The defaults that a scope has set itself.
    pub(crate) fn own_defaults(&mut self, scope: ScopeId, type_id: TypeId) -> &mut [Param<'e>] {
        self.types[type_id].defaults.get_mut(&scope).map_or(&mut [], Vec::as_mut_slice)
    }

    /// Adds the defaults that the resource's scope has by now, also those set after it was
    /// declared. A default for `tag` is only an attribute, and tags nothing.
    pub(crate) fn add_late_defaults(&mut self, scopes: &Scopes, id: ResourceId) {
        let resource = &self[id];
        let defaults: Vec<_> =
            self.defaults(scopes, resource.scope, resource.type_id).cloned().collect();
        self.edit_params(id, |params| add_unset(params, &defaults));
    }
}

/// Adds each default whose attribute is not given, nor has an earlier default.
#[inline]
pub(crate) fn add_unset<'a, 'e: 'a>(
    params: &mut Vec<Param<'e>>,
    defaults: impl IntoIterator<Item = &'a Param<'e>>,
) {
    for default in defaults {
        if params.iter().all(|given| given.name != default.name) {
            params.push(default.clone());
        }
    }
}
