//! Ruby that outlives a compile, and starts compiles itself: that of a test suite.
//!
//! Native methods have only a [`Vm`], so each function here reaches the context through a method of
//! a class that has no name in Ruby.

use std::cell::Cell;

use bunraku_functions::Flow;
use bunraku_model::{Diagnostic, Dialect, Name, Value, name};
use bunraku_ruby::classes::OBJECT;
use bunraku_ruby::native::NativeClass;
use bunraku_ruby::{Error, Heap, Vm};

use super::bridge::Bridge;
use super::functions::Loaded;
use super::{Context, Raising, Ruby, Session, errors};

/// A context that can become a compile.
pub(crate) trait Restart {
    /// Does what `request` asks for, and leaves the answer in it.
    fn restart(&mut self, request: &dyn std::any::Any);
}

/// The heap of a test suite, with the objects that stay the same through its compiles.
pub(crate) struct Lasting(Session);

impl Lasting {
    pub(crate) fn new(dialect: Dialect) -> Lasting {
        let heap = Some(super::new_heap(dialect));
        Lasting(Session { heap, allows_overrides: true, ..Session::default() })
    }

    /// A session in which nothing has been loaded.
    pub(crate) fn session(&self) -> Session {
        self.0.heap.iter().for_each(Heap::renew_steps);
        self.0.successor()
    }
}

impl Session {
    /// The session for the next compile in this heap. It keeps the 3.x functions that Ruby defined.
    pub(crate) fn successor(&self) -> Session {
        Session {
            heap: self.heap.clone(),
            legacy: self.legacy.clone(),
            singletons: self.singletons.clone(),
            allows_overrides: self.allows_overrides,
            ..Session::default()
        }
    }
}

impl dyn Context<'_> + '_ {
    /// Runs the Ruby of a test suite.
    pub(crate) fn in_harness<T>(
        &mut self,
        work: impl FnOnce(&mut Vm<'_>) -> Raising<T>,
    ) -> Flow<T> {
        self.in_ruby(|bridge| work(&mut bridge.vm()))
    }
}

static SERVICE: NativeClass = NativeClass::class("Harness", &OBJECT).methods(&[&SERVICES.methods]);

type Slot<T> = Cell<Option<T>>;

bound! {
    static SERVICES;
    "to_ruby" (0) => |bridge, this, _| {
        bridge.payload::<Value>(this).and_then(|value| bridge.copy_to_ruby(&value))
    },
    "from_ruby" (1) => |bridge, _, args| Ok(Ruby::native(&OBJECT, bridge.copy_from_ruby(&args[0])?)),
    "raise" (0) => |bridge, this, _| {
        let (error, node) = bridge.payload::<(Diagnostic, String)>(this)?;
        Err(bridge.raise_for_node(error, &node))
    },
    "describe" (0) => |bridge, this, _| {
        let error = this.payload::<Slot<Error>>().and_then(Cell::take);
        Ok(error.map(|error| Ruby::native(&OBJECT, bridge.escape(error).into_diagnostic())).into())
    },
    "restart" (0) => |bridge, this, _| {
        let request = bridge.payload::<std::rc::Rc<dyn std::any::Any>>(this)?;
        match bridge.context.restartable() {
            Some(context) => context.restart(&*request),
            None => return Err(bridge.heap.unsupported("a compile within a compile")),
        }
        Ok(Ruby::Nil)
    },
    "function" (0) => |bridge, this, _| bridge.payload(this).and_then(|name| function_object(bridge, name)),
}

fn function_object(bridge: &mut Bridge<'_, '_>, name: Name) -> Raising {
    if let Some(function) = bridge.in_puppet(|compile| compile.ruby_function(name))? {
        return Ok(match &*bridge.load_function(function)? {
            Loaded::Modern(modern) => modern.instance.clone(),
            Loaded::Legacy(_) => name.into(),
        });
    }
    Ok(match bridge.in_puppet(|compile| compile.has_function(name))? {
        true => super::functions::handle(name),
        false => bridge.session().has_legacy_function(name).then_some(name).into(),
    })
}

fn ask(vm: &mut Vm<'_>, service: Name, subject: impl std::any::Any, values: &[Ruby]) -> Raising {
    vm.call(&Ruby::native(&SERVICE, subject), service, values)
}

pub(crate) fn restart(vm: &mut Vm<'_>, request: std::rc::Rc<dyn std::any::Any>) -> Raising<()> {
    ask(vm, name!("restart"), request, &[]).map(drop)
}

/// A copy of a Puppet value for Ruby.
pub fn to_ruby(vm: &mut Vm<'_>, value: &Value) -> Raising {
    ask(vm, name!("to_ruby"), value.clone(), &[])
}

/// A copy of a Ruby value for Puppet.
pub fn from_ruby(vm: &mut Vm<'_>, value: &Ruby) -> Raising<Value> {
    let adopted = ask(vm, name!("from_ruby"), (), std::slice::from_ref(value))?;
    vm.payload(&adopted).cloned()
}

/// The exception with which Puppet ends the compile of `node`, in its words.
pub fn exception(vm: &mut Vm<'_>, error: &Diagnostic, node: &str) -> Error {
    let raised = ask(vm, name!("raise"), (error.clone(), node.to_owned()), &[]);
    raised.err().unwrap_or_else(|| vm.runtime_error(&error.message))
}

/// The error that an exception stands for, if it arose outside Ruby.
pub fn origin(vm: &mut Vm<'_>, exception: &Ruby) -> Option<Diagnostic> {
    errors::origin(vm, exception).flatten()
}

/// What ended Ruby code, for people.
pub fn describe(vm: &mut Vm<'_>, error: Error) -> Raising<Diagnostic> {
    let described = ask(vm, name!("describe"), Slot::new(Some(error)), &[])?;
    vm.payload(&described).cloned()
}

/// The function `name` of the running compile: an object with `call(scope, *arguments)`, the name
/// as a symbol for one of the 3.x API, or `nil`.
pub fn function(vm: &mut Vm<'_>, name: &str) -> Raising {
    ask(vm, name!("function"), Name::new(name), &[])
}
