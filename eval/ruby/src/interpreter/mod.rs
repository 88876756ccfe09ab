//! Walks a lowered program.

mod assign;
mod calls;
mod control;
mod defined;
mod definitions;
mod frame;
mod globals;
mod outcome;
mod parameters;
mod patterns;
mod run;
mod shortcuts;
mod stack;
mod values;
mod variables;

use std::rc::Rc;

use bunraku_primitives::{Name, with_stack};

pub(crate) use calls::{Evaluator, evaluator};
pub(crate) use frame::{Closure, Code, Definee, Frame, FrameKind, Mode, Scope};
pub(crate) use outcome::Outcome;
pub(crate) use run::Rebinding;
use stack::Pile;
pub(crate) use stack::Stack;

use crate::classes::REGEXP;
use crate::program::tree::Expr;
use crate::{Result, Value, Vm};

impl Vm<'_> {
    #[inline]
    pub(crate) fn eval(&mut self, expr: &Expr, frame: &Rc<Frame>) -> Result {
        Ok(self.evaluate(expr, frame)?)
    }

    /// Evaluates `expr`. The kinds are in three tiers, since a function pays on each call for the
    /// most demanding of its branches.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn evaluate(&mut self, expr: &Expr, frame: &Rc<Frame>) -> Outcome {
        match expr {
            Expr::Call(call) => (call.evaluate)(self, call, frame),
            Expr::Local(slot) => Ok(frame.get(*slot)),
            Expr::If(branches, otherwise) if let [only] = &branches[..] => {
                self.eval_either(only, otherwise, frame)
            }
            _ => self.eval_common(expr, frame),
        }
    }

    /// Only jumps on, and so needs no frame on the machine's stack.
    #[inline(never)]
    fn eval_common(&mut self, expr: &Expr, frame: &Rc<Frame>) -> Outcome {
        match expr {
            Expr::Nil => Ok(Value::Nil),
            Expr::Bool(truth) => Ok(Value::from(*truth)),
            Expr::Int(number) => Ok(Value::Int(*number)),
            Expr::This => this(frame),
            Expr::Str(text) => values::string(text),
            Expr::Interpolation(parts) => self.interpolate(parts, frame),
            Expr::Constant(constant) => self.eval_known_constant(constant, frame),
            Expr::Assign(assignment) => self.eval_assignment(&assignment.0, &assignment.1, frame),
            Expr::InstanceVariable(name) => self.eval_instance_variable(*name, frame),
            Expr::Symbol(name) => values::symbol(*name),
            Expr::Update(update) => self.eval_update(update, frame),
            Expr::Yield(arguments) => self.eval_yield(arguments, frame),
            Expr::Emit(buffer, text) => self.emit(*buffer, text, frame),
            Expr::Insert(buffer, value) => self.insert(*buffer, value, frame),
            Expr::If(branches, otherwise) => self.eval_if(branches, otherwise, frame),
            Expr::Sequence(statements) => self.eval_sequence(statements, frame),
            Expr::And(sides) => self.eval_logic::<true>(sides, frame),
            Expr::Or(sides) => self.eval_logic::<false>(sides, frame),
            Expr::At(line, inner) => self.eval_at(*line, inner, frame),
            Expr::ToRegexp(parts, flags) => self.eval_regexp(parts, *flags, frame),
            Expr::Once(id, inner) => self.eval_once(*id, inner, frame),
            Expr::Global(name) => self.eval_global(*name),
            _ => self.eval_rare(expr, frame),
        }
    }

    #[inline(never)]
    fn eval_rare(&mut self, expr: &Expr, frame: &Rc<Frame>) -> Outcome {
        let result = match expr {
            Expr::BigInt(number) => Ok((**number).clone().into()),
            Expr::Float(number) => Ok(Value::from(*number)),
            Expr::ToSymbol(text) => {
                self.eval(text, frame).and_then(|text| self.to_symbol(&text)).map(Value::Symbol)
            }
            Expr::Regexp(regex) => Ok(Value::native(&REGEXP, (**regex).clone()).frozen()),
            Expr::Array(items) => self.eval_array(items, frame),
            Expr::Hash(pairs) => self.eval_hash(pairs, frame).map(Value::Hash),
            Expr::Range(ends, exclusive) => self.eval_range(ends, *exclusive, frame),
            Expr::ClassVariable(name) => {
                self.class_variable(frame.class_variable_owner(self.heap), *name)
            }
            Expr::MatchGroup(number) => self.match_group(Value::Int((*number).into())),
            Expr::MatchAssign(call, groups) => self.eval_match_assignment(call, groups, frame),
            Expr::Defined(inner) => self.eval_defined(inner, frame),
            Expr::Super(arguments) => self.eval_super(arguments, frame),
            Expr::Lambda(body) => Ok(Closure::proc(frame, *body, true).into()),
            Expr::Loop(repeat) => self.eval_loop(repeat, frame),
            Expr::Case(case) => self.eval_case(case, frame),
            Expr::CaseIn(case) => self.eval_case_in(case, frame),
            Expr::Begin(begin) => self.eval_begin(begin, frame),
            Expr::Jump(jump, value) => self.eval_jump(*jump, value, frame),
            Expr::Def(def) => self.eval_def(def, frame),
            Expr::Open(opening) => self.eval_opening(opening, frame),
            Expr::Alias(names) => self.eval_alias(names, frame),
            Expr::Undef(names) => self.eval_undef(names, frame),
            Expr::Deep(inner) => with_stack(|| self.eval(inner, frame)),
            Expr::Unsupported(what) => Err(self.unsupported(*what)),
            _ => unreachable!("`eval_common` evaluates the other kinds"),
        };
        Ok(result?)
    }

    #[inline(never)]
    fn eval_at(&mut self, line: u32, inner: &Expr, frame: &Rc<Frame>) -> Outcome {
        frame.line.set(line);
        self.evaluate(inner, frame)
    }

    #[inline(never)]
    fn eval_global(&mut self, name: Name) -> Outcome {
        Ok(self.read_global(name)?)
    }

    #[inline(never)]
    fn eval_instance_variable(&mut self, name: Name, frame: &Frame) -> Outcome {
        self.read_variable(&frame.this, name)
    }

    /// An instance variable, or `nil`.
    #[inline(always)]
    fn read_variable(&mut self, object: &Value, name: Name) -> Outcome {
        if let Value::Object(object) = object
            && let Some(value) = object.0.header.variable(name)
        {
            return Ok(value);
        }
        self.seek_variable(object, name)
    }

    #[inline(never)]
    fn seek_variable(&mut self, object: &Value, name: Name) -> Outcome {
        Ok(self.instance_variable(object, name)?.unwrap_or_default())
    }

    fn eval_name(&mut self, expr: &Expr, frame: &Rc<Frame>) -> Result<Name> {
        let value = self.eval(expr, frame)?;
        self.to_name(&value)
    }
}

#[inline(never)]
fn this(frame: &Frame) -> Outcome {
    Ok(frame.this.clone())
}
