//! The scanner: the first byte of a token picks its rule.

mod heredoc;
mod strings;
mod template;
mod words;

pub use heredoc::HeredocHeader;

use crate::TokenKind::{self, *};
use crate::{Feature, Lexed, Options, SourceKind, Span, SyntaxCode, SyntaxError, Token};

/// How deep strings and heredocs may nest in each other's interpolations.
pub const MAX_STRING_NESTING: usize = 64;

/// The size in bytes of the largest text that is read.
pub const MAX_TEXT_SIZE: usize = 256 << 20;

/// Splits `text` into tokens.
pub fn lex(text: &str, options: Options) -> Lexed {
    let mut scanner = Scanner {
        text,
        at: 0,
        options,
        out: Lexed { tokens: Vec::with_capacity(text.len().min(1 << 20) / 8 + 8), errors: vec![] },
        previous: End,
        next_line: None,
        open_strings: 0,
        outermost_string: 0,
        open_tag: None,
        gave_up: false,
        lacks_slash: None,
    };
    scanner.file();
    scanner.emit(End, scanner.at);
    scanner.out
}

struct Scanner<'a> {
    /// The text, cut off at the end of a heredoc while its lines are scanned.
    text: &'a str,
    at: usize,
    options: Options,
    out: Lexed,
    /// The last token that is not trivia.
    previous: TokenKind,
    /// Where code goes on after this line, because heredocs took the lines between.
    next_line: Option<usize>,
    open_strings: usize,
    /// The index of the token that opened the outermost string.
    outermost_string: usize,
    /// The template's tag that the scanner is in.
    open_tag: Option<Token>,
    /// Whether something that was never closed took the rest of the text.
    gave_up: bool,
    /// The length of the text in which no `/` is left to end a regular expression. Searching again
    /// would take quadratic time.
    lacks_slash: Option<usize>,
}

impl Scanner<'_> {
    fn file(&mut self) {
        if self.text.len() > MAX_TEXT_SIZE {
            let message = format!("the file is larger than {} MiB", MAX_TEXT_SIZE >> 20);
            return self
                .fault(0, SyntaxError::new(Span::default(), message).code(SyntaxCode::Limit));
        }
        if self.text.starts_with('\u{feff}') {
            self.at = 3;
            let error = self
                .error(0, "the file starts with a byte-order mark, which Puppet refuses")
                .hint("save it as UTF-8 without a byte-order mark");
            self.out.errors.push((0, error));
        }
        match self.options.kind {
            SourceKind::Template => self.template(),
            _ => drop(self.code()),
        }
    }

    /// Scans code up to the end of the text, or in a string up to the `}` that ends the
    /// interpolation. Returns whether it found that brace.
    fn code(&mut self) -> bool {
        let mut braces = 0usize;
        let has_expressions = self.has(Feature::Expressions);
        loop {
            let bytes = self.text.as_bytes();
            while let Some(b' ' | b'\t') = bytes.get(self.at) {
                self.at += 1;
            }
            let start = self.at;
            let Some(&first) = bytes.get(start) else { return false };
            match first {
                b'\n' => self.at = self.next_line.take().unwrap_or(start + 1),
                b'#' => {
                    self.at = self.find(b'\n', start).unwrap_or(bytes.len());
                    self.trivia(Comment, start);
                }
                b'\'' => self.single_quoted(),
                b'"' => self.double_quoted(),
                b'}' if braces == 0 && self.open_strings > 0 => return true,
                _ if !has_expressions => self.plain_token(first),
                b'\r' => self.at += 1,
                b'$' => self.variable(),
                b'a'..=b'z' | b'_' => self.word(),
                b'A'..=b'Z' => self.type_name(),
                b'0'..=b'9' => self.number(),
                b':' if self.peek(1) == b':' => self.rooted_name(),
                b'{' => {
                    braces += 1;
                    self.take(LeftBrace, 1);
                }

                b'}' => {
                    braces = braces.saturating_sub(1);
                    self.take(RightBrace, 1);
                }
                b'/' if self.peek(1) == b'*' => self.block_comment(),
                b'/' => self.regex_or_slash(),
                b'@' if self.peek(1) == b'(' => self.heredoc(),
                b'%' | b'-' if self.at_tag_end() => self.close_tag(),
                _ => self.punctuation(first),
            }
        }
    }

    #[inline]
    fn punctuation(&mut self, first: u8) {
        let (kind, length) = match (first, self.peek(1)) {
            (b',', _) => (Comma, 1),
            (b'=', b'>') => (FatArrow, 2),
            (b'=', b'=') => (EqualEqual, 2),
            (b'=', b'~') => (Match, 2),
            (b'=', _) => (Equals, 1),
            (b'[', _) if self.follows_blank() => (SpacedBracket, 1),
            (b'[', _) => (LeftBracket, 1),
            (b']', _) => (RightBracket, 1),
            (b'(', _) if self.starts_line() => (LineParen, 1),
            (b'(', _) => (LeftParen, 1),
            (b')', _) => (RightParen, 1),
            (b'{', _) => (LeftBrace, 1),
            (b'}', _) => (RightBrace, 1),
            (b':', _) => (Colon, 1),
            (b';', _) => (Semicolon, 1),
            (b'.', _) => (Dot, 1),
            (b'?', _) => (Question, 1),
            (b'*', _) => (Star, 1),
            (b'%', _) => (Percent, 1),
            (b'@', b'@') => (AtAt, 2),
            (b'@', _) => (At, 1),
            (b'|', b'>') if self.peek(2) == b'>' => (ExportedEnd, 3),
            (b'|', b'>') => (CollectEnd, 2),
            (b'|', _) => (Pipe, 1),
            (b'+', b'=') => (PlusEquals, 2),
            (b'+', b'>') => (PlusArrow, 2),
            (b'+', _) => (Plus, 1),
            (b'-', b'>') => (Before, 2),
            (b'-', b'=') => (MinusEquals, 2),
            (b'-', _) => (Minus, 1),
            (b'!', b'=') => (NotEqual, 2),
            (b'!', b'~') => (NotMatch, 2),
            (b'!', _) => (Not, 1),
            (b'~', b'>') => (Notify, 2),
            (b'<', b'<') if self.peek(2) == b'|' => (ExportedStart, 3),
            (b'<', b'<') => (ShiftLeft, 2),
            (b'<', b'=') => (LessEqual, 2),
            (b'<', b'|') => (CollectStart, 2),
            (b'<', b'-') => (Require, 2),
            (b'<', b'~') => (Subscribe, 2),
            (b'<', _) => (Less, 1),
            (b'>', b'>') => (ShiftRight, 2),
            (b'>', b'=') => (GreaterEqual, 2),
            (b'>', _) => (Greater, 1),
            _ => return self.other_character(),
        };
        self.take(kind, length);
    }

    #[cold]
    fn other_character(&mut self) {
        let character = self.text[self.at..].chars().next().unwrap_or_default();
        if is_blank(character) && self.has(Feature::Expressions) {
            self.at += character.len_utf8();
        } else {
            self.take(Unknown, character.len_utf8());
        }
    }

    /// Whether a `[` here starts an array, and cannot index what came before.
    fn follows_blank(&self) -> bool {
        let before = self.text[..self.at].chars().next_back();
        self.has(Feature::SpacedBrackets)
            && before.is_none_or(|c| is_blank(c) || c == '\n' || c == '\r')
    }

    /// Whether a `(` here starts an expression, and cannot call what came before.
    fn starts_line(&self) -> bool {
        let before = self.text[..self.at].trim_end_matches(|c| is_blank(c) || c == '\r');
        self.has(Feature::LineParentheses) && (before.is_empty() || before.ends_with('\n'))
    }

    fn block_comment(&mut self) {
        let start = self.at;
        self.at += 2;
        match memchr::memmem::find(&self.text.as_bytes()[self.at..], b"*/") {
            Some(length) => {
                self.at += length + 2;
                self.trivia(Comment, start);
            }
            None => {
                let error = self.error(start, "this comment is never closed");
                self.give_up(start, error.hint("end it with `*/`"));
            }
        }
    }

    fn regex_or_slash(&mut self) {
        let regex_may_start = match self.previous {
            other if !self.has(Feature::RegexValues) => {
                matches!(other, Node | LeftBrace | RightBrace | Match | NotMatch | Comma)
            }
            RightParen | RightBracket | CollectEnd | ExportedEnd | Name | Word | TypeName
            | Variable | Number | Regex | SingleQuoted | DoubleQuoted | StringEnd | HeredocEnd
            | True | False => false,
            _ => true,
        };
        let searches = regex_may_start && self.lacks_slash != Some(self.text.len());
        let end = searches.then(|| self.closing(b'/', self.at + 1));
        if end == Some(None) {
            self.lacks_slash = Some(self.text.len());
        }
        match end.flatten() {
            Some(end)
                if self.has(Feature::MultilineRegexes)
                    || !self.text[self.at..end].contains('\n') =>
            {
                self.take(Regex, end + 1 - self.at)
            }
            _ => self.take(Slash, 1),
        }
    }

    /// The offset of the first `delimiter` from `from` on that no backslash escapes.
    fn closing(&self, delimiter: u8, mut from: usize) -> Option<usize> {
        let bytes = self.text.as_bytes();
        loop {
            from += memchr::memchr2(delimiter, b'\\', bytes.get(from..)?)?;
            if bytes[from] == delimiter {
                return Some(from);
            }
            from += self.escape_length(from, delimiter);
        }
    }

    /// How many bytes the backslash at `at` takes. In dialect 0.16, only a quote can be escaped.
    fn escape_length(&self, at: usize, quote: u8) -> usize {
        1 + usize::from(self.has(Feature::Expressions) || self.byte(at + 1) == quote)
    }

    #[inline(always)]
    fn has(&self, feature: Feature) -> bool {
        self.options.dialect.has(feature)
    }

    /// The byte at `at`, or zero past the end.
    #[inline(always)]
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    #[inline(always)]
    fn peek(&self, ahead: usize) -> u8 {
        self.byte(self.at + ahead)
    }

    #[inline]
    fn find(&self, byte: u8, from: usize) -> Option<usize> {
        memchr::memchr(byte, &self.text.as_bytes()[from..]).map(|offset| from + offset)
    }

    /// Makes a token of the next `length` bytes.
    #[inline(always)]
    fn take(&mut self, kind: TokenKind, length: usize) {
        self.at += length;
        self.emit(kind, self.at - length);
    }

    /// Makes a token of the bytes from `start` up to here.
    #[inline(always)]
    fn emit(&mut self, kind: TokenKind, start: usize) {
        self.push(kind, start, self.at);
    }

    #[inline(always)]
    fn push(&mut self, kind: TokenKind, start: usize, end: usize) {
        self.previous = kind;
        self.out.tokens.push(Token { kind, span: span(start, end) });
    }

    #[inline]
    fn trivia(&mut self, kind: TokenKind, start: usize) {
        if self.options.trivia {
            self.out.tokens.push(Token { kind, span: span(start, self.at) });
        }
    }

    /// An error for the bytes from `start` up to here.
    fn error(&self, start: usize, message: impl Into<String>) -> SyntaxError {
        SyntaxError::new(span(start, self.at), message)
    }

    /// Makes an error token of the bytes from `start` up to here.
    #[cold]
    fn fault(&mut self, start: usize, error: SyntaxError) {
        // Puppet scans a whole string before its parser sees any of it.
        let index = match self.open_strings {
            0 => self.out.tokens.len(),
            _ => self.outermost_string,
        };
        if !self.gave_up {
            self.out.errors.push((index, error));
        }
        self.emit(Error, start);
    }

    /// Makes an error token of all the text from `start` on.
    #[cold]
    fn give_up(&mut self, start: usize, error: SyntaxError) {
        self.at = self.text.len();
        self.fault(start, error);
        self.gave_up = true;
    }
}

#[inline(always)]
fn span(start: usize, end: usize) -> Span {
    Span::new(start as u32, end as u32)
}

/// Whether Ruby's `[[:blank:]]` matches: a tab, or any of Unicode's spaces.
#[inline]
fn is_blank(c: char) -> bool {
    c == ' '
        || c == '\t'
        || (!c.is_ascii() && c.is_whitespace() && !matches!(c, '\u{85}' | '\u{2028}' | '\u{2029}'))
}
