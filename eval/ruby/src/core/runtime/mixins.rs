//! The `singleton` and `forwardable` libraries.

use crate::heap::{MethodBody, Visibility};
use crate::interpreter::Mode;
use crate::prelude::*;

pub(super) static SINGLETON: NativeClass = NativeClass::module("Singleton").class_methods(&[&OF_SINGLETON]);
pub(super) static SINGLETON_CLASS: NativeClass = NativeClass::module("Singleton::SingletonClassMethods").methods(&[&INSTANCE]);
pub(super) static FORWARDABLE: NativeClass = NativeClass::module("Forwardable").methods(&[&DELEGATION]);

methods! {
    static OF_SINGLETON for Value;
    "included" (1) => |vm, _, args| {
        vm.call(&args[0], "private_class_method", &[Value::symbol("new"), Value::symbol("allocate")])?;
        vm.call(&args[0], "extend", &[SINGLETON_CLASS.value()])
    },
}

methods! {
    static INSTANCE for Value;
    "instance" (0) => |vm, this, _| match vm.instance_variable(this, name!("instance"))? {
        Some(instance) => Ok(instance),
        None => {
            let instance = vm.call(this, name!("new"), &[])?;
            vm.set_instance_variable(this, name!("instance"), instance.clone()).map(|()| instance)
        }
    },
}

methods! {
    static DELEGATION for Class;
    "def_delegator" | "def_instance_delegator" (2..=3) => |vm, this, args| {
        delegate(vm, *this, &args[0], &args[1], args.get(2).unwrap_or(&args[1]))
    },
    "def_delegators" | "def_instance_delegators" (1..) => |vm, this, args| {
        args[1..].iter().map(|method| delegate(vm, *this, &args[0], method, method)).collect()
    },
}

fn delegate(vm: &mut Vm<'_>, class: Class, accessor: &Value, method: &Value, alias: &Value) -> Result {
    let (accessor, method, alias) = (vm.to_name(accessor)?, vm.to_name(method)?, vm.to_name(alias)?);
    let body = MethodBody::generated((0, usize::MAX), move |vm, this, args| {
        // The accessor may be any expression, and is mostly an instance variable.
        let target = match vm.instance_variable(this, accessor)? {
            Some(target) => target,
            None => vm.call(this, name!("instance_eval"), &[accessor.as_str().into()])?,
        };
        vm.call_with(&target, method, args)
    });
    vm.add_method(class, alias, body, Mode::Visible(Visibility::Public)).map(|()| alias.into())
}
