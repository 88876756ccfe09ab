//! Classes, modules and methods written in Rust, declared in static tables.
//!
//! ```
//! use bunraku_ruby::native::Package;
//! use bunraku_ruby::prelude::*;
//!
//! static GREETER: NativeClass = NativeClass::class("Demo::Greeter", &OBJECT)
//!     .including(&[&COMPARABLE])
//!     .methods(&[&GREETING])
//!     .constants(&[("DEFAULT", |_| Ok("world".into()))]);
//! static DEMO: NativeClass = NativeClass::module("Demo");
//! static SHOUTING_STRING: NativeClass = NativeClass::reopen(&STRING).methods(&[&SHOUTING]);
//! static PACKAGE: Package = Package::new(&[&[&DEMO, &GREETER, &SHOUTING_STRING]]);
//!
//! methods! {
//!     static GREETING for Value;
//!     "greet" | "hello" (0..=1) => |vm, _this, args| {
//!         let whom = vm.to_s(&args.at(0))?;
//!         Ok(format!("hello {whom}").into())
//!     },
//! }
//!
//! methods! {
//!     static SHOUTING for Str;
//!     "shout" (0) => |_, this, _| Ok(Str::from(this.bytes().to_ascii_uppercase()).into()),
//! }
//! ```
//!
//! A class is a constant of the module that its name leads to, whether or not its library was
//! required. Nothing is built until a run first looks into a class, and then once for the process.
//!
//! The methods and constants that real Ruby has are listed centrally, so a table names only what
//! it implements, and the rest is reported as unsupported.

use std::sync::OnceLock;

use bunraku_primitives::{Name, NameMap};
use rustc_hash::FxHashMap;

use crate::heap::RealNames;
pub use crate::library::Library;
use crate::{Args, Array, Class, Float, Hash, Proc, Range, Result, Str, Symbol, Value, Vm};

/// The Rust side of a method: it gets the receiver and the arguments.
pub type Function = fn(&mut Vm<'_>, &Value, Args<'_>) -> Result;
/// A constant's name, and how to make its value on first use in a heap.
pub type Constant = (&'static str, fn(&mut Vm<'_>) -> Result);
/// Makes a blank instance of the given class or subclass, for `new` to call `initialize` on.
pub type Allocator = fn(&mut Vm<'_>, Class) -> Result;

/// A table of methods, as [`methods!`](crate::methods) declares it.
pub struct Methods(pub &'static [NativeMethod]);

/// One row of a table of methods.
pub struct NativeMethod {
    /// The name and its aliases.
    pub names: &'static [&'static str],
    /// The least and the greatest number of arguments. Keywords count as one.
    pub arity: (usize, usize),
    /// What a call does.
    pub body: Body,
}

/// What a call of a native method does.
#[derive(Clone, Copy)]
pub enum Body {
    /// Runs this function.
    Function(Function),
    /// Hands this number to [`Embedder::call`](crate::Embedder::call).
    Embedded(u32),
}

/// Declares a static table of [`Methods`](crate::native::Methods).
///
/// A row is `"name" | "alias" (arity) => function`, with an arity such as `(1)`, `(0..=2)` or
/// `(1..)`. The function gets `(&mut Vm, &RECEIVER, Args)`, where the type after `for` is any
/// [`Receiver`](crate::native::Receiver). In a table `for embedder` a row ends in a number or a
/// plain enum variant instead, which reaches [`Embedder::call`](crate::Embedder::call).
#[macro_export]
macro_rules! methods {
    (@arity $count:literal) => { ($count, $count) };
    (@arity $least:literal ..) => { ($least, usize::MAX) };
    (@arity $least:literal ..= $most:literal) => { ($least, $most) };
    ($(#[$meta:meta])* $vis:vis static $table:ident for embedder;
        $($($name:literal)|+ ($($arity:tt)+) => $id:expr),* $(,)?
    ) => {
        $(#[$meta])*
        $vis static $table: $crate::native::Methods = $crate::native::Methods(&[$(
            $crate::native::NativeMethod {
                names: &[$($name),+],
                arity: $crate::methods!(@arity $($arity)+),
                body: $crate::native::Body::Embedded($id as u32),
            }
        ),*]);
    };
    ($(#[$meta:meta])* $vis:vis static $table:ident for $receiver:ty;
        $($($name:literal)|+ ($($arity:tt)+) => $function:expr),* $(,)?
    ) => {
        $(#[$meta])*
        $vis static $table: $crate::native::Methods = $crate::native::Methods(&[$(
            $crate::native::NativeMethod {
                names: &[$($name),+],
                arity: $crate::methods!(@arity $($arity)+),
                body: $crate::native::Body::Function(|vm, this, args| {
                    $crate::native::with_receiver::<$receiver>(vm, this, args, $function)
                }),
            }
        ),*]);
    };
}

/// A type that the methods of a table can take their receiver as.
pub trait Receiver {
    /// The receiver, if it is of this type.
    fn of(value: &Value) -> Option<&Self>;
}

impl Receiver for Value {
    #[inline]
    fn of(value: &Value) -> Option<&Value> {
        Some(value)
    }
}

macro_rules! receivers {
    ($($variant:ident($type:ty)),*) => {$(
        impl Receiver for $type {
            #[inline]
            fn of(value: &Value) -> Option<&$type> {
                if let Value::$variant(inner) = value { Some(inner) } else { None }
            }
        }
    )*};
}
receivers!(
    Str(Str),
    Symbol(Symbol),
    Float(Float),
    Array(Array),
    Hash(Hash),
    Range(Range),
    Proc(Proc),
    Class(Class)
);

#[doc(hidden)]
#[inline]
pub fn with_receiver<T: Receiver>(
    vm: &mut Vm<'_>,
    this: &Value,
    args: Args<'_>,
    function: fn(&mut Vm<'_>, &T, Args<'_>) -> Result,
) -> Result {
    match T::of(this) {
        Some(this) => function(vm, this, args),
        None => Err(vm.wrong_receiver(this)),
    }
}

/// What a declaration makes.
#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Class(Option<&'static NativeClass>),
    Module,
    Reopening(&'static NativeClass),
}

/// A class or module written in Rust.
pub struct NativeClass {
    pub(crate) name: &'static str,
    pub(crate) kind: Kind,
    pub(crate) includes: &'static [&'static NativeClass],
    pub(crate) constants: &'static [Constant],
    pub(crate) allocator: Option<Allocator>,
    pub(crate) lacking: &'static str,
    pub(crate) incomplete: bool,
    methods: &'static [&'static Methods],
    private_methods: &'static [&'static Methods],
    class_methods: &'static [&'static Methods],
    functions: &'static [&'static Methods],
    /// Its place among the native classes that this process has used.
    pub(crate) number: OnceLock<u32>,
    instance_table: OnceLock<Table>,
    class_table: OnceLock<Table>,
}

/// Methods by name, each with whether it is private.
pub(crate) type Table = NameMap<(&'static NativeMethod, bool)>;

impl NativeClass {
    pub(crate) const fn of_kind(name: &'static str, kind: Kind) -> NativeClass {
        NativeClass {
            name,
            kind,
            includes: &[],
            constants: &[],
            allocator: None,
            lacking: "",
            incomplete: false,
            methods: &[],
            private_methods: &[],
            class_methods: &[],
            functions: &[],
            number: OnceLock::new(),
            instance_table: OnceLock::new(),
            class_table: OnceLock::new(),
        }
    }

    /// A class with its full name, such as `Digest::MD5`.
    pub const fn class(name: &'static str, superclass: &'static NativeClass) -> NativeClass {
        NativeClass::of_kind(name, Kind::Class(Some(superclass)))
    }

    /// A module with its full name.
    pub const fn module(name: &'static str) -> NativeClass {
        NativeClass::of_kind(name, Kind::Module)
    }

    /// More methods and constants for a class that is declared elsewhere.
    pub const fn reopen(class: &'static NativeClass) -> NativeClass {
        NativeClass::of_kind("", Kind::Reopening(class))
    }

    /// Sets the included modules, the one that is searched first coming first.
    pub const fn including(mut self, modules: &'static [&'static NativeClass]) -> NativeClass {
        self.includes = modules;
        self
    }

    /// Sets the instance methods. `initialize` and its like are private, as in Ruby.
    pub const fn methods(mut self, tables: &'static [&'static Methods]) -> NativeClass {
        self.methods = tables;
        self
    }

    /// Sets the private instance methods.
    pub const fn private_methods(mut self, tables: &'static [&'static Methods]) -> NativeClass {
        self.private_methods = tables;
        self
    }

    /// Sets the methods of the class or module itself.
    pub const fn class_methods(mut self, tables: &'static [&'static Methods]) -> NativeClass {
        self.class_methods = tables;
        self
    }

    /// Sets the module functions: methods of the module that are private instance methods too.
    pub const fn functions(mut self, tables: &'static [&'static Methods]) -> NativeClass {
        self.functions = tables;
        self
    }

    /// Sets the constants, apart from nested classes, which their names place.
    pub const fn constants(mut self, constants: &'static [Constant]) -> NativeClass {
        self.constants = constants;
        self
    }

    /// Sets how instances are made. Without it they are plain objects, and `initialize` can give
    /// them a payload with [`Value::set_payload`].
    pub const fn allocator(mut self, allocator: Allocator) -> NativeClass {
        self.allocator = Some(allocator);
        self
    }

    /// Names what the real class has and this one lacks, as in
    /// `"method ^private_method .class_method CONSTANT"`.
    pub const fn lacking(mut self, names: &'static str) -> NativeClass {
        self.lacking = names;
        self
    }

    /// Makes any unknown method or constant of this class unsupported rather than a `NameError`.
    pub const fn incomplete(mut self) -> NativeClass {
        self.incomplete = true;
        self
    }

    /// The class as a Ruby value.
    pub fn value(&'static self) -> Value {
        Value::Class(self.into())
    }

    /// The methods of the instances, or with `of_class` those of the class itself.
    pub(crate) fn table(&self, of_class: bool) -> &Table {
        if of_class {
            self.class_table.get_or_init(|| {
                build_table(&[(self.functions, false), (self.class_methods, false)])
            })
        } else {
            let groups =
                [(self.functions, true), (self.private_methods, true), (self.methods, false)];
            self.instance_table.get_or_init(|| build_table(&groups))
        }
    }
}

fn build_table(groups: &[(&'static [&'static Methods], bool)]) -> Table {
    let mut table = Table::default();
    for &(tables, private) in groups {
        table.reserve(tables.iter().map(|methods| methods.0.len()).sum());
        for method in tables.iter().flat_map(|methods| methods.0) {
            for &name in method.names {
                table.insert(Name::new(name), (method, private || is_always_private(name)));
            }
        }
    }
    table
}

pub(crate) fn is_always_private(name: &str) -> bool {
    matches!(
        name,
        "initialize"
            | "initialize_copy"
            | "initialize_dup"
            | "initialize_clone"
            | "respond_to_missing?"
    )
}

/// The native classes that an embedder adds to Ruby's own.
pub struct Package {
    groups: &'static [&'static [&'static NativeClass]],
    index: OnceLock<Index>,
    pub(crate) real_names: RealNames,
    pub(crate) hidden: RealNames,
    pub(crate) restored: RealNames,
}

#[derive(Default)]
struct Index {
    /// Classes by the full name of their parent, which is `Object` at the top, and their own.
    nested: FxHashMap<(&'static str, &'static str), &'static NativeClass>,
    reopenings: FxHashMap<Class, Vec<&'static NativeClass>>,
}

impl Package {
    /// A package of the classes in all `groups`.
    pub const fn new(groups: &'static [&'static [&'static NativeClass]]) -> Package {
        Package {
            groups,
            index: OnceLock::new(),
            real_names: RealNames::new(""),
            hidden: RealNames::new(""),
            restored: RealNames::new(""),
        }
    }

    /// Says what the real classes have, so that the rest is unsupported, and `respond_to?` and
    /// `defined?` answer as they would. Each line has the full name of a class, and then names as
    /// for [`NativeClass::lacking`].
    pub const fn real_names(mut self, listing: &'static str) -> Package {
        self.real_names.listing = listing;
        self
    }

    /// Takes away methods and constants, listed as for [`Package::real_names`]. Code then finds
    /// that they do not exist.
    pub const fn hiding(mut self, listing: &'static str) -> Package {
        self.hidden.listing = listing;
        self
    }

    /// Brings back methods and constants that the version of Ruby has removed, listed likewise.
    pub const fn restoring(mut self, listing: &'static str) -> Package {
        self.restored.listing = listing;
        self
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let mut index = Index::default();
            for &class in self.groups.iter().copied().flatten() {
                if let Kind::Reopening(target) = class.kind {
                    index.reopenings.entry(target.into()).or_default().push(class);
                } else {
                    index.nested.insert(
                        class.name.rsplit_once("::").unwrap_or(("Object", class.name)),
                        class,
                    );
                }
            }
            index
        })
    }

    pub(crate) fn classes(&self) -> impl Iterator<Item = &'static NativeClass> {
        self.index().nested.values().copied()
    }

    pub(crate) fn nested(&self, parent: &NativeClass, name: Name) -> Option<&'static NativeClass> {
        self.index().nested.get(&(parent.name, name.as_str())).copied()
    }

    pub(crate) fn nested_names(&self, parent: &NativeClass) -> impl Iterator<Item = &'static str> {
        self.index().nested.keys().filter(|(outer, _)| *outer == parent.name).map(|(_, name)| *name)
    }

    pub(crate) fn reopenings(&self, class: &'static NativeClass) -> &[&'static NativeClass] {
        self.index().reopenings.get(&class.into()).map_or(&[], Vec::as_slice)
    }
}
