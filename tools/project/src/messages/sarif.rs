//! Messages as SARIF 2.1.0, which code-scanning services read.

use std::sync::Arc;

use bunraku_model::{Diagnostic, DiagnosticCode, Level, Place};
use indexmap::IndexSet;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value as Json, json};

use super::machine::{full_text, in_checkout};

/// What the path of a URI cannot hold.
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// A log in the making. Unlike the other forms, it is one document for a whole run.
#[derive(Default)]
pub struct Sarif {
    codes: IndexSet<DiagnosticCode>,
    results: Vec<Json>,
    /// The messages about no file.
    notifications: Vec<Json>,
}

impl Sarif {
    /// Adds a message, with the nodes that got it.
    pub fn add(&mut self, diagnostic: &Diagnostic, nodes: &[Arc<str>]) {
        let level = match diagnostic.level {
            Level::Error => "error",
            Level::Debug | Level::Info | Level::Notice => "note",
            _ => "warning",
        };
        let (code, text) = (diagnostic.code.as_str(), full_text(diagnostic, nodes));
        match diagnostic.place.as_ref().and_then(location) {
            Some(location) => self.results.push(json!({
                "ruleId": code,
                "ruleIndex": self.codes.insert_full(diagnostic.code).0,
                "level": level,
                "message": { "text": text },
                "locations": [location],
            })),
            None => self.notifications.push(json!({
                "descriptor": { "id": code },
                "level": level,
                "message": { "text": text },
            })),
        }
    }

    /// The document. `explain` may know what a code means, in Markdown.
    pub fn finish(self, explain: impl Fn(DiagnosticCode) -> Option<&'static str>) -> String {
        let rule = |code: &DiagnosticCode| match explain(*code) {
            Some(text) => json!({
                "id": code.as_str(),
                "fullDescription": { "text": text },
                "help": { "text": text, "markdown": text },
            }),
            None => json!({ "id": code.as_str() }),
        };
        let rules: Vec<_> = self.codes.iter().map(rule).collect();
        let is_whole = self.notifications.iter().all(|message| message["level"] != "error");
        let version = env!("CARGO_PKG_VERSION");
        let mut log = json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{
                "tool": {
                    "driver": { "name": "bunraku", "version": version, "rules": rules },
                },
                "invocations": [{
                    "executionSuccessful": is_whole,
                    "toolExecutionNotifications": self.notifications,
                }],
                "columnKind": "unicodeCodePoints",
            }],
        });
        log["runs"][0]["results"] = Json::Array(self.results);
        format!("{log}\n")
    }
}

fn location(place: &Place) -> Option<Json> {
    let (source, end) = (&place.source, place.span.end.max(place.span.start));
    let path = in_checkout(source.path()?);
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    Some(json!({ "physicalLocation": {
        "artifactLocation": { "uri": format!("{scheme}{}", utf8_percent_encode(&path, ESCAPED)) },
        "region": {
            "startLine": place.line(),
            "startColumn": place.column(),
            "endLine": source.line(end),
            "endColumn": source.column(end),
        },
    }}))
}
