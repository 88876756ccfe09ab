//! Conditions, loops, jumps and exceptions.

use std::rc::Rc;

use bunraku_primitives::name;

use super::outcome::Pending;
use super::{Frame, FrameKind, Outcome};
use crate::classes::{LOCAL_JUMP_ERROR, STANDARD_ERROR};
use crate::error::Target;
use crate::program::tree::{Begin, Case, Expr, Item, Jump, Loop, Rescue};
use crate::{Error, Result, Unwind, Value, Vm};

impl Vm<'_> {
    /// Whether `condition` is true.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn holds(&mut self, condition: &Expr, frame: &Rc<Frame>) -> Outcome<bool> {
        Ok(self.evaluate(condition, frame)?.into_truth())
    }

    /// An `if` without `elsif`.
    #[inline(never)]
    pub(super) fn eval_either(
        &mut self,
        branch: &(Expr, Expr),
        otherwise: &Expr,
        frame: &Rc<Frame>,
    ) -> Outcome {
        // The processor can foresee a jump, but would wait for a choice between two addresses.
        if self.holds(&branch.0, frame)? {
            self.evaluate(&branch.1, frame)
        } else {
            self.evaluate(otherwise, frame)
        }
    }

    #[inline(never)]
    pub(super) fn eval_if(
        &mut self,
        branches: &[(Expr, Expr)],
        otherwise: &Expr,
        frame: &Rc<Frame>,
    ) -> Outcome {
        for (condition, branch) in branches {
            if self.holds(condition, frame)? {
                return self.evaluate(branch, frame);
            }
        }
        self.evaluate(otherwise, frame)
    }

    #[inline(never)]
    pub(super) fn eval_sequence(&mut self, statements: &[Expr], frame: &Rc<Frame>) -> Outcome {
        let Some((last, others)) = statements.split_last() else { return Ok(Value::Nil) };
        for statement in others {
            self.evaluate(statement, frame)?.discard();
        }
        self.evaluate(last, frame)
    }

    /// `&&`, or else `||`.
    #[inline(never)]
    pub(super) fn eval_logic<const IS_AND: bool>(
        &mut self,
        [left, right]: &[Expr; 2],
        frame: &Rc<Frame>,
    ) -> Outcome {
        let left = self.evaluate(left, frame)?;
        if left.is_truthy() != IS_AND {
            return Ok(left);
        }
        left.discard();
        self.evaluate(right, frame)
    }

    /// Evaluates the body of a loop or block, which is where `next` and `redo` end.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn eval_redoing(&mut self, body: &Expr, frame: &Rc<Frame>) -> Outcome {
        self.evaluate(body, frame).or_else(|pending| self.end_turn(pending, body, frame))
    }

    #[inline(never)]
    fn end_turn(&mut self, pending: Pending, body: &Expr, frame: &Rc<Frame>) -> Outcome {
        let mut error = Error::from(pending);
        while error.is_jump_to(Target::Redo) {
            self.step()?;
            error = match self.eval(body, frame) {
                Err(error) => error,
                Ok(value) => return Ok(value),
            };
        }
        Ok(error.land(Target::Next)?)
    }

    pub(super) fn eval_loop(&mut self, repeat: &Loop, frame: &Rc<Frame>) -> Result {
        let mut run = || {
            let mut is_forced = repeat.runs_first;
            while std::mem::take(&mut is_forced)
                || self.holds(&repeat.condition, frame)? == repeat.goes_on_if
            {
                self.step()?;
                self.eval_redoing(&repeat.body, frame)?.discard();
            }
            Ok(Value::Nil)
        };
        run().or_else(|error: Error| error.land(Target::LoopEnd))
    }

    pub(super) fn eval_case(&mut self, case: &Case<Vec<Item>>, frame: &Rc<Frame>) -> Result {
        frame.line.set(case.line);
        let subject = case.subject.as_ref().map(|subject| self.eval(subject, frame)).transpose()?;
        for (tests, branch) in &case.branches {
            let holds = |vm: &mut Self, test: &Value| match &subject {
                Some(subject) => vm.case_equal(test, subject),
                None => Ok(test.is_truthy()),
            };
            if self.any_item(tests, frame, holds)? {
                return self.eval(branch, frame);
            }
        }
        case.otherwise.as_ref().map_or(Ok(Value::Nil), |otherwise| self.eval(otherwise, frame))
    }

    /// Evaluates `items` until one passes `test`.
    fn any_item(
        &mut self,
        items: &[Item],
        frame: &Rc<Frame>,
        test: impl Fn(&mut Self, &Value) -> Result<bool>,
    ) -> Result<bool> {
        for item in items {
            let (Item::One(expr) | Item::Splat(expr)) = item;
            let value = self.eval(expr, frame)?;
            if let Item::Splat(_) = item {
                for value in self.spread(&value)?.iter() {
                    if test(self, &value)? {
                        return Ok(true);
                    }
                }
            } else if test(self, &value)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn eval_jump(&mut self, jump: Jump, value: &Expr, frame: &Rc<Frame>) -> Result {
        let value = self.eval(value, frame)?;
        let end_of = |frame: &Frame| Target::Return(std::ptr::from_ref(frame).addr());
        let target = match jump {
            Jump::LeaveLoop => Target::LoopEnd,
            Jump::Next => Target::Next,
            Jump::Redo => Target::Redo,
            Jump::Retry => Target::Retry,
            Jump::LeaveBlock => match frame.kind {
                FrameKind::Lambda => end_of(frame),
                FrameKind::Block(Some(proc)) => Target::Break(proc),
                _ => return Err(self.error(&LOCAL_JUMP_ERROR, "break from proc-closure")),
            },
            Jump::Return => {
                let can_return = |frame: &&Frame| {
                    matches!(frame.kind, FrameKind::Method | FrameKind::Lambda | FrameKind::File)
                };
                match frame.chain().find(can_return) {
                    Some(home) if !home.has_ended.get() => end_of(home),
                    None => return Err(self.unsupported("`return` from the body of a class")),
                    _ => return Err(self.error(&LOCAL_JUMP_ERROR, "unexpected return")),
                }
            }
        };
        Err(Error::jump(target, value))
    }

    pub(super) fn eval_begin(&mut self, begin: &Begin, frame: &Rc<Frame>) -> Result {
        let result = self.eval_rescuing(begin, frame);
        let Some(ensure) = &begin.ensure else { return result };
        match result.as_ref().map_err(Error::unwind) {
            // An `ensure` clause could swallow these with a jump.
            Err(Unwind::Unsupported { .. } | Unwind::Limit { .. }) => {}
            Err(Unwind::Exception(exception)) => {
                drop(self.handling(exception, |vm| vm.eval(ensure, frame))?)
            }
            _ => drop(self.eval(ensure, frame)?),
        }
        result
    }

    fn eval_rescuing(&mut self, begin: &Begin, frame: &Rc<Frame>) -> Result {
        loop {
            let error = match self.eval(&begin.body, frame) {
                Ok(value) => {
                    return begin
                        .otherwise
                        .as_ref()
                        .map_or(Ok(value), |otherwise| self.eval(otherwise, frame));
                }
                Err(error) => error,
            };
            let Some(exception) = error.exception() else { return Err(error) };
            match self.handling(exception, |vm| vm.rescue(&begin.rescues, exception, frame)) {
                Ok(Some(value)) => return Ok(value),
                Ok(None) => return Err(error),
                Err(jump) if jump.is_jump_to(Target::Retry) => self.step()?,
                Err(other) => return Err(other),
            }
        }
    }

    /// Runs the first clause that takes `exception`.
    fn rescue(
        &mut self,
        clauses: &[Rescue],
        exception: &Value,
        frame: &Rc<Frame>,
    ) -> Result<Option<Value>> {
        let takes = |vm: &mut Self, class: &Value| match class {
            Value::Class(_) => vm.case_equal(class, exception),
            _ => Err(vm.type_error("class or module required for rescue clause")),
        };
        for clause in clauses {
            if clause.classes.is_empty() && self.is_a(exception, &STANDARD_ERROR)
                || self.any_item(&clause.classes, frame, takes)?
            {
                self.assign(&clause.target, exception.clone(), frame)?;
                return self.eval(&clause.body, frame).map(Some);
            }
        }
        Ok(None)
    }

    /// Runs `work` with `exception` as `$!`.
    fn handling<T>(&mut self, exception: &Value, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.global(name!("$!"));
        self.set_global(name!("$!"), exception.clone());
        let result = work(self);
        self.set_global(name!("$!"), outer);
        result
    }
}
