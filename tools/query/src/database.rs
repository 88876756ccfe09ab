//! Asking a fleet's facts and catalogs.

use std::sync::Arc;
use std::time::SystemTime;

use bunraku_model::{Result, Source, Value};
use jiff::Timestamp;
use smol_str::SmolStr;

use crate::cache::Cache;
use crate::entity::Entity;
use crate::filter::Set;
use crate::plan::Planner;
use crate::select::Values;
use crate::store::{Cells, Factsets, StoredCatalog, Tables};
use crate::{hash_order, parse};

/// What PuppetDB would hold at one moment. It never changes, and threads can share it.
pub struct Database {
    catalogs: Tables,
    facts: Cache<(), Arc<Factsets>>,
    now: Timestamp,
    pub(crate) subqueries: Cache<String, Set>,
    /// The path of every part of any node's facts.
    pub(crate) fact_paths: Cache<(), Vec<Vec<SmolStr>>>,
}

/// The result of a query.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Answer {
    /// An array with a hash for each row.
    pub rows: Value,
    /// Whether other catalogs could give other rows. If not, only facts were read.
    pub depends_on_catalogs: bool,
    /// The nodes from whose catalogs the rows take values, sorted.
    pub sources: Vec<SmolStr>,
}

/// Fetches the facts of the fleet.
pub(crate) type LoadFacts<'a> = &'a dyn Fn() -> Result<Arc<Factsets>>;

impl Database {
    /// A database of these catalogs, in which everything was stored at the time `now`.
    pub fn new(catalogs: impl IntoIterator<Item = StoredCatalog>, now: SystemTime) -> Database {
        Database {
            catalogs: Tables::new(catalogs.into_iter().map(|catalog| catalog.0)),
            facts: Cache::default(),
            now: Timestamp::try_from(now).unwrap_or_default(),
            subqueries: Cache::default(),
            fact_paths: Cache::default(),
        }
    }

    /// Answers PQL, or an AST in JSON. An error has its place in `query`.
    ///
    /// `facts` is called by the first query that needs any, and its result serves the later ones.
    pub fn answer(&self, query: &str, facts: &dyn Fn() -> Result<Arc<Factsets>>) -> Result<Answer> {
        let source = Source::inline(query);
        let term = parse::parse(&source)?;
        let mut planner = Planner { database: self, facts, source: &source, reads_catalogs: false };
        let select = planner.query(&term)?;
        let (rows, sources) = self.read(select.entity, facts, |cells| {
            let (rows, nodes) = select.run(cells).map_err(|error| planner.mark(error, &term))?;
            let nodes = nodes.into_iter().filter(|_| select.entity.is_of_catalogs());
            Ok((rows, nodes.map(|node| cells.store.nodes[node].name.clone()).collect()))
        })?;

        let mut keys: Vec<_> = select.outputs.iter().map(|(key, _)| key).enumerate().collect();
        if keys.len() > hash_order::MOST_ORDERED_KEYS {
            keys.sort_by_key(|(_, key)| hash_order::of_key(key));
        }
        let row = |mut values: Values| -> Value {
            let entry = |&(at, key): &(usize, &SmolStr)| {
                (Value::from(key.clone()), values[at].take().unwrap_or_default())
            };
            keys.iter().map(entry).collect()
        };
        let rows = rows.into_iter().map(row).collect();
        Ok(Answer { rows, depends_on_catalogs: planner.reads_catalogs, sources })
    }

    /// Does `work` with the store that holds an entity's rows.
    pub(crate) fn read<T>(
        &self,
        entity: Entity,
        facts: LoadFacts,
        work: impl FnOnce(&Cells) -> Result<T>,
    ) -> Result<T> {
        match entity.is_of_catalogs() {
            true => work(&Cells::new(&self.catalogs, self.now)),
            false => work(&Cells::new(&self.facts.get((), facts)?.0, self.now)),
        }
    }
}
