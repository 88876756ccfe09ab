//! Assignment in all its forms.

use std::collections::VecDeque;
use std::rc::Rc;

use bunraku_primitives::{Name, with_stack};

use super::calls::Values;
use super::{Frame, Outcome};
use crate::program::tree::{Call, Expr, Operator, Several, Shortcut, Slot, Style, Target, Update};
use crate::{Args, Result, Value, Vm};

/// The receivers and indices of the attributes that are still to be assigned.
type Attributes = VecDeque<Option<(Value, Values)>>;

impl Vm<'_> {
    #[inline(never)]
    pub(super) fn eval_assignment(
        &mut self,
        target: &Target,
        value: &Expr,
        frame: &Rc<Frame>,
    ) -> Outcome {
        if !matches!(target, Target::Local(_) | Target::InstanceVariable(_)) {
            return self.eval_any_assignment(target, value, frame);
        }
        let value = self.evaluate(value, frame)?;
        match (target, &frame.this) {
            (Target::Local(slot), _) => frame.set(*slot, value.clone()),
            (Target::InstanceVariable(name), Value::Object(object))
                if !object.0.header.is_frozen() =>
            {
                object.0.header.set_variable(self.heap, *name, value.clone())
            }
            _ => self.assign(target, value.clone(), frame)?,
        }
        Ok(value)
    }

    #[inline(never)]
    fn eval_any_assignment(&mut self, target: &Target, value: &Expr, frame: &Rc<Frame>) -> Outcome {
        let mut attributes = Attributes::new();
        self.eval_attributes(target, &mut attributes, frame)?;
        let value = self.eval(value, frame)?;
        self.assign_with(target, value.clone(), &mut attributes, frame)?;
        Ok(value)
    }

    /// Evaluates the receivers on the left of a multiple assignment, which come before its right.
    fn eval_attributes(
        &mut self,
        target: &Target,
        attributes: &mut Attributes,
        frame: &Rc<Frame>,
    ) -> Result<()> {
        match target {
            Target::Call(call, _) => attributes.push_back(self.eval_attribute(call, frame)?),
            Target::Several(several) => {
                for target in several.before.iter().chain(&several.rest).chain(&several.after) {
                    with_stack(|| self.eval_attributes(target, attributes, frame))?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn assign(
        &mut self,
        target: &Target,
        value: Value,
        frame: &Rc<Frame>,
    ) -> Result<()> {
        self.assign_with(target, value, &mut Attributes::new(), frame)
    }

    fn assign_with(
        &mut self,
        target: &Target,
        value: Value,
        attributes: &mut Attributes,
        frame: &Rc<Frame>,
    ) -> Result<()> {
        match target {
            Target::Local(slot) => frame.set(*slot, value),
            Target::InstanceVariable(name) => {
                self.set_instance_variable(&frame.this, *name, value)?
            }
            Target::ClassVariable(name) => {
                self.set_class_variable(frame.class_variable_owner(self.heap), *name, value)?
            }
            Target::Global(name) => self.write_global(*name, value)?,
            Target::Constant(constant) => {
                let owner = self.constant_owner(constant, frame)?;
                self.define_constant(owner, constant.name, value)?;
            }
            Target::Call(call, writer) => {
                let attribute =
                    attributes.pop_front().map_or_else(|| self.eval_attribute(call, frame), Ok)?;
                if let Some((receiver, mut values)) = attribute {
                    values.push(value);
                    self.dispatch(&receiver, *writer, Args::new(&values), call.style)?;
                }
            }
            Target::Several(several) => {
                with_stack(|| self.assign_several(several, value, attributes, frame))?
            }
            Target::Discard => {}
        }
        Ok(())
    }

    fn assign_several(
        &mut self,
        Several { before, rest, after }: &Several<Target>,
        value: Value,
        attributes: &mut Attributes,
        frame: &Rc<Frame>,
    ) -> Result<()> {
        let items = self.try_ary(&value)?.map_or_else(|| vec![value], |array| array.to_vec());
        let spare = items.len().saturating_sub(before.len() + after.len());
        let mut items = items.into_iter();
        let mut assign = |target, value: Option<Value>| {
            self.assign_with(target, value.into(), attributes, frame)
        };
        before.iter().try_for_each(|target| assign(target, items.next()))?;
        rest.iter()
            .try_for_each(|rest| assign(rest, Some(items.by_ref().take(spare).collect())))?;
        after.iter().try_for_each(|target| assign(target, items.next()))
    }

    /// The receiver and index of an attribute, unless `&.` skips it.
    fn eval_attribute(
        &mut self,
        call: &Call,
        frame: &Rc<Frame>,
    ) -> Result<Option<(Value, Values)>> {
        let receiver = self.eval_receiver(call, frame)?;
        if call.skips_nil && receiver.is_nil() {
            return Ok(None);
        }
        let mut values = Values::new();
        self.eval_values(&call.arguments, &mut values, frame)?;
        frame.line.set(call.arguments.line);
        Ok(Some((receiver, values)))
    }

    #[inline(never)]
    pub(super) fn eval_update(&mut self, update: &Update, frame: &Rc<Frame>) -> Outcome {
        let (Target::Local(slot), Operator::Method(name, shortcut)) =
            (&update.target, update.operator)
        else {
            return Ok(self.eval_any_update(update, frame)?);
        };
        let (old, operand) = (frame.get(*slot), self.evaluate(&update.value, frame)?);
        if let (Some(Shortcut::Add), &Value::Int(a), &Value::Int(b)) = (shortcut, &old, &operand)
            && let Some(sum) = a.checked_add(b).filter(|_| self.has_shortcuts(&old))
        {
            std::mem::forget((old, operand));
            frame.set(*slot, sum.into());
            return Ok(sum.into());
        }
        frame.line.set(update.line);
        let new = self.apply(name, shortcut, old, operand)?;
        frame.set(*slot, new.clone());
        Ok(new)
    }

    #[inline(never)]
    fn apply(
        &mut self,
        name: Name,
        shortcut: Option<Shortcut>,
        old: Value,
        operand: Value,
    ) -> Outcome {
        self.operate(name, shortcut, old, operand, Style::Public)
    }

    #[inline(never)]
    fn eval_any_update(&mut self, update: &Update, frame: &Rc<Frame>) -> Result {
        frame.line.set(update.line);
        let mut attribute = None;
        // `||=` is how a constant or class variable is set unless it exists.
        let may_be_unset = matches!(update.operator, Operator::Or);
        let old = match &update.target {
            Target::Local(slot) => frame.get(*slot),
            Target::InstanceVariable(name) => {
                self.instance_variable(&frame.this, *name)?.unwrap_or_default()
            }
            Target::Global(name) => self.read_global(*name)?,
            Target::ClassVariable(name) => match frame.class_variable_owner(self.heap) {
                owner if may_be_unset => self.heap.class_variable(owner, *name).unwrap_or_default(),
                owner => self.class_variable(owner, *name)?,
            },
            Target::Constant(constant)
                if may_be_unset && !self.has_constant(constant, frame)? =>
            {
                Value::Nil
            }
            Target::Constant(constant) => self.eval_constant(constant, frame)?,
            Target::Call(call, writer) => {
                let Some((receiver, values)) = self.eval_attribute(call, frame)? else {
                    return Ok(Value::Nil);
                };
                let old = self.dispatch(&receiver, call.name, Args::new(&values), call.style)?;
                attribute = Some((receiver, values, *writer, call.style));
                old
            }
            Target::Several(_) | Target::Discard => Value::Nil,
        };
        let new = match update.operator {
            Operator::And if !old.is_truthy() => return Ok(old),
            Operator::Or if old.is_truthy() => return Ok(old),
            Operator::And | Operator::Or => self.eval(&update.value, frame)?,
            Operator::Method(name, shortcut) => {
                let operand = self.eval(&update.value, frame)?;
                frame.line.set(update.line);
                self.apply(name, shortcut, old, operand)?
            }
        };
        match attribute {
            Some((receiver, mut values, writer, style)) => {
                values.push(new.clone());
                self.dispatch(&receiver, writer, Args::new(&values), style)?;
            }
            None => self.assign(&update.target, new.clone(), frame)?,
        }
        Ok(new)
    }

    pub(super) fn eval_match_assignment(
        &mut self,
        call: &Expr,
        groups: &[(Name, Slot)],
        frame: &Rc<Frame>,
    ) -> Result {
        let position = self.eval(call, frame)?;
        for &(group, slot) in groups {
            frame.set(slot, self.match_group(group.into())?);
        }
        Ok(position)
    }
}
