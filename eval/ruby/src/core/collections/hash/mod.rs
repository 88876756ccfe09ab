//! `Hash`: making, looking up, comparing and printing.

mod transforming;

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::{dig, hash_value};
use crate::core::text::symbol;
use crate::prelude::*;

/// `Hash`.
pub static HASH: NativeClass = NativeClass::class("Hash", &OBJECT)
    .including(&[&ENUMERABLE])
    .allocator(|_, _| Ok(Hash::new().into()))
    .class_methods(&[&CLASS_METHODS])
    .methods(&[&METHODS, &transforming::METHODS]);

methods! {
    static CLASS_METHODS for Class;
    "[]" (0..) => |vm, class, args| Ok(Value::from(from_arguments(vm, args)?).with_class(*class)),
    "try_convert" (1) => |vm, _, args| Ok(vm.try_hash(&args[0])?.into()),
}

methods! {
    static METHODS for Hash;
    "initialize" (0..=2) => |vm, this, mut args| {
        if let Some(options) = args.keywords().filter(|_| vm.has(Change::NewerHashDefaults)) {
            let unknown = options.iter().map(|(key, _)| key).filter(|key| !key.is_same(&Value::symbol("capacity")));
            vm.refuse_keywords("unknown", &unknown.collect::<Vec<_>>())?;
            args = args.positional();
        }
        vm.check_arity(args.len(), 0, usize::from(args.block.is_none()))?;
        this.set_default(vm, args.at(0), args.block.cloned()).map(|()| this.into())
    },
    "length" | "size" (0) => |_, this, _| Ok(this.len().into()),
    "empty?" (0) => |_, this, _| Ok(this.is_empty().into()),
    "[]" (1) => |vm, this, args| index(vm, this, &args[0]),
    "[]=" | "store" (2) => |vm, this, args| {
        this.insert(vm, args.at(0), args.at(1)).map(|()| args.at(1))
    },
    "dig" (1..) => |vm, this, args| {
        let value = index(vm, this, &args[0])?;
        dig(vm, value, &args[1..])
    },
    "fetch" (1..=2) => |vm, this, args| fetch(vm, this, &args[0], args.get(1), args.block),
    "fetch_values" (0..) => |vm, this, args| {
        args.iter().map(|key| fetch(vm, this, key, None, args.block)).collect()
    },
    "values_at" (0..) => |vm, this, args| args.iter().map(|key| index(vm, this, key)).collect(),
    "key?" | "has_key?" | "include?" | "member?" (1) => |vm, this, args| {
        Ok(this.contains(vm, &args[0])?.into())
    },
    "value?" | "has_value?" (1) => |vm, this, args| {
        Ok(key_of(vm, this, &args[0])?.is_some().into())
    },
    "key" (1) => |vm, this, args| Ok(key_of(vm, this, &args[0])?.into()),
    "assoc" (1) => |vm, this, args| {
        if let Some(value) = this.get(vm, &args[0])? {
            return Ok(Value::pair(&args[0], value));
        }
        for (key, value) in this.iter() {
            if vm.step().and_then(|()| vm.equal(&args[0], &key))? {
                return Ok(Value::pair(key, value));
            }
        }
        Ok(Value::Nil)
    },
    "rassoc" (1) => |vm, this, args| {
        let Some(key) = key_of(vm, this, &args[0])? else { return Ok(Value::Nil) };
        Ok(Value::pair(&key, this.get(vm, &key)?))
    },
    "keys" (0) => |vm, this, _| listed(vm, this, |key, _| key),
    "values" (0) => |vm, this, _| listed(vm, this, |_, value| value),
    "to_a" (0) => |vm, this, _| listed(vm, this, Value::pair),
    "to_hash" (0) => |_, this, _| Ok(this.into()),
    "deconstruct_keys" (1) => |_, this, _| Ok(this.into()),
    "to_proc" (0) => |_, this, _| {
        let hash = this.clone();
        let lookup = Proc::native(1, move |vm, args| {
            vm.check_arity(args.len(), 1, 1)?;
            index(vm, &hash, &args[0])
        });
        Ok(lookup.into())
    },
    "each" | "each_pair" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "each");
        // A block that would only take the pair apart again is spared its making.
        let takes_two = block.arity() > 1 && !block.is_lambda();
        for (key, value) in this.iter() {
            if takes_two {
                block.give(vm, [key, value])
            } else {
                block.give(vm, [Value::pair(key, value)])
            }?.discard();
        }
        Ok(this.into())
    },
    "each_key" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "each_key");
        this.iter().try_for_each(|(key, _)| block.call1(vm, &key).map(drop)).map(|()| this.into())
    },
    "each_value" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "each_value");
        this.iter()
            .try_for_each(|(_, value)| block.call1(vm, &value).map(drop))
            .map(|()| this.into())
    },
    "default" (0..=1) => |vm, this, args| match (this.default_proc(), args.first()) {
        (Some(proc), Some(key)) => proc.call(vm, &[this.into(), key.clone()]),
        _ => Ok(this.default_value()),
    },
    "default=" (1) => |vm, this, args| this.set_default(vm, args.at(0), None).map(|()| args.at(0)),
    "default_proc" (0) => |_, this, _| Ok(this.default_proc().into()),
    "default_proc=" (1) => set_default_proc,
    "compare_by_identity" (0) => |vm, this, _| this.compare_by_identity(vm).map(|()| this.into()),
    "compare_by_identity?" (0) => |_, this, _| Ok(this.compares_by_identity().into()),
    "rehash" (0) => |vm, this, _| this.rehash(vm).map(|()| this.into()),
    "==" (1) => |vm, this, args| same(vm, "Hash#==", this, &args[0], equal),
    "eql?" (1) => |vm, this, args| same(vm, "Hash#eql?", this, &args[0], |vm, a, b| vm.eql(a, b)),
    "<=" (1) => |vm, this, args| is_part(vm, &this.into(), &args[0], 0),
    "<" (1) => |vm, this, args| is_part(vm, &this.into(), &args[0], 1),
    ">=" (1) => |vm, this, args| is_part(vm, &args[0], &this.into(), 0),
    ">" (1) => |vm, this, args| is_part(vm, &args[0], &this.into(), 1),
    "hash" (0) => |vm, this, _| {
        let sum = vm.visiting("Hash#hash", &this.into(), |vm| {
            this.iter().try_fold(0u64, |sum, (key, value)| {
                Ok(sum
                    .wrapping_add(FxBuildHasher.hash_one((vm.hash_of(&key)?, vm.hash_of(&value)?))))
            })
        })?;
        Ok(hash_value(sum.unwrap_or(0)))
    },
    "inspect" | "to_s" (0) => inspect,
}

type Sameness = fn(&mut Vm<'_>, &Value, &Value) -> Result<bool>;

fn equal(vm: &mut Vm<'_>, a: &Value, b: &Value) -> Result<bool> {
    vm.equal(a, b)
}

fn from_arguments(vm: &mut Vm<'_>, args: Args<'_>) -> Result<Hash> {
    if let [only] = args.values {
        if let Some(hash) = vm.try_hash(only)? {
            return Ok(hash.copy());
        }
        if let Some(rows) = vm.try_ary(only)? {
            let pairs = rows
                .iter()
                .enumerate()
                .map(|(at, row)| loose_pair(vm, &row, at))
                .collect::<Result<Vec<_>>>()?;
            return Hash::from_pairs(vm, pairs);
        }
    }
    match args.as_chunks() {
        (pairs, []) => {
            Hash::from_pairs(vm, pairs.iter().map(|[key, value]| (key.clone(), value.clone())))
        }
        _ => Err(vm.argument_error("odd number of arguments for Hash")),
    }
}

/// A key and perhaps a value, as `Hash[]` takes them.
fn loose_pair(vm: &mut Vm<'_>, row: &Value, at: usize) -> Result<(Value, Value)> {
    match vm.try_ary(row)? {
        Some(row) if matches!(row.len(), 1 | 2) => Ok((row.get(0).into(), row.get(1).into())),
        Some(row) => {
            Err(vm.argument_error(format!("invalid number of elements ({} for 1..2)", row.len())))
        }
        None => Err(vm.argument_error(format!(
            "wrong element type {} at {at} (expected array)",
            vm.kind_name(row)
        ))),
    }
}

/// `[]`, where a subclass may have its own `default`.
fn index(vm: &mut Vm<'_>, hash: &Hash, key: &Value) -> Result {
    if hash.header().class().is_none() {
        return hash.index(vm, key);
    }
    hash.get(vm, key)?
        .map_or_else(|| vm.call(&hash.into(), name!("default"), std::slice::from_ref(key)), Ok)
}

fn fetch(
    vm: &mut Vm<'_>,
    hash: &Hash,
    key: &Value,
    default: Option<&Value>,
    block: Option<&Proc>,
) -> Result {
    match (hash.get(vm, key)?, block, default) {
        (Some(value), ..) => Ok(value),
        (None, Some(block), _) => block.call1(vm, key),
        (None, None, Some(default)) => Ok(default.clone()),
        (None, None, None) => {
            let message = format!("key not found: {}", vm.show(key));
            Err(vm.error_with(
                &KEY_ERROR,
                message,
                &[("key", key.clone()), ("receiver", hash.into())],
            ))
        }
    }
}

fn key_of(vm: &mut Vm<'_>, hash: &Hash, wanted: &Value) -> Result<Option<Value>> {
    vm.steps(hash.len() / 16)?;
    for (key, value) in hash.iter() {
        if vm.equal(&value, wanted)? {
            return Ok(Some(key));
        }
    }
    Ok(None)
}

fn listed(vm: &mut Vm<'_>, hash: &Hash, item: fn(Value, Value) -> Value) -> Result {
    super::reserve(vm, hash.len())?;
    let mut items = Vec::with_capacity(hash.len());
    items.extend(hash.iter().map(|(key, value)| item(key, value)));
    Ok(items.into())
}

fn set_default_proc(vm: &mut Vm<'_>, this: &Hash, args: Args<'_>) -> Result {
    let proc: Option<Proc> = match &args[0] {
        Value::Nil => None,
        other => Some(vm.try_convert(other, name!("to_proc"), "Proc")?.ok_or_else(|| {
            vm.type_error(format!(
                "wrong default_proc type {} (expected Proc)",
                vm.class_name(other)
            ))
        })?),
    };
    let cannot_take_two = |arity: &i32| *arity != 2 && !(-3..0).contains(arity);
    if let Some(arity) =
        proc.as_ref().filter(|proc| proc.is_lambda()).map(Proc::arity).filter(cannot_take_two)
    {
        return Err(vm.type_error(format!("default_proc takes two arguments (2 for {arity})")));
    }
    this.set_default(vm, Value::Nil, proc).map(|()| args.at(0))
}

fn has_entries_of(vm: &mut Vm<'_>, whole: &Hash, part: &Hash, same: Sameness) -> Result<bool> {
    vm.steps(part.len() / 4)?;
    for (key, value) in part.iter() {
        match whole.get(vm, &key)? {
            Some(other) if same(vm, &value, &other)? => {}
            _ => return Ok(false),
        }
    }
    Ok(true)
}

fn same(
    vm: &mut Vm<'_>,
    operation: &'static str,
    this: &Hash,
    other: &Value,
    same: Sameness,
) -> Result {
    let answer = match other {
        Value::Hash(hash) if hash.len() != this.len() => false,
        Value::Hash(hash) if hash.compares_by_identity() != this.compares_by_identity() => {
            this.is_empty()
        }
        Value::Hash(hash) => vm
            .visiting_pair(operation, &this.into(), other, |vm| {
                has_entries_of(vm, hash, this, same)
            })?
            .unwrap_or(true),
        Value::Object(_) => {
            vm.responds_to(other, name!("to_hash"))? && same(vm, other, &this.into())?
        }
        _ => false,
    };
    Ok(answer.into())
}

/// Whether `whole` has all entries of `part`, and at least `more` others.
fn is_part(vm: &mut Vm<'_>, part: &Value, whole: &Value, more: usize) -> Result {
    let (part, whole) = (vm.to_hash(part)?, vm.to_hash(whole)?);
    Ok((part.len() + more <= whole.len() && has_entries_of(vm, &whole, &part, equal)?).into())
}

fn inspect(vm: &mut Vm<'_>, this: &Hash, _: Args<'_>) -> Result {
    let text = vm.visiting("inspect", &this.into(), |vm| {
        let mut text = b"{".to_vec();
        for (index, (key, value)) in this.iter().enumerate() {
            text.extend_from_slice(if index > 0 { b", " } else { b"" });
            match (key, vm.has(Change::SpacedHashes)) {
                (Value::Symbol(name), true) => text.extend((symbol::label(&name) + " ").bytes()),
                (key, is_spaced) => {
                    text.extend_from_slice(&vm.inspect(&key)?.bytes());
                    text.extend_from_slice(if is_spaced { b" => " } else { b"=>" });
                }
            }
            text.extend_from_slice(&vm.inspect(&value)?.bytes());
            vm.check_bytes(text.len())?;
        }
        text.push(b'}');
        Ok(Str::from(text))
    })?;
    Ok(text.unwrap_or_else(|| "{...}".into()).into())
}
