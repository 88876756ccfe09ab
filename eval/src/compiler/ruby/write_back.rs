//! Brings variables up to date with what Ruby has changed in place.

use std::sync::Arc;

use bunraku_model::program::{Expr, ExprKind};
use bunraku_model::{Name, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::compiler::Compiler;
use crate::compiler::scope::{Layer, ScopeId};
use crate::ruby_api::{Replacement, Replacements, address};

/// The elements of an array, or the values of a hash.
fn elements(value: &Value) -> impl Iterator<Item = &Value> {
    value
        .as_array()
        .into_iter()
        .flatten()
        .chain(value.as_hash().into_iter().flat_map(|hash| hash.values()))
}

/// How deep in a variable a changed collection is looked for.
const DEEPEST_ALIAS: usize = 8;

/// Makes the replacements in `value`, and says whether there were any.
///
/// Puppet gives each parameter a copy of its argument, where bunraku shares it. A `parameter`
/// therefore takes no change that came through another variable.
fn replace_in(value: &mut Value, parameter: Option<Name>, replaced: &Replacements) -> bool {
    if address(value).is_none() {
        return false;
    }
    let applies = |found: &&Replacement| {
        parameter.zip(found.through).is_none_or(|(own, through)| own == through)
    };
    let new = with_replacements(value, DEEPEST_ALIAS, &|address| {
        Some(&replaced.get(&address).filter(applies)?.new)
    });
    new.map(|new| *value = new).is_some()
}

fn with_replacements<'a>(
    value: &Value,
    depth: usize,
    find: &impl Fn(usize) -> Option<&'a Value>,
) -> Option<Value> {
    if let Some(new) = find(address(value)?) {
        return Some(new.clone());
    }
    let depth = depth.checked_sub(1)?;
    let mut result: Option<Value> = None;
    for (index, item) in elements(value).enumerate().filter(|(_, item)| address(item).is_some()) {
        let Some(new) = with_replacements(item, depth, find) else { continue };
        match result.get_or_insert_with(|| value.clone()) {
            Value::Array(items) => Arc::make_mut(items)[index] = new,
            Value::Hash(entries) => Arc::make_mut(entries)[index] = new,
            _ => {}
        }
    }
    result
}

impl Compiler<'_> {
    /// Gives the strings that a function has changed to the variables among its `arguments`.
    #[cold]
    pub(crate) fn write_back_strings(&mut self, arguments: &[Expr]) {
        let changes = self.ruby.take_changed_strings();
        for argument in arguments {
            let name = match argument.kind {
                ExprKind::Variable(name, _) => name,
                ExprKind::TopVariable(name) => Name::new(&format!("::{name}")),
                ExprKind::ClassVariable(class, name) => Name::new(&format!("{class}::{name}")),
                _ => continue,
            };
            let value = self.variable(self.scope, &name);
            if let Some((old, new)) = changes.iter().find(|(old, _)| value.as_ref() == Some(old)) {
                self.replace_named(self.scope, name, old, new);
            }
        }
    }

    /// Replaces the value of a variable. If it is a string parameter, so is the attribute's, which
    /// has no address to be found by.
    pub(super) fn replace_named(&mut self, scope: ScopeId, name: Name, old: &Value, new: &Value) {
        self.replace_variable(scope, &name, new.clone());
        let mut params = self.resources[self.scopes[scope].resource].params.iter_mut();
        if let Some(param) =
            params.find(|param| param.name == name && address(old).is_none() && param.value == *old)
        {
            param.value = new.clone();
        }
    }

    /// The collections that are one object in Puppet wherever they occur, which `to_yaml` shows.
    ///
    /// Bunraku shares more than Puppet does: the value of a literal, of a lookup, of an argument.
    /// But code can use one object twice only by taking it from a variable, so these are the
    /// collections that some variable holds once. In a parameter, Puppet has copied them apart.
    pub(super) fn named_collections(&self) -> FxHashSet<usize> {
        let (mut named, mut copied) = (FxHashSet::default(), FxHashSet::default());
        for id in std::iter::successors(Some(self.scope), |&id| self.scopes[id].outer()) {
            let scope = &self.scopes[id];
            for (name, value) in self.own_variables(scope) {
                let (mut counts, mut pending) = (FxHashMap::<_, usize>::default(), vec![value]);
                while let Some(value) = pending.pop() {
                    let Some(address) = address(value) else { continue };
                    *counts.entry(address).or_default() += 1;
                    pending.extend(elements(value));
                }
                let is_parameter =
                    scope.definition.is_some_and(|own| own.code.parameter_slot(name).is_some());
                for (address, count) in counts {
                    if count == 1 {
                        named.insert(address);
                    } else if is_parameter {
                        copied.insert(address);
                    }
                }
            }
        }
        &named - &copied
    }

    /// Replaces collections in the variables that the running code sees, and in the attributes
    /// that those variables are the parameters of.
    pub(super) fn replace_visible(&mut self, replaced: &Replacements) {
        for local in self.locals.iter_mut().flatten() {
            replace_in(local, None, replaced);
        }
        let mut next = Some(self.scope);
        while let Some(scope) = next.map(|id| &mut self.scopes[id]) {
            let mut is_parameter = false;
            for index in 0..self.resources[scope.resource].params.len() {
                let param = &mut self.resources[scope.resource].params[index];
                let name = param.name;
                if !replace_in(&mut param.value, Some(name), replaced) {
                    continue;
                }
                is_parameter = true;
                for sibling in self.resources.sharing(scope.resource, name) {
                    for param in
                        self.resources[sibling].params.iter_mut().filter(|param| param.name == name)
                    {
                        replace_in(&mut param.value, Some(name), replaced);
                    }
                }
            }
            let parameters =
                scope.definition.map_or(&[][..], |definition| &definition.code.parameters);
            for (slot, value) in scope
                .slots
                .iter_mut()
                .enumerate()
                .filter_map(|(slot, value)| Some((slot, value.as_mut()?)))
            {
                replace_in(value, parameters.get(slot).map(|parameter| parameter.name), replaced);
            }
            let layers = scope.layers.iter_mut().filter_map(|layer| match layer {
                Layer::Frame { named, .. } => Some(named.values_mut()),
                Layer::Match(_) => None,
            });
            for value in scope.named.values_mut().chain(layers.flatten()) {
                replace_in(value, None, replaced);
            }
            next = scope.outer().filter(|_| !is_parameter);
        }
    }
}
