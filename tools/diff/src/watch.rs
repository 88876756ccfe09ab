//! A diff that follows the files as they are saved.

use std::collections::BTreeMap;
use std::sync::Arc;

use bunraku_eval::host::Host;
use bunraku_eval::reads::{Changes, Read, answer, changed_files};
use bunraku_eval::threads::catch_panic;
use bunraku_model::{Result, error};
use bunraku_project::fleet::{Selection, Workers, for_each_index};
use bunraku_project::watch::Watch;
use bunraku_project::{NodeOptions, Project, ProjectOptions};
use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use crate::comparer::Comparer;
use crate::files::{Plugins, Served, Stamps};
use crate::rosters::{Index, Rosters};
use crate::session::{Gathered, Made, Session, Visit};
use crate::{Diff, DiffOptions, Findings};

impl Diff {
    /// Gives `tell` what [`Diff::run`] would, at once and after each save, until it returns `false`.
    /// Only the nodes that a save can reach are compiled again.
    ///
    /// `nodes` is asked anew when the facts, `bunraku.toml` or a side's revision change. A fault
    /// in those ends the watch only if it is there from the start.
    pub fn watch(
        mut project: ProjectOptions,
        options: &DiffOptions,
        nodes: impl Fn(&Project) -> Result<NodeOptions>,
        selection: &Selection,
        workers: &Workers,
        mut tell: impl FnMut(Result<Findings>) -> bool,
    ) -> Result<()> {
        project.is_watched = true;
        let follow = |inputs: &mut Stamps, tell: &mut dyn FnMut(_) -> bool| {
            let diff = Diff::open(project.clone(), options)?;
            let rosters = Rosters::open(&diff.sides, nodes(diff.project())?, selection, workers)?;
            let paths = diff.project().inputs().chain(rosters.new.inputs());
            paths.for_each(|input| inputs.add(input.to_owned()));
            diff.sides.puppetfiles().into_iter().for_each(|file| inputs.add(file));
            let mask = diff.sides.mask(inputs)?;
            let session = Session::new(&diff, &rosters, &mask, selection, workers);
            let (index, visits) =
                (Index::new(&rosters.new, selection, workers), Mutex::new(BTreeMap::new()));
            let candidates = diff.sides.candidates()?;
            session.visit_all(|name, visit| _ = visits.lock().insert(name.to_owned(), visit))?;
            Ok(Watcher { session, index, visits: visits.into_inner(), candidates }
                .run(inputs, tell))
        };
        let mut inputs = Stamps::default();
        let mut goes_on = follow(&mut inputs, &mut tell)?;
        while goes_on {
            inputs.renew();
            goes_on = follow(&mut inputs, &mut tell).unwrap_or_else(|error| {
                let goes_on = tell(Err(error));
                if goes_on {
                    let watch = Watch::of(inputs.paths().cloned().collect());
                    let started = std::time::Instant::now();
                    // What it takes may be a commit or a module, of which no input knows.
                    watch.wait(|| inputs.stale().next().is_some() || started.elapsed() > RETRY);
                }
                goes_on
            });
        }
        Ok(())
    }
}

/// How long a fault in opening the sides stands before they are tried again unasked.
const RETRY: std::time::Duration = std::time::Duration::from_secs(30);

struct Watcher<'a> {
    session: Session<'a>,
    index: Index,
    visits: BTreeMap<String, Visit>,
    /// The paths that git takes for changed.
    candidates: Vec<[String; 2]>,
}

/// What has changed since the last report.
#[derive(Default)]
struct Save {
    /// For each side, whether a file has that its code had read or looked for.
    code: [bool; 2],
    served: Vec<Arc<Served>>,
    /// If a plug-in has, whether that can matter to types.
    plugins: Option<bool>,
}

impl Watcher<'_> {
    /// Reports until nobody listens (`false`), or until all has to be opened anew (`true`).
    fn run(mut self, inputs: &Stamps, tell: &mut dyn FnMut(Result<Findings>) -> bool) -> bool {
        loop {
            let mut gathered = Gathered::default();
            self.visits.iter().for_each(|(name, visit)| gathered.add(name, visit.clone()));
            if !tell(self.session.conclude(gathered)) {
                return false;
            }
            let mut save = None;
            Watch::of(self.paths(inputs)).wait(|| {
                let is_outdated = inputs.stale().next().is_some() || self.session.sides.has_moved();
                save = if is_outdated { None } else { self.look() };
                is_outdated || save.is_some()
            });
            let Some(save) = save else { return true };
            self.take_in(&save);
        }
    }

    fn paths(&self, inputs: &Stamps) -> Vec<String> {
        let Session { sides, comparer, plugins, .. } = &self.session;
        let served = comparer.files.iter().flat_map(|files| files.all()).collect::<Vec<_>>();
        let stamps = served.iter().map(|it| &**it).chain(&plugins.folders).map(|it| &it.stamps);
        let local = sides.code().into_iter().flatten().filter(|code| !code.is_revision());
        let paths = stamps.chain([inputs]).flat_map(Stamps::paths).cloned();
        paths.chain(local.flat_map(|code| code.environments.paths())).collect()
    }

    fn look(&mut self) -> Option<Save> {
        let Session { sides, comparer, plugins, .. } = &self.session;
        let mut save = Save::default();
        // A revision changes only in the files that it shares with the disk, and reading it is slow.
        for is_revision in [false, true] {
            for (side, code) in sides.code().into_iter().enumerate() {
                let is_due = !is_revision || save.code.contains(&true);
                if let Some(code) = code.filter(|it| it.is_revision() == is_revision && is_due) {
                    save.code[side] = code.environments.refresh();
                }
            }
        }
        save.served = comparer.files.iter().flat_map(|files| files.take_stale()).collect();
        save.plugins = sides.both_code().and_then(|code| plugins.staleness(code));
        let candidates = sides.candidates().unwrap_or_default();
        let has_others = std::mem::replace(&mut self.candidates, candidates) != self.candidates;
        let has_changed = save.code.contains(&true) || !save.served.is_empty();
        (has_changed || has_others || save.plugins.is_some()).then_some(save)
    }

    /// Visits the nodes that a save can reach.
    fn take_in(&mut self, save: &Save) {
        let sides = self.session.sides;
        if let Some(reach_types) = save.plugins {
            self.session.plugins = Plugins::of(sides);
            if reach_types {
                let types_differ = self.session.plugins.reach_types();
                self.session.comparer = Comparer::new(sides, self.session.mask, types_differ);
            }
        }
        let reached = self.reached(save);
        let session = &self.session;
        let (skipper, renewed) = (session.skipper(false), Mutex::new(Vec::new()));
        session.workers.progress.begin("compiling", reached.len());
        for_each_index(reached.len(), session.workers.threads, |_: &mut (), at| {
            let (name, known) = &reached[at];
            let visit = catch_panic(|| {
                let node = self.index.load(&session.rosters.new, name);
                let node = node.ok_or_else(|| error!(NoNode, "the facts of '{name}' are gone"))?;
                Ok(session.visit(&node, &skipper, known.clone()))
            });
            renewed.lock().push((name.clone(), visit.unwrap_or_else(|it| session.lost(&it))));
            session.workers.progress.step();
        });
        session.workers.progress.end();
        self.visits.extend(renewed.into_inner());
    }

    /// The nodes to visit, each with its old side if that still holds. Each side whose code has
    /// changed gets a new compiler, since its PuppetDB's answers may have too.
    fn reached(&mut self, save: &Save) -> Vec<(String, Option<Arc<Made>>)> {
        let sandboxes = self.session.sides.code().map(|code| Some(code?.environments.sandbox()));
        let [old, new] = [0, 1].map(|side| {
            let mut reached = FxHashSet::default();
            let Some(sandbox) = sandboxes[side].filter(|_| save.code[side]) else { return reached };
            let files = changed_files(sandbox);
            let queries =
                Changes::new(|it| matches!(it, Read::Query(_)).then(|| answer(sandbox, it)));
            for (name, visit) in &self.visits {
                let reads = &visit.reads[side];
                if visit.is_blind || files.reach(reads) || queries.reach(reads) {
                    reached.insert(&**name);
                }
            }
            let compiler = self.session.compiler(side);
            if let Some((own, earlier)) =
                compiler.as_ref().zip(self.session.compilers[side].as_ref())
            {
                own.inherit(earlier, |it| self.visits.contains_key(it) && !reached.contains(it));
            }
            self.session.compilers[side] = compiler;
            reached
        });
        let stale: FxHashSet<_> = save.served.iter().map(Arc::as_ptr).collect();
        let is_there = |(side, file): &(usize, String)| {
            sandboxes[*side].is_some_and(|it| it.kind(file).is_ok())
        };
        let has_other_types = save.plugins == Some(true);
        let reached = self.visits.iter().filter(|(name, Visit { fetched, .. })| {
            has_other_types
                || old.contains(&***name)
                || new.contains(&***name)
                || fetched.served.iter().any(|served| stale.contains(&Arc::as_ptr(served)))
                || fetched.missing.iter().any(is_there)
        });
        let known = |name: &str, visit: &Visit| {
            let is_stale = old.contains(name) || has_other_types && save.code[0];
            visit.before.clone().filter(|_| !is_stale)
        };
        reached.map(|(name, visit)| (name.clone(), known(name, visit))).collect()
    }
}
