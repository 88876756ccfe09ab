//! The functions of Kernel that belong to the language.

use super::binding::{blank_binding, eval_in_binding, local_variables};
use crate::error::Target;
use crate::prelude::*;
use crate::value::ProcBody;

methods! {
    pub(super) static FUNCTIONS for Value;
    "block_given?" (0) => |vm, _, _| Ok(vm.calling_frame().home().block.is_some().into()),
    "__method__" (0) => |vm, _, _| {
        Ok(vm.calling_frame().method_frame().map(|(_, method)| method.name).into())
    },
    "__callee__" (0) => |vm, _, _| {
        let frame = vm.calling_frame();
        Ok(frame.method_frame().map(|(_, it)| it.alias.map_or(it.name, |(_, name)| name)).into())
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
            Some(block) if !block.is_lambda() && vm.has(Change::LambdasAreLiteral) => {
                Err(vm.argument_error("the lambda method requires a literal block"))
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
        let text = match vm.try_str(&args[0])? {
            None => vm.try_convert(&args[0], name!("to_s"), "String")?,
            text => text,
        };
        text.map(Value::Str).ok_or_else(|| {
            vm.type_error(format!("can't convert {} into String", vm.class_name(&args[0])))
        })
    },
    "Hash" (1) => |vm, _, args| match &args[0] {
        Value::Nil => Ok(Hash::new().into()),
        Value::Array(array) if array.is_empty() => Ok(Hash::new().into()),
        other => vm.try_hash(other)?.map(Value::from).ok_or_else(|| {
            vm.type_error(format!("can't convert {} into Hash", vm.class_name(other)))
        }),
    },
    "sleep" (0..=1) => sleep,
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

/// Nothing can happen meanwhile but a timeout, so there is nothing to wait for.
fn sleep(vm: &mut Vm<'_>, _: &Value, args: Args<'_>) -> Result {
    let seconds = vm.to_float(args.first().ok_or_else(|| vm.unsupported("sleeping for ever"))?)?;
    if seconds < 0.0 {
        return Err(vm.argument_error("time interval must not be negative"));
    }
    let state = &vm.heap.0;
    state.slept.update(|slept| slept + seconds);
    if state.slept.get() >= state.timeout.get() {
        return Err(vm.unsupported("sleeping until a timeout"));
    }
    Ok((seconds.round() as i64).into())
}

/// Ruby's `Timeout.timeout`, for which only `sleep` takes time.
pub(crate) fn timeout(vm: &mut Vm<'_>, _: &Value, args: Args<'_>) -> Result {
    let seconds = args.given(0).map(|seconds| vm.to_float(seconds)).transpose()?;
    let (state, block) = (&vm.heap().0, args.need_block(vm)?);
    let outer = state.timeout.get();
    if let Some(seconds) = seconds.filter(|&seconds| seconds != 0.0) {
        state.timeout.set(outer.min(state.slept.get() + seconds));
    }
    let result = block.call1(vm, &args[0]);
    state.timeout.set(outer);
    result
}
