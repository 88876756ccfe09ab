//! Quoted strings and interpolation.

use super::{MAX_STRING_NESTING, Scanner, span};
use crate::TokenKind::*;
use crate::{Feature, Span, SyntaxCode, SyntaxError};

/// How the text of a string with interpolation is delimited.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Delimiting {
    /// It ends at a quote, and a backslash escapes the next character.
    Quoted,
    /// It ends with the text, and a backslash escapes the next character.
    Heredoc,
    /// It ends with the text, and a backslash cannot prevent an interpolation.
    RawHeredoc,
}

impl Scanner<'_> {
    #[inline]
    pub(super) fn single_quoted(&mut self) {
        let start = self.at;
        match self.closing(b'\'', start + 1) {
            Some(end) => self.take(SingleQuoted, end + 1 - start),
            None => self.unclosed_string(start, start),
        }
    }

    pub(super) fn double_quoted(&mut self) {
        let start = self.at;
        let stop = self.text_end(start + 1, Delimiting::Quoted);
        if self.byte(stop) == b'"' {
            return self.take(DoubleQuoted, stop + 1 - start);
        }
        let first_token = self.out.tokens.len();
        if !self.open_string() {
            return;
        }
        self.take(StringStart, 1);
        let last_piece = self.pieces(Delimiting::Quoted);
        self.open_strings -= 1;
        if self.peek(0) == b'"' {
            self.take(StringEnd, 1);
        } else {
            self.out.tokens.truncate(first_token);
            self.unclosed_string(start, last_piece);
        }
    }

    /// Counts a string or heredoc that starts here. Returns whether it is within the limit.
    pub(super) fn open_string(&mut self) -> bool {
        if self.open_strings == 0 {
            self.outermost_string = self.out.tokens.len();
        }
        if self.open_strings == MAX_STRING_NESTING {
            let message = format!("strings are nested more than {MAX_STRING_NESTING} deep");
            self.give_up(self.at, self.error(self.at, message).code(SyntaxCode::Limit));
            return false;
        }
        self.open_strings += 1;
        true
    }

    /// Scans text and interpolations. Returns the offset after the last interpolation.
    pub(super) fn pieces(&mut self, delimiting: Delimiting) -> usize {
        loop {
            let start = self.at;
            // Right after an interpolation, Puppet takes the quote of `"$` for text.
            let skips = delimiting == Delimiting::Quoted
                && (self.peek(0), self.peek(1)) == (b'"', b'$')
                && self.has(Feature::Expressions);
            self.at = self.text_end(start + usize::from(skips), delimiting);
            if self.at > start {
                self.emit(Text, start);
            }
            match (self.peek(0), self.peek(1)) {
                (b'$', b'{') => self.interpolation(),
                (b'$', _) => self.variable(),
                _ => return start,
            }
        }
    }

    /// The offset of the next interpolation, or of the end of the string.
    fn text_end(&self, mut from: usize, delimiting: Delimiting) -> usize {
        let bytes = self.text.as_bytes();
        let quote = if delimiting == Delimiting::Quoted { b'"' } else { b'$' };
        let escape = if delimiting == Delimiting::RawHeredoc { b'$' } else { b'\\' };
        while let Some(offset) =
            bytes.get(from..).and_then(|b| memchr::memchr3(b'$', quote, escape, b))
        {
            from += offset;
            match bytes[from] {
                b'\\' => from += self.escape_length(from, quote),
                b'$' if !self.interpolates(from) => from += 1,
                _ => return from,
            }
        }
        bytes.len()
    }

    /// Whether the `$` at `dollar` starts an interpolation. In dialect 0.16, braces hold one word.
    fn interpolates(&self, dollar: usize) -> bool {
        if self.byte(dollar + 1) != b'{' {
            return self.variable_end(dollar + 1) > dollar + 1;
        }
        self.has(Feature::Expressions) || {
            let end = self.variable_end(dollar + 2);
            end > dollar + 2 && self.byte(end) == b'}'
        }
    }

    /// `${ ... }`
    fn interpolation(&mut self) {
        self.take(InterpolationStart, 2);
        let first = self.out.tokens.len();
        if !self.has(Feature::InterpolatedExpressions) {
            self.leading_variable();
        }
        if self.code() {
            self.mark_variable(first);
            self.take(InterpolationEnd, 1);
        }
    }

    /// In the older dialects, any first word is a variable unless it is called.
    fn leading_variable(&mut self) {
        let blanks = |text: &str| text.len() - text.trim_start_matches([' ', '\t', '\r']).len();
        self.at += blanks(&self.text[self.at..]);
        let end = self.variable_end(self.at);
        if end > self.at {
            let is_called = self.byte(end + blanks(&self.text[end..])) == b'(';
            self.take(if is_called { Name } else { Variable }, end - self.at);
        }
    }

    /// The first word in `${}` is a variable if it stands alone or before a `[` or a `.`.
    fn mark_variable(&mut self, first: usize) {
        let mut tokens = self.out.tokens[first..].iter_mut().filter(|token| token.kind != Comment);
        if let Some(word) = tokens.next()
            && (matches!(word.kind, Name | Word | Number) || word.kind.is_keyword())
            && tokens.next().is_none_or(|next| matches!(next.kind, Dot | LeftBracket))
        {
            word.kind = Variable;
        }
    }

    /// Puppet names the place where it began to look for the closing quote.
    #[cold]
    fn unclosed_string(&mut self, quote: usize, searched_from: usize) {
        let opening = span(quote, quote + 1);
        let error = if self.text[quote..searched_from].contains('\n') {
            SyntaxError::new(span(searched_from, searched_from), "a string is never closed")
                .label(opening, "it starts here")
        } else {
            SyntaxError::new(opening, "this string is never closed")
        };
        let mark = &self.text[opening.range()];
        let hint = match self.open_strings {
            0 => format!("add the closing {mark}, or look for one that an earlier string lacks"),
            _ => "it stands inside a `${`, which may lack its `}`".to_owned(),
        };
        let error = self.runaway_string().into_iter().fold(error.hint(hint), |error, span| {
            error.label(span, "this string spans lines, and may lack its closing quote")
        });
        self.give_up(quote, error);
    }

    /// The opening quote of the first string that spans lines and has text right after its end.
    fn runaway_string(&self) -> Option<Span> {
        let strings =
            self.out.tokens.iter().filter(|it| matches!(it.kind, SingleQuoted | DoubleQuoted));
        let runs_on = |span: &Span| {
            // Inside a heredoc the text ends with its body, and an earlier string can go past that.
            self.text.get(span.range()).is_some_and(|string| string.contains('\n'))
                && !b" \t\r\n,;:)]}".contains(&self.byte(span.end as usize))
        };
        strings
            .map(|token| token.span)
            .find(runs_on)
            .map(|span| Span::new(span.start, span.start + 1))
    }
}

#[test]
fn an_open_string_in_a_heredoc_that_another_string_spans_is_an_error() {
    let (dialect, kind) = (crate::Dialect::NEWEST, crate::SourceKind::Manifest);
    let text = "@(D)'\nD\n${\"\nD\n'@(\"D\")";
    let lexed = crate::lex(text, crate::Options { dialect, kind, trivia: true });
    assert!(!lexed.errors.is_empty());
}
