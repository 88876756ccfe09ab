//! Reading, parsing and lowering of manifests and EPP templates, each once.

use std::sync::Arc;

use bunraku_lexer::Feature;
use bunraku_model::diagnostic::Raised;
use bunraku_model::lower::{lower, lower_template};
use bunraku_model::merge::{Program, merge};
use bunraku_model::program::{Definition, DefinitionKind, Template, Unit};
use bunraku_model::validate::{self, SourceKind};
use bunraku_model::{
    Diagnostic, DiagnosticCode, Dialect, Level, Name, Result, Semantics, Source, Span, error,
};
use bunraku_primitives::{glob, split_last_segment};
use bunraku_reads::{Read, Reads};
use bunraku_syntax::tree::Tree;

use super::{Environment, Manifest, Strict};
use crate::host::{Host, Kind, path};

/// The file that Puppet names for the text of `inline_epp`.
const INLINE_EPP: &str = "inlined-epp-text";

/// What a file gave, with the warnings that each compile which uses it reports.
#[derive(Debug, Default)]
pub(crate) struct Loaded<T> {
    pub(crate) content: T,
    pub(crate) warnings: Vec<Diagnostic>,
}

/// Reads a text file, if there is one.
pub(crate) fn read_source(host: &dyn Host, file: &str) -> Result<Option<Arc<Source>>> {
    match host.read(file) {
        Ok(bytes) => Source::decode(file, bytes).map(Some),
        Err(error) if error.is_absent() => Ok(None),
        Err(error) => Err(error.to_error(file)),
    }
}

impl Environment {
    /// Reads a text file, if there is one.
    pub(crate) fn read_source(&self, file: &str) -> Result<Option<Arc<Source>>> {
        let source = read_source(&*self.host, file)?;
        Ok(if self.parsed.is_some() { source.map(Source::passing) } else { source })
    }

    /// Parses and validates code, and fails with the error that Puppet would report.
    pub(crate) fn parse(
        &self,
        source: &Arc<Source>,
        kind: SourceKind,
    ) -> Result<Loaded<Arc<Tree>>> {
        let file = source.path().map(|path| &**path);
        let (tree, mut diagnostics) = self.parse_once(file, (kind, source.text()), || {
            let checked = validate::check(source, kind, self.options.dialect);
            (Arc::new(checked.tree), checked.diagnostics)
        });
        diagnostics.retain_mut(|found| self.weigh(found, file));
        fail_on_error(&diagnostics)?;
        Ok(Loaded { content: tree, warnings: diagnostics })
    }

    /// Gives a repeated key the level that `strict` says, and tells whether a message stays.
    fn weigh(&self, found: &mut Diagnostic, file: Option<&str>) -> bool {
        if found.code != DiagnosticCode::DuplicateKey || !self.dialect().has(Feature::StrictChecks)
        {
            return true;
        }
        let strict = self.settings.strict;
        found.level = if strict == Strict::Error { Level::Error } else { Level::Warning };
        match file.filter(|_| self.options.surveys && strict == Strict::Error) {
            Some(file) => self.passed_faults.lock().push((file.to_owned(), found.clone())),
            None => return strict != Strict::Off,
        }
        false
    }

    /// The faults that a survey has passed over in the files that a compile read.
    pub(crate) fn faults_passed_in(&self, reads: &Reads) -> Vec<Diagnostic> {
        let mut passed = self.passed_faults.lock().clone();
        if passed.is_empty() {
            return Vec::new();
        }
        let reads = reads.list();
        passed.retain(|(file, _)| {
            reads.iter().any(|it| matches!(it, Read::File(read) if **read == **file))
        });
        // Threads parse in any order.
        passed.sort_by(|(one, _), (other, _)| one.cmp(other));
        passed.into_iter().map(|(_, fault)| fault).collect()
    }

    /// Parses and lowers a manifest that is not found by the name of what it defines.
    pub(crate) fn lower_manifest(&self, source: &Arc<Source>) -> Result<Loaded<Unit>> {
        let Loaded { content: tree, warnings } = self.parse(source, SourceKind::Manifest)?;
        Ok(Loaded {
            content: lower(source, &tree, Some(Name::new("")), self.options.dialect),
            warnings,
        })
    }

    /// Parses and lowers a file of stubs. Every dialect has these, so they are in the newest.
    pub(super) fn lower_stubs(&self, source: &Arc<Source>) -> Result<Unit> {
        let checked = validate::check(source, SourceKind::Manifest, Dialect::NEWEST);
        fail_on_error(&checked.diagnostics)?;
        Ok(lower(source, &Arc::new(checked.tree), Some(Name::new("")), Dialect::NEWEST))
    }

    /// Loads the file in which the autoloader expects `name`, if it exists.
    pub(super) fn load_named(
        &self,
        file: &str,
        name: &str,
        module: Option<Name>,
    ) -> Result<Option<Loaded<Unit>>> {
        let Some(source) = self.read_source(file)? else { return Ok(None) };
        let Loaded { content: tree, mut warnings } = self.parse(&source, SourceKind::Manifest)?;
        if module.is_some() {
            warnings.extend(validate::check_location(&tree, &source, name, self.options.dialect));
            fail_on_error(&warnings)?;
        }
        let mut unit = lower(&source, &tree, module, self.options.dialect);
        if Semantics::of(self.dialect()).directives {
            unit = self.with_imported_definitions(unit, module, &mut warnings)?;
        }
        Ok(Some(Loaded { content: unit, warnings }))
    }

    /// Loads a file that `import` names, if it exists.
    pub(crate) fn load_imported(
        &self,
        file: &str,
        module: Option<Name>,
    ) -> Result<Option<Loaded<Unit>>> {
        let Some(source) = self.read_source(file)? else { return Ok(None) };
        let Loaded { content: tree, warnings } = self.parse(&source, SourceKind::Manifest)?;
        Ok(Some(Loaded { content: lower(&source, &tree, module, self.options.dialect), warnings }))
    }

    /// The manifest in which a class or defined type called `name` belongs, if it exists.
    pub(crate) fn module_manifest(&self, name: Name) -> Result<Option<&Loaded<Unit>>> {
        let loaded = self.manifests.get_or_init(&name, || {
            let (module, rest) = name.split_once("::").unwrap_or((&name, "init"));
            let is_path = |part: &str| !part.is_empty() && !part.contains(['/', '.']);
            match self.module(module) {
                Some(module)
                    if name.split("::").all(is_path) && (rest != "init" || name == module.name) =>
                {
                    let file = format!("{}/manifests/{}.pp", module.path, rest.replace("::", "/"));
                    self.load_named(&file, &name, Some(module.name))
                }
                _ => Ok(None),
            }
        });
        lend(loaded).map(Option::as_ref)
    }

    /// The main manifest.
    pub(crate) fn main(&self) -> Result<&Loaded<Program>> {
        lend(self.main.get_or_init(|| {
            let mut warnings = self.warnings.clone();
            let mut units = Vec::new();
            for source in self.main_sources()? {
                let mut loaded = self.lower_manifest(&source)?;
                warnings.append(&mut loaded.warnings);
                units.push(loaded.content);
            }
            if Semantics::of(self.dialect()).directives {
                units = self.with_imports(units, Some(Name::new("")), &mut warnings)?;
            }
            let program = merge(units.into_iter().map(Arc::new))?;
            if !program.aliases.is_empty() {
                crate::resource_types::check_aliases(&program)?;
            }
            Ok(Loaded { content: program, warnings })
        }))
    }

    /// The node definitions of the main manifest, in order. One with several names comes once for
    /// each.
    pub fn node_definitions(&self) -> Result<impl Iterator<Item = &Definition>> {
        let definitions = self.main()?.content.definitions.iter().map(|definition| &**definition);
        Ok(definitions.filter(|definition| definition.kind == DefinitionKind::Node))
    }

    /// Whether there is a main manifest.
    pub fn has_manifest(&self) -> bool {
        match &self.manifest {
            Manifest::Code(_) => true,
            Manifest::Path(path) => self.host.kind(path).is_ok(),
        }
    }

    fn main_sources(&self) -> Result<Vec<Arc<Source>>> {
        let manifest = match &self.manifest {
            Manifest::Code(code) => return Ok(vec![Source::inline(code.as_str())]),
            Manifest::Path(path) => path,
        };
        let files = match self.host.kind(manifest) {
            Ok(Kind::Folder) if !Semantics::of(self.dialect()).manifest_folders => {
                let site = format!("{manifest}/site.pp");
                if self.options.manifest.is_some() && !self.host.is_file(&site) {
                    let (dialect, folder) = (self.dialect(), manifest);
                    bunraku_model::bail!(
                        Dialect,
                        "dialect {dialect} reads only site.pp, and '{folder}' has none"
                    );
                }
                vec![site]
            }
            Ok(Kind::Folder) => self.manifests_below(manifest)?,
            Ok(Kind::File) => vec![manifest.clone()],
            Err(error) if error.is_absent() && self.options.manifest.is_none() => Vec::new(),
            Err(error) => return Err(error.to_error(manifest)),
        };
        files.iter().filter_map(|file| self.read_source(file).transpose()).collect()
    }

    /// The `.pp` files in a folder and below it, in the order of their paths.
    pub(super) fn manifests_below(&self, top: &str) -> Result<Vec<String>> {
        let mut files = self.host.glob(&format!("{}/**/*.pp", glob::escape(top)))?;
        files.retain(|file| self.host.is_file(file));
        files.sort_unstable();
        Ok(files)
    }

    /// The absolute path that `module/file` has in a module's `folder`, if the file exists.
    pub(crate) fn find_file(&self, folder: &str, reference: &str) -> Option<&str> {
        let key = smol_str::format_smolstr!("{folder}/{reference}");
        if let Some(found) = self.found_files.get(key.as_str()) {
            return Some(found);
        }
        // Only what exists is kept, since code can ask for other names on each node.
        let (found, trace) = bunraku_reads::traced(|| {
            let file = if reference.starts_with('/') {
                reference.to_owned()
            } else {
                let (module, rest) = reference.split_once('/')?;
                format!("{}/{folder}/{}", self.module(module)?.path, rest.trim_start_matches('/'))
            };
            self.host.kind(&file).is_ok().then_some(file)
        });
        let found = found?;
        Some(self.found_files.get_or_init(key.as_str(), || {
            trace.replay();
            found
        }))
    }

    /// The EPP template that `epp(reference)` means.
    pub(crate) fn epp_file(&self, reference: &str) -> Result<&Loaded<Template>> {
        lend(self.templates.get_or_init(reference, || {
            let is_whole = reference.ends_with(".epp")
                || reference.starts_with('/') && self.host.is_file(reference);
            let reference =
                if is_whole { reference.to_owned() } else { format!("{reference}.epp") };
            let source = self
                .find_file("templates", &reference)
                .map(|file| self.read_source(file))
                .transpose()?;
            self.lower_epp(
                &source.flatten().ok_or_else(|| self.missing_file("templates", &reference))?,
            )
        }))
    }

    /// The EPP template whose text is `text`.
    pub(crate) fn epp_inline(&self, text: &str) -> Result<Arc<Loaded<Template>>> {
        let lower = || self.lower_epp(&Source::file(INLINE_EPP, text)).map(Arc::new);
        self.inline_templates.get_or_make(text, lower)
    }

    fn lower_epp(&self, source: &Arc<Source>) -> Result<Loaded<Template>> {
        let Loaded { content: tree, warnings } = self.parse(source, SourceKind::Template)?;
        Ok(Loaded { content: lower_template(source, &tree, self.options.dialect), warnings })
    }

    /// The error for a `module/file` that is not in the module's `folder`.
    pub(crate) fn missing_file(&self, folder: &str, reference: &str) -> Diagnostic {
        let error =
            error!(FileNotFound, "there is no {} '{reference}'", folder.trim_end_matches('s'));
        let words = match folder {
            "templates" => format!("Could not find template '{reference}'"),
            _ => format!("Could not find any files from {reference}"),
        };
        let error = error.in_puppet(Raised::Parse, words);
        let Some((name, rest)) = reference.split_once('/').filter(|(name, _)| !name.is_empty())
        else {
            return error;
        };
        let Some(module) = self.module(name) else { return self.without_module(error, name) };
        if let Some(rest) = path::below(rest, folder) {
            return error.hint(format!("leave out the folder: '{name}/{rest}'"));
        }
        let folder = path::join(&module.path, folder);
        let files = self.host.glob(&format!("{}/**/*", glob::escape(&folder))).unwrap_or_default();
        let known =
            files.iter().filter_map(|file| Some(format!("{name}/{}", path::below(file, &folder)?)));
        error.hint(format!("it would be at {folder}/{rest}")).suggest(reference, known)
    }

    /// Adds to an error that the module `name` is not on the module path.
    pub(crate) fn without_module(&self, error: Diagnostic, name: &str) -> Diagnostic {
        error
            .hint(self.why_no_module(name))
            .suggest(name, self.modules().map(|module| module.name.as_str()))
    }
}

/// `a::b::c`, `a::b` and `a`: the names of the manifests that may define `a::b::c`.
pub(crate) fn namespaces(name: Name) -> impl Iterator<Item = Name> {
    std::iter::successors(Some(name), |name| {
        split_last_segment(name).map(|(outer, _)| Name::new(outer))
    })
}

/// Lends what a cache holds, or copies its error.
pub(crate) fn lend<T>(cached: &Result<T>) -> Result<&T> {
    cached.as_ref().map_err(Diagnostic::clone)
}

fn fail_on_error(diagnostics: &[Diagnostic]) -> Result<()> {
    diagnostics
        .iter()
        .find(|found| found.level == Level::Error)
        .map_or(Ok(()), |error| Err(error.clone()))
}

/// The error for a file that does not hold just the one definition that its path promises.
pub(super) fn wrong_content(unit: &Unit, what: &str, name: &str) -> Diagnostic {
    error!(MisplacedDefinition, "this file must define the {what} '{name}', and nothing else")
        .label(unit.source.place(Span::default()), "the file")
}
