//! Scopes and variables, as Ruby code sees them.

use bunraku_functions::Flow;
use bunraku_model::value::Map;
use bunraku_model::{Diagnostic, Name, Place, Value};

use crate::evaluate::Evaluator;
use crate::ids::ScopeId;
use crate::ruby_api;
use crate::ruby_api::{Attribute, ScopeHandle, ScopeView};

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

impl<'e> ruby_api::Scopes<'e> for Evaluator<'e> {
    fn current_scope(&self) -> ScopeHandle {
        self.scopes.current.into()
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
        self.scopes.of_class(class).map(Into::into)
    }

    fn variable(&self, scope: ScopeHandle, written: &str) -> Option<Value> {
        self.scopes.variable(scope.into(), written)
    }

    fn template_variable(&self, scope: ScopeHandle, name: Name) -> Option<Value> {
        self.scopes.template_variable(scope.into(), name).cloned()
    }

    fn note_variable(
        &mut self,
        scope: ScopeHandle,
        written: &str,
        place: &dyn Fn() -> Option<Place>,
    ) {
        let remark = self.legacy_variable(scope.into(), written);
        self.remark_on_ruby(remark, written, place);
    }

    fn has_stale_facts(&self, hash: &Map) -> bool {
        self.holds_legacy_facts(hash)
    }

    fn note_fact(&mut self, name: &str, place: &dyn Fn() -> Option<Place>) {
        let remark = self.legacy_fact(name);
        self.remark_on_ruby(remark, name, place);
    }

    fn refuse(&mut self, mut fault: Diagnostic, place: &dyn Fn() -> Option<Place>) -> Flow<()> {
        fault.place = self.env.options.surveys.then(place).flatten();
        self.messages.refuse(fault, self.frames.current_site())
    }

    fn is_variable_set(&mut self, scope: ScopeHandle, written: &str) -> bool {
        self.scopes.is_variable_set(scope.into(), written)
    }

    fn is_variable_bound(&self, scope: ScopeHandle, name: Name) -> bool {
        match scope {
            ScopeHandle::TOP => self.scopes.top_variable(name).is_some(),
            _ => self.scopes[ScopeId::from(scope)].get(name).is_some(),
        }
    }

    fn visible_variables(&self, scope: ScopeHandle) -> Map {
        self.scopes.visible_variables(scope.into())
    }

    fn own_variables(&self, scope: ScopeHandle) -> Map {
        let own = self.scopes.own_variables(&self.scopes[ScopeId::from(scope)]);
        own.into_iter().map(|(name, value)| (Value::from(name), value.clone())).collect()
    }

    fn assign_variable(&mut self, scope: ScopeHandle, name: Name, value: Value) -> Flow<()> {
        self.scopes.assign_variable(scope.into(), name, value)
    }

    fn own_defaults(&mut self, scope: ScopeHandle, type_name: Name) -> Flow<Vec<Attribute<'e>>> {
        let Some(type_id) = self.find_type(type_name)? else { return Ok(Vec::new()) };
        Ok(self.resources.own_defaults(scope.into(), type_id).iter().map(Into::into).collect())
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
        let Some(type_id) = self.find_type(type_name)? else { return Ok(()) };
        let mut own = self.resources.own_defaults(scope.into(), type_id).iter_mut();
        match own.find(|earlier| earlier.name == default.name) {
            Some(earlier) => *earlier = default.into(),
            None => self.add_default(scope, type_name, default)?,
        }
        Ok(())
    }

    fn each_held_value(&mut self, visit: &mut dyn FnMut(&mut Value, bool)) {
        self.scopes.each_value(|value| visit(value, false));
        self.resources.each_value(visit);
    }
}
