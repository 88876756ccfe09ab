//! The methods of `Array` that take positions, which count from the end when they are negative.

use super::super::{count, dig, reserve};
use crate::prelude::*;

methods! {
    pub(super) static METHODS for Array;
    "[]" | "slice" (1..=2) => |vm, this, args| match place(vm, this, args.values)? {
        Place::Item(index) => Ok(at(this, index).into()),
        Place::Span(span) => {
            let Some(within) = span.and_then(|span| span.within(this.len())) else {
                return Ok(Value::Nil);
            };
            reserve(vm, within.len())?;
            Ok(this.items()[within].to_vec().into())
        }
    },
    "[]=" (2..=3) => assign,
    "at" (1) => |vm, this, args| Ok(at(this, vm.to_int(&args[0])?).into()),
    "dig" (1..) => |vm, this, args| {
        let item = at(this, vm.to_int(&args[0])?);
        dig(vm, item.into(), &args[1..])
    },
    "fetch" (1..=2) => fetch,
    "fetch_values" (0..) => |vm, this, args| {
        args.chunks(1).map(|index| fetch(vm, this, Args::new(index).with_block(args.block))).collect()
    },
    "first" (0..=1) => |vm, this, args| {
        let Some(wanted) = args.first() else { return Ok(this.get(0).into()) };
        let wanted = count(vm, wanted, "negative array size")?;
        Ok(this.iter().take(wanted).collect())
    },
    "last" (0..=1) => |vm, this, args| {
        let Some(wanted) = args.first() else { return Ok(at(this, -1).into()) };
        let wanted = count(vm, wanted, "negative array size")?;
        Ok(this.items()[this.len().saturating_sub(wanted)..].to_vec().into())
    },
    "values_at" (0..) => values_at,
    "slice!" (1..=2) => |vm, this, args| match place(vm, this, args.values)? {
        Place::Item(index) => delete_at(vm, this, index),
        Place::Span(span) => {
            let mut items = this.modify(vm)?;
            Ok(span
                .and_then(|span| span.within(items.len()))
                .map(|within| Value::from_iter(items.drain(within)))
                .into())
        }
    },
    "delete_at" (1) => |vm, this, args| {
        let index = vm.to_int(&args[0])?;
        delete_at(vm, this, index)
    },
    "insert" (1..) => insert,
    "fill" (0..=3) => fill,
}

/// A run of positions, which may reach or even start past the end.
#[derive(Clone, Copy)]
struct Span {
    start: usize,
    length: usize,
}

impl Span {
    fn end(self) -> usize {
        self.start.saturating_add(self.length)
    }

    /// The part that an array of `len` items has.
    fn within(self, len: usize) -> Option<std::ops::Range<usize>> {
        (self.start <= len).then(|| self.start..self.end().min(len))
    }
}

enum Place {
    Item(i64),
    /// `None` if it starts before the array or has a negative length.
    Span(Option<Span>),
}

fn position(index: i64, len: usize) -> Option<usize> {
    usize::try_from(if index < 0 { index + len as i64 } else { index }).ok()
}

fn at(array: &Array, index: i64) -> Option<Value> {
    array.get(position(index, array.len())?)
}

fn place(vm: &mut Vm<'_>, array: &Array, args: &[Value]) -> Result<Place> {
    match args {
        [Value::Range(range)] => Ok(Place::Span(span_of(vm, array, range)?)),
        [start, length] => {
            let (start, length) = (vm.to_int(start)?, vm.to_int(length)?);
            let span = position(start, array.len()).zip(usize::try_from(length).ok());
            Ok(Place::Span(span.map(|(start, length)| Span { start, length })))
        }
        [sequence @ Value::Object(_)]
            if vm.is_a(sequence, &super::super::enumerator::ARITHMETIC_SEQUENCE) =>
        {
            Err(vm.unsupported("an arithmetic sequence as the index of an array"))
        }
        _ => Ok(Place::Item(vm.to_int(&args[0])?)),
    }
}

fn span_of(vm: &mut Vm<'_>, array: &Array, range: &Range) -> Result<Option<Span>> {
    let start = if range.start().is_nil() { 0 } else { vm.to_int(range.start())? };
    let end = match range.end() {
        Value::Nil => array.len(),
        end => position(vm.to_int(end)?, array.len())
            .map_or(0, |end| end + usize::from(!range.is_exclusive())),
    };
    Ok(position(start, array.len()).map(|start| Span { start, length: end.saturating_sub(start) }))
}

fn out_of_range(vm: &mut Vm<'_>, range: &Value) -> Error {
    let shown = vm.show(range);
    vm.error(&RANGE_ERROR, format!("{shown} out of range"))
}

fn too_small(vm: &Vm<'_>, index: i64, minimum: usize) -> Error {
    vm.error(
        &INDEX_ERROR,
        format!("index {index} too small for array; minimum: {}", -(minimum as i64)),
    )
}

fn assign(vm: &mut Vm<'_>, this: &Array, args: Args<'_>) -> Result {
    vm.check_frozen(&this.into())?;
    let value = &args[args.len() - 1];
    match place(vm, this, &args[..args.len() - 1])? {
        Place::Item(index) => {
            let start =
                position(index, this.len()).ok_or_else(|| too_small(vm, index, this.len()))?;
            if start < this.len() {
                this.set(vm, start, value.clone())?;
            } else {
                splice(vm, this, Span { start, length: 1 }, std::slice::from_ref(value))?;
            }
        }
        Place::Span(Some(span)) => {
            let items =
                vm.try_ary(value)?.map_or_else(|| vec![value.clone()], |array| array.to_vec());
            splice(vm, this, span, &items)?;
        }
        Place::Span(None) if args.len() == 2 => return Err(out_of_range(vm, &args[0])),
        Place::Span(None) => {
            let (start, length) = (vm.to_int(&args[0])?, vm.to_int(&args[1])?);
            return Err(match length {
                ..0 => vm.error(&INDEX_ERROR, format!("negative length ({length})")),
                _ => too_small(vm, start, this.len()),
            });
        }
    }
    Ok(value.clone())
}

/// Puts `new` in the place of `span`, padding the array with `nil` up to there.
fn splice(vm: &mut Vm<'_>, array: &Array, span: Span, new: &[Value]) -> Result<()> {
    let len = array.len().max(span.start);
    let end = span.end().min(len);
    vm.check_length((len - (end - span.start)).saturating_add(new.len()))?;
    vm.steps((len - array.len() + new.len()) / 16)?;
    let mut items = array.modify(vm)?;
    items.resize(len, Value::Nil);
    items.splice(span.start..end, new.iter().cloned());
    Ok(())
}

fn fetch(vm: &mut Vm<'_>, this: &Array, args: Args<'_>) -> Result {
    let index = vm.to_int(&args[0])?;
    match (at(this, index), args.block, args.get(1)) {
        (Some(item), ..) => Ok(item),
        (None, Some(block), _) => block.call1(vm, &args[0]),
        (None, None, Some(default)) => Ok(default.clone()),
        (None, None, None) => {
            let len = this.len() as i64;
            Err(vm.error(
                &INDEX_ERROR,
                format!("index {index} outside of array bounds: {}...{len}", -len),
            ))
        }
    }
}

fn values_at(vm: &mut Vm<'_>, this: &Array, args: Args<'_>) -> Result {
    let mut values = Vec::new();
    for selector in args.chunks(1) {
        match place(vm, this, selector)? {
            Place::Item(index) => values.push(at(this, index).into()),
            Place::Span(None) => return Err(out_of_range(vm, &selector[0])),
            Place::Span(Some(span)) => {
                reserve(vm, span.length.saturating_add(values.len()))?;
                values.extend((span.start..span.end()).map(|index| Value::from(this.get(index))));
            }
        }
    }
    Ok(values.into())
}

fn delete_at(vm: &mut Vm<'_>, this: &Array, index: i64) -> Result {
    match position(index, this.len()).filter(|&index| index < this.len()) {
        Some(index) => Ok(this.modify(vm)?.remove(index)),
        None => Ok(Value::Nil),
    }
}

fn insert(vm: &mut Vm<'_>, this: &Array, args: Args<'_>) -> Result {
    vm.check_frozen(&this.into())?;
    let index = vm.to_int(&args[0])?;
    if args.len() > 1 {
        let start =
            position(index, this.len() + 1).ok_or_else(|| too_small(vm, index, this.len() + 1))?;
        splice(vm, this, Span { start, length: 0 }, &args[1..])?;
    }
    Ok(this.into())
}

fn fill(vm: &mut Vm<'_>, this: &Array, args: Args<'_>) -> Result {
    let values = usize::from(args.block.is_none());
    vm.check_arity(args.len(), values, values + 2)?;
    let bounds = args.skip(values);
    let span = if let [Value::Range(range)] = bounds.values {
        span_of(vm, this, range)?.ok_or_else(|| out_of_range(vm, &bounds[0]))?
    } else {
        let start = bounds.given(0).map_or(Ok(0), |start| vm.to_int(start))?;
        let start = position(start, this.len()).unwrap_or(0);
        let length = match bounds.given(1) {
            Some(length) => usize::try_from(vm.to_int(length)?).unwrap_or(0),
            None => this.len().saturating_sub(start),
        };
        Span { start, length }
    };
    vm.check_frozen(&this.into())?;
    vm.check_length(span.end())?;
    for start in span.start..span.end() {
        vm.step()?;
        let item =
            args.block.map_or_else(|| Ok(args.at(0)), |block| block.call1(vm, &start.into()))?;
        splice(vm, this, Span { start, length: 1 }, &[item])?;
    }
    Ok(this.into())
}
