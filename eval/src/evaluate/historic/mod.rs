//! What only the dialects 0.16, 3.2 and 4.5 do.
//!
//! They share the evaluator with today's language. It comes here for each [`Historic`] expression,
//! and at the few points where a switch of [`Semantics`] says so.

mod applications;
mod capabilities;
mod corners;
mod in_order;
mod namespaces;
mod objects;
mod operators;
mod site;
mod values;

use std::iter::successors;

use bunraku_functions::Flow;
use bunraku_model::program::{Definition, DefinitionKind, Directive, Historic};
use bunraku_model::{Name, Span, Value};
use rustc_hash::FxHashMap;

use super::Evaluator;
use crate::ids::{ResourceId, ScopeId};
use crate::resources::Param;

pub(crate) use corners::beyond_our_numbers;
pub use site::{Application, Component, SiteCatalog};
pub(crate) use values::make_plain;

/// The part of a compile's state that only the historic dialects use.
#[derive(Default)]
pub(in crate::evaluate) struct State<'e> {
    /// The namespaces that `search` has added to each scope.
    searched: FxHashMap<ScopeId, Vec<Name>>,
    in_order: in_order::State<'e>,
    site: applications::State<'e>,
}

impl<'e> Evaluator<'e> {
    pub(in crate::evaluate) fn evaluate_historic(
        &mut self,
        expr: &'e Historic,
        span: Span,
    ) -> Flow {
        match expr {
            Historic::Variable(name) => self.loose_variable(*name),
            Historic::Truth(value) => Ok(Value::Bool(values::is_true(&self.eval(value)?))),
            Historic::Binary(op, [left, right]) => self.loose_binary(*op, left, right),
            Historic::Negate(operand) => Ok(values::negate(&self.eval(operand)?)?),
            Historic::Append([old, new]) => {
                let new = self.eval(new)?;
                Ok(values::append(self.eval(old)?, new)?)
            }
            Historic::Index([target, key]) => {
                Ok(values::index(&self.eval(target)?, &self.eval(key)?)?)
            }
            Historic::Element(value) => Ok(self.eval(value)?.undef_to_symbol()),
            Historic::Text(parts) => self.loose_text(parts),
            Historic::Choice(choice) => self.guarded(|this| this.loose_choice(choice)),
            Historic::ResourceType(name) => self.relative_type(*name),
            Historic::LaterType(name) => self.later_type(*name),
            Historic::References(type_name, titles) => self.references(*type_name, titles),
            Historic::Titles(titles) => {
                let titles = values::titles(&self.eval(titles)?)?;
                Ok(titles.into_iter().map(Value::String).collect())
            }
            Historic::Classes(names) => self.relative_classes(names),
            Historic::Call(call, is_statement) => self.statement_or_value(call, *is_statement),
            Historic::Import(import) => self.run_import(import).map(|()| Value::Undef),
            Historic::Bind(definition) => self.bind_definition(definition).map(|()| Value::Undef),
            Historic::Nodes(nodes) => self.bind_nodes(nodes).map(|()| Value::Undef),
            Historic::Declare(type_name, bodies) => {
                self.at(span, |this| this.declare_now(type_name, bodies))
            }
            Historic::Defaults(type_name, attributes) => {
                self.at(span, |this| this.bind_defaults(*type_name, attributes))
            }
            Historic::Tag(names) => self.list_names(names).map(|()| Value::Undef),
        }
    }

    pub(in crate::evaluate) fn take_in_directives(
        &mut self,
        directives: impl IntoIterator<Item = &'e Directive>,
    ) -> Flow<()> {
        for directive in directives {
            match directive {
                Directive::Addition(class) => {
                    self.definitions.join(class, &mut self.messages)?;
                }
                Directive::Site(site) => self.historic.site.define(site)?,
                Directive::Mapping(mapping) => self.historic.site.mappings.push(mapping),
                Directive::Import(_) => {}
            }
        }
        Ok(())
    }

    /// The shorter forms of the node's name, and then the name that its facts give and its forms.
    pub(in crate::evaluate) fn other_node_names(&self) -> Vec<String> {
        let fact = |name: &str| self.node.facts.get(name).and_then(Value::as_str);
        let joined = || Some(format!("{}.{}", fact("hostname")?, fact("domain")?));
        let names = [Some(self.node.name.clone()), fact("fqdn").map(str::to_owned).or_else(joined)];
        let forms = |name: String| {
            successors(Some(name.to_lowercase()), |name| Some(name.rsplit_once('.')?.0.to_owned()))
        };
        names.into_iter().flatten().flat_map(forms).skip(1).collect()
    }

    /// Evaluates a class, a node or an instance in its scope, which has just been entered.
    /// `bind` makes variables of its parameters, and `run` runs the first body.
    pub(in crate::evaluate) fn evaluate_historic_instance(
        &mut self,
        id: ResourceId,
        definition: &'e Definition,
        bind: impl FnOnce(&mut Self) -> Flow<()>,
        run: impl FnOnce(&mut Self) -> Flow<()>,
    ) -> Flow<()> {
        if !self.has_parameters_bound(id, definition) {
            return Ok(());
        }
        self.resources.add_late_defaults(&self.scopes, id);
        self.consume(id, definition)?;
        // These attributes are not parameters, yet they must not count as unknown ones.

        let is_wiring =
            |name: Name| self.semantics.applications && applications::is_wiring(name, definition);
        let take_wiring =
            |all: &mut Vec<Param<'e>>| all.extract_if(.., |param| is_wiring(param.name)).collect();
        let wiring: Vec<_> = self.resources.edit_params(id, take_wiring);
        bind(self)?;
        self.resources.edit_params(id, |all| all.extend(wiring));
        self.produce(id, definition)?;
        if !self.has_body_run(definition) {
            return Ok(());
        }
        let is_class = definition.kind == DefinitionKind::Class;
        let additions = is_class.then(|| self.definitions.additions(definition.name).to_vec());
        self.as_body_of(definition, run)?;
        for addition in additions.unwrap_or_default() {
            self.frames.source = &addition.place.source;
            self.execute(&addition.code.body)?;
        }
        Ok(())
    }

    /// Gives the resources that have not been evaluated the defaults that were set after them.
    pub(crate) fn apply_late_defaults(&mut self) {
        for id in self.resources.declared().filter(|&id| id != ResourceId::MAIN) {
            if self.resources[id].definition.is_none() || !self.resources[id].evaluated {
                self.resources.add_late_defaults(&self.scopes, id);
            }
        }
    }
}
