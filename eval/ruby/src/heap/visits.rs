//! Whether one call into Ruby depends on the calls before it, or leaves anything to those after.
//!
//! Each such call is a *visit*, and each object knows the visit that made it. State that outlasts a
//! visit is of two kinds:
//!
//! - *Public* state can be read unnoticed: classes, constants, the globals that files set, the
//!   variables that blocks have captured, and the objects that those lead to. Each change to it is marked.
//! - *Private* state is what only other globals, or the instance variables or the Rust data of an
//!   earlier visit's object, lead to.
//!   Each use of it is marked, so a change needs no mark of its own. But to set such an instance
//!   variable, and then read it, depends on no other visit. That is only [listed](Heap::take_writes).

use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;
use std::sync::Arc;

use bunraku_primitives::{Name, name};
use rustc_hash::FxBuildHasher;

use super::{Class, Heap, MethodBody};
use crate::Value;
use crate::interpreter::{Frame, Mode};
use crate::program::tree::Def;
use crate::value::Header;

/// What code has done beyond its own visit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marks {
    /// It has changed public state.
    pub changes_state: bool,
    /// It has used private state, or changed or relied on a [watched](Value::watched) value.
    pub is_opaque: bool,
    /// It would have noticed if two equal arrays or hashes had been one object.
    pub minds_identity: bool,
    /// Unless it is zero, this stands for the methods that it has given to named classes with
    /// `def`. That changes public state too, but in a way that the code alone describes.
    pub definitions: u64,
    /// It has changed the [definitions](Heap::definitions_of) of an object.
    pub extends_object: bool,
    /// It has set instance variables of earlier visits' objects: see [`Heap::take_writes`].
    pub has_writes: bool,
}

/// The visit that is interrupted by another.
#[must_use]
pub struct Visit(u32);

/// Stands for what is there for all visits, even if it is made on first use.
const ALWAYS: u32 = 0;

const NO_MARKS: Marks = Marks {
    changes_state: false,
    is_opaque: false,
    minds_identity: false,
    definitions: 0,
    extends_object: false,
    has_writes: false,
};

/// A visit that sets more variables of others than this is opaque, which keeps the list short.
const MOST_WRITES: usize = 8;

thread_local! {
    static CURRENT: Cell<u32> = const { Cell::new(ALWAYS) };
    static BEGUN: Cell<u32> = const { Cell::new(0) };
    static MARKS: Cell<Marks> = const { Cell::new(NO_MARKS) };
    static WRITES: RefCell<Vec<(usize, Name)>> = const { RefCell::new(Vec::new()) };
}

/// The number of the visit that runs on this thread.
#[inline]
pub(crate) fn current() -> u32 {
    CURRENT.get()
}

#[cold]
pub(crate) fn mark_change() {
    MARKS.set(Marks { changes_state: true, ..MARKS.get() });
}

#[cold]
pub(crate) fn mark_opaque() {
    MARKS.set(Marks { is_opaque: true, ..MARKS.get() });
}

pub(crate) fn mark_identity() {
    MARKS.set(Marks { minds_identity: true, ..MARKS.get() });
}

/// Notes that an instance variable of another visit's object is read.
#[cold]
pub(crate) fn note_read(object: &Header, name: Name) {
    let variable = (std::ptr::from_ref(object).addr(), name);
    if !WRITES.with_borrow(|writes| writes.contains(&variable)) {
        mark_opaque();
    }
}

/// Notes that one is set.
#[cold]
pub(crate) fn note_write(object: &Header, name: Name) {
    let variable = (std::ptr::from_ref(object).addr(), name);
    WRITES.with_borrow_mut(|writes| match current() {
        _ if writes.contains(&variable) => {}
        visit if visit == ALWAYS || writes.len() == MOST_WRITES => mark_opaque(),
        _ => {
            writes.push(variable);
            MARKS.set(Marks { has_writes: true, ..MARKS.get() });
        }
    });
}

impl Header {
    /// Whether another visit has made the object.
    #[inline]
    pub(crate) fn is_foreign(&self) -> bool {
        self.birth() != current()
    }

    /// Notes a use of the object's Rust data, which may change.
    #[inline]
    pub(crate) fn use_payload(&self) {
        if self.is_foreign() && self.birth() != ALWAYS {
            mark_opaque();
        }
    }
}

impl Visit {
    /// Starts a visit on this thread, and gives the one to [resume](Visit::resume) at its end.
    pub fn begin() -> Visit {
        BEGUN.set(BEGUN.get() % Header::LAST_BIRTH + 1);
        Visit(CURRENT.replace(BEGUN.get()))
    }

    /// Ends the visit that has interrupted this one.
    pub fn resume(self) {
        CURRENT.set(self.0);
    }

    /// Does `work` as part of no visit. It must give the same whenever it is done.
    #[inline]
    pub fn aside<T>(work: impl FnOnce() -> T) -> T {
        let outer = (CURRENT.replace(ALWAYS), MARKS.get());
        let result = work();
        CURRENT.set(outer.0);
        MARKS.set(outer.1);
        result
    }

    /// Forgets what earlier work on this thread has left behind.
    pub fn reset() {
        MARKS.take();
        WRITES.take();
    }
}

impl Heap {
    /// The marks that code has made since the last call.
    #[inline]
    pub fn take_marks(&self) -> Marks {
        let marks = MARKS.take();
        if marks.changes_state {
            self.publish();
        }
        marks
    }

    /// The instance variables that [`Marks::has_writes`] stands for, each with the
    /// [address](Value::address) of its object. To read one after this call is opaque.
    pub fn take_writes(&self) -> Vec<(usize, Name)> {
        WRITES.take()
    }

    /// Counts all that the running visit makes as public state.
    pub fn publish(&self) {
        self.0.published.borrow_mut().insert(current());
    }

    /// Whether `value` is public state that another visit has made.
    #[inline]
    pub fn is_public(&self, value: &Value) -> bool {
        value.header().is_some_and(|header| header.is_foreign() && self.is_published(header))
    }

    /// Whether a `catch` for this tag is running.
    pub fn is_catching(&self, tag: &Value) -> bool {
        self.0.catching.borrow().iter().any(|caught| caught.is_same(tag))
    }

    /// What stands for the methods that `def` has given to an object with
    /// [lazy variables](Value::with_lazy_variables) alone. They are no part of the public state.
    pub fn definitions_of(&self, object: &Value) -> u64 {
        let singleton = object.header().and_then(Header::class);
        singleton.and_then(|class| self.state(class)).map_or(0, |state| state.definitions.get())
    }

    /// Marks a `def` that is about to run, if its code says all that it does.
    pub(crate) fn describe_def(&self, owner: Class, def: &Def, frame: &Frame, mode: Mode) -> bool {
        let Mode::Visible(visibility) = mode else { return false };
        let (module, hook) = match owner.attached_class() {
            Some(module) => (module, name!("singleton_method_added")),
            None => (owner, name!("method_added")),
        };
        // Only a native class has one number in all heaps. Another goes by its name.
        let known = match module.is_native() {
            true => Some(Ok(module)),
            false if module != frame.scope.module() => None,
            false => self
                .state(module)
                .and_then(|state| state.name.get().filter(|_| state.header.is_foreign()).map(Err)),
        };
        if known.is_none() || !self.is_plain_def(module.metaclass(), hook, frame) {
            return false;
        }
        // Templates define their helpers each time that they run.
        let is_there = self.find_method(owner, def.name).is_some_and(|old| {
            matches!(&old.body, MethodBody::Code(scope, body)
                if Arc::ptr_eq(&scope.program, &frame.scope.program) && body.id == def.body)
                && (old.owner, old.visibility) == (owner, visibility)
        });
        if !is_there {
            let described = (known, hook, std::ptr::from_ref(def), visibility as u8);
            let definitions = FxBuildHasher.hash_one((MARKS.get().definitions, described)) | 1;
            MARKS.set(Marks { definitions, ..MARKS.get() });
        }
        true
    }

    /// Whether the code of a `def` on this one object says all that it does.
    pub(crate) fn can_describe_own_def(&self, object: &Value, frame: &Frame) -> bool {
        matches!(object, Value::Object(own) if own.0.has_lazy_variables && own.0.header.is_foreign())
            && self.is_plain_def(object.class(), name!("singleton_method_added"), frame)
    }

    pub(crate) fn describe_own_def(&self, singleton: Class, def: &Def) {
        let definitions = &self.variables_of(singleton).definitions;
        definitions.set(FxBuildHasher.hash_one((definitions.get(), std::ptr::from_ref(def))) | 1);
        MARKS.set(Marks { extends_object: true, ..MARKS.get() });
    }

    /// Whether no hook of the code's own hears of a `def`, whose address tells it from all others.
    /// That holds for the programs of files, which outlive all heaps.
    fn is_plain_def(&self, listener: Class, hook: Name, frame: &Frame) -> bool {
        let is_own = |body: &MethodBody| !matches!(body, MethodBody::Native(_));
        frame.scope.program.file.starts_with('/')
            && frame.chain().all(|frame| frame.kind != crate::interpreter::FrameKind::Eval)
            && !self.find_method(listener, hook).is_some_and(|found| is_own(&found.body))
    }

    /// Notes a use of a global of the code's own. It is public once a file has set it while it
    /// loaded, and until then private, so that scratch values do not stand in the way of sharing.
    pub(crate) fn use_global(&self, name: Name, is_set: bool) {
        let mut public = self.0.public_globals.borrow_mut();
        if is_set && (current() == ALWAYS || self.0.published.borrow().contains(&current())) {
            public.insert(name);
        }
        match public.contains(&name) {
            true if is_set => mark_change(),
            true => {}
            false => mark_opaque(),
        }
    }

    fn is_published(&self, header: &Header) -> bool {
        header.birth() == ALWAYS || self.0.published.borrow().contains(&header.birth())
    }

    /// Notes a change to an object of another visit.
    #[cold]
    pub(crate) fn change_foreign(&self, header: &Header) {
        if self.is_published(header) { mark_change() } else { mark_opaque() }
    }

    /// Notes a change to a class or its singleton class.
    pub(super) fn change_class(&self, class: Class) {
        let class = class.attached_class().unwrap_or(class);
        if class.is_native() || self.state(class).is_none_or(|state| state.header.is_foreign()) {
            mark_change();
        }
    }
}
