//! The order in which a compile does its work.

use std::mem;
use std::rc::Rc;

use bunraku_functions::Flow;
use bunraku_model::catalog::Catalog;
use bunraku_model::lower::canonical_name;
use bunraku_model::merge::Program;
use bunraku_model::program::{Definition, DefinitionKind};
use bunraku_model::value::{Map, Match, Tracking};
use bunraku_model::{Name, Value, error, name};

use super::Compiler;
use super::scope::ScopeId;
use crate::limits::{self, MAX_ROUNDS};

/// A node definition, with the groups that its pattern captured.
type MatchedNode<'e> = (&'e Definition, Option<Rc<Match>>);

impl<'e> Compiler<'e> {
    /// Compiles the node's catalog.
    pub(crate) fn compile(&mut self) -> Flow<Catalog> {
        let catalog = self.run_phases();
        self.submit(catalog.as_ref().ok());
        catalog
    }

    fn run_phases(&mut self) -> Flow<Catalog> {
        let program = self.start()?;
        if self.semantics.older_constructs {
            return self.compile_historic(program);
        }
        self.evaluate_main(program)?;
        let scope = self.evaluate_node_definition(program)?;
        self.declare_node_classes(scope)?;
        self.settle()?;
        self.finish()
    }

    /// Sets up the top scope and the first resources, and takes in the main manifest's definitions.
    pub(crate) fn start(&mut self) -> Flow<&'e Program> {
        let main = self.env.main()?;
        self.messages.extend_from_slice(&main.warnings);
        self.main = Some(&main.content.index);
        self.set_top_variables();
        self.declare_first_resources()?;
        if self.semantics.directives {
            self.start_historic(&main.content)?;
        }
        main.content
            .definitions
            .iter()
            .try_for_each(|definition| self.check_signature(definition))?;
        Ok(&main.content)
    }

    fn set_top_variables(&mut self) {
        let (node, environment) = (self.node, Value::String(self.env.name.into()));
        if Tracking::is_on() {
            // Ruby code may change these, and the node is not this compile's own.
            let named = node.parameters.iter().filter_map(|(name, it)| Some((name.as_str()?, it)));
            let own = named.map(|(name, value)| (Name::new(name), value.clone().apart()));
            self.scopes[ScopeId::TOP].named.extend(own);
        }
        let version = self.semantics.version;
        let mut server_facts =
            Map::from_iter([(Value::from("serverversion"), Value::from(version))]);
        server_facts.extend(node.server_facts.clone());
        for (name, value) in &server_facts {
            if let Some(name) =
                name.as_str().map(Name::new).filter(|&name| self.top_variable(name).is_none())
            {
                self.scopes[ScopeId::TOP].set(name, value.clone());
            }
        }
        server_facts.insert(Value::from("environment"), environment.clone());
        self.scopes[ScopeId::TOP].named.extend([
            (name!("environment"), environment),
            (name!("trusted"), Value::from(node.trusted_data())),
            (name!("server_facts"), Value::from(server_facts)),
            (name!("facts"), Value::Hash(node.facts.clone())),
            (name!("module_name"), Value::from("")),
            (name!("title"), Value::from("main")),
            (name!("name"), Value::from("main")),
        ]);
    }

    pub(crate) fn evaluate_main(&mut self, program: &'e Program) -> Flow<()> {
        for (source, statement) in program.statements() {
            (self.source, self.main_file) = (source, Some(&**source));
            self.execute(statement)?;
        }
        self.main_file = None;
        Ok(())
    }

    /// Evaluates the node definition that matches, and gives the scope for the node's classes.
    pub(crate) fn evaluate_node_definition(&mut self, program: &'e Program) -> Flow<ScopeId> {
        if program.index.all(DefinitionKind::Node).len() == 0 {
            return Ok(ScopeId::TOP);
        }
        let name = self.node.name.to_lowercase();
        let others =
            if self.semantics.short_node_names { self.other_node_names() } else { Vec::new() };
        let mut tried = [&name].into_iter().chain(&others).map(String::as_str).chain(["default"]);
        let found =
            tried.find_map(|name| self.match_node(program, name).transpose()).transpose()?;
        let Some((definition, captures)) = found else {
            let names = program.index.all(DefinitionKind::Node).map(|node| node.name.as_str());
            return Err(error!(
                UnknownNode,
                "no node definition matches '{}', and none is `default`", self.node.name
            )
            .suggest(&name, names)
            .into());
        };
        self.evaluate_node(definition, captures)
    }

    /// The node definition that has this very name, or else the first whose pattern matches.
    fn match_node(&self, program: &'e Program, name: &str) -> Flow<Option<MatchedNode<'e>>> {
        let named = |name| program.index.get(DefinitionKind::Node, name);
        if let Some(exact) = Name::find(name).and_then(named) {
            return Ok(Some((exact, None)));
        }
        for definition in &program.definitions {
            let Some(pattern) = &definition.pattern else { continue };
            let found = crate::evaluate::find_match(pattern, name)
                .map_err(|e| e.at(definition.place.clone()))?;
            if found.is_some() {
                return Ok(Some((definition, found.map(Rc::new))));
            }
        }
        Ok(None)
    }

    /// Declares the classes that a node source assigns. They are evaluated with the defined types.
    pub(crate) fn declare_node_classes(&mut self, scope: ScopeId) -> Flow<()> {
        self.source = &self.scratch.nowhere;
        self.site = self.site_of(Default::default());
        self.scope = scope;
        for with_parameters in [true, false] {
            let mut classes = Vec::new();
            for class in self
                .node
                .classes
                .iter()
                .filter(|class| class.parameters.is_empty() != with_parameters)
            {
                classes.push((self.require_class(canonical_name(&class.name))?, &class.parameters));
            }
            for (class, parameters) in classes {
                self.declare_assigned_class(class, parameters)?;
            }
        }
        Ok(())
    }

    /// Runs collectors and defined types in turn, until neither finds more to do.
    pub(crate) fn settle(&mut self) -> Flow<()> {
        for _ in 0..=MAX_ROUNDS {
            let collected = self.run_collectors()?;
            let mut pending = mem::take(&mut self.resources.pending);
            pending.retain(|&id| !self.resources[id].evaluated);
            if pending.is_empty() && !collected {
                return Ok(());
            }
            pending.sort_unstable();
            pending.into_iter().try_for_each(|id| self.evaluate_pending(id))?;
        }
        let mut error = limits::exceeded(MAX_ROUNDS, "rounds of defined types and collectors");
        if let Some(last) = self.resources.pending.last().map(|&id| &self.resources[id]) {
            error =
                error.hint(format!("does {} declare its own type without end?", last.type_name));
            error.place = last.origin.map(super::Site::place);
        }
        Err(error.into())
    }
}
