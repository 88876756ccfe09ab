//! The formats of `to_string`, which are those of PostgreSQL's `to_char`.

use bunraku_model::{Result, Value, error};
use jiff::Timestamp;
use winnow::ascii::Caseless;
use winnow::combinator::{alt, delimited, opt, repeat};
use winnow::error::ContextError;
use winnow::prelude::*;
use winnow::token::{literal, one_of, take_till, take_while};

/// The parts of a time: the pattern, its `strftime` format, and the width that a name is padded to.
const PARTS: [(&str, &str, usize); 19] = [
    ("YYYY", "%Y", 0),
    ("YY", "%y", 0),
    ("MONTH", "%B", 9),
    ("MON", "%b", 3),
    ("MM", "%m", 0),
    ("DAY", "%A", 9),
    ("DY", "%a", 3),
    ("DDD", "%j", 0),
    ("DD", "%d", 0),
    ("HH24", "%H", 0),
    ("HH12", "%I", 0),
    ("HH", "%I", 0),
    ("MI", "%M", 0),
    ("SS", "%S", 0),
    ("MS", "%3f", 0),
    ("IW", "%V", 0),
    ("ID", "%u", 0),
    ("AM", "%p", 2),
    ("PM", "%p", 2),
];

/// Formats a time or a line number.
pub(crate) fn to_char(value: &Value, format: &str) -> Result<Value> {
    let text = match (value.as_int(), value.as_str().and_then(|time| time.parse().ok())) {
        (Some(integer), _) => number(integer, format),
        (_, Some(time)) => {
            let parts = repeat(0.., |input: &mut &str| time_part(input, time));
            parts.map(|parts: Vec<String>| parts.concat()).parse(format).ok()
        }
        _ => None,
    };
    text.map(Value::from).ok_or_else(|| error!(Unsupported, "the format '{format}' of to_string"))
}

fn number(integer: i64, format: &str) -> Option<String> {
    let mut parser = (opt::<_, _, ContextError, _>("FM"), take_while(1.., ['0', '9']));
    let (trims, digits) = parser.parse(format).ok()?;
    let least = digits.trim_start_matches('9').len();
    let text = format!("{integer:0least$}");
    let text = if text.len() > digits.len() { "#".repeat(digits.len()) } else { text };
    Some(format!("{text:>0$}", if trims.is_some() { 0 } else { digits.len() + 1 }))
}

fn time_part(input: &mut &str, time: Timestamp) -> winnow::Result<String> {
    let plain = alt((
        delimited('"', take_till(0.., '"'), '"'),
        one_of(|char: char| !char.is_ascii_alphabetic() || char == 'T').take(),
    ));
    if let Some(text) = opt(plain).parse_next(input)? {
        return Ok(text.to_owned());
    }
    let trims = opt(Caseless("FM")).parse_next(input)?.is_some();
    for (pattern, format, width) in PARTS {
        let Some(written) = opt(literal(Caseless(pattern))).parse_next(input)? else { continue };
        let text = time.strftime(format).to_string();
        if width == 0 {
            let zeros = text.len() - text.trim_start_matches('0').len().max(1);
            return Ok(text[if trims { zeros } else { 0 }..].to_owned());
        }
        let text = match written {
            _ if written == pattern => text.to_uppercase(),
            _ if written.starts_with(char::is_lowercase) => text.to_lowercase(),
            _ => text,
        };
        return Ok(format!("{text:0$}", if trims { 0 } else { width }));
    }
    Err(ContextError::new())
}
