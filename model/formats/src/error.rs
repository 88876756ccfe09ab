//! Why a text could not be read.

use std::fmt;

/// The kind of an [`Error`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The text breaks the format's rules.
    Syntax,
    /// A YAML alias names no anchor, or aliases are not allowed.
    BadAlias,
    /// The builder does not allow the Ruby class with this name.
    DisallowedClass(String),
    /// The text is nested too deeply or expands too far.
    Limit,
    /// Ruby would read the text, but this crate cannot.
    Unsupported,
}

/// A fault in a text, with its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// What went wrong.
    pub kind: ErrorKind,
    /// The cause, in one sentence.
    pub message: String,
    /// What to do about it, if the cause tells.
    pub hint: Option<&'static str>,
    /// The byte at which it was found.
    pub offset: usize,
    /// The line of that byte, counted from 1.
    pub line: usize,
    /// Its column in characters, counted from 1.
    pub column: usize,
}

impl Error {
    #[cold]
    pub(crate) fn new(
        kind: ErrorKind,
        message: impl Into<String>,
        text: &str,
        offset: usize,
    ) -> Box<Error> {
        let before = &text[..text.floor_char_boundary(offset)];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        Box::new(Error {
            kind,
            message: message.into(),
            hint: None,
            offset: before.len(),
            line: before.matches('\n').count() + 1,
            column: before[line_start..].chars().count() + 1,
        })
    }

    pub(crate) fn expected(what: &str, text: &str, offset: usize) -> Box<Error> {
        let message = match text[offset..].chars().next() {
            Some(found) => format!("expected {what}, found {found:?}"),
            None => format!("expected {what}, found the end of the text"),
        };
        Error::new(ErrorKind::Syntax, message, text, offset)
    }

    pub(crate) fn refused(refusal: crate::Refusal, text: &str, offset: usize) -> Box<Error> {
        let message = format!("this reads as a Ruby {}, which is not allowed here", refusal.0);
        Error::new(ErrorKind::DisallowedClass(refusal.0), message, text, offset)
    }

    pub(crate) fn too_deep(limit: usize, text: &str, offset: usize) -> Box<Error> {
        let message = format!("the data is nested more than {limit} levels deep");
        Error::new(ErrorKind::Limit, message, text, offset)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at line {} column {}", self.message, self.line, self.column)
    }
}

impl std::error::Error for Error {}
