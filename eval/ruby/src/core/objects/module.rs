//! Module and Class.

use super::binding::eval_with_self;
use super::nothing;
use crate::heap::{Binding, MethodBody, Search, Visibility};
use crate::interpreter::{Definee, Mode};
use crate::prelude::*;

methods! {
    pub(super) static METHODS for Class;
    "initialize" (0) => run_body,
    "name" (0) => |vm, this, _| Ok(vm.heap.name_of(*this).into()),
    "to_s" | "inspect" (0) => |vm, this, _| Ok(vm.heap.describe_class(*this).into()),
    "===" (1) => |vm, this, args| Ok(vm.is_a(&args[0], *this).into()),
    "<" (1) => |vm, this, args| Ok(relation(vm, *this, &args[0])?.map(|order| order < 0).into()),
    "<=" (1) => |vm, this, args| Ok(relation(vm, *this, &args[0])?.map(|order| order <= 0).into()),
    ">" (1) => |vm, this, args| Ok(relation(vm, *this, &args[0])?.map(|order| order > 0).into()),
    ">=" (1) => |vm, this, args| Ok(relation(vm, *this, &args[0])?.map(|order| order >= 0).into()),
    "<=>" (1) => |vm, this, args| Ok(relation(vm, *this, &args[0]).unwrap_or(None).into()),
    "ancestors" (0) => |vm, this, _| Ok(vm.heap.ancestors(*this).into_iter().collect()),
    "included_modules" (0) => |vm, this, _| {
        Ok(vm
            .heap
            .ancestors(*this)
            .into_iter()
            .filter(|class| class != this && vm.heap.is_module(*class))
            .collect())
    },
    "include?" (1) => |vm, this, args| {
        let module = module_argument(vm, &args[0])?;
        Ok((module != *this && vm.heap.inherits(*this, module)).into())
    },
    "singleton_class?" (0) => |vm, this, _| Ok(vm.heap.is_singleton(*this).into()),
    "include" (1..) => |vm, this, args| mix_in(vm, *this, args, ["append_features", "included"]),
    "prepend" (1..) => |vm, this, args| mix_in(vm, *this, args, ["prepend_features", "prepended"]),
    "class_exec" | "module_exec" (0..) => |vm, this, args| {
        let block = args.need_block(vm)?;
        vm.class_exec(*this, block, args.with_block(None))
    },
    "class_eval" | "module_eval" (0..=3) => |vm, this, args| match args.block {
        Some(_) => run_body(vm, this, args),
        None => eval_with_self(vm, &(*this).into(), Some(*this), Definee::Module(*this), args),
    },
    "define_method" (1..=2) => define_method,
    "attr_reader" | "attr" (0..) => |vm, this, args| {
        define_attributes(vm, *this, args, true, false)
    },
    "attr_writer" (0..) => |vm, this, args| define_attributes(vm, *this, args, false, true),
    "attr_accessor" (0..) => |vm, this, args| define_attributes(vm, *this, args, true, true),
    "alias_method" (2) => |vm, this, args| {
        let (new, old) = (vm.to_name(&args[0])?, vm.to_name(&args[1])?);
        vm.alias_method(*this, new, old).map(|()| new.into())
    },
    "undef_method" (0..) => |vm, this, args| {
        for_names(vm, *this, args, |vm, name| vm.undefine_method(*this, name))
    },
    "remove_method" (0..) => |vm, this, args| {
        for_names(vm, *this, args, |vm, name| remove_method(vm, *this, name))
    },
    "private_class_method" (0..) => |vm, this, args| {
        for_names(vm, *this, args, |vm, name| {
            vm.set_visibility(this.metaclass(), name, Visibility::Private)
        })
    },
    "public_class_method" (0..) => |vm, this, args| {
        for_names(vm, *this, args, |vm, name| {
            vm.set_visibility(this.metaclass(), name, Visibility::Public)
        })
    },
}

methods! {
    pub(super) static PRIVATE for Class;
    "included" | "extended" | "prepended" | "method_added" (1) => nothing,
    "append_features" (1) => |vm, this, args| add_features(vm, *this, &args[0], false),
    "prepend_features" (1) => |vm, this, args| add_features(vm, *this, &args[0], true),
    "extend_object" (1) => |vm, this, args| {
        vm.check_frozen(&args[0])?;
        let class = vm.singleton_class(&args[0])?;
        add_features(vm, *this, &class.into(), false)
    },
    "public" (0..) => |vm, this, args| set_mode(vm, *this, args, Mode::Visible(Visibility::Public)),
    "protected" (0..) => |vm, this, args| {
        set_mode(vm, *this, args, Mode::Visible(Visibility::Protected))
    },
    "private" (0..) => |vm, this, args| {
        set_mode(vm, *this, args, Mode::Visible(Visibility::Private))
    },
    "module_function" (0..) => |vm, this, args| set_mode(vm, *this, args, Mode::ModuleFunction),
    "refine" | "using" (1) => |vm, _, _| Err(vm.unsupported("a refinement")),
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

methods! {
    pub(super) static CONSTANTS for Class;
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
        vm.check_frozen(&(*this).into())?;
        vm.heap.set_constant(*this, name, args.at(1));
        Ok(args.at(1))
    },
    "const_missing" (1) => |vm, this, args| {
        let name = vm.to_name(&args[0])?;
        Err(vm.name_error(format!("uninitialized constant {}", vm.heap.qualify(*this, name)), name))
    },
    "constants" (0..=1) => |vm, this, args| {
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
    },
    "private_constant" (0..) => |vm, this, args| {
        for_names(vm, *this, args, |vm, name| {
            vm.heap.open(*this).private_constants.borrow_mut().push(name);
            Ok(())
        })
    },
    "public_constant" (0..) => |vm, this, args| {
        for_names(vm, *this, args, |vm, name| {
            vm.heap.open(*this).private_constants.borrow_mut().retain(|private| *private != name);
            Ok(())
        })
    },
    "deprecate_constant" (0..) => |_, this, _| Ok((*this).into()),
    "autoload" (2) => |vm, this, args| {
        let name = vm.to_name(&args[0])?;
        if vm.heap.find_constant(*this, name, Search::Own).is_none() {
            vm.heap.bind_constant(*this, name, Binding::Autoload(*this, args.at(1)));
        }
        Ok(Value::Nil)
    },
    "class_variable_get" (1) => |vm, this, args| {
        vm.to_name(&args[0]).and_then(|name| vm.class_variable(*this, name))
    },
    "class_variable_set" (2) => |vm, this, args| {
        let name = vm.to_name(&args[0])?;
        vm.heap.set_class_variable(*this, name, args.at(1));
        Ok(args.at(1))
    },
    "class_variable_defined?" (1) => |vm, this, args| {
        vm.to_name(&args[0]).map(|name| vm.heap.class_variable(*this, name).is_some().into())
    },
    "class_variables" (0) => |vm, this, _| {
        let states = vm.heap.ancestors(*this).into_iter().filter_map(|class| vm.heap.state(class));
        Ok(states
            .flat_map(|state| state.class_variables.borrow().keys().copied().collect::<Vec<_>>())
            .collect())
    },
}

methods! {
    pub(super) static OF_MODULE for Class;
    "nesting" (0) => |vm, _, _| Ok(vm.calling_frame().scope.nesting.iter().copied().collect()),
}

methods! {
    pub(super) static OF_CLASSES for Class;
    "new" (0..) => |vm, this, args| vm.instantiate(*this, args),
    "allocate" (0) => |vm, this, _| vm.allocate(*this),
    "superclass" (0) => |vm, this, _| Ok(vm.heap.superclass(*this).into()),
    "subclasses" (0) => |vm, this, _| match this.native() {
        Some(_) => Err(vm.unsupported("listing the subclasses of a built-in class")),
        None => Ok(vm.heap.defined_subclasses(*this).collect()),
    },
}

methods! {
    pub(super) static CLASS_PRIVATE for Class;
    "inherited" (1) => nothing,
}

methods! {
    pub(super) static OF_CLASS for Class;
    "new" (0..=1) => |vm, _, args| {
        let superclass =
            args.first().map_or(Ok((&OBJECT).into()), |superclass| vm.to_superclass(superclass))?;
        let class = vm.heap.new_class(superclass);
        vm.call(&superclass.into(), name!("inherited"), &[class.into()])?;
        run_body(vm, &class, args).map(|_| class.into())
    },
}

/// Runs the block, if there is one, as the body of `module`.
pub(super) fn run_body(vm: &mut Vm<'_>, module: &Class, args: Args<'_>) -> Result {
    args.block.map_or(Ok(Value::Nil), |block| {
        vm.class_exec(*module, block, Args::new(&[(*module).into()]))
    })
}

/// Negative for a descendant of `other`, and positive for an ancestor.
fn relation(vm: &Vm<'_>, this: Class, other: &Value) -> Result<Option<i32>> {
    let Value::Class(other) = *other else {
        return Err(vm.type_error("compared with non class/module"));
    };
    let (descends, ascends) = (vm.heap.inherits(this, other), vm.heap.inherits(other, this));
    Ok((descends || ascends).then(|| i32::from(ascends) - i32::from(descends)))
}

pub(super) fn module_argument(vm: &Vm<'_>, value: &Value) -> Result<Class> {
    match value {
        Value::Class(module) if vm.heap.is_module(*module) => Ok(*module),
        _ => Err(
            vm.type_error(format!("wrong argument type {} (expected Module)", vm.kind_name(value)))
        ),
    }
}

fn mix_in(vm: &mut Vm<'_>, this: Class, modules: Args<'_>, hooks: [&str; 2]) -> Result {
    for module in modules.iter().rev() {
        module_argument(vm, module)?;
        hooks.iter().try_for_each(|&hook| vm.call(module, hook, &[this.into()]).map(drop))?;
    }
    Ok(this.into())
}

fn add_features(vm: &mut Vm<'_>, module: Class, target: &Value, in_front: bool) -> Result {
    let class = vm.to_class(target)?;
    if vm.heap.inherits(module, class) {
        return Err(vm.argument_error(format!(
            "cyclic {} detected",
            if in_front { "prepend" } else { "include" }
        )));
    }
    vm.heap.mix_in(class, module, in_front);
    Ok(module.into())
}

/// Runs `work` on each name among the arguments, which may also be one array.
fn for_names(
    vm: &mut Vm<'_>,
    this: Class,
    args: Args<'_>,
    mut work: impl FnMut(&mut Vm<'_>, Name) -> Result<()>,
) -> Result {
    let names =
        if let [Value::Array(names)] = args.values { names.to_vec() } else { args.to_vec() };
    names.iter().try_for_each(|name| vm.to_name(name).and_then(|name| work(vm, name)))?;
    Ok(this.into())
}

fn remove_method(vm: &mut Vm<'_>, class: Class, name: Name) -> Result<()> {
    if vm.heap.store_method(class, name, None) {
        Ok(())
    } else if vm.heap.own_method(class, name).is_some() {
        Err(vm.unsupported("removing a built-in method"))
    } else {
        Err(vm.name_error(
            format!("method `{name}' not defined in {}", vm.heap.describe_class(class)),
            name,
        ))
    }
}

fn set_mode(vm: &mut Vm<'_>, this: Class, args: Args<'_>, mode: Mode) -> Result {
    if args.is_empty() {
        vm.calling_frame().defining_frame().mode.set(mode);
    }
    for_names(vm, this, args, |vm, name| match mode {
        Mode::Visible(visibility) => vm.set_visibility(this, name, visibility),
        Mode::ModuleFunction => {
            vm.add_method(this, name, vm.instance_method(this, name)?.body.clone(), mode)
        }
    })?;
    Ok(args.packed())
}

/// The mode that the calling code has set, if that is the body of `class`.
fn current_mode(vm: &mut Vm<'_>, class: Class) -> Mode {
    let frame = vm.calling_frame();
    let frame = frame.defining_frame();
    if frame.this.is_same(&class.into()) {
        frame.mode.get()
    } else {
        Mode::Visible(Visibility::Public)
    }
}

pub(super) fn define_method(vm: &mut Vm<'_>, this: &Class, args: Args<'_>) -> Result {
    let name = vm.to_name(&args[0])?;
    let body = match (args.get(1), args.block) {
        (Some(Value::Proc(block)), _) | (None, Some(block)) => MethodBody::Block(block.clone()),
        (Some(method), _) => vm.payload::<super::method::Reflected>(method)?.method.body.clone(),
        (None, None) => {
            return Err(vm.argument_error("tried to create Proc object without a block"));
        }
    };
    let mode = current_mode(vm, *this);
    vm.add_method(*this, name, body, mode).map(|()| name.into())
}

fn define_attributes(
    vm: &mut Vm<'_>,
    this: Class,
    names: Args<'_>,
    reads: bool,
    writes: bool,
) -> Result {
    let mut defined = Vec::new();
    let mode = current_mode(vm, this);
    for name in names.iter() {
        let name = vm.to_name(name)?;
        let variable = Name::new(&format!("@{name}"));
        defined.extend(reads.then(|| (name, reader(variable))));
        defined.extend(writes.then(|| (Name::new(&format!("{name}=")), writer(variable))));
    }
    defined
        .into_iter()
        .map(|(name, body)| vm.add_method(this, name, body, mode).map(|()| name))
        .collect()
}

pub(super) fn reader(variable: Name) -> MethodBody {
    MethodBody::generated((0, 0), move |vm, this, _| {
        vm.instance_variable(this, variable).map(Value::from)
    })
}

pub(super) fn writer(variable: Name) -> MethodBody {
    MethodBody::generated((1, 1), move |vm, this, args| {
        vm.set_instance_variable(this, variable, args.at(0)).map(|()| args.at(0))
    })
}

pub(super) fn is_word_character(character: char) -> bool {
    character == '_' || character.is_ascii_alphanumeric() || !character.is_ascii()
}

fn constant_name(vm: &Vm<'_>, text: &str) -> Result<Name> {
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
