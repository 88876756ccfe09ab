//! The rules for a dialect without [`Feature::Expressions`], which says what may stand where.
//!
//! Blocks, attributes, lists, `case` and definitions are the same rules as in the other dialects.

use bunraku_lexer::TokenKind::*;
use winnow::Parser as _;
use winnow::combinator::separated;

use super::{Parser, Step, Stop, name_of};
use crate::tree::{self, Expr, ExprKind};
use crate::{Feature, Span};

impl Parser<'_> {
    pub(super) fn plain_statement(&mut self) -> Step<Expr> {
        match self.kind() {
            Name | TypeName => {
                let type_name = self.operand()?;
                if self.kind() != LeftBrace {
                    return Err(self.lacks_expressions("`{` after the resource's type"));
                }
                self.braces_after(type_name)
            }
            Variable => {
                let variable = self.operand()?;
                if self.kind() != Equals {
                    return Err(self.lacks_expressions("`=` after the variable"));
                }
                self.assign(variable, Self::expression)
            }
            Case | Class | Define | Node => self.operand(),
            Import => self.plain_import(),
            Include | TagKeyword => {
                let callee = name_of(self.word());
                let names = separated(1.., Self::plain_name, Comma).parse_next(self)?;
                self.statement_call(callee, names)
            }
            _ => Err(self.lacks_expressions("a statement")),
        }
    }

    fn plain_name(&mut self) -> Step<Expr> {
        match self.kind() {
            Name | Variable => self.operand(),
            _ => Err(self.expected("a name without quotes, or a variable")),
        }
    }

    /// `import 'glob'`, in which a `$` is only text.
    fn plain_import(&mut self) -> Step<Expr> {
        let start = self.bump().span.start;
        if !matches!(self.kind(), SingleQuoted | DoubleQuoted | StringStart) {
            return Err(self.expected("a quoted path"));
        }
        let span = self.operand()?.span;
        let text = self.source(Span::new(span.start + 1, span.end - 1)).into();
        Ok(self.node(start, ExprKind::Import(vec![tree::Word { text, span }])))
    }

    /// A title, a boolean, a resource, defaults, or a reference in lower case.
    pub(super) fn plain_value(&mut self) -> Step<Expr> {
        match (self.kind(), self.second()) {
            (Name | TypeName, LeftBrace) => self.operand().and_then(|name| self.braces_after(name)),
            (Name, LeftBracket) => self.operand().and_then(|name| self.access(name)),
            (True | False, next) if next != Question => self.operand(),
            _ => self.plain_title(),
        }
    }

    /// A string, a word, a variable, a selector or an array.
    pub(super) fn plain_title(&mut self) -> Step<Expr> {
        let only_selects = matches!(self.kind(), Default | True | False);
        if self.kind() == LeftBracket {
            return self.operand();
        }
        let key = self.plain_key()?;
        match self.kind() {
            Question => self.selector(key),
            _ if only_selects => Err(self.expected("`?`")),
            _ => Ok(key),
        }
    }

    /// What a `case` or a selector can match.
    pub(super) fn plain_key(&mut self) -> Step<Expr> {
        match self.kind() {
            Name | TypeName | Variable | Default | True | False => self.operand(),
            SingleQuoted | DoubleQuoted | StringStart => self.operand(),
            _ => Err(self.lacks_expressions("a word, a string or a variable")),
        }
    }

    #[cold]
    fn lacks_expressions(&mut self, expected: &str) -> Stop {
        let mut error = self.mismatch(expected);
        if !matches!(self.kind(), End | Unknown | RightBrace | RightBracket | Comma) {
            error = error.hint(Feature::Expressions.explanation());
        }
        self.fail(error)
    }
}
