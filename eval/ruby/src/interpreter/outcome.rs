//! The result of the interpreter's hottest functions.
//!
//! A [`Result`](crate::Result) comes back through memory, and a call that returns one can be no tail
//! call. An [`Outcome`] comes back in two registers, since its error waits elsewhere. `?` converts
//! either into the other.

use std::cell::Cell;

use crate::error::Target;
use crate::{Error, Value};

pub(crate) type Outcome<T = Value> = Result<T, Pending>;

/// Stands for the error that this thread has set aside. No Ruby code may run while one exists.
#[must_use]
pub(crate) struct Pending(());

thread_local! {
    static PENDING: Cell<Option<Error>> = const { Cell::new(None) };
}

impl Pending {
    /// Ends a jump to `target` with its value, and passes anything else on.
    #[inline(never)]
    pub(super) fn land(self, target: Target) -> Outcome {
        Ok(Error::from(self).land(target)?)
    }
}

impl From<Error> for Pending {
    #[cold]
    #[inline(never)]
    fn from(error: Error) -> Pending {
        PENDING.set(Some(error));
        Pending(())
    }
}

impl From<Pending> for Error {
    #[cold]
    #[inline(never)]
    fn from(_: Pending) -> Error {
        PENDING.take().expect("each `Pending` has set an error aside")
    }
}
