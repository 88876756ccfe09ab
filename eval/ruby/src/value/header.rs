//! What every object behind a reference count has.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use bunraku_primitives::{Name, allowance, with_stack};
use smallvec::SmallVec;

use crate::{Class, Heap, Value};

/// Something that refers to values, and so can be part of a cycle.
///
/// Only a change to an existing object can close a cycle. So the heap notes each container that is
/// changed in such a way, and empties those that are still alive when it is dropped.
pub(crate) trait Container {
    fn release(&self);
}

thread_local! {
    /// The weight of all living objects of this thread, which runs one compile at a time.
    static WEIGHT: Cell<usize> = const { Cell::new(0) };
}

/// An object weighs one unit for each this many bytes of its contents.
const UNIT: usize = 16;
/// What an empty object weighs.
const OWN_WEIGHT: u32 = 6;

/// About how many bytes the living objects of this thread take up.
#[inline]
pub(crate) fn memory_in_use() -> usize {
    WEIGHT.get() * UNIT
}

pub(crate) struct Header {
    weight: Cell<u32>,
    frozen: Cell<bool>,
    modified: Cell<bool>,
    watched: Cell<bool>,
    tracked: Cell<bool>,
    extra: OnceCell<Rc<Extra>>,
}

/// What few strings, arrays and hashes have.
#[derive(Default)]
struct Extra {
    class: Cell<Option<Class>>,
    variables: RefCell<SmallVec<[(Name, Value); 3]>>,
    tracked: Cell<bool>,
}

impl Container for Extra {
    fn release(&self) {
        self.variables.take();
    }
}

impl Drop for Extra {
    fn drop(&mut self) {
        let variables = self.variables.get_mut();
        if variables.iter().any(|(_, value)| value.header().is_some()) {
            with_stack(|| variables.clear());
        }
    }
}

impl Default for Header {
    #[inline]
    fn default() -> Header {
        Header::weighing(0)
    }
}

impl Drop for Header {
    #[inline]
    fn drop(&mut self) {
        WEIGHT.set(WEIGHT.get() - self.weight.get() as usize);
    }
}

impl Header {
    /// The header of an object whose contents take up `bytes`.
    #[inline]
    pub(crate) fn weighing(bytes: usize) -> Header {
        let off = || Cell::new(false);
        let header = Header {
            weight: Cell::new(0),
            frozen: off(),
            modified: off(),
            watched: off(),
            tracked: off(),
            extra: OnceCell::new(),
        };
        header.weigh(bytes);
        header
    }

    /// Notes that the contents now take up `bytes`.
    #[inline]
    pub(crate) fn weigh(&self, bytes: usize) {
        let weight = u32::try_from(bytes / UNIT).unwrap_or(u32::MAX).saturating_add(OWN_WEIGHT);
        let before = self.weight.replace(weight);
        if weight != before {
            WEIGHT.set(WEIGHT.get() - before as usize + weight as usize);
            // A single method can make any number of objects.
            allowance::spend(weight.saturating_sub(before) as usize * UNIT);
        }
    }

    #[inline]
    pub(crate) fn is_frozen(&self) -> bool {
        self.frozen.get()
    }

    pub(crate) fn freeze(&self) {
        self.frozen.set(true);
    }

    /// Notes a change, and says whether it is allowed.
    #[inline]
    pub(crate) fn begin_change(&self, heap: &Heap) -> bool {
        heap.touch(self);
        self.modified.set(!self.frozen.get() || self.modified.get());
        !self.frozen.get()
    }

    pub(crate) fn watch(&self) {
        self.watched.set(true);
    }

    #[inline]
    pub(crate) fn take_watched(&self) -> bool {
        self.watched.take()
    }

    pub(crate) fn take_modified(&self) -> bool {
        self.modified.take()
    }

    /// Has the heap remember `owner`, whose header this is.
    #[inline]
    pub(crate) fn track(&self, heap: &Heap, owner: &Rc<impl Container + 'static>) {
        if !self.tracked.replace(true) {
            heap.track(owner);
        }
    }

    /// The subclass or singleton class, if there is one.
    #[inline]
    pub(crate) fn class(&self) -> Option<Class> {
        self.extra.get()?.class.get()
    }

    pub(crate) fn set_class(&self, class: Class) {
        self.extra.get_or_init(Rc::default).class.set(Some(class));
    }

    #[inline]
    pub(crate) fn variable(&self, name: Name) -> Option<Value> {
        let variables = self.extra.get()?.variables.borrow();
        variables.iter().find(|(known, _)| *known == name).map(|(_, value)| value.clone())
    }

    pub(crate) fn set_variable(&self, heap: &Heap, name: Name, value: Value) {
        heap.touch(self);
        let extra = self.extra.get_or_init(Rc::default);
        if (value.holds_values() || matches!(value, Value::Str(_))) && !extra.tracked.replace(true)
        {
            heap.track(extra);
        }
        let mut variables = extra.variables.borrow_mut();
        match variables.iter_mut().find(|(known, _)| *known == name) {
            Some((_, slot)) => *slot = value,
            None => variables.push((name, value)),
        }
    }

    pub(crate) fn remove_variable(&self, name: Name) -> Option<Value> {
        let mut variables = self.extra.get()?.variables.borrow_mut();
        let position = variables.iter().position(|(known, _)| *known == name)?;
        Some(variables.remove(position).1)
    }

    pub(crate) fn variables(&self) -> Vec<(Name, Value)> {
        self.extra.get().map(|extra| extra.variables.borrow().to_vec()).unwrap_or_default()
    }
}
