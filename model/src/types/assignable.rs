//! Whether one type takes in another.
//!
//! The answers are Puppet's, which are not always those that the sets of instances would give.

use bunraku_primitives::with_stack;

use super::alias::{Guard, MAX_STEPS, too_many_steps};
use super::instance::is_among;
use super::kind::{sizes, tuple_element, tuple_sizes};
use super::{Bounds, Kind, Member, Type};
use crate::value::{Map, all, regexp};
use crate::{Diagnostic, Result, Value};

impl Type {
    /// Whether every instance of `other` is one of this type: the language's `>=`.
    ///
    /// A comparison that cannot be finished counts as a no.
    pub fn is_assignable_from(&self, other: &Type) -> bool {
        self.try_is_assignable_from(other).unwrap_or(false)
    }

    /// [`Type::is_assignable_from`], which fails where [`Type::try_is_instance`] would.
    pub(crate) fn try_is_assignable_from(&self, other: &Type) -> Result<bool> {
        let mut comparison = Comparison::default();
        let answer = comparison.takes(self, other);
        comparison.failure.map_or(Ok(answer), Err)
    }

    /// Whether the types have the same instances: the language's `==`.
    pub fn is_equivalent(&self, other: &Type) -> bool {
        self == other || (self.is_assignable_from(other) && other.is_assignable_from(self))
    }

    /// Whether `Undef` is assignable to this type.
    pub fn allows_undef(&self) -> bool {
        self.is_assignable_from(&Type::UNDEF)
    }

    /// The type of the elements, if instances of this type are iterable. It is `Some(None)` where
    /// the type does not tell.
    fn iterated(&self) -> Option<Option<Type>> {
        let pair = |key, value| Kind::Tuple(vec![key, value], Some(Bounds::exactly(2))).into();
        Some(match self.unaliased().kind() {
            Kind::String(_) | Kind::Literal(_) | Kind::Enum { .. } => {
                Some(Kind::String(Some(Bounds::exactly(1))).into())
            }
            Kind::Integer(_) => Some(Type::INTEGER),
            Kind::Collection(_) => None,
            Kind::Array(element, _) => (*element != Type::ANY).then(|| element.clone()),
            Kind::Hash(..) if *self.unaliased() == Type::HASH => Some(pair(Type::UNIT, Type::UNIT)),
            Kind::Hash(key, value, _) => Some(pair(key.clone(), value.clone())),
            Kind::Tuple(types, _) => Some(Type::variant(types.iter().cloned())),
            Kind::Struct(members) if members.is_empty() => Some(pair(Type::UNIT, Type::UNIT)),
            Kind::Struct(members) => Some(pair(
                Type::variant(members.iter().map(Member::key_type)),
                Type::variant(members.iter().map(|member| member.ty.clone())),
            )),
            Kind::Iterable(element) | Kind::Iterator(element) => element.clone(),
            Kind::Type(Some(inner)) => match inner.kind() {
                Kind::Enum { .. } => Some(inner.clone()),
                Kind::Integer(range) if range.lower().and(range.upper()).is_some() => {
                    Some(inner.clone())
                }
                _ => return None,
            },
            _ => return None,
        })
    }
}

impl Member {
    pub(super) fn key_type(&self) -> Type {
        let literal = Kind::Literal(self.key.clone()).into();
        if self.optional { Type::optional(literal) } else { literal }
    }
}

/// A comparison under way.
#[derive(Default)]
struct Comparison {
    /// The guard of the outermost recursive alias, while the comparison is inside that.
    guard: Option<Guard>,
    /// The pairs with a recursive alias that are being compared. The guard misses some circles.
    open_pairs: Vec<(Type, Type)>,
    /// The target of each `Init` that is being compared, and what with.
    open_inits: Vec<(Type, Type)>,
    /// The first thing that could not be found out.
    failure: Option<Diagnostic>,
    steps: usize,
}

impl Comparison {
    fn or_record<T>(&mut self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|fault| self.failure.get_or_insert(fault)).ok()
    }

    /// Whether `Init[target]` takes `narrow`. The target may have that `Init` among its sources.
    fn takes_source(&mut self, target: &Type, sources: &Type, narrow: &Type) -> bool {
        if self.open_inits.iter().any(|(open, with)| open.is(target) && with.is(narrow)) {
            return false;
        }
        self.open_inits.push((target.clone(), narrow.clone()));
        let answer = self.takes(sources, narrow);
        self.open_inits.pop();
        answer
    }

    fn takes(&mut self, wide: &Type, narrow: &Type) -> bool {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            self.failure.get_or_insert_with(too_many_steps);
            return false;
        }
        let [left, right] =
            [wide, narrow].map(|ty| ty.as_alias().filter(|alias| alias.is_recursive()));
        if left.or(right).is_none() || matches!(wide.kind(), Kind::Any) {
            return self.takes_choices(wide, narrow);
        }
        let is_outermost = self.guard.is_none();
        let guard = self.guard.get_or_insert_default();
        let entered = left.is_some_and(|alias| guard.aliases.enter(alias));
        if let Some(alias) = right {
            guard.subjects.enter(alias);
        }
        let answer = if guard.is_going_in_circles() {
            true
        } else if self.open_pairs.iter().any(|(a, b)| a.is(wide) && b.is(narrow)) {
            right.is_some()
        } else {
            self.open_pairs.push((wide.clone(), narrow.clone()));
            let answer = self.takes_choices(wide, narrow);
            self.open_pairs.pop();
            answer
        };
        self.guard.iter_mut().for_each(|guard| guard.aliases.leave(entered));
        self.guard.take_if(|_| is_outermost);
        answer
    }

    /// Compares with each of the types that `narrow` is a choice of.
    fn takes_choices(&mut self, wide: &Type, narrow: &Type) -> bool {
        with_stack(|| match (wide.kind(), narrow.kind()) {
            (Kind::Any | Kind::Unit, _) | (_, Kind::Unit) => true,
            (Kind::Alias(left), Kind::Alias(right)) if left == right && !left.is_recursive() => {
                true
            }
            (_, Kind::Alias(alias)) => self.takes(wide, alias.target()),
            (Kind::Variant(options), Kind::Variant(_)) if options.is_empty() => true,
            (Kind::NotUndef(bound), Kind::Variant(options)) if options.is_empty() => {
                bound.as_ref().is_none_or(|bound| self.takes(bound, narrow))
            }
            (_, Kind::Variant(options)) => {
                !options.is_empty() && options.iter().all(|option| self.takes(wide, option))
            }
            (_, Kind::Optional(inner)) => {
                self.takes(wide, &Type::UNDEF) && inner.iter().all(|ty| self.takes(wide, ty))
            }
            (_, Kind::NotUndef(Some(inner))) if !inner.allows_undef() => self.takes(wide, inner),
            _ => self.takes_single(wide, narrow),
        })
    }

    /// Compares with a type that is not a choice of several.
    fn takes_single(&mut self, wide: &Type, narrow: &Type) -> bool {
        use Kind::*;
        match (wide.kind(), narrow.kind()) {
            (Alias(alias), _) => self.takes(alias.target(), narrow),
            (Variant(options), _) => options.iter().any(|option| self.takes(option, narrow)),
            (Optional(_), Undef) => true,
            (Optional(bound), _) => bound.iter().all(|bound| self.takes(bound, narrow)),
            (NotUndef(bound), _) => {
                !narrow.allows_undef() && bound.iter().all(|bound| self.takes(bound, narrow))
            }
            (Scalar, Scalar | Regexp(_) | SemVer(_) | SemVerRange | Timespan(_) | Timestamp(_)) => {
                true
            }
            (
                Scalar | ScalarData,
                ScalarData
                | Numeric
                | Integer(_)
                | Float(..)
                | Boolean(_)
                | String(_)
                | Literal(_)
                | Enum { .. }
                | Pattern(_),
            ) => true,
            (Numeric, Integer(_) | Float(..)) => true,
            (Integer(a), Integer(b))
            | (Timespan(a), Timespan(b))
            | (Timestamp(a), Timestamp(b)) => a.covers(*b),
            (Float(min, max), Float(low, high)) => min <= low && high <= max,
            (Boolean(None), Boolean(_)) | (Regexp(None), Regexp(_)) | (Uri(None), Uri(_)) => true,
            (String(_) | Literal(_) | Enum { .. } | Pattern(_), _) => {
                self.or_record(takes_strings(wide, narrow)) == Some(true)
            }
            (SemVer(ranges), SemVer(others)) => {
                let is_covered = |other| ranges.iter().any(|range| range.covers(other));
                ranges.is_empty() || (!others.is_empty() && others.iter().all(is_covered))
            }
            (Uri(Some(parts)), Uri(Some(others))) => takes_parameters(parts, others),
            (Collection(_) | Array(..) | Tuple(..), _) => self.takes_collection(wide, narrow),
            (Hash(..) | Struct(_), _) => self.takes_hash(wide, narrow),
            (Sensitive(a), Sensitive(b)) => self.takes(a, b),
            (Type(a), Type(b)) | (Iterator(a), Iterator(b)) => self.takes_bound(a, b),
            (Iterable(element), _) => narrow.iterated().is_some_and(|given| {
                element.iter().all(|ty| self.takes(ty, &super::Type::ANY))
                    || self.takes_bound(element, &given)
            }),
            (Callable { .. }, Callable { .. }) => self.takes_callable(wide.kind(), narrow.kind()),
            (Init(None, _), Init(..)) => true,
            (Init(None, _), _) => self.takes(&super::Type::RICH_DATA, narrow),
            // An object's signatures ask this of its attributes, so it must not need them.
            (Init(Some(target), further), Undef) if let Some(object) = target.as_object_type() => {
                let given = object.positional();
                given.iter().skip(1 + further.len()).all(|it| it.value.is_some())
                    && given.first().is_some_and(|it| self.takes_source(target, &it.ty, narrow))
            }
            (Init(Some(target), arguments), _) => self
                .or_record(target.sources(arguments))
                .is_some_and(|sources| match narrow.kind() {
                    Init(other, _) => other.iter().any(|other| self.takes(target, other)),
                    _ => self.takes_source(target, &sources, narrow),
                }),
            (Runtime(runtime, name), Runtime(other_runtime, other_name)) => {
                (runtime.is_none() || runtime == other_runtime)
                    && (name.is_none() || name == other_name)
            }
            (CatalogEntry, Class(_) | Resource { .. }) | (Class(None), Class(_)) => true,
            (Resource { type_name: None, .. }, Resource { .. }) => true,
            (Resource { type_name: a, title: None }, Resource { type_name: b, .. }) => a == b,
            (Object(_), Object(object)) => {
                wide.is(&super::Type::OBJECT)
                    || wide == narrow
                    || object.parent().is_some_and(|parent| self.takes(wide, parent))
            }
            (Object(_), Parameterized(base, _)) => self.takes(wide, base),
            (Parameterized(base, parameters), Parameterized(other_base, others)) => {
                self.takes(base, other_base) && takes_parameters(parameters, others)
            }
            (TypeSet(_), TypeSet(_)) if wide.is(&super::Type::TYPE_SET) => true,
            _ => wide == narrow,
        }
    }

    /// Compares parameters that may be left out, which is widest.
    fn takes_bound(&mut self, wide: &Option<Type>, narrow: &Option<Type>) -> bool {
        wide.iter().all(|wide| narrow.iter().any(|narrow| self.takes(wide, narrow)))
    }

    fn takes_collection(&mut self, wide: &Type, narrow: &Type) -> bool {
        let counted =
            |types: &[Type], size: &Option<Bounds>| size.unwrap_or(Bounds::exactly(types.len()));
        match (wide.kind(), narrow.kind()) {
            (Kind::Collection(size), other) => sizes(size).covers(match other {
                Kind::Collection(size) | Kind::Array(_, size) | Kind::Hash(_, _, size) => {
                    sizes(size)
                }
                Kind::Tuple(types, size) => counted(types, size),
                Kind::Struct(members) => Bounds::exactly(members.len()),
                _ => return false,
            }),
            (Kind::Array(element, size), Kind::Array(other, other_size)) => {
                sizes(size).covers(sizes(other_size)) && self.takes(element, other)
            }
            (Kind::Array(element, size), Kind::Tuple(others, other_size)) => {
                sizes(size).covers(counted(others, other_size))
                    && others.iter().all(|other| self.takes(element, other))
            }
            (Kind::Tuple(types, size), Kind::Tuple(others, other_size)) => {
                let size = tuple_sizes(types, size);
                let takes_element = |(index, other)| {
                    tuple_element(types, index).is_none_or(|ty| self.takes(ty, other))
                };
                wide == narrow
                    || size.covers(tuple_sizes(others, other_size))
                        && (types.is_empty() || !others.is_empty() || size.min == 0)
                        && others.iter().enumerate().all(takes_element)
            }
            (Kind::Tuple(types, size), Kind::Array(other, other_size)) => {
                let most = usize::try_from(sizes(other_size).max).unwrap_or(usize::MAX);
                tuple_sizes(types, size).covers(sizes(other_size))
                    && types.iter().take(most).all(|ty| self.takes(ty, other))
            }
            _ => false,
        }
    }

    fn takes_hash(&mut self, wide: &Type, narrow: &Type) -> bool {
        match (wide.kind(), narrow.kind()) {
            (Kind::Hash(key, value, size), Kind::Hash(other_key, other_value, other_size)) => {
                sizes(size).covers(sizes(other_size))
                    && self.takes(key, other_key)
                    && self.takes(value, other_value)
            }
            (Kind::Hash(key, value, size), Kind::Struct(members)) => {
                sizes(size).contains(members.len() as i128)
                    && members.iter().all(|member| {
                        key.is_instance(&member.key.clone().into()) && self.takes(value, &member.ty)
                    })
            }
            (Kind::Struct(members), Kind::Struct(others)) => {
                others.iter().all(|other| members.iter().any(|member| member.key == other.key))
                    && members.iter().all(|member| {
                        let other = others.iter().find(|other| other.key == member.key);
                        other.map_or(member.optional, |other| {
                            (member.optional || !other.optional)
                                && self.takes(&member.ty, &other.ty)
                        })
                    })
            }
            (Kind::Struct(members), Kind::Hash(key, value, size)) => {
                let mut required = members.iter().filter(|member| !member.optional);
                let counts =
                    Bounds { min: required.clone().count() as i128, max: members.len() as i128 };
                counts.covers(sizes(size))
                    && required
                        .all(|it| self.takes(&it.ty, value) && self.takes(&Type::STRING, key))
            }
            _ => false,
        }
    }

    fn takes_callable(&mut self, wide: &Kind, narrow: &Kind) -> bool {
        let (
            Kind::Callable { parameters, block, returns },
            Kind::Callable { parameters: other_parameters, block: other_block, returns: result },
        ) = (wide, narrow)
        else {
            return false;
        };
        let or = |ty: &Option<Type>, absent| ty.clone().unwrap_or(absent);
        returns.iter().all(|returns| self.takes(returns, &or(result, Type::ANY)))
            && parameters.iter().all(|parameters| {
                other_parameters.iter().any(|others| self.takes(others, parameters))
                    && self.takes(&or(other_block, Type::UNDEF), &or(block, Type::UNDEF))
            })
    }
}

/// The lengths of the instances of a type of strings.
pub(super) fn lengths(kind: &Kind) -> Option<Bounds> {
    let length = |text: &str| Bounds::exactly(text.chars().count());
    match kind {
        Kind::String(size) => Some(sizes(size)),
        Kind::Literal(text) => Some(length(text)),
        Kind::Enum { values, .. } => {
            Some(sizes(&values.iter().map(|value| length(value)).reduce(Bounds::hull)))
        }
        Kind::Pattern(_) => Some(Bounds::ANY_SIZE),
        _ => None,
    }
}

fn takes_strings(wide: &Type, narrow: &Type) -> Result<bool> {
    let Some(narrow_lengths) = lengths(narrow.kind()) else { return Ok(false) };
    let (listed, any_case): (&[_], _) = match narrow.kind() {
        Kind::Literal(text) => (std::slice::from_ref(text), false),
        Kind::Enum { values, ignore_case } => (values, *ignore_case),
        _ => (&[], false),
    };
    Ok(match wide.kind() {
        _ if wide == narrow => true,
        Kind::String(size) => sizes(size).covers(narrow_lengths),
        // Puppet does not look at the one value here.
        Kind::Literal(_) => {
            matches!(narrow.kind(), Kind::Enum { .. }) && listed.len() == 1 && !any_case
        }
        Kind::Enum { values, .. } if values.is_empty() => true,
        Kind::Pattern(patterns) if patterns.is_empty() => true,
        _ if listed.is_empty() => false,
        Kind::Enum { values, ignore_case } => {
            (*ignore_case || !any_case)
                && listed.iter().all(|text| is_among(text, values, *ignore_case))
        }
        Kind::Pattern(patterns) => {
            all(listed, |text| regexp::matches_any(patterns, &text.clone().into()))?
        }
        _ => false,
    })
}

/// Whether each parameter of a URI or `Object` type is matched by that of a narrower one.
fn takes_parameters(wide: &Map, narrow: &Map) -> bool {
    wide.iter().all(|(name, pattern)| match (narrow.get(name), pattern) {
        (Some(Value::Type(given)), Value::Type(ty)) if ty.is_assignable_from(given) => true,
        (Some(given), _) => given.matches(pattern, &mut None).unwrap_or(false),
        (None, _) => false,
    })
}
