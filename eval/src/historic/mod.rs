//! What only the dialects 0.16, 3.2 and 4.5 do.
//!
//! They share the evaluator with today's language. It comes here for each [`Historic`] expression,
//! and at the few points where a switch of [`Semantics`] says so.

mod applications;
mod capabilities;
mod imports;
mod in_order;
mod joining;
mod namespaces;
mod objects;
mod operators;
mod site;
mod values;

use std::iter::successors;

use bunraku_functions::Flow;
use bunraku_model::catalog::Catalog;
use bunraku_model::merge::Program;
use bunraku_model::program::{
    Definition, DefinitionKind, Directive, Historic, is_reserved_variable,
};
use bunraku_model::semantics::ResourceTypes;
use bunraku_model::{Dialect, Name, Semantics, Span, Value};
use bunraku_primitives::NameMap;
use rustc_hash::FxHashMap;
pub use site::{Application, Component, SiteCatalog};

use crate::compiler::Compiler;
use crate::compiler::scope::ScopeId;
use crate::resources::ResourceId;

/// The built-in resource types of a dialect that has its own, as `ResourceType::listed` reads them.
pub(crate) fn resource_types(dialect: Dialect) -> Option<&'static str> {
    match Semantics::of(dialect).resource_types {
        ResourceTypes::Original => Some(bunraku_model::validate::TYPES_OF_0_16),
        ResourceTypes::Classic => Some(include_str!("types-3.2.txt")),
        ResourceTypes::Extended => Some(include_str!("types-4.5.txt")),
        _ => None,
    }
}

/// The part of a compile's state that only the historic dialects use.
#[derive(Default)]
pub(crate) struct State<'e> {
    /// The later bodies of each class that is defined more than once.
    additions: NameMap<Vec<&'e Definition>>,
    /// The full name of the parent of each class, once it has been looked for.
    parents: NameMap<Name>,
    /// The namespaces that `search` has added to each scope.
    searched: FxHashMap<ScopeId, Vec<Name>>,
    in_order: in_order::State<'e>,
    site: applications::State<'e>,
}

impl<'e> Compiler<'e> {
    pub(crate) fn evaluate_historic(&mut self, expr: &'e Historic, span: Span) -> Flow {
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
            Historic::Text(parts) => {
                let parts = parts.iter().map(|part| self.eval(part)).collect::<Flow<Vec<_>>>()?;
                Ok(values::join(&parts)?)
            }
            Historic::Choice(choice) => self.guarded(|this| this.loose_choice(choice)),
            Historic::ResourceType(name) => self.relative_type(*name),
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

    /// Takes in what the main manifest directs, and takes away the variables that came later.
    pub(crate) fn start_historic(&mut self, program: &'e Program) -> Flow<()> {
        let top = &mut self.scopes[ScopeId::TOP].named;
        if self.semantics.runs_in_order {
            top.clear();
        } else if !self.semantics.reserved_variables {
            top.retain(|name, _| !is_reserved_variable(name));
        }
        self.take_in_directives(program.directives())
    }

    pub(crate) fn take_in_directives(
        &mut self,
        directives: impl IntoIterator<Item = &'e Directive>,
    ) -> Flow<()> {
        for directive in directives {
            match directive {
                Directive::Addition(class) => drop(self.join(class)?),
                Directive::Site(site) => self.historic.site.define(site)?,
                Directive::Mapping(mapping) => self.historic.site.mappings.push(mapping),
                Directive::Import(_) => {}
            }
        }
        Ok(())
    }

    /// The phases of a compile in dialects 3.2 and 4.5, and in 0.16 the one that it has.
    pub(crate) fn compile_historic(&mut self, program: &'e Program) -> Flow<Catalog> {
        if self.semantics.runs_in_order {
            return self.compile_in_order(program);
        }
        self.evaluate_main(program)?;
        self.evaluate_site()?;
        let scope = self.evaluate_node_definition(program)?;
        self.declare_node_classes(scope)?;
        self.evaluate_applications()?;
        self.settle()?;
        self.apply_relationships()?;
        for id in self.resources.declared().filter(|&id| id != ResourceId::MAIN) {
            if self.resources[id].definition.is_none() || !self.resources[id].evaluated {
                self.add_late_defaults(id)?;
            }
        }
        self.finish_capabilities()?;
        let mut catalog = self.finish()?;
        let resources = catalog.resources.iter_mut().chain(&mut catalog.exports);
        for (_, value) in resources.flat_map(|resource| &mut resource.parameters) {
            *value = values::plain(match value.as_array() {
                Some([only]) if self.semantics.unwraps_single_arrays => only,
                _ => value,
            });
        }
        Ok(catalog)
    }

    /// The shorter forms of the node's name, and then the name that its facts give and its forms.
    pub(crate) fn other_node_names(&self) -> Vec<String> {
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
    pub(crate) fn evaluate_historic_instance(
        &mut self,
        id: ResourceId,
        definition: &'e Definition,
        bind: impl FnOnce(&mut Self) -> Flow<()>,
        run: impl FnOnce(&mut Self) -> Flow<()>,
    ) -> Flow<()> {
        if !self.has_parameters_bound(id, definition) {
            return Ok(());
        }
        self.add_late_defaults(id)?;
        self.consume(id, definition)?;
        // These attributes are not parameters, yet they must not count as unknown ones.
        let params = &mut self.resources[id].params;
        let is_wiring =
            |name: Name| self.semantics.applications && applications::is_wiring(name, definition);
        let wiring: Vec<_> = params.extract_if(.., |param| is_wiring(param.name)).collect();
        bind(self)?;
        self.resources[id].params.extend(wiring);
        self.produce(id, definition)?;
        if !self.has_body_run(definition) {
            return Ok(());
        }
        let is_class = definition.kind == DefinitionKind::Class;
        let additions = self.historic.additions.get(&definition.name).filter(|_| is_class).cloned();
        self.as_body_of(definition, run)?;
        for addition in additions.unwrap_or_default() {
            self.source = &addition.place.source;
            self.execute(&addition.code.body)?;
        }
        Ok(())
    }

    /// Adds the defaults that the resource's scope has by now, also those set after it was
    /// declared.
    pub(crate) fn add_late_defaults(&mut self, id: ResourceId) -> Flow<()> {
        let resource = &self.resources[id];
        let defaults: Vec<_> = self.defaults(resource.scope, resource.type_id).cloned().collect();
        for default in defaults {
            if self.resources[id].param(default.name).is_none() {
                self.resources.set_param(id, default)?;
            }
        }
        Ok(())
    }
}
