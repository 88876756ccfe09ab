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
        self.run_frame(&Rc::new(frame), None)
    }

    /// Runs a program with `this` as `self`. The methods that it defines are singleton methods.
    pub fn run_with_self(&mut self, program: &Arc<Program>, this: &Value) -> Result {
        self.run_frame(
            &Rc::new(Frame {
                definee: Some(Definee::Singleton),
                ..top_frame(program, this.clone())
            }),
            None,
        )
    }

    /// Runs a program as if it stood in a method of `this`, within the `class` and `module`
    /// statements of `nesting`, innermost first. Those decide which constants it sees.
    pub fn run_within(
        &mut self,
        program: &Arc<Program>,
        this: &Value,
        nesting: &[Class],
    ) -> Result {
        let scope = Rc::new(Scope { program: program.clone(), nesting: nesting.to_vec() });
        self.run_frame(
            &Rc::new(Frame::new(&scope, program.top_level(), FrameKind::File, this.clone())),
            None,
        )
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
            ProcBody::Code(closure) => self.call_closure(proc, closure, args, Some(rebinding)),
            _ => self.call_proc(proc, args),
        }
    }

    #[inline]
    pub(crate) fn call_closure(
        &mut self,
        proc: &Proc,
        closure: &Closure,
        args: Args<'_>,
        rebinding: Option<Rebinding>,
    ) -> Result {
        let outer = &closure.frame;
        let Rebinding { this, definee, method } = rebinding.unwrap_or_else(|| Rebinding {
            this: outer.this.clone(),
            definee: None,
            method: None,
        });
        let kind = if proc.is_lambda() || method.is_some() {
            FrameKind::Lambda
        } else {
            FrameKind::Block(closure.can_break.get().then(|| proc.identity()))
        };
        let frame = Frame {
            parent: Some(outer.clone()),
            definee,
            method,
            ..Frame::new(&outer.scope, closure.body, kind, this)
        };
        self.run_frame(&Rc::new(frame), Some(args))
    }

    #[inline]
    pub(crate) fn call_code(
        &mut self,
        method: &Rc<Method>,
        scope: &Rc<Scope>,
        body: BodyId,
        this: &Value,
        args: Args<'_>,
    ) -> Result {
        let frame = Frame::new(scope, body, FrameKind::Method, this.clone());
        self.run_frame(
            &Rc::new(Frame { method: Some(method.clone()), block: args.block.cloned(), ..frame }),
            Some(args),
        )
    }

    pub(super) fn run_frame(&mut self, frame: &Rc<Frame>, args: Option<Args<'_>>) -> Result {
        self.heap.0.stack.borrow_mut().push(frame.clone());
        let result = self.nested(|vm| {
            if let Some(args) = args {
                vm.bind_arguments(args, frame)?;
            }
            vm.eval_redoing(&frame.body().code, frame)
        });
        self.heap.0.stack.borrow_mut().pop();
        frame.has_ended.set(true);
        // Only a frame that something still refers to can be part of a cycle.
        if Rc::strong_count(frame) > 1 {
            self.heap.track(frame);
        }
        result.or_else(|error| error.land(Target::Return(Rc::as_ptr(frame).addr())))
    }

    /// The frame of the Ruby code that called the running native method.
    pub(crate) fn calling_frame(&mut self) -> Rc<Frame> {
        let frame = self.heap.0.stack.borrow().last().cloned();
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
        let program = lower(source, &Setting { file, line, enclosing })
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
        let scope =
            Rc::new(Scope { program: Arc::new(program), nesting: outer.scope.nesting.clone() });
        let frame =
            Frame::new(&scope, scope.program.top_level(), FrameKind::Eval, outer.this.clone());
        Ok(Frame { parent: Some(outer.clone()), ..frame })
    }

    pub(crate) fn run_eval(&mut self, frame: &Rc<Frame>) -> Result {
        self.run_frame(frame, None)
    }

    pub(crate) fn syntax_error(&self, file: Name, error: &SyntaxError) -> Error {
        let message = format!("{file}:{}: {}", error.line, error.message);
        if error.is_limit { self.limit(message) } else { self.error(&SYNTAX_ERROR, message) }
    }
}

fn top_frame(program: &Arc<Program>, this: Value) -> Frame {
    let scope = Rc::new(Scope { program: program.clone(), nesting: Vec::new() });
    Frame::new(&scope, program.top_level(), FrameKind::File, this)
}
