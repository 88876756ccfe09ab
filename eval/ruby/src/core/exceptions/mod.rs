//! Exceptions, and `raise`. An exception is a plain object with hidden instance variables.

pub(crate) mod classes;
mod system;

use self::system::{SYSTEM_CALL_ERROR_METHODS, SYSTEM_EXIT_METHODS};
use bunraku_primitives::allowance;

use crate::prelude::*;
use crate::{Location, Stream};

static ERRNO: NativeClass = NativeClass::module("Errno");
static EXCEPTION_CLASS: NativeClass =
    NativeClass::reopen(&EXCEPTION).class_methods(&[&EXCEPTION_CLASS_METHODS]);
static RAISING_KERNEL: NativeClass = NativeClass::reopen(&KERNEL).functions(&[&RAISING]);

pub(super) static CLASSES: &[&NativeClass] = &[&ERRNO, &EXCEPTION_CLASS, &RAISING_KERNEL];

/// Where an exception was raised, innermost first.
struct Origin(Vec<Line>);

struct Line {
    location: Location,
    is_block: bool,
    method: Option<Name>,
}

impl Origin {
    fn here(vm: &Vm<'_>) -> Origin {
        let lines = vm.heap.0.stack.frames().map(|frame| {
            allowance::spend(size_of::<Line>());
            let (is_block, method) = frame.label();
            Line { location: frame.location(), is_block, method }
        });
        Origin(lines.collect())
    }

    fn to_backtrace(&self, vm: &Vm<'_>) -> Vec<Value> {
        let text = |Line { location, is_block, method }: &Line| {
            let prefix = if *is_block { "block in " } else { "" };
            let label = vm.quote(format_args!("{prefix}{}", method.map_or("<main>", Name::as_str)));
            format!("{location}:in {label}").into()
        };
        self.0.iter().map(text).collect()
    }
}

fn hidden(exception: &Value, name: &str) -> Value {
    exception.header().and_then(|header| header.variable(Name::new(name))).unwrap_or_default()
}

fn set_hidden(vm: &Vm<'_>, exception: &Value, name: &str, value: Value) {
    if let Some(header) = exception.header() {
        header.set_variable(vm.heap, Name::new(name), value);
    }
}

impl Vm<'_> {
    /// Gives an exception its backtrace and cause, unless it was raised before.
    pub(crate) fn note_origin(&self, exception: &Value) {
        if hidden(exception, "origin").is_nil() {
            set_hidden(self, exception, "origin", Value::native(&OBJECT, Origin::here(self)));
            let cause = self.global(name!("$!"));
            if !cause.is_nil() && !cause.is_same(exception) {
                set_hidden(self, exception, "cause", cause);
            }
        }
    }

    /// Ruby's `message`, or the name of the class if that fails.
    pub fn exception_message(&mut self, exception: &Value) -> String {
        let message =
            self.call(exception, name!("message"), &[]).and_then(|message| self.to_s(&message));
        message.map_or_else(|_| self.class_name(exception), |message| message.to_string())
    }

    /// The lines that were running when `exception` was raised, innermost first.
    pub fn exception_locations(&self, exception: &Value) -> Vec<Location> {
        let origin = hidden(exception, "origin");
        origin
            .payload()
            .map_or_else(Vec::new, |Origin(lines)| lines.iter().map(|line| line.location).collect())
    }
}

methods! {
    static EXCEPTION_CLASS_METHODS for Class;
    "exception" (0..) => |vm, this, args| vm.call_with(&(*this).into(), name!("new"), args),
}

methods! {
    static EXCEPTION_METHODS for Value;
    "initialize" (0..) => initialize,
    "to_s" (0) => |vm, this, _| match hidden(this, "message") {
        Value::Nil => Ok(vm.class_name(this).into()),
        message => vm.to_s(&message).map(Value::from),
    },
    "message" (0) => |vm, this, _| vm.to_s(this).map(Value::from),
    "detailed_message" (0..=1) => |vm, this, args| {
        if args.keyword("highlight").is_some_and(Value::into_truth) {
            return Err(vm.unsupported("highlighting a message"));
        }
        let (class, message) = (vm.class_name(this), vm.exception_message(this));
        let (first, rest) = message.split_at(message.find('\n').unwrap_or(message.len()));
        Ok(match first {
            _ if message.is_empty() && vm.class_of(this).is(&RUNTIME_ERROR) => "unhandled exception".into(),
            _ if message.is_empty() => class.into(),
            _ if class.starts_with('#') => message.into(),
            _ => format!("{first} ({class}){rest}").into(),
        })
    },
    "inspect" (0) => |vm, this, _| {
        let (class, message) = (vm.class_name(this), vm.to_s(this)?);
        if vm.has(Change::QuotedLongMessages) && message.bytes().contains(&b'\n') {
            return Ok(format!("#<{class}:{}>", vm.inspect(&message.into())?).into());
        }
        Ok(if message.is_empty() { class } else { format!("#<{class}: {message}>") }.into())
    },
    "exception" (0..=1) => |vm, this, args| {
        let Some(message) = args.first() else { return Ok(this.clone()) };
        let copy = vm.call(this, name!("clone"), &[])?;
        set_hidden(vm, &copy, "message", message.clone());
        Ok(copy)
    },
    "backtrace" (0) => |vm, this, _| {
        let lines = backtrace(vm, this);
        set_hidden(vm, this, "backtrace", lines.clone());
        Ok(lines)
    },
    "set_backtrace" (1) => |vm, this, args| {
        let lines = match &args[0] {
            Value::Nil => Value::Nil,
            line @ Value::Str(_) => vec![line.clone()].into(),
            Value::Array(lines) if lines.iter().all(|it| matches!(it, Value::Str(_))) => args.at(0),
            _ => return Err(vm.type_error("backtrace must be Array of String")),
        };
        set_hidden(vm, this, "backtrace", lines.clone());
        Ok(lines)
    },
    "cause" (0) => |_, this, _| Ok(hidden(this, "cause")),
    "==" (1) => |vm, this, args| {
        let is_alike = vm.class_of(this) == vm.class_of(&args[0])
            && vm.exception_message(this) == vm.exception_message(&args[0]);
        Ok((is_alike && vm.equal(&backtrace(vm, this), &backtrace(vm, &args[0]))?).into())
    },
}

fn initialize(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    set_hidden(vm, this, "message", args.at(0));
    Ok(Value::Nil)
}

/// `initialize` for the classes that take `receiver:` and `key:`.
fn initialize_with_details(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    for detail in ["receiver", "key"] {
        if let Some(value) = args.keyword(detail) {
            set_hidden(vm, this, detail, value);
        }
    }
    set_hidden(vm, this, "is_initialized", true.into());
    set_hidden(vm, this, "name", args.positional().at(1));
    initialize(vm, this, args.positional())
}

/// The `key` or `receiver` of an exception. The evaluator's own do not all have them.
fn detail(vm: &mut Vm<'_>, exception: &Value, name: &str) -> Result {
    vm.instance_variable(exception, name)?.ok_or_else(|| {
        match hidden(exception, "is_initialized") {
            Value::Nil => {
                vm.unsupported(format!("the {name} of this {}", vm.class_name(exception)))
            }
            _ => vm.argument_error(format!("no {name} is available")),
        }
    })
}

fn backtrace(vm: &Vm<'_>, exception: &Value) -> Value {
    match hidden(exception, "backtrace") {
        Value::Nil => hidden(exception, "origin")
            .payload()
            .map(|origin: &Origin| origin.to_backtrace(vm))
            .into(),
        lines => lines,
    }
}

methods! {
    static KEY_ERROR_METHODS for Value;
    "initialize" (0..=2) => initialize_with_details,
    "key" (0) => |vm, this, _| detail(vm, this, "key"),
    "receiver" (0) => |vm, this, _| detail(vm, this, "receiver"),
}

methods! {
    static NAME_ERROR_METHODS for Value;
    "initialize" (0..) => initialize_with_details,
    "name" (0) => |_, this, _| Ok(hidden(this, "name")),
    "receiver" (0) => |vm, this, _| detail(vm, this, "receiver"),
}

methods! {
    static FROZEN_ERROR_METHODS for Value;
    "initialize" (0..=2) => initialize_with_details,
    "receiver" (0) => |vm, this, _| detail(vm, this, "receiver"),
}

methods! {
    static STOP_ITERATION_METHODS for Value;
    "result" (0) => |_, this, _| Ok(hidden(this, "result")),
}

methods! {
    static LOAD_ERROR_METHODS for Value;
    "path" (0) => |_, this, _| Ok(hidden(this, "path")),
}

methods! {
    static UNCAUGHT_THROW_METHODS for Value;
    "tag" (0) => |_, this, _| Ok(hidden(this, "tag")),
    "value" (0) => |_, this, _| Ok(hidden(this, "value")),
}

methods! {
    static RAISING for Value;
    "raise" | "fail" (0..=4) => raise,
    "exit" (0..=1) => |vm, _, args| {
        let status = match args.at(0) {
            Value::Nil | Value::True => Value::Int(0),
            Value::False => Value::Int(1),
            status => status,
        };
        Err(vm.error_with(&SYSTEM_EXIT, "exit", &[("status", status)]))
    },
    "abort" (0..=1) => |vm, _, args| {
        let message = args.first().map(|message| vm.to_text(message)).transpose()?;
        message.iter().for_each(|message| {
            vm.embedder().print(Stream::Error, format!("{message}\n").as_bytes())
        });
        Err(vm.error_with(
            &SYSTEM_EXIT,
            message.unwrap_or_else(|| "exit".to_owned()),
            &[("status", 1.into())],
        ))
    },
}

fn raise(vm: &mut Vm<'_>, _: &Value, mut args: Args<'_>) -> Result {
    let cause = args.keyword("cause");
    if cause.is_some() && args.keywords().is_some_and(|keywords| keywords.len() == 1) {
        args = args.positional();
    }
    match &cause {
        Some(_) if args.is_empty() => {
            return Err(vm.argument_error("only cause is given with no arguments"));
        }
        Some(cause) if !cause.is_nil() && !vm.is_a(cause, &EXCEPTION) => {
            return Err(vm.type_error("exception object expected"));
        }
        _ => {}
    }
    let exception = match args.values {
        [] if vm.global(name!("$!")).is_nil() => {
            return Err(vm.runtime_error(""));
        }
        [] => vm.global(name!("$!")),
        [Value::Str(_)] => vm.instantiate(&RUNTIME_ERROR, args)?,
        [source, rest @ ..] if vm.responds_to(source, name!("exception"))? => {
            let message = Args {
                values: &rest[..rest.len().min(1)],
                has_keywords: args.has_keywords && rest.len() == 1,
                block: None,
            };
            vm.call_with(source, name!("exception"), message)?
        }
        _ => return Err(vm.type_error("exception class/object expected")),
    };
    if !vm.is_a(&exception, &EXCEPTION) {
        return Err(vm.type_error("exception object expected"));
    }
    if let Some(lines) = args.get(2) {
        vm.call(&exception, name!("set_backtrace"), std::slice::from_ref(lines))?;
    }
    let cause = cause.filter(|cause| !cause.is_same(&exception));
    let mut causes = std::iter::successors(cause.clone(), |cause| {
        Some(hidden(cause, "cause")).filter(Value::is_truthy)
    });
    if causes.any(|earlier| earlier.is_same(&exception)) {
        return Err(vm.argument_error("circular causes"));
    }
    let error = vm.raise(exception.clone());
    if let Some(cause) = cause {
        set_hidden(vm, &exception, "cause", cause);
    }
    Err(error)
}
