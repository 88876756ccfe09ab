//! Classes, defined types, functions, nodes and type aliases.

use bunraku_lexer::TokenKind::{self, *};
use winnow::Parser as _;
use winnow::combinator::{alt, cond, not, opt, preceded, repeat_till, separated, terminated};

use super::{Parser, Step, block, expect, leaf};
use crate::tree::{self, Access, Definition, Entry, Expr, ExprKind, Operands, TypeAlias};
use crate::{Feature, Span};

impl Parser<'_> {
    /// `keyword name [(parameters)] [inherits name] [>> Type] { statements }`
    pub(super) fn definition(&mut self) -> Step<ExprKind> {
        let keyword = self.bump().kind;
        let name = self.definition_name()?;
        let (parameters, body) = (Vec::new(), tree::Block::default());
        let mut definition =
            Box::new(Definition { name, parameters, parent: None, return_type: None, body });
        // What follows the name may be half-typed, and the definition is still of use.
        definition.body =
            match self.heading(keyword, &mut definition).is_ok() || self.recover_body() {
                true => self.block("")?,
                false => tree::Block { statements: Vec::new(), span: self.since(self.end) },
            };
        Ok(match keyword {
            Class => ExprKind::Class(definition),
            Define => ExprKind::Define(definition),
            Function => ExprKind::Function(definition),
            Plan => ExprKind::Plan(definition),
            _ => ExprKind::Application(definition),
        })
    }

    /// All that stands between a definition's name and the `{` of its body.
    fn heading(&mut self, keyword: TokenKind, definition: &mut Definition) -> Step<()> {
        if matches!(self.kind(), LeftParen | LineParen)
            && (keyword != Class || self.has(Feature::Expressions))
        {
            let open = self.bump();
            self.parameters(open, RightParen, &mut definition.parameters)?;
        }
        if keyword == Class && self.eat(Inherits) {
            let is_default = self.kind() == Default && self.has(Feature::Expressions);
            definition.parent =
                Some(if is_default { self.word() } else { self.definition_name()? });
        } else if keyword == Function {
            definition.return_type = self.return_type()?;
        }
        match self.kind() {
            LeftBrace => Ok(()),
            _ => Err(self.missing_token(LeftBrace, "to start the body")),
        }
    }

    /// Validation refuses more names than the grammar does.
    pub(super) fn definition_name(&mut self) -> Step<tree::Word> {
        match self.kind() {
            Name => Ok(self.word()),
            Word | TypeName if self.has(Feature::StrictChecks) => Ok(self.word()),
            Class if self.has(Feature::KeywordsAsNames) => Ok(self.word()),
            SingleQuoted | DoubleQuoted => {
                Err(self.fail(self.mismatch("a name").hint("leave out the quotes")))
            }
            _ => Err(self.expected("a name")),
        }
    }

    /// `site { statements }`
    pub(super) fn site(&mut self) -> Step<ExprKind> {
        self.bump();
        Ok(ExprKind::Site(Box::new(self.block("after `site`")?)))
    }

    /// `node name (, name)* [,] [inherits name] { statements }`. Dialect 0.16 has no commas.
    pub(super) fn node_definition(&mut self) -> Step<ExprKind> {
        self.bump();
        let matches = if self.has(Feature::Expressions) {
            let trails = cond(self.has(Feature::TrailingCommas), not(alt((LeftBrace, Inherits))));
            terminated(separated(1.., Self::node_name, (Comma, trails)), opt(Comma))
                .parse_next(self)?
        } else {
            let last = not(alt((Name, SingleQuoted)));
            repeat_till(1.., Self::node_name, last).parse_next(self)?.0
        };
        let parent = opt(preceded(Inherits, Self::parent_node)).parse_next(self)?;
        if self.kind() == Dot {
            return Err(self.fail(self.mismatch("`{`").hint("put the node's name in quotes")));
        }
        let body = self.block("after the node's name")?;
        Ok(ExprKind::Node(Box::new(tree::Node { matches, parent, body })))
    }

    fn parent_node(&mut self) -> Step<Expr> {
        match self.kind() == Name || self.has(Feature::Expressions) {
            true => self.node_name(),
            false => Err(self.expected("a node's name without quotes")),
        }
    }

    fn node_name(&mut self) -> Step<Expr> {
        match self.kind() {
            Name | Number => {
                let tree::Word { text, span } = self.word();
                let mut name = String::from(text);
                while self.has(Feature::DottedNodeNames) && self.eat(Dot) {
                    if !matches!(self.kind(), Name | Number) {
                        let error = self.mismatch("the next part of the node's name");
                        return Err(self.fail(error.hint("put the node's name in quotes")));
                    }
                    name.push('.');
                    name.push_str(&self.word().text);
                }
                Ok(self.node(span.start, ExprKind::String(name.into())))
            }
            SingleQuoted => self.operand(),
            Word | DoubleQuoted | StringStart | HeredocStart | Regex | Default
                if self.has(Feature::Expressions) =>
            {
                self.operand()
            }
            _ => Err(self.expected("a node's name")),
        }
    }

    /// `type A = B`, `type A[keys] = B` or `type A [inherits B] { statements }`
    pub(super) fn type_statement(&mut self) -> Step<ExprKind> {
        self.bump();
        if self.kind() == TypeName && matches!(self.second(), LeftBrace | Inherits) {
            return self.type_definition();
        } else if self.kind() != TypeName {
            let error = self.mismatch("a capitalised name after `type`");
            return Err(self.fail(error.hint("to use the word `type` as a string, quote it")));
        }
        let equals = expect(Equals, "after the type's name");
        let left = terminated(Self::data_type, equals).parse_next(self)?;
        let right = match self.has(Feature::ObjectTypes) {
            true => self.aliased_type()?,
            false => self.expression()?,
        };
        Ok(match &left.kind {
            ExprKind::TypeName(name) => {
                let name = tree::Word { text: name.clone(), span: left.span };
                ExprKind::TypeAlias(Box::new(TypeAlias { name, value: right }))
            }
            _ => ExprKind::TypeMapping(Box::new(Operands { left, right })),
        })
    }

    fn type_definition(&mut self) -> Step<ExprKind> {
        let name = self.word();
        let parent = opt(preceded(Inherits, |parser: &mut Self| match parser.kind() {
            TypeName => Ok(parser.word()),
            _ => Err(parser.expected("a type's name")),
        }));
        let (parent, body) = (parent, block("after the type's name")).parse_next(self)?;
        let definition = Definition { name, parameters: vec![], parent, return_type: None, body };
        Ok(ExprKind::TypeDefinition(Box::new(definition)))
    }

    /// `Type`, `Type[keys]`, `[Parent] { entries }` or `[values]`
    fn aliased_type(&mut self) -> Step<Expr> {
        match self.kind() {
            TypeName => {
                let name = self.operand()?;
                match self.kind() {
                    LeftBracket => self.access(name),
                    LeftBrace => self.object_type(Some(name)),
                    _ => Ok(name),
                }
            }
            LeftBrace => self.object_type(None),
            LeftBracket | SpacedBracket => self.operand(),
            _ => Err(self.expected("a type")),
        }
    }

    /// Reads `Parent { entries }` as `Object[{ entries, parent => Parent }]`.
    fn object_type(&mut self, written: Option<Expr>) -> Step<Expr> {
        let start = written.as_ref().map_or(self.start(), |name| name.span.start);
        let mut hash = self.operand()?;
        let nowhere = Span::new(start, start);
        let mut target = leaf(nowhere, ExprKind::TypeName("Object".into()));
        match (written, &mut hash.kind) {
            (Some(name), _) if matches!(self.source(name.span), "Object" | "TypeSet") => {
                target = name
            }
            (Some(value), ExprKind::Hash(entries)) => {
                let key = leaf(nowhere, ExprKind::Name("parent".into()));
                entries.push(Entry { key, arrow: start, value });
                hash.span.start = start;
            }
            _ => {}
        }
        Ok(self.node(start, ExprKind::Access(Box::new(Access { target, keys: vec![hash] }))))
    }
}
