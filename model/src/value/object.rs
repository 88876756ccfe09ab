//! Instances of `Object` types.

use super::{Map, Value};
use crate::types::{Attribute, AttributeKind, Kind, ObjectType};
use crate::{Result, Type, bail};

/// An instance of an `Object` type. [`Type::construct`] makes one.
#[derive(Clone, Debug)]
pub struct Object {
    ty: Type,
    /// One for each attribute of the type.
    values: Vec<Value>,
}

impl Object {
    pub(crate) fn new(ty: Type, values: Vec<Value>) -> Object {
        Object { ty, values }
    }

    /// An `Error`. Unlike `Error.new`, this takes any details, as Puppet's own functions do.
    pub fn error(message: &str, kind: &str, details: Map, issue_code: &str) -> Object {
        Object::new(
            Type::ERROR,
            vec![message.into(), kind.into(), details.into(), issue_code.into()],
        )
    }

    /// The instance's type, without values for its type parameters.
    pub fn ty(&self) -> &Type {
        &self.ty
    }

    /// The name of the instance's type.
    pub fn type_name(&self) -> &str {
        match self.ty.kind() {
            Kind::Object(object) => object.label(),
            _ => "Object",
        }
    }

    /// Every attribute with its value, those of the parent types first.
    pub fn attributes(&self) -> impl Iterator<Item = (&Attribute, &Value)> {
        let attributes = match self.ty.kind() {
            Kind::Object(object) => object.attributes(),
            _ => &[],
        };
        attributes.iter().zip(&self.values)
    }

    /// The value of an attribute.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.attributes().find(|(attribute, _)| attribute.name == name).map(|(_, value)| value)
    }

    /// The hash that `new` would make this instance from, without the values that are defaults.
    pub fn init_hash(&self) -> Map {
        self.attributes()
            .filter(|(attribute, value)| attribute.is_given() && !attribute.is_default(value))
            .map(|(attribute, value)| (attribute.name.clone().into(), value.clone()))
            .collect()
    }

    /// The attributes that a catalog shows: those that `new` takes by position, without the
    /// defaults at their end.
    pub(super) fn stored_attributes(&self) -> Map {
        let mut given = self.ty.as_object_type().map(ObjectType::positional).unwrap_or_default();
        let value = |attribute: &Attribute| self.get(&attribute.name).cloned().unwrap_or_default();
        while given.pop_if(|last| last.is_default(&value(last))).is_some() {}
        given
            .into_iter()
            .map(|attribute| (attribute.name.clone().into(), value(attribute)))
            .collect()
    }

    pub(super) fn values(&self) -> &[Value] {
        &self.values
    }

    fn member(&self, name: &str) -> Option<Result<Value>> {
        let name = if name == "message" && self.ty == Type::ERROR { "msg" } else { name };
        let Kind::Object(object) = self.ty.kind() else { return None };
        let lacks_code = |what| {
            bail!(BadArgument, "nothing implements the {what} '{name}' of {}", self.type_name())
        };
        match self.attributes().find(|(attribute, _)| attribute.name == name) {
            Some((attribute, _)) if attribute.kind == AttributeKind::Derived => {
                Some(lacks_code("derived attribute"))
            }
            Some((_, value)) => Some(Ok(value.clone())),
            None => object.has_function(name).then(|| lacks_code("function")),
        }
    }
}

impl PartialEq for Object {
    fn eq(&self, other: &Object) -> bool {
        let Kind::Object(object) = self.ty.kind() else { return false };
        let is_shared = |name: &smol_str::SmolStr| match (self.get(name), other.get(name)) {
            (Some(mine), Some(theirs)) => mine == theirs,
            _ => false,
        };
        (self.ty == other.ty || !object.equality_includes_type())
            && object.equality().iter().all(is_shared)
    }
}

impl Eq for Object {}

impl Value {
    /// Evaluates `self.name(arguments)` if `name` is a member of this object or URI. Otherwise it
    /// gives nothing, and the call is one of an ordinary function.
    #[inline]
    pub fn call_member(&self, name: &str, arguments: &[Value]) -> Option<Result<Value>> {
        let value = match self {
            Value::Object(object) => object.member(name)?,
            Value::Uri(uri) => Ok(uri.part(name)?),
            _ => return None,
        };
        Some(value.and_then(|value| match arguments {
            [] => Ok(value),
            _ => bail!(
                BadArgument,
                "the attribute '{name}' of {} takes no arguments",
                self.type_name()
            ),
        }))
    }
}
