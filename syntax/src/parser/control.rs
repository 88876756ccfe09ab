//! `if`, `unless`, `case` and selectors.

use bunraku_lexer::TokenKind::*;
use winnow::Parser as _;
use winnow::combinator::{cond, opt, peek, preceded, repeat, repeat_till, separated, terminated};

use super::expressions::starts_expression;
use super::{Parser, Step, block, expect};
use crate::Feature;
use crate::tree::{self, Branch, CaseOption, Entry, Expr, ExprKind, Selector};

impl Parser<'_> {
    /// `if test { } (elsif test { })* [else { }]` or `unless test { } [else { }]`
    pub(super) fn conditional(&mut self) -> Step<ExprKind> {
        let is_if = self.kind() == If;
        let elsif = preceded(peek(Elsif), Self::branch);
        let otherwise = opt(preceded(Else, block("after `else`")));
        let (first, others, otherwise): (_, Option<Vec<_>>, _) =
            (Self::branch, cond(is_if, repeat(0.., elsif)), otherwise).parse_next(self)?;
        let branches = std::iter::once(first).chain(others.into_iter().flatten()).collect();
        let conditional = Box::new(tree::If { branches, otherwise });
        Ok(if is_if { ExprKind::If(conditional) } else { ExprKind::Unless(conditional) })
    }

    fn branch(&mut self) -> Step<Branch> {
        let start = self.bump().span.start;
        let (test, body) = (Self::expression, block("after the condition")).parse_next(self)?;
        Ok(Branch { test, body, span: self.since(start) })
    }

    /// `case subject { option+ }`
    pub(super) fn case(&mut self) -> Step<ExprKind> {
        self.bump();
        let open = expect(LeftBrace, "after what `case` compares");
        let (subject, open) = (Self::expression, open).parse_next(self)?;
        let goes_on = |parser: &mut Self| match parser.kind() {
            kind if kind == RightBrace || starts_expression(kind) => Ok(()),
            _ => Err(parser.unclosed_block(open)),
        };
        let option = terminated(Self::case_option, goes_on);
        let (options, _) = repeat_till(1.., option, RightBrace).parse_next(self)?;
        Ok(ExprKind::Case(Box::new(tree::Case { subject, options })))
    }

    /// `value (, value)* : { statements }`
    fn case_option(&mut self) -> Step<CaseOption> {
        let start = self.start();
        let values = separated(1.., Self::option_value, Comma).parse_next(self)?;
        if self.kind() != Colon {
            return Err(self.expected("`:` after the values to match"));
        }
        let colon = self.bump().span.start;
        let body = self.block("after the colon")?;
        Ok(CaseOption { values, colon, body, span: self.since(start) })
    }

    /// `subject ? { entry (, entry)* }` or `subject ? entry`
    pub(super) fn selector(&mut self, subject: Expr) -> Step<Expr> {
        self.bump();
        let entries = match opt(LeftBrace).parse_next(self)? {
            Some(open) if self.has(Feature::Expressions) => {
                self.list(open, RightBrace, true, Self::selector_entry)?
            }
            // Dialect 0.16 takes an arrow for a comma.
            Some(open) => {
                let run = separated(1.., Self::selector_entry, FatArrow);
                let runs: Vec<Vec<_>> = self.list(open, RightBrace, false, run)?;
                runs.into_iter().flatten().collect()
            }
            None => vec![self.selector_entry()?],
        };
        let (span, anchor) = (self.since(subject.span.start), subject.anchor);
        Ok(Expr { kind: ExprKind::Selector(Box::new(Selector { subject, entries })), span, anchor })
    }

    fn selector_entry(&mut self) -> Step<Entry> {
        let key = self.option_value()?;
        if self.kind() == Colon {
            let hint = "a selector is written `$a ? { true => 'this', default => 'that' }`";
            return Err(self.fail(self.mismatch("`=>` after the value to match").hint(hint)));
        }
        self.entry(key, Self::expression)
    }

    fn option_value(&mut self) -> Step<Expr> {
        if self.has(Feature::Expressions) { self.expression() } else { self.plain_key() }
    }
}
