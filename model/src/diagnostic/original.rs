//! An error as Puppet words it, which is what Ruby code and specs match.

use super::{Diagnostic, DiagnosticCode};
use crate::Place;

/// How Puppet raises an error. That decides its class, and what stands before its words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Raised {
    /// As an `ArgumentError`.
    Argument,
    /// As a `Puppet::ParseError`.
    Parse,
    /// As a `TypeAssertionError`.
    Assertion,
    /// By the evaluator itself, which names no expression.
    Issue,
    /// Where no expression wraps it.
    Bare,
}

/// What is known of an error as Puppet has it.
#[derive(Clone, Debug, Default)]
pub struct Original {
    /// Puppet's words without the place, if any are known. They can have a [gap](Original::GAP).
    pub words: Option<(Raised, String)>,
    /// The innermost expression that it arose in, such as `a Function Call`.
    pub during: Option<&'static str>,
    /// The declaration that the agent names, where the diagnostic points at one attribute of it.
    pub declaration: Option<Place>,
}

impl Original {
    /// Stands for words of Puppet's that are not known.
    pub const GAP: &str = "\u{fffc}";
}

impl Diagnostic {
    /// Adds what Puppet says in its place. People are never shown that.
    pub fn in_puppet(mut self, raised: Raised, words: impl Into<String>) -> Diagnostic {
        self.original.words = Some((raised, words.into()));
        self
    }

    /// The message of Puppet's exception, with bunraku's words where Puppet's are not known.
    pub fn original_message(&self) -> String {
        self.known_words().replace(Original::GAP, &self.message)
    }

    /// The message of Puppet's exception, with a [gap](Original::GAP) where it is not known.
    pub fn known_words(&self) -> String {
        let (raised, words) = match &self.original.words {
            Some((raised, words)) => (*raised, words.as_str()),
            None if self.code == DiagnosticCode::Fail => (Raised::Parse, self.message.as_str()),
            None => (Raised::Parse, Original::GAP),
        };
        let Some(place) = self.original.declaration.as_ref().or(self.place.as_ref()) else {
            return words.to_owned();
        };
        let file = place.source.path().map(|path| format!("file: {path}, ")).unwrap_or_default();
        if self.code == DiagnosticCode::AgentRefuses {
            return format!("{words} ({file}line: {})", place.line());
        }
        let place = format!("({file}line: {}, column: {})", place.line(), place.column());
        match (raised, self.original.during) {
            (Raised::Issue, _) => format!("Evaluation Error: {words} {place}"),
            (Raised::Bare, _) | (_, None) => format!("{words} {place}"),
            (_, Some(during)) => {
                format!("Evaluation Error: Error while evaluating {during}, {words} {place}")
            }
        }
    }
}
