//! The small libraries that shape other code: `Forwardable`, `Singleton` and `Timeout`.

use crate::prelude::*;

pub(super) static CLASSES: &[&NativeClass] =
    &[&FORWARDABLE, &SINGLETON, &SINGLETON_CLASS, &TIMEOUT, &TIMEOUT_ERROR];

static FORWARDABLE: NativeClass = NativeClass::module("Forwardable").methods(&[&FORWARDING]);
static SINGLETON: NativeClass = NativeClass::module("Singleton")
    .class_methods(&[&SINGLETON_HOOK])
    .methods(&[&NO_COPIES])
    .lacking("_dump");
static SINGLETON_CLASS: NativeClass =
    NativeClass::module("Singleton::SingletonClassMethods").methods(&[&INSTANCE]);
static TIMEOUT: NativeClass = NativeClass::module("Timeout").functions(&[&TIMEOUT_FUNCTIONS]);
pub(super) static TIMEOUT_ERROR: NativeClass = NativeClass::class("Timeout::Error", &RUNTIME_ERROR);

methods! {
    static FORWARDING for Value;
    "def_delegator" | "def_instance_delegator" (2..=3) => |vm, this, args| {
        forward(vm, this, &args[0], &args[1], &args[args.len() - 1])
    },
    "def_delegators" | "def_instance_delegators" (1..) => |vm, this, args| {
        args[1..].iter().map(|method| forward(vm, this, &args[0], method, method)).collect()
    },
    "delegate" | "instance_delegate" (1) => |vm, this, args| {
        for (methods, target) in vm.to_hash(&args[0])?.iter() {
            vm.splat(&methods)?
                .iter()
                .try_for_each(|method| forward(vm, this, &target, &method, &method).map(drop))?;
        }
        Ok(args.at(0))
    },
}

methods! {
    static SINGLETON_HOOK for Value;
    "included" (1) => |vm, _, args| {
        vm.call(&args[0], name!("private_class_method"), &["new".into(), "allocate".into()])?;
        vm.call(&args[0], name!("extend"), &[SINGLETON_CLASS.value()])
    },
}

methods! {
    static INSTANCE for Value;
    "instance" (0) => |vm, this, _| {
        if let Some(instance) = vm.instance_variable(this, "@singleton__instance__")? {
            return Ok(instance);
        }
        let instance = vm.call(this, name!("new"), &[])?;
        vm.set_instance_variable(this, "@singleton__instance__", instance.clone())
            .map(|()| instance)
    },
}

methods! {
    static NO_COPIES for Value;
    "clone" (0) => |vm, this, _| {
        Err(vm.type_error(format!("can't clone instance of singleton {}", vm.class_name(this))))
    },
    "dup" (0) => |vm, this, _| {
        Err(vm.type_error(format!("can't dup instance of singleton {}", vm.class_name(this))))
    },
}

methods! {
    static TIMEOUT_FUNCTIONS for Value;
    // Nothing waits here, and the limit on steps ends code that runs too long.
    "timeout" (1..=3) => crate::core::objects::timeout,
}

/// Defines `alias` to call `method` on `target`, which by the library's contract is any Ruby
/// expression.
fn forward(
    vm: &mut Vm<'_>,
    owner: &Value,
    target: &Value,
    method: &Value,
    alias: &Value,
) -> Result {
    let (target, method) = (vm.to_name(target)?, vm.to_name(method)?);
    let (target, alias) =
        (if *target == *"class" { "self.class" } else { &target }, vm.to_name(alias)?);
    let method = vm.inspect(&method.into())?;
    let passed = "*values, **options, &block";
    let body = format!("proc {{ |{passed}| ({target}).__send__({method}, {passed}) }}");
    let body = vm.call(owner, name!("module_eval"), &[body.into()])?;
    vm.call(owner, name!("define_method"), &[alias.into(), body])
}
