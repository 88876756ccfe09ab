//! Puppet values that Ruby holds, and the changes that it makes to them.
//!
//! In Puppet, Ruby gets the very array that a variable holds, and may change it. Here it gets a
//! copy, which is noted as a loan. Whenever control goes back to Puppet code, a copy that has
//! changed replaces its original in the variables.

use std::sync::Arc;

use bunraku_model::{Name, Value};
use rustc_hash::FxHashMap;

use super::bridge::Bridge;
use super::{Raising, Ruby};
use crate::compiler::scope::{Layer, ScopeId};
use crate::compiler::{Compiler, with_stack};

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
fn address(value: &Value) -> Option<usize> {
    match value {
        Value::Array(items) => Some(Arc::as_ptr(items).addr()),
        Value::Hash(entries) => Some(Arc::as_ptr(entries).addr()),
        _ => None,
    }
}

impl Bridge<'_, '_> {
    /// Gives Ruby a value that Puppet code may still hold.
    pub(super) fn lend(&mut self, value: &Value, variable: Option<(ScopeId, Name)>) -> Raising {
        let address = address(value);
        if address.is_none() && (variable.is_none() || value.as_bytes().is_none()) {
            return self.to_ruby(value);
        }
        let is_same = |loan: &&Loan| match address {
            Some(_) => self::address(&loan.original) == address,
            None => loan.variable == variable && loan.original == *value,
        };
        if let Some(loan) = self.compiler.ruby.loans.recent().find(is_same) {
            return Ok(loan.copy.clone());
        }
        let is_reserved = |name: &str| {
            matches!(name.trim_start_matches(':'), "facts" | "trusted" | "server_facts")
        };
        let is_frozen = variable.is_some_and(|(_, name)| is_reserved(&name))
            || matches!(value, Value::Hash(hash) if Arc::ptr_eq(hash, &self.compiler.node.facts));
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
            if let Some(changed) = self.changed(&loan.original, &loan.copy, &mut replaced)? {
                if let Some((scope, name)) = loan.variable {
                    self.compiler.replace_variable(scope, &name, changed.clone());
                }
                loan.original = changed;
            }
            renewed.push(loan);
        }
        if !replaced.is_empty() {
            self.compiler.replace_everywhere(&replaced);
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
        replaced: &mut Replacements,
    ) -> Raising<Option<Value>> {
        let mut is_changed = copy.take_modified();
        let mut visit = |original: &Value, copy: &Ruby| {
            with_stack(|| self.changed(original, copy, replaced)).map(|new| new.is_some())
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
        replaced
            .extend(address(original).map(|address| (address, (original.clone(), new.clone()))));
        Ok(Some(new))
    }
}

/// Old and new collections by the address of the old, which stays taken while it is held here.
type Replacements = FxHashMap<usize, (Value, Value)>;

/// `value` with the replacements made in it down to `depth`, unless there is none to make.
fn replace_in(value: &Value, replaced: &Replacements, depth: usize) -> Option<Value> {
    if let Some((_, new)) = replaced.get(&address(value)?) {
        return Some(new.clone());
    }
    let depth = depth.checked_sub(1)?;
    let mut result: Option<Value> = None;
    let items = value
        .as_array()
        .into_iter()
        .flatten()
        .chain(value.as_hash().into_iter().flat_map(|hash| hash.values()));
    for (index, item) in items.enumerate() {
        let Some(new) = replace_in(item, replaced, depth) else { continue };
        match result.get_or_insert_with(|| value.clone()) {
            Value::Array(items) => Arc::make_mut(items)[index] = new,
            Value::Hash(entries) => Arc::make_mut(entries)[index] = new,
            _ => {}
        }
    }
    result
}

impl Compiler<'_> {
    /// Replaces collections in the variables that can share them: those of the code that led here,
    /// at any depth that real data has, and those of all classes.
    fn replace_everywhere(&mut self, replaced: &Replacements) {
        const DEPTH: usize = 6;

        // The table itself holds an old collection once. If nothing else does, the search is done.
        let is_shared = |(old, _): &(Value, Value)| match old {
            Value::Array(items) => Arc::strong_count(items) > 1,
            Value::Hash(entries) => Arc::strong_count(entries) > 1,
            _ => false,
        };
        let update = |value: &mut Value, depth| {
            if let Some(new) = replace_in(value, replaced, depth) {
                *value = new;
            }
        };
        self.locals.iter_mut().flatten().for_each(|value| update(value, DEPTH));
        let callers = std::iter::successors(Some(self.scope), |&id| self.scopes[id].parent)
            .map(|id| (id, DEPTH));
        let classes = self.resources.class_scopes.values().map(|&id| (id, 0));
        for (id, depth) in callers.chain(classes).collect::<Vec<_>>() {
            if !replaced.values().any(is_shared) {
                break;
            }
            let scope = &mut self.scopes[id];
            let layers = scope.layers.iter_mut().filter_map(|layer| match layer {
                Layer::Frame { named, .. } => Some(named.values_mut()),
                Layer::Match(_) => None,
            });
            let values = scope
                .slots
                .iter_mut()
                .flatten()
                .chain(scope.named.values_mut())
                .chain(layers.flatten());
            values.for_each(|value| update(value, depth));
        }
    }
}
