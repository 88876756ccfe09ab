//! The value of a field in a row.

use std::cell::OnceCell;
use std::sync::Arc;

use bunraku_model::{Result, Value};
use jiff::Timestamp;
use sha1::{Digest, Sha1};

use super::tables::Table;
use super::{Row, Slice, Tables};
use crate::entity::{Entity, Field, Kind, Origin};
use crate::jsonb;
use crate::parse::path::Step;

/// Reads the rows of one store.
pub(crate) struct Cells<'a> {
    pub(crate) store: &'a Tables,
    now: Timestamp,
    facts: OnceCell<Arc<Table>>,
}

impl<'a> Cells<'a> {
    pub(crate) fn new(store: &'a Tables, now: Timestamp) -> Cells<'a> {
        Cells { store, now, facts: OnceCell::new() }
    }

    /// A time as rows have it. Such texts sort as their times do.
    pub(crate) fn time(time: Timestamp) -> Value {
        format!("{time:.3}").into()
    }

    /// `None` is SQL's NULL, as for a path that leads nowhere. JSON's null is `undef`.
    pub(crate) fn get(&self, row: &Row, field: &Field) -> Result<Option<Value>> {
        let (start, steps) = match (field.column.origin, &field.steps[..]) {
            (Origin::AllFacts, [Step::Key(name) | Step::KeyOrIndex(name), steps @ ..]) => {
                (self.fact(row.node, name)?, steps)
            }
            (Origin::Trusted, steps) => (self.fact(row.node, "trusted")?, steps),
            (origin, steps) => {
                let value = self.whole(row, origin)?;
                ((field.column.kind == Kind::Json || !value.is_undef()).then_some(value), steps)
            }
        };
        Ok(start.and_then(|start| steps.iter().try_fold(&start, follow).cloned()))
    }

    fn whole(&self, row: &Row, origin: Origin) -> Result<Value> {
        let node = &self.store.nodes[row.node];
        let sha1 = |bytes: &[u8]| Value::from(hex::encode(Sha1::digest(bytes)));
        Ok(match origin {
            Origin::Certname => node.name.clone().into(),
            Origin::Environment => node.environment.clone().into(),
            Origin::Now => Cells::time(self.now),
            Origin::Version => self.now.as_second().to_string().into(),
            Origin::Producer => "bunraku".into(),
            Origin::Null | Origin::Trusted => Value::Undef,
            Origin::Head(at) => row.record.head[at].clone(),
            Origin::Tail(at) => row.tail()?[at].clone(),
            Origin::AllFacts => {
                let entry = |fact: &Row| Ok((fact.record.head[0].clone(), fact.tail()?[0].clone()));
                self.facts_of(row.node)?.iter().map(entry).collect::<Result<_>>()?
            }
            Origin::FactRows => self.children(row, "factsets", Entity::Facts, "name value")?,
            Origin::ResourceRows => {
                let columns = "resource type title tags exported file line parameters";
                self.children(row, "catalogs", Entity::Resources, columns)?
            }
            Origin::EdgeRows => {
                let columns = "source_type source_title target_type target_title relationship";
                self.children(row, "catalogs", Entity::Edges, columns)?
            }
            Origin::ResourceHash => {
                let identity = [&row.record.head[1], &row.record.head[0], &row.tail()?[0]];
                sha1(jsonb::serialized(&identity.into_iter().cloned().collect()).as_bytes())
            }
            Origin::NodeHash => sha1(&node.digest.to_le_bytes()),
            Origin::Uuid => {
                let hex = format!("{:032x}", node.digest);
                [0..8, 8..12, 12..16, 16..20, 20..32].map(|part| &hex[part]).join("-").into()
            }
        })
    }

    fn facts_of(&self, node: usize) -> Result<&[Row]> {
        let table = match self.facts.get() {
            Some(table) => table,
            None => {
                let table = self.store.table(&Slice::all(Entity::Facts))?;
                self.facts.get_or_init(|| table)
            }
        };
        let [start, end] = [node, node + 1].map(|at| table.rows.partition_point(|r| r.node < at));
        Ok(&table.rows[start..end])
    }

    fn fact(&self, node: usize, name: &str) -> Result<Option<Value>> {
        let facts = self.facts_of(node)?;
        let order = |fact: &Row| jsonb::key_order(fact.record.head[0].as_str().unwrap_or(""), name);
        facts.binary_search_by(order).ok().map(|at| Ok(facts[at].tail()?[0].clone())).transpose()
    }

    /// The rows that another entity has for this row's node, as `{data, href}`.
    fn children(&self, row: &Row, parent: &str, entity: Entity, columns: &str) -> Result<Value> {
        let columns: Vec<_> = columns.split(' ').filter_map(|name| entity.column(name)).collect();
        let child = |child: &Row| -> Result<Value> {
            let entry = |column: &crate::entity::Column| {
                Ok((Value::from(column.name), self.whole(child, column.origin)?))
            };
            columns.iter().map(entry).collect()
        };
        let table = self.store.table(&Slice { node: Some(row.node), ..Slice::all(entity) })?;
        let data = table.rows.iter().map(child).collect::<Result<Value>>()?;
        let node = &self.store.nodes[row.node].name;
        let href = format!("/pdb/query/v4/{parent}/{node}/{}", entity.name());
        Ok([("data".into(), data), ("href".into(), Value::from(href))].into_iter().collect())
    }
}

fn follow<'a>(value: &'a Value, step: &Step) -> Option<&'a Value> {
    match (value, step) {
        (Value::Hash(entries), Step::Key(key) | Step::KeyOrIndex(key)) => entries.get(key.as_str()),
        (Value::Array(items), Step::KeyOrIndex(key)) => items.get(key.parse::<usize>().ok()?),
        // PostgreSQL takes a scalar for an array of one.
        (Value::Hash(_), _) => None,
        (_, Step::Index(index)) => value.items().get(*index),
        _ => None,
    }
}
