//! Types as values in a catalog, where each is an instance of a type such as `Pcore::IntegerType`.

use super::{Bounds, Kind, Member, Type};
use crate::value::{Map, Timespan, Timestamp, regexp, tagged};
use crate::{Result, Value, bail};

/// The attributes of a type as an object, in the order in which `new` would take them.
type Attributes = Vec<(&'static str, Value)>;

impl Type {
    pub(crate) fn to_rich_data(&self) -> Result<Value> {
        let class = match self.kind() {
            Kind::Alias(_) | Kind::Object(_) if self.is_recursive() => {
                bail!(
                    BadValue,
                    "the type {} refers to itself, so it cannot be part of a catalog",
                    self.name()
                )
            }
            Kind::Object(object) => return defined_by("ObjectType", object.init_hash(true)),
            Kind::TypeSet(set) => return defined_by("TypeSetType", set.init_hash()),
            Kind::Struct(members) => {
                let elements = members.iter().map(member_data).collect::<Result<Value>>()?;
                return Ok(tagged("Pcore::StructType", [("elements".into(), elements)]));
            }
            Kind::Alias(alias) if alias.is_spelling() => {
                bail!(Unsupported, "a catalog cannot hold the type {}", alias.name())
            }
            Kind::Alias(_) => "TypeAliasType".into(),
            Kind::Parameterized(..) => "ObjectTypeExtensionType".into(),
            _ => format!("{}Type", self.name()),
        };
        object_data(&class, self.attributes().into_iter().map(|(name, value)| (name.into(), value)))
    }

    /// Whether this type is built in terms of itself.
    fn is_recursive(&self) -> bool {
        self.mentions().into_iter().flat_map(Type::reachable).any(|ty| ty.is(self))
    }

    fn attributes(&self) -> Attributes {
        let ty = |ty: &Type| Value::from(ty.clone());
        let size =
            |size: &Option<Bounds>| Value::from(size.map(|size| Type::from(Kind::Integer(size))));
        let ends = |range: &Bounds, value: fn(i128) -> Value| {
            vec![("from", range.lower().map(value).into()), ("to", range.upper().map(value).into())]
        };
        let mut attributes = match self.kind() {
            Kind::Integer(range) => ends(range, Value::from),
            Kind::Timespan(range) => ends(range, |nanos| Timespan::from_nanos(nanos).into()),
            Kind::Timestamp(range) => ends(range, |nanos| Timestamp::from_nanos(nanos).into()),
            Kind::Float(min, max) => [("from", *min), ("to", *max)]
                .map(|(name, end)| (name, end.is_finite().then_some(end).into()))
                .into(),
            Kind::String(length) => vec![("size_type_or_value", size(length))],
            Kind::Literal(text) => vec![("size_type_or_value", text.clone().into())],
            Kind::Enum { values, ignore_case } => vec![
                ("values", values.iter().cloned().map(Value::String).collect()),
                ("case_insensitive", ignore_case.then_some(true).into()),
            ],
            Kind::Regexp(regex) => vec![("pattern", regex.as_ref().map(regexp::source).into())],
            Kind::Pattern(patterns) => {
                vec![(
                    "patterns",
                    patterns
                        .iter()
                        .map(|regex| ty(&Kind::Regexp(Some(regex.clone())).into()))
                        .collect(),
                )]
            }
            Kind::SemVer(ranges) => {
                vec![("ranges", ranges.iter().cloned().map(Value::from).collect())]
            }
            Kind::Uri(parts) => vec![("parameters", parts.as_deref().cloned().into())],
            Kind::Collection(count) => vec![("size_type", size(count))],
            Kind::Array(element, count) => {
                vec![("element_type", ty(element)), ("size_type", size(count))]
            }
            Kind::Hash(key, value, count) => {
                vec![("key_type", ty(key)), ("value_type", ty(value)), ("size_type", size(count))]
            }
            Kind::Tuple(types, count) => {
                vec![("types", types.iter().map(ty).collect()), ("size_type", size(count))]
            }
            Kind::Variant(types) => vec![("types", types.iter().map(ty).collect())],
            Kind::Optional(inner)
            | Kind::NotUndef(inner)
            | Kind::Type(inner)
            | Kind::Iterable(inner)
            | Kind::Iterator(inner) => {
                vec![("type", inner.clone().into())]
            }
            Kind::Callable { parameters, block, returns } => {
                // The default of the last attribute is `Any`, so it is written even if it is
                // absent.
                return vec![
                    ("param_types", parameters.clone().into()),
                    ("block_type", block.clone().into()),
                    ("return_type", returns.clone().into()),
                ];
            }
            Kind::Init(target, arguments) => vec![
                ("type", target.clone().into()),
                ("init_args", (!arguments.is_empty()).then(|| arguments.clone()).into()),
            ],
            Kind::Runtime(runtime, name) => {
                vec![("runtime", runtime.clone().into()), ("name_or_pattern", name.clone().into())]
            }
            Kind::Class(name) => vec![("class_name", (*name).into())],
            Kind::Resource { type_name, title } => {
                vec![("type_name", (*type_name).into()), ("title", title.clone().into())]
            }
            Kind::Parameterized(base, given) => {
                vec![
                    ("base_type", ty(base)),
                    ("init_parameters", base.parameters_as_written(given).into()),
                ]
            }
            Kind::Alias(alias) => {
                vec![
                    ("name", alias.name().into()),
                    ("type_expr", Value::Undef),
                    ("resolved_type", ty(alias.target())),
                ]
            }
            Kind::Unresolved(text) => vec![("type_string", text.clone().into())],
            _ => Vec::new(),
        };
        let is_default = |(name, value): &mut (&str, Value)| match *name {
            "element_type" | "key_type" | "value_type" => value.as_type() == Some(&Type::ANY),
            "ranges" => value.as_array().is_some_and(<[_]>::is_empty),
            _ => value.is_undef(),
        };
        while attributes.pop_if(is_default).is_some() {}
        attributes
    }
}

fn object_data(class: &str, attributes: impl IntoIterator<Item = (Value, Value)>) -> Result<Value> {
    let converted = attributes.into_iter().map(|(name, value)| Ok((name, value.to_rich_data()?)));
    Ok(tagged(&format!("Pcore::{class}"), converted.collect::<Result<Vec<_>>>()?))
}

fn defined_by(class: &str, definition: Map) -> Result<Value> {
    object_data(class, [("_pcore_init_hash".into(), definition.into())])
}

fn member_data(member: &Member) -> Result<Value> {
    let attributes = [("key_type", member.key_type()), ("value_type", member.ty.clone())];
    object_data("StructElement", attributes.map(|(name, ty)| (name.into(), ty.into())))
}
