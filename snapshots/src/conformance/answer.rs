//! An answer as lines that a reviewer can read. Puppet's and bunraku's both pass through here.

use std::collections::BTreeSet;

use serde_json::Value as Json;

/// The lines that every catalog has, and so none shows.
const IN_EVERY_CATALOG: [&str; 7] = [
    r#"Stage[main] compilable_type {stage} name => "main""#,
    "Class[Settings] unknown {class settings}",
    r#"Class[main] unknown {class} name => "main""#,
    "Stage[main] contains Class[Settings]",
    "Stage[main] contains Class[main]",
    "classes {settings}",
    "tags {settings}",
];

/// The lines for an answer in the form of `puppet/oracle`.
pub fn lines(answer: &Json) -> Vec<String> {
    if answer["error"].is_object() {
        return refusal(&answer["error"]);
    } else if let Some(verdict) = answer.get("agent") {
        return super::agent::lines(verdict);
    }
    let mut lines = vec!["accepts".to_owned()];
    lines.extend(answer.get("ast").map(|tree| format!("tree {}", s_expression(tree))));
    lines.extend(items(&answer["notices"]).map(|notice| format!("notice {notice}")));
    if let Some(catalog) = answer.get("catalog") {
        lines.extend(whole_catalog(catalog));
    }
    let mut leaves: Vec<_> = items(&answer["resources"]).collect();
    leaves.sort_by_key(|leaf| reference(leaf));
    for leaf in leaves {
        lines.push(format!("leaf {}{}", reference(leaf), parameters(leaf)));
        let tags = sorted(&leaf["tags"]).into_iter();
        lines.extend(tags.map(|tag| format!("has the tag {tag} on {}", reference(leaf))));
    }
    let classes: BTreeSet<_> = items(&answer["classes"]).map(text).collect();
    lines.extend(classes.iter().map(|class| format!("has the class {class}")));
    lines.iter().flat_map(|line| line.split('\n')).map(String::from).collect()
}

fn refusal(error: &Json) -> Vec<String> {
    let mut lines = vec!["refuses".to_owned()];
    lines.extend(error["code"].as_str().map(|code| format!("code {code}")));
    lines.extend(error.get("text").map(|text| format!("text {text}")));
    let message = text(&error["message"]);
    let mut places = Vec::new();
    match (error["file"].as_str(), error["line"].as_u64()) {
        (Some(file), Some(line)) => {
            places.push(format!("at {file}:{line}"));
            // For a fault inside a define, Puppet names both the fault and the declaration.
            places.extend(places_in(&message));
        }
        (None, Some(line)) => places.push(format!("at line {line}")),
        _ => {}
    }
    places.dedup();
    lines.append(&mut places);
    lines.push(format!("# {message}"));
    lines
}

/// A line for each place that a message of Puppet names.
pub(super) fn places_in(message: &str) -> impl Iterator<Item = String> {
    message.split("(file: ").skip(1).filter_map(|place| {
        let (file, rest) = place.split([')', '(']).next()?.split_once(", line: ")?;
        Some(format!("at {file}:{}", rest.split(',').next()?))
    })
}

fn whole_catalog(catalog: &Json) -> Vec<String> {
    let mut lines: Vec<_> = items(&catalog["resources"]).map(resource).collect();
    let edge =
        |edge: &Json| format!("{} contains {}", text(&edge["source"]), text(&edge["target"]));
    let mut edges: Vec<_> = items(&catalog["edges"]).map(edge).collect();
    edges.sort();
    lines.append(&mut edges);
    lines.extend(["classes", "tags"].map(|key| format!("{key} {}", set(&catalog[key]))));
    let missing = IN_EVERY_CATALOG.iter().filter(|usual| !lines.iter().any(|line| line == *usual));
    let missing: Vec<_> = missing.take_while(|usual| usual.contains('[')).collect();
    lines.retain(|line| !IN_EVERY_CATALOG.contains(&line.as_str()));
    lines.extend(missing.iter().map(|usual| format!("lacks {usual}")));
    lines
}

fn resource(resource: &Json) -> String {
    let mut line = format!("{} {}", reference(resource), text(&resource["kind"]));
    if resource["exported"] == true {
        line += " exported";
    }
    if resource.get("file").or(resource.get("line")).is_some() {
        line += &format!(" {}:{}", text(&resource["file"]), resource["line"]);
    }
    line += &format!(" {}", set(&resource["tags"]));
    if let Some(names) = resource.get("sensitive_parameters") {
        line += &format!(" sensitive {}", set(names));
    }
    line + &parameters(resource)
}

/// A single parameter stays on the resource's line.
fn parameters(resource: &Json) -> String {
    let mut parameters = resource["parameters"].clone();
    parameters.sort_all_objects();
    let parameters = parameters.as_object().cloned().unwrap_or_default();
    let before = if parameters.len() == 1 { " " } else { "\n  " };
    parameters.iter().map(|(name, value)| format!("{before}{name} => {value}")).collect()
}

/// A tree from the JSON of `puppet parser dump`.
fn s_expression(tree: &Json) -> String {
    let all = |parts: &Json| items(parts).map(s_expression).collect::<Vec<_>>().join(" ");
    match tree {
        Json::Array(_) => format!("[{}]", all(tree)),
        Json::Object(_) if tree.get("^").is_some() => {
            format!("({})", all(&tree["^"]).replacen('"', "", 2))
        }
        Json::Object(_) => format!("{{{}}}", all(&tree["#"])),
        simple => simple.to_string(),
    }
}

pub(super) fn items(list: &Json) -> impl Iterator<Item = &Json> {
    list.as_array().into_iter().flatten()
}

pub(super) fn reference(resource: &Json) -> String {
    format!("{}[{}]", text(&resource["type"]), text(&resource["title"]))
}

/// A string without its quotes. Control characters keep their escapes.
pub(super) fn text(string: &Json) -> String {
    let escape = |c: char| if c.is_control() { c.escape_debug().to_string() } else { c.into() };
    string.as_str().unwrap_or_default().chars().map(escape).collect()
}

fn sorted(strings: &Json) -> Vec<String> {
    let mut strings: Vec<_> = items(strings).map(text).collect();
    strings.sort();
    strings
}

pub(super) fn set(strings: &Json) -> String {
    format!("{{{}}}", sorted(strings).join(" "))
}
