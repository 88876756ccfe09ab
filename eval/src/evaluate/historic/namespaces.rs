//! Relative names in dialect 3.2: inside `a::b`, the name `c` means `a::b::c`, `a::c` or `c`.

use bunraku_functions::Flow;
use bunraku_model::lower::canonical_name;
use bunraku_model::program::{Definition, DefinitionKind, Expr};
use bunraku_model::types::capitalize_type_name;
use bunraku_model::{Name, Type, Value, bail, error, name};

use super::values;
use crate::environment::namespaces;
use crate::evaluate::Evaluator;
use crate::resources::{leaves, reference_parts};

/// What `name` may mean in the code of `within`, apart from itself, nearest first.
fn candidates(within: &Definition, name: Name) -> impl Iterator<Item = Name> + use<> {
    let skipped = match within.kind {
        DefinitionKind::Class => 0,
        DefinitionKind::Define => 1,
        DefinitionKind::Node | DefinitionKind::Function => usize::MAX,
    };
    namespaces(within.name)
        .skip(skipped)
        .map(move |namespace| Name::new(&format!("{namespace}::{name}")))
}

impl<'e> Evaluator<'e> {
    /// The canonical name of the class or defined type that the code which runs means by `written`.
    pub(in crate::evaluate) fn relative_name(
        &mut self,
        kind: DefinitionKind,
        written: &str,
    ) -> Flow<Name> {
        let name = canonical_name(written);
        if !self.semantics.relative_names || written.starts_with("::") {
            return Ok(name);
        }
        if kind == DefinitionKind::Define && self.env.resource_type(name)?.is_some() {
            return Ok(name);
        }
        let within = self.scopes.here().definition;
        let mut tried: Vec<_> = within.into_iter().flat_map(|it| candidates(it, name)).collect();
        for &searched in self.historic.searched.get(&self.scopes.current).into_iter().flatten() {
            // Each namespace ends at the top before the next one begins.
            if !tried.is_empty() {
                tried.push(name);
            }
            tried.extend(namespaces(searched).map(|it| Name::new(&format!("{it}::{name}"))));
        }
        for candidate in tried {
            if self.find_definition(kind, candidate)?.is_some() {
                return Ok(candidate);
            }
        }
        Ok(name)
    }

    /// `search`.
    pub(in crate::evaluate) fn search_namespace(&mut self, namespace: Name) {
        let searched = self.historic.searched.entry(self.scopes.current).or_default();
        if !searched.contains(&namespace) {
            searched.push(namespace);
        }
    }

    pub(super) fn relative_type(&mut self, written: Name) -> Flow {
        let name = self.relative_name(DefinitionKind::Define, &written)?;
        Ok(Value::Type(Type::resource(capitalize_type_name(&name), None)))
    }

    pub(super) fn relative_classes(&mut self, names: &'e Expr) -> Flow {
        let mut classes = Vec::new();
        for name in leaves(&self.eval(names)?)? {
            classes.push(match name.as_type().and_then(reference_parts) {
                Some(_) => bail!(BadArgument, "dialect 3.2 takes the name of a class, not {name}"),
                None => Value::String(
                    self.relative_name(DefinitionKind::Class, &name.to_string())?.into(),
                ),
            });
        }
        Ok(Value::from(classes))
    }

    /// The name of one of today's data types, which in dialect 4.5 can only be a resource type.
    pub(super) fn later_type(&mut self, written: Name) -> Flow {
        if self.find_type(written)?.is_none() {
            let error = error!(UnknownResourceType, "unknown resource type '{written}'");
            return Err(error.hint("the data type of this name came after dialect 4.5").into());
        }
        self.relative_type(written)
    }

    pub(super) fn references(&mut self, written: Name, titles: &'e Expr) -> Flow {
        let titles = values::titles(&self.eval(titles)?)?;
        let type_name = self.relative_name(DefinitionKind::Define, &written)?;
        if self.semantics.runs_in_order {
            self.require_bound_type(type_name)?;
        }
        let mut references = Vec::new();
        for title in titles {
            references.push(Value::Type(match type_name == name!("class") {
                true => Type::class(self.relative_name(DefinitionKind::Class, &title)?),
                false => Type::resource(capitalize_type_name(&type_name), Some(title)),
            }));
        }
        Ok(values::one_or_many(references))
    }

    /// A variable that is not set is the empty string in dialect 0.16, and `undef` in 3.2.
    pub(super) fn loose_variable(&mut self, written: Name) -> Flow {
        if self.semantics.runs_in_order {
            return Ok(self
                .scopes
                .unqualified_variable(self.scopes.current, written)
                .cloned()
                .unwrap_or_else(|| Value::from("")));
        }
        let Some((class, name)) = written.rsplit_once("::").filter(|(class, _)| !class.is_empty())
        else {
            return Ok(self.scopes.variable(self.scopes.current, &written).unwrap_or_default());
        };
        let (class, name) = (self.relative_name(DefinitionKind::Class, class)?, Name::new(name));
        Ok(self.scopes.class_variable(class, name).unwrap_or_default())
    }

    /// The full name of the parent that any definition of `class` names.
    pub(in crate::evaluate) fn joined_parent(
        &mut self,
        class: &'e Definition,
    ) -> Flow<Option<Name>> {
        if let Some(known) = self.definitions.found_parent(class.name) {
            return Ok(Some(known));
        }
        let added = || self.definitions.additions(class.name).iter().find_map(|it| it.parent);
        let Some(written) = class.parent.or_else(added) else { return Ok(None) };
        let mut parent = canonical_name(&written);
        if self.semantics.relative_names && !written.starts_with("::") {
            // `class a::b inherits b` finds itself.
            for candidate in candidates(class, written) {
                if self.find_definition(DefinitionKind::Class, candidate)?.is_some() {
                    parent = candidate;
                    break;
                }
            }
        }
        self.definitions.set_parent(class.name, parent);
        Ok(Some(parent))
    }
}
