//! Evaluating a class, a node or an instance of a defined type.

use std::mem;
use std::rc::Rc;

use bunraku_functions::{Flow, Jump, Unwind};
use bunraku_model::catalog::Kind;
use bunraku_model::program::{Definition, DefinitionKind};
use bunraku_model::value::Match;
use bunraku_model::{Diagnostic, Name, Value, bail, error, name};

use super::wire::{as_attribute, check_attribute};
use super::{Param, ResourceId, is_metaparameter};
use crate::compiler::Compiler;
use crate::compiler::scope::{Layer, Scope, ScopeId};
use crate::compiler::variables::reassignment;
use crate::evaluate::trace;

impl<'e> Compiler<'e> {
    /// Evaluates a resource that has waited its turn, and explains how an error in it came about.
    pub(crate) fn evaluate_pending(&mut self, id: ResourceId) -> Flow<()> {
        if let Some(origin) = self.resources[id].origin {
            self.site = origin;
        }
        self.evaluate_resource(id, None).map_err(|unwind| self.trace_containers(unwind, id))
    }

    /// Places an error at the declaration of `id`, unless it has a place, and adds the
    /// declarations that led to that one.
    #[cold]
    pub(crate) fn trace_containers(&self, mut unwind: Unwind, id: ResourceId) -> Unwind {
        if let Some(origin) = self.resources[id].origin {
            unwind = unwind.at(origin.place());
        }
        for resource in self.resources.with_containers(id).map(|id| &self.resources[id]) {
            if let Some(origin) = resource.origin {
                unwind = trace(unwind, origin, || format!("in {resource}, declared"));
            }
        }
        unwind
    }

    /// Runs the code of a resource, once. `captures` are the groups of a node's pattern.
    pub(super) fn evaluate_resource(
        &mut self,
        id: ResourceId,
        captures: Option<Rc<Match>>,
    ) -> Flow<()> {
        let resource = &mut self.resources[id];
        let (false, Some(definition)) =
            (mem::replace(&mut resource.evaluated, true), resource.definition)
        else {
            return Ok(());
        };
        let (declaring_scope, container) = (resource.scope, resource.container);
        self.resources.inherit_tags(id, container);

        let mut inherited = None;
        if let Some(parent) = self.parent_of(definition)? {
            let parent_id = self.ensure_declared(parent)?;
            self.nested(|this| this.evaluate_resource(parent_id, None))?;
            inherited = self.resources.class_scopes.get(&parent.name).copied();
            if inherited.is_none() {
                bail!(
                    UnknownParent,
                    "'{}' inherits '{}', whose own parent is still being evaluated",
                    definition.name,
                    parent.name
                );
            }
        }
        let scope = Scope {
            inherited,
            ..Scope::below(&self.scopes, inherited.unwrap_or(declaring_scope), definition, id)
        };
        let outer = (self.scope, self.source);
        (self.scope, self.source) = (ScopeId(self.scopes.len() as u32), &definition.place.source);
        self.scopes.push(scope);
        let result = self.nested(|this| this.evaluate_in_own_scope(id, definition, captures));
        (self.scope, self.source) = outer;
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
        captures: Option<Rc<Match>>,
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

    fn run_body(&mut self, definition: &'e Definition, captures: Option<Rc<Match>>) -> Flow<()> {
        let layers = self.scopes[self.scope].layers.len();
        let is_matched = captures.is_some();
        self.scopes[self.scope].layers.extend(captures.map(Layer::Match));
        let result = self.execute(&definition.code.body);
        if is_matched {
            self.scopes[self.scope].layers.truncate(layers);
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

    /// Makes variables of the resource's attributes, of what Hiera has, and of the defaults.
    fn bind_parameters(&mut self, id: ResourceId, definition: &'e Definition) -> Flow<()> {
        let (code, scope_id) = (&*definition.code, self.scope);
        let caller = self.scopes[scope_id].parent.map(|parent| self.scopes[parent].definition);
        let caller_module =
            caller.and_then(|caller| caller.map_or(Some(name!("")), |caller| caller.module));
        for (name, module) in [
            (name!("module_name"), definition.module),
            (name!("caller_module_name"), caller_module),
        ] {
            if let Some(module) = module {
                if code.parameter_slot(name).is_some() {
                    return Err(reassignment(name).into());
                }
                self.scopes[scope_id].set(name, Value::String(module.into()));
            }
        }

        let (resource, scope) = (&self.resources[id], &mut self.scopes[scope_id]);
        let mut unknown = None;
        // The parameters that are given as `undef` already have an attribute, which is then
        // replaced.
        let mut has_undef = false;
        for param in &resource.params {
            match code.parameter_slot(param.name) {
                Some(slot) => scope.slots[slot] = Some(as_attribute(&param.value)),
                None if is_metaparameter(param.name) => {
                    scope.set(param.name, as_attribute(&param.value))
                }
                None if param.name == name!("name") => {}
                None => unknown = unknown.or(Some(param.name)),
            }
            has_undef |= param.value.is_undef();
        }
        let given = resource.params.len();
        let is_unset = |slot: &Option<Value>| slot.as_ref().is_none_or(Value::is_undef);

        let mut from_hiera = Vec::new();
        for (slot, parameter) in code.parameters.iter().enumerate() {
            if let Some(key) = parameter.lookup_key
                && is_unset(&self.scopes[scope_id].slots[slot])
                && let Some(value) = self.class_parameter(key)?
                && (!value.is_undef() || parameter.default.is_none())
            {
                from_hiera.push(slot);
                self.resources.set_value(id, parameter.name, value.clone())?;
                self.scopes[scope_id].slots[slot] = Some(value);
            }
        }
        self.bind_title_and_name(id, definition);

        self.resources[id].params.reserve(code.parameters.len().saturating_sub(given));
        for (slot, parameter) in code.parameters.iter().enumerate() {
            let Some(default) =
                parameter.default.as_ref().filter(|_| is_unset(&self.scopes[scope_id].slots[slot]))
            else {
                continue;
            };
            let value = match default.constant() {
                Some(value) => value.evaluated().apart(),
                None => {
                    let value = self.guarded(|this| this.eval(default))?;
                    check_attribute(&value)
                        .map_err(|it| it.at(self.site_of(default.span).place()))?;
                    as_attribute(&value).apart()
                }
            };
            let param = Param::new(parameter.name, value.clone(), self.resources[id].owner);
            if has_undef || is_metaparameter(parameter.name) {
                self.resources.set_param(id, param)?;
            } else if !value.is_undef() {
                self.resources[id].params.push(param);
            }
            self.scopes[scope_id].slots[slot] = Some(value);
        }
        self.resources.touch(id);

        if let Some(name) = unknown {
            return Err(self.unknown_parameter(id, name).into());
        }
        self.check_parameters(id, definition, &from_hiera)
    }

    fn bind_title_and_name(&mut self, id: ResourceId, definition: &'e Definition) {
        let (resource, scope) = (&self.resources[id], &mut self.scopes[self.scope]);
        let is_class = definition.kind == DefinitionKind::Class;
        let title = match &resource.given_title {
            _ if is_class => Value::String(definition.name.into()),
            Some(given) => Value::clone(given),
            None => Value::String(resource.title.clone()),
        };
        let name = match resource.get(name!("name")).filter(|name| name.is_truthy()) {
            Some(name) if is_class => Value::from(name.to_string().to_lowercase()),
            given => given.unwrap_or(&title).clone(),
        };
        scope.set(name!("title"), title);
        scope.set(name!("name"), name);
        if definition.kind != DefinitionKind::Define {
            self.resources.class_scopes.insert(definition.name, self.scope);
        }
    }

    fn check_parameters(
        &mut self,
        id: ResourceId,
        definition: &'e Definition,
        from_hiera: &[usize],
    ) -> Flow<()> {
        for (slot, parameter) in definition.code.parameters.iter().enumerate() {
            if parameter.is_reserved {
                bail!(
                    ReservedVariable,
                    "'${}' is reserved and cannot be a parameter",
                    parameter.name
                );
            }
            let expected = parameter
                .data_type
                .as_ref()
                .map(|declared| self.parameter_type(definition, declared))
                .transpose()?;
            let value = self.scopes[self.scope].slots[slot].as_ref();
            if value.is_some_and(|value| {
                expected.as_ref().is_none_or(|expected| expected.is_instance(value))
            }) {
                continue;
            }
            let (callee, value) = (self.resources[id].to_string(), value.cloned());
            let stand_in = match &value {
                None => {
                    parameter.lookup_key.and_then(|key| self.stand_in(key, expected.as_deref()))
                }
                Some(value) => self.refit(value, expected.as_deref()),
            };
            if let Some(stand_in) = stand_in {
                self.scopes[self.scope].slots[slot] = Some(stand_in);
                continue;
            }
            let checked = self.check_named_argument(
                &callee,
                self.source,
                parameter,
                expected.as_deref(),
                value.as_ref(),
            );
            if let Err(unwind) = checked {
                let key = parameter.lookup_key.filter(|_| from_hiera.contains(&slot));
                let given = self.resources[id].param(parameter.name).and_then(|param| param.site);
                let place = key
                    .and_then(|key| self.data_place(&key, expected.as_deref()?, value.as_ref()?))
                    .or(given.map(|site| site.place()));
                return Err(unwind.map_error(|error| match (place, parameter.lookup_key) {
                    (Some(place), _) => error.label(place, "the value comes from here"),
                    (None, Some(key)) if value.is_none() => {
                        error.hint(format!("pass it, or set '{key}' in Hiera"))
                    }
                    _ => error,
                }));
            }
        }
        Ok(())
    }

    #[cold]
    pub(super) fn unknown_parameter(&self, id: ResourceId, name: Name) -> Diagnostic {
        let resource = &self.resources[id];
        let mut known = vec!["require", "before", "notify", "subscribe"];
        match (self.resources[resource.type_id].implementation, resource.definition) {
            (super::Implementation::Native(native), _) => {
                known.extend(native.parameters.iter().map(|name| name.as_str()))
            }
            (_, definition) => known.extend(
                definition.iter().flat_map(|d| &d.code.parameters).map(|p| p.name.as_str()),
            ),
        }
        let error =
            error!(UnknownParameter, "{resource} has no parameter '{name}'").suggest(&name, known);
        match resource.param(name).and_then(|param| param.site) {
            Some(site) => error.label(site.place(), "it is given here"),
            None => error,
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
        self.resources.edges.push((stage, id));
        Ok(())
    }
}
