//! Evaluating calls, `super` and `yield`.

use std::rc::Rc;

use smallvec::SmallVec;

use super::{Closure, Frame};
use crate::classes::LOCAL_JUMP_ERROR;
use crate::error::Target;
use crate::heap::MethodBody;
use crate::program::tree::{Arguments, Block, Call, Expr, Item};
use crate::value::ProcBody;
use crate::{Args, Proc, Result, Value, Vm};

pub(super) type Values = SmallVec<[Value; 4]>;

impl Vm<'_> {
    #[inline]
    pub(super) fn eval_receiver(&mut self, call: &Call, frame: &Rc<Frame>) -> Result {
        match &call.receiver {
            Some(receiver) => self.eval(receiver, frame),
            None => Ok(frame.this.clone()),
        }
    }

    #[inline(never)]
    pub(super) fn eval_plain_call(&mut self, call: &Call, frame: &Rc<Frame>) -> Result {
        let evaluated;
        let receiver = match &call.receiver {
            Some(receiver) => {
                evaluated = self.eval(receiver, frame)?;
                &evaluated
            }
            None => &frame.this,
        };
        let send = |vm: &mut Self, values: &[Value]| {
            frame.line.set(call.arguments.line);
            vm.dispatch(receiver, call.name, Args::new(values), call.style)
        };
        match &call.arguments.items[..] {
            [Item::One(only)] => {
                let values = [self.eval(only, frame)?];
                let result = send(self, &values)?;
                let [value] = values;
                value.discard();
                Ok(result)
            }
            [Item::One(first), Item::One(second)] => {
                let values = [self.eval(first, frame)?, self.eval(second, frame)?];
                send(self, &values)
            }
            _ => send(self, &[]),
        }
    }

    #[inline(never)]
    pub(super) fn eval_call(&mut self, call: &Call, frame: &Rc<Frame>) -> Result {
        let receiver = match call.reads_one_entry {
            true => self.eval_partial_hash(call, frame)?,
            false => self.eval_receiver(call, frame)?,
        };
        if call.skips_nil && receiver.is_nil() {
            return Ok(Value::Nil);
        }
        self.with_arguments(&call.arguments, frame, |vm, args| {
            let result = vm.dispatch(&receiver, call.name, args, call.style)?;
            Ok(if call.is_assignment { args.last().cloned().unwrap_or_default() } else { result })
        })
    }

    /// The `a.to_hash` of `a.to_hash[key]`. The embedder may give a hash of that entry alone.
    #[inline(never)]
    fn eval_partial_hash(&mut self, call: &Call, frame: &Rc<Frame>) -> Result {
        let (Some(Expr::Call(conversion)), [Item::One(key)]) =
            (&call.receiver, &call.arguments.items[..])
        else {
            return self.eval_receiver(call, frame);
        };
        let (object, key) = (self.eval_receiver(conversion, frame)?, self.eval(key, frame)?);
        let method = self.heap.find_method(object.class(), conversion.name);
        if method.is_some_and(|method| matches!(method.body, MethodBody::Native(_)))
            && let Some(partial) = self.embedder.partial_hash(self.caller(), &object, &key)?
        {
            return Ok(partial);
        }
        self.with_arguments(&conversion.arguments, frame, |vm, args| {
            vm.dispatch(&object, conversion.name, args, conversion.style)
        })
    }

    pub(super) fn eval_super(&mut self, arguments: &Arguments, frame: &Rc<Frame>) -> Result {
        self.with_arguments(arguments, frame, |vm, args| {
            let Some((home, method)) = frame.method_frame() else {
                return Err(vm.runtime_error("super called outside of method"));
            };
            let block = if matches!(arguments.block, Block::None) {
                home.block.as_ref()
            } else {
                args.block
            };
            vm.dispatch_super(&home.this, method, args.with_block(block))
        })
    }

    #[inline(never)]
    pub(super) fn eval_yield(&mut self, arguments: &Arguments, frame: &Rc<Frame>) -> Result {
        if let (Some(block), [Item::One(only)], []) =
            (&frame.block, &arguments.items[..], &arguments.keywords[..])
        {
            let value = self.eval(only, frame)?;
            frame.line.set(arguments.line);
            return block.call1(self, &value);
        }
        self.with_arguments(arguments, frame, |vm, args| match &frame.home().block {
            Some(block) => vm.call_proc(block, args),
            None => Err(vm.error(&LOCAL_JUMP_ERROR, "no block given (yield)")),
        })
    }

    /// Evaluates the values of `arguments`, and says whether the last holds keywords.
    #[inline]
    pub(super) fn eval_values(
        &mut self,
        arguments: &Arguments,
        values: &mut Values,
        frame: &Rc<Frame>,
    ) -> Result<bool> {
        if !arguments.items.is_empty() {
            self.eval_items(&arguments.items, values, frame)?;
        }
        if arguments.keywords.is_empty() {
            return Ok(false);
        }
        let keywords = self.eval_hash(&arguments.keywords, frame)?;
        let has_keywords = !keywords.is_empty();
        values.extend(has_keywords.then(|| keywords.into()));
        Ok(has_keywords)
    }

    #[inline]
    fn with_arguments(
        &mut self,
        arguments: &Arguments,
        frame: &Rc<Frame>,
        call: impl FnOnce(&mut Self, Args<'_>) -> Result,
    ) -> Result {
        let mut values = Values::new();
        let has_keywords = self.eval_values(arguments, &mut values, frame)?;
        let block = match &arguments.block {
            Block::None => None,
            Block::Literal(body) => Some(Closure::proc(frame, *body, false)),
            Block::Pass(block) => match self.eval(block, frame)? {
                Value::Nil => None,
                block => Some(self.to_proc(&block)?),
            },
        };
        frame.line.set(arguments.line);
        let result = call(self, Args { values: &values, has_keywords, block: block.as_ref() });
        match (&arguments.block, &block) {
            (Block::Literal(_), Some(block)) => end_block(block, result),
            _ => result,
        }
    }
}

/// Ends the call that a literal block was given to, which is where its `break` goes.
#[inline]
fn end_block(block: &Proc, result: Result) -> Result {
    if let ProcBody::Code(closure) = &block.0.body {
        closure.can_break.set(false);
    }
    result.or_else(|error| error.land(Target::Break(block.identity())))
}
