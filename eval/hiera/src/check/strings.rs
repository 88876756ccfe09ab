//! What the strings of a file interpolate or hold encrypted.

use std::ops::Range;
use std::sync::Arc;

use bunraku_formats::yaml::locate_scalars;
use bunraku_model::{Diagnostic, Level, Result, Source, Value, error};

use crate::eyaml;
use crate::interpolate::{Expression, Mode, function_call, next_expression};
use crate::key::Key;
use crate::read::place;

const LITERAL_HINT: &str = "for a `%{` that is only text, write `%{literal('%')}{`";

/// The dotted name and the bytes of each variable that a YAML text interpolates, as in
/// `%{facts.os.name}` or `%{scope('a')}`.
pub fn interpolated_variables(text: &str) -> Vec<(&str, Range<usize>)> {
    let scalars = text.contains("%{").then(|| locate_scalars(text)).into_iter().flatten();
    let written = scalars.flat_map(|(_, bytes)| expressions(&text[bytes]));
    let variables = written.filter_map(|it| match Expression::parse(it, Mode::Data) {
        Ok(Expression::Variable(name)) => Some((name, range_in(text, name))),
        _ => None,
    });
    variables.collect()
}

/// Where `part`, which is a slice of `whole`, lies in it.
fn range_in(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}

fn expressions(text: &str) -> impl Iterator<Item = &str> {
    let steps = std::iter::successors(next_expression(text), |(_, _, rest)| next_expression(rest));
    steps.map(|(_, expression, _)| expression)
}

/// Whether [`check`] would object to a part of a value. This spares most files a second reading.
pub(super) fn is_bad(part: &Value) -> bool {
    part.as_str().is_some_and(|text| first_fault(text, Mode::Data).is_some())
}

/// A warning for each string of a file that no lookup can give as it is meant.
pub(super) fn check(source: &Arc<Source>, mode: Mode) -> impl Iterator<Item = Diagnostic> {
    locate_scalars(source.text()).filter_map(move |(value, bytes)| {
        let (culprit, mut fault) = first_fault(&value, mode)?;
        // Escapes and folded lines can hide the culprit.
        let start = source.text()[bytes.clone()].find(culprit).map(|at| bytes.start + at);
        fault.level = Level::Warning;
        Some(fault.at(place(source, start.map_or(bytes, |start| start..start + culprit.len()))))
    })
}

/// The first fault of a string, and the part of it that is to blame.
fn first_fault(text: &str, mode: Mode) -> Option<(&str, Diagnostic)> {
    let mut rest = text;
    while let Some((before, expression, after)) = next_expression(rest) {
        let whole = &rest[before.len()..rest.len() - after.len()];
        let is_alias = whole == text && matches!(function_call(expression), Some(("alias", _)));
        if !(is_alias && mode == Mode::Data)
            && let Err(fault) = check_expression(expression, mode)
        {
            return Some((whole, fault));
        }
        rest = after;
    }
    if let Some(open) = rest.find("%{").map(|start| &rest[start..])
        && ["::", "facts.", "trusted.", "lookup(", "hiera(", "alias(", "literal(", "scope("]
            .iter()
            .any(|start| open[2..].starts_with(start))
    {
        return Some((open, error!(BadInterpolation, "this `%{{` is never closed with `}}`")));
    }
    eyaml::is_damaged(text).then(|| ("ENC[", error!(EyamlValue, "this encrypted value is damaged")))
}

fn check_expression(expression: &str, mode: Mode) -> Result<()> {
    let is_unfit = |root: &str| {
        root.trim_start_matches(':').starts_with(|first: char| first.is_ascii_uppercase())
            || root.contains(['$', '(', '[', '{', ' '])
    };
    match Expression::parse(expression, mode)? {
        Expression::Lookup(key) if Key::parse(key).is_err() => {
            Err(error!(BadInterpolation, "'{key}' is not a valid key"))
        }
        Expression::Variable(path) if Key::parse(path).ok().is_none_or(|it| is_unfit(it.root)) => {
            let hint = match path {
                _ if path.contains('(') => "a function takes one argument in quotes, and then `}`",
                _ if path.contains(['$', '[']) => "write a variable as in `%{facts.os.name}`",
                _ => LITERAL_HINT,
            };
            Err(error!(BadInterpolation, "'{path}' is neither a variable nor a call").hint(hint))
        }
        _ => Ok(()),
    }
}
