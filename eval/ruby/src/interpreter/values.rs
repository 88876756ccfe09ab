//! Building strings, collections and template output.

use std::rc::Rc;

use bunraku_primitives::regex::Flags;
use bunraku_primitives::{Name, name};

use super::{Frame, Outcome};
use crate::core::collections::new_range;
use crate::core::text::Builder;
use crate::limits::BYTES_PER_STEP;
use crate::program::tree::{Expr, Item, Pair, Slot, Style, Text};
use crate::version::Change;
use crate::{Args, Encoding, Hash, Result, Str, Value, Vm};

#[inline(never)]
pub(super) fn string(text: &Text) -> Outcome {
    let string = Str::copied(&text.bytes, text.encoding).known_as_ascii(text.is_ascii);
    if text.frozen {
        string.header().freeze();
    }
    Ok(string.into())
}

#[inline(never)]
pub(super) fn symbol(name: Name) -> Outcome {
    Ok(name.into())
}

impl Vm<'_> {
    /// Adds bytes to `buffer` if their encodings plainly agree, and says whether it did.
    #[inline]
    fn try_append(&mut self, buffer: &Str, bytes: &[u8], encoding: Encoding) -> Result<bool> {
        let is_unicode = |encoding| matches!(encoding, Encoding::Utf8 | Encoding::Ascii);
        if buffer.encoding() != Encoding::Utf8 || !is_unicode(encoding) {
            return Ok(false);
        }
        let mut output = buffer.modify(self)?;
        self.check_bytes(output.len() + bytes.len())?;
        output.extend_from_slice(bytes);
        buffer.header().weigh(output.len());
        self.steps(bytes.len() / BYTES_PER_STEP).map(|()| true)
    }

    /// Ruby's `buffer << piece`.
    fn append(&mut self, buffer: &Value, piece: Value) -> Result<()> {
        if let (Value::Str(output), Value::Str(text)) = (buffer, &piece)
            && !buffer.is_same(&piece)
            && self.try_append(output, &text.bytes(), text.encoding())?
        {
            return Ok(());
        }
        self.call(buffer, name!("<<"), &[piece]).map(drop)
    }

    #[inline(never)]
    pub(super) fn emit(&mut self, buffer: Slot, text: &Text, frame: &Frame) -> Outcome {
        let buffer = frame.get(buffer);
        match &buffer {
            Value::Str(output) if self.try_append(output, &text.bytes, text.encoding)? => {}
            _ => self.append(&buffer, string(text)?)?,
        }
        Ok(buffer)
    }

    #[inline(never)]
    pub(super) fn insert(&mut self, buffer: Slot, value: &Expr, frame: &Rc<Frame>) -> Outcome {
        let (buffer, value) = (frame.get(buffer), self.evaluate(value, frame)?);
        let text = match value {
            Value::Str(_) if self.has_shortcuts(&value) => value,
            Value::Int(_) if self.has_shortcuts(&value) => self.to_s(&value)?.into(),
            _ => self.dispatch(&value, name!("to_s"), Args::default(), Style::Public)?,
        };
        self.append(&buffer, text)?;
        Ok(buffer)
    }

    #[inline(never)]
    pub(super) fn interpolate(&mut self, parts: &[Expr], frame: &Rc<Frame>) -> Outcome {
        Ok(self.join_parts(parts, frame)?.finish().into())
    }

    #[inline(always)]
    fn join_parts(&mut self, parts: &[Expr], frame: &Rc<Frame>) -> Outcome<Builder> {
        let encoding = if let Some(Expr::Str(first)) = parts.first() {
            first.encoding
        } else {
            Encoding::Utf8
        };
        let mut built = Builder::new(encoding);
        for part in parts {
            match part {
                Expr::Str(text) => built.add(self, &text.bytes, text.encoding)?,
                _ => {
                    let value = self.evaluate(part, frame)?;
                    built.add_value(self, &value)?;
                    value.discard();
                }
            }
        }
        Ok(built)
    }

    #[inline(never)]
    pub(super) fn eval_regexp(
        &mut self,
        parts: &[Expr],
        flags: Flags,
        frame: &Rc<Frame>,
    ) -> Outcome {
        Ok(self.join_parts(parts, frame)?.into_regexp(self, flags)?.frozen())
    }

    #[inline(never)]
    pub(super) fn eval_once(&mut self, id: u64, expr: &Expr, frame: &Rc<Frame>) -> Outcome {
        if let Some(value) = self.heap.0.evaluated_once.borrow().get(&id) {
            return Ok(value.clone());
        }
        // `/#{x}/o` keeps the first value of `x`.
        if !matches!(expr, Expr::Regexp(_)) {
            crate::heap::visits::mark_change();
        }
        let value = self.eval(expr, frame)?;
        self.heap.0.evaluated_once.borrow_mut().insert(id, value.clone());
        Ok(value)
    }

    #[inline]
    pub(super) fn eval_items(
        &mut self,
        items: &[Item],
        values: &mut super::calls::Values,
        frame: &Rc<Frame>,
    ) -> Result<()> {
        for item in items {
            match item {
                Item::One(expr) => values.push(self.evaluate(expr, frame)?),
                Item::Splat(expr) => {
                    let value = self.eval(expr, frame)?;
                    let array = self.spread(&value)?;
                    self.check_length(values.len() + array.len())?;
                    values.extend(array.items().iter().cloned());
                }
            }
        }
        Ok(())
    }

    pub(super) fn eval_array(&mut self, items: &[Item], frame: &Rc<Frame>) -> Result {
        let mut values = super::calls::Values::with_capacity(items.len());
        self.eval_items(items, &mut values, frame)?;
        Ok(values.into_vec().into())
    }

    pub(super) fn eval_hash(&mut self, pairs: &[Pair], frame: &Rc<Frame>) -> Result<Hash> {
        let hash = Hash::with_capacity(pairs.len());
        for pair in pairs {
            match pair {
                Pair::One(key, value) => {
                    let (key, value) = (self.eval(key, frame)?, self.eval(value, frame)?);
                    hash.store(self, key, value)?;
                }
                Pair::Splat(other) => {
                    let other = self.eval(other, frame)?;
                    if other.is_nil() && self.has(Change::EmptyNil) {
                        continue;
                    }
                    self.to_hash(&other)?
                        .iter()
                        .try_for_each(|(key, value)| hash.store(self, key, value))?;
                }
            }
        }
        Ok(hash)
    }

    pub(super) fn eval_range(
        &mut self,
        [start, end]: &[Expr; 2],
        exclusive: bool,
        frame: &Rc<Frame>,
    ) -> Result {
        let (start, end) = (self.eval(start, frame)?, self.eval(end, frame)?);
        new_range(self, start, end, exclusive)
    }
}
