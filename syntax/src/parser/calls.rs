//! Calls, lambdas and parameters.

use bunraku_lexer::Token;
use bunraku_lexer::TokenKind::{self, *};
use winnow::Parser as _;
use winnow::combinator::{opt, preceded};

use super::collections::ListOf;
use super::{Parser, Step, expect};
use crate::tree::{self, Apply, Call, Expr, ExprKind, Lambda, MethodCall, Parameter};
use crate::{Feature, SyntaxError};

impl Parser<'_> {
    /// Whether a `(` after `callee` calls it. If not, the `(` starts the next statement.
    #[inline]
    pub(super) fn is_callable(&self, callee: &Expr) -> bool {
        use ExprKind::*;
        self.has(Feature::DataTypes)
            || !matches!(callee.kind, Access(_) | Call(_) | Paren(_) | Selector(_))
    }

    /// `callee(arguments) [lambda]`
    pub(super) fn call(&mut self, callee: Expr) -> Step<Expr> {
        let arguments = self.arguments(true)?;
        let lambda = self.lambda()?;
        let (span, anchor) = (self.since(callee.span.start), callee.anchor);
        let call = Call { callee, arguments, lambda, is_statement: false };
        Ok(Expr { kind: ExprKind::Call(Box::new(call)), span, anchor })
    }

    /// `receiver.name [(arguments)] [lambda]`
    pub(super) fn method_call(&mut self, receiver: Expr) -> Step<Expr> {
        let mut anchor = self.bump().span.start;
        if !matches!(self.kind(), Name | Type) {
            return Err(self.expected("a function's name after the dot"));
        }
        let name = self.word();
        let mut arguments = Vec::new();
        if self.kind() == LeftParen {
            anchor = self.start();
            arguments = self.arguments(false)?;
        }
        let lambda = self.lambda()?;
        let span = self.since(receiver.span.start);
        let call = MethodCall { receiver, name, arguments, lambda };
        Ok(Expr { kind: ExprKind::MethodCall(Box::new(call)), span, anchor })
    }

    /// `apply(arguments) { statements }`
    pub(super) fn apply(&mut self) -> Step<ExprKind> {
        let open =
            preceded(TokenKind::Apply, expect(LeftParen, "after `apply`")).parse_next(self)?;
        let arguments = self.values(ListOf::Arguments, open, RightParen, true)?;
        let body = self.block("after the targets")?;
        Ok(ExprKind::Apply(Box::new(Apply { arguments, body })))
    }

    fn arguments(&mut self, trailing_comma: bool) -> Step<Vec<Expr>> {
        let open = self.bump();
        match self.eat(RightParen) {
            true => Ok(Vec::new()),
            false => self.values(ListOf::Arguments, open, RightParen, trailing_comma),
        }
    }

    /// `|parameters| [>> Type] { statements }`, or in dialect 3.2 also `{|parameters| statements }`
    /// and `|parameters| => { statements }`.
    fn lambda(&mut self) -> Step<Option<Box<Lambda>>> {
        let start = self.start();
        let (parameters, return_type, body) = match self.kind() {
            Pipe => {
                let parameters = self.lambda_parameters()?;
                if self.has(Feature::BraceLambdas) {
                    self.eat(FatArrow);
                }
                (parameters, self.return_type()?, self.block("after the lambda's parameters")?)
            }
            LeftBrace if self.second() == Pipe => {
                self.require(Feature::BraceLambdas)?;
                let open = self.bump();
                (self.lambda_parameters()?, None, self.rest_of_block(open))
            }
            _ => return Ok(None),
        };
        Ok(Some(Box::new(Lambda { parameters, return_type, body, span: self.since(start) })))
    }

    fn lambda_parameters(&mut self) -> Step<Vec<Parameter>> {
        let (open, mut parameters) = (self.bump(), Vec::new());
        self.parameters(open, Pipe, &mut parameters).map(|()| parameters)
    }

    /// Parameters and `close`, after `open` was taken. Those that have an error are left out, and
    /// this fails only if the list has no end.
    pub(super) fn parameters(
        &mut self,
        open: Token,
        close: TokenKind,
        parameters: &mut Vec<Parameter>,
    ) -> Step<()> {
        let mut may_end = true;
        while !(may_end && self.eat(close)) {
            let first = self.index();
            let step = self.parameter().and_then(|parameter| {
                parameters.push(parameter);
                match self.kind() == close {
                    true => Ok(true),
                    false if self.eat(Comma) => Ok(self.has(Feature::Expressions)),
                    false => Err(self.unfinished_list(open, close)),
                }
            });
            may_end = step.or_else(|stop| {
                let is_next = |parser: &Self| matches!(parser.kind(), TypeName | Variable | Star);
                self.recover_item(open, first, |kind| kind == close, is_next)
                    .then_some(true)
                    .ok_or(stop)
            })?;
        }
        Ok(())
    }

    /// `[Type] [*]$name [= default]`. Dialect 0.16 has no `$`.
    fn parameter(&mut self) -> Step<Parameter> {
        let start = self.start();
        let mut data_type = None;
        if self.kind() == TypeName {
            self.require(Feature::DataTypes)?;
            data_type = Some(self.data_type()?);
        }
        let captures_rest = self.kind() == Star;
        if captures_rest {
            self.require(Feature::Splat)?;
            self.bump();
        }
        if self.kind() != if self.has(Feature::Expressions) { Variable } else { Name } {
            return Err(self.fail(self.not_a_parameter()));
        }
        let span = self.bump().span;
        let name = tree::Word { text: self.variable_name(span).into(), span };
        let default = opt(preceded(Equals, Self::expression)).parse_next(self)?;
        Ok(Parameter { data_type, captures_rest, name, default, span: self.since(start) })
    }

    #[cold]
    fn not_a_parameter(&self) -> SyntaxError {
        let error = self.mismatch("a parameter");
        match (self.kind(), self.second()) {
            (Variable, _) => error.hint("dialect 0.16 writes parameters without `$`"),
            (Name, Variable) => error.hint("a type's name starts with a capital"),
            (Name, _) => error.hint("a parameter's name starts with `$`"),
            _ => error,
        }
    }

    /// `[>> Type]`
    pub(super) fn return_type(&mut self) -> Step<Option<Expr>> {
        if self.kind() != ShiftRight {
            return Ok(None);
        }
        self.require(Feature::ReturnTypes)?;
        self.bump();
        self.data_type().map(Some)
    }

    /// `Type` or `Type[keys]`
    pub(super) fn data_type(&mut self) -> Step<Expr> {
        if self.kind() != TypeName {
            return Err(self.expected("a type's name, which starts with a capital"));
        }
        let name = self.operand()?;
        if self.kind() == LeftBracket { self.access_with(name, false) } else { Ok(name) }
    }
}
