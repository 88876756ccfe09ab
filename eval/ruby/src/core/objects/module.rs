//! Module and Class.

use super::binding::eval_with_self;
use super::nothing;
use crate::heap::{MethodBody, Visibility};
use crate::interpreter::{Definee, Mode};
use crate::prelude::*;
use crate::vm::MethodEvent;

methods! {
    pub(super) static METHODS for Class;
    "initialize" (0) => run_body,
    "name" (0) => |vm, this, _| Ok(Value::from(vm.heap.name_of(*this)).frozen()),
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
    "class_eval" | "module_eval" (0..) => |vm, this, args| match args.block {
        Some(_) => vm.check_arity(args.len(), 0, 0).and_then(|()| run_body(vm, this, args)),
        None => eval_with_self(vm, &(*this).into(), Some(*this), Definee::Module(*this), args),
    },
    "define_method" (1..=2) => define_method,
    "attr_reader" (0..) => |vm, this, args| define_attributes(vm, *this, args, true, false),
    "attr" (0..) => |vm, this, args| match args.values {
        [_, writes @ (Value::True | Value::False)] => {
            define_attributes(vm, *this, Args::new(&args[..1]), true, writes.is_truthy())
        }
        _ => define_attributes(vm, *this, args, true, false),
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
    "method_removed" | "method_undefined" (1) => nothing,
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
}

methods! {
    pub(super) static OF_CLASSES for Class;
    "new" (0..) => |vm, this, args| vm.instantiate(*this, args),
    "allocate" (0) => |vm, this, _| match vm.allocate(*this) {
        Err(error) if this.is_native() && vm.is_error(&error, &NO_METHOD_ERROR) => {
            Err(vm.type_error(format!("allocator undefined for {this:?}")))
        }
        allocated => allocated,
    },
    "initialize" (0..=1) => |vm, _, _| Err(vm.type_error("already initialized class")),
    "attached_object" (0) => |vm, this, _| vm.heap.attached(*this).ok_or_else(|| {
        vm.type_error(format!("{} is not a singleton class", vm.quote(vm.heap.describe_class(*this))))
    }),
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
    "new" (0..=1) => |vm, this, args| {
        if !this.is(&CLASS) {
            return vm.instantiate(*this, args);
        }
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
    vm.check_frozen(target)?;
    let is_prepended = || vm.heap.open(class).prepends.borrow().contains(&module);
    if in_front
        && vm.heap.superclass(class).is_some_and(|above| vm.heap.inherits(above, module))
        && !is_prepended()
    {
        return Err(vm.unsupported("prepending a module that a superclass has"));
    }
    vm.heap.mix_in(class, module, in_front);
    Ok(module.into())
}

/// Runs `work` on each name among the arguments, which may also be one array.
pub(super) fn for_names(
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
    vm.check_frozen(&class.into())?;
    if vm.heap.store_method(class, name, None) {
        vm.announce(class, MethodEvent::Removed, name)
    } else if vm.heap.own_method(class, name).is_some() {
        Err(vm.unsupported("removing a built-in method"))
    } else {
        Err(vm.name_error(
            format!("method {} not defined in {}", vm.quote(name), vm.heap.describe_class(class)),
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
            vm.set_visibility(this, name, Visibility::Private)?;
            vm.copy_to_module(this, name, vm.instance_method(this, name)?.body.clone())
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
        (Some(method), _) => super::method::body_for(vm, method, *this)?,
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
        defined.extend(reads.then(|| (name, MethodBody::Reader(variable))));
        defined.extend(writes.then(|| (Name::new(&format!("{name}=")), writer(variable))));
    }
    defined
        .into_iter()
        .map(|(name, body)| vm.add_method(this, name, body, mode).map(|()| name))
        .collect()
}

pub(super) fn writer(variable: Name) -> MethodBody {
    MethodBody::generated((1, 1), move |vm, this, args| {
        vm.set_instance_variable(this, variable, args.at(0)).map(|()| args.at(0))
    })
}

pub(super) fn is_word_character(character: char) -> bool {
    character == '_' || character.is_ascii_alphanumeric() || !character.is_ascii()
}
