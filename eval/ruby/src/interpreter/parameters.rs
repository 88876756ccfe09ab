//! Binding arguments to parameters.

use std::rc::Rc;

use super::{Frame, FrameKind};
use crate::program::tree::{Parameters, Target};
use crate::{Args, Hash, Result, Value, Vm};

impl Parameters {
    fn takes_keywords(&self) -> bool {
        !self.keywords.is_empty() || self.keyword_rest.is_some()
    }

    /// The least and the greatest number of positional arguments.
    pub(crate) fn bounds(&self) -> (usize, usize) {
        let least = self.required.len() + self.trailing.len();
        (least, if self.rest.is_some() { usize::MAX } else { least + self.optional.len() })
    }

    /// Ruby's `arity`, of a method or lambda if `is_strict`, and otherwise of a block.
    pub(crate) fn arity(&self, is_strict: bool) -> i32 {
        let (least, most) = self.bounds();
        let needs_keywords = self.keywords.iter().any(|(_, _, default)| default.is_none());
        let is_variable = if is_strict {
            least != most || self.takes_keywords() && !needs_keywords
        } else {
            self.rest.is_some()
        };
        let least = (least + usize::from(needs_keywords)) as i32;
        if is_variable { -least - 1 } else { least }
    }
}

impl Vm<'_> {
    #[inline]
    pub(super) fn bind_arguments(&mut self, args: &Args<'_>, frame: &Rc<Frame>) -> Result<()> {
        let parameters = &frame.body().parameters;
        if parameters.exact_count.map(usize::from) == Some(args.len()) {
            fill_slots(frame, args.values, args.len());
            return Ok(());
        }
        self.bind_loosely(*args, frame)
    }

    #[inline(never)]
    fn bind_loosely(&mut self, args: Args<'_>, frame: &Rc<Frame>) -> Result<()> {
        let parameters = &frame.body().parameters;
        let is_strict = !matches!(frame.kind, FrameKind::Block(_));
        if !is_strict
            && parameters.spreads
            && let [lone] = args.values
            && let Some(array) = self.try_ary(lone)?
        {
            if parameters.is_simple {
                fill_slots(frame, &array.items(), parameters.required.len());
                return Ok(());
            }
            return self.bind_all(Args::new(&array.to_vec()).with_block(args.block), false, frame);
        }
        if !parameters.is_simple {
            return self.bind_all(args, is_strict, frame);
        }
        let count = parameters.required.len();
        if is_strict {
            self.check_arity(args.len(), count, count)?;
        }
        fill_slots(frame, args.values, count);
        Ok(())
    }

    fn bind_all(&mut self, args: Args<'_>, is_strict: bool, frame: &Rc<Frame>) -> Result<()> {
        let parameters = &frame.body().parameters;
        let (least, most) = parameters.bounds();
        if parameters.refuses_keywords && args.has_keywords {
            return Err(self.argument_error("no keywords accepted"));
        }
        let keywords = args.keywords().filter(|_| parameters.takes_keywords());
        let values = if keywords.is_some() { args.positional().values } else { args.values };
        if is_strict && !(least..=most).contains(&values.len()) {
            let needed = parameters.keywords.iter().filter(|(_, _, default)| default.is_none());
            let note = match &needed.map(|(key, ..)| key.as_str()).collect::<Vec<_>>()[..] {
                [] => String::new(),
                [key] => format!("; required keyword: {key}"),
                keys => format!("; required keywords: {}", keys.join(", ")),
            };
            return Err(self.arity_error(values.len(), least, most, &note));
        }
        let spare = values.len().saturating_sub(least);
        let optional = spare.min(parameters.optional.len());
        let mut values = values.iter().cloned();
        self.bind_each(&parameters.required, &mut values, frame)?;
        for ((slot, _), value) in parameters.optional[..optional].iter().zip(&mut values) {
            frame.set(*slot, value);
        }
        if let Some(slot) = parameters.rest {
            frame.set(slot, values.by_ref().take(spare - optional).collect());
        }
        self.bind_each(&parameters.trailing, &mut values, frame)?;
        if let Some(slot) = parameters.block {
            frame.set(slot, args.block.into());
        }
        for (slot, default) in &parameters.optional[optional..] {
            frame.set(*slot, self.eval(default, frame)?);
        }
        if parameters.takes_keywords() { self.bind_keywords(keywords, frame) } else { Ok(()) }
    }

    pub(super) fn bind_each(
        &mut self,
        targets: &[Target],
        values: &mut impl Iterator<Item = Value>,
        frame: &Rc<Frame>,
    ) -> Result<()> {
        targets
            .iter()
            .try_for_each(|target| self.assign(target, values.next().unwrap_or_default(), frame))
    }

    fn bind_keywords(&mut self, given: Option<&Hash>, frame: &Rc<Frame>) -> Result<()> {
        let parameters = &frame.body().parameters;
        let remaining = given.map(Hash::copy).unwrap_or_default();
        let (mut missing, mut defaults) = (Vec::new(), Vec::new());
        for (key, slot, default) in &parameters.keywords {
            match (remaining.remove(self, &(*key).into())?, default) {
                (Some(value), _) => frame.set(*slot, value),
                (None, Some(default)) => defaults.push((*slot, default)),
                (None, None) => missing.push((*key).into()),
            }
        }
        self.refuse_keywords("missing", &missing)?;
        match parameters.keyword_rest {
            Some(slot) => frame.set(slot, remaining.into()),
            None => self.refuse_keywords(
                "unknown",
                &remaining.iter().map(|(key, _)| key).collect::<Vec<_>>(),
            )?,
        }
        for (slot, default) in defaults {
            frame.set(slot, self.eval(default, frame)?);
        }
        Ok(())
    }

    pub(crate) fn refuse_keywords(&mut self, fault: &str, keys: &[Value]) -> Result<()> {
        if keys.is_empty() {
            return Ok(());
        }
        let shown: Vec<_> = keys.iter().map(|key| self.show(key)).collect();
        let plural = if keys.len() > 1 { "s" } else { "" };
        Err(self.argument_error(format!("{fault} keyword{plural}: {}", shown.join(", "))))
    }
}

#[inline]
fn fill_slots(frame: &Frame, values: &[Value], count: usize) {
    for (local, value) in frame.locals.iter().zip(values).take(count) {
        local.replace(value.clone()).discard();
    }
}
