//! Pattern matching.

use std::rc::Rc;

use bunraku_primitives::{Name, name, with_stack};

use super::Frame;
use crate::classes::NO_MATCHING_PATTERN_ERROR;
use crate::program::tree::{Case, OtherKeys, Pattern, Several};
use crate::{Result, Value, Vm};

impl Vm<'_> {
    pub(super) fn eval_case_in(&mut self, case: &Case<Pattern>, frame: &Rc<Frame>) -> Result {
        let subject =
            case.subject.as_ref().map_or(Ok(Value::Nil), |subject| self.eval(subject, frame))?;
        for (pattern, branch) in &case.branches {
            if self.matches(pattern, &subject, frame)? {
                return self.eval(branch, frame);
            }
        }
        if let Some(otherwise) = &case.otherwise {
            return self.eval(otherwise, frame);
        }
        frame.line.set(case.line);
        let shown = self.show(&subject);
        Err(self.error(&NO_MATCHING_PATTERN_ERROR, shown))
    }

    fn matches(&mut self, pattern: &Pattern, value: &Value, frame: &Rc<Frame>) -> Result<bool> {
        with_stack(|| match pattern {
            Pattern::Any => Ok(true),
            Pattern::Value(test) => {
                self.eval(test, frame).and_then(|test| self.case_equal(&test, value))
            }
            Pattern::Bind(slot) => {
                frame.set(*slot, value.clone());
                Ok(true)
            }
            Pattern::Both(both) => {
                Ok(self.matches(&both[0], value, frame)? && self.matches(&both[1], value, frame)?)
            }
            Pattern::Either(either) => Ok(self.matches(&either[0], value, frame)?
                || self.matches(&either[1], value, frame)?),
            Pattern::Guard(condition, truth) => {
                Ok(self.eval(condition, frame)?.is_truthy() == *truth)
            }
            Pattern::Array(several) => self
                .deconstruct(value)?
                .map_or(Ok(false), |items| self.matches_array(several, &items, frame)),
            Pattern::Find(around, middle) => self
                .deconstruct(value)?
                .map_or(Ok(false), |items| self.matches_somewhere(around, middle, &items, frame)),
            Pattern::Hash(entries, others) => self.matches_hash(entries, others, value, frame),
        })
    }

    fn deconstruct(&mut self, value: &Value) -> Result<Option<Vec<Value>>> {
        match self.try_call(value, name!("deconstruct"), &[])? {
            Some(Value::Array(array)) => Ok(Some(array.to_vec())),
            Some(_) => Err(self.type_error("deconstruct must return Array")),
            None => Ok(None),
        }
    }

    fn matches_each(
        &mut self,
        patterns: &[Pattern],
        values: &[Value],
        frame: &Rc<Frame>,
    ) -> Result<bool> {
        for (pattern, value) in patterns.iter().zip(values) {
            if !self.matches(pattern, value, frame)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn matches_array(
        &mut self,
        Several { before, rest, after }: &Several<Pattern>,
        items: &[Value],
        frame: &Rc<Frame>,
    ) -> Result<bool> {
        let Some(spare) = items.len().checked_sub(before.len() + after.len()) else {
            return Ok(false);
        };
        let (middle, last) = items[before.len()..].split_at(spare);
        Ok((rest.is_some() || spare == 0)
            && self.matches_each(before, items, frame)?
            && self.matches_each(rest.as_slice(), &[middle.to_vec().into()], frame)?
            && self.matches_each(after, last, frame)?)
    }

    fn matches_somewhere(
        &mut self,
        around: &[Pattern; 2],
        middle: &[Pattern],
        items: &[Value],
        frame: &Rc<Frame>,
    ) -> Result<bool> {
        for (start, window) in items.windows(middle.len().max(1)).enumerate() {
            if self.matches_each(middle, window, frame)? {
                let sides =
                    [items[..start].to_vec().into(), items[start + window.len()..].to_vec().into()];
                return self.matches_each(around, &sides, frame);
            }
        }
        Ok(false)
    }

    fn matches_hash(
        &mut self,
        entries: &[(Name, Pattern)],
        others: &OtherKeys,
        value: &Value,
        frame: &Rc<Frame>,
    ) -> Result<bool> {
        let wanted = matches!(others, OtherKeys::Allowed)
            .then(|| entries.iter().map(|(key, _)| *key).collect::<Value>());
        let remaining = match self.try_call(value, name!("deconstruct_keys"), &[wanted.into()])? {
            Some(Value::Hash(hash)) => hash.copy(),
            Some(_) => return Err(self.type_error("deconstruct_keys must return Hash")),
            None => return Ok(false),
        };
        for (key, pattern) in entries {
            match remaining.remove(self, &(*key).into())? {
                Some(value) if self.matches(pattern, &value, frame)? => {}
                _ => return Ok(false),
            }
        }
        if let OtherKeys::Bind(slot) = others {
            frame.set(*slot, remaining.clone().into());
        }
        Ok(remaining.is_empty() || !matches!(others, OtherKeys::Forbidden))
    }
}
