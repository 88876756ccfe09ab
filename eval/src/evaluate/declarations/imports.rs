//! A compile's dealings with PuppetDB: queries, other nodes' exports, and its own catalog.

use std::mem;

use bunraku_functions::Flow;
use bunraku_model::catalog::{Catalog, Edge, Kind, write_value};
use bunraku_model::program::{BinaryOp, Expr, ExprKind};
use bunraku_model::value::flatten;
use bunraku_model::{Diagnostic, Name, Value, bail, catalog, error, name};
use bunraku_primitives::with_stack;
use smol_str::{SmolStr, ToSmolStr};

use crate::evaluate::Evaluator;
use crate::ids::ResourceId;
use crate::puppetdb::Submission;
use crate::reads;
use crate::reads::Read;
use crate::resources::{Implementation, Param, QuerySearch, Resource};

fn list<const N: usize>(items: [Value; N]) -> Value {
    items.into_iter().collect()
}

impl<'e> Evaluator<'e> {
    /// The rows for a query, which is PQL or an AST.
    pub(in crate::evaluate) fn ask_puppetdb(&mut self, query: &Value) -> Flow {
        let Some(puppetdb) = &self.node.puppetdb else {
            let error = error!(Unsupported, "there is no PuppetDB to ask").hint(
                "give `--facts` a folder with the facts of a fleet, and leave storeconfigs on",
            );
            return Err(error.into());
        };
        let mut json = Vec::new();
        match query.as_bytes() {
            Some(text) => json.extend(text),
            None => write_value(&mut json, query),
        }
        let text = String::from_utf8_lossy(&json);
        let reply = puppetdb.query(&text);
        reads::note(Read::Query(&text), || reply.digest);
        self.functions.note_unwrapped(&reply.secrets);
        // The error belongs to the line that asks, and the query is shown beside it.
        let beside = |mut error: Diagnostic| match error.place.take() {
            Some(place) => error.label(place, "in the query"),
            None => error,
        };
        Ok(reply.rows.clone().map_err(beside)?.apart())
    }

    /// The query of an exported collector as a condition of the AST language.
    pub(super) fn stored_condition(&mut self, expr: &'e Expr) -> Flow {
        let ExprKind::Binary(op, operands) = &expr.kind else {
            bail!(BadCollector, "a query must compare attributes with == or !=");
        };
        let [left, right] = &**operands;
        if let BinaryOp::And | BinaryOp::Or = op {
            let word = Value::from(if *op == BinaryOp::And { "and" } else { "or" });
            let mut parts = match with_stack(|| self.stored_condition(left))? {
                chain if chain.items()[0] == word => chain.items().to_vec(),
                single => vec![word, single],
            };
            parts.push(with_stack(|| self.stored_condition(right))?);
            return Ok(parts.into());
        }
        let (attribute, value) = (self.eval(left)?.to_smolstr(), self.eval(right)?);
        let value = match value {
            Value::Type(_) => crate::resources::as_written(value)?,
            value => value,
        };
        let field = match &*attribute {
            "tag" if value.as_str().is_none() => {
                bail!(BadCollector, "PuppetDB takes one string as a tag, not {}", value.excerpt())
            }
            "tag" | "title" => attribute.into(),
            _ => list(["parameter".into(), attribute.into()]),
        };
        let test = list(["=".into(), field, value]);
        Ok(if *op == BinaryOp::Equal { test } else { list(["not".into(), test]) })
    }

    /// Declares the matching resources of other nodes, in the collector's scope.
    pub(super) fn import(&mut self, search: &QuerySearch<'e>) -> Flow<Vec<ResourceId>> {
        if self.node.puppetdb.is_none() {
            return Ok(Vec::new());
        }
        // The query does not name this node, so that one answer serves all that ask it.
        let type_name = self.resources[search.type_id].name;
        let is = |field: &str, value| list(["=".into(), field.into(), value]);
        let conditions = ["and".into(), is("type", type_name.into()), is("exported", true.into())];
        let conditions = conditions.into_iter().chain(search.stored_condition.clone()).collect();
        let fields = list(["certname", "title", "parameters"].map(Value::from));
        let extract = list(["extract".into(), fields, conditions]);
        let rows = self.ask_puppetdb(&list(["from".into(), "resources".into(), extract]))?;

        let mut imported = Vec::new();
        for row in rows.items().iter().filter_map(Value::as_hash) {
            let [node, title] = ["certname", "title"].map(|key| row[key].to_smolstr());
            if node == self.node.name {
                continue;
            }
            let Some(id) = self.find_of_type(search.type_id, &title)? else {
                let outer = mem::replace(&mut self.scopes.current, search.scope);
                let added = self.add_import(search, title, &row["parameters"]);
                self.scopes.current = outer;
                let id = added.map_err(|unwind| {
                    unwind.map_error(|error| error.hint(format!("'{node}' exports it")))
                })?;
                self.resources.set_exporter(id, node);
                imported.push(id);
                continue;
            };
            let error = match self.resources.exporter(id) {
                Some(first) if *first == node && self.resources[id].title == title => continue,
                Some(first) => error!(
                    DuplicateDeclaration,
                    "{type_name}[{title}] is exported by both '{first}' and '{node}'"
                ),
                None => error!(
                    DuplicateDeclaration,
                    "{type_name}[{title}] is exported by '{node}', and declared by '{}' itself",
                    self.node.name
                ),
            };
            let hint = "give exported resources titles that hold the name of their node";
            return Err(error.hint(hint).into());
        }
        Ok(imported)
    }

    fn add_import(
        &mut self,
        search: &QuerySearch<'e>,
        title: SmolStr,
        parameters: &Value,
    ) -> Flow<ResourceId> {
        let owner = self.scopes.here().definition;
        let param = |(name, value): (&Value, &Value)| {
            Param::new(Name::new(&name.to_smolstr()), value.clone().apart(), owner)
        };
        let (kind, definition) = match self.resources[search.type_id].implementation {
            Implementation::Defined(definition) => (Kind::DefinedType, Some(definition)),
            _ => (Kind::CompilableType, None),
        };
        let params = parameters.as_hash().into_iter().flatten().map(param).collect();
        let mut resource = self.new_resource(search.type_id, title, params, kind, definition)?;
        resource.origin = None;
        self.add_resource(resource)
    }

    /// Gives PuppetDB the catalog, or if there is none, what has been declared so far.
    pub(crate) fn submit(&mut self, catalog: Option<&Catalog>) {
        let Some(puppetdb) = self.node.puppetdb.as_ref().filter(|it| it.wants_catalog()) else {
            return;
        };
        let partial = if catalog.is_none() { self.declared_so_far() } else { None };
        let Some(catalog) = catalog.or(partial.as_ref()) else { return };
        let (mut realized, mut exported) = (catalog.resources.iter(), catalog.exports.iter());
        let (mut resources, mut positions, mut uncollected) = (Vec::new(), Vec::new(), Vec::new());
        for own in self.resources.ids().map(|id| &self.resources[id]) {
            let export = own.exported.then(|| exported.next()).flatten();
            let resource = (!own.is_virtual).then(|| realized.next()).flatten().or(export);
            let resource = resource.filter(|_| !own.is_removed);
            positions.push(resource.map(|_| resources.len()));
            uncollected.extend(resource.filter(|_| own.is_virtual).map(|_| resources.len()));
            resources.extend(resource.map(|it| (it, self.stored_aliases(own, it))));
        }
        let edge = |ends: &(ResourceId, ResourceId)| {
            let [source, target] = [ends.0, ends.1].map(|id| positions[id.0 as usize]);
            Some(Edge { source: source?, target: target? })
        };
        let edges = self.resources.edges().iter().filter_map(edge).collect();
        let environment = &catalog.environment;
        puppetdb.store(&Submission { environment, resources, uncollected, edges });
    }

    fn declared_so_far(&mut self) -> Option<Catalog> {
        // Making a catalog takes the classes and attributes away, so a failure there leaves nothing.
        if self.resources.classes().is_empty() {
            return None;
        }
        for id in self.resources.declared() {
            self.resources.inherit_tags(id, self.resources[id].container);
        }
        self.catalog().ok()
    }

    /// A resource's aliases as an array, with its namevar among them if that is not its title.
    fn stored_aliases(&self, own: &Resource, resource: &catalog::Resource) -> Option<Value> {
        let namevar = match self.resources[own.type_id].implementation {
            Implementation::Native(native) if native.namevars.len() > 1 => return None,
            Implementation::Native(native) => native.isomorphic.then(|| native.namevar()),
            _ => Some(name!("name")),
        };
        let get = |wanted: Name| {
            let found = resource.parameters.iter().find(|(name, _)| *name == wanted);
            found.filter(|_| !resource.sensitive_parameters.contains(&wanted)).map(|it| &it.1)
        };
        let mut aliases = flatten(get(name!("alias")).map_or(&[], Value::items)).into_owned();
        aliases.retain(|alias| !alias.is_undef());
        let name = namevar.and_then(get).filter(|name| !aliases.contains(name));
        aliases.extend(name.cloned());
        (!aliases.is_empty()).then(|| aliases.into())
    }
}
