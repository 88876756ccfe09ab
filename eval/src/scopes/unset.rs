//! What to tell the user about a variable that is not set.

use bunraku_model::{Diagnostic, Name, Value, name};

use super::Scopes;
use crate::ids::ScopeId;

impl Scopes<'_> {
    pub(crate) fn explain_unset(
        &self,
        error: Diagnostic,
        class: Option<Name>,
        name: Name,
        class_exists: bool,
    ) -> Diagnostic {
        let scope = match class {
            None => self.current,
            Some(class) if class.is_empty() || class == name!("settings") => ScopeId::TOP,
            Some(class) => match self.class_scopes.get(&class) {
                Some(&scope) => scope,
                None if class_exists => {
                    return error.hint(format!("include the class '{class}' before this line"));
                }
                None => return error.hint(format!("there is no class '{class}'")),
            },
        };
        if matches!(name.as_str(), "servername" | "serverip" | "serverip6") {
            return error.hint(format!("a server sets it: pass `--server-fact {name}=VALUE`"));
        }
        let visible = self.visible_variables(scope);
        let error = error.suggest(&name, visible.keys().filter_map(Value::as_str));
        match error.hints.is_empty() && class.is_some_and(|class| class.is_empty()) {
            true => error.hint(format!("if it is a fact, the node '{}' lacks it", self.node.name)),
            false => error,
        }
    }
}
