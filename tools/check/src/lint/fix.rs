//! Applying fixes.

use std::sync::Arc;

use bunraku_formats::yaml::locate_scalars;
use bunraku_model::Source;
use bunraku_project::files;
use bunraku_syntax::{Written, pn};
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_128;

use super::control::Ignores;
use super::linter::{Subject, apply};
use super::rule::Fixes;
use super::{Finding, Linter, Rule};
use crate::{FileKind, Target};

/// A text after its fixes.
#[derive(Debug)]
#[non_exhaustive]
pub struct Fixed {
    /// The new text, which is the old one if nothing was fixed.
    pub source: Arc<Source>,
    /// What was fixed. Each has its place in the text as it was just before.
    pub findings: Vec<Finding>,
}

impl Linter {
    /// Applies every fix, and those that the fixes call for in turn.
    pub fn fix(&self, target: &Target, text: &Arc<Source>) -> Fixed {
        let path = files::absolute(&target.path);
        self.fixed(Subject { path: &path, kind: target.kind, index: None, wants_fixes: true }, text)
    }

    /// Rules take turns, so that no two edit one text and each change is verified alone.
    pub(super) fn fixed(&self, subject: Subject, source: &Arc<Source>) -> Fixed {
        let subject = Subject { index: None, ..subject };
        let mut rules = self.rules.clone();
        rules.retain(|rule| rule.fixes != Fixes::Nothing);
        let mut fixed = Fixed { source: Arc::clone(source), findings: Vec::new() };
        // Should two rules undo each other's work, a text comes back.
        let mut seen = FxHashSet::from_iter([xxh3_128(source.text().as_bytes())]);
        loop {
            let step = self.with_file(subject, &fixed.source, |file, written| {
                let ignores = Ignores::of(file);
                let is_whole = written.is_none_or(|written| written.parsed.errors.is_empty())
                    && file.data.as_ref().is_none_or(|data| data.is_ok());
                rules.iter().enumerate().find_map(|(turn, rule)| {
                    let mut findings = apply(rule, file, &ignores, is_whole);
                    let text = edit(file.text, &mut findings)?;
                    let is_sound = self.keeps_promise(rule, (file.kind, file.text, written), &text);
                    (is_sound && seen.insert(xxh3_128(text.as_bytes())))
                        .then_some((turn, text, findings))
                })
            });
            let Some((turn, text, mut findings)) = step else { return fixed };
            rules.rotate_left(turn + 1);
            fixed.findings.append(&mut findings);
            fixed.source = match source.path() {
                Some(path) => Source::file(Arc::clone(path), text),
                None => Source::inline(text),
            };
        }
    }

    fn keeps_promise(
        &self,
        rule: &Rule,
        old: (FileKind, &str, Option<&Written>),
        new: &str,
    ) -> bool {
        let (kind, text, written) = old;
        match (written, self.parse(kind, new)) {
            (Some(old), Some(new)) => {
                let is_same = || pn::to_pn(&old.parsed.tree) == pn::to_pn(&new.parsed.tree);
                new.parsed.errors.is_empty()
                    && (rule.fixes != Fixes::KeepTree || is_same())
                    && old.comments.len() <= new.comments.len()
            }
            _ if kind == FileKind::Erb => {
                crate::file::check_erb(&Source::inline(new), self.dialect).is_none()
            }
            _ => locate_scalars(text).count() == locate_scalars(new).count(),
        }
    }
}

/// The text with as many fixes as do not overlap, if there are any. Only their findings are kept.
fn edit(text: &str, findings: &mut Vec<Finding>) -> Option<String> {
    let start = |finding: &Finding| Some(finding.fix.as_ref()?.edits.first()?.span.start);
    findings.retain(|finding| finding.ignored.is_none() && finding.fix.is_some());
    findings.sort_by_key(start);
    let (mut edited, mut done, mut last_start) = (String::new(), 0, None);
    findings.retain(|finding| {
        let is_free = start(finding) >= Some(done as u32) && start(finding) != last_start;
        for edit in finding.fix.iter().flat_map(|fix| &fix.edits).filter(|_| is_free) {
            edited.extend([&text[done..edit.span.start as usize], &edit.text]);
            (done, last_start) = (edit.span.end as usize, start(finding));
        }
        is_free
    });
    (!findings.is_empty()).then(|| edited + &text[done..])
}
