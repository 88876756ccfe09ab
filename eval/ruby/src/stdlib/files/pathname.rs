//! `Pathname`, which mostly hands its path to `File` and `Dir`.

use super::folders::{DIR, children};
use super::{FILE, names, path_of};
use crate::core::collections::{block_or_enumerator, ordering_value};
use crate::prelude::*;

pub(super) static PATHNAME: NativeClass = NativeClass::class("Pathname", &OBJECT)
    .class_methods(&[&CLASS_METHODS])
    .methods(&[&NAMING, &READING]);
pub(super) static KERNEL_ADDITIONS: NativeClass =
    NativeClass::reopen(&KERNEL).functions(&[&KERNEL_FUNCTIONS]);

/// The payload.
struct Path(String);

methods! {
    static KERNEL_FUNCTIONS for Value;
    "Pathname" (1) => |vm, _, args| match vm.class_of(&args[0]).is(&PATHNAME) {
        true => Ok(args.at(0)),
        false => path_of(vm, &args[0]).map(pathname),
    },
}

methods! {
    static CLASS_METHODS for Value;
    "pwd" | "getwd" (0) => |vm, _, _| {
        vm.call(&DIR.value(), name!("pwd"), &[]).and_then(|path| wrap(vm, &path))
    },
    "glob" (1..=3) => |vm, _, args| {
        let found = vm.call_with(&DIR.value(), name!("glob"), args.with_block(None))?;
        wrap(vm, &found).and_then(|found| deliver(vm, found, args))
    },
}

methods! {
    static NAMING for Value;
    "initialize" (1) => |vm, this, args| {
        this.set_payload(Path(path_of(vm, &args[0])?));
        Ok(Value::Nil)
    },
    "to_s" | "to_path" (0) => |vm, this, _| path(vm, this).map(Value::from),
    "inspect" (0) => |vm, this, _| Ok(format!("#<Pathname:{}>", path(vm, this)?).into()),
    "==" | "===" | "eql?" (1) => |vm, this, args| {
        Ok((Some(path(vm, this)?) == args[0].payload::<Path>().map(|other| other.0.as_str()))
            .into())
    },
    "<=>" (1) => |vm, this, args| {
        // A slash sorts before every other character.
        let ours = path(vm, this)?.replace('/', "\0");
        Ok(ordering_value(
            args[0].payload::<Path>().map(|other| ours.cmp(&other.0.replace('/', "\0"))),
        ))
    },
    "hash" (0) => |vm, this, _| {
        path(vm, this).and_then(|path| vm.call(&path.into(), name!("hash"), &[]))
    },
    "absolute?" (0) => |vm, this, _| Ok(path(vm, this)?.starts_with('/').into()),
    "relative?" (0) => |vm, this, _| Ok((!path(vm, this)?.starts_with('/')).into()),
    "root?" (0) => |vm, this, _| Ok((names::basename(path(vm, this)?, "") == "/").into()),
    "cleanpath" (0) => |vm, this, _| Ok(pathname(names::clean(path(vm, this)?))),
    "parent" (0) => |vm, this, _| Ok(pathname(names::append(path(vm, this)?, ".."))),
    "+" | "/" | "join" (0..) => |vm, this, args| {
        let start = path(vm, this)?.to_owned();
        args.iter()
            .try_fold(start, |base, part| Ok(names::append(&base, &path_of(vm, part)?)))
            .map(pathname)
    },
    "relative_path_from" (1) => |vm, this, args| {
        let way = names::relative_from(path(vm, this)?, &path_of(vm, &args[0])?);
        way.map(pathname).map_err(|complaint| vm.argument_error(complaint))
    },
    "sub" (1..=2) => |vm, this, args| {
        let text = path(vm, this)?.into();
        vm.call_with(&text, name!("sub"), args).and_then(|path| wrap(vm, &path))
    },
    "sub_ext" (1) => |vm, this, args| {
        let path = path(vm, this)?;
        Ok(pathname(
            path.strip_suffix(names::extname(path)).unwrap_or(path).to_owned()
                + &vm.to_text(&args[0])?,
        ))
    },
    "basename" (0..=1) => |vm, this, args| derive(vm, this, "basename", args),
    "dirname" (0) => |vm, this, args| derive(vm, this, "dirname", args),
    "split" (0) => |vm, this, args| derive(vm, this, "split", args),
    "expand_path" (0..=1) => |vm, this, args| derive(vm, this, "expand_path", args),
    "extname" (0) => |vm, this, args| ask(vm, this, "extname", args),
    "fnmatch?" | "fnmatch" (1..=2) => |vm, this, args| {
        let values = [args.at(0), this.clone(), args.at(1)];
        vm.call(&FILE.value(), name!("fnmatch?"), &values[..=args.len()])
    },
    "each_filename" (0) => |vm, this, args| {
        block_or_enumerator!(vm, this, args, "each_filename");
        let all = names::components(path(vm, this)?).collect();
        deliver(vm, all, args)
    },
    "ascend" (0) => |vm, this, args| {
        block_or_enumerator!(vm, this, args, "ascend");
        let all = names::ancestors(path(vm, this)?).into_iter().map(pathname).collect();
        deliver(vm, all, args)
    },
    "descend" (0) => |vm, this, args| {
        block_or_enumerator!(vm, this, args, "descend");
        let all = names::ancestors(path(vm, this)?).into_iter().rev().map(pathname).collect();
        deliver(vm, all, args)
    },
}

methods! {
    static READING for Value;
    "realpath" (0..=1) => |vm, this, args| derive(vm, this, "realpath", args),
    "exist?" | "readable?" (0) => |vm, this, args| ask(vm, this, "exist?", args),
    "file?" (0) => |vm, this, args| ask(vm, this, "file?", args),
    "directory?" (0) => |vm, this, args| ask(vm, this, "directory?", args),
    "symlink?" (0) => |vm, this, args| ask(vm, this, "symlink?", args),
    "executable?" (0) => |vm, this, args| ask(vm, this, "executable?", args),
    "size" (0) => |vm, this, args| ask(vm, this, "size", args),
    "size?" (0) => |vm, this, args| ask(vm, this, "size?", args),
    "zero?" (0) => |vm, this, args| ask(vm, this, "zero?", args),
    "read" (0..) => |vm, this, args| ask(vm, this, "read", args),
    "binread" (0..) => |vm, this, args| ask(vm, this, "binread", args),
    "readlines" (0..) => |vm, this, args| ask(vm, this, "readlines", args),
    "each_line" (0..) => |vm, this, args| ask(vm, this, "foreach", args),
    "open" (0..) => |vm, this, args| ask(vm, this, "open", args),
    "write" | "binwrite" (0..) => |vm, this, args| ask(vm, this, "write", args),
    "children" | "each_child" (0..=1) => |vm, this, args| {
        let folder = if args.first().is_none_or(Value::is_truthy) { path(vm, this)? } else { "." };
        let all =
            children(vm, this)?.iter().map(|name| pathname(names::append(folder, name))).collect();
        deliver(vm, all, args)
    },
    "glob" (1..=2) => |vm, this, args| {
        let base = Hash::from_pairs(vm, [(Value::symbol("base"), this.clone())])?;
        let values = [args.at(0), args.at(1), base.into()];
        let found = vm.call_with(
            &DIR.value(),
            name!("glob"),
            Args { values: &values, has_keywords: true, block: None },
        )?;
        let all = vm
            .to_ary(&found)?
            .iter()
            .map(|name| vm.call(this, name!("+"), &[name]))
            .collect::<Result>()?;
        deliver(vm, all, args)
    },
}

fn pathname(path: impl Into<String>) -> Value {
    Value::native(&PATHNAME, Path(path.into()))
}

fn path<'v>(vm: &mut Vm<'_>, this: &'v Value) -> Result<&'v str> {
    Ok(&vm.payload::<Path>(this)?.0)
}

/// A path as a `Pathname`, or an array of them as an array of such.
fn wrap(vm: &mut Vm<'_>, paths: &Value) -> Result {
    match paths {
        Value::Array(paths) => paths.iter().map(|path| path_of(vm, &path).map(pathname)).collect(),
        path => path_of(vm, path).map(pathname),
    }
}

/// Yields the items of an array, or returns it if there is no block.
fn deliver(vm: &mut Vm<'_>, all: Value, args: Args<'_>) -> Result {
    match args.block {
        Some(_) => vm.call_with(&all, name!("each"), args.skip(args.len())).map(|_| Value::Nil),
        None => Ok(all),
    }
}

/// Calls the `method` of `File` for this path.
fn ask(vm: &mut Vm<'_>, this: &Value, method: &str, args: Args<'_>) -> Result {
    let values = [&[path(vm, this)?.into()], args.values].concat();
    vm.call_with(&FILE.value(), method, Args { values: &values, ..args })
}

fn derive(vm: &mut Vm<'_>, this: &Value, method: &str, args: Args<'_>) -> Result {
    ask(vm, this, method, args).and_then(|result| wrap(vm, &result))
}
