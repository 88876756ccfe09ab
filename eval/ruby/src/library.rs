//! Libraries that are written in Ruby and built into the program.

use std::sync::{Arc, OnceLock};

use crate::prelude::*;
use crate::{Location, Program, Unwind};

/// What the file name of a library starts with, as that of MRI's own Ruby code does.
const INTERNAL: &str = "<internal:";

/// Ruby code that is parsed once for the process, and runs at most once in a heap.
///
/// The code names its modules from the top, as in `module ::Demo`. It sees two constants that other
/// code does not:
///
/// - `Native`, with `unsupported(what)`, and the embedder's answers as `request(method, url)`,
///   `account` and `real_folder?(path)`, which is false for a link to one.
/// - `Partial`. What a class that includes it does not define is unsupported, since the real class
///   may have it. A module gets the same from `extend Partial`.
pub struct Library {
    name: &'static str,
    parts: &'static [&'static str],
    program: OnceLock<Option<Arc<Program>>>,
}

impl Library {
    /// A library whose code is the `parts`, one after the other.
    pub const fn new(name: &'static str, parts: &'static [&'static str]) -> Library {
        Library { name, parts, program: OnceLock::new() }
    }

    /// Runs the library, and tells whether this was the first time.
    pub fn load(&self, vm: &mut Vm<'_>) -> Result<bool> {
        let program = self.program.get_or_init(|| {
            Program::ruby(&format!("{INTERNAL}{}>", self.name), self.parts.concat().as_bytes()).ok()
        });
        let Some(program) = program else {
            return Err(vm.unsupported(format!("the library `{}`", self.name)));
        };
        let is_new = vm.heap().0.required.borrow_mut().insert(program.file());
        if is_new {
            vm.run_within(program, &vm.heap().main_object(), &[(&SURROUNDINGS).into()])?;
        }
        Ok(is_new)
    }

    /// Makes the module `name` in `owner`, and runs the library to fill it. This is how to make
    /// the [`Constant`](crate::native::Constant) of that name.
    pub fn module(&self, vm: &mut Vm<'_>, owner: &'static NativeClass, name: &str) -> Result {
        let module = vm.call(&MODULE.value(), name!("new"), &[])?;
        vm.heap().set_constant(owner, name, module.clone());
        self.load(vm).map(|_| module)
    }
}

static SURROUNDINGS: NativeClass = NativeClass::module("Library")
    .constants(&[("Native", |_| Ok(NATIVE.value())), ("Partial", |_| Ok(PARTIAL.value()))]);
static NATIVE: NativeClass = NativeClass::module("Library::Native").class_methods(&[&SERVICES]);
static PARTIAL: NativeClass =
    NativeClass::module("Library::Partial").private_methods(&[&GAPS]).class_methods(&[&MIXING]);

methods! {
    static SERVICES for Value;
    "unsupported" (1) => |vm, _, args| vm.to_text(&args[0]).and_then(|what| refuse(vm, what)),
    "real_folder?" (1) => |vm, _, args| {
        vm.to_text(&args[0]).map(|path| crate::stdlib::is_real_folder(vm, &path).into())
    },
    "account" (0) => |vm, _, _| match vm.embedder().account() {
        Some(account) => Ok(Value::pair(account.user, account.group)),
        None => refuse(vm, "the user that the code runs as".to_owned()),
    },
    "request" (2) => |vm, _, args| {
        let (method, url) = (vm.to_text(&args[0])?, vm.to_text(&args[1])?);
        let Some(response) = vm.embedder().request(&method, &url) else {
            // The path and the query may hold a token.
            let host = url.split(['/', '?']).nth(2).unwrap_or_default();
            return refuse(vm, format!("an HTTP request to `{host}`"));
        };
        let headers = response.headers.into_iter().map(|(name, value)| Value::pair(name, value));
        let body = Str::new(response.body, Encoding::Binary);
        Ok(vec![i64::from(response.status).into(), headers.collect(), body.into()].into())
    },
}

methods! {
    static MIXING for Value;
    "included" (1) => |vm, this, args| vm.call(&args[0], "extend", std::slice::from_ref(this)),
}

methods! {
    static GAPS for Value;
    "method_missing" (1..) => |vm, this, args| refuse_member(vm, this, &args[0]),
    "const_missing" (1) => |vm, this, args| refuse_member(vm, this, &args[0]),
    "respond_to_missing?" (2) => |vm, this, args| {
        // Ruby asks any object for these, and no library here has more of them than it defines.
        let conversions = "to_a to_ary to_hash to_int to_io to_path to_proc to_str coerce";
        let name = vm.to_name(&args[0])?;
        match conversions.split(' ').any(|conversion| conversion == name.as_str()) {
            true => Ok(false.into()),
            false => refuse_member(vm, this, &args[0]),
        }
    },
}

fn refuse_member(vm: &mut Vm<'_>, this: &Value, name: &Value) -> Result {
    let name = vm.to_name(name)?;
    let what = match this {
        Value::Class(_) if name.starts_with(char::is_uppercase) => {
            format!("the constant `{}::{name}`", vm.show(this))
        }
        Value::Class(_) => format!("the method `{}.{name}`", vm.show(this)),
        _ => format!("the method `{}#{name}`", vm.class_name(this)),
    };
    refuse(vm, what)
}

/// Ends the run, at the line that called into the library.
fn refuse(vm: &Vm<'_>, what: String) -> Result {
    let is_callers = |location: &Location| !location.file.starts_with(INTERNAL);
    let location = vm.heap().0.stack.frames().map(|frame| frame.location()).find(is_callers);
    Err(Unwind::Unsupported { what, location }.into())
}
