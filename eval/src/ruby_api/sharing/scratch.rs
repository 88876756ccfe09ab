//! The instance variables that a function sets on its own object, such as a flag for its helpers.

use bunraku_model::Name;
use bunraku_ruby::Visit;

use crate::ruby_api::bridge::Bridge;
use crate::ruby_api::{Raising, Ruby};

/// What a variable holds at the end of a dialogue. It is no object, so any heap can have it.
#[derive(Clone, Copy)]
enum Plain {
    Nil,
    Bool(bool),
    Int(i64),
}

/// A variable that a dialogue has set.
pub(super) struct Write {
    /// The key of the function.
    function: usize,
    name: Name,
    value: Plain,
}

impl Bridge<'_, '_> {
    /// What the running code has set on the objects of earlier calls, if it can all be done again.
    pub(super) fn take_writes(&mut self) -> Option<Vec<Write>> {
        let heap = self.heap;
        let write = |(address, name)| {
            let session = self.session();
            let (function, object) = session.functions.keys().find_map(|&key| {
                let object = session.function_object(key)?;
                (object.address() == Some(address)).then(|| (key, object.clone()))
            })?;
            let value = match Visit::aside(|| self.vm().instance_variable(&object, name)).ok()?? {
                Ruby::Nil => Plain::Nil,
                Ruby::False => Plain::Bool(false),
                Ruby::True => Plain::Bool(true),
                Ruby::Int(number) => Plain::Int(number),
                _ => return None,
            };
            Some(Write { function, name, value })
        };
        heap.take_writes().into_iter().map(write).collect()
    }

    /// Does that again. The steps before it have loaded each of the functions.
    pub(super) fn repeat_writes(&mut self, writes: &[Write]) -> Raising<()> {
        for write in writes {
            let Some(object) = self.session().function_object(write.function).cloned() else {
                return Err(self.spoil(None));
            };
            let value = match write.value {
                Plain::Nil => Ruby::Nil,
                Plain::Bool(flag) => flag.into(),
                Plain::Int(number) => number.into(),
            };
            Visit::aside(|| self.vm().set_instance_variable(&object, write.name, value))?;
        }
        Ok(())
    }
}
