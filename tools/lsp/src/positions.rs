//! Offsets and paths, as the protocol's positions and URIs.

use std::sync::Arc;

use bunraku_model::{Source, Span};
use url::Url;

use crate::protocol::{Position, Range};

/// What the columns of positions count.
#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Utf8,
    Utf16,
}

impl Encoding {
    pub fn name(self) -> &'static str {
        if self == Encoding::Utf8 { "utf-8" } else { "utf-16" }
    }

    fn width(self, character: char) -> u32 {
        (if self == Encoding::Utf8 { character.len_utf8() } else { character.len_utf16() }) as u32
    }
}

/// A text with the starts of its lines. Unlike Puppet, the protocol also ends a line at a lone `\r`.
pub struct Lines {
    pub source: Arc<Source>,
    starts: Vec<u32>,
    encoding: Encoding,
}

impl Lines {
    pub fn new(source: &Arc<Source>, encoding: Encoding) -> Lines {
        let bytes = source.text().as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes)
            .filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        let starts = std::iter::once(0).chain(ends.map(|at| at as u32 + 1)).collect();
        Lines { source: Arc::clone(source), starts, encoding }
    }

    pub fn position(&self, offset: u32) -> Position {
        let text = self.source.text();
        let offset = text.floor_char_boundary(offset as usize);
        let line = self.starts.partition_point(|&start| start as usize <= offset) - 1;
        let before = text[self.starts[line] as usize..offset].chars();
        Position { line: line as u32, character: before.map(|c| self.encoding.width(c)).sum() }
    }

    pub fn range(&self, span: Span) -> Range {
        Range { start: self.position(span.start), end: self.position(span.end) }
    }

    /// A position past the end of its line or of the text stands for that end.
    pub fn offset(&self, position: Position) -> u32 {
        let text = self.source.text();
        let Some(&start) = self.starts.get(position.line as usize) else {
            return text.len() as u32;
        };
        let mut column = 0;
        let before = text[start as usize..].chars().take_while(|&character| {
            column += self.encoding.width(character);
            column <= position.character && !matches!(character, '\r' | '\n')
        });
        start + before.map(|character| character.len_utf8() as u32).sum::<u32>()
    }
}

/// The absolute path that a `file:` URI names.
pub fn path_of(uri: &str) -> Option<String> {
    let url = Url::parse(uri).ok().filter(|url| url.scheme() == "file")?;
    Some(bunraku_project::files::absolute(url.to_file_path().ok()?.to_str()?))
}

pub fn uri_of(path: &str) -> Option<String> {
    Url::from_file_path(path).ok().map(String::from)
}
