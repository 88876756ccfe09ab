//! Declaring resources.

use std::mem;

use bunraku_functions::Flow;
use bunraku_model::catalog::Kind;
use bunraku_model::diagnostic::Raised;
use bunraku_model::lower::canonical_name;
use bunraku_model::program::{Declaration, DeclaredType, Definition, DefinitionKind, Expr, Form};
use bunraku_model::semantics::Identity;
use bunraku_model::value::Map;
use bunraku_model::{Name, Type, Value, bail, error, name};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};
use smol_str::SmolStr;

use crate::evaluate::Evaluator;
use crate::evaluate::expressions::Wanted;
use crate::ids::ResourceId;
use crate::resources::{
    Implementation, Param, Resource, TitleParts, TypeId, component_refused, leaves,
};

/// The titles of one body. `default` is `None`.
type Titles = SmallVec<[Option<SmolStr>; 1]>;

impl<'e> Evaluator<'e> {
    /// Evaluates a resource expression. Its value is the references to what it declares.
    pub(in crate::evaluate) fn declaration(
        &mut self,
        declaration: &'e Declaration,
        wanted: Wanted,
    ) -> Flow {
        let type_name = match &declaration.type_name {
            DeclaredType::Named(name) => *name,
            DeclaredType::Computed(expr) => self.computed_type(expr)?,
        };
        if declaration.form == Form::Exported && !self.scopes.has_stored_configs() {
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
                .at(self.frames.site_of(expr.span).place())
                .into()),
        }
    }

    fn titles(&mut self, expr: &'e Expr) -> Flow<Titles> {
        let value = self.eval(expr)?;
        let is_single = value.as_array().is_none();
        let title = |value: Value| {
            let words = match &value {
                Value::Undef => Some("Missing title. The title expression resulted in undef"),
                Value::String(_) => Some(
                    "Empty string title at 0. Title strings must have a length greater than zero.",
                ),
                _ => None,
            };
            let problem = match value {
                Value::String(title) if !title.is_empty() => return Ok(Some(title)),
                Value::Default => return Ok(None),
                Value::String(_) => "empty".to_owned(),
                Value::Undef => "undef".to_owned(),
                other => format!("a value of type {}", other.type_name()),
            };
            let error = error!(BadTitle, "a title must be a string, but this is {problem}")
                .at(self.frames.site_of(expr.span).place());
            Err(match words.filter(|_| is_single) {
                Some(words) => error.in_puppet(Raised::Issue, words),
                None => error,
            })
        };
        match value {
            Value::Array(_) => {
                Ok(leaves(&value)?.into_iter().map(title).collect::<Result<_, _>>()?)
            }
            single => Ok(smallvec![title(single)?]),
        }
    }

    /// `create_resources`. Each entry has a title, or an array of them, and its own attributes.
    pub(in crate::evaluate) fn create_resources(
        &mut self,
        type_name: Name,
        form: Form,
        entries: &[(&Value, &Map)],
        defaults: &Map,
    ) -> Flow<()> {
        // Made once, so that all entries share a default array for `before` or `notify`.
        let defaults = defaults.iter().map(|(name, value)| self.param_of(name, value));
        let defaults = defaults.collect::<Flow<Vec<_>>>()?;
        for (titles, given) in entries {
            let mut params = Vec::with_capacity(defaults.len() + given.len() + 1);
            params.extend_from_slice(&defaults);
            for (name, value) in *given {
                let param = self.param_of(name, value)?;
                match params[..defaults.len()].iter_mut().find(|it| it.name == param.name) {
                    Some(default) => *default = param,
                    None => params.push(param),
                }
            }
            if self.semantics.creates_without_undef {
                params.retain(|param| !param.value.is_undef());
            }
            let titles = titles.as_array().unwrap_or(std::slice::from_ref(titles));
            self.create_entry(type_name, form, titles, params)?;
        }
        Ok(())
    }

    fn param_of(&mut self, name: &Value, value: &Value) -> Flow<Param<'e>> {
        match name.as_str() {
            Some(name) => self.new_param(Name::new(name), value.clone().symbol_to_undef(), None),
            None => bail!(
                TypeMismatch,
                "the name of an attribute must be a String, not {}",
                name.type_name()
            ),
        }
    }

    fn create_entry(
        &mut self,
        type_name: Name,
        form: Form,
        titles: &[Value],
        mut params: Vec<Param<'e>>,
    ) -> Flow<()> {
        let type_id = self.require_type(type_name)?;
        for (title, count) in titles.iter().zip(1..) {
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
            let own = if count < titles.len() { params.clone() } else { mem::take(&mut params) };
            let id = if type_name == name!("class") && self.semantics.created_classes_wait {
                let class = self.require_class(canonical_name(&text))?;
                self.add_container(class, own, Kind::Unknown)?
            } else {
                self.declare_resource(type_id, text, own, form)?
            };
            self.resources.set_given_title(id, title, self.semantics.text_values)?;
        }
        Ok(())
    }

    /// Declares a resource at the innermost call or declaration. A class is evaluated at once.
    pub(in crate::evaluate) fn declare_resource(
        &mut self,
        type_id: TypeId,
        title: SmolStr,
        params: Vec<Param<'e>>,
        form: Form,
    ) -> Flow<ResourceId> {
        let (kind, definition) = match self.resources[type_id].implementation {
            Implementation::Native(_) if self.resources[type_id].name == name!("Component") => {
                return Err(component_refused().into());
            }
            Implementation::Native(_) => (Kind::CompilableType, None),
            Implementation::Defined(definition) => (Kind::DefinedType, Some(definition)),
            Implementation::Class if form == Form::Regular => {
                return self.declare_class_like_resource(canonical_name(&title), params);
            }
            Implementation::Class => {
                bail!(IllegalExpression, "a class cannot be virtual or exported")
            }
            Implementation::Node => {
                return Err(self.definitions.unknown_type(name!("node")).into());
            }
        };
        let mut resource = self.new_resource(type_id, title, params, kind, definition)?;
        (resource.is_virtual, resource.exported) = (form != Form::Regular, form == Form::Exported);
        self.add_resource(resource)
    }

    /// A resource of the current scope, with its defaults and first tags, that is not yet in the
    /// catalog.
    #[inline]
    pub(in crate::evaluate) fn new_resource(
        &mut self,
        type_id: TypeId,
        title: SmolStr,
        mut params: Vec<Param<'e>>,
        kind: Kind,
        definition: Option<&'e Definition>,
    ) -> Flow<Resource<'e>> {
        if !self.semantics.late_defaults {
            self.apply_defaults(self.scopes.current, type_id, &mut params)?;
        }
        let mut resource = self.resources.draft(&self.scopes, type_id, title, params, kind)?;
        (resource.definition, resource.evaluated) = (definition, definition.is_none());
        resource.origin = self.frames.current_site();
        Ok(resource)
    }

    /// Puts a resource into the catalog.
    pub(in crate::evaluate) fn add_resource(
        &mut self,
        mut resource: Resource<'e>,
    ) -> Flow<ResourceId> {
        if self.semantics.applications && self.is_elsewhere(&resource)? {
            (resource.is_virtual, resource.exported, resource.evaluated) = (true, false, true);
            return self.resources.push(resource);
        }
        let id = self.resources.push(resource)?;
        if let Some(native) = self.resources.register(id)? {
            let (type_id, title) = (self.resources[id].type_id, self.resources[id].title.clone());
            let has = |name| self.resources[id].get(name).is_some();
            let parts = match self.semantics.identity {
                Identity::Full => self.title_parts(type_id, native, &title)?,
                Identity::GivenName if !has(name!("name")) => {
                    return self.resources.attach(id).map(|()| id);
                }
                _ => TitleParts::new(),
            };
            self.resources.register_namevars(id, native, &parts)?;
        }
        self.resources.attach(id).map(|()| id)
    }
}
