//! Locks and thread variables, for a program that has one thread.

use crate::prelude::*;

pub(super) static THREAD: NativeClass =
    NativeClass::class("Thread", &OBJECT).methods(&[&VARIABLES]).class_methods(&[&OF_THREAD]);
pub(super) static MUTEX: NativeClass =
    NativeClass::class("Thread::Mutex", &OBJECT).methods(&[&LOCKING]);
pub(super) static MONITOR: NativeClass =
    NativeClass::class("Monitor", &OBJECT).methods(&[&LOCKING]);

methods! {
    static OF_THREAD for Value;
    "new" | "start" | "fork" (0..) => |vm, _, _| Err(vm.unsupported("starting a thread")),
    "current" | "main" (0) => |vm, _, _| {
        if vm.global(name!("thread")).is_nil() {
            vm.set_global(name!("thread"), Value::object(&THREAD));
        }
        Ok(vm.global(name!("thread")))
    },
}

methods! {
    static VARIABLES for Value;
    "[]" (1) => |vm, this, args| {
        vm.to_name(&args[0]).and_then(|name| vm.instance_variable(this, name)).map(Value::from)
    },
    "key?" (1) => |vm, this, args| {
        vm.call_with(this, name!("[]"), args).map(|value| (!value.is_nil()).into())
    },
    "[]=" (2) => |vm, this, args| {
        vm.to_name(&args[0])
            .and_then(|name| vm.set_instance_variable(this, name, args.at(1)))
            .map(|()| args.at(1))
    },
}

methods! {
    static LOCKING for Value;
    "synchronize" (0) => |vm, _, args| args.need_block(vm)?.call(vm, &[]),
}
