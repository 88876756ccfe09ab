//! The types of values.

use bunraku_primitives::with_stack;

use super::assignable::lengths;
use super::instance::saturate;
use super::{Bounds, Kind, Member, Type, Unordered};
use crate::Value;
use crate::value::{Map, SemVer, SemVerRange};

impl Type {
    /// The type of `value`, with one common type for the elements of a collection: what
    /// `type($value, 'reduced')` gives.
    pub fn of(value: &Value) -> Type {
        let point = |at| Bounds { min: at, max: at };
        let kind = match value {
            Value::Undef => return Type::UNDEF,
            Value::Default => return Type::DEFAULT,
            Value::RawString(_) => return Type::STRING,
            Value::Binary(_) => return Type::BINARY,
            Value::SemVer(_) => return Type::SEMVER,
            Value::SemVerRange(_) => return Type::SEMVER_RANGE,
            Value::Object(object) => return object.ty().for_instance(object),
            Value::Array(items) => {
                return Type::array_of(common_to(items.iter()), Some(Bounds::exactly(items.len())));
            }
            Value::Hash(entries) => {
                let size = Some(Bounds::exactly(entries.len()));
                return Type::hash_of(common_to(entries.keys()), common_to(entries.values()), size);
            }
            Value::Bool(flag) => Kind::Boolean(Some(*flag).filter(|_| !super::is_early())),
            Value::Int(number) => Kind::Integer(point((*number).into())),
            Value::BigInt(number) => Kind::Integer(point(saturate(number))),
            Value::Float(number) => Kind::Float(*number, *number),
            Value::String(text) => Kind::Literal(text.clone()),
            Value::Type(ty) => Kind::Type(Some(ty.clone())),
            Value::Sensitive(secret) => {
                Kind::Sensitive(with_stack(|| Type::of(secret)).generalize())
            }
            Value::Regexp(regex) => Kind::Regexp(Some(regex.clone())),
            Value::Timestamp(time) => Kind::Timestamp(point(time.nanos())),
            Value::Timespan(span) => Kind::Timespan(point(span.nanos())),
            Value::Uri(uri) => return Type::uri(uri.type_parameters()),
            Value::Iterator(iter) => Kind::Iterator(Some(iter.element_type())),
            Value::Runtime(runtime) => {
                Kind::Runtime(Some("ruby".into()), Some(runtime.name.clone()))
            }
        };
        kind.into()
    }

    /// The type of `value`, with a type for each element of a collection: what `type($value)`
    /// gives.
    pub fn detailed(value: &Value) -> Type {
        with_stack(|| match value {
            Value::Array(items) if !items.is_empty() => {
                Kind::Tuple(items.iter().map(Type::detailed).collect(), None).into()
            }
            Value::Hash(entries) if !entries.is_empty() => detailed_hash(entries),
            Value::SemVer(version) => {
                let only =
                    SemVerRange::between(SemVer::clone(version), SemVer::clone(version), false);
                Kind::SemVer(vec![only]).into()
            }
            _ => Type::of(value),
        })
    }

    pub(super) fn uri(parts: Map) -> Type {
        Kind::Uri((!parts.is_empty()).then(|| Box::new(parts))).into()
    }

    /// This type without the ranges, sizes and literal values that inference puts in.
    pub fn generalize(&self) -> Type {
        match self.kind() {
            Kind::Boolean(_) => Type::BOOLEAN,
            Kind::Integer(_) => Type::INTEGER,
            Kind::Float(..) => Type::FLOAT,
            Kind::String(_) | Kind::Literal(_) => Type::STRING,
            Kind::Enum { values, .. } if values.is_empty() => Type::STRING,
            Kind::Enum { .. } => Kind::String(lengths(self.kind())).into(),
            Kind::Timespan(_) => Type::TIMESPAN,
            Kind::Timestamp(_) => Type::TIMESTAMP,
            Kind::Uri(_) => Type::URI,
            Kind::Collection(_) => Type::COLLECTION,
            Kind::Array(element, _) => Type::array_of(with_stack(|| element.generalize()), None),
            Kind::Hash(..) if *self == Type::EMPTY_HASH => self.clone(),
            Kind::Hash(key, value, _) => {
                with_stack(|| Type::hash_of(key.generalize(), value.generalize(), None))
            }
            Kind::Parameterized(base, _) => base.clone(),
            _ => self.map_parts(Type::generalize),
        }
    }

    /// The same kind of type, made of changed parts.
    pub(super) fn map_parts(&self, change: fn(&Type) -> Type) -> Type {
        let change = |part: &Type| with_stack(|| change(part));
        let optional = |part: &Option<Type>| part.as_ref().map(change);
        let member = |member: &Member| Member { ty: change(&member.ty), ..member.clone() };
        let kind = match self.kind() {
            Kind::Variant(options) => return Type::variant(options.iter().map(change)),
            Kind::Array(element, size) => Kind::Array(change(element), *size),
            Kind::Hash(key, value, size) => Kind::Hash(change(key), change(value), *size),
            Kind::Tuple(types, size) => Kind::Tuple(types.iter().map(change).collect(), *size),
            Kind::Struct(members) => Kind::Struct(members.iter().map(member).collect()),
            Kind::Optional(inner) => Kind::Optional(optional(inner)),
            Kind::NotUndef(inner) => Kind::NotUndef(optional(inner)),
            Kind::Sensitive(inner) => Kind::Sensitive(change(inner)),
            Kind::Type(inner) => Kind::Type(optional(inner)),
            Kind::Iterable(inner) => Kind::Iterable(optional(inner)),
            Kind::Iterator(inner) => Kind::Iterator(optional(inner)),
            Kind::Callable { parameters, block, returns } => Kind::Callable {
                parameters: optional(parameters),
                block: optional(block),
                returns: optional(returns),
            },
            _ => return self.clone(),
        };
        kind.into()
    }
}

fn detailed_hash(entries: &Map) -> Type {
    let member = |(key, value): (&Value, &Value)| match key {
        Value::String(key) if !key.is_empty() => {
            Some(Member { key: key.clone(), optional: false, ty: Type::detailed(value) })
        }
        _ => None,
    };
    match entries.keys().all(|key| key.as_str().is_some_and(|key| !key.is_empty())) {
        true => Kind::Struct(entries.iter().filter_map(member).collect()).into(),
        false => Type::hash_of(
            Type::variant(entries.keys().map(Type::detailed)),
            Type::variant(entries.values().map(Type::detailed)),
            Some(Bounds::exactly(entries.len())),
        ),
    }
}

fn common_to<'a>(values: impl Iterator<Item = &'a Value>) -> Type {
    common_of_all(&values.map(|value| with_stack(|| Type::of(value))).collect::<Vec<_>>())
}

fn common_of_all(types: &[Type]) -> Type {
    // An `Enum` grows with each string, so going through a long list in order takes quadratic time.
    if types.len() > 32 {
        let (first, second) = types.split_at(types.len() / 2);
        return common(&common_of_all(first), &common_of_all(second));
    }
    types.iter().cloned().reduce(|a, b| common(&a, &b)).unwrap_or(Type::UNIT)
}

/// A type that takes in both. As in Puppet, `Undef` does not count.
fn common(left: &Type, right: &Type) -> Type {
    use Kind::*;
    let either = |a: &super::Type, b| with_stack(|| common(a, b));
    let first_taking_both = |candidates: &[super::Type]| {
        candidates
            .iter()
            .find(|ty| ty.is_assignable_from(left) && ty.is_assignable_from(right))
            .cloned()
    };
    let strings = |a: &[_], b: &[_]| super::Type::enumeration([a, b].concat(), false);
    let one = std::slice::from_ref;
    match (left.kind(), right.kind()) {
        (Undef, _) => right.clone(),
        (_, Undef) => left.clone(),
        (Unit, _) => right.clone(),
        _ if left.is_assignable_from(right) => left.clone(),
        _ if right.is_assignable_from(left) => right.clone(),
        (Array(a, _), Array(b, _)) => Array(either(a, b), None).into(),
        (Hash(a, x, _), Hash(b, y, _)) => Hash(either(a, b), either(x, y), None).into(),
        (Class(_), Class(_)) => super::Type::CLASS,
        (Resource { type_name: a, .. }, Resource { type_name: b, .. }) => {
            Resource { type_name: a.filter(|_| a == b), title: None }.into()
        }
        (Integer(a), Integer(b)) => Integer(a.hull(*b)).into(),
        (Float(a, x), Float(b, y)) => Float(a.min(*b), x.max(*y)).into(),
        (Literal(a), Literal(b)) => strings(one(a), one(b)),
        (Literal(a), Enum { values, .. }) | (Enum { values, .. }, Literal(a)) => {
            strings(one(a), values)
        }
        (Enum { values: a, .. }, Enum { values: b, .. }) => strings(a, b),
        (String(_), Enum { .. }) | (Enum { .. }, String(_)) => strings(&[], &[]),
        (String(Some(a)), String(Some(b))) => String(Some(a.hull(*b))).into(),
        (String(_) | Literal(_), String(_) | Literal(_)) => super::Type::STRING,
        (Pattern(a), Pattern(b)) => {
            Pattern(Unordered::distinct(a.iter().chain(&**b).cloned())).into()
        }
        (Variant(_), Variant(_)) => super::Type::variant([left.clone(), right.clone()]),
        (Regexp(_), Regexp(_)) => super::Type::REGEXP,
        (Callable { .. }, Callable { .. }) => super::Type::CALLABLE,
        (Type(Some(a)), Type(Some(b))) => Type(Some(either(a, b))).into(),
        _ => {
            use super::Type as T;
            first_taking_both(&[T::NUMERIC, T::SCALAR_DATA, T::SCALAR, T::DATA, T::RICH_DATA])
                .unwrap_or(T::ANY)
        }
    }
}
