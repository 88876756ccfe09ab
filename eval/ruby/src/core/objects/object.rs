//! What every object can do.

use super::binding::eval_with_self;
use super::nothing;
use crate::core::collections::hash_value;
use crate::interpreter::Definee;
use crate::prelude::*;
use crate::vm::identity_hash;

methods! {
    pub(super) static BASIC for Value;
    "==" | "equal?" (1) => is_same,
    "!=" (1) => |vm, this, args| Ok((!vm.call_with(this, name!("=="), args)?.is_truthy()).into()),
    "!" (0) => |_, this, _| Ok((!this.is_truthy()).into()),
    "__id__" (0) => object_id,
    "__send__" (0..) => send,
    "instance_exec" (0..) => |vm, this, args| {
        let block = args.need_block(vm)?;
        vm.instance_exec(this, block, args.with_block(None))
    },
    "instance_eval" (0..) => |vm, this, args| match args.block {
        Some(block) => {
            vm.check_arity(args.len(), 0, 0)?;
            vm.instance_exec(this, block, Args::new(std::slice::from_ref(this)))
        }
        None => {
            let module = vm.heap.singleton_class(this);
            eval_with_self(vm, this, module, Definee::Singleton, args)
        }
    },
}

methods! {
    pub(super) static BASIC_PRIVATE for Value;
    "initialize" (0) => nothing,
    "singleton_method_added" | "singleton_method_removed" (1) => nothing,
    "singleton_method_undefined" (1) => nothing,
    "method_missing" (1..) => |vm, this, args| {
        let name = vm.to_name(&args[0])?;
        Err(vm.no_method(this, name, vm.heap.0.last_miss.take()))
    },
}

methods! {
    pub(super) static COMMON for Value;
    "class" (0) => |vm, this, _| Ok(vm.class_of(this).into()),
    "singleton_class" (0) => |vm, this, _| vm.singleton_class(this).map(Value::from),
    "is_a?" | "kind_of?" (1) => |vm, this, args| {
        Ok(vm.is_a(this, class_argument(vm, &args[0])?).into())
    },
    "instance_of?" (1) => |vm, this, args| {
        Ok((vm.class_of(this) == class_argument(vm, &args[0])?).into())
    },
    "nil?" (0) => |_, this, _| Ok(this.is_nil().into()),
    "===" (1) => |vm, this, args| {
        Ok((this.is_same(&args[0]) || vm.call_with(this, name!("=="), args)?.is_truthy()).into())
    },
    "eql?" (1) => |_, this, args| Ok(crate::vm::plain_eql(this, &args[0]).into()),
    "hash" (0) => |_, this, _| {
        Ok(hash_value(crate::vm::plain_hash(this).unwrap_or_else(|| identity_hash(this))))
    },
    "<=>" (1) => |vm, this, args| Ok(vm.equal(this, &args[0])?.then_some(0).into()),
    "=~" (1) => nothing,
    "!~" (1) => |vm, this, args| Ok((!vm.call_with(this, name!("=~"), args)?.is_truthy()).into()),
    "object_id" (0) => object_id,
    "to_s" (0) => |vm, this, _| Ok(vm.default_to_s(this).into()),
    "inspect" (0) => inspect,
    "itself" (0) => |_, this, _| Ok(this.clone()),
    "tap" (0) => |vm, this, args| args.need_block(vm)?.call1(vm, this).map(|_| this.clone()),
    "then" | "yield_self" (0) => |vm, this, args| match args.block {
        Some(block) => block.call1(vm, this),
        None => vm.enumerator(this, "then", args),
    },
    "send" (0..) => send,
    "public_send" (0..) => |vm, this, args| {
        let name = sent_name(vm, args)?;
        vm.call_public(this, name, args.skip(1))
    },
    "respond_to?" (1..=2) => |vm, this, args| {
        let name = vm.to_name(&args[0])?;
        vm.has_method(this, name, args.at(1).is_truthy()).map(Value::from)
    },
    "respond_to_missing?" (2) => |_, _, _| Ok(false.into()),
    "freeze" (0) => |vm, this, _| {
        if let Value::Class(class) = this {
            vm.heap.open(*class).header.freeze();
        } else if !matches!(this, Value::Str(_)) {
            vm.heap.rely_on_identity(this);
        } else if let Some(header) = this.header().filter(|it| it.is_foreign() && !it.is_frozen()) {
            vm.heap.change_foreign(header);
        }
        Ok(this.clone().frozen())
    },
    "frozen?" (0) => |vm, this, _| {
        vm.heap.rely_on_identity(this);
        Ok(vm.is_frozen(this).into())
    },
    "taint" | "untaint" | "trust" | "untrust" (0) => |_, this, _| Ok(this.clone()),
    "tainted?" | "untrusted?" (0) => |_, _, _| Ok(false.into()),
    "dup" (0) => |vm, this, _| duplicate(vm, this, None),
    "clone" (0..=1) => |vm, this, args| {
        vm.check_arity(args.positional().len(), 0, 0)?;
        let freezes = match args.keyword("freeze").unwrap_or_default() {
            Value::Nil => this.is_frozen(),
            Value::False if is_one_of_a_kind(vm, this) => {
                return Err(vm.argument_error(format!("can't unfreeze {}", vm.class_name(this))));
            }
            freezes @ (Value::True | Value::False) => freezes.is_truthy(),
            other => {
                let class = vm.class_name(&other);
                return Err(vm.argument_error(format!("unexpected value for freeze: {class}")));
            }
        };
        duplicate(vm, this, Some(args)).map(|copy| if freezes { copy.frozen() } else { copy })
    },
    "initialize_dup" | "initialize_clone" (1..=2) => |vm, this, args| {
        vm.call(this, name!("initialize_copy"), &args[..1])
    },
    "initialize_copy" (1) => |vm, this, args| {
        if !this.is_same(&args[0]) {
            vm.check_frozen(this)?;
        }
        if vm.class_of(this) != vm.class_of(&args[0]) {
            return Err(vm.type_error("initialize_copy should take same class object"));
        }
        Ok(this.clone())
    },
    "extend" (1..) => |vm, this, args| {
        for module in args.iter().rev() {
            super::module::module_argument(vm, module)?;
            vm.call(module, name!("extend_object"), std::slice::from_ref(this))?;
            vm.call(module, name!("extended"), std::slice::from_ref(this))?;
        }
        Ok(this.clone())
    },
    "define_singleton_method" (1..=2) => |vm, this, args| {
        let class = vm.singleton_class(this)?;
        super::module::define_method(vm, &class, args)
    },
    "instance_variables" (0) => |vm, this, _| {
        Ok(vm.instance_variable_names(this).into_iter().collect())
    },
    "instance_variable_get" (1) => |vm, this, args| {
        let name = variable_name(vm, &args[0])?;
        vm.instance_variable(this, name).map(Value::from)
    },
    "instance_variable_defined?" (1) => |vm, this, args| {
        let name = variable_name(vm, &args[0])?;
        Ok(vm.instance_variable(this, name)?.is_some().into())
    },
    "instance_variable_set" (2) => |vm, this, args| {
        let name = variable_name(vm, &args[0])?;
        vm.set_instance_variable(this, name, args.at(1)).map(|()| args.at(1))
    },
    "remove_instance_variable" (1) => remove_instance_variable,
}

methods! {
    pub(super) static HOOKS for Value;
    "instance_variables_to_inspect" (0) => nothing,
}

fn class_argument(vm: &Vm<'_>, value: &Value) -> Result<Class> {
    if let Value::Class(class) = value {
        Ok(*class)
    } else {
        Err(vm.type_error("class or module required"))
    }
}

fn is_same(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    if std::mem::discriminant(this) == std::mem::discriminant(&args[0]) {
        vm.heap.rely_on_identity(this);
        vm.heap.rely_on_identity(&args[0]);
    }
    Ok(this.is_same(&args[0]).into())
}

fn object_id(vm: &mut Vm<'_>, this: &Value, _: Args<'_>) -> Result {
    vm.heap.rely_on_identity(this);
    Ok(match this {
        Value::Nil => 8.into(),
        Value::False => 0.into(),
        Value::True => 20.into(),
        Value::Int(number) => (num_bigint::BigInt::from(*number) * 2_u8 + 1_u8).into(),
        _ => vm.heap.number_of(this).unwrap_or_else(|| identity_hash(this) >> 8 << 3).into(),
    })
}

fn sent_name(vm: &mut Vm<'_>, args: Args<'_>) -> Result<Name> {
    args.first()
        .map_or(Ok(None), |name| vm.to_name(name).map(Some))?
        .ok_or_else(|| vm.argument_error("no method name given"))
}

fn send(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    let name = sent_name(vm, args)?;
    vm.call_with(this, name, args.skip(1))
}

fn inspect(vm: &mut Vm<'_>, this: &Value, _: Args<'_>) -> Result {
    let plain = vm.default_to_s(this);
    let variables = vm.visiting("inspect", this, |vm| {
        let mut shown = Vec::new();
        for name in variables_to_inspect(vm, this)? {
            let value = vm.instance_variable(this, name)?.unwrap_or_default();
            shown.push(format!(" {name}={}", vm.inspect(&value)?));
        }
        Ok(shown.join(","))
    })?;
    Ok(format!("{}{}>", plain.trim_end_matches('>'), variables.as_deref().unwrap_or(" ...")).into())
}

fn variables_to_inspect(vm: &mut Vm<'_>, this: &Value) -> Result<Vec<Name>> {
    let (mut names, hook) =
        (vm.instance_variable_names(this), name!("instance_variables_to_inspect"));
    // Only the versions that ask the hook have it in Kernel.
    if vm.heap.own_method((&KERNEL).into(), hook).is_some()
        && let Some(wanted) = vm.try_call(this, hook, &[])?.filter(|wanted| !wanted.is_nil())
    {
        let wanted = vm.to_ary(&wanted)?;
        names.retain(|&name| wanted.iter().any(|it| it.is_same(&name.into())));
    }
    Ok(names)
}

fn variable_name(vm: &mut Vm<'_>, value: &Value) -> Result<Name> {
    let name = vm.to_name(value)?;
    let is_word = |word: &str| {
        word.starts_with(|c: char| !c.is_ascii_digit())
            && word.chars().all(super::module::is_word_character)
    };
    if name.strip_prefix('@').is_some_and(is_word) {
        return Ok(name);
    }
    let message = format!("{} is not allowed as an instance variable name", vm.quote(name));
    Err(vm.error_with(&NAME_ERROR, message, &[("name", value.clone())]))
}

fn remove_instance_variable(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    let name = variable_name(vm, &args[0])?;
    vm.check_frozen(this)?;
    let removed = match this {
        Value::Class(class) => vm.heap.open(*class).header.remove_variable(name),
        _ => this.header().and_then(|header| header.remove_variable(name)),
    };
    removed.ok_or_else(|| {
        vm.name_error(
            format!("instance variable {name} not defined for {}", vm.default_to_s(this)),
            name,
        )
    })
}

/// Whether a copy of `value` is the value itself.
fn is_one_of_a_kind(vm: &Vm<'_>, value: &Value) -> bool {
    value.header().is_none() && !matches!(value, Value::Class(_)) || vm.is_a(value, &NUMERIC)
}

/// `dup`, or with the arguments of `clone` the part of that before freezing.
fn duplicate(vm: &mut Vm<'_>, this: &Value, clone: Option<Args<'_>>) -> Result {
    let class = vm.class_of(this);
    let copy: Value = match this {
        _ if is_one_of_a_kind(vm, this) => return Ok(this.clone()),
        Value::Str(string) => string.copy().into(),
        Value::Array(array) => array.to_vec().into(),
        Value::Hash(hash) => {
            let copy = hash.copy();
            copy.set_default(vm, hash.default_value(), hash.default_proc())?;
            copy.into()
        }
        Value::Proc(proc) => Proc::of(|| proc.0.body.clone(), proc.is_lambda()).into(),
        Value::Object(object) => {
            Value::Object(crate::Object::new(class, object.0.has_lazy_variables))
        }
        Value::Class(_) => return Err(vm.unsupported("copying a class or module")),
        Value::Range(range) => {
            Range::new(range.start().clone(), range.end().clone(), range.is_exclusive()).into()
        }
        _ => return Ok(this.clone()),
    }
    .with_class(class);
    if let (Some(from), Some(to)) = (this.header(), copy.header()) {
        from.variables()
            .into_iter()
            .for_each(|(name, value)| to.set_variable(vm.heap, name, value));
    }
    if clone.is_some() && this.class() != class {
        let singleton = vm.singleton_class(&copy)?;
        vm.heap.copy_methods(this.class(), singleton);
    }
    let is_core = class.native().is_some() && !matches!(this, Value::Object(_));
    if !is_core {
        let hook =
            if clone.is_some() { name!("initialize_clone") } else { name!("initialize_dup") };
        let options = clone
            .filter(|args| args.keyword("freeze").is_some_and(|it| !it.is_nil()))
            .unwrap_or_default();
        let values = [std::slice::from_ref(this), options.values].concat();
        vm.call_with(&copy, hook, Args { values: &values, block: None, ..options })?;
    }
    if let (Value::Object(from), Value::Object(to)) = (this, &copy)
        && let Some(payload) = from.0.payload.get()
    {
        to.0.payload.get_or_init(|| payload.clone());
    }
    Ok(copy)
}
