//! What a module can do with its constants and class variables.

use super::module::{for_names, is_word_character};
use crate::heap::{Binding, Search};
use crate::prelude::*;

methods! {
    pub(super) static METHODS for Class;
    "const_get" (1..=2) => |vm, this, args| {
        constant_path(vm, *this, args)?.into_iter().try_fold(
            Value::Nil,
            |outer, (owner, name, search)| {
                let owner = owner.map_or_else(|| vm.to_class(&outer), Ok)?;
                vm.search_constant(owner, name, search)
            },
        )
    },
    "const_defined?" (1..=2) => is_constant_defined,
    "const_set" (2) => |vm, this, args| {
        let name = vm.to_name(&args[0]).and_then(|name| constant_name(vm, &name))?;
        vm.define_constant(*this, name, args.at(1)).map(|()| args.at(1))
    },
    "const_missing" (1) => |vm, this, args| {
        let name = vm.to_name(&args[0])?;
        let message = format!("uninitialized constant {}", vm.heap.qualify(*this, name));
        Err(vm.name_error_on(&(*this).into(), message, name))
    },
    "constants" (0..=1) => constants,
    "private_constant" (0..) => |vm, this, args| {
        for_own(vm, *this, args, |heap, name| {
            heap.0.private_names.borrow_mut().insert(name);
            heap.0.constant_changes.update(|count| count + 1);
            heap.open(*this).private_constants.borrow_mut().push(name);
        })
    },
    "public_constant" (0..) => |vm, this, args| {
        for_own(vm, *this, args, |heap, name| {
            heap.open(*this).private_constants.borrow_mut().retain(|private| *private != name);
        })
    },
    "deprecate_constant" (0..) => |vm, this, args| for_own(vm, *this, args, |_, _| ()),
    "autoload" (2) => |vm, this, args| {
        let name = vm.to_name(&args[0]).and_then(|name| constant_name(vm, &name))?;
        let library = vm.try_call(&args[1], "to_path", &[])?.unwrap_or_else(|| args.at(1));
        let library = vm.to_str(&library)?;
        if library.is_empty() {
            return Err(vm.argument_error("empty file name"));
        }
        vm.check_frozen(&(*this).into())?;
        if vm.heap.find_constant(*this, name, Search::Own).is_none() {
            vm.heap.bind_constant(*this, name, Binding::Autoload(*this, library.into()));
            vm.announce_constant(*this, name)?;
        }
        Ok(Value::Nil)
    },
    "class_variable_get" (1) => |vm, this, args| {
        class_variable_name(vm, &args[0]).and_then(|name| vm.class_variable(*this, name))
    },
    "class_variable_set" (2) => |vm, this, args| {
        let name = class_variable_name(vm, &args[0])?;
        vm.set_class_variable(*this, name, args.at(1)).map(|()| args.at(1))
    },
    "class_variable_defined?" (1) => |vm, this, args| {
        let name = class_variable_name(vm, &args[0])?;
        Ok(vm.heap.class_variable(*this, name).is_some().into())
    },
    "class_variables" (0..=1) => |vm, this, args| {
        let inherits = args.first().is_none_or(Value::is_truthy);
        let owners = vm.heap.ancestors(*this).into_iter().filter(|it| inherits || it == this);
        Ok(owners
            .filter_map(|class| vm.heap.state(class))
            .flat_map(|state| state.class_variables.borrow().keys().copied().collect::<Vec<_>>())
            .collect())
    },
}

methods! {
    pub(super) static OF_MODULE for Class;
    "nesting" (0) => |vm, _, _| Ok(vm.calling_frame().scope.nesting.iter().copied().collect()),
    "constants" (0..=1) => |vm, this, args| match args.values {
        [] if vm.calling_frame().scope.nesting.is_empty() => constants(vm, &(&OBJECT).into(), args),
        [] => Err(vm.unsupported("`Module.constants` within a class")),
        _ => constants(vm, this, args),
    },
}

methods! {
    pub(super) static PRIVATE for Class;
    "const_added" (1) => super::nothing,
    "remove_const" (1) => |vm, this, args| {
        let name = vm.to_name(&args[0])?;
        match vm.heap.remove_constant(*this, name) {
            Some(Binding::Value(value)) => Ok(value),
            Some(_) => Ok(Value::Nil),
            None if vm.heap.find_constant(*this, name, Search::Own).is_some() => {
                Err(vm.unsupported("removing a built-in constant"))
            }
            None => Err(vm.name_error(
                format!("constant {} not defined", vm.heap.qualify(*this, name)),
                name,
            )),
        }
    },
}

pub(super) fn constant_name(vm: &Vm<'_>, text: &str) -> Result<Name> {
    let name = Name::new(text);
    let is_valid = text.starts_with(char::is_uppercase) && text.chars().all(is_word_character);
    if is_valid {
        Ok(name)
    } else {
        Err(vm.name_error(format!("wrong constant name {name}"), name))
    }
}

/// The steps to the constant that the arguments of `const_get` name. Only the first has an owner.
fn constant_path(
    vm: &mut Vm<'_>,
    this: Class,
    args: Args<'_>,
) -> Result<Vec<(Option<Class>, Name, Search)>> {
    let path = vm.to_name(&args[0])?;
    if let Value::Symbol(_) = args[0] {
        constant_name(vm, &path)?;
    }
    let (start, path) = path
        .as_str()
        .strip_prefix("::")
        .map_or((this, path.as_str()), |rest| ((&OBJECT).into(), rest));
    let step = |(position, name)| {
        let search = match position {
            _ if args.get(1).is_some_and(|inherits| !inherits.is_truthy()) => Search::Own,
            0 => Search::Everywhere,
            _ => Search::Qualified,
        };
        Ok(((position == 0).then_some(start), constant_name(vm, name)?, search))
    };
    path.split("::").enumerate().map(step).collect()
}

fn is_constant_defined(vm: &mut Vm<'_>, this: &Class, args: Args<'_>) -> Result {
    let mut outer = None;
    for (owner, name, search) in constant_path(vm, *this, args)? {
        let owner = match outer {
            Some((owner, name, search)) => {
                vm.search_constant(owner, name, search).and_then(|outer| vm.to_class(&outer))?
            }
            None => owner.unwrap_or(*this),
        };
        if vm.heap.find_constant(owner, name, search).is_none() {
            return Ok(false.into());
        }
        outer = Some((owner, name, search));
    }
    Ok(true.into())
}

fn constants(vm: &mut Vm<'_>, this: &Class, args: Args<'_>) -> Result {
    let inherits = args.first().is_none_or(Value::is_truthy);
    let owners = vm
        .heap
        .ancestors(*this)
        .into_iter()
        .take_while(|class| class == this || inherits && !class.is(&OBJECT));
    Ok(owners
        .flat_map(|class| vm.heap.constant_names(class))
        .collect::<indexmap::IndexSet<_>>()
        .into_iter()
        .collect())
}

/// Runs `work` on each name among the arguments, all of which `this` must have as constants.
fn for_own(
    vm: &mut Vm<'_>,
    this: Class,
    args: Args<'_>,
    work: impl Fn(&crate::Heap, Name),
) -> Result {
    for_names(vm, this, args, |vm, name| {
        if vm.heap.find_constant(this, name, Search::Own).is_none() {
            return Err(vm.name_error(
                format!("constant {} not defined", vm.heap.qualify(this, name)),
                name,
            ));
        }
        work(vm.heap, name);
        Ok(())
    })
}

fn class_variable_name(vm: &mut Vm<'_>, value: &Value) -> Result<Name> {
    let name = vm.to_name(value)?;
    if name
        .strip_prefix("@@")
        .is_some_and(|word| !word.is_empty() && word.chars().all(is_word_character))
    {
        return Ok(name);
    }
    let message = format!("{} is not allowed as a class variable name", vm.quote(name));
    Err(vm.error_with(&NAME_ERROR, message, &[("name", value.clone())]))
}
