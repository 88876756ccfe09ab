//! `bunraku compile`.

use std::mem::ManuallyDrop;

use bunraku_eval::fleet::Tally;
use bunraku_eval::host::{Stamp, path};
use bunraku_eval::node::Node;
use bunraku_eval::{Outcome, SiteCatalog};
use bunraku_model::catalog::Catalog;
use bunraku_model::{DiagnosticCode, Result, bail};
use parking_lot::Mutex;

use super::Context;
use crate::args::CompileArgs;
use crate::nodes::Nodes;
use crate::report::count;
use crate::site::{Compiler, Environments, Site};
use crate::{Status, files, watch};

/// Room for a typical catalog, so that the buffer seldom moves.
const CATALOG_BYTES: usize = 1 << 20;

pub fn run(context: &Context, args: &CompileArgs) -> Result<Status> {
    let mut job = Job::new(context, args)?;
    if !args.watch {
        // The process is about to end, and freeing what was parsed would only delay that.
        return ManuallyDrop::new(job).run();
    }
    let mut stamps = job.stamps();
    loop {
        let status = job.run().unwrap_or_else(|error| {
            context.reporter.emit(&error);
            Status::Failure
        });
        let has_changed = || {
            if stamps == job.stamps() {
                return job.environments.refresh();
            }
            let renewed = Job::new(context, args).map(|renewed| job = renewed);
            stamps = job.stamps();
            renewed.map_err(|error| context.reporter.emit(&error)).is_ok()
        };
        if !watch::wait(context.reporter, has_changed) {
            return Ok(status);
        }
    }
}

struct Job<'a> {
    context: &'a Context<'a>,
    args: &'a CompileArgs,
    site: Site,
    nodes: Nodes,
    environments: Environments,
}

impl<'a> Job<'a> {
    fn new(context: &'a Context, args: &'a CompileArgs) -> Result<Job<'a>> {
        let site = Site::load(&context.common, &args.site, &args.node.sources)?;
        let nodes = Nodes::new(&site, &args.node, context.matches)?;
        let options = site.options.clone();
        let environments = Environments::new(site.sandbox(&options)?, options, args.watch);
        Ok(Job { context, args, site, nodes, environments })
    }

    /// The state of the files that the job itself was made from.
    fn stamps(&self) -> Vec<Option<Stamp>> {
        self.site.inputs().chain(self.nodes.inputs()).map(files::stamp).collect()
    }

    fn run(&self) -> Result<Status> {
        let fleet = &self.args.fleet;
        match &self.args.out {
            Some(folder) => self.write_all(folder),
            None if fleet.nodes.is_some()
                || fleet.shard.is_some()
                || !fleet.conditions.is_empty() =>
            {
                bail!(BadArgument, "`--nodes`, `--where` and `--shard` need `--out DIR`")
            }
            None if self.args.is_site => self.print_site(),
            None => self.print_one(),
        }
    }

    fn compiler(&self) -> Compiler<'_> {
        let mut compiler = Compiler::new(&self.environments, &self.nodes, false);
        if self.site.collects(&self.args.fleet) {
            compiler.gather_exports(self.context);
        }
        compiler
    }

    fn print_one(&self) -> Result<Status> {
        let node = self.nodes.one(None)?;
        let mut compiler = self.compiler();
        compiler.reads_ahead = self.context.common.threads() > 1;
        self.print(compiler.compile(node), Catalog::write_json)
    }

    fn print_site(&self) -> Result<Status> {
        self.print(self.environments.of(&Node::default())?.compile_site(), SiteCatalog::write_json)
    }

    fn print<T>(&self, outcome: Outcome<T>, write: fn(&T, &mut Vec<u8>)) -> Result<Status> {
        let catalog = self.environments.conclude(outcome, self.context.reporter)?;
        let mut json = Vec::with_capacity(CATALOG_BYTES);
        write(&catalog, &mut json);
        json.push(b'\n');
        if !self.args.watch {
            std::mem::forget(catalog);
        }
        files::print(json).map(|()| Status::Success)
    }

    fn write_all(&self, folder: &str) -> Result<Status> {
        let selection = self.nodes.selection(&self.args.fleet)?;
        files::make_private_folder(folder)?;
        let folder = &files::real(folder).unwrap_or_else(|| files::absolute(folder));
        let inputs = self.nodes.facts_path.as_deref().and_then(files::real).unwrap_or_default();
        if inputs == *folder {
            bail!(BadArgument, "the catalogs would overwrite the facts in '{folder}'");
        }
        let (compiler, lesser) = (self.compiler(), Mutex::new(Tally::default()));
        let written = files::WriteBehind::default();
        let summary =
            self.nodes.for_selected(self.context, &selection, |json: &mut Vec<u8>, node| {
                let name = node.name.clone();
                let file = catalog_file(&name)?;
                let target = path::join(folder, &file);
                if target == inputs {
                    bail!(BadArgument, "the catalog would overwrite the facts in '{target}'");
                }
                let Outcome { result: catalog, messages, .. } = compiler.compile(node);
                if !messages.is_empty() {
                    let mut lesser = lesser.lock();
                    messages.into_iter().for_each(|message| lesser.add(&name, message));
                }
                // An earlier run's catalog would pass for that of the failed compile.
                let catalog = catalog.inspect_err(|_| _ = std::fs::remove_file(&target))?;
                json.clear();
                catalog.write_json(json);
                json.push(b'\n');
                files::write_private(folder, &file, json).map(|file| written.push(file))
            })?;

        let reporter = self.context.reporter;
        let failed = summary.failures.total();
        reporter.emit_tally(lesser.into_inner());
        reporter.emit_all(&self.environments.path_warnings(failed > 0));
        reporter.emit_tally(summary.failures);
        let written = count(summary.nodes - failed, "catalog");
        let failures =
            if failed > 0 { format!("; {} failed", count(failed, "node")) } else { "".into() };
        reporter.status(
            DiagnosticCode::Summary,
            &format!("wrote {written} to {}{failures}", files::shorten(folder)),
        );
        Ok(Status::failed_if(failed > 0))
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
