//! Scopes and variables, as Ruby code sees them.

use bunraku_functions::Flow;
use bunraku_model::value::Map;
use bunraku_model::{Name, Value};
use rustc_hash::FxHashSet;

use crate::compiler::Compiler;
use crate::compiler::scope::ScopeId;
use crate::ruby_api::{Replacements, ScopeHandle, ScopeView, Scopes};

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

    fn defaults(&mut self, scope: ScopeHandle, type_name: Name) -> Flow<Vec<(Name, Value)>> {
        let Some(type_id) = self.find_type(type_name)? else { return Ok(Vec::new()) };
        let defaults = Compiler::defaults(self, scope.into(), type_id);
        Ok(defaults.map(|param| (param.name, param.value.clone())).collect())
    }

    fn replace_named(&mut self, scope: ScopeHandle, name: Name, old: &Value, new: &Value) {
        Compiler::replace_named(self, scope.into(), name, old, new);
    }

    fn replace_visible(&mut self, replaced: &Replacements) {
        Compiler::replace_visible(self, replaced);
    }

    fn named_collections(&self) -> FxHashSet<usize> {
        Compiler::named_collections(self)
    }
}
