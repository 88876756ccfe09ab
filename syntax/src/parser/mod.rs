//! The parser: recursive descent over the tokens, with one Pratt loop for operators.
//!
//! Each rule looks at the next token to choose, and none backtracks over more than a separator. So
//! the parser stops at the first token that no valid text could have there, as Puppet's generated
//! parser does. Lists and optional parts are winnow's combinators; see [`stream`].

mod calls;
mod collections;
mod control;
mod definitions;
mod errors;
mod expressions;
mod plain;
mod recovery;
mod resources;
mod statements;
mod stream;
mod strings;

use bunraku_lexer::TokenKind::{self, *};
use bunraku_lexer::{Lexed, Token};
use winnow::Parser as _;
use winnow::combinator::{alt, cond, not, opt, separated, terminated};
use winnow::stream::{Accumulate, Stream, TokenSlice};

use self::stream::{Rule, Step, Stop};
use crate::tree::{self, Expr, ExprKind};
use crate::{
    Dialect, Feature, MAX_ERRORS, MAX_NESTING, Parsed, SourceKind, Span, SyntaxError, with_stack,
};

/// Parses tokens that have no comments among them.
pub(crate) fn parse(text: &str, lexed: Lexed, kind: SourceKind, dialect: Dialect) -> Parsed {
    let Lexed { tokens, mut errors } = lexed;
    let mut parser = Parser {
        text,
        dialect,
        tokens: &tokens,
        input: TokenSlice::new(&tokens),
        end: 0,
        depth: 0,
        margin: "",
        errors: Vec::new(),
        warnings: Vec::new(),
        finished: false,
    };
    let tree = parser.file(kind == SourceKind::Template);
    errors.append(&mut parser.errors);
    errors.sort_by_key(|(token, _)| *token);
    let errors = errors.into_iter().take(MAX_ERRORS).map(|(_, error)| error).collect();
    Parsed { tree, errors, warnings: parser.warnings }
}

#[derive(Debug)]
struct Parser<'a> {
    text: &'a str,
    dialect: Dialect,
    tokens: &'a [Token],
    /// The tokens that are left. The last one, `End`, is never taken.
    input: TokenSlice<'a, Token>,
    /// The end of the last token taken.
    end: u32,
    depth: usize,
    /// The margin of the heredoc that the parser is in.
    margin: &'a str,
    /// Each error, with the index of the token at which Puppet would stop for it.
    errors: Vec<(usize, SyntaxError)>,
    warnings: Vec<SyntaxError>,
    /// Whether any further error would only follow from those reported.
    finished: bool,
}

impl<'a> Parser<'a> {
    #[inline(always)]
    fn has(&self, feature: Feature) -> bool {
        self.dialect.has(feature)
    }

    /// Fails at the next token unless the dialect has `feature`.
    #[inline]
    fn require(&mut self, feature: Feature) -> Step<()> {
        match self.has(feature) {
            true => Ok(()),
            false => Err(self.fail(SyntaxError::missing(feature, self.dialect, self.token().span))),
        }
    }

    #[inline(always)]
    fn token(&self) -> Token {
        self.input[0]
    }

    #[inline(always)]
    fn kind(&self) -> TokenKind {
        self.token().kind
    }

    /// The kind of the token after the next one.
    #[inline]
    fn second(&self) -> TokenKind {
        self.input.get(1).map_or(End, |token| token.kind)
    }

    /// Where the next token starts.
    #[inline(always)]
    fn start(&self) -> u32 {
        self.token().span.start
    }

    /// The index of the next token.
    fn index(&self) -> usize {
        self.tokens.len() - self.input.len()
    }

    /// Takes the next token.
    #[inline(always)]
    fn bump(&mut self) -> Token {
        let token = self.token();
        if token.kind != End {
            self.input.next_token();
            self.end = token.span.end;
        }
        token
    }

    /// Takes the next token if it is of this kind.
    #[inline(always)]
    fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.kind() == kind;
        if found {
            self.bump();
        }
        found
    }

    /// Takes a token of this kind. `place` says where it belongs, as in "after the title".
    #[inline]
    fn expect(&mut self, kind: TokenKind, place: &str) -> Step<Token> {
        match self.kind() == kind {
            true => Ok(self.bump()),
            false => Err(self.missing_token(kind, place)),
        }
    }

    #[inline(always)]
    fn source(&self, span: Span) -> &'a str {
        &self.text[span.range()]
    }

    /// Takes the next token as a word.
    #[inline]
    fn word(&mut self) -> tree::Word {
        let span = self.bump().span;
        tree::Word { text: self.source(span).into(), span }
    }

    /// The span from `start` to the end of the last token taken.
    #[inline(always)]
    fn since(&self, start: u32) -> Span {
        Span::new(start, self.end)
    }

    /// An expression that reaches from `start` to the end of the last token taken.
    #[inline(always)]
    fn node(&self, start: u32, kind: ExprKind) -> Expr {
        Expr { kind, span: self.since(start), anchor: start }
    }

    /// Runs a rule one level deeper.
    #[inline(always)]
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        if self.depth == MAX_NESTING {
            return Err(self.too_deep());
        }
        self.depth += 1;
        let result = with_stack(|| rule(self));
        self.depth -= 1;
        result
    }

    /// `item (, item)* close`, after `open` was taken. A comma may trail if `trailing` is set.
    #[inline]
    fn list<T, C: Accumulate<T>>(
        &mut self,
        open: Token,
        close: TokenKind,
        trailing: bool,
        item: impl Rule<'a, T>,
    ) -> Step<C> {
        let items = separated(1.., item, (Comma, cond(trailing, not(close))));
        let unfinished = |parser: &mut Self| Err(parser.unfinished_list(open, close));
        terminated(items, (opt(Comma), alt((close, unfinished)))).parse_next(self)
    }
}

/// A token of this kind. `place` says where it belongs, as in "after the title".
#[inline(always)]
fn expect<'a>(kind: TokenKind, place: &str) -> impl Rule<'a, Token> {
    move |parser: &mut Parser<'a>| parser.expect(kind, place)
}

/// `{ statements }`. `place` says where the brace belongs.
#[inline(always)]
fn block<'a>(place: &str) -> impl Rule<'a, tree::Block> {
    move |parser: &mut Parser<'a>| parser.block(place)
}

/// An expression that stands at `span`.
#[inline(always)]
fn leaf(span: Span, kind: ExprKind) -> Expr {
    Expr { kind, span, anchor: span.start }
}

/// The word as a bare word.
fn name_of(word: tree::Word) -> Expr {
    leaf(word.span, ExprKind::Name(word.text))
}
