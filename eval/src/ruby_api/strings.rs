//! Strings that Ruby changes in place.
//!
//! Each holder has its own copy of a string, so a change must find them all. A long string is
//! known by its address. A short one has none, and can change only if one holder alone has that
//! text.

use bunraku_model::program::{Expr, ExprKind};
use bunraku_model::value::Tracking;
use bunraku_model::{Name, Value, error};
use bunraku_primitives::allowance;
use bunraku_ruby::{Encoding, Str};
use rustc_hash::FxHashMap;

use super::bridge::Bridge;
use super::twins::{Pair, containers, parts};
use super::{Raising, Ruby, ScopeHandle, Session};

/// What is kept under [`Tracking::Strings`].
#[derive(Default)]
pub(super) struct Strings {
    /// The address of the twin that each variable's short string has had.
    variables: FxHashMap<(ScopeHandle, Name), usize>,
    /// The arguments of the innermost call that are the values of variables.
    arguments: Vec<Value>,
    /// What the changed strings were.
    replaced: Vec<Value>,
}

/// Whether two strings can be one object.
fn may_be_one(a: &Value, b: &Value) -> bool {
    a.as_bytes().is_some() && a.address() == b.address() && a == b
}

impl Session {
    /// Notes which arguments of the call that is about to be made are the values of variables.
    pub(crate) fn note_arguments(&mut self, written: &[Expr], values: &[Value]) {
        use ExprKind::{ClassVariable, Splat, TopVariable, Variable};
        let pairs =
            written.iter().zip(values).take_while(|(expr, _)| !matches!(expr.kind, Splat(_)));
        let variables = pairs.filter(|(expr, _)| {
            matches!(expr.kind, Variable(..) | TopVariable(_) | ClassVariable(..))
        });
        self.twins.strings.arguments = variables.map(|(_, value)| value.clone()).collect();
    }

    /// Refuses data from Hiera that may hold a string which Ruby has changed, since Puppet's caches
    /// would have the new text.
    #[inline]
    pub(crate) fn check_data(&self, data: &Value) -> bunraku_model::Result<()> {
        for old in &self.twins.strings.replaced {
            let mut all = containers([data]).into_iter().flat_map(parts).chain([data]);
            if all.any(|part| may_be_one(part, old)) {
                let message = "this looks up a string that Ruby code may have changed in place";
                return Err(error!(Unsupported, "{message}").hint("change a copy: `dup` makes one"));
            }
        }
        Ok(())
    }
}

impl Bridge<'_, '_> {
    /// The twin of a string. `is_held` says that a variable or a collection has it.
    #[inline]
    pub(super) fn lend_string(&mut self, value: &Value, is_held: bool) -> Ruby {
        if Tracking::current() != Tracking::Strings {
            return self.copy_string(value).watched();
        }
        let known = self.session().twins.twin_of(value).cloned();
        known.unwrap_or_else(|| {
            let twin = self.copy_string(value);
            let is_held = is_held || self.session().twins.strings.arguments.contains(value);
            self.pair_string(value, &twin, is_held);
            twin
        })
    }

    #[inline]
    pub(super) fn copy_string(&mut self, value: &Value) -> Ruby {
        allowance::spend_on_text(value.as_bytes().map_or(0, <[u8]>::len));
        match value {
            _ if self.session().binary_strings.has(value) => {
                Str::copied(value.as_bytes().unwrap_or_default(), Encoding::Binary).into()
            }
            Value::String(text) => text.as_str().into(),
            _ => Str::copied(value.as_bytes().unwrap_or_default(), Encoding::Utf8).into(),
        }
    }

    /// Notes that Puppet has `value` for the string `twin`.
    #[inline]
    pub(super) fn pair_string(&mut self, value: &Value, twin: &Ruby, is_held: bool) {
        let twin = twin.clone().watched();
        if Tracking::current() == Tracking::Strings {
            twin.take_modified();
            self.session().twins.insert(Pair { value: value.clone(), twin, is_held });
        }
    }

    /// The twin of the value of a variable.
    pub(super) fn lend_variable(
        &mut self,
        scope: ScopeHandle,
        name: Name,
        value: &Value,
    ) -> Raising {
        if value.is_undef() && bunraku_model::Semantics::current().text_values {
            return Ok(Ruby::symbol("undef"));
        }
        if value.as_bytes().is_none() || Tracking::current() != Tracking::Strings {
            return self.to_ruby(value);
        }
        let fact = self.node.facts.get(name.trim_start_matches(':'));
        if fact.is_some_and(|fact| may_be_one(fact, value)) {
            return Ok(self.copy_string(value).frozen());
        }
        let twins = &self.session().twins;
        let earlier = twins.strings.variables.get(&(scope, name));
        if let Some(pair) = earlier.and_then(|address| twins.pairs.get(address))
            && may_be_one(&pair.value, value)
        {
            return Ok(pair.twin.clone());
        }
        let twin = self.lend_string(value, true);
        self.session().twins.strings.variables.extend(twin.address().map(|at| ((scope, name), at)));
        Ok(twin)
    }

    /// Gives the holders of a string the text that its twin at `address` has now.
    pub(super) fn take_text(&mut self, address: usize) -> Raising<()> {
        let Some(Pair { value, twin, is_held }) = self.session().twins.pairs.get(&address) else {
            return Ok(());
        };
        let (old, twin, is_held) = (value.clone(), twin.clone().watched(), *is_held);
        if old.is_literal_string() {
            // Puppet freezes some literals, and would change the others for all later compiles.
            return Err(self.heap.unsupported("the very object of a string literal in a manifest"));
        }
        let Ruby::Str(text) = &twin else { return Ok(()) };
        if !twin.take_modified() || old.as_bytes() == Some(&text.bytes()) {
            return Ok(());
        }
        let new = self.adopt_text(text);
        let twins = &mut self.session().twins;
        twins.sweep();
        let others = twins.pairs.iter().filter(|(other, _)| **other != address);
        let mut roots: Vec<_> = others.map(|(_, pair)| pair.value.clone()).collect();
        let has_other_twin = roots.iter().any(|other| may_be_one(other, &old));
        let mut holders = 0;
        self.compile()?.each_held_value(&mut |value, repeats_variable| {
            holders += usize::from(!repeats_variable && may_be_one(value, &old));
            roots.push(value.clone());
        });
        let count = |container: &Value| {
            parts(container).into_iter().filter(|part| may_be_one(part, &old)).count()
        };
        let mut around = containers(&roots);
        around.retain(|container| count(container) > 0);
        holders += around.iter().map(|container| count(container)).sum::<usize>();
        let is_sure = old.address().is_some() || holders <= usize::from(is_held) && !has_other_twin;
        if !is_sure || around.iter().any(|container| container.address().is_none()) {
            let what = "a change in place to a string that other variables or data may share";
            return Err(self.heap.unsupported(what));
        }

        let renew = |value: &Value| if may_be_one(value, &old) { &new } else { value }.clone();
        for container in around {
            let contents = match container.as_hash() {
                Some(entries) => entries.iter().map(|(key, it)| (key.clone(), renew(it))).collect(),
                None => container.items().iter().map(renew).collect(),
            };
            self.replace_contents(container, contents)?;
        }
        self.compile()?.each_held_value(&mut |value, _| *value = renew(value));
        let twins = &mut self.session().twins;
        twins.repair(address, new);
        twins.strings.replaced.push(old);
        Ok(())
    }
}
