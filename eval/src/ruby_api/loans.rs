//! Puppet values that Ruby holds, and the changes that it makes to them.
//!
//! In Puppet, Ruby gets the very array that a variable holds, and may change it. Here it gets a
//! copy, which is noted as a loan. Whenever control goes back to Puppet code, a copy that has
//! changed replaces its original in the variables.

use std::sync::Arc;

use bunraku_model::program::{Expr, ExprKind, is_reserved_variable};
use bunraku_model::{Name, Value};
use bunraku_primitives::with_stack;
use rustc_hash::{FxHashMap, FxHashSet};

use super::bridge::Bridge;
use super::{Raising, Ruby};
use crate::compiler::Compiler;
use crate::compiler::scope::{Layer, ScopeId};

/// A collection of this many elements keeps its copy after the call, so that a loop which hands
/// it to Ruby again and again does not convert it each time.
const WORTH_KEEPING: usize = 32;
const MOST_KEPT: usize = 16;

/// How many of the newest loans are searched for a value that Ruby has already.
const MOST_SEARCHED: usize = 64;

#[derive(Clone)]
struct Loan {
    original: Value,
    copy: Ruby,
    /// The variable that it was read from, as code in the scope would write it.
    variable: Option<(ScopeId, Name)>,
}

#[derive(Default)]
pub(super) struct Loans {
    /// Those of the calls that are active.
    active: Vec<Loan>,
    kept: Vec<Loan>,
    /// The copies of `$facts` and the other values that Ruby cannot change.
    frozen: Vec<Loan>,
    /// The heap's count of changes to watched values when they were last looked at.
    changes_seen: u64,
    /// The old and new text of the arguments that a function has changed.
    changed_strings: Vec<(Value, Value)>,
}

impl Loans {
    pub(super) fn mark(&self) -> usize {
        self.active.len()
    }

    fn recent(&self) -> impl Iterator<Item = &Loan> {
        self.active.iter().rev().take(MOST_SEARCHED).chain(&self.kept).chain(&self.frozen)
    }
}

/// What tells one array or hash from another with the same content.
pub(super) fn address(value: &Value) -> Option<usize> {
    match value {
        Value::Array(items) => Some(Arc::as_ptr(items).addr()),
        Value::Hash(entries) => Some(Arc::as_ptr(entries).addr()),
        _ => None,
    }
}

/// The elements of an array, or the values of a hash.
fn elements(value: &Value) -> impl Iterator<Item = &Value> {
    value
        .as_array()
        .into_iter()
        .flatten()
        .chain(value.as_hash().into_iter().flat_map(|hash| hash.values()))
}

fn unqualified(variable: Name) -> Name {
    variable.rsplit_once("::").map_or(variable, |(_, name)| Name::new(name))
}

impl Bridge<'_, '_> {
    /// Gives Ruby a value that Puppet code may still hold.
    pub(super) fn lend(&mut self, value: &Value, variable: Option<(ScopeId, Name)>) -> Raising {
        let address = address(value);
        if address.is_none() && (variable.is_none() || value.as_bytes().is_none()) {
            return self.to_ruby(value);
        }
        let is_same = |loan: &&Loan| match address {
            Some(_) => {
                let is_other =
                    |(_, own), (_, other)| own != other && unqualified(own) != unqualified(other);
                self::address(&loan.original) == address
                    && !variable.zip(loan.variable).is_some_and(|(own, other)| is_other(own, other))
            }
            None => loan.variable == variable && loan.original == *value,
        };
        let loans = &mut self.compiler.ruby.loans;
        if let Some(index) = loans.kept.iter().position(|loan| is_same(&loan)) {
            loans.active.push(Loan { variable, ..loans.kept.remove(index) });
        }
        if let Some(loan) = loans.recent().find(is_same) {
            return Ok(loan.copy.clone());
        }
        let is_frozen = self.compiler.is_fact(value, variable.map(|(_, name)| name));
        if is_frozen && address.is_none() {
            return self.convert(value, Ruby::frozen);
        }
        let copy = self.convert(value, if is_frozen { Ruby::frozen } else { Ruby::watched })?;
        let loans = &mut self.compiler.ruby.loans;
        let list = if is_frozen { &mut loans.frozen } else { &mut loans.active };
        list.push(Loan { original: value.clone(), copy: copy.clone(), variable });
        Ok(copy)
    }

    /// The Puppet value that `copy` was made from, if it is on loan and nothing has changed.
    pub(super) fn original_of(&self, copy: &Ruby) -> Option<Value> {
        let loans = &self.compiler.ruby.loans;
        let loan = loans.recent().find(|loan| loan.copy.is_same(copy))?;
        (loans.changes_seen == self.heap.watched_changes()).then(|| loan.original.clone())
    }

    /// Notes which of the strings among `arguments` a function has changed in its `copies`.
    pub(super) fn note_changed_strings(&mut self, arguments: &[Value], copies: &[Ruby]) {
        for (argument, copy) in arguments.iter().zip(copies) {
            if let Ruby::Str(text) = copy
                && copy.take_modified()
            {
                let change = (argument.clone(), Value::from_bytes(&text.bytes()));
                self.compiler.ruby.loans.changed_strings.push(change);
            }
        }
    }

    /// Ends the loans that were made since `mark`.
    pub(super) fn settle_loans(&mut self, mark: usize) -> Raising<()> {
        let written = self.write_back();
        let Loans { active, kept, .. } = &mut self.compiler.ruby.loans;
        for loan in active.drain(mark..) {
            let size = loan
                .original
                .as_hash()
                .map_or(loan.original.as_array().map_or(0, <[_]>::len), |hash| hash.len());
            if size >= WORTH_KEEPING {
                kept.truncate(MOST_KEPT - 1);
                kept.insert(0, Loan { variable: None, ..loan });
            }
        }
        written
    }

    /// Brings the variables up to date with what Ruby has changed.
    pub(super) fn write_back(&mut self) -> Raising<()> {
        let changes = self.heap.watched_changes();
        if self.compiler.ruby.loans.changes_seen == changes {
            return Ok(());
        }
        let loans = &mut self.compiler.ruby.loans;
        let (count, all) = (loans.active.len(), [&loans.active[..], &loans.kept].concat());
        let mut replaced = Replacements::default();
        let mut renewed = Vec::with_capacity(all.len());
        for mut loan in all {
            let through = loan.variable.map(|(_, name)| unqualified(name));
            if let Some(changed) =
                self.changed(&loan.original, &loan.copy, through, &mut replaced)?
            {
                if let Some((scope, name)) = loan.variable {
                    self.compiler.replace_named(scope, name, &loan.original, &changed);
                }
                loan.original = changed;
            }
            renewed.push(loan);
        }
        if !replaced.is_empty() {
            self.compiler.replace_visible(&replaced);
        }
        let loans = &mut self.compiler.ruby.loans;
        (loans.kept, loans.active, loans.changes_seen) =
            (renewed.split_off(count), renewed, changes);
        Ok(())
    }

    /// What `copy` has become, unless it is still like `original`. Notes each changed collection.
    fn changed(
        &mut self,
        original: &Value,
        copy: &Ruby,
        through: Option<Name>,
        replaced: &mut Replacements,
    ) -> Raising<Option<Value>> {
        let mut is_changed = copy.take_modified();
        let mut visit = |original: &Value, copy: &Ruby| {
            with_stack(|| self.changed(original, copy, through, replaced)).map(|new| new.is_some())
        };
        match (original, copy) {
            _ if is_changed => {}
            (Value::Array(items), Ruby::Array(copies)) => {
                for (item, copy) in items.iter().zip(copies.iter()) {
                    is_changed |= visit(item, &copy)?;
                }
            }
            (Value::Hash(entries), Ruby::Hash(copies)) => {
                for (item, (_, copy)) in entries.values().zip(copies.iter()) {
                    is_changed |= visit(item, &copy)?;
                }
            }
            _ => {}
        }
        if !is_changed {
            return Ok(None);
        }
        let new = self.adopt(copy)?;
        replaced.extend(address(original).map(|address| {
            (address, Replacement { _old: original.clone(), new: new.clone(), through })
        }));
        Ok(Some(new))
    }
}

/// A collection that Ruby has changed.
struct Replacement {
    /// Held so that its address is not used again.
    _old: Value,
    new: Value,
    /// The variable through which Ruby reached it, if that is known.
    through: Option<Name>,
}

/// By the address of the old collection.
type Replacements = FxHashMap<usize, Replacement>;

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

impl super::Session {
    /// Whether a function has changed a string that it was given.
    #[inline]
    pub(crate) fn has_changed_strings(&self) -> bool {
        !self.loans.changed_strings.is_empty()
    }
}

impl Compiler<'_> {
    /// Gives the strings that a function has changed to the variables among its `arguments`.
    #[cold]
    pub(crate) fn write_back_strings(&mut self, arguments: &[Expr]) {
        let changes = std::mem::take(&mut self.ruby.loans.changed_strings);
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
    fn replace_named(&mut self, scope: ScopeId, name: Name, old: &Value, new: &Value) {
        self.replace_variable(scope, &name, new.clone());
        let mut params = self.resources[self.scopes[scope].resource].params.iter_mut();
        if let Some(param) =
            params.find(|param| param.name == name && address(old).is_none() && param.value == *old)
        {
            param.value = new.clone();
        }
    }

    /// Whether a value is a fact or the like, all of which Puppet freezes.
    fn is_fact(&self, value: &Value, variable: Option<Name>) -> bool {
        let facts = &self.node.facts;
        let Some(name) = variable.map(|name| name.as_str().trim_start_matches(':')) else {
            return matches!(value, Value::Hash(hash) if Arc::ptr_eq(hash, facts));
        };
        let is_same = |fact: &Value| {
            address(fact) == address(value) && (address(fact).is_some() || fact == value)
        };
        is_reserved_variable(name) || facts.get(name).is_some_and(is_same)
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
    fn replace_visible(&mut self, replaced: &Replacements) {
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
