//! Values as text: in interpolation, as literals, and in messages.

use std::fmt::{self, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bunraku_primitives::{float, with_stack};

use super::limits::check_bytes;
use super::{Value, regexp};
use crate::Result;
use crate::types::print::Printer;

/// How many characters of a value a message shows.
const EXCERPT_LENGTH: usize = 80;

/// A string under construction, as by interpolation or a template. Bytes that are not UTF-8 stay
/// as they are.
#[derive(Clone, Debug, Default)]
pub struct Text(Vec<u8>);

impl Text {
    /// An empty text with room for `bytes`.
    pub fn with_capacity(bytes: usize) -> Text {
        Text(Vec::with_capacity(bytes))
    }

    /// Appends plain text.
    #[inline]
    pub fn push_str(&mut self, text: &str) {
        self.0.extend_from_slice(text.as_bytes());
    }

    /// Appends a value as `"${value}"` shows it. It fails if the text grows past the limit.
    #[inline]
    pub fn push(&mut self, value: &Value) -> Result<()> {
        match value {
            Value::String(text) => self.push_str(text),
            // Writing fails only past the limit, which the check below reports.
            _ => {
                write_value(self, value, |text, bytes| text.write_bytes(bytes)).unwrap_or_default()
            }
        }
        check_bytes(self.0.len())
    }

    /// The string so far.
    pub fn to_value(&self) -> Value {
        Value::from_bytes(&self.0)
    }

    /// Empties the text and keeps its room.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    fn write_bytes(&mut self, bytes: &[u8]) -> fmt::Result {
        self.0.extend_from_slice(bytes);
        check_bytes(self.0.len()).map_err(|_| fmt::Error)
    }
}

impl Write for Text {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.write_bytes(text.as_bytes())
    }
}

/// Shows the value as `"${value}"` does, except that bytes that are not UTF-8 become U+FFFD.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_value(f, self, |f, bytes| f.write_str(&String::from_utf8_lossy(bytes)))
    }
}

/// Shows the value as a literal, and never the content of a `Sensitive`.
impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Printer::literal(self, None))
    }
}

fn write_value<W: Write>(
    out: &mut W,
    value: &Value,
    raw: fn(&mut W, &[u8]) -> fmt::Result,
) -> fmt::Result {
    match value {
        Value::Undef => Ok(()),
        Value::Default => out.write_str("default"),
        Value::Bool(flag) => out.write_str(if *flag { "true" } else { "false" }),
        Value::Int(number) => out.write_str(itoa::Buffer::new().format(*number)),
        Value::BigInt(number) => write!(out, "{number}"),
        Value::Float(number) => write!(out, "{}", float::Display(*number)),
        Value::String(text) => out.write_str(text),
        Value::RawString(bytes) => raw(out, bytes),
        Value::Array(items) => {
            out.write_char('[')?;
            for (index, item) in items.iter().enumerate() {
                out.write_str(if index == 0 { "" } else { ", " })?;
                with_stack(|| write_value(out, item, raw))?;
            }
            out.write_char(']')
        }
        Value::Hash(entries) => {
            out.write_char('{')?;
            for (index, (key, value)) in entries.iter().enumerate() {
                out.write_str(if index == 0 { "" } else { ", " })?;
                with_stack(|| write_value(out, key, raw))?;
                out.write_str(" => ")?;
                with_stack(|| write_value(out, value, raw))?;
            }
            out.write_char('}')
        }
        Value::Type(ty) => write!(out, "{ty}"),
        Value::Sensitive(_) => out.write_str("Sensitive [value redacted]"),
        Value::Regexp(regex) => out.write_str(&regexp::literal(regex)),
        Value::Binary(bytes) => out.write_str(&STANDARD.encode(bytes)),
        Value::Timestamp(time) => write!(out, "{time}"),
        Value::Timespan(span) => write!(out, "{span}"),
        Value::SemVer(version) => write!(out, "{version}"),
        Value::SemVerRange(range) => write!(out, "{range}"),
        Value::Uri(uri) => write!(out, "{uri}"),
        Value::Object(_) => write!(out, "{value:?}"),
        Value::Iterator(iter) => write!(out, "{iter}"),
        Value::Runtime(runtime) => out.write_str(&runtime.text),
    }
}

impl Value {
    /// The value as a literal for a message, cut short if it is long.
    pub fn excerpt(&self) -> String {
        let mut text = Printer::excerpt(self, EXCERPT_LENGTH * 4);
        if let Some((end, _)) = text.char_indices().nth(EXCERPT_LENGTH) {
            text.replace_range(end.., "…");
        }
        text
    }

    /// The value with its kind, for a message: `the String 'abc'`, `undef`, `a Sensitive value`.
    pub fn describe(&self) -> String {
        match self {
            Value::Undef | Value::Default | Value::Object(_) | Value::Uri(_) => self.excerpt(),
            Value::Sensitive(_) => "a Sensitive value".into(),
            Value::Binary(_) => "a Binary".into(),
            Value::Iterator(_) => "an Iterator".into(),
            Value::Runtime(runtime) => format!("an instance of {}", runtime.name),
            _ => format!("the {} {}", self.type_name(), self.excerpt()),
        }
    }
}

/// `text` as a string literal: in single quotes, unless it holds control characters.
pub fn quote(text: &str) -> String {
    if text.bytes().any(|byte| byte < b' ') {
        return double_quote(text);
    }
    let mut quoted = String::from('\'');
    let mut is_escaped = false;
    for c in text.chars() {
        if c == '\'' && !is_escaped {
            quoted.push('\\');
        }
        quoted.push(c);
        is_escaped = c == '\\' && !is_escaped;
    }
    quoted + "'"
}

pub(super) fn double_quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '\t' => quoted.push_str("\\t"),
            '\n' => quoted.push_str("\\n"),
            '\r' => quoted.push_str("\\r"),
            '"' | '$' | '\\' => quoted.extend(['\\', c]),
            ..' ' => quoted.push_str(&format!("\\u{{{:X}}}", c as u32)),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}
