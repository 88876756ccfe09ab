//! Going through the elements of a value.

use std::fmt;

use bunraku_primitives::with_stack;
use num_bigint::Sign;
use num_integer::Integer;

use super::collections::pair;
use super::limits::check_elements;
use super::{Collection, Value};
use crate::types::{Bounds, Kind};
use crate::{Result, Type};

/// What is left of a sequence of values. It is cheap to clone, and a range of integers takes no
/// room.
#[derive(Clone, Debug)]
pub struct Iter {
    /// The array or hash that positions refer to. If it is neither, they are the values.
    source: Value,
    position: i128,
    step: i128,
    remaining: u128,
    /// The type of the elements, unless it is to be inferred from the source.
    element_type: Option<Type>,
    is_over_entries: bool,
    /// How often Ruby code had changed a hash when the iteration began.
    changes: usize,
}

impl Value {
    /// The elements of an array, entries of a hash as `[key, value]`, characters of a string,
    /// integers below a count or in an `Integer` range, or strings of an `Enum`.
    pub fn iterate(&self) -> Option<Iter> {
        let over = |source: Value, count: usize, element_type| Iter {
            is_over_entries: source.as_hash().is_some(),
            changes: if let Value::Hash(entries) = &source {
                Collection::changes(entries)
            } else {
                0
            },
            source,
            position: 0,
            step: 1,
            remaining: count as u128,
            element_type,
        };
        let characters = |items: Vec<Value>| {
            let count = items.len();
            over(items.into(), count, Some(Kind::String(Some(Bounds::exactly(1))).into()))
        };
        Some(match self {
            Value::Array(items) => over(self.clone(), items.len(), None),
            Value::Hash(entries) => over(self.clone(), entries.len(), None),
            Value::String(text) => characters(
                text.chars().map(|c| Value::from(&*c.encode_utf8(&mut [0; 4]))).collect(),
            ),
            Value::RawString(bytes) => characters(bytes.chunks(1).map(Value::from_bytes).collect()),
            Value::Int(0) => over(Value::Undef, 0, Some(Type::UNIT)),
            Value::Int(count @ 1..) => {
                Iter::over_range(Bounds { min: 0, max: i128::from(*count) - 1 }, 1)
            }
            Value::BigInt(count) if count.sign() == Sign::Plus => Iter::over_range(
                Bounds { min: 0, max: i128::try_from(&**count).unwrap_or(i128::MAX) - 1 },
                1,
            ),
            Value::Iterator(iter) => Iter::clone(iter),
            Value::Type(ty) => match ty.unaliased().kind() {
                Kind::Integer(range) if range.lower().and(range.upper()).is_some() => {
                    Iter::over_range(*range, 1)
                }
                Kind::Enum { values, .. } => {
                    let items = values.iter().cloned().map(Value::String).collect();
                    over(items, values.len(), Some(ty.unaliased().clone()))
                }
                _ => return None,
            },
            _ => return None,
        })
    }

    /// Whether [`Value::iterate`] can go through this value.
    pub fn is_iterable(&self) -> bool {
        matches!(self, Value::Array(_) | Value::Hash(_) | Value::String(_))
            || self.iterate().is_some()
    }
}

impl Iter {
    /// An iterator over the given values.
    pub fn from_values(values: Vec<Value>) -> Iter {
        let remaining = values.len() as u128;
        let source = values.into();
        Iter {
            source,
            position: 0,
            step: 1,
            remaining,
            element_type: Some(Type::ANY),
            is_over_entries: false,
            changes: 0,
        }
    }

    /// The integers of `range`, from its top if the step is negative.
    fn over_range(range: Bounds, step: i128) -> Iter {
        Iter {
            source: Value::Undef,
            position: if step < 0 { range.max } else { range.min },
            step,
            remaining: range.max.abs_diff(range.min) / step.unsigned_abs() + 1,
            element_type: Some(Kind::Integer(range).into()),
            is_over_entries: false,
            changes: 0,
        }
    }

    fn range(&self) -> Option<Bounds> {
        if let Kind::Integer(range) = self.element_type.as_ref()?.kind() {
            Some(*range)
        } else {
            None
        }
    }

    /// The same elements, last first.
    pub fn reversed(mut self) -> Iter {
        if let Some(range) = self.range() {
            return Iter::over_range(range, -self.step);
        }
        self.position += self.step * (self.remaining as i128 - 1);
        self.step = -self.step;
        self.is_over_entries = false;
        self
    }

    /// The first element, and then every `step`th.
    pub fn stepped(mut self, step: u64) -> Iter {
        if let Some(Bounds { min, max }) = self.range().filter(|_| step > 1) {
            let step = self.step.saturating_mul(step.into()).max(-i128::MAX);
            // Going down, Puppet cuts the wrong remainder off the range, which can cost an element.
            let cut = max.saturating_sub(min).mod_floor(&step);
            let range =
                Bounds { min: min.saturating_sub(cut.min(0)).min(max), max: max - cut.max(0) };
            return Iter::over_range(range, step);
        }
        if step > 1 {
            self.remaining = self.remaining.div_ceil(step.into());
            // With at most one element left, the step no longer counts and must not overflow.
            self.step = if self.remaining > 1 { self.step * i128::from(step) } else { 1 };
            self.is_over_entries = false;
        }
        self
    }

    /// Whether a block with two parameters gets key and value, and not index and element.
    pub fn is_over_entries(&self) -> bool {
        self.is_over_entries
    }

    /// The type of the elements. For an array or hash it takes a look at all of them.
    pub fn element_type(&self) -> Type {
        let any_of = |values: &mut dyn Iterator<Item = &Value>| match Type::variant(
            values.map(Type::detailed),
        ) {
            none if matches!(none.kind(), Kind::Variant(options) if options.is_empty()) => {
                Type::UNIT
            }
            ty => ty,
        };
        self.element_type.clone().unwrap_or_else(|| match &self.source {
            Value::Hash(entries) => {
                let pair = vec![any_of(&mut entries.keys()), any_of(&mut entries.values())];
                Kind::Tuple(pair, Some(Bounds::exactly(2))).into()
            }
            source => any_of(&mut source.as_array().unwrap_or_default().iter()),
        })
    }

    /// The elements that are left, unless they are more than an array may hold.
    pub fn to_vec(&self) -> Result<Vec<Value>> {
        check_elements(self.size_hint().0)?;
        Ok(self.clone().collect())
    }
}

impl Iterator for Iter {
    type Item = Value;

    #[inline]
    fn next(&mut self) -> Option<Value> {
        // Ruby code may have made the array longer meanwhile.
        let may_grow = || matches!(&self.source, Value::Array(items) if self.step == 1 && Collection::changes(items) > 0);
        self.remaining = self.remaining.checked_sub(1).or_else(|| may_grow().then_some(0))?;
        let position = self.position;
        self.position = position.saturating_add(self.step);
        match &self.source {
            Value::Array(items) => items.get(position as usize).cloned(),
            Value::Hash(entries) if Collection::changes(entries) != self.changes => {
                let (key, _) =
                    Collection::after(entries, self.changes).get_index(position as usize)?;
                match entries.get(key) {
                    Some(value) => Some(pair(key, value)),
                    None => with_stack(|| self.next()),
                }
            }
            Value::Hash(entries) => entries.get_index(position as usize).map(|(k, v)| pair(k, v)),
            _ => Some(position.into()),
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let count = usize::try_from(self.remaining).ok();
        (count.unwrap_or(usize::MAX), count)
    }
}

impl fmt::Display for Iter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Iterator[{}]-Value", self.element_type().generalize())
    }
}
