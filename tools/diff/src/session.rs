//! One pass over a fleet: which compiles each node takes, and the report that they add up to.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use bunraku_eval::node::{Node, read_value};
use bunraku_eval::reads::{Changes, Read, Reads, answer};
use bunraku_eval::threads::catch_panic;
use bunraku_eval::{Outcome, agent};
use bunraku_model::catalog::Catalog;
use bunraku_model::mask::Mask;
use bunraku_model::{Diagnostic, DiagnosticCode, Result};
use bunraku_project::fleet::{Roster, Selection, Tally, Workers};
use bunraku_project::{NodeCompiler, StoredCatalogs, files};
use rustc_hash::FxHashSet;

use crate::catalogs::{NOT_IN_PUPPETDB, fill_in, is_from_puppetdb};
use crate::comparer::{Comparer, Compiled};
use crate::files::{Fetched, Plugins};
use crate::report::{NodeFindings, ReportBuilder};
use crate::rosters::Rosters;
use crate::sides::{Content, ReadFiles, Sides};
use crate::{Diff, Findings, read_catalog};

/// How many resources of the old side's catalogs a watch keeps, so that its memory has a bound.
const MOST_KEPT_RESOURCES: usize = 200_000;

/// What a node has on one side.
pub(crate) struct Made {
    outcome: Outcome<Catalog>,
    verdict: OnceLock<agent::Verdict>,
    is_from_puppetdb: bool,
}

/// What became of one node, and all that this rests on.
#[derive(Clone, Default)]
pub(crate) struct Visit {
    findings: NodeFindings,
    placeholders: Vec<Diagnostic>,
    /// What each side's compile read. One that was skipped would have read what the other did.
    pub(crate) reads: [Reads; 2],
    pub(crate) fetched: Fetched,
    /// Whether it failed before it could read anything, so that any save may repair it.
    pub(crate) is_blind: bool,
    /// Under a watch, the old side, for the next time.
    pub(crate) before: Option<Arc<Made>>,
}

/// The visits so far.
#[derive(Default)]
pub(crate) struct Gathered {
    builder: ReportBuilder,
    placeholders: Tally,
    read: ReadFiles,
    /// The addresses of the served files that are in `read`.
    served: FxHashSet<usize>,
}

impl Gathered {
    pub(crate) fn add(&mut self, node: &str, visit: Visit) {
        self.builder.add(node, visit.findings);
        visit.placeholders.into_iter().for_each(|message| self.placeholders.add(node, message));
        visit.reads.iter().for_each(|reads| self.read.add(reads));
        let served = visit.fetched.served.iter();
        served
            .filter(|it| self.served.insert(Arc::as_ptr(it).addr()))
            .for_each(|it| self.read.add_served(it));
    }
}

pub(crate) struct Session<'a> {
    pub(crate) sides: &'a Sides,
    pub(crate) rosters: &'a Rosters,
    pub(crate) mask: &'a Mask<'a>,
    selection: &'a Selection,
    pub(crate) workers: &'a Workers,
    pub(crate) compilers: [Option<NodeCompiler<'a>>; 2],
    pub(crate) plugins: Plugins,
    pub(crate) comparer: Comparer<'a>,
    may_skip: bool,
    compiles: AtomicUsize,
    /// How many more resources may be kept.
    room: AtomicUsize,
}

/// Tells whether the old side would have done just what the new one has.
pub(crate) struct Skipper<'a> {
    changes: Option<Changes<'a>>,
    /// Whether the answers to queries are the compilers' to compare. If not, they count as changed.
    is_driven: bool,
}

impl<'a> Session<'a> {
    pub(crate) fn new(
        diff: &'a Diff,
        rosters: &'a Rosters,
        mask: &'a Mask<'a>,
        selection: &'a Selection,
        workers: &'a Workers,
    ) -> Session<'a> {
        let sides = &diff.sides;
        let plugins = Plugins::of(sides);
        let is_watched = sides.code().iter().flatten().any(|code| code.is_watched);
        let mut session = Session {
            sides,
            rosters,
            mask,
            selection,
            workers,
            compilers: [None, None],
            comparer: Comparer::new(sides, mask, plugins.reach_types()),
            plugins,
            may_skip: !diff.compiles_twice && sides.compile_alike(),
            compiles: AtomicUsize::new(0),
            room: AtomicUsize::new(if is_watched { MOST_KEPT_RESOURCES } else { 0 }),
        };
        session.compilers = [0, 1].map(|side| session.compiler(side));
        session
    }

    /// A new compiler for a side that has code.
    pub(crate) fn compiler(&self, side: usize) -> Option<NodeCompiler<'a>> {
        let environments = &self.sides.code()[side]?.environments;
        let mut compiler =
            NodeCompiler::new(environments, self.rosters.of_side(side), self.workers);
        compiler.drops_legacy_facts = self.sides.code()[side]?.loses_legacy_facts();
        compiler.selection = self.selection.clone();
        Some(compiler)
    }

    pub(crate) fn skipper(&self, is_driven: bool) -> Skipper<'a> {
        let old = self.sides.code()[0].filter(|_| self.may_skip);
        let changes = old.map(|old| {
            Changes::new(move |read| match read {
                Read::Query(_) if is_driven => None,
                _ => Some(answer(old.environments.sandbox(), read)),
            })
        });
        Skipper { changes, is_driven }
    }

    /// Gives `keep` the last visit of each selected node.
    pub(crate) fn visit_all(&self, keep: impl Fn(&str, Visit) + Sync) -> Result<()> {
        let (skipper, nodes) = (self.skipper(true), &self.rosters.new);
        // With nodes of its own, the old side settles its answers by itself.
        let driven = self.compilers.iter().skip(usize::from(self.rosters.are_two()));
        let summary = NodeCompiler::for_selected(
            &Vec::from_iter(driven.flatten()),
            nodes,
            self.selection,
            self.workers,
            |_: &mut (), node| Ok(self.visit(&node, &skipper, None)),
            |name, visit| {
                keep(name, visit);
                Ok(())
            },
        );
        let summary = match summary {
            // A shard of a small fleet can be empty, and the merge still needs its report.
            Err(error)
                if error.code == DiagnosticCode::NoNode
                    && self.selection.shard.is_some()
                    && nodes.entries() > 0 =>
            {
                return Ok(());
            }
            summary => summary?,
        };
        for group in summary.failures.into_groups() {
            group.nodes.iter().for_each(|node| keep(node, self.lost(&group.item)));
        }
        Ok(())
    }

    /// The visit of a node that did not get as far as a comparison.
    pub(crate) fn lost(&self, error: &Diagnostic) -> Visit {
        Visit { findings: self.comparer.lost(error), ..Visit::default() }
    }

    /// Compares one node. `known` is its old side, if that is at hand.
    pub(crate) fn visit(&self, node: &Node, skipper: &Skipper, known: Option<Arc<Made>>) -> Visit {
        let own = self.rosters.old_node(&node.name);
        let old_node = own.as_ref().unwrap_or(node);
        let mut after = self.make(1, node);
        let is_known = known.is_some();
        let before = (!self.skips(node, &after.outcome, skipper)).then(|| {
            known.unwrap_or_else(|| {
                let mut before = self.make(0, old_node);
                fill_in_either(&mut before, &mut after);
                Arc::new(before)
            })
        });
        let (old, no_verdict) = (before.as_deref(), OnceLock::new());
        let old_outcome = old.map_or(&after.outcome, |old| &old.outcome);
        let verdict = old.map_or(&no_verdict, |old| &old.verdict);
        let (mut findings, fetched) = self.comparer.compare([
            Compiled { node: old_node, outcome: old_outcome, verdict },
            Compiled { node, outcome: &after.outcome, verdict: &after.verdict },
        ]);
        let is_from_puppetdb = after.is_from_puppetdb || old.is_some_and(|it| it.is_from_puppetdb);
        findings.gaps.extend(is_from_puppetdb.then(|| NOT_IN_PUPPETDB.to_owned()));
        // Else only the words "no longer failing" would tell of a catalog that was never stored.
        if matches!(self.sides.contents[0], Content::Catalogs(_)) && old_outcome.result.is_err() {
            findings.gaps.push("Some nodes have no stored catalog that can be read.".to_owned());
        }
        let is_blind =
            |outcome: &Outcome<Catalog>| outcome.result.is_err() && outcome.reads.list().is_empty();
        Visit {
            findings,
            placeholders: self.placeholders(&after.outcome),
            reads: [old_outcome.reads.clone(), after.outcome.reads.clone()],
            fetched,
            is_blind: self.room.load(Relaxed) > 0
                && (is_blind(old_outcome) || is_blind(&after.outcome)),
            before: before.clone().filter(|before| is_known || self.makes_room_for(before)),
        }
    }

    fn skips(&self, node: &Node, after: &Outcome<Catalog>, skipper: &Skipper) -> bool {
        let ([Some(old), Some(new)], Some(changes)) = (&self.compilers, &skipper.changes) else {
            return false;
        };
        // A failure can come from what no record has, such as a limit of time.
        after.result.is_ok()
            && !changes.reach(&after.reads)
            && (!skipper.is_driven || old.take_over(new, &node.name, after))
    }

    fn make(&self, side: usize, node: &Node) -> Made {
        let mut is_from_puppetdb = false;
        let outcome = catch_panic(|| match (&self.compilers[side], &self.sides.contents[side]) {
            (_, Content::Catalogs(stored)) => {
                Ok(Outcome::from(read_stored(stored, &node.name, &mut is_from_puppetdb)))
            }
            (compiler, Content::Code(_)) => {
                self.compiles.fetch_add(1, Relaxed);
                Ok(compiler.as_ref().expect("code has a compiler").compile(node.clone()))
            }
        });
        let outcome = outcome.unwrap_or_else(|bug| Outcome::from(Err(bug)));
        Made { outcome, verdict: OnceLock::new(), is_from_puppetdb }
    }

    fn makes_room_for(&self, made: &Made) -> bool {
        let size = made.outcome.result.as_ref().map_or(1, |catalog| catalog.resources.len());
        let take = |room: usize| room.checked_sub(size).filter(|left| *left > 0);
        self.sides.both_code().is_some() && self.room.fetch_update(Relaxed, Relaxed, take).is_ok()
    }

    /// Other messages are left out, since code can log a secret.
    fn placeholders(&self, outcome: &Outcome<Catalog>) -> Vec<Diagnostic> {
        let messages = outcome.messages.iter().filter(|it| it.code == DiagnosticCode::Placeholder);
        let hide = |mut message: Diagnostic| {
            message.place = None;
            self.mask.apply_to_diagnostic(&mut message);
            message
        };
        messages.cloned().map(hide).collect()
    }

    /// The report on some visits, with all that is no one node's.
    pub(crate) fn conclude(&self, gathered: Gathered) -> Result<Findings> {
        let (sides, mut report) = (self.sides, gathered.builder.finish());
        [report.from, report.to] = sides.labels.clone();
        report.shard = self.selection.shard.map(|shard| shard.to_string());
        report.notes.extend(sides.notes.iter().map(|note| self.mask.apply_to_message(note)));
        report.gaps.extend(sides.gaps.iter().cloned().chain(self.rosters.gap(&report.nodes)));
        report.gaps.extend(self.plugins.gaps(sides));
        report.plugins = self.plugins.list();
        self.plugins.folders.iter().for_each(|served| gathered.read.add_served(served));
        report.unread = sides.unread(&gathered.read, &self.rosters.new)?;

        let has_failed = !report.failures.is_empty();
        let code = sides.code().into_iter().flatten();
        let of_paths = code.flat_map(|code| code.environments.path_warnings(has_failed));
        let (mut seen, mut warnings) = (FxHashSet::default(), Vec::new());
        for mut warning in
            self.compilers.iter().flatten().flat_map(|it| it.warnings()).chain(of_paths)
        {
            self.mask.apply_to_diagnostic(&mut warning);
            if warning.code == DiagnosticCode::StoredCatalogs {
                report.gaps.insert(format!("In PuppetDB's answers, {}.", warning.message));
            } else if let (DiagnosticCode::NoNode, None) = (warning.code, &warning.place) {
                report.notes.insert(format!("{}.", warning.message));
            } else if let (DiagnosticCode::NoNode, Some(place)) = (warning.code, &warning.place) {
                let file = files::shorten(place.source.path().map_or("", |path| path));
                report
                    .gaps
                    .insert(format!("No node gets the definition at {file}:{}.", place.line()));
            } else if seen.insert(warning.message.clone()) {
                warnings.push(warning);
            }
        }
        let (placeholders, compiles) = (gathered.placeholders, self.compiles.swap(0, Relaxed));
        Ok(Findings { report, placeholders, warnings, compiles })
    }
}

fn read_stored(stored: &StoredCatalogs, node: &str, is_lossy: &mut bool) -> Result<Catalog> {
    let source = stored.read(node)?;
    let document = read_value(&source)?;
    *is_lossy = is_from_puppetdb(&document);
    read_catalog(&document).map_err(|error| error.at(source.place(Default::default())))
}

fn fill_in_either(before: &mut Made, after: &mut Made) {
    if let (Ok(old), Ok(new)) = (&mut before.outcome.result, &mut after.outcome.result) {
        match (before.is_from_puppetdb, after.is_from_puppetdb) {
            (true, _) => fill_in(old, new),
            (_, true) => fill_in(new, old),
            _ => {}
        }
    }
}
