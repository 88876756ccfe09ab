//! The checks that Puppet makes of a file between parsing and evaluation.

mod checker;
mod definitions;
mod effect;
mod heredoc;
mod historic;
mod keys;
mod location;
mod names;

use std::sync::Arc;

pub use bunraku_syntax::SourceKind;
use bunraku_syntax::tree::Tree;
use bunraku_syntax::{Feature, Parsed, SyntaxCode, SyntaxError, parse_as};
pub use heredoc::check_heredoc_syntax;
pub use historic::{METAPARAMETERS_OF_0_16, TYPES_OF_0_16};
pub use location::{check_location, namespace_of_file};

use crate::{Diagnostic, Dialect, Level, Source};

/// A parsed and validated file.
#[derive(Debug)]
pub struct Checked {
    /// The tree. Only if there is no error is it whole and fit for lowering.
    pub tree: Tree,
    /// Errors and warnings. The first error is the one that Puppet reports.
    pub diagnostics: Vec<Diagnostic>,
}

impl Checked {
    /// The first error, if there is one.
    pub fn error(&self) -> Option<&Diagnostic> {
        self.diagnostics.iter().find(|diagnostic| diagnostic.level == Level::Error)
    }
}

/// Parses and validates a source. A file with syntax errors is not validated.
pub fn check(source: &Arc<Source>, kind: SourceKind, dialect: Dialect) -> Checked {
    check_embedded(source, kind, dialect, 0)
}

/// `depth` counts the heredocs of Puppet code that hold this source.
fn check_embedded(source: &Arc<Source>, kind: SourceKind, dialect: Dialect, depth: u8) -> Checked {
    let parsed = parse_as(source.text(), kind, dialect);
    Checked { diagnostics: diagnose(source, &parsed, kind, dialect, depth), tree: parsed.tree }
}

fn diagnose(
    source: &Arc<Source>,
    parsed: &Parsed,
    kind: SourceKind,
    dialect: Dialect,
    depth: u8,
) -> Vec<Diagnostic> {
    let mut errors = parsed.errors.clone();
    if let Some(first) = errors.first_mut().filter(|error| error.code == SyntaxCode::Syntax) {
        first.hints.extend(newer_dialect(source.text(), kind, dialect));
    }
    let errors = errors.into_iter().map(|error| diagnostic(source, Level::Error, error));
    let warnings = parsed.warnings.iter().map(|it| diagnostic(source, Level::Warning, it.clone()));
    let mut diagnostics: Vec<_> = errors.chain(warnings).collect();
    if parsed.errors.is_empty() {
        diagnostics.append(&mut checker::validate(&parsed.tree, source, kind, dialect, depth));
    }
    diagnostics
}

/// Names the first dialect after a historic one in which the text has no syntax error.
fn newer_dialect(text: &str, kind: SourceKind, dialect: Dialect) -> Option<String> {
    let mut newer =
        Dialect::ALL.into_iter().filter(|other| *other > dialect && !dialect.has(Feature::Plans));
    let fitting = newer.find(|other| parse_as(text, kind, *other).errors.is_empty())?;
    Some(format!("this file has no syntax error in dialect {fitting}"))
}

fn diagnostic(source: &Arc<Source>, level: Level, error: SyntaxError) -> Diagnostic {
    let mut diagnostic =
        Diagnostic::new(level, error.code.into(), error.message).at(source.place(error.span));
    diagnostic.hints = error.hints;
    error.labels.into_iter().fold(diagnostic, |it, (span, text)| it.label(source.place(span), text))
}
