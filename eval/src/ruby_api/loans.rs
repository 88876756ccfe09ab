//! Puppet values that Ruby holds, and the changes that it makes to them.
//!
//! In Puppet, Ruby gets the very array that a variable holds, and may change it. Here it gets a
//! copy, which is noted as a loan. Whenever control goes back to Puppet code, a copy that has
//! changed replaces its original in the variables.

use std::sync::Arc;

use bunraku_model::program::is_reserved_variable;
use bunraku_model::{Name, Value};
use bunraku_primitives::with_stack;
use rustc_hash::FxHashMap;

use super::bridge::Bridge;
use super::{Raising, Ruby, ScopeHandle};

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
    variable: Option<(ScopeHandle, Name)>,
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
pub(crate) fn address(value: &Value) -> Option<usize> {
    match value {
        Value::Array(items) => Some(Arc::as_ptr(items).addr()),
        Value::Hash(entries) => Some(Arc::as_ptr(entries).addr()),
        _ => None,
    }
}

fn unqualified(variable: Name) -> Name {
    variable.rsplit_once("::").map_or(variable, |(_, name)| Name::new(name))
}

impl Bridge<'_, '_> {
    /// Gives Ruby a value that Puppet code may still hold.
    pub(super) fn lend(&mut self, value: &Value, variable: Option<(ScopeHandle, Name)>) -> Raising {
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
        let loans = &mut self.session().loans;
        if let Some(index) = loans.kept.iter().position(|loan| is_same(&loan)) {
            loans.active.push(Loan { variable, ..loans.kept.remove(index) });
        }
        if let Some(loan) = loans.recent().find(is_same) {
            return Ok(loan.copy.clone());
        }
        let is_frozen = self.is_fact(value, variable.map(|(_, name)| name));
        if is_frozen && address.is_none() {
            return self.convert(value, Ruby::frozen);
        }
        let copy = self.convert(value, if is_frozen { Ruby::frozen } else { Ruby::watched })?;
        let loans = &mut self.session().loans;
        let list = if is_frozen { &mut loans.frozen } else { &mut loans.active };
        list.push(Loan { original: value.clone(), copy: copy.clone(), variable });
        Ok(copy)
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

    /// The Puppet value that `copy` was made from, if it is on loan and nothing has changed.
    pub(super) fn original_of(&mut self, copy: &Ruby) -> Option<Value> {
        let loans = &self.context.session().loans;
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
                self.session().loans.changed_strings.push(change);
            }
        }
    }

    /// Ends the loans that were made since `mark`.
    pub(super) fn settle_loans(&mut self, mark: usize) -> Raising<()> {
        let written = self.write_back();
        let Loans { active, kept, .. } = &mut self.session().loans;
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
        if self.session().loans.changes_seen == changes {
            return Ok(());
        }
        let loans = &mut self.session().loans;
        let (count, all) = (loans.active.len(), [&loans.active[..], &loans.kept].concat());
        let mut replaced = Replacements::default();
        let mut renewed = Vec::with_capacity(all.len());
        for mut loan in all {
            let through = loan.variable.map(|(_, name)| unqualified(name));
            if let Some(changed) =
                self.changed(&loan.original, &loan.copy, through, &mut replaced)?
            {
                if let Some((scope, name)) = loan.variable {
                    self.compile()?.replace_named(scope, name, &loan.original, &changed);
                }
                loan.original = changed;
            }
            renewed.push(loan);
        }
        if let Some(compile) = self.context.compile().filter(|_| !replaced.is_empty()) {
            compile.replace_visible(&replaced);
        }
        let loans = &mut self.session().loans;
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
pub(crate) struct Replacement {
    /// Held so that its address is not used again.
    _old: Value,
    pub(crate) new: Value,
    /// The variable through which Ruby reached it, if that is known.
    pub(crate) through: Option<Name>,
}

/// By the address of the old collection.
pub(crate) type Replacements = FxHashMap<usize, Replacement>;

impl super::Session {
    /// Whether a function has changed a string that it was given.
    #[inline]
    pub(crate) fn has_changed_strings(&self) -> bool {
        !self.loans.changed_strings.is_empty()
    }

    /// The old and new text of each.
    pub(crate) fn take_changed_strings(&mut self) -> Vec<(Value, Value)> {
        std::mem::take(&mut self.loans.changed_strings)
    }
}
