//! Going through a range: one by one, in steps, or by halves.

use std::cmp::Ordering;
use std::ops::ControlFlow;

use super::super::walk::{MORE, walk};
use super::{integers, is_number};
use crate::core::collections::arithmetic_sequence;
use crate::prelude::*;

methods! {
    pub(super) static METHODS for Range;
    "each" (0) => each,
    "step" (0..=1) => |vm, this, args| step(vm, this, args, "step"),
    "%" (1) => |vm, this, args| step(vm, this, args, "%"),
    "bsearch" (0) => bsearch,
}

fn each(vm: &mut Vm<'_>, this: &Range, args: Args<'_>) -> Result {
    let block = block_or_enumerator!(vm, this, args, "each");
    let exclusive = Value::from(this.is_exclusive());
    match (this.start(), this.end()) {
        _ if let Some(mut numbers) = integers(this) => {
            numbers.try_for_each(|n| block.call1(vm, &n.into()).map(drop))?
        }
        (start @ Value::Str(_), end @ Value::Str(_)) => {
            vm.call_with(
                start,
                name!("upto"),
                Args::new(&[end.clone(), exclusive]).with_block(Some(block)),
            )?;
        }
        (Value::Symbol(start), Value::Symbol(end)) => {
            let bounds = [end.as_str().into(), exclusive];
            vm.call_with_closure(
                &start.as_str().into(),
                name!("upto"),
                Args::new(&bounds),
                |vm, text| {
                    let symbol = vm.to_symbol(&text.at(0))?;
                    block.call1(vm, &symbol.into()).map(ControlFlow::Continue)
                },
            )?;
        }
        (start, _) if vm.responds_to(start, name!("succ"))? => {
            progress(vm, this, Ordering::Less, block, |vm, item| {
                vm.call(item, name!("succ"), &[])
            })?;
        }
        (start, _) => {
            return Err(vm.type_error(format!("can't iterate from {}", vm.class_name(start))));
        }
    }
    Ok(this.into())
}

/// Yields the start and what `next` makes of it, for as long as that compares with the end as
/// `before`.
fn progress(
    vm: &mut Vm<'_>,
    range: &Range,
    before: Ordering,
    block: &Proc,
    next: impl Fn(&mut Vm<'_>, &Value) -> Result,
) -> Result<()> {
    let mut item = range.start().clone();
    loop {
        let order = if range.end().is_nil() {
            Some(before)
        } else {
            vm.partial_compare(&item, range.end())?
        };
        if order == Some(before) || (order == Some(Ordering::Equal) && !range.is_exclusive()) {
            block.call1(vm, &item)?;
        }
        if order != Some(before) {
            return Ok(());
        }
        item = next(vm, &item)?;
    }
}

fn step(vm: &mut Vm<'_>, this: &Range, args: Args<'_>, method: &str) -> Result {
    let adds = vm.has(Change::StepsByAddition);
    if adds && !counts_steps(this, args.first()) {
        return step_by_adding(vm, this, args);
    }
    let stride = match args.first() {
        Some(stride) if is_number(stride) => stride.clone(),
        Some(stride) => vm.to_int(stride)?.into(),
        None => 1.into(),
    };
    let direction = vm.compare(&stride, &0.into())?;
    if direction.is_eq() {
        return Err(vm.argument_error("step can't be 0"));
    }
    let is_numeric = is_number(this.start()) && (is_number(this.end()) || this.end().is_nil());
    let Some(block) = args.block else {
        if is_numeric || this.start().is_nil() && is_number(this.end()) {
            return Ok(arithmetic_sequence(&this.into(), method, args, this.clone(), stride));
        }
        return vm.enumerator(&this.into(), "step", args);
    };
    if direction.is_lt() && !(adds && is_numeric) {
        return Err(vm.argument_error("step can't be negative"));
    }
    if adds && this.start().is_nil() {
        return Err(vm.argument_error("#step iteration for beginless ranges is meaningless"));
    } else if is_numeric {
        step_numbers(vm, this, &stride, block)?;
    } else {
        if let Value::Float(_) = stride {
            return Err(
                vm.type_error(format!("can't iterate from {}", vm.class_name(this.start())))
            );
        }
        let stride = vm.to_int(&stride)?.max(1);
        let mut passed = 0;
        walk(vm, &this.into(), |vm, item| {
            if passed % stride == 0 {
                block.call(vm, item.values)?;
            }
            passed += 1;
            MORE
        })?;
    }
    Ok(this.into())
}

/// Whether a step in `range` means the same in all versions: a distance, or a count of successors.
fn counts_steps(range: &Range, stride: Option<&Value>) -> bool {
    match range.start() {
        Value::Str(_) | Value::Symbol(_) => matches!(stride, None | Some(Value::Int(1..))),
        Value::Nil => is_number(range.end()) && stride.is_none_or(is_number),
        start => is_number(start) && stride.is_none_or(is_number),
    }
}

fn step_by_adding(vm: &mut Vm<'_>, this: &Range, args: Args<'_>) -> Result {
    let Some(stride) = args.first() else {
        return Err(vm.argument_error("step is required for non-numeric ranges"));
    };
    let start = match (this.start(), stride) {
        (Value::Nil, _) => {
            return Err(vm.argument_error("#step for non-numeric beginless ranges is meaningless"));
        }
        (Value::Str(_) | Value::Symbol(_), Value::Int(_)) => {
            return Err(vm.unsupported("a step through text that does not go forward"));
        }
        (start, _) => start,
    };
    let block = block_or_enumerator!(vm, this, args, "step");
    let next =
        |vm: &mut Vm<'_>, item: &Value| vm.call(item, name!("+"), std::slice::from_ref(stride));
    let way = if this.end().is_nil() { Ordering::Less } else { vm.compare(start, this.end())? };
    // A step that leads away from the end yields nothing.
    if way.is_eq()
        || this.end().is_nil()
        || next(vm, start).and_then(|it| vm.compare(start, &it))? == way
    {
        progress(vm, this, if way.is_eq() { Ordering::Less } else { way }, block, next)?;
    }
    Ok(this.into())
}

/// A progression in floats, which multiplies rather than adds so that errors do not pile up.
struct FloatSteps {
    start: f64,
    end: f64,
    stride: f64,
    count: f64,
}

impl FloatSteps {
    fn of(vm: &mut Vm<'_>, range: &Range, stride: &Value) -> Result<Option<Self>> {
        if ![range.start(), range.end(), stride]
            .iter()
            .any(|number| matches!(number, Value::Float(_)))
        {
            return Ok(None);
        }
        let (start, stride) = (vm.to_float(range.start())?, vm.to_float(stride)?);
        let end = if range.end().is_nil() {
            f64::INFINITY.copysign(stride)
        } else {
            vm.to_float(range.end())?
        };
        let strides = (end - start) / stride;
        let slack = ((start.abs() + end.abs() + (end - start).abs()) / stride.abs() * f64::EPSILON)
            .min(0.5);
        let count = if stride.is_infinite() {
            f64::from(if stride > 0.0 { start <= end } else { start >= end })
        } else if !range.is_exclusive() {
            if strides < 0.0 { 0.0 } else { (strides + slack).floor() + 1.0 }
        } else if strides > 0.0 {
            let whole = if strides < 1.0 { 0.0 } else { (strides - slack).floor() } + 1.0;
            if (whole * stride + start - end) * stride.signum() < 0.0 { whole + 1.0 } else { whole }
        } else {
            0.0
        };
        Ok(Some(Self { start, end, stride, count }))
    }
}

pub(in crate::core::collections) fn step_numbers(
    vm: &mut Vm<'_>,
    range: &Range,
    stride: &Value,
    block: &Proc,
) -> Result<()> {
    if range.start().is_nil() {
        return Err(vm.type_error("can't iterate from NilClass"));
    }
    let Some(FloatSteps { start, end, stride, count }) = FloatSteps::of(vm, range, stride)? else {
        let before = vm.compare(&0.into(), stride)?;
        return progress(vm, range, before, block, |vm, item| {
            vm.call(item, name!("+"), std::slice::from_ref(stride))
        });
    };
    for index in 0..count as u64 {
        let number = if index == 0 { start } else { index as f64 * stride + start };
        block.call1(vm, &if stride > 0.0 { number.min(end) } else { number.max(end) }.into())?;
    }
    Ok(())
}

/// How many numbers [`step_numbers`] yields.
pub(in crate::core::collections) fn count_steps(
    vm: &mut Vm<'_>,
    range: &Range,
    stride: &Value,
) -> Result {
    if let Some(FloatSteps { count, .. }) = FloatSteps::of(vm, range, stride)? {
        return if count.is_finite() {
            vm.call(&count.into(), name!("to_i"), &[])
        } else {
            Ok(count.into())
        };
    }
    if range.end().is_nil() {
        return Ok(f64::INFINITY.into());
    }
    let width = vm.call(range.end(), name!("-"), std::slice::from_ref(range.start()))?;
    let division = vm.call(&width, name!("divmod"), std::slice::from_ref(stride))?;
    let [strides, rest] = [0, 1].map(|at| vm.call(&division, name!("[]"), &[at.into()]));
    let ends_on_last = range.is_exclusive() && vm.equal(&rest?, &0.into())?;
    let size = vm.call(&strides?, name!("+"), &[i64::from(!ends_on_last).into()])?;
    Ok(if vm.compare(&size, &0.into())?.is_lt() { 0.into() } else { size })
}

fn bsearch(vm: &mut Vm<'_>, this: &Range, args: Args<'_>) -> Result {
    match (this.start(), this.end()) {
        (Value::Int(start), Value::Int(end)) => {
            let block = block_or_enumerator!(vm, this, args, "bsearch");
            let positions = i128::from(*start)..i128::from(*end) + i128::from(!this.is_exclusive());
            Ok(bisect(vm, positions, block, |number| Value::Int(number as i64))?
                .map(|number| number as i64)
                .into())
        }
        (start, end) if is_number(start) || is_number(end) => Err(vm
            .unsupported("`bsearch` in a range that does not have two small integers as its ends")),
        (start, _) => {
            Err(vm.type_error(format!("can't do binary search for {}", vm.class_name(start))))
        }
    }
}

/// The first position whose item the block accepts, or any for which it gives zero.
pub(in crate::core::collections) fn bisect(
    vm: &mut Vm<'_>,
    mut positions: std::ops::Range<i128>,
    block: &Proc,
    item: impl Fn(i128) -> Value,
) -> Result<Option<i128>> {
    let mut found = None;
    while !positions.is_empty() {
        let middle = positions.start + (positions.end - positions.start) / 2;
        let answer = block.call1(vm, &item(middle))?;
        let direction = match &answer {
            Value::True => {
                found = Some(middle);
                Ordering::Less
            }
            Value::False | Value::Nil => Ordering::Greater,
            number if is_number(number) => vm.compare(number, &0.into())?,
            other => {
                let class = vm.class_name(other);
                return Err(vm.type_error(format!(
                    "wrong argument type {class} (must be numeric, true, false or nil)"
                )));
            }
        };
        match direction {
            Ordering::Less => positions.end = middle,
            Ordering::Greater => positions.start = middle + 1,
            Ordering::Equal => return Ok(Some(middle)),
        }
    }
    Ok(found)
}
