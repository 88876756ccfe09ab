//! `Dir`: listing and searching folders.

use std::io::ErrorKind;
use std::path::PathBuf;

use bunraku_primitives::glob::{self, Child};

use super::{absolute, alternatives, kind, kind_at, locate, names, path_of, raise, scratch};
use crate::FileKind;
use crate::prelude::*;
use crate::stdlib::refuse;

pub(super) static DIR: NativeClass =
    NativeClass::class("Dir", &OBJECT).including(&[&ENUMERABLE]).class_methods(&[&METHODS]);

methods! {
    static METHODS for Value;
    "exist?" | "exists?" (1) => |vm, _, args| {
        Ok((kind(vm, &args[0])? == Some(FileKind::Directory)).into())
    },
    "empty?" (1) => |vm, _, args| {
        let is_file = kind(vm, &args[0])? == Some(FileKind::File);
        Ok((!is_file && children(vm, &args[0])?.is_empty()).into())
    },
    "children" | "each_child" (1..=2) => |vm, _, args| {
        children(vm, &args[0]).and_then(|names| deliver(vm, names, args))
    },
    "entries" | "foreach" (1..=2) => |vm, _, args| {
        let names = [vec![".".to_owned(), "..".to_owned()], children(vm, &args[0])?].concat();
        deliver(vm, names, args)
    },
    "glob" (1..=3) => |vm, _, args| {
        let flags = args.positional().given(1).cloned().or_else(|| args.keyword("flags"));
        let flags = flags.map_or(Ok(0), |flags| vm.to_int(&flags))?;
        glob(vm, &args[..1], flags, args)
    },
    "[]" (1..) => |vm, _, args| glob(vm, &args.positional(), 0, args),
    "pwd" | "getwd" (0) => |vm, _, _| {
        absolute(vm, Args::new(&[".".into()])).map(|path| names::clean(&path).into())
    },
    "tmpdir" (0) => |_, _, _| Ok("/tmp".into()),
    "mkdir" (1..=2) => |vm, _, args| {
        let mode = scratch::masked(vm, args.given(1), 0o777)?;
        scratch::make_folder(vm, &args[0], false, mode).map(|()| 0.into())
    },
    "rmdir" | "delete" | "unlink" | "mktmpdir" (0..) => |vm, _, args| {
        refuse(vm, "changing the folder", args)
    },
    "chdir" (0..=1) => |vm, _, args| change_folder(vm, args),
}

/// The hidden global that holds the folder which `Dir.chdir` has moved to.
fn moved_to() -> Name {
    name!("current folder")
}

/// The folder that relative paths start from.
pub(super) fn current(vm: &mut Vm<'_>) -> PathBuf {
    match vm.global(moved_to()) {
        Value::Str(path) => PathBuf::from(&*path.text()),
        _ => vm.embedder().current_directory(),
    }
}

fn change_folder(vm: &mut Vm<'_>, args: Args<'_>) -> Result {
    let Some(path) = args.first() else { return Err(vm.unsupported("the home folder")) };
    // The scratch folder is there from when code first names it.
    let path = path_of(vm, path)?;
    scratch::writable(vm, &path.as_str().into())?;
    let function = "dir_chdir";
    match kind_at(vm, &path) {
        Some(FileKind::Directory) => {}
        Some(_) => return Err(raise(vm, &ErrorKind::NotADirectory.into(), function, &path)),
        None => return Err(raise(vm, &ErrorKind::NotFound.into(), function, &path)),
    }
    let (before, place) = (vm.global(moved_to()), locate(vm, &path));
    vm.set_global(moved_to(), names::clean(&place.to_string_lossy()).into());
    let Some(block) = args.block else { return Ok(0.into()) };
    let result = block.call1(vm, &path.into());
    vm.set_global(moved_to(), before);
    result
}

/// Yields the names, or returns them if there is no block.
fn deliver(vm: &mut Vm<'_>, names: Vec<String>, args: Args<'_>) -> Result {
    match args.block {
        Some(block) => names
            .into_iter()
            .try_for_each(|name| block.call1(vm, &name.into()).map(drop))
            .map(Value::from),
        None => Ok(names.into_iter().collect()),
    }
}

fn list(vm: &mut Vm<'_>, path: &str) -> std::io::Result<Vec<Child>> {
    let place = locate(vm, path);
    let mut children = Vec::new();
    for name in scratch::children(vm, &place) {
        let is_folder = scratch::kind(vm, &place.join(&name)) == Some(FileKind::Directory);
        children.push(Child { name, is_folder, is_link: false });
    }
    match vm.embedder().list_directory(&place) {
        Err(_) if scratch::kind(vm, &place) == Some(FileKind::Directory) => {}
        listed => children.extend(listed?),
    }
    children.sort_by(|one, other| one.name.cmp(&other.name));
    children.dedup_by(|one, other| one.name == other.name);
    Ok(children)
}

/// Whether `path` is a folder, and no symbolic link to one.
pub(crate) fn is_real_folder(vm: &mut Vm<'_>, path: &str) -> bool {
    let is_this_link = |child: &Child| child.is_link && child.name == names::basename(path, "");
    kind_at(vm, path) == Some(FileKind::Directory)
        && !list(vm, names::dirname(path)).is_ok_and(|beside| beside.iter().any(is_this_link))
}

pub(super) fn children(vm: &mut Vm<'_>, path: &Value) -> Result<Vec<String>> {
    let path = path_of(vm, path)?;
    let children = list(vm, &path).map_err(|error| raise(vm, &error, "dir_initialize", &path))?;
    Ok(children.into_iter().map(|child| child.name).collect())
}

fn glob(vm: &mut Vm<'_>, patterns: &[Value], flags: i64, args: Args<'_>) -> Result {
    match args.keyword("sort") {
        None | Some(Value::True) => {}
        _ => return Err(vm.unsupported("a glob in the order of the disk")),
    }
    let base = args
        .keyword("base")
        .filter(|base| !base.is_nil())
        .map(|base| path_of(vm, &base))
        .transpose()?;
    let base = base.filter(|base| !base.is_empty()).map(|base| base + "/").unwrap_or_default();
    let mut found = Vec::new();
    let patterns = vm.call(&patterns.to_vec().into(), name!("flatten"), &[])?;
    for pattern in vm.to_ary(&patterns)?.iter() {
        for pattern in path_of(vm, &pattern).and_then(|pattern| alternatives(vm, &pattern))? {
            let base = if pattern.starts_with('/') { "" } else { &base };
            glob::find(&mut Files { vm, base }, &pattern, flags, &mut found);
            vm.check_length(found.len())?;
        }
    }
    deliver(vm, found, args)
}

/// The files of the embedder, and those that code has written.
struct Files<'a, 'vm> {
    vm: &'a mut Vm<'vm>,
    /// What stands before each path when the embedder is asked, but not in the results.
    base: &'a str,
}

impl glob::Tree for Files<'_, '_> {
    fn children(&mut self, folder: &str) -> Option<Vec<Child>> {
        list(self.vm, &format!("{}{folder}", self.base)).ok()
    }

    fn is_folder(&mut self, path: &str) -> Option<bool> {
        kind_at(self.vm, &format!("{}{path}", self.base)).map(|kind| kind == FileKind::Directory)
    }
}
