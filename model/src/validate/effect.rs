//! Statements that only make a value, where nothing uses it.

use bunraku_primitives::with_stack;
use bunraku_syntax::Feature;
use bunraku_syntax::tree::{ExprKind as K, *};

use super::checker::Checker;
use super::names::describe;
use crate::{Diagnostic, error};

/// The functions that are commonly called without parentheses, so that a misspelt one is a word.
const STATEMENTS: [&str; 6] = ["contain", "fail", "include", "notice", "realize", "require"];

impl Checker<'_> {
    /// Checks all but the last statement of a block, and reports only the first without effect.
    pub(super) fn effects(&mut self, statements: &[Expr]) {
        if !self.has(Feature::StrictChecks) {
            return;
        }
        if let Some((name, span)) = titleless(statements).filter(|_| !self.is_plan) {
            let error = error!(ResourceWithoutTitle, "this '{name}' resource has no title");
            let hint = match name {
                "site" => Feature::Applications.explanation(),
                _ => format!(
                    "write `{name} {{ 'title': ... }}`, or capitalise the type to set defaults"
                ),
            };
            return self.report(span, error.hint(hint));
        }
        let unused = statements
            .windows(2)
            .find(|pair| titleless_block(&pair[0]).is_none() && self.is_inert(&pair[0]));
        if let Some([statement, next]) = unused {
            self.refuse(statement, self.no_effect(statement, Some(next)));
        }
    }

    /// The body of a class, a defined type or a node gives no value either.
    pub(super) fn last_has_effect(&mut self, definition: &Expr, body: &Block) {
        if let Some(last) = body.statements.last()
            && self.has(Feature::StrictChecks)
            && titleless_block(last).is_none()
            && self.is_inert(last)
        {
            let hint = format!("unlike a function, {} has no value", describe(definition));
            self.refuse(last, self.no_effect(last, None).hint(hint));
        }
    }

    #[cold]
    fn no_effect(&self, statement: &Expr, next: Option<&Expr>) -> Diagnostic {
        let error = error!(NoEffect, "{} has no effect here", describe(statement));
        let next_word = next.map(|next| &self.source.text()[next.span.range()]).unwrap_or_default();
        let is_mapping = matches!(next_word, "produces" | "consumes");
        error.hint(match &statement.kind {
            K::Name(name) if name == "application" => Feature::Applications.explanation(),
            _ if is_mapping => Feature::Applications.explanation(),
            K::Name(name) if name == "plan" => {
                "Bolt's plans belong in a module's `plans` folder".to_owned()
            }
            K::Name(name) => match bunraku_primitives::nearest(name, STATEMENTS) {
                Some(near) => format!("did you mean '{near}'?"),
                None => format!("to call a function, write `{name}(...)`"),
            },
            K::Binary(BinaryOp::Equal, _) => "to assign, write `=`".to_owned(),
            K::If(_) | K::Unless(_) | K::Case(_) => "none of its branches does anything".to_owned(),
            _ => "its value is never used: assign it, or look for what is missing after it"
                .to_owned(),
        })
    }

    /// Whether Puppet holds that `expr` does nothing. It does not look inside operands.
    fn is_inert(&self, expr: &Expr) -> bool {
        let all = |exprs: &[Expr]| with_stack(|| exprs.iter().all(|expr| self.is_inert(expr)));
        let one = |expr| all(std::slice::from_ref(expr));
        match &expr.kind {
            K::RenderText(_) => false,
            // A match sets `$0`, `$1` and so on.
            K::Binary(BinaryOp::Match | BinaryOp::NotMatch, _) => !self.has(Feature::LateChecks),
            K::Interpolated(_) | K::Heredoc(_) | K::Array(_) | K::Hash(_) => true,
            K::Unary(..) | K::Binary(..) | K::Access(_) | K::Selector(_) => true,
            K::Paren(inner) => one(inner),
            K::Block(block) => all(&block.statements),
            K::If(it) | K::Unless(it) => {
                it.branches.iter().all(|branch| one(&branch.test) && all(&branch.body.statements))
                    && it.otherwise.iter().all(|block| all(&block.statements))
            }
            K::Case(case) => {
                one(&case.subject)
                    && case.options.iter().all(|it| all(&it.values) && all(&it.body.statements))
            }
            other => other.is_leaf(),
        }
    }
}

/// The parser reads `name { a => b }` as a block of a name and a hash.
fn titleless(statements: &[Expr]) -> Option<(&str, crate::Span)> {
    match statements {
        [Expr { kind: K::Name(name), span, .. }, Expr { kind: K::Hash(_), .. }] => {
            Some((name, *span))
        }
        _ => None,
    }
}

fn titleless_block(expr: &Expr) -> Option<(&str, crate::Span)> {
    if let K::Block(block) = &expr.kind { titleless(&block.statements) } else { None }
}
