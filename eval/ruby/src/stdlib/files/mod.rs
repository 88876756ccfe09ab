//! `File`, `Dir` and `Pathname`. They see what the embedder shows, and change nothing outside the
//! heap.

mod folders;
mod names;
mod pathname;
mod scratch;

use std::io;
use std::path::PathBuf;

use bunraku_primitives::wildcard;

pub(crate) use folders::is_real_folder;

use super::streams::{Buffer, IO, Mode, OPENING};
use super::{binary, field, length_of, refuse};
use crate::FileKind;
use crate::prelude::*;

pub(super) static CLASSES: &[&NativeClass] = &[
    &FILE,
    &FILE_TEST,
    &FILE_UTILS,
    &TEMPFILE,
    &scratch::STAT,
    &folders::DIR,
    &pathname::PATHNAME,
    &pathname::KERNEL_ADDITIONS,
];

pub(crate) static FILE: NativeClass = NativeClass::class("File", &IO)
    .class_methods(&[&NAMES, &TESTS, &OPENING, &CHANGES, &scratch::FILE_METHODS])
    .methods(&[&METHODS])
    .constants(&[
        ("SEPARATOR", |_| Ok(Value::from("/").frozen())),
        ("Separator", |_| Ok(Value::from("/").frozen())),
        ("ALT_SEPARATOR", |_| Ok(Value::Nil)),
        ("PATH_SEPARATOR", |_| Ok(Value::from(":").frozen())),
        ("FNM_NOESCAPE", |_| Ok(wildcard::NO_ESCAPE.into())),
        ("FNM_PATHNAME", |_| Ok(wildcard::PATHNAME.into())),
        ("FNM_DOTMATCH", |_| Ok(wildcard::DOT_MATCH.into())),
        ("FNM_CASEFOLD", |_| Ok(wildcard::CASE_FOLD.into())),
        ("FNM_EXTGLOB", |_| Ok(wildcard::EXTENDED.into())),
        ("FNM_SYSCASE", |_| Ok(0.into())),
    ]);
static FILE_TEST: NativeClass = NativeClass::module("FileTest").functions(&[&TESTS]).incomplete();
static FILE_UTILS: NativeClass = NativeClass::module("FileUtils")
    .functions(&[&CHANGES, &UTILITIES, &scratch::UTILITIES])
    .incomplete();
static TEMPFILE: NativeClass =
    NativeClass::class("Tempfile", &OBJECT).class_methods(&[&TEMPORARY]).incomplete();

methods! {
    static NAMES for Value;
    "path" (1) => |vm, _, args| path_of(vm, &args[0]).map(Value::from),
    "basename" (1..=2) => |vm, _, args| {
        let suffix = args.get(1).map(|suffix| vm.to_text(suffix)).transpose()?;
        Ok(names::basename(&path_of(vm, &args[0])?, &suffix.unwrap_or_default()).into())
    },
    "dirname" (1..=2) => |vm, _, args| {
        let (path, levels) =
            (path_of(vm, &args[0])?, args.get(1).map_or(Ok(1), |levels| length_of(vm, levels))?);
        Ok((0..levels.min(path.len() + 1))
            .fold(path.as_str(), |path, _| names::dirname(path))
            .into())
    },
    "extname" (1) => |vm, _, args| Ok(names::extname(&path_of(vm, &args[0])?).into()),
    "split" (1) => |vm, _, args| {
        path_of(vm, &args[0])
            .map(|path| Value::pair(names::dirname(&path), names::basename(&path, "")))
    },
    "join" (0..) => |vm, _, args| join(vm, &args).map(Value::from),
    "absolute_path?" (1) => |vm, _, args| Ok(path_of(vm, &args[0])?.starts_with('/').into()),
    "absolute_path" (1..=2) => |vm, _, args| {
        absolute(vm, args).map(|path| names::clean(&path).into())
    },
    "expand_path" (1..=2) => |vm, _, args| {
        if path_of(vm, &args[0])?.starts_with('~') {
            return refuse(vm, "the home folder in", args);
        }
        absolute(vm, args).map(|path| names::clean(&path).into())
    },
    "realpath" (1..=2) => |vm, _, args| {
        let path = absolute(vm, args)?;
        let real = vm
            .embedder()
            .real_path(path.as_ref())
            .map_err(|error| raise(vm, &error, "rb_realpath_internal", &path))?;
        Ok(real.to_string_lossy().into_owned().into())
    },
    "fnmatch?" | "fnmatch" (2..=3) => |vm, _, args| {
        let (pattern, path) = (vm.to_text(&args[0])?, path_of(vm, &args[1])?);
        let flags = args.get(2).map_or(Ok(0), |flags| vm.to_int(flags))?;
        let patterns = if flags & wildcard::EXTENDED == 0 {
            vec![pattern]
        } else {
            alternatives(vm, &pattern)?
        };
        vm.steps(patterns.iter().map(String::len).sum::<usize>().saturating_mul(path.len()) / 64)?;
        Ok(patterns.iter().any(|pattern| wildcard::matches(pattern, &path, flags)).into())
    },
}

methods! {
    static TESTS for Value;
    "exist?" | "exists?" | "readable?" | "readable_real?" (1) => |vm, _, args| {
        Ok(kind(vm, &args[0])?.is_some().into())
    },
    "file?" (1) => |vm, _, args| Ok((kind(vm, &args[0])? == Some(FileKind::File)).into()),
    "directory?" (1) => |vm, _, args| Ok((kind(vm, &args[0])? == Some(FileKind::Directory)).into()),
    "size" (1) => |vm, _, args| Ok(read(vm, &args[0])?.len().into()),
    "size?" (1) => |vm, _, args| Ok(size(vm, &args[0])?.filter(|&size| size > 0).into()),
    "zero?" | "empty?" (1) => |vm, _, args| Ok((size(vm, &args[0])? == Some(0)).into()),
    "symlink?" | "executable?" | "writable?" | "owned?" | "socket?" | "pipe?" (1) => {
        |vm, _, args| match kind(vm, &args[0])? {
            Some(_) => refuse(vm, "asking for the type or the permissions of", args),
            None => Ok(false.into()),
        }
    },
}

methods! {
    pub(super) static WHOLE_FILES for Value;
    "read" (1..=4) => |vm, _, args| read_part(vm, args),
    "binread" (1..=3) => |vm, _, args| {
        read_part(vm, args).and_then(|text| vm.call(&text, name!("b"), &[]))
    },
    "readlines" (1..=3) => |vm, _, args| {
        let file = open_as_told(vm, args, None)?;
        vm.call_with(&file, name!("readlines"), args.skip(1))
    },
    "foreach" (1..=3) => |vm, _, args| {
        let file = open_as_told(vm, args, None)?;
        let lines = vm.call_with(&file, name!("each_line"), args.skip(1))?;
        Ok(args.block.is_none().then_some(lines).into())
    },
    "write" | "binwrite" (2..=3) => |vm, _, args| {
        if args.positional().given(2).is_some() {
            return refuse(vm, "writing into the middle of the file", args);
        }
        let file = open_as_told(vm, args, args.keyword("mode").is_none().then_some("w"))?;
        vm.call(&file, name!("write"), &args[1..2])
    },
}

methods! {
    static CHANGES for Value;
    "rename" | "symlink" | "link" | "truncate" (0..) => |vm, _, args| {
        refuse(vm, "changing the file", args)
    },
}

methods! {
    static UTILITIES for Value;
    "touch" | "rm" | "rm_f" | "rm_rf" (1..) => {
        |vm, _, args| refuse(vm, "changing the file", args)
    },
    "cp" | "copy" | "cp_r" | "mv" | "move" | "ln_s" (2..) => |vm, _, args| {
        refuse(vm, "writing the file", args.skip(1))
    },
}

methods! {
    static TEMPORARY for Value;
    "new" | "open" | "create" (0..) => |vm, _, args| refuse(vm, "writing the temporary file", args),
}

methods! {
    static METHODS for Value;
    "initialize" (1..=4) => |vm, this, args| {
        let mode = Mode::of(vm, args.positional().given(1), args, Mode::plain(false))?;
        let text = match mode.writes || mode.creates || mode.truncates {
            true => {
                let permissions = args.positional().given(2).cloned().or(args.keyword("perm"));
                let permissions = scratch::masked(vm, permissions.as_ref(), 0o666)?;
                scratch::open(vm, &args[0], &mode, permissions)?
            }
            false => open(vm, &args[0], &mode)?,
        };
        this.set_payload(Buffer::open(text, &mode));
        let path = path_of(vm, &args[0])?;
        vm.set_instance_variable(this, "path", path.into()).map(Value::from)
    },
    "path" | "to_path" (0) => |vm, this, _| field(vm, this, "path"),
    "stat" (0) => |vm, this, _| field(vm, this, "path").and_then(|path| scratch::stat(vm, &path)),
    "chmod" (1) => |vm, this, args| {
        let path = field(vm, this, "path")?;
        scratch::change(vm, &[path], args.first()).map(|_| 0.into())
    },
    // No other process shares these files.
    "flock" (1) => |_, _, _| Ok(0.into()),
}

/// An argument that must be a path: a string, or something with `to_path`.
fn path_of(vm: &mut Vm<'_>, value: &Value) -> Result<String> {
    let converted = if let Value::Object(_) = value {
        vm.try_call(value, name!("to_path"), &[])?
    } else {
        None
    };
    let path = vm.to_str(converted.as_ref().unwrap_or(value))?;
    match path.as_str() {
        None => Err(vm.unsupported("a file name that is not UTF-8")),
        Some(path) if path.contains('\0') => Err(vm.argument_error("path name contains null byte")),
        Some(path) => Ok(path.to_owned()),
    }
}

/// Where the embedder is asked for `path`.
fn locate(vm: &mut Vm<'_>, path: &str) -> PathBuf {
    if path.starts_with('/') { path.into() } else { folders::current(vm).join(path) }
}

/// The first argument, seen from the second or from the current folder.
fn absolute(vm: &mut Vm<'_>, args: Args<'_>) -> Result<String> {
    let base = args.given(1).map(|base| path_of(vm, base)).transpose()?.unwrap_or_default();
    let path = PathBuf::from(base).join(path_of(vm, &args[0])?);
    Ok(locate(vm, &path.to_string_lossy()).to_string_lossy().into_owned())
}

fn kind_at(vm: &mut Vm<'_>, path: &str) -> Option<FileKind> {
    let place = (!path.is_empty()).then(|| locate(vm, path))?;
    scratch::kind(vm, &place).or_else(|| vm.embedder().file_kind(&place))
}

fn kind(vm: &mut Vm<'_>, path: &Value) -> Result<Option<FileKind>> {
    path_of(vm, path).map(|path| kind_at(vm, &path))
}

fn size(vm: &mut Vm<'_>, path: &Value) -> Result<Option<usize>> {
    kind(vm, path)?
        .filter(|kind| *kind == FileKind::File)
        .map(|_| Ok(read(vm, path)?.len()))
        .transpose()
}

/// The exception for a failed system call, in the words of MRI's `function`.
fn raise(vm: &Vm<'_>, error: &io::Error, function: &str, path: &str) -> Error {
    let (class, cause) = match error.kind() {
        io::ErrorKind::NotFound => (&ENOENT, "No such file or directory"),
        io::ErrorKind::PermissionDenied => (&EACCES, "Permission denied"),
        io::ErrorKind::IsADirectory => (&EISDIR, "Is a directory"),
        io::ErrorKind::NotADirectory => (&ENOTDIR, "Not a directory"),
        _ => return vm.unsupported(format!("reading `{path}` ({error})")),
    };
    let function = if std::ptr::eq(class, &EISDIR) { "io_fread" } else { function };
    vm.error(class, format!("{cause} @ {function} - {path}"))
}

/// The bytes of the file at `path`.
pub(super) fn read(vm: &mut Vm<'_>, path: &Value) -> Result<Vec<u8>> {
    let path = path_of(vm, path)?;
    if path.is_empty() {
        return Err(raise(vm, &io::ErrorKind::NotFound.into(), "rb_sysopen", ""));
    }
    let place = locate(vm, &path);
    let bytes = scratch::content(vm, &place).map_or_else(|| vm.embedder().read_file(&place), Ok);
    let bytes = bytes.map_err(|error| raise(vm, &error, "rb_sysopen", &path))?;
    vm.check_bytes(bytes.len()).and(vm.steps(100 + bytes.len() / 64)).map(|()| bytes)
}

/// The text of a file in the encoding that the mode asks for.
fn open(vm: &mut Vm<'_>, path: &Value, mode: &Mode) -> Result<Str> {
    let encoding = if mode.is_binary { Encoding::Binary } else { Encoding::Utf8 };
    let text = Str::new(read(vm, path)?, encoding);
    let Some(encodings) = &mode.encodings else { return Ok(text) };
    let encodings = encodings.to_ascii_lowercase();
    if encodings.starts_with("bom|") && text.bytes().starts_with("\u{feff}".as_bytes()) {
        text.modify(vm)?.drain(..3);
    }
    for (name, method) in
        encodings.trim_start_matches("bom|").split(':').zip(["force_encoding", "encode!"])
    {
        vm.call(&(&text).into(), method, &[name.into()])?;
    }
    Ok(text)
}

/// Opens the first argument as the keywords say.
fn open_as_told(vm: &mut Vm<'_>, args: Args<'_>, mode: Option<&str>) -> Result {
    let values: Vec<_> =
        [args.at(0), mode.into()].into_iter().chain(args.keywords().map(Value::from)).collect();
    vm.instantiate(&FILE, Args { values: &values, has_keywords: args.has_keywords, block: None })
}

/// Takes a path, and perhaps a length and an offset.
fn read_part(vm: &mut Vm<'_>, args: Args<'_>) -> Result {
    let mut numbers = [None, None];
    for (index, number) in numbers.iter_mut().enumerate() {
        *number =
            args.positional().given(index + 1).map(|number| length_of(vm, number)).transpose()?;
    }
    let mode = Mode::of(vm, None, args, Mode::plain(false))?;
    if mode.writes {
        return refuse(vm, "writing the file", args);
    }
    let text = open(vm, &args[0], &mode)?;
    let offset = numbers[1].unwrap_or(0).min(text.len());
    text.modify(vm)?.drain(..offset);
    Ok(match numbers[0] {
        None => text.into(),
        Some(length) => (length == 0 || !text.is_empty())
            .then(|| binary(&text.bytes()[..length.min(text.len())]))
            .into(),
    })
}

fn join(vm: &mut Vm<'_>, parts: &[Value]) -> Result<String> {
    let mut path = String::new();
    for (index, part) in parts.iter().enumerate() {
        let part = match part {
            Value::Array(inner) => vm.nested(|vm| join(vm, &inner.to_vec()))?,
            part => path_of(vm, part)?,
        };
        if index == 0 {
            path = part
        } else {
            names::join(&mut path, &part)
        }
        vm.check_bytes(path.len())?;
    }
    Ok(path)
}

fn alternatives(vm: &Vm<'_>, pattern: &str) -> Result<Vec<String>> {
    let limit = wildcard::MAX_ALTERNATIVES;
    wildcard::expand_braces(pattern)
        .ok_or_else(|| vm.limit(format!("a file pattern has more than {limit} alternatives")))
}
