//! Proc.

use super::blank_binding;
use super::method::Reflected;
use crate::prelude::*;
use crate::program::tree::{Body, Slot, Target};
use crate::value::ProcBody;

methods! {
    pub(super) static OF_PROC for Value;
    "new" (0..) => |vm, this, args| {
        if !this.is_same(&PROC.value()) {
            return Err(vm.unsupported("a subclass of `Proc`"));
        }
        vm.check_arity(args.len(), 0, 0).and_then(|()| given_block(vm, this, args))
    },
}

methods! {
    pub(super) static METHODS for Proc;
    "call" | "yield" | "[]" | "===" (0..) => |vm, this, args| vm.call_proc(this, args),
    "to_proc" (0) => |_, this, _| Ok(this.into()),
    "lambda?" (0) => |_, this, _| Ok(this.is_lambda().into()),
    "arity" (0) => |_, this, _| Ok(this.arity().into()),
    "parameters" (0..=1) => |vm, this, args| {
        let others = if vm.has(Change::WiderReflection) { args.positional() } else { args };
        vm.check_arity(others.len(), 0, 0)?;
        let wanted = args.keyword("lambda").filter(|wanted| !wanted.is_nil());
        let is_strict = wanted.map_or(this.is_lambda(), Value::into_truth);
        Ok(describe_parameters(vm, code_of(this), this.arity(), is_strict))
    },
    "source_location" (0) => |vm, this, _| match this.0.body {
        ProcBody::Native { .. } => Err(vm.unsupported("the place of a proc that is made of another")),
        _ => Ok(source_location(code_of(this))),
    },
    "==" | "eql?" (1) => |_, this, args| {
        let Value::Proc(other) = &args[0] else { return Ok(false.into()) };
        let same_code = match (&this.0.body, &other.0.body) {
            (ProcBody::Code(a), ProcBody::Code(b)) => {
                std::rc::Rc::ptr_eq(&a.frame, &b.frame) && a.body == b.body
            }
            (ProcBody::Symbol(a), ProcBody::Symbol(b)) => a == b,
            _ => this.identity() == other.identity(),
        };
        Ok((same_code && this.is_lambda() == other.is_lambda()).into())
    },
    "binding" (0) => |vm, this, _| match &this.0.body {
        ProcBody::Code(closure) => Ok(blank_binding(closure.frame.clone())),
        _ => Err(vm.argument_error("Can't create Binding from C level Proc")),
    },
    "inspect" | "to_s" (0) => |vm, this, _| {
        let place = match (code_of(this), &this.0.body) {
            (Some((file, body)), _) => format!(" {file}:{}", body.line),
            (_, ProcBody::Symbol(name)) => format!("(&:{name})"),
            _ => String::new(),
        };
        let kind = if this.is_lambda() { " (lambda)" } else { "" };
        let text = format!("{}{place}{kind}>", vm.default_to_s(&this.into()).trim_end_matches('>'));
        Ok(Str::new(text.into_bytes(), Encoding::Binary).into())
    },
}

methods! {
    /// Procs and methods have these alike.
    pub(super) static COMPOSING for Value;
    ">>" (1) => |vm, this, args| compose(vm, this.clone(), args.at(0)),
    "<<" (1) => |vm, this, args| compose(vm, args.at(0), this.clone()),
    "curry" (0..=1) => |vm, this, args| {
        let proc = vm.to_proc(this)?;
        let least =
            if proc.arity() < 0 { -proc.arity() - 1 } else { proc.arity() }.unsigned_abs() as usize;
        let count = args
            .given(0)
            .map_or(Ok(least), |count| vm.to_int(count).map(|count| count.max(0) as usize))?;
        if proc.is_lambda() {
            let code = this.payload().map_or_else(|| code_of(&proc), Reflected::code);
            let unknown = if proc.arity() < 0 { usize::MAX } else { least };
            let most = code.map_or(unknown, |(_, body)| body.parameters.bounds().1);
            vm.check_arity(count, least, most)?;
        }
        Ok(curry(proc, count, Vec::new()))
    },
}

pub(super) fn given_block(vm: &mut Vm<'_>, _: &Value, args: Args<'_>) -> Result {
    args.block
        .map(Value::from)
        .ok_or_else(|| vm.argument_error("tried to create Proc object without a block"))
}

fn compose(vm: &mut Vm<'_>, first: Value, second: Value) -> Result {
    if !vm.responds_to(&first, name!("call"))? || !vm.responds_to(&second, name!("call"))? {
        return Err(vm.type_error("callable object is expected"));
    }
    let is_lambda = !matches!(&first, Value::Proc(first) if !first.is_lambda());
    let both = move |vm: &mut Vm<'_>, args: Args<'_>| {
        let between = vm.call_with(&first, name!("call"), args)?;
        vm.call(&second, name!("call"), &[between])
    };
    Ok(Proc::of(|| Proc::native(-1, both).0.body.clone(), is_lambda).into())
}

fn curry(proc: Proc, count: usize, earlier: Vec<Value>) -> Value {
    let is_lambda = proc.is_lambda();
    let next = Proc::native(-1, move |vm, args| {
        let given = [&earlier, args.values].concat();
        if given.len() < count {
            Ok(curry(proc.clone(), count, given))
        } else {
            proc.call(vm, &given)
        }
    });
    Proc::of(|| next.0.body.clone(), is_lambda).into()
}

/// The file and code of a proc that is written in Ruby.
pub(super) fn code_of(proc: &Proc) -> Option<(Name, &Body)> {
    if let ProcBody::Code(closure) = &proc.0.body {
        Some((closure.frame.scope.program.file, closure.body()))
    } else {
        None
    }
}

pub(super) fn source_location(code: Option<(Name, &Body)>) -> Value {
    code.map(|(file, body)| Value::pair(file.as_str(), body.line)).into()
}

/// Ruby's `parameters`. Without code they follow from the `arity`.
pub(super) fn describe_parameters(
    vm: &Vm<'_>,
    code: Option<(Name, &Body)>,
    arity: i32,
    is_strict: bool,
) -> Value {
    let required = if is_strict { "req" } else { "opt" };
    let unnamed = |kind| Value::from(vec![Value::symbol(kind)]);
    let Some((_, Body { locals, parameters, .. })) = code else {
        let count = if arity < 0 { -arity - 1 } else { arity };
        return (0..count)
            .map(|_| unnamed(required))
            .chain((arity < 0).then(|| unnamed("rest")))
            .collect();
    };
    // `...` has its signs in every version.
    let shows_signs = vm.has(Change::NamelessSplats)
        || ["*", "**", "&"].iter().all(|sign| locals.iter().any(|local| **local == **sign));
    let named = |kind, slot: &Slot| match locals.get(slot.index as usize) {
        Some(name) if !name.starts_with('%') && (shows_signs || !name.starts_with('*')) => {
            Value::pair(Value::symbol(kind), *name)
        }
        _ => unnamed(kind),
    };
    let positional = |target: &Target| {
        if let Target::Local(slot) = target { named(required, slot) } else { unnamed(required) }
    };
    let keywords = |kind, has_default| {
        let chosen = parameters
            .keywords
            .iter()
            .filter(move |(_, _, default)| default.is_some() == has_default);
        chosen.map(move |(_, slot, _)| named(kind, slot))
    };
    (parameters.required.iter().map(positional))
        .chain(parameters.optional.iter().map(|(slot, _)| named("opt", slot)))
        .chain(parameters.rest.iter().map(|slot| named("rest", slot)))
        .chain(parameters.trailing.iter().map(positional))
        .chain(keywords("keyreq", false))
        .chain(keywords("key", true))
        .chain(parameters.keyword_rest.iter().map(|slot| named("keyrest", slot)))
        .chain(parameters.refuses_keywords.then(|| unnamed("nokey")))
        .chain(parameters.block.iter().map(|slot| named("block", slot)))
        .collect()
}
