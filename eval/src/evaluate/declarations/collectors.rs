//! Evaluating collectors and their queries, and running them.

use std::mem;

use bunraku_functions::{Flow, Unwind};
use bunraku_model::program::{BinaryOp, DefinitionKind, Expr, ExprKind};
use bunraku_model::{DiagnosticCode, Name, bail, name, program, warning};
use bunraku_primitives::{allowance, with_stack};
use smol_str::{StrExt, ToSmolStr};

use crate::evaluate::Evaluator;
use crate::resources::{CollectorId, Implementation, Override, Query, QuerySearch};

impl<'e> Evaluator<'e> {
    /// Evaluates a collector expression. The search runs after the code around it.
    pub(in crate::evaluate) fn add_collector(&mut self, collector: &'e program::Collector) -> Flow {
        if collector.exported && !self.scopes.has_stored_configs() {
            self.warn_of_no_stored_configs();
        }
        let type_name = match self.semantics.relative_names {
            true => self.relative_name(DefinitionKind::Define, &collector.type_name)?,
            false => collector.type_name,
        };
        let Some(type_id) = self.find_type(type_name)? else {
            let mut error = self.definitions.unknown_type(collector.type_name);
            error.code = DiagnosticCode::BadCollector;
            return Err(error.into());
        };
        if let Implementation::Class | Implementation::Node = self.resources[type_id].implementation
        {
            bail!(BadCollector, "only resources can be collected, not classes or nodes");
        }
        let params = self.attributes(&collector.attributes)?;
        let change =
            Override { params, owner: self.scopes.here().definition, site: self.frames.site };
        let change = (!collector.attributes.is_empty()).then_some(change);
        let query = collector
            .query
            .as_ref()
            .map_or(Ok(Query::All(Vec::new())), |query| self.query(query))?;
        let is_stored = collector.exported && self.node.puppetdb.is_some();
        let condition = collector.query.as_ref().filter(|_| is_stored);
        let stored_condition = condition.map(|query| self.stored_condition(query)).transpose()?;

        let mut search =
            QuerySearch::new(type_id, query, self.scopes.current, collector.exported, change);
        search.stored_condition = stored_condition;
        Ok(self.collectors.add_search(search, self.frames.current_site()).to_value())
    }

    fn query(&mut self, expr: &'e Expr) -> Flow<Query> {
        let ExprKind::Binary(op, operands) = &expr.kind else {
            bail!(BadCollector, "a query must compare attributes with == or !=");
        };
        let [left, right] = &**operands;
        if let BinaryOp::And | BinaryOp::Or = op {
            // A chain of one operator becomes one list, so that a query is no deeper than its
            // brackets.
            let mut parts = match (op, with_stack(|| self.query(left))?) {
                (BinaryOp::And, Query::All(parts)) | (BinaryOp::Or, Query::Any(parts)) => parts,
                (_, single) => vec![single],
            };
            parts.push(self.query(right)?);
            return Ok(if *op == BinaryOp::And { Query::All(parts) } else { Query::Any(parts) });
        }
        let (attribute, value) = (Name::new(&self.eval(left)?.to_smolstr()), self.eval(right)?);
        match op {
            _ if self.semantics.text_values => {
                Ok(Query::exact(attribute, value, *op == BinaryOp::Equal))
            }
            BinaryOp::Equal if attribute == name!("tag") => {
                let tags = value.items();
                if tags.iter().any(|tag| tag.to_f64().is_some()) {
                    bail!(BadCollector, "a tag in a query must be a string, not a number");
                }
                Ok(Query::Tagged(
                    tags.iter().map(|tag| tag.to_smolstr().to_lowercase_smolstr()).collect(),
                ))
            }
            BinaryOp::Equal => Ok(Query::Equal(attribute, value)),
            _ => Ok(Query::NotEqual(attribute, value)),
        }
    }

    pub(super) fn warn_of_no_stored_configs(&mut self) {
        let warning = warning!(
            NoStoreconfigs,
            "resources are neither exported nor collected without stored configs"
        );
        self.warn_once(
            warning.hint("give `--facts` a folder with the facts of a fleet to have them"),
        );
    }

    /// Runs every collector, and tells whether any found something new.
    pub(in crate::evaluate) fn run_collectors(&mut self) -> Flow<bool> {
        let mut found_any = false;
        for id in self.collectors.ids() {
            found_any |= match self.collectors.take_search(id) {
                Some(mut search) => {
                    let found = self.collect(id, &mut search)?;
                    self.collectors.return_search(id, search);
                    found
                }
                None => self.realize_wanted(id)?,
            };
        }
        Ok(found_any)
    }

    fn realize_wanted(&mut self, collector: CollectorId) -> Flow<bool> {
        let wanted = mem::take(self.collectors.wanted(collector));
        let count = wanted.len();
        for (type_name, title) in wanted {
            match self.find_resource(type_name, &title)? {
                Some(id) => self.resources.make_real(id),
                None => self.collectors.wanted(collector).push((type_name, title)),
            }
        }
        Ok(self.collectors.wanted(collector).len() < count)
    }

    fn collect(&mut self, collector: CollectorId, search: &mut QuerySearch<'e>) -> Flow<bool> {
        if search.exported && !self.scopes.has_stored_configs() {
            return Ok(false);
        }
        let is_first_run = !search.has_run();
        let mut found = self.collectors.changed_matches(&self.resources, search);
        if search.exported && is_first_run {
            let site = self.collectors.site(collector);
            let place =
                |unwind| site.into_iter().fold(unwind, |it: Unwind, site| it.at(site.place()));
            found.extend(self.import(search).map_err(place)?);
        }
        self.collectors.keep_new(collector, &mut found);
        if found.is_empty() {
            return Ok(false);
        }
        allowance::check();
        found.iter().for_each(|&id| self.resources.make_real(id));
        if let Some(mut change) = search.change.clone() {
            self.resources.privilege(change.owner);
            // The defaults around the collector come along with its own attributes.
            if !self.semantics.late_defaults {
                self.apply_defaults(search.scope, search.type_id, &mut change.params)?;
            }
            found.iter().try_for_each(|&id| self.apply_override(id, &change))?;
        }
        Ok(true)
    }
}
