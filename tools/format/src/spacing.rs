//! Whether a blank stands between two pieces of one line.

use bunraku_syntax::TokenKind::*;

use crate::pieces::Piece;

pub(crate) fn space(pieces: &mut [Piece]) {
    for at in 1..pieces.len() {
        pieces[at].gap.width = usize::from(has_blank(&pieces[at - 1], &pieces[at]));
    }
}

fn has_blank(before: &Piece, piece: &Piece) -> bool {
    let as_written = !piece.gap.written.is_empty();
    match (before.kind, piece.kind) {
        (_, Comment) => true,
        // Both forms are in wide use.
        (Not, _) | (Colon, Semicolon) => as_written,
        (Comma, _) if before.roles.is_in_type && !piece.closes() => as_written,
        (_, LeftParen) if piece.roles.opens_signature => as_written,
        // Without its blank, one of these pairs would be a single token.
        (Number, Dot) | (At, At | AtAt | LeftParen) | (AtAt, LeftParen) => as_written,
        (_, Comma | Semicolon | Colon | Dot | RightParen | RightBracket) => false,
        (_, LeftParen | LeftBracket | SpacedBracket) if !piece.roles.stands_apart => false,
        (LeftBrace, RightBrace) => false,
        (Dot | At | AtAt | LeftParen | LineParen | LeftBracket | SpacedBracket, _) => false,
        (_, Pipe) => piece.roles.is_prefix,
        _ => !before.roles.is_prefix,
    }
}
