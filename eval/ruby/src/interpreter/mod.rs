//! Walks a lowered program.

mod assign;
mod calls;
mod control;
mod defined;
mod definitions;
mod frame;
mod parameters;
mod patterns;
mod run;
mod shortcuts;
mod values;
mod variables;

use std::rc::Rc;

use bunraku_primitives::{Name, with_stack};

pub(crate) use frame::{Closure, Definee, Frame, FrameKind, Mode, Scope};
pub(crate) use run::Rebinding;

use crate::classes::REGEXP;
use crate::program::tree::Expr;
use crate::{Result, Value, Vm};

impl Vm<'_> {
    /// Evaluates `expr`, with the commonest leaves inline.
    #[inline]
    pub(crate) fn eval(&mut self, expr: &Expr, frame: &Rc<Frame>) -> Result {
        match expr {
            Expr::Local(slot) => Ok(frame.get(*slot)),
            Expr::Int(number) => Ok(Value::Int(*number)),
            Expr::Call(call) => self.eval_call(call, frame),
            _ => self.eval_any(expr, frame),
        }
    }

    fn eval_any(&mut self, expr: &Expr, frame: &Rc<Frame>) -> Result {
        match expr {
            Expr::Nil => Ok(Value::Nil),
            Expr::This => Ok(frame.this.clone()),
            Expr::Bool(truth) => Ok(Value::Bool(*truth)),
            Expr::Int(number) => Ok(Value::Int(*number)),
            Expr::BigInt(number) => Ok((**number).clone().into()),
            Expr::Float(number) => Ok(Value::Float(*number)),
            Expr::Symbol(name) => Ok(Value::Symbol(*name)),
            Expr::Str(text) => Ok(values::string(text)),
            Expr::Interpolation(parts) => self.interpolate(parts, frame),
            Expr::ToSymbol(text) => self.eval_name(text, frame).map(Value::Symbol),
            Expr::Regexp(regex) => Ok(Value::native(&REGEXP, (**regex).clone()).frozen()),
            Expr::ToRegexp(source, flags) => self.eval_regexp(source, *flags, frame),
            Expr::Once(id, inner) => self.eval_once(*id, inner, frame),
            Expr::Array(items) => self.eval_array(items, frame),
            Expr::Hash(pairs) => self.eval_hash(pairs, frame).map(Value::Hash),
            Expr::Range(ends, exclusive) => self.eval_range(ends, *exclusive, frame),

            Expr::Local(slot) => Ok(frame.get(*slot)),
            Expr::InstanceVariable(name) => {
                self.instance_variable(&frame.this, *name).map(Option::unwrap_or_default)
            }
            Expr::ClassVariable(name) => {
                self.class_variable(frame.class_variable_owner(self.heap), *name)
            }
            Expr::Global(name) => self.read_global(*name),
            Expr::MatchGroup(number) => self.match_group(Value::Int((*number).into())),
            Expr::Constant(constant) => self.eval_constant(constant, frame),
            Expr::Assign(assignment) => self.eval_assignment(&assignment.0, &assignment.1, frame),
            Expr::Update(update) => self.eval_update(update, frame),
            Expr::MatchAssign(call, groups) => self.eval_match_assignment(call, groups, frame),
            Expr::Defined(inner) => self.eval_defined(inner, frame),

            Expr::Call(call) => self.eval_call(call, frame),
            Expr::Super(arguments) => self.eval_super(arguments, frame),
            Expr::Yield(arguments) => self.eval_yield(arguments, frame),
            Expr::Lambda(body) => Ok(Closure::proc(frame, *body, true).into()),
            Expr::Emit(buffer, text) => self.emit(frame.get(*buffer), text),
            Expr::Insert(buffer, value) => self.insert(frame.get(*buffer), value, frame),

            Expr::Sequence(statements) => {
                statements.iter().try_fold(Value::Nil, |_, next| self.eval(next, frame))
            }
            Expr::And(sides) => self.eval_logic(sides, true, frame),
            Expr::Or(sides) => self.eval_logic(sides, false, frame),
            Expr::If(branches, otherwise) => self.eval_if(branches, otherwise, frame),
            Expr::Loop(repeat) => self.eval_loop(repeat, frame),
            Expr::Case(case) => self.eval_case(case, frame),
            Expr::CaseIn(case) => self.eval_case_in(case, frame),
            Expr::Begin(begin) => self.eval_begin(begin, frame),
            Expr::Jump(jump, value) => self.eval_jump(*jump, value, frame),

            Expr::Def(def) => self.eval_def(def, frame),
            Expr::Open(opening) => self.eval_opening(opening, frame),
            Expr::Alias(names) => self.eval_alias(names, frame),
            Expr::Undef(names) => self.eval_undef(names, frame),

            Expr::At(line, inner) => {
                frame.line.set(*line);
                self.eval(inner, frame)
            }
            Expr::Deep(inner) => with_stack(|| self.eval(inner, frame)),
            Expr::Unsupported(what) => Err(self.unsupported(*what)),
        }
    }

    fn eval_name(&mut self, expr: &Expr, frame: &Rc<Frame>) -> Result<Name> {
        let value = self.eval(expr, frame)?;
        self.to_name(&value)
    }
}
