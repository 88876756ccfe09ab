//! Arrays, hashes, keys and arguments.

use bunraku_lexer::Token;
use bunraku_lexer::TokenKind::{self, *};
use smol_str::SmolStr;
use winnow::Parser as _;
use winnow::combinator::terminated;

use super::{Parser, Step, expect, leaf};
use crate::Feature;
use crate::tree::{Access, Entry, Expr, ExprKind};

/// What a list of values is for. The grammar differs a little for each.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ListOf {
    Elements,
    Arguments,
    Keys,
}

impl Parser<'_> {
    pub(super) fn array(&mut self) -> Step<ExprKind> {
        let open = self.bump();
        let is_modern = self.has(Feature::Expressions);
        if is_modern && self.eat(RightBracket) {
            return Ok(ExprKind::Array(Vec::new()));
        }
        self.values(ListOf::Elements, open, RightBracket, is_modern).map(ExprKind::Array)
    }

    pub(super) fn hash(&mut self) -> Step<ExprKind> {
        let open = self.bump();
        if self.eat(RightBrace) {
            return Ok(ExprKind::Hash(Vec::new()));
        }
        self.list(open, RightBrace, true, Self::hash_entry).map(ExprKind::Hash)
    }

    fn hash_entry(&mut self) -> Step<Entry> {
        let key = match self.has(Feature::ExpressionOperands) {
            true => self.element()?,
            false => self.word_or_string()?,
        };
        self.entry(key, Self::element)
    }

    /// `=> value`, after its key.
    #[inline]
    pub(super) fn entry(
        &mut self,
        key: Expr,
        value: impl FnOnce(&mut Self) -> Step<Expr>,
    ) -> Step<Entry> {
        let arrow = self.expect(FatArrow, "after the key")?.span.start;
        Ok(Entry { key, arrow, value: value(self)? })
    }

    /// `target[keys]`
    pub(super) fn access(&mut self, target: Expr) -> Step<Expr> {
        self.access_with(target, self.has(Feature::TrailingCommas))
    }

    pub(super) fn access_with(&mut self, mut target: Expr, trailing_comma: bool) -> Step<Expr> {
        let open = self.bump();
        let keys = match self.has(Feature::Expressions) {
            true => self.values(ListOf::Keys, open, RightBracket, trailing_comma)?,
            false => {
                let close = expect(RightBracket, "after the title");
                vec![terminated(Self::expression, close).parse_next(self)?]
            }
        };
        if let ExprKind::Name(name) = &target.kind
            && self.has(Feature::LowerCaseReferences)
        {
            target.kind = ExprKind::TypeName(capitalized(name));
        }
        let (span, anchor) = (self.since(target.span.start), target.anchor);
        Ok(Expr { kind: ExprKind::Access(Box::new(Access { target, keys })), span, anchor })
    }

    /// One or more values and `close`. Each run of `key => value` among them makes one hash.
    pub(super) fn values(
        &mut self,
        purpose: ListOf,
        open: Token,
        close: TokenKind,
        trailing_comma: bool,
    ) -> Step<Vec<Expr>> {
        let mut values: Vec<Expr> = Vec::with_capacity(if self.second() == close { 1 } else { 4 });
        let mut in_run = false;
        self.list::<_, ()>(open, close, trailing_comma, |parser: &mut Self| {
            let is_keyword = parser.at_keyword_as_string();
            let mut value = parser.element()?;
            while parser.has(Feature::ArrowAsComma) && parser.eat(FatArrow) {
                values.push(std::mem::replace(&mut value, parser.element()?));
            }
            let only_a_key = (is_keyword && purpose != ListOf::Elements)
                || (purpose == ListOf::Keys && parser.is_only_a_statement(&value));
            if !only_a_key && (parser.kind() != FatArrow || !parser.has(Feature::BarePairs)) {
                in_run = false;
                values.push(value);
                return Ok(());
            }
            let entry = parser.entry(value, Self::element)?;
            match values.last_mut() {
                Some(Expr { kind: ExprKind::Hash(entries), span, .. }) if in_run => {
                    entries.push(entry);
                    span.end = parser.end;
                }
                _ => values.push(parser.node(entry.key.span.start, ExprKind::Hash(vec![entry]))),
            }
            in_run = true;
            Ok(())
        })?;
        Ok(values)
    }

    fn is_only_a_statement(&self, expr: &Expr) -> bool {
        use ExprKind::*;
        self.has(Feature::StatementValues)
            && matches!(
                expr.kind,
                Assignment(..)
                    | Relationship(..)
                    | Resource(_)
                    | ResourceDefaults(_)
                    | ResourceOverride(_)
            )
    }

    /// An element of an array, or a key or value of a hash.
    #[inline]
    fn element(&mut self) -> Step<Expr> {
        if self.at_keyword_as_string() {
            let word = self.word();
            return Ok(leaf(word.span, ExprKind::String(word.text)));
        }
        self.value()
    }

    /// In a collection, some keywords are strings unless what follows makes them more.
    #[inline]
    fn at_keyword_as_string(&self) -> bool {
        match self.kind() {
            Type => !matches!(self.second(), LeftParen | TypeName),
            Function | Application => !matches!(self.second(), Name | Word | TypeName),
            Site => self.second() != LeftBrace,
            Produces | Consumes => true,
            _ => false,
        }
    }
}

/// `apache::vhost` as `Apache::Vhost`.
fn capitalized(name: &str) -> SmolStr {
    let previous = std::iter::once(':').chain(name.chars());
    let capitalize =
        |(c, before): (char, char)| if before == ':' { c.to_ascii_uppercase() } else { c };
    name.chars().zip(previous).map(capitalize).collect()
}
