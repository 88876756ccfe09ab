//! Runs lowered programs.

use std::cell::RefCell;

use crate::{Location, Value};

pub(crate) struct Frame {
    location: Location,
    pub(crate) last_match: RefCell<Value>,
}

impl Frame {
    pub(crate) fn location(&self) -> Location {
        self.location
    }
}

#[derive(Clone)]
pub(crate) struct Closure(i32);

impl Closure {
    pub(crate) fn arity(&self, _: bool) -> i32 {
        self.0
    }
}
