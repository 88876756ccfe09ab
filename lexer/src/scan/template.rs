//! The text and tags of EPP templates.

use super::{Scanner, span};
use crate::TokenKind::{self, *};
use crate::{Feature, Span, SyntaxError, Token};

impl Scanner<'_> {
    pub(super) fn template(&mut self) {
        if !self.has(Feature::Templates) {
            let error =
                SyntaxError::missing(Feature::Templates, self.options.dialect, Span::default());
            return self.give_up(self.at, error);
        }
        self.template_text(false);
        self.code();
        if let Some(tag) = self.open_tag {
            let mut error = self.error(self.at, "a tag is never closed with `%>`");
            let last_tag = &self.text[tag.span.start as usize..];
            if last_tag.lines().any(|line| line.split_once('#').is_some_and(|l| l.1.contains("%>")))
            {
                error =
                    error.hint("`#` comments out the rest of its line, `%>` too: use `<%# ... %>`");
            }
            self.give_up(self.at, error.label(tag.span, "it starts here"));
        }
    }

    pub(super) fn at_tag_end(&self) -> bool {
        let rest = &self.text[self.at..];
        self.open_tag.is_some()
            && self.open_strings == 0
            && (rest.starts_with("%>") || rest.starts_with("-%>"))
    }

    pub(super) fn close_tag(&mut self) {
        let start = self.at;
        let trims = self.peek(0) == b'-';
        self.at += 2 + usize::from(trims);
        match self.open_tag.take() {
            Some(Token { kind: RenderStart, .. }) => self.emit(RenderEnd, start),
            _ => self.trivia(Tag, start),
        }
        self.template_text(trims);
    }

    /// Scans up to and including the next tag that opens code.
    fn template_text(&mut self, mut trims: bool) {
        if self.at == self.text.len() {
            return;
        }
        let (previous, marker) = (self.previous, self.out.tokens.len());
        self.emit(TemplateText, self.at);
        let start = loop {
            if std::mem::take(&mut trims) {
                self.skip_line_break();
            }
            if !self.text_before_tag() {
                return;
            }
            let start = self.at;
            self.at += 2;
            match self.text.as_bytes().get(self.at) {
                None => {
                    let error = self.error(start, "the template ends right after `<%`");
                    return self.give_up(start, error.hint("write `<%%` for a literal `<%`"));
                }
                Some(b'%') => {
                    self.emit(Text, start);
                    self.at += 1;
                }
                Some(b'#') => trims = self.template_comment(start, marker),
                Some(_) => break start,
            }
            if self.at == self.text.len() {
                // Puppet loses the last text of a template that ends in a comment or in `<%%`.
                let last = self.out.tokens.split_off(marker);
                self.out.tokens.extend(last.into_iter().filter(|token| token.kind != Text));
                return self.drop_empty_text(marker, previous);
            }
        };
        if self.peek(0) == b'-' {
            self.at += 1;
            self.trim_text(marker);
        } else if self.peek(0) == b'=' {
            self.at += 1;
        }
        self.drop_empty_text(marker, previous);
        let kind = if self.text[start..self.at] == *"<%=" { RenderStart } else { Tag };
        match kind {
            Tag => self.trivia(kind, start),
            _ => self.emit(kind, start),
        }
        self.open_tag = Some(Token { kind, span: span(start, self.at) });
    }

    /// Takes back the token at `marker` if no text follows it.
    fn drop_empty_text(&mut self, marker: usize, previous: TokenKind) {
        if self.out.tokens[marker..].iter().all(|token| token.kind != Text) {
            self.out.tokens.remove(marker);
            self.previous = previous;
        }
    }

    /// Scans text, in which `%%>` stands for `%>`. Returns whether a `<%` follows it.
    fn text_before_tag(&mut self) -> bool {
        let (mut start, mut from) = (self.at, self.at);
        let (end, found) = loop {
            let Some(percent) = self.find(b'%', from) else { break (self.text.len(), false) };
            if percent > start && self.byte(percent - 1) == b'<' {
                break (percent - 1, true);
            }
            from = percent + 1;
            if self.text[percent..].starts_with("%%>") {
                self.push(Text, start, from);
                (start, from) = (percent + 2, percent + 2);
            }
        };
        self.at = end;
        if end > start {
            self.emit(Text, start);
        }
        found
    }

    /// Scans `<%# ... %>`, in which `%%>` is no end. Returns whether it ends with `-%>`.
    fn template_comment(&mut self, start: usize, marker: usize) -> bool {
        let mut ends = self.text[self.at..].match_indices("%>").map(|(at, _)| self.at + at);
        let Some(end) = ends.find(|&end| self.byte(end - 1) != b'%') else {
            let error = self.error(start, "this comment is never closed");
            self.give_up(start, error.hint("end it with `%>`"));
            return false;
        };
        if self.peek(1) == b'-' || !self.has(Feature::SpacedComments) {
            self.trim_text(marker);
        }
        self.at = end + 2;
        self.trivia(Comment, start);
        self.byte(end - 1) == b'-'
    }

    /// After `-%>`, blanks and one line break are dropped.
    fn skip_line_break(&mut self) {
        let rest = self.text[self.at..].trim_start_matches([' ', '\t']);
        let rest = rest.strip_prefix('\r').unwrap_or(rest);
        self.at = self.text.len() - rest.strip_prefix('\n').unwrap_or(rest).len();
    }

    /// Drops the blanks at the end of the text that started with the token at `marker`.
    fn trim_text(&mut self, marker: usize) {
        for index in (marker..self.out.tokens.len()).rev() {
            let Token { kind: Text, span } = &mut self.out.tokens[index] else { continue };
            match self.text[span.range()].trim_end_matches([' ', '\t']).len() {
                0 => self.out.tokens.remove(index),
                length => return span.end = span.start + length as u32,
            };
        }
    }
}
