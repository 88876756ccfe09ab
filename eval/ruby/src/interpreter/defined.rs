//! `defined?`

use std::rc::Rc;

use bunraku_primitives::{name, with_stack};

use super::Frame;
use crate::program::tree::{Block, Call, Expr, Item, Style};
use crate::{Result, Value, Vm};

impl Vm<'_> {
    pub(super) fn eval_defined(&mut self, expr: &Expr, frame: &Rc<Frame>) -> Result {
        match self.describe(expr, frame) {
            Ok(description) => Ok(Value::from(description).frozen()),
            Err(error) if error.exception().is_some() => Ok(Value::Nil),
            Err(error) => Err(error),
        }
    }

    fn describe(&mut self, expr: &Expr, frame: &Rc<Frame>) -> Result<Option<&'static str>> {
        let (exists, description) = match expr {
            Expr::At(_, inner) | Expr::Deep(inner) => {
                return with_stack(|| self.describe(inner, frame));
            }
            Expr::Nil => (true, "nil"),
            Expr::This => (true, "self"),
            Expr::Bool(truth) => (true, if *truth { "true" } else { "false" }),
            Expr::Local(_) => (true, "local-variable"),
            Expr::Assign(_) | Expr::Update(_) => (true, "assignment"),
            Expr::InstanceVariable(name) => {
                (self.instance_variable(&frame.this, *name)?.is_some(), "instance-variable")
            }
            Expr::ClassVariable(name) => (
                self.heap.class_variable(frame.class_variable_owner(self.heap), *name).is_some(),
                "class variable",
            ),
            Expr::Global(name) => (self.has_global(*name)?, "global-variable"),
            Expr::MatchGroup(_) => (!self.eval(expr, frame)?.is_nil(), "global-variable"),
            Expr::Constant(constant) => (self.has_constant(constant, frame)?, "constant"),
            Expr::Call(call) if !matches!(call.arguments.block, Block::Literal(_)) => (
                self.can_call(call, frame)?,
                if call.is_assignment && call.name != name!("[]=") {
                    "assignment"
                } else {
                    "method"
                },
            ),
            Expr::Yield(_) => (frame.home().block.is_some(), "yield"),
            Expr::Super(_) => {
                let inherited = frame
                    .method_frame()
                    .and_then(|(home, method)| self.heap.find_super(home.this.class(), method));
                (inherited.is_some(), "super")
            }
            Expr::Array(items) => (self.all_defined(items, frame)?, "expression"),
            _ => (true, "expression"),
        };
        Ok(exists.then_some(description))
    }

    fn all_defined(&mut self, items: &[Item], frame: &Rc<Frame>) -> Result<bool> {
        for Item::One(item) | Item::Splat(item) in items {
            if self.describe(item, frame)?.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn can_call(&mut self, call: &Call, frame: &Rc<Frame>) -> Result<bool> {
        if !self.all_defined(&call.arguments.items, frame)? {
            return Ok(false);
        }
        if let Some(receiver) = &call.receiver
            && self.describe(receiver, frame)?.is_none()
        {
            return Ok(false);
        }
        let receiver = self.eval_receiver(call, frame)?;
        match self.heap.find_method(receiver.class(), call.name) {
            Some(method) => Ok(call.style != Style::Public || self.is_visible(&method)),
            None => self.has_method(&receiver, call.name, call.style != Style::Public),
        }
    }
}
