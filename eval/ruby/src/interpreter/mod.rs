//! Walks a lowered program.

mod assign;
mod calls;
mod control;
mod defined;
mod definitions;
mod frame;
mod globals;
mod parameters;
mod patterns;
mod run;
mod shortcuts;
mod stack;
mod values;
mod variables;

use std::rc::Rc;

use bunraku_primitives::{Name, with_stack};

pub(crate) use frame::{Closure, Definee, Frame, FrameKind, Mode, Scope};
pub(crate) use run::Rebinding;
pub(crate) use stack::Stack;

use crate::classes::REGEXP;
use crate::program::tree::{Expr, Form};
use crate::{Result, Value, Vm};

impl Vm<'_> {
    /// Evaluates `expr`. The kinds are in three tiers, since a function pays on each call for the
    /// most demanding of its branches.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn eval(&mut self, expr: &Expr, frame: &Rc<Frame>) -> Result {
        match expr {
            Expr::Local(slot) => Ok(frame.get(*slot)),
            Expr::Call(call) => match call.form {
                Form::Shortcut(shortcut) => self.eval_shortcut(call, shortcut, frame),
                Form::Plain => self.eval_plain_call(call, frame),
                Form::General => self.eval_call(call, frame),
            },
            _ => self.eval_common(expr, frame),
        }
    }

    #[inline(never)]
    fn eval_common(&mut self, mut expr: &Expr, frame: &Rc<Frame>) -> Result {
        // What gives the value of the whole is evaluated by the next turn.
        loop {
            expr = match expr {
                Expr::If(branches, otherwise) => self.choose(branches, frame)?.unwrap_or(otherwise),
                Expr::Sequence(statements) => {
                    let Some((last, others)) = statements.split_last() else {
                        return Ok(Value::Nil);
                    };
                    for statement in others {
                        self.eval(statement, frame)?.discard();
                    }
                    last
                }
                Expr::At(line, inner) => {
                    frame.line.set(*line);
                    inner
                }
                Expr::And(sides) | Expr::Or(sides) => {
                    let left = self.eval(&sides[0], frame)?;
                    if left.is_truthy() != matches!(expr, Expr::And(_)) {
                        return Ok(left);
                    }
                    left.discard();
                    &sides[1]
                }
                Expr::Nil => return Ok(Value::Nil),
                Expr::Bool(truth) => return Ok(Value::from(*truth)),
                Expr::Int(number) => return Ok(Value::Int(*number)),
                Expr::Local(_) | Expr::Call(_) => return self.eval(expr, frame),
                Expr::Assign(assignment) => {
                    return self.eval_assignment(&assignment.0, &assignment.1, frame);
                }
                Expr::Update(update) => return self.eval_update(update, frame),
                Expr::Yield(arguments) => return self.eval_yield(arguments, frame),
                _ => return self.eval_any(expr, frame),
            };
        }
    }

    #[inline(never)]
    fn eval_any(&mut self, expr: &Expr, frame: &Rc<Frame>) -> Result {
        match expr {
            Expr::This => Ok(frame.this.clone()),
            Expr::BigInt(number) => Ok((**number).clone().into()),
            Expr::Float(number) => Ok(Value::from(*number)),
            Expr::Symbol(name) => Ok((*name).into()),
            Expr::Str(text) => Ok(values::string(text)),
            Expr::Interpolation(parts) => self.interpolate(parts, frame),
            Expr::ToSymbol(text) => {
                self.eval(text, frame).and_then(|text| self.to_symbol(&text)).map(Value::Symbol)
            }
            Expr::Regexp(regex) => Ok(Value::native(&REGEXP, (**regex).clone()).frozen()),
            Expr::ToRegexp(source, flags) => self.eval_regexp(source, *flags, frame),
            Expr::Once(id, inner) => self.eval_once(*id, inner, frame),
            Expr::Array(items) => self.eval_array(items, frame),
            Expr::Hash(pairs) => self.eval_hash(pairs, frame).map(Value::Hash),
            Expr::Range(ends, exclusive) => self.eval_range(ends, *exclusive, frame),
            Expr::InstanceVariable(name) => {
                self.instance_variable(&frame.this, *name).map(Option::unwrap_or_default)
            }
            Expr::ClassVariable(name) => {
                self.class_variable(frame.class_variable_owner(self.heap), *name)
            }
            Expr::Global(name) => self.read_global(*name),
            Expr::MatchGroup(number) => self.match_group(Value::Int((*number).into())),
            Expr::Constant(constant) => self.eval_constant(constant, frame),
            Expr::MatchAssign(call, groups) => self.eval_match_assignment(call, groups, frame),
            Expr::Defined(inner) => self.eval_defined(inner, frame),
            Expr::Super(arguments) => self.eval_super(arguments, frame),
            Expr::Lambda(body) => Ok(Closure::proc(frame, *body, true).into()),
            Expr::Emit(buffer, text) => self.emit(frame.get(*buffer), text),
            Expr::Insert(buffer, value) => self.insert(frame.get(*buffer), value, frame),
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
            Expr::Nil
            | Expr::Bool(_)
            | Expr::Int(_)
            | Expr::Local(_)
            | Expr::Call(_)
            | Expr::Assign(_)
            | Expr::Update(_)
            | Expr::Yield(_)
            | Expr::Sequence(_)
            | Expr::And(_)
            | Expr::Or(_)
            | Expr::If(..)
            | Expr::At(..) => self.eval_common(expr, frame),
        }
    }

    fn eval_name(&mut self, expr: &Expr, frame: &Rc<Frame>) -> Result<Name> {
        let value = self.eval(expr, frame)?;
        self.to_name(&value)
    }
}
