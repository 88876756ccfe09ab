//! Functions of the 3.x API: `newfunction`, and calls such as `scope.function_template([...])`.

use std::rc::Rc;
use std::sync::Arc;

use bunraku_functions::{Builtin, Flow, amount, find};
use bunraku_model::diagnostic::Raised;
use bunraku_model::{Name, Semantics, Value, error, name};
use bunraku_reads::Digest;
use bunraku_ruby::classes::{ARGUMENT_ERROR, OBJECT};
use bunraku_ruby::native::NativeClass;
use bunraku_ruby::{Args, Proc, Program, Visit};

use super::bridge::Bridge;
use super::errors::{DEV_ERROR, PARSE_ERROR};
use super::scope::{SCOPE, no_method};
use super::sharing::{LegacyKind, Question};
use super::{Context, Raising, Ruby, ScopeHandle, util};

static FUNCTIONS: NativeClass =
    NativeClass::module("Puppet::Parser::Functions").class_methods(&[&LEGACY_FUNCTIONS.methods]);
static AUTOLOADER: NativeClass =
    NativeClass::class("Puppet::Parser::Functions::AutoloaderDelegate", &OBJECT)
        .methods(&[&AUTOLOADER_METHODS.methods]);

pub(super) static CLASSES: &[&NativeClass] = &[&FUNCTIONS, &AUTOLOADER];

/// The built-in functions that have moved to the modern API and can still be called the old way.
const STILL_CALLABLE: [&str; 5] = ["contain", "include", "require", "scanf", "versioncmp"];

/// A function that `newfunction` has defined.
pub(super) struct Definition {
    name: Name,
    /// The method of scopes that holds its body.
    method: Name,
    /// The number of arguments, or minus one more than their least number.
    arity: i64,
    returns_value: bool,
}

/// What `function_name` leads to.
enum Target {
    Ruby(Rc<Definition>),
    Builtin(&'static Builtin),
    /// A stub, or a function of the embedder.
    Replacement,
}

bound! {
    static LEGACY_FUNCTIONS;
    "newfunction" (1..=2) => newfunction,
    "function" (1..=2) => |bridge, _, args| {
        let name = bridge.name(&args[0])?;
        Ok(if bridge.find_legacy(name)?.is_some() {
            format!("function_{name}").into()
        } else {
            false.into()
        })
    },
    "rvalue?" (1..=2) => |bridge, _, args| {
        let name = bridge.name(&args[0])?;
        Ok(Ruby::from(match bridge.find_legacy(name)? {
            Some(Target::Ruby(definition)) => definition.returns_value,
            Some(Target::Builtin(builtin)) => !builtin.is_statement(),
            other => other.is_some(),
        }))
    },
    "arity" (1..=2) => |bridge, _, args| {
        let name = bridge.name(&args[0])?;
        if let Some(Target::Builtin(_) | Target::Replacement) = bridge.find_legacy(name)? {
            return Err(bridge.heap.unsupported(format!("the `arity` of the function '{name}'")));
        }
        Ok(bridge.session().legacy.get(&name).map_or(-1, |definition| definition.arity).into())
    },
    "autoloader" (0) => |_, _, _| Ok(Ruby::object(&AUTOLOADER)),
}

bound! {
    static AUTOLOADER_METHODS;
    // A function is loaded when it is first called, so there is nothing to do beforehand.
    "loadall" (0..=1) => |_, _, _| Ok(Ruby::Nil),
    "load" | "loaded?" (1..=2) => |bridge, _, args| {
        let name = bridge.name(&args[0])?;
        Ok(bridge.find_legacy(name)?.is_some().into())
    },
}

bound! {
    static SCOPE_CALLS;
    "method_missing" (1..) => call_prefixed,
    // As in Puppet, a function has its method only once it is loaded.
    "respond_to_missing?" (2) => |bridge, _, args| {
        let name = bridge.name(&args[0])?.strip_prefix("function_").map(Name::new);
        let session = bridge.session();
        Ok(name
            .is_some_and(|name| {
                session.legacy.contains_key(&name) || session.legacy_builtins.contains(&name)
            })
            .into())
    },
}

fn newfunction(bridge: &mut Bridge<'_, '_>, _: &Ruby, args: Args<'_>) -> Raising {
    let name = bridge.name(&args[0])?;
    let body: &Proc = args.need_block(&mut bridge.vm())?;
    let option = |key| util::option(&args, 1, key);
    let arity = option("arity")
        .filter(Ruby::is_truthy)
        .map_or(Ok(-1), |arity| bridge.vm().to_int(&arity))?;
    let returns_value = match option("type").unwrap_or_default() {
        Ruby::Nil => false,
        Ruby::Symbol(kind) if matches!(kind.as_str(), "statement" | "rvalue") => {
            kind.as_str() == "rvalue"
        }
        _ => {
            return Err(
                bridge.error(&DEV_ERROR, "the type of a function must be :statement or :rvalue")
            );
        }
    };
    let method = Name::new(&format!("real_function_{name}"));
    // Each call loads the file of its function first, so no call can tell when that was.
    let is_own = bridge.session().legacy_file.take_if(|file| *file == name).is_some();
    let mut define = || bridge.vm().define_method(&SCOPE, method, body);
    if is_own { Visit::aside(define) } else { define() }?;
    bridge
        .session()
        .legacy
        .insert(name, Rc::new(Definition { name, method, arity, returns_value }));
    Ok(Ruby::from(name))
}

fn call_prefixed(bridge: &mut Bridge<'_, '_>, this: &Ruby, args: Args<'_>) -> Raising {
    let method = bridge.name(&args[0])?;
    let name = method.strip_prefix("function_").map(Name::new);
    let Some((name, target)) =
        name.zip(name.map(|name| bridge.find_legacy(name)).transpose()?.flatten())
    else {
        return Err(no_method(bridge, this, method));
    };
    let Some(list @ Ruby::Array(items)) = args.get(1) else {
        let message = format!("{method} takes one array of arguments, as in {method}([1])");
        return Err(bridge.error(&ARGUMENT_ERROR, message));
    };
    let builtin = match target {
        Target::Ruby(definition) => {
            let result = bridge.run_legacy(&definition, this, list, items.len())?;
            let plain = |value: Ruby| {
                if value.is_same(&Ruby::from(name!("undef"))) { Ruby::Nil } else { value }
            };
            return bridge.rebuild(result, plain, plain, 0);
        }
        Target::Builtin(builtin) => Some(builtin),
        Target::Replacement => None,
    };
    let mut arguments = bridge.adopt_all(&items.to_vec())?;
    if let Some(builtin) = builtin
        && !builtin.is_legacy()
    {
        if builtin.is_statement()
            && builtin.name() != "hiera_include"
            && !STILL_CALLABLE.contains(&builtin.name())
        {
            let joined = bridge.send(list, "join", &[" ".into()])?;
            arguments = vec![bridge.adopt(&joined)?];
        } else if !STILL_CALLABLE.contains(&builtin.name())
            && !Semantics::of(bridge.code.dialect()).only_legacy_functions
        {
            let message =
                format!("{name}() can be called only as scope.call_function('{name}', [...])");
            return Err(bridge.error(&PARSE_ERROR, message));
        }
    }
    let scope = bridge.payload(this)?;
    let question = if builtin.is_some() { Question::CallBuiltin } else { Question::Call };
    let result = bridge.ask(scope, question(name), &mut arguments)?;
    bridge.to_ruby(&result)
}

impl super::Session {
    /// Whether some file has defined the 3.x function `name`.
    pub(crate) fn has_legacy_function(&self, name: Name) -> bool {
        self.legacy.contains_key(&name)
    }

    /// Whether a spec has defined its own `name` in the place of a built-in 3.x function.
    #[inline]
    pub(crate) fn replaces(&self, builtin: &Builtin, name: Name) -> bool {
        self.allows_overrides && builtin.is_legacy() && self.has_legacy_function(name)
    }
}

impl dyn Context<'_> + '_ {
    /// Calls a 3.x function that has no file of its own, and that another file has defined.
    #[cold]
    pub(crate) fn call_defined_legacy(&mut self, name: Name, arguments: &mut [Value]) -> Flow {
        let function = Rc::clone(&self.session().legacy[&name]);
        self.in_ruby(|bridge| {
            bridge.shared(None, arguments, |bridge, given| bridge.call_legacy(&function, given))
        })
    }
}

impl Bridge<'_, '_> {
    /// The function that has a `function_name` method, which is loaded if need be.
    fn find_legacy(&mut self, name: Name) -> Raising<Option<Target>> {
        let answer = self.ask(ScopeHandle::TOP, Question::LoadLegacy(name), &mut [])?;
        Ok(LegacyKind::of(&answer).and_then(|kind| match kind {
            LegacyKind::Ruby => self.session().legacy.get(&name).cloned().map(Target::Ruby),
            LegacyKind::Builtin => find(&name, self.code.dialect()).map(Target::Builtin),
            LegacyKind::Replacement => Some(Target::Replacement),
        }))
    }

    pub(super) fn load_legacy(&mut self, name: Name) -> Raising<Option<LegacyKind>> {
        let code = self.code;
        if self.or_raise(code.replaces_function(name))? {
            return Ok(Some(LegacyKind::Replacement));
        }
        if !self.session().has_legacy_function(name) {
            if self.session().legacy_builtins.contains(&name) {
                return Ok(Some(LegacyKind::Builtin));
            }
            let (builtin, file) = (find(&name, code.dialect()), code.legacy_function_file(&name));
            // A module may have a 3.x function with the name of one that Puppet gained later.
            let is_old = |builtin: &&Builtin| {
                builtin.is_legacy()
                    || builtin.is_statement()
                    || STILL_CALLABLE.contains(&builtin.name())
                    || file.is_none() && builtin.predates_modules()
            };
            if builtin.filter(is_old).is_some() {
                self.session().legacy_builtins.insert(name);
                return Ok(Some(LegacyKind::Builtin));
            }
            let Some(file) = file else { return Ok(None) };
            let program = self.or_raise(code.ruby_file(&file))?;
            self.run_legacy_file(name, program)?;
        }
        Ok(self.session().has_legacy_function(name).then_some(LegacyKind::Ruby))
    }

    /// Runs the file of a 3.x function, unless that is defined already.
    pub(super) fn run_legacy_file(&mut self, name: Name, program: &Arc<Program>) -> Raising<()> {
        if self.session().has_legacy_function(name) {
            return Ok(());
        }
        let outer = self.session().legacy_file.replace(name);
        let cause = || Digest::of(program.file().as_bytes());
        let result = self.lasting(cause, |bridge| bridge.vm().run(program));
        self.session().legacy_file = outer;
        result.map(drop)
    }

    fn run_legacy(
        &mut self,
        function: &Definition,
        scope: &Ruby,
        arguments: &Ruby,
        count: usize,
    ) -> Raising {
        let least = if function.arity < 0 { -function.arity - 1 } else { function.arity } as usize;
        let most = if function.arity < 0 { usize::MAX } else { least };
        if !(least..=most).contains(&count) {
            let (name, bound) = (function.name, if least == most { "" } else { "minimum " });
            let words =
                format!("{name}(): Wrong number of arguments given ({count} for {bound}{least})");
            let error = error!(RubyError, "{name}() takes {}, not {count}", amount(least, most));
            return Err(self.raise(error.in_puppet(Raised::Argument, words).into()));
        }
        let result = self.send(scope, function.method, std::slice::from_ref(arguments))?;
        Ok(if function.returns_value { result } else { Ruby::Nil })
    }

    /// Calls a 3.x function for Puppet code. It gets copies of its arguments.
    pub(super) fn call_legacy(
        &mut self,
        function: &Definition,
        arguments: &mut [Value],
    ) -> Raising<Value> {
        let mut copies = Vec::with_capacity(arguments.len());
        for argument in arguments.iter_mut() {
            bunraku_functions::legacy_argument(argument)
                .map_err(|error| self.raise(error.into()))?;
            copies.push(self.to_legacy(argument)?);
        }
        let scope = self.current_scope_object()?;
        let result = self.run_legacy(function, &scope, &copies.into(), arguments.len())?;
        self.adopt_copy(&result)
    }
}
