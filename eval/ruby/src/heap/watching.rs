//! What an embedder learns of the code's dealings with its objects and classes.

use std::cell::RefCell;

use bunraku_primitives::Name;

use super::{Class, Heap, Method, MethodBody, Visibility};
use crate::Value;
use crate::value::Header;

/// Code has replaced or removed a method of a native class, for the class or for one object.
pub struct Override {
    /// The native class.
    pub class: Class,
    /// The name of the method.
    pub name: Name,
    /// Whether the method is one of the class itself, and not of its instances.
    pub is_class_method: bool,
    /// Whether the replaced method was public.
    pub is_public: bool,
    /// The only object that is affected, if there is one.
    pub object: Option<Value>,
}

#[derive(Default)]
pub(crate) struct Watch {
    touched: RefCell<Vec<usize>>,
    overrides: RefCell<Vec<Override>>,
    /// Each module that was mixed into a native class or a singleton class, with that class and
    /// whether it stands in front.
    mixins: RefCell<Vec<(Class, Class, bool)>>,
}

impl Heap {
    /// Whether [`Heap::take_touched`] or [`Heap::take_overrides`] has anything to give.
    #[inline]
    pub fn has_news(&self) -> bool {
        !self.0.watch.touched.borrow().is_empty() || !self.0.watch.overrides.borrow().is_empty()
    }

    /// The addresses of the [watched](Value::watched) values that code has changed, or whose
    /// identity it has relied on. Each is reported once, until it is watched anew.
    pub fn take_touched(&self) -> Vec<usize> {
        self.0.watch.touched.take()
    }

    /// The overrides since the last call.
    pub fn take_overrides(&self) -> Vec<Override> {
        self.0.watch.overrides.take()
    }

    /// Notes that it matters which object `value` is, and not only what it holds.
    pub(crate) fn rely_on_identity(&self, value: &Value) {
        value.header().into_iter().for_each(|header| self.touch(header));
    }

    #[inline]
    pub(crate) fn touch(&self, header: &Header) {
        self.note_watched(header);
        if header.is_foreign() {
            self.change_foreign(header);
        }
    }

    #[inline]
    pub(crate) fn note_watched(&self, header: &Header) {
        if header.take_watched() {
            super::visits::mark_opaque();
            self.0.watch.touched.borrow_mut().push(std::ptr::from_ref(header).addr());
        }
    }

    /// Notes what a method that is about to be stored in `class` replaces.
    pub(super) fn watch_method(&self, class: Class, name: Name, new: Option<&Method>) {
        // A change of visibility stores the same method again.
        let is_same = |new: &Method| {
            new.name == name && matches!(new.body, MethodBody::Native(_) | MethodBody::Lacking)
        };
        if new.is_none_or(is_same) {
            return;
        }
        self.note_override(class, name, true);
        let mixins = self.0.watch.mixins.borrow();
        for &(_, target, in_front) in mixins.iter().filter(|(module, ..)| *module == class) {
            self.note_override(target, name, in_front);
        }
    }

    /// Notes what a module that is about to be mixed into `class` replaces.
    pub(super) fn watch_mixin(&self, class: Class, module: Class, in_front: bool) {
        let mixins = self.0.watch.mixins.borrow().clone();
        let further = mixins.into_iter().filter(|(mixed, ..)| *mixed == class);
        let own = self.native_behind(class).map(|_| (module, class, in_front));
        for (_, target, in_front) in further.chain(own) {
            for part in self.ancestors(module).into_iter().filter(|part| part.native().is_none()) {
                self.0.watch.mixins.borrow_mut().push((part, target, in_front));
                for name in self.method_names(part) {
                    self.note_override(target, name, in_front);
                }
            }
        }
    }

    /// The native class whose behaviour the methods of `class` change, and the one object for
    /// which they do.
    fn native_behind(&self, class: Class) -> Option<(Class, Option<Value>)> {
        let named = class.attached_class().unwrap_or(class);
        if named.native().is_some() {
            return Some((named, None));
        }
        let state = self.state(class)?;
        let usual = state.superclass.filter(|usual| usual.native().is_some())?;
        Some((usual, Some(state.attached.clone()?)))
    }

    fn note_override(&self, class: Class, name: Name, beats_own: bool) {
        let Some((native, object)) = self.native_behind(class) else { return };
        let Some(old) = self.find_method(class, name) else { return };
        let is_native = matches!(old.body, MethodBody::Native(_) | MethodBody::Lacking);
        if is_native && old.name == name && (beats_own || old.owner != class) {
            self.0.watch.overrides.borrow_mut().push(Override {
                class: native,
                name,
                is_class_method: class.attached_class().is_some(),
                is_public: old.visibility == Visibility::Public,
                object,
            });
        }
    }
}
