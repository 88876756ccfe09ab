//! The rules, applied to one text.

use std::sync::Arc;

use bunraku_model::{Diagnostic, Dialect, Source};
use bunraku_project::files;
use bunraku_syntax::{Written, parse_written};

use super::control::Ignores;
use super::file::File;
use super::finding::Report;
use super::names::{Knowledge, Names};
use super::own_names::OwnNames;
use super::rule::Fixes;
use super::tokens::Tokens;
use super::{Finding, RULES, Rule, Settings};
use crate::index::Index;
use crate::{FileKind, Target};

/// The rules that some settings turn on. Threads can share it.
pub struct Linter {
    pub(super) settings: Settings,
    pub(super) dialect: Dialect,
    pub(super) rules: Vec<&'static Rule>,
    pub(super) own_names: OwnNames,
}

/// What to know of a file besides its text.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    /// The absolute path.
    pub path: &'a str,
    pub kind: FileKind,
    pub index: Option<(&'a Index, &'a Knowledge)>,
    pub wants_fixes: bool,
}

impl Linter {
    /// A linter for code of one dialect.
    pub fn new(settings: Settings, dialect: Dialect) -> Linter {
        let rules = RULES.iter().copied().filter(|rule| settings.is_on(rule)).collect();
        Linter { settings, dialect, rules, own_names: OwnNames::new(dialect) }
    }

    /// The settings that it was made with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The syntax errors and findings of a text, in its order. Names need an index.
    pub fn lint(&self, target: &Target, text: &Arc<Source>, index: Option<&Index>) -> Vec<Finding> {
        let (path, knowledge) = (files::absolute(&target.path), Knowledge::default());
        let index = index.map(|index| (index, &knowledge));
        self.findings(Subject { path: &path, kind: target.kind, index, wants_fixes: true }, text)
    }

    pub(super) fn findings(&self, subject: Subject, source: &Arc<Source>) -> Vec<Finding> {
        self.with_file(subject, source, |file, written| {
            let errors = written.iter().flat_map(|written| &written.parsed.errors);
            // The errors after the first are often its echoes, and `check` has them all.
            let error = errors.take(1).map(|it| {
                let mut error = Diagnostic::error(it.code, &it.message).at(source.place(it.span));
                error.hints.clone_from(&it.hints);
                Finding::from(error)
            });
            let unreadable = file.data.iter().filter_map(|data| data.as_ref().err().cloned());
            let mut findings: Vec<_> = error.chain(unreadable.map(Finding::from)).collect();
            let (is_whole, ignores) = (findings.is_empty(), Ignores::of(file));
            for rule in &self.rules {
                findings.append(&mut apply(rule, file, &ignores, is_whole));
            }
            findings.extend(ignores.faults.into_iter().map(Finding::from));
            findings.sort_by_key(|finding| finding.span().start);
            findings
        })
    }

    pub(super) fn parse<'a>(&self, kind: FileKind, text: &'a str) -> Option<Written<'a>> {
        let FileKind::Puppet(kind) = kind else { return None };
        Some(parse_written(text, kind, self.dialect))
    }

    pub(super) fn with_file<T>(
        &self,
        subject: Subject,
        source: &Arc<Source>,
        work: impl FnOnce(&File, Option<&Written>) -> T,
    ) -> T {
        let written = self.parse(subject.kind, source.text());
        let written = written.as_ref();
        let tokens = match written {
            Some(written) => Tokens::new(source.text(), &written.tokens),
            None => Tokens::new("", &[]),
        };
        let mut file = File::new(self, (subject.path, subject.kind, source), &tokens, written);
        let wants_names = self.rules.iter().any(|it| it.needs_index() && it.applies_to(file.kind));
        let index = subject.index.filter(|_| wants_names);
        file.names = index.and_then(|(index, known)| Names::new(index, known, &file, written));
        file.wants_fixes = subject.wants_fixes;
        work(&file, written)
    }
}

/// The findings of one rule. `is_whole` tells that the file has no syntax error.
pub(super) fn apply(
    rule: &'static Rule,
    file: &File,
    ignores: &Ignores,
    is_whole: bool,
) -> Vec<Finding> {
    let mut report = Report { rule, source: file.source, findings: Vec::new() };
    if rule.applies_to(file.kind) {
        (rule.check)(file, &mut report);
    }
    for finding in &mut report.findings {
        finding.ignored = ignores.reason(rule, file, finding.span());
        // In broken code, a token may not be what it seems.
        if !is_whole && rule.fixes != Fixes::Repair {
            finding.fix = None;
        }
    }
    report.findings
}
