//! From the text of a data file to Puppet values.

use std::ops::Range;
use std::sync::Arc;

use bunraku_formats::{Builder, Document, ErrorKind, Refusal, Scalar, json, yaml};
use bunraku_model::{Diagnostic, DiagnosticCode, Place, Result, Source, Span, Value, warning};
use smol_str::SmolStr;

/// What text that was copied from a web page often has in place of a space.
pub(crate) const NO_BREAK_SPACE: char = '\u{a0}';

/// The language of a data file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// YAML, as Ruby's Psych reads it.
    Yaml,
    /// JSON, as Ruby reads it.
    Json,
    /// HOCON.
    Hocon,
}

/// What becomes of the Ruby objects that YAML can describe. A symbol as a key is always a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Classes {
    /// As in Hiera data: dates, times and objects are refused, and a symbol is an opaque value that
    /// no lookup may return.
    Data,
    /// As suits facts: dates, times and symbols become strings, and an object its content.
    Any,
}

/// Reads a YAML, JSON or HOCON text. An error has its place in `source`.
pub fn read_data(
    source: &Arc<Source>,
    format: Format,
    classes: Classes,
) -> Result<Document<Value>> {
    let mut builder = Values(classes);
    let read = match format {
        Format::Yaml => yaml::read(source.text(), &mut builder),
        Format::Json => json::read(source.text(), &mut builder),
        Format::Hocon => bunraku_formats::hocon::read(source.text(), &mut builder),
    };
    read.map_err(|error| diagnose(source, format, &error))
}

/// The warning for a data file that is read as clean although it starts with a byte-order mark.
pub fn byte_order_mark_warning(source: &Arc<Source>) -> Diagnostic {
    warning!(ByteOrderMark, "Puppet will misread this file: it starts with a byte-order mark")
        .at(place(source, 0..0))
        .hint("save it as UTF-8 without the mark")
}

/// Where the value at `path` is written, or failing that the nearest value around it.
pub(crate) fn locate(source: &Arc<Source>, path: &[&str]) -> Place {
    let by_text = || {
        let key = path.first()?;
        source.text().find(key).map(|start| start..start + key.len())
    };
    place(source, yaml::locate(source.text(), path).or_else(by_text).unwrap_or(0..0))
}

/// The same file and line as `secret`, in a text that has nothing of the real one.
pub(crate) fn conceal(secret: &Place) -> Place {
    let start = secret.line() as usize - 1;
    let text = "\n".repeat(start) + "[sensitive value hidden]";
    let end = text.len();
    place(&Source::file(secret.source.path().cloned().unwrap_or_default(), text), start..end)
}

pub(crate) fn place(source: &Arc<Source>, bytes: Range<usize>) -> Place {
    source.place(Span { start: bytes.start as u32, end: bytes.end as u32 })
}

fn diagnose(source: &Arc<Source>, format: Format, fault: &bunraku_formats::Error) -> Diagnostic {
    let code = match fault.kind {
        ErrorKind::Limit => DiagnosticCode::Limit,
        ErrorKind::Unsupported => DiagnosticCode::Unsupported,
        _ => DiagnosticCode::DataSyntax,
    };
    let language = format!("{format:?}").to_uppercase();
    let rest = &source.text()[fault.offset..];
    let end = fault.offset + rest.lines().next().map_or(0, str::len);
    let error = Diagnostic::error(code, format!("bad {language}: {}", fault.message))
        .at(place(source, fault.offset..end));
    match &fault.kind {
        ErrorKind::DisallowedClass(class) if class == "Date" || class == "Time" => {
            error.hint("put it in quotes to make it a string")
        }
        _ if source
            .text()
            .lines()
            .take(fault.line)
            .skip(fault.line.saturating_sub(2))
            .any(|line| line.contains(NO_BREAK_SPACE)) =>
        {
            error.hint("this line or the one before has a no-break space, which is not a blank")
        }
        _ if format != Format::Yaml => error,
        _ if rest.starts_with('\t') => error.hint("indent with spaces, not tabs"),
        _ if let Some(hint) = fault.hint => error.hint(hint),
        _ if rest.starts_with(['%', '@', '`', '*', ':']) => {
            error.hint("if this is part of a string, put the whole string in quotes")
        }
        _ => error,
    }
}

/// The content of the opaque value that stands for a Ruby symbol.
pub(crate) struct Symbol(pub SmolStr);

struct Values(Classes);

impl Builder for Values {
    type Value = Value;

    fn scalar(&mut self, scalar: Scalar<'_>) -> Result<Value, Refusal> {
        Ok(match (scalar, self.0) {
            (Scalar::Null, _) => Value::Undef,
            (Scalar::Boolean(flag), _) => flag.into(),
            (Scalar::Integer(number), _) => number.into(),
            (Scalar::BigInteger(number), _) => number.into(),
            (Scalar::Float(number), _) => number.into(),
            (Scalar::String(text), _) | (Scalar::Symbol(text), Classes::Any) => text.into(),
            (Scalar::Bytes(bytes), _) => Value::from_bytes(bytes),
            (Scalar::Date(date), Classes::Any) => date.to_string().into(),
            (Scalar::Time(time, _), Classes::Any) => time.to_string().into(),
            (Scalar::Symbol(name), _) => Value::runtime("Symbol", Arc::new(Symbol(name.into()))),
            (Scalar::Date(_), _) => return Err(Refusal("Date".into())),
            (Scalar::Time(..), _) => return Err(Refusal("Time".into())),
        })
    }

    fn key(&mut self, scalar: Scalar<'_>) -> Result<Value, Refusal> {
        match scalar {
            Scalar::Symbol(name) => Ok(name.into()),
            other => self.scalar(other),
        }
    }

    fn array(&mut self, items: Vec<Value>) -> Value {
        items.into()
    }

    fn hash(&mut self, entries: Vec<(Value, Value)>) -> Value {
        entries.into_iter().collect()
    }

    fn entries(&mut self, value: &Value) -> Option<Vec<(Value, Value)>> {
        Some(value.as_hash()?.clone().into_iter().collect())
    }

    fn object(&mut self, class: &str, content: Value) -> Result<Value, Refusal> {
        match self.0 {
            Classes::Any => Ok(content),
            Classes::Data => Err(Refusal(class.to_owned())),
        }
    }
}
