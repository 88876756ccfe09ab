//! What a rule finds.

use std::sync::Arc;

use bunraku_model::{Diagnostic, DiagnosticCode, Source, Span};

use super::Rule;

/// A place where a file breaks a rule.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// The message and its place. Its code is the rule's name, or that of a syntax error.
    pub diagnostic: Diagnostic,
    /// A change that settles it and keeps the meaning of the code, if one is known.
    pub fix: Option<Fix>,
    /// If a control comment ignores it, the reason that the comment gives.
    pub ignored: Option<String>,
}

impl Finding {
    /// Whether a compile's message with this code and place is about the same fault.
    pub fn foretells(&self, code: DiagnosticCode, span: Span) -> bool {
        let DiagnosticCode::Lint(name) = self.diagnostic.code else { return false };
        let own = self.diagnostic.place.as_ref().map(|place| place.span);
        own.is_some_and(|own| own.start < span.end && span.start < own.end)
            && Rule::named(name).is_some_and(|rule| rule.foretells.contains(&code))
    }
}

/// Edits to make together.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fix {
    /// The edits, in the order of the text. They do not overlap.
    pub edits: Vec<Edit>,
}

/// A replacement in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// The bytes to replace, which may be none.
    pub span: Span,
    /// What takes their place.
    pub text: String,
}

impl Edit {
    pub(super) fn new(span: Span, text: impl Into<String>) -> Edit {
        Edit { span, text: text.into() }
    }

    pub(super) fn insert(at: u32, text: impl Into<String>) -> Edit {
        Edit::new(Span::new(at, at), text)
    }

    pub(super) fn delete(start: u32, end: u32) -> Edit {
        Edit::new(Span::new(start, end), "")
    }
}

impl From<Diagnostic> for Finding {
    fn from(diagnostic: Diagnostic) -> Finding {
        Finding { diagnostic, fix: None, ignored: None }
    }
}

impl Finding {
    pub(super) fn span(&self) -> Span {
        self.diagnostic.place.as_ref().map_or(Span::default(), |place| place.span)
    }

    /// Offers these edits, if there are any.
    pub(super) fn fix(&mut self, edits: impl IntoIterator<Item = Edit>) {
        let edits: Vec<_> = edits.into_iter().collect();
        self.fix = (!edits.is_empty()).then_some(Fix { edits });
    }

    /// Offers the candidate that `wrong` is most likely a misspelling of, if there is one.
    pub(super) fn suggest<S: AsRef<str>>(&mut self, wrong: &str, known: impl Iterator<Item = S>) {
        self.diagnostic = self.diagnostic.clone().suggest(wrong, known);
    }

    pub(super) fn hint(&mut self, hint: impl Into<String>) -> &mut Finding {
        self.diagnostic.hints.push(hint.into());
        self
    }
}

/// Takes the findings of one rule in one file.
pub(super) struct Report<'a> {
    pub rule: &'static Rule,
    pub source: &'a Arc<Source>,
    pub findings: Vec<Finding>,
}

impl Report<'_> {
    pub fn add(&mut self, span: Span, message: impl Into<String>) -> &mut Finding {
        let code = DiagnosticCode::Lint(self.rule.name);
        let diagnostic = Diagnostic::new(self.rule.level, code, message);
        self.findings.push_mut(diagnostic.at(self.source.place(span)).into())
    }
}
