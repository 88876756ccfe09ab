//! Linting files and folders.

use std::sync::{Arc, OnceLock};

use bunraku_model::{Diagnostic, DiagnosticCode, Level, Result, Source};
use bunraku_project::fleet::Workers;
use bunraku_project::messages::some_of;
use bunraku_project::{Project, ProjectOptions, files};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::linter::Subject;
use super::names::Knowledge;
use super::roots::Roots;
use super::{Finding, Linter};
use crate::index::Index;
use crate::{FileKind, Selection, Target};

/// What a run found.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Linted {
    /// For each file, what was fixed and what is left.
    pub files: Vec<LintedFile>,
    /// Messages about what could not be read, written or checked.
    pub remarks: Vec<Diagnostic>,
    /// With `--fix`, what became of standard input.
    pub fixed_input: Option<Arc<Source>>,
}

/// What a run found in one file.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct LintedFile {
    /// The findings that `--fix` has settled.
    pub fixed: Vec<Finding>,
    /// The others, ignored ones included.
    pub findings: Vec<Finding>,
}

/// An environment or a lone module, whose index is opened for the first file that needs it.
#[derive(Default)]
struct Home {
    index: OnceLock<Result<Index>>,
    knowledge: Knowledge,
}

impl Linter {
    /// Lints files on all cores, and fixes them if the settings say so.
    ///
    /// Each file's names are checked against the environment or module that it is in, which is
    /// opened with `options`.
    pub fn run(
        &self,
        selection: &Selection,
        options: &ProjectOptions,
        workers: &Workers,
    ) -> Linted {
        let mut selected = selection.find();
        let no_files = selected.no_files();
        selected.targets.retain(|it| !self.settings.ignores(selection.name_of(&it.path)));
        let mut linted = Linted { remarks: selected.remarks, ..Linted::default() };
        linted.remarks.extend(no_files);

        let full_path = |target: &Target| files::absolute(selection.name_of(&target.path));
        let (mut roots, mut homes) = (Roots::default(), IndexMap::<String, Home>::new());
        let needs_index = self.rules.iter().any(|rule| rule.needs_index());
        let mut home_of = FxHashMap::default();
        for target in selected.targets.iter().filter(|_| needs_index) {
            if let Some(root) = roots.of_file(&full_path(target)) {
                let home = homes.entry(root.to_owned());
                home_of.insert(&target.path, home.index());
                home.or_default();
            }
        }
        let results = selection.map_files(&selected.targets, workers, |target, source, admit| {
            let home = home_of.get(&target.path).and_then(|at| homes.get_index(*at));
            let index = home.and_then(|(root, Home { index, knowledge })| {
                let options =
                    || ProjectOptions { environment: Some(root.clone()), ..options.clone() };
                let index = index.get_or_init(|| Index::open(&Project::open(&options())?));
                Some((index.as_ref().ok()?, knowledge))
            });
            let path = full_path(target);
            let subject = Subject { path: &path, kind: target.kind, index, wants_fixes: false };
            self.lint_file(subject, target, source, admit)
        });
        for (target, result) in selected.targets.iter().zip(results) {
            match result {
                Err(error) if error.code == DiagnosticCode::Encoding && may_be_binary(target) => {}
                Ok((file, input)) => {
                    linted.files.push(file);
                    linted.fixed_input = linted.fixed_input.take().or(input);
                }
                Err(error) => linted.remarks.push(error),
            }
        }
        linted.remarks.extend(unchecked(homes.values()));
        linted
    }

    fn lint_file(
        &self,
        subject: Subject,
        target: &Target,
        source: &Arc<Source>,
        admit: &dyn Fn() -> Result<()>,
    ) -> Result<(LintedFile, Option<Arc<Source>>)> {
        if !self.settings.fix {
            let findings = self.findings(subject, source);
            if !findings.is_empty() {
                admit()?;
            }
            return Ok((LintedFile { fixed: Vec::new(), findings }, None));
        }
        admit()?;
        let fixed = self.fixed(Subject { wants_fixes: true, ..subject }, source);
        let is_input = target.path == "-";
        if !is_input && !fixed.findings.is_empty() {
            files::replace(&target.path, fixed.source.text().as_bytes())?;
        }
        let findings = self.findings(subject, &fixed.source);
        Ok((LintedFile { fixed: fixed.findings, findings }, is_input.then_some(fixed.source)))
    }
}

/// Says, once for the whole run, why some names were not checked.
fn unchecked<'a>(homes: impl Iterator<Item = &'a Home>) -> Vec<Diagnostic> {
    let (mut causes, mut missing) = (Vec::new(), Vec::new());
    for home in homes {
        missing.extend(home.knowledge.missing_modules());
        let fault = home.index.get().and_then(|index| index.as_ref().err());
        causes.extend(fault.map(|fault| format!("names are not checked: {}", fault.message)));
    }
    missing.sort();
    missing.dedup();
    if !missing.is_empty() {
        let modules = some_of(&missing);
        causes.push(format!(
            "the names of modules that are not installed are not checked: {modules}"
        ));
    }
    let code = DiagnosticCode::Lint("unchecked_names");
    causes.into_iter().map(|cause| Diagnostic::new(Level::Notice, code, cause)).collect()
}

/// Whether a file that is not UTF-8 is no matter for lint: an ERB template, or a compiled policy
/// of SELinux, whose name ends with `.pp` too.
fn may_be_binary(target: &Target) -> bool {
    let is_policy = |bytes: Vec<u8>| bytes.starts_with(&0xf97c_ff8f_u32.to_le_bytes());
    target.kind == FileKind::Erb || files::read(&target.path).is_ok_and(is_policy)
}
