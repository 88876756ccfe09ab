//! How deep each line is indented.
//!
//! Brackets that open on one line and close on one line make one level together, as puppet-lint's
//! `strict_indent` has it. That check also wants a continued line, and one with a closing bracket
//! in its middle, further left than most people write them. There the author's choice stays.

use bunraku_syntax::TokenKind::*;

use crate::pieces::Piece;

const WIDTH: usize = 2;

/// The indentation of a line.
#[derive(Clone, Copy, Default)]
struct Line {
    /// In the result, in levels.
    level: usize,
    /// In the author's text, in columns.
    margin: usize,
}

/// The inside of a bracket, or the whole file.
#[derive(Default)]
struct Frame {
    /// The numbers of the lines on which it opens and closes.
    lines: (usize, usize),
    opening_line: Line,
    /// The level of the closing bracket.
    outer: usize,
    /// The level of the items.
    inner: usize,
    holds_statements: bool,
    /// Whether the items are attributes below a title that has a line of its own.
    is_below_title: bool,
    /// The line on which the current item began.
    item_line: Line,
    /// The level at which the latest heading began.
    heading: usize,
}

impl Frame {
    fn items(&self) -> usize {
        self.inner + usize::from(self.is_below_title)
    }
}

struct Indenter {
    frames: Vec<Frame>,
    /// The innermost frame, which is not among the others.
    frame: Frame,
    line: Line,
    /// The level that a bracket opened here would close at.
    level: usize,
    /// The position of the last piece that is no comment.
    previous: Option<usize>,
}

pub(crate) fn indent(pieces: &mut [Piece]) {
    let closing_lines = closing_lines(pieces);
    let frame = Frame { holds_statements: true, ..Frame::default() };
    let mut state =
        Indenter { frames: Vec::new(), frame, line: Line::default(), level: 0, previous: None };
    for at in 0..pieces.len() {
        let starts_item = state.starts_item(pieces, at);
        if pieces[at].starts_line() {
            let level = state.level_of_line(pieces, at, starts_item);
            let level =
                state.level_of_closer_within(&pieces[at..]).map_or(level, |it| it.min(level));
            (state.line, state.level) = (Line { level, margin: pieces[at].gap.margin }, level);
            pieces[at].gap.width = level * WIDTH;
        }
        if pieces[at].kind != Comment {
            if starts_item {
                state.frame.item_line = state.line;
            }
            state.pass(&pieces[at], closing_lines[at]);
            state.previous = Some(at);
        }
    }
}

/// For each piece that opens a bracket, the line on which that closes.
fn closing_lines(pieces: &[Piece]) -> Vec<usize> {
    let (mut lines, mut open) = (vec![0; pieces.len()], Vec::new());
    for (at, piece) in pieces.iter().enumerate() {
        if piece.opens() {
            open.push(at);
        } else if let Some(opener) = open.pop_if(|_| piece.closes()) {
            lines[opener] = piece.line;
        }
    }
    lines
}

impl Indenter {
    /// Whether a piece starts a statement, or an item of a list.
    fn starts_item(&self, pieces: &[Piece], at: usize) -> bool {
        let Some(previous) = self.previous.map(|previous| &pieces[previous]) else { return true };
        let follows_separator = match previous.kind {
            Comma => !self.frame.holds_statements,
            Semicolon | Colon => true,
            _ => previous.opens(),
        };
        follows_separator || pieces[at].roles.starts_statement || pieces[at].kind == End
    }

    fn level_of_line(&self, pieces: &[Piece], at: usize, starts_item: bool) -> usize {
        let (piece, frame) = (&pieces[at], &self.frame);
        let continued = frame.items().max(frame.item_line.level + 1);
        let awaits_value = self
            .previous
            .is_some_and(|it| matches!(pieces[it].kind, Equals | FatArrow | PlusArrow));
        match piece.kind {
            _ if piece.closes() => frame.outer,
            _ if piece.roles.opens_body => frame.heading,
            Else | Elsif if !starts_item => frame.heading,
            Semicolon => frame.inner,
            _ if awaits_value => continued,
            Comment => frame.items(),
            _ if !starts_item && piece.gap.margin > frame.item_line.margin => continued,
            _ => frame.items(),
        }
    }

    /// The level of the outermost bracket that a line closes, if the author has put the line there.
    fn level_of_closer_within(&self, rest: &[Piece]) -> Option<usize> {
        let line = rest[0].line;
        let closed = std::iter::once(&self.frame).chain(self.frames.iter().rev());
        let outermost = closed.take_while(|frame| frame.lines.1 == line).last()?;
        let Line { level, margin } = outermost.opening_line;
        (rest[0].gap.margin + level * WIDTH <= margin + outermost.outer * WIDTH)
            .then_some(outermost.outer)
    }

    /// Takes in a piece of code.
    fn pass(&mut self, piece: &Piece, closing_line: usize) {
        if piece.roles.starts_heading {
            self.frame.heading = self.level;
        }
        if piece.opens() {
            self.open(piece, closing_line);
        } else if piece.closes() {
            self.level = self.frame.outer;
            self.frame = self.frames.pop().unwrap_or_default();
        } else if piece.roles.ends_title {
            self.frame.is_below_title = piece.line > self.frame.lines.0;
        } else if piece.kind == Semicolon {
            self.frame.is_below_title = false;
        }
    }

    fn open(&mut self, piece: &Piece, closing_line: usize) {
        let lines = (piece.line, closing_line);
        let outer = match self.frame.lines == lines {
            true => self.frame.outer,
            false if piece.roles.opens_body && closing_line > piece.line => self.frame.heading,
            false => self.level,
        };
        self.level = outer + usize::from(closing_line > piece.line);
        let frame = Frame {
            lines,
            opening_line: self.line,
            outer,
            inner: self.level,
            holds_statements: piece.roles.opens_block,
            ..Frame::default()
        };
        self.frames.push(std::mem::replace(&mut self.frame, frame));
    }
}
