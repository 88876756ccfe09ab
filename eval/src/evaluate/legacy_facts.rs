//! Noticing where code reads a legacy fact, which stored facts may have and agents no longer send.

use bunraku_model::value::Map;
use bunraku_model::{Diagnostic, Level, Name, Place, Span, Value, legacy_facts, warning};

use super::Evaluator;
use crate::ids::ScopeId;

impl Evaluator<'_> {
    /// What to say to code in `scope` that reads the variable `written`, if that is a legacy fact.
    #[inline]
    pub(super) fn legacy_variable(&mut self, scope: ScopeId, written: &str) -> Option<Diagnostic> {
        if self.env.settings.include_legacy_facts {
            return None;
        }
        let name = written.trim_start_matches("::");
        let fact = self.node.facts.get(name)?;
        let scope = if name.len() < written.len() { ScopeId::TOP } else { scope };
        let found = self.scopes.unqualified_variable(scope, Name::new(name))?;
        std::ptr::eq(found, fact).then(|| self.legacy_fact(name))?
    }

    /// Likewise for code that reads or tests a key of a hash, which may be `$facts` or a copy.
    #[inline]
    pub(super) fn legacy_key(&mut self, hash: &Value, key: &Value) -> Option<Diagnostic> {
        self.is_legacy_key(hash.as_hash()?, key).then(|| self.legacy_fact(key.as_str()?))?
    }

    /// Whether [`Evaluator::legacy_key`] can have anything to say.
    #[inline]
    pub(super) fn is_legacy_key(&self, hash: &Map, key: &Value) -> bool {
        let facts = &self.node.facts;
        self.may_be_facts(hash)
            && facts.get(key).is_some_and(|fact| {
                key.as_str().and_then(legacy_facts::find).is_some()
                    && hash.get(key).is_some_and(|own| own.equals_exactly(fact))
            })
            && self.is_facts(hash)
    }

    #[inline]
    fn may_be_facts(&self, hash: &Map) -> bool {
        !self.env.settings.include_legacy_facts && hash.len() * 2 > self.node.facts.len()
    }

    /// Whether a hash is `$facts`, or has most of its keys, as a merged or filtered copy does.
    fn is_facts(&self, hash: &Map) -> bool {
        let facts = &*self.node.facts;
        std::ptr::eq(hash, facts)
            || facts.keys().filter(|name| hash.contains_key(*name)).count() * 2 > facts.len()
    }

    /// Whether a hash is `$facts` or a copy, and has facts that the agent no longer sends.
    pub(super) fn holds_legacy_facts(&self, hash: &Map) -> bool {
        self.may_be_facts(hash)
            && self.is_facts(hash)
            && hash.keys().filter_map(Value::as_str).any(|it| legacy_facts::find(it).is_some())
    }

    /// Likewise for code that reads the fact `name` in any way.
    pub(super) fn legacy_fact(&mut self, name: &str) -> Option<Diagnostic> {
        if self.env.settings.include_legacy_facts {
            return None;
        }
        let facts = &self.node.facts;
        let fact = legacy_facts::find_among(name, facts).filter(|_| facts.contains_key(name))?;
        if !self.legacy_facts.iter().any(|known| known == name) {
            self.legacy_facts.push(name.to_owned());
        }
        let mut remark = warning!(LegacyFact, "agents no longer send the legacy fact '{name}'");
        remark.hints.extend(fact.replacement().map(|code| format!("use {code}")));
        if self.env.options.surveys {
            remark.level = Level::Error;
            return Some(remark);
        }
        Some(remark.hint("if yours still do, set `settings.include_legacy_facts = true`"))
    }

    /// Records a remark once for its place, which is `span` or else the innermost call.
    #[inline]
    pub(super) fn remark(&mut self, remark: Option<Diagnostic>, span: Option<Span>) {
        let Some(remark) = remark else { return };
        let site = span.map(|span| self.frames.site_of(span)).or(self.frames.current_site());
        self.messages.add_once_here(remark, site);
    }

    /// Records a remark at a line of Ruby. If that has the name from its caller, as stdlib's
    /// `fact()` does, the call is the place to change.
    #[inline]
    pub(super) fn remark_on_ruby(
        &mut self,
        remark: Option<Diagnostic>,
        name: &str,
        line: &dyn Fn() -> Option<Place>,
    ) {
        let Some(mut remark) = remark else { return };
        remark.place = line().filter(|line| line.source.text()[line.span.range()].contains(name));
        self.remark(Some(remark), None);
    }
}
