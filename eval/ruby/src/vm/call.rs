//! Calling methods and blocks.

use std::cell::RefCell;
use std::ops::ControlFlow;

use bunraku_primitives::{Name, name};

use crate::error::Target;
use crate::program::tree::Style;
use crate::value::ProcBody;
use crate::{Args, Error, Proc, Result, Value, Vm};

/// A Rust closure on the stack that serves as a block, in a list of all such.
///
/// Ruby code can keep a block for as long as it likes, so the proc has only an identity, and finds
/// the closure here while that still exists.
pub(crate) struct Lent<'a> {
    id: u64,
    closure: &'a dyn Fn(&mut Vm<'_>, Args<'_>) -> Result,
    outer: Option<&'a Lent<'a>>,
}

impl Vm<'_> {
    /// Calls a method, even a private one. `name` is a `&str` or, faster, `name!("…")`.
    #[inline]
    pub fn call(&mut self, receiver: &Value, name: impl Into<Name>, values: &[Value]) -> Result {
        self.call_with(receiver, name, Args::new(values))
    }

    /// Calls a method with keywords or a block.
    #[inline]
    pub fn call_with(&mut self, receiver: &Value, name: impl Into<Name>, args: Args<'_>) -> Result {
        self.dispatch(receiver, name.into(), args, Style::Private)
    }

    /// Ruby's `public_send`.
    pub fn call_public(
        &mut self,
        receiver: &Value,
        name: impl Into<Name>,
        args: Args<'_>,
    ) -> Result {
        self.dispatch(receiver, name.into(), args, Style::Public)
    }

    /// Calls a block with keywords or a block of its own.
    #[inline]
    pub fn call_proc(&mut self, proc: &Proc, args: Args<'_>) -> Result {
        match &proc.0.body {
            ProcBody::Code(closure) => Ok(self.call_closure(proc, closure, &args)?),
            _ => self.call_any_proc(proc, args),
        }
    }

    #[inline(never)]
    fn call_any_proc(&mut self, proc: &Proc, args: Args<'_>) -> Result {
        match &proc.0.body {
            ProcBody::Code(closure) => Ok(self.call_closure(proc, closure, &args)?),
            ProcBody::Symbol(method) => match args.first() {
                Some(receiver) => self.call_public(receiver, *method, args.skip(1)),
                None => Err(self.argument_error("no receiver given")),
            },
            ProcBody::Native { function, .. } => self.nested(|vm| function(vm, args)),
            ProcBody::Embedded { id, .. } => {
                self.nested(|vm| vm.embedder.call_block(vm.caller(), *id, args))
            }
            ProcBody::Lent(id) => match std::iter::successors(self.lent, |lent| lent.outer)
                .find(|lent| lent.id == *id)
            {
                Some(lent) => self.nested(|vm| (lent.closure)(vm, args)),
                None => Err(self
                    .unsupported("calling the block of a built-in method after that has returned")),
            },
        }
    }

    /// Calls a method with a Rust closure as its block.
    ///
    /// `Continue` gives the block's value. `Break` ends the whole call with its value.
    pub fn call_with_closure(
        &mut self,
        receiver: &Value,
        name: impl Into<Name>,
        args: Args<'_>,
        mut closure: impl FnMut(&mut Vm<'_>, Args<'_>) -> Result<ControlFlow<Value, Value>>,
    ) -> Result {
        self.lend(receiver, name.into(), args, &mut closure)
    }

    fn lend(
        &mut self,
        receiver: &Value,
        name: Name,
        args: Args<'_>,
        closure: &mut LentClosure<'_>,
    ) -> Result {
        // The count of steps never repeats, so it tells this closure from all others.
        self.step()?;
        let id = self.heap.0.steps.get();
        let proc = Proc::of(|| ProcBody::Lent(id), false);
        let target = Target::Break(proc.identity());
        let closure = RefCell::new(closure);
        let closure = |vm: &mut Vm<'_>, args: Args<'_>| {
            let Ok(mut closure) = closure.try_borrow_mut() else {
                return Err(
                    vm.unsupported("calling the block of a built-in method from within itself")
                );
            };
            match closure(vm, args)? {
                ControlFlow::Continue(value) => Ok(value),
                ControlFlow::Break(value) => Err(Error::jump(target, value)),
            }
        };
        let lent = Lent { id, closure: &closure, outer: self.lent };
        let mut vm = Vm { lent: Some(&lent), ..self.heap.vm(self.embedder) };
        vm.call_with(receiver, name, args.with_block(Some(&proc)))
            .or_else(|error| error.land(target))
    }

    /// Runs `visit` on all that the `each` of `receiver` yields, several values as one array.
    pub fn each(
        &mut self,
        receiver: &Value,
        mut visit: impl FnMut(&mut Vm<'_>, Value) -> Result<()>,
    ) -> Result<()> {
        let block = |vm: &mut Vm<'_>, args: Args<'_>| {
            visit(vm, args.packed()).map(|()| ControlFlow::Continue(Value::Nil))
        };
        self.call_with_closure(receiver, name!("each"), Args::default(), block).map(drop)
    }

    /// What an iterating `method` gives when it gets no block.
    pub fn enumerator(&mut self, receiver: &Value, method: &str, args: Args<'_>) -> Result {
        let values = [&[Value::symbol(method)], args.values].concat();
        self.call_with(receiver, name!("to_enum"), Args { values: &values, block: None, ..args })
    }

    /// Ruby's `$~` in the code that called the running native method.
    pub fn last_match(&self) -> Value {
        let frame = self.heap.0.stack.innermost();
        frame.map(|frame| frame.home().last_match.borrow().clone()).unwrap_or_default()
    }

    /// Sets `$~`, to a MatchData or `nil`, in the code that called the running native method.
    pub fn set_last_match(&self, value: Value) {
        if let Some(frame) = self.heap.0.stack.innermost() {
            frame.home().last_match.replace(value).discard();
        }
    }
}

type LentClosure<'a> = dyn FnMut(&mut Vm<'_>, Args<'_>) -> Result<ControlFlow<Value, Value>> + 'a;
