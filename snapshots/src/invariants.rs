//! What holds for every input, whatever its snapshots say.

use bunraku_lexer::{Options, SourceKind, Span, TokenKind, lex};
use bunraku_model::Source;
use bunraku_model::validate::check;
use bunraku_syntax::tree::{Attribute, Block, Expr, ExprKind, Lambda, Parameter};
use bunraku_syntax::visit::{self, Visitor};

use crate::Case;

/// Panics unless the tokens cover the text, the tree's spans nest, and all places are in the text.
pub fn assert_invariants(case: &Case) {
    tokens_cover_the_text(case);
    let checked = check(&Source::inline(&case.text), case.kind, case.dialect);
    let whole = Span::new(0, case.text.len() as u32);
    Nesting { text: &case.text, parent: whole }.tree(&checked.tree);
    for diagnostic in &checked.diagnostics {
        let place = diagnostic.place.as_ref().expect("a diagnostic has a place");
        for place in diagnostic.labels.iter().map(|label| &label.place).chain([place]) {
            assert!(
                case.text.get(place.span.range()).is_some(),
                "{diagnostic} is outside the text"
            );
        }
    }
}

/// No two tokens overlap, and only blanks lie between them.
fn tokens_cover_the_text(case: &Case) {
    let mut lexed =
        lex(&case.text, Options { dialect: case.dialect, kind: case.kind, trivia: true });
    assert_eq!(lexed.tokens.last().map(|token| token.kind), Some(TokenKind::End));
    assert!(lexed.tokens.iter().all(|token| case.text.get(token.span.range()).is_some()));
    if !lexed.errors.is_empty() {
        return;
    }
    lexed.tokens.retain(|token| token.span.start < token.span.end || token.kind == TokenKind::End);
    lexed.tokens.sort_by_key(|token| token.span.start);
    let mut covered = 0;
    for token in lexed.tokens {
        assert!(token.span.start >= covered, "{token:?} overlaps the token before it");
        let gap = case.text[Span::new(covered, token.span.start).range()].trim();
        // A template drops one `%` of `<%%` and `%%>`, and a heredoc what stands before its margin.
        let is_dropped = (case.kind == SourceKind::Template && gap == "%")
            || matches!(token.kind, TokenKind::HeredocMargin | TokenKind::HeredocEnd);
        assert!(gap.is_empty() || is_dropped, "no token covers {gap:?}");
        covered = token.span.end;
    }
}

struct Nesting<'a> {
    text: &'a str,
    parent: Span,
}

impl Nesting<'_> {
    fn inside(&mut self, span: Span, children: impl FnOnce(&mut Self)) {
        let parent = std::mem::replace(&mut self.parent, span);
        assert!(self.text.get(span.range()).is_some(), "{span:?} is outside the text");
        assert!(
            parent.start <= span.start && span.end <= parent.end,
            "{span:?} is outside {parent:?}"
        );
        children(self);
        self.parent = parent;
    }
}

impl<'t> Visitor<'t> for Nesting<'_> {
    fn block(&mut self, block: &'t Block) {
        assert!(block.statements.is_sorted_by(|one, next| one.span.end <= next.span.start));
        self.inside(block.span, |it| visit::walk_block(it, block));
    }

    fn expr(&mut self, expr: &'t Expr) {
        assert!(expr.span.start <= expr.anchor && expr.anchor <= expr.span.end);
        self.inside(expr.span, |it| {
            // A heredoc's text lies on the lines after it.
            if let ExprKind::Heredoc(_) = expr.kind {
                it.parent = Span::new(expr.span.end, it.text.len() as u32);
            }
            visit::walk_expr(it, expr);
        });
    }

    fn lambda(&mut self, lambda: &'t Lambda) {
        self.inside(lambda.span, |it| visit::walk_lambda(it, lambda));
    }

    fn parameter(&mut self, parameter: &'t Parameter) {
        self.inside(parameter.span, |it| visit::walk_parameter(it, parameter));
    }

    fn attribute(&mut self, attribute: &'t Attribute) {
        self.inside(attribute.span, |it| visit::walk_attribute(it, attribute));
    }
}
