//! Classes and modules: their identity, names and ancestors.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use bunraku_primitives::{Name, with_stack};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::{Binding, Class, Heap, Method, Visit, visits};
use crate::Value;
use crate::classes::{CLASS, MODULE, OBJECT};
use crate::core::numeric::{BIGNUM, FIXNUM, INTEGER};
use crate::core::objects::MAIN;
use crate::native::{Kind, NativeClass};
use crate::value::Header;
use crate::version::Change;

pub(crate) type OrderedMap<T> = IndexMap<Name, T, FxBuildHasher>;
pub(crate) type Ancestors = SmallVec<[Class; 10]>;

/// A class that code defined, or what code has changed about a native one.
#[derive(Default)]
pub(crate) struct ClassState {
    pub(crate) header: Header,
    pub(crate) name: Cell<Option<Name>>,
    /// Absent for modules, and for native classes, whose declaration has it.
    pub(crate) superclass: Option<Class>,
    /// The object whose singleton class this is.
    pub(crate) attached: Option<Value>,
    /// The latest comes last.
    pub(crate) includes: RefCell<Vec<Class>>,
    pub(crate) prepends: RefCell<Vec<Class>>,
    pub(crate) methods: RefCell<OrderedMap<Rc<Method>>>,
    pub(crate) constants: RefCell<OrderedMap<Binding>>,
    pub(crate) private_constants: RefCell<Vec<Name>>,
    /// For the singleton class of an embedder's object, what stands for its `def`s so far.
    pub(crate) definitions: Cell<u64>,
    pub(crate) class_variables: RefCell<OrderedMap<Value>>,
}

impl Heap {
    /// The state of `class`, if the code has given it any.
    #[inline]
    pub(crate) fn state(&self, class: Class) -> Option<Rc<ClassState>> {
        self.0.classes.borrow().get(&class).cloned()
    }

    /// The state of `class`, to change it.
    pub(crate) fn open(&self, class: Class) -> Rc<ClassState> {
        self.change_class(class);
        self.variables_of(class)
    }

    /// The state of `class`, to use its instance variables.
    pub(crate) fn variables_of(&self, class: Class) -> Rc<ClassState> {
        // A class that has no state yet was there before this visit.
        let made = || Visit::aside(Rc::default);
        self.0.classes.borrow_mut().entry(class).or_insert_with(made).clone()
    }

    fn add_class(&self, state: ClassState) -> Class {
        self.0.class_count.update(|count| count + 1);
        let class = Class::defined(self.0.class_count.get());
        self.0.classes.borrow_mut().insert(class, Rc::new(state));
        class
    }

    /// Makes a class without a name. The hook `inherited` is not called.
    pub fn new_class(&self, superclass: impl Into<Class>) -> Class {
        let superclass = superclass.into();
        if !superclass.is_native() {
            // Its `subclasses` will tell.
            self.change_class(superclass);
        }
        self.add_class(ClassState { superclass: Some(superclass), ..ClassState::default() })
    }

    /// Makes a module without a name.
    pub fn new_module(&self) -> Class {
        self.add_class(ClassState::default())
    }

    /// The singleton class of `value`, if it can have one.
    pub fn singleton_class(&self, value: &Value) -> Option<Class> {
        let class = value.class();
        let Some(header) = value.header() else {
            return matches!(value, Value::Nil | Value::True | Value::False | Value::Class(_))
                .then_some(class);
        };
        self.note_watched(header);
        if header.is_foreign() {
            // Which object it is, such as which scope, does not follow from the visit's inputs.
            visits::mark_change();
            visits::mark_opaque();
        }
        if self.is_singleton(class) {
            return Some(class);
        }
        let state = ClassState {
            superclass: Some(class),
            attached: Some(value.clone()),
            ..ClassState::default()
        };
        let singleton = self.add_class(state);
        header.set_class(singleton);
        Some(singleton)
    }

    pub(crate) fn is_singleton(&self, class: Class) -> bool {
        self.attached(class).is_some()
    }

    /// The object that `class` is the singleton class of.
    pub(crate) fn attached(&self, class: Class) -> Option<Value> {
        match class.attached_class() {
            Some(attached) => Some(attached.into()),
            None if class.is_native() => None,
            None => self.state(class)?.attached.clone(),
        }
    }

    /// Whether `class` is a module and no class.
    pub fn is_module(&self, class: Class) -> bool {
        match class.native() {
            Some(native) => matches!(native.kind, Kind::Module),
            None => class.attached_class().is_none() && self.superclass(class).is_none(),
        }
    }

    /// Ruby's `superclass`.
    pub fn superclass(&self, class: Class) -> Option<Class> {
        if let Some(attached) = class.attached_class() {
            let root = || if self.is_module(attached) { &MODULE } else { &CLASS }.into();
            return Some(self.superclass(attached).map_or_else(root, Class::metaclass));
        }
        match class.native() {
            Some(NativeClass { kind: Kind::Class(superclass), .. }) => superclass.map(Class::from),
            Some(_) => None,
            None => self.state(class)?.superclass,
        }
    }

    /// The direct subclasses that code has made, the latest first.
    pub(crate) fn defined_subclasses(&self, parent: Class) -> impl Iterator<Item = Class> {
        let classes = (1..=self.0.class_count.get()).rev().map(Class::defined);
        classes.filter(move |&class| {
            self.superclass(class) == Some(parent) && !self.is_singleton(class)
        })
    }

    /// Ruby's `class`.
    pub fn class_of(&self, value: &Value) -> Class {
        if let Value::Class(class) = value {
            return if self.is_module(*class) { &MODULE } else { &CLASS }.into();
        }
        let class = value.class();
        if class.is(&INTEGER) && !self.version().has(Change::OneIntegerClass) {
            let is_small =
                matches!(value, Value::Int(number) if (-1 << 62..1 << 62).contains(number));
            return if is_small { &FIXNUM } else { &BIGNUM }.into();
        }
        let class =
            if self.is_singleton(class) { self.superclass(class).unwrap_or(class) } else { class };
        if class.is(&MAIN) { (&OBJECT).into() } else { class }
    }

    /// Ruby's `Module#name`.
    pub fn name_of(&self, class: Class) -> Option<&'static str> {
        match class.native() {
            Some(native) => Some(native.name),
            None => self.state(class)?.name.get().map(Name::as_str),
        }
    }

    /// Ruby's `Module#to_s`.
    pub fn describe_class(&self, class: Class) -> String {
        match (self.name_of(class), self.attached(class)) {
            (Some(name), _) => name.to_owned(),
            (None, Some(Value::Class(attached))) => {
                format!("#<Class:{}>", self.describe_class(attached))
            }
            (None, Some(object)) => {
                let class = self.describe_class(self.class_of(&object));
                format!("#<Class:#<{class}:0x{:016x}>>", self.number_of(&object).unwrap_or(0))
            }
            (None, None) if self.is_module(class) => {
                format!("{class:?}").replace("Class", "Module")
            }
            (None, None) => format!("{class:?}"),
        }
    }

    /// Ruby's `ancestors`: the order in which methods are searched.
    pub(crate) fn ancestors(&self, class: Class) -> Ancestors {
        self.search_order(class).iter().copied().collect()
    }

    /// The same, shared.
    pub(super) fn search_order(&self, class: Class) -> Rc<[Class]> {
        if let Some(known) = self.0.ancestors.borrow().get(&class) {
            return Rc::clone(known);
        }
        let inherited =
            self.superclass(class).map(|parent| with_stack(|| self.search_order(parent)));
        let mut reversed: Ancestors =
            inherited.iter().flat_map(|all| all.iter().rev().copied()).collect();
        self.add_with_mixins(class, &mut reversed);
        let all: Rc<[Class]> = reversed.into_iter().rev().collect();
        self.0.ancestors.borrow_mut().insert(class, Rc::clone(&all));
        all
    }

    fn add_with_mixins(&self, class: Class, reversed: &mut Ancestors) {
        if reversed.contains(&class) {
            return;
        }
        for &module in class.native().map_or(&[][..], |native| native.includes).iter().rev() {
            self.add_with_mixins(module.into(), reversed);
        }
        let Some(state) = self.state(class) else { return reversed.push(class) };
        with_stack(|| {
            state
                .includes
                .borrow()
                .iter()
                .for_each(|&module| self.add_with_mixins(module, reversed));
            reversed.push(class);
            state
                .prepends
                .borrow()
                .iter()
                .for_each(|&module| self.add_with_mixins(module, reversed));
        });
    }

    /// Ruby's `class <= ancestor`.
    #[inline]
    pub fn inherits(&self, class: Class, ancestor: impl Into<Class>) -> bool {
        let ancestor = ancestor.into();
        class == ancestor
            || self
                .0
                .kinship
                .get((class, ancestor))
                .unwrap_or_else(|| self.descends(class, ancestor))
    }

    #[inline(never)]
    fn descends(&self, class: Class, ancestor: Class) -> bool {
        let descends = self.search_order(class).contains(&ancestor);
        self.0.kinship.put((class, ancestor), descends);
        descends
    }

    /// Ruby's `is_a?`.
    #[inline(always)]
    pub fn is_a(&self, value: &Value, class: impl Into<Class>) -> bool {
        let class = class.into();
        self.inherits(value.class(), class)
            || matches!(value, Value::Int(_) | Value::BigInt(_)) && self.class_of(value) == class
    }
}
