//! How parsing goes on after an error.
//!
//! A fault costs the smallest part that holds it: a parameter, an attribute or a statement. Where
//! brackets do not pair up, as in half-typed code, the indentation tells where that part ends.

use bunraku_lexer::Token;
use bunraku_lexer::TokenKind::{self, *};
use winnow::stream::TokenSlice;

use super::Parser;
use super::expressions::starts_expression;

/// How many brackets of each kind, and how many strings, are open.
#[derive(Default, PartialEq)]
struct Open {
    parentheses: usize,
    brackets: usize,
    braces: usize,
    strings: usize,
}

impl Open {
    /// Counts a token. Returns `false` for one that closes what was opened before the count began.
    fn count(&mut self, kind: TokenKind) -> bool {
        let (open, step) = match kind {
            LeftParen | LineParen => (&mut self.parentheses, 1),
            RightParen => (&mut self.parentheses, -1),
            LeftBracket | SpacedBracket => (&mut self.brackets, 1),
            RightBracket => (&mut self.brackets, -1),
            LeftBrace => (&mut self.braces, 1),
            RightBrace => (&mut self.braces, -1),
            StringStart | HeredocStart | InterpolationStart => (&mut self.strings, 1),
            StringEnd | HeredocEnd | InterpolationEnd => (&mut self.strings, -1),
            _ => return true,
        };
        open.checked_add_signed(step).map(|now| *open = now).is_some()
    }
}

impl Parser<'_> {
    /// Skips the rest of the statement that began with the token at `first`: up to a line that
    /// starts a statement outside the brackets that were open, or to the end of the block.
    #[cold]
    pub(super) fn recover(&mut self, first: usize) {
        if self.finished {
            return self.go_to(self.tokens.len() - 1);
        } else if self.index() == first {
            self.bump();
        }
        // Only braces count, since a `(` or `[` that is never closed is a common fault.
        let step = |kind| i32::from(kind == LeftBrace) - i32::from(kind == RightBrace);
        let taken = || self.tokens[first..self.index()].iter();
        let mut braces = taken().map(|token| step(token.kind)).sum::<i32>().max(0);
        let own = self.indentation(self.tokens[first]);
        // Where to go on if one of the statement's braces turns out never to be closed.
        let mut next_line = None;
        while self.kind() != End {
            let depth = self.indentation(self.token());
            let starts_statement = starts_expression(self.kind())
                && depth.is_some_and(|depth| depth <= own.unwrap_or(usize::MAX));
            let closes_block = self.kind() == RightBrace && depth.is_some() && depth < own;
            if braces == 0 && (starts_statement || self.kind() == RightBrace) {
                return;
            } else if closes_block && braces == 1 {
                return self.go_to(next_line.unwrap_or(self.index()));
            } else if starts_statement && own.is_some() {
                next_line.get_or_insert(self.index());
            }
            braces += step(self.bump().kind);
        }
        match next_line {
            Some(index) => self.go_to(index),
            None => self.finished = true,
        }
    }

    /// Skips the rest of the parameter or attribute that began with the token at `first`, in the
    /// list that `open` started. Returns whether the next token is another item, or the list's end.
    #[cold]
    pub(super) fn recover_item(
        &mut self,
        open: Token,
        first: usize,
        ends_list: impl Fn(TokenKind) -> bool,
        starts_item: impl Fn(&Self) -> bool,
    ) -> bool {
        let (own, floor) = (self.indentation(self.tokens[first]), self.line_indentation(open));
        let mut inside = Open::default();
        for token in &self.tokens[first..self.index()] {
            inside.count(token.kind);
        }
        while !self.finished && self.kind() != End {
            let (kind, is_outermost) = (self.kind(), inside == Open::default());
            let depth = self.indentation(self.token()).filter(|_| inside.strings == 0);
            if depth.is_some() && depth <= own && self.index() > first && starts_item(self) {
                return true;
            } else if depth.is_some_and(|depth| depth < floor + usize::from(!ends_list(kind))) {
                return false;
            } else if !inside.count(kind) && kind != RightBracket {
                return ends_list(kind);
            } else if is_outermost && (ends_list(kind) || self.eat(Comma)) {
                return true;
            } else if is_outermost && kind == LeftBrace && !self.follows_operator() {
                return false;
            }
            self.bump();
        }
        false
    }

    /// Whether a `{` here starts a value, and no block.
    fn follows_operator(&self) -> bool {
        matches!(self.previous().kind, Equals | FatArrow | Question | Plus)
    }

    /// Skips the rest of a definition's first lines. Returns whether its body is next.
    #[cold]
    pub(super) fn recover_body(&mut self) -> bool {
        while !self.finished && !matches!(self.kind(), End | RightBrace | Class | Define | Node) {
            if self.kind() == LeftBrace {
                return true;
            }
            self.bump();
        }
        false
    }

    fn go_to(&mut self, index: usize) {
        self.input = TokenSlice::new(&self.tokens[index..]);
    }

    /// The indentation of a token that is the first on its line.
    pub(super) fn indentation(&self, token: Token) -> Option<usize> {
        let before = &self.text[..token.span.start as usize];
        let rest = before.trim_end_matches([' ', '\t']);
        (rest.is_empty() || rest.ends_with('\n')).then_some(before.len() - rest.len())
    }

    /// The indentation of the line that holds a token.
    fn line_indentation(&self, token: Token) -> usize {
        let line = self.text[..token.span.start as usize].rsplit('\n').next().unwrap_or_default();
        line.len() - line.trim_start_matches([' ', '\t']).len()
    }
}
