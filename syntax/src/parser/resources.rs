//! Resources, defaults, overrides, collectors and their attributes.

use bunraku_lexer::Token;
use bunraku_lexer::TokenKind::{self, *};
use winnow::Parser as _;
use winnow::combinator::{cond, not, opt, separated, terminated};

use super::expressions::starts_expression;
use super::{Parser, Step, expect, leaf, name_of};
use crate::tree::{
    Amendment, Attribute, AttributeOp, Block, CapabilityMapping, Collector, Entry, Expr, ExprKind,
    Form, Resource, ResourceBody,
};
use crate::{Feature, Span, SyntaxCode, SyntaxError};

impl Parser<'_> {
    /// An expression, which braces after it make a resource, defaults or an override.
    #[inline]
    pub(super) fn resource(&mut self) -> Step<Expr> {
        let mut left = match self.kind() {
            At | AtAt => return self.nested(Self::virtual_resource),
            Class if self.second() == LeftBrace => {
                let class = name_of(self.word());
                let open = self.bump();
                self.declaration(class, open)?
            }
            _ => self.expression()?,
        };
        loop {
            left = match self.kind() {
                LeftBrace => self.braces_after(left)?,
                Produces | Consumes => self.capability_mapping(left)?,
                _ => return Ok(left),
            };
        }
    }

    /// `@resource` or `@@resource`. Dialect 3.2 may have a blank between the two signs.
    fn virtual_resource(&mut self) -> Step<Expr> {
        let sign = self.bump();
        let is_exported = sign.kind == AtAt || (!self.has(Feature::Heredocs) && self.eat(At));
        let mut resource = self.resource()?;
        let form = match &mut resource.kind {
            ExprKind::Resource(resource) => &mut resource.form,
            ExprKind::ResourceDefaults(other) | ExprKind::ResourceOverride(other) => {
                &mut other.form
            }
            _ => {
                let message = format!("only a resource can follow `{}`", self.source(sign.span));
                return Err(self.fail(SyntaxError::new(sign.span, message)));
            }
        };
        *form = if is_exported { Form::Exported } else { Form::Virtual };
        (resource.span.start, resource.anchor) = (sign.span.start, sign.span.start);
        Ok(resource)
    }

    /// What follows `left {` shows whether it has titles.
    pub(super) fn braces_after(&mut self, left: Expr) -> Step<Expr> {
        let open = self.bump();
        let has_no_title = match self.kind() {
            RightBrace | Comma => true,
            Star => self.second() == FatArrow,
            kind if self.is_attribute_name(kind) => {
                matches!(self.second(), FatArrow | PlusArrow) || !starts_expression(kind)
            }
            _ => false,
        };
        let needs_name = !self.has(Feature::ExpressionOperands);
        if !has_no_title && (!needs_name || matches!(left.kind, ExprKind::Name(_))) {
            return self.declaration(left, open);
        } else if !has_no_title {
            self.require(Feature::ExpressionOperands)?;
        }
        let attributes = self.attributes_and_brace(open)?;
        let (span, anchor) = (self.since(left.span.start), left.anchor);
        let kind = match &left.kind {
            ExprKind::TypeName(_) => ExprKind::ResourceDefaults,
            ExprKind::Access(_) => ExprKind::ResourceOverride,
            ExprKind::Name(_) => return self.without_title(left, open, attributes),
            _ => {
                let place = Span::new(anchor, left.span.end);
                let message =
                    "only a resource's type or a reference can stand before these attributes";
                return Err(self.fail(SyntaxError::new(place, message)));
            }
        };
        let amendment = Amendment { form: Form::Regular, target: left, attributes };
        Ok(Expr { kind: kind(Box::new(amendment)), span, anchor })
    }

    /// `name { attributes }` is a resource in dialect 0.16. Today it is a name and a hash, which
    /// make a call such as `notice { a => 1 }`, or else a block that validation refuses.
    fn without_title(&mut self, name: Expr, open: Token, attributes: Vec<Attribute>) -> Step<Expr> {
        let (start, braces) = (name.span.start, self.since(open.span.start));
        if !self.has(Feature::Expressions) {
            let title = leaf(Span::new(open.span.end, open.span.end), ExprKind::Undef);
            let bodies = vec![ResourceBody { title, attributes, span: braces }];
            return Ok(self.regular_resource(name, bodies));
        }
        if !self.has(Feature::StatementValues)
            || attributes.iter().any(|a| a.op == AttributeOp::Append)
        {
            // Puppet 3.2 names the closing brace.
            let brace = if self.has(Feature::StatementValues) { open } else { self.previous() };
            let error = SyntaxError::new(brace.span, "this resource has no title");
            return Err(self.fail(error.code(SyntaxCode::ResourceWithoutTitle)));
        }
        let entries = attributes.into_iter().map(|Attribute { name, value, .. }| Entry {
            arrow: name.span.end,
            key: leaf(name.span, ExprKind::String(name.text)),
            value,
        });
        let hash = leaf(braces, ExprKind::Hash(entries.collect()));
        if self.takes_bare_arguments(&name) {
            return self.statement_call(name, vec![hash]);
        }
        let block = Block { statements: vec![name, hash], span: self.since(start) };
        Ok(self.node(start, ExprKind::Block(Box::new(block))))
    }

    /// `title: attributes (; title: attributes)* [;] }`
    fn declaration(&mut self, type_name: Expr, open: Token) -> Step<Expr> {
        let body = |parser: &mut Self| parser.resource_body(open);
        let bodies = separated(1.., body, (Semicolon, not(RightBrace)));
        let bodies = terminated(bodies, opt(Semicolon)).parse_next(self)?;
        self.end_of_attributes(open)?;
        Ok(self.regular_resource(type_name, bodies))
    }

    fn resource_body(&mut self, open: Token) -> Step<ResourceBody> {
        let start = self.start();
        let title = match self.has(Feature::Expressions) {
            true => self.expression()?,
            false => self.nested(Self::plain_title)?,
        };
        self.expect(Colon, "after the title")?;
        let attributes = self.attributes(open)?;
        Ok(ResourceBody { title, attributes, span: self.since(start) })
    }

    fn regular_resource(&self, type_name: Expr, bodies: Vec<ResourceBody>) -> Expr {
        let (span, anchor) = (self.since(type_name.span.start), type_name.anchor);
        let resource = Resource { form: Form::Regular, type_name, bodies };
        Expr { kind: ExprKind::Resource(Box::new(resource)), span, anchor }
    }

    /// `Type <| [query] |> [{ attributes }]`
    pub(super) fn collector(&mut self, type_name: Expr) -> Step<Expr> {
        let exported = self.bump().kind == ExportedStart;
        let close = if exported { ExportedEnd } else { CollectEnd };
        let query = cond(starts_expression(self.kind()), Self::expression);
        let query = terminated(query, expect(close, "to end the query")).parse_next(self)?;
        let mut attributes = Vec::new();
        if self.kind() == LeftBrace {
            let open = self.bump();
            attributes = self.attributes_and_brace(open)?;
        }
        let (span, anchor) = (self.since(type_name.span.start), type_name.anchor);
        let collector = Collector { type_name, exported, query, attributes };
        Ok(Expr { kind: ExprKind::Collector(Box::new(collector)), span, anchor })
    }

    /// `Component (produces | consumes) Capability { attributes }`
    fn capability_mapping(&mut self, component: Expr) -> Step<Expr> {
        if !matches!(
            component.kind,
            ExprKind::Name(_) | ExprKind::TypeName(_) | ExprKind::Access(_)
        ) {
            return Err(self.expected("a statement"));
        }
        let produces = self.bump().kind == Produces;
        let capability = self.definition_name()?;
        let open = self.expect(LeftBrace, "after the capability")?;
        let attributes = self.attributes_and_brace(open)?;
        let start = component.span.start;
        let mapping = CapabilityMapping { component, produces, capability, attributes };
        Ok(self.node(start, ExprKind::CapabilityMapping(Box::new(mapping))))
    }

    fn attributes_and_brace(&mut self, open: Token) -> Step<Vec<Attribute>> {
        let attributes = self.attributes(open)?;
        self.end_of_attributes(open)?;
        Ok(attributes)
    }

    /// `[attribute] (, attribute)* [,]`, inside the brace `open`. Those that have an error are left
    /// out.
    fn attributes(&mut self, open: Token) -> Step<Vec<Attribute>> {
        let mut attributes = Vec::new();
        self.eat(Comma);
        while self.kind() == Star || self.is_attribute_name(self.kind()) {
            let first = self.index();
            match self.attribute() {
                Ok(attribute) => attributes.push(attribute),
                Err(stop) => {
                    let ends = |kind| matches!(kind, RightBrace | Semicolon);
                    match self.recover_item(open, first, ends, Self::at_attribute) {
                        true => continue,
                        false => return Err(stop),
                    }
                }
            }
            if self.eat(Comma) {
                continue;
            }
            if !self.at_attribute() {
                break;
            }
            let message = format!("a comma is missing before '{}'", self.source(self.token().span));
            let error = SyntaxError::new(self.token().span, message);
            self.report(error.label(self.previous().span, "add one after this"));
        }
        Ok(attributes)
    }

    /// `name => value`, `name +> value` or `* => value`
    fn attribute(&mut self) -> Step<Attribute> {
        let mut op = AttributeOp::Set;
        if self.kind() == Star {
            self.require(Feature::Splat)?;
            op = AttributeOp::Splat;
        }
        let name = self.word();
        if op == AttributeOp::Set && self.has(Feature::Expressions) && self.eat(PlusArrow) {
            op = AttributeOp::Append;
        } else {
            self.expect(FatArrow, "after the attribute's name")?;
        }
        let value = self.expression()?;
        Ok(Attribute { span: self.since(name.span.start), name, op, value })
    }

    fn at_attribute(&self) -> bool {
        self.is_attribute_name(self.kind()) && self.second() == FatArrow
    }

    #[inline]
    fn is_attribute_name(&self, kind: TokenKind) -> bool {
        match kind {
            Name => true,
            Number | True | False => self.has(Feature::KeywordsAsNames),
            Site | Consumes => false,
            _ => kind.is_keyword() && self.has(Feature::Expressions),
        }
    }

    fn end_of_attributes(&mut self, open: Token) -> Step<()> {
        if self.eat(RightBrace) {
            return Ok(());
        }
        let follows_value = !matches!(self.previous().kind, Comma | Colon | LeftBrace);
        let error = self.mismatch(if follows_value { "`,` or `}`" } else { "an attribute or `}`" });
        let error = match (self.kind(), self.second()) {
            (SingleQuoted | DoubleQuoted | Variable, Colon) => {
                error.hint("put a `;` before the next title")
            }
            (SingleQuoted | DoubleQuoted, FatArrow) => {
                error.hint("an attribute's name takes no quotes")
            }
            (Word | TypeName, FatArrow) => {
                error.hint("an attribute's name has only small letters, digits and `_`")
            }
            _ => error.label(open.span, "the attributes start here"),
        };
        Err(self.fail(error))
    }
}
