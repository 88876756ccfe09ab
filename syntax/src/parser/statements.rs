//! Files, blocks and statements, down to assignments and arrows.

use bunraku_lexer::Token;
use bunraku_lexer::TokenKind::*;
use winnow::Parser as _;
use winnow::combinator::{preceded, repeat};

use super::expressions::starts_expression;
use super::{Parser, Step};
use crate::tree::{self, Arrow, AssignOp, Block, Call, Expr, ExprKind, Operands, Tree};
use crate::{Feature, Span, SyntaxError};

impl Parser<'_> {
    pub(super) fn file(&mut self, is_template: bool) -> Tree {
        let mut parameters = None;
        if is_template && self.kind() == Pipe {
            let open = self.bump();
            if self.parameters(open, Pipe, parameters.insert(Vec::new())).is_err() {
                self.recover(0);
            }
        }
        if self.kind() == End && !self.has(Feature::Expressions) {
            self.expected("a statement");
        }
        let mut statements = self.statements();
        while self.kind() != End {
            self.fail(SyntaxError::new(self.token().span, "this `}` closes nothing"));
            self.bump();
            statements.append(&mut self.statements());
        }
        let span = Span::new(0, self.token().span.end);
        Tree { parameters, body: Block { statements, span }, is_template }
    }

    /// `{ statements }`. `place` says where the brace belongs.
    pub(super) fn block(&mut self, place: &str) -> Step<Block> {
        let open = self.expect(LeftBrace, place)?;
        Ok(self.rest_of_block(open))
    }

    /// A block that is never closed reaches to the end of the file.
    pub(super) fn rest_of_block(&mut self, open: Token) -> Block {
        let statements = self.statements();
        if !self.eat(RightBrace) {
            self.unclosed_block(open);
            self.end = self.start();
        }
        Block { statements, span: self.since(open.span.start) }
    }

    /// Statements up to a `}` or the end of the file. Those that have an error are left out.
    fn statements(&mut self) -> Vec<Expr> {
        let mut statements = Vec::new();
        let mut stray_comma = None;
        while !matches!(self.kind(), RightBrace | End) {
            let first = self.index();
            let step = match self.has(Feature::Expressions) {
                true => self.statement(&mut statements, &mut stray_comma),
                false => self.nested(Self::plain_statement).map(|one| statements.push(one)),
            };
            if step.is_err() {
                self.recover(first);
            }
        }
        // Puppet only looks at the commas when it has parsed the whole block.
        if let Some(error) = stray_comma {
            self.report(*error);
        }
        statements
    }

    /// `[;] assignment (, assignment)*`. These are arguments if a name such as `include` is the
    /// statement before them.
    fn statement(
        &mut self,
        statements: &mut Vec<Expr>,
        stray_comma: &mut Option<Box<SyntaxError>>,
    ) -> Step<()> {
        let separated = !statements.is_empty() && self.eat(Semicolon);
        if !starts_expression(self.kind()) {
            if let Some(error) = stray_comma.take_if(|_| !separated) {
                self.report(*error);
            }
            let error = self.mismatch("a statement");
            let trailing = separated && matches!(self.kind(), RightBrace | End);
            return Err(self.fail(match trailing {
                true => error.hint("a `;` can only stand between two statements"),
                false => error,
            }));
        }
        let mut first = self.assignment()?;
        let callee = statements.pop_if(|last| self.takes_bare_arguments(last));
        if callee.is_none() && self.kind() != Comma {
            if let ExprKind::Call(call) = &mut first.kind {
                call.is_statement = true;
            }
            statements.push(first);
            return Ok(());
        }
        let comma = self.token().span;
        let mut arguments = vec![first];
        let more: Vec<_> = repeat(0.., preceded(Comma, Self::assignment)).parse_next(self)?;
        arguments.extend(more);
        match callee {
            Some(callee) => statements.push(self.statement_call(callee, arguments)?),
            None => drop(stray_comma.get_or_insert_with(|| comma_error(comma, statements.last()))),
        }
        Ok(())
    }

    /// Whether `expr` names a function that can be called without parentheses.
    #[inline]
    pub(super) fn takes_bare_arguments(&self, expr: &Expr) -> bool {
        let ExprKind::Name(name) = &expr.kind else { return false };
        match name.as_str() {
            "include" | "require" | "contain" | "realize" | "tag" | "fail" | "import" => true,
            "debug" | "info" | "notice" | "warning" | "err" => true,
            "break" | "next" | "return" if self.has(Feature::ControlFlowCalls) => true,
            _ => self.has(Feature::AnyStatementCall),
        }
    }

    pub(super) fn statement_call(&mut self, callee: Expr, arguments: Vec<Expr>) -> Step<Expr> {
        let start = callee.span.start;
        if self.has(Feature::Import) && self.source(callee.span) == "import" {
            let globs = arguments.iter().map(|glob| self.glob(glob)).collect::<Step<_>>()?;
            return Ok(self.node(start, ExprKind::Import(globs)));
        }
        let call = Call { callee, arguments, lambda: None, is_statement: true };
        Ok(self.node(start, ExprKind::Call(Box::new(call))))
    }

    fn glob(&mut self, argument: &Expr) -> Step<tree::Word> {
        let span = argument.span;
        match &argument.kind {
            ExprKind::String(text) => Ok(tree::Word { text: text.clone(), span }),
            _ => Err(self.fail(SyntaxError::new(span, "`import` takes only plain quoted strings"))),
        }
    }

    /// What may stand in parentheses, in a list or in an interpolation.
    #[inline]
    pub(super) fn value(&mut self) -> Step<Expr> {
        match self.has(Feature::StatementValues) {
            true => self.assignment(),
            false => self.expression(),
        }
    }

    /// `resource (arrow resource)* [= assignment]`
    fn assignment(&mut self) -> Step<Expr> {
        let mut left = self.resource()?;
        loop {
            let arrow = match self.kind() {
                Before => Arrow::Before,
                Notify => Arrow::Notify,
                Require => Arrow::Require,
                Subscribe => Arrow::Subscribe,
                Equals | PlusEquals | MinusEquals if self.has(Feature::StatementValues) => {
                    return self.assign(left, |parser| parser.nested(Self::assignment));
                }
                _ => return Ok(left),
            };
            left = self.infix(left, Self::resource, |both| ExprKind::Relationship(arrow, both))?;
        }
    }

    /// Takes an assignment operator and its `right` side.
    pub(super) fn assign(
        &mut self,
        left: Expr,
        right: impl FnOnce(&mut Self) -> Step<Expr>,
    ) -> Step<Expr> {
        let op = match self.kind() {
            PlusEquals => AssignOp::Append,
            MinusEquals => AssignOp::Delete,
            _ => AssignOp::Assign,
        };
        self.infix(left, right, |both| ExprKind::Assignment(op, both))
    }

    /// Takes an operator and its `right` side.
    #[inline]
    pub(super) fn infix(
        &mut self,
        left: Expr,
        right: impl FnOnce(&mut Self) -> Step<Expr>,
        kind: impl FnOnce(Box<Operands>) -> ExprKind,
    ) -> Step<Expr> {
        let anchor = self.bump().span.start;
        let right = right(self)?;
        let span = self.since(left.span.start);
        Ok(Expr { kind: kind(Box::new(Operands { left, right })), span, anchor })
    }
}

#[cold]
fn comma_error(comma: Span, before: Option<&Expr>) -> Box<SyntaxError> {
    Box::new(match before.map(|expr| &expr.kind) {
        Some(ExprKind::Name(name)) => {
            SyntaxError::new(comma, format!("'{name}' cannot be called without parentheses"))
                .hint(format!("write `{name}(...)`"))
        }
        _ => SyntaxError::new(comma, "a comma cannot stand between statements").hint("remove it"),
    })
}
