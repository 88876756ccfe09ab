//! A text as pieces that never change, and the gaps between them.

use bunraku_syntax::TokenKind::{self, *};
use bunraku_syntax::{Span, Written};

use crate::Refusal;
use crate::roles::Roles;

/// How many columns the author's tab counts as.
const TAB_WIDTH: usize = 8;

/// A token, a comment, or a whole string with its interpolations. The last one is the file's end.
pub(crate) struct Piece<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    /// Its offset in the author's text.
    pub start: u32,
    /// Its column there.
    pub column: usize,
    /// Whether the lines of a heredoc follow its own line.
    pub opens_heredoc: bool,
    /// What stands before it.
    pub gap: Gap<'a>,
    pub roles: Roles,
    /// Whether a comma is added right behind it.
    pub gets_comma: bool,
    /// Its line in the result, where a string or comment that spans lines counts as one.
    pub line: usize,
}

/// What stands between two pieces.
#[derive(Clone, Copy, Default)]
pub(crate) struct Gap<'a> {
    /// The author's text.
    pub written: &'a str,
    /// Whether formatting is off here, so that this text stays.
    pub is_frozen: bool,
    /// No line break, one, or two for a blank line.
    pub breaks: usize,
    /// The line ending.
    pub ending: &'a str,
    /// The lines of the heredocs that the line before has opened, without the last line feed.
    pub heredocs: &'a str,
    /// The author's indentation, if a line starts here.
    pub margin: usize,
    /// How many blanks the result has here: the indentation, or the distance to the last piece.
    pub width: usize,
}

impl Piece<'_> {
    pub fn starts_line(&self) -> bool {
        self.gap.breaks > 0
    }

    pub fn opens(&self) -> bool {
        matches!(self.kind, LeftBrace | LeftBracket | SpacedBracket | LeftParen | LineParen)
    }

    pub fn closes(&self) -> bool {
        matches!(self.kind, RightBrace | RightBracket | RightParen)
    }
}

/// The position of the first piece from `at` on that is no comment.
pub(crate) fn code_from(pieces: &[Piece], at: usize) -> usize {
    at + pieces[at..].iter().take_while(|piece| piece.kind == Comment).count()
}

/// The column that a text leads to.
pub(crate) fn column_after(column: usize, text: &str) -> usize {
    match text.bytes().rposition(|byte| byte == b'\n') {
        Some(at) => text[at + 1..].chars().count(),
        None => column + text.chars().count(),
    }
}

/// Takes a text apart. Its first piece starts a line, like any other that does.
pub(crate) fn split<'a>(written: &Written<'a>) -> Result<Vec<Piece<'a>>, Refusal> {
    let text = written.text;
    let first_line = text.split_inclusive('\n').next().unwrap_or_default();
    let mut ending = if first_line.ends_with("\r\n") { "\r\n" } else { "\n" };
    let mut pieces: Vec<Piece> = Vec::with_capacity(written.tokens.len());
    let (mut tokens, mut end, mut column) = (written.tokens.iter(), 0, 0);
    let (mut heredocs_end, mut is_frozen) = (0, false);
    while let Some(first) = tokens.next() {
        let (mut span, mut opens_heredoc, pending) = (first.span, false, heredocs_end);
        let mut open = usize::from(matches!(first.kind, StringStart | HeredocStart));
        while open > 0
            && let Some(inner) = tokens.next()
        {
            open += usize::from(matches!(inner.kind, StringStart | HeredocStart));
            open -= usize::from(matches!(inner.kind, StringEnd | HeredocEnd));
            match inner.kind {
                StringEnd if first.kind == StringStart && open == 0 => span.end = inner.span.end,
                HeredocEnd => (heredocs_end, opens_heredoc) = (inner.span.end as usize, true),
                _ => {}
            }
        }
        // Only a string that runs on into the lines of a heredoc makes two pieces overlap.
        let between = text.get(end..span.start as usize).ok_or(Refusal::Changed(span))?;
        let mut gap = Gap { written: between, is_frozen, ending, ..Gap::default() };
        if let Some(first_break) = between.bytes().position(|byte| byte == b'\n') {
            ending = if between[..first_break].ends_with('\r') { "\r\n" } else { "\n" };
            let rest = if pending > end + first_break {
                let lines = Span::new((end + first_break + 1) as u32, pending as u32);
                gap.heredocs = text.get(lines.range()).ok_or(Refusal::Changed(span))?;
                between.get(pending - end..).ok_or(Refusal::Changed(span))?
            } else {
                between
            };
            let breaks = rest.bytes().filter(|byte| *byte == b'\n').count();
            (gap.breaks, gap.ending) = (breaks.clamp(1, 2), ending);
        } else if pieces.is_empty() || first.kind == End {
            gap.breaks = 1;
        }
        let blanks = between.rsplit('\n').next().unwrap_or_default();
        gap.margin = blanks.chars().map(|c| if c == '\t' { TAB_WIDTH } else { 1 }).sum();
        let mut own = &text[span.range()];
        if first.kind == Comment {
            own = own.trim_end_matches('\r');
            is_frozen = switch(own).map_or(is_frozen, |is_on| !is_on);
        }
        column = column_after(column, between);
        let (kind, start, roles) = (first.kind, span.start, Roles::default());
        pieces.push(Piece {
            kind,
            text: own,
            start,
            column,
            opens_heredoc,
            gap,
            roles,
            gets_comma: false,
            line: 0,
        });
        (end, column) = (span.start as usize + own.len(), column_after(column, own));
    }
    Ok(pieces)
}

/// Whether a comment turns formatting on, if it is `# fmt: on` or `# fmt: off`.
fn switch(comment: &str) -> Option<bool> {
    let words = comment.strip_prefix('#')?.trim_start().strip_prefix("fmt:")?;
    match words.split_whitespace().next()? {
        "on" => Some(true),
        "off" => Some(false),
        _ => None,
    }
}

/// Puts the text together again.
pub(crate) fn join(pieces: &[Piece], original: &str) -> String {
    let mut out = String::with_capacity(original.len() + original.len() / 8);
    for Piece { text, gap, gets_comma, .. } in pieces {
        if gap.is_frozen {
            out.push_str(gap.written);
        } else {
            let breaks = if out.is_empty() { 0 } else { gap.breaks };
            for index in 0..breaks {
                out.push_str(gap.ending);
                if index == 0 && !gap.heredocs.is_empty() {
                    out.extend([gap.heredocs, "\n"]);
                }
            }
            out.extend(std::iter::repeat_n(' ', gap.width));
        }
        out.push_str(text);
        out.extend(gets_comma.then_some(','));
    }
    out
}
