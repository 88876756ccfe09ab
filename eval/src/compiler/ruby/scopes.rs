//! Scopes and variables, as Ruby code sees them.

use bunraku_functions::Flow;
use bunraku_model::value::Map;
use bunraku_model::{Name, Value};

use crate::compiler::Compiler;
use crate::compiler::scope::{Layer, ScopeId};
use crate::ruby_api::{Attribute, ScopeHandle, ScopeView, Scopes};

impl From<ScopeHandle> for ScopeId {
    fn from(handle: ScopeHandle) -> ScopeId {
        ScopeId(handle.0)
    }
}

impl From<ScopeId> for ScopeHandle {
    fn from(id: ScopeId) -> ScopeHandle {
        ScopeHandle(id.0)
    }
}

impl<'e> Scopes<'e> for Compiler<'e> {
    fn current_scope(&self) -> ScopeHandle {
        self.scope.into()
    }

    fn scope(&self, scope: ScopeHandle) -> ScopeView<'e> {
        let scope = &self.scopes[ScopeId::from(scope)];
        ScopeView {
            definition: scope.definition,
            resource: scope.resource.into(),
            parent: scope.parent.map(Into::into),
            inherited: scope.inherited.map(Into::into),
            enclosing: scope.enclosing.map(Into::into),
            is_global: scope.is_global(),
        }
    }

    fn class_scope(&self, class: Name) -> Option<ScopeHandle> {
        self.resources.class_scopes.get(&class).map(|&id| id.into())
    }

    fn variable(&self, scope: ScopeHandle, written: &str) -> Option<Value> {
        Compiler::variable(self, scope.into(), written)
    }

    fn unqualified_variable(&self, scope: ScopeHandle, name: Name) -> Option<Value> {
        Compiler::unqualified_variable(self, scope.into(), name).cloned()
    }

    fn is_variable_set(&mut self, scope: ScopeHandle, written: &str) -> bool {
        self.in_scope(scope, |this| Compiler::is_variable_set(this, written))
    }

    fn is_variable_bound(&self, scope: ScopeHandle, name: Name) -> bool {
        match scope {
            ScopeHandle::TOP => self.top_variable(name).is_some(),
            _ => self.scopes[ScopeId::from(scope)].get(name).is_some(),
        }
    }

    fn visible_variables(&self, scope: ScopeHandle) -> Map {
        Compiler::visible_variables(self, scope.into())
    }

    fn own_variables(&self, scope: ScopeHandle) -> Map {
        let own = Compiler::own_variables(self, &self.scopes[ScopeId::from(scope)]);
        own.into_iter().map(|(name, value)| (Value::from(name), value.clone())).collect()
    }

    fn assign_variable(&mut self, scope: ScopeHandle, name: Name, value: Value) -> Flow<()> {
        Compiler::assign_variable(self, scope.into(), name, value)
    }

    fn own_defaults(&mut self, scope: ScopeHandle, type_name: Name) -> Flow<Vec<Attribute<'e>>> {
        let type_id = self.find_type(type_name)?;
        let tables = self.scopes[ScopeId::from(scope)].defaults.iter();
        let own = tables.filter(|(known, _)| Some(*known) == type_id).flat_map(|(_, table)| table);
        Ok(own.map(Into::into).collect())
    }

    fn add_default(
        &mut self,
        scope: ScopeHandle,
        type_name: Name,
        default: Attribute<'e>,
    ) -> Flow<()> {
        self.in_scope(scope, |this| this.add_defaults(type_name, vec![default.into()]))
    }

    fn replace_default(
        &mut self,
        scope: ScopeHandle,
        type_name: Name,
        default: Attribute<'e>,
    ) -> Flow<()> {
        let type_id = self.find_type(type_name)?;
        let tables = self.scopes[ScopeId::from(scope)].defaults.iter_mut();
        let mut own = tables.filter(|(known, _)| Some(*known) == type_id).flat_map(|(_, it)| it);
        match own.find(|earlier| earlier.name == default.name) {
            Some(earlier) => *earlier = default.into(),
            None => self.add_default(scope, type_name, default)?,
        }
        Ok(())
    }

    fn each_held_value(&mut self, visit: &mut dyn FnMut(&mut Value, bool)) {
        self.locals.iter_mut().flatten().for_each(|value| visit(value, false));
        for scope in &mut self.scopes {
            let layers = scope.layers.iter_mut().filter_map(|layer| match layer {
                Layer::Frame { named, .. } => Some(named.values_mut()),
                Layer::Match(_) => None,
            });
            let defaults = scope.defaults.iter_mut().flat_map(|(_, table)| table);
            let own = scope.slots.iter_mut().flatten().chain(scope.named.values_mut());
            let all = own.chain(layers.flatten()).chain(defaults.map(|param| &mut param.value));
            all.for_each(|value| visit(value, false));
        }
        for resource in &mut self.resources.all {
            let is_bound = resource.evaluated && resource.definition.is_some();
            resource.params.iter_mut().for_each(|param| visit(&mut param.value, is_bound));
        }
    }
}
