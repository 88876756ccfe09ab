//! Comparisons of a field with a value. What an operator means depends on the field's kind.

use std::cmp::Ordering;

use bunraku_model::{Result, Value};
use bunraku_primitives::regex::Regex;
use indexmap::IndexSet;
use jiff::tz::TimeZone;
use jiff::{Timestamp, civil};
use rustc_hash::FxBuildHasher;
use smol_str::{SmolStr, ToSmolStr, format_smolstr};

use super::Planner;
use crate::entity::{Column, Entity, Field, Kind, Origin};
use crate::filter::{Filter, Set, Test};
use crate::jsonb;
use crate::parse::path::Step;
use crate::parse::{Term, pattern};
use crate::store::{Cells, Slice};

pub(super) const OPERATORS: [&str; 9] = ["=", "<", "<=", ">", ">=", "~", "~>", "in", "null?"];

/// PuppetDB joins the elements of a fact's path with this.
const PATH_SEPARATOR: &str = "#~";

#[derive(Clone, Copy)]
pub(super) struct Comparison<'a> {
    pub(super) whole: &'a Term,
    pub(super) operator: &'a str,
    pub(super) left: &'a Term,
    pub(super) right: &'a Term,
    /// Whether it stands directly under `not`.
    pub(super) is_negated: bool,
}

impl Planner<'_> {
    /// Deals with the left sides that are not plain fields.
    pub(super) fn comparison(&mut self, entity: Entity, it: Comparison) -> Result<Option<Filter>> {
        let Comparison { operator, left, right, .. } = it;
        let value = right.value();
        let words: Option<Vec<_>> = left.items().iter().map(Term::as_str).collect();
        let named = |name| self.field_named(entity, name, left);
        let constant = |holds| if holds { Filter::All } else { Filter::Any }(Vec::new());
        Ok(Some(match (words.as_deref().unwrap_or_default(), operator) {
            (["type"], "=") if value.as_str() == Some("any") => return Ok(None),
            (["node", "active"], "=") => constant(value.is_truthy()),
            (["node_state"], "=") => match value.to_string().to_lowercase().as_str() {
                "any" => return Ok(None),
                state @ ("active" | "inactive") => constant(state == "active"),
                _ => return Err(self.bad(right, "a node's state is active, inactive or any")),
            },
            (["tag"], _) => {
                let mut lower = right.clone();
                lower.make_lower_case();
                self.compare(entity, named("tags")?, Comparison { right: &lower, ..it })?
            }
            (["parameter", name], "=") => {
                let field =
                    Field { steps: vec![Step::Key((*name).into())], ..named("parameters")? };
                Filter::guarded(field.clone(), field, Test::Identical(value))
            }
            (["parameter", name], "~") => {
                let [name, content] = [(*name).to_owned(), jsonb::serialized(&value)];
                let [name, content] = [self.pattern(&name, left)?, self.pattern(&content, right)?];
                Filter::Test(named("parameters")?, Test::EntryMatches(name, content))
            }
            (["fact", _], "<" | "<=" | ">" | ">=") if value.to_f64().is_none() => {
                return Err(self.bad(right, format!("'{operator}' needs a number here")));
            }
            (["fact", name], _) => {
                let (certname, it) = (named("certname")?, Comparison { is_negated: false, ..it });
                let plan = |planner: &mut Planner| planner.nodes_with_fact(name, it);
                self.within(vec![certname], it.whole, plan)?
            }
            (["function", "jsonb_typeof", name], "=") => {
                Filter::Test(named(name)?, Test::IsOfType(value))
            }
            _ => self.compare(entity, self.field(entity, left)?, it)?,
        }))
    }

    pub(super) fn compare(&self, entity: Entity, field: Field, it: Comparison) -> Result<Filter> {
        let Comparison { operator, left, right, .. } = it;
        let (value, Column { name, kind, .. }) = (right.value(), field.column);
        if field.steps.iter().any(|step| matches!(step, Step::Match(_))) {
            return self.compare_matching(field, it);
        }
        let unfit = || self.bad(right, format!("'{name}' cannot be compared with this"));
        let literal = |value: &Value| match (kind, value) {
            (Kind::Time, Value::String(text)) => time(text).ok_or_else(|| {
                self.bad(right, format!("'{text}' is not a time, such as 2030-01-31T12:00:00Z"))
            }),
            (Kind::Text | Kind::Tags, Value::String(_))
            | (Kind::Number, Value::Int(_) | Value::Float(_))
            | (Kind::Flag, Value::Bool(_))
            | (Kind::Path, Value::Array(_))
            | (Kind::Json | Kind::Document, _) => Ok(value.clone()),
            (Kind::Text, _) if operator == "in" => Ok(value.to_string().into()),
            _ => Err(unfit()),
        };
        let test = match (operator, kind) {
            (_, Kind::Children) => return Err(self.bad(left, "this field can only be shown")),
            ("=", _) if value.is_undef() => return Ok(is_null(field, true)),
            ("null?", _) => return Ok(is_null(field, value.as_bool().ok_or_else(unfit)?)),
            ("=", Kind::Document) if !has_index(&field) => return Ok(contains(field, value)),
            ("=", _) => Test::In(Set::of([literal(&value)?])),
            ("in", _) => match value.items() {
                [_, Value::Array(list)] => {
                    Test::In(Set::of(list.iter().map(literal).collect::<Result<Vec<_>>>()?))
                }
                _ => return Err(self.bad(right, "'array' needs one list")),
            },
            ("~", Kind::Text | Kind::Tags | Kind::Json) => {
                Test::Matches(self.pattern(value.as_str().ok_or_else(unfit)?, right)?)
            }
            ("~", Kind::Path) if entity == Entity::FactPaths => {
                Test::Matches(self.pattern(value.as_str().ok_or_else(unfit)?, right)?)
            }
            ("~", Kind::Document) if !field.steps.is_empty() => {
                Test::Matches(self.pattern(&jsonb::text(&value).ok_or_else(unfit)?, right)?)
            }
            ("~>", Kind::Path) => {
                let element = |element: &Value| {
                    let text = element.to_smolstr();
                    let is_number = is_digits(&text).then(|| element.as_int().is_some());
                    let whole = format_smolstr!("^(?:{text})$");
                    let text = if entity == Entity::FactPaths { whole } else { text };
                    Ok((self.pattern(&text, right)?, is_number))
                };
                Test::PathMatches(
                    literal(&value)?.items().iter().map(element).collect::<Result<_>>()?,
                )
            }
            ("<" | "<=" | ">" | ">=", Kind::Json) => {
                let (test, number) = (ordering(operator, value.clone()), "number".into());
                value.to_f64().ok_or_else(unfit)?;
                let tests = [Test::IsOfType(number), test];
                return Ok(Filter::All(tests.map(|test| Filter::Test(field.clone(), test)).into()));
            }
            ("<" | "<=" | ">" | ">=", Kind::Number | Kind::Time | Kind::Document) => {
                ordering(operator, literal(&value)?)
            }
            _ => {
                return Err(self.bad(left, format!("'{operator}' cannot be used on '{name}'")));
            }
        };
        // In these cases PuppetDB's SQL first asks whether there is anything to compare.
        Ok(match kind {
            Kind::Text if operator == "~" => Filter::guarded(field.clone(), field, test),
            Kind::Document if operator == "in" => Filter::guarded(field.clone(), field, test),
            Kind::Document if !it.is_negated => {
                let depth = usize::from(field.column.origin != Origin::Trusted);
                let steps = field.steps.iter().take(depth).cloned().collect();
                Filter::guarded(Field { steps, ..field.clone() }, field, test)
            }
            _ => Filter::Test(field, test),
        })
    }

    /// A field with `match("…")` stands for each path of any node's facts in which the pattern,
    /// with the keys around it, is found.
    fn compare_matching(&self, field: Field, it: Comparison) -> Result<Filter> {
        let facts = Entity::Inventory.column("facts");
        let (Some(column), Origin::AllFacts | Origin::Trusted, false) =
            (facts, field.column.origin, it.operator == "null?")
        else {
            return Ok(Filter::Test(field, Test::In(Set::of([]))));
        };
        let trusted = (field.column.origin == Origin::Trusted).then(|| "trusted".into());
        let texts = field.steps.iter().map(|step| match step {
            Step::Key(text) | Step::KeyOrIndex(text) | Step::Match(text) => text.clone(),
            Step::Index(index) => index.to_smolstr(),
        });
        let texts: Vec<_> = trusted.into_iter().chain(texts).collect();
        let pattern = self.pattern(&texts.join(PATH_SEPARATOR), it.left)?;
        let paths = self.database.fact_paths.get((), || {
            let mut paths = IndexSet::<Vec<SmolStr>, FxBuildHasher>::default();
            self.database.read(Entity::Facts, self.facts, |cells| {
                cells.store.each_part(&Slice::all(Entity::Facts), &mut |_, path, _| {
                    paths.insert(path.iter().map(Value::to_smolstr).collect());
                })
            })?;
            Ok(paths.into_iter().collect())
        })?;
        let mut fields = Vec::new();
        for path in paths.iter() {
            if pattern.is_match(&*path.join(PATH_SEPARATOR))? {
                fields.push(Field { column, steps: path.iter().cloned().map(Step::Key).collect() });
            }
        }
        let it = Comparison { is_negated: it.is_negated && fields.len() == 1, ..it };
        let parts = fields.into_iter().map(|field| self.compare(Entity::Inventory, field, it));
        parts.collect::<Result<_>>().map(Filter::Any)
    }

    fn pattern(&self, text: &str, term: &Term) -> Result<Regex> {
        pattern::compile(text).map_err(|error| self.mark(error, term))
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn has_index(field: &Field) -> bool {
    field.steps.iter().any(|step| matches!(step, Step::Index(_)))
}

/// `=` on a dotted path, which for an array or an object means "has all of".
fn contains(mut field: Field, value: Value) -> Filter {
    let mut has_digits = false;
    for step in &mut field.steps {
        if let Step::Key(key) = step
            && is_digits(key)
        {
            (*step, has_digits) = (Step::KeyOrIndex(key.clone()), true);
        }
    }
    match has_digits {
        true => Filter::Test(field, Test::In(Set::of([value]))),
        false => Filter::guarded(field.clone(), field, Test::Contains(value)),
    }
}

fn is_null(mut field: Field, wanted: bool) -> Filter {
    // PuppetDB drops the indexes of a path here.
    field.steps.retain(|step| !matches!(step, Step::Index(_)));
    let (filter, says_null) = match field.column.kind {
        Kind::Json | Kind::Document => (Filter::Test(field, Test::IsOfType("null".into())), true),
        _ => (Filter::Has(field), false),
    };
    if says_null == wanted { filter } else { Filter::Not(Box::new(filter)) }
}

fn ordering(operator: &str, value: Value) -> Test {
    let accepts = match operator {
        "<" => Ordering::is_lt,
        "<=" => Ordering::is_le,
        ">" => Ordering::is_gt,
        _ => Ordering::is_ge,
    };
    Test::Compares(accepts, value)
}

/// A time as rows have it. One without a zone is in UTC.
fn time(text: &str) -> Option<Value> {
    let in_utc = || TimeZone::UTC.to_timestamp(text.parse::<civil::DateTime>().ok()?).ok();
    text.parse::<Timestamp>().ok().or_else(in_utc).map(Cells::time)
}
