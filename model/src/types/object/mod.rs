//! `Object` types: named attributes, inheritance and type parameters.

mod definition;

pub(super) use definition::hash;

use std::fmt;
use std::sync::OnceLock;

use smol_str::SmolStr;

use super::expression::read_text;
use super::{Bounds, Builtins, Kind, Member, Type};
use crate::value::{Map, Object};
use crate::{Result, Value, bail};

/// What `Object[{…}]` defines. It exists before its content does, so that this can mention it.
pub struct ObjectType {
    name: Option<SmolStr>,
    /// The definition of a built-in type, which is read when it is first needed.
    builtin: Option<&'static str>,
    own: OnceLock<Box<Definition>>,
    /// The attributes with those of the parents, which may be defined after this type is.
    all_attributes: OnceLock<Vec<Attribute>>,
}

/// What a type adds to its parent.
#[derive(Default)]
struct Definition {
    parent: Option<Type>,
    parameters: Vec<Attribute>,
    attributes: Vec<Attribute>,
    functions: Vec<Attribute>,
    equality: Option<Vec<SmolStr>>,
    equality_includes_type: bool,
    checks: Option<Value>,
    annotations: Option<Value>,
}

/// An attribute, function or type parameter of an `Object` type.
#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    /// Its name.
    pub name: SmolStr,
    /// The type of its value.
    pub ty: Type,
    /// Where its value comes from.
    pub kind: AttributeKind,
    /// The default, or the value of a constant.
    pub value: Option<Value>,
    is_final: bool,
    overrides: bool,
    annotations: Option<Value>,
}

/// Where the value of an attribute comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttributeKind {
    /// `new` takes it.
    Given,
    /// `new` takes it, and it is not counted among the instance's contents.
    Reference,
    /// `new` takes it, or else code would compute it.
    GivenOrDerived,
    /// Code would compute it.
    Derived,
    /// It is the same for all instances.
    Constant,
}

impl Attribute {
    /// Whether `new` takes a value for it.
    pub fn is_given(&self) -> bool {
        !matches!(self.kind, AttributeKind::Constant | AttributeKind::Derived)
    }

    pub(crate) fn is_default(&self, value: &Value) -> bool {
        self.value.as_ref().is_some_and(|default| default.equals_exactly(value))
    }
}

impl ObjectType {
    pub(super) const fn builtin(
        name: Option<&'static str>,
        definition: &'static str,
    ) -> ObjectType {
        let name = if let Some(name) = name { Some(SmolStr::new_static(name)) } else { None };
        ObjectType {
            name,
            builtin: Some(definition),
            own: OnceLock::new(),
            all_attributes: OnceLock::new(),
        }
    }

    pub(super) fn declare(name: Option<SmolStr>) -> ObjectType {
        ObjectType { name, builtin: None, own: OnceLock::new(), all_attributes: OnceLock::new() }
    }

    /// The type that the expression `Object[definition]` gives.
    pub(super) fn anonymous(definition: &Map) -> Result<Type> {
        let object =
            ObjectType::declare(definition.get("name").and_then(Value::as_str).map(SmolStr::new));
        object.define(definition)?;
        Ok(Kind::Object(object).into())
    }

    pub(super) fn define(&self, definition: &Map) -> Result<()> {
        let definition = Definition::read(self, definition)?;
        self.own.get_or_init(|| Box::new(definition));
        Ok(())
    }

    /// The type's name, if it has one.
    pub fn name(&self) -> Option<&SmolStr> {
        self.name.as_ref()
    }

    /// The type's name, or else `Object`.
    pub fn label(&self) -> &str {
        self.name.as_deref().unwrap_or("Object")
    }

    /// The type that this one inherits from.
    pub fn parent(&self) -> Option<&Type> {
        // No built-in type has one, and this spares reading their definitions.
        self.own.get()?.parent.as_ref()
    }

    /// The hash from annotation types to their attributes, if the definition has one.
    pub fn annotations(&self) -> Option<&Map> {
        self.own.get()?.annotations.as_ref()?.as_hash()
    }

    /// The attributes, those of the parents first.
    pub fn attributes(&self) -> &[Attribute] {
        self.all_attributes.get_or_init(|| self.inherited(|own| &own.attributes))
    }

    /// The types that the definition mentions. Those of a built-in type are left out until it is
    /// used.
    pub(super) fn member_types(&self) -> impl Iterator<Item = &Type> {
        self.own.get().into_iter().flat_map(|own| {
            let members = own.attributes.iter().chain(&own.functions).chain(&own.parameters);
            members.map(|member| &member.ty).chain(&own.parent)
        })
    }

    pub(crate) fn has_function(&self, name: &str) -> bool {
        self.inherited(|own| &own.functions).iter().any(|function| function.name == name)
    }

    /// The names of the attributes that must be the same for two instances to be equal.
    pub(crate) fn equality(&self) -> Vec<SmolStr> {
        let all = |own: &Definition| {
            own.attributes
                .iter()
                .filter(|it| it.kind != AttributeKind::Constant)
                .map(|it| it.name.clone())
                .collect()
        };
        self.lineage().flat_map(|own| own.equality.clone().unwrap_or_else(|| all(own))).collect()
    }

    pub(crate) fn equality_includes_type(&self) -> bool {
        self.lineage().any(|own| own.equality_includes_type)
    }

    fn own(&self) -> Option<&Definition> {
        let read = |text| {
            read_text(text, &Builtins, |reader, expr| {
                Definition::read(self, reader.value(expr)?.as_hash().unwrap_or(&Map::default()))
            })
        };
        let own = match self.builtin {
            Some(text) => {
                self.own.get_or_init(|| Box::new(read(text).expect("built-in types are valid")))
            }
            None => self.own.get()?,
        };
        Some(own)
    }

    /// This type's definition, then its parent's, and so on.
    fn lineage(&self) -> impl Iterator<Item = &Definition> {
        std::iter::successors(self.own(), |own| own.parent.as_ref()?.as_object_type()?.own())
    }

    /// Members of one sort, where one that overrides another stands in its place.
    fn inherited(&self, members: fn(&Definition) -> &Vec<Attribute>) -> Vec<Attribute> {
        let lineage: Vec<_> = self.lineage().collect();
        let by_name: indexmap::IndexMap<_, _> = lineage
            .into_iter()
            .rev()
            .flat_map(members)
            .map(|member| (&member.name, member))
            .collect();
        by_name.into_values().cloned().collect()
    }

    /// The attributes that `new` takes by position: those without a default come first.
    pub(crate) fn positional(&self) -> Vec<&Attribute> {
        let mut given: Vec<_> =
            self.attributes().iter().filter(|attribute| attribute.is_given()).collect();
        given.sort_by_key(|attribute| attribute.value.is_some());
        given
    }

    /// The tuples of arguments that `new` takes: a hash, or the attributes by position.
    pub(super) fn signatures(&self) -> [Type; 2] {
        let given = self.positional();
        let member = |it: &&Attribute| Member {
            key: it.name.clone(),
            optional: it.value.is_some() || it.ty.allows_undef(),
            ty: it.ty.clone(),
        };
        let required = given.iter().filter(|attribute| attribute.value.is_none()).count();
        let counts = Bounds { min: required as i128, max: given.len() as i128 };
        [
            Kind::Tuple(vec![Kind::Struct(given.iter().map(member).collect()).into()], None).into(),
            Kind::Tuple(given.iter().map(|attribute| attribute.ty.clone()).collect(), Some(counts))
                .into(),
        ]
    }

    /// The hash that defines this type.
    pub(super) fn init_hash(&self, with_name: bool) -> Map {
        self.own()
            .map(|own| own.to_hash(self.name.as_ref().filter(|_| with_name)))
            .unwrap_or_default()
    }
}

impl PartialEq for ObjectType {
    fn eq(&self, other: &ObjectType) -> bool {
        // A named type may mention itself, so its members are compared by how they print.
        let text = |object: &ObjectType| format!("{:?}", Value::from(object.init_hash(false)));
        self.name == other.name && text(self) == text(other)
    }
}

impl fmt::Debug for ObjectType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.label())
    }
}

impl Type {
    /// The `Object` type that this is, behind any aliases and parameters.
    pub fn as_object_type(&self) -> Option<&ObjectType> {
        match self.unaliased().kind() {
            Kind::Object(object) => Some(object),
            Kind::Parameterized(base, _) => base.as_object_type(),
            _ => None,
        }
    }

    fn type_parameters(&self) -> Vec<Attribute> {
        self.as_object_type()
            .map(|object| object.inherited(|own| &own.parameters))
            .unwrap_or_default()
    }

    /// Evaluates `Error['kind']` and the like. The values come by position, or in one hash.
    pub(super) fn with_parameters(&self, arguments: &[Value]) -> Result<Type> {
        let parameters = self.type_parameters();
        let name = self.name();
        let mut given = match (arguments, parameters.first()) {
            (_, None) => bail!(BadType, "{name} takes no parameters"),
            ([hash @ Value::Hash(named)], Some(first)) if !first.ty.is_instance(hash) => {
                Map::clone(named)
            }
            _ => parameters
                .iter()
                .map(|it| it.name.clone().into())
                .zip(arguments.iter().cloned())
                .collect(),
        };
        given.retain(|_, value| !matches!(value, Value::Default));
        for (key, value) in &given {
            match parameters.iter().find(|parameter| key.as_str() == Some(&parameter.name)) {
                Some(parameter) => {
                    parameter.ty.check(value, format_args!("parameter {key:?} of {name}"))?
                }
                None => bail!(BadType, "{name} has no type parameter {key:?}"),
            }
        }
        if given.is_empty() {
            bail!(BadType, "{name} needs a value for at least one of its type parameters");
        }
        Ok(Kind::Parameterized(self.clone(), Box::new(given)).into())
    }

    /// What stands between the brackets of this type with the `given` parameters.
    pub(super) fn parameters_as_written(&self, given: &Map) -> Vec<Value> {
        let parameters = self.type_parameters();
        if parameters.len() > 2 {
            return vec![given.clone().into()];
        }
        let mut values: Vec<_> = parameters
            .iter()
            .map(|it| given.get(it.name.as_str()).cloned().unwrap_or(Value::Default))
            .collect();
        while values.pop_if(|last| matches!(last, Value::Default)).is_some() {}
        values
    }

    /// This type, with the attributes of `instance` as the values of any type parameters.
    pub(super) fn for_instance(&self, instance: &Object) -> Type {
        let value = |it: &Attribute| {
            (it.name.clone().into(), instance.get(&it.name).cloned().unwrap_or_default())
        };
        let given: Map = self.type_parameters().iter().map(value).collect();
        if given.is_empty() {
            self.clone()
        } else {
            Kind::Parameterized(self.clone(), Box::new(given)).into()
        }
    }

    /// Evaluates `new` for the `Object` type `object`, which this type is.
    pub(super) fn instantiate(&self, object: &ObjectType, arguments: &[Value]) -> Result<Value> {
        let name = object.label();
        let [by_name, by_position] = object.signatures();
        let positional = object.positional();
        let given: Map = match arguments {
            [Value::Hash(named)] if by_name.admits_list(arguments)? => Map::clone(named),
            _ if by_position.admits_list(arguments)? => positional
                .iter()
                .map(|it| it.name.clone().into())
                .zip(arguments.iter().cloned())
                .collect(),
            [hash @ Value::Hash(_)] => {
                let mismatch = by_name.parts().next().unwrap_or(&by_name).mismatch(hash);
                return Err(mismatch.to_diagnostic(format_args!("the hash given to {name}.new")));
            }
            _ => {
                for (attribute, value) in positional.iter().zip(arguments) {
                    attribute
                        .ty
                        .check(value, format_args!("attribute '{}' of {name}", attribute.name))?;
                }
                let names: Vec<_> =
                    positional.iter().map(|attribute| attribute.name.as_str()).collect();
                bail!(
                    BadArgument,
                    "{name}.new takes ({}), and got {} arguments",
                    names.join(", "),
                    arguments.len()
                );
            }
        };
        let value = |attribute: &Attribute| {
            let value = given
                .get(attribute.name.as_str())
                .cloned()
                .or_else(|| attribute.value.clone().map(Value::apart))
                .unwrap_or_default();
            value.check_nesting().map(|()| value)
        };
        let values = object.attributes().iter().map(value).collect::<Result<_>>()?;
        Ok(Object::new(self.clone(), values).into())
    }
}
