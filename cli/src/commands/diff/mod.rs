//! `bunraku diff`.

mod render;
mod secrets;
mod side;

use std::collections::BTreeSet;
use std::time::SystemTime;

use bunraku_eval::Outcome;
use bunraku_eval::fleet::{Comparer, Tally};
use bunraku_eval::host::{Disk, path};
use bunraku_eval::node::{Node, read_value};
use bunraku_model::catalog::Catalog;
use bunraku_model::diff::{Ignore, Mask, Report, read_catalog};
use bunraku_model::{DiagnosticCode, Dialect, Result, Source, bail, error};
use parking_lot::Mutex;
use side::{Code, Opener, Origin, catalog_names};

use super::Context;
use super::compile::catalog_file;
use crate::args::{DiffArgs, SiteArgs};
use crate::nodes::Nodes;
use crate::site::{Compiler, Site, outcome_of};
use crate::{Status, files};

/// The seed of both sides. A fixed one makes a report the same from run to run.
const SEED: u64 = 1;

pub fn run(context: &Context, args: &DiffArgs) -> Result<Status> {
    let mut origins = [
        args.from.as_deref().map_or(Origin::Revision("HEAD".to_owned()), Origin::of),
        args.to.as_deref().map_or(Origin::WorkingTree, Origin::of),
    ];
    let site = Site::load(&context.common, &site_args(args, &origins), &args.node.sources)?;
    let labels = origins.each_ref().map(|origin| origin.label().to_owned());
    for origin in &mut origins {
        if *origin == Origin::Environment(site.options.root.clone()) {
            *origin = Origin::WorkingTree;
        }
    }
    let report = Diff::open(context, args, &site, origins)?.report()?;

    let view = render::View { report: &report, sides: labels, root: &site.options.root };
    files::print(view.render(args.format, context))?;
    Ok(match (report.failures.is_empty(), report.changed_nodes.is_empty()) {
        (false, _) => Status::Failure,
        (true, false) => Status::Changes,
        (true, true) => Status::Success,
    })
}

/// With no working tree or revision among the sides, a side's folder is the environment.
fn site_args(args: &DiffArgs, origins: &[Origin; 2]) -> SiteArgs {
    let folder = match origins {
        [Origin::Environment(_) | Origin::Catalogs(_), Origin::Environment(folder)]
        | [Origin::Environment(folder), Origin::Catalogs(_)] => Some(folder.clone()),
        _ => None,
    };
    SiteArgs { environment: args.site.environment.clone().or(folder), ..args.site.clone() }
}

struct Diff<'a> {
    context: &'a Context<'a>,
    args: &'a DiffArgs,
    site: &'a Site,
    origins: [Origin; 2],
    /// The code of each side that is not stored catalogs.
    code: [Option<Code>; 2],
    is_upgrade: bool,
    mask_paths: Vec<String>,
}

impl<'a> Diff<'a> {
    fn open(
        context: &'a Context,
        args: &'a DiffArgs,
        site: &'a Site,
        origins: [Origin; 2],
    ) -> Result<Diff<'a>> {
        let modulepaths = [&args.from_modulepath, &args.to_modulepath].map(Option::as_deref);
        let own_paths = modulepaths.iter().flatten().copied().flatten();
        let opener = Opener {
            site,
            own_paths: own_paths.map(|given| files::absolute(given)).collect(),
            moment: (SystemTime::now(), SEED),
            git: Default::default(),
        };
        args.from.iter().chain(&args.to).try_for_each(|given| opener.refuse_ambiguous(given))?;
        let dialects =
            [args.from_dialect, args.to_dialect].map(|own| own.unwrap_or(site.options.dialect));
        let open = |index: usize| match &origins[index] {
            Origin::Catalogs(_) => Ok(None),
            origin => opener.open(origin, dialects[index], modulepaths[index]).map(Some),
        };
        let code = [open(0)?, open(1)?];

        let has_own_modules = origins.iter().any(|origin| matches!(origin, Origin::Environment(_)));
        if let [Some(from), Some(to)] = &code
            && !has_own_modules
            && modulepaths.contains(&None)
            && opener.puppetfiles().iter().any(|file| from.store.read(file) != to.store.read(file))
        {
            let error = error!(
                Puppetfile,
                "the Puppetfile differs, but both sides would use the same installed modules"
            );
            return Err(error.hint(
                "install each side's modules, and pass `--from-modulepath DIR --to-modulepath DIR`",
            ));
        }
        let mut mask_paths = site.config.paths(&site.config.keys.diff.mask)?;
        mask_paths.extend(args.mask.iter().map(|given| files::absolute(given)));
        let is_upgrade = dialects[0] != Dialect::V8 && dialects[1] == Dialect::V8;
        Ok(Diff { context, args, site, origins, code, is_upgrade, mask_paths })
    }

    fn report(&self) -> Result<Report> {
        let (context, site) = (self.context, self.site);
        let mut nodes = Nodes::new(site, &self.args.node, context.matches)?;
        if let [Origin::Catalogs(from), Origin::Catalogs(to)] = &self.origins {
            let names: BTreeSet<_> =
                [from, to].into_iter().flat_map(|all| catalog_names(all)).collect();
            nodes.default_to(names);
        }
        let selection = nodes.selection(&self.args.fleet)?;
        let (ignores, mut mask) = (self.ignores()?, self.mask()?);
        let mut compilers = [0, 1].map(|index| {
            let environments = &self.code[index].as_ref()?.environments;
            Some(Compiler::new(environments, &nodes, self.is_upgrade && index == 1))
        });
        for compiler in compilers.iter_mut().flatten().filter(|_| site.collects(&self.args.fleet)) {
            compiler.gather_exports(context);
            compiler
                .exported
                .iter()
                .flat_map(|all| &all.secrets)
                .for_each(|secret| mask.add(secret));
        }

        let environment =
            |index: usize| self.code[index].as_ref()?.environments.of(&Node::default()).ok();
        let comparer =
            Comparer::new(&ignores, &mask, environment(0).zip(environment(1)).map(Into::into));
        let placeholders = Mutex::new(Tally::default());
        let summary = nodes.for_selected(context, &selection, |_: &mut (), node| {
            let [before, after] = [0, 1].map(|index| match &compilers[index] {
                Some(compiler) => compiler.compile(node.clone()),
                None => self.stored(index, &node.name),
            });
            comparer.add(&node.name, &before, &after);
            // Other messages are left out, since code can log a secret.
            for mut message in after
                .messages
                .into_iter()
                .filter(|message| message.code == DiagnosticCode::Placeholder)
            {
                message.place = None;
                placeholders.lock().add(&node.name, message);
            }
            Ok(())
        })?;
        let report = comparer.finish(summary);

        context.reporter.emit_tally(placeholders.into_inner());
        let sides = self.code.iter().flatten();
        let mut seen = BTreeSet::new();
        for mut warning in
            sides.flat_map(|code| code.environments.path_warnings(!report.failures.is_empty()))
        {
            warning.message = mask.apply_to_message(&warning.message);
            warning.hints = warning.hints.iter().map(|hint| mask.apply_to_message(hint)).collect();
            if seen.insert(warning.message.clone()) {
                context.reporter.emit(&warning);
            }
        }
        Ok(report)
    }

    fn stored(&self, side: usize, node: &str) -> Outcome<Catalog> {
        let read = || {
            let (Origin::Catalogs(folder) | Origin::Environment(folder)) = &self.origins[side]
            else {
                bail!(Internal, "a side has neither code nor catalogs");
            };
            let file = path::join(folder, &catalog_file(node)?);
            if !std::path::Path::new(&file).exists() {
                bail!(NoCatalog, "{} has no catalog for '{node}'", files::shorten(folder));
            }
            // `puppet catalog compile` prints its notices before the catalog.
            let whole = files::read_source(&file, None)?;
            let lines = whole.text().trim_start_matches('\u{feff}').split_inclusive('\n');
            let json: String =
                lines.skip_while(|line| !line.trim_start().starts_with('{')).collect();
            let source = Source::file(file, json);
            read_catalog(&read_value(&source)?)
                .map_err(|error| error.at(source.place(Default::default())))
        };
        outcome_of(read())
    }

    fn ignores(&self) -> Result<Vec<Ignore>> {
        let parse = |text: &String| {
            text.parse().map_err(|fault| error!(BadConfig, "cannot ignore '{text}': {fault}"))
        };
        let own = self.site.config.keys.diff.ignore.iter().map(parse);
        own.chain(self.args.ignore.iter().cloned().map(Ok)).collect()
    }

    /// The secrets at the paths to mask, as the disk and each side have them.
    fn mask(&self) -> Result<Mask<'static>> {
        let real = |given: &String| {
            let missing = || error!(FileNotFound, "there are no secrets to mask at '{given}'");
            files::real(given).ok_or_else(missing)
        };
        let tops = self.mask_paths.iter().map(real).collect::<Result<Vec<_>>>()?;
        let mut mask = Mask::default();
        secrets::add(&mut mask, &Disk, &tops)?;
        for side in self.origins.iter().zip(&self.code) {
            match side {
                (Origin::Revision(_), Some(code)) => secrets::add(&mut mask, &*code.store, &tops)?,
                (Origin::Environment(folder), _) => {
                    let inside = self.mask_paths.iter();
                    let inside =
                        inside.filter_map(|given| path::below(given, &self.site.options.root));
                    let copies = inside.filter_map(|rest| files::real(&path::join(folder, rest)));
                    secrets::add(&mut mask, &Disk, &[copies.collect(), tops.clone()].concat())?;
                }
                _ => {}
            }
        }
        Ok(mask)
    }
}
