//! `Enumerable`: searching, filtering and mapping, written once over any `each`.
//!
//! When `each` yields several values, some methods hand them to their block as they are and others
//! as one array. Each method here does as MRI's does.

mod folding;
mod grouping;
mod sorting;

pub(super) use folding::{pair_of, sum};
pub(super) use sorting::{max, min, minmax, sorted, sorted_by};

use super::walk::{MORE, each_item, gather, items, more_if, search, take, walk, walk_with};
use super::{accepts, count, first_sight, mapped, push};
use crate::prelude::*;

/// `Enumerable`.
pub static ENUMERABLE: NativeClass = NativeClass::module("Enumerable").methods(&[
    &METHODS,
    &folding::METHODS,
    &grouping::METHODS,
    &sorting::METHODS,
    &super::enumerator::ENUMERABLE_METHODS,
]);

methods! {
    static METHODS for Value;
    "to_a" | "entries" (0..) => to_a,
    "each_entry" (0..) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "each_entry");
        walk_with(vm, this, args, &mut |vm, yielded| block.call1(vm, &yielded.packed()).and(MORE))?;
        Ok(this.clone())
    },
    "each_with_index" (0..) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "each_with_index");
        let mut index = -1;
        walk_with(vm, this, args, &mut |vm, yielded| {
            index += 1;
            block.call(vm, &[yielded.packed(), Value::Int(index)]).and(MORE)
        })?;
        Ok(this.clone())
    },
    "reverse_each" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "reverse_each");
        items(vm, this)?.iter().rev().try_for_each(|item| block.call1(vm, item).map(drop))?;
        Ok(this.clone())
    },
    "cycle" (0..=1) => cycle,
    "map" | "collect" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "map");
        if let Value::Hash(hash) = this
            && hash.header().class().is_none()
            && block.arity() > 1
        {
            return hash.iter().map(|(key, value)| block.call(vm, &[key, value])).collect();
        }
        gather(vm, this, |vm, yielded| block.call(vm, &yielded).map(Some)).map(Value::from)
    },
    "filter_map" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "filter_map");
        gather(vm, this, |vm, yielded| Ok(Some(block.call(vm, &yielded)?).filter(Value::is_truthy)))
            .map(Value::from)
    },
    "flat_map" | "collect_concat" (0) => flat_map,
    "select" | "filter" | "find_all" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "select");
        filter(vm, this, |vm, item| accepts(vm, block, item))
    },
    "reject" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "reject");
        filter(vm, this, |vm, item| Ok(!accepts(vm, block, item)?))
    },
    "compact" (0) => |vm, this, _| filter(vm, this, |_, item| Ok(!item.is_nil())),
    "uniq" (0) => |vm, this, args| unique(vm, this, args.block).map(Value::from),
    "grep" (1) => |vm, this, args| grep(vm, this, args, true),
    "grep_v" (1) => |vm, this, args| grep(vm, this, args, false),
    "find" | "detect" (0..=1) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "find");
        let found = search(vm, this, |vm, yielded| {
            let item = yielded.packed();
            Ok(accepts(vm, block, &item)?.then_some(item))
        })?;
        match (found, args.given(0)) {
            (None, Some(if_none)) => vm.call(if_none, name!("call"), &[]),
            (found, _) => Ok(found.into()),
        }
    },
    "find_index" (0..=1) => find_index,
    "include?" | "member?" (1) => |vm, this, args| {
        Ok((!find_index(vm, this, args)?.is_nil()).into())
    },
    "count" (0..=1) => count_items,
    "all?" (0..=1) => |vm, this, args| Ok((count_up_to(vm, this, args, false, 1)? == 0).into()),
    "any?" (0..=1) => |vm, this, args| Ok((count_up_to(vm, this, args, true, 1)? == 1).into()),
    "none?" (0..=1) => |vm, this, args| Ok((count_up_to(vm, this, args, true, 1)? == 0).into()),
    "one?" (0..=1) => |vm, this, args| Ok((count_up_to(vm, this, args, true, 2)? == 1).into()),
    "first" (0..=1) => |vm, this, args| match args.first() {
        Some(_) => take_first(vm, this, args),
        None => Ok(take(vm, this, 1)?.pop().into()),
    },
    "take" (1) => take_first,
    "take_while" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "take_while");
        let mut taken = Vec::new();
        walk(vm, this, |vm, yielded| match block.call(vm, &yielded)?.is_truthy() {
            true => push(vm, &mut taken, yielded.packed()).and(MORE),
            false => more_if(false),
        })?;
        Ok(taken.into())
    },
    "drop" (1) => |vm, this, args| {
        let unwanted = count(vm, &args[0], "attempt to drop negative size")?;
        Ok(items(vm, this)?.into_iter().skip(unwanted).collect())
    },
    "drop_while" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "drop_while");
        let mut keeping = false;
        filter(vm, this, |vm, item| {
            keeping = keeping || !accepts(vm, block, item)?;
            Ok(keeping)
        })
    },
    "zip" (0..) => zip,
}

fn to_a(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    if args.is_empty() {
        return items(vm, this).map(Value::from);
    }
    let mut all = Vec::new();
    walk_with(vm, this, args, &mut |vm, yielded| push(vm, &mut all, yielded.packed()).and(MORE))?;
    Ok(all.into())
}

fn take_first(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    let wanted = count(vm, &args[0], "attempt to take negative size")?;
    take(vm, this, wanted).map(Value::from)
}

fn cycle(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    let block = block_or_enumerator!(vm, this, args, "cycle");
    let rounds = args.given(0).map_or(Ok(i64::MAX), |rounds| vm.to_int(rounds))?;
    // An array is read anew in each round, and anything else only once.
    let round = if let Value::Array(array) = this { array.clone() } else { Array::new() };
    for number in 0..rounds {
        if number == 0 && !matches!(this, Value::Array(_)) {
            each_item(vm, this, |vm, item| {
                block.call1(vm, &item).and_then(|_| round.push(vm, item))
            })?;
        } else if round.is_empty() {
            break;
        } else {
            round.iter().try_for_each(|item| block.call1(vm, &item).map(drop))?;
        }
    }
    Ok(Value::Nil)
}

fn flat_map(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    let block = block_or_enumerator!(vm, this, args, "flat_map");
    let mut results = Vec::new();
    walk(vm, this, |vm, yielded| {
        let result = block.call(vm, &yielded)?;
        match vm.try_ary(&result)? {
            Some(several) => results.extend(several.iter()),
            None => results.push(result),
        }
        vm.check_length(results.len()).and(MORE)
    })?;
    Ok(results.into())
}

fn filter(
    vm: &mut Vm<'_>,
    source: &Value,
    mut keep: impl FnMut(&mut Vm<'_>, &Value) -> Result<bool>,
) -> Result {
    let kept = gather(vm, source, |vm, yielded| {
        let item = yielded.packed();
        Ok(keep(vm, &item)?.then_some(item))
    })?;
    Ok(kept.into())
}

pub(super) fn unique(vm: &mut Vm<'_>, source: &Value, block: Option<&Proc>) -> Result<Vec<Value>> {
    let seen = Hash::new();
    gather(vm, source, |vm, yielded| {
        let key = block.map_or_else(|| Ok(yielded.packed()), |block| block.call(vm, &yielded))?;
        Ok(first_sight(vm, &seen, key)?.then(|| yielded.packed()))
    })
}

fn grep(vm: &mut Vm<'_>, this: &Value, args: Args<'_>, wanted: bool) -> Result {
    let earlier_match = vm.last_match();
    let found = gather(vm, this, |vm, yielded| {
        let item = yielded.packed();
        (vm.case_equal(&args[0], &item)? == wanted)
            .then(|| mapped(vm, args.block, item))
            .transpose()
    })?;
    if args.block.is_none() {
        vm.set_last_match(earlier_match);
    }
    Ok(found.into())
}

/// Whether a yield is the argument, or without one what the block accepts.
fn is_sought(vm: &mut Vm<'_>, args: Args<'_>, yielded: Args<'_>) -> Result<bool> {
    match (args.first(), args.block) {
        (Some(wanted), _) => vm.equal(&yielded.packed(), wanted),
        (None, Some(block)) => Ok(block.call(vm, &yielded)?.into_truth()),
        (None, None) => Ok(true),
    }
}

fn find_index(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    if args.is_empty() {
        block_or_enumerator!(vm, this, args, "find_index");
    }
    let mut index = -1;
    let found = search(vm, this, |vm, yielded| {
        index += 1;
        Ok(is_sought(vm, args, yielded)?.then_some(Value::Int(index)))
    })?;
    Ok(found.into())
}

pub(super) fn find_index_of_array(vm: &mut Vm<'_>, this: &Array, args: Args<'_>) -> Result {
    find_index(vm, &this.into(), args)
}

pub(super) fn count_items(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    if let (Value::Array(array), [], None) = (this, args.values, args.block) {
        return Ok(array.len().into());
    }
    let mut total = 0;
    walk(vm, this, |vm, yielded| {
        total += usize::from(is_sought(vm, args, yielded)?);
        MORE
    })?;
    Ok(total.into())
}

/// Counts the items whose test by the pattern, the block or their truth comes out as `outcome`, up
/// to `enough`.
fn count_up_to(
    vm: &mut Vm<'_>,
    this: &Value,
    args: Args<'_>,
    outcome: bool,
    enough: usize,
) -> Result<usize> {
    let mut total = 0;
    walk(vm, this, |vm, yielded| {
        let passes = match (args.first(), args.block) {
            (Some(pattern), _) => vm.case_equal(pattern, &yielded.packed())?,
            (None, Some(block)) => block.call(vm, &yielded)?.is_truthy(),
            (None, None) => yielded.packed().is_truthy(),
        };
        total += usize::from(passes == outcome);
        more_if(total < enough)
    })?;
    Ok(total)
}

/// Fails unless `zip` can take `other`.
pub(super) fn check_zippable(vm: &mut Vm<'_>, other: &Value) -> Result<()> {
    if vm.responds_to(other, name!("each"))? {
        return Ok(());
    }
    Err(vm.type_error(format!(
        "wrong argument type {} (must respond to :each)",
        vm.class_name(other)
    )))
}

fn zip(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    let firsts = items(vm, this)?;
    vm.check_length(firsts.len().saturating_mul(args.len()))?;
    let mut others = Vec::new();
    for other in args.iter() {
        others.push(match vm.try_ary(other)? {
            Some(array) => array,
            None => check_zippable(vm, other).and_then(|()| take(vm, other, firsts.len()))?.into(),
        });
    }
    let mut rows = firsts.into_iter().enumerate().map(|(index, first)| {
        std::iter::once(Some(first))
            .chain(others.iter().map(|other| other.get(index)))
            .collect::<Value>()
    });
    match args.block {
        Some(block) => rows.try_for_each(|row| block.call1(vm, &row).map(drop)).map(Value::from),
        None => Ok(rows.collect()),
    }
}
