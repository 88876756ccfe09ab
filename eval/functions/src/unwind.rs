//! The ways in which evaluation leaves an expression early.

use bunraku_model::{Diagnostic, Place, Value, error};
use bunraku_primitives::regex::RegexError;

/// The result of work that can fail or jump.
pub type Flow<T = Value> = Result<T, Unwind>;

/// A function that leaves the code around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Jump {
    /// `break()` ends the innermost iteration.
    Break,
    /// `next()` ends the innermost lambda, function, class or define.
    Next,
    /// `return()` ends the innermost function, class or define.
    Return,
}

impl Jump {
    /// The name of the function.
    pub fn as_str(self) -> &'static str {
        match self {
            Jump::Break => "break",
            Jump::Next => "next",
            Jump::Return => "return",
        }
    }
}

#[derive(Debug)]
enum Cause {
    Error(Diagnostic),
    Jump { jump: Jump, value: Value, place: Option<Place> },
}

/// An error or a [`Jump`] on its way to the code that handles it. It is one word wide.
#[derive(Debug)]
pub struct Unwind(Box<Cause>);

const _: () = assert!(size_of::<Unwind>() == size_of::<usize>());

impl Unwind {
    /// A jump that carries `value`.
    pub fn jump(jump: Jump, value: Value) -> Unwind {
        Unwind(Box::new(Cause::Jump { jump, value, place: None }))
    }

    /// Sets the place, unless there is one.
    pub fn at(mut self, at: Place) -> Unwind {
        match &mut *self.0 {
            Cause::Error(error) => error.place.get_or_insert(at),
            Cause::Jump { place, .. } => place.get_or_insert(at),
        };
        self
    }

    /// Whether this is a jump of the given kind.
    pub fn is(&self, wanted: Jump) -> bool {
        matches!(*self.0, Cause::Jump { jump, .. } if jump == wanted)
    }

    /// Stops a jump of the given kind and gives its value. Anything else goes on.
    pub fn catch(self, wanted: Jump) -> Flow {
        match *self.0 {
            Cause::Jump { jump, value, .. } if jump == wanted => Ok(value),
            _ => Err(self),
        }
    }

    /// The error, unless this is a jump.
    pub fn error(&self) -> Option<&Diagnostic> {
        match &*self.0 {
            Cause::Error(error) => Some(error),
            Cause::Jump { .. } => None,
        }
    }

    /// Changes an error, and leaves a jump as it is.
    pub fn map_error(self, change: impl FnOnce(Diagnostic) -> Diagnostic) -> Unwind {
        match *self.0 {
            Cause::Error(error) => change(error).into(),
            _ => self,
        }
    }

    /// The error. A jump that nothing stopped becomes one.
    pub fn into_diagnostic(self) -> Diagnostic {
        match *self.0 {
            Cause::Error(error) => error,
            Cause::Jump { jump, place, .. } => {
                let target = match jump {
                    Jump::Break => "iteration that it can stop",
                    Jump::Next => "lambda, function, class or define that it can leave",
                    Jump::Return => "function, class or define that it can leave",
                };
                let mut error = error!(IllegalJump, "{}() is in no {target}", jump.as_str());
                error.place = place;
                error
            }
        }
    }
}

impl From<Diagnostic> for Unwind {
    #[cold]
    fn from(error: Diagnostic) -> Unwind {
        Unwind(Box::new(Cause::Error(error)))
    }
}

impl From<Unwind> for Diagnostic {
    fn from(unwind: Unwind) -> Diagnostic {
        unwind.into_diagnostic()
    }
}

impl From<RegexError> for Unwind {
    fn from(error: RegexError) -> Unwind {
        Diagnostic::from(error).into()
    }
}
