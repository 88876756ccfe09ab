//! `Range`: its ends, and what lies between them.

mod stepping;

use std::cmp::Ordering;
use std::hash::BuildHasher;
use std::ops::RangeInclusive;

use rustc_hash::FxBuildHasher;
pub(super) use stepping::{bisect, count_steps, step_numbers};

use super::walk::{items, search, take};
use super::{count, enumerable, hash_value};
use crate::core::numeric::Fraction;
use crate::prelude::*;

/// `Range`.
pub static RANGE: NativeClass = NativeClass::class("Range", &OBJECT)
    .allocator(|vm, _| Err(vm.unsupported("a range without ends")))
    .including(&[&ENUMERABLE])
    .class_methods(&[&CLASS_METHODS])
    .methods(&[&METHODS, &stepping::METHODS]);

methods! {
    static CLASS_METHODS for Class;
    "new" (2..=3) => |vm, class, args| {
        if !class.is(&RANGE) {
            return Err(vm.unsupported("a subclass of Range"));
        }
        new_range(vm, args.at(0), args.at(1), args.at(2).is_truthy())
    },
}

methods! {
    static METHODS for Range;
    "begin" (0) => |_, this, _| Ok(this.start().into()),
    "initialize" (2..=3) => |vm, this, _| Err(vm.frozen_error(&this.into())),
    "end" (0) => |_, this, _| Ok(this.end().into()),
    "exclude_end?" (0) => |_, this, _| Ok(this.is_exclusive().into()),
    "first" (0..=1) => |vm, this, args| match args.first() {
        _ if this.start().is_nil() => {
            Err(vm.error(&RANGE_ERROR, "cannot get the first element of beginless range"))
        }
        None => Ok(this.start().into()),
        Some(wanted) => {
            let wanted = count(vm, wanted, "negative array size (or size too big)")?;
            take(vm, &this.into(), wanted).map(Value::from)
        }
    },
    "last" (0..=1) => last,
    "min" (0..=1) => min,
    "max" (0..=1) => max,
    "minmax" (0) => |vm, this, args| match args.block {
        Some(_) => enumerable::minmax(vm, &this.into(), args),
        None => Ok(Value::pair(min(vm, this, args)?, max(vm, this, args)?)),
    },
    "size" (0) => |vm, this, _| size(vm, this),
    "count" (0..=1) => |vm, this, args| match (this.start(), this.end()) {
        _ if !args.is_empty() || args.block.is_some() => {
            enumerable::count_items(vm, &this.into(), args)
        }
        (Value::Nil, _) | (_, Value::Nil) => Ok(f64::INFINITY.into()),
        (start, end) if is_integer(start) && is_integer(end) => size(vm, this),
        _ => enumerable::count_items(vm, &this.into(), args),
    },
    "sum" (0..=1) => |vm, this, args| match (this.start(), this.end(), integers(this)) {
        (Value::Int(_), Value::Int(_), Some(numbers))
            if args.is_empty() && args.block.is_none() =>
        {
            let (first, last) = (num_bigint::BigInt::from(*numbers.start()), *numbers.end());
            Ok(if numbers.is_empty() {
                0.into()
            } else {
                Value::from((last - &first + 1) * (first + last) / 2)
            })
        }
        _ => enumerable::sum(vm, &this.into(), args),
    },
    "to_a" | "entries" (0) => |vm, this, _| match this.end() {
        Value::Nil => Err(vm.error(&RANGE_ERROR, "cannot convert endless range to an array")),
        _ => items(vm, &this.into()).map(Value::from),
    },
    "===" (1) => |vm, this, args| covers(vm, this, &args[0]).map(Value::from),
    "cover?" (1) => |vm, this, args| match &args[0] {
        Value::Range(other) => covers_range(vm, this, other).map(Value::from),
        other => covers(vm, this, other).map(Value::from),
    },
    "overlap?" (1) => |vm, this, args| {
        let Value::Range(other) = &args[0] else {
            let class = vm.class_name(&args[0]);
            return Err(vm.type_error(format!("wrong argument type {class} (expected Range)")));
        };
        for (starting, ending) in [(this, other), (other, this), (this, this), (other, other)] {
            if !starting.start().is_nil() && !reaches(vm, ending, starting.start())? {
                return Ok(false.into());
            }
        }
        Ok(true.into())
    },
    "include?" | "member?" (1) => includes,
    "==" (1) => |vm, this, args| same(vm, this, &args[0], |vm, a, b| vm.equal(a, b)),
    "eql?" (1) => |vm, this, args| same(vm, this, &args[0], |vm, a, b| vm.eql(a, b)),
    "hash" (0) => |vm, this, _| {
        let ends = (vm.hash_of(this.start())?, vm.hash_of(this.end())?);
        Ok(hash_value(FxBuildHasher.hash_one((ends, this.is_exclusive()))))
    },
    "to_s" (0) => |vm, this, _| {
        Ok(format!("{}{}{}", vm.to_s(this.start())?, dots(this), vm.to_s(this.end())?).into())
    },
    "inspect" (0) => |vm, this, _| {
        let is_unbounded = this.start().is_nil() && this.end().is_nil();
        let mut show = |end: &Value| {
            if end.is_nil() && !is_unbounded { Ok("".into()) } else { vm.inspect(end) }
        };
        Ok(format!("{}{}{}", show(this.start())?, dots(this), show(this.end())?).into())
    },
}

/// A range, if its ends can be compared.
pub(crate) fn new_range(vm: &mut Vm<'_>, start: Value, end: Value, exclusive: bool) -> Result {
    if !start.is_nil() && !end.is_nil() && vm.partial_compare(&start, &end)?.is_none() {
        return Err(vm.argument_error("bad value for range"));
    }
    Ok(Range::new(start, end, exclusive).into())
}

/// The items of a range that starts at a small integer, and ends at one or at none.
pub(super) fn integers(range: &Range) -> Option<RangeInclusive<i64>> {
    match (range.start(), range.end()) {
        (Value::Int(start), Value::Int(end)) => {
            Some(*start..=end.checked_sub(range.is_exclusive().into())?)
        }
        // The limit on steps ends the walk long before the integers do.
        (Value::Int(start), end)
            if *start < i64::MAX / 2 && (end.is_nil() || end.is_same(&f64::INFINITY.into())) =>
        {
            Some(*start..=i64::MAX)
        }
        _ => None,
    }
}

fn is_integer(value: &Value) -> bool {
    matches!(value, Value::Int(_) | Value::BigInt(_))
}

pub(super) fn is_number(value: &Value) -> bool {
    is_integer(value) || matches!(value, Value::Float(_)) || value.payload::<Fraction>().is_some()
}

fn dots(range: &Range) -> &'static str {
    if range.is_exclusive() { "..." } else { ".." }
}

fn same(
    vm: &mut Vm<'_>,
    this: &Range,
    other: &Value,
    same: fn(&mut Vm<'_>, &Value, &Value) -> Result<bool>,
) -> Result {
    let Value::Range(other) = other else { return Ok(false.into()) };
    let same_kind = this.is_exclusive() == other.is_exclusive();
    Ok((same_kind && same(vm, this.start(), other.start())? && same(vm, this.end(), other.end())?)
        .into())
}

/// Whether `value` is not past the end.
fn reaches(vm: &mut Vm<'_>, range: &Range, value: &Value) -> Result<bool> {
    let within = if range.is_exclusive() { Ordering::is_lt } else { Ordering::is_le };
    Ok(range.end().is_nil() || vm.partial_compare(value, range.end())?.is_some_and(within))
}

fn covers(vm: &mut Vm<'_>, range: &Range, value: &Value) -> Result<bool> {
    let started = range.start().is_nil()
        || vm.partial_compare(range.start(), value)?.is_some_and(Ordering::is_le);
    Ok(started && reaches(vm, range, value)?)
}

fn covers_range(vm: &mut Vm<'_>, this: &Range, other: &Range) -> Result<bool> {
    let starts_within = match other.start() {
        Value::Nil => this.start().is_nil(),
        start => reaches(vm, other, start)? && covers(vm, this, start)?,
    };
    if !starts_within || this.end().is_nil() || other.end().is_nil() {
        let loses_end = other.end().is_nil() && this.is_exclusive() && !other.is_exclusive();
        return Ok(starts_within && this.end().is_nil() && !loses_end);
    }
    match vm.partial_compare(other.end(), this.end())? {
        Some(Ordering::Less) => Ok(true),
        Some(Ordering::Equal) => Ok(other.is_exclusive() || !this.is_exclusive()),
        Some(Ordering::Greater) if other.is_exclusive() && !this.is_exclusive() => {
            match max(vm, other, Args::default()) {
                Ok(greatest) => reaches(vm, this, &greatest),
                Err(error) if vm.is_error(&error, &TYPE_ERROR) => Ok(false),
                Err(error) => Err(error),
            }
        }
        _ => Ok(false),
    }
}

fn includes(vm: &mut Vm<'_>, this: &Range, args: Args<'_>) -> Result {
    let is_continuous = |end: &&Value| vm.is_a(end, &NUMERIC) || vm.is_a(end, &TIME);
    match (this.start(), this.end()) {
        (Value::Nil, Value::Nil) if is_continuous(&&args[0]) && vm.has(Change::StricterRanges) => {
            Ok(true.into())
        }
        (end, Value::Nil) | (Value::Nil, end)
            if !is_continuous(&end) && vm.has(Change::StricterRanges) =>
        {
            Err(vm.type_error("cannot determine inclusion in beginless/endless ranges"))
        }
        (Value::Str(_), Value::Nil) | (Value::Nil, Value::Str(_)) => {
            covers(vm, this, &args[0]).map(Value::from)
        }
        (start, end) if [start, end].iter().any(is_continuous) => {
            covers(vm, this, &args[0]).map(Value::from)
        }
        _ => {
            let wanted = match this.start() {
                Value::Str(_) => vm.try_str(&args[0])?.into(),
                _ => args.at(0),
            };
            let is_wanted = |vm: &mut Vm<'_>, item: Args<'_>| {
                Ok(vm.equal(&item.at(0), &wanted)?.then_some(Value::Nil))
            };
            Ok(search(vm, &this.into(), is_wanted)?.is_some().into())
        }
    }
}

fn last(vm: &mut Vm<'_>, this: &Range, args: Args<'_>) -> Result {
    if this.end().is_nil() {
        return Err(vm.error(&RANGE_ERROR, "cannot get the last element of endless range"));
    }
    let Some(wanted) = args.first() else { return Ok(this.end().clone()) };
    let wanted = count(vm, wanted, "negative array size")?;
    let Some(numbers) = integers(this).filter(|_| is_integer(this.end())) else {
        let mut all = items(vm, &this.into())?;
        return Ok(all.split_off(all.len().saturating_sub(wanted)).into());
    };
    super::reserve(vm, wanted.min(numbers.size_hint().0))?;
    Ok(numbers.rev().take(wanted).collect::<Vec<_>>().into_iter().rev().collect())
}

fn min(vm: &mut Vm<'_>, this: &Range, args: Args<'_>) -> Result {
    match (this.start(), this.end(), args.block) {
        (Value::Nil, ..) => {
            Err(vm.error(&RANGE_ERROR, "cannot get the minimum of beginless range"))
        }
        (_, Value::Nil, Some(_)) => Err(vm.error(
            &RANGE_ERROR,
            "cannot get the minimum of endless range with custom comparison method",
        )),
        (.., Some(_)) => enumerable::min(vm, &this.into(), args),
        _ if !args.is_empty() => vm.call_with(&this.into(), name!("first"), args),
        (start, ..) => Ok(reaches(vm, this, start)?.then_some(start).into()),
    }
}

fn max(vm: &mut Vm<'_>, this: &Range, args: Args<'_>) -> Result {
    let (start, end) = (this.start(), this.end());
    if end.is_nil() {
        return Err(vm.error(&RANGE_ERROR, "cannot get the maximum of endless range"));
    }
    if args.block.is_some() || !args.is_empty() || (this.is_exclusive() && !is_number(end)) {
        if start.is_nil() {
            return Err(vm.error(
                &RANGE_ERROR,
                "cannot get the maximum of beginless range with custom comparison method",
            ));
        }
        return enumerable::max(vm, &this.into(), args);
    }
    let order = if start.is_nil() { Ordering::Less } else { vm.compare(start, end)? };
    match order {
        Ordering::Greater => Ok(Value::Nil),
        _ if !this.is_exclusive() => Ok(end.clone()),
        _ if !is_integer(end) => Err(vm.type_error("cannot exclude non Integer end value")),
        Ordering::Equal => Ok(Value::Nil),
        _ if !is_integer(start) => {
            Err(vm.type_error("cannot exclude end value with non Integer begin value"))
        }
        _ => vm.call(end, name!("-"), &[1.into()]),
    }
}

fn size(vm: &mut Vm<'_>, this: &Range) -> Result {
    if vm.has(Change::StricterRanges) && !vm.responds_to(this.start(), name!("succ"))? {
        return Err(vm.type_error(format!("can't iterate from {}", vm.class_name(this.start()))));
    }
    match (this.start(), this.end()) {
        (Value::Nil, _) => Ok(f64::INFINITY.into()),
        (start, end) if is_number(start) && (is_number(end) || end.is_nil()) => {
            count_steps(vm, this, &1.into())
        }
        _ => Ok(Value::Nil),
    }
}
