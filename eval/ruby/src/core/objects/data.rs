//! Data: a struct that cannot change.

use super::structs::{self, layout};
use crate::prelude::*;

pub(crate) static DATA: NativeClass = NativeClass::class("Data", &OBJECT)
    .methods(&[&METHODS, &structs::COMMON])
    .class_methods(&[&OF_DATA]);
/// What each class that `Data.define` makes is extended with.
static MADE: NativeClass = NativeClass::module("Data::Made").methods(&[&OF_MADE]);

methods! {
    static OF_DATA for Class;
    "new" (0..) => |vm, this, _| super::no_instances(vm, *this),
    "define" (0..) => |vm, this, args| {
        let class = vm.heap.new_class(*this);
        let members = structs::lay_out(vm, class, args, None)?;
        if let Some(member) = members.iter().find(|member| member.ends_with('=')) {
            return Err(vm.argument_error(format!("invalid data member: {member}")));
        }
        structs::finish(vm, class, &MADE, args)
    },
}

methods! {
    static OF_MADE for Class;
    "members" (0) => |vm, this, _| Ok(layout(vm, *this)?.members.into_iter().collect()),
    "new" | "[]" (0..) => |vm, this, args| {
        if args.positional().is_empty() {
            return vm.instantiate(*this, args);
        }
        // `initialize` always gets keywords.
        let members = layout(vm, *this)?.members;
        vm.check_arity(args.len(), 0, members.len())?;
        let pairs = members.into_iter().map(Value::from).zip(args.iter().cloned());
        let values = [Hash::from_pairs(vm, pairs)?.into()];
        vm.instantiate(*this, Args { values: &values, has_keywords: true, ..args })
    },
}

methods! {
    static METHODS for Value;
    "initialize" (0..=1) => initialize,
    "initialize_copy" (1) => |_, this, _| Ok(this.clone().frozen()),
    "with" (0..=1) => |vm, this, args| {
        vm.check_arity(args.positional().len(), 0, 0)?;
        let Some(changes) = args.keywords() else { return Ok(this.clone()) };
        let present = structs::to_hash(vm, this)?;
        let values = [vm.call(&present, name!("merge"), &[changes.into()])?];
        vm.instantiate(vm.class_of(this), Args { values: &values, ..args })
    },
}

fn initialize(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    let members = structs::members(vm, this)?;
    let given = args.first().map_or_else(|| Ok(Hash::new()), |given| vm.to_hash(given))?;
    let (mut missing, mut unknown) = (members.clone(), Vec::new());
    for (key, value) in given.iter() {
        let member = vm.to_name(&key)?;
        missing.retain(|&other| other != member);
        match members.contains(&member) {
            true => vm.set_instance_variable(this, member, value)?,
            false => unknown.push(key),
        }
    }
    // With enough keys, an unknown one is the better clue.
    if given.len() < members.len() || unknown.is_empty() {
        vm.refuse_keywords("missing", &missing.into_iter().map(Value::from).collect::<Vec<_>>())?;
    }
    vm.refuse_keywords("unknown", &unknown).map(|()| this.clone().frozen())
}
