//! A report as one page that needs no other file.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::sync::Arc;

use bunraku_project::messages::{count, some_of};
use rustc_hash::FxHashMap;
use serde_json::json;
use xxhash_rust::xxh3::xxh3_64;

use super::details::{Style, one_line};
use super::outline::{Entry, Section};
use crate::{Change, Report};

pub(super) fn render(report: &Report) -> String {
    let sections = report.sections(true);
    let changes = || sections.iter().flat_map(|it| &it.entries).filter_map(|entry| entry.change);
    let link = |it: &Section| format!("<a href=\"#{}\">{} <b></b></a>\n", it.id, it.title);
    let mut cards = Cards::default();
    let body: String = sections.iter().map(|section| cards.section(section)).collect();
    let caveats = report.caveats().into_iter().map(|it| format!("<li>{}</li>", escape(&it)));
    format!(
        include_str!("page.html"),
        style = include_str!("page.css"),
        script = include_str!("page.js"),
        from = escape(&report.from),
        to = escape(&report.to),
        headline = report.headline(),
        caveats = caveats.collect::<String>(),
        links = sections.iter().map(link).collect::<String>(),
        types = options(changes().map(|change| &*change.type_name)),
        actions = options(changes().map(|change| change.action.as_str())),
        attributes = options(changes().flat_map(attribute_names)),
        sections = body,
        data = cards.data(report),
    )
}

#[derive(Default)]
struct Cards<'a> {
    /// Many cards have the same nodes, so the page holds each set once, under a number.
    sets: FxHashMap<&'a [Arc<str>], usize>,
    /// How many cards have had each id.
    ids: FxHashMap<u32, usize>,
}

impl<'a> Cards<'a> {
    fn section(&mut self, section: &Section<'a>) -> String {
        let Section { id, title, is_folded, entries } = section;
        let cards: String = entries.iter().map(|entry| self.card(entry)).collect();
        let open = if *is_folded { "" } else { " open" };
        format!(
            "<details class=\"section\" id=\"{id}\"{open}><summary><h2>{title}</h2></summary>\n{cards}</details>\n"
        )
    }

    fn card(&mut self, entry: &Entry<'a>) -> String {
        // An id rests on the card's own heading, so that a link outlives another push.
        let number = xxh3_64([&*entry.subject, &entry.predicate].concat().as_bytes()) as u32;
        let twins = self.ids.entry(number).and_modify(|twins| *twins += 1).or_insert(1);
        let id = format!("c{number:08x}-{twins}");
        let mut data = Vec::from_iter(entry.sample.map(|node| ("sample", node.to_owned())));
        if let Some(change) = entry.change {
            data.push(("type", change.type_name.clone()));
            data.push(("action", change.action.as_str().to_owned()));
            data.push(("attribute", Vec::from_iter(attribute_names(change)).join(" ")));
        }
        let mut nodes = String::new();
        if !entry.nodes.is_empty() {
            let next = self.sets.len();
            data.push(("nodes", self.sets.entry(entry.nodes).or_insert(next).to_string()));
            let (number, some) = (count(entry.nodes.len(), "node"), escape(&some_of(entry.nodes)));
            nodes = format!(
                "<details class=\"nodes\"><summary><b>{number}</b> {some}</summary><p></p></details>\n"
            );
        }
        let mut card = format!("<article id=\"{id}\" class=\"{}\"", class(entry.style));
        data.iter()
            .for_each(|(name, value)| _ = write!(card, " data-{name}=\"{}\"", escape(value)));
        let _ = write!(
            card,
            ">\n<h3><code>{}</code> <span>{}</span> <small>{}</small></h3>\
             <a href=\"#{id}\" aria-label=\"Link to this card\">#</a>\n{nodes}<pre>",
            escape(&entry.subject),
            escape(&entry.predicate),
            escape(entry.place.as_deref().unwrap_or_default()),
        );
        for (style, text) in &entry.lines {
            let _ = writeln!(card, "<span class=\"{}\">{}", class(*style), escape(text));
            card += "</span>";
        }
        let sample =
            entry.sample_note().map(|note| format!("<p class=\"sample\">{}</p>", escape(&note)));
        format!("{card}</pre>{}\n</article>\n", sample.unwrap_or_default())
    }

    /// The nodes with their states, and the sets of them, as JSON that cannot end its element.
    fn data(&self, report: &Report) -> String {
        let states = report.node_states();
        let positions: FxHashMap<_, _> = states.keys().copied().zip(0..).collect();
        let sets: BTreeMap<_, Vec<&usize>> = (self.sets.iter())
            .map(|(nodes, number)| {
                (number, nodes.iter().filter_map(|it| positions.get(&**it)).collect())
            })
            .collect();
        let nodes: Vec<_> = states.iter().map(|(node, it)| (one_line(node), it.words())).collect();
        let sets: Vec<_> = sets.into_values().collect();
        super::json::render(&json!({ "nodes": nodes, "sets": sets })).replace('<', "\\u003c")
    }
}

fn attribute_names(change: &Change) -> impl Iterator<Item = &str> {
    change.attributes.iter().map(|attribute| &*attribute.name)
}

fn options<'a>(values: impl Iterator<Item = &'a str>) -> String {
    BTreeSet::from_iter(values)
        .into_iter()
        .map(|it| format!("<option>{}</option>", escape(it)))
        .collect()
}

fn class(style: Style) -> &'static str {
    match style {
        Style::Plain => "plain",
        Style::Context => "context",
        Style::Faint => "faint",
        Style::Added => "added",
        Style::Removed => "removed",
        Style::Changed => "changed",
    }
}

fn escape(text: &str) -> String {
    let text = one_line(text).replace('&', "&amp;").replace("##", "#&#35;");
    text.replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
