//! Collectors and `realize`.

use std::sync::Arc;

use bunraku_functions::Flow;
use bunraku_model::{Name, Value, error};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smol_str::SmolStr;

use super::query::Indexes;
use super::{End, Override, Query, Resources, TypeId};
use crate::frames::CodeSpan;
use crate::ids::{ResourceId, ScopeId};

/// With this many collectors for one type, indexing its resources is cheaper than each searching.
const INDEX_FROM: usize = 12;

/// The position of a collector. A collector expression has one of these as its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CollectorId(pub(super) usize);

impl CollectorId {
    /// The value of the collector's expression.
    pub(crate) fn to_value(self) -> Value {
        Value::runtime("Collector", Arc::new(self))
    }
}

/// All collectors of a compile, in the order in which they run.
#[derive(Default)]
pub(crate) struct Collectors<'e> {
    pub(super) all: Vec<Collector<'e>>,
    indexes: Indexes,
    counts: FxHashMap<TypeId, usize>,
}

pub(super) struct Collector<'e> {
    /// What it looks for, unless it is a `realize`, or is running.
    search: Option<Box<QuerySearch<'e>>>,
    /// The types and titles that `realize` has yet to find.
    wanted: Vec<(Name, SmolStr)>,
    site: Option<CodeSpan<'e>>,
    /// What it has found, in that order.
    pub(super) collected: IndexSet<ResourceId, FxBuildHasher>,
    /// What stands for it on the left of an arrow if it finds nothing: what stood on its left.
    pub(super) stand_in: Vec<End>,
}

/// What a collector expression looks for, and does with what it finds.
pub(crate) struct QuerySearch<'e> {
    pub(crate) type_id: TypeId,
    pub(crate) query: Query,
    /// The same query for PuppetDB, whose rules are others.
    pub(crate) stored_condition: Option<Value>,
    pub(crate) scope: ScopeId,
    pub(crate) exported: bool,
    pub(crate) change: Option<Override<'e>>,
    /// How many of the type's changes it has seen, or `None` before its first run.
    seen: Option<usize>,
}

impl<'e> QuerySearch<'e> {
    pub(crate) fn new(
        type_id: TypeId,
        query: Query,
        scope: ScopeId,
        exported: bool,
        change: Option<Override<'e>>,
    ) -> Self {
        QuerySearch { type_id, query, scope, exported, change, stored_condition: None, seen: None }
    }

    pub(crate) fn has_run(&self) -> bool {
        self.seen.is_some()
    }
}

impl<'e> Collectors<'e> {
    /// Adds a collector expression.
    pub(crate) fn add_search(
        &mut self,
        search: QuerySearch<'e>,
        site: Option<CodeSpan<'e>>,
    ) -> CollectorId {
        *self.counts.entry(search.type_id).or_default() += 1;
        self.add(Some(Box::new(search)), Vec::new(), site)
    }

    /// Adds a call of `realize`.
    pub(crate) fn add_wanted(&mut self, wanted: Vec<(Name, SmolStr)>, site: Option<CodeSpan<'e>>) {
        self.add(None, wanted, site);
    }

    fn add(
        &mut self,
        search: Option<Box<QuerySearch<'e>>>,
        wanted: Vec<(Name, SmolStr)>,
        site: Option<CodeSpan<'e>>,
    ) -> CollectorId {
        let (collected, stand_in) = Default::default();
        self.all.push(Collector { search, wanted, site, collected, stand_in });
        CollectorId(self.all.len() - 1)
    }

    /// The collectors that there are now, in order.
    pub(crate) fn ids(&self) -> impl Iterator<Item = CollectorId> + use<> {
        (0..self.all.len()).map(CollectorId)
    }

    pub(crate) fn site(&self, id: CollectorId) -> Option<CodeSpan<'e>> {
        self.all[id.0].site
    }

    /// Lends out the search of a collector while it runs. A `realize` has none.
    pub(crate) fn take_search(&mut self, id: CollectorId) -> Option<Box<QuerySearch<'e>>> {
        self.all[id.0].search.take()
    }

    pub(crate) fn return_search(&mut self, id: CollectorId, search: Box<QuerySearch<'e>>) {
        self.all[id.0].search = Some(search);
    }

    /// The types and titles that a `realize` has yet to find.
    pub(crate) fn wanted(&mut self, id: CollectorId) -> &mut Vec<(Name, SmolStr)> {
        &mut self.all[id.0].wanted
    }

    /// Notes what a collector has found, and leaves in `found` what it had not found before.
    pub(crate) fn keep_new(&mut self, id: CollectorId, found: &mut Vec<ResourceId>) {
        found.retain(|&resource| self.all[id.0].collected.insert(resource));
    }

    /// The resources that match, among those that are new or have changed since the last run.
    pub(crate) fn changed_matches(
        &mut self,
        resources: &Resources,
        search: &mut QuerySearch<'e>,
    ) -> Vec<ResourceId> {
        let type_id = search.type_id;
        let changes = &resources[type_id].changes;
        let start = search.seen.replace(changes.len()).unwrap_or(0);
        if start == changes.len() {
            return Vec::new();
        }
        let mut candidates = None;
        if self.counts[&type_id] >= INDEX_FROM {
            self.indexes.update(resources, type_id, &search.query);
            candidates = self.indexes.candidates(type_id, &search.query, start);
        }
        let is_match = |&id: &ResourceId| {
            !resources[id].is_removed
                && (!search.exported || resources[id].exported)
                && search.query.holds(&(resources, id))
        };
        let mut found: Vec<_> = match candidates {
            Some(lists) => lists
                .into_iter()
                .flatten()
                .map(|&position| changes[position])
                .filter(is_match)
                .collect(),
            None => changes[start..].iter().copied().filter(is_match).collect(),
        };
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Fails if `realize` was given a resource that was never declared.
    pub(crate) fn check_all_realized(&self) -> Flow<()> {
        for collector in &self.all {
            if let Some((type_name, title)) = collector.wanted.first() {
                let mut error =
                    error!(UnknownResource, "{type_name}[{title}] is realized, but never declared");
                error.place = collector.site.map(CodeSpan::place);
                return Err(error.into());
            }
        }
        Ok(())
    }
}
