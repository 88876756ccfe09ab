//! Reading and setting variables by name.

use std::iter::successors;

use bunraku_functions::Flow;
use bunraku_model::lower::canonical_name;
use bunraku_model::program::is_reserved_variable;
use bunraku_model::value::{Map, Match};
use bunraku_model::{Diagnostic, Name, Value, bail, error, name};
use bunraku_primitives::split_last_segment;

use super::scope::Layer;
use super::{Scope, Scopes};
use crate::ids::ScopeId;

/// Where the value of a variable lives.
#[derive(Clone, Copy)]
enum Home {
    Local(usize),
    Layer(ScopeId, usize),
    Scope(ScopeId),
}

impl<'e> Scopes<'e> {
    /// `scope`, and the scopes in which its unset variables are looked up.
    fn lookup_chain(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        successors(Some(scope), |&id| self[id].outer())
    }

    /// A variable of a scope or its layers.
    #[inline]
    fn find_in(&self, id: ScopeId, name: Name) -> Option<(&Value, Home)> {
        let scope = &self[id];
        for index in (scope.hidden_layers..scope.layers.len()).rev() {
            if let Layer::Frame { code, base, named } = &scope.layers[index] {
                let found = match code.layout.slot(name).map(|slot| base + slot as usize) {
                    Some(at) => self.locals[at].as_ref().map(|value| (value, Home::Local(at))),
                    None => named.get(&name).map(|value| (value, Home::Layer(id, index))),
                };
                if found.is_some() {
                    return found;
                }
            }
        }
        let value = if id == ScopeId::TOP { self.top_variable(name) } else { scope.get(name) };
        value.map(|value| (value, Home::Scope(id)))
    }

    /// `$name`, as code in `scope` sees it.
    #[inline]
    pub(crate) fn unqualified_variable(&self, scope: ScopeId, name: Name) -> Option<&Value> {
        self.lookup_chain(scope).find_map(|id| self.find_in(id, name)).map(|(value, _)| value)
    }

    /// `@name`, as a template in `scope` sees it.
    pub(crate) fn template_variable(&self, scope: ScopeId, name: Name) -> Option<&Value> {
        if !self.semantics.dynamic_templates {
            return self.unqualified_variable(scope, name);
        }
        let mut callers = self.with_parents(scope).filter(|&id| id != ScopeId::TOP);
        callers.find_map(|id| self[id].get(name)).or_else(|| self.top_variable(name))
    }

    /// Whether `name` is a parameter of the code that runs, and has no value yet.
    pub(crate) fn awaits_parameter(&self, name: Name) -> bool {
        let scope = self.here();
        let frames = scope.layers[scope.hidden_layers..].iter().filter_map(|layer| match layer {
            Layer::Frame { code, .. } => Some(*code),
            _ => None,
        });
        let mut codes = frames.chain(scope.definition.map(|definition| &*definition.code));
        codes.any(|code| code.parameter_slot(name).is_some())
            && self.find_in(self.current, name).is_none()
    }

    /// `$::name`. Facts stay in the node, so that a compile does not start by copying them.
    pub(crate) fn top_variable(&self, name: Name) -> Option<&Value> {
        let (top, node) = (&self[ScopeId::TOP], self.node);
        top.named
            .get(&name)
            .or_else(|| node.parameters.get(name.as_str()))
            .or_else(|| node.facts.get(name.as_str()))
    }

    /// `$class::name`.
    #[inline]
    pub(crate) fn class_variable(&self, class: Name, name: Name) -> Option<Value> {
        let found = match self.class_scopes.get(&class) {
            Some(&scope) if self.semantics.open_class_variables => {
                self.unqualified_variable(scope, name).cloned()
            }
            Some(&scope) => self.find_inherited(scope, name).map(|(value, _)| value.clone()),
            None if class == name!("settings") => self.setting_variable(name),
            None => None,
        };
        // A fact or a classifier's parameter can have a qualified name.
        found.or_else(|| self.top_variable(Name::new(&[&class, "::", &name].concat())).cloned())
    }

    fn find_inherited(&self, class_scope: ScopeId, name: Name) -> Option<(&Value, Home)> {
        successors(Some(class_scope), |&id| self[id].inherited)
            .find_map(|id| self.find_in(id, name))
    }

    fn setting_variable(&self, name: Name) -> Option<Value> {
        match name.as_str() {
            "all_local" => Some(self.settings.all_of_environment()),
            "title" | "name" => Some(Value::from("settings")),
            other => self.settings.own(other).cloned().or_else(|| self.setting(other)),
        }
    }

    /// `$0`, `$1` and so on.
    pub(crate) fn capture(&self, scope: ScopeId, index: usize) -> Value {
        self.last_match(scope).map(|found| found.group(index)).unwrap_or_default()
    }

    /// The match whose groups code in `scope` sees.
    fn last_match(&self, scope: ScopeId) -> Option<&Match> {
        let mut layers = self.lookup_chain(scope).flat_map(|id| self[id].visible_layers());
        layers.find_map(|layer| if let Layer::Match(found) = layer { Some(&**found) } else { None })
    }

    /// A variable by its name in any form (`x`, `::x`, `a::x`, `1`), as code in `scope` sees it.
    pub(crate) fn variable(&self, scope: ScopeId, written: &str) -> Option<Value> {
        match split_last_segment(written) {
            Some(("", name)) => self.top_variable(Name::new(name)).cloned(),
            Some((class, name)) => self.class_variable(canonical_name(class), Name::new(name)),
            None => match written.parse() {
                Ok(index) => Some(self.capture(scope, index)).filter(|group| !group.is_undef()),
                Err(_) => self.unqualified_variable(scope, Name::new(written)).cloned(),
            },
        }
    }

    fn store(&mut self, home: Home, name: Name, value: Value) {
        match home {
            Home::Local(at) => self.locals[at] = Some(value),
            Home::Layer(scope, index) => {
                if let Layer::Frame { named, .. } = &mut self[scope].layers[index] {
                    named.insert(name, value);
                }
            }
            Home::Scope(scope) => self[scope].set(name, value),
        }
    }

    /// Assigns a variable in the innermost frame of `scope`, or else in the scope itself.
    pub(crate) fn assign_variable(&mut self, id: ScopeId, name: Name, value: Value) -> Flow<()> {
        if is_reserved_variable(&name) && self.semantics.reserved_variables {
            bail!(ReservedVariable, "'${name}' is reserved and cannot be assigned");
        }
        if name.bytes().all(|byte| byte.is_ascii_digit()) && !self.semantics.runs_in_order {
            bail!(ReservedVariable, "'${name}' is set by matches and cannot be assigned");
        }
        let scope = &self[id];
        let mut layers = scope.layers.iter().enumerate().skip(scope.hidden_layers).rev();
        let innermost = layers.find_map(|(index, layer)| match layer {
            Layer::Frame { code, base, named } => {
                Some(match code.layout.slot(name).map(|slot| base + slot as usize) {
                    Some(at) => (self.locals[at].is_some(), Home::Local(at)),
                    None => (named.contains_key(&name), Home::Layer(id, index)),
                })
            }
            Layer::Match(_) => None,
        });
        let (is_set, home) = innermost.unwrap_or_else(|| {
            (
                if id == ScopeId::TOP { self.top_variable(name) } else { scope.get(name) }
                    .is_some(),
                Home::Scope(id),
            )
        });
        if is_set {
            let error = reassignment(name);
            let is_fact = id == ScopeId::TOP
                && innermost.is_none()
                && self.node.facts.contains_key(name.as_str());
            return Err(if is_fact {
                error.hint("the node has a fact of this name")
            } else {
                error
            }
            .into());
        }
        self.store(home, name, value);
        Ok(())
    }

    /// Every variable that code in `scope` sees, outermost first. Those set to `undef` are
    /// included.
    pub(crate) fn visible_variables(&self, scope: ScopeId) -> Map {
        let mut all = self.node.parameters.clone();
        for (name, value) in self.node.facts.iter() {
            all.entry(name.clone()).or_insert_with(|| value.clone());
        }
        let chain: Vec<_> = match self.semantics.dynamic_templates {
            true => self.with_parents(scope).collect(),
            false => self.lookup_chain(scope).collect(),
        };
        for id in chain.into_iter().rev() {
            let variables = self.own_variables(&self[id]);
            all.extend(
                variables
                    .into_iter()
                    .map(|(name, value)| (Value::String(name.into()), value.clone())),
            );
        }
        all
    }

    /// The variables of one scope and its layers, outermost first.
    pub(crate) fn own_variables<'a>(&'a self, scope: &'a Scope<'e>) -> Vec<(Name, &'a Value)> {
        let mut all = Vec::new();
        let mut add = |names: &[Name],
                       slots: &'a [Option<Value>],
                       named: &'a bunraku_primitives::NameMap<Value>| {
            all.extend(
                names.iter().zip(slots).filter_map(|(name, slot)| Some((*name, slot.as_ref()?))),
            );
            // The order of a map of names differs from run to run.
            let start = all.len();
            all.extend(named.iter().map(|(name, value)| (*name, value)));
            all[start..].sort_unstable_by_key(|(name, _)| *name);
        };
        add(
            scope.definition.map_or(&[], |definition| definition.code.layout.names()),
            &scope.slots,
            &scope.named,
        );
        for layer in &scope.layers[scope.hidden_layers..] {
            if let Layer::Frame { code, base, named } = layer {
                add(code.layout.names(), &self.locals[*base..], named);
            }
        }
        if scope.definition.is_some() {
            // Puppet sets these before the parameters.
            const FIRST: [&str; 4] = ["module_name", "caller_module_name", "title", "name"];
            let rank = |name: &str| FIRST.iter().position(|first| *first == name);
            all.sort_by_key(|(name, _)| rank(name).unwrap_or(FIRST.len()));
        }
        all
    }

    /// Whether a variable is set. Unlike reading it, this finds `$class::x` in the scopes around
    /// the class.
    pub(crate) fn is_variable_set(&self, scope: ScopeId, written: &str) -> bool {
        if written.parse::<usize>().is_ok() {
            return self.last_match(scope).is_some();
        }
        let class_scope = split_last_segment(written).and_then(|(class, name)| match class {
            "" => Some((ScopeId::TOP, name)),
            _ => Some((*self.class_scopes.get(&canonical_name(class))?, name)),
        });
        let (scope, name) = class_scope.unwrap_or((scope, written));
        self.variable(scope, name).is_some()
    }
}

#[cold]
pub(crate) fn reassignment(name: Name) -> Diagnostic {
    error!(
        Reassignment,
        "'${name}' is already set, and a variable can be assigned only once in its scope"
    )
}
