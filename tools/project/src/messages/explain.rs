//! The text of `lookup --explain`.

use bunraku_eval::lookup::{Attempt, Explanation, Presence};

use super::printable;
use crate::files;
use crate::values::to_text;

/// Each level that a lookup tried, and which one won.
pub fn explain(explanations: &[Explanation]) -> String {
    let lines = explanations.iter().flat_map(lines);
    printable(&lines.map(|line| line + "\n").collect::<String>())
}

fn lines(explanation: &Explanation) -> Vec<String> {
    let Explanation { key, merge, merge_from_options, attempts, notes, nested, value } =
        explanation;
    let origin = if *merge_from_options { ", from lookup_options" } else { "" };
    let mut lines = vec![format!("{key} (merge: {merge}{origin})")];
    let same_layer = |a: &Attempt, b: &Attempt| {
        a.layer == b.layer && a.in_default_hierarchy == b.in_default_hierarchy
    };
    for layer in attempts.chunk_by(same_layer) {
        let part = if layer[0].in_default_hierarchy { ", default_hierarchy" } else { "" };
        lines.push(format!("  {}{part}", layer[0].layer));
        for level in layer.chunk_by(|a, b| a.level == b.level) {
            lines.push(format!("    {} ({})", level[0].level, level[0].function));
            lines.extend(level.iter().map(|attempt| attempt_line(attempt, merge)));
        }
    }
    lines.extend(notes.iter().map(|note| format!("  note: {note}")));
    for inner in nested {
        lines.push("  on the way:".to_owned());
        lines.extend(self::lines(inner).into_iter().map(|line| format!("    {line}")));
    }
    let result = value.as_ref().map(|value| format!("result: {}", to_text(value)));
    lines.push(format!("  {}", result.as_deref().unwrap_or("not found")));
    lines
}

fn attempt_line(attempt: &Attempt, merge: &str) -> String {
    let mut place = files::shorten(&attempt.location).to_owned();
    if attempt.declared.contains("%{") {
        place += &format!(" (from {})", attempt.declared);
    }
    let (mark, outcome) = match &attempt.outcome {
        Presence::NoFile => (' ', "no such file".to_owned()),
        Presence::NoKey => (' ', "no such key".to_owned()),
        Presence::Found(value) if merge == "first" => {
            ('*', format!("wins with {}", to_text(value)))
        }
        Presence::Found(value) => ('*', format!("adds {}", to_text(value))),
    };
    format!("    {mark} {place}{}{outcome}", if place.is_empty() { "" } else { ": " })
}
