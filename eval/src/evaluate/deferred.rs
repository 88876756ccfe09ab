//! Calling the `Deferred` values of a catalog, as an agent does before it applies anything.

use bunraku_functions::Flow;
use bunraku_model::catalog::Catalog;
use bunraku_model::lower::canonical_name;
use bunraku_model::value::map_leaves;
use bunraku_model::{Name, Value, name};
use bunraku_primitives::with_stack;

use super::Evaluator;
use crate::ids::ScopeId;

impl Evaluator<'_> {
    /// Replaces each `Deferred` by its result, and each `Binary` by its bytes.
    pub(crate) fn resolve_deferred(&mut self, catalog: &mut Catalog) -> Flow<()> {
        self.scopes.current = ScopeId::TOP;
        for resource in catalog.resources.iter_mut().chain(&mut catalog.exports) {
            for (name, value) in &mut resource.parameters {
                match self.resolved(value)? {
                    Some(Value::Sensitive(secret)) => {
                        *value = Value::clone(&secret);
                        if !resource.sensitive_parameters.contains(name) {
                            resource.sensitive_parameters.push(*name);
                        }
                    }
                    Some(result) => *value = result,
                    None => {}
                }
            }
        }
        Ok(())
    }

    /// The value with its results, if it has any.
    fn resolved(&mut self, value: &Value) -> Flow<Option<Value>> {
        map_leaves(value, &mut |leaf| match leaf {
            Value::Binary(bytes) => Ok(Some(Value::from_bytes(bytes))),
            Value::Sensitive(secret) => {
                Ok(with_stack(|| self.resolved(secret))?.map(Value::into_sensitive))
            }
            Value::Object(call) if call.type_name() == "Deferred" => {
                let [name, given] =
                    ["name", "arguments"].map(|key| call.get(key).cloned().unwrap_or_default());
                let given = with_stack(|| self.resolved(&given))?.unwrap_or(given);
                let mut arguments = given.as_array().unwrap_or_default().to_vec();
                let name = name.as_str().unwrap_or_default();
                let function = match name.strip_prefix('$') {
                    Some(variable) => {
                        let value = self.scopes.top_variable(Name::new(variable)).cloned();
                        arguments.insert(0, value.into());
                        name!("dig")
                    }
                    None => canonical_name(name),
                };
                self.call_by_name(function, &mut arguments, None).map(Some)
            }
            _ => Ok(None),
        })
    }
}
