//! The rows of each entity, fetched from the shelf a slice at a time.

use std::sync::{Arc, OnceLock};

use bunraku_model::value::Collection;
use bunraku_model::{Result, Value};
use bunraku_primitives::with_stack;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::codec::Reader;
use super::spool::Extent;
use super::{GroupKey, Shelf, Stored, edges};
use crate::cache::Cache;
use crate::entity::Entity;
use crate::index::Subset;
use crate::{hash_order, jsonb};

/// The facts or the catalogs of a fleet, in the order of the nodes' names.
pub(crate) struct Tables {
    pub(crate) nodes: Vec<Arc<Stored>>,
    tables: Cache<Slice, Table>,
}

/// A part of an entity that can be fetched without the rest.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Slice {
    pub(crate) entity: Entity,
    /// The type of a resource, or the name of the fact that has some contents.
    pub(crate) name: Option<Value>,
    pub(crate) exported: Option<bool>,
    /// The position of a node in the store.
    pub(crate) node: Option<usize>,
}

impl Slice {
    pub(crate) fn all(entity: Entity) -> Slice {
        Slice { entity, name: None, exported: None, node: None }
    }
}

pub(crate) struct Table {
    /// In the order of their nodes.
    pub(crate) rows: Vec<Row>,
    pub(crate) all: Arc<Subset>,
}

#[derive(Clone)]
pub(crate) struct Row {
    pub(crate) node: usize,
    pub(super) record: Arc<Record>,
}

/// What a row holds besides its node. Nodes that have the same share it.
#[derive(Default)]
pub(super) struct Record {
    pub(super) head: Box<[Value]>,
    place: Option<(Shelf, Extent)>,
    tail: OnceLock<Value>,
}

impl Row {
    pub(super) fn new(node: usize, head: impl Into<Box<[Value]>>) -> Row {
        Row { node, record: Arc::new(Record { head: head.into(), ..Record::default() }) }
    }

    /// The values on the shelf: that of a fact, or `[parameters, tags, file, line]`.
    pub(super) fn tail(&self) -> Result<&[Value]> {
        let Record { place: Some((shelf, extent)), tail, .. } = &*self.record else {
            return Ok(&[]);
        };
        if let Some(tail) = tail.get() {
            return Ok(tail.items());
        }
        let mut values = Reader(&shelf.get(*extent)?).value().items().to_vec();
        if let Some(Value::Array(tags)) = values.get_mut(1) {
            let order = |tag: &Value| tag.as_str().map(hash_order::of_tag);
            Collection::make_mut(tags).sort_by_cached_key(order);
        }
        Ok(tail.get_or_init(|| values.into()).items())
    }
}

impl Tables {
    pub(crate) fn new(nodes: impl Iterator<Item = Arc<Stored>>) -> Tables {
        let mut nodes: Vec<_> = nodes.collect();
        nodes.sort_by(|a, b| (&a.name, a.digest).cmp(&(&b.name, b.digest)));
        nodes.dedup_by(|a, b| a.name == b.name);
        Tables { nodes, tables: Cache::default() }
    }

    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.nodes.binary_search_by(|node| node.name.as_str().cmp(name)).ok()
    }

    pub(crate) fn table(&self, slice: &Slice) -> Result<Arc<Table>> {
        self.tables.get(slice.clone(), || {
            let rows = self.rows(slice)?;
            Ok(Table { all: Arc::new(Subset::new((0..rows.len() as u32).collect())), rows })
        })
    }

    fn rows(&self, slice: &Slice) -> Result<Vec<Row>> {
        let nodes = slice.node.map_or(0..self.nodes.len(), |node| node..node + 1);
        let empty = Arc::<Record>::default();
        let bare = |node| Row { node, record: empty.clone() };
        Ok(match slice.entity {
            Entity::Facts | Entity::Resources => self.listed(slice)?,
            Entity::FactContents => self.leaves(slice)?,
            Entity::FactPaths => self.paths()?,
            Entity::Edges => {
                nodes.map(|node| edges::of(self, node)).collect::<Result<Vec<_>>>()?.concat()
            }
            Entity::Environments => {
                let mut seen = IndexSet::<_, FxBuildHasher>::default();
                nodes.filter(|&node| seen.insert(&self.nodes[node].environment)).map(bare).collect()
            }
            _ => nodes.map(bare).collect(),
        })
    }

    /// Facts as `[name]`, or resources as `[title, type, exported]`.
    pub(super) fn listed(&self, slice: &Slice) -> Result<Vec<Row>> {
        let is_wanted = |key: GroupKey| {
            key.is_none_or(|(name, exported)| {
                slice.name.as_ref().is_none_or(|wanted| wanted.as_str() == Some(&name))
                    && slice.exported.is_none_or(|wanted| wanted == exported)
            })
        };
        let (mut rows, mut records) = (Vec::new(), FxHashMap::default());
        for node in slice.node.map_or(0..self.nodes.len(), |node| node..node + 1) {
            let Stored { shelf, groups, .. } = &*self.nodes[node];
            for group in groups.iter().filter(|group| is_wanted(group.key)) {
                let list = shelf.get(group.list)?;
                let mut list = Reader(&list);
                while !list.0.is_empty() {
                    let title = list.text();
                    let extent = Extent { start: list.number(), len: list.number() };
                    let identity = (Arc::as_ptr(&shelf.0), extent, group.key, title.clone());
                    let record = records.entry(identity).or_insert_with(|| {
                        let kind = group.key.map(|(name, exported)| [name.into(), exported.into()]);
                        let head = [title.into()].into_iter().chain(kind.into_iter().flatten());
                        let place = Some((shelf.clone(), extent));
                        Arc::new(Record { head: head.collect(), place, tail: OnceLock::new() })
                    });
                    rows.push(Row { node, record: record.clone() });
                }
            }
        }
        Ok(rows)
    }

    /// Calls `visit` with the node, path and value of every part of the facts in a slice.
    pub(crate) fn each_part(
        &self,
        slice: &Slice,
        visit: &mut dyn FnMut(usize, &[Value], &Value),
    ) -> Result<()> {
        fn walk(path: &mut Vec<Value>, value: &Value, visit: &mut dyn FnMut(&[Value], &Value)) {
            visit(path, value);
            let elements = value.as_array().into_iter().flatten().enumerate();
            let entries = value.as_hash().into_iter().flatten();
            let elements = elements.map(|(index, item)| (Value::from(index), item));
            for (key, part) in elements.chain(entries.map(|(key, part)| (key.clone(), part))) {
                path.push(key);
                with_stack(|| walk(path, part, visit));
                path.pop();
            }
        }
        for row in &self.table(&Slice { node: slice.node, ..Slice::all(Entity::Facts) })?.rows {
            let name = &row.record.head[0];
            if slice.name.as_ref().is_none_or(|wanted| wanted == name) {
                let visit = &mut |path: &[Value], part: &Value| visit(row.node, path, part);
                walk(&mut vec![name.clone()], &row.tail()?[0], visit);
            }
        }
        Ok(())
    }

    /// The contents of facts, as `[name, path, value]`.
    fn leaves(&self, slice: &Slice) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        self.each_part(slice, &mut |node, path, value| {
            if jsonb::is_scalar(value) {
                rows.push(Row::new(node, [path[0].clone(), path.to_vec().into(), value.clone()]));
            }
        })?;
        Ok(rows)
    }

    /// The paths of facts, as `[name, path, type, depth]`.
    fn paths(&self) -> Result<Vec<Row>> {
        let mut paths = IndexSet::<_, FxBuildHasher>::default();
        self.each_part(&Slice::all(Entity::Facts), &mut |_, path, value| {
            let type_name = match value {
                Value::Array(_) | Value::Hash(_) => return,
                Value::Int(_) | Value::BigInt(_) => "integer",
                Value::Float(_) => "float",
                _ => jsonb::type_of(value),
            };
            paths.insert((path.to_vec(), type_name));
        })?;
        let row = |(path, type_name): (Vec<Value>, &str)| {
            let (name, depth) = (path[0].clone(), path.len() - 1);
            Row::new(0, [name, path.into(), type_name.into(), depth.into()])
        };
        Ok(paths.into_iter().map(row).collect())
    }
}
