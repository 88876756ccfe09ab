//! Folders that hold a catalog for each node.

use std::collections::VecDeque;
use std::os::unix::fs::DirBuilderExt;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fmt, fs};

use bunraku_eval::Outcome;
use bunraku_eval::host::path;
use bunraku_eval::node::Node;
use bunraku_model::{Diagnostic, Result, bail};
use parking_lot::Mutex;

use crate::drafts::{self, Ticket, Waiting};
use crate::files::{self, unwritable};
use crate::fleet::{Selection, Summary, Tally, Workers};
use crate::messages::count;
use crate::puppetdb::FleetDb;
use crate::{NodeCompiler, Workspace};

/// What became of writing a fleet's catalogs.
#[derive(Debug)]
pub struct Written {
    /// The folder, with symlinks resolved.
    pub folder: String,
    /// How many nodes there were, and which of them failed.
    pub summary: Summary,
    /// The nodes' warnings and log messages.
    pub messages: Tally,
    /// The warnings that are no one node's.
    pub warnings: Vec<Diagnostic>,
}

/// Writes how many catalogs there are, and where.
impl fmt::Display for Written {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let failed = self.summary.failures.total();
        let catalogs = count(self.summary.nodes - failed, "catalog");
        write!(f, "wrote {catalogs} to {}", files::shorten(&self.folder))?;
        if failed > 0 { write!(f, "; {} failed", count(failed, "node")) } else { Ok(()) }
    }
}

impl Workspace {
    /// Compiles the selected nodes, and writes `NODE.json` for each where only its owner can read it.
    pub fn write_catalogs(
        &self,
        folder: &str,
        selection: &Selection,
        workers: &Workers,
    ) -> Result<Written> {
        make_private_folder(&self.project.bounds.check(folder)?)?;
        let folder = files::real(folder).unwrap_or_else(|| files::absolute(folder));
        let inputs = self.nodes.facts_path.as_deref().and_then(files::real).unwrap_or_default();
        if inputs == folder {
            bail!(BadArgument, "the catalogs would overwrite the facts in '{folder}'");
        }
        let (compiler, lesser) = (self.compiler(workers), Mutex::new(Tally::default()));
        let (written, waiting) = (WriteBehind::default(), Waiting::new(&folder));
        let publish = |target: &str, json: &[u8]| {
            drafts::publish(&folder, target, json).map(|file| written.push(file))
        };
        let write = |json: &mut Vec<u8>, node: Node| {
            let target = path::join(&folder, &catalog_file(&node.name)?);
            if target == inputs {
                bail!(BadArgument, "the catalog would overwrite the facts in '{target}'");
            }
            let name = node.name.clone();
            let Outcome { result: catalog, messages, .. } = compiler.compile(node);
            let draft = catalog.and_then(|catalog| {
                json.clear();
                catalog.write_json(json);
                json.push(b'\n');
                // A catalog gets its name only when no answer from PuppetDB can change it any more.
                let ticket = match FleetDb::any_waits(&[&compiler], &name) {
                    true => waiting.put(json).map(Some),
                    false => publish(&target, json).map(|()| None),
                };
                ticket.map_err(|cause| unwritable(&target, cause))
            });
            Ok((draft, target, messages))
        };
        let keep =
            |name: &str, (draft, target, messages): (Result<Option<Ticket>>, String, Vec<_>)| {
                if !messages.is_empty() {
                    let mut lesser = lesser.lock();
                    messages.into_iter().for_each(|message| lesser.add(name, message));
                }
                // An earlier catalog would pass for that of the failed compile.
                let ticket = draft.inspect_err(|_| _ = fs::remove_file(&target))?;
                let published = ticket.map_or(Ok(()), |it| publish(&target, &waiting.take(it)?));
                published.map_err(|cause| unwritable(&target, cause))
            };
        let summary =
            NodeCompiler::for_selected(&[&compiler], &self.nodes, selection, workers, write, keep)?;
        let mut warnings = compiler.warnings();
        warnings.extend(self.environments.path_warnings(summary.failures.total() > 0));
        Ok(Written { folder, summary, messages: lesser.into_inner(), warnings })
    }
}

/// The name of the file that holds a node's catalog. It cannot lead out of its folder.
pub fn catalog_file(node: &str) -> Result<String> {
    let is_unfit = |char: char| matches!(char, '/' | '\\') || char.is_control();
    if node.is_empty() || node.starts_with('.') || node.contains(is_unfit) {
        bail!(BadNodeName, "the node name {node:?} cannot be the name of a file");
    }
    Ok(format!("{node}.json"))
}

/// The nodes that have a catalog in a folder.
pub fn catalog_names(folder: &str) -> Vec<String> {
    let names = fs::read_dir(folder).into_iter().flatten().flatten();
    let names = names.filter_map(|entry| entry.file_name().into_string().ok());
    names.filter_map(|name| Some(name.strip_suffix(".json")?.to_owned())).collect()
}

/// Makes a folder that only its owner can enter, unless it exists.
fn make_private_folder(folder: &str) -> Result<()> {
    let made = fs::DirBuilder::new().recursive(true).mode(0o700).create(folder);
    made.map_err(|cause| unwritable(folder, cause))
}

/// The files that were written last, on their way out of the page cache.
///
/// A fleet's catalogs come to gigabytes. Left in the cache they push out everything else, and
/// fresh pages for them cost a fifth of the run. All threads share one, so that the number of open
/// files does not multiply with them.
#[derive(Default)]
struct WriteBehind {
    files: Mutex<VecDeque<fs::File>>,
    count: AtomicUsize,
}

impl WriteBehind {
    /// Enough that a disk has usually taken a file by the time that it leaves.
    const WINDOW: usize = 16;
    /// So many files do the cache no harm, and sending them on would only cost time.
    const FEW: usize = 64;

    /// Starts to send `file` to the disk, and frees the pages of the oldest. It waits for neither.
    fn push(&self, file: fs::File) {
        if self.count.fetch_add(1, Ordering::Relaxed) < Self::FEW {
            return;
        }
        release_pages(&file);
        let oldest = {
            let mut files = self.files.lock();
            files.push_back(file);
            if files.len() > Self::WINDOW { files.pop_front() } else { None }
        };
        oldest.iter().for_each(release_pages);
    }
}

/// Only advice: the kernel starts to write the pages that are dirty, and frees the others.
fn release_pages(_file: &fs::File) {
    #[cfg(target_os = "linux")]
    let _ = rustix::fs::fadvise(_file, 0, None, rustix::fs::Advice::DontNeed);
}
