//! Asking which methods an object or module has.

use indexmap::IndexSet;

use super::method::reflect;
use crate::heap::{MethodBody, Visibility};
use crate::prelude::*;

const CALLABLE: &[Visibility] = &[Visibility::Public, Visibility::Protected];
const PUBLIC: &[Visibility] = &[Visibility::Public];
const PROTECTED: &[Visibility] = &[Visibility::Protected];
const PRIVATE: &[Visibility] = &[Visibility::Private];

methods! {
    pub(super) static OF_OBJECTS for Value;
    "methods" (0..=1) => |vm, this, args| {
        if inherits(args.first()) {
            Ok(list(vm, this.class(), CALLABLE, |_| true))
        } else {
            singleton_methods(vm, this, args)
        }
    },
    "public_methods" (0..=1) => |vm, this, args| Ok(of_object(vm, this, args, PUBLIC)),
    "protected_methods" (0..=1) => |vm, this, args| Ok(of_object(vm, this, args, PROTECTED)),
    "private_methods" (0..=1) => |vm, this, args| Ok(of_object(vm, this, args, PRIVATE)),
    "singleton_methods" (0..=1) => singleton_methods,
    "method" (1) => method,
    "public_method" (1) => |vm, this, args| {
        let name = vm.to_name(&args[0])?;
        refuse_hidden(vm, this.class(), name).and_then(|()| method(vm, this, args))
    },
    "singleton_method" (1) => |vm, this, args| {
        let (name, class) = (vm.to_name(&args[0])?, this.class());
        let is_mixed_in = |owner| !vm.heap.inherits(vm.class_of(this), owner) && vm.has(Change::WiderReflection);
        let owner = vm.heap.find_method(class, name).map(|method| method.alias.map_or(method.owner, |(class, _)| class));
        if vm.heap.is_singleton(class) && (vm.heap.own_method(class, name).is_some() || owner.is_some_and(is_mixed_in)) {
            return method(vm, this, args);
        }
        let message = format!("undefined singleton method {} for {}", vm.quote(name), vm.show(this));
        Err(vm.name_error(message, name))
    },
}

methods! {
    pub(super) static OF_MODULES for Class;
    "instance_methods" (0..=1) => |vm, this, args| Ok(of_module(vm, *this, args, CALLABLE)),
    "public_instance_methods" (0..=1) => |vm, this, args| Ok(of_module(vm, *this, args, PUBLIC)),
    "protected_instance_methods" (0..=1) => |vm, this, args| {
        Ok(of_module(vm, *this, args, PROTECTED))
    },
    "private_instance_methods" (0..=1) => |vm, this, args| Ok(of_module(vm, *this, args, PRIVATE)),
    "method_defined?" (1..=2) => |vm, this, args| is_defined(vm, *this, args, CALLABLE),
    "public_method_defined?" (1..=2) => |vm, this, args| is_defined(vm, *this, args, PUBLIC),
    "protected_method_defined?" (1..=2) => |vm, this, args| is_defined(vm, *this, args, PROTECTED),
    "private_method_defined?" (1..=2) => |vm, this, args| is_defined(vm, *this, args, PRIVATE),
    "instance_method" (1) => instance_method,
    "public_instance_method" (1) => |vm, this, args| {
        let name = vm.to_name(&args[0])?;
        refuse_hidden(vm, *this, name).and_then(|()| instance_method(vm, this, args))
    },
}

fn inherits(argument: Option<&Value>) -> bool {
    argument.is_none_or(Value::is_truthy)
}

/// The methods of the instances of `class` that come from the ancestors that `counts` accepts.
fn list(
    vm: &Vm<'_>,
    class: Class,
    wanted: &[Visibility],
    mut counts: impl FnMut(Class) -> bool,
) -> Value {
    let owners = vm.heap.ancestors(class).into_iter().filter(|&owner| counts(owner));
    let names: IndexSet<_> = owners.flat_map(|owner| vm.heap.method_names(owner)).collect();
    let is_wanted = |name: &Name| {
        vm.heap.find_method(class, *name).is_some_and(|method| wanted.contains(&method.visibility))
    };
    names.into_iter().filter(is_wanted).collect()
}

fn of_module(vm: &Vm<'_>, module: Class, args: Args<'_>, wanted: &[Visibility]) -> Value {
    list(vm, module, wanted, |owner| owner == module || inherits(args.first()))
}

fn of_object(vm: &Vm<'_>, object: &Value, args: Args<'_>, wanted: &[Visibility]) -> Value {
    let (class, mut is_past) = (vm.class_of(object), false);
    list(vm, object.class(), wanted, |owner| {
        let was_past = is_past;
        is_past |= owner == class;
        !was_past || inherits(args.first())
    })
}

fn singleton_methods(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    let (heap, class) = (vm.heap, this.class());
    let shared = heap.ancestors(heap.class_of(this));
    Ok(list(vm, class, CALLABLE, |owner| {
        !shared.contains(&owner) && (owner == class || inherits(args.first()))
    }))
}

fn is_defined(vm: &mut Vm<'_>, module: Class, args: Args<'_>, wanted: &[Visibility]) -> Result {
    let name = vm.to_name(&args[0])?;
    let method = vm
        .heap
        .find_method(module, name)
        .filter(|method| method.owner == module || inherits(args.get(1)));
    Ok(method.is_some_and(|method| wanted.contains(&method.visibility)).into())
}

fn method(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    let name = vm.to_name(&args[0])?;
    let method = match vm.heap.find_method(this.class(), name) {
        Some(method) => method,
        None if vm.has_method(this, name, true)? => {
            let body = MethodBody::generated((0, usize::MAX), move |vm, this, args| {
                let values = [&[name.into()], args.values].concat();
                vm.call_with(this, name!("method_missing"), Args { values: &values, ..args })
            });
            crate::heap::Method {
                name,
                owner: this.class(),
                visibility: Visibility::Public,
                body,
                alias: None,
            }
            .into()
        }
        None => {
            return Err(vm.name_error(
                format!(
                    "undefined method {} for class {}",
                    vm.quote(name),
                    vm.quote(vm.class_name(this))
                ),
                name,
            ));
        }
    };
    Ok(reflect(name, method, Some(this.clone())))
}

fn instance_method(vm: &mut Vm<'_>, this: &Class, args: Args<'_>) -> Result {
    let name = vm.to_name(&args[0])?;
    Ok(reflect(name, vm.instance_method(*this, name)?, None))
}

fn refuse_hidden(vm: &Vm<'_>, class: Class, name: Name) -> Result<()> {
    let visibility = match vm.heap.find_method(class, name).map(|method| method.visibility) {
        Some(Visibility::Private) => "private",
        Some(Visibility::Protected) => "protected",
        _ => return Ok(()),
    };
    let (method, class) = (vm.quote(name), vm.quote(vm.heap.describe_class(class)));
    Err(vm.name_error(format!("method {method} for class {class} is {visibility}"), name))
}
