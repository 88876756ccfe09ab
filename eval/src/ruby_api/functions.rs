//! Ruby functions: loading their files, `Puppet::Functions.create_function`, and calls both ways.

use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use bunraku_functions::{Block, Flow};
use bunraku_model::diagnostic::Raised;
use bunraku_model::lower::canonical_name;
use bunraku_model::types::{Bounds, Kind, wording};
use bunraku_model::{Name, Result, Type, Value, error, name};
use bunraku_reads::Digest;
use bunraku_ruby::classes::{ARGUMENT_ERROR, OBJECT};
use bunraku_ruby::native::NativeClass;
use bunraku_ruby::{Args, Class, Proc, Program, Visit};
use smallvec::SmallVec;

use super::bridge::Bridge;
use super::dispatch::{self, Dispatcher, Resolved};
use super::sharing::Question;
use super::{Codebase, Context, Lambda, Raising, Ruby, ScopeHandle, Session, legacy};

static FUNCTIONS: NativeClass =
    NativeClass::module("Puppet::Functions").class_methods(&[&CREATION.methods]).incomplete();
static FUNCTION: NativeClass = NativeClass::class("Puppet::Functions::Function", &OBJECT)
    .methods(&[&FUNCTION_METHODS.methods])
    .class_methods(&[&dispatch::DECLARATIONS]);
pub(super) static INTERNAL_FUNCTION: NativeClass =
    NativeClass::class("Puppet::Functions::InternalFunction", &FUNCTION)
        .methods(&[&INTERNAL_METHODS.methods]);

static NAMESPACE: NativeClass = NativeClass::module("Puppet::Pops::Functions").incomplete();
static HANDLE: NativeClass = NativeClass::class("Puppet::Pops::Functions::Function", &OBJECT)
    .methods(&[&HANDLE_METHODS.methods])
    .incomplete();
pub(super) static DISPATCHER: NativeClass =
    NativeClass::class("Puppet::Pops::Functions::Dispatcher", &OBJECT)
        .methods(&[&DISPATCHER_METHODS.methods])
        .incomplete();

pub(super) static CLASSES: &[&NativeClass] = &[
    &NAMESPACE,
    &HANDLE,
    &DISPATCHER,
    &FUNCTIONS,
    &FUNCTION,
    &INTERNAL_FUNCTION,
    &dispatch::BUILDER,
    &dispatch::INTERNAL_BUILDER,
    &dispatch::ALIASES,
    &dispatch::CACHE,
];

/// The file of a function, as all compiles share it.
pub(crate) struct RubyFunction {
    pub(super) name: Name,
    file: String,
    program: Arc<Program>,
    is_legacy: bool,
    /// Stands for it in the keys of shared work.
    identity: Digest,
    /// The types of the signatures, as the first compile that loaded the file resolved them.
    pub(super) resolved: OnceLock<(Arc<Resolved>, bunraku_reads::Trace)>,
}

impl RubyFunction {
    /// Parses the file that should define the function `name`.
    pub(crate) fn load(
        code: &dyn Codebase,
        name: Name,
        file: &str,
        is_legacy: bool,
    ) -> Result<RubyFunction> {
        let program = Arc::clone(code.ruby_file(file)?);
        let forbids_methods =
            is_legacy && bunraku_model::Semantics::of(code.dialect()).forbids_legacy_methods;
        if let Some(line) = program.first_method_definition().filter(|_| forbids_methods) {
            let error = error!(
                BadFunction,
                "the file of the 3.x function '{name}' may not define a method"
            );
            let labelled = |source: Arc<bunraku_model::Source>| {
                error.clone().label(source.place(source.line_span(line)), "defined here")
            };
            return Err(code
                .ruby_source(file)
                .map_or(error.clone(), labelled)
                .hint("use a lambda, or the modern function API"));
        }
        Ok(RubyFunction {
            name,
            file: file.to_owned(),
            program,
            is_legacy,
            identity: Digest::of(file.as_bytes()).then(name.as_bytes()),
            resolved: OnceLock::new(),
        })
    }

    /// What all compiles of the environment know it by.
    pub(super) fn key(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}

impl Session {
    /// The object of the modern function with this [key](RubyFunction::key), if it is loaded.
    pub(super) fn function_object(&self, key: usize) -> Option<&Ruby> {
        match &**self.functions.get(&key)? {
            Loaded::Modern(modern) => Some(&modern.instance),
            Loaded::Legacy(_) => None,
        }
    }
}

/// A function whose file has run in this compile's heap.
pub(super) enum Loaded {
    Modern(Modern),
    Legacy(Rc<legacy::Definition>),
}

pub(super) struct Modern {
    /// The function's object, which holds its [`Dispatcher`].
    pub(super) instance: Ruby,
    /// Whether the class puts its own `call` before dispatch, usually to get at the scope.
    overrides_call: bool,
}

type Values = SmallVec<[Ruby; 4]>;

/// A Ruby block that was given to a Puppet function.
#[derive(Clone)]
pub(crate) struct RubyBlock(Proc);

impl RubyBlock {
    /// The least and the most arguments that it takes.
    pub(crate) fn arity(&self) -> (usize, Option<usize>) {
        match usize::try_from(self.0.arity()) {
            Ok(count) => (count, Some(count)),
            Err(_) => ((-self.0.arity() - 1) as usize, None),
        }
    }
}

bound! {
    static CREATION;
    "create_function" (1..=2) => |bridge, _, args| {
        let base = match args.get(1) {
            None => (&FUNCTION).into(),
            Some(&Ruby::Class(base)) if bridge.heap.inherits(base, &FUNCTION) => base,
            Some(_) => {
                return Err(bridge.error(
                    &ARGUMENT_ERROR,
                    "a function must be based on Puppet::Functions::Function",
                ));
            }
        };
        let (name, class) = (bridge.name(&args[0])?, bridge.heap.new_class(base));
        let mut vm = bridge.vm();
        dispatch::begin(&mut vm, class, name)?;
        let body = args.need_block(&mut vm)?;
        vm.class_exec(class, body, Args::new(&[Ruby::Class(class)]))?;
        Ok(Ruby::Class(class))
    },
}

bound! {
    static FUNCTION_METHODS;
    "initialize" (0..=2) => |_, _, _| Ok(Ruby::Nil),
    "call" (1..) => |bridge, this, args| {
        bridge.dispatch_from_ruby(this, &args[0], &args[1..], args.block)
    },
    "closure_scope" (0) => |bridge, _, _| Ok(bridge.scope_object(ScopeHandle::TOP)),
    "loader" (0) => |_, _, _| Ok(super::pops::loader()),
    "call_function" (1..) => |bridge, _, args| {
        bridge.call_function(ScopeHandle::TOP, &args[0], &args[1..], args.block)
    },
}

/// What a loader gives for the function `name`.
pub(super) fn handle(name: Name) -> Ruby {
    Ruby::native(&HANDLE, name)
}

bound! {
    static HANDLE_METHODS;
    "call" (1..) => |bridge, this, args| {
        let (name, scope) = (bridge.payload::<Name>(this)?, bridge.payload(&args[0])?);
        bridge.call_function(scope, &Ruby::from(name), &args[1..], args.block)
    },
}

bound! {
    static DISPATCHER_METHODS;
    "dispatch" (3) => |bridge, _, args| {
        let values = bridge.vm().to_ary(&args[2])?.to_vec();
        bridge.dispatch_from_ruby(&args[0], &args[1], &values, args.block)
    },
}

bound! {
    static INTERNAL_METHODS;
    "call_function_with_scope" (2..) => |bridge, _, args| {
        let scope = bridge.payload(&args[0])?;
        bridge.call_function(scope, &args[1], &args[2..], args.block)
    },
}

impl dyn Context<'_> + '_ {
    /// Calls a function that is written in Ruby.
    pub(crate) fn call_function(
        &mut self,
        function: &RubyFunction,
        arguments: &mut [Value],
        block: Option<Block>,
    ) -> Flow {
        self.session().missing_library = None;
        let result = self.in_ruby(|bridge| {
            let loaded = bridge.load_function(function)?;
            let callee = block.is_none().then_some(function.identity);
            bridge.shared(callee, arguments, |bridge, arguments| match &*loaded {
                Loaded::Modern(modern) => bridge.call_modern(modern, arguments, block),
                Loaded::Legacy(definition) => bridge.call_legacy(definition, arguments),
            })
        });
        result.map_err(|unwind| {
            unwind.map_error(|error| self.offer_stub(error, function.name, arguments))
        })
    }

    /// The declared type of what a function gives for these arguments.
    pub(crate) fn return_type(
        &mut self,
        function: &RubyFunction,
        arguments: &[Value],
    ) -> Flow<Option<Type>> {
        let found =
            self.ask_dispatcher(function, |dispatcher| dispatcher.result_type(arguments))?;
        Ok(found.transpose()?.flatten())
    }

    /// The types that the signatures of a function declare for its result.
    pub(crate) fn return_types(&mut self, function: &RubyFunction) -> Flow<Vec<Type>> {
        Ok(self.ask_dispatcher(function, Dispatcher::result_types)?.unwrap_or_default())
    }

    fn ask_dispatcher<T>(
        &mut self,
        function: &RubyFunction,
        ask: impl FnOnce(&Dispatcher) -> T,
    ) -> Flow<Option<T>> {
        Ok(match &*self.in_ruby(|bridge| bridge.load_function(function))? {
            Loaded::Modern(modern) => Visit::aside(|| modern.instance.payload()).map(ask),
            Loaded::Legacy(_) => None,
        })
    }

    /// Runs a Ruby block for the Puppet function that was given it.
    pub(crate) fn call_block(&mut self, block: &RubyBlock, arguments: &mut [Value]) -> Flow {
        self.in_ruby(|bridge| {
            let arguments = bridge.lend_all(arguments)?;
            let result = block.0.call(&mut bridge.vm(), &arguments)?;
            bridge.adopt(&result)
        })
    }
}

impl Bridge<'_, '_> {
    pub(super) fn load_function(&mut self, function: &RubyFunction) -> Raising<Rc<Loaded>> {
        let key = function.key();
        if let Some(loaded) = self.session().functions.get(&key) {
            return Ok(Rc::clone(loaded));
        }
        let loaded = if function.is_legacy {
            self.run_legacy_file(function.name, &function.program)?;
            self.session().legacy.get(&function.name).cloned().map(Loaded::Legacy)
        } else {
            let load = |bridge: &mut Self| match bridge.vm().run(&function.program)? {
                Ruby::Class(class) => bridge.instantiate(function, class),
                _ => Ok(None),
            };
            self.lasting(|| function.identity, load)?.0.map(Loaded::Modern)
        };
        let Some(loaded) = loaded.map(Rc::new) else {
            let error = error!(
                BadFunction,
                "'{}' does not define the function '{}'", function.file, function.name
            );
            return Err(self.raise(error.into()));
        };
        self.session().functions.insert(key, Rc::clone(&loaded));
        Ok(loaded)
    }

    pub(super) fn lend_all(&mut self, values: &[Value]) -> Raising<Values> {
        values.iter().map(|value| self.to_ruby(value)).collect()
    }

    fn call_modern(
        &mut self,
        function: &Modern,
        arguments: &[Value],
        block: Option<Block>,
    ) -> Raising<Value> {
        let (scope, mut values) = (self.compile()?.current_scope(), self.lend_all(arguments)?);
        let result = self.with_lambda(block, |bridge, block| {
            if !function.overrides_call {
                return bridge.dispatch(&function.instance, scope, arguments, values, block);
            }
            values.insert(0, bridge.scope_object(scope));
            bridge.vm().call_with(
                &function.instance,
                name!("call"),
                Args::new(&values).with_block(block),
            )
        })?;
        self.adopt_kept(&result)
    }

    /// Calls the method whose signature fits. `values` are the `arguments` as Ruby has them.
    fn dispatch(
        &mut self,
        instance: &Ruby,
        scope: ScopeHandle,
        arguments: &[Value],
        mut values: Values,
        block: Option<&Proc>,
    ) -> Raising {
        // A dispatcher never changes.
        let dispatcher: &Dispatcher = Visit::aside(|| self.vm().payload(instance))?;
        let block_type = match self.lambda_of(block) {
            Some(lambda) => Some(self.in_puppet(|compile| compile.lambda_type(lambda))?),
            None => block.map(|block| self.type_of_block(block)).transpose()?,
        };
        let chosen = dispatcher.choose(arguments, block_type.as_ref());
        let (dispatch, signature) = chosen.map_err(|error| self.raise(error.into()))?;
        for &(position, injection) in &dispatch.injections {
            values.insert(position.min(values.len()), self.inject(injection, scope));
        }
        let args = Args::new(&values).with_block(block);
        let result = match arguments.last().is_some_and(super::lookup::is_context) {
            true => self.call_backend(instance, dispatch.method, args)?,
            false => self.vm().call_with(instance, dispatch.method, args)?,
        };
        if dispatch.is_mismatch {
            let words = format!("'{}' {}", dispatcher.name, self.text(&result)?);
            let error = error!(BadArgument, "{words}").in_puppet(Raised::Argument, words);
            return Err(self.raise(error.into()));
        }
        if let Some(expected) = &signature.result {
            let subject = format_args!("the result of '{}'", dispatcher.name);
            let value = self.adopt(&result)?;
            expected.check(&value, subject).map_err(|error| {
                let subject =
                    format!("value returned from function '{}' has wrong type,", dispatch.method);
                let words = wording::mismatch(&subject, expected, &Type::detailed(&value));
                self.raise(error.in_puppet(Raised::Assertion, words).into())
            })?;
        }
        Ok(result)
    }

    /// Dispatches for Ruby code that has the function's object.
    fn dispatch_from_ruby(
        &mut self,
        instance: &Ruby,
        scope: &Ruby,
        values: &[Ruby],
        block: Option<&Proc>,
    ) -> Raising {
        let (scope, arguments) = (self.payload(scope)?, self.adopt_all(values)?);
        self.dispatch(instance, scope, &arguments, values.into(), block)
    }

    /// The `Callable` of a block that is written in Ruby, by its parameters.
    fn type_of_block(&mut self, block: &Proc) -> Raising<Type> {
        let parameters = self.send(&block.into(), name!("parameters"), &[])?;
        let mut size = Bounds::exactly(0);
        for parameter in self.vm().to_ary(&parameters)?.iter() {
            let kind = self.send(&parameter, name!("first"), &[])?;
            match self.name(&kind)?.as_str() {
                "rest" => size.max = i128::MAX,
                kind => {
                    size = Bounds {
                        min: size.min + i128::from(kind == "req"),
                        max: size.max.saturating_add(1),
                    }
                }
            }
        }
        let parameters = Some(Kind::Tuple(vec![Type::ANY], Some(size)).into());
        Ok(Kind::Callable { parameters, block: None, returns: None }.into())
    }

    /// The Puppet lambda that a block stands for, if it is one.
    fn lambda_of(&mut self, block: Option<&Proc>) -> Option<Block> {
        self.session().lambdas.get(&block?.embedded_id()?).copied()
    }

    /// Makes the object of a function, unless `class` is not that of the function.
    fn instantiate(&mut self, function: &RubyFunction, class: Class) -> Raising<Option<Modern>> {
        let Some(dispatcher) = self.dispatcher(function, class)? else { return Ok(None) };
        let instance =
            self.vm().instantiate(class, Args::new(&[Ruby::Nil, super::pops::loader()]))?;
        instance.set_payload(dispatcher);
        let call =
            self.send(&Ruby::Class(class), name!("instance_method"), &[Ruby::from(name!("call"))])?;
        let overrides_call = !self.send(&call, name!("owner"), &[])?.is_same(&FUNCTION.value());
        Ok(Some(Modern { instance, overrides_call }))
    }

    /// Does `work` with a Ruby block for a Puppet lambda. The block dies with the lambda.
    fn with_lambda(
        &mut self,
        block: Option<Block>,
        work: impl FnOnce(&mut Self, Option<&Proc>) -> Raising,
    ) -> Raising {
        let Some(block) = block else { return work(self, None) };
        let session = self.session();
        session.lambdas_made = session.lambdas_made.wrapping_add(1);
        let id = session.lambdas_made;
        session.lambdas.insert(id, block);
        let arity =
            if block.min == block.max { i32::from(block.min) } else { -i32::from(block.min) - 1 };
        let result = work(self, Some(&Proc::embedded(id, arity)));
        self.session().lambdas.remove(&id);
        result
    }

    /// Runs the Puppet lambda that Ruby yields to.
    pub(super) fn call_lambda(&mut self, id: u32, arguments: &[Ruby]) -> Raising {
        let block = self.session().lambdas.get(&id).copied();
        let block = block.ok_or_else(|| {
            self.heap.unsupported("a call of a lambda after its function has returned")
        })?;
        let mut arguments = self.adopt_all(arguments)?;
        let result = self.in_puppet(|compile| compile.call_lambda(block, &mut arguments))?;
        self.to_ruby(&result)
    }

    /// Calls any function for Ruby, as code in `scope` would.
    pub(super) fn call_function(
        &mut self,
        scope: ScopeHandle,
        name: &Ruby,
        arguments: &[Ruby],
        block: Option<&Proc>,
    ) -> Raising {
        let name = canonical_name(&self.name(name)?);
        let lambda = self.lambda_of(block).map(Lambda::Puppet);
        // A block cannot be sent with a question, so a Ruby function takes it within this dialogue.
        if block.is_some()
            && lambda.is_none()
            && let Some(key) = self.ask(scope, Question::LoadRuby(name), &mut [])?.as_int()
            && let Some(instance) = self.session().function_object(key as usize).cloned()
        {
            let values = [&[self.scope_object(scope)], arguments].concat();
            let args = Args::new(&values).with_block(block);
            return self.vm().call_with(&instance, name!("call"), args);
        }
        let mut arguments = self.adopt_all(arguments)?;
        let lambda = lambda.or_else(|| block.map(|block| Lambda::Ruby(RubyBlock(block.clone()))));
        let result = match lambda {
            None => self.ask(scope, Question::Call(name), &mut arguments)?,
            _ => {
                self.sharing().mark_opaque();
                self.in_puppet(|compile| {
                    compile.call_function(scope, name, &mut arguments, lambda)
                })?
            }
        };
        self.to_ruby(&result)
    }
}
