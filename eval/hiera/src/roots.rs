//! The whole values behind dotted keys, kept so that each is interpolated and merged only once.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use bunraku_model::program::is_reserved_variable;
use bunraku_model::value::Tracking;
use bunraku_model::{Result, Value};
use bunraku_primitives::Name;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::Strictness;
use crate::search::Search;

/// A variable, and whether it is seen as version 3 does.
type Variable = (Name, bool);

/// All that decides what a search finds, besides the variables that it reads.
#[derive(PartialEq, Eq, Hash)]
struct Question {
    root: SmolStr,
    merge: Value,
    switches: [bool; 3],
    strictness: Option<u8>,
}

struct Root {
    value: Option<Value>,
    variables: FxHashMap<Variable, Option<Value>>,
}

#[derive(Default)]
pub(crate) struct Roots {
    known: RefCell<FxHashMap<Question, Rc<Root>>>,
    /// What each search under way has read so far, innermost last.
    reading: RefCell<Vec<FxHashMap<Variable, Option<Value>>>>,
    /// How often a search has done something that it would have to do again.
    effects: Cell<u32>,
}

impl Roots {
    /// Whether a search under way needs to know each variable that is read.
    #[inline]
    pub fn is_reading(&self) -> bool {
        !self.reading.borrow().is_empty()
    }

    #[inline]
    pub fn note_variable(&self, variable: Variable, value: &Option<Value>) {
        // Ruby code may change a collection in place, unless it is one that Puppet has frozen.
        if Tracking::is_on()
            && matches!(value, Some(Value::Array(_) | Value::Hash(_)))
            && !is_reserved_variable(variable.0.trim_start_matches(':'))
        {
            self.note_effect();
        }
        for read in self.reading.borrow_mut().iter_mut() {
            read.entry(variable).or_insert_with(|| value.clone());
        }
    }

    /// Notes that code runs, or that there is something to report.
    pub fn note_effect(&self) {
        self.effects.set(self.effects.get().wrapping_add(1));
    }

    pub fn effects(&self) -> u32 {
        self.effects.get()
    }
}

impl Search<'_> {
    /// What `find` gives for `root`, or gave when its variables were as they are now. Also tells
    /// whether the value is kept, so that no part of it may be handed out to be changed.
    pub fn kept_root(
        &mut self,
        root: &str,
        merge: &Value,
        find: impl FnOnce(&mut Self) -> Result<Option<Value>>,
    ) -> Result<(Option<Value>, bool)> {
        let (call, roots) = (&self.call, &self.session.roots);
        let is_plain = [&call.overrides, &call.defaults, &call.extra_levels].map(|given| {
            given.is_undef() || given.as_hash().is_some_and(|entries| entries.is_empty())
        });
        if is_plain.contains(&false)
            || self.session.is_explaining()
            || Tracking::current() == Tracking::Strings
        {
            return Ok((find(self)?, false));
        }
        let question = Question {
            root: root.into(),
            merge: merge.clone(),
            switches: [call.is_legacy, call.global_only, call.in_version_3],
            strictness: self.host.changed_strictness().map(|changed: Strictness| changed as u8),
        };
        let known = roots.known.borrow().get(&question).cloned();
        if let Some(known) = known
            && known.variables.iter().all(|(&(name, is_version_3), old)| {
                let now = self.scope_variable(name, is_version_3);
                now.is_some() == old.is_some() && now.iter().zip(old).all(|(a, b)| is_same(a, b))
            })
        {
            return Ok((known.value.clone(), true));
        }
        let effects = roots.effects();
        roots.reading.borrow_mut().push(FxHashMap::default());
        let found = find(self);
        let variables = roots.reading.borrow_mut().pop().unwrap_or_default();
        let (value, is_kept) = (found?, roots.effects() == effects);
        if is_kept {
            let root = Root { value: value.clone(), variables };
            roots.known.borrow_mut().insert(question, Rc::new(root));
        }
        Ok((value, is_kept))
    }
}

/// Whether two values are sure to give the same text. Equal hashes may differ in their order.
fn is_same(now: &Value, old: &Value) -> bool {
    match now {
        Value::Array(_) | Value::Hash(_) => now.address() == old.address(),
        _ => now == old,
    }
}
