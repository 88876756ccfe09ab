//! Evaluating calls, `super` and `yield`.

use std::mem::{forget, replace, take};
use std::rc::Rc;

use bunraku_primitives::Name;
use smallvec::SmallVec;

use super::{Closure, Frame, Outcome, shortcuts};
use crate::classes::LOCAL_JUMP_ERROR;
use crate::core::text::Builder;
use crate::heap::{MethodBody, Visibility};
use crate::native::{Body, NativeMethod};
use crate::program::tree::{Arguments, Block, Call, Expr, Item, Shortcut, Style};
use crate::{Args, Proc, Result, Value, Vm};

pub(super) type Values = SmallVec<[Value; 4]>;

/// How a call is evaluated. Lowering picks the function that does the least for its form.
pub(crate) type Evaluator = fn(&mut Vm<'_>, &Call, &Rc<Frame>) -> Outcome;

/// The evaluator for `call`.
pub(crate) fn evaluator(call: &Call) -> Evaluator {
    let Arguments { items, keywords, block, .. } = &call.arguments;
    let is_plain = keywords.is_empty()
        && items.iter().all(|item| matches!(item, Item::One(_)))
        && !(call.reads_one_entry || call.skips_nil);
    match (block, items.len()) {
        _ if !is_plain => eval_call,
        (Block::None, 1) if call.is_assignment => eval_assignment::<1>,
        (Block::None, 2) if call.is_assignment => eval_assignment::<2>,
        _ if call.is_assignment => eval_call,
        (Block::None, count)
            if let (Some((shortcut, wanted)), Some(_)) =
                (Shortcut::of(&call.name), &call.receiver)
                && count == wanted =>
        {
            shortcuts::evaluator(shortcut, call)
        }
        (Block::None, 1) if is_message(call) => eval_message,
        (Block::None, 0) if call.receiver.is_none() => eval_on_self::<0>,
        (Block::None, 1) if call.receiver.is_none() => eval_on_self::<1>,
        (Block::None, 2) if call.receiver.is_none() => eval_on_self::<2>,
        (Block::None, 0) => eval_plain::<0>,
        (Block::None, 1) => eval_plain::<1>,
        (Block::None, 2) => eval_plain::<2>,
        (Block::None, 3) => eval_plain::<3>,
        (Block::Literal(_), 0) => eval_with_block::<0>,
        (Block::Literal(_), 1) => eval_with_block::<1>,
        _ => eval_call,
    }
}

/// A call with `N` plain arguments.
fn eval_plain<const N: usize>(vm: &mut Vm<'_>, call: &Call, frame: &Rc<Frame>) -> Outcome {
    let receiver = vm.eval_receiver(call, frame)?;
    let mut values = [const { Value::Nil }; N];
    vm.eval_into(&mut values, &call.arguments, frame)?;
    let outcome = vm.send_values(&receiver, call.name, call.style, &mut values, None);
    forget(values);
    receiver.discard();
    outcome
}

/// The same without a receiver, which spares `self` a count.
fn eval_on_self<const N: usize>(vm: &mut Vm<'_>, call: &Call, frame: &Rc<Frame>) -> Outcome {
    let mut values = [const { Value::Nil }; N];
    vm.eval_into(&mut values, &call.arguments, frame)?;
    let outcome = vm.send_values(&frame.this, call.name, call.style, &mut values, None);
    forget(values);
    outcome
}

/// Whether a call is such as `Log.debug("a #{b}")`, with only variables in its string.
fn is_message(call: &Call) -> bool {
    let (Some(Expr::Constant(_)), [Item::One(Expr::Interpolation(parts))]) =
        (&call.receiver, &call.arguments.items[..])
    else {
        return false;
    };
    let is_inert = |part: &Expr| match part {
        Expr::Str(text) => text.is_ascii,
        other => matches!(other, Expr::Local(_)),
    };
    parts.iter().all(is_inert)
}

/// Such a call, which is left out if the embedder would throw the string away.
fn eval_message(vm: &mut Vm<'_>, call: &Call, frame: &Rc<Frame>) -> Outcome {
    let is_plain = |part: &Expr| match part {
        Expr::Local(slot) => frame.read(*slot, |value| Builder::takes_quietly(vm, value)),
        _ => true,
    };
    if let Some(Expr::Constant(receiver)) = &call.receiver
        && let Some(class) = receiver.site.and_then(|site| frame.scope.known_class(vm.heap, site))
        && let Some(method) = vm.state.recent_method(class.metaclass(), call.name)
        && let MethodBody::Native(NativeMethod { body: Body::Embedded(id), .. }) = method.body
        && method.visibility == Visibility::Public
        && vm.embedder.ignores_text(*id)
        && let [Item::One(Expr::Interpolation(parts))] = &call.arguments.items[..]
        && parts.iter().all(is_plain)
    {
        return Ok(Value::Nil);
    }
    eval_plain::<1>(vm, call, frame)
}

/// `a.b = c` and `a[b] = c`, whose value is `c`.
fn eval_assignment<const N: usize>(vm: &mut Vm<'_>, call: &Call, frame: &Rc<Frame>) -> Outcome {
    let receiver = vm.eval_receiver(call, frame)?;
    let mut values = [const { Value::Nil }; N];
    vm.eval_into(&mut values, &call.arguments, frame)?;
    vm.dispatch(&receiver, call.name, Args::new(&values), call.style)?;
    Ok(take(&mut values[N - 1]))
}

/// A call with `N` plain arguments and a literal block.
fn eval_with_block<const N: usize>(vm: &mut Vm<'_>, call: &Call, frame: &Rc<Frame>) -> Outcome {
    let Block::Literal(body) = call.arguments.block else { return eval_call(vm, call, frame) };
    let receiver = vm.eval_receiver(call, frame)?;
    let mut values = [const { Value::Nil }; N];
    vm.eval_into(&mut values, &call.arguments, frame)?;
    let block = Closure::proc(frame, body, false);
    let outcome = vm.send_values(&receiver, call.name, call.style, &mut values, Some(&block));
    forget(values);
    receiver.discard();
    vm.end_block(&block, outcome)
}

fn eval_call(vm: &mut Vm<'_>, call: &Call, frame: &Rc<Frame>) -> Outcome {
    let receiver = match call.reads_one_entry {
        true => vm.eval_partial_hash(call, frame)?,
        false => vm.eval_receiver(call, frame)?,
    };
    if call.skips_nil && receiver.is_nil() {
        return Ok(Value::Nil);
    }
    let result = vm.with_arguments(&call.arguments, frame, |vm, args| {
        let result = vm.dispatch(&receiver, call.name, args, call.style)?;
        Ok(if call.is_assignment { args.last().cloned().unwrap_or_default() } else { result })
    });
    Ok(result?)
}

impl Vm<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn eval_receiver(&mut self, call: &Call, frame: &Rc<Frame>) -> Outcome {
        match &call.receiver {
            Some(receiver) => self.evaluate(receiver, frame),
            None => Ok(frame.this.clone()),
        }
    }

    /// Puts the first `N` arguments in the place of `nil`s. The line of their call is then the one that runs.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn eval_into<const N: usize>(
        &mut self,
        values: &mut [Value; N],
        arguments: &Arguments,
        frame: &Rc<Frame>,
    ) -> Outcome<()> {
        for (value, Item::One(expr) | Item::Splat(expr)) in
            values.iter_mut().zip(&arguments.items[..N])
        {
            forget(replace(value, self.evaluate(expr, frame)?));
        }
        frame.line.set(arguments.line);
        Ok(())
    }

    /// Makes a call with arguments that are evaluated. It takes them, leaving `nil`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn send_values<const N: usize>(
        &mut self,
        receiver: &Value,
        name: Name,
        style: Style,
        values: &mut [Value; N],
        block: Option<&Proc>,
    ) -> Outcome {
        let Some(method) = self.state.recent_method(receiver.class(), name) else {
            return self.send_slowly(receiver, name, style, values, block);
        };
        match &method.body {
            _ if method.visibility != Visibility::Public && style == Style::Public => {}
            MethodBody::Code(scope, body) if self.can_enter::<N>(body) => {
                return self.enter_method(&method, (scope, body), receiver, values, block, None);
            }
            MethodBody::Native(native) => {
                let outcome = self.call_native(native, receiver, values, block, false);
                values.iter_mut().for_each(|value| value.put(Value::Nil));
                return outcome;
            }
            MethodBody::Reader(variable) if N == 0 => {
                return self.read_variable(receiver, *variable);
            }
            _ => {}
        }
        self.send_slowly(receiver, name, style, values, block)
    }

    #[inline(never)]
    fn send_slowly<const N: usize>(
        &mut self,
        receiver: &Value,
        name: Name,
        style: Style,
        values: &mut [Value; N],
        block: Option<&Proc>,
    ) -> Outcome {
        let values = values.each_mut().map(take);
        Ok(self.dispatch(receiver, name, Args::new(&values).with_block(block), style)?)
    }

    /// The `a.to_hash` of `a.to_hash[key]`. The embedder may give a hash of that entry alone.
    #[inline(never)]
    fn eval_partial_hash(&mut self, call: &Call, frame: &Rc<Frame>) -> Result {
        let (Some(Expr::Call(conversion)), [Item::One(key)]) =
            (&call.receiver, &call.arguments.items[..])
        else {
            return Ok(self.eval_receiver(call, frame)?);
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
    pub(super) fn eval_yield(&mut self, arguments: &Arguments, frame: &Rc<Frame>) -> Outcome {
        match (&frame.home().block, &arguments.items[..], &arguments.keywords[..]) {
            (Some(block), [Item::One(_)], []) => {
                let mut values = [Value::Nil];
                self.eval_into(&mut values, arguments, frame)?;
                let outcome = self.enter_block(block, &mut values);
                forget(values);
                outcome
            }
            _ => Ok(self.eval_any_yield(arguments, frame)?),
        }
    }

    #[inline(never)]
    fn eval_any_yield(&mut self, arguments: &Arguments, frame: &Rc<Frame>) -> Result {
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
            (Block::Literal(_), Some(block)) => {
                Ok(self.end_block(block, result.map_err(Into::into))?)
            }
            _ => result,
        }
    }
}
