//! The object model: Object, Kernel, Module, Class, Proc and their kin.

mod binding;
mod constants;
mod data;
mod kernel;
mod method;
mod module;
mod object;
mod procs;
mod reflection;
mod singletons;
mod structs;

pub(super) use binding::{blank_binding, eval_in_binding, set_in_binding};

use crate::native::Kind;
use crate::prelude::*;

pub(crate) use data::DATA;
pub(crate) use kernel::timeout;

/// `BasicObject`.
pub static BASIC_OBJECT: NativeClass = NativeClass::of_kind("BasicObject", Kind::Class(None))
    .methods(&[&object::BASIC])
    .private_methods(&[&object::BASIC_PRIVATE]);
/// `Kernel`.
pub static KERNEL: NativeClass = NativeClass::module("Kernel")
    .methods(&[&object::COMMON, &reflection::OF_OBJECTS])
    .private_methods(&[&object::HOOKS])
    .functions(&[&kernel::FUNCTIONS]);
/// `Object`.
pub static OBJECT: NativeClass =
    NativeClass::class("Object", &BASIC_OBJECT).including(&[&KERNEL]).constants(&[
        ("RUBY_VERSION", version_number),
        ("RUBY_ENGINE_VERSION", version_number),
        ("RUBY_ENGINE", |_| Ok(Value::from("ruby").frozen())),
        ("RUBY_PLATFORM", |vm| Ok(Value::from(vm.heap.version().release().platform).frozen())),
        ("RUBY_PATCHLEVEL", |vm| Ok(vm.heap.version().release().patch_level.into())),
        ("ARGV", |_| Ok(Array::new().into())),
        ("TOPLEVEL_BINDING", |vm| Ok(blank_binding(vm.blank_frame()))),
        ("Fixnum", |vm| Ok(vm.class_of(&Value::Int(0)).into())),
        ("Bignum", |vm| Ok(vm.class_of(&Value::Int(i64::MAX)).into())),
    ]);
/// Stands in for the singleton class of the top level's `self`.
pub(crate) static MAIN: NativeClass =
    NativeClass::class("main", &OBJECT).methods(&[&kernel::TOP_LEVEL]);
/// `Module`.
pub static MODULE: NativeClass = NativeClass::class("Module", &OBJECT)
    .allocator(|vm, class| {
        if class.is(&MODULE) {
            Ok(vm.heap.new_module().into())
        } else {
            Err(vm.unsupported("a subclass of `Module`"))
        }
    })
    .methods(&[&module::METHODS, &constants::METHODS, &reflection::OF_MODULES])
    .private_methods(&[&module::PRIVATE, &constants::PRIVATE])
    .class_methods(&[&constants::OF_MODULE]);
/// `Class`.
pub static CLASS: NativeClass = NativeClass::class("Class", &MODULE)
    .methods(&[&module::OF_CLASSES])
    .private_methods(&[&module::CLASS_PRIVATE])
    .class_methods(&[&module::OF_CLASS]);
/// `NilClass`.
pub static NIL_CLASS: NativeClass = NativeClass::class("NilClass", &OBJECT)
    .allocator(no_instances)
    .methods(&[&singletons::LOGIC, &singletons::NIL]);
/// `TrueClass`.
pub static TRUE_CLASS: NativeClass =
    NativeClass::class("TrueClass", &OBJECT).allocator(no_instances).methods(&[&singletons::LOGIC]);
/// `FalseClass`.
pub static FALSE_CLASS: NativeClass = NativeClass::class("FalseClass", &OBJECT)
    .allocator(no_instances)
    .methods(&[&singletons::LOGIC]);
/// `Proc`.
pub static PROC: NativeClass = NativeClass::class("Proc", &OBJECT)
    .allocator(|vm, _| Err(vm.type_error("allocator undefined for Proc")))
    .methods(&[&procs::METHODS, &procs::COMPOSING])
    .class_methods(&[&procs::OF_PROC]);
/// `Struct`.
pub static STRUCT: NativeClass = NativeClass::class("Struct", &OBJECT)
    .including(&[&ENUMERABLE])
    .methods(&[&structs::METHODS, &structs::COMMON])
    .class_methods(&[&structs::OF_STRUCT]);

pub(super) static CLASSES: &[&NativeClass] = &[
    &BASIC_OBJECT,
    &KERNEL,
    &OBJECT,
    &MODULE,
    &CLASS,
    &NIL_CLASS,
    &TRUE_CLASS,
    &FALSE_CLASS,
    &PROC,
    &STRUCT,
    &DATA,
    &binding::BINDING,
    &method::METHOD,
    &method::UNBOUND_METHOD,
];

pub(crate) fn no_instances(vm: &mut Vm<'_>, class: Class) -> Result {
    Err(vm.no_method(&class.into(), name!("new"), crate::vm::Miss::Undefined))
}

fn version_number(vm: &mut Vm<'_>) -> Result {
    Ok(Value::from(vm.heap.version().number()).frozen())
}

fn nothing<T>(_: &mut Vm<'_>, _: &T, _: Args<'_>) -> Result {
    Ok(Value::Nil)
}
