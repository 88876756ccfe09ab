//! `Set`, which keeps its members as the keys of the hash `@hash`.

use super::field;
use crate::core::collections::{block_or_enumerator, items, ordering_value};
use crate::prelude::*;

pub(super) static CLASSES: &[&NativeClass] = &[&SET, &ENUMERABLE_ADDITIONS];

pub(crate) static SET: NativeClass = NativeClass::class("Set", &OBJECT)
    .including(&[&ENUMERABLE])
    .allocator(|vm, class| with_table(vm, class, Hash::new()))
    .class_methods(&[&CLASS_METHODS])
    .methods(&[&READING, &CHANGING]);
static ENUMERABLE_ADDITIONS: NativeClass =
    NativeClass::reopen(&ENUMERABLE).methods(&[&ENUMERABLE_METHODS]);

methods! {
    static ENUMERABLE_METHODS for Value;
    "to_set" (0..) => |vm, this, args| {
        let class = args.first().cloned().unwrap_or_else(|| SET.value());
        if args.len() < 2 && args.block.is_none() && class.is_same(&vm.class_of(this).into()) && class.is_same(&SET.value()) {
            return Ok(this.clone());
        }
        let values = [std::slice::from_ref(this), args.skip(1).values].concat();
        vm.call_with(&class, name!("new"), Args { values: &values, ..args })
    },
}

methods! {
    static CLASS_METHODS for Class;
    "[]" (0..) => |vm, class, args| vm.instantiate(*class, Args::new(&[args.to_vec().into()])),
}

methods! {
    static READING for Value;
    "size" | "length" (0) => |vm, this, _| Ok(table(vm, this)?.len().into()),
    "empty?" (0) => |vm, this, _| Ok(table(vm, this)?.is_empty().into()),
    "include?" | "member?" | "===" (1) => |vm, this, args| {
        Ok(table(vm, this)?.contains(vm, &args[0])?.into())
    },
    "to_a" (0) => |vm, this, _| members(vm, this).map(Value::from),
    "each" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "each");
        table(vm, this)?.iter().try_for_each(|(member, _)| block.call1(vm, &member).map(drop))?;
        Ok(this.clone())
    },
    "join" (0..=1) => |vm, this, args| {
        let members = members(vm, this)?.into();
        vm.call(&members, name!("join"), &args)
    },
    "|" | "+" | "union" (1) => |vm, this, args| combined(vm, this, "|", &args[0]),
    "-" | "difference" (1) => |vm, this, args| combined(vm, this, "-", &args[0]),
    "&" | "intersection" (1) => |vm, this, args| intersection(vm, this, &args[0]),
    "^" (1) => |vm, this, args| {
        let other = members(vm, &args[0]).and_then(|members| like(vm, this, members))?;
        let (only_theirs, only_ours) =
            (combined(vm, &other, "-", this)?, combined(vm, this, "-", &other)?);
        match vm.has(Change::CoreSet) {
            true => combined(vm, &only_ours, "|", &only_theirs),
            false => combined(vm, &only_theirs, "|", &only_ours),
        }
    },
    "intersect?" (1) => |vm, this, args| Ok((!is_disjoint(vm, this, &args[0])?).into()),
    "disjoint?" (1) => |vm, this, args| Ok(is_disjoint(vm, this, &args[0])?.into()),
    "subset?" | "<=" (1) => |vm, this, args| compare_tables(vm, this, "<=", &args[0]),
    "proper_subset?" | "<" (1) => |vm, this, args| compare_tables(vm, this, "<", &args[0]),
    "superset?" | ">=" (1) => |vm, this, args| compare_tables(vm, this, ">=", &args[0]),
    "proper_superset?" | ">" (1) => |vm, this, args| compare_tables(vm, this, ">", &args[0]),
    "==" | "eql?" (1) => |vm, this, args| {
        if vm.is_a(&args[0], &SET) {
            compare_tables(vm, this, "==", &args[0])
        } else {
            Ok(false.into())
        }
    },
    "<=>" (1) => |vm, this, args| {
        if !vm.is_a(&args[0], &SET) {
            return Ok(Value::Nil);
        }
        let order = table(vm, this)?.len().cmp(&table(vm, &args[0])?.len());
        let are_nested =
            compare_tables(vm, this, if order.is_gt() { ">" } else { "<=" }, &args[0])?.is_truthy();
        Ok(ordering_value(are_nested.then_some(order)))
    },
    "hash" (0) => |vm, this, _| {
        let table = table(vm, this)?.into();
        vm.call(&table, name!("hash"), &[])
    },
    "flatten" (0) => |vm, this, _| {
        let mut flat = Vec::new();
        flatten(vm, this, &mut flat)?;
        like(vm, this, flat)
    },
    "flatten!" (0) => |vm, this, _| {
        let is_nested = members(vm, this)?.iter().any(|member| vm.is_a(member, &SET));
        let mut flat = Vec::new();
        flatten(vm, this, &mut flat)?;
        if is_nested { replace(vm, this, flat) } else { Ok(Value::Nil) }
    },
    "classify" (0) => |vm, this, args| {
        block_or_enumerator!(vm, this, args, "classify");
        let groups =
            vm.call_with(this, name!("group_by"), args).and_then(|groups| vm.to_hash(&groups))?;
        for (key, group) in groups.iter() {
            let set = members(vm, &group).and_then(|group| like(vm, this, group))?;
            groups.insert(vm, key, set)?;
        }
        Ok(groups.into())
    },
    "inspect" | "to_s" (0) => |vm, this, _| {
        let members = members(vm, this)?.into();
        let listed = vm
            .visiting("inspect", this, |vm| vm.inspect(&members))?
            .map_or("[...]".into(), |text| text.to_string());
        // A subclass keeps the older form.
        if vm.has(Change::CoreSet) && vm.class_of(this).is(&SET) {
            return Ok(format!("Set{listed}").into());
        }
        let listed = listed
            .strip_prefix('[')
            .and_then(|listed| listed.strip_suffix(']'))
            .unwrap_or_default();
        Ok(format!("#<{}: {{{listed}}}>", vm.class_name(this)).into())
    },
}

methods! {
    static CHANGING for Value;
    "initialize" (0..=1) => |vm, this, args| {
        let mut members = args.given(0).map_or(Ok(Vec::new()), |source| members(vm, source))?;
        if let Some(block) = args.block {
            members =
                members.iter().map(|member| block.call1(vm, member)).collect::<Result<_>>()?;
        }
        add(vm, this, members)
    },
    "initialize_copy" (1) => |vm, this, args| {
        let copy = table(vm, &args[0])?.copy();
        vm.set_instance_variable(this, "@hash", copy.into()).map(Value::from)
    },
    "add" | "<<" (1) => |vm, this, args| add(vm, this, [args.at(0)]),
    "add?" (1) => |vm, this, args| if_resized(vm, this, |vm| add(vm, this, [args.at(0)])),
    "merge" (0..) => |vm, this, args| {
        if !vm.has(Change::CoreSet) {
            vm.check_arity(args.len(), 1, 1)?;
        }
        for other in args.iter() {
            members(vm, other).and_then(|members| add(vm, this, members))?;
        }
        Ok(this.clone())
    },
    "delete" (1) => |vm, this, args| remove(vm, this, &args),
    "delete?" (1) => |vm, this, args| if_resized(vm, this, |vm| remove(vm, this, &args)),
    "subtract" (1) => |vm, this, args| {
        members(vm, &args[0]).and_then(|members| remove(vm, this, &members))
    },
    "clear" (0) => |vm, this, _| replace(vm, this, Vec::new()),
    "replace" (1) => |vm, this, args| {
        members(vm, &args[0]).and_then(|members| replace(vm, this, members))
    },
    "map!" | "collect!" (0) => |vm, this, args| rework(vm, this, "map", args),
    "delete_if" (0) => |vm, this, args| rework(vm, this, "reject", args),
    "keep_if" (0) => |vm, this, args| rework(vm, this, "select", args),
    "reject!" (0) => |vm, this, args| if_resized(vm, this, |vm| rework(vm, this, "reject", args)),
    "select!" | "filter!" (0) => |vm, this, args| {
        if_resized(vm, this, |vm| rework(vm, this, "select", args))
    },
}

fn with_table(vm: &mut Vm<'_>, class: Class, table: Hash) -> Result {
    let set = Value::object(class);
    vm.set_instance_variable(&set, "@hash", table.into()).map(|()| set)
}

fn table(vm: &mut Vm<'_>, set: &Value) -> Result<Hash> {
    field(vm, set, "@hash").and_then(|table| vm.to_hash(&table))
}

/// A new set of the same class as `set`.
fn like(vm: &mut Vm<'_>, set: &Value, members: Vec<Value>) -> Result {
    let new = with_table(vm, vm.class_of(set), Hash::with_capacity(members.len()))?;
    add(vm, &new, members)
}

/// The items of a set or of any other enumerable.
fn members(vm: &mut Vm<'_>, source: &Value) -> Result<Vec<Value>> {
    if vm.is_a(source, &SET) {
        let table = table(vm, source)?;
        vm.steps(table.len() / 16).map(|()| table.iter().map(|(member, _)| member).collect())
    } else if vm.responds_to(source, name!("each"))? {
        items(vm, source)
    } else if vm.responds_to(source, name!("each_entry"))? {
        Err(vm.unsupported("a set of what has only `each_entry`"))
    } else {
        Err(vm.argument_error("value must be enumerable"))
    }
}

fn table_to_change(vm: &mut Vm<'_>, set: &Value) -> Result<Hash> {
    vm.check_frozen(set).and_then(|()| table(vm, set))
}

fn add(vm: &mut Vm<'_>, set: &Value, members: impl IntoIterator<Item = Value>) -> Result {
    let table = table_to_change(vm, set)?;
    members
        .into_iter()
        .try_for_each(|member| table.insert(vm, member, true.into()))
        .map(|()| set.clone())
}

fn remove(vm: &mut Vm<'_>, set: &Value, members: &[Value]) -> Result {
    let table = table_to_change(vm, set)?;
    members.iter().try_for_each(|member| table.remove(vm, member).map(drop)).map(|()| set.clone())
}

fn replace(vm: &mut Vm<'_>, set: &Value, members: Vec<Value>) -> Result {
    table_to_change(vm, set)?.clear(vm)?;
    add(vm, set, members)
}

/// Replaces the members by what the `Enumerable` method makes of them.
fn rework(vm: &mut Vm<'_>, set: &Value, method: &str, args: Args<'_>) -> Result {
    if args.block.is_none() {
        return Err(vm.unsupported("an enumerator that changes a set"));
    }
    let result = vm.call_with(set, method, args)?;
    members(vm, &result).and_then(|members| replace(vm, set, members))
}

fn if_resized(vm: &mut Vm<'_>, set: &Value, change: impl FnOnce(&mut Vm<'_>) -> Result) -> Result {
    let before = table(vm, set)?.len();
    change(vm)?;
    Ok((table(vm, set)?.len() != before).then_some(set).into())
}

/// The set of what the `operator` of arrays gives.
fn combined(vm: &mut Vm<'_>, left: &Value, operator: &str, right: &Value) -> Result {
    let (ours, theirs) = (members(vm, left)?.into(), members(vm, right)?.into());
    let result = vm.call(&ours, operator, &[theirs])?;
    members(vm, &result).and_then(|members| like(vm, left, members))
}

/// The order is that of `other`, unless that is a larger set.
fn intersection(vm: &mut Vm<'_>, this: &Value, other: &Value) -> Result {
    if vm.is_a(other, &SET) && table(vm, other)?.len() > table(vm, this)?.len() {
        return combined(vm, this, "&", other);
    }
    let other = members(vm, other).and_then(|members| like(vm, this, members))?;
    combined(vm, &other, "&", this)
}

fn is_disjoint(vm: &mut Vm<'_>, this: &Value, other: &Value) -> Result<bool> {
    let shared = combined(vm, this, "&", other)?;
    Ok(table(vm, &shared)?.is_empty())
}

fn compare_tables(vm: &mut Vm<'_>, this: &Value, operator: &str, other: &Value) -> Result {
    if !vm.is_a(other, &SET) {
        return Err(vm.argument_error("value must be a set"));
    }
    let (ours, theirs) = (table(vm, this)?.into(), table(vm, other)?.into());
    vm.call(&ours, operator, &[theirs])
}

fn flatten(vm: &mut Vm<'_>, set: &Value, flat: &mut Vec<Value>) -> Result<()> {
    for member in members(vm, set)? {
        if !vm.is_a(&member, &SET) {
            flat.push(member);
        } else if vm.visiting("flatten", &member, |vm| flatten(vm, &member, flat))?.is_none() {
            return Err(vm.argument_error("tried to flatten recursive Set"));
        }
    }
    vm.check_length(flat.len())
}
