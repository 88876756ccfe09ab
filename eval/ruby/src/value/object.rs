//! Plain objects and ranges.

use std::any::Any;
use std::cell::OnceCell;
use std::rc::Rc;

use bunraku_primitives::with_stack;

use super::{Header, in_place};
use crate::{Class, Value};

/// An object that is not one of the other kinds of [`Value`].
#[derive(Clone)]
pub struct Object(pub(crate) Rc<Data>);

#[repr(C)]
pub(crate) struct Data {
    pub(crate) header: Header,
    pub(crate) class: Class,
    pub(crate) payload: OnceCell<Rc<dyn Any>>,
    pub(crate) has_lazy_variables: bool,
}

impl Object {
    pub(crate) fn new(class: Class, has_lazy_variables: bool) -> Object {
        Object(in_place(|| Data {
            header: Header::default(),
            class,
            payload: OnceCell::new(),
            has_lazy_variables,
        }))
    }
}

impl Drop for Data {
    fn drop(&mut self) {
        if let Some(payload) = self.payload.take() {
            with_stack(|| drop(payload));
        }
    }
}

/// A Ruby Range. An open end is `nil`.
#[derive(Clone)]
pub struct Range(Rc<Bounds>);

#[repr(C)]
struct Bounds {
    header: Header,
    start: Value,
    end: Value,
    exclusive: bool,
}

impl Drop for Bounds {
    fn drop(&mut self) {
        if self.start.holds_values() || self.end.holds_values() {
            let ends = [&mut self.start, &mut self.end].map(std::mem::take);
            with_stack(|| drop(ends));
        }
    }
}

impl Range {
    /// A frozen range. Whether the ends can be compared is not checked.
    pub fn new(start: Value, end: Value, exclusive: bool) -> Range {
        let header = Header::default();
        header.freeze();
        Range(Rc::new(Bounds { header, start, end, exclusive }))
    }

    /// Ruby's `begin`.
    pub fn start(&self) -> &Value {
        &self.0.start
    }

    /// Ruby's `end`.
    pub fn end(&self) -> &Value {
        &self.0.end
    }

    /// Whether the end is left out, as with `...`.
    pub fn is_exclusive(&self) -> bool {
        self.0.exclusive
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
