//! The state of one run: overlays on the static classes, and what the code defines.

mod cache;
mod class;
mod constants;
mod identity;
mod methods;
mod real_names;
pub(crate) mod visits;
mod watching;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::{Rc, Weak};

use bunraku_primitives::{NameMap, NameSet};
use rustc_hash::{FxHashMap, FxHashSet};

use cache::Cache;
use class::ClassState;
pub(crate) use constants::{Binding, Search};
pub use identity::Class;
pub(crate) use methods::{Method, MethodBody, Visibility};
pub(crate) use real_names::RealNames;
pub use visits::{Marks, Visit};
pub use watching::Override;

use crate::interpreter::Stack;
use crate::native::{Allocator, Package};
use crate::value::{Container, memory_in_use};
use crate::vm::Miss;
use crate::{Embedder, Error, Location, Symbol, Unwind, Value, Version, Vm};

/// All that running Ruby code has made or changed. A clone is another handle on the same heap.
///
/// Values must not be used once the last handle is gone, since containers may then be emptied.
#[derive(Clone)]
pub struct Heap(pub(crate) Rc<State>);

pub(crate) struct State {
    version: Version,
    /// The embedder's classes, then Ruby's own.
    packages: [&'static Package; 2],
    classes: RefCell<FxHashMap<Class, Rc<ClassState>>>,
    class_count: Cell<usize>,
    method_cache: RefCell<Cache<Class, Rc<Method>>>,
    constant_cache: RefCell<Cache<(Class, Search), Binding>>,
    recent_methods: cache::RecentMethods,
    /// The ancestors of each class that has been searched, and of its superclasses.
    ancestors: RefCell<FxHashMap<Class, Rc<[Class]>>>,
    kinship: cache::Kinship,
    /// How the instances of a class are made, unless they are plain objects.
    pub(crate) allocators: RefCell<FxHashMap<Class, Option<Allocator>>>,
    /// How often the meaning of a constant may have changed.
    pub(crate) constant_changes: Cell<u64>,
    /// The names that some class has made private constants.
    pub(crate) private_names: RefCell<NameSet>,
    main: OnceCell<Value>,
    /// The objects that have shown a number, by address. They are kept, so no other gets theirs.
    numbered: RefCell<FxHashMap<usize, (Value, u64)>>,
    /// The values of regular expression literals.
    pub(crate) evaluated_once: RefCell<FxHashMap<u64, Value>>,
    /// The files that `require` is running, and the built-in libraries that have run.
    pub(crate) required: RefCell<NameSet>,
    /// The tags of the running `catch` blocks.
    pub(crate) catching: RefCell<Vec<Value>>,
    /// Why `method_missing` was last called.
    pub(crate) last_miss: Cell<Miss>,
    watch: watching::Watch,
    /// The visits whose objects are public state.
    published: RefCell<FxHashSet<u32>>,
    /// Whether code has replaced a method of a core class, which ends the interpreter's shortcuts.
    pub(crate) core_is_patched: Cell<bool>,
    pub(crate) globals: RefCell<NameMap<Value>>,
    public_globals: RefCell<bunraku_primitives::NameSet>,
    pub(crate) stack: Stack,
    /// The lowest address of the machine's stack at which a call is known to be safe, and how far up
    /// that holds.
    pub(crate) room: Cell<(usize, usize)>,
    /// The objects that `inspect` and its like are in the middle of.
    pub(crate) visiting: RefCell<FxHashSet<(&'static str, usize, usize)>>,
    pub(crate) depth: Cell<usize>,
    pub(crate) steps: Cell<u64>,
    /// The steps that no longer count towards the limit.
    pub(crate) forgiven_steps: Cell<u64>,
    /// The seconds that `sleep` has skipped, and their number at which a timeout would fire.
    pub(crate) slept: Cell<f64>,
    pub(crate) timeout: Cell<f64>,
    /// When the clock was first read during the outermost running call.
    pub(crate) started: Cell<Option<bunraku_primitives::allowance::Stopwatch>>,
    /// The hashes of the symbols made from strings, and what they take up.
    pub(crate) symbols: RefCell<(FxHashSet<u64>, usize)>,
    /// What the objects of other heaps took up when this one was made.
    pub(crate) foreign_memory: usize,
    tracked: RefCell<Vec<Weak<dyn Container>>>,
}

static NO_PACKAGE: Package = Package::new(&[]);

impl Heap {
    /// A heap with the classes of Ruby 3.1.
    pub fn new() -> Heap {
        Heap::of_version(Version::default(), None)
    }

    /// A heap with the classes of Ruby 3.1 and those of `package`.
    pub fn with_package(package: &'static Package) -> Heap {
        Heap::of_version(Version::default(), Some(package))
    }

    /// A heap with the classes of a `version` of Ruby, and those of the embedder's `package`.
    pub fn of_version(version: Version, package: Option<&'static Package>) -> Heap {
        Symbol::sweep();
        Heap(Rc::new(State {
            version,
            packages: [package.unwrap_or(&NO_PACKAGE), &crate::core::PACKAGE],
            classes: RefCell::default(),
            class_count: Cell::new(0),
            method_cache: RefCell::default(),
            constant_cache: RefCell::default(),
            recent_methods: Default::default(),
            ancestors: RefCell::default(),
            kinship: Default::default(),
            allocators: RefCell::default(),
            constant_changes: Cell::new(0),
            private_names: RefCell::default(),
            main: OnceCell::new(),
            numbered: RefCell::default(),
            evaluated_once: RefCell::default(),
            required: RefCell::default(),
            catching: RefCell::default(),
            last_miss: Cell::default(),
            watch: Default::default(),
            published: RefCell::default(),
            core_is_patched: Cell::new(false),
            globals: RefCell::default(),
            public_globals: RefCell::default(),
            stack: Stack::default(),
            room: Cell::new((0, 0)),
            visiting: RefCell::default(),
            depth: Cell::new(0),
            steps: Cell::new(0),
            forgiven_steps: Cell::new(0),
            slept: Cell::new(0.0),
            timeout: Cell::new(f64::INFINITY),
            started: Cell::new(None),
            symbols: RefCell::default(),
            foreign_memory: memory_in_use(),
            tracked: RefCell::default(),
        }))
    }

    /// Enters Ruby, for as long as the result is kept. This costs nothing.
    pub fn vm<'a>(&'a self, embedder: &'a mut dyn Embedder) -> Vm<'a> {
        Vm { heap: self, state: &self.0, embedder, lent: None }
    }

    /// The version of Ruby that runs here.
    #[inline]
    pub fn version(&self) -> Version {
        self.0.version
    }

    /// The `self` of the top level.
    pub fn main_object(&self) -> Value {
        self.0.main.get_or_init(|| Value::object(&crate::core::objects::MAIN)).clone()
    }

    /// Starts the count towards [`MAX_STEPS`](crate::limits::MAX_STEPS) anew.
    pub fn renew_steps(&self) {
        self.0.forgiven_steps.set(self.0.steps.get());
    }

    /// What code gets to see in place of an object's address. It is the same in every run.
    pub(crate) fn number_of(&self, value: &Value) -> Option<u64> {
        let mut numbered = self.0.numbered.borrow_mut();
        let next = 0x7f00_0000_0000 + 40 * numbered.len() as u64;
        let number = numbered.entry(value.address()?).or_insert_with(|| (value.clone(), next)).1;
        // The count goes on from earlier visits.
        visits::mark_opaque();
        Some(number)
    }

    /// The line that is running.
    pub fn location(&self) -> Option<Location> {
        self.0.stack.innermost().map(|frame| frame.location())
    }

    /// The error for something that the evaluator lacks. `what` is a noun phrase.
    pub fn unsupported(&self, what: impl Into<String>) -> Error {
        Unwind::Unsupported { what: what.into(), location: self.location() }.into()
    }

    /// Remembers to empty `container` when the heap is dropped.
    pub(crate) fn track(&self, container: &Rc<impl Container + 'static>) {
        let mut tracked = self.0.tracked.borrow_mut();
        if tracked.len() == tracked.capacity() {
            tracked.retain(|container| container.strong_count() > 0);
            let living = tracked.len();
            tracked.reserve(living.max(64));
        }
        tracked.push(Rc::downgrade(container) as Weak<_>);
    }
}

impl Default for Heap {
    fn default() -> Heap {
        Heap::new()
    }
}

impl Drop for State {
    fn drop(&mut self) {
        for container in self.tracked.take().iter().filter_map(Weak::upgrade) {
            container.release();
        }
    }
}
