//! `scanf`, with the rules of Ruby's library of that name.

use bunraku_model::{Result, Value};
use bunraku_primitives::number;
use bunraku_primitives::regex::{Flags, Regex};

const FLOAT: &str =
    r"[-+]?(?:0[xX](?:\.\h+|\h+(?:\.\h*)?)[pP][-+]?\d+|\d+(?![\d.])|\d*\.\d*(?:[eE][-+]?\d+)?)";

/// Finds the directives of a format. The groups are the blanks before one, its `*`, its width and
/// its conversion. Other text is matched literally, a word at a time.
const DIRECTIVE: &str = r"(\s*)%(?:%|(\*?)(\d*)(\[\[:\w+:\]\]|\[[^\]]*\]|[diuxofegsca]))|[^%\s]+";

/// The values that `format` finds in `text`, up to the first directive that does not match.
pub(super) fn scan(mut text: &str, format: &str) -> Result<Vec<Value>> {
    let mut found = Vec::new();
    for directive in Regex::with_flags(DIRECTIVE, Flags::IGNORE_CASE)?.matches(format) {
        let directive = directive?;
        let part = |group| directive.text(format, group).unwrap_or_default();
        let (spaced, keep, conversion) = (!part(1).is_empty(), part(2).is_empty(), part(4));
        let width = part(3).parse().ok();
        let keeps_blanks = conversion.starts_with('[') && keep || conversion == "c" && !spaced;
        if !keeps_blanks {
            text = text.trim_start_matches([' ', '\t', '\n', '\x0b', '\x0c', '\r']);
        }
        let Some(pattern) = pattern(conversion, width.is_some()) else {
            let literal = if part(0).ends_with("%%") { "%" } else { part(0) };
            match text.strip_prefix(literal) {
                Some(rest) if !rest.is_empty() => text = rest,
                _ => break,
            }
            continue;
        };
        let width = width.or((conversion == "c").then_some(1));
        let end =
            width.and_then(|width| text.char_indices().nth(width)).map_or(text.len(), |(at, _)| at);
        let regex = Regex::with_flags(&pattern, Flags::MULTILINE)?;
        let Some(field) = regex.match_at(&text[..end], 0)? else { break };
        let (field, rest) = text.split_at(field.range().end);
        if keep {
            found.push(convert(conversion, field));
        }
        text = rest;
        if text.is_empty() {
            break;
        }
    }
    Ok(found)
}

/// What a conversion accepts, within its width if it has one.
fn pattern(conversion: &str, has_width: bool) -> Option<String> {
    let fixed = match conversion {
        "d" | "u" => r"[-+]?\d+",
        "i" if has_width => r"[-+]?(?:0[0-7]+|0[Xx]\h+|[1-9]\d*)|\d",
        "i" => r"[-+]?(?:0[0-7]+|0[Xx]\h+|[1-9]\d*)",
        "x" | "X" => r"[-+]?(?:0[Xx])?\h+",
        "o" => "[-+]?[0-7]+",
        _ if is_float(conversion) && has_width => return Some(format!(r"(?={FLOAT})\S+")),
        _ if is_float(conversion) => FLOAT,
        "s" => r"\S+",
        "c" => ".+",
        class if class.starts_with('[') => return Some(format!("{class}+")),
        _ => return None,
    };
    Some(fixed.to_owned())
}

fn is_float(conversion: &str) -> bool {
    matches!(conversion, "a" | "e" | "f" | "g" | "A" | "E" | "F" | "G")
}

fn convert(conversion: &str, field: &str) -> Value {
    let integer = |radix| super::numbers::integer(number::to_i(field, radix));
    match conversion {
        "d" | "u" => integer(10),
        "i" => integer(0),
        "x" | "X" => integer(16),
        "o" => integer(8),
        _ if is_float(conversion) => {
            // Only the strict reader knows hexadecimal, and only the lenient one a bare point.
            let field = field.replace(".e", "e").replace(".E", "E");
            number::parse_float(&field).unwrap_or_else(|| number::to_f(&field)).into()
        }
        _ => field.into(),
    }
}
