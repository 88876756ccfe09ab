//! Method and UnboundMethod.

use std::rc::Rc;

use super::procs::{COMPOSING, code_of, describe_parameters, source_location};
use crate::heap::{Method, MethodBody};
use crate::prelude::*;
use crate::program::tree::Body;

pub(super) static METHOD: NativeClass = NativeClass::class("Method", &OBJECT)
    .allocator(super::no_instances)
    .methods(&[&COMMON, &BOUND, &COMPOSING]);
pub(super) static UNBOUND_METHOD: NativeClass = NativeClass::class("UnboundMethod", &OBJECT)
    .allocator(super::no_instances)
    .methods(&[&COMMON, &UNBOUND]);

pub(super) struct Reflected {
    name: Name,
    pub(super) method: Rc<Method>,
    receiver: Value,
}

/// A Method, or without a receiver an UnboundMethod.
pub(super) fn reflect(name: Name, method: Rc<Method>, receiver: Option<Value>) -> Value {
    let class = if receiver.is_some() { &METHOD } else { &UNBOUND_METHOD };
    Value::native(class, Reflected { name, method, receiver: receiver.into() })
}

impl Reflected {
    /// What aliases have in common.
    fn body_address(&self) -> usize {
        match &self.method.body {
            MethodBody::Native(native) => std::ptr::from_ref(*native).addr(),
            MethodBody::Code(_, body) => std::sync::Arc::as_ptr(body).addr(),
            MethodBody::Block(block) => block.identity(),
            _ => self.method.name.as_ptr().addr(),
        }
    }

    pub(super) fn code(&self) -> Option<(Name, &Body)> {
        match &self.method.body {
            MethodBody::Code(scope, body) => Some((scope.program.file, body)),
            MethodBody::Block(block) => code_of(block),
            _ => None,
        }
    }
}

methods! {
    static COMMON for Value;
    "name" (0) => |vm, this, _| Ok(vm.payload::<Reflected>(this)?.name.into()),
    "original_name" (0) => |vm, this, _| Ok(vm.payload::<Reflected>(this)?.method.name.into()),
    "owner" (0) => |vm, this, _| {
        let method = &vm.payload::<Reflected>(this)?.method;
        Ok(method.alias.map_or(method.owner, |(class, _)| class).into())
    },
    "arity" (0) => |vm, this, _| Ok(vm.payload::<Reflected>(this)?.method.arity().into()),
    "source_location" (0) => |vm, this, _| {
        Ok(source_location(vm.payload::<Reflected>(this)?.code()))
    },
    "parameters" (0) => |vm, this, _| {
        let this = vm.payload::<Reflected>(this)?;
        Ok(describe_parameters(vm, this.code(), this.method.arity(), true))
    },
    "==" | "eql?" (1) => |vm, this, args| {
        let this = vm.payload::<Reflected>(this)?;
        let identity = |of: &Reflected| (of.method.owner, of.body_address());
        Ok(args[0]
            .payload()
            .is_some_and(|other: &Reflected| {
                identity(this) == identity(other) && this.receiver.is_same(&other.receiver)
            })
            .into())
    },
    "hash" (0) => |vm, this, _| Ok(vm.payload::<Reflected>(this)?.body_address().into()),
    "inspect" | "to_s" (0) => |vm, _, _| Err(vm.unsupported("showing a method as text")),
}

methods! {
    static BOUND for Value;
    "call" | "[]" | "===" (0..) => call,
    "receiver" (0) => |vm, this, _| Ok(vm.payload::<Reflected>(this)?.receiver.clone()),
    "unbind" (0) => |vm, this, _| {
        vm.payload(this).map(|this: &Reflected| reflect(this.name, this.method.clone(), None))
    },
    "to_proc" (0) => |vm, this, _| {
        let (arity, this) = (vm.payload::<Reflected>(this)?.method.arity(), this.clone());
        Ok(Proc::native(arity, move |vm, args| call(vm, &this, args)).into())
    },
    "super_method" (0) => |vm, this, _| {
        let Reflected { name, method, receiver } = vm.payload(this)?;
        Ok(vm
            .heap
            .find_super(receiver.class(), method)
            .map(|method| reflect(*name, method, Some(receiver.clone())))
            .into())
    },
}

methods! {
    static UNBOUND for Value;
    "bind" (1) => bind,
    "bind_call" (1..) => |vm, this, args| {
        bind(vm, this, args).and_then(|bound| call(vm, &bound, args.skip(1)))
    },
}

fn call(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    let Reflected { method, receiver, .. } = vm.payload(this)?;
    vm.invoke(method, receiver, args)
}

fn bind(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    let Reflected { name, method, .. } = vm.payload(this)?;
    if !vm.heap.is_module(method.owner) && !vm.is_a(&args[0], method.owner) {
        return Err(vm.type_error(format!(
            "bind argument must be an instance of {}",
            vm.heap.describe_class(method.owner)
        )));
    }
    Ok(reflect(*name, method.clone(), Some(args.at(0))))
}

/// The body of a Method or UnboundMethod, for `define_method` in `class`.
pub(super) fn body_for(vm: &Vm<'_>, value: &Value, class: Class) -> Result<MethodBody> {
    let Some(Reflected { method, .. }) = value.payload() else {
        let given = vm.class_name(value);
        return Err(vm.type_error(format!(
            "wrong argument type {given} (expected Proc/Method/UnboundMethod)"
        )));
    };
    if vm.heap.is_module(method.owner) || vm.heap.inherits(class, method.owner) {
        return Ok(method.body.clone());
    }
    Err(vm.type_error(match vm.heap.is_singleton(method.owner) {
        true => "can't bind singleton method to a different class".to_owned(),
        false => {
            format!("bind argument must be a subclass of {}", vm.heap.describe_class(method.owner))
        }
    }))
}
