//! Collectors and `realize`.

use std::mem;
use std::sync::Arc;

use bunraku_functions::Flow;
use bunraku_model::{DiagnosticCode, Name, Value, bail, error, program, warning};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smol_str::SmolStr;

use super::overrides::{Override, address};
use super::query::{Indexes, Query};
use super::relationships::End;
use super::{Implementation, ResourceId, TypeId};
use crate::compiler::scope::ScopeId;
use crate::compiler::{Compiler, Site};

/// With this many collectors for one type, indexing its resources is cheaper than each searching.
const INDEX_FROM: usize = 12;

/// The position of a collector. A collector expression has one of these as its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct CollectorId(pub(super) usize);

/// All collectors of a compile, in the order in which they run.
#[derive(Default)]
pub(crate) struct Collectors<'e> {
    pub(super) all: Vec<Collector<'e>>,
    indexes: Indexes,
    counts: FxHashMap<TypeId, usize>,
}

pub(super) struct Collector<'e> {
    search: Search<'e>,
    site: Option<Site<'e>>,
    /// What it has found, in that order.
    pub(super) collected: IndexSet<ResourceId, FxBuildHasher>,
    /// What stands for it on the left of an arrow if it finds nothing: what stood on its left.
    pub(super) stand_in: Vec<End>,
}

enum Search<'e> {
    /// `realize`, with the types and titles that it has yet to find.
    Fixed(Vec<(Name, SmolStr)>),
    Query(Box<QuerySearch<'e>>),
}

pub(super) struct QuerySearch<'e> {
    pub(super) type_id: TypeId,
    pub(super) query: Query,
    /// The same query for PuppetDB, whose rules are others.
    pub(super) stored_condition: Option<Value>,
    pub(super) scope: ScopeId,
    exported: bool,
    change: Option<Override<'e>>,
    /// How many of the type's changes it has seen, or `None` before its first run.
    seen: Option<usize>,
}

impl<'e> Compiler<'e> {
    /// Evaluates a collector expression. The search runs after the code around it.
    pub(crate) fn add_collector(&mut self, collector: &'e program::Collector) -> Flow {
        if collector.exported && !self.has_stored_configs() {
            self.warn_of_no_stored_configs();
        }
        let type_name = match self.semantics.relative_names {
            true => self.relative_name(program::DefinitionKind::Define, &collector.type_name)?,
            false => collector.type_name,
        };
        let Some(type_id) = self.find_type(type_name)? else {
            let mut error = self.unknown_type(collector.type_name);
            error.code = DiagnosticCode::BadCollector;
            return Err(error.into());
        };
        if let Implementation::Class | Implementation::Node = self.resources[type_id].implementation
        {
            bail!(BadCollector, "only resources can be collected, not classes or nodes");
        }
        let params = self.attributes(&collector.attributes)?;
        let change =
            Override { params, owner: self.scopes[self.scope].definition, site: self.site };
        let change = (!collector.attributes.is_empty()).then_some(change);
        let query = collector
            .query
            .as_ref()
            .map_or(Ok(Query::All(Vec::new())), |query| self.query(query))?;
        let is_stored = collector.exported && self.node.puppetdb.is_some();
        let condition = collector.query.as_ref().filter(|_| is_stored);
        let stored_condition = condition.map(|query| self.stored_condition(query)).transpose()?;
        *self.collectors.counts.entry(type_id).or_default() += 1;
        let search = QuerySearch {
            type_id,
            query,
            stored_condition,
            scope: self.scope,
            exported: collector.exported,
            change,
            seen: None,
        };
        Ok(Value::runtime(
            "Collector",
            Arc::new(self.push_collector(Search::Query(Box::new(search)))),
        ))
    }

    /// `realize`.
    pub(crate) fn realize_later(&mut self, references: impl Iterator<Item = (Name, SmolStr)>) {
        self.push_collector(Search::Fixed(references.collect()));
    }

    fn push_collector(&mut self, search: Search<'e>) -> CollectorId {
        let site = self.current_site();
        self.collectors.all.push(Collector {
            search,
            site,
            collected: Default::default(),
            stand_in: Vec::new(),
        });
        CollectorId(self.collectors.all.len() - 1)
    }

    pub(super) fn warn_of_no_stored_configs(&mut self) {
        let warning = warning!(
            NoStoreconfigs,
            "resources are neither exported nor collected without stored configs"
        );
        self.warn_once(
            warning.hint("give `--facts` a folder with the facts of a fleet to have them"),
        );
    }

    /// Runs every collector, and tells whether any found something new.
    pub(crate) fn run_collectors(&mut self) -> Flow<bool> {
        let mut found_any = false;
        for index in 0..self.collectors.all.len() {
            let mut search =
                mem::replace(&mut self.collectors.all[index].search, Search::Fixed(Vec::new()));
            found_any |= match &mut search {
                Search::Fixed(references) => self.realize_fixed(references)?,
                Search::Query(search) => self.collect(CollectorId(index), search)?,
            };
            self.collectors.all[index].search = search;
        }
        Ok(found_any)
    }

    fn realize_fixed(&mut self, references: &mut Vec<(Name, SmolStr)>) -> Flow<bool> {
        let wanted = references.len();
        for (type_name, title) in mem::take(references) {
            match self.find_resource(type_name, &title)? {
                Some(id) => self.make_real(id),
                None => references.push((type_name, title)),
            }
        }
        Ok(references.len() < wanted)
    }

    fn make_real(&mut self, id: ResourceId) {
        if mem::take(&mut self.resources[id].is_virtual) && !self.resources[id].evaluated {
            self.resources.pending.push(id);
        }
    }

    fn collect(&mut self, collector: CollectorId, search: &mut QuerySearch<'e>) -> Flow<bool> {
        if search.exported && !self.has_stored_configs() {
            return Ok(false);
        }
        let is_first_run = search.seen.is_none();
        let mut found = self.changed_matches(search);
        if !found.is_empty() {
            bunraku_primitives::allowance::check();
        }
        if search.exported && is_first_run {
            let site = self.collectors.all[collector.0].site;
            found.extend(
                self.import(search)
                    .map_err(|unwind| site.into_iter().fold(unwind, |u, s| u.at(s.place())))?,
            );
        }
        found.retain(|&id| self.collectors.all[collector.0].collected.insert(id));
        found.iter().for_each(|&id| self.make_real(id));
        if let Some(change) = search.change.as_ref().filter(|_| !found.is_empty()) {
            self.resources.privileged.insert(address(change.owner));
            // The defaults around the collector come along with its own attributes.
            let mut change = change.clone();
            self.apply_defaults(search.scope, search.type_id, &mut change.params)?;
            found.iter().try_for_each(|&id| self.apply_override(id, &change))?;
        }
        Ok(!found.is_empty())
    }

    /// The resources that match, among those that are new or have changed since the last run.
    fn changed_matches(&mut self, search: &mut QuerySearch<'e>) -> Vec<ResourceId> {
        let (type_id, resources, collectors) =
            (search.type_id, &self.resources, &mut self.collectors);
        let changes = &resources[type_id].changes;
        let start = search.seen.replace(changes.len()).unwrap_or(0);
        if start == changes.len() {
            return Vec::new();
        }
        let mut candidates = None;
        if collectors.counts[&type_id] >= INDEX_FROM {
            collectors.indexes.update(resources, type_id, &search.query);
            candidates = collectors.indexes.candidates(type_id, &search.query, start);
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
    pub(super) fn check_all_realized(&self) -> Flow<()> {
        for collector in &self.collectors.all {
            if let Search::Fixed(references) = &collector.search
                && let Some((type_name, title)) = references.first()
            {
                let mut error =
                    error!(UnknownResource, "{type_name}[{title}] is realized, but never declared");
                error.place = collector.site.map(Site::place);
                return Err(error.into());
            }
        }
        Ok(())
    }
}
