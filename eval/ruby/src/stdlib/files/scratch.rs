//! The files that code writes below the embedder's scratch folder. They exist only in the heap.
//!
//! Functions keep what they have generated, such as a password, in the server's state folder.
//! Here each heap starts as a server that has kept nothing yet.

use std::path::Path;

use super::{locate, names, path_of, raise};
use crate::FileKind;
use crate::prelude::*;
use crate::stdlib::refuse;
use crate::stdlib::streams::Mode;
use crate::stdlib::written::own_id;

pub(super) static STAT: NativeClass =
    NativeClass::class("File::Stat", &OBJECT).methods(&[&STAT_METHODS]).lacking(".new");

methods! {
    static STAT_METHODS for Value;
    "uid" (0) => |vm, _, _| own_id(vm, "OWN_USER"),
    "gid" (0) => |vm, _, _| own_id(vm, "OWN_GROUP"),
    "size" (0) => |vm, this, _| {
        let size = vm.payload::<Stat>(this)?.size;
        size.map(Value::from).ok_or_else(|| vm.unsupported("the size of a folder"))
    },
    "mode" (0) => |vm, this, _| {
        let mode = vm.payload::<Stat>(this)?.mode;
        mode.map(Value::from).ok_or_else(|| vm.unsupported("a file's mode after a symbolic `chmod`"))
    },
}

methods! {
    pub(super) static FILE_METHODS for Value;
    "chmod" (1..) => |vm, _, args| change(vm, &args[1..], args.first()),
    "chown" (2..) => |vm, _, args| check_owner(vm, args).and_then(|()| change(vm, &args[2..], None)),
    "utime" (2..) => |vm, _, args| change(vm, &args[2..], None),
    "delete" | "unlink" (0..) => |vm, _, args| {
        args.iter().try_for_each(|path| remove(vm, path)).map(|()| args.len().into())
    },
    "stat" (1) => |vm, _, args| stat(vm, &args[0]),
}

methods! {
    pub(super) static UTILITIES for Value;
    "mkdir" (1..=2) => |vm, _, args| make_folders(vm, args, false),
    "mkdir_p" | "makedirs" | "mkpath" (1..=2) => |vm, _, args| make_folders(vm, args, true),
    "chmod" (2..=3) => |vm, _, args| change_list(vm, &args[1], args.first()),
    "chown" (3..=4) => |vm, _, args| {
        check_owner(vm, args).and_then(|()| change_list(vm, &args[2], None))
    },
}

/// The permissions that new files do not get. The service of a packaged server sets this.
const UMASK: i64 = 0o027;

/// The hidden global that holds a hash from paths to their permissions.
fn modes() -> Name {
    name!("scratch modes")
}

fn table(vm: &Vm<'_>, name: Name) -> Hash {
    let entries = if let Value::Hash(entries) = vm.global(name) { entries } else { Hash::new() };
    vm.set_global(name, entries.clone().into());
    entries
}

/// The permissions of something new, for which code asks for `wanted` or else for `usual`.
pub(super) fn masked(vm: &mut Vm<'_>, wanted: Option<&Value>, usual: i64) -> Result<i64> {
    Ok(wanted.map_or(Ok(usual), |wanted| vm.to_int(wanted))? & !UMASK)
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
    table(vm, store()).insert(vm, path.into(), content)
}

/// What code has put at `place`.
pub(super) fn kind(vm: &mut Vm<'_>, place: &Path) -> Option<FileKind> {
    entry(vm, place).map(|entry| if entry.is_nil() { FileKind::Directory } else { FileKind::File })
}

/// The bytes that code has written to `place`.
pub(super) fn content(vm: &mut Vm<'_>, place: &Path) -> Option<Vec<u8>> {
    if let Value::Str(text) = entry(vm, place)? { Some(text.bytes().to_vec()) } else { None }
}

impl Vm<'_> {
    /// The path and the content of each file that code has written in this heap.
    pub fn written_files(&self) -> Vec<(String, Vec<u8>)> {
        let Value::Hash(entries) = self.global(store()) else { return Vec::new() };
        let file = |entry| match entry {
            (Value::Str(path), Value::Str(text)) => Some((path.to_string(), text.bytes().to_vec())),
            _ => None,
        };
        entries.iter().filter_map(file).collect()
    }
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
pub(super) fn writable(vm: &mut Vm<'_>, path: &Value) -> Result<Option<String>> {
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

fn make_folders(vm: &mut Vm<'_>, args: Args<'_>, with_parents: bool) -> Result {
    let mode = args.keyword("mode").filter(|mode| !mode.is_nil());
    let mode = mode.map_or(Ok(0o777 & !UMASK), |mode| vm.to_int(&mode))?;
    let paths = vm.splat(&args[0])?;
    paths.iter().try_for_each(|path| make_folder(vm, &path, with_parents, mode))?;
    Ok(paths.into())
}

/// Makes a folder, and `with_parents` those above it.
pub(super) fn make_folder(
    vm: &mut Vm<'_>,
    path: &Value,
    with_parents: bool,
    mode: i64,
) -> Result<()> {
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
        table(vm, modes()).insert(vm, folder.into(), mode.into())?;
        folder = names::dirname(folder);
    }
    Ok(())
}

/// The string that holds a file which is opened for writing. Writing to it changes the file.
pub(super) fn open(vm: &mut Vm<'_>, path: &Value, mode: &Mode, permissions: i64) -> Result<Str> {
    if mode.encodings.as_ref().is_some_and(|name| !name.eq_ignore_ascii_case("UTF-8")) {
        return Err(vm.unsupported("writing a file in another encoding than UTF-8"));
    }
    let place = need_writable(vm, path, "writing the file")?;
    let needed = if mode.creates { names::dirname(&place) } else { &place };
    need_existing(vm, needed, "rb_sysopen", &place)?;
    let kept = match super::kind_at(vm, &place) {
        Some(FileKind::Directory) => {
            return Err(raise(vm, &std::io::ErrorKind::IsADirectory.into(), "", &place));
        }
        Some(FileKind::File) if !mode.truncates => super::read(vm, path)?,
        Some(FileKind::File) => Vec::new(),
        None => table(vm, modes())
            .insert(vm, (&*place).into(), permissions.into())
            .map(|()| Vec::new())?,
    };
    let text = Str::new(kept, if mode.is_binary { Encoding::Binary } else { Encoding::Utf8 });
    insert(vm, &place, (&text).into()).map(|()| text)
}

struct Stat {
    mode: Option<i64>,
    /// `None` for a folder.
    size: Option<usize>,
}

pub(super) fn stat(vm: &mut Vm<'_>, path: &Value) -> Result {
    let Some(place) = writable(vm, path)?.filter(|place| kind(vm, Path::new(place)).is_some())
    else {
        let path = std::slice::from_ref(path);
        return refuse(vm, "asking for the owner, mode or times of", Args::new(path));
    };
    let size = content(vm, Path::new(&place)).map(|bytes| bytes.len());
    let (kind, usual) = if size.is_some() { (0o100_000, 0o666) } else { (0o040_000, 0o777) };
    let mode = match table(vm, modes()).get_str(&place) {
        Some(Value::Int(mode)) => Some(mode),
        Some(_) => None,
        None => Some(usual & !UMASK),
    };
    Ok(Value::native(&STAT, Stat { mode: mode.map(|mode| kind | mode & 0o7777), size }))
}

/// Removes a file that code has made.
fn remove(vm: &mut Vm<'_>, path: &Value) -> Result<()> {
    let place = need_writable(vm, path, "changing the file")?;
    need_existing(vm, &place, "apply2files", &place)?;
    let is_own = vm.embedder().file_kind(Path::new(&place)).is_none();
    if !is_own || kind(vm, Path::new(&place)) != Some(FileKind::File) {
        return Err(vm.unsupported(format!("removing `{place}`")));
    }
    table(vm, store()).remove(vm, &place.into()).map(drop)
}

/// Fails unless the first two arguments leave a file with the code's own user and group.
fn check_owner(vm: &mut Vm<'_>, args: Args<'_>) -> Result<()> {
    let names = vm.embedder().account().map(|account| [account.user, account.group]);
    for (index, id) in ["OWN_USER", "OWN_GROUP"].into_iter().enumerate() {
        let is_own = match &args[index] {
            Value::Nil | Value::Int(-1) => true,
            Value::Str(name) => names.as_ref().is_some_and(|names| names[index] == *name.text()),
            other => own_id(vm, id).and_then(|id| vm.equal(&id, other))?,
        };
        if !is_own {
            return Err(vm.unsupported("giving a file to another user or group"));
        }
    }
    Ok(())
}

/// Sets the `mode` of files, or else something that nothing can read back.
pub(super) fn change(vm: &mut Vm<'_>, paths: &[Value], mode: Option<&Value>) -> Result {
    for path in paths {
        let path = need_writable(vm, path, "changing the file")?;
        need_existing(vm, &path, "apply2files", &path)?;
        if let Some(mode) = mode {
            table(vm, modes()).insert(vm, path.into(), mode.clone())?;
        }
    }
    Ok(paths.len().into())
}

fn change_list(vm: &mut Vm<'_>, paths: &Value, mode: Option<&Value>) -> Result {
    let paths = vm.splat(paths)?;
    change(vm, &paths.to_vec(), mode).map(|_| paths.into())
}
