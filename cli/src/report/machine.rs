//! Messages for programs: JSON lines, and annotations for GitHub Actions.

use std::sync::Arc;

use bunraku_model::diagnostic::Label;
use bunraku_model::{Diagnostic, Level, Place};
use serde::Serialize;

use super::human::locate;
use super::{count, printable, some_of};
use crate::files;

#[derive(Serialize)]
struct Line<'a> {
    level: &'a str,
    code: &'a str,
    #[serde(flatten)]
    main: Placed<'a>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    labels: Vec<Placed<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    trace: Vec<Placed<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    hints: &'a [String],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    nodes: Vec<&'a str>,
}

#[derive(Serialize)]
struct Placed<'a> {
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    column: Option<u32>,
}

impl<'a> Placed<'a> {
    fn new(message: &'a str, place: Option<&'a Place>) -> Placed<'a> {
        let file = place.and_then(|place| place.source.path()).map(|path| &**path);
        Placed { message, file, line: place.map(Place::line), column: place.map(Place::column) }
    }

    fn all(labels: &'a [Label]) -> Vec<Placed<'a>> {
        labels.iter().map(|label| Placed::new(&label.message, Some(&label.place))).collect()
    }
}

pub(super) fn json(diagnostic: &Diagnostic, nodes: &[Arc<str>]) -> String {
    let line = Line {
        level: diagnostic.level.as_str(),
        code: diagnostic.code,
        main: Placed::new(&diagnostic.message, diagnostic.place.as_ref()),
        labels: Placed::all(&diagnostic.labels),
        trace: Placed::all(&diagnostic.trace),
        hints: &diagnostic.hints,
        nodes: nodes.iter().map(|node| &**node).collect(),
    };
    serde_json::to_string(&line).expect("strings and numbers are valid JSON") + "\n"
}

pub(super) fn github(diagnostic: &Diagnostic, nodes: &[Arc<str>]) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let command = match diagnostic.level {
        Level::Error => "error",
        Level::Debug | Level::Info | Level::Notice => "notice",
        _ => "warning",
    };
    let mut properties = String::new();
    if let Placed { file: Some(file), line: Some(line), column: Some(column), .. } =
        Placed::new("", diagnostic.place.as_ref())
    {
        // Annotations name files from the root of the checkout.
        let file = files::absolute(file);
        let checkout = std::env::var("GITHUB_WORKSPACE").ok();
        let file = checkout
            .and_then(|root| bunraku_eval::host::path::below(&file, &root))
            .unwrap_or(files::shorten(&file));
        properties = format!("file={},line={line},col={column},", property(file));
    }
    let steps = diagnostic.labels.iter().chain(&diagnostic.trace);
    let mut lines = vec![diagnostic.message.clone()];
    lines.extend(steps.map(|step| format!("{} at {}", step.message, locate(&step.place))));
    lines.extend(diagnostic.hints.iter().map(|hint| format!("hint: {hint}")));
    if !nodes.is_empty() {
        lines.push(format!("{}: {}", count(nodes.len(), "node"), some_of(nodes)));
    }
    let text = data(&lines.join("\n"));
    printable(&format!("::{command} {properties}title={}::{text}\n", diagnostic.code))
}
