//! The parser as winnow's input.
//!
//! That makes each rule, a method that returns a [`Step`], a parser for winnow's combinators, and
//! so is each kind of token.

use std::fmt;

use bunraku_lexer::{Token, TokenKind};
use winnow::error::{Needed, ParserError};
use winnow::stream::{Offset, Stream, TokenSlice};

use super::Parser;

/// Why a rule gave no result.
#[derive(Debug)]
pub(super) enum Stop {
    /// A token is not there, so a combinator may try something else. No rule returns this.
    Absent,
    /// An error has been recorded, and ends the statement.
    Failed,
}

pub(super) type Step<T> = Result<T, Stop>;

/// What combinators take and give.
pub(super) trait Rule<'a, T>: winnow::Parser<Parser<'a>, T, Stop> {}

impl<'a, T, R: winnow::Parser<Parser<'a>, T, Stop>> Rule<'a, T> for R {}

impl winnow::Parser<Parser<'_>, Token, Stop> for TokenKind {
    #[inline(always)]
    fn parse_next(&mut self, parser: &mut Parser<'_>) -> Step<Token> {
        if parser.kind() == *self { Ok(parser.bump()) } else { Err(Stop::Absent) }
    }
}

impl ParserError<Parser<'_>> for Stop {
    type Inner = Stop;

    #[inline(always)]
    fn from_input(_: &Parser<'_>) -> Stop {
        Stop::Absent
    }

    #[inline(always)]
    fn is_backtrack(&self) -> bool {
        matches!(self, Stop::Absent)
    }

    fn into_inner(self) -> Result<Stop, Stop> {
        Ok(self)
    }
}

type Tokens<'a> = TokenSlice<'a, Token>;

#[derive(Clone, Debug)]
pub(super) struct Checkpoint<'a> {
    input: Tokens<'a>,
    end: u32,
}

impl<'a> Stream for Parser<'a> {
    type Token = &'a Token;
    type Slice = &'a [Token];
    type IterOffsets = <Tokens<'a> as Stream>::IterOffsets;
    type Checkpoint = Checkpoint<'a>;

    fn iter_offsets(&self) -> Self::IterOffsets {
        self.input.iter_offsets()
    }

    #[inline(always)]
    fn eof_offset(&self) -> usize {
        self.input.eof_offset()
    }

    fn next_token(&mut self) -> Option<&'a Token> {
        self.input.next_token()
    }

    fn peek_token(&self) -> Option<&'a Token> {
        self.input.peek_token()
    }

    fn offset_for<P: Fn(&'a Token) -> bool>(&self, predicate: P) -> Option<usize> {
        self.input.offset_for(predicate)
    }

    fn offset_at(&self, tokens: usize) -> Result<usize, Needed> {
        self.input.offset_at(tokens)
    }

    fn next_slice(&mut self, offset: usize) -> &'a [Token] {
        self.input.next_slice(offset)
    }

    fn peek_slice(&self, offset: usize) -> &'a [Token] {
        self.input.peek_slice(offset)
    }

    #[inline(always)]
    fn checkpoint(&self) -> Checkpoint<'a> {
        Checkpoint { input: self.input, end: self.end }
    }

    #[inline(always)]
    fn reset(&mut self, checkpoint: &Checkpoint<'a>) {
        (self.input, self.end) = (checkpoint.input, checkpoint.end);
    }

    fn trace(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.input.trace(f)
    }
}

impl<'a> Offset<Checkpoint<'a>> for Parser<'a> {
    fn offset_from(&self, start: &Checkpoint<'a>) -> usize {
        self.input.offset_from(&start.input)
    }
}

impl Offset for Checkpoint<'_> {
    fn offset_from(&self, start: &Self) -> usize {
        self.input.offset_from(&start.input)
    }
}
