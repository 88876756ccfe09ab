//! What native methods and embedders can ask of the evaluator.

mod args;
mod call;
mod compare;
mod convert;
mod define;
mod dispatch;
pub mod limits;
mod objects;
mod raise;

pub use args::Args;
pub(crate) use call::Lent;
pub(crate) use compare::{hash_bytes, identity_hash, plain_eql, plain_equal, plain_hash};
pub(crate) use define::MethodEvent;
pub(crate) use dispatch::Miss;

use crate::heap::State;
use crate::{Caller, Embedder, Heap};

/// A heap and its embedder, for the length of one entry into Ruby.
pub struct Vm<'a> {
    pub(crate) heap: &'a Heap,
    /// What `heap` points to, one load nearer.
    pub(crate) state: &'a State,
    pub(crate) embedder: &'a mut dyn Embedder,
    pub(crate) lent: Option<&'a Lent<'a>>,
}

impl<'a> Vm<'a> {
    /// The heap, which answers questions about classes.
    #[inline]
    pub fn heap(&self) -> &'a Heap {
        self.heap
    }

    /// The way to files, the clock, chance and DNS.
    pub fn embedder(&mut self) -> &mut dyn Embedder {
        self.embedder
    }

    pub(crate) fn caller(&self) -> Caller<'a> {
        Caller { heap: self.heap, lent: self.lent }
    }
}
