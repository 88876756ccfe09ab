//! The language's equality, order and matching.

use std::cmp::Ordering;

use bunraku_primitives::regex::Regex;
use bunraku_primitives::text::downcase;
use bunraku_primitives::with_stack;
use bunraku_syntax::tree::BinaryOp;
use num_bigint::BigInt;
use num_traits::FromPrimitive;

use super::regexp::{self, Match};
use super::{Fault, SemVer, Value, all, any};
use crate::{Result, bail, error};

impl Value {
    /// The language's `==`: strings ignore ASCII case, and `1` equals `1.0`.
    #[inline]
    pub fn equals(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::String(a), Value::String(b)) => {
                self.spend();
                a.eq_ignore_ascii_case(b)
            }
            (Value::Type(a), Value::Type(b)) => a.is_equivalent(b),
            _ => self.equals_inside(other),
        }
    }

    /// Equality inside collections, where types must have the same form.
    fn equals_inside(&self, other: &Value) -> bool {
        self.spend();
        if let (Some(a), Some(b)) = (self.as_bytes(), other.as_bytes()) {
            return a.eq_ignore_ascii_case(b);
        }
        match (self, other) {
            (Value::Array(a), Value::Array(b)) => {
                a.len() == b.len()
                    && with_stack(|| a.iter().zip(&**b).all(|(a, b)| a.equals_inside(b)))
            }
            (Value::Hash(a), Value::Hash(b)) => {
                let is_shared = |(key, value)| {
                    b.get::<Value>(key).unwrap_or(&Value::Undef).equals_inside(value)
                };
                a.len() == b.len() && with_stack(|| a.iter().all(is_shared))
            }
            _ => self.equals_exactly(other),
        }
    }

    /// Ruby's `==`, which the array operator `-` uses: strings mind case, but `1` equals `1.0`.
    pub fn equals_exactly(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Array(a), Value::Array(b)) => {
                a.len() == b.len()
                    && with_stack(|| a.iter().zip(&**b).all(|(a, b)| a.equals_exactly(b)))
            }
            (Value::Hash(a), Value::Hash(b)) => {
                let is_shared =
                    |(key, value)| b.get::<Value>(key).is_some_and(|it| it.equals_exactly(value));
                a.len() == b.len() && with_stack(|| a.iter().all(is_shared))
            }
            (Value::Float(a), Value::Float(b)) => a == b,
            (Value::Uri(a), Value::Uri(b)) => a.normalized() == b.normalized(),
            _ => order_numbers(self, other).map_or_else(|| self == other, Ordering::is_eq),
        }
    }

    /// The order of two strings (ignoring ASCII case), numbers, times or versions.
    pub fn order(&self, other: &Value) -> Result<Ordering> {
        self.spend();
        if let (Some(a), Some(b)) = (self.as_bytes(), other.as_bytes()) {
            return Ok(a
                .iter()
                .map(u8::to_ascii_lowercase)
                .cmp(b.iter().map(u8::to_ascii_lowercase)));
        }
        let order = match (self, other) {
            (Value::SemVer(a), Value::SemVer(b)) => Some(a.precedence(b)),
            (Value::Default, Value::Default) => Some(Ordering::Equal),
            _ => order_numbers(self, other),
        };
        order.ok_or_else(|| {
            error!(BadOperand, "cannot compare {} with {}", self.describe(), other.describe())
                .hint("only two strings, numbers, times, versions or types have an order")
        })
    }

    /// Evaluates `==`, `!=`, `<`, `<=`, `>` or `>=`. The result is a Boolean, but for a few odd
    /// pairs of types.
    #[inline]
    pub fn compare(&self, operator: BinaryOp, other: &Value) -> Result<Value> {
        use BinaryOp::*;
        Ok(Value::Bool(match (operator, self, other) {
            (_, Value::Type(left), Value::Type(right)) => return left.compare(operator, right),
            (Equal, ..) => self.equals(other),
            (NotEqual, ..) => !self.equals(other),
            (_, Value::Type(_), _) => false,
            (Less, ..) => self.order(other)?.is_lt(),
            (LessOrEqual, ..) => self.order(other)?.is_le(),
            (Greater, ..) => self.order(other)?.is_gt(),
            (GreaterOrEqual, ..) => self.order(other)?.is_ge(),
            _ => bail!(Internal, "'{}' is not a comparison", operator.as_str()),
        }))
    }

    /// Evaluates `self =~ pattern`. If a regular expression matches, its groups go to `found`.
    pub fn is_match(&self, pattern: &Value, found: &mut Option<Match>) -> Result<bool, Fault> {
        let compiled;
        let regex = match pattern {
            Value::Type(_) | Value::SemVerRange(_) => return Ok(self.matches(pattern, found)?),
            Value::Regexp(regex) => regex,
            Value::String(source) => {
                compiled = Regex::new(source).map_err(|fault| Fault::at(1, fault.into()))?;
                &compiled
            }
            _ => {
                let given = pattern.describe();
                let fault = error!(BadOperand, "a match needs a pattern or a type, not {given}");
                return Err(Fault::at(1, fault));
            }
        };
        if self.as_bytes().is_none() {
            let given = self.describe();
            let fault =
                error!(BadOperand, "a regular expression needs a string to match, not {given}");
            return Err(Fault::at(0, fault));
        }
        Ok(regexp::search(regex, self, found)?)
    }

    /// Whether an option of a `case` or selector takes this value. If a regular expression
    /// matches, its groups go to `found`.
    pub fn matches(&self, option: &Value, found: &mut Option<Match>) -> Result<bool> {
        Ok(match (option, self) {
            (Value::Default, _) => true,
            (Value::Regexp(regex), _) => regexp::search(regex, self, found)?,
            (Value::Type(ty), _) => ty.try_is_instance(self)?,
            (Value::SemVer(version), _) => self.to_version().is_some_and(|it| it == **version),
            (Value::SemVerRange(range), _) => {
                self.to_version().is_some_and(|it| range.includes(&it))
            }
            (Value::Array(options), Value::Array(items)) => {
                let pairs = items.iter().zip(&**options);
                options.len() == items.len()
                    && with_stack(|| all(pairs, |(item, option)| item.matches(option, found)))?
            }
            (Value::Hash(options), Value::Hash(entries)) => with_stack(|| {
                all(&**options, |(key, option)| {
                    entries.get(key).unwrap_or(&Value::Undef).matches(option, found)
                })
            })?,
            _ => self.equals_inside(option),
        })
    }

    /// Evaluates `sought in self`. If a regular expression matches, its groups go to `found`.
    pub fn contains(&self, sought: &Value, found: &mut Option<Match>) -> Result<bool> {
        let mut is_sought = |item: &Value| match sought {
            Value::Regexp(_) | Value::Type(_) => item.matches(sought, found),
            Value::String(_) | Value::RawString(_) | Value::SemVer(_) => {
                sought.matches(item, found)
            }
            _ => Ok(item.equals_inside(sought)),
        };
        let holds = |bytes: &[u8], part: &[u8]| memchr::memmem::find(bytes, part).is_some();
        Ok(match (self, sought) {
            (Value::Array(items), _) => any(items.iter(), is_sought)?,
            (Value::Hash(entries), _) => any(entries.keys(), is_sought)?,
            (Value::String(_) | Value::RawString(_), Value::Regexp(_)) => is_sought(self)?,
            (Value::String(text), Value::String(part)) => downcase(text).contains(&downcase(part)),
            (Value::RawString(bytes), _) => sought
                .as_bytes()
                .is_some_and(|part| holds(&bytes.to_ascii_lowercase(), &part.to_ascii_lowercase())),
            (Value::Binary(bytes), Value::Binary(part)) => holds(bytes, part),
            (Value::Binary(bytes), _) => match sought.as_bytes() {
                Some(part) => holds(bytes, part),
                None => bytes.iter().any(|&byte| Value::Int(byte.into()).equals_exactly(sought)),
            },
            (Value::SemVerRange(_), _) => sought.matches(self, found)?,
            _ => false,
        })
    }

    fn to_version(&self) -> Option<SemVer> {
        match self {
            Value::SemVer(version) => Some(SemVer::clone(version)),
            _ => self.as_str()?.parse().ok(),
        }
    }
}

/// The exact order of numbers. Against an integer, a time counts by its whole seconds.
fn order_numbers(left: &Value, right: &Value) -> Option<Ordering> {
    use Value::*;
    match (left, right) {
        (Int(a), Int(b)) => Some(a.cmp(b)),
        (Float(a), Float(b)) => a.partial_cmp(b),
        (Timespan(a), Timespan(b)) => Some(a.cmp(b)),
        (Timestamp(a), Timestamp(b)) => Some(a.cmp(b)),
        (Timespan(_) | Timestamp(_), Float(number)) => left.seconds()?.1.partial_cmp(number),
        (Timespan(_) | Timestamp(_), Int(_) | BigInt(_)) => {
            order_numbers(&Int(left.seconds()?.0), right)
        }
        (Int(_) | BigInt(_), Int(_) | BigInt(_)) => Some(left.to_big()?.cmp(&right.to_big()?)),
        (Int(_) | BigInt(_), Float(number)) => match num_bigint::BigInt::from_f64(number.trunc()) {
            Some(whole) => Some(left.to_big()?.cmp(&whole).then(0.0.partial_cmp(&number.fract())?)),
            None => 0.0.partial_cmp(number),
        },
        (Float(_), Int(_) | BigInt(_))
        | (Int(_) | BigInt(_) | Float(_), Timespan(_) | Timestamp(_)) => {
            order_numbers(right, left).map(Ordering::reverse)
        }
        _ => None,
    }
}

impl Value {
    /// The number, if this is an integer of any size.
    pub fn to_big(&self) -> Option<BigInt> {
        match self {
            Value::Int(number) => Some((*number).into()),
            Value::BigInt(number) => Some(BigInt::clone(number)),
            _ => None,
        }
    }

    /// The seconds of a time or duration: rounded down, and with their fraction.
    pub(crate) fn seconds(&self) -> Option<(i64, f64)> {
        match self {
            Value::Timespan(span) => Some((span.whole_seconds(), span.seconds())),
            Value::Timestamp(time) => Some((time.whole_seconds(), time.seconds())),
            _ => None,
        }
    }
}
