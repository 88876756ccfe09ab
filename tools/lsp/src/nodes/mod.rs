//! The thread that compiles a node for each open file, and starts over at each edit.

mod compiled;
mod fleet;
mod others;
mod unsaved;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use bunraku_eval::threads::catch_panic;
use bunraku_model::{Diagnostic, Result, Source, Value};
use bunraku_primitives::allowance;
use bunraku_project::fleet::Workers;
pub use compiled::Compiled;
use crossbeam_channel::{Receiver, Sender, unbounded};
use fleet::Fleet;
use rustc_hash::FxHashMap;

use crate::Settings;
use crate::server::Event;

/// As large as the main thread's, so that few compiles have to grow it.
const STACK_BYTES: usize = 8 << 20;

/// Only the thread that compiles hears of a cancellation, so it starts no others.
fn one_thread() -> Workers {
    Workers { threads: 1, ..Workers::default() }
}

/// What the nodes have made of the open documents so far.
#[derive(Clone, Default)]
pub struct Report {
    /// The texts that were compiled.
    pub texts: Vec<Arc<Source>>,
    /// The compile for each document that has one, by path.
    pub by_file: FxHashMap<String, Arc<Compiled>>,
    /// The facts of some node, for the documents that have none.
    pub facts: Option<Value>,
    /// Why no node can be compiled.
    pub fault: Option<Diagnostic>,
}

impl Report {
    /// The compile for a document, unless that has been edited since.
    pub fn of(&self, source: &Arc<Source>) -> Option<&Compiled> {
        let is_current = self.texts.iter().any(|text| Arc::ptr_eq(text, source));
        self.by_file.get(&**source.path()?).map(|it| &**it).filter(|_| is_current)
    }
}

struct Job {
    /// The open documents, the most urgent first.
    texts: Vec<Arc<Source>>,
    node: Option<String>,
    has_saved: bool,
    is_cancelled: Arc<AtomicBool>,
}

/// The loop's end of the thread.
pub struct Compiler {
    jobs: Sender<Job>,
    is_cancelled: Arc<AtomicBool>,
    /// Whether a saved change may have reached other nodes, or brought one to a file that none has
    /// read. To look after each keystroke would compile the whole fleet each time.
    pub has_saved: bool,
}

impl Compiler {
    pub fn start(folder: &str, settings: &Settings, events: Sender<Event>) -> Compiler {
        let (jobs, waiting) = unbounded();
        let worker =
            Worker { folder: folder.to_owned(), settings: settings.clone(), events, fleet: None };
        // Without the thread there are no values, and all else works.
        let _ = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || worker.run(&waiting));
        Compiler { jobs, is_cancelled: Arc::default(), has_saved: false }
    }

    /// Cancels the work under way, and asks for these texts to be compiled.
    pub fn request(&mut self, texts: Vec<Arc<Source>>, node: Option<String>) {
        std::mem::take(&mut self.is_cancelled).store(true, Ordering::Relaxed);
        let (has_saved, is_cancelled) =
            (std::mem::take(&mut self.has_saved), Arc::clone(&self.is_cancelled));
        let _ = self.jobs.send(Job { texts, node, has_saved, is_cancelled });
    }
}

impl Drop for Compiler {
    fn drop(&mut self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }
}

struct Worker {
    folder: String,
    settings: Settings,
    events: Sender<Event>,
    fleet: Option<Fleet>,
}

impl Worker {
    fn run(mut self, jobs: &Receiver<Job>) {
        while let Ok(mut job) = jobs.recv() {
            for newer in jobs.try_iter() {
                job = Job { has_saved: job.has_saved || newer.has_saved, ..newer };
            }
            allowance::stop_when(Arc::clone(&job.is_cancelled));
            if let Err(fault) = catch_panic(|| self.work(&job)) {
                self.fleet = None;
                self.send(&job, &Report { fault: Some(fault), ..Report::default() });
            }
        }
    }

    fn send(&self, job: &Job, report: &Report) {
        if !job.is_cancelled.load(Ordering::Relaxed) {
            let _ = self.events.send(Event::Compiled(Box::new(report.clone())));
        }
    }

    fn work(&mut self, job: &Job) -> Result<()> {
        let kept = self.fleet.take().filter(|fleet| fleet.serves(job));
        let open = || Fleet::open(&self.folder, &self.settings, job, &self.events);
        let mut fleet = kept.map_or_else(open, Ok)?;
        fleet.take_in(job)?;
        let mut report = Report { texts: job.texts.clone(), ..Report::default() };
        // The files whose node is known do not wait for the search for another's.
        for may_search in [false, true] {
            let mut has_news = !may_search;
            for path in job.texts.iter().filter_map(|text| text.path()) {
                if !report.by_file.contains_key(&**path)
                    && let Some(compiled) = fleet.compile_for(path, may_search, job)?
                {
                    report.by_file.insert(path.to_string(), compiled);
                    has_news = true;
                }
            }
            if has_news || report.facts != fleet.facts {
                report.facts.clone_from(&fleet.facts);
                self.send(job, &report);
            }
            fleet.ask_others(&report);
            for compiled in report.by_file.values() {
                if compiled.validate(|| job.is_cancelled.load(Ordering::Relaxed)) {
                    self.send(job, &report);
                }
            }
        }
        fleet.keep_only(&report);
        self.fleet = Some(fleet);
        Ok(())
    }
}
