//! A tree together with how it was written.

use bunraku_lexer::{Token, TokenKind};

use crate::tree::{Expr, ExprKind};
use crate::{Parsed, Span};

/// A parsed text with all that its tree leaves out, for tools that show or rewrite code.
///
/// ```
/// use bunraku_syntax::tree::ExprKind;
/// use bunraku_syntax::{LiteralForm, SourceKind, parse_written};
///
/// let text = "# Who may read it.\n$mode = 0644";
/// let written = parse_written(text, SourceKind::Manifest, Default::default());
/// let statement = &written.parsed.tree.body.statements[0];
/// assert_eq!(written.doc_before(statement.span.start), "Who may read it.");
///
/// let ExprKind::Assignment(_, sides) = &statement.kind else { panic!() };
/// let literal = written.literal(&sides.right).unwrap();
/// assert_eq!((literal.form, literal.text), (LiteralForm::Number, "0644"));
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct Written<'a> {
    /// The text.
    pub text: &'a str,
    /// Its tree and its faults.
    pub parsed: Parsed,
    /// Its tokens, with comments and a template's tags among them. They are in the order of the
    /// text, except that a heredoc's lines come right after its `@(END)`.
    pub tokens: Vec<Token>,
    /// The comments, in the order of the text.
    pub comments: Vec<Span>,
}

/// A literal as the text has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Literal<'a> {
    /// Which way of writing it is.
    pub form: LiteralForm,
    /// Its text, with quotes and escapes. For a heredoc, these are the lines between its tags.
    pub text: &'a str,
}

/// The ways to write a [`Literal`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LiteralForm {
    /// A word with no quotes, such as `present`, `x86-64`, `true` or `undef`.
    Bare,
    /// `'text'`
    SingleQuoted,
    /// `"text"`, with or without interpolation.
    DoubleQuoted,
    /// `@(END)`
    Heredoc,
    /// `8`, `010`, `0x8` or `8.0`
    Number,
    /// `/pattern/`
    Regex,
}

impl<'a> Written<'a> {
    /// The comments with their marks, in the order of the text.
    pub fn comments(&self) -> impl Iterator<Item = (Span, &'a str)> {
        self.comments.iter().map(|span| (*span, &self.text[span.range()]))
    }

    /// The text of the comments that have the lines right above `offset` to themselves, without
    /// their marks. A blank line ends them.
    pub fn doc_before(&self, offset: u32) -> String {
        let earlier = &self.comments[..self.comments.partition_point(|it| it.end <= offset)];
        let (mut lines, mut next) = (Vec::new(), offset as usize);
        for comment in earlier.iter().rev() {
            let gap = &self.text[comment.end as usize..next];
            let before = self.text[..comment.start as usize].trim_end_matches([' ', '\t']);
            let is_above = gap.trim_start().is_empty() && gap.matches('\n').count() <= 1;
            if !is_above || !(before.is_empty() || before.ends_with('\n')) {
                break;
            }
            lines.push(without_marks(&self.text[comment.range()]));
            next = comment.start as usize;
        }
        lines.reverse();
        lines.join("\n")
    }

    /// How an expression of this tree was written, if it is a literal.
    pub fn literal(&self, expr: &Expr) -> Option<Literal<'a>> {
        use ExprKind as K;
        let text = self.text.get(expr.span.range())?;
        let form = match &expr.kind {
            K::Heredoc(heredoc) => {
                let text = self.text.get(heredoc.text.span.range())?;
                return Some(Literal { form: LiteralForm::Heredoc, text });
            }
            K::String(_) if text.starts_with('\'') => LiteralForm::SingleQuoted,
            K::String(_) | K::Interpolated(_) if text.starts_with('"') => LiteralForm::DoubleQuoted,
            K::String(_) | K::Name(_) | K::Boolean(_) | K::Undef | K::Default => LiteralForm::Bare,
            K::Integer { .. } | K::Float(_) => LiteralForm::Number,
            K::Regex(_) => LiteralForm::Regex,
            _ => return None,
        };
        Some(Literal { form, text })
    }
}

/// Whether the parser passes over a token.
pub(crate) fn is_trivia(token: &Token) -> bool {
    matches!(token.kind, TokenKind::Comment | TokenKind::Tag)
}

fn without_marks(comment: &str) -> &str {
    match comment.strip_prefix('#') {
        Some(line) => line.strip_prefix(' ').unwrap_or(line).trim_end(),
        None => comment.trim_matches(['/', '*', '<', '>', '%', '#', '-']).trim(),
    }
}
