//! A report as one page that needs no other file.

use std::collections::BTreeSet;

use bunraku_project::messages::count;

use super::outline::{Entry, Style};
use crate::Report;

pub(super) fn render(report: &Report) -> String {
    let entries = report.entries(true);
    let types: BTreeSet<_> = entries.iter().map(|entry| entry.type_name).collect();
    let types = types.into_iter().filter(|name| !name.is_empty());
    let options: String = types.map(|name| format!("<option>{}</option>", escape(name))).collect();
    let mut sections = String::new();
    for section in entries.chunk_by(|a, b| a.section == b.section) {
        sections += &format!("<section>\n<h2>{}</h2>\n", section[0].section);
        sections.extend(section.iter().map(article));
        sections += "</section>\n";
    }
    format!(
        include_str!("page.html"),
        style = include_str!("page.css"),
        script = include_str!("page.js"),
        from = escape(&report.sides[0]),
        to = escape(&report.sides[1]),
        headline = report.headline(),
        caveat = report.caveat().unwrap_or_default(),
        options = options,
        sections = sections,
    )
}

fn article(entry: &Entry) -> String {
    let line = |(style, text): &(Style, String)| {
        format!("<span class=\"{}\">{}\n</span>", class(*style), escape(text))
    };
    let lines: String = entry.lines.iter().map(line).collect();
    format!(
        "<article class=\"{}\" data-type=\"{}\">\n\
         <h3><code>{}</code> {} <small>{}</small></h3>\n\
         <details><summary>{}</summary><p class=\"nodes\">{}</p></details>\n\
         <pre>{lines}</pre>\n</article>\n",
        class(entry.style),
        escape(entry.type_name),
        escape(&entry.subject),
        escape(&entry.predicate),
        escape(entry.place.as_deref().unwrap_or_default()),
        count(entry.nodes.len(), "node"),
        escape(&entry.nodes.join(" ")),
    )
}

fn class(style: Style) -> &'static str {
    match style {
        Style::Plain => "plain",
        Style::Faint => "faint",
        Style::Added => "added",
        Style::Removed => "removed",
        Style::Changed => "changed",
    }
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
