//! Evaluating attributes, resource defaults, and reading attributes back.

use std::iter::successors;

use bunraku_functions::Flow;
use bunraku_model::program::{Amendment, Attribute, AttributeOp};
use bunraku_model::{Name, Span, Value, bail, error, name};
use bunraku_primitives::NameSet;

use super::{Implementation, Param, ResourceId, Resources, TypeId, is_metaparameter};
use crate::compiler::scope::ScopeId;
use crate::compiler::{Compiler, Site};

/// Up to this many attributes, comparing each with each is quicker than hashing.
const MOST_SCANNED: usize = 32;

impl<'e> Compiler<'e> {
    /// Evaluates the attributes of a declaration, override or collector. None may be given twice.
    pub(crate) fn attributes(&mut self, attributes: &'e [Attribute]) -> Flow<Vec<Param<'e>>> {
        let params = self.evaluate_attributes(attributes)?;
        let mut seen = NameSet::default();
        let mut is_repeated = |index: usize, name: Name| match params.len() {
            0..=MOST_SCANNED => params[..index].iter().any(|earlier| earlier.name == name),
            _ => !seen.insert(name),
        };
        if let Some((_, repeated)) =
            params.iter().enumerate().find(|(index, param)| is_repeated(*index, param.name))
        {
            bail!(DuplicateAttribute, "the attribute '{}' is given twice", repeated.name);
        }
        Ok(params)
    }

    fn evaluate_attributes(&mut self, attributes: &'e [Attribute]) -> Flow<Vec<Param<'e>>> {
        let mut params = Vec::with_capacity(attributes.len() + 1);
        for attribute in attributes {
            let value = self.eval(&attribute.value)?;
            if attribute.op != AttributeOp::Splat {
                let param = self.new_param(attribute.name, value, Some(attribute.span))?;
                params.push(Param { appends: attribute.op == AttributeOp::Append, ..param });
                continue;
            }
            let Value::Hash(entries) = value else {
                let error = error!(TypeMismatch, "`* =>` needs a Hash, not {}", value.type_name());
                return Err(error.at(self.site_of(attribute.value.span).place()).into());
            };
            for (key, value) in entries.iter() {
                let Some(name) = key.as_str() else {
                    let error = error!(
                        TypeMismatch,
                        "the name of an attribute cannot be {}",
                        key.excerpt()
                    );
                    return Err(error.at(self.site_of(attribute.span).place()).into());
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
    pub(crate) fn new_param(
        &mut self,
        name: Name,
        value: Value,
        span: Option<Span>,
    ) -> Flow<Param<'e>> {
        let site = span.map(|span| self.site_of(span));
        super::wire::check_attribute(&value).map_err(|mut error| {
            error.place = site.map(Site::place);
            error
        })?;
        let share = match &value {
            Value::Array(_) if name == name!("before") || name == name!("notify") => {
                self.resources.shares += 1;
                self.resources.shares
            }
            Value::Iterator(_) => return Err(super::wire::iterator_refused(site).into()),
            _ => 0,
        };
        Ok(Param {
            name,
            value: super::wire::for_attribute(value),
            owner: self.scopes[self.scope].definition,
            site,
            appends: false,
            share,
        })
    }

    /// `File { mode => '0644' }`.
    pub(crate) fn set_defaults(&mut self, defaults: &'e Amendment) -> Flow {
        let target = self.eval(&defaults.target)?;
        let Some((type_name, None)) = target.as_type().and_then(|ty| ty.as_resource()) else {
            bail!(IllegalExpression, "defaults need a resource type, not {}", target.excerpt());
        };
        let params = self.evaluate_attributes(&defaults.attributes)?;
        self.add_defaults(type_name, params).map(|()| target)
    }

    /// Sets defaults in the current scope.
    pub(crate) fn add_defaults(&mut self, type_name: Name, params: Vec<Param<'e>>) -> Flow<()> {
        let Some(type_id) = self.find_type(type_name)? else { return Ok(()) };
        self.resources[type_id].has_defaults = true;
        let tables = &mut self.scopes[self.scope].defaults;
        let position =
            tables.iter().position(|(known, _)| *known == type_id).unwrap_or_else(|| {
                tables.push((type_id, Vec::new()));
                tables.len() - 1
            });
        let table = &mut tables[position].1;
        for param in params {
            if let Some(earlier) = table.iter().find(|earlier| earlier.name == param.name) {
                let error = error!(
                    DuplicateAttribute,
                    "this scope already has a default for '{}' of {type_name}", param.name
                );
                return Err(param.blame(error, earlier, "it is set here").into());
            }
            table.push(param);
        }
        Ok(())
    }

    /// The defaults that `scope` sees for a type, innermost first. A name may come more than once.
    pub(crate) fn defaults(
        &self,
        scope: ScopeId,
        type_id: TypeId,
    ) -> impl Iterator<Item = &Param<'e>> {
        let innermost = self.resources[type_id].has_defaults.then_some(scope);
        successors(innermost, |&id| self.scopes[id].parent)
            .flat_map(|id| &self.scopes[id].defaults)
            .filter(move |(known, _)| *known == type_id)
            .flat_map(|(_, params)| params)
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

    /// Like [`Compiler::defaults`], for a resource, and with what Ruby code makes of them.
    pub(super) fn defaults_of(&mut self, id: ResourceId) -> Flow<Vec<Param<'e>>> {
        let (scope, type_id) = (self.resources[id].scope, self.resources[id].type_id);
        let overridden = self.overridden_defaults(scope, type_id)?;
        Ok(overridden.unwrap_or_else(|| self.defaults(scope, type_id).cloned().collect()))
    }

    /// Adds the defaults that `scope` sees to those attributes that are not given.
    pub(super) fn apply_defaults(
        &mut self,
        scope: ScopeId,
        type_id: TypeId,
        params: &mut Vec<Param<'e>>,
    ) -> Flow<()> {
        let add = |default: &Param<'e>| {
            if params.iter().all(|given| given.name != default.name) {
                params.push(default.clone());
            }
        };
        match self.overridden_defaults(scope, type_id)? {
            Some(defaults) => defaults.iter().for_each(add),
            None => self.defaults(scope, type_id).for_each(add),
        }
        Ok(())
    }

    /// `File['a']['mode']`.
    pub(crate) fn read_attribute(&mut self, id: ResourceId, key: &Value) -> Flow {
        let resource = &self.resources[id];
        let name = match key.as_str().map(Name::new) {
            Some(name) if self.takes(id, name)? => name,
            _ => bail!(UnknownParameter, "{resource} has no parameter {}", key.excerpt()),
        };
        if let Some(value) = resource.get(name) {
            return Ok(super::wire::as_attribute(value));
        }
        let default = self.defaults_of(id)?.into_iter().find(|default| default.name == name);
        Ok(default.map(|default| super::wire::as_attribute(&default.value)).unwrap_or_default())
    }

    /// Whether `name` is an attribute of the resource's type.
    pub(crate) fn takes(&self, id: ResourceId, name: Name) -> Flow<bool> {
        let (resources, resource) = (&self.resources, &self.resources[id]);
        let is_own = match (resources[resource.type_id].implementation, resource.definition) {
            (Implementation::Native(native), _) => native.parameters.contains(&name),
            (_, Some(definition)) => definition.code.parameter_slot(name).is_some(),
            _ => false,
        };
        let in_use = resources.types.iter().map(|known| known.name);
        Ok(is_own
            || name == name!("name")
            || is_metaparameter(name)
            || self.env.ruby_code().adds_attribute(resource.type_name, name, in_use)?)
    }
}

impl<'e> Resources<'e> {
    /// Sets an attribute, whether or not it was set.
    pub(crate) fn set_param(&mut self, id: ResourceId, param: Param<'e>) -> Flow<()> {
        if param.name == name!("tag") {
            self.add_tags(id, &param.value)?;
        }
        let params = &mut self[id].params;
        match params.iter_mut().find(|known| known.name == param.name) {
            Some(known) => *known = param,
            None => params.push(param),
        }
        self.touch(id);
        Ok(())
    }

    /// Sets an attribute on the resource's own behalf.
    pub(crate) fn set_value(&mut self, id: ResourceId, name: Name, value: Value) -> Flow<()> {
        self.set_param(id, Param::new(name, value, self[id].owner))
    }
}

impl Param<'_> {
    /// Places `error` at this attribute, and points at the one that it clashes with.
    #[cold]
    pub(super) fn blame(
        &self,
        mut error: bunraku_model::Diagnostic,
        other: &Param,
        label: &str,
    ) -> bunraku_model::Diagnostic {
        error.place = self.site.map(Site::place);
        match other.site {
            Some(site) => error.label(site.place(), label),
            None => error,
        }
    }
}
