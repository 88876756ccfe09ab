//! Formats for arrays and hashes.

use bunraku_primitives::text::rstrip;

use super::{Format, Formats, Indentation, check_bytes, convert_part};
use crate::value::Map;
use crate::{Result, Value};

fn is_collection(value: &Value) -> bool {
    matches!(value, Value::Array(_) | Value::Hash(_))
}

/// The line break, if any, and the bracket that a collection starts with.
fn opening(bracket: &str, indentation: Indentation) -> String {
    match indentation.is_on && indentation.is_element {
        true => format!("\n{}{bracket}", indentation.padding()),
        false => bracket.into(),
    }
}

pub(super) fn array(
    items: &[Value],
    format: &Format,
    formats: &Formats,
    indentation: Indentation,
) -> Result<String> {
    let [open, close] = format.delimiters.unwrap_or(["[", "]"]);
    let inner = Indentation {
        level: indentation.level + 1,
        is_on: format.alternate,
        is_element: true,
        ..indentation
    };
    let mut length = 0;
    let mut convert = |item| {
        let text = convert_part(item, format, formats, inner)?;
        length += text.len();
        check_bytes(length).map(|()| (is_collection(item), text))
    };
    let parts = items.iter().map(&mut convert).collect::<Result<Vec<_>>>()?;
    // Plain elements get a line each if a run of them is wider than the format's width.
    let is_too_wide = format.width.filter(|_| format.alternate).is_some_and(|width| {
        let mut runs = parts.split(|(is_collection, _)| *is_collection);
        runs.any(|run| run.iter().map(|(_, text)| text.chars().count()).sum::<usize>() > width)
    });
    let mut out = opening(open, indentation);
    for (index, (is_collection, text)) in parts.iter().enumerate() {
        let follows_collection = format.alternate && index > 0 && parts[index - 1].0;
        let gets_line = !is_collection && (is_too_wide || follows_collection);
        match (index, gets_line) {
            (0, true) => out.push(' '),
            (0, false) => {}
            _ => out += format.separator.as_deref().unwrap_or(", "),
        }
        let starts_line = index > 0 && gets_line;
        if (starts_line && !out.ends_with('\n')) || (out.ends_with(' ') && text.starts_with('\n')) {
            out.truncate(rstrip(&out).len());
        }
        if starts_line {
            out.extend(["\n", &inner.padding()]);
        }
        out += text;
    }
    Ok(out + close)
}

pub(super) fn hash(
    entries: &Map,
    format: &Format,
    formats: &Formats,
    indentation: Indentation,
) -> Result<String> {
    let [open, close] = format.delimiters.unwrap_or(["{", "}"]);
    let inner = Indentation {
        level: indentation.level + 1,
        is_on: false,
        is_element: false,
        ..indentation
    };
    let separator = format.separator.as_deref().unwrap_or(", ");
    let (separator, line_break, padding) = match format.alternate {
        true if separator.ends_with('\n') => (separator, "\n", inner.padding()),
        true => (rstrip(separator), "\n", inner.padding()),
        false => (separator, "", String::new()),
    };
    let mut out = opening(open, indentation) + line_break;
    for (index, (key, value)) in entries.iter().enumerate() {
        if index > 0 {
            out.extend([separator, line_break]);
        }
        out += &padding;
        out += &convert_part(key, format, formats, inner)?;
        out += format.association.as_deref().unwrap_or(" => ");
        out += &convert_part(value, format, formats, inner)?;
        check_bytes(out.len())?;
    }
    if format.alternate {
        out.extend([line_break, &indentation.padding()]);
    }
    Ok(out + close)
}
