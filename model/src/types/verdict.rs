//! The value of a comparison of types, which in Puppet is not always a Boolean.
//!
//! Puppet hands back whatever the last step of the comparison gave. For a literal string against an
//! `Enum` of one value that is the value, and an `Init` that refuses a type may give `undef`.

use bunraku_syntax::tree::BinaryOp;
use rustc_hash::FxHashSet;

use super::{Kind, Type};
use crate::{Result, Value};

impl Type {
    /// Evaluates `==`, `!=`, `<`, `<=`, `>` or `>=` on two types. Less means narrower.
    pub(crate) fn compare(&self, operator: BinaryOp, other: &Type) -> Result<Value> {
        use BinaryOp::*;
        let (wide, narrow) =
            if matches!(operator, Less | LessOrEqual) { (other, self) } else { (self, other) };
        let and = |first: Value, second: &dyn Fn() -> Result<Value>| {
            if first.is_truthy() { second() } else { Ok(first) }
        };
        let differ = || Ok((!self.compare(Equal, other)?.is_truthy()).into());
        match operator {
            Equal if self == other => Ok(true.into()),
            Equal => and(verdict(other, self)?, &|| verdict(self, other)),
            NotEqual => differ(),
            Less | Greater => and(verdict(wide, narrow)?, &differ),
            _ => verdict(wide, narrow),
        }
    }
}

fn verdict(wide: &Type, narrow: &Type) -> Result<Value> {
    let answer = wide.try_is_assignable_from(narrow)?;
    let steps =
        std::iter::successors(Some((wide, narrow)), |(wide, narrow)| next_step(wide, narrow));
    // Recursive aliases can lead in a circle.
    let mut seen = FxHashSet::default();
    let is_new = |pair: &(&Type, &Type)| {
        seen.insert([pair.0, pair.1].map(|ty| std::ptr::from_ref(ty.kind())))
    };
    let (wide, narrow) = steps.take_while(is_new).last().unwrap_or((wide, narrow));
    Ok(match (wide.kind(), narrow.kind()) {
        (Kind::Literal(_), Kind::Enum { values, .. }) if answer => values.first().cloned().into(),
        (_, Kind::Variant(_) | Kind::Init(..)) => answer.into(),
        (Kind::Init(Some(target), further), _) if !answer && !target.takes_lists(further) => {
            Value::Undef
        }
        _ => answer.into(),
    })
}

/// The comparison whose outcome becomes that of this one.
fn next_step<'a>(wide: &'a Type, narrow: &'a Type) -> Option<(&'a Type, &'a Type)> {
    use Kind::*;
    static UNDEF: super::Type = super::Type::UNDEF;
    Some(match (wide.kind(), narrow.kind()) {
        (_, Alias(alias)) => (wide, alias.target()),
        (_, Optional(_)) if !wide.allows_undef() => (wide, &UNDEF),
        (_, Optional(inner)) => (wide, inner.as_ref()?),
        (_, NotUndef(Some(inner))) if !inner.allows_undef() => (wide, inner),
        (Alias(alias), _) => (alias.target(), narrow),
        (Optional(inner), _) => (inner.as_ref()?, narrow),
        (NotUndef(inner), _) if !narrow.allows_undef() => (inner.as_ref()?, narrow),
        (Type(a), Type(b)) | (Iterator(a), Iterator(b)) => (a.as_ref()?, b.as_ref()?),
        (Sensitive(a), Sensitive(b)) => (a, b),
        (Array(a, size), Array(b, other))
            if super::kind::sizes(size).covers(super::kind::sizes(other)) =>
        {
            (a, b)
        }
        _ => return None,
    })
}
