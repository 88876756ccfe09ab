//! The object model: Object, Kernel, Module, Class, Proc and their kin.

use crate::native::{Kind, NativeClass};

/// `BasicObject`.
pub static BASIC_OBJECT: NativeClass = NativeClass::of_kind("BasicObject", Kind::Class(None));
/// `Kernel`.
pub static KERNEL: NativeClass = NativeClass::module("Kernel");
/// `Object`.
pub static OBJECT: NativeClass = NativeClass::class("Object", &BASIC_OBJECT).including(&[&KERNEL]);
/// `Module`.
pub static MODULE: NativeClass = NativeClass::class("Module", &OBJECT);
/// `Class`.
pub static CLASS: NativeClass = NativeClass::class("Class", &MODULE);
/// `NilClass`.
pub static NIL_CLASS: NativeClass = NativeClass::class("NilClass", &OBJECT);
/// `TrueClass`.
pub static TRUE_CLASS: NativeClass = NativeClass::class("TrueClass", &OBJECT);
/// `FalseClass`.
pub static FALSE_CLASS: NativeClass = NativeClass::class("FalseClass", &OBJECT);
/// `Proc`.
pub static PROC: NativeClass = NativeClass::class("Proc", &OBJECT);
/// `Struct`.
pub static STRUCT: NativeClass = NativeClass::class("Struct", &OBJECT);

pub(super) static CLASSES: &[&NativeClass] = &[&BASIC_OBJECT, &KERNEL, &OBJECT];
