//! An account of a lookup: each place that was tried, and what it had.

use std::fmt;

use bunraku_model::{Result, Value};

use crate::backend::Candidate;
use crate::search::Search;
use crate::{Layer, Session};

/// How one key was looked up.
#[derive(Clone, Debug, Default)]
pub struct Explanation {
    /// The key.
    pub key: String,
    /// The name of the merge strategy. With `first`, the last attempt is the one that won.
    pub merge: &'static str,
    /// Whether the strategy came from `lookup_options`.
    pub merge_from_options: bool,
    /// The places that were tried, in order.
    pub attempts: Vec<Attempt>,
    /// Conversions, and what back ends had to say.
    pub notes: Vec<String>,
    /// The lookups that interpolations and back ends made for this one.
    pub nested: Vec<Explanation>,
    /// The result, if there is one.
    pub value: Option<Value>,
}

/// One location of one level.
#[derive(Clone, Debug)]
pub struct Attempt {
    /// The layer that the level is in.
    pub layer: Layer,
    /// Whether it is in a module's `default_hierarchy`.
    pub in_default_hierarchy: bool,
    /// The name of the level.
    pub level: String,
    /// The function that reads it.
    pub function: &'static str,
    /// The path, pattern or URI as `hiera.yaml` has it. It is empty for a level with none.
    pub declared: String,
    /// The path or URI for this node.
    pub location: String,
    /// What was there.
    pub outcome: Presence,
}

/// What a location had.
#[derive(Clone, Debug, PartialEq)]
pub enum Presence {
    /// There is no such file.
    NoFile,
    /// It does not set the key.
    NoKey,
    /// This value for the key's root, after interpolation.
    Found(Value),
}

impl Explanation {
    pub(crate) fn record(
        &mut self,
        site: Candidate,
        in_default_hierarchy: bool,
        found: &Option<Value>,
    ) {
        self.attempts.push(Attempt {
            layer: site.provider.layer.clone(),
            in_default_hierarchy,
            level: site.level.config.name.to_string(),
            function: site.level.config.function.as_str(),
            declared: site.location.declared.to_string(),
            location: site.location.address.clone(),
            outcome: match found {
                Some(value) => Presence::Found(value.clone()),
                None if site.location.exists => Presence::NoKey,
                None => Presence::NoFile,
            },
        });
    }

    /// Hides what the levels had, where the result is one that must not be shown.
    fn redact(&mut self) {
        for attempt in &mut self.attempts {
            if let Presence::Found(value) = &mut attempt.outcome {
                *value = std::mem::take(value).into_sensitive();
            }
        }
        self.value = self.value.take().map(Value::into_sensitive);
        self.nested.iter_mut().for_each(Explanation::redact);
    }
}

impl Session {
    /// Runs `work`, and explains each lookup that it makes.
    pub fn explaining<T>(&self, work: impl FnOnce() -> T) -> (T, Vec<Explanation>) {
        let outer = self.explanations.replace(vec![Explanation::default()]);
        let result = work();
        let all = self.explanations.replace(outer).pop().unwrap_or_default();
        (result, all.nested)
    }

    /// Whether anyone will read a [`Session::note`].
    #[inline]
    pub fn is_explaining(&self) -> bool {
        !self.explanations.borrow().is_empty()
    }

    /// Adds a remark to the explanation of the lookup under way.
    pub fn note(&self, text: impl fmt::Display) {
        self.explain(|explanation| explanation.notes.push(text.to_string()));
    }

    #[inline]
    pub(crate) fn explain(&self, add: impl FnOnce(&mut Explanation)) {
        if let Some(explanation) = self.explanations.borrow_mut().last_mut() {
            add(explanation);
        }
    }

    pub(crate) fn unexplained<T>(&self, work: impl FnOnce() -> T) -> T {
        let outer = self.explanations.take();
        let result = work();
        self.explanations.replace(outer);
        result
    }
}

impl Search<'_> {
    /// Runs the search for `key`, with an explanation of its own if they are wanted.
    #[inline]
    pub fn explained(
        &mut self,
        key: &str,
        search: impl FnOnce(&mut Self) -> Result<Option<Value>>,
    ) -> Result<Option<Value>> {
        let session = self.session;
        if !session.is_explaining() {
            return search(self);
        }
        session
            .explanations
            .borrow_mut()
            .push(Explanation { key: key.into(), ..Explanation::default() });
        let result = search(self);
        let mut explanation = session.explanations.borrow_mut().pop().unwrap_or_default();
        explanation.value = result.as_ref().ok().cloned().flatten();
        if matches!(explanation.value, Some(Value::Sensitive(_))) {
            explanation.redact();
        }
        session.explain(|outer| outer.nested.push(explanation));
        result
    }
}
