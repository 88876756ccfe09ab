//! The wording of syntax errors.

use bunraku_lexer::Token;
use bunraku_lexer::TokenKind::{self, *};

use super::expressions::starts_expression;
use super::{Parser, Stop};
use crate::{Feature, MAX_ERRORS, MAX_NESTING, Span, SyntaxCode, SyntaxError};

impl Parser<'_> {
    /// Records an error, and parsing goes on.
    #[cold]
    pub(super) fn report(&mut self, error: SyntaxError) {
        if !self.finished {
            // Puppet finds a fault in what it has taken before it scans the next token.
            let is_behind = error.span.start < self.start();
            self.errors.push((self.index().saturating_sub(is_behind.into()), error));
        }
        self.finished |= self.errors.len() >= MAX_ERRORS;
    }

    /// Records an error that ends the statement.
    #[cold]
    pub(super) fn fail(&mut self, error: SyntaxError) -> Stop {
        // The lexer has already said what is wrong with an error token.
        if self.kind() != Error || error.span != self.token().span {
            self.report(error);
        }
        self.finished |= self.input.len() <= 2;
        Stop::Failed
    }

    #[cold]
    pub(super) fn too_deep(&mut self) -> Stop {
        let message = format!("the code is nested more than {MAX_NESTING} deep");
        self.report(SyntaxError::new(self.token().span, message).code(SyntaxCode::Limit));
        self.finished = true;
        Stop::Failed
    }

    /// Fails because the next token is not what was `expected`.
    #[cold]
    pub(super) fn expected(&mut self, expected: &str) -> Stop {
        self.fail(self.mismatch(expected))
    }

    #[cold]
    pub(super) fn missing_token(&mut self, kind: TokenKind, place: &str) -> Stop {
        let error = self.mismatch(&format!("`{}` {place}", kind.spelling().unwrap_or_default()));
        let hint = match (kind, self.kind()) {
            (FatArrow, Equals | Colon | EqualEqual | Before) => {
                "write `=>` between a name and its value"
            }
            (FatArrow, Comma) => "each key needs a value of its own",
            (FatArrow, LeftBrace) => "the resource before this one may lack its closing `}`",
            (Colon, Comma) => "put several titles in an array",
            (Colon, FatArrow) => "only a plain name can stand before `=>`, and a title needs a `:`",
            (Colon, Name) if self.second() == FatArrow => "add a colon after the title",
            (LeftBrace, Equals) => "compare with `==`",
            (LeftBrace, If) if self.previous().kind == Else => "write `elsif`",
            (LeftBrace, Name) if self.previous().kind == Regex => {
                "a regular expression takes its flags inside, as in `/(?i:text)/`"
            }
            _ => return self.fail(error),
        };
        self.fail(error.hint(hint))
    }

    /// Fails because neither a comma nor `close` follows an item.
    #[cold]
    pub(super) fn unfinished_list(&mut self, open: Token, close: TokenKind) -> Stop {
        let closer = close.spelling().unwrap_or_default();
        let mut error = self.mismatch(&format!("`,` or `{closer}`"));
        if self.kind() == FatArrow && !self.has(Feature::BarePairs) {
            error = SyntaxError::missing(Feature::BarePairs, self.dialect, error.span);
        } else if starts_expression(self.kind()) && error.hints.is_empty() && self.is_closed(close)
        {
            error = error.label(self.previous().span, "a comma may be missing after this");
        } else if self.kind() == FatArrow && close != RightBrace && self.previous().kind == Variable
        {
            error = error.hint("write `=` between a parameter and its default");
        } else if error.hints.is_empty() {
            error = error.label(open.span, "the list starts here");
        }
        self.fail(error)
    }

    /// Whether the innermost open bracket is closed later on by `close`.
    fn is_closed(&self, close: TokenKind) -> bool {
        let mut depth = 0;
        let closer = self.input.iter().find(|token| {
            depth += bracket_step(token.kind);
            depth < 0
        });
        close == Pipe || closer.is_some_and(|token| token.kind == close)
    }

    /// Fails because the block that `open` started is not closed here.
    #[cold]
    pub(super) fn unclosed_block(&mut self, open: Token) -> Stop {
        if self.finished {
            return Stop::Failed;
        }
        let suspect = self.brace_closed_too_far_left().unwrap_or(open.span);
        self.fail(self.mismatch("`}`").label(suspect, "this brace may lack its partner"))
    }

    /// The first `{` whose `}` starts a line with less indentation than its own line has.
    fn brace_closed_too_far_left(&self) -> Option<Span> {
        let (mut open, mut indentation) = (Vec::new(), 0);
        self.tokens[..self.index()].iter().find_map(|token| {
            let first_on_line = self.indentation(*token);
            indentation = first_on_line.unwrap_or(indentation);
            match token.kind {
                // A block after a parameter list that spans lines is indented as its `)`.
                LeftBrace => open.push((token.span, indentation)),
                RightBrace => {
                    let (brace, opened_at) = open.pop()?;
                    return (first_on_line? < opened_at).then_some(brace);
                }
                _ => {}
            }
            None
        })
    }

    pub(super) fn previous(&self) -> Token {
        self.tokens[self.index().saturating_sub(1)]
    }

    /// The error for a next token that is not what was `expected`.
    #[cold]
    pub(super) fn mismatch(&self, expected: &str) -> SyntaxError {
        let token = self.token();
        let message = format!("expected {expected}, found {}", self.describe(token));
        let mut error = SyntaxError::new(token.span, message);
        error.hints.extend(self.hint_for(token));
        // A string that lacks its quote runs on to the next one, and what follows is no code.
        let previous = self.previous();
        if matches!(previous.kind, SingleQuoted | DoubleQuoted)
            && self.source(previous.span).contains('\n')
        {
            let quote = Span::new(previous.span.start, previous.span.start + 1);
            error = error.label(quote, "this string spans lines, and may lack its closing quote");
        }
        error
    }

    fn describe(&self, token: Token) -> String {
        let text = self.source(token.span);
        match token.kind {
            End => "the end of the file".to_owned(),
            SingleQuoted | DoubleQuoted | StringStart => "a string".to_owned(),
            HeredocStart => "a heredoc".to_owned(),
            Regex => "a regular expression".to_owned(),
            TemplateText => "template text".to_owned(),
            Unknown if !text.starts_with(|c: char| c.is_ascii_graphic()) => {
                let character = text.chars().next().unwrap_or_default();
                format!("the character {character:?} (U+{:04X})", u32::from(character))
            }
            kind if kind.is_keyword() => format!("the keyword `{text}`"),
            _ => format!("`{text}`"),
        }
    }

    /// Advice that depends only on the token that is out of place.
    fn hint_for(&self, token: Token) -> Option<String> {
        let text = self.source(token.span);
        let hint = match (token.kind, text) {
            (Unknown, "&") => "write `and`",
            (Unknown, "\u{2018}" | "\u{2019}" | "\u{201c}" | "\u{201d}") => "use straight quotes",
            (Unknown, "\r") => "dialect 0.16 cannot read Windows line endings",
            (Unknown, "\0") => "the file may be in UTF-16: save it as UTF-8",
            _ if self.text[token.span.start as usize..].starts_with("<<<<<<<") => {
                "this is left over from a merge conflict"
            }
            (Unknown, _) => "outside a string or a comment, this character has no meaning",
            (Pipe, _) if self.second() == Pipe => "write `or`",
            (Name, "not") => "write `!`, as in `!($a in $b)`",
            (SpacedBracket, _) => "to index a value, leave no blank before the `[`",
            (Slash, _) if !self.has(Feature::RegexValues) => {
                return Some(Feature::RegexValues.explanation());
            }
            (Slash, _) => "quote a path, and end a regular expression with `/`",
            (Else | Elsif, _)
                if self.tokens[self.index().saturating_sub(2)].kind == TemplateText =>
            {
                "put it in the same tag as the `}` before it"
            }
            (Elsif, _) => "`elsif` can only follow the block of an `if`",
            (Pipe, _) if self.previous().kind == Text => {
                "a template's parameters come before all text, even a line break: end a comment \
                 with `-%>`"
            }
            _ => return None,
        };
        Some(hint.to_owned())
    }
}

/// How a token changes the number of open brackets.
fn bracket_step(kind: TokenKind) -> i32 {
    match kind {
        LeftBrace | LeftBracket | SpacedBracket | LeftParen | LineParen => 1,
        RightBrace | RightBracket | RightParen => -1,
        _ => 0,
    }
}
