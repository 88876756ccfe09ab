//! What a query shows of its rows: fields, functions, groups, order and pages.

use bunraku_model::Result;
use smol_str::{SmolStr, format_smolstr};

use super::Planner;
use crate::entity::{Entity, Kind};
use crate::functions::Aggregate;
use crate::parse::Term;
use crate::parse::path::Step;
use crate::select::{Output, Select};

impl Planner<'_> {
    /// The fields of an `extract`, and its `group_by` if it has one.
    pub(super) fn extract(&self, select: &mut Select, fields: &Term, rest: &[Term]) -> Result<()> {
        let entity = select.entity;
        let output = |term| self.output(entity, term).map(|output| (term, output));
        let mut outputs = fields.items().iter().map(output).collect::<Result<Vec<_>>>()?;
        outputs.sort_by_key(|(_, (_, output))| matches!(output, Output::Field(_)));
        let is_aggregate = |output: &Output| matches!(output, Output::Aggregate(..));
        select.group_by = match rest {
            [] => outputs.iter().any(|(_, (_, output))| is_aggregate(output)).then(Vec::new),
            [clause] if let Some(("group_by", keys @ [_, ..])) = clause.as_call() => {
                let key = |term: &Term| {
                    // A function is known by its name alone.
                    let name = term.as_call().and_then(|(_, call)| call.first()).unwrap_or(term);
                    let shown = outputs.iter().find(|(_, (key, _))| name.as_str() == Some(key));
                    let key =
                        shown.map_or_else(|| self.output(entity, term), |it| Ok(it.1.clone()));
                    match key?.1 {
                        Output::Aggregate(..) => {
                            Err(self.bad(term, "rows cannot be grouped by this"))
                        }
                        key => Ok(key),
                    }
                };
                Some(keys.iter().map(key).collect::<Result<_>>()?)
            }
            [.., last] => return Err(self.bad(last, "only a group_by can follow the condition")),
        };
        if !outputs.is_empty() {
            select.outputs.clear();
        }
        for (term, (name, output)) in outputs {
            self.check_grouped(select, &output, term)?;
            let is_free = |key: &SmolStr| select.outputs.iter().all(|(taken, _)| taken != key);
            let numbered = (2..).map(|number| format_smolstr!("{name}_{number}"));
            let key = std::iter::once(name.clone()).chain(numbered).find(is_free);
            select.outputs.extend(key.map(|key| (key, output)));
        }
        Ok(())
    }

    fn check_grouped(&self, select: &Select, output: &Output, term: &Term) -> Result<()> {
        let Some(keys) = &select.group_by else { return Ok(()) };
        let is_key = match output {
            Output::Aggregate(..) => true,
            Output::Field(field) | Output::ToString(field, _) => {
                keys.contains(output) || keys.contains(&Output::Field(field.column.into()))
            }
        };
        if is_key { Ok(()) } else { Err(self.bad(term, "this field must be in `group by`")) }
    }

    fn output(&self, entity: Entity, term: &Term) -> Result<(SmolStr, Output)> {
        let Some(("function", [name, arguments @ ..])) = term.as_call() else {
            let field = self.field(entity, term)?;
            let has_pattern = field.steps.iter().any(|step| matches!(step, Step::Match(_)));
            if has_pattern || !entity.shown_columns().any(|column| column == field.column) {
                return Err(self.bad(term, "this field is only for conditions"));
            }
            return Ok((term.as_str().unwrap_or_default().into(), Output::Field(field)));
        };
        let field = arguments.first().map(|field| self.field(entity, field)).transpose()?;
        let kind = field.as_ref().map(|field| field.column.kind);
        let name = name.as_str().unwrap_or_default();
        let output = match (Aggregate::named(name), arguments.len(), kind) {
            (Some(function @ Aggregate::Count), 0 | 1, _)
            | (Some(function), 1, Some(Kind::Number | Kind::Json))
            | (
                Some(function @ (Aggregate::Min | Aggregate::Max)),
                1,
                Some(Kind::Text | Kind::Time),
            ) => Some(Output::Aggregate(function, field)),
            (None, 2, Some(Kind::Number | Kind::Time)) if name == "to_string" => field
                .zip(arguments[1].as_str())
                .map(|(it, format)| Output::ToString(it, format.into())),
            (None, ..) if name != "to_string" => {
                let error = self.bad(term, format!("there is no function '{name}'"));
                return Err(error.hint("there are count, sum, avg, min, max and to_string"));
            }
            _ => None,
        };
        let refusal = || self.bad(term, format!("'{name}' cannot take these arguments"));
        Ok((name.into(), output.ok_or_else(refusal)?))
    }

    /// `order_by`, `limit` and `offset`.
    pub(super) fn page(&self, select: &mut Select, clauses: &[Term]) -> Result<()> {
        let mut seen = Vec::new();
        for clause in clauses {
            let count = |term: &Term, least| {
                let count = term.value().as_int().filter(|count| *count >= least);
                let refusal =
                    || self.bad(term, format!("this must be an integer, {least} or more"));
                count.map(|count| count as usize).ok_or_else(refusal)
            };
            match clause.as_call() {
                Some((name, _)) if seen.contains(&name) => {
                    return Err(self.bad(clause, format!("a query can have only one '{name}'")));
                }
                Some(("limit", [limit])) => select.limit = count(limit, 1)?,
                Some(("offset", [offset])) => select.offset = count(offset, 0)?,
                Some(("order_by", [keys])) => {
                    let orderings = keys.items().iter().map(|key| self.ordering(select, key));
                    select.order_by = orderings.collect::<Result<_>>()?;
                }
                Some(("group_by", _)) => {
                    return Err(self.bad(clause, "`group by` needs a list of fields to show"));
                }
                _ => return Err(self.bad(clause, "order_by, limit or offset is needed here")),
            }
            seen.extend(clause.as_call().map(|(name, _)| name));
        }
        Ok(())
    }

    fn ordering(&self, select: &Select, term: &Term) -> Result<(Output, bool)> {
        let (key, descends) = match term.as_list() {
            None => (term, false),
            Some([key, way]) if let Some(way @ ("asc" | "desc")) = way.as_str() => {
                (key, way == "desc")
            }
            _ => return Err(self.bad(term, r#"this must be [field, "asc"] or [field, "desc"]"#)),
        };
        let output = match select.outputs.iter().find(|(name, _)| key.as_str() == Some(name)) {
            Some((_, output)) => output.clone(),
            None => self.output(select.entity, key)?.1,
        };
        self.check_grouped(select, &output, key)?;
        Ok((output, descends))
    }
}
