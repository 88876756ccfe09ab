//! The few line breaks that are not the author's, and the commas that follow from line breaks.

use bunraku_syntax::TokenKind::*;
use bunraku_syntax::{Dialect, Feature};

use crate::columns::{Column, Style};
use crate::pieces::{Gap, Piece, code_from};

/// Moves each `->` and `~>` that ends a line to the start of the next one.
pub(crate) fn lead_with_arrows(pieces: &mut [Piece]) {
    for arrow in 0..pieces.len() {
        if !matches!(pieces[arrow].kind, Before | Notify) {
            continue;
        }
        let operand = code_from(pieces, arrow + 1);
        let run = &mut pieces[arrow..=operand];
        if !run[1..].iter().any(Piece::starts_line) || run.iter().any(|it| it.gap.is_frozen) {
            continue;
        }
        if run[0].starts_line() {
            run[1].gap = run[0].gap;
        }
        let last = run.len() - 1;
        // The pieces stay sorted by their offsets as the arrow passes the comments.
        run[0].start = run[last - 1].start;
        run[..last].rotate_left(1);
        let ending = run[last].gap.ending;
        run[last - 1].gap = std::mem::replace(&mut run[last].gap, Gap { ending, ..Gap::default() });
    }
}

/// Makes the line breaks final, numbers the lines, and adds the trailing commas.
pub(crate) fn settle(pieces: &mut [Piece], columns: &[Column], dialect: Dialect) {
    number_lines(pieces);
    let heredoc_lines: Vec<_> =
        pieces.iter().filter(|it| it.opens_heredoc).map(|it| it.line).collect();
    let start_line = |piece: &mut Piece| {
        // A heredoc's text must follow the line that its tag is on.
        let may_break = !piece.gap.is_frozen && heredoc_lines.binary_search(&piece.line).is_err();
        if may_break && !piece.starts_line() {
            (piece.gap.breaks, piece.gap.margin) = (1, piece.column);
        }
    };
    for Column { cells, .. } in columns.iter().filter(|column| column.style == Style::Attributes) {
        if pieces[cells[0].at].line != pieces[cells[cells.len() - 1].at].line {
            cells.iter().for_each(|cell| start_line(&mut pieces[cell.item]));
        }
    }
    close_braces(pieces, start_line);
    for at in 1..pieces.len() {
        if pieces[at - 1].opens() || pieces[at].closes() || pieces[at].kind == End {
            pieces[at].gap.breaks = pieces[at].gap.breaks.min(1);
        }
    }
    number_lines(pieces);
    if dialect.has(Feature::Expressions) {
        add_commas(pieces);
    }
}

/// Gives a `}` a line of its own if what it holds starts on one.
fn close_braces(pieces: &mut [Piece], start_line: impl Fn(&mut Piece)) {
    let mut open = Vec::new();
    for at in 0..pieces.len() {
        let ends_line =
            || pieces[at + 1..=code_from(pieces, at + 1)].iter().any(Piece::starts_line);
        if pieces[at].kind == LeftBrace {
            open.push(ends_line());
        } else if let Some(is_spread) = open.last_mut().filter(|_| pieces[at].roles.ends_title) {
            *is_spread |= ends_line();
        } else if pieces[at].kind == RightBrace && open.pop() == Some(true) {
            start_line(&mut pieces[at]);
        }
    }
}

fn number_lines(pieces: &mut [Piece]) {
    let mut line = 0;
    for piece in pieces {
        line += piece.gap.breaks;
        piece.line = line;
    }
}

/// Ends each list with a comma whose closing bracket is on a later line than its last item.
fn add_commas(pieces: &mut [Piece]) {
    for at in 0..pieces.len() {
        if pieces[at].roles.ends_items && !pieces[at + 1].gap.is_frozen {
            let next = &pieces[code_from(pieces, at + 1)];
            pieces[at].gets_comma = next.closes() && next.line > pieces[at].line;
        }
    }
}
