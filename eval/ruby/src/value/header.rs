//! What every object behind a reference count has.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use bunraku_primitives::{Name, allowance, with_stack};
use smallvec::SmallVec;

use crate::heap::visits;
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

#[inline]
fn weight_of(bytes: usize) -> u32 {
    u32::try_from(bytes / UNIT).unwrap_or(u32::MAX).saturating_add(OWN_WEIGHT)
}

/// `Rc::new(make())`, but written straight to its place. Moving what was just written stalls the
/// processor for longer than the allocation takes.
#[inline(always)]
pub(super) fn in_place<T>(make: impl FnOnce() -> T) -> Rc<T> {
    Rc::new_cyclic(
        #[inline(always)]
        |_| make(),
    )
}

/// Each kind of object is `repr(C)` and starts with this, so one piece of code finds it in all.
pub(crate) struct Header {
    weight: Cell<u32>,
    /// The four flags, and above them the number of the visit that made the object.
    marks: Cell<u32>,
    extra: OnceCell<Rc<Extra>>,
}

const FROZEN: u32 = 1;
const MODIFIED: u32 = 2;
const WATCHED: u32 = 4;
const TRACKED: u32 = 8;
const FLAG_BITS: u32 = 4;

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
    pub(crate) const LAST_BIRTH: u32 = u32::MAX >> FLAG_BITS;

    /// The header of an object whose contents take up `bytes`.
    #[inline(always)]
    pub(crate) fn weighing(bytes: usize) -> Header {
        let weight = weight_of(bytes);
        // A single method can make any number of objects.
        allowance::spend(weight as usize * UNIT);
        WEIGHT.set(WEIGHT.get() + weight as usize);
        Header {
            weight: Cell::new(weight),
            marks: Cell::new(visits::current() << FLAG_BITS),
            extra: OnceCell::new(),
        }
    }

    /// Notes that the contents now take up `bytes`.
    #[inline]
    pub(crate) fn weigh(&self, bytes: usize) {
        let weight = weight_of(bytes);
        let before = self.weight.replace(weight);
        if weight != before {
            WEIGHT.set(WEIGHT.get() - before as usize + weight as usize);
            allowance::spend(weight.saturating_sub(before) as usize * UNIT);
        }
    }

    #[inline]
    pub(crate) fn birth(&self) -> u32 {
        self.marks.get() >> FLAG_BITS
    }

    /// Sets a flag, and gives what it was.
    #[inline]
    fn put(&self, flag: u32, is_on: bool) -> bool {
        let others = self.marks.get() & !flag;
        self.marks.replace(if is_on { others | flag } else { others }) & flag != 0
    }

    #[inline]
    pub(crate) fn is_frozen(&self) -> bool {
        self.marks.get() & FROZEN != 0
    }

    pub(crate) fn freeze(&self) {
        self.put(FROZEN, true);
    }

    /// Notes a change, and says whether it is allowed.
    #[inline]
    pub(crate) fn begin_change(&self, heap: &Heap) -> bool {
        heap.touch(self);
        if !self.is_frozen() {
            self.put(MODIFIED, true);
        }
        !self.is_frozen()
    }

    pub(crate) fn watch(&self) {
        self.put(WATCHED, true);
    }

    #[inline]
    pub(crate) fn take_watched(&self) -> bool {
        self.marks.get() & WATCHED != 0 && self.put(WATCHED, false)
    }

    #[inline]
    pub(crate) fn is_modified(&self) -> bool {
        self.marks.get() & MODIFIED != 0
    }

    pub(crate) fn take_modified(&self) -> bool {
        self.put(MODIFIED, false)
    }

    /// Has the heap remember `owner`, whose header this is.
    #[inline]
    pub(crate) fn track(&self, heap: &Heap, owner: &Rc<impl Container + 'static>) {
        if !self.put(TRACKED, true) {
            heap.track(owner);
        }
    }

    /// Whether the object has had a class or instance variables of its own.
    pub(crate) fn has_extra(&self) -> bool {
        self.extra.get().is_some()
    }

    /// The subclass or singleton class, if there is one.
    #[inline]
    pub(crate) fn class(&self) -> Option<Class> {
        self.extra.get()?.class.get()
    }

    pub(crate) fn set_class(&self, class: Class) {
        self.extra.get_or_init(Rc::default).class.set(Some(class));
    }

    #[inline(always)]
    pub(crate) fn variable(&self, name: Name) -> Option<Value> {
        if self.is_foreign() {
            visits::note_read(self, name);
        }
        let variables = self.extra.get()?.variables.borrow();
        variables.iter().find(|(known, _)| *known == name).map(|(_, value)| value.clone())
    }

    pub(crate) fn set_variable(&self, heap: &Heap, name: Name, value: Value) {
        if self.is_foreign() {
            visits::note_write(self, name);
        }
        heap.note_watched(self);
        let extra = self.extra.get_or_init(|| in_place(Extra::default));
        if (value.holds_values() || matches!(value, Value::Str(_))) && !extra.tracked.replace(true)
        {
            heap.track(extra);
        }
        let mut variables = extra.variables.borrow_mut();
        match variables.iter_mut().find(|(known, _)| *known == name) {
            Some((_, slot)) => slot.put(value),
            None => variables.push((name, value)),
        }
    }

    pub(crate) fn remove_variable(&self, name: Name) -> Option<Value> {
        self.use_variables();
        let mut variables = self.extra.get()?.variables.borrow_mut();
        let position = variables.iter().position(|(known, _)| *known == name)?;
        Some(variables.remove(position).1)
    }

    pub(crate) fn variables(&self) -> Vec<(Name, Value)> {
        self.use_variables();
        self.extra.get().map(|extra| extra.variables.borrow().to_vec()).unwrap_or_default()
    }

    #[inline]
    fn use_variables(&self) {
        if self.is_foreign() {
            visits::mark_opaque();
        }
    }
}
