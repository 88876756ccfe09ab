//! The hash that defines an `Object` type: reading it, checking it and writing it.

use smol_str::SmolStr;

use super::{Attribute, AttributeKind, Definition, ObjectType};
use crate::types::expression::known;
use crate::types::{Kind, Type};
use crate::value::Map;
use crate::{Result, Value, bail};

const KINDS: [(&str, AttributeKind); 4] = [
    ("constant", AttributeKind::Constant),
    ("derived", AttributeKind::Derived),
    ("given_or_derived", AttributeKind::GivenOrDerived),
    ("reference", AttributeKind::Reference),
];

fn definition_type() -> &'static Type {
    known!(
        r"Struct[{
            Optional[name] => Pattern[/\A[A-Z]\w*(?:::[A-Z]\w*)*\z/],
            Optional[parent] => Type,
            Optional[type_parameters] => Hash[Pattern[/\A[a-z_]\w*\z/], Variant[Type, Hash]],
            Optional[attributes] => Hash[Pattern[/\A[a-z_]\w*\z/], Variant[Type, Struct[{
                'type' => Type,
                Optional[final] => Boolean,
                Optional[override] => Boolean,
                Optional[kind] => Enum[constant, derived, given_or_derived, reference],
                value => Any,
                annotations => Optional[Hash[Type[Annotation], Hash]],
            }]]],
            Optional[constants] => Hash[Pattern[/\A[a-z_]\w*\z/], Any],
            Optional[functions] => Hash[Pattern[/\A(?:[a-z_]\w*|\[\])\z/], Variant[Type[Callable], Struct[{
                'type' => Type[Callable],
                Optional[final] => Boolean,
                Optional[override] => Boolean,
                annotations => Optional[Hash[Type[Annotation], Hash]],
            }]]],
            Optional[equality] => Variant[String, Array[String]],
            Optional[equality_include_type] => Boolean,
            checks => Any,
            annotations => Optional[Hash[Type[Annotation], Hash]],
        }]"
    )
}

impl Attribute {
    /// Reads `name => Type` or `name => { type => … }`.
    fn read(name: &Value, details: &Value) -> Attribute {
        let get = |key: &str| details.as_hash().and_then(|details| details.get(key));
        let ty = details
            .as_type()
            .or(get("type").and_then(Value::as_type))
            .cloned()
            .unwrap_or(Type::ANY);
        let kind = KINDS.iter().find(|(word, _)| get("kind").and_then(Value::as_str) == Some(word));
        let kind = kind.map_or(AttributeKind::Given, |(_, kind)| *kind);
        let is_implicitly_optional =
            details.as_type().is_some() && matches!(ty.kind(), Kind::Optional(_));
        Attribute {
            name: name.as_str().unwrap_or_default().into(),
            value: get("value").cloned().or(is_implicitly_optional.then_some(Value::Undef)),
            is_final: get("final").map_or(kind == AttributeKind::Constant, Value::is_truthy),
            overrides: get("override").is_some_and(Value::is_truthy),
            annotations: get("annotations").cloned(),
            ty,
            kind,
        }
    }

    fn check(&self, owner: &str) -> Result<()> {
        let label = format!("attribute '{}' of {owner}", self.name);
        match (self.kind, &self.value) {
            _ if matches!(&*self.name, "__ptype" | "__pvalue") => {
                bail!(BadType, "the name of {label} is reserved")
            }
            (AttributeKind::Constant, None) => {
                bail!(BadType, "{label} is a constant and needs a value")
            }
            (AttributeKind::Constant, _) if !self.is_final => {
                bail!(BadType, "{label} is a constant and must be final")
            }
            (AttributeKind::Derived | AttributeKind::GivenOrDerived, Some(_)) => {
                bail!(BadType, "{label} is derived and cannot have a value")
            }
            (_, None | Some(Value::Default)) => Ok(()),
            (_, Some(value)) => self.ty.check(value, format_args!("the value of {label}")),
        }
    }

    /// Checks this member against the inherited members of its own sort and of the other sort.
    fn check_override(&self, owner: &str, alike: &[Attribute], others: &[Attribute]) -> Result<()> {
        let problem = match alike.iter().find(|it| it.name == self.name) {
            _ if others.iter().any(|it| it.name == self.name) => {
                "is both an attribute and a function"
            }
            None if self.overrides => "has override => true, but there is nothing to override",
            None => return Ok(()),
            Some(it)
                if it.is_final
                    && (it.kind, self.kind)
                        != (AttributeKind::Constant, AttributeKind::Constant) =>
            {
                "overrides a final member"
            }
            Some(_) if !self.overrides => "overrides an inherited member without override => true",
            Some(it) if !it.ty.is_assignable_from(&self.ty) => {
                "overrides a member with a type that does not fit"
            }
            Some(_) => return Ok(()),
        };
        bail!(BadType, "'{}' of {owner} {problem}", self.name)
    }

    /// Whether the short form under `constants` says all there is to say.
    fn is_plain_constant(&self) -> bool {
        self.kind == AttributeKind::Constant
            && self.value.iter().all(|value| Type::of(value).generalize() == self.ty)
    }

    fn to_entry(&self) -> (Value, Value) {
        let details = hash([
            ("type", Some(self.ty.clone().into())),
            (
                "final",
                (self.is_final && self.kind != AttributeKind::Constant).then_some(true.into()),
            ),
            ("override", self.overrides.then_some(true.into())),
            ("annotations", self.annotations.clone()),
            (
                "kind",
                KINDS.iter().find(|(_, kind)| *kind == self.kind).map(|(word, _)| (*word).into()),
            ),
            ("value", self.value.clone()),
        ]);
        (
            self.name.clone().into(),
            if details.len() == 1 { self.ty.clone().into() } else { details.into() },
        )
    }
}

/// A hash of the entries that have a value.
pub(in crate::types) fn hash<const N: usize>(entries: [(&str, Option<Value>); N]) -> Map {
    entries.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).collect()
}

impl Definition {
    pub(super) fn read(object: &ObjectType, hash: &Map) -> Result<Definition> {
        let owner = object.label();
        definition_type().check(&hash.clone().into(), format_args!("the definition of {owner}"))?;
        let entries = |key| hash.get(key).and_then(Value::as_hash).into_iter().flatten();
        let members = |key| {
            entries(key).map(|(name, details)| Attribute::read(name, details)).collect::<Vec<_>>()
        };
        let parent = hash.get("parent").and_then(Value::as_type);
        check_parent(object, parent)?;
        let inherited = |members| {
            parent.and_then(Type::as_object_type).map_or_else(Vec::new, |it| it.inherited(members))
        };
        let (parent_attributes, parent_functions) =
            (inherited(|own| &own.attributes), inherited(|own| &own.functions));

        let mut attributes = members("attributes");
        for (name, value) in entries("constants") {
            let mut constant = Attribute::read(name, &Type::of(value).generalize().into());
            if attributes.iter().any(|attribute| attribute.name == constant.name) {
                bail!(BadType, "{name:?} of {owner} is both a constant and an attribute");
            }
            constant.overrides = parent_attributes.iter().any(|it| it.name == constant.name);
            attributes.push(Attribute {
                kind: AttributeKind::Constant,
                value: Some(value.clone()),
                is_final: true,
                ..constant
            });
        }
        for attribute in &attributes {
            attribute.check(owner)?;
            attribute.check_override(owner, &parent_attributes, &parent_functions)?;
        }
        let functions = members("functions");
        for function in &functions {
            function.check_override(
                owner,
                &parent_functions,
                &[&parent_attributes[..], &attributes].concat(),
            )?;
        }
        let mut parameters = members("type_parameters");
        for parameter in
            parameters.iter_mut().filter(|it| !matches!(it.ty.kind(), Kind::Optional(_)))
        {
            parameter.ty = Type::optional(parameter.ty.clone());
        }
        let names = |names: &Value| {
            crate::value::flatten(std::slice::from_ref(names))
                .iter()
                .map(|it| it.to_string().into())
                .collect()
        };
        let definition = Definition {
            parent: parent.cloned(),
            parameters,
            attributes,
            functions,
            equality: hash.get("equality").map(names),
            equality_includes_type: hash.get("equality_include_type").is_none_or(Value::is_truthy),
            checks: hash.get("checks").cloned(),
            annotations: hash.get("annotations").cloned(),
        };
        definition.check_equality(owner, &parent_attributes)?;
        Ok(definition)
    }

    fn check_equality(&self, owner: &str, parent_attributes: &[Attribute]) -> Result<()> {
        let parent = self.parent.as_ref().and_then(Type::as_object_type);
        let inherited = parent.map(ObjectType::equality).unwrap_or_default();
        for name in self.equality.iter().flatten() {
            let problem = match parent_attributes
                .iter()
                .chain(&self.attributes)
                .find(|it| it.name == *name)
            {
                _ if !self.equality_includes_type => {
                    "cannot go with equality_include_type => false"
                }
                _ if inherited.contains(name) => "is already part of the parent's",
                None => "is not an attribute",
                Some(attribute) if attribute.kind == AttributeKind::Constant => "is a constant",
                Some(_) => continue,
            };
            bail!(BadType, "'{name}' in the equality of {owner} {problem}");
        }
        Ok(())
    }

    pub(super) fn to_hash(&self, name: Option<&SmolStr>) -> Map {
        let some = |entries: Map| (!entries.is_empty()).then(|| entries.into());
        let (constants, attributes): (Vec<_>, Vec<_>) =
            self.attributes.iter().partition(|it| it.is_plain_constant());
        let constant =
            |it: &Attribute| (it.name.clone().into(), it.value.clone().unwrap_or_default());
        let parameter =
            |it: &Attribute| (it.name.clone().into(), it.ty.parts().next().cloned().into());
        hash([
            ("annotations", self.annotations.clone()),
            ("name", name.cloned().map(Value::String)),
            ("parent", self.parent.clone().map(Value::Type)),
            ("type_parameters", some(self.parameters.iter().map(parameter).collect())),
            ("attributes", some(attributes.into_iter().map(Attribute::to_entry).collect())),
            ("constants", some(constants.into_iter().map(constant).collect())),
            ("functions", some(self.functions.iter().map(Attribute::to_entry).collect())),
            (
                "equality",
                self.equality
                    .as_ref()
                    .map(|names| names.iter().cloned().map(Value::String).collect()),
            ),
            ("checks", self.checks.clone()),
        ])
    }
}

fn check_parent(object: &ObjectType, parent: Option<&Type>) -> Result<()> {
    for ancestor in std::iter::successors(parent, |ty| ty.as_object_type()?.parent()) {
        if let Kind::Unresolved(name) = ancestor.unaliased().kind() {
            bail!(BadType, "{} inherits from '{name}', but there is no such type", object.label());
        }
        if ancestor.as_object_type().is_some_and(|ancestor| std::ptr::eq(ancestor, object)) {
            bail!(BadType, "{} inherits from itself", object.label());
        }
    }
    Ok(())
}
