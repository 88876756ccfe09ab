//! The functions of Kernel that belong to the language.

use super::binding::{blank_binding, eval_in_binding, local_variables};
use crate::error::Target;
use crate::prelude::*;
use crate::value::ProcBody;

methods! {
    pub(super) static FUNCTIONS for Value;
    "block_given?" (0) => |vm, _, _| Ok(vm.calling_frame().home().block.is_some().into()),
    "__method__" | "__callee__" (0) => |vm, _, _| {
        Ok(vm.calling_frame().method_frame().map(|(_, method)| method.name).into())
    },
    "binding" (0) => |vm, _, _| Ok(blank_binding(vm.calling_frame())),
    "local_variables" (0) => |vm, _, _| Ok(local_variables(&vm.calling_frame())),
    "eval" (1..=4) => |vm, _, args| {
        let binding = args.given(1).cloned().unwrap_or_else(|| blank_binding(vm.calling_frame()));
        eval_in_binding(vm, &binding, &args[0], args.skip(2))
    },
    "proc" (0) => super::procs::given_block,
    "lambda" (0) => |vm, this, args| {
        match args.block {
            // Only a literal block becomes a lambda.
            Some(block) if matches!(&block.0.body, ProcBody::Code(closure) if closure.can_break.get()) => {
                Ok(block.to_lambda().into())
            }
            _ => super::procs::given_block(vm, this, args),
        }
    },
    "loop" (0) => repeat,
    "catch" (0..=1) => catch,
    "throw" (1..=2) => |vm, _, args| {
        let depth = vm.heap.0.catching.borrow().iter().rposition(|tag| tag.is_same(&args[0]));
        if let Some(depth) = depth {
            return Err(Error::jump(Target::Catch(depth), args.at(1)));
        }
        let message = format!("uncaught throw {}", vm.show(&args[0]));
        Err(vm.error_with(
            &UNCAUGHT_THROW_ERROR,
            message,
            &[("tag", args.at(0)), ("value", args.at(1))],
        ))
    },
    "Array" (1) => |vm, _, args| vm.splat(&args[0]).map(Value::from),
    "String" (1) => |vm, _, args| {
        vm.try_str(&args[0])?.map_or_else(|| vm.to_s(&args[0]), Ok).map(Value::from)
    },
    "Hash" (1) => |vm, _, args| match &args[0] {
        Value::Nil => Ok(Hash::new().into()),
        Value::Array(array) if array.is_empty() => Ok(Hash::new().into()),
        other => vm.try_hash(other)?.map(Value::from).ok_or_else(|| {
            vm.type_error(format!("can't convert {} into Hash", vm.class_name(other)))
        }),
    },
    // Nothing can happen meanwhile, so there is nothing to wait for.
    "sleep" (1) => |vm, _, args| Ok((vm.to_float(&args[0])?.round() as i64).into()),
}

methods! {
    pub(super) static TOP_LEVEL for Value;
    "include" (1..) => |vm, _, args| vm.call_with(&OBJECT.value(), "include", args),
    "public" (0..) => |vm, _, args| vm.call_with(&OBJECT.value(), "public", args),
    "private" (0..) => |vm, _, args| vm.call_with(&OBJECT.value(), "private", args),
    "define_method" (1..=2) => |vm, _, args| vm.call_with(&OBJECT.value(), "define_method", args),
    "using" (1) => |vm, _, _| Err(vm.unsupported("a refinement")),
    "to_s" | "inspect" (0) => |_, _, _| Ok("main".into()),
}

fn repeat(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    let Some(block) = args.block else { return vm.enumerator(this, "loop", args) };
    loop {
        if let Err(error) = block.call(vm, &[]) {
            return match error.exception() {
                Some(stop) if vm.is_a(stop, &STOP_ITERATION) => vm.call(stop, name!("result"), &[]),
                _ => Err(error),
            };
        }
    }
}

fn catch(vm: &mut Vm<'_>, _: &Value, args: Args<'_>) -> Result {
    let block = args.need_block(vm)?;
    let tag = args.first().cloned().unwrap_or_else(|| Value::object(&OBJECT));
    let catching = &vm.heap().0.catching;
    let depth = catching.borrow().len();
    catching.borrow_mut().push(tag.clone());
    let result = block.call1(vm, &tag);
    catching.borrow_mut().pop();
    result.or_else(|error| error.land(Target::Catch(depth)))
}
