//! Evaluating attributes and resource defaults.

use bunraku_functions::Flow;
use bunraku_model::program::{Amendment, Attribute, AttributeOp};
use bunraku_model::{Name, Span, Value, bail, error};

use crate::evaluate::Evaluator;
use crate::ids::{ResourceId, ScopeId};
use crate::resources::{Override, Param, TypeId, add_unset, as_attribute, check_unique, leaves};

impl<'e> Evaluator<'e> {
    /// Evaluates the attributes of a declaration, override or collector. None may be given twice.
    pub(super) fn attributes(&mut self, attributes: &'e [Attribute]) -> Flow<Vec<Param<'e>>> {
        let params = self.evaluate_attributes(attributes)?;
        check_unique(&params).map(|()| params)
    }

    fn evaluate_attributes(&mut self, attributes: &'e [Attribute]) -> Flow<Vec<Param<'e>>> {
        let mut params = Vec::with_capacity(attributes.len() + 1);
        for attribute in attributes {
            let value = self.eval(&attribute.value)?;
            if attribute.op != AttributeOp::Splat {
                let mut param = self.new_param(attribute.name, value, Some(attribute.span))?;
                param.appends = attribute.op == AttributeOp::Append;
                params.push(param);
                continue;
            }
            let Value::Hash(entries) = value else {
                let error = error!(TypeMismatch, "`* =>` needs a Hash, not {}", value.type_name());
                return Err(error.at(self.frames.site_of(attribute.value.span).place()).into());
            };
            for (key, value) in entries.iter() {
                let Some(name) = key.as_str() else {
                    let error = error!(
                        TypeMismatch,
                        "the name of an attribute cannot be {}",
                        key.excerpt()
                    );
                    return Err(error.at(self.frames.site_of(attribute.span).place()).into());
                };
                params.push(self.new_param(
                    Name::new(name),
                    value.clone(),
                    Some(attribute.span),
                )?);
            }
        }
        Ok(params)
    }

    /// An attribute that the code which runs sets.
    #[inline]
    pub(in crate::evaluate) fn new_param(
        &mut self,
        name: Name,
        value: Value,
        span: Option<Span>,
    ) -> Flow<Param<'e>> {
        let site = span.map(|span| self.frames.site_of(span));
        self.resources.new_param(name, value, self.scopes.here().definition, site)
    }

    /// `File { mode => '0644' }`.
    pub(in crate::evaluate) fn set_defaults(&mut self, defaults: &'e Amendment) -> Flow {
        let target = self.eval(&defaults.target)?;
        let Some((type_name, None)) = target.as_type().and_then(|ty| ty.as_resource()) else {
            bail!(IllegalExpression, "defaults need a resource type, not {}", target.excerpt());
        };
        let params = self.evaluate_attributes(&defaults.attributes)?;
        self.add_defaults(type_name, params).map(|()| target)
    }

    /// Sets defaults in the current scope.
    pub(in crate::evaluate) fn add_defaults(
        &mut self,
        type_name: Name,
        params: Vec<Param<'e>>,
    ) -> Flow<()> {
        let Some(type_id) = self.find_type(type_name)? else { return Ok(()) };
        self.resources.add_defaults(self.scopes.current, type_id, params)
    }

    /// `File['a'] { mode => '0644' }`.
    pub(in crate::evaluate) fn override_resources(&mut self, amendment: &'e Amendment) -> Flow {
        let targets = self.eval(&amendment.target)?;
        let params = self.attributes(&amendment.attributes)?;
        let change =
            Override { params, owner: self.scopes.here().definition, site: self.frames.site };
        for target in leaves(&targets)? {
            let Some((type_name, Some(title))) = target.as_type().and_then(|ty| ty.as_resource())
            else {
                bail!(
                    IllegalExpression,
                    "only a resource can be overridden, not {}",
                    target.excerpt()
                );
            };
            let type_id = self.require_type(type_name)?;
            match self.find_of_type(type_id, title)? {
                Some(id) => self.apply_override(id, &change)?,
                None => self.resources.override_later(type_id, title.clone(), change.clone()),
            }
        }
        Ok(targets)
    }

    /// The defaults that `scope` sees for a type, if Ruby code decides them and not the scopes.
    #[inline]
    pub(super) fn overridden_defaults(
        &mut self,
        scope: ScopeId,
        type_id: TypeId,
    ) -> Flow<Option<Vec<Param<'e>>>> {
        if !self.ruby.overrides_defaults() {
            return Ok(None);
        }
        let type_name = self.resources[type_id].name;
        let found =
            self.nested(|this| this.ruby_api().overridden_defaults(scope.into(), type_name))?;
        Ok(found.map(|defaults| defaults.into_iter().map(Into::into).collect()))
    }

    /// Like [`Resources::defaults`], for a resource, and with what Ruby code makes of them.
    pub(super) fn defaults_of(&mut self, id: ResourceId) -> Flow<Vec<Param<'e>>> {
        let (scope, type_id) = (self.resources[id].scope, self.resources[id].type_id);
        let overridden = self.overridden_defaults(scope, type_id)?;
        Ok(overridden.unwrap_or_else(|| {
            self.resources.defaults(&self.scopes, scope, type_id).cloned().collect()
        }))
    }

    /// `File['a']['mode']`.
    pub(in crate::evaluate) fn read_attribute(&mut self, id: ResourceId, key: &Value) -> Flow {
        let resource = &self.resources[id];
        let name = match key.as_str().map(Name::new) {
            Some(name) if self.resources.takes(self.env, id, name)? => name,
            _ => bail!(UnknownParameter, "{resource} has no parameter {}", key.excerpt()),
        };
        if let Some(value) = resource.get(name) {
            return Ok(as_attribute(value));
        }
        let default = self.defaults_of(id)?.into_iter().find(|default| default.name == name);
        Ok(default.map(|default| as_attribute(&default.value)).unwrap_or_default())
    }

    /// Adds the defaults that `scope` sees to those attributes that are not given.
    pub(super) fn apply_defaults(
        &mut self,
        scope: ScopeId,
        type_id: TypeId,
        params: &mut Vec<Param<'e>>,
    ) -> Flow<()> {
        match self.overridden_defaults(scope, type_id)? {
            Some(defaults) => add_unset(params, &defaults),
            None => add_unset(params, self.resources.defaults(&self.scopes, scope, type_id)),
        }
        Ok(())
    }

    pub(super) fn apply_override(&mut self, id: ResourceId, change: &Override<'e>) -> Flow<()> {
        if let Some(doubt) = self.resources.check_override(id, change, &self.definitions)? {
            self.by_strictness(doubt)?;
        }
        let replaces = change.params.iter().any(|it| self.resources[id].param(it.name).is_some());
        let defaults = if replaces { self.defaults_of(id)? } else { Vec::new() };
        self.resources.apply_override(id, change, &defaults, &self.definitions)
    }
}
