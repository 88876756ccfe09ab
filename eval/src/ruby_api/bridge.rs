//! Methods that need the context, and the handle through which they reach it.

use bunraku_functions::{Flow, Unwind};
use bunraku_model::{Name, Place};
use bunraku_ruby::native::{Body, Methods, NativeClass, NativeMethod};
use bunraku_ruby::{Args, Caller, Class, Error, Heap, Location, Visit, Vm};

use super::{Codebase, Compile, Context, Raising, Ruby, Session, new_heap};
use crate::node::Node;

/// A context and its Ruby heap, for the length of one call in either direction.
pub(super) struct Bridge<'a, 'e> {
    pub(super) context: &'a mut (dyn Context<'e> + 'a),
    pub(super) code: &'e dyn Codebase,
    pub(super) node: &'e Node,
    pub(super) heap: &'a Heap,
    /// The Ruby code that is calling, unless Puppet code is.
    caller: Option<Caller<'a>>,
}

impl<'e> dyn Context<'e> + '_ {
    /// Enters Ruby from outside.
    pub(super) fn in_ruby<T>(
        &mut self,
        work: impl FnOnce(&mut Bridge<'_, 'e>) -> Raising<T>,
    ) -> Flow<T> {
        let (code, node, session) = (self.code(), self.node(), self.session());
        let heap = session.heap.get_or_insert_with(|| new_heap(code.dialect())).clone();
        let mut bridge = Bridge { context: self, code, node, heap: &heap, caller: None };
        // A compile on this thread may be waiting for a heap that is not its own.
        let is_apart = bridge.context.compile().is_none();
        let result = if is_apart { Visit::aside(|| work(&mut bridge)) } else { work(&mut bridge) };
        let settled = bridge.catch_up();
        settled.and(result).map_err(|error| bridge.escape(error))
    }
}

impl<'e> Bridge<'_, 'e> {
    /// What finds the place of a line of Ruby, if it is in a file.
    pub(super) fn place_of(&self, line: Option<Location>) -> impl Fn() -> Option<Place> + use<'e> {
        let code = self.code;
        move || {
            let location = line?;
            let source = code.ruby_source(&location.file)?;
            Some(source.place(source.line_span(location.line)))
        }
    }

    /// The bridge for a call that Ruby code makes.
    pub(super) fn called_by<'b>(&'b mut self, caller: Caller<'b>) -> Bridge<'b, 'e> {
        // A test may have started a compile since.
        let (code, node) = (self.context.code(), self.context.node());
        Bridge {
            context: &mut *self.context,
            code,
            node,
            heap: caller.heap(),
            caller: Some(caller),
        }
    }

    pub(super) fn vm(&mut self) -> Vm<'_> {
        match self.caller {
            Some(caller) => caller.vm(self),
            None => self.heap.vm(self),
        }
    }

    pub(super) fn session(&mut self) -> &mut Session {
        self.context.session()
    }

    /// The compile, for what runs no Puppet code.
    pub(super) fn compile(&mut self) -> Raising<&mut dyn Compile<'e>> {
        let heap = self.heap;
        self.context.compile().ok_or_else(|| {
            heap.unsupported("the scopes, catalog or functions of a compile where none runs")
        })
    }

    /// Does work of the compile for Ruby, whose exception any error becomes.
    pub(super) fn in_puppet<T>(
        &mut self,
        work: impl FnOnce(&mut dyn Compile<'e>) -> Flow<T>,
    ) -> Raising<T> {
        self.catch_up()?;
        work(self.compile()?).map_err(|unwind| self.raise(unwind))
    }

    /// Turns an error into a Ruby exception.
    pub(super) fn or_raise<T>(&mut self, result: Result<T, impl Into<Unwind>>) -> Raising<T> {
        result.map_err(|error| self.raise(error.into()))
    }

    /// Calls a method of the catalog.
    pub(super) fn ask_catalog(&mut self, method: impl Into<Name>, arguments: &[Ruby]) -> Raising {
        let catalog = self.the(&super::catalog::CATALOG);
        self.send(&catalog, method, arguments)
    }

    /// Calls a Ruby method.
    pub(super) fn send(
        &mut self,
        receiver: &Ruby,
        method: impl Into<Name>,
        arguments: &[Ruby],
    ) -> Raising {
        self.vm().call(receiver, method, arguments)
    }

    /// The one instance of `class`. Code compares such objects, and keeps state in them.
    pub(super) fn the(&mut self, class: &'static NativeClass) -> Ruby {
        let instance = self.session().singletons.entry(std::ptr::from_ref(class).addr());
        instance.or_insert_with(|| Visit::aside(|| Ruby::object(class))).clone()
    }

    /// Ruby's `to_s`.
    pub(super) fn text(&mut self, value: &Ruby) -> Raising<String> {
        Ok(self.vm().to_s(value)?.text().to_owned())
    }

    /// A string or symbol as a name.
    pub(super) fn name(&mut self, value: &Ruby) -> Raising<Name> {
        self.vm().to_name(value)
    }

    /// The Rust data of a receiver.
    pub(super) fn payload<T: Clone + 'static>(&mut self, value: &Ruby) -> Raising<T> {
        self.vm().payload::<T>(value).cloned()
    }

    pub(super) fn error(&mut self, class: impl Into<Class>, message: impl Into<String>) -> Error {
        self.vm().error(class, message)
    }
}

/// The Rust side of a method that needs the context.
pub(super) type Method = for<'a, 'e> fn(&mut Bridge<'a, 'e>, &Ruby, Args<'_>) -> Raising;

/// A table of methods, as [`bound!`] declares it.
pub(super) struct Bound {
    /// What Ruby sees: each row holds the number of its table and its own index.
    pub(super) methods: Methods,
    pub(super) bodies: &'static [Method],
}

const ROW_BITS: u32 = 8;

pub(super) const fn numbered<const N: usize>(
    table: Table,
    mut rows: [NativeMethod; N],
) -> [NativeMethod; N] {
    assert!(N <= 1 << ROW_BITS);
    let mut index = 0;
    while index < N {
        rows[index].body = Body::Embedded((table as u32) << ROW_BITS | index as u32);
        index += 1;
    }
    rows
}

/// The method that Ruby knows by `id`.
pub(super) fn method(id: u32) -> Method {
    TABLES[(id >> ROW_BITS) as usize].bodies[(id % (1 << ROW_BITS)) as usize]
}

/// The first name of the method with this `id`, if it is one of `table`.
pub(super) fn name_in(table: Table, id: u32) -> Option<&'static str> {
    let row = id.checked_sub((table as u32) << ROW_BITS)?;
    Some(TABLES[table as usize].methods.0.get(row as usize)?.names[0])
}

/// The first name of each method of a table, with its id.
pub(super) fn method_ids(table: Table) -> impl Iterator<Item = (&'static str, u32)> {
    let rows = TABLES[table as usize].methods.0;
    rows.iter().map(|row| row.names[0]).zip((table as u32) << ROW_BITS..)
}

/// Declares a [`Bound`] table, in the form of Ruby's `methods!`. List it in `tables!` below.
macro_rules! bound {
    (static $table:ident; $($($name:literal)|+ ($($arity:tt)+) => $body:expr),* $(,)?) => {
        pub(in crate::ruby_api) static $table: $crate::ruby_api::bridge::Bound = $crate::ruby_api::bridge::Bound {
            methods: bunraku_ruby::native::Methods(&$crate::ruby_api::bridge::numbered(
                $crate::ruby_api::bridge::Table::$table,
                [$(bunraku_ruby::native::NativeMethod {
                    names: &[$($name),+],
                    arity: bunraku_ruby::methods!(@arity $($arity)+),
                    body: bunraku_ruby::native::Body::Embedded(0),
                }),*],
            )),
            bodies: &[$($body),*],
        };
    };
}

macro_rules! tables {
    ($($module:ident: $($table:ident),+;)+) => {
        /// The number of each [`Bound`] table, which has the table's own name.
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        #[derive(Clone, Copy)]
        pub(super) enum Table { $($($table,)+)+ }

        static TABLES: &[&Bound] = &[$($(&super::$module::$table,)+)+];
    };
}

tables! {
    agent: AGENT_FUNCTIONS;
    catalog: CATALOG_METHODS, DECLARED_METHODS, REFERENCE_CLASS_METHODS, REFERENCE_METHODS,
        RESOURCE_SUPPORT;
    data_types: OBJECT_CLASS_METHODS, OBJECT_METHODS;
    defaults: DEFAULT_TABLE, DEFAULT_TABLES, SCOPE_DEFAULTS;
    definitions: COLLECTION_METHODS, SIGNATURE_METHODS;
    environment: COMPILER_METHODS, CONFIGURATION_METHODS, ENVIRONMENT_METHODS, FILE_FUNCTIONS,
        MODULE_CLASS_METHODS, MODULE_METHODS, NODE_METHODS;
    functions: CREATION, DISPATCHER_METHODS, FUNCTION_METHODS, HANDLE_METHODS, INTERNAL_METHODS;
    harness: SERVICES;
    legacy: AUTOLOADER_METHODS, LEGACY_FUNCTIONS, SCOPE_CALLS;
    lookup: CONFIG_FUNCTIONS, CONTEXT_METHODS, INVOCATION_METHODS;
    pops: ITERABLE_FUNCTIONS, ITERATOR_METHODS, LOADER_METHODS, SERIALIZATION, STACK_FUNCTIONS,
        TYPE_FACTORY, TYPE_METHODS, TYPE_SERVICES;
    puppet: FACTER_FUNCTIONS, LOGGING, LOG_FUNCTIONS, PUPPET_FUNCTIONS;
    puppetdb: PUPPETDB_FUNCTIONS;
    resource_api: RESOURCE_API_FUNCTIONS;
    resource_types: ATTRIBUTE_DECLARATIONS, TYPE_REGISTRY;
    scope: SCOPE_METHODS;
    settings: SETTINGS_METHODS;
    templates: EPP_FUNCTIONS, TEMPLATE_METHODS;
    values: BINARY_CLASS_METHODS, BINARY_METHODS, TIMESTAMP_CLASS_METHODS, TIME_METHODS,
        VALUE_METHODS;
}
