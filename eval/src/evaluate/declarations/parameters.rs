//! The parameters of a class or a defined type: given, looked up or left to their defaults.

use bunraku_functions::Flow;
use bunraku_model::program::{Definition, DefinitionKind};
use bunraku_model::{Name, Value, bail, name};
use bunraku_reads::{Read, note_name, traced};

use crate::evaluate::Evaluator;
use crate::ids::ResourceId;
use crate::resources::{Param, as_attribute, check_attribute, into_attribute, is_metaparameter};
use crate::scopes::reassignment;

impl<'e> Evaluator<'e> {
    /// Makes variables of the resource's attributes, of what Hiera has, and of the defaults.
    pub(super) fn bind_parameters(
        &mut self,
        id: ResourceId,
        definition: &'e Definition,
    ) -> Flow<()> {
        let (code, scope_id) = (&*definition.code, self.scopes.current);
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
        // replaced. This has its position, by their slots.
        let mut positions = Vec::new();
        for (position, param) in resource.params.iter().enumerate() {
            match code.parameter_slot(param.name) {
                Some(slot) if param.value.is_undef() => {
                    positions.resize(code.parameters.len(), None);
                    positions[slot] = Some(position);
                    scope.set_parameter(slot, Value::Undef);
                }
                Some(slot) => scope.set_parameter(slot, as_attribute(&param.value)),
                None if is_metaparameter(param.name) => {
                    scope.set(param.name, as_attribute(&param.value))
                }
                None if param.name == name!("name") => {}
                None => unknown = unknown.or(Some(param.name)),
            }
        }
        let given = resource.params.len();
        let is_unset = |value: Option<&Value>| value.is_none_or(Value::is_undef);

        let (lookups, mut from_hiera, mut has_no_data) = (self.lookups, Vec::new(), false);
        let (mut asked, mut held_back) = (0, Vec::new());
        for (slot, parameter) in code.parameters.iter().enumerate() {
            let is_sought = |_: &Name| is_unset(self.scopes[scope_id].parameter(slot));
            let Some(key) = parameter.lookup_key.filter(is_sought) else { continue };
            // The first lookup may be the one that loads the data.
            if asked < 2 && !has_no_data {
                has_no_data = lookups.lacks_class(self, scope_id, definition.name);
                asked += 1;
            }
            if has_no_data {
                let (ledger, note) = (&self.env.ledger, || note_name(Read::Key(&key)));
                ledger.replay(*parameter.key_noted.get_or_init(|| ledger.keep(&traced(note).1)));
            } else if let Some(value) = lookups.class_parameter(self, scope_id, key)?
                && (!value.is_undef() || parameter.default.is_none())
            {
                from_hiera.push(slot);
                let value =
                    if bunraku_hiera::is_undef_symbol(&value) { Value::Undef } else { value };
                self.resources.set_value(id, parameter.name, value.clone())?;
                match self.semantics.chained_defaults {
                    true => self.scopes[scope_id].set_parameter(slot, value),
                    false => held_back.push((slot, value)),
                }
            }
        }
        self.bind_title_and_name(id, definition);

        self.resources
            .edit_params(id, |all| all.reserve(code.parameters.len().saturating_sub(given)));
        for (slot, parameter) in code.parameters.iter().enumerate() {
            let is_open = is_unset(self.scopes[scope_id].parameter(slot));
            let needs_default = |_: &_| is_open && !from_hiera.contains(&slot);
            let Some(default) = parameter.default.as_ref().filter(needs_default) else { continue };
            let value = match default.constant() {
                Some(value) => value.evaluated().apart(),
                None => {
                    let value = self.guarded(|this| this.eval(default))?;
                    check_attribute(&value)
                        .map_err(|it| it.at(self.frames.site_of(default.span).place()))?;
                    into_attribute(value)
                }
            };
            let param = Param::new(parameter.name, value.clone(), self.resources[id].owner);
            let is_there = |at: &usize| {
                self.resources[id].params.get(*at).is_some_and(|given| given.name == param.name)
            };
            match positions.get(slot).copied().flatten() {
                _ if is_metaparameter(parameter.name) => self.resources.set_param(id, param)?,
                Some(at) if is_there(&at) => self.resources.edit_params(id, |all| all[at] = param),
                Some(_) => self.resources.set_param(id, param)?,
                None if value.is_undef() => {}
                None => self.resources.edit_params(id, |all| all.push(param)),
            }
            match self.semantics.chained_defaults {
                true => self.scopes[scope_id].set_parameter(slot, value),
                false => held_back.push((slot, value)),
            }
        }
        for (slot, value) in held_back {
            self.scopes[scope_id].set_parameter(slot, value);
        }
        if self.semantics.passes_undef_as_symbol {
            for slot in (0..code.parameters.len()).filter(|slot| !from_hiera.contains(slot)) {
                let Some(value) = self.scopes[scope_id].parameter(slot).cloned() else { continue };
                let value = self.ruby_api().with_undef_symbols(value)?;
                self.scopes[scope_id].set_parameter(slot, value);
            }
        }
        self.resources.touch(id);

        let checked = match unknown {
            Some(name) => Err(self.resources.unknown_parameter(id, name).into()),
            None => self.check_parameters(id, definition, &from_hiera),
        };
        checked.map_err(|unwind| self.with_parameter_faults(unwind, id, definition))
    }

    fn bind_title_and_name(&mut self, id: ResourceId, definition: &'e Definition) {
        let (resource, scope) = (&self.resources[id], self.scopes.here_mut());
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
            self.scopes.name_current(definition.name);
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
            let value = self.scopes.here().parameter(slot);
            if value.is_some_and(|value| {
                expected.as_ref().is_none_or(|expected| expected.is_instance(value))
            }) {
                continue;
            }
            let (callee, value) = (self.resources[id].to_string(), value.cloned());
            let stand_in = match &value {
                None => parameter.lookup_key.and_then(|key| {
                    self.lookups.stand_in(key, expected.as_deref(), self.frames.current_site())
                }),
                Some(value) => self.lookups.refit(value, expected.as_deref()),
            };
            if let Some(stand_in) = stand_in {
                self.scopes.here_mut().set_parameter(slot, stand_in);
                continue;
            }
            let checked = self.check_named_argument(
                &callee,
                self.frames.source,
                parameter,
                expected.as_deref(),
                value.as_ref(),
            );
            if let Err(unwind) = checked {
                let key = parameter.lookup_key.filter(|_| from_hiera.contains(&slot));
                let given = self.resources[id].param(parameter.name).and_then(|param| param.site);
                let place = key
                    .and_then(|key| {
                        self.lookups.data_place(&key, expected.as_deref()?, value.as_ref()?)
                    })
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
}
