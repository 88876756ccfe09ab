//! The alignment of arrows, parameters, assignments and comments.
//!
//! Arrows are always aligned. For the rest, both ways are in wide use, so the majority of each run
//! of lines decides. Outside resources, one long line does not move the many that agree.

use bunraku_syntax::TokenKind::Comment;

use crate::pieces::{Piece, column_after};

/// How many lines must agree on a column for it to stay where it is.
const SETTLED: usize = 3;

/// Pieces that may stand below each other.
pub(crate) struct Column {
    pub style: Style,
    pub cells: Vec<Cell>,
}

/// The positions of the first piece of an item, and of the piece in it that is aligned.
#[derive(Clone, Copy)]
pub(crate) struct Cell {
    pub item: usize,
    pub at: usize,
}

/// How far a column reaches, and when it is aligned.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Style {
    /// The arrows in a resource. If they take several lines, each gets a line of its own.
    Attributes,
    /// Other arrows, which are aligned if each has a line of its own.
    Arrows,
    /// What the author has padded is aligned up to the next blank line.
    Paragraphs,
    /// What the author has padded is aligned as long as each line has a cell.
    Lines,
}

pub(crate) fn align(pieces: &mut [Piece], columns: &[Column]) {
    for Column { style, cells } in columns {
        let leads_line = |cell: &Cell| pieces[cell.item].starts_line();
        let is_free =
            |cell: &Cell| !pieces[cell.at].starts_line() && !pieces[cell.at].gap.is_frozen;
        let is_on_first_line = |cell: &Cell| pieces[cell.item].line == pieces[cell.at].line;
        let mut usable = cells.clone();
        usable.retain(|cell| leads_line(cell) && is_free(cell));
        match style {
            Style::Arrows if !cells[1..].iter().all(leads_line) => {}
            Style::Attributes => pad(pieces, &usable, None),
            Style::Arrows => pad(pieces, &usable, settled_column(pieces, &usable)),
            Style::Paragraphs | Style::Lines => {
                usable.retain(is_on_first_line);
                keep_aligned(pieces, &usable, *style);
            }
        }
    }
    let ends_line = |at: &usize| {
        let piece = &pieces[*at];
        piece.kind == Comment
            && !piece.starts_line()
            && !piece.gap.is_frozen
            && pieces[at + 1].starts_line()
    };
    let comments: Vec<_> =
        (0..pieces.len()).filter(ends_line).map(|at| Cell { item: at, at }).collect();
    keep_aligned(pieces, &comments, Style::Lines);
}

fn keep_aligned(pieces: &mut [Piece], cells: &[Cell], style: Style) {
    let are_near = |one: &Cell, next: &Cell| match style {
        Style::Lines => pieces[one.at].line + 1 == pieces[next.at].line,
        _ => pieces[one.at..=next.item].iter().all(|piece| piece.gap.breaks < 2),
    };
    let runs: Vec<_> = cells.chunk_by(are_near).collect();
    // Runs that the author has brought to one column stay together.
    let column = |run: &[Cell]| {
        let first = pieces[run[0].at].column;
        run.iter().all(|cell| pieces[cell.at].column == first).then_some(first)
    };
    let groups = runs.chunk_by(|one, next| column(one).is_some() && column(one) == column(next));
    let groups: Vec<_> = groups.map(<[_]>::concat).collect();
    for group in groups {
        let settled = settled_column(pieces, &group);
        let padded = group.iter().filter(|cell| pieces[cell.at].gap.margin > 1).count();
        // In an aligned run, the longest line needs no padding.
        if settled.is_some() || padded > 0 && 2 * padded + 1 >= group.len() {
            pad(pieces, &group, settled);
        }
    }
}

/// The column that the author has given most of the cells, if they are enough and still fit there.
fn settled_column(pieces: &[Piece], cells: &[Cell]) -> Option<usize> {
    if cells.len() < SETTLED {
        return None;
    }
    let wanted = |cell: &Cell| {
        let first = &pieces[line_start(pieces, cell.at)];
        let column = (pieces[cell.at].column + first.gap.width).checked_sub(first.column)?;
        (column >= column_of(pieces, cell.at)).then_some(column)
    };
    let mut columns: Vec<_> = cells.iter().filter_map(wanted).collect();
    columns.sort_unstable();
    let most = columns.chunk_by(PartialEq::eq).max_by_key(|same| same.len())?;
    (most.len() >= SETTLED && 2 * most.len() > cells.len()).then_some(most[0])
}

/// Brings the cells to a column, or else to the leftmost one that all of them can have.
fn pad(pieces: &mut [Piece], cells: &[Cell], column: Option<usize>) {
    let columns: Vec<_> = cells.iter().map(|cell| column_of(pieces, cell.at)).collect();
    let common = column.or(columns.iter().copied().max()).unwrap_or(0);
    for (cell, column) in cells.iter().zip(columns) {
        pieces[cell.at].gap.width += common.saturating_sub(column);
    }
}

fn line_start(pieces: &[Piece], at: usize) -> usize {
    pieces[..at].iter().rposition(Piece::starts_line).unwrap_or(0)
}

/// The column of a piece in the result.
fn column_of(pieces: &[Piece], at: usize) -> usize {
    let first = line_start(pieces, at);
    let past = |column, piece: &Piece| {
        column_after(column + piece.gap.width, piece.text) + usize::from(piece.gets_comma)
    };
    pieces[first..at].iter().fold(0, past) + pieces[at].gap.width
}
