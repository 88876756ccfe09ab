//! Whether one call into Ruby depends on the calls before it, or leaves anything to those after.
//!
//! Each such call is a *visit*, and each object knows the visit that made it. State that outlasts a
//! visit is of two kinds:
//!
//! - *Public* state can be read unnoticed: classes, constants, globals, the variables that blocks
//!   have captured, and the objects that those lead to. Each change to it is marked.
//! - *Private* state is what only the instance variables or the Rust data of an earlier visit's
//!   object lead to. Each use of it is marked, so a change needs no mark of its own.

use std::cell::Cell;

use super::{Class, Heap};
use crate::Value;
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
}

/// The visit that is interrupted by another.
#[must_use]
pub struct Visit(u32);

/// Stands for what is there for all visits, even if it is made on first use.
const ALWAYS: u32 = 0;

const NO_MARKS: Marks = Marks { changes_state: false, is_opaque: false, minds_identity: false };

thread_local! {
    static CURRENT: Cell<u32> = const { Cell::new(ALWAYS) };
    static BEGUN: Cell<u32> = const { Cell::new(0) };
    static MARKS: Cell<Marks> = const { Cell::new(NO_MARKS) };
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

    fn is_published(&self, header: &Header) -> bool {
        header.birth() == ALWAYS || self.0.published.borrow().contains(&header.birth())
    }

    /// Notes a change to an object of another visit.
    #[cold]
    pub(super) fn change_foreign(&self, header: &Header) {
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
