//! Conditions on rows, in SQL's logic: a comparison with what is not there is neither true nor false.

use std::cmp::Ordering;
use std::sync::Arc;

use bunraku_model::{Result, Value};
use bunraku_primitives::regex::Regex;
use bunraku_primitives::with_stack;
use rustc_hash::FxHashSet;

use crate::entity::{Field, Kind};
use crate::jsonb;
use crate::store::{Cells, Row};

pub(crate) enum Filter {
    /// With no parts it is true.
    All(Vec<Filter>),
    /// With no parts it is false.
    Any(Vec<Filter>),
    Not(Box<Filter>),
    /// Unknown if the field is missing.
    Test(Field, Test),
    /// Whether the field is there.
    Has(Field),
    /// The values of these fields, as an array, are in the set.
    Within(Vec<Field>, Arc<Set>),
}

pub(crate) enum Test {
    /// The value, or for tags one of them, is in the set.
    In(Arc<Set>),
    Contains(Value),
    /// Unlike the others, this tells `1` from `1.0`.
    Identical(Value),
    Compares(fn(Ordering) -> bool, Value),
    /// The text of the value, or of one of the tags, matches.
    Matches(Regex),
    /// Each element of a path matches its pattern, and is a number if so required.
    PathMatches(Vec<(Regex, Option<bool>)>),
    /// An object has a key that matches the first pattern, whose JSON matches the second.
    EntryMatches(Regex, Regex),
    IsOfType(Value),
}

/// A list in a query, or what a subquery found.
#[derive(Default)]
pub(crate) struct Set {
    /// In the form of [`jsonb::normal`].
    pub(crate) values: FxHashSet<Value>,
    /// Whether there was a NULL, which might be any value.
    pub(crate) has_null: bool,
    pub(crate) is_of_catalogs: bool,
}

impl Set {
    pub(crate) fn of(values: impl IntoIterator<Item = Value>) -> Arc<Set> {
        let values = values.into_iter().map(|value| jsonb::normal(&value)).collect();
        Arc::new(Set { values, ..Set::default() })
    }

    fn has(&self, value: &Value) -> Option<bool> {
        let is_there = self.values.contains(&jsonb::normal(value));
        (is_there || !self.has_null).then_some(is_there)
    }
}

impl Filter {
    /// A test that is false, and not unknown, if `required` is missing.
    pub(crate) fn guarded(required: Field, field: Field, test: Test) -> Filter {
        Filter::All(vec![Filter::Test(field, test), Filter::Has(required)])
    }

    /// `None` if it is unknown.
    pub(crate) fn holds(&self, cells: &Cells, row: &Row) -> Result<Option<bool>> {
        Ok(match self {
            Filter::All(parts) | Filter::Any(parts) => {
                let decisive = matches!(self, Filter::Any(_));
                let mut verdict = Some(!decisive);
                for part in parts {
                    match with_stack(|| part.holds(cells, row))? {
                        Some(value) if value == decisive => return Ok(Some(decisive)),
                        Some(_) => {}
                        None => verdict = None,
                    }
                }
                verdict
            }
            Filter::Not(inner) => with_stack(|| inner.holds(cells, row))?.map(|value| !value),
            Filter::Has(field) => Some(cells.get(row, field)?.is_some()),
            Filter::Test(field, test) => match (cells.get(row, field)?, test) {
                (None, Test::In(set)) if set.values.is_empty() && !set.has_null => Some(false),
                (None, _) => None,
                (Some(tags), _) if field.column.kind == Kind::Tags => {
                    Some(any(tags.items(), |tag| Ok(test.holds(tag)? == Some(true)))?)
                }
                (Some(value), _) => test.holds(&value)?,
            },
            Filter::Within(fields, set) => {
                let values = fields.iter().map(|field| cells.get(row, field));
                values.collect::<Result<Option<Value>>>()?.and_then(|values| set.has(&values))
            }
        })
    }
}

impl Test {
    fn holds(&self, value: &Value) -> Result<Option<bool>> {
        let matches = |pattern: &Regex, text: &str| -> Result<_> { Ok(pattern.is_match(text)?) };
        Ok(Some(match self {
            Test::In(set) => return Ok(set.has(value)),
            Test::Contains(part) => jsonb::contains(value, part),
            Test::Identical(other) => value == other,
            Test::Compares(accepts, other) => accepts(jsonb::compare(value, other)),
            Test::IsOfType(name) => name.as_str() == Some(jsonb::type_of(value)),
            Test::Matches(pattern) => match jsonb::text(value) {
                Some(text) => matches(pattern, &text)?,
                None => return Ok(None),
            },
            Test::PathMatches(patterns) => {
                let differs = |(element, (pattern, is_number)): (&Value, &(_, Option<bool>))| {
                    Ok(is_number.is_some_and(|wanted| wanted != element.as_int().is_some())
                        || !matches(pattern, &element.to_string())?)
                };
                let path = value.items();
                path.len() == patterns.len() && !any(path.iter().zip(patterns), differs)?
            }
            Test::EntryMatches(name, content) => {
                any(value.as_hash().into_iter().flatten(), |(key, value)| {
                    Ok(matches(name, &jsonb::text(key).unwrap_or_default())?
                        && matches(content, &jsonb::serialized(value))?)
                })?
            }
        }))
    }
}

fn any<T>(items: impl IntoIterator<Item = T>, test: impl FnMut(T) -> Result<bool>) -> Result<bool> {
    items.into_iter().map(test).find(|result| !matches!(result, Ok(false))).unwrap_or(Ok(false))
}
