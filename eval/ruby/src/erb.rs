//! Turns an ERB template into Ruby code with the same line numbers.
//!
//! The code has the statements and line breaks that Ruby's ERB gives it, since templates depend on
//! them: `<% # note %>`, for one, comments out the rest of its line.

use crate::version::{Change, Version};

use memchr::{memchr, memmem};

/// The variable that collects the output.
pub(crate) const BUFFER: &str = "_erbout";

/// Which line breaks are left out of the output.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Breaks {
    None,
    /// `-`: after `-%>`. The indentation before `<%-` goes too.
    Marked,
    /// `>`: after any tag.
    AfterTag,
    /// `<>`: after a tag, if the line starts with one.
    AfterTagLine,
}

/// A trim mode.
#[derive(Clone, Copy)]
pub(crate) struct Trim {
    breaks: Breaks,
    /// `%`: a line that starts with `%` is code.
    percent_lines: bool,
    /// Whether `\r\n` is a line break that can be dropped.
    knows_crlf: bool,
}

impl Trim {
    pub(crate) fn new(mode: &str, version: Version) -> Trim {
        let modes = [("-", Breaks::Marked), ("<>", Breaks::AfterTagLine), (">", Breaks::AfterTag)];
        let breaks = modes
            .into_iter()
            .find(|(mark, _)| mode.contains(mark))
            .map_or(Breaks::None, |(_, breaks)| breaks);
        Trim {
            breaks,
            percent_lines: mode.contains('%'),
            knows_crlf: version.has(Change::TrimsCrlf),
        }
    }
}

/// The Ruby code of `template`, after a first line that names its encoding.
pub(crate) fn compile(template: &[u8], trim: Trim, buffer: &str) -> Vec<u8> {
    let code = Vec::with_capacity(template.len() * 2 + 64);
    let mut compiler = Compiler {
        template,
        trim,
        buffer,
        at: 0,
        text: Vec::new(),
        code,
        line_starts_with_tag: false,
    };
    compiler.code.extend_from_slice(b"#coding:UTF-8\n");
    compiler.statement(&[buffer.as_bytes(), b" = +''"]);
    while compiler.at < template.len() {
        compiler.step();
    }
    compiler.flush_text();
    compiler.statement(&[buffer.as_bytes()]);
    compiler.code
}

struct Compiler<'a> {
    template: &'a [u8],
    trim: Trim,
    buffer: &'a str,
    at: usize,
    /// Literal text that is not written yet.
    text: Vec<u8>,
    code: Vec<u8>,
    line_starts_with_tag: bool,
}

impl<'a> Compiler<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.template[self.at..]
    }

    fn skip(&mut self, prefix: &[u8]) -> bool {
        let is_there = self.rest().starts_with(prefix);
        self.at += if is_there { prefix.len() } else { 0 };
        is_there
    }

    fn starts_line(&self, at: usize) -> bool {
        at == 0 || self.template[at - 1] == b'\n'
    }

    /// Takes the text up to the next tag and that tag, or else one line where lines matter.
    fn step(&mut self) {
        if self.starts_line(self.at) {
            self.line_starts_with_tag =
                self.rest().starts_with(b"<%") && !self.rest().starts_with(b"<%%");
            if self.trim.percent_lines && self.skip(b"%") && !self.rest().starts_with(b"%") {
                return self.percent_line();
            }
        }
        let by_line = self.trim.percent_lines
            || matches!(self.trim.breaks, Breaks::AfterTag | Breaks::AfterTagLine);
        let text = if by_line { self.line() } else { self.rest() };
        let Some(length) = memmem::find(text, b"<%") else {
            // In this mode even a `%>` that closes nothing takes the line break with it.
            let is_stray = self.trim.breaks == Breaks::AfterTag
                && text.ends_with(b"%>\n")
                && !text.ends_with(b"%%>\n");
            self.text.extend_from_slice(&text[..text.len() - usize::from(is_stray)]);
            self.at += text.len();
            if self.trim.breaks != Breaks::Marked || text == b"\n" {
                self.flush_text();
            }
            return;
        };
        let (start, mut text) = (self.at, &text[..length]);
        self.at += length + 2;
        if self.skip(b"%") {
            return self.text.extend(text.iter().chain(b"<%"));
        }
        let trims = self.trim.breaks == Breaks::Marked && self.skip(b"-");
        let indented =
            text.iter().rposition(|byte| !b" \t".contains(byte)).map_or(0, |last| last + 1);
        // Right after a tag, ERB takes blanks for indentation too.
        if trims
            && (indented == 0 && !self.trim.percent_lines || self.starts_line(start + indented))
        {
            text = &text[..indented];
        }
        self.text.extend_from_slice(text);
        self.flush_text();
        let kind = [b'=', b'#'].into_iter().find(|&mark| !trims && self.skip(&[mark]));
        self.tag(kind);
    }

    fn line(&self) -> &'a [u8] {
        let rest = self.rest();
        &rest[..memchr(b'\n', rest).map_or(rest.len(), |end| end + 1)]
    }

    fn percent_line(&mut self) {
        let line = self.line();
        self.at += line.len();
        self.flush_text();
        self.statement(&[line.strip_suffix(b"\n").unwrap_or(line)]);
        self.code.push(b'\n');
    }

    /// Takes a tag from after its opening.
    fn tag(&mut self, kind: Option<u8>) {
        let mut content = Vec::new();
        let is_marked = loop {
            let Some(length) = memmem::find(self.rest(), b"%>") else {
                // What follows a tag that is never closed comes out as text.
                self.text.extend(content.iter().chain(self.rest()));
                self.at = self.template.len();
                return;
            };
            let piece = &self.rest()[..length];
            content.extend_from_slice(piece);
            self.at += length + 2;
            match piece.last() {
                Some(b'%') => content.push(b'>'),
                Some(b'-') if self.trim.breaks == Breaks::Marked => break content.pop().is_some(),
                _ => break false,
            }
        };
        match kind {
            Some(b'=') => self.statement(&[self.buffer.as_bytes(), b".<<((", &content, b").to_s)"]),
            Some(_) => self.comment(&content),
            None => self.statement(&[&content]),
        }
        let drops_break = match self.trim.breaks {
            Breaks::None => false,
            Breaks::Marked => is_marked,
            Breaks::AfterTag => true,
            Breaks::AfterTagLine => self.line_starts_with_tag && !content.contains(&b'\n'),
        };
        if drops_break
            && (self.skip(b"\n")
                || self.trim.knows_crlf && self.skip(b"\r\n")
                || is_marked && self.rest().is_empty())
        {
            self.code.push(b'\n');
        }
    }

    /// Keeps the line breaks of a comment, so that errors after it have the right line.
    fn comment(&mut self, content: &[u8]) {
        // ERB drops them, which shows only if a Ruby comment on this line would end with them.
        if self
            .code
            .iter()
            .rev()
            .take(1000)
            .take_while(|&&byte| byte != b'\n')
            .all(|&byte| byte != b'#')
        {
            self.code.extend(content.iter().filter(|&&byte| byte == b'\n'));
        }
    }

    fn statement(&mut self, parts: &[&[u8]]) {
        if !self.code.ends_with(b"\n") {
            self.code.extend_from_slice(b"; ");
        }
        parts.iter().for_each(|part| self.code.extend_from_slice(part));
    }

    fn flush_text(&mut self) {
        if self.text.is_empty() {
            return;
        }
        self.statement(&[self.buffer.as_bytes(), b".<< \""]);
        let mut breaks = 0;
        for byte in self.text.drain(..) {
            match byte {
                b'\n' => {
                    breaks += 1;
                    self.code.extend_from_slice(b"\\n");
                }
                b'"' | b'\\' | b'#' => self.code.extend([b'\\', byte]),
                b' '..=b'~' => self.code.push(byte),
                _ => self
                    .code
                    .extend(b"\\x".iter().copied().chain(hex::encode_upper([byte]).into_bytes())),
            }
        }
        self.code.extend_from_slice(b"\".freeze");
        self.code.extend(std::iter::repeat_n(b'\n', breaks));
        if breaks > 0 {
            // This keeps a following `=begin` or `.method` from counting as the start of a line.
            self.code.push(b';');
        }
    }
}
