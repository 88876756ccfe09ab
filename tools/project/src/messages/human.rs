//! Messages for people: the source line, labels, the way there, and hints.

use std::io::Write;
use std::ops::Range;
use std::sync::Arc;

use bunraku_model::{Diagnostic, Level, Place, Source};
use codespan_reporting::diagnostic::{self as drawn, LabelStyle, Severity};
use codespan_reporting::files::{Error, Files, SimpleFile};
use codespan_reporting::term::termcolor::Buffer;
use codespan_reporting::term::{self, Config};

use super::{count, printable, some_of, without_commands};
use crate::files;

/// A longer line, such as that of a minified JSON file, is named but not shown.
const LONGEST_LINE: usize = 1000;
/// How many steps are shown from each end of a long trace.
const TRACE_END: usize = 8;

/// A diagnostic for a terminal, with its source lines.
pub fn human(diagnostic: &Diagnostic, nodes: &[Arc<str>], uses_color: bool) -> Vec<u8> {
    without_commands(&String::from_utf8_lossy(&draw(diagnostic, nodes, uses_color))).into_bytes()
}

fn draw(diagnostic: &Diagnostic, nodes: &[Arc<str>], uses_color: bool) -> Vec<u8> {
    let mut out = if uses_color { Buffer::ansi() } else { Buffer::no_color() };
    let message = printable(&diagnostic.message);
    let nodes = (!nodes.is_empty())
        .then(|| printable(&format!("{}: {}", count(nodes.len(), "node"), some_of(nodes))));
    let severity = match diagnostic.level {
        Level::Error => Severity::Error,
        Level::Warning => Severity::Warning,
        logged => {
            let nodes = nodes.map(|nodes| format!(" ({nodes})")).unwrap_or_default();
            return format!("{}: {message}{nodes}\n", logged.as_str()).into_bytes();
        }
    };

    let mut drawing = Drawing::default();
    if let Some(place) = &diagnostic.place {
        drawing.label(LabelStyle::Primary, place, "");
    }
    for label in &diagnostic.labels {
        drawing.label(LabelStyle::Secondary, &label.place, &label.message);
    }
    let (files, labels) = drawing.excerpts();
    let mut notes = drawing.notes;
    let hidden = TRACE_END..diagnostic.trace.len().saturating_sub(TRACE_END);
    for (depth, step) in diagnostic.trace.iter().enumerate() {
        if !hidden.contains(&depth) {
            notes.push(format!("{} at {}", step.message, locate(&step.place)));
        } else if depth == hidden.start {
            notes.push(format!("... {}", count(hidden.len(), "more step")));
        }
    }
    notes.extend(diagnostic.hints.iter().map(|hint| format!("hint: {hint}")));
    notes.extend(nodes);

    let drawn = drawn::Diagnostic::new(severity)
        .with_code(diagnostic.code.as_str())
        .with_message(&message)
        .with_labels(labels)
        .with_notes(notes.iter().map(|note| printable(note)).collect());
    if term::emit_to_write_style(&mut out, &Config::default(), &files, &drawn).is_err() {
        let _ = writeln!(out, "{}", printable(&diagnostic.to_string()));
    }
    out.into_inner()
}

#[derive(Default)]
struct Drawing<'a> {
    /// The sources, at the index that is their id in the labels.
    sources: Vec<&'a Arc<Source>>,
    labels: Vec<drawn::Label<usize>>,
    notes: Vec<String>,
}

impl<'a> Drawing<'a> {
    fn label(&mut self, style: LabelStyle, place: &'a Place, message: &str) {
        let (source, text) = (&place.source, place.source.text());
        if source.line_span(place.line()).range().len() > LONGEST_LINE {
            return self.notes.push(format!("{message} at {}", locate(place)).trim().to_owned());
        }
        let known = self.sources.iter().position(|known| Arc::ptr_eq(known, source));
        let file = known.unwrap_or_else(|| {
            self.sources.push(source);
            self.sources.len() - 1
        });
        let [start, end] =
            [place.span.start, place.span.end].map(|at| text.floor_char_boundary(at as usize));
        // The first line of a whole class or resource says enough.
        let first_line = text[start..end.max(start)].lines().next().unwrap_or("");
        let label = drawn::Label::new(style, file, start..start + first_line.len());
        self.labels.push(label.with_message(printable(message)));
    }

    /// The lines that the labels need, and the labels with their places in those lines.
    fn excerpts(&mut self) -> (Excerpts, Vec<drawn::Label<usize>>) {
        let mut labels = std::mem::take(&mut self.labels);
        let excerpts = self.sources.iter().enumerate().map(|(file, source)| {
            let own = labels.iter_mut().filter(|label| label.file_id == file);
            let ranges: Vec<_> = own.map(|label| &mut label.range).collect();
            let first = ranges.iter().map(|range| range.start).min().unwrap_or(0);
            let last = ranges.iter().map(|range| range.end).max().unwrap_or(0);
            let text = source.text();
            let start = text[..first].rfind('\n').map_or(0, |at| at + 1);
            let end = text[last..].find('\n').map_or(text.len(), |at| last + at + 1);
            ranges.into_iter().for_each(|it| *it = it.start - start..it.end - start);
            let lines = SimpleFile::new(printable(name(source)), printable(&text[start..end]));
            (source.line(start as u32) as usize, lines)
        });
        (Excerpts(excerpts.collect()), labels)
    }
}

/// Some lines of each file, with the number of the first. Drawing from whole files would take
/// quadratic time for a file with many messages.
struct Excerpts(Vec<(usize, SimpleFile<String, String>)>);

impl<'a> Files<'a> for Excerpts {
    type FileId = usize;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, file: usize) -> Result<&'a str, Error> {
        Ok(self.0[file].1.name())
    }

    fn source(&'a self, file: usize) -> Result<&'a str, Error> {
        Ok(self.0[file].1.source())
    }

    fn line_index(&'a self, file: usize, byte: usize) -> Result<usize, Error> {
        self.0[file].1.line_index((), byte)
    }

    fn line_number(&'a self, file: usize, line: usize) -> Result<usize, Error> {
        Ok(self.0[file].0 + line)
    }

    fn line_range(&'a self, file: usize, line: usize) -> Result<Range<usize>, Error> {
        self.0[file].1.line_range((), line)
    }
}

fn name(source: &Source) -> &str {
    source.path().map_or("<inline>", |path| files::shorten(path))
}

pub(super) fn locate(place: &Place) -> String {
    format!("{}:{}:{}", name(&place.source), place.line(), place.column())
}
