//! Heredocs.

use super::strings::Delimiting;
use super::{Scanner, is_blank, span};
use crate::TokenKind::*;
use crate::{Feature, SyntaxError};

/// The escapes that a heredoc can turn on. `L` joins lines.
const ALL_ESCAPES: &str = "trnsuL$";

/// The parts of `@("END":json/tn)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HeredocHeader<'a> {
    /// The text that ends the heredoc.
    pub tag: &'a str,
    /// Whether the tag is in quotes, so that the text has interpolation.
    pub interpolates: bool,
    /// The name of the text's syntax, or nothing.
    pub syntax: &'a str,
    /// The letters of the escapes that are on. If there are any, so is `\\`.
    pub escapes: &'a str,
}

impl<'a> HeredocHeader<'a> {
    /// Reads the text of a [`HeredocStart`] token, or says what is wrong with it.
    pub fn parse(text: &'a str) -> Result<HeredocHeader<'a>, String> {
        let inner = text.strip_prefix("@(").and_then(|rest| rest.strip_suffix(')'));
        let inner = inner.filter(|inner| !inner.contains(['\r', '\n']));
        let inner = inner.ok_or("the `@(` of this heredoc is not closed on its line")?;
        let (inner, escapes) = match inner.split_once('/') {
            None => (inner, ""),
            Some((inner, escapes)) => match escapes.trim_end_matches(is_blank) {
                "" => (inner, ALL_ESCAPES),
                escapes => (inner, escapes),
            },
        };
        for (index, escape) in escapes.char_indices() {
            if !ALL_ESCAPES.contains(escape) {
                return Err(format!(
                    "a heredoc's escapes are t, r, n, s, u, L and $, not '{escape}'"
                ));
            } else if escapes[..index].contains(escape) {
                return Err(format!("the escape '{escape}' is named twice"));
            }
        }
        let (tag, syntax) = match inner.split_once(':') {
            None => (inner, ""),
            Some((tag, syntax)) => (tag, syntax_name(syntax.trim_matches(is_blank))?),
        };
        let tag = tag.trim_ascii();
        let quoted = tag.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        match quoted.map_or(tag, str::trim_ascii) {
            "" => Err("this heredoc has no end tag between its parentheses".to_owned()),
            tag => Ok(HeredocHeader { tag, interpolates: quoted.is_some(), syntax, escapes }),
        }
    }
}

fn syntax_name(name: &str) -> Result<&str, String> {
    let is_valid = name.len() > 1
        && name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '+');
    match is_valid {
        true => Ok(name),
        false => Err(format!("'{name}' is no name for a heredoc's syntax, such as 'json'")),
    }
}

/// A heredoc's last line, such as `  |- END`, in offsets.
struct LastLine {
    start: usize,
    margin: std::ops::Range<usize>,
    trims_break: bool,
    end: usize,
}

impl Scanner<'_> {
    pub(super) fn heredoc(&mut self) {
        let (text, start) = (self.text, self.at);
        self.at += 2;
        if !self.has(Feature::Heredocs) {
            let error =
                SyntaxError::missing(Feature::Heredocs, self.options.dialect, span(start, self.at));
            return self.give_up(start, error);
        }
        let Some(parenthesis) = self.find(b')', start) else {
            return self
                .give_up(start, self.error(start, "the `@(` of this heredoc is never closed"));
        };
        self.at = parenthesis + 1;
        let header = match HeredocHeader::parse(&text[start..self.at]) {
            Ok(header) => header,
            Err(message) if text[start..self.at].contains('\n') => {
                let error = self
                    .error(parenthesis, message)
                    .label(span(start, start + 2), "it starts here");
                return self.give_up(start, error);
            }
            Err(message) => return self.give_up(start, self.error(start, message)),
        };
        let Some(body) = self.next_line.or_else(|| Some(self.find(b'\n', self.at)? + 1)) else {
            return self.give_up(start, self.error(start, "no text follows this heredoc's tag"));
        };
        let Some(last) = self.last_line(body, header.tag) else {
            let error = SyntaxError::new(span(body, body), "this heredoc is never closed")
                .label(span(start, self.at), "it starts here")
                .hint(format!("end it with a line that holds only `{}`", header.tag));
            return self.give_up(start, error);
        };
        if self.open_string() {
            self.emit(HeredocStart, start);
            self.heredoc_lines(header, body, last);
            self.open_strings -= 1;
        }
    }

    /// Scans the lines from `body` on, and comes back to the line of the tag.
    fn heredoc_lines(&mut self, header: HeredocHeader, body: usize, last: LastLine) {
        let (text, after_header) = (self.text, self.at);
        self.push(HeredocMargin, last.margin.start, last.margin.end);
        let mut lines = &text[body..last.start];
        if last.trims_break {
            lines = lines.strip_suffix("\r\n").or(lines.strip_suffix('\n')).unwrap_or(lines);
        }
        (self.text, self.at, self.next_line) = (&text[..body + lines.len()], body, None);
        if header.interpolates {
            let escapes_dollar = header.escapes.contains('$');
            self.pieces(if escapes_dollar { Delimiting::Heredoc } else { Delimiting::RawHeredoc });
        } else if !lines.is_empty() {
            self.take(Text, lines.len());
        }
        self.push(HeredocEnd, last.margin.end, last.end);
        (self.text, self.at) = (text, after_header);
        self.next_line = Some(text.len().min(last.end + 1));
    }

    /// Finds the first line that ends in `tag`, whatever stands before it.
    fn last_line(&self, mut start: usize, tag: &str) -> Option<LastLine> {
        while start < self.text.len() {
            let end = self.find(b'\n', start).unwrap_or(self.text.len());
            let line = &self.text[start..end];
            let line = line.strip_suffix('\r').unwrap_or(line).trim_end_matches(is_blank);
            if let Some(before) = line.strip_suffix(tag) {
                let before = before.trim_end_matches(is_blank);
                let trimmed = before.strip_suffix('-');
                let before = trimmed.unwrap_or(before).trim_end_matches(is_blank);
                let margin = before.strip_suffix('|').unwrap_or("");
                let margin = start + margin.trim_end_matches(is_blank).len()..start + margin.len();
                return Some(LastLine { start, margin, trims_break: trimmed.is_some(), end });
            }
            start = end + 1;
        }
        None
    }
}
