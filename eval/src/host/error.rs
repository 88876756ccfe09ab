//! Why a path could not be read.

use std::fmt;

use bunraku_model::{Diagnostic, DiagnosticCode, warning};

/// The result of asking a host about a path.
pub type HostResult<T> = Result<T, HostError>;

/// Why a path could not be read.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum HostError {
    /// Nothing is there.
    Absent,
    /// The code may not see this path, which is the one asked for or the target of a symlink on
    /// the way. Code takes it as absent, whether or not it exists.
    Outside(String),
    /// The path holds a key or credentials. Code takes it as absent.
    Hidden,
    /// Something is there, but reading it failed for this reason.
    Unreadable(String),
}

impl HostError {
    /// Whether code should go on as if nothing were at the path.
    pub fn is_absent(&self) -> bool {
        !matches!(self, HostError::Unreadable(_))
    }

    /// The error for work that cannot go on without `path`.
    pub fn to_error(&self, path: &str) -> Diagnostic {
        let code = if self.is_absent() {
            DiagnosticCode::FileNotFound
        } else {
            DiagnosticCode::Unreadable
        };
        self.advise(Diagnostic::error(code, format!("cannot read '{path}': {self}")))
    }

    /// The warning for a path that was taken as absent only because the code may not see it.
    pub(crate) fn to_warning(&self, path: &str) -> Option<Diagnostic> {
        matches!(self, HostError::Outside(_) | HostError::Hidden)
            .then(|| self.advise(warning!(Outside, "'{path}' is taken as absent: {self}")))
    }

    fn advise(&self, diagnostic: Diagnostic) -> Diagnostic {
        match self {
            HostError::Outside(path) if path.starts_with('/') => diagnostic.hint(format!(
                "to supply it, pass `--map '{path}=LOCAL_PATH'` or map a folder above it, \
                 or do so under [map] in bunraku.toml"
            )),
            _ => diagnostic,
        }
    }
}

impl fmt::Display for HostError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            HostError::Absent => "no such file or folder",
            HostError::Outside(_) => "it leads outside the environment and the paths given",
            HostError::Hidden => "it may hold a key or credentials, which code may not read",
            HostError::Unreadable(reason) => reason,
        })
    }
}

impl std::error::Error for HostError {}

impl From<std::io::Error> for HostError {
    fn from(error: std::io::Error) -> HostError {
        use std::io::ErrorKind::{InvalidFilename, InvalidInput, NotADirectory, NotFound};
        match error.kind() {
            NotFound | NotADirectory | InvalidFilename | InvalidInput => HostError::Absent,
            _ => HostError::Unreadable(error.to_string()),
        }
    }
}
