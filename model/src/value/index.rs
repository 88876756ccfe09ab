//! The operator `[]`.

use std::ops::Range;

use super::{Fault, OnDoubt, Value, flatten, parse_number};
use crate::{Diagnostic, error};

impl Value {
    /// Evaluates `self[keys]`.
    ///
    /// For a resource type or `Class` it makes one reference. Several titles, and the attributes
    /// of a resource, are left to the evaluator.
    pub fn index(&self, keys: &[Value], on_doubt: OnDoubt) -> Result<Value, Fault> {
        match (self, keys) {
            (Value::Hash(entries), [key]) => Ok(entries.get(key).cloned().unwrap_or_default()),
            (Value::Hash(entries), [_, ..]) => {
                let found = keys.iter().filter_map(|key| entries.get(key));
                Ok(found.filter(|value| !value.is_undef()).cloned().collect())
            }
            (Value::Array(items), [Value::Int(at)]) => Ok(element(items, *at)),
            (Value::Array(items), _) => {
                Ok(match self.positions(keys, |number, key| key.coerce(number, on_doubt))? {
                    (at, None) => element(items, at),
                    (start, Some(count)) => {
                        items[window(items.len(), start, count)].to_vec().into()
                    }
                })
            }
            (Value::String(text), _) if !text.is_ascii() => {
                let range = self.substring(keys, text.chars().count())?;
                Ok(text.chars().skip(range.start).take(range.len()).collect::<String>().into())
            }
            (Value::String(text), _) => Ok(text[self.substring(keys, text.len())?].into()),
            (Value::RawString(bytes), _) => {
                Ok(Value::from_bytes(&bytes[self.substring(keys, bytes.len())?]))
            }
            (Value::Binary(bytes), _) => {
                Ok(Value::Binary(bytes[self.substring(keys, bytes.len())?].into()))
            }
            (Value::Type(ty), _) => {
                let ty = ty.parameterize(keys)?.into();
                Ok(super::limits::sample(&ty).map(|()| ty)?)
            }
            _ => Err(Fault::at(0, self.not_indexable(keys))),
        }
    }

    #[cold]
    fn not_indexable(&self, keys: &[Value]) -> Diagnostic {
        let keys: Vec<_> = keys.iter().map(Value::excerpt).collect();
        let fault = error!(BadOperand, "cannot take [{}] of {}", keys.join(", "), self.describe());
        match self {
            Value::Undef => fault
                .hint("dig() and get() give undef when a step on the way is missing")
                .in_puppet(
                    crate::diagnostic::Raised::Issue,
                    "Operator '[]' is not applicable to an Undef Value.",
                ),
            Value::Sensitive(_) => fault.hint("unwrap() gives the value inside"),
            _ => fault,
        }
    }

    fn substring(&self, keys: &[Value], length: usize) -> Result<Range<usize>, Fault> {
        let as_number =
            |_, key: &Value| Ok(key.as_str().and_then(parse_number).unwrap_or(key.clone()));
        let (start, count) = self.positions(keys, as_number)?;
        Ok(window(length, start, count.unwrap_or(1)))
    }

    /// The start, and the count if there is one.
    fn positions(
        &self,
        keys: &[Value],
        mut as_number: impl FnMut(usize, &Value) -> Result<Value, Fault>,
    ) -> Result<(i64, Option<i64>), Fault> {
        let subject = self.type_name();
        let mut integer = |number, key: &Value| {
            as_number(number, key)?.as_int().ok_or_else(|| {
                let key = key.describe();
                Fault::at(
                    number,
                    error!(
                        BadOperand,
                        "an index into this {subject} must be an Integer, not {key}"
                    ),
                )
            })
        };
        match &*flatten(keys) {
            [start] => Ok((integer(1, start)?, None)),
            [start, count] => Ok((integer(1, start)?, Some(integer(2, count)?))),
            keys => {
                let fault = error!(
                    BadOperand,
                    "this {subject} takes one or two indexes, not {}",
                    keys.len()
                );
                Err(Fault::at(0, fault))
            }
        }
    }
}

fn element(items: &[Value], at: i64) -> Value {
    let at = usize::try_from(if at < 0 { at + items.len() as i64 } else { at });
    at.ok().and_then(|at| items.get(at)).cloned().unwrap_or_default()
}

/// The part of `0..length` that `[start, count]` means. Negative numbers count from the end.
fn window(length: usize, start: i64, count: i64) -> Range<usize> {
    let (length, start, count) = (length as i128, i128::from(start), i128::from(count));
    let start = if start < 0 { length + start } else { start };
    let end = if count < 0 { length + count + 1 } else { start + count };
    let start = start.clamp(0, length);
    start as usize..end.clamp(start, length) as usize
}
