//! `if`, `unless`, `case` and selectors.

use bunraku_lexer::TokenKind::*;

use super::expressions::starts_expression;
use super::{Parser, Step};
use crate::Feature;
use crate::tree::{self, Branch, CaseOption, Entry, Expr, ExprKind, Selector};

impl Parser<'_> {
    /// `if test { } (elsif test { })* [else { }]` or `unless test { } [else { }]`
    pub(super) fn conditional(&mut self) -> Step<ExprKind> {
        let is_if = self.kind() == If;
        let mut branches = vec![self.branch()?];
        while is_if && self.kind() == Elsif {
            branches.push(self.branch()?);
        }
        let otherwise = if self.eat(Else) { Some(self.block("after `else`")?) } else { None };
        let conditional = Box::new(tree::If { branches, otherwise });
        Ok(if is_if { ExprKind::If(conditional) } else { ExprKind::Unless(conditional) })
    }

    fn branch(&mut self) -> Step<Branch> {
        let start = self.bump().span.start;
        let test = self.expression()?;
        let body = self.block("after the condition")?;
        Ok(Branch { test, body, span: self.since(start) })
    }

    /// `case subject { option+ }`
    pub(super) fn case(&mut self) -> Step<ExprKind> {
        self.bump();
        let subject = self.expression()?;
        let open = self.expect(LeftBrace, "after what `case` compares")?;
        let mut options = vec![self.case_option()?];
        while !self.eat(RightBrace) {
            if !starts_expression(self.kind()) {
                return Err(self.unclosed_block(open));
            }
            options.push(self.case_option()?);
        }
        Ok(ExprKind::Case(Box::new(tree::Case { subject, options })))
    }

    /// `value (, value)* : { statements }`
    fn case_option(&mut self) -> Step<CaseOption> {
        let start = self.start();
        let mut values = vec![self.option_value()?];
        while self.eat(Comma) {
            values.push(self.option_value()?);
        }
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
        let mut entries = Vec::new();
        if self.kind() == LeftBrace {
            let open = self.bump();
            self.list(open, RightBrace, self.has(Feature::Expressions), |parser| {
                entries.push(parser.selector_entry()?);
                while !parser.has(Feature::Expressions) && parser.eat(FatArrow) {
                    entries.push(parser.selector_entry()?);
                }
                Ok(())
            })?;
        } else {
            entries.push(self.selector_entry()?);
        }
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
