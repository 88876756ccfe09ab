//! Ruby code in the form that runs: immutable, and shared by all heaps and threads.

pub(crate) mod tree;

use std::fmt;
use std::sync::Arc;

use bunraku_primitives::Name;

use crate::Version;
use crate::erb::{self, Trim};
use crate::lower::{Setting, lower};
use tree::Body;

/// A Ruby file or ERB template, ready to run.
pub struct Program {
    pub(crate) file: Name,
    /// The Ruby that it is written for.
    pub(crate) version: Version,
    pub(crate) first_def: Option<u32>,
    /// How many of its constants have a [`site`](tree::Constant::site).
    pub(crate) constant_sites: u32,
    /// Every method, block and class body, and last the top level.
    pub(crate) bodies: Vec<Arc<Body>>,
}

/// Why source code cannot run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SyntaxError {
    /// What is wrong.
    pub message: String,
    /// The line of the first fault, counted from 1.
    pub line: u32,
    /// Whether the code is only nested deeper than [`MAX_NESTING`](crate::limits::MAX_NESTING).
    pub is_limit: bool,
    /// Whether the fault lies in bytes that are not UTF-8.
    pub is_encoding: bool,
    /// Whether the code ends where more must follow.
    pub is_at_end: bool,
}

impl SyntaxError {
    /// What is wrong, in words for someone who need not know Ruby's parser.
    pub fn explanation(&self) -> String {
        match self.is_at_end {
            true => "the Ruby code ends too soon".to_owned(),
            false => format!("the Ruby code does not parse: {}", self.message),
        }
    }

    /// What to do about it, if the cause tells.
    pub fn hint(&self) -> Option<&'static str> {
        let open = "look above for an `if` or `do` without `end`, or an open bracket";
        self.is_encoding.then_some("save it as UTF-8").or(self.is_at_end.then_some(open))
    }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for SyntaxError {}

impl Program {
    /// Parses a file of Ruby 3.1. `file` is what `__FILE__` and error locations give.
    pub fn ruby(file: &str, source: &[u8]) -> Result<Arc<Program>, SyntaxError> {
        Program::ruby_as(Version::default(), file, source)
    }

    /// Parses an ERB template, whose value is the text. `trim_mode` is that of `ERB.new`, or empty.
    pub fn erb(file: &str, source: &[u8], trim_mode: &str) -> Result<Arc<Program>, SyntaxError> {
        Program::erb_as(Version::default(), file, source, trim_mode)
    }

    /// Like [`Program::ruby`], with the syntax of `version`.
    pub fn ruby_as(
        version: Version,
        file: &str,
        source: &[u8],
    ) -> Result<Arc<Program>, SyntaxError> {
        lower(source, &Setting::file(version, Name::new(file))).map(Arc::new)
    }

    /// Like [`Program::erb`], with the syntax of `version`.
    pub fn erb_as(
        version: Version,
        file: &str,
        source: &[u8],
        trim_mode: &str,
    ) -> Result<Arc<Program>, SyntaxError> {
        let code = erb::compile(source, Trim::new(trim_mode, version), erb::BUFFER);
        let last_line = memchr::memchr_iter(b'\n', source.trim_ascii_end()).count() as u32 + 1;
        // The first line of the code names the encoding.
        lower(&code, &Setting { line: 0, ..Setting::file(version, Name::new(file)) })
            .map(Arc::new)
            .map_err(|error| SyntaxError { line: error.line.min(last_line), ..error })
    }

    /// The name that the program was given.
    pub fn file(&self) -> Name {
        self.file
    }

    /// The line of the first `def`, if there is any.
    pub fn first_method_definition(&self) -> Option<u32> {
        self.first_def
    }

    /// A program that only declares local variables.
    pub(crate) fn declaring(file: Name, locals: Vec<Name>) -> Program {
        Program {
            // It has no code, so it must not pass for newer than any heap.
            version: Version::V2_3,
            file,
            first_def: None,
            constant_sites: 0,
            bodies: vec![Arc::new(Body { locals, ..Body::default() })],
        }
    }

    pub(crate) fn top_level(&self) -> usize {
        self.bodies.len() - 1
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Program").field(&self.file).finish()
    }
}
