//! Entering programs, methods, blocks and evaluated strings.

use std::rc::Rc;
use std::sync::Arc;

use bunraku_primitives::Name;

use super::{Closure, Definee, Frame, FrameKind, Mode, Scope};
use crate::classes::SYNTAX_ERROR;
use crate::error::Target;
use crate::heap::{Method, Visibility};
use crate::limits::MAX_NESTING;
use crate::lower::{Setting, lower};
use crate::program::tree::BodyId;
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
                self.call_body(&closure.frame.scope, closure.body, &args, |frame| {
                    Rebinding { this: frame.this, definee: frame.definee, method: frame.method } =
                        rebinding;
                    frame.enclose(proc, closure);
                })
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
    ) -> Result {
        if !self.has_room() {
            return self.with_room(move |vm| vm.call_closure(proc, closure, args));
        }
        self.call_body(&closure.frame.scope, closure.body, args, |frame| {
            frame.this.put(closure.frame.this.clone());
            frame.enclose(proc, closure);
        })
    }

    #[inline(never)]
    pub(crate) fn call_code(
        &mut self,
        method: &Rc<Method>,
        scope: &Rc<Scope>,
        body: BodyId,
        this: &Value,
        args: &Args<'_>,
    ) -> Result {
        if !self.has_room() {
            return self.with_room(move |vm| vm.call_code(method, scope, body, this, args));
        }
        self.call_body(scope, body, args, |frame| {
            frame.kind = FrameKind::Method;
            frame.this.put(this.clone());
            frame.method = Some(method.clone());
            frame.block = args.block.cloned();
        })
    }

    /// Runs a method or block, in a frame that `fill` tells what it is.
    #[inline(always)]
    fn call_body(
        &mut self,
        scope: &Rc<Scope>,
        id: BodyId,
        args: &Args<'_>,
        fill: impl FnOnce(&mut Frame),
    ) -> Result {
        let body = &scope.program.bodies[id];
        let fits = body.parameters.fit_exactly(args.len());
        let frame = self.heap.0.stack.borrow_mut().push_spare(scope, id, |frame| {
            fill(frame);
            frame.line.set(body.line);
            let locals = frame.locals.get_mut();
            if locals.len() < body.locals.len() {
                locals.resize(body.locals.len(), Value::Nil);
            }
            for (local, value) in locals.iter_mut().zip(if fits { args.values } else { &[] }) {
                local.put(value.clone());
            }
            frame.used = body.locals.len();
        });
        let result = self.one_deeper(|vm| {
            if !fits {
                vm.bind_arguments(*args, &frame)?;
            }
            vm.eval_redoing(&body.code, &frame)
        });
        self.leave(frame, result)
    }

    /// Runs a file, the body of a class or an evaluated string.
    pub(crate) fn run_frame(&mut self, frame: Rc<Frame>) -> Result {
        self.heap.0.stack.borrow_mut().push(frame.clone());
        let result = self.nested(|vm| vm.eval_redoing(&frame.body().code, &frame));
        self.leave(frame, result)
    }

    /// Ends the innermost frame, which is where a `return` from it goes.
    #[inline(always)]
    fn leave(&mut self, frame: Rc<Frame>, result: Result) -> Result {
        let end = Target::Return(Rc::as_ptr(&frame).addr());
        drop(frame);
        // Only a frame that something still refers to can be part of a cycle.
        if let Some(kept) = self.heap.0.stack.borrow_mut().pop() {
            kept.has_ended.set(true);
            self.heap.track(&kept);
        }
        match result {
            Ok(value) => Ok(value),
            Err(error) => error.land(end),
        }
    }

    /// The frame of the Ruby code that called the running native method.
    pub(crate) fn calling_frame(&mut self) -> Rc<Frame> {
        let frame = self.heap.0.stack.borrow().running().last().cloned();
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
