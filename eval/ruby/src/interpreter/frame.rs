//! The state of one running body, and what closures keep of it.

use std::cell::{Cell, OnceCell, RefCell};
use std::mem::{forget, take};
use std::rc::Rc;
use std::sync::Arc;

use bunraku_primitives::Name;

use super::Pile;
use crate::classes::OBJECT;
use crate::heap::{Method, Visibility};
use crate::program::tree::{Body, BodyId, Slot};
use crate::value::{Container, ProcBody};
use crate::{Class, Heap, Location, Proc, Program, Value};

/// The program that code belongs to, and the `class` and `module` statements around it.
pub(crate) struct Scope {
    pub(crate) program: Arc<Program>,
    /// Innermost first, and empty at the top level.
    pub(crate) nesting: Vec<Class>,
    /// The class that each constant of the program was last found to mean.
    classes: OnceCell<Box<[Cell<Found>]>>,
}

/// A body, and the scope that it was written in.
pub(crate) type Code<'a> = (&'a Rc<Scope>, &'a Body);

/// A class, and the heap's count of changes to constants when it was found.
type Found = Option<(Class, u64)>;

impl Scope {
    pub(crate) fn new(program: Arc<Program>, nesting: Vec<Class>) -> Rc<Scope> {
        Rc::new(Scope { program, nesting, classes: OnceCell::new() })
    }

    #[inline]
    pub(super) fn known_class(&self, heap: &Heap, site: u32) -> Option<Class> {
        let (class, changes) = self.classes.get()?.get(site as usize)?.get()?;
        (changes == heap.0.constant_changes.get()).then_some(class)
    }

    pub(super) fn remember_class(&self, heap: &Heap, site: u32, class: Class) {
        let blank = || vec![Cell::new(None); self.program.constant_sites as usize].into();
        self.classes.get_or_init(blank)[site as usize]
            .set(Some((class, heap.0.constant_changes.get())));
    }

    pub(crate) fn module(&self) -> Class {
        self.nesting.first().copied().unwrap_or((&OBJECT).into())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FrameKind {
    File,
    Class,
    Method,
    /// A lambda, or a method made of a block.
    Lambda,
    /// A block, with the identity of its proc while `break` can still leave it.
    Block(Option<usize>),
    Eval,
}

/// Where `def` puts a method.
#[derive(Clone, Copy)]
pub(crate) enum Definee {
    Module(Class),
    /// The singleton class of `self`, which is made only if it is needed.
    Singleton,
}

/// What `private` or `module_function` without arguments has set for the methods that follow.
#[derive(Clone, Copy)]
pub(crate) enum Mode {
    Visible(Visibility),
    ModuleFunction,
}

pub(crate) struct Frame {
    pub(crate) scope: Rc<Scope>,
    pub(crate) body: BodyId,
    pub(crate) kind: FrameKind,
    pub(crate) this: Value,
    pub(crate) locals: Vec<Cell<Value>>,
    /// How many of the slots are variables. The others are `nil`, and left from an earlier use.
    pub(crate) used: usize,
    /// The frame whose variables a block or `eval` can see.
    pub(crate) parent: Option<Rc<Frame>>,
    pub(crate) method: Option<Rc<Method>>,
    pub(crate) block: Option<Proc>,
    /// Absent where it is that of the parent.
    pub(crate) definee: Option<Definee>,
    pub(crate) mode: Cell<Mode>,
    pub(crate) line: Cell<u32>,
    pub(crate) has_ended: Cell<bool>,
    pub(crate) last_match: RefCell<Value>,
    /// The next frame of the pile that this one is in.
    pub(crate) below: Pile,
}

impl Container for Frame {
    fn release(&self) {
        self.locals.iter().for_each(|local| drop(local.take()));
        self.last_match.take();
    }
}

impl Frame {
    /// A frame with all variables `nil`, for the caller to complete.
    #[inline]
    pub(crate) fn new(scope: &Rc<Scope>, id: BodyId, kind: FrameKind, this: Value) -> Frame {
        let body = &scope.program.bodies[id];
        Frame {
            scope: scope.clone(),
            body: id,
            kind,
            this,
            locals: body.locals.iter().map(|_| Cell::default()).collect(),
            used: body.locals.len(),
            parent: None,
            method: None,
            block: None,
            definee: None,
            mode: Cell::new(Mode::Visible(Visibility::Public)),
            line: Cell::new(body.line),
            has_ended: Cell::new(false),
            last_match: RefCell::default(),
            below: Pile::default(),
        }
    }

    /// Makes a cleared frame that of a method. Often it still is.
    #[inline(always)]
    pub(super) fn become_method(
        &mut self,
        method: &Rc<Method>,
        code: Code<'_>,
        this: &Value,
        block: Option<&Proc>,
    ) {
        if !self.method.as_ref().is_some_and(|last| Rc::ptr_eq(last, method)) {
            self.set_code(code);
            self.kind = FrameKind::Method;
            self.method = Some(method.clone());
        }
        self.set_this(this);
        if block.is_some() {
            self.block = block.cloned();
        }
    }

    /// Makes a cleared frame that of a block, which sees the variables around that.
    #[inline(always)]
    pub(super) fn become_block(
        &mut self,
        proc: &Proc,
        closure: &Closure,
        definee: Option<Definee>,
        method: Option<Rc<Method>>,
    ) {
        self.set_code(closure.code());
        (self.definee, self.method) = (definee, method);
        self.parent = Some(closure.frame.clone());
        self.kind = if proc.is_lambda() || self.method.is_some() {
            FrameKind::Lambda
        } else {
            FrameKind::Block(closure.can_break.get().then(|| proc.identity()))
        };
    }

    /// A cleared frame still has a plain object as `self`, which is mostly the next one too.
    #[inline(always)]
    pub(super) fn set_this(&mut self, this: &Value) {
        match (&self.this, this) {
            (Value::Object(old), Value::Object(new)) if Rc::ptr_eq(&old.0, &new.0) => {}
            _ => self.this.put(this.clone()),
        }
    }

    #[inline(always)]
    fn set_code(&mut self, (scope, body): Code<'_>) {
        if !Rc::ptr_eq(&self.scope, scope) {
            self.scope = scope.clone();
        }
        (self.body, self.used) = (body.id, body.locals.len());
        if self.locals.len() < self.used {
            self.add_slots();
        }
    }

    #[cold]
    fn add_slots(&mut self) {
        self.locals.resize_with(self.used, Cell::default);
    }

    /// Moves `values` into the first slots, which hold `nil`.
    #[inline(always)]
    pub(super) fn receive<const N: usize>(&self, values: &mut [Value; N]) {
        for (local, value) in self.locals[..N].iter().zip(values) {
            // The test keeps the two words apart. Moving them as one would stall the processor.
            if !value.is_nil() {
                forget(local.replace(take(value)));
            }
        }
    }

    #[inline(always)]
    pub(super) fn clear_variables(&self) {
        for local in &self.locals[..self.used] {
            local.take().discard();
        }
    }

    /// Lets go of what the frame of a method holds, so that it can be used again.
    #[inline(always)]
    pub(super) fn clear(&mut self) {
        self.clear_variables();
        if !matches!(self.this, Value::Object(_)) {
            self.this.put(Value::Nil);
        }
        if !self.last_match.get_mut().is_nil() {
            self.last_match.get_mut().put(Value::Nil);
        }
        if self.block.is_some() {
            self.block = None;
        }
        self.mode.set(Mode::Visible(Visibility::Public));
    }

    /// The same for the frame of a block.
    #[inline(always)]
    pub(super) fn clear_block(&mut self) {
        self.clear();
        (self.parent, self.definee) = (None, None);
    }

    #[inline]
    pub(crate) fn body(&self) -> &Body {
        &self.scope.program.bodies[self.body]
    }

    pub(crate) fn location(&self) -> Location {
        Location { file: self.scope.program.file, line: self.line.get() }
    }

    /// This frame and those around it, from the inside out.
    pub(crate) fn chain(&self) -> impl Iterator<Item = &Frame> {
        std::iter::successors(Some(self), |frame| frame.parent.as_deref())
    }

    /// The method, class or file that this frame is lexically in.
    #[inline]
    pub(crate) fn home(&self) -> &Frame {
        self.chain().last().unwrap_or(self)
    }

    /// The frame of the method that is running, which may be made of a block.
    pub(crate) fn method_frame(&self) -> Option<(&Frame, &Rc<Method>)> {
        self.chain().find_map(|frame| Some((frame, frame.method.as_ref()?)))
    }

    /// The frame that decides where `def` puts a method, and with what visibility.
    pub(crate) fn defining_frame(&self) -> &Frame {
        self.chain().find(|frame| frame.definee.is_some()).unwrap_or_else(|| self.home())
    }

    pub(crate) fn class_variable_owner(&self, heap: &Heap) -> Class {
        self.scope
            .nesting
            .iter()
            .copied()
            .find(|&class| !heap.is_singleton(class))
            .unwrap_or((&OBJECT).into())
    }

    /// What a backtrace calls this frame.
    pub(crate) fn label(&self) -> (bool, Option<Name>) {
        (
            self.parent.is_some() && self.kind != FrameKind::Eval,
            self.home().method.as_ref().map(|method| method.name),
        )
    }

    #[inline(always)]
    fn outer(&self, mut depth: u32) -> &Frame {
        let mut frame = self;
        while depth > 0
            && let Some(parent) = &frame.parent
        {
            (frame, depth) = (parent, depth - 1);
        }
        frame
    }

    /// What `read` makes of a variable. It must not look at the frame.
    #[inline(always)]
    pub(super) fn read<T>(&self, slot: Slot, read: impl FnOnce(&Value) -> T) -> T {
        let local = &self.outer(slot.depth).locals[slot.index as usize];
        let value = local.take();
        let result = read(&value);
        forget(local.replace(value));
        result
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn get(&self, slot: Slot) -> Value {
        self.read(
            slot,
            #[inline(always)]
            |value| value.clone(),
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn set(&self, slot: Slot, value: Value) {
        let owner = self.outer(slot.depth);
        if slot.depth > 0 && owner.has_ended.get() {
            crate::heap::visits::mark_change();
        }
        owner.locals[slot.index as usize].replace(value).discard();
    }

    /// The value of a variable if it is a small integer.
    #[inline(always)]
    pub(super) fn integer(&self, slot: Slot) -> Option<i64> {
        self.read(slot, |value| if let Value::Int(number) = value { Some(*number) } else { None })
    }

    /// The visible local variables, innermost first.
    pub(crate) fn variables(&self) -> impl Iterator<Item = (Name, Slot)> {
        let named = self.chain().zip(0..).flat_map(|(frame, depth)| {
            frame
                .body()
                .locals
                .iter()
                .zip(0..)
                .map(move |(&name, index)| (name, Slot { depth, index }))
        });
        named.filter(|(name, _)| !name.starts_with(['%', '*', '&']))
    }
}

/// The code of a block, and the frame that it was written in.
pub(crate) struct Closure {
    pub(crate) frame: Rc<Frame>,
    pub(crate) body: BodyId,
    /// Whether the call that was given this block is still running.
    pub(crate) can_break: Cell<bool>,
    /// Until then, the frame of its last turn, which needs only new arguments for the next.
    pub(crate) ready: Pile,
}

impl Clone for Closure {
    fn clone(&self) -> Closure {
        let (frame, can_break) = (self.frame.clone(), self.can_break.clone());
        Closure { frame, body: self.body, can_break, ready: Pile::default() }
    }
}

impl Closure {
    #[inline]
    pub(crate) fn proc(frame: &Rc<Frame>, body: BodyId, is_lambda: bool) -> Proc {
        Proc::of(
            || {
                ProcBody::Code(Closure {
                    frame: frame.clone(),
                    body,
                    can_break: Cell::new(!is_lambda),
                    ready: Pile::default(),
                })
            },
            is_lambda,
        )
    }

    #[inline]
    pub(super) fn code(&self) -> Code<'_> {
        (&self.frame.scope, self.body())
    }

    #[inline]
    pub(crate) fn body(&self) -> &Body {
        &self.frame.scope.program.bodies[self.body]
    }

    pub(crate) fn arity(&self, is_lambda: bool) -> i32 {
        self.body().parameters.arity(is_lambda)
    }
}
