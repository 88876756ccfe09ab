//! The methods of `Array` that make new arrays of several, or of selections of one.

use super::super::{count, first_sight, push, reserve};
use crate::prelude::*;

methods! {
    pub(super) static METHODS for Array;
    "+" (1) => |vm, this, args| {
        let other = vm.to_ary(&args[0])?;
        reserve(vm, this.len() + other.len())?;
        Ok([&*this.items(), &*other.items()].concat().into())
    },
    "*" (1) => |vm, this, args| {
        if let Some(separator) = vm.try_str(&args[0])? {
            return super::join(vm, this, Some(&separator));
        }
        let length = count(vm, &args[0], "negative argument")?.saturating_mul(this.len());
        reserve(vm, length)?;
        Ok(this.items().iter().cycle().take(length).collect())
    },
    "-" (1) => difference,
    "difference" (0..) => difference,
    "&" (1) => |vm, this, args| intersection(vm, this, args).map(Value::from),
    "intersection" (0..) => |vm, this, args| intersection(vm, this, args).map(Value::from),
    "intersect?" (1) => |vm, this, args| Ok((!intersection(vm, this, args)?.is_empty()).into()),
    "|" (1) => union,
    "union" (0..) => union,
    "transpose" (0) => transpose,
    "product" (0..) => product,
    "combination" (1) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "combination");
        selections(vm, this, args.first(), block, Choice::Later)
    },
    "repeated_combination" (1) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "repeated_combination");
        selections(vm, this, args.first(), block, Choice::SameOrLater)
    },
    "permutation" (0..=1) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "permutation");
        selections(vm, this, args.given(0), block, Choice::Unused)
    },
    "repeated_permutation" (1) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "repeated_permutation");
        selections(vm, this, args.first(), block, Choice::Any)
    },
}

/// The items of an array as the keys of a hash.
fn members(vm: &mut Vm<'_>, array: &Value) -> Result<Hash> {
    let array = vm.to_ary(array)?;
    vm.steps(array.len())?;
    Hash::from_pairs(vm, array.iter().map(|item| (item, Value::Nil)))
}

fn filtered(
    vm: &mut Vm<'_>,
    items: Vec<Value>,
    mut keep: impl FnMut(&mut Vm<'_>, &Value) -> Result<bool>,
) -> Result<Vec<Value>> {
    vm.steps(items.len() / 4)?;
    items
        .into_iter()
        .filter_map(|item| keep(vm, &item).map(|keep| keep.then_some(item)).transpose())
        .collect()
}

fn difference(vm: &mut Vm<'_>, this: &Array, args: Args<'_>) -> Result {
    let mut items = this.to_vec();
    for other in args.iter() {
        let unwanted = members(vm, other)?;
        items = filtered(vm, items, |vm, item| Ok(!unwanted.contains(vm, item)?))?;
    }
    Ok(items.into())
}

fn intersection(vm: &mut Vm<'_>, this: &Array, args: Args<'_>) -> Result<Vec<Value>> {
    let mut items = this.to_vec();
    for other in args.iter() {
        let wanted = members(vm, other)?;
        items = filtered(vm, items, |vm, item| Ok(wanted.remove(vm, item)?.is_some()))?;
    }
    Ok(items)
}

fn union(vm: &mut Vm<'_>, this: &Array, args: Args<'_>) -> Result {
    let mut items = this.to_vec();
    for other in args.iter() {
        items.extend(vm.to_ary(other)?.iter());
        vm.check_length(items.len())?;
    }
    let seen = Hash::with_capacity(items.len());
    filtered(vm, items, |vm, item| first_sight(vm, &seen, item.clone())).map(Value::from)
}

fn transpose(vm: &mut Vm<'_>, this: &Array, _: Args<'_>) -> Result {
    let rows = this.iter().map(|row| vm.to_ary(&row)).collect::<Result<Vec<_>>>()?;
    let width = rows.first().map_or(0, Array::len);
    if let Some(odd) = rows.iter().find(|row| row.len() != width) {
        return Err(vm.error(
            &INDEX_ERROR,
            format!("element size differs ({} should be {width})", odd.len()),
        ));
    }
    reserve(vm, width.saturating_mul(rows.len()))?;
    Ok((0..width).map(|column| rows.iter().map(|row| row.get(column)).collect::<Value>()).collect())
}

fn product(vm: &mut Vm<'_>, this: &Array, args: Args<'_>) -> Result {
    let mut factors = vec![this.to_vec()];
    for other in args.iter() {
        factors.push(vm.to_ary(other)?.to_vec());
    }
    let total = factors.iter().fold(1, |total: usize, factor| total.saturating_mul(factor.len()));
    if args.block.is_none() {
        reserve(vm, total.saturating_mul(factors.len()))?;
    }
    let mut tuples = Vec::new();
    for mut number in 0..total {
        let mut tuple = vec![Value::Nil; factors.len()];
        for (slot, factor) in tuple.iter_mut().zip(&factors).rev() {
            *slot = factor[number % factor.len()].clone();
            number /= factor.len();
        }
        match args.block {
            Some(block) => block.call1(vm, &tuple.into()).map(drop)?,
            None => push(vm, &mut tuples, tuple.into())?,
        }
    }
    Ok(if args.block.is_some() { this.into() } else { tuples.into() })
}

/// Which positions may follow those that are already chosen.
#[derive(Clone, Copy, PartialEq)]
enum Choice {
    Later,
    SameOrLater,
    Unused,
    Any,
}

/// Yields each selection of `size` items, in the order of their positions.
fn selections(
    vm: &mut Vm<'_>,
    this: &Array,
    size: Option<&Value>,
    block: &Proc,
    choice: Choice,
) -> Result {
    let items = this.to_vec();
    let Ok(size) = usize::try_from(size.map_or(Ok(items.len() as i64), |size| vm.to_int(size))?)
    else {
        return Ok(this.into());
    };
    if size > items.len() && matches!(choice, Choice::Later | Choice::Unused) {
        return Ok(this.into());
    }
    vm.check_length(size)?;
    let mut chosen: Vec<usize> = Vec::new();
    let mut used = vec![false; items.len()];
    let mut candidate = 0;
    loop {
        vm.step()?;
        let still_needed = if choice == Choice::Later { size - chosen.len() } else { 1 };
        if chosen.len() == size {
            block.call1(vm, &chosen.iter().map(|&at| &items[at]).collect())?;
        } else if candidate + still_needed <= items.len() {
            if choice == Choice::Unused && used[candidate] {
                candidate += 1;
                continue;
            }
            used[candidate] = true;
            chosen.push(candidate);
            candidate = match choice {
                Choice::Later => candidate + 1,
                Choice::SameOrLater => candidate,
                Choice::Unused | Choice::Any => 0,
            };
            continue;
        }
        let Some(last) = chosen.pop() else { return Ok(this.into()) };
        used[last] = false;
        candidate = last + 1;
    }
}
