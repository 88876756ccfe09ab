//! Whether a value is of a type. This runs for every typed parameter, and allocates nothing for
//! the common types.

use std::ptr;

use bunraku_primitives::with_stack;

use super::alias::{Guard, too_many_steps};
use super::kind::{tuple_element, tuple_sizes};
use super::{Bounds, Kind, Member, Type};
use crate::value::{Map, all, any, regexp};
use crate::{Result, Value};

impl Type {
    /// Whether `value` is of this type.
    ///
    /// A check that cannot be finished counts as a no. Where that must be an error, use
    /// [`Type::try_is_instance`] or [`Type::check`].
    #[inline]
    pub fn is_instance(&self, value: &Value) -> bool {
        self.try_is_instance(value).unwrap_or(false)
    }

    /// Whether `value` is of this type. It fails if a pattern runs into the limit on backtracking,
    /// or if an `Init` names a type that has no `new`.
    #[inline]
    pub fn try_is_instance(&self, value: &Value) -> Result<bool> {
        self.admits(value, &mut Guard::default())
    }

    /// Whether a class, a defined type or a template takes `value` for a parameter of this type.
    /// There, and only there, Puppet takes a bare `Optional` for `Any`.
    pub fn takes_named_argument(&self, value: &Value) -> bool {
        let mut guard = Guard::default();
        guard.is_lenient = true;
        self.admits(value, &mut guard).unwrap_or(false)
    }

    #[inline]
    fn admits(&self, value: &Value, guard: &mut Guard) -> Result<bool> {
        let value = value.contents();
        let is_walk = || matches!(self.kind(), Kind::Array(..) | Kind::Hash(..) | Kind::Struct(_));
        let Some(known) = value.notes().filter(|_| is_walk()).map(|notes| &notes.types) else {
            return self.admits_anew(value, guard);
        };
        if known.iter().any(|slot| slot.get().is_some_and(|ty| ty.is(self))) {
            return Ok(true);
        }
        let fits = self.admits_anew(value, guard)?;
        if let Some(free) = known.iter().find(|slot| slot.get().is_none())
            && fits
            && !guard.is_lenient
        {
            free.get_or_init(|| self.clone());
        }
        Ok(fits)
    }

    fn admits_anew(&self, value: &Value, guard: &mut Guard) -> Result<bool> {
        use Value as V;
        Ok(match (self.kind(), value) {
            (Kind::Any | Kind::Unit, _) => true,
            (Kind::Undef | Kind::Optional(_), V::Undef) | (Kind::Default, V::Default) => true,
            (Kind::Optional(None), _) => guard.is_lenient,
            (Kind::NotUndef(_), V::Undef) => false,
            (Kind::NotUndef(None), _) => true,
            (Kind::Optional(Some(ty)) | Kind::NotUndef(Some(ty)), _) => {
                return ty.admits_inner(value, guard);
            }
            (Kind::Variant(types), _) => return any(types.iter(), |ty| ty.admits(value, guard)),
            (Kind::Alias(_), _) if guard.is_exhausted() => return Err(too_many_steps()),
            (Kind::Alias(alias), _) if !alias.is_recursive() => {
                return alias.target().admits_inner(value, guard);
            }
            (Kind::Alias(alias), _) => {
                let entered = (guard.aliases.enter(alias), guard.subjects.enter(value));
                let fits =
                    !guard.is_going_in_circles() && alias.target().admits_inner(value, guard)?;
                guard.aliases.leave(entered.0);
                guard.subjects.leave(entered.1);
                fits
            }

            (Kind::String(None), V::String(_) | V::RawString(_)) => true,
            (Kind::String(Some(size)), V::String(text)) => has_length(text, *size),
            (Kind::String(Some(size)), V::RawString(bytes)) => size.contains(bytes.len() as i128),
            (Kind::Literal(literal), V::String(text)) => literal == text,
            (Kind::Enum { values, ignore_case }, V::String(text)) => {
                is_among(text, values, *ignore_case)
            }
            (Kind::Pattern(patterns), V::String(_) | V::RawString(_)) => {
                patterns.is_empty() || regexp::matches_any(patterns, value)?
            }
            (Kind::Boolean(only), V::Bool(flag)) => only.is_none_or(|only| only == *flag),
            (Kind::Integer(bounds), V::Int(number)) => bounds.contains(i128::from(*number)),
            (Kind::Integer(bounds), V::BigInt(number)) => bounds.contains(saturate(number)),
            (Kind::Float(min, max), V::Float(number)) => min <= number && number <= max,
            (Kind::Numeric, V::Int(_) | V::BigInt(_)) => true,
            (Kind::Numeric, V::Float(number)) => !number.is_nan(),
            (
                Kind::ScalarData | Kind::Scalar,
                V::String(_)
                | V::RawString(_)
                | V::Int(_)
                | V::BigInt(_)
                | V::Float(_)
                | V::Bool(_),
            ) => true,
            (
                Kind::Scalar,
                V::Regexp(_) | V::Timespan(_) | V::Timestamp(_) | V::SemVer(_) | V::SemVerRange(_),
            ) => true,

            (Kind::Collection(size), V::Array(items)) => has_size(items.len(), size),
            (Kind::Collection(size), V::Hash(entries)) => has_size(entries.len(), size),
            (Kind::Array(element, size), V::Array(items)) => {
                has_size(items.len(), size) && element.admits_all(items.iter(), guard)?
            }
            (Kind::Hash(key, element, size), V::Hash(entries)) => {
                has_size(entries.len(), size)
                    && key.admits_all(entries.keys(), guard)?
                    && element.admits_all(entries.values(), guard)?
            }
            (Kind::Tuple(..), V::Array(items)) => return self.admits_items(items, guard),
            (Kind::Struct(members), V::Hash(entries)) => {
                return fits_struct(members, entries, guard);
            }
            (Kind::Sensitive(ty), V::Sensitive(secret)) => {
                let was_lenient = std::mem::take(&mut guard.is_lenient);
                let fits = ty.admits_inner(secret, guard);
                guard.is_lenient = was_lenient;
                return fits;
            }
            (Kind::Init(Some(target), arguments), _) => {
                // An attribute can have the `Init` of its own object as its type.
                let question = (ptr::from_ref(self.kind()).addr(), ptr::from_ref(value).addr());
                if guard.inits.contains(&question) {
                    return Ok(false);
                }
                guard.inits.push(question);
                let was_lenient = std::mem::take(&mut guard.is_lenient);
                let fits = target.sources(arguments)?.admits_inner(value, guard);
                guard.is_lenient = was_lenient;
                guard.inits.pop();
                return fits;
            }
            _ => return self.admits_uncommon(value),
        })
    }

    fn admits_uncommon(&self, value: &Value) -> Result<bool> {
        use Value as V;
        Ok(match (self.kind(), value) {
            (Kind::Regexp(only), V::Regexp(regex)) => only.as_ref().is_none_or(|it| it == regex),
            (Kind::Binary, V::Binary(_)) | (Kind::SemVerRange, V::SemVerRange(_)) => true,
            (Kind::Timespan(bounds), V::Timespan(span)) => bounds.contains(span.nanos()),
            (Kind::Timestamp(bounds), V::Timestamp(time)) => bounds.contains(time.nanos()),
            (Kind::SemVer(ranges), V::SemVer(version)) => {
                ranges.is_empty() || ranges.iter().any(|range| range.includes(version))
            }
            (Kind::Uri(None), V::Uri(_)) => true,
            (Kind::Uri(Some(parts)), V::Uri(uri)) => parts_match(parts, |name| uri.part(name))?,
            (Kind::Type(bound), V::Type(ty)) => {
                all(bound, |bound| bound.try_is_assignable_from(ty))?
            }
            (Kind::Iterable(Some(element)), _) if !element.is_assignable_from(&Type::ANY) => {
                self.is_assignable_from(&Type::of(value))
            }
            (Kind::Iterable(_), _) => value.is_iterable(),
            (Kind::Iterator(element), V::Iterator(iter)) => {
                element.iter().all(|ty| ty.is_assignable_from(&iter.element_type()))
            }
            (Kind::Init(None, _), _) => return Type::RICH_DATA.try_is_instance(value),
            (Kind::Object(expected), V::Runtime(runtime)) => expected.name() == Some(&runtime.name),
            (Kind::Runtime(..), V::Runtime(_)) => self.is_assignable_from(&Type::of(value)),
            (Kind::Object(_), V::Object(object)) => self.is_assignable_from(object.ty()),
            // Types are themselves objects.
            (Kind::Object(_), V::Type(_)) => self.is(&Type::OBJECT),
            (Kind::Parameterized(base, parameters), V::Object(object)) => {
                base.is_assignable_from(object.ty())
                    && parts_match(parameters, |name| object.get(name).cloned())?
            }
            (Kind::TypeSet(_), V::Type(ty)) => matches!(ty.kind(), Kind::TypeSet(_)),
            _ => false,
        })
    }

    /// One step further into a type or value, either of which may be nested deeply.
    #[inline]
    fn admits_inner(&self, value: &Value, guard: &mut Guard) -> Result<bool> {
        match self.kind() {
            Kind::String(_) | Kind::Integer(_) | Kind::Boolean(_) | Kind::Enum { .. } => {
                self.admits(value, guard)
            }
            _ => with_stack(|| self.admits(value, guard)),
        }
    }

    /// Whether this is a `Tuple` that an array of `items` would be an instance of.
    pub fn admits_list(&self, items: &[Value]) -> Result<bool> {
        self.admits_items(items, &mut Guard::default())
    }

    fn admits_items(&self, items: &[Value], guard: &mut Guard) -> Result<bool> {
        let Kind::Tuple(types, size) = self.kind() else { return Ok(false) };
        let fits = |(index, item)| {
            tuple_element(types, index).map_or(Ok(true), |ty| ty.admits_inner(item, guard))
        };
        Ok(tuple_sizes(types, size).contains(items.len() as i128)
            && all(items.iter().enumerate(), fits)?)
    }

    fn admits_all<'a>(
        &self,
        parts: impl Iterator<Item = &'a Value>,
        guard: &mut Guard,
    ) -> Result<bool> {
        Ok(matches!(self.kind(), Kind::Any) || all(parts, |part| self.admits_inner(part, guard))?)
    }
}

pub(super) fn is_among(text: &str, values: &[smol_str::SmolStr], ignore_case: bool) -> bool {
    match ignore_case {
        true => values.iter().any(|value| value.eq_ignore_ascii_case(text)),
        false => values.binary_search_by(|value| value.as_str().cmp(text)).is_ok(),
    }
}

/// A big integer as a bound. One that is too big even for that lies just inside the open end.
pub(super) fn saturate(number: &num_bigint::BigInt) -> i128 {
    let beyond = if number.sign() == num_bigint::Sign::Minus { -i128::MAX } else { i128::MAX - 1 };
    i128::try_from(number).unwrap_or(beyond)
}

#[inline]
fn has_size(count: usize, size: &Option<Bounds>) -> bool {
    size.is_none_or(|size| size.contains(count as i128))
}

#[inline]
fn has_length(text: &str, size: Bounds) -> bool {
    // A character has one to four bytes, which mostly settles it without counting.
    let possible = Bounds { min: text.len().div_ceil(4) as i128, max: text.len() as i128 };
    size.covers(possible) || size.contains(text.chars().count() as i128)
}

fn fits_struct(members: &[Member], entries: &Map, guard: &mut Guard) -> Result<bool> {
    let mut found = 0;
    let members_fit = all(members, |member| match entries.get(member.key.as_str()) {
        Some(value) => {
            found += 1;
            member.ty.admits_inner(value, guard)
        }
        None => Ok(member.optional),
    })?;
    Ok(members_fit && found == entries.len())
}

/// Whether each named part of a URI or object matches its pattern, as an option of a `case` would.
fn parts_match(patterns: &Map, part: impl Fn(&str) -> Option<Value>) -> Result<bool> {
    all(patterns, |(name, pattern)| match name.as_str().and_then(&part) {
        Some(value) => value.matches(pattern, &mut None),
        None => Ok(false),
    })
}
