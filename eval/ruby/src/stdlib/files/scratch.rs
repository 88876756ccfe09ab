//! The files that code writes below the embedder's scratch folder. They exist only in the heap.
//!
//! Functions keep what they have generated, such as a password, in the server's state folder.
//! Here each heap starts as a server that has kept nothing yet.

use std::path::Path;

use super::{locate, names, path_of, raise};
use crate::FileKind;
use crate::prelude::*;
use crate::stdlib::refuse;
use crate::stdlib::written::own_id;

pub(super) static STAT: NativeClass =
    NativeClass::class("File::Stat", &OBJECT).methods(&[&STAT_METHODS]).lacking(".new");

methods! {
    static STAT_METHODS for Value;
    "uid" (0) => |vm, _, _| own_id(vm, "OWN_USER"),
    "gid" (0) => |vm, _, _| own_id(vm, "OWN_GROUP"),
}

methods! {
    pub(super) static FILE_METHODS for Value;
    "chmod" (1..) => |vm, _, args| set_attributes(vm, args.skip(1)),
    "chown" | "utime" (2..) => |vm, _, args| set_attributes(vm, args.skip(2)),
    "stat" (1) => |vm, _, args| match writable(vm, &args[0])? {
        Some(path) if kind(vm, Path::new(&path)).is_some() => Ok(Value::object(&STAT)),
        _ => refuse(vm, "asking for the owner, mode or times of", args),
    },
}

methods! {
    pub(super) static UTILITIES for Value;
    "mkdir_p" | "makedirs" | "mkpath" (1..=2) => |vm, _, args| {
        let paths = vm.splat(&args[0])?;
        paths.iter().try_for_each(|path| make_folder(vm, &path, true))?;
        Ok(paths.into())
    },
    "chmod" (2..=3) => |vm, _, args| set_attributes_of_list(vm, &args[1]),
    "chown" (3..=4) => |vm, _, args| set_attributes_of_list(vm, &args[2]),
}

/// The hidden global that holds a hash from paths to contents, with `nil` for a folder.
fn store() -> Name {
    name!("scratch files")
}

fn entry(vm: &mut Vm<'_>, place: &Path) -> Option<Value> {
    let Value::Hash(entries) = vm.global(store()) else { return None };
    entries.get_str(&names::clean(&place.to_string_lossy()))
}

fn insert(vm: &mut Vm<'_>, path: &str, content: Value) -> Result<()> {
    let entries = if let Value::Hash(entries) = vm.global(store()) { entries } else { Hash::new() };
    vm.set_global(store(), entries.clone().into());
    entries.insert(vm, path.into(), content)
}

/// What code has put at `place`.
pub(super) fn kind(vm: &mut Vm<'_>, place: &Path) -> Option<FileKind> {
    entry(vm, place).map(|entry| if entry.is_nil() { FileKind::Directory } else { FileKind::File })
}

/// The bytes that code has written to `place`.
pub(super) fn content(vm: &mut Vm<'_>, place: &Path) -> Option<Vec<u8>> {
    if let Value::Str(text) = entry(vm, place)? { Some(text.bytes().to_vec()) } else { None }
}

/// The names of what code has put into the folder at `place`.
pub(super) fn children(vm: &mut Vm<'_>, place: &Path) -> Vec<String> {
    let Value::Hash(entries) = vm.global(store()) else { return Vec::new() };
    let folder = names::clean(&place.to_string_lossy());
    let paths = entries.iter().filter_map(|(path, _)| vm.to_text(&path).ok());
    paths
        .filter(|path| names::dirname(path) == folder)
        .map(|path| names::basename(&path, "").to_owned())
        .collect()
}

/// The plain absolute form of `path`, if code may write there.
fn writable(vm: &mut Vm<'_>, path: &Value) -> Result<Option<String>> {
    let path = path_of(vm, path)?;
    let path = names::clean(&locate(vm, &path).to_string_lossy());
    let Some(root) =
        vm.embedder().scratch_folder().filter(|root| Path::new(&path).starts_with(root))
    else {
        return Ok(None);
    };
    insert(vm, &names::clean(&root.to_string_lossy()), Value::Nil).map(|()| Some(path))
}

fn need_writable(vm: &mut Vm<'_>, path: &Value, action: &str) -> Result<String> {
    match writable(vm, path)? {
        Some(path) => Ok(path),
        None => refuse(vm, action, Args::new(std::slice::from_ref(path))).map(|_| String::new()),
    }
}

fn need_existing(vm: &mut Vm<'_>, path: &str, function: &str, shown: &str) -> Result<()> {
    match super::kind_at(vm, path) {
        Some(_) => Ok(()),
        None => Err(raise(vm, &std::io::ErrorKind::NotFound.into(), function, shown)),
    }
}

/// Makes a folder, and `with_parents` those above it.
pub(super) fn make_folder(vm: &mut Vm<'_>, path: &Value, with_parents: bool) -> Result<()> {
    let path = need_writable(vm, path, "making the folder")?;
    if !with_parents {
        need_existing(vm, names::dirname(&path), "dir_s_mkdir", &path)?;
        if super::kind_at(vm, &path).is_some() {
            return Err(vm.unsupported(format!("making the folder `{path}` a second time")));
        }
    }
    let mut folder = path.as_str();
    while kind(vm, Path::new(folder)).is_none() {
        insert(vm, folder, Value::Nil)?;
        folder = names::dirname(folder);
    }
    Ok(())
}

/// The string that holds a file which is opened with `w` or `a`. Writing to it changes the file.
pub(super) fn open(vm: &mut Vm<'_>, path: &Value, access: &str) -> Result<Str> {
    let place = need_writable(vm, path, "writing the file")?;
    need_existing(vm, names::dirname(&place), "rb_sysopen", &place)?;
    let kept = match super::kind_at(vm, &place) {
        Some(FileKind::Directory) => {
            return Err(raise(vm, &std::io::ErrorKind::IsADirectory.into(), "", &place));
        }
        Some(FileKind::File) if access.starts_with('a') => super::read(vm, path)?,
        _ => Vec::new(),
    };
    let text = Str::new(kept, Encoding::Utf8);
    insert(vm, &place, (&text).into()).map(|()| text)
}

/// Nothing can read owners, modes or times back, so none are kept.
fn set_attributes(vm: &mut Vm<'_>, paths: Args<'_>) -> Result {
    for path in paths.iter() {
        let path = need_writable(vm, path, "changing the file")?;
        need_existing(vm, &path, "apply2files", &path)?;
    }
    Ok(paths.len().into())
}

fn set_attributes_of_list(vm: &mut Vm<'_>, paths: &Value) -> Result {
    let paths = vm.splat(paths)?;
    set_attributes(vm, Args::new(&paths.to_vec())).map(|_| paths.into())
}
