//! From the rows that meet a condition to the rows of an answer: grouping, order and paging.

use std::cmp::Ordering;

use bunraku_model::{Result, Value};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smol_str::SmolStr;

use crate::entity::{Entity, Field, Kind};
use crate::filter::Filter;
use crate::functions::{Aggregate, as_number};
use crate::store::{Cells, Row};
use crate::to_char::to_char;
use crate::{index, jsonb};

/// A query, or a subquery, whose own subqueries have been answered.
pub(crate) struct Select {
    pub(crate) entity: Entity,
    pub(crate) filter: Filter,
    /// The key and the content of each column of the result.
    pub(crate) outputs: Vec<(SmolStr, Output)>,
    /// `None` if each row stands for itself.
    pub(crate) group_by: Option<Vec<Output>>,
    /// What to sort by, and whether downwards.
    pub(crate) order_by: Vec<(Output, bool)>,
    pub(crate) offset: usize,
    pub(crate) limit: usize,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Output {
    Field(Field),
    ToString(Field, SmolStr),
    /// With no field, it counts the rows.
    Aggregate(Aggregate, Option<Field>),
}

/// A row of a result, in which `None` is NULL.
pub(crate) type Values = Vec<Option<Value>>;

impl Select {
    /// The result, and the positions of the nodes whose rows went into it.
    pub(crate) fn run(&self, cells: &Cells) -> Result<(Vec<Values>, Vec<usize>)> {
        let rows = index::find(cells, self.entity, &self.filter)?;
        let mut grouped = IndexMap::<Values, Vec<Row>, FxBuildHasher>::default();
        let groups: Vec<&[Row]> = match &self.group_by {
            None => rows.chunks(1).collect(),
            Some(keys) if keys.is_empty() => vec![&rows],
            Some(keys) => {
                for row in rows.chunks(1) {
                    let key = |key: &Output| Ok(key.of(cells, row)?.as_ref().map(jsonb::normal));
                    let key = keys.iter().map(key).collect::<Result<_>>()?;
                    grouped.entry(key).or_default().extend_from_slice(row);
                }
                grouped.values().map(Vec::as_slice).collect()
            }
        };
        let mut keyed = Vec::with_capacity(groups.len());
        for group in groups {
            let key = self.order_by.iter().map(|(output, _)| output.of(cells, group));
            keyed.push((key.collect::<Result<Values>>()?, group));
        }
        keyed.sort_by(|(left, _), (right, _)| self.compare(left, right));

        let (mut result, mut nodes) = (Vec::new(), Vec::new());
        for (_, group) in keyed.into_iter().skip(self.offset).take(self.limit) {
            let values = self.outputs.iter().map(|(_, output)| output.of(cells, group));
            result.push(values.collect::<Result<_>>()?);
            nodes.extend(group.iter().map(|row| row.node));
        }
        nodes.sort_unstable();
        nodes.dedup();
        Ok((result, nodes))
    }

    fn compare(&self, left: &Values, right: &Values) -> Ordering {
        let pairs = self.order_by.iter().zip(left.iter().zip(right));
        let mut orders = pairs.map(|((output, descends), pair)| {
            let order = match (pair, output.kind()) {
                ((Some(left), Some(right)), Kind::Tags | Kind::Path) => {
                    left.items().iter().map(jsonb::text).cmp(right.items().iter().map(jsonb::text))
                }
                ((Some(left), Some(right)), _) => jsonb::compare(left, right),
                ((left, right), _) => left.is_none().cmp(&right.is_none()),
            };
            if *descends { order.reverse() } else { order }
        });
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }
}

impl Output {
    fn kind(&self) -> Kind {
        if let Output::Field(field) = self { field.column.kind } else { Kind::Json }
    }

    /// Its value for a group of rows. Only that of an aggregate can be empty.
    fn of(&self, cells: &Cells, group: &[Row]) -> Result<Option<Value>> {
        match self {
            Output::Field(field) => cells.get(&group[0], field),
            Output::ToString(field, format) => {
                cells.get(&group[0], field)?.map(|value| to_char(&value, format)).transpose()
            }
            Output::Aggregate(_, None) => Ok(Some(group.len().into())),
            Output::Aggregate(function, Some(field)) => {
                let mut values = Vec::with_capacity(group.len());
                for row in group {
                    values.extend(match cells.get(row, field)? {
                        Some(value) if field.column.kind == Kind::Json => as_number(&value)?,
                        other => other,
                    });
                }
                Ok(function.apply(values))
            }
        }
    }
}
