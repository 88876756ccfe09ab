//! The words and lines of a report, which the formats for people only dress.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bunraku_project::messages::{count, some_of};

use super::details::{Line, Style, attribute_lines, one_line};
use crate::{Action, Change, Failure, Group, NodeState, Ordering, Report, Verdict};

/// How many variants of one resource's change a short report shows.
const MOST_VARIANTS: usize = 3;

pub(super) struct Section<'a> {
    /// Its name in a link.
    pub(super) id: &'static str,
    pub(super) title: &'static str,
    /// Whether a reader sees its details only on request.
    pub(super) is_folded: bool,
    pub(super) entries: Vec<Entry<'a>>,
}

/// One group of nodes, and what happens to them. All its text is fit for one line.
pub(super) struct Entry<'a> {
    pub(super) style: Style,
    /// The resource, the error code, or the like.
    pub(super) subject: String,
    /// What happens to it, such as "added" or the attributes that change.
    pub(super) predicate: String,
    /// The change, to filter by.
    pub(super) change: Option<&'a Change>,
    pub(super) place: Option<String>,
    /// There are none if it is about the whole run.
    pub(super) nodes: &'a [Arc<str>],
    /// The node whose context lines it has, if the others' differ.
    pub(super) sample: Option<&'a str>,
    pub(super) lines: Vec<Line>,
    /// What a short report leaves out after this entry.
    pub(super) omission: Option<String>,
}

impl NodeState {
    pub(super) fn words(self) -> &'static str {
        match self {
            NodeState::Failed(Verdict::StartsFailing) => "newly failing",
            NodeState::Failed(Verdict::NeedsWork) => "not ready for the upgrade",
            NodeState::Failed(Verdict::StopsFailing) => "no longer failing",
            NodeState::Failed(Verdict::KeepsFailing) => "failing as before",
            NodeState::Changed => "changed",
            NodeState::OtherPlugins => "changed in plug-ins only",
            NodeState::Unchanged => "unchanged",
        }
    }
}

impl Report {
    /// The result in one line, which starts with how many nodes break.
    pub fn headline(&self) -> String {
        let mut numbers = BTreeMap::from([(NodeState::Failed(Verdict::StartsFailing), 0)]);
        self.node_states().into_values().for_each(|state| *numbers.entry(state).or_default() += 1);
        let mut numbers = Vec::from_iter(numbers);
        numbers.sort_by_key(|(state, _)| *state == NodeState::Failed(Verdict::KeepsFailing));
        let parts: Vec<_> =
            numbers.iter().map(|(it, number)| format!("{number} {}", it.words())).collect();
        format!("{} ({})", parts.join(", "), count(self.node_count, "node"))
    }

    /// What qualifies the headline, in sentences.
    pub(super) fn caveats(&self) -> Vec<String> {
        let mut caveats =
            Vec::from_iter(self.shard.as_ref().map(|it| format!("This is shard {it}.")));
        caveats.extend(self.notes.iter().cloned());
        for (rule, dropped) in &self.ignored {
            caveats.push(format!("The ignore rule {rule} dropped {}.", count(*dropped, "change")));
        }
        let parts = [
            (self.unread.len(), "changed file", " that no node read"),
            (self.not_compared.len(), "puppet:// source", ""),
            (self.gaps.len(), "other thing", ""),
        ];
        let parts = parts.iter().filter(|(number, ..)| *number > 0);
        let parts: Vec<_> = parts.map(|(number, noun, rest)| count(*number, noun) + rest).collect();
        caveats.extend((!parts.is_empty()).then(|| format!("Not compared: {}.", parts.join(", "))));
        caveats.iter().map(|caveat| one_line(caveat)).collect()
    }

    /// The sections that have entries. Unless `is_whole`, a resource that changes in many ways
    /// shows a few.
    pub(super) fn sections(&self, is_whole: bool) -> Vec<Section<'_>> {
        let failures = |verdict| {
            self.failures
                .iter()
                .filter(|group| group.item.verdict == verdict)
                .map(failure)
                .collect()
        };
        let (applied, inert) =
            self.changes.split_at(self.changes.partition_point(|it| !it.item.inert));
        let section = |id, title, is_folded, entries| Section { id, title, is_folded, entries };
        let mut sections = vec![
            section("failing", "Newly failing", false, failures(Verdict::StartsFailing)),
            section("work", "To change before the upgrade", false, failures(Verdict::NeedsWork)),
            section("repaired", "No longer failing", false, failures(Verdict::StopsFailing)),
            section("changes", "Changes", false, changes(applied, is_whole)),
            section(
                "ordering",
                "Order and refreshes",
                false,
                self.ordering.iter().map(ordering).collect(),
            ),
            section("plugins", "Plug-ins", false, Vec::from_iter(self.plugin_entry())),
            section(
                "inert",
                "Classes and defines alone",
                !applied.is_empty(),
                changes(inert, is_whole),
            ),
            section("unknown", "Not compared", false, self.gap_entries()),
            section("old", "Failing as before", true, failures(Verdict::KeepsFailing)),
        ];
        sections.retain(|section| !section.entries.is_empty());
        for entry in sections.iter_mut().flat_map(|section| &mut section.entries) {
            let lines = entry.lines.iter_mut().map(|(_, line)| line);
            let texts =
                lines.chain([&mut entry.subject, &mut entry.predicate]).chain(&mut entry.place);
            texts.for_each(|text| *text = one_line(text));
        }
        sections
    }

    fn plugin_entry(&self) -> Option<Entry<'_>> {
        let lines = self.plugins.iter().map(|plugin| {
            let (style, sign) = Style::of(plugin.action);
            (style, format!("{sign}{}", plugin.file))
        });
        let subject = count(self.plugins.len(), "file");
        let entry =
            Entry::new(Style::Changed, subject, "that every agent downloads", lines.collect());
        (!self.plugins.is_empty()).then_some(Entry { nodes: &self.nodes, ..entry })
    }

    fn gap_entries(&self) -> Vec<Entry<'_>> {
        let entry = |items: &BTreeSet<String>, noun, predicate| {
            let lines = items.iter().map(|item| (Style::Plain, format!(" {item}"))).collect();
            (!items.is_empty())
                .then(|| Entry::new(Style::Faint, count(items.len(), noun), predicate, lines))
        };
        let entries = [
            entry(&self.unread, "changed file", "that no node read"),
            entry(&self.not_compared, "puppet:// source", "whose content is not at hand"),
            entry(&self.gaps, "other thing", ""),
        ];
        entries.into_iter().flatten().collect()
    }
}

impl<'a> Entry<'a> {
    fn new(style: Style, subject: String, predicate: &str, lines: Vec<Line>) -> Entry<'a> {
        let (predicate, (change, place, nodes, sample, omission)) =
            (predicate.to_owned(), Default::default());
        Entry { style, subject, predicate, change, place, nodes, sample, lines, omission }
    }

    fn of<T>(self, group: &'a Group<T>, file: Option<&String>, line: Option<u32>) -> Entry<'a> {
        let has_context = self.lines.iter().any(|(style, _)| *style == Style::Context);
        Entry {
            place: file.zip(line).map(|(file, line)| format!("{file}:{line}")),
            nodes: &group.nodes,
            sample: group.sample.as_deref().filter(|_| has_context),
            ..self
        }
    }

    /// Whose the context lines are, unless they are every node's.
    pub(super) fn sample_note(&self) -> Option<String> {
        self.sample.map(|node| format!("unmarked lines as on {}", one_line(node)))
    }

    /// Keeps the first lines, and says how many more there were. Tells whether there were any.
    pub(super) fn cut_to(&mut self, most: usize) -> bool {
        let is_long = self.lines.len() > most + 1;
        if is_long {
            let rest = self.lines.split_off(most).len();
            self.lines.push((Style::Faint, format!(" ... {}", count(rest, "more line"))));
        }
        is_long
    }
}

fn failure(group @ Group { item, .. }: &Group<Failure>) -> Entry<'_> {
    let style = match item.verdict {
        Verdict::StartsFailing | Verdict::NeedsWork => Style::Removed,
        Verdict::StopsFailing => Style::Added,
        Verdict::KeepsFailing => Style::Faint,
    };
    // The mark keeps the code's own text from starting a line of a log.
    let mut lines: Vec<_> =
        item.message.lines().map(|it| (Style::Plain, format!("> {it}"))).collect();
    for hint in &item.hints {
        lines.extend(hint.lines().map(|line| (Style::Context, format!(" hint: {line}"))));
    }
    Entry::new(style, format!("error[{}]", item.code), "", lines).of(
        group,
        item.file.as_ref(),
        item.line,
    )
}

fn changes(groups: &[Group<Change>], is_whole: bool) -> Vec<Entry<'_>> {
    let mut entries = Vec::new();
    for variants in groups.chunk_by(|a, b| a.item.resource == b.item.resource) {
        let shown = if is_whole { variants.len() } else { variants.len().min(MOST_VARIANTS) };
        let (shown, rest) = variants.split_at(shown);
        entries.extend(shown.iter().map(change));
        if let Some(last) = entries.last_mut().filter(|_| !rest.is_empty()) {
            let nodes = count(rest.iter().map(|group| group.nodes.len()).sum(), "more node");
            last.omission =
                Some(format!("It differs on {nodes}, in {}.", count(rest.len(), "other way")));
        }
    }
    entries
}

fn change(group @ Group { item, .. }: &Group<Change>) -> Entry<'_> {
    let mut names: Vec<_> = item.attributes.iter().map(|attribute| &*attribute.name).collect();
    names.dedup();
    let predicate = match item.action {
        Action::Changed => names.join(", "),
        action => action.as_str().to_owned(),
    };
    let own = item.attributes.iter().flat_map(|attribute| attribute_lines(attribute, item.action));
    let around = (!item.with.is_empty())
        .then(|| (Style::Context, format!("# with {}", item.with.join("; "))));
    let entry = Entry::new(
        Style::of(item.action).0,
        item.resource.clone(),
        &predicate,
        own.chain(around).collect(),
    );
    Entry { change: Some(item), ..entry.of(group, item.file.as_ref(), item.line) }
}

fn ordering(group @ Group { item, .. }: &Group<Ordering>) -> Entry<'_> {
    let resources: Vec<_> = item.resources.iter().map(|it| Arc::from(&**it)).collect();
    let mut lines = vec![(Style::Context, format!(" {}", some_of(&resources)))];
    lines.extend(item.refreshes.iter().map(|effect| (Style::Changed, format!("!  {effect}"))));
    lines.extend(item.order.iter().map(|effect| (Style::Context, format!("   {effect}"))));
    Entry::new(Style::Changed, item.cause.clone(), "", lines).of(group, None, None)
}
