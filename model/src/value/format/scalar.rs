//! Formats for all but arrays and hashes.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE};
use bunraku_primitives::sprintf::{Operand, format_operands};
use bunraku_primitives::text::{
    Quoting, capitalize, downcase, inspect, strip, upcase, write_quoted,
};

use super::{Format, Indentation};
use crate::types::print::Printer;
use crate::value::display::double_quote;
use crate::value::{quote, regexp};
use crate::{Diagnostic, Result, Value, bail, error};

const NUMERIC_LETTERS: &str = "dxXobBeEfgGaA";

fn sprintf(template: &str, operand: Operand) -> Result<String> {
    format_operands(template, &[operand]).map_err(|fault| {
        Diagnostic::error(&fault, format!("cannot use the format '{template}': {fault}"))
    })
}

impl Format {
    /// Formats a number, or the seconds of a time, as `sprintf` does.
    fn number(&self, value: &Value) -> Result<String> {
        let is_whole = "dxXobBiuc".contains(self.letter);
        let operand = match (value.to_big(), value.to_f64(), value.seconds()) {
            (Some(integer), ..) if is_whole => Operand::Integer(integer.into()),
            (_, _, Some((seconds, _))) if is_whole => {
                Operand::Integer(num_bigint::BigInt::from(seconds).into())
            }
            (_, Some(number), _) | (_, _, Some((_, number))) => Operand::Float(number),
            _ => return Err(self.unknown(value, "sp")),
        };
        sprintf(&format!("%{}{}", self.options, self.letter), operand)
    }

    /// Formats a text as `sprintf` does, which refuses the flags that are only for collections.
    fn text(&self, text: &str) -> Result<String> {
        match self.options.is_empty() {
            true => Ok(text.into()),
            false => sprintf(&format!("%{}s", self.options), Operand::Text(text.as_bytes().into())),
        }
    }

    /// Applies the width and the precision alone.
    fn pad(&self, text: &str) -> Result<String> {
        let left = if self.left { "-" } else { "" };
        let width = self.width.map(|width| width.to_string()).unwrap_or_default();
        let precision = self.precision.map(|precision| format!(".{precision}")).unwrap_or_default();
        Format { options: [left, &width, &precision].concat().into(), ..Format::default() }
            .text(text)
    }

    /// `text`, in double quotes if the format has `#`.
    fn quoted(&self, text: &str) -> String {
        if self.alternate { format!("\"{text}\"") } else { text.into() }
    }
}

pub(super) fn convert(value: &Value, format: &Format, indentation: Indentation) -> Result<String> {
    let is_numeric = NUMERIC_LETTERS.contains(format.letter);
    let either = |plain, alternate| if format.alternate { alternate } else { plain };
    let unknown = |letters| Err(format.unknown(value, letters));
    match (value, format.letter) {
        (Value::Undef, 'n') => format.pad(either("nil", "null")),
        (Value::Undef, 'u') => format.pad(either("undef", "undefined")),
        (Value::Undef, 'v') => format.pad("n/a"),
        (Value::Undef, 'V') => format.pad("N/A"),
        (Value::Undef, 's') => format.pad(&format.quoted("")),
        (Value::Undef, 'p') => format.pad(&format.quoted("undef")),
        (Value::Undef, _) if is_numeric => format.pad("NaN"),
        (Value::Undef, _) => unknown("nudxXobBeEfgGaAvVsp"),

        (Value::Default, 'd' | 's' | 'p') => format.pad(&format.quoted("default")),
        (Value::Default, 'D') => format.pad(&format.quoted("Default")),
        (Value::Default, _) => unknown("dDsp"),

        (Value::Bool(flag), 't' | 'T' | 'y' | 'Y') => {
            let words = if format.letter.eq_ignore_ascii_case(&'t') {
                ["false", "true"]
            } else {
                ["no", "yes"]
            };
            let word = words[usize::from(*flag)];
            let word = if format.alternate { &word[..1] } else { word };
            format.pad(&if format.letter.is_ascii_uppercase() {
                capitalize(word)
            } else {
                word.into()
            })
        }
        (Value::Bool(flag), 's' | 'p') => format.pad(&flag.to_string()),
        (Value::Bool(flag), _) if is_numeric => format.number(&Value::Int((*flag).into())),
        (Value::Bool(_), _) => unknown("tTyYdxXobBeEfgGaAsp"),

        (Value::Int(_) | Value::BigInt(_) | Value::Float(_), 's') => {
            format.text(&format.quoted(&value.to_string()))
        }
        (Value::Int(_) | Value::BigInt(_) | Value::Float(_), 'p') => {
            format.text(&value.to_string())
        }
        (Value::Int(_) | Value::BigInt(_) | Value::Float(_), _) if is_numeric => {
            format.number(value)
        }
        (Value::Int(code), 'c') => match u32::try_from(*code).ok().and_then(char::from_u32) {
            Some(c) => format.text(&format.quoted(&c.to_string())),
            None => bail!(BadArgument, "{code} is not the code of a character"),
        },
        (Value::Int(_) | Value::BigInt(_), _) => unknown("dxXobBeEfgGaAspc"),
        (Value::Float(_), _) => unknown("dxXobBeEfgGaAsp"),

        (Value::String(text), _) => string(value, text, format),
        (Value::RawString(_), _) => {
            bail!(BadArgument, "a string that is not UTF-8 cannot be formatted")
        }
        (Value::Binary(bytes), _) => binary(value, bytes, format),

        (Value::Regexp(regex), 'p') => format.text(&regexp::literal(regex)),
        (Value::Regexp(regex), 's') if format.alternate => {
            format.text(&quote(&regexp::source(regex)))
        }
        (Value::Regexp(regex), 's') => format.text(&regexp::source(regex)),
        (Value::Type(_), 's') => format.text(&format.quoted(&value.to_string())),
        (Value::Uri(_), 's') if format.alternate => format.text(&quote(&value.to_string())),
        (Value::Uri(_) | Value::Object(_), 'p') => {
            Ok(Printer::literal(value, indentation.is_on.then_some(indentation.level)))
        }
        (Value::Regexp(_) | Value::Type(_) | Value::Uri(_), letter) if !"sp".contains(letter) => {
            unknown("sp")
        }
        (Value::Runtime(_), 'p') => Ok(quote(&value.to_string())),
        (Value::Object(_) | Value::Runtime(_), 's' | 'q') => Ok(value.to_string()),
        (Value::Object(_) | Value::Runtime(_), _) => unknown("spq"),

        (_, 's') => format.text(&value.to_string()),
        (_, 'p') => format.text(&value.inspect()),
        _ => format.number(value),
    }
}

fn string(value: &Value, text: &str, format: &Format) -> Result<String> {
    let changed = match format.letter {
        's' => return format.text(text),
        'p' => return format.pad(&if format.alternate { double_quote(text) } else { quote(text) }),
        'c' => capitalize(text),
        'C' => {
            let mut segments: Vec<_> = text.split("::").map(capitalize).collect();
            while segments.pop_if(|last| last.is_empty()).is_some() {}
            segments.join("::")
        }
        'u' => upcase(text),
        'd' => downcase(text),
        't' => strip(text).into(),
        _ => return Err(format.unknown(value, "cCudspt")),
    };
    if format.alternate { format.pad(&quote(&changed)) } else { format.text(&changed) }
}

fn binary(value: &Value, bytes: &[u8], format: &Format) -> Result<String> {
    let text = match format.letter {
        'p' => return Ok(format!("Binary(\"{}\")", format.text(&STANDARD.encode(bytes))?)),
        's' if format.alternate => {
            let mut escaped = String::new();
            write_quoted(&mut escaped, bytes, Quoting::Bytes);
            return format.text(&escaped);
        }
        's' => String::from_utf8(bytes.into())
            .map_err(|_| error!(BadConversion, "this Binary is not text in UTF-8"))?,
        'b' => bytes.chunks(45).map(|line| STANDARD.encode(line) + "\n").collect(),
        'B' => STANDARD.encode(bytes),
        'u' => URL_SAFE.encode(bytes),
        't' => "Binary".into(),
        'T' => "BINARY".into(),
        _ => return Err(format.unknown(value, "bButTsp")),
    };
    format.text(&if format.alternate { inspect(&text) } else { text })
}
