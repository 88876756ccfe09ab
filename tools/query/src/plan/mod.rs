//! From the terms of a query to what is run. This is where a query is checked.

mod comparisons;
mod conditions;
mod outputs;

use std::sync::Arc;

use bunraku_model::{Diagnostic, Result, Source, error};

use crate::database::{Database, LoadFacts};
use crate::entity::{self, Entity, Field, Kind};
use crate::filter::Filter;
use crate::parse::{self, Term, path};
use crate::select::{Output, Select};

pub(crate) struct Planner<'a> {
    pub(crate) database: &'a Database,
    pub(crate) facts: LoadFacts<'a>,
    pub(crate) source: &'a Arc<Source>,
    /// Whether any part of the query so far is about catalogs.
    pub(crate) reads_catalogs: bool,
}

impl Planner<'_> {
    pub(crate) fn mark(&self, error: Diagnostic, term: &Term) -> Diagnostic {
        parse::mark(error, self.source, term.span.clone())
    }

    fn bad(&self, term: &Term, message: impl std::fmt::Display) -> Diagnostic {
        self.mark(error!(BadQuery, "{message}"), term)
    }

    /// `["from", entity, extract or condition, clauses…]`
    pub(crate) fn query(&mut self, term: &Term) -> Result<Select> {
        let Some(("from", [entity, rest @ ..])) = term.as_call() else {
            return Err(self.bad(term, r#"a query has the form ["from", entity, …]"#));
        };
        let entity = self.entity(entity.as_str().unwrap_or_default(), entity)?;
        let is_clause = |term: &Term| {
            matches!(term.as_call(), Some(("order_by" | "limit" | "offset" | "group_by", _)))
        };
        let (body, clauses) = match rest {
            [body, clauses @ ..] if !is_clause(body) => (Some(body), clauses),
            clauses => (None, clauses),
        };
        let mut select = match body.and_then(Term::as_call) {
            Some(("extract", [fields, rest @ ..])) => {
                let (condition, grouping) = match rest {
                    [condition, grouping @ ..] if !is_clause(condition) => {
                        (Some(condition), grouping)
                    }
                    grouping => (None, grouping),
                };
                let mut select = self.select(entity, condition)?;
                self.extract(&mut select, fields, grouping)?;
                select
            }
            _ => self.select(entity, body)?,
        };
        self.page(&mut select, clauses)?;
        Ok(select)
    }

    /// All columns of the rows that meet a condition.
    fn select(&mut self, entity: Entity, condition: Option<&Term>) -> Result<Select> {
        self.reads_catalogs |= entity.is_of_catalogs();
        let filter = match condition.filter(|condition| !condition.is_null()) {
            Some(condition) => self.condition(entity, condition, false)?,
            None => None,
        };
        let output = |column: entity::Column| (column.name.into(), Output::Field(column.into()));
        Ok(Select {
            entity,
            filter: filter.unwrap_or(Filter::All(Vec::new())),
            outputs: entity.shown_columns().map(output).collect(),
            group_by: None,
            order_by: Vec::new(),
            offset: 0,
            limit: usize::MAX,
        })
    }

    fn entity(&self, name: &str, term: &Term) -> Result<Entity> {
        let name = name.replace('-', "_");
        if entity::UNSUPPORTED.contains(&name.as_str()) {
            let error = error!(Unsupported, "a fleet has only facts and catalogs, and no {name}")
                .hint("write a stub for `puppetdb_query`, or for the function that calls it");
            return Err(self.mark(error, term));
        }
        Entity::named(&name).ok_or_else(|| {
            self.bad(term, format!("there is no entity '{name}'")).suggest(&name, Entity::names())
        })
    }

    fn field(&self, entity: Entity, term: &Term) -> Result<Field> {
        let name = term.as_str().ok_or_else(|| self.bad(term, "a field's name is needed here"))?;
        self.field_named(entity, name, term)
    }

    fn field_named(&self, entity: Entity, name: &str, term: &Term) -> Result<Field> {
        let field = path::parse(name).and_then(|(column, steps)| {
            let column = entity.column(column)?;
            (steps.is_empty() || column.kind == Kind::Document).then_some(Field { column, steps })
        });
        field.ok_or_else(|| {
            let names: Vec<_> = entity.columns().iter().map(|column| column.name).collect();
            self.bad(term, format!("'{}' has no field '{name}'", entity.name()))
                .suggest(name, &names)
                .hint(format!("its fields are {}", names.join(", ")))
        })
    }
}
