//! Definitions as Markdown. Code, names and values stay text, whatever they hold.

use bunraku_check::index::{Definition, Kind, Origin, Parameter};

/// A run of backticks that is longer than any in `text`, and at least `least` long.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

pub fn block(code: &str) -> String {
    let fence = fence(code, 3);
    format!("{fence}puppet\n{code}\n{fence}")
}

pub fn inline(text: &str) -> String {
    let (fence, text) = (fence(text, 1), text.replace(['\r', '\n'], " "));
    let blank = if text.contains('`') { " " } else { "" };
    format!("{fence}{blank}{text}{blank}{fence}")
}

/// Documentation, which is Markdown by custom, with its examples as code. It loads no image.
pub fn prose(doc: &str) -> String {
    let (mut out, mut lines) = (Vec::new(), doc.lines().peekable());
    while let Some(line) = lines.next() {
        if let Some(title) = line.strip_prefix("@example") {
            let code =
                std::iter::from_fn(|| lines.next_if(|it| it.is_empty() || it.starts_with(' ')));
            let code: Vec<_> = code.map(|line| line.strip_prefix("  ").unwrap_or(line)).collect();
            out.push(format!(
                "\nExample:{}\n{}",
                title.replace("![", "!\\["),
                block(code.join("\n").trim_end())
            ));
        } else {
            let paragraph = if line.starts_with('@') { "\n" } else { "" };
            out.push(format!(
                "{paragraph}{}",
                line.replace("![", "!\\[").replace("<img", "\\<img")
            ));
        }
    }
    out.join("\n")
}

/// The first line of a definition, or each signature of a function.
pub fn heading(definition: &Definition) -> String {
    let Definition { name, signatures, .. } = definition;
    match definition.kind {
        Kind::Function => signatures.join("\n"),
        Kind::DataType => {
            signatures.iter().fold(format!("type {name}"), |it, value| format!("{it} = {value}"))
        }
        Kind::Class => definition
            .parent
            .iter()
            .fold(format!("class {name}"), |it, parent| format!("{it} inherits {parent}")),
        Kind::ResourceType if definition.origin == Origin::Puppet => format!("define {name}"),
        Kind::ResourceType => format!("{name} {{ }}"),
        Kind::Node => format!("node {name}"),
        Kind::Plan => format!("plan {name}"),
        _ => name.to_string(),
    }
}

/// A parameter as its definition has it, or an attribute with its words.
pub fn parameter(owner: &Definition, parameter: &Parameter) -> String {
    let Parameter { name, data_type, default, choices, .. } = parameter;
    let data_type = data_type.as_ref().map_or(String::new(), |it| format!("{it} "));
    match default {
        _ if !choices.is_empty() => format!("{name} => {}", choices.join(" | ")),
        _ if owner.origin != Origin::Puppet => format!("{data_type}{name}"),
        Some(default) => format!("{data_type}${name} = {default}"),
        None => format!("{data_type}${name}"),
    }
}

/// Parts that are not empty, as paragraphs.
pub fn paragraphs(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.trim().is_empty()).collect::<Vec<_>>().join("\n\n")
}
