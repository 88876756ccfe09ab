//! A report for programs.

use std::sync::Arc;

use bunraku_project::values::from_plain;
use serde_json::{Value as Json, json};

use crate::{Attribute, Detail, Hunk, Report, Verdict};

pub(super) fn render(report: &Report) -> String {
    let names = |nodes: &[Arc<str>]| nodes.iter().map(|node| &**node).collect::<Json>();
    let place = |place: &Option<(Arc<str>, u32)>| {
        place.as_ref().map(|(file, line)| (report.file(file).to_owned(), *line)).unzip()
    };
    let failures = report.failures.iter().map(|group| {
        let (failure, (file, line)) = (&group.item, place(&group.item.place));
        let state = match failure.verdict {
            Verdict::StartsFailing => "starts-failing",
            Verdict::StopsFailing => "stops-failing",
            Verdict::KeepsFailing => "keeps-failing",
        };
        json!({
            "state": state, "code": failure.code.as_str(), "message": failure.message, "file": file,
            "line": line, "hints": failure.hints, "nodes": names(&group.nodes),
        })
    });
    let cycles = (report.cycles.iter())
        .map(|group| json!({ "resources": group.item, "nodes": names(&group.nodes) }));
    let changes = report.changes.iter().map(|group| {
        let (change, (file, line)) = (&group.item, place(&group.item.declared));
        json!({
            "action": change.action.as_str(), "resource": change.reference(),
            "type": change.type_name, "title": change.title, "file": file, "line": line,
            "attributes": change.attributes.iter().map(attribute).collect::<Json>(),
            "nodes": names(&group.nodes),
        })
    });
    let head = json!({
        "from": report.sides[0], "to": report.sides[1], "node_count": report.nodes,
        "changed_nodes": names(&report.changed_nodes), "not_compared": report.not_compared,
    });
    // One group at a time becomes a tree, and takes one line, however many groups there are.
    let head = head.to_string();
    let lists = [list("failures", failures), list("cycles", cycles), list("changes", changes)];
    format!("{},\n{}}}\n", &head[..head.len() - 1], lists.join(",\n"))
}

fn list(key: &str, items: impl Iterator<Item = Json>) -> String {
    let lines: Vec<_> = items.map(|item| format!("\n{item}")).collect();
    format!("\"{key}\":[{}]", lines.join(","))
}

fn attribute(attribute: &Attribute) -> Json {
    let mut json = json!({ "name": attribute.name });
    if let Some(url) = &attribute.served {
        json["served"] = url.as_str().into();
    }
    match &attribute.detail {
        Detail::Values(before, after) => {
            json["before"] = before.as_ref().map(from_plain).into();
            json["after"] = after.as_ref().map(from_plain).into();
        }
        Detail::Lines(hunks) => json["diff"] = hunks.iter().map(unified).collect::<String>().into(),
        Detail::Sensitive => json["sensitive"] = true.into(),
        Detail::Binary => json["binary"] = true.into(),
    }
    json
}

fn unified(hunk: &Hunk) -> String {
    let range = |side: usize, own: char| {
        let is_own = |sign| sign == ' ' || sign == own;
        let length = hunk.lines.iter().filter(|(mark, _)| is_own(mark.sign())).count();
        format!("{own}{},{length}", hunk.starts[side] - usize::from(length == 0))
    };
    let lines = hunk.lines.iter().map(|(mark, line)| format!("{}{line}\n", mark.sign()));
    format!("@@ {} {} @@\n{}", range(0, '-'), range(1, '+'), lines.collect::<String>())
}
