//! `Gem::Version`, `Gem::Requirement` and `Gem::Dependency`. No gem is installed.

mod version;

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use version::{Constraint, Segment, Version};

use crate::core::collections::{hash_value, ordering_value};
use crate::prelude::*;

pub(super) static CLASSES: &[&NativeClass] =
    &[&GEM, &VERSION, &REQUIREMENT, &BAD_REQUIREMENT, &DEPENDENCY, &GEM_LOAD_ERROR];

static GEM: NativeClass = NativeClass::module("Gem").class_methods(&[&GEM_METHODS]).incomplete();
static GEM_LOAD_ERROR: NativeClass = NativeClass::class("Gem::LoadError", &LOAD_ERROR);
static VERSION: NativeClass = NativeClass::class("Gem::Version", &OBJECT)
    .including(&[&COMPARABLE])
    .class_methods(&[&CREATING, &VERSION_CLASS_METHODS])
    .methods(&[&VERSION_METHODS])
    .lacking("approximate_recommendation VERSION_PATTERN ANCHORED_VERSION_PATTERN");
static REQUIREMENT: NativeClass = NativeClass::class("Gem::Requirement", &OBJECT)
    .class_methods(&[&CREATING, &REQUIREMENT_CLASS_METHODS])
    .methods(&[&REQUIREMENT_METHODS])
    .lacking("concat exact? none? prerelease? specific? .parse PATTERN OPS");
static BAD_REQUIREMENT: NativeClass =
    NativeClass::class("Gem::Requirement::BadRequirementError", &ARGUMENT_ERROR);
static DEPENDENCY: NativeClass =
    NativeClass::class("Gem::Dependency", &OBJECT).methods(&[&DEPENDENCY_METHODS]).incomplete();

methods! {
    static GEM_METHODS for Value;
    "win_platform?" | "java_platform?" (0) => |_, _, _| Ok(false.into()),
}

methods! {
    static CREATING for Class;
    "create" (1) => |vm, class, args| match &args[0] {
        ready if vm.is_a(ready, *class) || (ready.is_nil() && class.is(&VERSION)) => {
            Ok(ready.clone())
        }
        _ => vm.instantiate(*class, args),
    },
}

methods! {
    static VERSION_CLASS_METHODS for Value;
    "correct?" (1) => |vm, _, args| Ok(Version::parse(&vm.to_s(&args[0])?.text()).is_some().into()),
}

methods! {
    static VERSION_METHODS for Value;
    "initialize" (1) => |vm, this, args| {
        this.set_payload(parse_version(vm, &args[0])?);
        Ok(Value::Nil)
    },
    "to_s" | "version" (0) => |vm, this, _| Ok(version(vm, this)?.text.as_str().into()),
    "inspect" (0) => |vm, this, _| {
        Ok(format!("#<Gem::Version {:?}>", version(vm, this)?.text).into())
    },
    "segments" (0) => |vm, this, _| Ok(listed(version(vm, this)?.segments())),
    "canonical_segments" (0) => |vm, this, _| Ok(listed(version(vm, this)?.canonical_segments())),
    "prerelease?" (0) => |vm, this, _| Ok(version(vm, this)?.is_prerelease().into()),
    "release" (0) => |vm, this, _| Ok(Value::native(&VERSION, version(vm, this)?.release())),
    "bump" (0) => |vm, this, _| Ok(Value::native(&VERSION, version(vm, this)?.bump())),
    "<=>" (1) => |vm, this, args| {
        let other = match &args[0] {
            Value::Str(text) => Version::parse(&text.text()),
            other => other.payload::<Version>().cloned(),
        };
        let ours = version(vm, this)?;
        Ok(ordering_value(other.map(|other| ours.compare(&other))))
    },
    "eql?" (1) => |vm, this, args| {
        let ours = version(vm, this)?;
        Ok(args[0].payload::<Version>().is_some_and(|other| other.text == ours.text).into())
    },
    "hash" (0) => |vm, this, _| {
        Ok(hash_value(FxBuildHasher.hash_one(version(vm, this)?.canonical_segments())))
    },
}

methods! {
    static REQUIREMENT_CLASS_METHODS for Class;
    "default" (0) => |vm, class, args| vm.instantiate(*class, args),
}

methods! {
    static REQUIREMENT_METHODS for Value;
    "initialize" (0..) => |vm, this, args| {
        this.set_payload(parse_constraints(vm, &args)?);
        Ok(Value::Nil)
    },
    "satisfied_by?" | "===" | "=~" (1) => |vm, this, args| {
        let Some(version) = args[0].payload::<Version>() else {
            let shown = vm.show(&args[0]);
            return Err(vm.argument_error(format!("Need a Gem::Version: {shown}")));
        };
        Ok(constraints(vm, this)?.iter().all(|constraint| constraint.admits(version)).into())
    },
    "requirements" (0) => |vm, this, _| {
        let pair =
            |it: &Constraint| Value::pair(it.operator, Value::native(&VERSION, it.version.clone()));
        Ok(constraints(vm, this)?.iter().map(pair).collect())
    },
    "as_list" (0) => |vm, this, _| Ok(texts(vm, this)?.into_iter().collect()),
    "to_s" (0) => |vm, this, _| Ok(texts(vm, this)?.join(", ").into()),
    "==" (1) => |vm, this, args| {
        Ok((vm.is_a(&args[0], &REQUIREMENT) && texts(vm, this)? == texts(vm, &args[0])?).into())
    },
}

methods! {
    static DEPENDENCY_METHODS for Value;
    "initialize" (1..) => |vm, this, args| {
        this.set_payload(parse_constraints(vm, &args[1..])?);
        vm.set_instance_variable(this, "@name", args.at(0)).map(Value::from)
    },
    "match?" (2) => |vm, this, args| {
        let (name, version) = (super::field(vm, this, "@name")?, parse_version(vm, &args[1])?);
        let constraints = constraints(vm, this)?;
        let admits_prereleases =
            constraints.iter().any(|constraint| constraint.version.is_prerelease());
        let is_admitted = constraints.iter().all(|constraint| constraint.admits(&version));
        Ok((vm.case_equal(&name, &args[0])?
            && is_admitted
            && (admits_prereleases || !version.is_prerelease()))
        .into())
    },
}

fn version<'v>(vm: &mut Vm<'_>, this: &'v Value) -> Result<&'v Version> {
    vm.payload(this)
}

fn constraints<'v>(vm: &mut Vm<'_>, this: &'v Value) -> Result<&'v Vec<Constraint>> {
    vm.payload(this)
}

fn texts(vm: &mut Vm<'_>, this: &Value) -> Result<Vec<String>> {
    Ok(constraints(vm, this)?
        .iter()
        .map(|it| format!("{} {}", it.operator, it.version.text))
        .collect())
}

fn listed(segments: Vec<Segment>) -> Value {
    let value = |segment| match segment {
        Segment::Letters(letters) => Value::from(letters),
        Segment::Number(number) => number.into(),
    };
    segments.into_iter().map(value).collect()
}

fn parse_version(vm: &mut Vm<'_>, value: &Value) -> Result<Version> {
    let text = vm.to_s(value)?.to_string();
    Version::parse(&text)
        .ok_or_else(|| vm.argument_error(format!("Malformed version number string {text}")))
}

fn parse_constraints(vm: &mut Vm<'_>, values: &[Value]) -> Result<Vec<Constraint>> {
    let flat = vm.call(&values.to_vec().into(), name!("flatten"), &[])?;
    let mut values: Vec<_> = vm.to_ary(&flat)?.iter().filter(|value| !value.is_nil()).collect();
    if values.is_empty() {
        values.push(">= 0".into());
    }
    let parse = |value: &Value| {
        Constraint::parse(&vm.to_s(value)?.text()).ok_or_else(|| {
            let shown = vm.show(value);
            vm.error(&BAD_REQUIREMENT, format!("Illformed requirement [{shown}]"))
        })
    };
    values.iter().map(parse).collect()
}
