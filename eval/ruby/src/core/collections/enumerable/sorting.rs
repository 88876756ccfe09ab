//! The methods of `Enumerable` that put items in order or pick the extremes.

use std::cmp::Ordering;

use bunraku_primitives::merge_sort;

use super::super::ordering::least;
use super::super::quicksort::quicksort;
use super::super::walk::{gather, items};
use crate::Float;
use crate::native::Receiver;
use crate::prelude::*;

methods! {
    pub(super) static METHODS for Value;
    "sort" (0) => |vm, this, args| {
        let all = items(vm, this)?;
        sorted(vm, all, args.block).map(Value::from)
    },
    "sort_by" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "sort_by");
        sorted_by(vm, this, block).map(Value::from)
    },
    "min" (0..=1) => min,
    "max" (0..=1) => max,
    "minmax" (0) => minmax,
    "min_by" (0..=1) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "min_by");
        Ranking::by_key(vm, this, block)?.extremes(vm, args, Ordering::Less)
    },
    "max_by" (0..=1) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "max_by");
        Ranking::by_key(vm, this, block)?.extremes(vm, args, Ordering::Greater)
    },
    "minmax_by" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "minmax_by");
        Ranking::by_key(vm, this, block)?.both_extremes(vm)
    },
}

/// Items, and how to compare them by position.
struct Ranking<'b> {
    items: Vec<Value>,
    /// What stands for each item in comparisons, unless it stands for itself.
    keys: Option<Vec<Value>>,
    comparator: Option<&'b Proc>,
    /// Whether `min` and `max` ask the best item so far, as those of `Array` do. Errors show it.
    asks_best: bool,
}

impl<'b> Ranking<'b> {
    fn of(vm: &mut Vm<'_>, source: &Value, comparator: Option<&'b Proc>) -> Result<Self> {
        let asks_best = comparator.is_none() && matches!(source, Value::Array(_));
        Ok(Self { items: items(vm, source)?, keys: None, comparator, asks_best })
    }

    fn by_key(vm: &mut Vm<'_>, source: &Value, block: &Proc) -> Result<Self> {
        let mut keys = Vec::new();
        let items = gather(vm, source, |vm, yielded| {
            let item = yielded.packed();
            keys.push(block.call1(vm, &item)?);
            Ok(Some(item))
        })?;
        Ok(Self { items, keys: Some(keys), comparator: None, asks_best: false })
    }

    fn compare(&self, vm: &mut Vm<'_>, a: usize, b: usize) -> Result<Ordering> {
        let keys = self.keys.as_ref().unwrap_or(&self.items);
        let (a, b) = (&keys[a], &keys[b]);
        let Some(comparator) = self.comparator else { return vm.compare(a, b) };
        let answer = comparator.call(vm, &[a.clone(), b.clone()])?;
        vm.ordering(&answer, a, b)
    }

    /// The items at `positions`, in order.
    fn sort(mut self, vm: &mut Vm<'_>, mut positions: Vec<usize>) -> Result<Vec<Value>> {
        vm.steps(positions.len())?;
        merge_sort(&mut positions, &mut |&a, &b| self.compare(vm, a, b))?;
        Ok(positions
            .into_iter()
            .map(|position| std::mem::take(&mut self.items[position]))
            .collect())
    }

    fn sort_all(self, vm: &mut Vm<'_>) -> Result<Vec<Value>> {
        let positions = (0..self.items.len()).collect();
        self.sort(vm, positions)
    }

    /// The first item that no other exceeds in `direction`.
    fn extreme(&self, vm: &mut Vm<'_>, direction: Ordering) -> Result {
        let mut best = 0;
        for candidate in 1..self.items.len() {
            let order = if self.asks_best {
                self.compare(vm, best, candidate)?.reverse()
            } else {
                self.compare(vm, candidate, best)?
            };
            if order == direction {
                best = candidate;
            }
        }
        Ok(self.items.get(best).into())
    }

    fn both_extremes(&self, vm: &mut Vm<'_>) -> Result {
        Ok(Value::pair(self.extreme(vm, Ordering::Less)?, self.extreme(vm, Ordering::Greater)?))
    }

    /// The extreme item, or as many as the argument asks for.
    fn extremes(self, vm: &mut Vm<'_>, args: Args<'_>, direction: Ordering) -> Result {
        let Some(wanted) = args.given(0) else { return self.extreme(vm, direction) };
        let wanted = vm.to_int(wanted)?;
        let wanted = usize::try_from(wanted)
            .map_err(|_| vm.argument_error(format!("negative size ({wanted})")))?;
        let positions = least(self.items.len(), wanted, &mut |a, b| {
            self.compare(vm, a, b)
                .map(|order| if direction.is_gt() { order.reverse() } else { order })
        })?;
        let mut chosen = self.sort(vm, positions)?;
        if direction.is_gt() {
            chosen.reverse();
        }
        Ok(chosen.into())
    }
}

pub(in crate::core::collections) fn sorted(
    vm: &mut Vm<'_>,
    items: Vec<Value>,
    comparator: Option<&Proc>,
) -> Result<Vec<Value>> {
    Ranking { items, keys: None, comparator, asks_best: false }.sort_all(vm)
}

pub(in crate::core::collections) fn sorted_by(
    vm: &mut Vm<'_>,
    source: &Value,
    block: &Proc,
) -> Result<Vec<Value>> {
    let ranking = Ranking::by_key(vm, source, block)?;
    if let Some(keys) = ranking.keys.as_ref().filter(|_| vm.has(Change::QuickNumericSort)) {
        // Ruby takes only the integers that need no object.
        let small = |key: &Value| match *key {
            Value::Int(number) if number << 1 >> 1 == number => Some(number),
            _ => None,
        };
        let float = |key: &Value| Float::of(key).map(|it| it.get()).filter(|it| !it.is_nan());
        if let Some(keys) = keys.iter().map(small).collect() {
            return quicksorted(vm, keys, ranking.items);
        } else if let Some(keys) = keys.iter().map(float).collect() {
            return quicksorted(vm, keys, ranking.items);
        }
    }
    ranking.sort_all(vm)
}

fn quicksorted<K: PartialOrd + Copy>(
    vm: &Vm<'_>,
    keys: Vec<K>,
    items: Vec<Value>,
) -> Result<Vec<Value>> {
    vm.steps(items.len())?;
    let mut pairs: Vec<_> = keys.into_iter().zip(items).collect();
    quicksort(&mut pairs).ok_or_else(|| vm.unsupported("sorting keys in so unlucky an order"))?;
    Ok(pairs.into_iter().map(|(_, item)| item).collect())
}

pub(in crate::core::collections) fn min(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    Ranking::of(vm, this, args.block)?.extremes(vm, args, Ordering::Less)
}

pub(in crate::core::collections) fn max(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    Ranking::of(vm, this, args.block)?.extremes(vm, args, Ordering::Greater)
}

pub(in crate::core::collections) fn minmax(
    vm: &mut Vm<'_>,
    this: &Value,
    args: Args<'_>,
) -> Result {
    Ranking::of(vm, this, args.block)?.both_extremes(vm)
}
