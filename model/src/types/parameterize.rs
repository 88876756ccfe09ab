//! `Type[arguments]`.

use bunraku_primitives::regex::Regex;
use smol_str::SmolStr;

use super::expression::known;
use super::instance::saturate;
use super::{Bounds, Kind, Member, ObjectType, Type, TypeSet, Unordered, capitalize_type_name};
use crate::value::{Map, Timespan, Timestamp, Uri, flatten, to_nanos};
use crate::{Diagnostic, Name, Result, Value, bail, error};

impl Type {
    /// Evaluates `self[arguments]`. Any parameters that this type has already are replaced.
    ///
    /// A resource type or `Class` takes one title here.
    pub fn parameterize(&self, arguments: &[Value]) -> Result<Type> {
        let given = Arguments { base: self, all: arguments };
        let kind = match (self.kind(), arguments) {
            (Kind::Struct(_), [Value::Hash(members)]) => Kind::Struct(
                members.iter().map(|(key, ty)| member(key, ty)).collect::<Result<_>>()?,
            ),
            (Kind::Struct(_), _) => return Err(given.misfit("a hash of keys and types")),
            (Kind::Callable { .. }, [Value::Array(parameters), Value::Type(returns)]) => {
                given.callable(parameters, Some(returns))?
            }
            (Kind::Callable { .. }, [Value::Array(_), ..]) => {
                return Err(given.misfit("an array of parameters and a return type"));
            }
            (Kind::Callable { .. }, _) => given.callable(arguments, None)?,
            (Kind::Init(..), [Value::Type(target), rest @ ..]) => {
                Kind::Init(Some(target.clone()), rest.into())
            }
            (Kind::Init(..), _) => {
                return Err(given.misfit("a type, and further arguments for its 'new'"));
            }
            _ => return given.apply(&flatten(arguments)),
        };
        Ok(kind.into())
    }
}

struct Arguments<'a> {
    base: &'a Type,
    all: &'a [Value],
}

impl Arguments<'_> {
    #[cold]
    fn misfit(&self, wanted: &str) -> Diagnostic {
        let given = Value::from(self.all.to_vec()).excerpt();
        error!(BadType, "{} takes {wanted} in its brackets, not {given}", self.base.name())
    }

    /// Parameterises the types for which an array among the arguments stands for its elements.
    fn apply(&self, flat: &[Value]) -> Result<Type> {
        use Value as V;
        let inner = || match flat {
            [V::Type(ty)] => Ok(Some(ty.clone())),
            _ => Err(self.misfit("one type")),
        };
        let inner_or_key = || match flat {
            [V::String(key)] => Ok(Some(Kind::Literal(key.clone()).into())),
            _ => inner(),
        };
        let kind = match (self.base.kind(), flat) {
            (Kind::Boolean(_), [V::Bool(only)]) => Kind::Boolean(Some(*only)),
            (Kind::Boolean(_), _) => return Err(self.misfit("true or false")),
            (Kind::Integer(_), _) => Kind::Integer(self.integers(flat)?),
            (Kind::Float(..), _) => self.floats(flat)?,
            (Kind::Timespan(_), _) => {
                Kind::Timespan(self.range(flat, "one or two durations", timespan)?)
            }
            (Kind::Timestamp(_), _) => {
                Kind::Timestamp(self.range(flat, "one or two times", timestamp)?)
            }
            (Kind::String(_) | Kind::Literal(_), _) => Kind::String(Some(self.size(flat)?)),
            (Kind::Collection(_), _) => Kind::Collection(Some(self.size(flat)?)),
            (Kind::Enum { .. }, [values @ .., V::Bool(ignore_case)]) => {
                return self.enumeration(values, *ignore_case);
            }
            (Kind::Enum { .. }, _) => return self.enumeration(flat, false),
            (Kind::Pattern(_), _) => {
                let lists =
                    self.each(flat, "strings, regular expressions or patterns", patterns)?;
                Kind::Pattern(Unordered::distinct(
                    lists.into_iter().collect::<Result<Vec<_>>>()?.concat(),
                ))
            }
            (Kind::Regexp(_), [V::Regexp(regex)]) => Kind::Regexp(Some(regex.clone())),
            (Kind::Regexp(_), [V::String(source)]) => Kind::Regexp(Some(Regex::new(source)?)),
            (Kind::Regexp(_), _) => return Err(self.misfit("one regular expression or string")),
            (Kind::SemVer(_), _) => {
                let ranges = self.each(flat, "version ranges", |range| match range {
                    V::SemVerRange(range) => Some(Ok((**range).clone())),
                    _ => range.as_str().map(str::parse),
                })?;
                return Ok(Type::semver(ranges.into_iter().collect::<Result<_>>()?));
            }
            (Kind::Uri(_), [V::String(text)]) if text.contains(':') => {
                return Ok(Type::uri(text.parse::<Uri>()?.type_parameters()));
            }
            (Kind::Uri(_), [V::Hash(parts)]) if are_uri_patterns(parts) => {
                return Ok(Type::uri(Map::clone(parts)));
            }
            (Kind::Uri(_), _) => {
                return Err(self.misfit("an absolute URI, or a hash of patterns for its parts"));
            }

            (Kind::Array(..), [V::Type(element), size @ ..]) => {
                return Ok(Type::array_of(element.clone(), self.optional_size(size)?));
            }
            (Kind::Array(..), [_, _]) => {
                return Ok(Type::array_of(Type::ANY, Some(self.size(flat)?)));
            }
            (Kind::Array(..), _) => {
                return Err(self.misfit("the type of its elements, and a least and greatest size"));
            }
            (Kind::Hash(..), [V::Type(key), V::Type(value), size @ ..]) => {
                return Ok(Type::hash_of(key.clone(), value.clone(), self.optional_size(size)?));
            }
            (Kind::Hash(..), [V::Int(_), V::Int(_)]) => {
                return Ok(Type::hash_of(Type::ANY, Type::ANY, Some(self.size(flat)?)));
            }
            (Kind::Hash(..), _) => {
                return Err(
                    self.misfit("the types of its keys and values, and a least and greatest size")
                );
            }
            (Kind::Tuple(..), _) => {
                let (types, size) = self.split_size(flat)?;
                Kind::Tuple(self.types(types)?, size)
            }
            (Kind::Variant(_), _) => return Ok(Type::variant(self.types(flat)?)),
            (Kind::Optional(_), _) => Kind::Optional(inner_or_key()?),
            (Kind::NotUndef(_), []) => Kind::NotUndef(None),
            (Kind::NotUndef(_), _) => return Ok(Type::not_undef(inner_or_key()?)),
            (Kind::Sensitive(_), _) => {
                Kind::Sensitive(inner()?.map_or(Type::ANY, |ty| ty.generalize()))
            }
            (Kind::Type(_), _) => Kind::Type(inner()?),
            (Kind::Iterable(_), _) => Kind::Iterable(inner()?),
            (Kind::Iterator(_), _) => Kind::Iterator(inner()?),
            (Kind::Runtime(..), [V::String(runtime), V::String(name)]) if !name.is_empty() => {
                Kind::Runtime(Some(runtime.clone()), Some(name.clone()))
            }
            (Kind::Runtime(..), _) => {
                return Err(self.misfit("the names of a runtime and of a class"));
            }
            _ => return self.apply_named(flat),
        };
        Ok(kind.into())
    }

    /// Parameterises references, and the types that define other types.
    fn apply_named(&self, flat: &[Value]) -> Result<Type> {
        use Value as V;
        Ok(match (self.base.kind(), flat) {
            (Kind::Class(None), [V::String(name)]) => {
                Type::class(Name::new(&name.trim_start_matches("::").to_lowercase()))
            }
            (Kind::Resource { type_name: Some(name), title: None }, [V::String(title)]) => {
                Type::resource(*name, Some(title.clone()))
            }
            (Kind::Resource { type_name: None, .. }, [first, title @ ..]) => {
                let base = match first {
                    V::Type(ty) if ty.as_resource().is_some() => ty.clone(),
                    V::Type(ty) if let Kind::Unresolved(name) = ty.kind() => resource_type(name)?,
                    V::String(name) => resource_type(name)?,
                    _ => return Err(self.misfit("a resource type or its name, and a title")),
                };
                return if title.is_empty() { Ok(base) } else { base.parameterize(title) };
            }
            (Kind::Class(_) | Kind::Resource { .. }, _) => return Err(self.misfit("one title")),
            (Kind::Object(object), _) if object.name().is_some() => {
                self.base.with_parameters(flat)?
            }
            (Kind::Object(_) | Kind::TypeSet(_), [V::Hash(definition)])
                if definition.is_empty() =>
            {
                self.base.clone()
            }
            (Kind::Object(_), [V::Hash(definition)]) => ObjectType::anonymous(definition)?,
            (Kind::TypeSet(_), [V::Hash(definition)]) => TypeSet::anonymous(definition)?,
            (Kind::Object(_) | Kind::TypeSet(_), _) => {
                return Err(self.misfit("a hash that defines it"));
            }
            (Kind::Unresolved(name), _) => {
                bail!(UnknownResourceType, "there is no type named '{name}'")
            }
            _ => bail!(BadType, "{} takes no parameters", self.base.name()),
        })
    }

    /// Reads one or more arguments of the same sort.
    fn each<T>(
        &self,
        values: &[Value],
        wanted: &str,
        read: impl Fn(&Value) -> Option<T>,
    ) -> Result<Vec<T>> {
        let read: Option<Vec<T>> = values.iter().map(read).collect();
        read.filter(|read| !read.is_empty()).ok_or_else(|| self.misfit(wanted))
    }

    fn types(&self, values: &[Value]) -> Result<Vec<Type>> {
        self.each(values, "types", |value| value.as_type().cloned())
    }

    fn enumeration(&self, values: &[Value], ignore_case: bool) -> Result<Type> {
        let values = self.each(values, "strings", |value| value.as_str().map(SmolStr::new))?;
        Ok(Type::enumeration(values, ignore_case))
    }

    /// Reads a least value and perhaps a greatest, of which each may be `default`.
    fn ends<T: PartialOrd + Copy>(
        &self,
        values: &[Value],
        wanted: &str,
        open: [T; 2],
        read: impl Fn(&Value) -> Option<Result<T>>,
    ) -> Result<[T; 2]> {
        if !matches!(values.len(), 1 | 2) {
            return Err(self.misfit(wanted));
        }
        let mut ends = open;
        for (end, value) in
            ends.iter_mut().zip(values).filter(|(_, value)| !matches!(value, Value::Default))
        {
            *end = read(value).ok_or_else(|| self.misfit(wanted))??;
        }
        if ends[0] > ends[1] {
            let (name, min, max) = (self.base.name(), &values[0], &values[1]);
            bail!(BadType, "the range of this {name} is empty: {min:?} is greater than {max:?}");
        }
        Ok(ends)
    }

    fn range(
        &self,
        values: &[Value],
        wanted: &str,
        read: fn(&Value) -> Option<Result<i128>>,
    ) -> Result<Bounds> {
        let [min, max] = self.ends(values, wanted, [i128::MIN, i128::MAX], read)?;
        Ok(Bounds { min, max })
    }

    fn integers(&self, values: &[Value]) -> Result<Bounds> {
        self.range(values, "a range of one or two integers", |value| match value {
            Value::BigInt(number) => Some(Ok(saturate(number))),
            _ => Some(Ok(value.as_int()?.into())),
        })
    }

    fn floats(&self, values: &[Value]) -> Result<Kind> {
        let open = [f64::NEG_INFINITY, f64::INFINITY];
        let [min, max] =
            self.ends(values, "one or two numbers", open, |value| value.to_f64().map(Ok))?;
        Ok(Kind::Float(min, max))
    }

    fn size(&self, values: &[Value]) -> Result<Bounds> {
        match values {
            [Value::Type(ty)] if let Kind::Integer(range) = ty.kind() => Ok(range.to_size()),
            // Dialect 4.5 prints an open lower end as it was written.
            _ if super::is_early() => self.integers(values),
            _ => self.integers(values).map(Bounds::to_size),
        }
    }

    fn optional_size(&self, values: &[Value]) -> Result<Option<Bounds>> {
        (!values.is_empty()).then(|| self.size(values)).transpose()
    }

    /// Takes a size of one or two numbers off the end of the arguments.
    fn split_size<'v>(&self, values: &'v [Value]) -> Result<(&'v [Value], Option<Bounds>)> {
        let is_end = |value: &&Value| matches!(value, Value::Int(_) | Value::Default);
        let (types, size) =
            values.split_at(values.len() - values.iter().rev().take(2).take_while(is_end).count());
        Ok((types, self.optional_size(size)?))
    }

    fn callable(&self, values: &[Value], returns: Option<&Type>) -> Result<Kind> {
        let (values, block) = match values {
            [rest @ .., Value::Type(last)] if last.is_callable() => (rest, Some(last.clone())),
            _ => (values, None),
        };
        let (types, size) = self.split_size(values)?;
        let mut types: Vec<_> = types.iter().map(type_for).collect();
        if types.is_empty() && size.is_some_and(|size| size.max > 0) {
            types.push(Type::UNIT);
        }
        let returns = returns.filter(|returns| **returns != Type::ANY).cloned();
        Ok(Kind::Callable { parameters: Some(Kind::Tuple(types, size).into()), block, returns })
    }
}

impl Type {
    /// `Tuple[arguments]` in the definition of an alias, where it needs no types and takes any
    /// value for one.
    pub(super) fn lenient_tuple(&self, arguments: &[Value]) -> Result<Type> {
        let (types, size) = Arguments { base: self, all: arguments }.split_size(arguments)?;
        Ok(Kind::Tuple(types.iter().map(type_for).collect(), size).into())
    }

    /// Whether this, last among the parameters of a `Callable`, is the type of its block.
    fn is_callable(&self) -> bool {
        let is_plain = |ty: &Type| matches!(ty.unaliased().kind(), Kind::Callable { .. });
        self.unaliased().options().iter().all(|option| match option.unaliased().kind() {
            Kind::Optional(Some(inner)) => inner.unaliased().options().iter().all(is_plain),
            _ => is_plain(option),
        })
    }
}

/// Where Puppet does not insist on a type, a string names a Ruby class and any other value stands
/// for its own type.
fn type_for(value: &Value) -> Type {
    match value {
        Value::Type(ty) => ty.clone(),
        Value::String(name) => Kind::Runtime(Some("ruby".into()), Some(name.clone())).into(),
        _ => Type::of(value).generalize(),
    }
}

fn member(key: &Value, ty: &Value) -> Result<Member> {
    let ty = type_for(ty);
    let literal =
        |ty: &Type| if let Kind::Literal(key) = ty.kind() { Some(key.clone()) } else { None };
    let found = match (key, key.as_type().map(Type::kind)) {
        (Value::String(key), _) if !key.is_empty() => {
            Some((key.clone(), ty.try_is_assignable_from(&Type::UNDEF)?))
        }
        (_, Some(Kind::Optional(Some(inner)))) => literal(inner).map(|key| (key, true)),
        (_, Some(Kind::NotUndef(Some(inner)))) => literal(inner).map(|key| (key, false)),
        (_, Some(Kind::Literal(key))) => Some((key.clone(), false)),
        (_, Some(Kind::Enum { values, .. })) if values.len() == 1 => {
            Some((values[0].clone(), false))
        }
        _ => None,
    };
    let Some((key, optional)) = found else {
        bail!(
            BadType,
            "a key of a Struct must be 'name', Optional['name'] or NotUndef['name'], not {key:?}"
        );
    };
    Ok(Member { key, optional, ty })
}

fn patterns(value: &Value) -> Option<Result<Vec<Regex>>> {
    let compile = |source| Some(Regex::new(source).map(|regex| vec![regex]).map_err(Into::into));
    match (value, value.as_type().map(Type::kind)) {
        (Value::String(source), _) => compile(source),
        (Value::Regexp(regex), _) | (_, Some(Kind::Regexp(Some(regex)))) => {
            Some(Ok(vec![regex.clone()]))
        }
        (_, Some(Kind::Regexp(None))) => compile(""),
        (_, Some(Kind::Pattern(patterns))) => Some(Ok(patterns.to_vec())),
        _ => None,
    }
}

fn timespan(value: &Value) -> Option<Result<i128>> {
    match value {
        Value::String(text) => Some(Timespan::parse(text, &[]).map(Timespan::nanos)),
        Value::Hash(fields) => Some(Timespan::from_hash(fields).map(Timespan::nanos)),
        Value::Timestamp(_) => None,
        _ => to_nanos(value).map(Ok),
    }
}

fn timestamp(value: &Value) -> Option<Result<i128>> {
    match value {
        Value::String(text) => Some(Timestamp::parse(text, &[], None).map(Timestamp::nanos)),
        Value::Hash(fields) => Some(Timestamp::from_hash(fields).map(Timestamp::nanos)),
        Value::Timespan(_) => None,
        _ => to_nanos(value).map(Ok),
    }
}

fn are_uri_patterns(parts: &Map) -> bool {
    parts.iter().all(|(name, pattern)| match name.as_str() {
        Some("port") => {
            known!("Variant[Undef, Integer[0], Type[NotUndef], Type[Undef]]").is_instance(pattern)
        }
        Some(name) if Uri::PARTS.contains(&name) => {
            known!("Variant[Undef, String[1], Regexp, Type[NotUndef], Type[Undef]]")
                .is_instance(pattern)
        }
        _ => false,
    })
}

fn resource_type(name: &str) -> Result<Type> {
    let name = capitalize_type_name(name);
    if !super::is_type_name(&name) {
        bail!(BadType, "'{name}' cannot be the name of a resource type");
    }
    Ok(Type::resource(name, None))
}
