//! The lines of `environment.conf`.

use std::sync::Arc;

use bunraku_model::{Diagnostic, Place, Result, Source, error};
use winnow::Parser;
use winnow::ascii::multispace0;
use winnow::combinator::{alt, delimited, eof, preceded, separated, separated_pair};
use winnow::error::EmptyError;
use winnow::token::{rest, take_while};

/// One `key = value`.
pub(super) struct Setting {
    pub key: String,
    pub value: String,
    pub place: Place,
    /// Whether it stands outside any section, or in `[main]`.
    pub is_in_main: bool,
}

#[derive(Clone)]
enum Line<'a> {
    Nothing,
    Section(&'a str),
    Setting(&'a str, &'a str),
}

fn word<'a>(input: &mut &'a str) -> Result<&'a str, EmptyError> {
    take_while(1.., |char: char| char.is_alphanumeric() || char == '_').parse_next(input)
}

fn pair<'a, T>(
    value: impl Parser<&'a str, T, EmptyError>,
) -> impl Parser<&'a str, (&'a str, T), EmptyError> {
    separated_pair(word, (multispace0, '=', multispace0), value)
}

fn line<'a>(input: &mut &'a str) -> Result<Line<'a>, EmptyError> {
    alt((
        alt((eof, preceded('#', rest))).value(Line::Nothing),
        delimited('[', word, ']').map(Line::Section),
        pair(rest).map(|(key, value)| Line::Setting(key, value)),
    ))
    .parse_next(input)
}

/// The `owner = root, mode = 644` that a value may have in braces.
fn file_options(input: &mut &str) -> Result<(), EmptyError> {
    let option = pair(word).verify(|&(key, value)| match key {
        "mode" => value.bytes().all(|byte| byte.is_ascii_digit()),
        _ => matches!(key, "owner" | "group"),
    });
    separated(1.., option, (multispace0, ',', multispace0)).parse_next(input)
}

pub(super) fn parse(source: &Arc<Source>) -> Result<Vec<Setting>> {
    let (mut settings, mut is_in_main) = (Vec::new(), true);
    for (number, text) in (1..).zip(source.text().lines()) {
        let place = source.place(source.line_span(number));
        match line.parse(text.trim_ascii()) {
            Ok(Line::Nothing) => {}
            Ok(Line::Section(name)) => is_in_main = name == "main",
            Ok(Line::Setting(key, written)) => {
                let value = value(written).map_err(|error| error.at(place.clone()))?;
                settings.push(Setting { key: key.to_owned(), value, place, is_in_main });
            }
            Err(_) => return Err(bad_line(text).at(place)),
        }
    }
    Ok(settings)
}

/// A value without its quotes and file options.
fn value(written: &str) -> Result<String> {
    let value = written.strip_prefix(['"', '\'']).unwrap_or(written);
    let value = value.strip_suffix(['"', '\'']).unwrap_or(value);
    let braces = value.match_indices('{').find_map(|(start, _)| {
        let (inside, after) = value[start + 1..].split_once('}')?;
        (!inside.is_empty()).then_some((&value[..start], inside, after))
    });
    let Some((before, inside, after)) = braces else {
        return Ok(value.trim_ascii_end().to_owned());
    };
    if file_options.parse(inside.trim_ascii().trim_end_matches(',')).is_err() {
        let error = error!(BadEnvironment, "Puppet takes '{{{inside}}}' for the options of a file");
        return Err(match before.ends_with('$') {
            true => error.hint(format!("write '${inside}', without braces")),
            false => error.hint("write out each path"),
        });
    }
    Ok([before, after].concat().trim_ascii_end().to_owned())
}

fn bad_line(text: &str) -> Diagnostic {
    let error = error!(BadEnvironment, "this line is not `setting = value`");
    match text.starts_with('\u{feff}') {
        true => error
            .hint("the file starts with a byte-order mark, which Puppet refuses: save it without"),
        false => error,
    }
}
