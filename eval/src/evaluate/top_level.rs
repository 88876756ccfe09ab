//! The steps at the top level of a compile: the main manifest, the node and what they leave.

use std::sync::Arc;
use std::sync::mpsc::Sender;

use bunraku_functions::{Flow, Template};
use bunraku_model::lower::{canonical_name, lower};
use bunraku_model::merge::{Program, merge};
use bunraku_model::program::{Definition, DefinitionKind, Mention};
use bunraku_model::validate::SourceKind;
use bunraku_model::value::{Map, Match};
use bunraku_model::{Name, Source, Value, error};

use super::Evaluator;
use crate::environment::Loaded;
use crate::ids::ScopeId;
use crate::limits::MAX_ROUNDS;
use crate::lookup;
use crate::lookup::Answer;

/// A node definition, with the groups that its pattern captured.
type MatchedNode<'e> = (&'e Definition, Option<Match>);

impl<'e> Evaluator<'e> {
    /// Sets up the top scope and the first resources, and takes in the main manifest's definitions.
    pub(crate) fn start(&mut self) -> Flow<&'e Program> {
        let main = self.main_manifest()?;
        self.definitions.add_main(main);
        self.scopes.set_top_variables(self.env.name);
        self.declare_first_resources()?;
        self.take_in_directives(main.directives())?;
        main.definitions.iter().try_for_each(|definition| self.check_signature(definition))?;
        Ok(main)
    }

    fn main_manifest(&mut self) -> Flow<&'e Program> {
        let Some(code) = &self.node.manifest else {
            let main = self.env.main()?;
            self.messages.add_all(&main.warnings);
            return Ok(&main.content);
        };
        let Loaded { content, warnings } =
            self.env.lower_manifest(&Source::inline(code.as_str()))?;
        self.messages.add_all(&warnings);
        let (unit, scratch) = (Arc::new(content), self.scratch);
        let program = scratch.main.push_get(Box::new(merge([Arc::clone(&unit)])?));
        // The environment does not know these aliases, so they are this compile's own.
        self.definitions.types.add_aliases(scratch.units.push_get(unit))?;
        Ok(program)
    }

    pub(crate) fn evaluate_main(&mut self, program: &'e Program) -> Flow<()> {
        for (source, statement) in program.statements() {
            (self.frames.source, self.frames.main_file) = (source, Some(&**source));
            self.execute(statement)?;
        }
        self.frames.main_file = None;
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
            let found = Match::find(pattern, name).map_err(|e| e.at(definition.place.clone()))?;
            if found.is_some() {
                return Ok(Some((definition, found)));
            }
        }
        Ok(None)
    }

    /// Declares the classes that a node source assigns. They are evaluated with the defined types.
    pub(crate) fn declare_node_classes(&mut self, scope: ScopeId) -> Flow<()> {
        self.frames.leave_code();
        self.scopes.current = scope;
        let (node, sorts) = (self.node, self.semantics.sorts_assigned_classes);
        for is_later in [false, true] {
            let mut classes = Vec::new();
            for class in
                node.classes.iter().filter(|it| (sorts && it.parameters.is_empty()) == is_later)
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
            let pending = self.resources.take_pending();
            if pending.is_empty() && !collected {
                return Ok(());
            }
            pending.into_iter().try_for_each(|id| self.evaluate_pending(id))?;
        }
        Err(self.resources.never_settle().into())
    }

    /// Runs a piece of code in the current scope, and gives its value.
    pub(crate) fn evaluate_code(&mut self, code: &str) -> Flow {
        let source = Source::inline(code);
        let Loaded { content: tree, warnings } = self.env.parse(&source, SourceKind::Manifest)?;
        self.messages.add_all(&warnings);
        let scratch = self.scratch;
        let unit = scratch.units.push_get(Arc::new(lower(
            &source,
            &tree,
            Some(Name::new("")),
            self.env.dialect(),
        )));
        self.take_in(unit)?;
        self.frames.source = &unit.source;
        unit.statements.iter().try_fold(Value::Undef, |_, statement| self.eval(statement))
    }

    /// Renders an ERB or EPP template at the top level.
    pub(crate) fn render_template(&mut self, template: &str, values: &Map) -> Flow {
        let values: Map =
            values.iter().map(|(name, it)| (name.clone(), it.clone().apart())).collect();
        if !template.to_ascii_lowercase().ends_with(".erb") {
            return self.render_epp(Template::File(template), Some(&values));
        }
        for (name, value) in values {
            self.scopes[ScopeId::TOP].set(Name::new(&name.to_string()), value);
        }
        self.ruby_api().render_erb(Template::File(template))
    }

    /// Answers a lookup in the current scope.
    pub(crate) fn answer(&mut self, query: &lookup::Query) -> Flow<Answer> {
        let lookups = self.lookups;
        lookups.answer(self, query)
    }

    /// Sets the thread that is told what the code mentions.
    pub(crate) fn set_reader(&mut self, reader: Option<Sender<&'e [Mention]>>) {
        self.definitions.reader = reader;
    }
}
