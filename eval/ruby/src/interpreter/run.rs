//! Entering programs, methods, blocks and evaluated strings.

use std::mem::{ManuallyDrop, forget, replace, take};
use std::rc::Rc;
use std::sync::Arc;

use bunraku_primitives::Name;

use super::{Closure, Code, Definee, Frame, FrameKind, Mode, Outcome, Scope};
use crate::classes::SYNTAX_ERROR;
use crate::error::Target;
use crate::heap::{Method, Visibility};
use crate::limits::MAX_NESTING;
use crate::lower::{Setting, lower};
use crate::program::tree::Body;
use crate::value::ProcBody;
use crate::{Args, Class, Error, Proc, Program, Result, SyntaxError, Value, Vm};

/// What `instance_eval`, `class_eval` and `define_method` change about a block.
pub(crate) struct Rebinding {
    pub(crate) this: Value,
    pub(crate) definee: Option<Definee>,
    pub(crate) method: Option<Rc<Method>>,
}

impl Vm<'_> {
    /// Runs a program at the top level, as `load` does.
    pub fn run(&mut self, program: &Arc<Program>) -> Result {
        let frame = top_frame(program, self.heap.main_object());
        frame.mode.set(Mode::Visible(Visibility::Private));
        self.run_frame(Rc::new(frame))
    }

    /// Runs a program with `this` as `self`. The methods that it defines are singleton methods.
    pub fn run_with_self(&mut self, program: &Arc<Program>, this: &Value) -> Result {
        self.run_frame(Rc::new(Frame {
            definee: Some(Definee::Singleton),
            ..top_frame(program, this.clone())
        }))
    }

    /// Runs a program as if it stood in a method of `this`, within the `class` and `module`
    /// statements of `nesting`, innermost first. Those decide which constants it sees.
    pub fn run_within(
        &mut self,
        program: &Arc<Program>,
        this: &Value,
        nesting: &[Class],
    ) -> Result {
        let scope = Scope::new(program.clone(), nesting.to_vec());
        self.run_frame(Rc::new(Frame::new(
            &scope,
            program.top_level(),
            FrameKind::File,
            this.clone(),
        )))
    }

    /// Ruby's `instance_exec`.
    pub fn instance_exec(&mut self, this: &Value, block: &Proc, args: Args<'_>) -> Result {
        self.call_rebound(
            block,
            args,
            Rebinding { this: this.clone(), definee: Some(Definee::Singleton), method: None },
        )
    }

    /// Ruby's `class_exec`.
    pub fn class_exec(&mut self, class: Class, block: &Proc, args: Args<'_>) -> Result {
        let definee = Some(Definee::Module(class));
        self.call_rebound(block, args, Rebinding { this: class.into(), definee, method: None })
    }

    pub(crate) fn call_rebound(
        &mut self,
        proc: &Proc,
        args: Args<'_>,
        rebinding: Rebinding,
    ) -> Result {
        match &proc.0.body {
            ProcBody::Code(_) if !self.has_room() => {
                self.with_room(|vm| vm.call_rebound(proc, args, rebinding))
            }
            ProcBody::Code(closure) => {
                let stack = &self.state.stack;
                let frame = stack.take_spare(closure.code(), |frame| {
                    frame.set_this(&rebinding.this);
                    frame.become_block(proc, closure, rebinding.definee, rebinding.method);
                });
                let outcome = self.run_body(&frame, closure.body(), Some(&args));
                self.retire(frame);
                Ok(outcome?)
            }
            _ => self.call_proc(proc, args),
        }
    }

    #[inline(never)]
    pub(crate) fn call_closure(
        &mut self,
        proc: &Proc,
        closure: &Closure,
        args: &Args<'_>,
    ) -> Outcome {
        if !self.has_room() {
            return Ok(self.with_room(move |vm| Ok(vm.call_closure(proc, closure, args)?))?);
        }
        let frame = closure.ready.pop().unwrap_or_else(|| self.block_frame(proc, closure));
        self.take_turn(closure, closure.body(), frame, Some(args))
    }

    /// Calls a block with arguments that it takes, leaving `nil`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn enter_block<const N: usize>(
        &mut self,
        proc: &Proc,
        values: &mut [Value; N],
    ) -> Outcome {
        if let ProcBody::Code(closure) = &proc.0.body
            && let body = closure.body()
            && self.can_enter::<N>(body)
        {
            let frame = closure.ready.pop().unwrap_or_else(|| self.block_frame(proc, closure));
            frame.receive(values);
            return self.take_filled_turn(closure, body, frame);
        }
        self.call_loosely(proc, values)
    }

    #[inline(never)]
    pub(crate) fn enter_block_with_copies<const N: usize>(
        &mut self,
        proc: &Proc,
        originals: [&Value; N],
    ) -> Outcome {
        let mut values = ManuallyDrop::new([const { Value::Nil }; N]);
        for (value, original) in values.iter_mut().zip(originals) {
            forget(replace(value, original.clone()));
        }
        self.enter_block(proc, &mut values)
    }

    #[inline(never)]
    fn call_loosely<const N: usize>(&mut self, proc: &Proc, values: &mut [Value; N]) -> Outcome {
        Ok(self.call_proc(proc, Args::new(&values.each_mut().map(take)))?)
    }

    #[inline(never)]
    fn take_filled_turn(&mut self, closure: &Closure, body: &Body, frame: Rc<Frame>) -> Outcome {
        self.take_turn(closure, body, frame, None)
    }

    /// Runs a block with the `self` of the place where it was written. Either its first slots are
    /// filled, or `args` are bound to its parameters.
    #[inline(always)]
    fn take_turn(
        &mut self,
        closure: &Closure,
        body: &Body,
        frame: Rc<Frame>,
        args: Option<&Args<'_>>,
    ) -> Outcome {
        let outcome = self.run_body(&frame, body, args);
        if Rc::strong_count(&frame) == 1 && closure.can_break.get() {
            frame.clear_variables();
            closure.ready.push(frame);
        } else {
            self.retire(frame);
        }
        outcome
    }

    #[inline(never)]
    fn block_frame(&self, proc: &Proc, closure: &Closure) -> Rc<Frame> {
        self.state.stack.take_spare(closure.code(), |frame| {
            frame.set_this(&closure.frame.this);
            frame.become_block(proc, closure, None, None);
        })
    }

    /// Ends the call that a literal block was given to, which is where its `break` goes.
    #[inline]
    pub(super) fn end_block(&self, block: &Proc, outcome: Outcome) -> Outcome {
        if let ProcBody::Code(closure) = &block.0.body {
            closure.can_break.set(false);
            while let Some(frame) = closure.ready.pop() {
                self.retire(frame);
            }
        }
        outcome.or_else(|pending| pending.land(Target::Break(block.identity())))
    }

    #[inline(never)]
    pub(crate) fn call_code(
        &mut self,
        method: &Rc<Method>,
        code: Code<'_>,
        this: &Value,
        args: &Args<'_>,
    ) -> Outcome {
        if !self.has_room() {
            return Ok(self.with_room(move |vm| Ok(vm.call_code(method, code, this, args)?))?);
        }
        self.enter_method(method, code, this, &mut [], args.block, Some(args))
    }

    /// Whether `N` arguments simply go into the first slots of a body, and there is room to run it.
    /// If so, its step is counted.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn can_enter<const N: usize>(&self, body: &Body) -> bool {
        body.parameters.exact_count == Some(N as u8) && self.has_room() && self.step_freely()
    }

    /// Runs a method. Either [`can_enter`](Vm::can_enter) allows `values` to move into its first
    /// slots, or `args` are bound to its parameters.
    #[inline(always)]
    pub(super) fn enter_method<const N: usize>(
        &mut self,
        method: &Rc<Method>,
        code: Code<'_>,
        this: &Value,
        values: &mut [Value; N],
        block: Option<&Proc>,
        args: Option<&Args<'_>>,
    ) -> Outcome {
        let frame = self.state.stack.take_spare(
            code,
            #[inline(always)]
            |frame| frame.become_method(method, code, this, block),
        );
        frame.receive(values);
        let outcome = self.run_body(&frame, code.1, args);
        self.recycle(frame, Frame::clear);
        outcome
    }

    /// Runs `frame` as the innermost, which is where a `return` from it goes.
    #[inline(always)]
    fn run_body(&mut self, frame: &Rc<Frame>, body: &Body, args: Option<&Args<'_>>) -> Outcome {
        let state = self.state;
        frame.line.set(body.line);
        state.stack.running.push(frame.clone());
        state.depth.update(|depth| depth + 1);
        let outcome = match args {
            Some(args) => self.bind_and_eval(args, body, frame),
            None => self.eval_redoing(&body.code, frame),
        };
        state.depth.update(|depth| depth - 1);
        state.stack.running.pop();
        outcome.or_else(|pending| pending.land(Target::Return(Rc::as_ptr(frame).addr())))
    }

    #[inline(always)]
    fn bind_and_eval(&mut self, args: &Args<'_>, body: &Body, frame: &Rc<Frame>) -> Outcome {
        self.step()?;
        self.bind_arguments(args, frame)?;
        self.eval_redoing(&body.code, frame)
    }

    /// Runs a file, the body of a class or an evaluated string.
    pub(crate) fn run_frame(&mut self, frame: Rc<Frame>) -> Result {
        if !self.has_room() {
            return self.with_room(|vm| vm.run_frame(frame));
        }
        self.step()?;
        let outcome = self.run_body(&frame, frame.body(), None);
        if Rc::strong_count(&frame) > 1 {
            self.keep(frame);
        }
        Ok(outcome?)
    }

    /// Makes a frame that has ended a spare one, unless something still refers to it.
    #[inline(always)]
    fn recycle(&self, mut frame: Rc<Frame>, clear: fn(&mut Frame)) {
        match Rc::get_mut(&mut frame) {
            Some(unshared) => {
                clear(unshared);
                self.state.stack.spare.push(frame);
            }
            None => self.keep(frame),
        }
    }

    /// The same for the frame of a block.
    #[inline(never)]
    fn retire(&self, frame: Rc<Frame>) {
        self.recycle(frame, Frame::clear_block);
    }

    /// Only a frame that something still refers to can be part of a cycle.
    #[inline(never)]
    fn keep(&self, frame: Rc<Frame>) {
        frame.has_ended.set(true);
        self.heap.track(&frame);
    }

    /// The frame of the Ruby code that called the running native method.
    pub(crate) fn calling_frame(&mut self) -> Rc<Frame> {
        let frame = self.state.stack.innermost();
        frame.unwrap_or_else(|| self.blank_frame())
    }

    /// A frame at the top level, with no variables.
    pub(crate) fn blank_frame(&self) -> Rc<Frame> {
        Rc::new(top_frame(
            &Arc::new(Program::declaring(Name::new("main"), Vec::new())),
            self.heap.main_object(),
        ))
    }

    /// Parses `source` to run inside `outer`, and returns the frame for it.
    pub(crate) fn eval_frame(
        &mut self,
        outer: &Rc<Frame>,
        source: &[u8],
        file: Name,
        line: i32,
    ) -> Result<Frame> {
        self.steps(source.len())?;
        let mut enclosing: Vec<_> =
            outer.chain().map(|frame| frame.body().locals.clone()).collect();
        enclosing.reverse();
        let program =
            lower(source, &Setting { version: self.heap.version(), file, line, enclosing })
                .map_err(|error| self.syntax_error(file, &error))?;
        self.inner_frame(outer, program)
    }

    /// A frame inside `outer` that adds the variable `name`.
    pub(crate) fn frame_with_variable(&self, outer: &Rc<Frame>, name: Name) -> Result<Rc<Frame>> {
        let frame = Rc::new(
            self.inner_frame(outer, Program::declaring(outer.scope.program.file, vec![name]))?,
        );
        frame.line.set(outer.line.get());
        self.heap.track(&frame);
        Ok(frame)
    }

    fn inner_frame(&self, outer: &Rc<Frame>, program: Program) -> Result<Frame> {
        if outer.chain().count() > MAX_NESTING {
            return Err(self.limit(format!("evaluated code nests more than {MAX_NESTING} deep")));
        }
        let scope = Scope::new(Arc::new(program), outer.scope.nesting.clone());
        let frame =
            Frame::new(&scope, scope.program.top_level(), FrameKind::Eval, outer.this.clone());
        Ok(Frame { parent: Some(outer.clone()), ..frame })
    }

    pub(crate) fn syntax_error(&self, file: Name, error: &SyntaxError) -> Error {
        let message = format!("{file}:{}: {}", error.line, error.message);
        if error.is_limit { self.limit(message) } else { self.error(&SYNTAX_ERROR, message) }
    }
}

fn top_frame(program: &Arc<Program>, this: Value) -> Frame {
    let scope = Scope::new(program.clone(), Vec::new());
    Frame::new(&scope, program.top_level(), FrameKind::File, this)
}
