//! Blocks, procs and lambdas.

use std::rc::Rc;

use bunraku_primitives::{Name, with_stack};

use super::{Header, in_place};
use crate::interpreter::Closure;
use crate::{Args, Result, Value, Vm};

/// A block, proc or lambda.
#[derive(Clone)]
pub struct Proc(pub(crate) Rc<Data>);

#[repr(C)]
pub(crate) struct Data {
    pub(crate) header: Header,
    pub(crate) body: ProcBody,
    pub(crate) is_lambda: bool,
}

impl Drop for Data {
    fn drop(&mut self) {
        if let ProcBody::Code(closure) = &self.body {
            closure.ready.clear();
            if Rc::strong_count(&closure.frame) > 1 {
                return;
            }
        }
        // Procs can hold each other in a chain of any length, through their frames.
        let body = std::mem::replace(&mut self.body, ProcBody::Lent(0));
        with_stack(|| drop(body));
    }
}

type Function = dyn Fn(&mut Vm<'_>, Args<'_>) -> Result;

#[derive(Clone)]
pub(crate) enum ProcBody {
    Code(Closure),
    /// `&:name`.
    Symbol(Name),
    Native {
        arity: i32,
        function: Rc<Function>,
    },
    /// A Rust closure that lives on the stack, and is found through the [`Vm`].
    Lent(u64),
    Embedded {
        id: u32,
        arity: i32,
    },
}

impl Proc {
    #[inline(always)]
    pub(crate) fn of(body: impl FnOnce() -> ProcBody, is_lambda: bool) -> Proc {
        Proc(in_place(|| Data { header: Header::default(), body: body(), is_lambda }))
    }

    /// A lambda written in Rust, which checks its own arguments. For a closure that borrows, see
    /// [`Vm::call_with_closure`].
    pub fn native(
        arity: i32,
        function: impl Fn(&mut Vm<'_>, Args<'_>) -> Result + 'static,
    ) -> Proc {
        Proc::of(|| ProcBody::Native { arity, function: Rc::new(function) }, true)
    }

    /// Ruby's `Symbol#to_proc`.
    pub fn symbol(method: Name) -> Proc {
        Proc::of(|| ProcBody::Symbol(method), true)
    }

    /// A block whose calls reach [`Embedder::call_block`](crate::Embedder::call_block).
    pub fn embedded(id: u32, arity: i32) -> Proc {
        Proc::of(|| ProcBody::Embedded { id, arity }, false)
    }

    /// The number that [`Proc::embedded`] was given.
    pub fn embedded_id(&self) -> Option<u32> {
        if let ProcBody::Embedded { id, .. } = self.0.body { Some(id) } else { None }
    }

    /// Ruby's `yield`: a block with several parameters takes a lone array apart.
    #[inline]
    pub fn call(&self, vm: &mut Vm<'_>, values: &[Value]) -> Result {
        match values {
            [only] => self.call1(vm, only),
            [first, second] => Ok(vm.enter_block_with_copies(self, [first, second])?),
            _ => vm.call_proc(self, Args::new(values)),
        }
    }

    /// Like [`Proc::call`], for values that the caller is done with.
    #[inline(always)]
    pub(crate) fn give<const N: usize>(&self, vm: &mut Vm<'_>, mut values: [Value; N]) -> Result {
        let outcome = vm.enter_block(self, &mut values);
        std::mem::forget(values);
        Ok(outcome?)
    }

    /// Yields one value.
    #[inline]
    pub fn call1(&self, vm: &mut Vm<'_>, value: &Value) -> Result {
        Ok(vm.enter_block_with_copies(self, [value])?)
    }

    /// Ruby's `arity`.
    pub fn arity(&self) -> i32 {
        match &self.0.body {
            ProcBody::Code(closure) => closure.arity(self.0.is_lambda),
            ProcBody::Symbol(_) => -2,
            ProcBody::Lent(_) => -1,
            ProcBody::Native { arity, .. } | ProcBody::Embedded { arity, .. } => *arity,
        }
    }

    /// Ruby's `lambda?`.
    pub fn is_lambda(&self) -> bool {
        self.0.is_lambda
    }

    /// A lambda with the same code.
    pub(crate) fn to_lambda(&self) -> Proc {
        Proc::of(|| self.0.body.clone(), true)
    }

    pub(crate) fn identity(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }
}
