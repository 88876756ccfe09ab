//! Evaluating a class, a node or an instance of a defined type.

use bunraku_functions::{Flow, Jump};
use bunraku_model::catalog::Kind;
use bunraku_model::program::{Definition, DefinitionKind};
use bunraku_model::value::Match;
use bunraku_model::{Value, bail, error, name};

use crate::evaluate::{Evaluator, wording};
use crate::frames::trace;
use crate::ids::ResourceId;

impl<'e> Evaluator<'e> {
    /// Evaluates a resource that has waited its turn, and explains how an error in it came about.
    pub(in crate::evaluate) fn evaluate_pending(&mut self, id: ResourceId) -> Flow<()> {
        if let Some(origin) = self.resources[id].origin {
            self.frames.site = origin;
        }
        self.evaluate_resource(id, None)
            .map_err(|unwind| self.resources.trace_containers(wording::in_instance(unwind), id))
    }

    /// Runs the code of a resource, once. `captures` are the groups of a node's pattern.
    pub(super) fn evaluate_resource(
        &mut self,
        id: ResourceId,
        captures: Option<Match>,
    ) -> Flow<()> {
        let Some(definition) = self.resources.begin_evaluation(id) else { return Ok(()) };

        let mut inherited = None;
        if let Some(parent) = self.parent_of(definition)? {
            let parent_id = self.ensure_declared(parent)?;
            self.nested(|this| this.evaluate_resource(parent_id, None))?;
            inherited = self.scopes.of_class(parent.name);
            if inherited.is_none() {
                bail!(
                    UnknownParent,
                    "'{}' inherits '{}', whose own parent is still being evaluated",
                    definition.name,
                    parent.name
                );
            }
        }
        if self.kept.is_some() {
            self.keep_passed(id);
        }
        let scope = self.scopes.open(definition, id, self.resources[id].scope, inherited);
        let outer = (self.scopes.current, self.frames.source);
        (self.scopes.current, self.frames.source) = (scope, &definition.place.source);
        let result = self.nested(|this| this.evaluate_in_own_scope(id, definition, captures));
        (self.scopes.current, self.frames.source) = outer;
        match self.resources[id].origin {
            Some(origin) if result.is_err() && self.resources[id].kind == Kind::Class => result
                .map_err(|unwind| trace(unwind, origin, || format!("in {}", self.resources[id]))),
            _ => result,
        }
    }

    fn evaluate_in_own_scope(
        &mut self,
        id: ResourceId,
        definition: &'e Definition,
        captures: Option<Match>,
    ) -> Flow<()> {
        if definition.kind != DefinitionKind::Define {
            self.resources.list_class(definition.name.into())?;
        }
        let bind = |this: &mut Self| {
            this.bind_parameters(id, definition)?;
            if definition.kind == DefinitionKind::Class { this.place_in_stage(id) } else { Ok(()) }
        };
        if self.semantics.older_constructs {
            return self.evaluate_historic_instance(id, definition, bind, |this| {
                this.run_body(definition, captures)
            });
        }
        bind(self)?;
        self.run_body(definition, captures)
    }

    fn run_body(&mut self, definition: &'e Definition, captures: Option<Match>) -> Flow<()> {
        let mark = self.scopes.mark_matches();
        let is_matched = captures.is_some();
        self.scopes.keep_match(captures);
        let result = self.execute(&definition.code.body);
        if is_matched {
            self.scopes.forget_matches(mark);
        }
        match result {
            Err(unwind)
                if definition.kind != DefinitionKind::Node
                    && (unwind.is(Jump::Return) || unwind.is(Jump::Next)) =>
            {
                Ok(())
            }
            result => result,
        }
    }

    /// Puts a class into the stage that it names, or else into that of its container.
    fn place_in_stage(&mut self, id: ResourceId) -> Flow<()> {
        let resource = &self.resources[id];
        let stage_of = |id: ResourceId| {
            self.resources[id].get(name!("stage")).filter(|stage| stage.is_truthy())
        };
        let is_named = stage_of(id).is_some();
        let stage =
            match stage_of(id).or_else(|| stage_of(resource.container)).map(Value::to_string) {
                None => ResourceId::MAIN_STAGE,
                Some(title) => self.find_resource(name!("Stage"), &title)?.ok_or_else(|| {
                    error!(
                        BadStage,
                        "{} is to run in the stage '{title}', which has not been declared",
                        self.resources[id]
                    )
                })?,
            };
        if !is_named && stage != ResourceId::MAIN_STAGE {
            self.resources.set_value(
                id,
                name!("stage"),
                Value::String(self.resources[stage].title.clone()),
            )?;
        }
        self.resources.add_edge(stage, id);
        Ok(())
    }
}
