//! Loading in the historic dialects: `import`.

use std::sync::Arc;

use bunraku_model::program::{Definition, DefinitionKind, Directive, Import, Unit};
use bunraku_model::{Diagnostic, Name, Result, Semantics, error, warning};
use bunraku_primitives::glob::escape;
use bunraku_primitives::{NameSet, with_stack};
use rustc_hash::FxHashSet;

use super::Environment;
use crate::host::path;
use crate::limits;

/// How long a chain of files that import each other may be.
const MAX_IMPORT_DEPTH: usize = 100;

/// Reads what files import, each file once.
struct Importer<'a> {
    env: &'a Environment,
    module: Option<Name>,
    read: FxHashSet<String>,
    warnings: &'a mut Vec<Diagnostic>,
    /// Every file after those that it imports, in a dialect where imports come first.
    units: Vec<Unit>,
}

impl Environment {
    /// Gives `units` with the files that they import, ready to be merged.
    pub(crate) fn with_imports(
        &self,
        units: Vec<Unit>,
        module: Option<Name>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Vec<Unit>> {
        let read = units.iter().filter_map(|unit| Some(unit.source.path()?.to_string())).collect();
        let mut importer = Importer { env: self, module, read, warnings, units: Vec::new() };
        for unit in units {
            importer.follow(&unit, 0)?;
            importer.units.push(unit);
        }
        let mut units = importer.units;
        if Semantics::of(self.dialect()).joins_classes {
            join_classes(&mut units);
        }
        Ok(units)
    }

    /// Adds to the manifest of a module the definitions of the files that it imports.
    pub(crate) fn with_imported_definitions(
        &self,
        unit: Unit,
        module: Option<Name>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Unit> {
        let mut units = self.with_imports(vec![unit], module, warnings)?;
        let mut whole = units.remove(units.len() - 1);
        for mut imported in units {
            whole.definitions.append(&mut imported.definitions);
            whole.directives.append(&mut imported.directives);
        }
        Ok(whole)
    }
}

impl Importer<'_> {
    fn follow(&mut self, unit: &Unit, depth: usize) -> Result<()> {
        for directive in &unit.directives {
            if let Directive::Import(import) = directive {
                with_stack(|| self.import(import, depth))
                    .map_err(|error| error.at(import.place.clone()))?;
            }
        }
        Ok(())
    }

    fn import(&mut self, import: &Import, depth: usize) -> Result<()> {
        if depth == MAX_IMPORT_DEPTH {
            return Err(limits::exceeded(
                MAX_IMPORT_DEPTH,
                "files that import each other in a chain",
            ));
        }
        let in_place = Semantics::of(self.env.dialect()).runs_in_order;
        let (files, module) = self.files(import, in_place)?;
        let mut units = Vec::new();
        for file in files {
            if !self.read.insert(file.clone()) {
                let warning =
                    warning!(RepeatedImport, "'{file}' has been read already, and is skipped");
                self.warnings.extend(in_place.then(|| warning.at(import.place.clone())));
            } else if let Some(mut loaded) = self.env.load_imported(&file, module)? {
                self.warnings.append(&mut loaded.warnings);
                self.follow(&loaded.content, depth + 1)?;
                match in_place {
                    true => units.push(Arc::new(loaded.content)),
                    false => self.units.push(loaded.content),
                }
            }
        }
        import.files.get_or_init(|| units);
        Ok(())
    }

    /// The files that a glob names, and their module. Dialect 3.2 tries the glob as the name of a
    /// module first, and adds `.pp` to a name that has no extension.
    fn files(&self, import: &Import, as_written: bool) -> Result<(Vec<String>, Option<Name>)> {
        let glob = import.glob.as_str();
        let (first, rest) = glob.split_once('/').unwrap_or((glob, "init.pp"));
        let module = self.env.module(first).filter(|_| !as_written);
        let folder =
            import.place.source.path().and_then(|file| path::split(file)).map(|(folder, _)| folder);
        let (folder, relative) = match (module, folder) {
            (Some(module), _) => (path::join(&module.path, "manifests"), rest),
            (None, Some(folder)) => (folder.to_owned(), glob),
            (None, None) if as_written => {
                return Err(error!(
                    FileNotFound,
                    "code that is in no file has no folder to import from"
                ));
            }
            (None, None) => (self.env.options.root.clone(), glob),
        };
        let lacks_extension =
            !as_written && relative.rsplit('/').next().is_some_and(|name| !name.contains('.'));
        let extension = if lacks_extension { ".pp" } else { "" };
        let pattern = path::join(&escape(&folder), &format!("{relative}{extension}"));
        let mut files = self.env.host.glob(&path::normalize(&pattern))?;
        files.retain(|file| self.env.host.is_file(file));
        if files.is_empty() {
            let error = error!(FileNotFound, "no file matches '{glob}' in '{folder}'");
            return Err(if glob.contains('$') {
                error.hint("`import` does not interpolate")
            } else {
                error
            });
        }
        Ok((files, module.map(|module| module.name).or(self.module)))
    }
}

/// Among files that are loaded together, turns each later definition of a class into an addition
/// to the first.
fn join_classes(units: &mut [Unit]) {
    let mut seen = NameSet::default();
    for unit in units {
        let is_repeated =
            |it: &mut Arc<Definition>| it.kind == DefinitionKind::Class && !seen.insert(it.name);
        unit.directives
            .extend(unit.definitions.extract_if(.., is_repeated).map(Directive::Addition));
    }
}
