//! Source texts, and places in them.

use std::fmt;
use std::sync::{Arc, OnceLock};

use bunraku_lexer::Span;

use crate::{Result, bail, error};

/// The text of a manifest, template, Ruby file or data file.
pub struct Source {
    path: Option<Arc<str>>,
    text: String,
    line_starts: OnceLock<Vec<u32>>,
    is_passing: bool,
}

impl Source {
    /// The text of the file at `path`.
    pub fn file(path: impl Into<Arc<str>>, text: impl Into<String>) -> Arc<Source> {
        Arc::new(Source {
            path: Some(path.into()),
            text: text.into(),
            line_starts: OnceLock::new(),
            is_passing: false,
        })
    }

    /// Text that no file holds, such as the argument of `inline_epp`.
    pub fn inline(text: impl Into<String>) -> Arc<Source> {
        Arc::new(Source {
            path: None,
            text: text.into(),
            line_starts: OnceLock::new(),
            is_passing: false,
        })
    }

    /// The text of a file, which must be UTF-8.
    pub fn decode(path: &str, bytes: Vec<u8>) -> Result<Arc<Source>> {
        if u32::try_from(bytes.len()).is_err() {
            bail!(Limit, "'{path}' is larger than the limit of 4 GiB");
        }
        String::from_utf8(bytes).map(|text| Source::file(path, text)).map_err(|fault| {
            let start = fault.utf8_error().valid_up_to() as u32;
            let source = Source::file(path, String::from_utf8_lossy(fault.as_bytes()));
            error!(Encoding, "this file is not valid UTF-8")
                .at(source.place(Span { start, end: start }))
                .hint("save it as UTF-8, and not as UTF-16, Latin-1 or another encoding")
        })
    }

    /// The file that holds the text, if one does.
    pub fn path(&self) -> Option<&Arc<str>> {
        self.path.as_ref()
    }

    /// Whether the text is that of a real file, and so cannot differ from node to node.
    pub fn is_file(&self) -> bool {
        self.path.as_ref().is_some_and(|path| path.starts_with('/'))
    }

    /// Marks a new source as one of any number of texts that its file will have in this process.
    pub fn passing(mut self: Arc<Source>) -> Arc<Source> {
        Arc::get_mut(&mut self).into_iter().for_each(|source| source.is_passing = true);
        self
    }

    /// Whether parts of the text may be kept until the process ends.
    pub(crate) fn is_lasting(&self) -> bool {
        self.is_file() && !self.is_passing
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line that holds the byte at `offset`, counted from 1.
    pub fn line(&self, offset: u32) -> u32 {
        self.line_starts().partition_point(|&start| start <= offset) as u32
    }

    /// The column of the byte at `offset`, in characters, counted from 1.
    pub fn column(&self, offset: u32) -> u32 {
        let start = self.line_starts()[self.line(offset) as usize - 1] as usize;
        self.text[start..self.text.floor_char_boundary(offset as usize)].chars().count() as u32 + 1
    }

    /// The span of a line without its indentation and ending, or of the last line if there are
    /// fewer.
    pub fn line_span(&self, line: u32) -> Span {
        let starts = self.line_starts();
        let start = starts[(line.max(1) as usize).min(starts.len()) - 1];
        let text = self.text[start as usize..].lines().next().unwrap_or("");
        let end = start + text.len() as u32;
        Span { start: end - text.trim_start().len() as u32, end }
    }

    /// The place of `span` in this text.
    pub fn place(self: &Arc<Source>, span: Span) -> Place {
        Place { source: Arc::clone(self), span }
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let after_newlines =
                memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at as u32 + 1);
            std::iter::once(0).chain(after_newlines).collect()
        })
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.path.as_deref().unwrap_or("<inline>"))
    }
}

/// A span in a source text.
#[derive(Clone, Debug)]
pub struct Place {
    /// The text.
    pub source: Arc<Source>,
    /// The bytes meant.
    pub span: Span,
}

impl Place {
    /// The line on which the place starts, counted from 1.
    pub fn line(&self) -> u32 {
        self.source.line(self.span.start)
    }

    /// The column at which the place starts, counted from 1.
    pub fn column(&self) -> u32 {
        self.source.column(self.span.start)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}:{}:{}", self.source, self.line(), self.column())
    }
}
