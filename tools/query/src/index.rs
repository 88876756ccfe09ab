//! Finding the rows that meet a condition without looking at all of them.
//!
//! An index splits some rows by the value of one field, and each part can be split again. Indexes
//! are built when first needed. They only narrow the search, and the condition decides.

use std::sync::Arc;

use bunraku_model::{Result, Value};
use bunraku_primitives::with_stack;
use rustc_hash::FxHashMap;

use crate::cache::Cache;
use crate::entity::{Entity, Field, Kind, Origin};
use crate::filter::{Filter, Set, Test};
use crate::jsonb;
use crate::store::{Cells, Row, Slice, Tables};

/// So few rows are quicker to test than to split.
const FEW: usize = 8;

/// Some rows of a table.
pub(crate) struct Subset {
    positions: Vec<u32>,
    indexes: Cache<Field, FxHashMap<Value, Arc<Subset>>>,
}

impl Subset {
    pub(crate) fn new(positions: Vec<u32>) -> Subset {
        Subset { positions, indexes: Cache::default() }
    }
}

/// The rows for which `filter` is true, in the order of their nodes.
pub(crate) fn find(cells: &Cells, entity: Entity, filter: &Filter) -> Result<Vec<Row>> {
    let mut found = Vec::new();
    for slice in slices(cells.store, entity, filter) {
        let table = cells.store.table(&slice)?;
        let subsets = Search { cells, rows: &table.rows }.narrow(&table.all, filter)?;
        let mut positions: Vec<_> = subsets.iter().flat_map(|subset| &subset.positions).collect();
        positions.sort_unstable();
        positions.dedup();
        for row in positions.into_iter().map(|&position| &table.rows[position as usize]) {
            if filter.holds(cells, row)? == Some(true) {
                found.push(row.clone());
            }
        }
    }
    found.sort_by_key(|row| row.node);
    Ok(found)
}

/// The parts of an entity outside of which `filter` is never true.
fn slices(store: &Tables, entity: Entity, filter: &Filter) -> Vec<Slice> {
    let (all, pinned) = (Slice::all(entity), |column| filter.pins(column));
    let (names, exported) = match entity {
        Entity::Resources => (pinned("type"), pinned("exported").filter(|flags| flags.len() == 1)),
        Entity::FactContents => {
            let firsts = |paths: Vec<Value>| {
                paths.iter().filter_map(|path| path.items().first().cloned()).collect()
            };
            (pinned("name").or_else(|| pinned("path").map(firsts)), None)
        }
        Entity::Edges => (None, None),
        _ => return vec![all],
    };
    let all = Slice { exported: exported.and_then(|flags| flags[0].as_bool()), ..all };
    let is_by_name = names.is_some();
    let Some(mut values) = names.or_else(|| pinned("certname")) else { return vec![all] };
    values.sort_by(jsonb::compare);
    values.dedup();
    let slice = |value: Value| match is_by_name {
        true => Some(Slice { name: Some(value), ..all.clone() }),
        false => Some(Slice { node: Some(store.position(value.as_str()?)?), ..all.clone() }),
    };
    values.into_iter().filter_map(slice).collect()
}

impl Filter {
    /// The only values of a column for which this can be true, if it says.
    fn pins(&self, column: &str) -> Option<Vec<Value>> {
        let of = |part: &Filter| with_stack(|| part.pins(column));
        match self {
            Filter::All(parts) => parts.iter().find_map(of),
            Filter::Any(parts) => Some(parts.iter().map(of).collect::<Option<Vec<_>>>()?.concat()),
            Filter::Test(field, Test::In(set)) if field.column.name == column => {
                Some(set.values.iter().cloned().collect())
            }
            _ => None,
        }
    }

    /// Which parts of an `and` to look at first: those with one value before those with many, and
    /// those whose field is in memory before those that fetch it from the shelf.
    pub(crate) fn cost(&self) -> usize {
        let Filter::Test(field, test) = self else {
            return match self {
                Filter::All(parts) => parts.first().map_or(0, Filter::cost),
                _ => 4,
            };
        };
        let in_memory = matches!(field.column.origin, Origin::Head(_) | Origin::Certname);
        match test {
            Test::In(set) if set.values.len() > FEW => 3,
            Test::In(_) | Test::Matches(_) if in_memory => 0,
            Test::In(_) | Test::Contains(_) | Test::Identical(_) => 1,
            _ => 4,
        }
    }
}

struct Search<'a> {
    cells: &'a Cells<'a>,
    rows: &'a [Row],
}

impl Search<'_> {
    /// Parts of `subset` that hold all its rows for which `filter` is true.
    fn narrow(&self, subset: &Arc<Subset>, filter: &Filter) -> Result<Vec<Arc<Subset>>> {
        let whole = || vec![subset.clone()];
        let narrow = |subset: &Arc<Subset>, part| with_stack(|| self.narrow(subset, part));
        let size = subset.positions.len();
        Ok(match filter {
            _ if size <= FEW => whole(),
            Filter::All(parts) => parts.iter().try_fold(whole(), |subsets, part| {
                let narrowed = subsets.iter().map(|subset| narrow(subset, part));
                narrowed.collect::<Result<Vec<_>>>().map(|all| all.concat())
            })?,
            Filter::Any(parts) => {
                let parts = parts.iter().map(|part| narrow(subset, part));
                let parts = parts.collect::<Result<Vec<_>>>()?.concat();
                let total: usize = parts.iter().map(|part| part.positions.len()).sum();
                if total < size { parts } else { whole() }
            }
            Filter::Test(field, Test::In(set)) if set.values.len() < size => {
                self.split(subset, field, set)?
            }
            Filter::Test(field, Test::Contains(value) | Test::Identical(value))
                if jsonb::is_scalar(value) =>
            {
                self.split(subset, field, &Set::of([value.clone()]))?
            }
            _ => whole(),
        })
    }

    fn split(&self, subset: &Subset, field: &Field, wanted: &Set) -> Result<Vec<Arc<Subset>>> {
        let index = subset.indexes.get(field.clone(), || {
            let mut parts = FxHashMap::<_, Vec<_>>::default();
            for &position in &subset.positions {
                let Some(value) = self.cells.get(&self.rows[position as usize], field)? else {
                    continue;
                };
                let is_many = field.column.kind == Kind::Tags;
                for key in if is_many { value.items() } else { std::slice::from_ref(&value) } {
                    parts.entry(jsonb::normal(key)).or_default().push(position);
                }
            }
            Ok(parts.into_iter().map(|(key, part)| (key, Arc::new(Subset::new(part)))).collect())
        })?;
        Ok(wanted.values.iter().filter_map(|value| index.get(value).cloned()).collect())
    }
}
