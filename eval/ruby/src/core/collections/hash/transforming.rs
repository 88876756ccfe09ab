//! The methods of `Hash` that change it or derive another.

use super::super::enumerable::pair_of;
use super::super::mapped;
use crate::prelude::*;

methods! {
    pub(super) static METHODS for Hash;
    "delete" (1) => |vm, this, args| match (this.remove(vm, &args[0])?, args.block) {
        (None, Some(block)) => block.call1(vm, &args[0]),
        (value, _) => Ok(value.into()),
    },
    "shift" (0) => |vm, this, _| match this.shift(vm)? {
        Some((key, value)) => Ok(Value::pair(key, value)),
        None if vm.has(Change::NewerHashDefaults) => Ok(Value::Nil),
        None => this.index(vm, &Value::Nil),
    },
    "clear" (0) => |vm, this, _| this.clear(vm).map(|()| this.into()),
    "replace" (1) => replace,
    "initialize_copy" (1) => replace,
    "merge!" | "update" (0..) => update,
    "merge" (0..) => |vm, this, args| {
        let copy = copy_with_default(vm, this)?;
        for other in args.iter() {
            vm.to_hash(other).and_then(|other| copy.absorb(vm, &other, args.block))?;
        }
        Ok(match this.header().class() {
            Some(_) => Value::from(copy).with_class(vm.class_of(&this.into())),
            None => copy.into(),
        })
    },
    "select" | "filter" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "select");
        retain_by(vm, &this.copy(), block, true).map(|(hash, _)| hash)
    },
    "reject" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "reject");
        retain_by(vm, &this.copy(), block, false).map(|(hash, _)| hash)
    },
    "keep_if" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "keep_if");
        retain_by(vm, this, block, true).map(|(hash, _)| hash)
    },
    "delete_if" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "delete_if");
        retain_by(vm, this, block, false).map(|(hash, _)| hash)
    },
    "select!" | "filter!" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "select!");
        retain_by(vm, this, block, true).map(if_changed)
    },
    "reject!" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "reject!");
        retain_by(vm, this, block, false).map(if_changed)
    },
    "compact" (0) => |vm, this, _| {
        let copy = if vm.has(Change::NewerHashDefaults) { copy_with_default(vm, this)? } else { this.copy() };
        compact(vm, &copy).map(|(hash, _)| hash)
    },
    "compact!" (0) => |vm, this, _| compact(vm, this).map(if_changed),
    "slice" (0..) => |vm, this, args| {
        let slice = Hash::new();
        if this.compares_by_identity() {
            slice.compare_by_identity(vm)?;
        }
        for key in args.iter() {
            if let Some(value) = this.get(vm, key)? {
                slice.store(vm, key.clone(), value)?;
            }
        }
        Ok(slice.into())
    },
    "except" (0..) => |vm, this, args| {
        vm.steps(this.len() / 16)?;
        let rest = this.copy();
        args.iter().try_for_each(|key| rest.remove(vm, key).map(drop)).map(|()| rest.into())
    },
    "invert" (0) => |vm, this, _| {
        rebuilt(vm, this, |_, key, value| Ok((value, key))).map(Value::from)
    },
    "flatten" (0..=1) => |vm, this, args| {
        let levels = args.first().map_or(Ok(1), |levels| vm.to_int(levels))?;
        let pairs = this.iter().map(|(key, value)| Value::pair(key, value)).collect();
        vm.call(&pairs, name!("flatten"), &[levels.into()])
    },
    "to_h" (0) => |vm, this, args| match args.block {
        Some(block) => {
            let pair = |vm: &mut Vm<'_>, key, value| {
                block.call(vm, &[key, value]).and_then(|row| pair_of(vm, &row, None))
            };
            rebuilt(vm, this, pair).map(Value::from)
        }
        None if vm.class_of(&this.into()).is(&HASH) => Ok(this.into()),
        None => copy_with_default(vm, this).map(Value::from),
    },
    "transform_values" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "transform_values");
        transform_values(vm, &this.copy(), block)
    },
    "transform_values!" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "transform_values!");
        transform_values(vm, this, block)
    },
    "transform_keys" (0..=1) => |vm, this, args| {
        if args.is_empty() {
            block_or_enumerator!(vm, this, args, "transform_keys");
        }
        let renames = renames(vm, args)?;
        rebuilt(vm, this, |vm, key, value| Ok((new_key(vm, &renames, args.block, key)?, value)))
            .map(Value::from)
    },
    "transform_keys!" (0..=1) => transform_keys_in_place,
}

fn copy_with_default(vm: &mut Vm<'_>, hash: &Hash) -> Result<Hash> {
    vm.steps(hash.len() / 16)?;
    let copy = hash.copy();
    if hash.has_default() {
        copy.set_default(vm, hash.default_value(), hash.default_proc())?;
    }
    Ok(copy)
}

fn replace(vm: &mut Vm<'_>, this: &Hash, args: Args<'_>) -> Result {
    let other = vm.to_hash(&args[0])?;
    vm.steps(other.len() / 16)?;
    this.replace(vm, &other)?;
    this.set_default(vm, other.default_value(), other.default_proc())?;
    Ok(this.into())
}

fn update(vm: &mut Vm<'_>, this: &Hash, args: Args<'_>) -> Result {
    vm.check_frozen(&this.into())?;
    for other in args.iter() {
        let other = vm.to_hash(other)?;
        if !other.is_empty() {
            this.begin_any_change(vm)?;
            this.absorb(vm, &other, args.block)?;
        }
    }
    Ok(this.into())
}

/// Removes the entries that `keep` refuses. Returns the hash, and whether there were any.
fn retain(
    vm: &mut Vm<'_>,
    hash: &Hash,
    mut keep: impl FnMut(&mut Vm<'_>, &[Value; 2]) -> Result<bool>,
) -> Result<(Value, bool)> {
    vm.check_frozen(&hash.into())?;
    let before = hash.len();
    for entry in hash.iter().map(<[Value; 2]>::from) {
        vm.step()?;
        if !keep(vm, &entry)? {
            hash.remove(vm, &entry[0])?;
        }
        let [key, value] = entry;
        key.discard();
        value.discard();
    }
    Ok((hash.into(), hash.len() != before))
}

fn retain_by(vm: &mut Vm<'_>, hash: &Hash, block: &Proc, wanted: bool) -> Result<(Value, bool)> {
    retain(vm, hash, |vm, entry| Ok(block.call(vm, entry)?.is_truthy() == wanted))
}

fn compact(vm: &mut Vm<'_>, hash: &Hash) -> Result<(Value, bool)> {
    retain(vm, hash, |_, [_, value]| Ok(!value.is_nil()))
}

fn if_changed((hash, changed): (Value, bool)) -> Value {
    changed.then_some(hash).into()
}

fn rebuilt(
    vm: &mut Vm<'_>,
    hash: &Hash,
    mut entry: impl FnMut(&mut Vm<'_>, Value, Value) -> Result<(Value, Value)>,
) -> Result<Hash> {
    vm.steps(hash.len() / 4)?;
    let result = Hash::with_capacity(hash.len());
    for (key, value) in hash.iter() {
        let (key, value) = entry(vm, key, value)?;
        result.store(vm, key, value)?;
    }
    Ok(result)
}

fn transform_values(vm: &mut Vm<'_>, hash: &Hash, block: &Proc) -> Result {
    vm.check_frozen(&hash.into())?;
    for (key, value) in hash.iter() {
        let value = block.call1(vm, &value)?;
        hash.insert(vm, key, value)?;
    }
    Ok(hash.into())
}

fn renames(vm: &mut Vm<'_>, args: Args<'_>) -> Result<Hash> {
    args.first().map_or_else(|| Ok(Hash::new()), |renames| vm.to_hash(renames))
}

fn new_key(vm: &mut Vm<'_>, renames: &Hash, block: Option<&Proc>, key: Value) -> Result {
    renames.get(vm, &key)?.map_or_else(|| mapped(vm, block, key), Ok)
}

fn transform_keys_in_place(vm: &mut Vm<'_>, this: &Hash, args: Args<'_>) -> Result {
    if args.is_empty() {
        block_or_enumerator!(vm, this, args, "transform_keys!");
    }
    vm.check_frozen(&this.into())?;
    let (renames, new_keys) = (renames(vm, args)?, Hash::new());
    for (key, value) in this.copy().iter() {
        let renamed = new_key(vm, &renames, args.block, key.clone())?;
        if !new_keys.contains(vm, &key)? {
            this.remove(vm, &key)?;
        }
        this.insert(vm, renamed.clone(), value)?;
        new_keys.store(vm, renamed, Value::Nil)?;
    }
    Ok(this.into())
}
