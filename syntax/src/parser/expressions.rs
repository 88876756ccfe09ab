//! Operators and their operands.

use bunraku_lexer::TokenKind::{self, *};

use super::{Parser, Step, leaf, name_of};
use crate::tree::{BinaryOp, Block, Expr, ExprKind, UnaryOp};
use crate::{Feature, SyntaxCode, SyntaxError};

/// How tightly operators bind, from loosest to tightest. Calls, indexing and collectors bind
/// tighter than all of them.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Power {
    Any,
    Or,
    And,
    Selector,
    Order,
    Equality,
    Shift,
    Sum,
    Product,
    Match,
    In,
    Prefix,
}

/// All binary operators group to the left.
#[inline]
fn binary_operator(kind: TokenKind) -> Option<(BinaryOp, Power)> {
    Some(match kind {
        Or => (BinaryOp::Or, Power::Or),
        And => (BinaryOp::And, Power::And),
        Less => (BinaryOp::Less, Power::Order),
        LessEqual => (BinaryOp::LessOrEqual, Power::Order),
        Greater => (BinaryOp::Greater, Power::Order),
        GreaterEqual => (BinaryOp::GreaterOrEqual, Power::Order),
        EqualEqual => (BinaryOp::Equal, Power::Equality),
        NotEqual => (BinaryOp::NotEqual, Power::Equality),
        ShiftLeft => (BinaryOp::ShiftLeft, Power::Shift),
        ShiftRight => (BinaryOp::ShiftRight, Power::Shift),
        Plus => (BinaryOp::Add, Power::Sum),
        Minus => (BinaryOp::Subtract, Power::Sum),
        Star => (BinaryOp::Multiply, Power::Product),
        Slash => (BinaryOp::Divide, Power::Product),
        Percent => (BinaryOp::Modulo, Power::Product),
        Match => (BinaryOp::Match, Power::Match),
        NotMatch => (BinaryOp::NotMatch, Power::Match),
        In => (BinaryOp::In, Power::In),
        _ => return None,
    })
}

/// Whether a statement or an expression can start with a token of this kind.
#[inline]
pub(super) fn starts_expression(kind: TokenKind) -> bool {
    match kind {
        Name | Word | TypeName | Variable | Number | Regex | Error => true,
        SingleQuoted | DoubleQuoted | StringStart | HeredocStart | TemplateText | RenderStart => {
            true
        }
        LeftBrace | LeftBracket | SpacedBracket | LeftParen | LineParen => true,
        Not | Minus | Star | At | AtAt => true,
        And | Or | In | Else | Elsif | Inherits | Produces | Consumes => false,
        _ => kind.is_keyword(),
    }
}

impl Parser<'_> {
    /// An expression, which unlike a statement cannot be a resource, an arrow or an assignment.
    #[inline]
    pub(super) fn expression(&mut self) -> Step<Expr> {
        self.binding_tighter_than(Power::Any)
    }

    fn binding_tighter_than(&mut self, floor: Power) -> Step<Expr> {
        self.nested(|parser| match parser.has(Feature::Expressions) {
            true => parser.operations(floor),
            false => parser.plain_value(),
        })
    }

    #[inline]
    fn operations(&mut self, floor: Power) -> Step<Expr> {
        let mut left = self.operand()?;
        loop {
            left = match self.kind() {
                LeftParen if self.is_callable(&left) => self.call(left)?,
                LeftBracket => self.access(left)?,
                Dot => self.method_call(left)?,
                CollectStart | ExportedStart => self.collector(left)?,
                Question if floor < Power::Selector || !self.has(Feature::LooseSelectors) => {
                    self.selector(left)?
                }
                Equals | PlusEquals
                    if floor == Power::Any && !self.has(Feature::StatementValues) =>
                {
                    self.assign(left, Self::expression)?
                }
                kind => match binary_operator(kind) {
                    Some((op, power)) if power > floor => {
                        let right = |parser: &mut Self| parser.right_operand(power);
                        self.infix(left, right, |both| ExprKind::Binary(op, both))?
                    }
                    _ => return Ok(left),
                },
            };
        }
    }

    fn right_operand(&mut self, power: Power) -> Step<Expr> {
        if power == Power::Match && !self.has(Feature::ExpressionOperands) {
            return if self.kind() == Regex { self.operand() } else { self.word_or_string() };
        }
        self.binding_tighter_than(power)
    }

    /// All that dialect 3.2 takes as a hash key, or in place of a regular expression.
    pub(super) fn word_or_string(&mut self) -> Step<Expr> {
        if !matches!(self.kind(), Name | Number | SingleQuoted | DoubleQuoted | StringStart) {
            if !starts_expression(self.kind()) {
                return Err(self.expected("a word or a string"));
            }
            self.require(Feature::ExpressionOperands)?;
        }
        self.operand()
    }

    pub(super) fn operand(&mut self) -> Step<Expr> {
        let span = self.token().span;
        let kind = match self.kind() {
            Variable => ExprKind::Variable(self.variable_name(span).into()),
            Name => ExprKind::Name(self.source(span).into()),
            TypeName => ExprKind::TypeName(self.source(span).into()),
            SingleQuoted | DoubleQuoted => ExprKind::String(self.quoted(self.token())),
            Word => ExprKind::String(self.source(span).into()),
            Number => self.number(),
            True => ExprKind::Boolean(true),
            False => ExprKind::Boolean(false),
            Undef => ExprKind::Undef,
            Default => ExprKind::Default,
            Regex => ExprKind::Regex(self.pattern(span)),
            Attr | Private => ExprKind::Reserved(self.source(span).into()),
            _ => return self.compound_operand(),
        };
        self.bump();
        Ok(leaf(span, kind))
    }

    fn compound_operand(&mut self) -> Step<Expr> {
        let start = self.start();
        let kind = match self.kind() {
            StringStart => self.interpolated()?,
            HeredocStart => self.heredoc()?,
            LeftBracket | SpacedBracket => self.array()?,
            LeftBrace => self.hash()?,
            LeftParen | LineParen => self.parenthesized()?,
            Not => self.prefixed(UnaryOp::Not)?,
            Minus => self.prefixed(UnaryOp::Negate)?,
            Star => self.require(Feature::Splat).and_then(|()| self.prefixed(UnaryOp::Splat))?,
            If | Unless => self.conditional()?,
            Case => self.case()?,
            Type if self.second() == LeftParen => return Ok(name_of(self.word())),
            Class | Define | Function | Plan | Application => self.definition()?,
            Type => {
                let anchor = self.input[1].span.start;
                let kind = self.type_statement()?;
                return Ok(Expr { kind, span: self.since(start), anchor });
            }
            Node => self.node_definition()?,
            Site => self.site()?,
            Apply => self.apply()?,
            TemplateText => self.template_text(),
            RenderStart => self.render()?,
            _ => return Err(self.expected("a value")),
        };
        Ok(self.node(start, kind))
    }

    fn prefixed(&mut self, op: UnaryOp) -> Step<ExprKind> {
        self.bump();
        Ok(ExprKind::Unary(op, Box::new(self.binding_tighter_than(Power::Prefix)?)))
    }

    fn parenthesized(&mut self) -> Step<ExprKind> {
        let open = self.bump();
        let inner = self.value()?;
        if !self.eat(RightParen) {
            return Err(self.fail(self.mismatch("`)`").label(open.span, "to close this")));
        }
        Ok(ExprKind::Paren(Box::new(inner)))
    }

    /// `<%= expression %>` or `<%= { statements } %>`
    fn render(&mut self) -> Step<ExprKind> {
        let open = self.token();
        self.bump();
        let value = match self.kind() == LeftBrace && self.braces_hold_statements() {
            true => {
                let mut block: Block = self.block("")?;
                match block.statements.len() {
                    1 => block.statements.remove(0),
                    _ => leaf(block.span, ExprKind::Block(Box::new(block))),
                }
            }
            false => self.expression()?,
        };
        match self.eat(RenderEnd) {
            true => Ok(ExprKind::Render(Box::new(value))),
            false => {
                let error = self.mismatch("`%>` after the expression");
                Err(self.fail(error.label(open.span, "to close this")))
            }
        }
    }

    /// Tells a block from a hash, which is empty or has a `=>` outside inner brackets.
    fn braces_hold_statements(&self) -> bool {
        let mut depth = 0;
        for token in self.input.iter() {
            match token.kind {
                LeftBrace | LeftBracket | SpacedBracket | LeftParen | LineParen => depth += 1,
                RightBrace | RightBracket | RightParen => depth -= 1,
                _ => {}
            }
            match token.kind {
                FatArrow if depth == 1 => return false,
                _ if depth == 0 => break,
                _ => {}
            }
        }
        self.second() != RightBrace
    }

    /// The value of the next token, whose digits the lexer has checked.
    fn number(&mut self) -> ExprKind {
        let span = self.token().span;
        let text = self.source(span);
        let (digits, radix) = match text.as_bytes() {
            [b'0', b'x' | b'X', ..] => (&text[2..], 16),
            [b'0', b'0'..=b'9', ..] => (text, 8),
            _ => (text, 10),
        };
        let value = match radix == 10 && text.contains(['.', 'e', 'E']) {
            true => text.parse().ok().filter(|value: &f64| value.is_finite()).map(ExprKind::Float),
            false => i64::from_str_radix(digits, radix.into())
                .ok()
                .map(|value| ExprKind::Integer { value, radix }),
        };
        value.unwrap_or_else(|| {
            // Puppet finds this when it validates, so any other syntax error comes first.
            let error = SyntaxError::new(span, "this number does not fit in 64 bits");
            self.errors.push((usize::MAX, error.code(SyntaxCode::Overflow)));
            ExprKind::Integer { value: 0, radix }
        })
    }
}
