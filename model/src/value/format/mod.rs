//! `String(value, formats)`.

mod collection;
mod scalar;
mod spec;

use bunraku_primitives::with_stack;
use spec::{Format, Formats};

use super::limits::check_bytes;
use super::{Value, for_each_leaf};
use crate::{Result, bail};

/// How far the lines of a collection are indented.
#[derive(Clone, Copy, Default)]
struct Indentation {
    level: usize,
    /// Whether this value or the one that holds it is written on several lines.
    is_on: bool,
    /// Whether the value is an element of an array, and so starts a new line if indentation is on.
    is_element: bool,
    /// Whether `%p` quotes a string as Ruby does. Like the rest, all parts of a value inherit it.
    inspects: bool,
}

impl Indentation {
    fn padding(self) -> String {
        "  ".repeat(self.level)
    }
}

impl Value {
    /// Evaluates `String(self, formats)`, where `formats` is `default`, one format, or a hash from
    /// types to formats.
    pub fn format(&self, formats: &Value) -> Result<Value> {
        match (self, formats) {
            (Value::String(_) | Value::RawString(_), Value::Default) => Ok(self.clone()),
            (Value::Int(_) | Value::Bool(_), Value::Default) => Ok(self.to_string().into()),
            _ => {
                Ok(convert(self, &Formats::for_value(self, formats)?, Indentation::default())?
                    .into())
            }
        }
    }

    /// `String(self, formats)` in dialect 4.5, for the formats that mean what they do today.
    pub(crate) fn format_early(&self, formats: &Value) -> Result<Value> {
        let is_same = match (self, formats.as_str()) {
            (_, None) => matches!(formats, Value::Default),
            (Value::Int(_) | Value::Float(_), Some(format)) => {
                !format.ends_with(['s', 'p', 'c']) || format.len() == 2
            }
            (Value::String(_), Some(format)) if format.ends_with('s') => true,
            (_, Some(format)) => format.len() == 2,
        };
        let mut is_plain = true;
        for_each_leaf(std::slice::from_ref(self), |leaf| {
            is_plain &= !matches!(leaf, Value::Regexp(_) | Value::Iterator(_))
        });
        if !is_same || !is_plain {
            bail!(Unsupported, "dialect 4.5 formats {} in a way of its own here", self.type_name());
        }
        let start = Indentation { inspects: true, ..Indentation::default() };
        Ok(convert(self, &Formats::for_value(self, formats)?, start)?.into())
    }
}

fn convert(value: &Value, formats: &Formats, indentation: Indentation) -> Result<String> {
    let format = formats.find(value);
    let inherited = indentation;
    let indentation = Indentation { is_on: inherited.is_on || format.alternate, ..inherited };
    let text = with_stack(|| match (value, format.letter) {
        (Value::String(_), 'p') if indentation.inspects => Ok(value.inspect()),
        (Value::Array(items), 'a' | 's' | 'p') => {
            collection::array(items, format, formats, indentation)
        }
        (Value::Array(_), _) => Err(format.unknown(value, "asp")),
        (Value::Hash(entries), 'h' | 's' | 'p') => {
            collection::hash(entries, format, formats, indentation)
        }
        (Value::Hash(_), 'a') | (Value::Iterator(_), _) => {
            let items = value.iterate().map_or(Ok(Vec::new()), |iter| iter.to_vec())?;
            convert(&items.into(), formats, inherited)
        }
        (Value::Hash(_), _) => Err(format.unknown(value, "hasp")),
        _ => scalar::convert(value, format, indentation),
    })?;
    check_bytes(text.len())?;
    Ok(text)
}

/// Converts what a collection holds. Collections and objects in it go by the outer formats.
fn convert_part(
    part: &Value,
    holder: &Format,
    outer: &Formats,
    indentation: Indentation,
) -> Result<String> {
    match (part, &holder.contents) {
        (Value::Array(_) | Value::Hash(_), _) => convert(part, outer, indentation),
        (Value::Object(object), _) if crate::Type::of(part) == *object.ty() => {
            convert(part, outer, indentation)
        }
        (_, Some(contents)) => convert(part, contents, indentation),
        (_, None) => convert(part, Formats::for_contents(), indentation),
    }
}
