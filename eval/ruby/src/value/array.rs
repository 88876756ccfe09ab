//! Arrays.

use std::cell::{Ref, RefCell, RefMut};
use std::rc::Rc;

use super::{Container, Header, in_place};
use crate::{Result, Value, Vm};

/// A Ruby Array.
#[derive(Clone, Default)]
pub struct Array(Rc<Data>);

#[repr(C)]
#[derive(Default)]
struct Data {
    header: Header,
    items: RefCell<Items>,
}

#[derive(Default)]
struct Items {
    slots: Vec<Value>,
    /// How many slots at the front are unused, so that `shift` and `unshift` move nothing.
    gap: usize,
}

impl Items {
    #[inline]
    fn as_slice(&self) -> &[Value] {
        &self.slots[self.gap..]
    }

    fn without_gap(&mut self) -> &mut Vec<Value> {
        if self.gap > 0 {
            self.slots.drain(..std::mem::take(&mut self.gap));
        }
        &mut self.slots
    }
}

impl Container for Data {
    fn release(&self) {
        self.items.take();
    }
}

impl Drop for Data {
    fn drop(&mut self) {
        std::mem::take(&mut self.items.get_mut().slots).into_iter().for_each(Value::discard_part);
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
        Ref::map(self.0.items.borrow(), Items::as_slice)
    }

    /// The items, to change them. Drop them before reading any array that may be this one, and
    /// before running Ruby code.
    #[inline]
    pub fn modify(&self, vm: &mut Vm<'_>) -> Result<RefMut<'_, Vec<Value>>> {
        Ok(RefMut::map(self.change(vm, true)?, Items::without_gap))
    }

    #[inline]
    fn change(&self, vm: &mut Vm<'_>, may_close_cycle: bool) -> Result<RefMut<'_, Items>> {
        if may_close_cycle {
            self.0.header.track(vm.heap, &self.0);
        }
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
        self.change(vm, item.holds_values())?.slots.push(item);
        Ok(())
    }

    /// Adds items at the end.
    pub(crate) fn append(&self, vm: &mut Vm<'_>, added: &[Value]) -> Result<()> {
        vm.check_length(self.len() + added.len())?;
        self.change(vm, added.iter().any(Value::holds_values))?.slots.extend_from_slice(added);
        Ok(())
    }

    /// Adds items at the front.
    pub(crate) fn prepend(&self, vm: &mut Vm<'_>, added: &[Value]) -> Result<()> {
        vm.check_length(self.len() + added.len())?;
        let Items { slots, gap } = &mut *self.change(vm, added.iter().any(Value::holds_values))?;
        if *gap < added.len() {
            let room = added.len() + slots.len() / 2;
            slots.splice(..0, std::iter::repeat_n(Value::Nil, room));
            *gap += room;
        }
        *gap -= added.len();
        slots[*gap..][..added.len()].clone_from_slice(added);
        Ok(())
    }

    /// Removes the last item.
    pub(crate) fn pop(&self, vm: &mut Vm<'_>) -> Result<Option<Value>> {
        let mut items = self.change(vm, false)?;
        Ok(if items.as_slice().is_empty() { None } else { items.slots.pop() })
    }

    /// Removes the first item.
    pub(crate) fn shift(&self, vm: &mut Vm<'_>) -> Result<Option<Value>> {
        let items = &mut *self.change(vm, false)?;
        let first = items.slots.get_mut(items.gap).map(std::mem::take);
        items.gap += usize::from(first.is_some());
        if items.gap > 2 * items.as_slice().len() {
            items.without_gap();
        }
        Ok(first)
    }

    /// Replaces the item at `index`, which must exist.
    pub(crate) fn set(&self, vm: &mut Vm<'_>, index: usize, item: Value) -> Result<()> {
        let Items { slots, gap } = &mut *self.change(vm, item.holds_values())?;
        slots[*gap + index] = item;
        Ok(())
    }

    /// Goes through the items by position, so the array may change meanwhile, as in Ruby.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Value> + use<> {
        let array = self.clone();
        (0..).map_while(move |index| array.get(index))
    }

    /// The item at `index`.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<Value> {
        let Items { slots, gap } = &*self.0.items.borrow();
        Some(slots.get(gap.checked_add(index)?)?.clone())
    }

    /// A copy of the items.
    pub fn to_vec(&self) -> Vec<Value> {
        self.items().to_vec()
    }

    /// The number of items.
    #[inline]
    pub fn len(&self) -> usize {
        self.items().len()
    }

    /// Whether there are no items.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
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
        Array(in_place(|| Data {
            header: Header::weighing(size_of_val(&items[..])),
            items: RefCell::new(Items { slots: items, gap: 0 }),
        }))
    }
}
