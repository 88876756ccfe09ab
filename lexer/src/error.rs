//! Faults in the text.

use std::fmt;

use crate::{Dialect, Feature, Span};

/// What kind of fault a [`SyntaxError`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "kebab-case"))]
pub enum SyntaxCode {
    /// The text breaks the grammar.
    Syntax,
    /// The construct belongs to another version of the language.
    Dialect,
    /// The text is too long or too deeply nested.
    Limit,
    /// A number is too large.
    Overflow,
    /// A resource has attributes but no title.
    ResourceWithoutTitle,
    /// A backslash stands before a character that has no escape.
    UnknownEscape,
}

/// A fault that the lexer or the parser found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct SyntaxError {
    /// What kind of fault it is.
    pub code: SyntaxCode,
    /// The cause, in one sentence.
    pub message: String,
    /// The place, which starts on the line that Puppet names.
    pub span: Span,
    /// Other places that take part, such as the brace that was never closed.
    pub labels: Vec<(Span, String)>,
    /// What the user can do about it.
    pub hints: Vec<String>,
}

impl SyntaxError {
    /// An error with the code `syntax`.
    #[cold]
    pub fn new(span: Span, message: impl Into<String>) -> SyntaxError {
        SyntaxError {
            code: SyntaxCode::Syntax,
            message: message.into(),
            span,
            labels: vec![],
            hints: vec![],
        }
    }

    /// The error for a construct that `dialect` lacks.
    #[cold]
    pub fn missing(feature: Feature, dialect: Dialect, span: Span) -> SyntaxError {
        let message = format!("dialect {dialect} does not have {}", feature.description());
        SyntaxError::new(span, message).code(SyntaxCode::Dialect).hint(feature.explanation())
    }

    /// Replaces the code.
    pub fn code(self, code: SyntaxCode) -> SyntaxError {
        SyntaxError { code, ..self }
    }

    /// Adds a further place.
    pub fn label(mut self, span: Span, message: impl Into<String>) -> SyntaxError {
        self.labels.push((span, message.into()));
        self
    }

    /// Adds advice.
    pub fn hint(mut self, hint: impl Into<String>) -> SyntaxError {
        self.hints.push(hint.into());
        self
    }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for SyntaxError {}
