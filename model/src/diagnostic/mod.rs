//! Errors, warnings and log messages, as data.

mod code;
mod original;

use std::fmt;
use std::ops::{Deref, DerefMut};

pub use code::DiagnosticCode;
pub use original::{Original, Raised};

use crate::Place;

/// The result of work that can end in a [`Diagnostic`].
pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// How serious a message is. The order is from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    /// From `debug()`.
    Debug,
    /// From `info()`.
    Info,
    /// From `notice()`.
    Notice,
    /// Something is doubtful, but the work goes on.
    Warning,
    /// From `err()`, which does not stop a compile.
    Err,
    /// From `alert()`.
    Alert,
    /// From `emerg()`.
    Emerg,
    /// From `crit()`.
    Crit,
    /// The work failed.
    Error,
}

impl Level {
    /// The level's name in lower case.
    pub fn as_str(self) -> &'static str {
        match self {
            Level::Debug => "debug",
            Level::Info => "info",
            Level::Notice => "notice",
            Level::Warning => "warning",
            Level::Err => "err",
            Level::Alert => "alert",
            Level::Emerg => "emerg",
            Level::Crit => "crit",
            Level::Error => "error",
        }
    }
}

/// A further place that explains a diagnostic.
#[derive(Clone, Debug)]
pub struct Label {
    /// Where to look.
    pub place: Place,
    /// What is there.
    pub message: String,
}

/// A text that stays out of `Debug` output, and so out of a panic's message.
#[derive(Clone)]
pub struct Secret(pub String);

impl std::fmt::Debug for Secret {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("[redacted]")
    }
}

/// The parts of a [`Diagnostic`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Details {
    /// How serious it is.
    pub level: Level,
    /// A stable code, such as `unknown-variable`.
    pub code: DiagnosticCode,
    /// The cause, in one sentence.
    pub message: String,
    /// The place that Puppet would name. Inner functions leave it to the caller that knows it.
    pub place: Option<Place>,
    /// Other places that take part, such as an earlier declaration or a line of Ruby.
    pub labels: Vec<Label>,
    /// The includes and calls that led here, innermost first.
    pub trace: Vec<Label>,
    /// What the user can do about it.
    pub hints: Vec<String>,
    /// A secret that it is about, which a compile takes out and masks in the lines that it shows.
    pub secret: Option<Secret>,
    /// The same error as Puppet has it.
    pub original: Original,
}

/// An error, warning or log message. It is one word wide, so that results stay small.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Details>);

impl Diagnostic {
    /// A diagnostic with no place yet.
    #[cold]
    pub fn new(level: Level, code: DiagnosticCode, message: impl Into<String>) -> Diagnostic {
        let (labels, trace, hints, secret, original) = Default::default();
        let message = message.into();
        Diagnostic(Box::new(Details {
            level,
            code,
            message,
            place: None,
            labels,
            trace,
            hints,
            secret,
            original,
        }))
    }

    /// An error whose code is computed. [`error!`](crate::error) is shorter for a fixed one.
    #[cold]
    pub fn error(code: impl Into<DiagnosticCode>, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Level::Error, code.into(), message)
    }

    /// Sets the place, unless the diagnostic has one.
    pub fn at(mut self, place: Place) -> Diagnostic {
        self.place.get_or_insert(place);
        self
    }

    /// Adds a further place.
    pub fn label(mut self, place: Place, message: impl Into<String>) -> Diagnostic {
        self.labels.push(Label { place, message: message.into() });
        self
    }

    /// Adds advice.
    pub fn hint(mut self, hint: impl Into<String>) -> Diagnostic {
        self.hints.push(hint.into());
        self
    }

    /// Offers the candidate that `wrong` is most likely a misspelling of, if there is one.
    pub fn suggest<S: AsRef<str>>(
        self,
        wrong: &str,
        candidates: impl IntoIterator<Item = S>,
    ) -> Diagnostic {
        match bunraku_primitives::nearest(wrong, candidates) {
            Some(near) => self.hint(format!("did you mean '{}'?", near.as_ref())),
            None => self,
        }
    }
}

/// Makes an error [`Diagnostic`] from the name of a [`DiagnosticCode`] and a format string.
#[macro_export]
macro_rules! error {
    ($code:ident, $($format:tt)+) => {
        $crate::Diagnostic::new($crate::Level::Error, $crate::DiagnosticCode::$code, format!($($format)+))
    };
}

/// Makes a warning [`Diagnostic`] from the name of a [`DiagnosticCode`] and a format string.
#[macro_export]
macro_rules! warning {
    ($code:ident, $($format:tt)+) => {
        $crate::Diagnostic::new($crate::Level::Warning, $crate::DiagnosticCode::$code, format!($($format)+))
    };
}

/// Returns from the function with an [`error!`].
#[macro_export]
macro_rules! bail {
    ($($error:tt)+) => {
        return Err($crate::error!($($error)+).into())
    };
}

impl Deref for Diagnostic {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl DerefMut for Diagnostic {
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(f, "{place}: ")?;
        }
        write!(f, "{}[{}]: {}", self.level.as_str(), self.code, self.message)
    }
}

impl std::error::Error for Diagnostic {}
