//! `OpenStruct`, which keeps its fields in the hash `@table` and has singleton methods for them.

use super::field;
use crate::core::collections::{block_or_enumerator, dig};
use crate::prelude::*;

pub(super) static CLASSES: &[&NativeClass] = &[&OPEN_STRUCT];

static OPEN_STRUCT: NativeClass = NativeClass::class("OpenStruct", &OBJECT).methods(&[&METHODS]);

methods! {
    static METHODS for Value;
    "initialize" (0..=1) => |vm, this, args| fill(vm, this, args.given(0)),
    "initialize_copy" (1) => |vm, this, args| fill(vm, this, args.first()),
    "initialize_clone" (1..=2) => |vm, this, args| {
        fill(vm, this, args.first())?;
        let is_frozen = args.keyword("freeze").map_or(args[0].is_frozen(), |it| it.is_truthy());
        field(vm, this, "@table").map(|table| if is_frozen { table.frozen() } else { table })
    },
    "[]" (1) => |vm, this, args| get(vm, this, &args[0]),
    "[]=" (2) => |vm, this, args| set(vm, this, &args[0], args.at(1)),
    "dig" (1..) => |vm, this, args| {
        get(vm, this, &args[0]).and_then(|value| dig(vm, value, &args[1..]))
    },
    "method_missing" (1..) => |vm, this, args| {
        let name = vm.to_name(&args[0])?;
        match (name.strip_suffix('='), &args[1..]) {
            (Some(name), values) => {
                vm.check_arity(values.len(), 1, 1)?;
                set(vm, this, &name.into(), args.at(1))
            }
            (None, []) => get(vm, this, &args[0]),
            (None, _) => Err(vm.no_method(this, name, crate::vm::Miss::Undefined)),
        }
    },
    "to_h" (0) => |vm, this, args| {
        let copy = table(vm, this)?.copy().into();
        vm.call_with(&copy, name!("to_h"), args)
    },
    "each_pair" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "each_pair");
        table(vm, this)?
            .iter()
            .try_for_each(|(name, value)| block.call1(vm, &Value::pair(name, value)).map(drop))?;
        Ok(this.clone())
    },
    "delete_field" (1) => |vm, this, args| {
        vm.check_frozen(this)?;
        let name = vm.to_name(&args[0])?;
        let Some(value) = table(vm, this)?.remove(vm, &name.into())? else {
            let shown = vm.show(this);
            return Err(vm.error(&NAME_ERROR, format!("no field {} in {shown}", vm.quote(name))));
        };
        vm.call(
            &singleton_class(vm, this),
            name!("remove_method"),
            &[name.into(), format!("{name}=").into()],
        )?;
        Ok(value)
    },
    "==" | "eql?" (1) => |vm, this, args| {
        if !vm.is_a(&args[0], &OPEN_STRUCT) {
            return Ok(false.into());
        }
        let (ours, theirs) = (table(vm, this)?.into(), table(vm, &args[0])?.into());
        vm.equal(&ours, &theirs).map(Value::from)
    },
    "hash" (0) => |vm, this, _| {
        field(vm, this, "@table").and_then(|table| vm.call(&table, name!("hash"), &[]))
    },
    "freeze" (0) => |vm, this, _| {
        field(vm, this, "@table").map(Value::frozen).map(|_| this.clone().frozen())
    },
    "inspect" | "to_s" (0) => |vm, this, _| {
        let fields = vm.visiting("inspect", this, |vm| {
            let table = table(vm, this)?;
            let show = |(name, value): (Value, Value)| {
                Ok(format!(" {}={}", vm.to_s(&name)?, vm.inspect(&value)?))
            };
            Ok(table.iter().map(show).collect::<Result<Vec<_>>>()?.join(","))
        })?;
        Ok(format!("#<{}{}>", vm.class_name(this), fields.as_deref().unwrap_or(" ...")).into())
    },
}

/// A subclass may never have called `initialize`.
fn table(vm: &mut Vm<'_>, this: &Value) -> Result<Hash> {
    if let Value::Hash(table) = field(vm, this, "@table")? {
        return Ok(table);
    }
    let table = Hash::new();
    vm.set_instance_variable(this, "@table", (&table).into()).map(|()| table)
}

fn singleton_class(vm: &Vm<'_>, this: &Value) -> Value {
    vm.heap().singleton_class(this).into()
}

fn fill(vm: &mut Vm<'_>, this: &Value, source: Option<&Value>) -> Result {
    vm.set_instance_variable(this, "@table", Hash::new().into())?;
    if let Some(source) = source {
        vm.call_with_closure(source, name!("each_pair"), Args::default(), |vm, yielded| {
            let pair = vm.to_ary(&yielded.packed())?;
            set(vm, this, &pair.get(0).into(), pair.get(1).into())
                .map(std::ops::ControlFlow::Continue)
        })?;
    }
    Ok(Value::Nil)
}

fn get(vm: &mut Vm<'_>, this: &Value, name: &Value) -> Result {
    let name = vm.to_name(name)?.into();
    table(vm, this)?.index(vm, &name)
}

fn set(vm: &mut Vm<'_>, this: &Value, name: &Value, value: Value) -> Result {
    vm.check_frozen(this)?;
    let (table, name) = (table(vm, this)?, vm.to_name(name)?);
    if !table.contains(vm, &name.into())? {
        let (read, written) = (table.clone(), table.clone());
        let reader = Proc::native(0, move |vm, args| {
            vm.check_arity(args.len(), 0, 0).and_then(|()| read.index(vm, &name.into()))
        });
        let writer = Proc::native(1, move |vm, args| {
            written.insert(vm, name.into(), args.at(0)).map(|()| args.at(0))
        });
        for (method, body) in [(name.into(), reader), (format!("{name}=").into(), writer)] {
            vm.call(&singleton_class(vm, this), name!("define_method"), &[method, body.into()])?;
        }
    }
    table.insert(vm, name.into(), value.clone()).map(|()| value)
}
