//! Ruby's `format`, for any kind of value.

mod directive;
mod float;
mod integer;

use std::borrow::Cow;
use std::fmt;

use num_bigint::BigInt;

use crate::number::{self, Integer};
use crate::text::{self, Quoting};
use directive::{Directive, Reader};

/// Why a format cannot be applied, by the Ruby exception that reports it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FormatError {
    /// The format is malformed, or does not fit its arguments.
    Argument(String),
    /// An argument is of the wrong type.
    Type(String),
    /// A named argument is missing.
    Key(String),
    /// An infinite float or NaN was given for an integer.
    FloatDomain(String),
    /// The result would be too long.
    Limit,
}

impl fmt::Display for FormatError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use FormatError::{Argument, FloatDomain, Key, Limit, Type};
        match self {
            Argument(why) | Type(why) | Key(why) | FloatDomain(why) => f.write_str(why),
            Limit => f.write_str("a format makes too long a text"),
        }
    }
}

impl std::error::Error for FormatError {}

fn malformed(message: impl Into<String>) -> FormatError {
    FormatError::Argument(message.into())
}

/// An argument as the numeric directives and `%c` see it.
#[derive(Clone, Debug)]
pub enum Operand<'a> {
    /// An integer.
    Integer(Integer),
    /// A float.
    Float(f64),
    /// A numerator and a positive denominator.
    Fraction(BigInt, BigInt),
    /// A string, which is read as Ruby's `Integer()` or `Float()` would.
    Text(Cow<'a, [u8]>),
    /// Anything else, by the name that messages give it: `nil`, `true` or its class.
    Other(Cow<'a, str>),
}

/// The values to format.
pub trait Arguments {
    /// One of them, or a handle on it.
    type Value;
    /// The failure of a conversion, or of the format itself.
    type Error: From<FormatError>;

    /// Whether to format as Ruby 4.0 does. That refuses a `%` at the end of a line, takes any
    /// string for `%c`, and reads `1.` as a number.
    fn follows_ruby_4(&self) -> bool {
        false
    }

    /// The argument at `index`, counted from 0.
    fn positional(&mut self, index: usize) -> Option<Self::Value>;

    /// Whether the arguments are just one hash, as `%<name>s` and `%{name}` need.
    fn is_one_hash(&mut self) -> bool;

    /// The entry of that hash for `name`.
    fn named(&mut self, name: &str) -> Result<Option<Self::Value>, Self::Error>;

    /// Appends Ruby's `to_s` of `value`, or its `inspect`.
    fn write(
        &mut self,
        value: &Self::Value,
        inspect: bool,
        out: &mut Vec<u8>,
    ) -> Result<(), Self::Error>;

    /// `value` for a directive that wants a float, or else an integer.
    fn operand<'v>(
        &mut self,
        value: &'v Self::Value,
        float: bool,
    ) -> Result<Operand<'v>, Self::Error>;
}

/// Ruby's `format`. Widths count the characters of UTF-8.
pub fn format<A: Arguments>(template: &str, arguments: &mut A) -> Result<String, A::Error> {
    format_bytes(template.as_bytes(), arguments).map(crate::into_text)
}

/// [`format()`] with plain operands, such as one number.
pub fn format_operands(template: &str, operands: &[Operand]) -> Result<String, FormatError> {
    let mut operands: &[Operand] = operands;
    format(template, &mut operands)
}

/// [`format()`] for a template or arguments that may not be text.
pub fn format_bytes<A: Arguments>(template: &[u8], arguments: &mut A) -> Result<Vec<u8>, A::Error> {
    let mut out = Vec::with_capacity(template.len() + 16);
    let mut reader = Reader::new(template);
    while let Some((directive, value)) = reader.next(arguments, &mut out)? {
        let start = out.len();
        match directive.letter {
            b's' | b'p' => {
                arguments.write(&value, directive.letter == b'p', &mut out)?;
                if let Some(precision) = directive.precision {
                    let kept = text::decode(&out[start..]).take(precision);
                    out.truncate(start + kept.map(|c| c.map_or(1, char::len_utf8)).sum::<usize>());
                }
            }
            b'c' => match arguments.operand(&value, false)? {
                Operand::Text(text) if arguments.follows_ruby_4() => {
                    let first =
                        text::decode(&text).next().map_or(0, |c| c.map_or(1, char::len_utf8));
                    out.extend_from_slice(&text[..first]);
                }
                operand => write_character(operand, &mut out)?,
            },
            b'f' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A' => {
                let operand = match arguments.operand(&value, true)? {
                    Operand::Text(text) if arguments.follows_ruby_4() => {
                        Operand::Text(number::without_bare_point(&text).into_owned().into())
                    }
                    operand => operand,
                };
                float::write(&directive, operand, &mut out)?;
            }
            _ => integer::write(&directive, whole(arguments.operand(&value, false)?)?, &mut out),
        }
        pad(&directive, start, &mut out);
        if out.len() > crate::MAX_TEXT_BYTES {
            return Err(FormatError::Limit.into());
        }
    }
    Ok(out)
}

/// Widens the field that starts at `start` with spaces.
fn pad(directive: &Directive, start: usize, out: &mut Vec<u8>) {
    let length = text::decode(&out[start..]).take(directive.width).count();
    let at = if directive.left { out.len() } else { start };
    out.splice(at..at, std::iter::repeat_n(b' ', directive.width - length));
}

fn unreadable(function: &str, text: &[u8]) -> FormatError {
    let mut message = format!("invalid value for {function}(): ");
    text::write_quoted(&mut message, text, Quoting::Text);
    malformed(message)
}

fn whole(operand: Operand) -> Result<Integer, FormatError> {
    match operand {
        Operand::Integer(value) => Ok(value),
        Operand::Float(value) => Integer::from_f64(value)
            .ok_or_else(|| FormatError::FloatDomain(crate::float::to_s(value))),
        Operand::Fraction(numerator, denominator) => Ok((numerator / denominator).into()),
        Operand::Text(text) => {
            number::parse_integer(&text, 0).ok_or_else(|| unreadable("Integer", &text))
        }
        Operand::Other(name) => {
            Err(FormatError::Type(format!("can't convert {name} into Integer")))
        }
    }
}

/// The operand of `*` or `%c`, which strings do not convert to.
fn small(operand: Operand) -> Result<i32, FormatError> {
    let name = match &operand {
        Operand::Text(_) => "String",
        Operand::Other(name) => name,
        _ => {
            let value = whole(operand)?.to_i64().and_then(|value| i32::try_from(value).ok());
            return value.ok_or_else(|| malformed("integer too big to convert to `int'"));
        }
    };
    Err(FormatError::Type(match name {
        "nil" => "no implicit conversion from nil to integer".into(),
        _ => format!("no implicit conversion of {name} into Integer"),
    }))
}

fn write_character(operand: Operand, out: &mut Vec<u8>) -> Result<(), FormatError> {
    if let Operand::Text(text) = &operand {
        if text::decode(text).take(2).count() != 1 {
            return Err(malformed("%c requires a character"));
        }
        out.extend_from_slice(text);
        return Ok(());
    }
    let c = u32::try_from(small(operand)?).ok().and_then(char::from_u32);
    text::push_char(out, c.ok_or_else(|| malformed("invalid character"))?);
    Ok(())
}

impl<'a> Arguments for &'a [Operand<'a>] {
    type Value = &'a Operand<'a>;
    type Error = FormatError;

    fn positional(&mut self, index: usize) -> Option<Self::Value> {
        self.get(index)
    }

    fn is_one_hash(&mut self) -> bool {
        false
    }

    fn named(&mut self, _: &str) -> Result<Option<Self::Value>, FormatError> {
        Ok(None)
    }

    fn write(
        &mut self,
        value: &Self::Value,
        inspect: bool,
        out: &mut Vec<u8>,
    ) -> Result<(), FormatError> {
        let mut shown = String::new();
        match value {
            Operand::Integer(value) => shown = value.to_string(),
            Operand::Float(value) => shown = crate::float::to_s(*value),
            Operand::Fraction(above, below) => shown = format!("{above}/{below}"),
            Operand::Text(text) if inspect => text::write_quoted(&mut shown, text, Quoting::Text),
            Operand::Text(text) => out.extend_from_slice(text),
            Operand::Other(name) => shown.push_str(name),
        }
        out.extend_from_slice(shown.as_bytes());
        Ok(())
    }

    fn operand<'v>(&mut self, value: &'v Self::Value, _: bool) -> Result<Operand<'v>, FormatError> {
        Ok((*value).clone())
    }
}
