//! All the ways in which evaluation can end early.

use std::any::Any;
use std::fmt;

use bunraku_primitives::Name;

use crate::Value;

/// The result of running Ruby.
pub type Result<T = Value> = std::result::Result<T, Error>;

/// A line of a Ruby file or template.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    /// The name that the program was given.
    pub file: Name,
    /// The line, counted from 1.
    pub line: u32,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// An [`Unwind`] in one word. Native methods pass it on with `?`.
#[derive(Debug)]
pub struct Error(Box<Unwind>);

/// Why evaluation is unwinding.
#[derive(Debug)]
pub enum Unwind {
    /// A Ruby exception, which `rescue` can catch.
    Exception(Value),
    /// The code needs something that real Ruby has and this evaluator does not.
    Unsupported {
        /// A noun phrase, such as "the method `File.write`".
        what: String,
        /// Where the code asked for it.
        location: Option<Location>,
    },
    /// The code went past one of the [`limits`](crate::limits).
    Limit {
        /// A sentence that names the limit.
        message: String,
        /// Where the code was.
        location: Option<Location>,
    },
    /// Something of the embedder's own passes through Ruby. Only `ensure` clauses notice it.
    Embedder(Box<dyn Any>),
    /// `break`, `next`, `return`, `throw` or their like, on the way to its target.
    Jump(Jump),
}

/// Non-local control flow.
#[derive(Debug)]
pub struct Jump {
    pub(crate) target: Target,
    pub(crate) value: Value,
}

/// Where a jump ends. Frames are known by their address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    /// The end of the innermost `while` loop.
    LoopEnd,
    /// The next turn of the innermost loop, or the end of the innermost block.
    Next,
    Redo,
    Retry,
    /// The end of the call that was given the block with this identity.
    Break(usize),
    Return(usize),
    /// The end of the `catch` at this depth.
    Catch(usize),
}

impl Error {
    /// Why evaluation is unwinding.
    pub fn unwind(&self) -> &Unwind {
        &self.0
    }

    /// Takes out why evaluation is unwinding.
    pub fn into_unwind(self) -> Unwind {
        *self.0
    }

    /// The exception, if this is one.
    pub fn exception(&self) -> Option<&Value> {
        if let Unwind::Exception(exception) = &*self.0 { Some(exception) } else { None }
    }

    pub(crate) fn jump(target: Target, value: Value) -> Error {
        Unwind::Jump(Jump { target, value }).into()
    }

    pub(crate) fn is_jump_to(&self, target: Target) -> bool {
        matches!(&*self.0, Unwind::Jump(jump) if jump.target == target)
    }

    /// Ends a jump to `target` with its value, and passes anything else on.
    pub(crate) fn land(mut self, target: Target) -> Result {
        match &mut *self.0 {
            Unwind::Jump(jump) if jump.target == target => Ok(std::mem::take(&mut jump.value)),
            _ => Err(self),
        }
    }
}

impl From<Unwind> for Error {
    fn from(unwind: Unwind) -> Error {
        Error(Box::new(unwind))
    }
}
