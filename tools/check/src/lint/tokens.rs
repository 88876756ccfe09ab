//! The tokens of a file in the order of the text, and the blanks between them.

use bunraku_lexer::TokenKind::{self, *};
use bunraku_model::Span;

use super::finding::Edit;

/// The types that puppet-lint knows by name. Some rules tell them from all others.
const CORE_TYPES: [&str; 30] = [
    "Any",
    "Array",
    "Binary",
    "Boolean",
    "Callable",
    "CatalogEntry",
    "Class",
    "Collection",
    "Data",
    "Default",
    "Enum",
    "Error",
    "Float",
    "Hash",
    "Integer",
    "NotUndef",
    "Numeric",
    "Optional",
    "Pattern",
    "Regexp",
    "Resource",
    "Runtime",
    "Scalar",
    "Sensitive",
    "String",
    "Struct",
    "Tuple",
    "Type",
    "Undef",
    "Variant",
];

pub fn is_core_type(name: &str) -> bool {
    CORE_TYPES.contains(&name)
}

/// Tokens as the rules see them, which differs from the lexer's view in these ways:
///
/// - There is one kind of `[`, and one of `(`.
/// - `$a['b'][0]` on one line is a single variable, whose brackets no rule minds.
/// - A heredoc's lines stand where they are written, from an empty `HeredocMargin` to a
///   `HeredocEnd` that has the whole last line.
/// - An empty `End` stands at both ends, so that every real token has two neighbours.
pub struct Tokens<'a> {
    text: &'a str,
    entries: Vec<Entry>,
}

#[derive(Clone, Copy)]
struct Entry {
    kind: TokenKind,
    /// Whether it is in the text of a string or heredoc, and not inside a `${}` there.
    is_in_text: bool,
    span: Span,
    /// For a bracket, the position of its counterpart. Otherwise, or without one, its own.
    partner: u32,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str, lexed: &[bunraku_lexer::Token]) -> Tokens<'a> {
        let bound = |at: usize| {
            let span = Span::new(at as u32, at as u32);
            Entry { kind: End, is_in_text: false, span, partner: 0 }
        };
        let mut entries = Vec::with_capacity(lexed.len() + 2);
        entries.push(bound(text.len() - text.trim_start_matches('\u{feff}').len()));
        let (mut at, mut depth, mut has_heredoc) = (0, 0u32, false);
        while let Some(&bunraku_lexer::Token { mut kind, mut span }) = lexed.get(at) {
            at += 1;
            // Text and code take turns, so that an odd depth is text.
            let is_in_text = depth % 2 == 1;
            match kind {
                End => break,
                SpacedBracket => kind = LeftBracket,
                LineParen => kind = LeftParen,
                StringStart | HeredocStart | InterpolationStart => depth += 1,
                StringEnd | InterpolationEnd => depth = depth.saturating_sub(1),
                HeredocMargin => {
                    let first =
                        lexed.get(at).map_or(span.start, |it| it.span.start.min(span.start));
                    let start = text[..first as usize].rfind('\n').map_or(0, |at| at as u32 + 1);
                    (span, has_heredoc) = (Span::new(start, start), true);
                }
                Comment | HeredocEnd => {
                    depth = depth.saturating_sub(u32::from(kind == HeredocEnd));
                    span.end -= u32::from(text[span.range()].ends_with('\r'));
                }
                Variable if !is_in_text && text[span.range()].starts_with('$') => {
                    while let Some(length) = index_length(text, &lexed[at..], span.end) {
                        at += length;
                        span.end = lexed[at - 1].span.end;
                    }
                }
                _ => {}
            }
            entries.push(Entry { kind, is_in_text, span, partner: 0 });
        }
        if has_heredoc {
            entries.sort_by_key(|entry| entry.span.start);
        }
        entries.push(bound(text.len()));
        link(&mut entries);
        Tokens { text, entries }
    }

    fn get(&self, at: usize) -> Token<'_> {
        Token { all: self, at: at.min(self.entries.len() - 1) }
    }

    /// The real tokens, comments included.
    pub fn iter(&self) -> impl Iterator<Item = Token<'_>> {
        (1..self.entries.len() - 1).map(|at| Token { all: self, at })
    }

    pub fn of_kind(&self, kind: TokenKind) -> impl Iterator<Item = Token<'_>> {
        let matching = self.entries.iter().enumerate().filter(move |(_, it)| it.kind == kind);
        matching.map(|(at, _)| Token { all: self, at })
    }

    /// The blanks before each token, and those at the end of the file.
    pub fn gaps(&self) -> impl Iterator<Item = Gap<'_>> {
        let all = (1..self.entries.len()).map(|at| Token { all: self, at }.gap_before());
        all.filter(|gap| !gap.text.is_empty())
    }

    /// The first token that starts at or after an offset.
    pub fn at(&self, offset: u32) -> Token<'_> {
        self.get(self.entries.partition_point(|entry| entry.span.start < offset).max(1))
    }

    /// Whether a span lies between two tokens, and so in no string, heredoc or comment.
    pub fn is_gap(&self, span: Span) -> bool {
        self.at(span.end).previous().span().end <= span.start
    }

    /// The tokens that start in a span.
    pub fn within(&self, span: Span) -> impl Iterator<Item = Token<'_>> {
        self.at(span.start).until(self.at(span.end))
    }

    /// The empty token at the end of the file.
    pub fn end(&self) -> Token<'_> {
        self.get(usize::MAX)
    }
}

/// How many tokens a `[...]` has that starts at `offset` and ends on its line.
fn index_length(text: &str, tokens: &[bunraku_lexer::Token], offset: u32) -> Option<usize> {
    tokens.first().filter(|open| open.kind == LeftBracket && open.span.start == offset)?;
    let (mut open, mut end) = (0, offset as usize);
    for (count, token) in tokens.iter().enumerate() {
        let passed = text.get(end..token.span.end as usize)?;
        match token.kind {
            _ if passed.contains('\n') => return None,
            HeredocStart => return None,
            LeftBracket | SpacedBracket => open += 1,
            RightBracket if open == 1 => return Some(count + 1),
            RightBracket => open -= 1,
            _ => {}
        }
        end += passed.len();
    }
    None
}

/// Pairs brackets and quotes, and leaves nothing but blanks between neighbours.
fn link(entries: &mut [Entry]) {
    let mut open: [Vec<u32>; 4] = std::array::from_fn(|_| Vec::new());
    let mut end = 0;
    for at in 0..entries.len() {
        let entry = &mut entries[at];
        let start = if entry.kind == HeredocEnd { end } else { entry.span.start.max(end) };
        end = entry.span.end.max(start);
        (entry.span, entry.partner) = (Span::new(start, end), at as u32);
        let (stack, opens) = match entry.kind {
            LeftBrace | RightBrace => (&mut open[0], entry.kind == LeftBrace),
            LeftBracket | RightBracket => (&mut open[1], entry.kind == LeftBracket),
            LeftParen | RightParen => (&mut open[2], entry.kind == LeftParen),
            StringStart | StringEnd => (&mut open[3], entry.kind == StringStart),
            _ => continue,
        };
        if opens {
            stack.push(at as u32);
        } else if let Some(partner) = stack.pop() {
            entry.partner = partner;
            entries[partner as usize].partner = at as u32;
        }
    }
}

/// A token among its neighbours. A step past either end of the file stays at that end.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    all: &'a Tokens<'a>,
    at: usize,
}

impl<'a> Token<'a> {
    fn entry(self) -> &'a Entry {
        &self.all.entries[self.at]
    }

    pub fn kind(self) -> TokenKind {
        self.entry().kind
    }

    pub fn span(self) -> Span {
        self.entry().span
    }

    pub fn text(self) -> &'a str {
        &self.all.text[self.span().range()]
    }

    pub fn is_in_text(self) -> bool {
        self.entry().is_in_text
    }

    pub fn is_word(self) -> bool {
        matches!(self.kind(), Name | Word)
    }

    pub fn is_line_comment(self) -> bool {
        self.kind() == Comment && self.text().starts_with('#')
    }

    /// Whether this is a capitalised name other than that of a [core type](CORE_TYPES).
    pub fn is_other_type(self) -> bool {
        self.kind() == TypeName && !is_core_type(self.text())
    }

    /// The name of a variable, without its `$` and its indexes.
    pub fn variable_name(self) -> &'a str {
        let name = self.text().trim_start_matches('$');
        name.split_once('[').map_or(name, |(name, _)| name)
    }

    /// What stands between the quotes of a string, up to any interpolation.
    pub fn string(self) -> Option<&'a str> {
        match self.kind() {
            SingleQuoted | DoubleQuoted => self.text().get(1..self.text().len().checked_sub(1)?),
            StringStart if self.next().kind() == Text => Some(self.next().text()),
            StringStart => Some(""),
            _ => None,
        }
    }

    pub fn next(self) -> Token<'a> {
        self.all.get(self.at + 1)
    }

    pub fn previous(self) -> Token<'a> {
        self.all.get(self.at.saturating_sub(1))
    }

    /// The next token that is no comment.
    pub fn next_code(self) -> Token<'a> {
        self.next().past_comments(Token::next)
    }

    pub fn previous_code(self) -> Token<'a> {
        self.previous().past_comments(Token::previous)
    }

    fn past_comments(mut self, step: fn(Token<'a>) -> Token<'a>) -> Token<'a> {
        while self.kind() == Comment {
            self = step(self);
        }
        self
    }

    /// The counterpart of a bracket or quote. Any other token is its own.
    pub fn partner(self) -> Token<'a> {
        self.all.get(self.entry().partner as usize)
    }

    /// This token and those after it, without `end`.
    pub fn until(self, end: Token) -> impl Iterator<Item = Token<'a>> + use<'a> {
        (self.at..end.at).map(move |at| Token { at, ..self })
    }

    pub fn gap_before(self) -> Gap<'a> {
        let before = self.previous();
        let span = Span::new(before.span().end, self.span().start);
        Gap { text: &self.all.text[span.range()], span, before, after: self }
    }

    pub fn gap_after(self) -> Gap<'a> {
        self.next().gap_before()
    }
}

/// The blanks and line breaks between two tokens.
#[derive(Clone, Copy)]
pub struct Gap<'a> {
    pub text: &'a str,
    pub span: Span,
    pub before: Token<'a>,
    pub after: Token<'a>,
}

/// The part of a [`Gap`] that lies on one line.
#[derive(Clone, Copy)]
pub struct Blanks<'a> {
    /// The blanks, which may be none.
    pub text: &'a str,
    pub span: Span,
    /// Whether a line break comes right before them.
    pub follows_break: bool,
    /// The line break after them, unless they end the gap.
    pub line_break: &'a str,
}

impl<'a> Gap<'a> {
    pub fn has_break(self) -> bool {
        self.text.bytes().any(|byte| byte == b'\n')
    }

    /// The part on each line. There is at least one.
    pub fn lines(self) -> impl Iterator<Item = Blanks<'a>> {
        let mut rest = Some(self.text);
        std::iter::from_fn(move || {
            let whole = rest?;
            let end = whole.bytes().position(|byte| byte == b'\n');
            let line = &whole[..end.map_or(whole.len(), |end| end + 1)];
            rest = end.map(|_| &whole[line.len()..]);
            let text = line.strip_suffix('\n').map_or(line, |it| it.trim_end_matches('\r'));
            let start = self.span.end - whole.len() as u32;
            let span = Span::new(start, start + text.len() as u32);
            let follows_break = start > self.span.start;
            Some(Blanks { text, span, follows_break, line_break: &line[text.len()..] })
        })
    }

    /// The blanks before the first line break, or all of them if there is none.
    pub fn lead(self) -> &'a str {
        self.lines().next().map_or("", |first| first.text)
    }

    /// Whether this is a single line break and the indentation after it.
    pub fn is_one_break(self) -> bool {
        self.lead().is_empty() && self.lines().count() == 2
    }

    /// The last line break and the indentation after it, or else all of the gap.
    pub fn last_break(self) -> &'a str {
        let before = self.text.rfind('\n').map_or("", |at| &self.text[..at]);
        &self.text[before.trim_end_matches('\r').len()..]
    }

    /// The empty line that follows if the gap starts with two line breaks.
    pub fn empty_first_line(self) -> Option<Span> {
        let second = self.lines().nth(1).filter(|_| self.lead().is_empty())?;
        (second.text.is_empty() && !second.line_break.is_empty()).then_some(second.span)
    }

    /// An edit that puts `text` here, unless that drops a line break which a comment or a heredoc
    /// needs.
    pub fn replace(self, text: &str) -> Option<Edit> {
        let needs_break = self.before.is_line_comment() || self.before.kind() == HeredocEnd;
        let is_allowed = text.contains('\n') || !needs_break;
        (is_allowed && self.after.kind() != HeredocMargin).then(|| Edit::new(self.span, text))
    }
}
