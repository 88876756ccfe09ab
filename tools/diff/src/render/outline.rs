//! The words and lines of a report, which the formats for people only dress.

use std::sync::Arc;

use bunraku_model::Value;
use bunraku_project::fleet::Group;
use bunraku_project::messages::count;
use bunraku_project::values::from_plain;

use crate::{Action, Attribute, Change, Detail, Failure, Hunk, Mark, Report, Verdict, diff_lines};

/// An array or hash that is longer than this on one line is compared line by line.
const LONGEST_INLINE_VALUE: usize = 80;
/// How many variants of one resource's change a short report shows.
const MOST_VARIANTS: usize = 3;

/// One group of nodes, and what happens to them.
pub struct Entry<'a> {
    pub section: &'static str,
    pub style: Style,
    /// The resource or error code.
    pub subject: String,
    /// What happens to it, such as "added" or the attributes that change.
    pub predicate: String,
    /// The resource's type, to filter by.
    pub type_name: &'a str,
    pub place: Option<String>,
    pub nodes: &'a [Arc<str>],
    pub lines: Vec<(Style, String)>,
    /// What a short report leaves out after this entry.
    pub omission: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Plain,
    Faint,
    Added,
    Removed,
    Changed,
}

impl Report {
    /// The result in one sentence.
    pub(super) fn headline(&self) -> String {
        // A node whose agent refuses its catalog can have several faults, and changes too.
        let nodes_with = |verdict| {
            let groups = self.failures.iter().filter(move |group| group.item.verdict == verdict);
            groups.flat_map(|group| &group.nodes).collect::<rustc_hash::FxHashSet<_>>()
        };
        let (failing, refused) =
            (|verdict| nodes_with(verdict).len(), nodes_with(Verdict::StartsFailing));
        let mut parts = vec![
            (failing(Verdict::StartsFailing), "newly failing"),
            (failing(Verdict::StopsFailing), "no longer failing"),
            (failing(Verdict::KeepsFailing), "failing on both sides"),
            (self.changed_nodes.iter().filter(|node| !refused.contains(node)).count(), "changed"),
        ];
        parts.push((
            self.nodes - parts.iter().map(|(number, _)| number).sum::<usize>(),
            "unchanged",
        ));
        let parts = parts.iter().filter(|(number, _)| *number > 0);
        let parts: Vec<_> = parts.map(|(number, state)| format!("{number} {state}")).collect();
        format!("{}: {}", count(self.nodes, "node"), parts.join(", "))
    }

    pub(super) fn caveat(&self) -> Option<String> {
        let sources = self.not_compared.len();
        (sources > 0).then(|| {
            format!("The content of {} was not compared.", count(sources, "puppet:// source"))
        })
    }

    /// The entries in order. Unless `is_whole`, a resource that changes in many ways shows a few.
    pub(super) fn entries(&self, is_whole: bool) -> Vec<Entry<'_>> {
        let mut entries: Vec<_> = self.failures.iter().map(|group| self.failure(group)).collect();
        let same_resource = |a: &Group<Change>, b: &Group<Change>| {
            (&a.item.type_name, &a.item.title) == (&b.item.type_name, &b.item.title)
        };
        for variants in self.changes.chunk_by(same_resource) {
            let shown = if is_whole { variants.len() } else { variants.len().min(MOST_VARIANTS) };
            let (shown, rest) = variants.split_at(shown);
            entries.extend(shown.iter().map(|group| self.change(group)));
            if let Some(last) = entries.last_mut().filter(|_| !rest.is_empty()) {
                let nodes = count(rest.iter().map(|group| group.nodes.len()).sum(), "more node");
                last.omission =
                    Some(format!("It differs on {nodes}, in {}.", count(rest.len(), "other way")));
            }
        }
        entries
    }

    fn place(&self, place: &Option<(Arc<str>, u32)>) -> Option<String> {
        place.as_ref().map(|(file, line)| one_line(&format!("{}:{line}", self.file(file))))
    }

    fn failure<'a>(&self, Group { item, nodes }: &'a Group<Failure>) -> Entry<'a> {
        let (section, style) = match item.verdict {
            Verdict::StartsFailing => ("Nodes that start failing", Style::Removed),
            Verdict::StopsFailing => ("Nodes that stop failing", Style::Added),
            Verdict::KeepsFailing => ("Nodes that fail on both sides", Style::Changed),
        };
        let hints = item.hints.iter().map(|hint| (Style::Faint, format!("hint: {hint}")));
        let mut lines = Vec::new();
        for (style, text) in [(Style::Plain, item.message.clone())].into_iter().chain(hints) {
            lines.extend(text.lines().map(|line| (style, format!(" {}", one_line(line)))));
        }
        let (subject, place) = (format!("error[{}]", item.code), self.place(&item.place));
        Entry { subject, place, lines, ..Entry::new(section, style, nodes) }
    }

    fn change<'a>(&self, Group { item, nodes }: &'a Group<Change>) -> Entry<'a> {
        let mut names: Vec<_> = item.attributes.iter().map(|attribute| &*attribute.name).collect();
        names.dedup();
        let (style, predicate) = match item.action {
            Action::Added => (Style::Added, "added".to_owned()),
            Action::Removed => (Style::Removed, "removed".to_owned()),
            Action::Changed => (Style::Changed, one_line(&names.join(", "))),
        };
        let lines =
            item.attributes.iter().flat_map(|attribute| attribute_lines(attribute, item.action));
        Entry {
            subject: one_line(&item.reference()),
            predicate,
            type_name: &item.type_name,
            place: self.place(&item.declared),
            lines: lines.map(|(style, line)| (style, one_line(&line))).collect(),
            ..Entry::new("Changes", style, nodes)
        }
    }
}

impl<'a> Entry<'a> {
    fn new(section: &'static str, style: Style, nodes: &'a [Arc<str>]) -> Entry<'a> {
        let (subject, predicate, type_name, place, lines, omission) = Default::default();
        Entry { section, style, subject, predicate, type_name, place, nodes, lines, omission }
    }

    /// Keeps the first lines, and says how many more there were.
    pub fn cut_to(&mut self, most: usize) {
        if self.lines.len() > most + 1 {
            let rest = self.lines.split_off(most).len();
            self.lines.push((Style::Faint, format!(" ... {}", count(rest, "more line"))));
        }
    }
}

fn attribute_lines(attribute: &Attribute, action: Action) -> Vec<(Style, String)> {
    let name = match &attribute.served {
        Some(url) => format!("{}: {url}", attribute.name),
        None => attribute.name.clone(),
    };
    let hidden = |kind: &str| {
        vec![match action {
            Action::Added => (Style::Added, format!("+{name} => [{kind}]")),
            Action::Removed => (Style::Removed, format!("-{name} => [{kind}]")),
            Action::Changed => (Style::Changed, format!("!{name} => [{kind}] changed")),
        }]
    };
    match &attribute.detail {
        Detail::Sensitive => hidden("sensitive"),
        Detail::Binary => hidden("binary"),
        Detail::Lines(hunks) => hunk_lines(&name, hunks),
        Detail::Values(before, after) => {
            let sides = [before, after].map(|side| side.as_ref().map(from_plain));
            let inline = sides.each_ref().map(|side| side.as_ref().map(|json| json.to_string()));
            let is_structured =
                |side: &Option<Value>| matches!(side, Some(Value::Array(_) | Value::Hash(_)));
            if [before, after].into_iter().all(is_structured)
                && inline.iter().flatten().any(|text| text.len() > LONGEST_INLINE_VALUE)
            {
                let [old, new] = sides.map(|side| format!("{:#}\n", side.unwrap_or_default()));
                return hunk_lines(&name, &diff_lines([&old, &new], str::to_owned));
            }
            let lines = inline.into_iter().zip([(Style::Removed, '-'), (Style::Added, '+')]);
            lines
                .filter_map(|(text, (style, sign))| {
                    Some((style, format!("{sign}{name} => {}", text?)))
                })
                .collect()
        }
    }
}

fn hunk_lines(name: &str, hunks: &[Hunk]) -> Vec<(Style, String)> {
    let mut lines = Vec::new();
    for hunk in hunks {
        lines.push((Style::Faint, format!("@@ {name}, line {} @@", hunk.starts[1])));
        lines.extend(hunk.lines.iter().map(|(mark, line)| {
            let style = match mark {
                Mark::Same => Style::Plain,
                Mark::Removed => Style::Removed,
                Mark::Added => Style::Added,
                Mark::Note => Style::Faint,
            };
            (style, format!("{}{line}", mark.sign()))
        }));
    }
    lines
}

/// Text with its control characters made visible, so that it cannot break out of its line.
pub fn one_line(text: &str) -> String {
    let picture = |char: char| match char {
        '\t' => char,
        '\0'..' ' => {
            char::from_u32(0x2400 + u32::from(char)).unwrap_or(char::REPLACEMENT_CHARACTER)
        }
        _ if char.is_control() => char::REPLACEMENT_CHARACTER,
        _ => char,
    };
    text.chars().map(picture).collect()
}
