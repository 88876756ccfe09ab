//! Two sides of a project, compiled and compared.

use std::collections::BTreeSet;
use std::time::SystemTime;

use bunraku_eval::Outcome;
use bunraku_eval::host::{Disk, path};
use bunraku_eval::node::{Node, read_value};
use bunraku_model::catalog::Catalog;
use bunraku_model::mask::Mask;
use bunraku_model::{Diagnostic, DiagnosticCode, Result, Semantics, Source, bail, error};
use bunraku_project::catalogs::{catalog_file, catalog_names};
use bunraku_project::fleet::{Selection, Tally, Workers};
use bunraku_project::{NodeCompiler, NodeOptions, Nodes, Project, ProjectOptions, files};
use parking_lot::Mutex;

use crate::side::{Code, Opener, Origin};
use crate::{Comparer, DiffOptions, Ignore, Report, read_catalog, secrets};

/// The seed of both sides. A fixed one makes a report the same from run to run.
const SEED: u64 = 1;

/// The two sides of a change, open and ready to be compared for any nodes.
pub struct Diff {
    project: Project,
    origins: [Origin; 2],
    labels: [String; 2],
    /// The code of each side that is not stored catalogs.
    code: [Option<Code>; 2],
    is_upgrade: bool,
    ignores: Vec<Ignore>,
    mask_paths: Vec<String>,
    /// What each side's own `bunraku.toml` masks, which need not exist on the other.
    side_masks: Vec<String>,
}

/// A report, and what the run has to say besides.
#[derive(Debug)]
#[non_exhaustive]
pub struct Findings {
    /// What the change does.
    pub report: Report,
    /// The Hiera values that stand-ins took the place of.
    pub placeholders: Tally,
    /// The warnings that are no one node's.
    pub warnings: Vec<Diagnostic>,
}

impl Diff {
    /// Opens the project, and both sides of it.
    pub fn open(mut chosen: ProjectOptions, options: &DiffOptions) -> Result<Diff> {
        let DiffOptions { from, to, .. } = options;
        let mut origins = [
            from.place.as_deref().map_or(Origin::Revision("HEAD".to_owned()), Origin::of),
            to.place.as_deref().map_or(Origin::WorkingTree, Origin::of),
        ];
        // With no working tree or revision among the sides, a side's folder is the environment.
        if let [Origin::Environment(_) | Origin::Catalogs(_), Origin::Environment(folder)]
        | [Origin::Environment(folder), Origin::Catalogs(_)] = &origins
        {
            chosen.environment.get_or_insert_with(|| folder.clone());
        }
        let mut project = Project::open(&chosen)?;
        for origin in &origins {
            if let Origin::Environment(folder) | Origin::Catalogs(folder) = origin {
                project.bounds.check(folder)?;
                project.bounds.add(folder);
            }
        }
        let labels = origins.each_ref().map(|origin| origin.label().to_owned());
        for origin in &mut origins {
            if *origin == Origin::Environment(project.options.root.clone()) {
                *origin = Origin::WorkingTree;
            }
        }

        let modulepaths = [&from.modulepath, &to.modulepath].map(Option::as_deref);
        let own_paths = modulepaths.iter().flatten().copied().flatten();
        let mut opener = Opener {
            project: &project,
            own_paths: own_paths.map(|given| project.bounds.check(given)).collect::<Result<_>>()?,
            hidden: Vec::new(),
            moment: (SystemTime::now(), SEED),
            git: Default::default(),
        };
        from.place.iter().chain(&to.place).try_for_each(|given| opener.refuse_ambiguous(given))?;
        let dialects = [from.dialect, to.dialect].map(|own| own.unwrap_or(project.options.dialect));
        let stores = [opener.store(&origins[0])?, opener.store(&origins[1])?];
        // A change must not lay open what the other side keeps secret.
        let mut side_masks = Vec::new();
        for (origin, store) in origins.iter().zip(&stores) {
            let own = secrets::of_side(&project, &chosen.config, origin, &**store)?;
            side_masks.extend(own.masks);
            opener.hidden.extend(own.keys);
        }
        let open = |index: usize| match &origins[index] {
            Origin::Catalogs(_) => Ok(None),
            origin => {
                let store = stores[index].clone();
                opener.open(origin, store, dialects[index], modulepaths[index]).map(Some)
            }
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
        let mut mask_paths = project.config.diff_masks()?;
        for given in &options.mask {
            mask_paths.push(project.bounds.check(given)?);
        }
        let [old, new] = dialects.map(|dialect| Semantics::of(dialect).strict_by_default);
        let is_upgrade = new && !old;
        let parse = |text: &String| {
            text.parse().map_err(|fault| error!(BadConfig, "cannot ignore '{text}': {fault}"))
        };
        let own = project.config.diff_ignores().iter().map(parse);
        let ignores = own.chain(options.ignore.iter().cloned().map(Ok)).collect::<Result<_>>()?;
        Ok(Diff { project, origins, labels, code, is_upgrade, ignores, mask_paths, side_masks })
    }

    /// The project that both sides are versions of.
    pub fn project(&self) -> &Project {
        &self.project
    }

    /// Compiles the selected nodes on both sides, and compares their catalogs.
    pub fn run(
        &self,
        nodes: NodeOptions,
        selection: &Selection,
        workers: &Workers,
    ) -> Result<Findings> {
        let mut nodes = Nodes::new(&self.project, nodes)?;
        if let [Origin::Catalogs(from), Origin::Catalogs(to)] = &self.origins {
            let names: BTreeSet<_> =
                [from, to].into_iter().flat_map(|all| catalog_names(all)).collect();
            nodes.default_to(names);
        }
        let mask = self.mask()?;
        let compilers = [0, 1].map(|index| {
            let environments = &self.code[index].as_ref()?.environments;
            let mut compiler = NodeCompiler::new(environments, &nodes, workers);
            compiler.drops_legacy_facts = self.is_upgrade && index == 1;
            Some(compiler)
        });

        let sides = self.code.iter().flatten();
        let environments = sides.filter_map(|code| code.environments.of(&Node::default()).ok());
        let comparer = Comparer::new(&self.ignores, &mask, environments.collect());
        let placeholders = Mutex::new(Tally::default());
        let compare = |_: &mut (), node: Node| {
            let [before, after] = [0, 1].map(|index| match &compilers[index] {
                Some(compiler) => compiler.compile(node.clone()),
                None => self.stored(index, &node.name),
            });
            let environments =
                self.code.each_ref().map(|code| code.as_ref()?.environments.of(&node).ok());
            let finding = comparer.compare(&node, [&before, &after], &environments);
            // Other messages are left out, since code can log a secret.
            let mut messages = after.messages;
            messages.retain(|message| message.code == DiagnosticCode::Placeholder);
            Ok((finding, messages))
        };
        let keep = |node: &str, (finding, messages): (_, Vec<Diagnostic>)| {
            comparer.add(node, finding);
            for mut message in messages {
                message.place = None;
                mask.apply_to_diagnostic(&mut message);
                placeholders.lock().add(node, message);
            }
            Ok(())
        };
        let compilers: Vec<_> = compilers.iter().flatten().collect();
        let summary =
            NodeCompiler::for_selected(&compilers, &nodes, selection, workers, compare, keep)?;
        let (sides, root) = (self.labels.clone(), self.project.options.root.clone());
        let report = Report { sides, root, ..comparer.finish(summary) };

        let sides = self.code.iter().flatten();
        let (mut seen, mut warnings) = (BTreeSet::new(), Vec::new());
        let of_paths =
            sides.flat_map(|code| code.environments.path_warnings(!report.failures.is_empty()));
        for mut warning in compilers.iter().flat_map(|it| it.warnings()).chain(of_paths) {
            mask.apply_to_diagnostic(&mut warning);
            if seen.insert(warning.message.clone()) {
                warnings.push(warning);
            }
        }
        Ok(Findings { report, placeholders: placeholders.into_inner(), warnings })
    }

    fn stored(&self, side: usize, node: &str) -> Outcome<Catalog> {
        let read = || {
            let (Origin::Catalogs(folder) | Origin::Environment(folder)) = &self.origins[side]
            else {
                bail!(Internal, "a side has neither code nor catalogs");
            };
            let file = self.project.bounds.check(&path::join(folder, &catalog_file(node)?))?;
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
        Outcome::from(read())
    }

    /// The secrets at the paths to mask, as the disk and each side have them.
    fn mask(&self) -> Result<Mask<'static>> {
        let real = |given: &String| {
            let missing = || error!(FileNotFound, "there are no secrets to mask at '{given}'");
            files::real(given).ok_or_else(missing)
        };
        let mut tops = self.mask_paths.iter().map(real).collect::<Result<Vec<_>>>()?;
        tops.extend(self.side_masks.iter().cloned());
        tops.sort_unstable();
        tops.dedup();
        let mut mask = Mask::default();
        secrets::add(&mut mask, &Disk, &tops)?;
        for side in self.origins.iter().zip(&self.code) {
            match side {
                (Origin::Revision(_), Some(code)) => secrets::add(&mut mask, &*code.store, &tops)?,
                (Origin::Environment(folder), _) => {
                    let inside = self.mask_paths.iter().chain(&self.side_masks);
                    let inside =
                        inside.filter_map(|given| path::below(given, &self.project.options.root));
                    let copies =
                        inside.map(|rest| self.project.bounds.check(&path::join(folder, rest)));
                    let copies = copies.collect::<Result<Vec<_>>>()?;
                    let copies = copies.iter().filter_map(|copy| files::real(copy));
                    secrets::add(&mut mask, &Disk, &[copies.collect(), tops.clone()].concat())?;
                }
                _ => {}
            }
        }
        Ok(mask)
    }
}
