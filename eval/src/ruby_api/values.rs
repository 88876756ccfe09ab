//! The Ruby classes of Puppet's rich values: `Sensitive`, `Binary`, times and versions.
//!
//! Apart from `Sensitive`, an instance holds the Puppet value itself, and its methods are
//! Puppet's own operations.

use std::hash::BuildHasher;

use bunraku_model::value::{SemVer, SemVerRange, Timestamp};
use bunraku_model::{Type, Value, name};
use bunraku_ruby::classes::{ARGUMENT_ERROR, COMPARABLE, NUMERIC, OBJECT};
use bunraku_ruby::native::NativeClass;
use bunraku_ruby::{Args, Encoding, Str, Vm, methods};

use super::bridge::Bridge;
use super::{Raising, Ruby, pops, util};

pub(super) static SENSITIVE: NativeClass =
    NativeClass::class("Puppet::Pops::Types::PSensitiveType::Sensitive", &OBJECT)
        .methods(&[&SENSITIVE_METHODS]);
static BINARY: NativeClass =
    NativeClass::class("Puppet::Pops::Types::PBinaryType::Binary", &OBJECT)
        .methods(&[&VALUE_METHODS.methods, &BINARY_METHODS.methods])
        .class_methods(&[&BINARY_CLASS_METHODS.methods]);
static TIME: NativeClass = NativeClass::module("Puppet::Pops::Time").incomplete();
static TIME_DATA: NativeClass = NativeClass::class("Puppet::Pops::Time::TimeData", &NUMERIC)
    .methods(&[&VALUE_METHODS.methods, &TIME_METHODS.methods])
    .incomplete();
static TIMESPAN: NativeClass =
    NativeClass::class("Puppet::Pops::Time::Timespan", &TIME_DATA).incomplete();
static TIMESTAMP: NativeClass = NativeClass::class("Puppet::Pops::Time::Timestamp", &TIME_DATA)
    .class_methods(&[&TIMESTAMP_CLASS_METHODS.methods])
    .incomplete();
static SEMANTIC: NativeClass = NativeClass::module("SemanticPuppet").incomplete();
static VERSION: NativeClass = NativeClass::class("SemanticPuppet::Version", &OBJECT)
    .including(&[&COMPARABLE])
    .methods(&[&VALUE_METHODS.methods, &VERSION_METHODS])
    .class_methods(&[&VERSION_CLASS_METHODS])
    .lacking(".new")
    .incomplete();
static INVALID_VERSION: NativeClass =
    NativeClass::class("SemanticPuppet::Version::ValidationFailure", &ARGUMENT_ERROR);
static RANGE: NativeClass = NativeClass::class("SemanticPuppet::VersionRange", &OBJECT)
    .methods(&[&VALUE_METHODS.methods, &RANGE_METHODS])
    .class_methods(&[&RANGE_CLASS_METHODS])
    .lacking(".new")
    .incomplete();

pub(super) static CLASSES: &[&NativeClass] = &[
    &SENSITIVE,
    &BINARY,
    &TIME,
    &TIME_DATA,
    &TIMESPAN,
    &TIMESTAMP,
    &SEMANTIC,
    &VERSION,
    &INVALID_VERSION,
    &RANGE,
];

/// The Ruby object that holds a binary, time, version, range or iterator.
pub(super) fn wrap(value: &Value) -> Ruby {
    let class = match value {
        Value::Binary(_) => &BINARY,
        Value::Timespan(_) => &TIMESPAN,
        Value::Timestamp(_) => &TIMESTAMP,
        Value::SemVer(_) => &VERSION,
        Value::SemVerRange(_) => &RANGE,
        _ => &pops::ITERATOR,
    };
    Ruby::native(class, value.clone())
}

pub(super) fn sensitive(vm: &mut Vm<'_>, secret: Ruby) -> Raising {
    let wrapper = Ruby::object(&SENSITIVE);
    vm.set_instance_variable(&wrapper, name!("@value"), secret).map(|()| wrapper)
}

fn secret(vm: &mut Vm<'_>, wrapper: &Ruby) -> Raising {
    Ok(vm.instance_variable(wrapper, name!("@value"))?.into())
}

methods! {
    static SENSITIVE_METHODS for Ruby;
    "initialize" (1) => |vm, this, args| {
        vm.set_instance_variable(this, name!("@value"), args.at(0)).map(|()| Ruby::Nil)
    },
    "unwrap" (0) => |vm, this, _| secret(vm, this),
    "to_s" (0) => |_, _, _| Ok("Sensitive [value redacted]".into()),
    "inspect" (0) => |_, _, _| Ok("#<Sensitive [value redacted]>".into()),
    "hash" (0) => |vm, this, _| {
        let secret = secret(vm, this)?;
        vm.call(&secret, "hash", &[])
    },
    "==" | "eql?" (1) => |vm, this, args| {
        let (own, other) = (secret(vm, this)?, secret(vm, &args[0])?);
        Ok((vm.is_a(&args[0], &SENSITIVE) && vm.eql(&own, &other)?).into())
    },
}

/// The receiver and the first argument as Puppet values.
pub(super) fn operands(
    bridge: &mut Bridge<'_, '_>,
    this: &Ruby,
    args: Args<'_>,
) -> Raising<(Value, Value)> {
    Ok((bridge.payload(this)?, bridge.adopt(&args[0])?))
}

bound! {
    static VALUE_METHODS;
    "to_s" | "inspect" (0) => |bridge, this, _| {
        Ok(bridge.payload::<Value>(this)?.to_string().into())
    },
    "hash" (0) => |bridge, this, _| {
        Ok(Ruby::Int(rustc_hash::FxBuildHasher.hash_one(bridge.payload::<Value>(this)?) as i64))
    },
    "eql?" (1) => |_, this, args| Ok((this.payload::<Value>() == args[0].payload()).into()),
    "==" (1) => |bridge, this, args| {
        operands(bridge, this, args).map(|(own, other)| own.equals_exactly(&other).into())
    },
    "<=>" (1) => |bridge, this, args| {
        operands(bridge, this, args)
            .map(|(own, other)| own.order(&other).ok().map(|order| order as i64).into())
    },
}

impl Bridge<'_, '_> {
    /// Calls a built-in function for a method.
    pub(super) fn builtin(&mut self, name: &str, first: Value, rest: &[Ruby]) -> Raising {
        let mut arguments = self.adopt_all(rest)?;
        arguments.insert(0, first);
        let result = self.in_puppet(|compile| {
            compile.call_function(
                compile.current_scope(),
                bunraku_model::Name::new(name),
                &mut arguments,
                None,
            )
        })?;
        self.to_ruby(&result)
    }
}

bound! {
    static BINARY_METHODS;
    "binary_buffer" (0) => |bridge, this, _| match bridge.payload(this)? {
        Value::Binary(bytes) => Ok(Str::copied(&bytes, Encoding::Binary).into()),
        _ => Ok(Ruby::Nil),
    },
    "length" (0) => |bridge, this, _| {
        bridge.payload(this).and_then(|own| bridge.builtin("length", own, &[]))
    },
    "relaxed_to_s" (0) => |bridge, this, _| {
        bridge.builtin("new", Type::STRING.into(), &[this.clone(), "%b".into()])
    },
    "urlsafe_to_s" (0) => |bridge, this, _| {
        bridge.builtin("new", Type::STRING.into(), &[this.clone(), "%u".into()])
    },
}

bound! {
    static BINARY_CLASS_METHODS;
    "from_string" (1) => |bridge, this, args| {
        if !bridge.send(&args[0], "valid_encoding?", &[])?.is_truthy() {
            return Err(bridge.error(&ARGUMENT_ERROR, "the string is invalid in its encoding"));
        }
        let text = bridge.send(&args[0], "encode", &["UTF-8".into()])?;
        bridge.send(this, "new", &[text])
    },
    "new" | "from_binary_string" (1) => |bridge, _, args| {
        Ok(wrap(&Value::Binary((*bridge.vm().to_str(&args[0])?.bytes()).into())))
    },
    "from_base64" (1) => |bridge, _, args| {
        bridge.builtin("new", Type::BINARY.into(), &[args.at(0), "%b".into()])
    },
    "from_base64_strict" (1) => |bridge, _, args| {
        bridge.builtin("new", Type::BINARY.into(), &[args.at(0), "%B".into()])
    },
    "from_base64_urlsafe" (1) => |bridge, _, args| {
        bridge.builtin("new", Type::BINARY.into(), &[args.at(0), "%u".into()])
    },
}

fn nanoseconds(bridge: &mut Bridge<'_, '_>, this: &Ruby) -> Raising<i128> {
    Ok(match bridge.payload(this)? {
        Value::Timespan(span) => span.nanos(),
        Value::Timestamp(time) => time.nanos(),
        _ => 0,
    })
}

fn arithmetic(
    bridge: &mut Bridge<'_, '_>,
    this: &Ruby,
    args: Args<'_>,
    operator: bunraku_syntax::tree::BinaryOp,
) -> Raising {
    let (own, other) = operands(bridge, this, args)?;
    let result = bridge.or_raise(
        own.arithmetic(operator, &other, &mut |_| Ok(())).map_err(bunraku_model::Diagnostic::from),
    )?;
    bridge.to_ruby(&result)
}

bound! {
    static TIME_METHODS;
    "nsecs" (0) => |bridge, this, _| {
        nanoseconds(bridge, this).and_then(|nanos| bridge.to_ruby(&nanos.into()))
    },
    "to_i" | "to_int" | "total_seconds" (0) => |bridge, this, _| {
        Ok(Ruby::Int(nanoseconds(bridge, this)?.div_euclid(1_000_000_000) as i64))
    },
    "to_f" (0) => |bridge, this, _| Ok(Ruby::from(nanoseconds(bridge, this)? as f64 / 1e9)),
    "to_time" (0) => |bridge, this, _| {
        let nanos = nanoseconds(bridge, this)?;
        let parts = [nanos.div_euclid(1_000_000_000), nanos.rem_euclid(1_000_000_000)]
            .map(|part| Ruby::Int(part as i64));
        let time = util::delegate(
            &mut bridge.vm(),
            "Time",
            "at",
            &[&parts[..], &[Ruby::symbol("nsec")]].concat(),
        )?;
        bridge.send(&time, "utc", &[])
    },
    "format" (1..=2) => |bridge, this, args| {
        bridge.payload(this).and_then(|own| bridge.builtin("strftime", own, &args))
    },
    "+" (1) => |bridge, this, args| {
        arithmetic(bridge, this, args, bunraku_syntax::tree::BinaryOp::Add)
    },
    "-" (1) => |bridge, this, args| {
        arithmetic(bridge, this, args, bunraku_syntax::tree::BinaryOp::Subtract)
    },
}

bound! {
    static TIMESTAMP_CLASS_METHODS;
    "now" (0) => |bridge, _, _| bridge.builtin("new", Type::TIMESTAMP.into(), &[]),
    "parse" (1..=3) => |bridge, _, args| bridge.builtin("new", Type::TIMESTAMP.into(), &args),
    "new" (1) => |bridge, _, args| timestamp(bridge, 0, &args[0]),
    "from_time" (1) => |bridge, _, args| {
        let (seconds, nanos) =
            (bridge.vm().call(&args[0], "to_i", &[])?, bridge.send(&args[0], "nsec", &[])?);
        let seconds = bridge.vm().to_int(&seconds)?;
        timestamp(bridge, seconds, &nanos)
    },
}

fn timestamp(bridge: &mut Bridge<'_, '_>, seconds: i64, nanos: &Ruby) -> Raising {
    let nanos = i128::from(seconds) * 1_000_000_000 + i128::from(bridge.vm().to_int(nanos)?);
    Ok(Timestamp::from_nanos(nanos).map(|time| wrap(&time.into())).into())
}

fn version(vm: &mut Vm<'_>, this: &Ruby) -> Raising<std::sync::Arc<SemVer>> {
    match this.payload() {
        Some(Value::SemVer(version)) => Ok(version.clone()),
        _ => Err(vm.conversion_error(this, "SemanticPuppet::Version")),
    }
}

methods! {
    static VERSION_METHODS for Ruby;
    "major" (0) => |vm, this, _| Ok(Ruby::Int(version(vm, this)?.numbers[0] as i64)),
    "minor" (0) => |vm, this, _| Ok(Ruby::Int(version(vm, this)?.numbers[1] as i64)),
    "patch" (0) => |vm, this, _| Ok(Ruby::Int(version(vm, this)?.numbers[2] as i64)),
    "stable?" (0) => |vm, this, _| Ok(version(vm, this)?.is_stable().into()),
}

methods! {
    static VERSION_CLASS_METHODS for Ruby;
    "valid?" (1) => |vm, _, args| Ok(vm.to_text(&args[0])?.parse::<SemVer>().is_ok().into()),
    "parse" (1) => |vm, _, args| match vm.to_text(&args[0])?.parse::<SemVer>() {
        Ok(version) => Ok(wrap(&version.into())),
        Err(error) => Err(vm.error(&INVALID_VERSION, &error.message)),
    },
}

methods! {
    static RANGE_METHODS for Ruby;
    "include?" | "cover?" | "member?" | "===" (1) => |vm, this, args| {
        let version = version(vm, &args[0])?;
        Ok(matches!(this.payload(), Some(Value::SemVerRange(range)) if range.includes(&version))
            .into())
    },
}

methods! {
    static RANGE_CLASS_METHODS for Ruby;
    "parse" (1) => |vm, _, args| match vm.to_text(&args[0])?.parse::<SemVerRange>() {
        Ok(range) => Ok(wrap(&range.into())),
        Err(error) => Err(vm.argument_error(&error.message)),
    },
}
