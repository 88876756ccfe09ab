//! Struct. Each member is a hidden instance variable.

use super::module::{run_body, writer};
use crate::core::collections::dig;
use crate::heap::{MethodBody, Visibility};
use crate::interpreter::Mode;
use crate::prelude::*;

/// What each class that `Struct.new` makes is extended with.
static MADE: NativeClass = NativeClass::module("Struct::Made").methods(&[&OF_MADE]);

/// The members of a class, which its hidden variable `layout` holds.
#[derive(Clone)]
pub(super) struct Layout {
    pub(super) members: Vec<Name>,
    takes_keywords: Option<bool>,
}

pub(super) fn layout(vm: &mut Vm<'_>, class: Class) -> Result<Layout> {
    let heap = vm.heap;
    let mut lineage = std::iter::successors(Some(class), |&class| heap.superclass(class));
    let layout = lineage.find_map(|class| heap.state(class)?.header.variable(name!("layout")));
    layout
        .as_ref()
        .and_then(Value::payload)
        .cloned()
        .ok_or_else(|| vm.type_error("uninitialized struct"))
}

pub(super) fn members(vm: &mut Vm<'_>, this: &Value) -> Result<Vec<Name>> {
    Ok(layout(vm, this.class())?.members)
}

fn entries(vm: &mut Vm<'_>, this: &Value) -> Result<Vec<(Name, Value)>> {
    members(vm, this)?
        .into_iter()
        .map(|member| Ok((member, vm.instance_variable(this, member)?.into())))
        .collect()
}

fn values(vm: &mut Vm<'_>, this: &Value) -> Result {
    Ok(entries(vm, this)?.into_iter().map(|(_, value)| value).collect())
}

pub(super) fn to_hash(vm: &mut Vm<'_>, this: &Value) -> Result {
    let entries = entries(vm, this)?;
    Hash::from_pairs(vm, entries.into_iter().map(|(member, value)| (member.into(), value)))
        .map(Value::from)
}

methods! {
    pub(super) static OF_STRUCT for Class;
    "new" (0..) => define,
}

methods! {
    static OF_MADE for Class;
    "new" | "[]" (0..) => |vm, this, args| vm.instantiate(*this, args),
    "members" (0) => |vm, this, _| Ok(layout(vm, *this)?.members.into_iter().collect()),
    "keyword_init?" (0) => |vm, this, _| {
        Ok(layout(vm, *this)?.takes_keywords.into())
    },
}

methods! {
    pub(super) static METHODS for Value;
    "initialize" (0..) => initialize,
    "size" | "length" (0) => |vm, this, _| Ok(members(vm, this)?.len().into()),
    "to_a" | "values" (0) => |vm, this, _| values(vm, this),
    "values_at" (0..) => |vm, this, args| {
        for offset in args.iter().filter(|offset| matches!(offset, Value::Int(_))) {
            member(vm, this, offset)?;
        }
        values(vm, this).and_then(|values| vm.call_with(&values, "values_at", args))
    },
    "each" (0) => |vm, this, args| each_of(vm, this, "each", values, args),
    "each_pair" (0) => |vm, this, args| each_of(vm, this, "each_pair", to_hash, args),
    "[]" (1) => |vm, this, args| {
        member(vm, this, &args[0])
            .and_then(|member| vm.instance_variable(this, member))
            .map(Value::from)
    },
    "[]=" (2) => |vm, this, args| {
        let member = member(vm, this, &args[0])?;
        vm.set_instance_variable(this, member, args.at(1)).map(|()| args.at(1))
    },
    "dig" (1..) => |vm, this, args| {
        let value = member(vm, this, &args[0])
            .map_or(Ok(None), |member| vm.instance_variable(this, member))?;
        dig(vm, value.into(), &args[1..])
    },
}

methods! {
    /// What the instances of Struct and Data have alike.
    pub(super) static COMMON for Value;
    "members" (0) => |vm, this, _| Ok(members(vm, this)?.into_iter().collect()),
    "to_h" (0) => |vm, this, args| {
        to_hash(vm, this).and_then(|hash| vm.call_with(&hash, name!("to_h"), args))
    },
    "deconstruct" (0) => |vm, this, _| values(vm, this),
    "deconstruct_keys" (1) => deconstruct_keys,
    "==" (1) => |vm, this, args| compare(vm, this, &args[0], "=="),
    "eql?" (1) => |vm, this, args| compare(vm, this, &args[0], "eql?"),
    "hash" (0) => |vm, this, _| {
        let hash = vm.visiting("hash", this, |vm| {
            let parts = Value::pair(vm.class_of(this), values(vm, this)?);
            vm.call(&parts, name!("hash"), &[])
        })?;
        Ok(hash.unwrap_or(Value::Int(0)))
    },
    "inspect" | "to_s" (0) => inspect,
}

fn define(vm: &mut Vm<'_>, this: &Class, args: Args<'_>) -> Result {
    vm.check_arity(args.len(), (!vm.has(Change::StructsTakeKeywords)).into(), usize::MAX)?;
    let class = vm.heap.new_class(*this);
    let mut names = args.positional();
    if let Some(name) = names.first().filter(|name| !matches!(name, Value::Symbol(_))) {
        if !name.is_nil() {
            let name = vm.to_text(name)?;
            vm.heap.set_constant(*this, super::constants::constant_name(vm, &name)?, class.into());
        }
        names = names.skip(1);
    }
    let takes_keywords = args
        .keyword("keyword_init")
        .filter(|setting| !setting.is_nil())
        .map(|setting| setting.is_truthy());
    for member in lay_out(vm, class, names, takes_keywords)? {
        vm.add_method(class, Name::new(&format!("{member}=")), writer(member), PUBLIC)?;
    }
    finish(vm, class, &MADE, args)
}

const PUBLIC: Mode = Mode::Visible(Visibility::Public);

/// Gives a new class its members, each with a reader, and returns them.
pub(super) fn lay_out(
    vm: &mut Vm<'_>,
    class: Class,
    names: Args<'_>,
    takes_keywords: Option<bool>,
) -> Result<Vec<Name>> {
    let members = names.iter().map(|name| vm.to_name(name)).collect::<Result<Vec<_>>>()?;
    for (position, &member) in members.iter().enumerate() {
        if members[..position].contains(&member) {
            return Err(vm.argument_error(format!("duplicate member: {member}")));
        }
        vm.add_method(class, member, MethodBody::Reader(member), PUBLIC)?;
    }
    let layout = Value::native(&OBJECT, Layout { members: members.clone(), takes_keywords });
    vm.set_instance_variable(&class.into(), name!("layout"), layout).map(|()| members)
}

/// Extends a new class with `makers`, and runs its hook and its body.
pub(super) fn finish(
    vm: &mut Vm<'_>,
    class: Class,
    makers: &'static NativeClass,
    args: Args<'_>,
) -> Result {
    vm.heap.mix_in(class.metaclass(), makers.into(), false);
    vm.call(&vm.heap.superclass(class).into(), name!("inherited"), &[class.into()])?;
    run_body(vm, &class, args).map(|_| class.into())
}

fn initialize(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    let Layout { members, takes_keywords } = layout(vm, this.class())?;
    let has_only_keywords = args.has_keywords && args.len() == 1;
    let takes_keywords =
        takes_keywords.unwrap_or(has_only_keywords && vm.has(Change::StructsTakeKeywords));
    let given: Vec<_> = match args.values {
        [Value::Hash(keywords)] if takes_keywords => keywords
            .iter()
            .map(|(key, value)| Ok((vm.to_name(&key)?, value)))
            .collect::<Result<_>>()?,
        [_, ..] if takes_keywords => return vm.check_arity(args.len(), 0, 0).map(Value::from),
        values if values.len() > members.len() => {
            return Err(vm.argument_error("struct size differs"));
        }
        _ => members.iter().enumerate().map(|(at, &member)| (member, args.at(at))).collect(),
    };
    let unknown: Vec<_> = given
        .iter()
        .filter(|(key, _)| !members.contains(key))
        .map(|(key, _)| key.as_str())
        .collect();
    if !unknown.is_empty() {
        return Err(vm.argument_error(format!("unknown keywords: {}", unknown.join(", "))));
    }
    given
        .into_iter()
        .try_for_each(|(member, value)| vm.set_instance_variable(this, member, value))
        .map(Value::from)
}

/// The member that a name or position stands for.
fn member(vm: &mut Vm<'_>, this: &Value, key: &Value) -> Result<Name> {
    let members = members(vm, this)?;
    if let Value::Symbol(_) | Value::Str(_) = key {
        let name = vm.to_name(key)?;
        return if members.contains(&name) {
            Ok(name)
        } else {
            Err(vm.name_error(format!("no member '{name}' in struct"), name))
        };
    }
    let (offset, size) = (vm.to_int(key)?, members.len());
    let position = usize::try_from(if offset < 0 { offset + size as i64 } else { offset }).ok();
    position.and_then(|position| members.get(position).copied()).ok_or_else(|| {
        let fault = if offset < 0 { "small" } else { "large" };
        vm.error(&INDEX_ERROR, format!("offset {offset} too {fault} for struct(size:{size})"))
    })
}

fn each_of(
    vm: &mut Vm<'_>,
    this: &Value,
    method: &str,
    view: fn(&mut Vm<'_>, &Value) -> Result,
    args: Args<'_>,
) -> Result {
    if args.block.is_none() {
        return vm.enumerator(this, method, args);
    }
    let view = view(vm, this)?;
    vm.call_with(&view, name!("each"), args).map(|_| this.clone())
}

fn compare(vm: &mut Vm<'_>, this: &Value, other: &Value, method: &'static str) -> Result {
    if vm.class_of(this) != vm.class_of(other) {
        return Ok(false.into());
    }
    let (ours, theirs) = (values(vm, this)?, values(vm, other)?);
    Ok(vm
        .visiting_pair(method, this, other, |vm| vm.call(&ours, method, &[theirs]))?
        .unwrap_or(Value::True))
}

fn inspect(vm: &mut Vm<'_>, this: &Value, _: Args<'_>) -> Result {
    let name = vm.heap.name_of(vm.class_of(this)).filter(|name| !name.starts_with('#'));
    let fields = vm.visiting("inspect", this, |vm| {
        let fields = entries(vm, this)?
            .into_iter()
            .map(|(member, value)| Ok(format!("{member}={}", vm.inspect(&value)?)));
        fields.collect::<Result<Vec<_>>>()
    })?;
    let kind = if vm.is_a(this, &super::DATA) { "data" } else { "struct" };
    Ok(match (name, fields) {
        (Some(name), Some(fields)) if fields.is_empty() && kind == "data" => {
            format!("#<data {name}>")
        }
        (Some(name), Some(fields)) => format!("#<{kind} {name} {}>", fields.join(", ")),
        (None, Some(fields)) => format!("#<{kind} {}>", fields.join(", ")),
        (_, None) => format!("#<{kind} {}:...>", vm.class_name(this)),
    }
    .into())
}

fn deconstruct_keys(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    let keys = match &args[0] {
        Value::Nil => return to_hash(vm, this),
        Value::Array(keys) if keys.len() > members(vm, this)?.len() => Vec::new(),
        Value::Array(keys) => keys.to_vec(),
        other => {
            return Err(vm.type_error(format!(
                "wrong argument type {} (expected Array or nil)",
                vm.class_name(other)
            )));
        }
    };
    let found = Hash::new();
    for key in keys {
        let value = match member(vm, this, &key) {
            Err(error) if !vm.is_error(&error, &TYPE_ERROR) && error.exception().is_some() => break,
            member => vm.instance_variable(this, member?)?,
        };
        found.insert(vm, key, value.into())?;
    }
    Ok(found.into())
}
