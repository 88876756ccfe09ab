//! Arrays.

use std::cell::{Ref, RefCell, RefMut};
use std::rc::Rc;

use bunraku_primitives::with_stack;

use super::{Container, Header};
use crate::{Result, Value, Vm};

/// A Ruby Array.
#[derive(Clone, Default)]
pub struct Array(Rc<Data>);

#[derive(Default)]
struct Data {
    header: Header,
    items: RefCell<Vec<Value>>,
}

impl Container for Data {
    fn release(&self) {
        self.items.take();
    }
}

impl Drop for Data {
    fn drop(&mut self) {
        with_stack(|| self.items.get_mut().clear());
    }
}

impl Array {
    /// An empty array.
    pub fn new() -> Array {
        Array::default()
    }

    /// The items. While they are held, Ruby code cannot change the array, so a loop that runs a
    /// block uses [`Array::iter`].
    #[inline]
    pub fn items(&self) -> Ref<'_, [Value]> {
        Ref::map(self.0.items.borrow(), Vec::as_slice)
    }

    /// The items, to change them. Drop them before reading any array that may be this one, and
    /// before running Ruby code.
    #[inline]
    pub fn modify(&self, vm: &mut Vm<'_>) -> Result<RefMut<'_, Vec<Value>>> {
        self.0.header.track(vm.heap, &self.0);
        self.modify_untracked(vm)
    }

    #[inline]
    fn modify_untracked(&self, vm: &mut Vm<'_>) -> Result<RefMut<'_, Vec<Value>>> {
        if !self.0.header.begin_change(vm.heap) {
            return Err(vm.frozen_error(&self.into()));
        }
        self.0
            .items
            .try_borrow_mut()
            .map_err(|_| vm.unsupported("changing an array while this method reads it"))
    }

    /// Adds an item at the end.
    #[inline]
    pub fn push(&self, vm: &mut Vm<'_>, item: Value) -> Result<()> {
        vm.check_length(self.len())?;
        if item.holds_values() { self.modify(vm)? } else { self.modify_untracked(vm)? }.push(item);
        Ok(())
    }

    /// Goes through the items by position, so the array may change meanwhile, as in Ruby.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Value> + use<> {
        let array = self.clone();
        (0..).map_while(move |index| array.get(index))
    }

    /// The item at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Value> {
        self.0.items.borrow().get(index).cloned()
    }

    /// A copy of the items.
    pub fn to_vec(&self) -> Vec<Value> {
        self.items().to_vec()
    }

    /// The number of items.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.items.borrow().len()
    }

    /// Whether there are no items.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub(super) fn holders(&self) -> usize {
        Rc::strong_count(&self.0)
    }

    #[inline]
    pub(crate) fn header(&self) -> &Header {
        &self.0.header
    }
}

impl From<Vec<Value>> for Array {
    #[inline]
    fn from(items: Vec<Value>) -> Array {
        Array(Rc::new(Data {
            header: Header::weighing(size_of_val(&items[..])),
            items: RefCell::new(items),
        }))
    }
}
