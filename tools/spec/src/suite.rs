//! A suite, and one run of it on all cores.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Instant;

use bunraku_eval::host::{Host, Sandbox, path};
use bunraku_eval::reads::{self, Changes, Reads};
use bunraku_eval::threads::spawn_helper;
use bunraku_eval::{Environment, Manifest, Reloading};
use bunraku_model::{DiagnosticCode, Result, error, warning};
use bunraku_project::Project;
use bunraku_project::fleet::{Progress, Workers};
use bunraku_project::watch::Watch;
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::catalogs::{Catalogs, TEMPORARY_FOLDER};
use crate::coverage::Tally;
use crate::facterdb::FacterDb;
use crate::options::Flags;
use crate::outline::File;
use crate::selection::{Failures, Target};
use crate::worker::Worker;
use crate::{Example, Options, Report, Selection, Status, fixtures};

/// Each thread loads all spec files, which does not pay for fewer examples than this.
const EXAMPLES_PER_THREAD: usize = 200;

/// The settings that Puppet's helper for tests points at `/dev/null`.
const NOWHERE: [&str; 7] =
    ["basemodulepath", "codedir", "confdir", "logdir", "publicdir", "rundir", "vendormoduledir"];

const STACK_BYTES: usize = 32 << 20;

/// The specs of a module or control repository.
pub struct Suite {
    root: String,
    options: Options,
    host: Arc<Sandbox>,
    files: Arc<Reloading>,
    environment_options: bunraku_eval::Options,
    facterdb: Arc<FacterDb>,
    failures: Failures,
    /// Under a watch: the spec files of the last run, what loading them read, and what each read.
    seen: (Vec<String>, Reads, FxHashMap<String, Vec<Reads>>),
}

/// What all threads of one run have in common.
pub(crate) struct Shared {
    pub(crate) root: String,
    /// That of the specs' own Ruby, while no compile runs.
    pub(crate) environment: Arc<Environment>,
    pub(crate) flags: Flags,
    pub(crate) variables: Vec<(String, String)>,
    pub(crate) selection: Selection,
    pub(crate) targets: Vec<Target>,
    /// The files of the targets, each once.
    pub(crate) files: Vec<String>,
    /// The ids to keep to, if only failures are to run.
    pub(crate) failures: Option<FxHashSet<String>>,
    /// The files that no change since their last run can reach.
    pub(crate) unreached: FxHashSet<String>,
    pub(crate) facterdb: Arc<FacterDb>,
    pub(crate) catalogs: Catalogs,
    pub(crate) coverage: Mutex<Tally>,
    progress: Arc<dyn Progress>,
    failed: AtomicUsize,
    is_watched: bool,
}

thread_local! {
    /// What the file that runs has read through cached compiles, and where its own compiles ran.
    static USED: RefCell<(Vec<Reads>, Vec<Arc<Environment>>)> = RefCell::default();
}

impl Shared {
    pub(crate) fn count(&self, status: Status) {
        self.failed.fetch_add(usize::from(status.is_failure()), Ordering::Relaxed);
        self.progress.step();
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.selection.most_failures.is_some_and(|most| self.failed.load(Ordering::Relaxed) >= most)
    }

    pub(crate) fn note_reads(&self, reads: &Reads) {
        if self.is_watched {
            USED.with_borrow_mut(|(all, _)| all.push(reads.clone()));
        }
    }

    pub(crate) fn note_environment(&self, environment: &Arc<Environment>) {
        USED.with_borrow_mut(|(_, all)| {
            if self.is_watched && !all.iter().any(|known| Arc::ptr_eq(known, environment)) {
                all.push(Arc::clone(environment));
            }
        });
    }

    fn run_file(&self, worker: &mut Worker, file: &File) -> Finished {
        let path = file.path.to_string();
        if !self.is_watched {
            return Finished {
                path,
                examples: worker.run_file(file),
                output: worker.take_output(),
                reads: Vec::new(),
            };
        }
        let (examples, own) = self.environment.record(|| {
            let examples = worker.run_file(file);
            let mut sources: FxHashSet<_> =
                file.items().iter().map(|item| item.file.to_string()).collect();
            sources.extend(worker.required_files());
            sources.iter().for_each(|source| drop(self.environment.host().read(source)));
            examples
        });
        let (mut reads, environments) = USED.take();
        // Only an environment's own ledger knows the files behind its type aliases.
        reads.extend(environments.iter().map(|environment| environment.record(|| own.replay()).1));
        reads.push(own);
        Finished { path, examples, output: worker.take_output(), reads }
    }
}

/// A spec file that has run.
struct Finished {
    path: String,
    examples: Vec<Example>,
    output: String,
    reads: Vec<Reads>,
}

impl Suite {
    /// The suite in the `spec` folder of a project.
    pub fn open(project: &Project, options: Options) -> Result<Suite> {
        let (root, host) = (project.options.root.clone(), Arc::new(fixtures::sandbox(project)?));
        if !host.is_folder(&path::join(&root, "spec")) {
            return Err(error!(NoFiles, "'{root}' has no folder 'spec'")
                .hint("run this in a module's folder"));
        }
        // rspec-puppet's environment has no folder, and so no `environment.conf` or Hiera layer.
        let environment_options = bunraku_eval::Options {
            name: Some("rp_env".to_owned()),
            dialect: project.options.dialect,
            manifest: Some(Manifest::Code(String::new())),
            modulepath: Some(vec![path::join(&root, fixtures::MODULES)]),
            eyaml_key: project.options.eyaml_key.clone(),
            settings: [("vardir", TEMPORARY_FOLDER), ("include_legacy_facts", "true")]
                .into_iter()
                .chain(NOWHERE.map(|name| (name, "/dev/null")))
                .map(|(name, value)| (name.to_owned(), value.to_owned()))
                .collect(),
            quiet: true,
            working_folder: Some(root.clone()),
            ..bunraku_eval::Options::new(path::join(&root, "spec/fixtures/rp_env"))
        };
        Ok(Suite {
            files: Arc::new(Reloading::new(host.clone(), environment_options.clone())),
            facterdb: Arc::new(FacterDb::open(&options, &root)?),
            failures: Failures::load(options.history.as_deref(), &root),
            seen: Default::default(),
            root,
            options,
            host,
            environment_options,
        })
    }

    /// Runs the selected examples. Under a watch, a later run takes only those that a change since
    /// the one before can reach.
    pub fn run(&mut self, selection: &Selection, workers: &Workers) -> Result<Report> {
        let started = Instant::now();
        self.files.refresh();
        let (targets, left_out) = selection.find(&*self.host, &self.root)?;
        let shared = Arc::new(self.share(selection, targets, workers)?);
        let (loaded, loading) = shared.environment.record(|| Worker::load(&shared));
        let (mut worker, mut files) = loaded?;
        if !worker.run_suite_hooks("before") {
            files.clear();
        }
        let mut report = Report { output: worker.take_output(), ..Report::default() };
        let (finished, errors) = run_files(&shared, &mut worker, &files, workers);
        worker.run_suite_hooks("after");
        for Finished { path, examples, output, reads } in finished {
            report.examples.extend(examples);
            report.output += &output;
            self.seen.2.insert(path, reads);
        }
        (self.seen.0, self.seen.1) = (shared.files.clone(), loading);
        report.output += &worker.take_output();
        report.errors = [std::mem::take(&mut worker.errors), errors].concat();
        report.left_out = left_out
            .iter()
            .filter_map(|file| Some(path::below(file, &self.root)?.to_owned()))
            .collect();
        report.coverage = shared.coverage.lock().report.take();
        report.catalogs = shared.catalogs.count();
        report.warnings = self.warnings(&report);
        report.warnings.extend(
            self.failures
                .update(&report.examples)
                .err()
                .map(|it| warning!(Unwritable, "{}", it.message)),
        );
        report.seconds = started.elapsed().as_secs_f64();
        drop(files);
        Ok(report)
    }

    fn share(
        &self,
        selection: &Selection,
        targets: Vec<Target>,
        workers: &Workers,
    ) -> Result<Shared> {
        let environment = self.files.current()?;
        let mut flags = Flags::read(&**environment.host(), &self.root)?;
        flags.libraries.extend(self.options.libraries.iter().cloned());
        let files: indexmap::IndexSet<_> =
            targets.iter().map(|target| target.file.clone()).collect();
        Ok(Shared {
            root: self.root.clone(),
            variables: self.options.variables.clone(),
            selection: selection.clone(),
            files: files.into_iter().collect(),
            failures: selection.only_failures.then(|| self.failures.ids.clone()),
            unreached: self.unreached(),
            facterdb: Arc::clone(&self.facterdb),
            catalogs: Catalogs::new(Arc::clone(&self.files), self.environment_options.clone()),
            coverage: Mutex::default(),
            progress: Arc::clone(&workers.progress),
            failed: AtomicUsize::new(0),
            is_watched: self.options.is_watched,
            environment,
            flags,
            targets,
        })
    }

    fn unreached(&self) -> FxHashSet<String> {
        let ((_, loading, files), host) = (&self.seen, &*self.host);
        // Any file can use what the helpers have read, and its own text is among its own reads.
        let besides_specs = Changes::new(|read| {
            read.path().filter(|it| !it.ends_with("_spec.rb")).map(|_| reads::answer(host, read))
        });
        if !self.options.is_watched || besides_specs.reach(loading) {
            return FxHashSet::default();
        }
        let changes = reads::changed_files(host);
        let unreached = files.iter().filter(|(_, reads)| !reads.iter().any(|it| changes.reach(it)));
        unreached.map(|(file, _)| file.clone()).collect()
    }

    /// What may be behind a failure.
    fn warnings(&self, report: &Report) -> Vec<bunraku_model::Diagnostic> {
        if report.is_success() {
            return Vec::new();
        }
        let mut warnings = self.host.refusals();
        warnings.retain(|it| {
            it.code == DiagnosticCode::Outside && !it.message.contains(TEMPORARY_FOLDER)
        });
        warnings
            .iter_mut()
            .for_each(|it| it.hints = vec!["if you trust the specs, pass `--allow PATH`".into()]);
        let modules =
            self.host.list(&path::join(&self.root, fixtures::MODULES)).unwrap_or_default();
        if modules.len() <= 1 && self.host.is_file(&path::join(&self.root, ".fixtures.yml")) {
            warnings.push(
                warning!(FileNotFound, "spec/fixtures/modules has no other module")
                    .hint("`bunraku install` fetches those of .fixtures.yml"),
            );
        }
        warnings
    }

    /// What to watch after a run.
    pub fn watch(&self) -> Watch {
        let folders = self.seen.0.iter().filter_map(|file| Some(path::split(file)?.0.to_owned()));
        Watch::of(
            self.files
                .paths()
                .into_iter()
                .chain(folders)
                .chain([path::join(&self.root, "spec")])
                .collect(),
        )
    }

    /// Whether a file that a run has read has changed, or a spec file has come or gone.
    pub fn has_changed(&self, selection: &Selection) -> bool {
        let has_others = |(targets, _): (Vec<Target>, _)| {
            targets.iter().map(|it| &it.file).collect::<FxHashSet<_>>()
                != self.seen.0.iter().collect()
        };
        self.host.refresh();
        let changes = reads::changed_files(&*self.host);
        let mut all = self.seen.2.values().flatten().chain([&self.seen.1]);
        all.any(|reads| changes.reach(reads))
            || selection.find(&*self.host, &self.root).is_ok_and(has_others)
    }
}

/// Runs the files, and gives them in order. Each thread takes them in that order too, so that what a
/// file leaves behind reaches only files that it reaches under RSpec.
fn run_files(
    shared: &Arc<Shared>,
    worker: &mut Worker,
    files: &[File],
    workers: &Workers,
) -> (Vec<Finished>, Vec<String>) {
    let sizes = |files: &[File]| -> Vec<_> {
        files.iter().map(|file| (file.path, file.size().0)).collect()
    };
    let (expected, next, done) =
        (sizes(files), AtomicUsize::new(0), Mutex::new((Vec::new(), Vec::new())));
    let total: usize = expected.iter().map(|(_, size)| size).sum();
    let threads = workers.threads.min(files.len()).min(total / EXAMPLES_PER_THREAD);
    let take_next = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|it| *it < expected.len());
    let work = |worker: &mut Worker, files: &[File]| {
        while let Some(index) = take_next() {
            let finished = shared.run_file(worker, &files[index]);
            done.lock().0.push((index, finished));
        }
    };
    let help = || {
        // Specs that are made by chance can differ from heap to heap. The first has the say.
        if let Ok((mut helper, own)) = Worker::load(shared)
            && sizes(&own) == expected
            && helper.run_suite_hooks("before")
        {
            helper.take_output();
            helper.errors.clear();
            work(&mut helper, &own);
            done.lock().1.append(&mut helper.errors);
        }
    };
    shared.progress.begin("testing", total);
    thread::scope(|scope| {
        (1..threads).for_each(|_| spawn_helper(scope, STACK_BYTES, help));
        work(worker, files);
    });
    shared.progress.end();
    let (mut finished, errors) = done.into_inner();
    finished.sort_by_key(|(index, _)| *index);
    (finished.into_iter().map(|(_, file)| file).collect(), errors)
}
