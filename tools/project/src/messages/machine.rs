//! Messages for programs: JSON lines, and annotations for GitHub Actions.

use std::sync::Arc;

use bunraku_model::{Diagnostic, Level};
use serde::Serialize;

use super::human::locate;
use super::{count, printable, some_of};
use crate::files;

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    diagnostic: &'a Diagnostic,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    nodes: Vec<&'a str>,
}

/// A diagnostic as one line of JSON.
pub fn json(diagnostic: &Diagnostic, nodes: &[Arc<str>]) -> String {
    let line = Line { diagnostic, nodes: nodes.iter().map(|node| &**node).collect() };
    serde_json::to_string(&line).expect("strings and numbers are valid JSON") + "\n"
}

/// A diagnostic as an annotation for GitHub Actions.
pub fn github(diagnostic: &Diagnostic, nodes: &[Arc<str>]) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let command = match diagnostic.level {
        Level::Error => "error",
        Level::Debug | Level::Info | Level::Notice => "notice",
        _ => "warning",
    };
    let mut properties = String::new();
    if let Some(place) = &diagnostic.place
        && let Some(file) = place.source.path()
    {
        let (line, column) = (place.line(), place.column());
        properties = format!("file={},line={line},col={column},", property(&in_checkout(file)));
    }
    let text = data(&full_text(diagnostic, nodes));
    printable(&format!("::{command} {properties}title={}::{text}\n", diagnostic.code))
}

/// A path from the root of the checkout, which is how a CI system names files.
pub(super) fn in_checkout(file: &str) -> String {
    let file = files::absolute(file);
    let checkout = std::env::var("GITHUB_WORKSPACE").ok();
    let below = checkout.and_then(|root| bunraku_eval::host::path::below(&file, &root));
    below.unwrap_or(files::shorten(&file)).to_owned()
}

/// The message, with a line for each further place and hint.
pub(super) fn full_text(diagnostic: &Diagnostic, nodes: &[Arc<str>]) -> String {
    let steps = diagnostic.labels.iter().chain(&diagnostic.trace);
    let mut lines = vec![diagnostic.message.clone()];
    lines.extend(steps.map(|step| format!("{} at {}", step.message, locate(&step.place))));
    lines.extend(diagnostic.hints.iter().map(|hint| format!("hint: {hint}")));
    if !nodes.is_empty() {
        lines.push(format!("{}: {}", count(nodes.len(), "node"), some_of(nodes)));
    }
    lines.join("\n")
}
