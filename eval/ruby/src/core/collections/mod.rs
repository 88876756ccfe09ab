//! Array, Hash, Range, Enumerable, Enumerator and Comparable.

use crate::prelude::*;

/// `Comparable`.
pub static COMPARABLE: NativeClass = NativeClass::module("Comparable");
/// `Enumerable`.
pub static ENUMERABLE: NativeClass =
    NativeClass::module("Enumerable").methods(&[&ENUMERABLE_METHODS]);
/// `Enumerator`.
pub static ENUMERATOR: NativeClass =
    NativeClass::class("Enumerator", &OBJECT).including(&[&ENUMERABLE]);
/// `Array`.
pub static ARRAY: NativeClass = NativeClass::class("Array", &OBJECT)
    .including(&[&ENUMERABLE])
    .allocator(|_, _| Ok(Array::new().into()))
    .methods(&[&ARRAY_METHODS]);
/// `Hash`.
pub static HASH: NativeClass = NativeClass::class("Hash", &OBJECT)
    .including(&[&ENUMERABLE])
    .allocator(|_, _| Ok(Hash::new().into()));
/// `Range`.
pub static RANGE: NativeClass = NativeClass::class("Range", &OBJECT).including(&[&ENUMERABLE]);

pub(super) static CLASSES: &[&NativeClass] =
    &[&COMPARABLE, &ENUMERABLE, &ENUMERATOR, &ARRAY, &HASH, &RANGE];

methods! {
    static ARRAY_METHODS for Array;
    "length" | "size" (0) => |_, this, _| Ok(this.len().into()),
    "each" (0) => |vm, this, args| {
        let Some(block) = args.block else { return vm.enumerator(&this.into(), "each", args) };
        for item in this.iter() {
            block.call1(vm, &item)?;
        }
        Ok(this.into())
    },
}

methods! {
    static ENUMERABLE_METHODS for Value;
    "to_a" | "entries" (0..) => |vm, this, _| {
        let mut items = Vec::new();
        vm.each(this, |_, item| {
            items.push(item);
            Ok(())
        })?;
        Ok(items.into())
    },
}
