//! Declaring resources.

use std::mem;

use bunraku_functions::Flow;
use bunraku_model::catalog::{Kind, Tags};
use bunraku_model::lower::canonical_name;
use bunraku_model::program::{Declaration, DeclaredType, Definition, DefinitionKind, Expr, Form};
use bunraku_model::value::Map;
use bunraku_model::{Name, Type, Value, bail, error, name};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};
use smol_str::SmolStr;

use super::{Implementation, Param, Resource, ResourceId, TypeId, leaves, tags};
use crate::compiler::Compiler;
use crate::evaluate::Wanted;
use crate::limits::{self, MAX_RESOURCES};

/// The titles of one body. `default` is `None`.
type Titles = SmallVec<[Option<SmolStr>; 1]>;

impl<'e> Compiler<'e> {
    /// Evaluates a resource expression. Its value is the references to what it declares.
    pub(crate) fn declaration(&mut self, declaration: &'e Declaration, wanted: Wanted) -> Flow {
        let type_name = match &declaration.type_name {
            DeclaredType::Named(name) => *name,
            DeclaredType::Computed(expr) => self.computed_type(expr)?,
        };
        if declaration.form == Form::Exported && !self.has_stored_configs() {
            self.warn_of_no_stored_configs();
        }
        let mut bodies = SmallVec::<[(Titles, Vec<Param>); 1]>::new();
        let mut seen = FxHashSet::default();
        let mut defaults = Vec::new();
        for (title, attributes) in &declaration.bodies {
            let titles = self.titles(title)?;
            if declaration.bodies.len() > 1 || titles.len() > 1 {
                let repeated = titles.iter().find(|&title| !seen.insert(title.clone()));
                if let Some(title) = repeated {
                    bail!(
                        DuplicateTitle,
                        "the title '{}' is given twice",
                        title.as_deref().unwrap_or("default")
                    );
                }
            }
            let params = self.attributes(attributes)?;
            if titles.contains(&None) {
                defaults.clone_from(&params);
            }
            bodies.push((titles, params));
        }

        let type_id = self.require_type(type_name)?;
        let mut references = Vec::new();
        for (titles, mut params) in bodies {
            if !defaults.is_empty() {
                let unset = defaults
                    .iter()
                    .filter(|default| params.iter().all(|given| given.name != default.name));
                params.splice(..0, unset.cloned().collect::<Vec<_>>());
            }
            let mut titles = titles.into_iter().flatten().peekable();
            while let Some(title) = titles.next() {
                let params =
                    if titles.peek().is_some() { params.clone() } else { mem::take(&mut params) };
                let id = self.declare_resource(type_id, title, params, declaration.form)?;
                if wanted == Wanted::Value {
                    references.push(self.resources[id].reference());
                }
            }
        }
        Ok(if wanted == Wanted::Value { Value::from(references) } else { Value::Undef })
    }

    fn computed_type(&mut self, expr: &'e Expr) -> Flow<Name> {
        let value = self.eval(expr)?;
        match value.as_type() {
            Some(ty) if *ty == Type::CLASS => Ok(name!("class")),
            Some(ty) if let Some((type_name, None)) = ty.as_resource() => Ok(type_name),
            _ => Err(error!(IllegalExpression, "{} is not a resource type", value.excerpt())
                .at(self.site_of(expr.span).place())
                .into()),
        }
    }

    fn titles(&mut self, expr: &'e Expr) -> Flow<Titles> {
        let value = self.eval(expr)?;
        let title = |value: Value| {
            let problem = match value {
                Value::String(title) if !title.is_empty() => return Ok(Some(title)),
                Value::Default => return Ok(None),
                Value::String(_) => "empty".to_owned(),
                Value::Undef => "undef".to_owned(),
                other => format!("a value of type {}", other.type_name()),
            };
            Err(error!(BadTitle, "a title must be a string, but this is {problem}")
                .at(self.site_of(expr.span).place()))
        };
        match value {
            Value::Array(_) => {
                Ok(leaves(&value)?.into_iter().map(title).collect::<Result<_, _>>()?)
            }
            single => Ok(smallvec![title(single)?]),
        }
    }

    /// `create_resources`. Each entry has a title, or an array of them, and its own attributes.
    pub(crate) fn create_resources(
        &mut self,
        type_name: Name,
        form: Form,
        entries: &[(&Value, &Map)],
        defaults: &Map,
    ) -> Flow<()> {
        // Made once, so that all entries share a default array for `before` or `notify`.
        let defaults = self.params_of(defaults)?;
        for (titles, given) in entries {
            let mut params = defaults.clone();
            for param in self.params_of(given)? {
                match params[..defaults.len()].iter_mut().find(|it| it.name == param.name) {
                    Some(default) => *default = param,
                    None => params.push(param),
                }
            }
            let titles = titles.as_array().unwrap_or(std::slice::from_ref(titles));
            self.create_entry(type_name, form, titles, &params)?;
        }
        Ok(())
    }

    fn params_of(&mut self, attributes: &Map) -> Flow<Vec<Param<'e>>> {
        let param = |(name, value): (&Value, &Value)| match name.as_str() {
            Some(name) => self.new_param(Name::new(name), value.clone(), None),
            None => bail!(
                TypeMismatch,
                "the name of an attribute must be a String, not {}",
                name.type_name()
            ),
        };
        attributes.iter().map(param).collect()
    }

    fn create_entry(
        &mut self,
        type_name: Name,
        form: Form,
        titles: &[Value],
        params: &[Param<'e>],
    ) -> Flow<()> {
        let type_id = self.require_type(type_name)?;
        for title in titles {
            let text = match title {
                Value::String(class) if type_name == name!("class") => {
                    let full = self.relative_name(DefinitionKind::Class, class)?;
                    if full != canonical_name(class) {
                        // Puppet 3.2 also lists the class by the name that was given.
                        self.resources.list_class(class.clone())?;
                    }
                    full.into()
                }
                Value::String(title) => title.clone(),
                Value::Undef | Value::Bool(false) => bail!(BadTitle, "a resource needs a title"),
                other => other.to_string().into(),
            };
            let id = self.declare_resource(type_id, text, params.to_vec(), form)?;
            self.resources[id].title_is_name = self.semantics.text_values;
            if title.as_str().is_none() {
                // Such a title stays what it is in `$title`, and is no tag.
                let mut tags = self.resources[type_id].tags.clone();
                let resource = &mut self.resources[id];
                tags::each_tag(resource.get(name!("tag")).unwrap_or(&Value::Undef), |tag| {
                    tags.add(tag)
                })?;
                (resource.tags, resource.given_title) = (tags, Some(Box::new(title.clone())));
            }
        }
        Ok(())
    }

    /// Declares a resource at the innermost call or declaration. A class is evaluated at once.
    pub(crate) fn declare_resource(
        &mut self,
        type_id: TypeId,
        title: SmolStr,
        params: Vec<Param<'e>>,
        form: Form,
    ) -> Flow<ResourceId> {
        let (kind, definition) = match self.resources[type_id].implementation {
            Implementation::Native(_) if self.resources[type_id].name == name!("Component") => {
                return Err(super::wire::component_refused().into());
            }
            Implementation::Native(_) => (Kind::CompilableType, None),
            Implementation::Defined(definition) => (Kind::DefinedType, Some(definition)),
            Implementation::Class if form == Form::Regular => {
                return self.declare_class_like_resource(canonical_name(&title), params);
            }
            Implementation::Class => {
                bail!(IllegalExpression, "a class cannot be virtual or exported")
            }
            Implementation::Node => return Err(self.unknown_type(name!("node")).into()),
        };
        let resource = self.new_resource(type_id, title, params, kind, definition)?;
        self.add_resource(Resource {
            is_virtual: form != Form::Regular,
            exported: form == Form::Exported,
            ..resource
        })
    }

    /// A resource of the current scope, with its defaults and first tags, that is not yet in the
    /// catalog.
    #[inline]
    pub(crate) fn new_resource(
        &mut self,
        type_id: TypeId,
        title: SmolStr,
        mut params: Vec<Param<'e>>,
        kind: Kind,
        definition: Option<&'e Definition>,
    ) -> Flow<Resource<'e>> {
        if !self.semantics.late_defaults {
            self.apply_defaults(self.scope, type_id, &mut params)?;
        }
        let (state, scope) = (&self.resources[type_id], &self.scopes[self.scope]);
        let mut tags = state.tags.clone();
        if Tags::is_valid(&title) {
            tags.add(&title);
        }
        if let Some(param) = params.iter().find(|param| param.name == name!("tag")) {
            tags::each_tag(&param.value, |tag| tags.add(tag))?;
        }
        Ok(Resource {
            type_id,
            type_name: state.name,
            title,
            given_title: None,
            title_is_name: false,
            params,
            tags,
            definition,
            kind,
            scope: self.scope,
            container: scope.resource,
            owner: scope.definition,
            origin: self.current_site(),
            is_virtual: false,
            exported: false,
            evaluated: definition.is_none(),
            is_removed: false,
            overridden: false,
            last_member: None,
            previous_member: None,
            shared_tags: None,
        })
    }

    /// Puts a resource into the catalog.
    pub(crate) fn add_resource(&mut self, resource: Resource<'e>) -> Flow<ResourceId> {
        let resources = &mut self.resources;
        if resources.all.len() >= MAX_RESOURCES {
            return Err(limits::exceeded(MAX_RESOURCES, "resources in one catalog").into());
        }
        bunraku_primitives::allowance::spend(size_of::<Resource>());
        let id = ResourceId(resources.all.len() as u32);
        if self.semantics.applications && self.is_elsewhere(&resource)? {
            let left_out =
                Resource { is_virtual: true, exported: false, evaluated: true, ..resource };
            self.resources.all.push(left_out);
            return Ok(id);
        }
        let resources = &mut self.resources;
        let (container, is_class) = (resource.container, resource.type_name == name!("Class"));
        let is_stage = resource.type_name == name!("Stage");
        if !resource.evaluated && !resource.is_virtual {
            resources.pending.push(id);
        }
        resources.all.push(resource);
        self.register(id)?;

        let resources = &mut self.resources;
        if !is_class && resources[id].get(name!("stage")).is_some_and(Value::is_truthy) {
            bail!(BadStage, "only a class can have a stage, and {} is none", resources[id]);
        }
        if id > ResourceId::MAIN {
            resources.touch(id);
            resources[id].previous_member = resources[container].last_member.replace(id);
            if !is_class && !is_stage {
                resources.edges.push((container, id));
            }
        }
        Ok(id)
    }
}

impl Resource<'_> {
    /// The reference to the resource, as a value.
    pub(crate) fn reference(&self) -> Value {
        match self.definition {
            Some(class) if self.type_name == name!("Class") => Value::Type(Type::class(class.name)),
            None if self.type_name == name!("Class") && self.title == "Settings" => {
                Value::Type(Type::class(name!("settings")))
            }
            _ => Value::Type(Type::resource(self.type_name, Some(self.title.clone()))),
        }
    }
}
