//! `require` and its kin.

use std::path::{Component, Path, PathBuf};

use crate::Required;
use crate::prelude::*;

methods! {
    pub(super) static FUNCTIONS for Value;
    "require" (1) => |vm, _, args| {
        path_argument(vm, &args[0]).and_then(|path| load(vm, &path, true))
    },
    "load" (1..=2) => |vm, _, args| match path_argument(vm, &args[0])? {
        _ if args.at(1).is_truthy() => Err(vm.unsupported("`load` within a module")),
        path if path.extension().is_some_and(|ending| ending == "rb") => load(vm, &path, false),
        _ => Err(vm.unsupported("`load` of a file whose name does not end in `.rb`")),
    },
    "require_relative" (1) => |vm, _, args| {
        let path = calling_folder(vm).join(path_argument(vm, &args[0])?);
        load(vm, &path, true)
    },
    "__dir__" (0) => |vm, _, _| Ok((*calling_folder(vm).to_string_lossy()).into()),
    "autoload" (2) => |vm, _, args| {
        let module = vm.calling_frame().scope.module();
        vm.call_with(&module.into(), "autoload", args)
    },
}

fn path_argument(vm: &mut Vm<'_>, value: &Value) -> Result<PathBuf> {
    let path = vm.try_call(value, "to_path", &[])?;
    vm.to_text(path.as_ref().unwrap_or(value)).map(PathBuf::from)
}

fn calling_folder(vm: &mut Vm<'_>) -> PathBuf {
    Path::new(vm.calling_frame().location().file.as_str())
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .map_or_else(|| ".".into(), Path::to_owned)
}

/// The path without `.` and `..`, and without `.rb`.
fn library_name(path: &Path) -> String {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => drop(plain.pop()),
            _ => plain.push(component),
        }
    }
    let name = plain.to_string_lossy();
    name.strip_suffix(".rb").unwrap_or(&name).to_owned()
}

fn find(vm: &mut Vm<'_>, path: &Path) -> Result<Required> {
    // Functions often require a library on each call, so Ruby's own are settled first.
    let name = library_name(path);
    if !name.contains('/') && vm.heap.is_standard_library(&name) {
        return Ok(Required::Provided);
    }
    let found = vm.embedder().find_program(&name);
    if name.starts_with('~') {
        return Err(vm.unsupported("a library in a home folder"));
    }
    if !matches!(found, Required::Missing)
        || path.is_absolute()
        || path.starts_with(".")
        || path.starts_with("..")
    {
        return Ok(found);
    }
    let folders = vm.global(name!("$:"));
    for folder in vm.splat(&folders)?.iter() {
        let name = library_name(&path_argument(vm, &folder)?.join(path));
        match vm.embedder().find_program(&name) {
            Required::Missing => {}
            found => return Ok(found),
        }
    }
    Ok(if vm.heap.is_standard_library(&name) { Required::Provided } else { Required::Missing })
}

fn load(vm: &mut Vm<'_>, path: &Path, only_once: bool) -> Result {
    if let Some(is_new) = crate::stdlib::require(vm, &library_name(path))? {
        return Ok(is_new.into());
    }
    let required = &vm.heap().0.required;
    let name = path.to_string_lossy();
    match find(vm, path)? {
        Required::Program(program) => {
            if !only_once {
                return vm.run(&program).map(|_| true.into());
            }
            let loaded = crate::Visit::aside(|| vm.read_global(name!("$\"")))
                .and_then(|loaded| vm.to_ary(&loaded))?;
            let is_this = |file: &Value| matches!(file, Value::Str(file) if *file.bytes() == *program.file.as_bytes());
            if loaded.items().iter().any(is_this) || !required.borrow_mut().insert(program.file) {
                return Ok(false.into());
            }
            let mut run = |vm: &mut Vm<'_>| {
                vm.run(&program).and_then(|_| loaded.push(vm, program.file.as_str().into()))
            };
            let caller = vm.caller();
            let result = vm.embedder().run_library(caller, program.file, &mut run);
            let result = result.unwrap_or_else(|| run(vm));
            required.borrow_mut().remove(&program.file);
            result.map(|()| true.into())
        }
        Required::Provided => Ok(false.into()),
        Required::Invalid(error) => {
            Err(vm.syntax_error(Name::new(&format!("{}.rb", library_name(path))), &error))
        }
        Required::Unsupported => Err(vm.unsupported(format!("the library `{name}`"))),
        Required::Missing if path.starts_with(".") || path.starts_with("..") => {
            Err(vm.unsupported("a library that is found from the working folder"))
        }
        Required::Missing => Err(vm.error_with(
            &LOAD_ERROR,
            format!("cannot load such file -- {name}"),
            &[("path", (*name).into())],
        )),
    }
}
