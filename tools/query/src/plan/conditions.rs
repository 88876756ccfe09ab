//! Conditions that are made of others, and subqueries, which are answered on the spot.

use std::mem;

use bunraku_model::{Result, Value};
use bunraku_primitives::with_stack;

use super::Planner;
use super::comparisons::{Comparison, OPERATORS};
use crate::entity::{Entity, Field, Kind};
use crate::filter::{Filter, Set, Test};
use crate::jsonb;
use crate::parse::Term;
use crate::select::{Output, Select};

impl Planner<'_> {
    /// `None` for a condition that PuppetDB leaves out, such as `node_state = "any"`.
    pub(super) fn condition(
        &mut self,
        entity: Entity,
        term: &Term,
        is_negated: bool,
    ) -> Result<Option<Filter>> {
        let Some((operator, operands)) = term.as_call() else {
            return Err(self.bad(term, "a condition is a list that starts with an operator"));
        };
        let mut part = |part, is_negated| with_stack(|| self.condition(entity, part, is_negated));
        Ok(match (operator, operands) {
            ("and" | "or", [_, ..]) => {
                let parts = operands.iter().filter_map(|term| part(term, false).transpose());
                let mut parts = parts.collect::<Result<Vec<_>>>()?;
                parts.sort_by_key(Filter::cost);
                let join = if operator == "and" { Filter::All } else { Filter::Any };
                (!parts.is_empty()).then(|| join(parts))
            }
            ("not", [inner]) => part(inner, true)?.map(|inner| Filter::Not(Box::new(inner))),
            ("subquery", [other, condition @ ..]) if condition.len() < 2 => {
                Some(self.implicit(entity, other, condition.first(), term)?)
            }
            ("in", [fields, query]) if !matches!(query.as_call(), Some(("array", _))) => {
                Some(self.explicit(entity, fields, query)?)
            }
            (_, [left, right]) if OPERATORS.contains(&operator) => self.comparison(
                entity,
                Comparison { whole: term, operator, left, right, is_negated },
            )?,
            _ if ["and", "or", "not", "subquery"].contains(&operator)
                || OPERATORS.contains(&operator) =>
            {
                return Err(
                    self.bad(term, format!("'{operator}' has the wrong number of operands"))
                );
            }
            _ => return Err(self.bad(term, format!("there is no operator '{operator}'"))),
        })
    }

    /// `other { condition }`
    fn implicit(
        &mut self,
        entity: Entity,
        other: &Term,
        condition: Option<&Term>,
        term: &Term,
    ) -> Result<Filter> {
        let inner = self.entity(other.as_str().unwrap_or_default(), other)?;
        let Some(join) = entity.join(inner) else {
            let (outer, inner) = (entity.name(), inner.name());
            let error = self.bad(other, format!("'{outer}' has no implicit subquery of '{inner}'"));
            return Err(
                error.hint(format!("name the fields, as in `FIELD in {inner}[FIELD] {{ … }}`"))
            );
        };
        let fields = join.iter().map(|(here, _)| Field::from(*here)).collect();
        self.within(fields, term, |planner| {
            let outputs = join.iter().map(|(_, it)| (it.name.into(), Output::Field((*it).into())));
            Ok(Select { outputs: outputs.collect(), ..planner.select(inner, condition)? })
        })
    }

    /// `fields in query`
    fn explicit(&mut self, entity: Entity, fields: &Term, query: &Term) -> Result<Filter> {
        let fields = fields.items().iter().map(|field| self.field(entity, field));
        let fields = fields.collect::<Result<Vec<_>>>()?;
        let has_extract =
            |rest: &[Term]| matches!(rest.get(1).and_then(Term::as_call), Some(("extract", _)));
        self.within(fields, query, |planner| match query.as_call() {
            Some(("from", rest)) if has_extract(rest) => planner.query(query),
            Some(("extract", [shown, source, grouping @ ..]))
                if let Some((name, condition @ ([] | [_]))) = source.as_call()
                    && let Some(name) = name.strip_prefix("select_") =>
            {
                let inner = planner.entity(name, source)?;
                if let (Entity::Facts, Some("certname"), [condition]) =
                    (inner, shown.as_str(), condition)
                    && let Some((name, comparison)) = one_fact(condition)
                {
                    return planner.nodes_with_fact(name, comparison);
                }
                let mut select = planner.select(inner, condition.first())?;
                planner.extract(&mut select, shown, grouping)?;
                Ok(select)
            }
            _ => Err(planner.bad(query, "`in` needs a list, or a subquery that names its fields")),
        })
    }

    /// The condition that `fields` have the values of a row of the subquery which `plan` makes.
    pub(super) fn within(
        &mut self,
        mut fields: Vec<Field>,
        term: &Term,
        plan: impl FnOnce(&mut Planner) -> Result<Select>,
    ) -> Result<Filter> {
        let database = self.database;
        let key = format!("{fields:?}{}", &self.source.text()[term.span.clone()]);
        let set = database.subqueries.get(key, || {
            let outer = mem::take(&mut self.reads_catalogs);
            let select = with_stack(|| plan(self))?;
            if fields.is_empty() || select.outputs.len() < fields.len() {
                return Err(self.bad(term, "the subquery must give a value for each field"));
            }
            let (rows, _) = database.read(select.entity, self.facts, |cells| select.run(cells))?;
            let is_of_catalogs = mem::replace(&mut self.reads_catalogs, outer);
            let mut set = Set { is_of_catalogs, ..Set::default() };
            for row in rows {
                let values =
                    row.iter().zip(&fields).map(|(value, field)| match field.column.kind {
                        Kind::Text => jsonb::text(value.as_ref()?).map(Value::from),
                        _ => value.as_ref().map(jsonb::normal),
                    });
                match values.collect::<Option<Vec<_>>>() {
                    Some(mut one) if one.len() == 1 => set.values.extend(one.pop()),
                    Some(several) => set.values.extend([several.into()]),
                    None => set.has_null = true,
                }
            }
            Ok(set)
        })?;
        self.reads_catalogs |= set.is_of_catalogs;
        Ok(match fields.len() {
            1 => Filter::Test(fields.remove(0), Test::In(set)),
            _ => Filter::Within(fields, set),
        })
    }

    /// The names of the nodes that have a fact whose value meets a comparison.
    ///
    /// PuppetDB asks this of the inventory, so the name is a dotted path.
    pub(super) fn nodes_with_fact(&mut self, name: &str, comparison: Comparison) -> Result<Select> {
        let field =
            self.field_named(Entity::Inventory, &format!("facts.{name}"), comparison.left)?;
        let filter = self.compare(Entity::Inventory, field, comparison)?;
        // The inventory's first column is the node's name.
        let mut select = Select { filter, ..self.select(Entity::Inventory, None)? };
        select.outputs.truncate(1);
        Ok(select)
    }
}

/// The parts of `["and", ["=", "name", name], [operator, "value", scalar]]`.
fn one_fact(condition: &Term) -> Option<(&str, Comparison<'_>)> {
    let ("and", [name, value]) = condition.as_call()? else { return None };
    let (("=", [column, name]), (operator, [left, right])) = (name.as_call()?, value.as_call()?)
    else {
        return None;
    };
    let fits = (column.as_str(), left.as_str()) == (Some("name"), Some("value"))
        && OPERATORS.contains(&operator)
        && right.as_list().is_none();
    fits.then_some((
        name.as_str()?,
        Comparison { whole: value, operator, left, right, is_negated: false },
    ))
}
