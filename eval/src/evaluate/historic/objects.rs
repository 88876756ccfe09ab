//! Resources, classes and instances in dialect 0.16, which are all evaluated where they stand.

use std::iter::successors;

use bunraku_functions::Flow;
use bunraku_model::catalog::{Kind, Tags};
use bunraku_model::program::{Attribute, Definition, DefinitionKind, Expr};
use bunraku_model::types::capitalize_type_name;
use bunraku_model::validate::METAPARAMETERS_OF_0_16;
use bunraku_model::{Diagnostic, Name, Type, Value, bail, error, name};
use smol_str::{SmolStr, ToSmolStr, format_smolstr};

use super::values;
use crate::evaluate::Evaluator;
use crate::frames::trace;
use crate::ids::ScopeId;
use crate::resource_types::ResourceType;
use crate::resources::{Implementation, Param};

impl<'e> Evaluator<'e> {
    /// Its value is the references to what it declares.
    pub(super) fn declare_now(
        &mut self,
        type_name: &'e Expr,
        bodies: &'e [(Expr, Box<[Attribute]>)],
    ) -> Flow {
        let type_name = Name::new(&self.eval(type_name)?.to_smolstr());
        let native = self.built_in_type(type_name)?;
        let mut references = Vec::new();
        for (title, attributes) in bodies {
            let titles = match self.eval(title)? {
                Value::Undef => vec![None],
                titles => values::titles(&titles)?.into_iter().map(Some).collect(),
            };
            let params = self.last_of_each(attributes)?;
            for title in titles {
                let title = match (self.find_binding(type_name), native) {
                    (Some(key), _) => {
                        self.run_instance(key, title.clone(), &params).map(|_| title)?
                    }
                    (None, Some(native)) => {
                        Some(self.amend_or_declare(type_name, native, title, &params)?)
                    }
                    (None, None) => return Err(unbound(type_name).into()),
                };
                references.extend(title.map(|title| {
                    Value::Type(Type::resource(capitalize_type_name(&type_name), Some(title)))
                }));
            }
        }
        Ok(values::one_or_many(references))
    }

    fn built_in_type(&self, name: Name) -> Flow<Option<&'e ResourceType>> {
        Ok(self.env.resource_type(name)?.filter(|_| name != name!("stage")))
    }

    /// Fails unless the type of a reference, which has lost its case, is built in or bound.
    pub(super) fn require_bound_type(&self, name: Name) -> Flow<()> {
        let mut bound = self.historic.in_order.bound.keys().map(|(_, known)| *known);
        let exists = self.built_in_type(name)?.is_some()
            || self.find_binding(name).is_some()
            || bound.any(|known| known != name && known.eq_ignore_ascii_case(&name));
        if exists { Ok(()) } else { Err(unbound(name).into()) }
    }

    /// Within one body, the last value of an attribute wins.
    fn last_of_each(&mut self, attributes: &'e [Attribute]) -> Flow<Vec<Param<'e>>> {
        let mut params = indexmap::IndexMap::new();
        for Attribute { name, value, span, .. } in attributes {
            let value = self.eval(value)?;
            params.insert(*name, self.new_param(*name, value, Some(*span))?);
        }
        Ok(params.into_values().collect())
    }

    pub(super) fn bind_defaults(&mut self, type_name: Name, attributes: &'e [Attribute]) -> Flow {
        let mut params = Vec::new();
        for attribute in attributes {
            params.append(&mut self.last_of_each(std::slice::from_ref(attribute))?);
        }
        if self.built_in_type(type_name)?.is_some() {
            self.add_defaults(capitalize_type_name(&type_name), params)?;
        }
        Ok(Value::Undef)
    }

    /// Declares a resource of a built-in type, or gives more attributes to one of this scope or
    /// of a class that this one inherits. Returns its title.
    fn amend_or_declare(
        &mut self,
        type_name: Name,
        native: &ResourceType,
        title: Option<SmolStr>,
        params: &[Param<'e>],
    ) -> Flow<SmolStr> {
        let names_it =
            |param: &&Param| param.name == native.namevar() || param.name == name!("name");
        let Some(title) = title.or_else(|| Some(params.iter().find(names_it)?.value.to_smolstr()))
        else {
            bail!(
                BadTitle,
                "this {type_name} has neither a title nor a value for '{}'",
                native.namevar()
            );
        };
        let type_id = self.require_type(type_name)?;
        let is_heir = |id: &ScopeId| self.historic.in_order.heirs.contains(id);
        let heir = |id: &ScopeId| self.scopes[*id].parent.filter(|_| is_heir(id));
        let family: Vec<_> = successors(Some(self.scopes.current), heir).collect();
        let id = match self.find_resource(type_name, &title)? {
            Some(id) if family.contains(&self.resources[id].scope) => id,
            Some(_) if type_name == name!("exec") => {
                bail!(Unsupported, "two scopes declare Exec[{title}], and a catalog can hold one")
            }
            _ => {
                let resource = self.new_resource(
                    type_id,
                    title.clone(),
                    Vec::new(),
                    Kind::CompilableType,
                    None,
                )?;
                self.add_resource(resource)?
            }
        };
        for param in params {
            if !self.historic.in_order.given.insert((self.scopes.current, id, param.name)) {
                let mut error = error!(
                    DuplicateAttribute,
                    "'{}' of {} is already set in this scope", param.name, self.resources[id]
                );
                error.place = param.site.map(|site| site.place());
                return Err(error.into());
            }
            self.resources.set_param(id, param.clone())?;
        }
        Ok(title)
    }

    /// Evaluates a class, unless it has been, or an instance of a definition. Returns its scope.
    pub(super) fn run_instance(
        &mut self,
        key: (ScopeId, Name),
        title: Option<SmolStr>,
        params: &[Param<'e>],
    ) -> Flow<ScopeId> {
        let binding = &self.historic.in_order.bound[&key];
        let (definition, defaults) = (binding.definition, binding.defaults.clone());
        let is_known = |name: Name| {
            definition.code.parameter_slot(name).is_some()
                || METAPARAMETERS_OF_0_16.contains(&name.as_str())
        };
        if let Some(unknown) = params.iter().find(|param| !is_known(param.name)) {
            let error = error!(
                UnknownParameter,
                "'{}' has no parameter '{}'", definition.name, unknown.name
            );
            return Err(error
                .suggest(
                    &unknown.name,
                    definition.code.parameters.iter().map(|it| it.name.as_str()),
                )
                .into());
        } else if let Some(scope) = binding.evaluated {
            return Ok(scope);
        }
        let (outer, site) = ((self.scopes.current, self.frames.source), self.frames.current_site());
        let result = self.nested(|this| {
            let inherited = match definition.parent {
                Some(parent) => this.run_parent(definition, parent, title.clone(), params)?,
                None => None,
            };
            this.scopes.current = inherited.unwrap_or(this.scopes.current);
            this.scopes.current = this.bind_instance(key, title, params, defaults)?;
            if inherited.is_some() {
                this.historic.in_order.heirs.insert(this.scopes.current);
            }
            this.frames.source = &definition.place.source;
            this.run_block(&definition.code.body).map(|()| this.scopes.current)
        });
        (self.scopes.current, self.frames.source) = outer;
        result.map_err(|unwind| {
            site.into_iter().fold(unwind, |unwind, site| {
                trace(unwind, site, || format!("in this use of '{}'", definition.name))
            })
        })
    }

    /// Evaluates the parent of a class and gives its scope, unless it has been evaluated before.
    fn run_parent(
        &mut self,
        heir: &Definition,
        parent: Name,
        title: Option<SmolStr>,
        params: &[Param<'e>],
    ) -> Flow<Option<ScopeId>> {
        let is_class =
            |key: &_| self.historic.in_order.bound[key].definition.kind == DefinitionKind::Class;
        match self.find_binding(parent).filter(is_class) {
            Some(key) if self.historic.in_order.bound[&key].evaluated.is_some() => Ok(None),
            Some(key) => self.run_instance(key, title, params).map(Some),
            None => Err(error!(
                UnknownParent,
                "'{}' inherits '{parent}', which is no class here", heir.name
            )
            .at(heir.place.clone())
            .into()),
        }
    }

    /// Opens the scope of an instance, with its variables.
    fn bind_instance(
        &mut self,
        key: (ScopeId, Name),
        title: Option<SmolStr>,
        params: &[Param<'e>],
        defaults: Vec<Option<Value>>,
    ) -> Flow<ScopeId> {
        let definition = self.historic.in_order.bound[&key].definition;
        let is_class = definition.kind == DefinitionKind::Class;
        let listed = title.clone().filter(|_| !is_class).unwrap_or_else(|| definition.title.into());
        let id = self.open_scope(definition, listed, params.to_vec())?;
        if is_class {
            self.list_name(&definition.name)?;
            self.historic
                .in_order
                .bound
                .entry(key)
                .and_modify(|binding| binding.evaluated = Some(id));
        }
        let scope = &mut self.scopes[id];
        for (parameter, default) in definition.code.parameters.iter().zip(defaults) {
            match default {
                Some(value) => scope.set(parameter.name, value),
                None if params.iter().any(|param| param.name == parameter.name) => {}
                None => bail!(
                    MissingParameter,
                    "'{}' needs a value for its parameter '{}'",
                    definition.name,
                    parameter.name
                ),
            }
        }
        params.iter().for_each(|param| scope.set(param.name, param.value.clone()));
        scope.set(name!("name"), Value::String(title.clone().unwrap_or_default()));

        title
            .into_iter()
            .chain([definition.name.into()])
            .filter(|tag| Tags::is_valid(tag))
            .for_each(|tag| self.resources.add_first_tag(scope.resource, &tag));
        Ok(id)
    }

    /// Declares the container for a class, a node or an instance, and makes its scope.
    pub(super) fn open_scope(
        &mut self,
        definition: &'e Definition,
        title: SmolStr,
        params: Vec<Param<'e>>,
    ) -> Flow<ScopeId> {
        let (type_id, kind) = match definition.kind {
            DefinitionKind::Class => (self.require_type(name!("class"))?, Kind::Unknown),
            DefinitionKind::Node => (self.require_type(name!("node"))?, Kind::Unknown),
            // It may have the name of a built-in type, or of another scope's definition.
            _ => (
                self.resources.add_type(
                    Name::new(&format!("{}\0", definition.name)),
                    Implementation::Defined(definition),
                ),
                Kind::DefinedType,
            ),
        };
        let type_name =
            if kind == Kind::DefinedType { definition.title } else { self.resources[type_id].name };
        // A title may be used again, and a catalog needs each to be different.
        let uses = self.historic.in_order.titles.entry((type_name, title.clone())).or_default();
        *uses += 1;
        let title = if *uses == 1 && (type_name != name!("Class") || title != "Settings") {
            title
        } else {
            format_smolstr!("{title} ({uses})")
        };
        let mut resource = self.new_resource(type_id, title, Vec::new(), kind, Some(definition))?;
        (resource.type_name, resource.tags, resource.evaluated) =
            (type_name, Tags::default(), true);
        let id = self.add_resource(resource)?;
        self.resources.edit_params(id, |all| *all = params);
        if definition.kind == DefinitionKind::Class {
            let container = self.resources[id].container;
            self.resources.add_edge(container, id);
        }
        Ok(self.scopes.open(definition, id, self.scopes.current, Some(self.scopes.current)))
    }
}

fn unbound(name: Name) -> Diagnostic {
    error!(UnknownResourceType, "unknown type or class '{name}'").hint(
        "in dialect 0.16 a definition must have run before its use, in this scope or a caller's",
    )
}
