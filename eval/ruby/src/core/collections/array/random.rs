//! `shuffle` and `sample`, which draw the same numbers as MRI so that a seed gives the same result.

use super::super::{count, reserve};
use super::changing::assign;
use crate::prelude::*;

/// Up to this many, MRI samples by position among the items that are left. For more it swaps.
const SMALL_SAMPLE: usize = 10;

methods! {
    pub(super) static METHODS for Array;
    "shuffle" (0..=1) => |vm, this, args| shuffled(vm, this, args).map(Value::from),
    "shuffle!" (0..=1) => |vm, this, args| {
        let items = shuffled(vm, this, args)?;
        assign(vm, this, items)
    },
    "sample" (0..=2) => |vm, this, args| match args.positional().first() {
        Some(wanted) => {
            let wanted = count(vm, wanted, "negative sample number")?;
            sample(vm, this, wanted, args).map(Value::from)
        }
        None => Ok(sample(vm, this, 1, args)?.pop().into()),
    },
}

/// A number below `bound`, from the `random:` argument or else from `Kernel#rand`.
fn draw(vm: &mut Vm<'_>, args: Args<'_>, bound: usize) -> Result<usize> {
    if bound == 1 {
        return Ok(0);
    }
    let drawn =
        vm.call(&args.keyword("random").unwrap_or_default(), name!("rand"), &[bound.into()])?;
    match vm.to_int(&drawn)? {
        drawn @ ..0 => Err(vm.error(&RANGE_ERROR, format!("random number too small {drawn}"))),
        drawn if drawn as usize >= bound => {
            Err(vm.error(&RANGE_ERROR, format!("random number too big {drawn}")))
        }
        drawn => Ok(drawn as usize),
    }
}

fn shuffled(vm: &mut Vm<'_>, this: &Array, args: Args<'_>) -> Result<Vec<Value>> {
    vm.check_arity(args.positional().len(), 0, 0)?;
    let mut items = this.to_vec();
    for last in (0..items.len()).rev() {
        items.swap(last, draw(vm, args, last + 1)?);
    }
    Ok(items)
}

fn sample(vm: &mut Vm<'_>, this: &Array, wanted: usize, args: Args<'_>) -> Result<Vec<Value>> {
    reserve(vm, this.len())?;
    let mut items = this.to_vec();
    let wanted = wanted.min(items.len());
    for slot in 0..wanted {
        let chosen = slot + draw(vm, args, items.len() - slot)?;
        if wanted <= SMALL_SAMPLE {
            items[slot..=chosen].rotate_right(1)
        } else {
            items.swap(slot, chosen)
        }
    }
    items.truncate(wanted);
    Ok(items)
}
