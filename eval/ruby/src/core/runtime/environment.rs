//! `ENV`: a hash of the heap's own, which starts empty and holds only strings.

use crate::prelude::*;

pub(super) static ENVIRONMENT: NativeClass =
    NativeClass::class("ENV", &HASH).methods(&[&METHODS]).lacking("dup clone rehash");

/// What every process has, with a value that only its machine knows.
const INHERITED: [&str; 4] = ["GEM_HOME", "GEM_PATH", "HOME", "PATH"];

methods! {
    static METHODS for Hash;
    "[]" (1) => |vm, this, args| read(vm, this, "[]", args, 1),
    "fetch" (1..=2) => |vm, this, args| read(vm, this, "fetch", args, 1),
    "key?" | "has_key?" | "include?" | "member?" (1) => |vm, this, args| read(vm, this, "key?", args, 1),
    "delete" (1) => |vm, this, args| as_hash(vm, this, "delete", args, 1),
    "key" (1) => |vm, this, args| as_hash(vm, this, "key", args, 1),
    "assoc" (1) => |vm, this, args| read(vm, this, "assoc", args, 1),
    "values_at" (0..) => |vm, this, args| read(vm, this, "values_at", args, args.len()),
    "slice" (0..) => |vm, this, args| as_hash(vm, this, "slice", args, args.len()),
    "[]=" | "store" (2) => |vm, this, args| set(vm, this, &args[0], &args[1]).map(|()| args.at(1)),
    "merge!" | "update" (0..) => |vm, this, args| {
        for other in args.iter() {
            for (name, mut value) in vm.to_hash(other)?.iter() {
                if let (Some(block), Some(old)) = (args.block, this.get(vm, &name)?) {
                    value = block.call(vm, &[name.clone(), old, value])?;
                }
                set(vm, this, &name, &value)?;
            }
        }
        Ok(this.into())
    },
    "replace" (1) => |vm, this, args| {
        let checked = Hash::new();
        vm.to_hash(&args[0])?.iter().try_for_each(|(name, value)| set(vm, &checked, &name, &value))?;
        this.replace(vm, &checked).map(|()| this.into())
    },
    "to_h" | "to_hash" (0) => |vm, this, args| vm.call_with(&this.copy().into(), name!("to_h"), args),
    "to_s" (0) => |_, _, _| Ok("ENV".into()),
}

/// Like [`as_hash`]. An inherited variable that code has not set is what `printenv` answers.
fn read(vm: &mut Vm<'_>, this: &Hash, method: &str, args: Args<'_>, count: usize) -> Result {
    for name in &args[..count] {
        let Value::Str(text) = name else { continue };
        let is_inherited = INHERITED.iter().any(|it| *text.bytes() == *it.as_bytes());
        if is_inherited && this.get(vm, name)?.is_none() {
            let Some(answer) = vm.embedder().command(&format!("printenv {text}")) else {
                return Err(vm.unsupported(format!("reading the environment variable `{text}`")));
            };
            if answer.status == 0 {
                let value = Str::from(answer.output.trim_ascii_end().to_vec());
                set(vm, this, name, &value.into())?;
            }
        }
    }
    as_hash(vm, this, method, args, count)
}

/// Calls the `method` that Hash has, with the first `count` arguments made strings.
fn as_hash(vm: &mut Vm<'_>, this: &Hash, method: &str, args: Args<'_>, count: usize) -> Result {
    let mut values = args.to_vec();
    for name in &mut values[..count] {
        *name = vm.to_str(name)?.into();
    }
    let (class, name) = ((&HASH).into(), Name::new(method));
    let method =
        vm.heap.later_method(class, name).map_or_else(|| vm.instance_method(class, name), Ok)?;
    vm.invoke(&method, &this.into(), Args { values: &values, ..args })
}

fn set(vm: &mut Vm<'_>, this: &Hash, name: &Value, value: &Value) -> Result<()> {
    let name = vm.to_str(name)?;
    if value.is_nil() {
        return this.remove(vm, &name.into()).map(drop);
    }
    let value = vm.to_str(value)?.snapshot();
    if name.is_empty() || name.bytes().contains(&b'=') {
        return Err(vm.error(&EINVAL, format!("Invalid argument - setenv({name})")));
    }
    this.insert(vm, name.into(), value.into())
}
