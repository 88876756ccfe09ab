//! Gathering a report from nodes, or from the reports of shards.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use bunraku_model::{Result, bail, error};
use bunraku_project::files;
use rustc_hash::{FxHashMap, FxHashSet};

use super::groups::{Groups, Keyed, OwnNames};
use super::{Change, Cycle, Detail, Failure, Ordering, Report};

/// What the change does to one node, with its secrets masked.
#[derive(Clone, Default)]
pub(crate) struct NodeFindings {
    pub(crate) names: OwnNames,
    pub(crate) failures: Vec<Keyed<Failure>>,
    pub(crate) cycles: Vec<Keyed<Cycle>>,
    pub(crate) changes: Vec<Keyed<Change>>,
    pub(crate) ordering: Vec<Keyed<Ordering>>,
    /// The rule that dropped it, for each change that one did.
    pub(crate) ignored: Vec<Arc<str>>,
    pub(crate) not_compared: Vec<String>,
    pub(crate) gaps: Vec<String>,
}

/// Gathers a [`Report`]. The order in which nodes are added makes no difference.
#[derive(Default)]
pub(crate) struct ReportBuilder {
    /// All but the groups.
    report: Report,
    names: FxHashMap<Arc<str>, OwnNames>,
    failures: Groups<Failure>,
    cycles: Groups<Cycle>,
    changes: Groups<Change>,
    ordering: Groups<Ordering>,
    lines: FxHashSet<Arc<str>>,
}

impl ReportBuilder {
    pub(crate) fn add(&mut self, node: &str, found: NodeFindings) {
        let (node, report) = (Arc::<str>::from(node), &mut self.report);
        report.nodes.push(node.clone());
        if !found.changes.is_empty() || !found.ordering.is_empty() {
            report.changed_nodes.push(node.clone());
        }
        for rule in found.ignored {
            *report.ignored.entry(rule.to_string()).or_default() += 1;
        }
        report.not_compared.extend(found.not_compared);
        report.gaps.extend(found.gaps);
        found.failures.into_iter().for_each(|it| self.failures.add(&node, it, |_| {}));
        found.cycles.into_iter().for_each(|it| self.cycles.add(&node, it, |_| {}));
        found.ordering.into_iter().for_each(|it| self.ordering.add(&node, it, |_| {}));
        for change in found.changes {
            self.changes.add(&node, change, |change| {
                for attribute in &mut change.attributes {
                    if let Detail::Lines(lines) = &mut attribute.detail {
                        lines.share(&mut self.lines);
                    }
                }
            });
        }
        self.names.insert(node, found.names);
    }

    pub(crate) fn finish(self) -> Report {
        let ReportBuilder { mut report, names, .. } = self;
        for nodes in [&mut report.nodes, &mut report.changed_nodes] {
            nodes.sort_unstable();
            nodes.dedup();
        }
        let mut failures = self.failures.finish(&names);
        failures.sort_by_key(|group| group.item.verdict);
        let mut changes = self.changes.finish(&names);
        let mut reach: FxHashMap<String, usize> = FxHashMap::default();
        for group in &changes {
            *reach.entry(group.item.resource.clone()).or_default() += group.nodes.len();
        }
        changes.sort_by_cached_key(|group| {
            let Change { inert, resource, .. } = &group.item;
            (*inert, Reverse(reach[resource]), resource.clone())
        });
        Report {
            node_count: report.nodes.len(),
            failures,
            cycles: self.cycles.finish(&names),
            changes,
            ordering: self.ordering.finish(&names),
            ..report
        }
    }
}

impl Report {
    /// Reads a report that was written as JSON.
    pub fn read(file: &str) -> Result<Report> {
        let source = files::read_source(file, None)?;
        serde_json::from_str(source.text().trim_start_matches('\u{feff}')).map_err(|cause| {
            error!(BadArgument, "'{file}' is no report of `diff --format json`: {cause}")
        })
    }

    /// One report for the nodes of several. They must be of the same two sides, and if they are
    /// shards, none may be missing.
    pub fn merge(parts: Vec<Report>) -> Result<Report> {
        require_whole(&parts)?;
        let mut builder = ReportBuilder::default();
        for (index, part) in parts.into_iter().enumerate() {
            let report = &mut builder.report;
            (report.from, report.to, report.plugins) = (part.from, part.to, part.plugins);
            report.nodes.extend(part.nodes);
            report.changed_nodes.extend(part.changed_nodes);
            report.notes.extend(part.notes);
            report.not_compared.extend(part.not_compared);
            report.gaps.extend(part.gaps);
            // A file is unread only if it is so in every part.
            report.unread = if index == 0 { part.unread } else { &report.unread & &part.unread };
            for (rule, dropped) in part.ignored {
                let sum = report.ignored.entry(rule).or_default();
                *sum = sum.saturating_add(dropped);
            }
            builder.failures.extend(part.failures);
            builder.cycles.extend(part.cycles);
            builder.changes.extend(part.changes);
            builder.ordering.extend(part.ordering);
        }
        Ok(builder.finish())
    }
}

fn require_whole(parts: &[Report]) -> Result<()> {
    let sides = |part: &Report| format!("from {} to {}", part.from, part.to);
    let is_other =
        |pair: &&[Report]| sides(&pair[0]) != sides(&pair[1]) || pair[0].plugins != pair[1].plugins;
    if let Some([one, other]) = parts.windows(2).find(is_other) {
        bail!(BadArgument, "the reports are of two changes: {}, and {}", sides(one), sides(other));
    }
    let mut seen = FxHashSet::default();
    if let Some(node) = parts.iter().flat_map(|part| &part.nodes).find(|node| !seen.insert(*node)) {
        // What could not be loaded has no name to pick a shard by, so each shard reports it.
        let fails = |part: &Report| part.failures.iter().any(|group| group.nodes.contains(node));
        if !parts.iter().all(fails) {
            bail!(BadArgument, "two of the reports have the node '{node}'");
        }
    }
    let shards: BTreeSet<_> = parts.iter().filter_map(|part| part.shard.as_deref()).collect();
    let counts = shards.iter().filter_map(|shard| shard.split_once('/')?.1.parse::<u64>().ok());
    let mut all = counts.flat_map(|count| (1..=count).map(move |at| format!("{at}/{count}")));
    match all.find(|shard| !shards.contains(&**shard)) {
        Some(missing) => bail!(BadArgument, "the report of shard {missing} is missing"),
        None => Ok(()),
    }
}
