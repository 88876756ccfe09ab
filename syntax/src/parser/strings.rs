//! Strings, heredocs and template text, and the decoding of their escapes.

use std::borrow::Cow;

use bunraku_lexer::TokenKind::{self, *};
use bunraku_lexer::{HeredocHeader, Token};
use smol_str::SmolStr;

use super::{Parser, Step, leaf};
use crate::tree::{self, ExprKind, Heredoc, StringPart};
use crate::{Feature, MAX_ERRORS, Span, SyntaxCode, SyntaxError};

/// What may follow a backslash in a piece of text.
#[derive(Clone, Copy)]
struct Escapes<'a> {
    /// Each of `rnts` is a control character or a space, `u` starts a code point, `L` joins
    /// lines, and any other character stands for itself.
    letters: &'a str,
    /// Whether `\\` stands for one backslash.
    backslash: bool,
    /// Whether an unknown escape deserves a warning.
    warns: bool,
}

impl<'a> Parser<'a> {
    /// A word in `${}` can be a variable without having a `$`.
    #[inline]
    pub(super) fn variable_name(&self, span: Span) -> &'a str {
        let text = self.source(span);
        text.strip_prefix('$').unwrap_or(text)
    }

    /// The pattern of a regular expression.
    pub(super) fn pattern(&self, span: Span) -> SmolStr {
        self.without_margin(inside(span)).replace("\\/", "/").into()
    }

    /// The value of a string that has no interpolation.
    #[inline]
    pub(super) fn quoted(&mut self, token: Token) -> SmolStr {
        let escapes = match token.kind {
            SingleQuoted => Escapes {
                letters: "'",
                backslash: self.has(Feature::EscapedBackslash),
                warns: false,
            },
            _ => self.double_quote_escapes(),
        };
        self.decode(inside(token.span), escapes)
    }

    fn double_quote_escapes(&self) -> Escapes<'static> {
        let is_modern = self.has(Feature::Expressions);
        let letters = match self.has(Feature::UnicodeEscapes) {
            true => "nrtsLu$\"'",
            false if is_modern => "nrtsL$\"'",
            false => "nts\"",
        };
        Escapes { letters, backslash: is_modern, warns: is_modern }
    }

    pub(super) fn interpolated(&mut self) -> Step<ExprKind> {
        self.bump();
        let parts = self.string_parts(self.double_quote_escapes(), StringEnd)?;
        self.bump();
        Ok(ExprKind::Interpolated(parts))
    }

    pub(super) fn heredoc(&mut self) -> Step<ExprKind> {
        let tag = self.bump().span;
        let header = HeredocHeader::parse(self.source(tag)).unwrap_or_default();
        let margin = self.bump().span;
        let outer_margin = std::mem::replace(&mut self.margin, &self.text[margin.range()]);
        let start = self.start();
        self.end = start;
        let escapes = Escapes {
            letters: header.escapes,
            backslash: !header.escapes.is_empty(),
            warns: false,
        };
        let parts = self.string_parts(escapes, HeredocEnd);
        self.margin = outer_margin;
        let parts = parts?;
        let kind = match parts.as_slice() {
            [] => ExprKind::String(SmolStr::default()),
            [StringPart::Text(only)] => ExprKind::String(only.text.clone()),
            _ => ExprKind::Interpolated(parts),
        };
        let text = leaf(self.since(start), kind);
        self.bump();
        self.end = tag.end;
        Ok(ExprKind::Heredoc(Box::new(Heredoc { syntax: header.syntax.into(), text })))
    }

    /// Text and interpolations, up to `close`.
    fn string_parts(&mut self, escapes: Escapes, close: TokenKind) -> Step<Vec<StringPart>> {
        let mut parts = Vec::new();
        while self.kind() != close {
            if self.kind() == Text {
                let span = self.bump().span;
                let text = self.decode(span, escapes);
                if !text.is_empty() {
                    parts.push(StringPart::Text(tree::Word { text, span }));
                }
            } else if self.kind() == Variable {
                parts.push(StringPart::Expr(self.operand()?));
            } else {
                let open = self.expect(InterpolationStart, "or text")?;
                parts.push(StringPart::Expr(self.value()?));
                if !self.eat(InterpolationEnd) {
                    let error = self.mismatch("`}`").label(open.span, "to close this");
                    return Err(
                        self.fail(error.hint("write `\\$` for a dollar sign that is only text"))
                    );
                }
            }
        }
        Ok(parts)
    }

    pub(super) fn template_text(&mut self) -> ExprKind {
        self.bump();
        let mut text = Cow::Borrowed("");
        while self.kind() == Text {
            let span = self.bump().span;
            text += self.source(span);
        }
        ExprKind::RenderText(text.as_ref().into())
    }

    /// The text at `span`, less the heredoc's margin on each line that starts with all of it.
    #[inline]
    fn without_margin(&self, span: Span) -> Cow<'a, str> {
        let text = self.source(span);
        if self.margin.is_empty() {
            return Cow::Borrowed(text);
        }
        let starts_line = self.text[..span.start as usize].ends_with('\n');
        let lines = text.split_inclusive('\n').enumerate().map(|(index, line)| {
            line.strip_prefix(self.margin).filter(|_| index > 0 || starts_line).unwrap_or(line)
        });
        Cow::Owned(lines.collect())
    }

    #[inline]
    fn decode(&mut self, span: Span, escapes: Escapes) -> SmolStr {
        let text = self.without_margin(span);
        match text.as_bytes().contains(&b'\\') {
            true => self.unescape(&text, span, escapes).into(),
            false => SmolStr::new(text),
        }
    }

    fn unescape(&mut self, text: &str, span: Span, escapes: Escapes) -> String {
        let mut out = String::with_capacity(text.len());
        let mut rest = text;
        // Puppet decodes code points first, so `\u005c` is a backslash that escapes what follows.
        let mut after_backslash = false;
        while let Some((before, after)) =
            if after_backslash { Some(("", rest)) } else { rest.split_once('\\') }
        {
            out.push_str(before);
            let Some(next) = after.chars().next() else { return out + "\\" };
            let is_on = |letter| escapes.letters.contains(letter);
            let (decoded, length) = match next {
                '\\' if escapes.backslash => (Some('\\'), 1),
                '\\' if self.has(Feature::Expressions) => {
                    out.push('\\');
                    (Some('\\'), 1)
                }
                '\n' if is_on('L') => (None, 1),
                '\r' if is_on('L') && after.starts_with("\r\n") => (None, 2),
                'n' if is_on('n') => (Some('\n'), 1),
                'r' if is_on('r') => (Some('\r'), 1),
                't' if is_on('t') => (Some('\t'), 1),
                's' if is_on('s') => (Some(' '), 1),
                'u' if is_on('u')
                    && let Some((number, length)) = code_point(after) =>
                {
                    if char::from_u32(number).is_none() {
                        let message =
                            format!("`\\{}` is not a Unicode character", &after[..length]);
                        self.report(SyntaxError::new(span, message));
                    }
                    (char::from_u32(number), length)
                }
                '$' | '"' | '\'' if is_on(next) => (Some(next), 1),
                _ => {
                    if escapes.warns && self.warnings.len() < MAX_ERRORS {
                        // Each has the place of the whole string, so one of a kind says it all.
                        let warning = unknown_escape(next, span);
                        if !self.warnings.contains(&warning) {
                            self.warnings.push(warning);
                        }
                    }
                    (Some('\\'), 0)
                }
            };
            after_backslash = next == 'u' && length > 0 && decoded == Some('\\');
            out.extend(decoded.filter(|_| !after_backslash));
            rest = &after[length..];
        }
        out + rest
    }
}

/// The span without its first and last byte.
fn inside(span: Span) -> Span {
    Span::new(span.start + 1, span.end - 1)
}

/// Reads `u20AC` or `u{1F600}`, and gives its number and its length.
fn code_point(text: &str) -> Option<(u32, usize)> {
    let (digits, length) = match text.strip_prefix("u{") {
        Some(rest) => {
            let count = rest.bytes().take(7).position(|byte| byte == b'}')?;
            (&rest[..count], count + 3)
        }
        None => (text.get(1..5)?, 5),
    };
    let number = u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))?;
    Some((number, length))
}

#[cold]
fn unknown_escape(letter: char, span: Span) -> SyntaxError {
    let message = format!("`\\{}` is no escape, so the backslash stays", letter.escape_debug());
    let hint = match letter {
        'u' => "write four hexadecimal digits after `\\u`, or up to six in braces",
        _ => "write `\\\\` for a backslash",
    };
    SyntaxError::new(span, message).code(SyntaxCode::UnknownEscape).hint(hint)
}
